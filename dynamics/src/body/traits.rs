//! What stays the same about a body from tick to tick. Bodies that are alike share one copy.

use super::Inertia;
use crate::clock::USUAL_RATE;
use crate::vehicle::{Gear, SIDEWALL, SIDEWALL_NUMBER, VehicleDef};
use crate::{BodyKind, Error, Layers, Locks, Material, limits, tuning};
use ninepin_collide::Shape;
use ninepin_fixed::lanes::ScaledBits;
use ninepin_fixed::narrow::{Basis, from_fx};
use ninepin_fixed::state::{Digest, Page, PagedMap, is_unhashed_default};
use ninepin_fixed::{Fx, Mat3, Quat, Vec3, Wide, fx};
use serde::{Deserialize, Serialize, Serializer};
use std::ops::Deref;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mass {
    Total(Fx),
    Density(Fx),
}

/// A body's traits as they were given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Spec {
    pub kind: BodyKind,
    pub shape: Shape,
    pub material: Material,
    pub layers: Layers,
    pub mass: Mass,
    pub damping: Fx,
    pub spin_damping: Fx,
    pub gravity_factor: Fx,
    pub continuous: bool,
    pub can_sleep: bool,
    /// If there are any, they stand in for `material`.
    pub materials: Vec<Material>,
    pub given_centre: Option<Vec3>,
    pub given_inertia: Option<Mat3>,
    pub locks: Locks,
    pub gyroscopic: bool,
    pub sensor: bool,
    pub surface_velocity: Vec3,
    pub one_way: Option<Vec3>,
    pub reports_from: Option<Wide>,
    pub fine_steps: bool,
    /// The pieces that no character stands on, as a hit numbers them. `None` stands for all.
    pub unwalkable: Vec<Option<u32>>,
    #[serde(default)]
    pub realm: u32,
    #[serde(default)]
    pub senses_softs: bool,
    #[serde(default, skip_serializing_if = "is_unhashed_none")]
    pub wheels: Option<Page<VehicleDef>>,
}

fn is_unhashed_none<T>(field: &Option<T>) -> bool {
    is_unhashed_default(&field.is_some())
}

impl Spec {
    /// Whether it is dynamic, and its centre of mass may be under what it rests on: it is weighted, or may be hollow.
    pub fn is_lopsided(&self) -> bool {
        self.kind == BodyKind::Dynamic && (self.given_centre.is_some() || !self.shape.is_convex())
    }
}

/// A checked [`Spec`], with all that follows from it. Its serde form is the spec alone.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Spec")]
pub(crate) struct Traits {
    pub spec: Spec,
    /// What meets other bodies: the spec's shape, with the solids of any wheels.
    pub shape: Shape,
    /// It has this only if it has wheels and is dynamic.
    pub gear: Option<Box<Gear>>,
    /// Zero unless it is dynamic.
    pub kilograms: Fx,
    /// The centre of mass, in the body's frame.
    pub centre: Vec3,
    pub inertia: Inertia,
    /// 1 / √ of its principal moments, and of its mass.
    pub roots: [ScaledBits; 4],
    /// max(16, 8/ρ) for its least radius of gyration ρ: how much larger than the speed of a blow
    /// the numbers that it causes can be. With 4/ρ, undoing the warm start after a blow overflows.
    pub agility: Fx,
    /// How far any point of it is from its centre.
    pub reach: Fx,
    /// The radius of a ball that fits inside its thinnest piece.
    pub inner_radius: Fx,
    /// One over twice that, in Q16. Zero unless it is dynamic.
    pub thinness: i32,
    pub margin: Fx,
    pub reuse_distance: Fx,
    /// What damping leaves of its speed and of its spin in 1/60 s.
    pub kept: [Fx; 2],
    /// Its contacts need nothing but their materials.
    pub is_plain: bool,
    /// Whether it has a curved side, and whether it is that or lopsided.
    pub is_round: bool,
    pub may_rock: bool,
    /// The greatest of its materials'.
    pub bounce: Fx,
}

