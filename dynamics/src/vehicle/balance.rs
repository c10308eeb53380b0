//! A rider, who keeps a motorcycle up.
//!
//! One that goes at v and turns at ω feels the gravity g − ω × v. The rider rolls it until that lies in its middle plane, so on
//! level ground it leans by tan φ = v² / (g R). The ground's force then goes through its centre, and the rider's torque is zero.

use super::gear::Gear;
use super::row::{Twist, dot, scaled, times, turned};
use ninepin_fixed::narrow::{Basis, Dir};
use ninepin_fixed::{Fx, Mat3, Vec3, fx};

/// The swerve follows ω × v at this rate, and the lean follows the swerve at the next, in 1/s.
const SMOOTHING: i32 = 10;
const QUICKNESS: i32 = 10;
/// In rad/s. A faster roll would drop its centre faster than it can fall, and lift its wheels.
const FASTEST_ROLL: Fx = fx!(1.6);
/// One that leans more than 70° to the ground has fallen. This is the sine.
const FALLEN: Fx = fx!(0.94);
/// The rider's greatest torque, as a multiple of the weight times the height of the centre: on the ground, and in the air.
const STRENGTH: [Fx; 2] = [fx!(3), fx!(0.2)];
/// The share that it uses of the acceleration which would lift either wheel.
const CAUTION: Fx = fx!(0.8);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rider {
    axis: Vec3,
    response: Vec3,
    mass: Fx,
    roll: Fx,
    most: Fx,
    impulse: Fx,
}

/// How a vehicle is going, as its rider feels it.
pub(super) struct Riding<'a> {
    pub basis: &'a Basis,
    pub inverse: &'a Mat3,
    pub gravity: Vec3,
    /// The normal of its floor and its motion against that, if it is on one.
    pub ground: Option<(Vec3, Twist)>,
    pub most_lean: Fx,
    pub height: Fx,
}

impl Rider {
    /// It also brings the swerve up to date.
    pub fn new(swerve: &mut Vec3, riding: &Riding, rate: i32) -> Option<Rider> {
        let [forward, _, right] = riding.basis.0.map(Dir::to_fx);
        let now = riding.ground.map_or(Vec3::ZERO, |(_, Twist { linear, angular })| {
            angular.cross(forward * forward.dot(linear)).clamp_length(fx!(1000))
        });
        *swerve += (now - *swerve) * SMOOTHING / rate;
        let mut felt = *swerve - riding.gravity;
        // In a skid it turns faster than its path does. Gravity alone may still lean it further to a slope.
        if let Some((normal, _)) = riding.ground {
            let side = forward.cross(normal);
            let (across, weight) = (side.dot(felt), -normal.dot(riding.gravity));
            let most = (normal.dot(felt).max(weight) * riding.most_lean)
                .max(side.dot(riding.gravity).abs());
            felt += side * (across.clamp(-most, most) - across)
                + normal * (weight - normal.dot(felt)).max(Fx::ZERO);
        }
        let level = riding.ground.map(|it| it.0).or_else(|| riding.gravity.normalized())?;
        let upright = felt.normalized().filter(|_| level.dot(right).abs() < FALLEN)?;
        let response = turned(riding.inverse, forward);
        let strength = STRENGTH[usize::from(riding.ground.is_none())];
        Some(Rider {
            axis: forward,
            response,
            mass: Fx::ONE / dot(forward, response).max(fx!(0.0001)),
            roll: (upright.dot(right) * QUICKNESS).clamp(-FASTEST_ROLL, FASTEST_ROLL),
            most: strength * riding.height * felt.length() / rate,
            impulse: Fx::ZERO,
        })
    }

    pub fn solve(&mut self, twist: &mut Twist) {
        let wanted = self.impulse + times(self.roll - dot(self.axis, twist.angular), self.mass);
        self.change_to(twist, wanted);
    }

    pub fn change_to(&mut self, twist: &mut Twist, impulse: Fx) {
        let impulse = impulse.clamp(-self.most, self.most);
        twist.angular += scaled(self.response, impulse - self.impulse);
        self.impulse = impulse;
    }

    pub fn impulse(&self) -> Fx {
        self.impulse
    }
}

impl Gear {
    /// How high a centre of mass is over the ground at rest.
    pub(super) fn height_of(&self, centre: Vec3) -> Fx {
        let depths = self.corners.iter().map(|it| centre.y - it.def.hub.y + it.def.radius);
        depths.max().unwrap_or_default().max(fx!(0.01))
    }

    /// The acceleration and the braking, in g, that keep both ends down. Each is the centre's distance from one wheel over its height.
    /// The rider eases off as the other wheel goes light, which `load_on` gives in g.
    pub(super) fn safe_pulls(&self, centre: Vec3, load_on: impl Fn(usize) -> Fx) -> [Fx; 2] {
        let levers = self.corners.iter().map(|it| it.def.hub.x - centre.x).zip(0..);
        let [rear, front] = [levers.clone().min(), levers.max()].map(Option::unwrap_or_default);
        [(-rear.0, front.1), (front.0, rear.1)].map(|(lever, other)| {
            let easing = (fx!(0.4) + load_on(other) * 6).min(Fx::ONE);
            (lever.max(Fx::ZERO) * CAUTION * easing / self.height_of(centre)).min(fx!(100))
        })
    }
}
