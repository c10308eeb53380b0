//! One vehicle's step: its wheels are cast, and their rows are solved together by projected Gauss-Seidel.
//!
//! The wheels are cast from where the body will be at the middle of the step, and their force is steady through it. That is the
//! position Verlet rule, so a vehicle neither gains nor loses energy on a curve.

mod contacts;
mod outcome;

use super::VehicleState;
use super::balance::{Rider, Riding};
use super::def::VehicleDef;
use super::drivetrain::{Demand, Engine, Lock, Motor};
use super::gear::{Corner, Gear};
use super::ground::Floor;
use super::row::{Row, Twist, over, times};
use super::stage::Outcome;
use super::suspension::{Spring, Stance};
use super::tyre::{Tyre, grip, length};
use super::yielding::Yielding;
use crate::body::Motion;
use crate::index::Proxy;
use crate::{Material, World};
use ninepin_collide::WheelHit;
use ninepin_fixed::narrow::{Basis, Each, I3};
use ninepin_fixed::{Fx, Mat3, Quat, Vec3, fx};
use smallvec::SmallVec;

/// The most times that the rows are solved. A rider has twice as many, since the tyres push back on every roll.
const PASSES: usize = 4;
/// They stop once a pass changes their impulses by less than one part in so many of the weight.
const SETTLED: i32 = 200;
/// The ground's drag leaves a slower wheel be, so that it can sleep.
const CRAWL: Fx = fx!(0.02);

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
    /// How much the impulses have changed in this pass.
    change: Fx,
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
        let mut solve = Solve {
            def,
            gear,
            chassis,
            floors: &floors,
            wheels,
            twist: start,
            change: Fx::ZERO,
            rate,
        };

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
        outcome.acceleration = gained.each(|it| it * rate);
        outcome.expected = [unaided.linear + gained[0], unaided.angular + gained[1]];
        Some(())
    }
}

impl Solve<'_> {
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
                self.change += row.change_to(&mut self.twist, spring.solve(row, &before));
            }
        }
    }

    fn prepare_tyres(&mut self, state: &VehicleState, demand: &Demand) {
        let usual = self.chassis.weight.max(fx!(0.01)) / (self.rate * self.wheels.len() as i32);
        let (per_usual, before) = (over(usual), self.twist);
        let each = self.gear.corners.iter().zip(&state.wheels).zip(self.wheels.iter_mut());
        for ((corner, last), wheel) in each {
            let mut ground = None;
            if let Some(contact) = &mut wheel.contact {
                let [normal, along, across] = &contact.rows;
                let material =
                    self.floors[contact.floor].proxy.traits.material_of(contact.hit.material);
                let speeds = [along.speed(&before), across.speed(&before)];
                let grip = times(grip_of(material), last.grip.clamp(Fx::ZERO, fx!(100)));
                let sliding = last.patch.as_ref().map_or([Fx::ZERO; 2], |it| it.sliding);
                let speed = length(speeds[0], speeds[1]);
                let tyre = Tyre::new(corner, grip, [normal.impulse, per_usual], speed, sliding);
                let held = along.lightness + tyre.compliance[0];
                contact.lightness =
                    [held, held + corner.mobility, across.lightness + tyre.compliance[1]];
                (contact.tyre, contact.mass) = (tyre, contact.lightness.each(over));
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
            let load_on = |k: usize| {
                self.wheels[k].contact.as_ref().map_or(Fx::ZERO, |it| it.rows[0].impulse / fall)
            };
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

        let settled = self.chassis.weight / (SETTLED * rate);
        for _ in 0..PASSES << usize::from(def.balance.is_some()) {
            self.change = Fx::ZERO;
            engine.solve(self.wheels, gear);
            locks.iter_mut().for_each(|it| it.solve(self.wheels, gear, torque(&engine)));
            rider.iter_mut().for_each(|it| it.solve(&mut self.twist));
            for (axle, corners) in self.wheels.chunks_mut(2).zip(gear.corners.chunks(2)) {
                let before = self.twist;
                for (wheel, corner) in axle.iter_mut().zip(corners) {
                    self.change += wheel.solve(corner, &before, &mut self.twist);
                }
            }
            self.solve_springs();
            if self.change < settled && rider.is_none() {
                break;
            }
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
}

impl Wheel {
    /// Solves its motor and its tyre together. The rim is either held at the motor's target, or free under one of the motor's bounds.
    #[inline(always)]
    fn solve(&mut self, corner: &Corner, before: &Twist, twist: &mut Twist) -> Fx {
        let Motor { target, bounds: [low, high], impulse } = self.motor;
        let Some(Contact { rows: [normal, along, across], tyre, lightness, mass, .. }) =
            &mut self.contact
        else {
            self.motor.impulse =
                (impulse + times(target - self.rim, corner.rim_mass)).clamp(low, high);
            self.rim += times(self.motor.impulse - impulse, corner.mobility);
            return (self.motor.impulse - impulse).abs();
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
        along.change_to(twist, impulses[0])
            + across.change_to(twist, impulses[1])
            + (motor - impulse).abs()
    }
}

/// What a tyre's friction is multiplied by on a material. Frictions mix as a geometric mean, and a tyre's is given on the standard one.
fn grip_of(material: &Material) -> Fx {
    match material.friction == Material::STANDARD.friction {
        true => Fx::ONE,
        false => (material.friction / Material::STANDARD.friction).sqrt(),
    }
}
