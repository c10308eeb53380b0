//! A joint as a list of scalar constraints, worked out from where its bodies are.

use super::sides::Side;
use crate::joint::{Angles, JointSpec};
use crate::{Dof, Motor, Spring};
use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// How a quantity changes: at `linear` · (B's velocity - A's), plus each arm · that side's spin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gradient {
    pub linear: Vec3,
    pub arms: [Vec3; 2],
    /// The torque on B about the anchor, for a unit impulse.
    pub couple: Vec3,
    /// How fast that rate itself changes if nothing acts, as a path curves away from a straight line.
    pub bend: Fx,
}

impl Gradient {
    fn about(axis: Vec3) -> Gradient {
        Gradient { arms: [-axis, axis], couple: axis, ..Gradient::default() }
    }

    #[inline]
    pub fn times(&self, factor: Fx) -> Gradient {
        let Gradient { linear, arms, couple, bend } = *self;
        Gradient {
            linear: linear * factor,
            arms: arms.map(|arm| arm * factor),
            couple: couple * factor,
            bend: bend * factor,
        }
    }

    #[inline]
    pub fn minus(&self, other: &Gradient) -> Gradient {
        Gradient {
            linear: self.linear - other.linear,
            arms: [0, 1].map(|k| self.arms[k] - other.arms[k]),
            couple: self.couple - other.couple,
            bend: self.bend - other.bend,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Law {
    /// Keep it at zero. It is out by this.
    Hold(Fx),
    /// Keep it from going under zero. It is this.
    Stop(Fx),
    Motor(Motor),
    /// It is this far past the spring's target.
    Spring(Fx, Spring),
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// It is the same from one substep to the next, and keeps the impulse.
    pub name: u8,
    pub gradient: Gradient,
    pub law: Law,
}

pub const CONE: u8 = 24;

/// Lists a joint's lines, and brings its `twist` up to date.
pub fn list(
    spec: &JointSpec,
    [a, b]: [&Side; 2],
    twist: &mut Fx,
    substep_rate: i32,
    lines: &mut Vec<Line>,
) {
    let (def, frames) = (&spec.def, spec.frames());
    let is_used = |dof: Dof| {
        def.ranges[dof as usize] != (Fx::MIN, Fx::MAX)
            || def.motor_of(dof).is_some()
            || def.spring_of(dof).is_some()
    };
    let mut add = |dof: Dof, position: Fx, gradient: Gradient| {
        let ((min, max), name) = (def.ranges[dof as usize], dof as u8 * 4);
        if min == max {
            return lines.push(Line { name, gradient, law: Law::Hold(position - min) });
        }
        if let Some(spring) = def.spring_of(dof) {
            lines.push(Line {
                name: name + 3,
                gradient,
                law: Law::Spring(position - spring.target, spring),
            });
        }
        let [under, over] =
            [position - min.max(position - fx!(1000)), max.min(position + fx!(1000)) - position];
        if let Some(motor) = def.motor_of(dof) {
            // It eases off at a limit, so that one with no bound on its force does not fight it.
            let [down, up] =
                [under, over].map(|room| room.clamp(Fx::ZERO, fx!(1000)) * substep_rate);
            lines.push(Line {
                name: name + 2,
                gradient,
                law: Law::Motor(Motor { speed: motor.speed.clamp(-down, up), ..motor }),
            });
        }
        if min > Fx::MIN && !(def.is_distance && dof == Dof::X && min <= Fx::ZERO) {
            lines.push(Line { name, gradient, law: Law::Stop(under) });
        }
        if max < Fx::MAX {
            lines.push(Line {
                name: name + 1,
                gradient: gradient.times(-Fx::ONE),
                law: Law::Stop(over),
            });
        }
    };

    // Angles come first: with turning held, a far anchor makes the rest no stiffer.
    let frame = a.rotation * frames[0].rotation;
    let mut cone = None;
    if def.cone.is_some() || Dof::ALL[3..].iter().any(|&dof| is_used(dof)) {
        let angles = Angles::new(frame, b.rotation * frames[1].rotation);
        let (swing, axes) = (angles.swing(), angles.swing_axes().map(|axis| frame * axis));
        *twist = angles.twist(*twist);
        add(Dof::SwingY, swing[0], Gradient::about(axes[0]));
        add(Dof::SwingZ, swing[1], Gradient::about(axes[1]));
        add(Dof::Twist, *twist, Gradient::about(frame * angles.twist_axis()));
        // Twist and swing cannot be told apart with the axis turned right round, so it stops short.
        let can_swing = def.ranges[4..].iter().any(|(min, max)| min < max);
        cone = def
            .cone
            .or(can_swing.then_some([crate::limits::SWING.max; 4]))
            .and_then(|openings| cone_line(openings, swing, axes));
    }

    let mut anchors = Anchors::new([a, b], [frames[0].at, frames[1].at]);
    if def.is_distance {
        let (length, gradient) = anchors.apart();
        add(Dof::X, length, gradient);
    } else if def.ranges[..3] == [(Fx::ZERO, Fx::ZERO); 3] {
        anchors.meet();
        let axes = point_axes(anchors.own_levers, [a.nimbleness, b.nimbleness]);
        let axes = axes.map_or(Quat::IDENTITY, |(side, own)| [a, b][side].rotation * own);
        for (dof, way) in Dof::ALL.into_iter().zip(axes.to_matrix().transposed().rows) {
            add(dof, way.dot(anchors.gap), anchors.along(way));
        }
    } else {
        for (dof, way) in Dof::ALL.into_iter().zip(frame.to_matrix().transposed().rows) {
            add(dof, way.dot(anchors.gap), anchors.along_a(way));
        }
    }
    lines.extend(cone);
}

/// The swing must stay within the ellipse of its own quarter.
fn cone_line(
    [forward, back, out, inward]: [Fx; 4],
    [y, z]: [Fx; 2],
    axes: [Vec3; 2],
) -> Option<Line> {
    let radii =
        [if y < Fx::ZERO { out } else { inward }, if z > Fx::ZERO { forward } else { back }];
    let scaled = Vec3::new(y / radii[0], z / radii[1], Fx::ZERO);
    let (size, way) = (scaled.length(), scaled.normalized()?);
    let slope = Vec3::new(way.x / radii[0], way.y / radii[1], Fx::ZERO);
    let outward = slope.normalized()?;
    let gradient = Gradient::about(-(axes[0] * outward.x + axes[1] * outward.y));
    Some(Line { name: CONE, gradient, law: Law::Stop((Fx::ONE - size) / slope.length()) })
}

/// The two anchors, along the world's axes.
struct Anchors<'a> {
    sides: [&'a Side; 2],
    /// In each body's frame, from its centre.
    own_levers: [Vec3; 2],
    levers: [Vec3; 2],
    /// From the first to the second, with its velocity, and its acceleration if nothing acts.
    gap: Vec3,
    parting: Vec3,
    whirl: Vec3,
}

impl<'a> Anchors<'a> {
    fn new(sides: [&'a Side; 2], anchors: [Vec3; 2]) -> Anchors<'a> {
        let own_levers = [0, 1].map(|k| anchors[k] - sides[k].own_centre);
        let levers = [0, 1].map(|k| sides[k].rotation * own_levers[k]);
        let ([a, b], rims) = (sides, [0, 1].map(|k| sides[k].spin.cross(levers[k])));
        Anchors {
            sides,
            own_levers,
            levers,
            gap: b.centre - a.centre + levers[1] - levers[0],
            parting: b.velocity + rims[1] - a.velocity - rims[0],
            whirl: b.spin.cross(rims[1]) - a.spin.cross(rims[0]),
        }
    }

    /// Makes both levers end at one place, so that a small gap between them makes no torque.
    fn meet(&mut self) {
        let reach = self.levers[0].length_bound() + self.levers[1].length_bound();
        if self.gap.length_bound() * 8 < reach {
            let toward_b =
                self.gap * super::block::shares(self.sides.map(|side| side.kilograms))[0];
            self.levers = [self.levers[0] + toward_b, self.levers[1] + toward_b - self.gap];
        }
    }

    /// The gap along a direction that stays as it is.
    fn along(&self, way: Vec3) -> Gradient {
        let arms = [way.cross(self.levers[0]), self.levers[1].cross(way)];
        Gradient { linear: way, arms, couple: Vec3::ZERO, bend: way.dot(self.whirl) }
    }

    /// The gap along a direction that turns with the first body.
    fn along_a(&self, way: Vec3) -> Gradient {
        let (mut gradient, spin) = (self.along(way), self.sides[0].spin);
        gradient.arms[0] += way.cross(self.gap);
        gradient.bend +=
            spin.cross(way).dot(self.parting) * 2 + spin.cross(spin.cross(way)).dot(self.gap);
        gradient
    }

    fn apart(&self) -> (Fx, Gradient) {
        let (length, way) = (self.gap.length(), self.gap.normalized().unwrap_or(Vec3::Y));
        let (mut gradient, across) = (self.along(way), self.parting.cross(way));
        gradient.bend += across.dot(across) / length.max(fx!(0.01));
        (length, gradient)
    }
}

/// The axes for a shared point: a side, and a rotation in its frame, or else the world's. They turn with
/// the body whose anchor is furthest out for its size, the first along its lever, so that the impulse of the
/// substep before does not spin it.
pub fn point_axes(own_levers: [Vec3; 2], nimbleness: [Fx; 2]) -> Option<(usize, Quat)> {
    let leverage = [0, 1].map(|k| own_levers[k].length_bound() * nimbleness[k]);
    let k = usize::from(leverage[1] > leverage[0]);
    (leverage[k] > Fx::ONE)
        .then(|| (k, Quat::from_axes(own_levers[k], Vec3::ZERO).unwrap_or_default()))
}
