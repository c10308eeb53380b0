//! From the state to the solver's rows, as a tick begins.
//!
//! The steps are [`Bodies::mark`], [`Bodies::size_up`], [`Bodies::seat`] and [`Bodies::fill`]. The second and the last read
//! whole bodies, and are shared among threads. The others read only short lists.

use super::{Bodies, Fixed, STILL};
use crate::body::InverseInertia;
use crate::crew::Crew;
use crate::index::Proxy;
use crate::solver::Problem;
use crate::solver::formats::{SPEED_BITS, scale_for};
use crate::solver::regions::Regions;
use crate::step::{ActiveContact, Islands};
use crate::tuning::PUSH_OUT_SPEED;
use crate::{Locks, limits};
use ninepin_fixed::lanes::{Pack, WIDTH};
use ninepin_fixed::narrow::{Each, shift_down};
use ninepin_fixed::{Fx, Vec3};

/// Working memory.
#[derive(Debug, Default)]
pub struct Seating {
    /// One for each awake body.
    entrants: Vec<Entrant>,
    /// For each island, its fastest point's speed and its greatest agility.
    extremes: Vec<(Fx, Fx)>,
    carriers: Vec<Carrier>,
    /// One for each row.
    seats: Vec<Seat>,
}

/// What a body's row and its island's scale are chosen from.
#[derive(Clone, Copy, Debug, Default)]
struct Entrant {
    /// Whether it has a contact or a joint, and whether it has a contact.
    is_solved: bool,
    touches: bool,
    locks: Locks,
    /// The most that its fastest point may have within the tick.
    speed: Fx,
    agility: Fx,
}

/// Whose a row is.
#[derive(Clone, Copy, Debug)]
enum Seat {
    Still,
    Body { slot: u32 },
    Carrier { place: u32 },
}

/// A kinematic body stands in each of its active contacts as a weightless body at the other's centre.
#[derive(Clone, Copy, Debug)]
struct Carrier {
    active: usize,
    velocity: Vec3,
    spin: Vec3,
}

/// `round` drops so many bits from a number.
#[inline]
fn pack(linear: Vec3, angular: Vec3, scale: u8, round: impl Fn(i64, u32) -> i64) -> Pack {
    let lane = |c: Fx| round(c.to_bits(), 32 - SPEED_BITS + u32::from(scale)) as i32;
    let ([x, y, z], [u, v, w]) = (linear.to_array().each(lane), angular.to_array().each(lane));
    Pack([x, y, z, u, v, w, 0, 0])
}

/// Speeds enter the lanes rounded toward zero, so that damping always ends at rest.
#[inline]
fn toward_zero(bits: i64, down: u32) -> i64 {
    bits.signum() * (bits.abs() >> down)
}

/// If an active contact has a [`Carrier`], its velocity, its spin, and the speed that the spin may give a point.
#[inline]
fn carrier(
    active: &ActiveContact,
    Problem { state, index, .. }: &Problem,
) -> Option<(Vec3, Vec3, Fx)> {
    let (a, b) = (&index[active.a], &index[active.b]);
    let motion = (active.slots.0.is_none() && a.awake).then(|| &state.awake[a.slot as usize])?;
    let velocity = motion.velocity + motion.spin.cross(b.frame.centre - a.frame.centre);
    let rim = motion.spin.length_bound() * b.traits.reach.max(Fx::ONE / b.traits.agility * 8);
    Some((velocity.clamp_length(limits::SPEED.max * 4), motion.spin, rim))
}

/// The gravity where a body is, if that may differ from the world's.
#[inline]
fn own_gravity(proxy: &Proxy, problem: &Problem) -> Option<Vec3> {
    (!problem.state.zones.is_empty()).then(|| problem.state.gravity_at(proxy.frame.centre))
}

fn refill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
    list.clear();
    list.resize(count, value);
}

