//! One vehicle's step: its wheels are cast, and their rows are solved together by projected Gauss-Seidel.
//!
//! The wheels are cast from where the body will be at the middle of the step, and their force is steady through it. That is the
//! position Verlet rule, so a vehicle neither gains nor loses energy on a curve.

use super::balance::{Rider, Riding};
use super::def::VehicleDef;
use super::drivetrain::{Demand, Engine, Lock, MOST_RIM_SPEED, Motor};
use super::gear::{CLEARANCE, Corner, Gear, SQUASH};
use super::ground::Floor;
use super::row::{Row, Twist, cross, dot, scaled, times, turned};
use super::stage::{Kick, Load, Outcome};
use super::suspension::{Spring, Stance};
use super::tyre::{Tyre, grip, length};
use super::yielding::{Yielding, soften};
use super::{Patch, VehicleState};
use crate::body::Motion;
use crate::index::Proxy;
use crate::{Material, World};
use ninepin_collide::{WheelCast, WheelHit};
use ninepin_fixed::narrow::{Basis, Dir, I3};
use ninepin_fixed::{Fx, Mat3, Quat, Vec3, fx};
use smallvec::SmallVec;

/// How many times the rows are solved. A rider has twice as many, since the tyres push back on every roll.
const PASSES: usize = 4;
/// A hub is taken to climb as steeply as this, whatever is left of the face that it is on.
const GENTLE_SLOPE: Fx = fx!(0.15);
/// A track lies over an edge no more steeply than this.
const TRACK_SLOPE: Fx = fx!(0.2);
/// A wheel that has left the ground comes out at this, in m/s.
const DROOP_SPEED: Fx = fx!(2);
/// The ground's drag leaves a slower wheel be, so that it can sleep.
const CRAWL: Fx = fx!(0.02);
/// No wheel pushes a dynamic floor harder than this, in m/s².
const MOST_FLOOR_ACCELERATION: i32 = 600;

/// One wheel within a step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wheel {
    /// The speed of its rim.
    pub rim: Fx,
    pub is_driven: bool,
    motor: Motor,
    axle: Vec3,
    rise: Fx,
    contact: Option<Contact>,
}

#[derive(Clone, Copy, Debug)]
struct Contact {
    /// Its place among the floors.
    floor: usize,
    hit: WheelHit,
    lever: Vec3,
    stance: Stance,
    /// Along the normal, forward, and to the right.
    rows: [Row; 3],
    yielding: Option<[Yielding; 3]>,
    spring: Spring,
    tyre: Tyre,
    /// For the forward row with the wheel held and with it free, and for the row across. Then one over each.
    lightness: [Fx; 3],
    mass: [Fx; 3],
}

/// The body at the middle of the step.
struct Chassis {
    centre: Vec3,
    origin: Vec3,
    basis: Basis,
    inverse: Mat3,
    gravity: Vec3,
    /// The length of that.
    weight: Fx,
    start: Twist,
}

struct Solve<'a> {
    def: &'a VehicleDef,
    gear: &'a Gear,
    chassis: Chassis,
    floors: &'a [Floor<'a>],
    wheels: &'a mut Vec<Wheel>,
    /// As the step will end.
    twist: Twist,
    rate: i32,
}

impl World {
    /// `wheels` is working memory.
    pub(super) fn solve_vehicle(
        &self,
        (proxy, motion): (&Proxy, &Motion),
        state: &mut VehicleState,
        wheels: &mut Vec<Wheel>,
        outcome: &mut Outcome,
    ) -> Option<()> {
        let (traits, frame, rate) = (&proxy.traits, &proxy.frame, self.state.time_step().rate());
        let (def, gear) = (&**traits.wheels.as_ref()?, &**traits.gear.as_ref()?);
        let basis =
            Basis::from_fx(Quat::from_rotation_vector(frame.turning / 2) * frame.pose.rotation);
        let (centre, gravity) =
            (frame.centre + frame.travel / 2, self.state.gravity_at(frame.centre));
        let chassis = Chassis {
            origin: centre - basis.turn_fx(traits.centre),
            inverse: traits.inertia.inverse.turned(&basis, traits.locks).to_matrix(),
            weight: ninepin_fixed::narrow::to_fx(I3::from_fx(gravity, 19).length(), 19),
            start: Twist { linear: motion.velocity, angular: motion.spin },
            centre,
            basis,
            gravity,
        };
        let [push, turn] = self.state.pushes.get(&proxy.id).copied().unwrap_or_default();
        let unaided = Twist {
            linear: motion.velocity + (gravity * traits.gravity_factor + push) / rate,
            angular: motion.spin + turn / rate,
        };
        let start = Twist {
            linear: unaided.linear + state.outside[0],
            angular: unaided.angular + state.outside[1],
        };
        let floors = self.floors_near(proxy, &frame.bounds.swept(frame.travel / 2));
        let mut solve = Solve { def, gear, chassis, floors: &floors, wheels, twist: start, rate };

        state.steering.turn(
            state.drive.steer.clamp(-fx!(1.4), fx!(1.4)),
            &def.steering,
            gear,
            rate,
        );
        solve.cast_wheels(state, outcome);
        solve.prepare_springs(state);
        solve.run(state, traits.centre);
        solve.finish(state, outcome);
        let gained = [solve.twist.linear - start.linear, solve.twist.angular - start.angular];
        outcome.acceleration = gained.map(|it| it * rate);
        outcome.expected = [unaided.linear + gained[0], unaided.angular + gained[1]];
        Some(())
    }
}

