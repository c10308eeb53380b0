//! What the solver needs of one joint, worked out once from its description and its bodies' traits.

use super::body::SPAN_BITS;
use super::packs::in_steps;
use crate::body::Traits;
use crate::joint::{Coupling, JointSpec, Stiffness, reduced_mass};
use crate::{Dof, JointDef, Locks, Spring, limits};
use ninepin_fixed::lanes::ScaledBits;
use ninepin_fixed::narrow::{Basis, Each, I3, Turn, from_fx};
use ninepin_fixed::{Fx, Mat3, Pose, Vec3, Wide, fx};
use smallvec::SmallVec;

/// What a row measures. The first six are those of [`Dof`], in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinate {
    X,
    Y,
    Z,
    Twist,
    SwingY,
    SwingZ,
    /// How far the swing is inside its cone.
    Cone,
    /// The swing along its cone's rim. Only its speed is of use.
    Rim,
    /// For a distance joint, the gap along each of the world's axes.
    WorldX,
    WorldY,
    WorldZ,
}

impl Coordinate {
    pub const OF_JOINTS: [Coordinate; 7] =
        [Self::X, Self::Y, Self::Z, Self::Twist, Self::SwingY, Self::SwingZ, Self::Cone];

    pub fn is_angle(self) -> bool {
        matches!(self, Self::Twist | Self::SwingY | Self::SwingZ | Self::Cone | Self::Rim)
    }
}

/// How a joint's coordinates are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Geometry {
    /// Its anchors meet, so their gap is measured along the world's axes.
    Point,
    /// The gap is measured along the first frame's axes.
    Slide,
    /// Its one coordinate is the gap's length.
    Distance,
    /// It is no joint, but one body's [`Locks`].
    Locks,
    /// Its one coordinate is a weighted sum of two: of two twists, of a twist and an offset, or of two lengths.
    Gear,
    Rack,
    Pulley,
}

/// What a row does to its coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Law {
    Lock,
    /// Limits, a motor, or both.
    Range,
    Spring,
    /// It damps a taut distance joint's swaying. See [`super::brace`].
    Brace,
    /// It damps a swing's sliding round a cone that it is pressed on. See [`super::cone`].
    Damper,
}

impl Law {
    /// Whether it is no part of the joint, and only keeps the solver stable. Its impulse lasts for one substep.
    #[inline(always)]
    pub fn is_an_aid(self) -> bool {
        matches!(self, Law::Brace | Law::Damper)
    }
}

/// Which rows a joint has. Each mask has a bit for each of [`Coordinate::OF_JOINTS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub geometry: Geometry,
    pub locks: u8,
    pub limits: u8,
    pub motors: u8,
    pub springs: u8,
}

impl Shape {
    pub fn of_locks(locks: Locks) -> Shape {
        let each = locks.along.into_iter().chain(locks.about);
        let locks = each.rev().fold(0, |mask, is_locked| mask << 1 | u8::from(is_locked));
        Shape { geometry: Geometry::Locks, locks, limits: 0, motors: 0, springs: 0 }
    }

    pub fn rows(self) -> impl Iterator<Item = (Coordinate, Law)> {
        let masks = [
            (self.locks, Law::Lock),
            (self.limits | self.motors, Law::Range),
            (self.springs, Law::Spring),
        ];
        masks.into_iter().flat_map(|(mask, law)| {
            let coordinates = Coordinate::OF_JOINTS.into_iter();
            coordinates.filter(move |&it| mask >> it as u8 & 1 == 1).map(move |it| (it, law))
        })
    }

    pub fn is_driven(self) -> bool {
        self.motors | self.springs != 0
    }

    /// Whether its angles have friction and nothing else. That needs no angle to be measured, so it turns without end in any way.
    pub fn is_a_braked_ball(self) -> bool {
        let first = Dof::Twist as u8;
        self.motors >> first == 0b111 && (self.locks | self.limits | self.springs) >> first == 0
    }

    pub fn is_distance(self) -> bool {
        self.geometry == Geometry::Distance
    }

    pub fn is_coupling(self) -> bool {
        self.geometry >= Geometry::Gear
    }
}

/// Two frames, each on a body, between which coordinates are measured.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GaugePlan {
    /// In each dynamic body's principal frame, from its centre. For any other, in the body's own frame.
    pub rotations: [Turn; 2],
    pub levers: [Vec3; 2],
    /// The sum of their lengths or a little more, and each as lanes take it in a unit of one metre.
    pub size: Fx,
    pub offsets: [I3; 2],
    /// What a coupling multiplies this gauge's coordinate by.
    pub weight: Fx,
}

