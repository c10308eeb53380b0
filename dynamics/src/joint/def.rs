//! The description that a joint is made from.

use super::Coupling;
use super::drive::check_sign;
use super::measure::Angles;
use crate::limits::{self, Limit};
use crate::{Error, Motor, Spring};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, Wide};
use serde::{Deserialize, Serialize};

/// One of the six ways that a joint can move. Its frame has x along the joint's axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dof {
    /// Along the axis. For a distance joint, the distance. For a pulley, its rope's length, and for a gear or a rack,
    /// how far it has slipped.
    X,
    /// Along the frame's y.
    Y,
    /// Along its z.
    Z,
    /// About the axis.
    Twist,
    /// The axis swinging about the frame's y.
    SwingY,
    /// The axis swinging about its z.
    SwingZ,
}

impl Dof {
    /// All six.
    pub const ALL: [Dof; 6] = [Dof::X, Dof::Y, Dof::Z, Dof::Twist, Dof::SwingY, Dof::SwingZ];
    /// A wheel's travel, upward.
    pub const SUSPENSION: Dof = Dof::Y;
    /// A wheel's steering, anticlockwise from above.
    pub const STEERING: Dof = Dof::SwingY;

    /// Whether it is an angle.
    pub fn turns(self) -> bool {
        self >= Dof::Twist
    }

    fn limit(self) -> &'static Limit {
        match self {
            Dof::X | Dof::Y | Dof::Z => &limits::LENGTH,
            Dof::Twist => &limits::TWIST,
            Dof::SwingY | Dof::SwingZ => &limits::SWING,
        }
    }
}

const FREE: (Fx, Fx) = (Fx::MIN, Fx::MAX);
const LOCKED: (Fx, Fx) = (Fx::ZERO, Fx::ZERO);

/// All about a joint that is yet to be added. Places and axes are in the world, as the bodies
/// stand when it is, and that is where all its offsets and angles are zero.
///
/// Every joint is a six-way joint with some ways locked. [`JointDef::limit`], [`JointDef::motor`]
/// and [`JointDef::spring`] act on its main way, and the methods that take a [`Dof`] on any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct JointDef {
    /// One for each body. `None` if it was given no axis.
    pub(crate) frames: Option<[Pose; 2]>,
    /// Whether those are in the bodies' frames yet.
    pub(crate) is_local: bool,
    pub(crate) is_distance: bool,
    pub(super) main: Dof,
    pub(crate) ranges: [(Fx, Fx); 6],
    pub(crate) cone: Option<[Fx; 4]>,
    /// In order, and at most one of each for a way.
    pub(crate) motors: Vec<(Dof, Motor)>,
    pub(crate) springs: Vec<(Dof, Spring)>,
    pub(crate) break_force: Wide,
    pub(crate) break_torque: Wide,
    pub(crate) collides: bool,
    #[serde(default)]
    pub(crate) coupling: Option<Coupling>,
}

impl JointDef {
    /// A joint with all six ways locked, to free and limit as you like. Its frame has x along `axis`
    /// and y toward `up`.
    pub fn six_way(at: Vec3, axis: Vec3, up: Vec3) -> JointDef {
        JointDef {
            frames: Quat::from_axes(axis, up).map(|rotation| [Pose::new(at, rotation); 2]),
            is_local: false,
            is_distance: false,
            main: Dof::Twist,
            ranges: [LOCKED; 6],
            cone: None,
            motors: Vec::new(),
            springs: Vec::new(),
            break_force: Wide::MAX,
            break_torque: Wide::MAX,
            collides: false,
            coupling: None,
        }
    }

    /// The two move as one.
    pub fn fixed(at: Vec3) -> JointDef {
        JointDef::six_way(at, Vec3::X, Vec3::Y)
    }

    /// A ball and socket: they share a point, and turn freely.
    pub fn point(at: Vec3) -> JointDef {
        JointDef::fixed(at).free(Dof::Twist).free(Dof::SwingY).free(Dof::SwingZ)
    }

    /// They turn about an axis.
    pub fn hinge(at: Vec3, axis: Vec3) -> JointDef {
        JointDef::six_way(at, axis, Vec3::Y).free(Dof::Twist)
    }

    /// They slide along an axis, and do not turn.
    pub fn slider(at: Vec3, axis: Vec3) -> JointDef {
        JointDef { main: Dof::X, ..JointDef::six_way(at, axis, Vec3::Y).free(Dof::X) }
    }

