//! The description that a body is made from.

use super::traits::{Mass, Spec};
use crate::{BodyKind, Error, Layers, Locks, Material, limits};
use ninepin_collide::{Shape, ShapeError};
use ninepin_fixed::{Fx, Mat3, Pose, Quat, Vec3, Wide, fx};
use serde::{Deserialize, Serialize};

/// All about a body that is yet to be added. Numbers are checked when it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct BodyDef {
    pub(crate) spec: Spec,
    pub(crate) pose: Pose,
    pub(crate) velocity: Vec3,
    pub(crate) spin: Vec3,
    pub(crate) asleep: bool,
    pub(crate) tag: u64,
}

impl BodyDef {
    /// A body of the given kind: at the origin, of the standard material, on all layers, and as
    /// dense as water.
    pub fn new(kind: BodyKind, shape: Shape) -> BodyDef {
        let spec = Spec {
            kind,
            shape,
            material: Material::STANDARD,
            layers: Layers::ALL,
            mass: Mass::Density(fx!(1000)),
            damping: Fx::ZERO,
            spin_damping: Fx::ZERO,
            gravity_factor: Fx::ONE,
            realm: 0,
            continuous: false,
            can_sleep: true,
            materials: Vec::new(),
            given_centre: None,
            given_inertia: None,
            locks: Locks::NONE,
            gyroscopic: true,
            sensor: false,
            senses_softs: false,
            surface_velocity: Vec3::ZERO,
            one_way: None,
            reports_from: None,
            fine_steps: false,
            unwalkable: Vec::new(),
            wheels: None,
        };
        BodyDef {
            spec,
            pose: Pose::IDENTITY,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            asleep: false,
            tag: 0,
        }
    }

    /// A static body: one that stands still.
    pub fn fixed(shape: Shape) -> BodyDef {
        BodyDef::new(BodyKind::Static, shape)
    }

    /// A body that moves as it is told to.
    pub fn kinematic(shape: Shape) -> BodyDef {
        BodyDef::new(BodyKind::Kinematic, shape)
    }

    /// A body that physics moves.
    pub fn dynamic(shape: Shape) -> BodyDef {
        BodyDef::new(BodyKind::Dynamic, shape)
    }

    /// Where its origin is.
    pub fn at(self, at: Vec3) -> BodyDef {
        let rotation = self.pose.rotation;
        self.pose(Pose::new(at, rotation))
    }

    /// How it is turned.
    pub fn rotation(self, rotation: Quat) -> BodyDef {
        let at = self.pose.at;
        self.pose(Pose::new(at, rotation))
    }