/// The numbers of one row, in SI units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowPlan {
    /// The ends of a range, as they are given and as lanes take them. Where a lock or a spring holds the coordinate, both are that.
    pub range: [Fx; 2],
    pub ends: [ScaledBits; 2],
    /// A motor's or a spring's.
    pub max_force: ScaledBits,
    /// A motor's.
    pub speed: ScaledBits,
    /// A spring's, and the mass that it moves.
    pub stiffness: ScaledBits,
    pub damping: ScaledBits,
    pub mass: ScaledBits,
}

#[derive(Debug, PartialEq)]
pub struct Plan {
    pub shape: Shape,
    /// One, or for a coupling two.
    pub gauges: SmallVec<[GaugePlan; 1]>,
    /// In the order of [`Shape::rows`].
    pub rows: SmallVec<[RowPlan; 6]>,
    /// The cone's narrowest opening in Q26, and that over each of the four in Q30.
    pub cone: [i32; 5],
    pub reduced_mass: ScaledBits,
    pub inverse_mass: ScaledBits,
    /// The length at which its torques are compared with forces.
    pub radius: ScaledBits,
    /// A speed that it may give its bodies within a tick.
    pub demand: Fx,
}

/// A frame on a body. With no traits, the body is the world.
pub type End<'a> = (Pose, Option<&'a Traits>);

impl GaugePlan {
    pub fn new(ends: [End; 2], weight: Fx) -> GaugePlan {
        let [a, b] = ends.map(|(frame, traits)| match traits.filter(|it| it.is_dynamic()) {
            Some(it) => frame.relative_to(Pose::new(it.centre, it.inertia.principal.axes.to_fx())),
            None => frame,
        });
        GaugePlan::with([a, b].map(|it| Turn::from_fx(it.rotation)), [a.at, b.at], weight)
    }

    #[inline]
    pub fn with(rotations: [Turn; 2], levers: [Vec3; 2], weight: Fx) -> GaugePlan {
        let size = levers[0].length_bound() + levers[1].length_bound();
        let offsets = levers.each(|lever| in_steps(lever, SPAN_BITS as i32));
        GaugePlan { rotations, levers, size, offsets, weight }
    }
}

impl Plan {
    /// A number from each of its cache lines.
    #[inline]
    pub fn sample(&self) -> i64 {
        let of_gauges = self.gauges.iter().map(|it| {
            it.levers[0].x.to_bits() ^ it.weight.to_bits() ^ i64::from(it.rotations[0].0[0])
        });
        let of_rows =
            self.rows.iter().map(|it| it.range[0].to_bits() ^ i64::from(it.speed.mantissa));
        of_gauges.chain(of_rows).fold(self.demand.to_bits(), |sum, it| sum ^ it)
    }

    pub fn spring_of(&self, dof: Dof) -> Option<&RowPlan> {
        let is_own = |(way, law): (Coordinate, Law)| law == Law::Spring && way as u8 == dof as u8;
        self.rows.get(self.shape.rows().position(is_own)?)
    }