    /// A distance joint that keeps a place on each body as far apart as they are now.
    pub fn rod(on_first: Vec3, on_second: Vec3) -> JointDef {
        let length = (on_second - on_first).length();
        let frames = Some([Pose::at(on_first), Pose::at(on_second)]);
        let loose = JointDef {
            frames,
            is_distance: true,
            main: Dof::X,
            ranges: [FREE; 6],
            ..JointDef::fixed(on_first)
        };
        loose.collide(true).limit(length, length)
    }

    /// A distance joint that keeps them at most `length` apart.
    pub fn rope(on_first: Vec3, on_second: Vec3, length: Fx) -> JointDef {
        JointDef::rod(on_first, on_second).limit(Fx::ZERO, length)
    }

    /// A distance joint that is only a spring. The spring's target is its length at rest.
    pub fn spring_between(on_first: Vec3, on_second: Vec3, spring: Spring) -> JointDef {
        JointDef::rod(on_first, on_second).free(Dof::X).spring(spring)
    }

    /// A shoulder: the second body's `axis` swings within a cone, and twists about itself.
    ///
    /// The cone is four quarters of ellipses. `swing` is how far it opens toward `forward`, away from
    /// it, toward `axis` × `forward`, and away from that. [`JointDef::limit`] limits the twist.
    pub fn cone_twist(at: Vec3, axis: Vec3, forward: Vec3, swing: [Fx; 4]) -> JointDef {
        let ranges = JointDef::point(at).ranges;
        JointDef { ranges, cone: Some(swing), ..JointDef::six_way(at, axis, forward) }
    }

    /// The second body is a wheel: it turns about `axle`, and rides along `up` on the suspension.
    /// To steer it, free [`Dof::STEERING`] and give that a spring.
    pub fn wheel(at: Vec3, axle: Vec3, up: Vec3, suspension: Spring) -> JointDef {
        JointDef::six_way(at, axle, up)
            .free(Dof::Twist)
            .free(Dof::SUSPENSION)
            .spring_on(Dof::SUSPENSION, suspension)
    }

    /// Keeps its main way from `min` to `max`, in metres or radians.
    pub fn limit(self, min: Fx, max: Fx) -> JointDef {
        let main = self.main;
        self.limit_on(main, min, max)
    }

    /// Gives its main way a motor, or with `None` takes it away.
    pub fn motor(self, motor: impl Into<Option<Motor>>) -> JointDef {
        let main = self.main;
        self.motor_on(main, motor)
    }

    /// Gives its main way a spring, or with `None` takes it away.
    pub fn spring(self, spring: impl Into<Option<Spring>>) -> JointDef {
        let main = self.main;
        self.spring_on(main, spring)
    }

    /// Lets it move any distance in one way.
    pub fn free(self, dof: Dof) -> JointDef {
        self.limit_on(dof, FREE.0, FREE.1)
    }

    /// Keeps one way from `min` to `max`. If they are equal it is locked there.
    pub fn limit_on(mut self, dof: Dof, min: Fx, max: Fx) -> JointDef {
        self.ranges[dof as usize] = (min, max);
        self
    }

    /// Sets one way's motor. A way that is locked does not move for it.
    pub fn motor_on(mut self, dof: Dof, motor: impl Into<Option<Motor>>) -> JointDef {
        replace(&mut self.motors, dof, motor.into());
        self
    }

    /// Sets one way's spring.
    pub fn spring_on(mut self, dof: Dof, spring: impl Into<Option<Spring>>) -> JointDef {
        replace(&mut self.springs, dof, spring.into());
        self
    }

    /// Resists each of its three angles with up to this many N·m. It replaces their motors with ones that have no speed.
    pub fn friction(self, torque: impl Into<Wide>) -> JointDef {
        let brake = Motor::new(Fx::ZERO).max_force(torque);
        Dof::ALL[3..].iter().fold(self, |def, &dof| def.motor_on(dof, brake))
    }

    /// Drives all three angles toward a rotation of the second body in the joint's frame.
    pub fn turn_toward(self, rotation: Quat, spring: Spring) -> JointDef {
        let angles = Angles::new(Quat::IDENTITY, rotation);
        let [y, z] = angles.swing();
        let targets = [(Dof::Twist, angles.twist(Fx::ZERO)), (Dof::SwingY, y), (Dof::SwingZ, z)];
        targets
            .into_iter()
            .fold(self, |def, (dof, target)| def.spring_on(dof, spring.target(target)))
    }