impl TryFrom<Spec> for Traits {
    type Error = Error;

    fn try_from(spec: Spec) -> Result<Traits, Error> {
        spec.materials.iter().chain([&spec.material]).try_for_each(Material::check)?;
        let (named, given) = (spec.shape.material_count(), spec.materials.len());
        if given > 0 && named > given {
            return Err(Error::TooFewMaterials { named, given });
        }
        limits::SPEED.check_length(spec.surface_velocity)?;
        if spec
            .one_way
            .is_some_and(|way| way.largest_component() > fx!(1.001) || way.length() < fx!(0.999))
        {
            return Err(Error::NoDirection("a one-way direction"));
        }
        if spec.reports_from.is_some_and(|least| least < Wide::ZERO) {
            return Err(Error::Negative("the least impulse to report"));
        }
        limits::GRAVITY_FACTOR.check(spec.gravity_factor)?;
        let kept = |rate| {
            Ok::<_, Error>(
                Fx::from(USUAL_RATE) / (limits::DAMPING.check(rate)? + USUAL_RATE.into()),
            )
        };
        let kept = [kept(spec.damping)?, kept(spec.spin_damping)?];

        let (mut kilograms, mut centre) = (Fx::ZERO, Vec3::ZERO);
        let (mut inertia, mut shape, mut gear) = (Inertia::default(), spec.shape.clone(), None);
        if spec.kind == BodyKind::Dynamic {
            let properties = spec.shape.mass_properties().ok_or(Error::NoInside)?;
            limits::SIZE.check(spec.shape.local_bounds().size().largest_component())?;
            kilograms = limits::MASS.check(match spec.mass {
                Mass::Total(mass) => mass,
                Mass::Density(density) => {
                    (properties.volume * density).min(Wide::from(Fx::MAX)).round()
                }
            })?;
            centre = limits::check_place(spec.given_centre.unwrap_or(properties.centre))?;
            let given = spec.given_inertia.map(|whole| Inertia::per_kilogram(whole, kilograms));
            let mut matrix = given.transpose()?.unwrap_or(properties.inertia);
            limits::REACH.check(shape.reach_from(centre))?;
            if let Some(wheels) = &spec.wheels {
                let fitted = gear.insert(Box::new(Gear::new(wheels, &shape, kilograms)?));
                (centre, matrix) = fitted.with_wheels(centre, matrix);
                (kilograms, shape) = (fitted.mass, fitted.solid(&shape)?);
            }
            inertia = Inertia::new(matrix, limits::REACH.check(shape.reach_from(centre))?);
        }
        let reach = shape.reach_from(centre);
        let margin = (reach / 2).clamp(tuning::CONTACT_MARGIN.0, tuning::CONTACT_MARGIN.1);
        let reuse_distance = (reach / tuning::REUSE_DIVISOR).min(margin / 4);
        let inner_radius = spec.shape.inner_radius();
        let thinness = match spec.kind {
            BodyKind::Dynamic => from_fx(Fx::ONE / (inner_radius * 2).max(fx!(0.0005)), 16),
            _ => 0,
        };
        let is_plain = spec.surface_velocity == Vec3::ZERO && spec.reports_from.is_none();
        let agility = (inertia.nimbleness * 8).max(fx!(16));
        let is_round = spec.shape.rolling_radius() > Fx::ZERO;
        let bounces = spec.materials.iter().chain([&spec.material]).map(|it| it.bounce);
        Ok(Traits {
            is_round,
            may_rock: is_round || spec.is_lopsided(),
            bounce: bounces.max().unwrap_or_default(),
            spec,
            shape,
            gear,
            is_plain,
            kilograms,
            centre,
            roots: inertia.principal.inverse_roots(kilograms),
            inertia,
            agility,
            reach,
            inner_radius,
            thinness,
            margin,
            reuse_distance,
            kept,
        })
    }
}

impl Serialize for Traits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.spec.serialize(serializer)
    }
}

