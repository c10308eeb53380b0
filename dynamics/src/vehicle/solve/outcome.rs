//! What a vehicle's solve leaves: its wheels' state, and their loads on what they stand on.

use super::{Contact, Solve};
use crate::vehicle::drivetrain::MOST_RIM_SPEED;
use crate::vehicle::gear::CLEARANCE;
use crate::vehicle::ground::Floor;
use crate::vehicle::row::{Row, cross, over, scaled, times, turned};
use crate::vehicle::stage::{Load, Outcome};
use crate::vehicle::yielding::Yielding;
use crate::vehicle::{Patch, VehicleState};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, Vec3, fx};

/// A wheel that has left the ground comes out at this, in m/s.
const DROOP_SPEED: Fx = fx!(2);
/// No wheel pushes a dynamic floor harder than this, in m/s².
const MOST_FLOOR_ACCELERATION: i32 = 600;

impl Solve<'_> {
    /// Writes the wheels' state, and lists what they do to dynamic floors.
    pub(super) fn finish(&mut self, state: &mut VehicleState, outcome: &mut Outcome) {
        let (rate, mut reaction) = (self.rate, Vec3::ZERO);
        let each = self.gear.corners.iter().zip(&mut state.wheels).zip(self.wheels.iter());
        for ((corner, kept), wheel) in each {
            let (def, rim) = (&corner.def, wheel.rim.clamp(-MOST_RIM_SPEED, MOST_RIM_SPEED));
            // What speeds a wheel up turns the body the other way.
            let gained = rim - times(kept.spin, def.radius);
            reaction += scaled(wheel.axle, times(times(gained, corner.rim_mass), def.radius));
            (kept.spin, kept.motor) = (times(rim, corner.curvature), wheel.motor.impulse);
            kept.turned =
                Fx::from_bits((kept.turned + kept.spin / rate).to_bits() % (Fx::PI * 2).to_bits());

            let (mut rise, was_pressed) = (kept.rise - DROOP_SPEED / rate, kept.patch.is_some());
            let before = kept.patch.take().map_or([Fx::ZERO; 3], |it| it.impulses);
            if let Some(Contact { floor, hit, lever, stance, rows, yielding, .. }) = &wheel.contact
            {
                let speeds = [0, 1, 2].each(|k| rows[k].speed(&self.twist));
                let (floor, rising) = (&self.floors[*floor], -times(speeds[0], stance.secant));
                let on_ground = stance.rise + rising / (2 * rate);
                rise = if rows[0].impulse > Fx::ZERO { on_ground } else { rise.max(on_ground) };
                if rows[0].impulse > Fx::ZERO {
                    kept.patch = Some(Patch {
                        body: floor.id(),
                        piece: hit.piece,
                        material: hit.material,
                        normal: rows[0].direction,
                        speed: speeds[1],
                        sliding: [rim - speeds[1], times(speeds[2], over(def.tyre.side_grip))],
                        impulses: [0, 1, 2].each(|k| rows[k].impulse),
                        yielding: yielding.as_ref().map(|all| {
                            [0, 1, 2].map(|k| Yielding {
                                asked: all[k].asked + (rows[k].impulse - before[k]).abs(),
                                ..all[k]
                            })
                        }),
                    });
                    outcome.is_restless |= floor.is_moving();
                    if floor.proxy.traits.is_dynamic() || floor.proxy.traits.reports_from.is_some()
                    {
                        let at = self.chassis.centre + *lever;
                        outcome.loads.push(self.load(floor, rows, at, -stance.speed));
                    }
                }
            }
            let highest = def.suspension.rise + def.radius * CLEARANCE;
            let rise = rise.clamp(-def.suspension.droop, highest);
            (kept.rising, kept.rise) = ((rise - kept.rise) * rate, rise);
            outcome.is_restless |=
                rim.abs() > crate::tuning::STILL_SPEED || was_pressed != kept.patch.is_some();
        }
        self.twist.angular += turned(&self.chassis.inverse, reaction);
    }

    #[cold]
    fn load(&self, floor: &Floor, rows: &[Row; 3], at: Vec3, speed: Fx) -> Load {
        let (traits, mass) = (&floor.proxy.traits, self.gear.mass);
        let mut acceleration = [Vec3::ZERO; 2];
        if traits.is_dynamic() {
            let gain = rows.iter().fold(Vec3::ZERO, |sum, row| sum - row.direction * row.impulse);
            let linear = (gain * self.rate)
                .wide_mul(mass)
                .div_up_to(traits.kilograms, MOST_FLOOR_ACCELERATION.into());
            let inverse =
                traits.inertia.inverse.turned(&floor.proxy.frame.basis, traits.locks).to_matrix();
            acceleration = [linear, inverse * cross(at - floor.centre, linear)];
        }
        let (normal, impulse) = (rows[0].direction, rows[0].impulse.wide_mul(mass));
        Load { floor: floor.id(), acceleration, at, normal, impulse, speed }
    }
}