impl Solve<'_> {
    fn cast_wheels(&mut self, state: &VehicleState, outcome: &mut Outcome) {
        let (gear, Chassis { origin, basis, start, .. }) = (self.gear, &self.chassis);
        let (steering, half) = (state.steering.direction(), Fx::ONE / (2 * self.rate));
        let falling = -dot(basis.0[1].to_fx(), start.linear) / self.rate;
        self.wheels.clear();
        for (corner, last) in gear.corners.iter().zip(&state.wheels) {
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
            let contact = found.and_then(|(floor, hit)| {
                self.contact(corner, &cast, floor, hit, last.patch.as_ref())
            });
            let def = &corner.def;
            self.wheels.push(Wheel {
                rim: times(last.spin, def.radius).clamp(-MOST_RIM_SPEED, MOST_RIM_SPEED),
                is_driven: def.is_driven && last.is_on,
                motor: Motor::default(),
                axle: cast.axes.0[2].to_fx(),
                rise: contact.map_or(last.rise, |it| it.stance.rise.max(-def.suspension.droop)),
                contact,
            });
        }
    }

    /// Sends debris off as fast as the wheel comes at it.
    fn kick(&self, floor: &Floor, cast: &WheelCast, hit: &WheelHit) -> Option<Kick> {
        let level =
            Some(Vec3 { y: Fx::ZERO, ..-hit.normal }).filter(|_| hit.normal.y < fx!(0.95))?;
        let way = cast.axes.turn_fx(level.normalized()?);
        let closing = way.dot(self.chassis.start.linear - floor.velocity_at(floor.centre));
        (closing > Fx::ZERO).then(|| Kick { body: floor.id(), gain: way * closing * fx!(1.2) })
    }

    fn contact(
        &self,
        corner: &Corner,
        cast: &WheelCast,
        place: usize,
        hit: WheelHit,
        last: Option<&Patch>,
    ) -> Option<Contact> {
        let impulses = last.map_or([Fx::ZERO; 3], |it| it.impulses);
        let (chassis, floor, mut normal) = (&self.chassis, &self.floors[place], hit.normal);
        let spoke = Dir::from_fx(Vec3 { z: Fx::ZERO, ..normal }).0.direction()?.to_fx();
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
        let (cosine, secant) = (normal.y, Fx::ONE / normal.y);
        let forward = Dir::from_fx(Vec3::new(normal.y, -normal.x, Fx::ZERO)).0.direction()?;
        let [forward, normal] = [forward, Dir::from_fx(normal)].map(|it| Dir(cast.axes.turn(it.0)));
        let right = scaled(Dir(forward.cross(normal.0)).to_fx(), corner.def.tyre.side_grip);
        let mut rows = [
            Row::new(normal.to_fx(), lever, &chassis.inverse, moving, impulses[0]),
            Row::new(forward.to_fx(), lever, &chassis.inverse, surface, impulses[1]),
            Row::new(right, lever, &chassis.inverse, surface, impulses[2]),
        ];
        let yielding = (floor.proxy.awake && floor.proxy.traits.is_dynamic()).then(|| {
            let weight = self.gear.mass.wide_mul((self.gear.corners.len() as i32).into());
            soften(
                &mut rows,
                last.filter(|it| it.body == floor.id()).and_then(|it| it.yielding),
                (floor, at),
                weight,
            )
        });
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
        Some(Contact {
            floor: place,
            hit,
            lever,
            stance,
            rows,
            yielding,
            spring,
            tyre,
            lightness,
            mass,
        })
    }

    /// Starts each row from its last impulse, and solves the springs once, so that the tyres know their loads.
    fn prepare_springs(&mut self, state: &VehicleState) {
        for k in 0..self.wheels.len() {
            let corner = &self.gear.corners[k];
            let twin =
                Some(usize::from(corner.def.suspension.twin)).filter(|&it| state.wheels[it].is_on);
            let twin_rise = self.wheels[twin.unwrap_or(k)].rise.min(corner.def.suspension.rise);
            let Some(contact) = &mut self.wheels[k].contact else { continue };
            contact.stance.twin_rise = twin_rise;
            contact.spring = Spring::new(corner, &contact.stance, &contact.rows[0], self.rate);
            contact.rows.iter().for_each(|row| row.push(&mut self.twist, row.impulse));
        }
        self.solve_springs();
    }

    /// The two wheels of an axle are solved from the same velocities, so that neither side comes first.
    #[inline]
    fn solve_springs(&mut self) {
        for axle in self.wheels.chunks_mut(2) {
            let before = self.twist;
            for Contact { rows: [row, ..], spring, .. } in
                axle.iter_mut().flat_map(|it| &mut it.contact)
            {
                row.change_to(&mut self.twist, spring.solve(row, &before));
            }
        }
    }

    fn prepare_tyres(&mut self, state: &VehicleState, demand: &Demand) {
        let usual = self.chassis.weight.max(fx!(0.01)) / (self.rate * self.wheels.len() as i32);
        let (per_usual, before) = (Fx::ONE / usual, self.twist);
        let each = self.gear.corners.iter().zip(&state.wheels).zip(self.wheels.iter_mut());
        for ((corner, last), wheel) in each {
            let mut ground = None;
            if let Some(contact) = &mut wheel.contact {
                let [normal, along, across] = &contact.rows;
                let material =
                    self.floors[contact.floor].proxy.traits.material_of(contact.hit.material);
                let speeds = [along.speed(&before), across.speed(&before)];
                let grip = times(grip_of(material), last.grip.clamp(Fx::ZERO, fx!(100)));
                let sliding = last.patch.map_or([Fx::ZERO; 2], |it| it.sliding);
                let speed = length(speeds[0], speeds[1]);
                let tyre = Tyre::new(corner, grip, [normal.impulse, per_usual], speed, sliding);
                let held = along.lightness + tyre.compliance[0];
                contact.lightness =
                    [held, held + corner.mobility, across.lightness + tyre.compliance[1]];
                (contact.tyre, contact.mass) = (tyre, contact.lightness.map(|it| Fx::ONE / it));
                let resistance =
                    corner.def.tyre.rolling_resistance.max(material.rolling_resistance);
                ground = Some([speeds[0], tyre.spare_slip, times(resistance, normal.impulse)]);
                wheel.rim -= times(along.impulse, corner.mobility);

                if last.drag > Fx::ZERO && speed > CRAWL {
                    let load =
                        normal.impulse - times(corner.unsprung, self.chassis.weight) / self.rate;
                    let most = times(corner.sprung + corner.unsprung, speed);
                    let share = (last.drag * load.max(Fx::ZERO)).min(most) / speed;
                    along.push(&mut self.twist, -times(speeds[0], share));
                    across.push(&mut self.twist, -times(speeds[1], share));
                }
            }
            let motor =
                if last.is_on { demand.motor(self.def, corner, ground) } else { Motor::default() };
            wheel.motor =
                Motor { impulse: last.motor.clamp(motor.bounds[0], motor.bounds[1]), ..motor };
            wheel.rim += times(wheel.motor.impulse, corner.mobility);
        }
    }

    fn run(&mut self, state: &mut VehicleState, centre: Vec3) {
        let (def, gear, rate) = (self.def, self.gear, self.rate);
        let mut demand = Demand::new(&state.drive, gear, rate);
        let mut rider = None;
        if let Some(most_lean) = def.balance {
            let fall = (self.chassis.weight / rate).max(fx!(0.0001));
            let load_on =
                |k: usize| self.wheels[k].contact.map_or(Fx::ZERO, |it| it.rows[0].impulse / fall);
            demand.most = gear.safe_pulls(centre, load_on).map(|it| it * fall);
            rider = Rider::new(&mut state.swerve, &self.riding(centre, most_lean), rate);
            rider.iter_mut().for_each(|it| it.change_to(&mut self.twist, state.balance));
        }
        self.prepare_tyres(state, &demand);
        let mut engine = match def.is_direct {
            true => Engine::default(),
            false => Engine::new(&demand, self.wheels, gear, state.engine),
        };
        let torque = |engine: &Engine| if def.is_direct { demand.torque } else { engine.impulse };
        let mut locks = SmallVec::<[Lock; 3]>::new();
        for (differential, &last) in def.differentials.iter().zip(&state.locks) {
            let on = state.wheels.iter().rev().fold(0, |set, it| set << 1 | u64::from(it.is_on));
            let mut lock = Lock::new(differential, gear, on, state.drive.skid, rate);
            lock.change_to(last, self.wheels, gear, torque(&engine));
            locks.push(lock);
        }

        for _ in 0..PASSES << usize::from(def.balance.is_some()) {
            engine.solve(self.wheels, gear);
            locks.iter_mut().for_each(|it| it.solve(self.wheels, gear, torque(&engine)));
            rider.iter_mut().for_each(|it| it.solve(&mut self.twist));
            for (axle, corners) in self.wheels.chunks_mut(2).zip(gear.corners.chunks(2)) {
                let before = self.twist;
                for (wheel, corner) in axle.iter_mut().zip(corners) {
                    wheel.solve(corner, &before, &mut self.twist);
                }
            }
            self.solve_springs();
        }
        (state.engine, state.balance) = (engine.impulse, rider.map_or(Fx::ZERO, |it| it.impulse()));
        state.locks.iter_mut().zip(&locks).for_each(|(last, lock)| *last = lock.impulse);
    }

    fn riding(&self, centre: Vec3, most_lean: Fx) -> Riding<'_> {
        let Chassis { basis, inverse, gravity, start, .. } = &self.chassis;
        let contacts = self.wheels.iter().flat_map(|wheel| &wheel.contact);
        let ground =
            contacts.max_by_key(|it| it.rows[0].impulse).filter(|it| it.rows[0].impulse > Fx::ZERO);
        let ground = ground.map(|it| {
            let linear = start.linear - self.floors[it.floor].velocity_at(self.chassis.centre);
            (it.rows[0].direction, Twist { linear, ..*start })
        });
        Riding {
            basis,
            inverse,
            gravity: *gravity,
            ground,
            height: self.gear.height_of(centre),
            most_lean,
        }
    }

    /// Writes the wheels' state, and lists what they do to dynamic floors.
    fn finish(&mut self, state: &mut VehicleState, outcome: &mut Outcome) {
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

            let (mut rise, pressed) = (kept.rise - DROOP_SPEED / rate, kept.patch.take());
            if let Some(Contact { floor, hit, lever, stance, rows, yielding, .. }) = &wheel.contact
            {
                let speeds = rows.map(|row| row.speed(&self.twist));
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
                        sliding: [rim - speeds[1], speeds[2] / def.tyre.side_grip],
                        impulses: rows.map(|row| row.impulse),
                        yielding: yielding.map(|all| {
                            let before = pressed.map_or([Fx::ZERO; 3], |it| it.impulses);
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
                rim.abs() > crate::tuning::STILL_SPEED || pressed.is_some() != kept.patch.is_some();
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

impl Wheel {
    /// Solves its motor and its tyre together. The rim is either held at the motor's target, or free under one of the motor's bounds.
    #[inline(always)]
    fn solve(&mut self, corner: &Corner, before: &Twist, twist: &mut Twist) {
        let Motor { target, bounds: [low, high], impulse } = self.motor;
        let Some(Contact { rows: [normal, along, across], tyre, lightness, mass, .. }) =
            &mut self.contact
        else {
            self.motor.impulse =
                (impulse + times(target - self.rim, corner.rim_mass)).clamp(low, high);
            self.rim += times(self.motor.impulse - impulse, corner.mobility);
            return;
        };
        let unloaded = self.rim - times(impulse - along.impulse, corner.mobility);
        let ahead = along.speed(before) - times(along.lightness, along.impulse);
        let aside = across.speed(before) - times(across.lightness, across.impulse);
        let limit = times(tyre.friction, normal.impulse);
        let free = |motor: Fx| {
            let rim = unloaded + times(motor, corner.mobility);
            let impulses = grip(
                [rim - ahead, -aside],
                [lightness[1], lightness[2]],
                [mass[1], mass[2]],
                limit,
            );
            (motor, rim - times(impulses[0], corner.mobility), impulses)
        };
        let held = || {
            let impulses = grip(
                [target - ahead, -aside],
                [lightness[0], lightness[2]],
                [mass[0], mass[2]],
                limit,
            );
            let motor = times(target - unloaded, corner.rim_mass) + impulses[0];
            if (low..=high).contains(&motor) {
                (motor, target, impulses)
            } else {
                free(motor.clamp(low, high))
            }
        };
        let at_bound = (impulse == low || impulse == high).then(|| free(impulse));
        let holds = |(_, rim, _): &(Fx, Fx, _)| {
            impulse == high && *rim <= target || impulse == low && *rim >= target
        };
        let (motor, rim, impulses) = at_bound.filter(holds).unwrap_or_else(held);
        (self.motor.impulse, self.rim) = (motor, rim);
        along.change_to(twist, impulses[0]);
        across.change_to(twist, impulses[1]);
    }
}

/// What a tyre's friction is multiplied by on a material. Frictions mix as a geometric mean, and a tyre's is given on the standard one.
fn grip_of(material: &Material) -> Fx {
    match material.friction == Material::STANDARD.friction {
        true => Fx::ONE,
        false => (material.friction / Material::STANDARD.friction).sqrt(),
    }
}