impl Bodies {
    /// Finds which bodies are in the solve. `belts` are those on a moving surface, each with its speed.
    pub fn mark(
        &mut self,
        problem: &Problem,
        islands: &Islands,
        regions: &Regions,
        belts: impl Iterator<Item = (u32, Fx)>,
    ) {
        let Seating { entrants, extremes, carriers, .. } = &mut self.seating;
        self.pace = problem.pace;
        refill(entrants, problem.state.awake.len(), Entrant::default());
        refill(extremes, problem.state.awake.len(), (Fx::ZERO, Fx::ZERO));
        refill(&mut self.ends, regions.count(), 1);
        carriers.clear();
        for (place, active) in problem.active_contacts.iter().enumerate() {
            let (a, b) = active.slots;
            for slot in [a.unwrap_or(b), b] {
                let entrant = &mut entrants[slot as usize];
                (entrant.is_solved, entrant.touches) = (true, true);
            }
            if let Some((velocity, spin, rim)) = carrier(active, problem) {
                carriers.push(Carrier { active: place, velocity, spin });
                let fastest = &mut extremes[islands.of(b as usize)].0;
                *fastest = (*fastest).max(velocity.length_bound() + rim);
                self.ends[regions.of(b)] += 1;
            }
        }
        let mut demand = |slot: u32, speed: Fx| {
            let fastest = &mut extremes[islands.of(slot as usize)].0;
            (*fastest, entrants[slot as usize].is_solved) = ((*fastest).max(speed), true);
        };
        belts.for_each(|(slot, speed)| demand(slot, speed));
        for joint in problem.joints {
            let ((a, b), speed) = (joint.slots(), joint.demand(problem.state, problem.index));
            demand(a.unwrap_or(b), speed);
            demand(b, speed);
        }
    }

    /// Reads how fast each of those is.
    pub fn size_up(&mut self, crew: &Crew, problem: &Problem) {
        let (state, index) = (&*problem.state, problem.index);
        let time_step = state.time_step();
        let size = |gravity: Vec3| time_step.distance(gravity.length_bound());
        let (fall, length) = (size(state.gravity), crew.run_length(state.awake.len()));
        let runs = self.seating.entrants.chunks_mut(length).zip((0_usize..).step_by(length));
        crew.each(runs, |(run, first)| {
            for (entrant, slot) in run.iter_mut().zip(first..).filter(|it| it.0.is_solved) {
                let (motion, proxy) = (&state.awake[slot], &index[index.lined_up[slot]]);
                let (traits, fall) =
                    (&proxy.traits, own_gravity(proxy, problem).map_or(fall, size));
                let mut speed = motion.velocity.length_bound()
                    + motion.spin.length_bound() * traits.reach
                    + fall * traits.gravity_factor.abs();
                if let Some([linear, angular]) = state.pushes.get(&motion.id) {
                    speed += time_step
                        .distance(linear.length_bound() + angular.length_bound() * traits.reach);
                }
                *entrant =
                    Entrant { speed, agility: traits.agility, locks: traits.locks, ..*entrant };
            }
        });
    }