    /// Its place and rotation together.
    pub fn pose(self, pose: Pose) -> BodyDef {
        BodyDef { pose, ..self }
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(self, velocity: Vec3) -> BodyDef {
        BodyDef { velocity, ..self }
    }

    /// Its spin, in rad/s about the world's axes.
    pub fn spin(self, spin: Vec3) -> BodyDef {
        BodyDef { spin, ..self }
    }

    /// Whether it starts asleep. One that moves or cannot sleep starts awake all the same.
    pub fn asleep(self, asleep: bool) -> BodyDef {
        BodyDef { asleep, ..self }
    }

    /// A number of your own to keep with it.
    pub fn tag(self, tag: u64) -> BodyDef {
        BodyDef { tag, ..self }
    }

    /// Its mass in kg, in place of a density.
    pub fn mass(mut self, mass: Fx) -> BodyDef {
        self.spec.mass = Mass::Total(mass);
        self
    }

    /// Its density in kg/m³, in place of a mass.
    pub fn density(mut self, density: Fx) -> BodyDef {
        self.spec.mass = Mass::Density(density);
        self
    }

    /// How its surface grips and bounces.
    pub fn material(mut self, material: Material) -> BodyDef {
        (self.spec.material, self.spec.materials) = (material, Vec::new());
        self
    }

    /// What it collides with.
    pub fn layers(mut self, layers: Layers) -> BodyDef {
        self.spec.layers = layers;
        self
    }

    /// Bodies meet only those of their own realm, and a query sees [one realm](crate::Filter::in_realm). The default is 0.
    pub fn realm(mut self, realm: u32) -> BodyDef {
        self.spec.realm = realm;
        self
    }

    /// The rate `c` at which its speed dies away: each sixtieth of a second multiplies it by 1 / (1 + c / 60).
    pub fn damping(mut self, rate: Fx) -> BodyDef {
        self.spec.damping = rate;
        self
    }

    /// The same for its spin.
    pub fn spin_damping(mut self, rate: Fx) -> BodyDef {
        self.spec.spin_damping = rate;
        self
    }

    /// The share of gravity that it feels.
    pub fn gravity_factor(mut self, factor: Fx) -> BodyDef {
        self.spec.gravity_factor = factor;
        self
    }

    /// Whether its path is swept against other dynamic bodies. Every fast body's is swept against
    /// static and kinematic ones.
    pub fn continuous(mut self, continuous: bool) -> BodyDef {
        self.spec.continuous = continuous;
        self
    }

    /// Whether it falls asleep by itself.
    pub fn can_sleep(mut self, can_sleep: bool) -> BodyDef {
        self.spec.can_sleep = can_sleep;
        self
    }

    /// A material for each number that [`Shape::with_materials`] gave its shape.
    pub fn materials(mut self, materials: impl IntoIterator<Item = Material>) -> BodyDef {
        self.spec.materials = materials.into_iter().take(256).collect();
        self.spec.material = self.spec.materials.first().copied().unwrap_or(self.spec.material);
        self
    }

    /// Its centre of mass in its own frame, in place of its shape's.
    pub fn centre_of_mass(mut self, centre: Vec3) -> BodyDef {
        self.spec.given_centre = Some(centre);
        self
    }

    /// Its inertia about its centre of mass, in kg·m² along its own axes, in place of its shape's.
    pub fn inertia(mut self, inertia: Mat3) -> BodyDef {
        self.spec.given_inertia = Some(inertia);
        self
    }

    /// The world's axes that it cannot move along or turn about.
    pub fn locks(mut self, locks: Locks) -> BodyDef {
        self.spec.locks = locks;
        self
    }

    /// Whether it tumbles and precesses as its inertia says, which is the default. If not, its spin
    /// keeps its direction.
    pub fn gyroscopic(mut self, gyroscopic: bool) -> BodyDef {
        self.spec.gyroscopic = gyroscopic;
        self
    }

    /// Whether it only senses. A sensor pushes nothing, and tells of each dynamic or kinematic body
    /// that enters or leaves it.
    pub fn sensor(mut self, sensor: bool) -> BodyDef {
        self.spec.sensor = sensor;
        self
    }

    /// Whether a sensor also tells of the ropes, cloths and soft solids that enter or leave it.
    pub fn sense_softs(mut self, senses: bool) -> BodyDef {
        self.spec.senses_softs = senses;
        self
    }

    /// The velocity of its surface in its own frame, as of a conveyor belt.
    pub fn surface_velocity(mut self, velocity: Vec3) -> BodyDef {
        self.spec.surface_velocity = velocity;
        self
    }

    /// Makes it a one-way floor: it pushes only within 60° of this direction in its own frame, and
    /// lets through what comes from any other side.
    pub fn one_way(mut self, direction: impl Into<Option<Vec3>>) -> BodyDef {
        self.spec.one_way = direction.into().map(|way| way.normalized().unwrap_or_default());
        self
    }

    /// Has its contacts told as events, from the first tick in which one's impulse is at least this
    /// many N·s.
    pub fn report_contacts(mut self, least_impulse: impl Into<Wide>) -> BodyDef {
        self.spec.reports_from = Some(least_impulse.into());
        self
    }

    /// Whether the island that it is in takes at least 8 substeps a tick in place of 4, with contacts twice as
    /// stiff. Joints are rigid without it.
    pub fn fine_steps(mut self, fine_steps: bool) -> BodyDef {
        self.spec.fine_steps = fine_steps;
        self
    }

    /// Whether a [`Character`](crate::Character) can stand on it, which is the default. If not, one never
    /// steps onto it, and slips off it.
    pub fn walkable(mut self, walkable: bool) -> BodyDef {
        self.spec.unwalkable = if walkable { Vec::new() } else { vec![None] };
        self
    }

    /// Makes one shape of a compound, triangle of a mesh or cell of a heightfield not walkable.
    pub fn unwalkable_piece(mut self, piece: u32) -> BodyDef {
        self.spec.unwalkable.push(Some(piece));
        self
    }

    /// The same body with the solid of another, less some boxes, each a pose in its frame and a size.
    #[doc(hidden)]
    pub fn slotted(
        mut self,
        whole: &BodyDef,
        slots: &[(Pose, Vec3)],
    ) -> Result<BodyDef, ShapeError> {
        let Spec { shape, unwalkable, .. } = &mut self.spec;
        (*shape, *unwalkable) = (whole.spec.shape.clone(), whole.spec.unwalkable.clone());
        for &(pose, size) in slots {
            let sources;
            (*shape, sources) = shape.without_box(pose, size)?;
            let pieces = (0..).zip(sources).filter(|it| unwalkable.contains(&Some(it.1)));
            let all = unwalkable.contains(&None).then_some(None);
            *unwalkable = pieces.map(|(piece, _)| Some(piece)).chain(all).collect();
        }
        Ok(self)
    }

    /// The same body on wheels, whose mass is added to its own. They act only while it is dynamic.
    #[doc(hidden)]
    pub fn wheels(mut self, wheels: crate::VehicleDef) -> BodyDef {
        self.spec.wheels = Some(ninepin_fixed::state::Page::new(wheels));
        self
    }

    /// The same body of another kind. One that becomes static stops.
    pub fn with_kind(mut self, kind: BodyKind) -> BodyDef {
        self.spec.kind = kind;
        if kind == BodyKind::Static { self.velocity(Vec3::ZERO).spin(Vec3::ZERO) } else { self }
    }

    /// The same body with another shape.
    pub fn with_shape(mut self, shape: Shape) -> BodyDef {
        self.spec.shape = shape;
        self
    }

    /// What will move it.
    pub fn kind(&self) -> BodyKind {
        self.spec.kind
    }

    /// Its shape.
    pub fn shape(&self) -> &Shape {
        &self.spec.shape
    }

    #[doc(hidden)]
    pub fn own_layers(&self) -> Layers {
        self.spec.layers
    }

    #[doc(hidden)]
    pub fn own_material(&self) -> Material {
        self.spec.material
    }

    pub(crate) fn check(&self, traits: &super::Traits) -> Result<(), Error> {
        limits::check_place(self.pose.at)?;
        BodyDef::check_motion(traits.kind, traits.reach, self.velocity, self.spin)
    }

    pub(crate) fn check_motion(
        kind: BodyKind,
        reach: Fx,
        velocity: Vec3,
        spin: Vec3,
    ) -> Result<(), Error> {
        if kind == BodyKind::Static && (velocity, spin) != (Vec3::ZERO, Vec3::ZERO) {
            return Err(Error::StaticMotion);
        }
        limits::SPEED.check_length(velocity)?;
        limits::SPEED.check(limits::SPIN.check_length(spin)?.length() * reach).map(drop)
    }
}