    /// `mounts` are the frames of the hinges or the slider that a gear or a rack couples. Without them it has no rows.
    pub fn new(
        spec: &JointSpec,
        traits: [Option<&Traits>; 2],
        mounts: Option<[[End; 2]; 2]>,
    ) -> Plan {
        let (def, frames) = (&spec.def, spec.frames());
        let ends = [(frames[0], traits[0]), (frames[1], traits[1])];
        let coupled = |[first, second]: [[End; 2]; 2], weights: [Fx; 2]| {
            [GaugePlan::new(first, weights[0]), GaugePlan::new(second, weights[1])][..].into()
        };
        let alone = || SmallVec::from_buf([GaugePlan::new(ends, Fx::ONE)]);
        let (geometry, gauges) = match (def.coupling, mounts) {
            (Some(Coupling::Gear { ratio }), Some(mounts)) => {
                (Geometry::Gear, coupled(mounts, [Fx::ONE, ratio]))
            }
            (Some(Coupling::RackAndPinion { radius }), Some(mounts)) => {
                (Geometry::Rack, coupled(mounts, [-radius, Fx::ONE]))
            }
            (Some(Coupling::Pulley { over, ratio }), _) => {
                let strands = [0, 1].map(|k| [(Pose::at(over[k]), None), ends[k]]);
                (Geometry::Pulley, coupled(strands, [Fx::ONE, ratio]))
            }
            _ if def.is_distance => (Geometry::Distance, alone()),
            _ if def.ranges[..3] == [(Fx::ZERO, Fx::ZERO); 3] => (Geometry::Point, alone()),
            _ => (Geometry::Slide, alone()),
        };
        let openings = openings(def);
        let mut shape = Shape { geometry, ..Shape::of_locks(Locks::NONE) };
        if def.coupling.is_none() || shape.is_coupling() {
            shape = shape_of(def, geometry, openings.is_some());
        }

        let dynamic =
            ends.map(|(frame, traits)| traits.filter(|it| it.is_dynamic()).map(|it| (frame, it)));
        let kilograms = reduced_mass(dynamic.map(|end| end.map_or(Fx::ZERO, |it| it.1.kilograms)));
        let sizes = dynamic
            .iter()
            .flatten()
            .map(|(frame, it)| (frame.at - it.centre).length_bound() + it.reach);
        let size = sizes.max().unwrap_or(Fx::ONE);
        let openings = openings.unwrap_or([Fx::ONE; 4]);
        let narrowest = openings.into_iter().min().unwrap_or_default();
        let [forward, back, out, inward] = openings.map(|opening| from_fx(narrowest / opening, 30));
        let gearing =
            if geometry == Geometry::Gear { gauges[1].weight.abs().max(Fx::ONE) } else { Fx::ONE };
        let mut plan = Plan {
            shape,
            gauges,
            rows: SmallVec::new(),
            cone: [from_fx(narrowest, 26), forward, back, out, inward],
            reduced_mass: ScaledBits::from_fx(kilograms),
            inverse_mass: ScaledBits::from_fx(kilograms).reciprocal(),
            radius: ScaledBits::from_fx(size / gearing),
            demand: crate::tuning::JOINT_PULL_SPEED * if def.springs.is_empty() { 1 } else { 3 },
        };
        for &(dof, motor) in &def.motors {
            let speed = motor.speed.abs() * if dof.turns() { size } else { Fx::ONE };
            plan.demand = plan.demand.max(speed.min(limits::SPEED.max));
        }
        plan.rows =
            shape.rows().map(|(coordinate, law)| plan.row(def, coordinate, law, dynamic)).collect();
        plan
    }

    fn row(&self, def: &JointDef, coordinate: Coordinate, law: Law, ends: Dynamic) -> RowPlan {
        let dof = Dof::ALL.get(coordinate as usize).copied();
        let spring = dof.and_then(|dof| def.spring_of(dof)).filter(|_| law == Law::Spring);
        let range = match (spring, dof) {
            (Some(spring), _) => [spring.target; 2],
            (None, Some(dof)) => range_of(def, dof).into(),
            (None, None) => [Fx::ZERO, Fx::MAX],
        };
        let zero = ScaledBits::ZERO;
        let mut row = RowPlan {
            range,
            ends: range.map(ScaledBits::from_fx),
            speed: zero,
            max_force: zero,
            stiffness: zero,
            damping: zero,
            mass: zero,
        };
        let Some(dof) = dof else { return row };
        if let Some(motor) = def.motor_of(dof).filter(|_| law == Law::Range) {
            row.speed = ScaledBits::from_fx(motor.speed);
            row.max_force = ScaledBits::from_wide(motor.max_force);
        }
        if let Some(Spring { stiffness, max_force, .. }) = spring {
            let is_tuned = matches!(stiffness, Stiffness::Tuned { .. });
            row.max_force = ScaledBits::from_wide(max_force);
            row.mass = match self.shape.geometry {
                Geometry::Point | Geometry::Slide => {
                    let locks = if is_tuned { self.shape.locks } else { 0 };
                    self.reduced_mass
                        * ScaledBits::from_wide(mobility(ends, dof, locks)).reciprocal()
                }
                _ => self.reduced_mass,
            };
            // k = m ω², and d = 2 m ζ ω.
            (row.stiffness, row.damping) = match stiffness {
                Stiffness::Physical { stiffness, damping } => {
                    (ScaledBits::from_wide(stiffness), ScaledBits::from_wide(damping))
                }
                Stiffness::Tuned { frequency, damping_ratio } => {
                    let omega = ScaledBits::from_fx(Fx::PI * 2 * frequency);
                    (
                        row.mass * omega * omega,
                        row.mass * omega * ScaledBits::from_fx(damping_ratio * 2),
                    )
                }
            };
        }
        row
    }
}

