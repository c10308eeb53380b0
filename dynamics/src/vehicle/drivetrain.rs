//! What turns the wheels and holds them: the engine, the differentials, and each wheel's brake.
//!
//! All of it acts on the speeds of the rims. Each part is a bounded impulse, which starts from what it was in the last step.

use super::Drive;
use super::def::{Differential, VehicleDef};
use super::gear::{Corner, Gear, MOST_PULL};
use super::row::times;
use super::solve::Wheel;
use ninepin_fixed::{Fx, Wide, fx};

/// An engine's torque falls to nothing over this last share of its speed.
const LIMITER: Fx = fx!(0.01);
/// Under this speed, in m/s, anti-lock brakes lock.
const LOCKS_UNDER: Fx = fx!(1);
/// Traction control lets a slower wheel slip as one of this speed does.
const PULLS_AWAY_AT: Fx = fx!(3);
/// The fastest that a rim goes.
pub(super) const MOST_RIM_SPEED: Fx = fx!(400);

/// Takes a rim toward a speed, with an impulse that stays within bounds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motor {
    pub target: Fx,
    pub bounds: [Fx; 2],
    pub impulse: Fx,
}

/// What a vehicle's [`Drive`] asks of each driven wheel, as impulses times its radius.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Demand {
    pub torque: Fx,
    drag: Fx,
    top_spin: Fx,
    /// 1 forward, and -1 backward.
    sign: i32,
    brake: Fx,
    handbrake: Fx,
    /// The most that one wheel may pull with and brake with, so that a motorcycle does not go over either end.
    pub most: [Fx; 2],
}

impl Demand {
    pub fn new(drive: &Drive, gear: &Gear, rate: i32) -> Demand {
        let per_mass = |torque: Fx| match torque > Fx::ZERO {
            true => Wide::from(torque).div_up_to(gear.mass, MOST_PULL) / rate,
            false => Fx::ZERO,
        };
        let pedal = |it: Fx| it.clamp(Fx::ZERO, Fx::ONE) / rate;
        Demand {
            torque: per_mass(drive.torque),
            drag: per_mass(drive.drag),
            top_spin: drive.top_spin.clamp(-fx!(40000), fx!(40000)),
            sign: if drive.top_spin < Fx::ZERO { -1 } else { 1 },
            brake: pedal(drive.brake),
            handbrake: pedal(drive.handbrake),
            most: [MOST_PULL / rate; 2],
        }
    }

    fn pull(&self, corner: &Corner) -> Fx {
        let pull = times(self.torque, corner.curvature).min(self.most[0]);
        if corner.def.is_driven { pull } else { Fx::ZERO }
    }

    /// A wheel's brakes and its own motor as one. `ground` is its hub's speed, its tyre's spare slip and its rolling resistance, if it
    /// has any ground.
    pub fn motor(&self, def: &VehicleDef, corner: &Corner, ground: Option<[Fx; 3]>) -> Motor {
        let (pull, sign) = (self.pull(corner), self.sign);
        let [speed, spare, resistance] = ground.unwrap_or_default();
        let drag = if corner.def.is_driven { times(self.drag, corner.curvature) } else { Fx::ZERO };
        let brake = times(corner.brake, self.brake).min(self.most[1]);
        let handbrake = times(corner.handbrake, self.handbrake);
        let held = brake + handbrake + drag + resistance;
        let toward = |target: Fx, [low, high]: [Fx; 2], sign: i32| Motor {
            target: target.clamp(-MOST_RIM_SPEED, MOST_RIM_SPEED) * sign,
            bounds: if sign > 0 { [low, high] } else { [-high, -low] },
            impulse: Fx::ZERO,
        };
        let most = (def.has_traction_control && ground.is_some())
            .then(|| (speed * sign).max(Fx::ZERO) + times(spare, speed.abs().max(PULLS_AWAY_AT)));
        let own = if def.is_direct { pull } else { Fx::ZERO };
        if own > held {
            let top = times(self.top_spin.abs(), corner.def.radius);
            toward(most.map_or(top, |most| most.min(top)), [-own - held, own - held], sign)
        } else if let Some(most) = most.filter(|_| pull > held) {
            toward(most, [-pull - held, -held], sign)
        } else if def.has_anti_lock && handbrake == Fx::ZERO && speed.abs() > LOCKS_UNDER {
            let way = if speed < Fx::ZERO { -1 } else { 1 };
            let own = own * (sign * way);
            toward(speed.abs() - times(spare, speed.abs()), [own - held, own - resistance], way)
        } else {
            toward(Fx::ZERO, [own - held, own + held], sign)
        }
    }
}

/// An engine that gives each driven wheel the same torque, up to a limit on their mean spin S: E = min(torque, K (top − S)).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Engine {
    demand: Demand,
    /// K, and one over 1 + K ∂S/∂E.
    stiffness: Fx,
    softness: Fx,
    count: i32,
    pub impulse: Fx,
}

