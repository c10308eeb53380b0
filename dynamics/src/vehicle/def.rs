//! The description of a body's wheels. Forward is +x, up is +y, and left is -z.

use crate::{Error, limits};
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A set of wheels has a bit for each.
pub const MAX_WHEELS: usize = 64;
/// The most of any force, torque or stiffness.
const MOST_STRENGTH: Fx = fx!(1000000000);

/// The wheels of one body, and what acts between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VehicleDef {
    pub wheels: Vec<WheelDef>,
    pub differentials: Vec<Differential>,
    pub steering: SteeringDef,
    /// Whether each driven wheel has a motor of its own. If not, they share an engine's torque equally.
    pub is_direct: bool,
    pub has_anti_lock: bool,
    pub has_traction_control: bool,
    /// If a rider keeps it up, as on a motorcycle, the tangent of the furthest that it leans to the ground.
    pub balance: Option<Fx>,
    /// Whether its wheels run in tracks, which carry them up an edge.
    pub is_tracked: bool,
    /// Its wheels do not ride on bodies that are on any of these layers.
    pub passes_over: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WheelDef {
    /// Its middle, at rest.
    pub hub: Vec3,
    pub radius: Fx,
    pub width: Fx,
    pub mass: Fx,
    pub suspension: SuspensionDef,
    pub tyre: TyreDef,
    pub is_steered: bool,
    pub is_driven: bool,
    /// The greatest torque of each.
    pub brake: Fx,
    pub handbrake: Fx,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SuspensionDef {
    /// How far the hub can go over its rest, and under it.
    pub rise: Fx,
    pub droop: Fx,
    /// The share of the body's own weight that it is preloaded with.
    pub share: Fx,
    pub stiffness: Fx,
    pub bump: Fx,
    pub rebound: Fx,
    /// The rise at which the bump stop begins.
    pub stop_at: Fx,
    pub stop_stiffness: Fx,
    pub anti_roll: Fx,
    /// The wheel at the other end of that bar, or itself.
    pub twin: u8,
}

/// `tyre.rs` has the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TyreDef {
    pub friction: Fx,
    pub side_grip: Fx,
    pub slide_grip: Fx,
    pub peak_slip: Fx,
    pub peak_angle: Fx,
    pub load_sensitivity: Fx,
    pub rolling_resistance: Fx,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SteeringDef {
    pub hertz: Fx,
    pub damping_ratio: Fx,
    pub max_torque: Fx,
}

/// Holds the mean speed of one set of wheels to that of another, with a torque of up to `preload` plus `lock` times their drive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Differential {
    pub sides: [u64; 2],
    /// With none it is locked.
    pub preload: Option<Fx>,
    pub lock: Fx,
    /// Whether it keeps the second set ahead by [`Drive::skid`](super::Drive::skid), as a tracked vehicle's does.
    pub steers: bool,
}

impl VehicleDef {
    /// The ranges keep every product in a step within Q32.32.
    pub(super) fn check(&self) -> Result<(), Error> {
        let count = self.wheels.len();
        let within = |low: Fx, high: Fx, all: &[Fx]| all.iter().all(|it| (low..=high).contains(it));
        let is_sound = |wheel: &WheelDef| {
            let WheelDef { hub, radius, width, mass, suspension: s, tyre: t, .. } = *wheel;
            let strengths = [s.stiffness, s.bump, s.rebound, s.stop_stiffness, s.anti_roll];
            hub.largest_component() <= fx!(200)
                && within(fx!(0.005), fx!(100), &[radius, width])
                && limits::MASS.check(mass).is_ok()
                && within(Fx::ZERO, fx!(100), &[s.rise, s.droop, s.share, s.stop_at])
                && within(Fx::ZERO, MOST_STRENGTH, &strengths)
                && within(Fx::ZERO, MOST_STRENGTH, &[wheel.brake, wheel.handbrake])
                && usize::from(s.twin) < count
                && within(Fx::ZERO, fx!(10), &[t.friction])
                && within(fx!(0.005), fx!(10), &[t.side_grip, t.peak_slip, t.peak_angle])
                && within(
                    Fx::ZERO,
                    Fx::ONE,
                    &[t.slide_grip, t.load_sensitivity, t.rolling_resistance],
                )
        };
        let is_geared = |it: &Differential| {
            it.sides.iter().all(|&set| set != 0 && (set.ilog2() as usize) < count)
                && within(Fx::ZERO, MOST_STRENGTH, &[it.preload.unwrap_or_default()])
                && within(Fx::ZERO, Fx::ONE, &[it.lock])
        };
        let SteeringDef { hertz, damping_ratio, max_torque } = self.steering;
        let is_whole = (1..=MAX_WHEELS).contains(&count)
            && self.wheels.iter().all(is_sound)
            && self.differentials.len() <= MAX_WHEELS
            && self.differentials.iter().all(is_geared)
            && within(
                Fx::ZERO,
                fx!(1000),
                &[hertz, damping_ratio, self.balance.unwrap_or_default()],
            )
            && within(Fx::ZERO, MOST_STRENGTH, &[max_torque]);
        if is_whole { Ok(()) } else { Err(Error::BadWheels) }
    }
}