/// A length cannot go under zero, so it needs no limit there.
fn range_of(def: &JointDef, dof: Dof) -> (Fx, Fx) {
    let (min, max) = def.ranges[dof as usize];
    let is_open = def.is_distance && dof == Dof::X && min <= Fx::ZERO && min < max;
    (if is_open { Fx::MIN } else { min }, max)
}

fn shape_of(def: &JointDef, geometry: Geometry, has_cone: bool) -> Shape {
    let limits = u8::from(has_cone) << Coordinate::Cone as u8;
    let mut shape = Shape { geometry, locks: 0, limits, motors: 0, springs: 0 };
    for dof in Dof::ALL {
        let ((min, max), bit) = (range_of(def, dof), 1 << dof as u8);
        let (has_motor, has_spring) = (def.motor_of(dof).is_some(), def.spring_of(dof).is_some());
        if min == max {
            shape.locks |= bit;
            continue;
        }
        shape.limits |= if (min, max) != (Fx::MIN, Fx::MAX) { bit } else { 0 };
        shape.motors |= if has_motor { bit } else { 0 };
        shape.springs |= if has_spring { bit } else { 0 };
    }
    shape
}

/// Twist and swing cannot be told apart with the axis turned right round. So a joint that holds or drives any angle has a
/// cone that stops it short of that, unless its limits do. Friction on all three needs none.
fn openings(def: &JointDef) -> Option<[Fx; 4]> {
    let is_braked = |&dof: &Dof| def.motor_of(dof).is_some_and(|it| it.speed == Fx::ZERO);
    let has_friction = Dof::ALL[3..].iter().all(is_braked);
    let is_used = |&dof: &Dof| {
        def.ranges[dof as usize] != (Fx::MIN, Fx::MAX)
            || def.motor_of(dof).is_some() && !has_friction
            || def.spring_of(dof).is_some()
    };
    let [y, z] = [Dof::SwingY, Dof::SwingZ].map(|dof| {
        let (min, max) = def.ranges[dof as usize];
        min.abs().max(max.abs()).min(Fx::PI)
    });
    let widest = limits::SWING.max;
    let may_turn_over = y * y + z * z > widest * widest && Dof::ALL[3..].iter().any(is_used);
    def.cone.or(may_turn_over.then_some([widest; 4]))
}

type Dynamic<'a> = [Option<(Pose, &'a Traits)>; 2];

/// J M⁻¹ Jᵀ for one degree of freedom of a pair at its joint's zero, times the reduced mass, with the locked ones held.
/// Each lock is taken out of the rows after it, by Gram-Schmidt under M⁻¹.
fn mobility(ends: Dynamic, dof: Dof, locks: u8) -> Wide {
    /// Its linear part, and its angular part on each body, along the joint's axes.
    type Jacobian = [Vec3; 3];
    let kilograms = ends.map(|end| end.map_or(Fx::ZERO, |it| it.1.kilograms));
    let [(lever_a, inverse_a), (lever_b, inverse_b)] = ends.map(|end| {
        end.map_or((Vec3::ZERO, Mat3::default()), |(frame, traits)| {
            let (back, share) =
                (frame.rotation.inverse(), reduced_mass(kilograms) / traits.kilograms);
            (
                back * (frame.at - traits.centre),
                traits.inertia.inverse.turned(&Basis::from_fx(back), Locks::NONE).to_matrix()
                    * share,
            )
        })
    });
    let product = |[linear, a, b]: Jacobian, other: Jacobian| {
        linear.wide_dot(other[0])
            + (inverse_a * a).wide_dot(other[1])
            + (inverse_b * b).wide_dot(other[2])
    };
    let mut held = SmallVec::<[Jacobian; 6]>::new();
    let mut free_part = |dof: Dof| {
        let axis = [Vec3::X, Vec3::Y, Vec3::Z][dof as usize % 3];
        let mut row = match dof.turns() {
            true => [Vec3::ZERO, -axis, axis],
            false => [axis, axis.cross(lever_a), lever_b.cross(axis)],
        };
        for &lock in &held {
            let overlap = product(row, lock).round();
            row = [0, 1, 2].map(|k| row[k] - lock[k] * overlap);
        }
        let square = product(row, row);
        let size = square.sqrt().max(fx!(0.0001));
        held.push(row.map(|part| part / size));
        square
    };
    // Angles come first: with turning held, a far anchor makes the rest no stiffer.
    let locked = Dof::ALL.into_iter().rev().filter(|&it| locks >> it as u8 & 1 == 1);
    locked.for_each(|lock| _ = free_part(lock));
    free_part(dof)
}