impl Engine {
    pub fn new(demand: &Demand, wheels: &mut [Wheel], gear: &Gear, last: Fx) -> Engine {
        let driven =
            || gear.corners.iter().zip(&*wheels).filter(|it| it.1.is_driven).map(|it| it.0);
        let count = driven().count() as i32;
        let most = driven().map(|corner| times(demand.pull(corner), corner.def.radius)).min();
        let Some(torque) = most.filter(|&it| it > Fx::ZERO) else { return Engine::default() };
        let lightness = driven()
            .fold(Fx::ZERO, |sum, it| sum + it.mobility * it.curvature * it.curvature / count);
        let stiffness = torque / times(demand.top_spin.abs(), LIMITER).max(fx!(0.01));
        let softness = Fx::ONE / (Fx::ONE + (stiffness * lightness.min(fx!(1000000))));
        let demand = Demand { torque, ..*demand };
        let mut engine = Engine { demand, stiffness, softness, count, impulse: Fx::ZERO };
        // Well under its limit it gives all that is asked of it at once.
        let is_free = engine.wanted(wheels, gear) > torque * 4;
        engine.change_to(if is_free { torque } else { last }, wheels, gear);
        engine
    }

    fn wanted(&self, wheels: &[Wheel], gear: &Gear) -> Fx {
        let driven = gear.corners.iter().zip(wheels).filter(|it| it.1.is_driven);
        let spin =
            driven.fold(Fx::ZERO, |sum, (corner, wheel)| sum + times(wheel.rim, corner.curvature));
        let Demand { top_spin, sign, .. } = self.demand;
        times(self.stiffness, (top_spin - spin / self.count) * sign)
    }

    pub fn solve(&mut self, wheels: &mut [Wheel], gear: &Gear) {
        if self.count > 0 {
            let error = self.wanted(wheels, gear) - self.impulse;
            self.change_to(self.impulse + times(error, self.softness), wheels, gear);
        }
    }

    fn change_to(&mut self, impulse: Fx, wheels: &mut [Wheel], gear: &Gear) {
        let impulse = impulse.clamp(Fx::ZERO, self.demand.torque);
        let change = (impulse - std::mem::replace(&mut self.impulse, impulse)) * self.demand.sign;
        if change != Fx::ZERO {
            for (corner, wheel) in gear.corners.iter().zip(wheels).filter(|it| it.1.is_driven) {
                wheel.rim += times(times(change, corner.curvature), corner.mobility);
            }
        }
    }
}

/// A differential in one step. Its impulse slows the first set of wheels, and speeds up the second.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lock {
    sides: [u64; 2],
    /// One over each set's count.
    shares: [Fx; 2],
    /// How far the second set is to be ahead.
    lead: Fx,
    /// The most impulse, and how much more for each unit of the engine's.
    bounds: [Fx; 2],
    mass: Fx,
    pub impulse: Fx,
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

impl Lock {
    /// `on` is the set of the wheels that have not been taken off.
    pub fn new(def: &Differential, gear: &Gear, on: u64, skid: Fx, rate: i32) -> Lock {
        let sides = def.sides.map(|set| set & on);
        let sides = if sides.contains(&0) { [0; 2] } else { sides };
        let shares = sides.map(|set| Fx::ONE / (set.count_ones() as i32).max(1));
        let sum = |side: usize, of: fn(&Corner) -> Fx| {
            members(sides[side]).fold(Fx::ZERO, |sum, k| sum + of(&gear.corners[k]))
        };
        let lightness =
            [0, 1].map(|side| sum(side, |it| it.mobility) * shares[side] * shares[side]);
        let curvature = sum(0, |it| it.curvature) + sum(1, |it| it.curvature);
        let preload = def.preload.map_or(MOST_PULL, |torque| {
            let mean = curvature / (sides[0] | sides[1]).count_ones().max(1) as i32;
            Wide::from(torque).div_up_to(gear.mass, MOST_PULL) * mean / 2
        });
        Lock {
            lead: if def.steers { skid.clamp(-MOST_RIM_SPEED, MOST_RIM_SPEED) } else { Fx::ZERO },
            bounds: [preload.min(MOST_PULL) / rate, def.lock * curvature / 2],
            mass: Fx::ONE / (lightness[0] + lightness[1]).max(Fx::ONE),
            impulse: Fx::ZERO,
            sides,
            shares,
        }
    }

    /// `torque` is what each wheel is being driven with.
    pub fn solve(&mut self, wheels: &mut [Wheel], gear: &Gear, torque: Fx) {
        let mean = |side: usize| {
            times(
                members(self.sides[side]).fold(Fx::ZERO, |sum, k| sum + wheels[k].rim),
                self.shares[side],
            )
        };
        let wanted = self.impulse + times(mean(0) + self.lead - mean(1), self.mass);
        self.change_to(wanted, wheels, gear, torque);
    }

    pub fn change_to(&mut self, impulse: Fx, wheels: &mut [Wheel], gear: &Gear, torque: Fx) {
        let most = self.bounds[0] + times(self.bounds[1], torque);
        let impulse = impulse.clamp(-most, most);
        let change = impulse - std::mem::replace(&mut self.impulse, impulse);
        for (side, sign) in [(0, -1), (1, 1)] {
            let each = times(change * sign, self.shares[side]);
            members(self.sides[side])
                .for_each(|k| wheels[k].rim += times(each, gear.corners[k].mobility));
        }
    }
}
