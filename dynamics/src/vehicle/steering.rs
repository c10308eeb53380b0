//! Turning the steered wheels.

use super::def::{SteeringDef, WheelDef};
use super::gear::Gear;
use ninepin_fixed::narrow::{Dir, I3};
use ninepin_fixed::{Fx, Quat, Vec3, fx};
use serde::{Deserialize, Serialize};

/// The cosine and the sine of 1.4 rad. No wheel turns further, though the inner one of a tight turn would.
const MOST_LOCK: [Fx; 2] = [fx!(0.169967), fx!(0.98545)];

/// The angle of a wheel midway across, to the left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Steering {
    pub angle: Fx,
    pub speed: Fx,
}

impl Steering {
    /// A spring of angular frequency ω and damping ratio ζ turns it toward δ*. By the implicit Euler rule,
    ///
    /// ```text
    /// δ̇ ← (δ̇ + h ω² (δ* − δ)) / (1 + 2 ζ ω h + ω² h²)
    /// ```
    pub(super) fn turn(&mut self, target: Fx, def: &SteeringDef, gear: &Gear, rate: i32) {
        if (target - self.angle).abs() < fx!(0.00001) && self.speed.abs() < fx!(0.001) {
            *self = Steering { angle: target, speed: Fx::ZERO };
            return;
        }
        let omega = Fx::PI * 2 * def.hertz / rate;
        let wanted = (self.speed + omega * omega * (target - self.angle) * rate)
            / (Fx::ONE + omega * (def.damping_ratio * 2 + omega));
        let most = gear.most_steering / rate;
        self.speed += (wanted - self.speed).clamp(-most, most);
        self.angle = (self.angle + self.speed / rate).clamp(-fx!(1.4), fx!(1.4));
    }

    /// Its cosine and its sine.
    pub(super) fn direction(&self) -> [Fx; 2] {
        if self.angle == Fx::ZERO {
            return [Fx::ONE, Fx::ZERO];
        }
        let [_, sine, _, cosine] = Quat::from_rotation_vector(Vec3::Y * self.angle).to_array();
        [cosine * cosine - sine * sine, sine * cosine * 2]
    }
}

impl Gear {
    /// The cosine and the sine of one wheel's angle, from those of the steering. By Ackermann's geometry, for a wheelbase L,
    /// tan δᵢ = (xᵢ − pivot) sin δ / (L cos δ + zᵢ sin δ).
    pub(super) fn heading_of(&self, wheel: &WheelDef, [cosine, sine]: [Fx; 2]) -> [Fx; 2] {
        if !wheel.is_steered || sine == Fx::ZERO {
            return [Fx::ONE, Fx::ZERO];
        } else if self.wheelbase < fx!(0.01) {
            return [cosine, sine];
        }
        let along = self.wheelbase * cosine + wheel.hub.z * sine;
        let across = (wheel.hub.x - self.pivot) * sine;
        let heading = I3::from_fx(Vec3::new(along, across, Fx::ZERO), 21).direction();
        match heading.map_or(Vec3::X, Dir::to_fx) {
            Vec3 { x, y, .. } if x >= MOST_LOCK[0] => [x, y],
            Vec3 { y, .. } => {
                [MOST_LOCK[0], if y < Fx::ZERO { -MOST_LOCK[1] } else { MOST_LOCK[1] }]
            }
        }
    }
}