impl Deref for Traits {
    type Target = Spec;
    #[inline]
    fn deref(&self) -> &Spec {
        &self.spec
    }
}

impl Traits {
    #[inline]
    pub fn is_dynamic(&self) -> bool {
        self.kind == BodyKind::Dynamic
    }

    /// The material that its shape calls by this number.
    pub fn material_of(&self, number: u8) -> &Material {
        let is_wheel = number == SIDEWALL_NUMBER && self.gear.is_some();
        let otherwise = if is_wheel { &SIDEWALL } else { &self.material };
        self.materials.get(usize::from(number)).unwrap_or(otherwise)
    }

    pub fn is_walkable(&self, piece: u32) -> bool {
        !self.unwalkable.iter().any(|it| it.is_none_or(|own| own == piece))
            && self.gear.as_ref().is_none_or(|gear| piece < gear.first_piece)
    }

    /// How far its surface is from its centre, as far as turning it matters.
    #[inline]
    pub fn rim(&self) -> Fx {
        if self.shape.is_sphere() { self.centre.length_bound() } else { self.reach }
    }

    /// Whether turning about its own y axis moves neither its surface nor its centre.
    pub fn is_spindle(&self) -> bool {
        self.shape.is_spindle() && self.centre.x == Fx::ZERO && self.centre.z == Fx::ZERO
    }

    /// Its inverse inertia for each kilogram, about the world's axes.
    pub fn inverse_inertia_at(&self, rotation: Quat) -> Mat3 {
        self.inertia.inverse.turned(&Basis::from_fx(rotation), self.locks).to_matrix()
    }

    /// See [`Inertia::tumble`].
    #[inline]
    pub fn tumble(&self, rotation: Quat, spin: Vec3, rate: i32) -> Option<(Quat, Vec3)> {
        let is_free = self.gyroscopic && self.locks.about == [false; 3];
        is_free.then(|| self.inertia.tumble(rotation, spin, rate))?
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TraitsKey(u32);

/// The traits in use, each once, keyed by its hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TraitsTable(PagedMap<Entry>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    traits: Page<Traits>,
    users: u32,
}

impl TraitsTable {
    pub fn get(&self, key: TraitsKey) -> Option<&Page<Traits>> {
        self.0.get(key.0).map(|entry| &entry.traits)
    }

    /// The key and the traits for a spec. Nothing is kept until [`TraitsTable::acquire`].
    pub fn find(&self, spec: &Spec) -> Result<(TraitsKey, Page<Traits>), Error> {
        let digest = Digest::of(spec);
        let [a, b, c, d, ..] = digest.short().to_bytes();
        let mut key = u32::from_be_bytes([a, b, c, d]);
        loop {
            match self.0.get(key) {
                Some(entry) if entry.traits.digest() == digest => {
                    return Ok((TraitsKey(key), entry.traits.clone()));
                }
                Some(_) => key = key.wrapping_add(1),
                None => return Ok((TraitsKey(key), Page::new(spec.clone().try_into()?))),
            }
        }
    }

    pub fn acquire(&mut self, key: TraitsKey, traits: &Page<Traits>) {
        let users = self.0.get(key.0).map_or(0, |entry| entry.users) + 1;
        self.0.insert(key.0, Entry { traits: traits.clone(), users });
    }

    pub fn release(&mut self, key: TraitsKey) {
        match self.0.get_mut(key.0) {
            Some(entry) if entry.users > 1 => entry.users -= 1,
            _ => _ = self.0.remove(key.0),
        }
    }

    /// Whether the entries and their counts are just what these keys need.
    pub fn is_used_by(&self, keys: impl Iterator<Item = TraitsKey>) -> bool {
        let mut counts = std::collections::BTreeMap::new();
        keys.for_each(|key| *counts.entry(key.0).or_insert(0) += 1);
        counts.into_iter().eq(self.0.iter().map(|(key, entry)| (key, entry.users)))
    }
}