    /// Gives each a row in its region, and its island's scale.
    pub fn seat(&mut self, problem: &Problem, islands: &Islands, regions: &Regions) {
        let Bodies {
            seating: Seating { entrants, extremes, carriers, seats }, fixed, ends, ..
        } = self;
        let Fixed { rows, scales, locked, sides, .. } = fixed;
        let solved = || entrants.iter().zip(0..).filter(|it| it.0.is_solved);
        for (entrant, slot) in solved() {
            ends[regions.of(slot)] += 1;
            let (fastest, agility) = &mut extremes[islands.of(slot as usize)];
            (*fastest, *agility) = ((*fastest).max(entrant.speed), (*agility).max(entrant.agility));
        }

        // Each region's end begins just past its still row, and moves on as rows are added.
        let mut count = 0;
        ends.iter_mut().for_each(|end| count += std::mem::replace(end, count + 1));
        refill(seats, count as usize, Seat::Still);
        refill(scales, count as usize, 0);
        refill(rows, entrants.len(), STILL);
        let mut add = |slot: u32, seat: Seat| {
            let (row, (fastest, agility)) =
                (ends[regions.of(slot)], extremes[islands.of(slot as usize)]);
            ends[regions.of(slot)] += 1;
            (seats[row as usize], scales[row as usize]) =
                (seat, scale_for(fastest + PUSH_OUT_SPEED, agility));
            row
        };
        locked.clear();
        for (&Entrant { locks, .. }, slot) in solved() {
            let row = add(slot, Seat::Body { slot });
            rows[slot as usize] = row;
            if locks != Locks::NONE {
                let is_locked = |k: usize| [locks.along, locks.about, [false; 3]][k / 3][k % 3];
                locked.push((row, Pack(std::array::from_fn(|k| i32::from(is_locked(k)) - 1))));
            }
        }
        locked.sort_unstable_by_key(|locked| locked.0);
        sides.clear();
        sides.extend(problem.active_contacts.iter().map(
            |&ActiveContact { slots: (a, b), .. }| {
                [a.map_or(STILL, |a| rows[a as usize]), rows[b as usize]]
            },
        ));
        for (&Carrier { active, .. }, place) in carriers.iter().zip(0..) {
            sides[active][0] =
                add(problem.active_contacts[active].slots.1, Seat::Carrier { place });
        }

        let count = count as usize;
        let for_joints = if problem.joints.is_empty() { 0 } else { count };
        refill(&mut self.movements, count, Pack::default());
        refill(&mut self.sums, count, [0; WIDTH]);
        refill(&mut self.turns, for_joints, Pack::default());
        // Each substep clears these.
        self.stops.resize(for_joints, Pack::default());
        self.loads.resize(for_joints, Pack::default());
        self.boosts.resize(for_joints, 0);
    }

    /// Writes each row's velocity, its fall and its inertia.
    pub fn fill(&mut self, crew: &Crew, problem: &Problem) {
        let (Seating { entrants, carriers, seats, .. }, pace) = (&self.seating, self.pace);
        let (state, index) = (&*problem.state, problem.index);
        let Fixed { falls, inertias, scales, .. } = &mut self.fixed;
        self.velocities.resize(seats.len(), Pack::default());
        falls.resize(seats.len(), Pack::default());
        inertias.resize(seats.len(), InverseInertia::default());

        let fall = pace.in_a_substep(state.gravity);
        let of_body = |slot: usize, scale: u8| {
            let (motion, proxy) = (&state.awake[slot], &index[index.lined_up[slot]]);
            let traits = &proxy.traits;
            let fall = own_gravity(proxy, problem).map_or(fall, |it| pace.in_a_substep(it));
            let (mut linear, mut angular) = (fall * traits.gravity_factor, Vec3::ZERO);
            if let Some(pushes) = state.pushes.get(&motion.id) {
                let [push, twist] = pushes.each(|it| pace.in_a_substep(it));
                (linear, angular) = (linear + push, twist);
            }
            let inertia = match entrants[slot].touches {
                true => traits.inertia.inverse.turned(&proxy.frame.basis, traits.locks),
                false => InverseInertia::default(),
            };
            (
                pack(motion.velocity, motion.spin, scale, toward_zero),
                pack(linear, angular, scale, shift_down),
                inertia,
            )
        };
        let length = crew.run_length(seats.len());
        let runs = self.velocities.chunks_mut(length).zip(falls.chunks_mut(length));
        let runs = runs.zip(inertias.chunks_mut(length)).zip((0_usize..).step_by(length));
        crew.each(runs, |(((velocities, falls), inertias), first)| {
            for (k, row) in (0..velocities.len()).map(|k| (k, first + k)) {
                (velocities[k], falls[k], inertias[k]) = match seats[row] {
                    Seat::Still => Default::default(),
                    Seat::Body { slot } => of_body(slot as usize, scales[row]),
                    Seat::Carrier { place } => {
                        let Carrier { velocity, spin, .. } = carriers[place as usize];
                        (
                            pack(velocity, spin, scales[row], toward_zero),
                            Pack::default(),
                            InverseInertia::default(),
                        )
                    }
                };
            }
        });
    }
}
