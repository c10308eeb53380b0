//! Casting a vehicle's wheels, and making the rows of each one that meets the ground.

use super::{Chassis, Contact, Solve, Wheel};
use crate::vehicle::drivetrain::MOST_RIM_SPEED;
use crate::vehicle::gear::{CLEARANCE, Corner, SQUASH};
use crate::vehicle::ground::Floor;
use crate::vehicle::row::{Row, dot, over, scaled, times};
use crate::vehicle::stage::{Kick, Outcome};
use crate::vehicle::suspension::Stance;
use crate::vehicle::yielding::soften;
use crate::vehicle::{Patch, VehicleState};
use ninepin_collide::{WheelCast, WheelHit};
use ninepin_fixed::narrow::{Dir, Each};
use ninepin_fixed::{Fx, Vec3, fx};

/// A hub is taken to climb as steeply as this, whatever is left of the face that it is on.
const GENTLE_SLOPE: Fx = fx!(0.15);
/// A track lies over an edge no more steeply than this.
const TRACK_SLOPE: Fx = fx!(0.2);

impl Solve<'_> {
    pub(super) fn cast_wheels(&mut self, state: &VehicleState, outcome: &mut Outcome) {
        let (gear, Chassis { origin, basis, start, .. }) = (self.gear, &self.chassis);
        let (steering, half) = (state.steering.direction(), Fx::ONE / (2 * self.rate));
        let falling = -dot(basis.0[1].to_fx(), start.linear) / self.rate;
        let mut wheels = std::mem::take(self.wheels);
        wheels.resize_with(gear.corners.len(), Wheel::default);
        for ((corner, last), wheel) in gear.corners.iter().zip(&state.wheels).zip(&mut wheels) {
            let mut cast = corner.cast(*origin, basis, gear.heading_of(&corner.def, steering));
            cast.reach += falling.max(Fx::ZERO) + corner.def.radius * CLEARANCE;
            if self.def.balance.is_some() {
                // Its tyre is round, so it touches in its middle plane however it leans.
                cast.half_width = fx!(0.001);
            }
            let mut found = None;
            for (place, floor) in self.floors.iter().enumerate().filter(|_| last.is_on) {
                let Some(hit) = floor.meet(&cast, half) else { continue };
                if floor.is_debris_to(corner, gear) {
                    let is_in_the_way = corner.def.suspension.rise - hit.distance > last.rise;
                    outcome.kicks.extend(self.kick(floor, &cast, &hit).filter(|_| is_in_the_way));
                } else if found.is_none() || hit.distance < cast.reach {
                    (cast.reach, found) = (hit.distance, Some((place, hit)));
                }
            }
            let def = &corner.def;
            wheel.contact = None;
            if let Some((floor, hit)) = found {
                self.touch(wheel, corner, &cast, (floor, hit), last.patch.as_ref());
            }
            wheel.rim = times(last.spin, def.radius).clamp(-MOST_RIM_SPEED, MOST_RIM_SPEED);
            (wheel.is_driven, wheel.axle) = (def.is_driven && last.is_on, cast.axes.0[2].to_fx());
            let pressed = wheel.contact.as_ref().map(|it| it.stance.rise);
            wheel.rise = pressed.map_or(last.rise, |rise| rise.max(-def.suspension.droop));
        }
        *self.wheels = wheels;
    }

    /// Sends debris off as fast as the wheel comes at it.
    fn kick(&self, floor: &Floor, cast: &WheelCast, hit: &WheelHit) -> Option<Kick> {
        let level =
            Some(Vec3 { y: Fx::ZERO, ..-hit.normal }).filter(|_| hit.normal.y < fx!(0.95))?;
        let way = cast.axes.turn_fx(level.normalized()?);
        let closing = way.dot(self.chassis.start.linear - floor.velocity_at(floor.centre));
        (closing > Fx::ZERO).then(|| Kick { body: floor.id(), gain: way * closing * fx!(1.2) })
    }

    /// Gives a wheel its contact. That is large, so it is written in its place.
    #[inline(always)]
    fn touch(
        &self,
        wheel: &mut Wheel,
        corner: &Corner,
        cast: &WheelCast,
        (place, hit): (usize, WheelHit),
        last: Option<&Patch>,
    ) -> Option<()> {
        let impulses = last.map_or([Fx::ZERO; 3], |it| it.impulses);
        let (chassis, floor, mut normal) = (&self.chassis, &self.floors[place], hit.normal);
        let spoke_of =
            |it: Vec3| Some(Dir::from_fx(Vec3 { z: Fx::ZERO, ..it }).0.direction()?.to_fx());
        let spoke = spoke_of(normal)?;
        let local = -scaled(spoke, cast.radius) - Vec3::Y * hit.distance;
        let lever = cast.hub - chassis.centre + cast.axes.turn_fx(local);
        let at = chassis.centre + lever;
        let (moving, surface) = (floor.velocity_at(at), floor.surface_velocity_at(at));

        if self.def.is_tracked && hit.is_on_edge {
            let most = normal.y * TRACK_SLOPE;
            normal = Vec3 { x: normal.x.clamp(-most, most), ..normal }.normalized()?;
        }
        // A fast wheel is over a kerb within the step, so it climbs by no more than is left of that.
        if normal.x.abs() > GENTLE_SLOPE {
            let ahead = dot(cast.axes.0[0].to_fx(), chassis.start.linear - moving) / self.rate;
            let climb = hit.climb.max(times(ahead.abs(), GENTLE_SLOPE));
            if times(-normal.x, ahead) > climb * normal.y {
                normal = Vec3 { x: -(climb * normal.y / ahead), ..normal }.normalized()?;
            }
        }
        let (cosine, secant) = (normal.y, over(normal.y));
        let upward = if normal == hit.normal { spoke } else { spoke_of(normal)? };
        let forward = Dir::from_fx(Vec3::new(upward.y, -upward.x, Fx::ZERO));
        let [forward, normal] =
            [forward, Dir::from_fx(normal)].each(|it| Dir(cast.axes.turn(it.0)));
        let right = scaled(Dir(forward.cross(normal.0)).to_fx(), corner.def.tyre.side_grip);
        let rows = [
            Row::new(normal.to_fx(), lever, &chassis.inverse, moving, impulses[0]),
            Row::new(forward.to_fx(), lever, &chassis.inverse, surface, impulses[1]),
            Row::new(right, lever, &chassis.inverse, surface, impulses[2]),
        ];
        let stance = Stance {
            rise: corner.def.suspension.rise - hit.distance,
            twin_rise: Fx::ZERO,
            give: if hit.is_on_edge { times(cast.radius, SQUASH) } else { Fx::ZERO },
            // A leaning motorcycle's tyre pushes straight up its suspension, so the normal takes only a part of that.
            leverage: if self.def.balance.is_some() { cosine } else { secant.min(fx!(2)) },
            gravity: [chassis.weight, -dot(rows[0].direction, chassis.gravity)],
            speed: rows[0].speed(&chassis.start),
            cosine,
            secant,
        };
        let (spring, tyre, lightness, mass) = Default::default();
        let contact = wheel.contact.insert(Contact {
            floor: place,
            hit,
            lever,
            stance,
            rows,
            yielding: None,
            spring,
            tyre,
            lightness,
            mass,
        });
        if floor.proxy.awake && floor.proxy.traits.is_dynamic() {
            let weight = self.gear.mass.wide_mul((self.gear.corners.len() as i32).into());
            let before = last.filter(|it| it.body == floor.id()).and_then(|it| it.yielding);
            contact.yielding = Some(soften(&mut contact.rows, before, (floor, at), weight));
            contact.stance.speed = contact.rows[0].speed(&chassis.start);
        }
        Some(())
    }
}
