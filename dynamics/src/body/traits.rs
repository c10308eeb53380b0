//! What stays the same about a body from tick to tick. Bodies that are alike share one copy.

use crate::{BodyKind, Error, Layers, Material, limits, tuning};
use ninepin_collide::Shape;
use ninepin_fixed::narrow::{self, Basis, I3};
use ninepin_fixed::state::{Digest, Page, PagedMap};
use ninepin_fixed::{Fx, Mat3, Vec3, Wide, fx};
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
}

/// A checked [`Spec`], with all that follows from it. Its serde form is the spec alone.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Spec")]
pub(crate) struct Traits {
    pub spec: Spec,
    /// Zero unless it is dynamic.
    pub kilograms: Fx,
    /// The centre of mass, in the body's frame.
    pub centre: Vec3,
    pub inverse_inertia: InverseInertia,
    /// max(16, 8/ρ) for its least radius of gyration ρ: how much larger than the speed of a blow
    /// the numbers that it causes can be. With 4/ρ, undoing the warm start after a blow overflows.
    pub agility: Fx,
    /// How far any point of it is from its centre.
    pub reach: Fx,
    /// The radius of a ball about its centre that lies inside it.
    pub inner_radius: Fx,
    pub margin: Fx,
    pub reuse_distance: Fx,
    /// What damping leaves of its speed and of its spin in one tick.
    pub kept: [Fx; 2],
}

/// The inverse of the inertia per kilogram. It spans 10⁻⁴ to 10⁶ m⁻², so each has its own scale.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InverseInertia {
    pub rows: [I3; 3],
    /// The entries have this many fewer fraction bits than [`InverseInertia::BITS`].
    pub missing_bits: u32,
}

impl InverseInertia {
    pub const BITS: u32 = 28;

    /// The same, about the world's axes.
    #[inline]
    pub fn turned(&self, basis: &Basis) -> InverseInertia {
        let half = self.rows.map(|row| basis.turn(row));
        let column = |k: usize| I3([half[0][k], half[1][k], half[2][k]]);
        InverseInertia { rows: [0, 1, 2].map(|k| basis.turn(column(k))), ..*self }
    }
}

impl TryFrom<Spec> for Traits {
    type Error = Error;

    fn try_from(spec: Spec) -> Result<Traits, Error> {
        spec.material.check()?;
        limits::GRAVITY_FACTOR.check(spec.gravity_factor)?;
        let kept = |rate| {
            Ok(Fx::from(tuning::TICK_RATE)
                / (limits::DAMPING.check(rate)? + tuning::TICK_RATE.into()))
        };
        let kept = [kept(spec.damping)?, kept(spec.spin_damping)?];

        let (mut kilograms, mut centre) = (Fx::ZERO, Vec3::ZERO);
        let (mut inverse_inertia, mut agility) = (InverseInertia::default(), fx!(16));
        if spec.kind == BodyKind::Dynamic {
            let properties = spec.shape.mass_properties().ok_or(Error::NoInside)?;
            limits::SIZE.check(spec.shape.local_bounds().size().largest_component())?;
            kilograms = limits::MASS.check(match spec.mass {
                Mass::Total(mass) => mass,
                Mass::Density(density) => {
                    (properties.volume * density).min(Wide::from(Fx::MAX)).round()
                }
            })?;
            centre = properties.centre;
            limits::REACH.check(spec.shape.reach_from(centre))?;
            let largest;
            (inverse_inertia, largest) = invert(properties.inertia);
            agility = agility.max(largest.sqrt() * 8);
        }
        let reach = spec.shape.reach_from(centre);
        let margin = (reach / 2).clamp(tuning::CONTACT_MARGIN.0, tuning::CONTACT_MARGIN.1);
        let reuse_distance = (reach / tuning::REUSE_DIVISOR).min(margin / 4);
        let inner_radius = spec.shape.inner_radius();
        Ok(Traits {
            spec,
            kilograms,
            centre,
            inverse_inertia,
            agility,
            reach,
            inner_radius,
            margin,
            reuse_distance,
            kept,
        })
    }
}

/// The inverse of an inertia, and a bound on its largest eigenvalue.
///
/// A needle's inertia about its own axis is raised first: to a radius of gyration of 1.5 mm, and to
/// a millionth of its greatest. Past those, 32-bit lanes could not hold both ends of the range.
fn invert(inertia: Mat3) -> (InverseInertia, Fx) {
    let floor = (inertia.diagonal().largest_component() / 1_000_000).max(fx!(0.00000225));
    let largest = |inverse: &Mat3| {
        inverse
            .rows
            .iter()
            .map(|row| row.x.abs() + row.y.abs() + row.z.abs())
            .max()
            .unwrap_or_default()
    };
    let raised = |by: Fx| (inertia + Mat3::from_diagonal(Vec3::splat(by))).inverse();
    let inverse = raised(Fx::ZERO)
        .filter(|inverse| largest(inverse) * floor <= Fx::ONE)
        .or_else(|| raised(floor))
        .unwrap_or_default();

    // Entries stay below 2²⁹ however it is turned.
    let whole_bits = 32_u32.saturating_sub(largest(&inverse).to_bits().leading_zeros());
    let missing_bits = whole_bits.saturating_sub(1).min(InverseInertia::BITS - 4);
    let rows = inverse.rows.map(|row| {
        I3(row.to_array().map(|entry| narrow::from_fx(entry, InverseInertia::BITS - missing_bits)))
    });
    (InverseInertia { rows, missing_bits }, largest(&inverse))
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
    pub fn find(&self, spec: Spec) -> Result<(TraitsKey, Page<Traits>), Error> {
        let digest = Digest::of(&spec);
        let [a, b, c, d, ..] = digest.short().to_bytes();
        let mut key = u32::from_be_bytes([a, b, c, d]);
        loop {
            match self.0.get(key) {
                Some(entry) if entry.traits.digest() == digest => {
                    return Ok((TraitsKey(key), entry.traits.clone()));
                }
                Some(_) => key = key.wrapping_add(1),
                None => return Ok((TraitsKey(key), Page::new(spec.try_into()?))),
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