    /// It breaks when it bears more than this many newtons over a tick.
    pub fn break_force(self, force: impl Into<Wide>) -> JointDef {
        JointDef { break_force: force.into(), ..self }
    }

    /// It breaks when it bears more than this many N·m over a tick.
    pub fn break_torque(self, torque: impl Into<Wide>) -> JointDef {
        JointDef { break_torque: torque.into(), ..self }
    }

    /// Whether its two bodies collide. By default they do only for a distance joint.
    pub fn collide(self, collides: bool) -> JointDef {
        JointDef { collides, ..self }
    }

    /// The way that [`JointDef::limit`], [`JointDef::motor`] and [`JointDef::spring`] act on.
    #[doc(hidden)]
    pub fn main_dof(&self) -> Dof {
        self.main
    }

    /// Whether it is a gear, a rack and pinion or a pulley.
    #[doc(hidden)]
    pub fn is_coupling(&self) -> bool {
        self.coupling.is_some()
    }

    /// One way's least and greatest positions. An end that is free is [`Fx::MIN`] or [`Fx::MAX`].
    pub fn limits_of(&self, dof: Dof) -> (Fx, Fx) {
        self.ranges[dof as usize]
    }

    /// One way's motor.
    pub fn motor_of(&self, dof: Dof) -> Option<Motor> {
        self.motors.iter().find(|motor| motor.0 == dof).map(|motor| motor.1)
    }

    /// One way's spring.
    pub fn spring_of(&self, dof: Dof) -> Option<Spring> {
        self.springs.iter().find(|spring| spring.0 == dof).map(|spring| spring.1)
    }

    pub(crate) fn has_running_motor(&self) -> bool {
        self.motors.iter().any(|(_, motor)| motor.speed != Fx::ZERO && motor.max_force > Wide::ZERO)
    }

    pub(crate) fn is_breakable(&self) -> bool {
        self.break_force.min(self.break_torque) < Wide::MAX
    }

    pub(super) fn check_has_one_way(&self) -> Result<(), Error> {
        let is_used = |&dof: &Dof| {
            self.ranges[dof as usize] != FREE
                || self.motor_of(dof).is_some()
                || self.spring_of(dof).is_some()
        };
        if Dof::ALL[1..].iter().any(is_used) { Err(Error::OnlyOneWay) } else { Ok(()) }
    }

    /// Its frames, if all its numbers are within the limits.
    pub(crate) fn check(&self) -> Result<[Pose; 2], Error> {
        self.coupling.iter().try_for_each(|coupling| coupling.check(self))?;
        for (dof, (min, max)) in Dof::ALL.into_iter().zip(self.ranges) {
            let ends =
                [min, max].into_iter().zip([FREE.0, FREE.1]).filter(|(end, open)| end != open);
            ends.map(|end| dof.limit().check(end.0)).try_for_each(|checked| checked.map(drop))?;
            if min > max {
                return Err(Error::BackwardRange { min, max });
            }
        }
        if self.is_distance && self.ranges[0].1 < Fx::ZERO {
            return Err(Error::Negative("a distance"));
        }
        self.cone
            .iter()
            .flatten()
            .try_for_each(|&opening| limits::CONE.check(opening).map(drop))?;
        for (dof, motor) in &self.motors {
            if dof.turns() { &limits::SPIN } else { &limits::SPEED }.check(motor.speed.abs())?;
            check_sign("a motor's greatest force", motor.max_force)?;
        }
        for (dof, spring) in &self.springs {
            dof.limit().check(spring.target).and(spring.check())?;
        }
        check_sign("what breaks a joint", self.break_force.min(self.break_torque))?;
        let frames = self.frames.ok_or(Error::NoDirection("a joint's axis"))?;
        frames.iter().try_for_each(|frame| limits::check_place(frame.at / 4).map(drop))?;
        Ok(frames)
    }
}

fn replace<T>(list: &mut Vec<(Dof, T)>, dof: Dof, new: Option<T>) {
    list.retain(|old| old.0 != dof);
    if let Some(new) = new {
        list.insert(list.partition_point(|old| old.0 < dof), (dof, new));
    }
}
