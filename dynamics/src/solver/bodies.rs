//! The bodies as the solver sees them: one pack of lanes each, transposed eight at a time.

use super::Problem;
use super::formats::{Constants, Pace, Ratio, SPEED_BITS, Speed, scale_for};
use super::regions::Regions;
use crate::body::{InverseInertia, Motion};
use crate::crew::Crew;
use crate::index::{Index, Proxy};
use crate::step::{Islands, Link, Stride};
use crate::tuning::{PUSH_OUT_SPEED, TICK_RATE};
use crate::{Locks, contact::MOVEMENT_BITS, limits};
use ninepin_fixed::lanes::{Integers, Lanes, Pack, Q, V3, WIDTH};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{Turn, shift_down};
use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// The row of everything that stands still, and of unused lanes. It stays zero, and each region's
/// rows begin with one.
pub const STILL: u32 = 0;
/// In place of a row that is yet to be given out: for a body with a contact, and for one with joints alone.
const TOUCHES: u32 = u32::MAX;
const IS_HELD: u32 = TOUCHES - 1;

/// Each row's pack holds a linear part in lanes 0 to 2, and an angular part in lanes 3 to 5.
#[derive(Debug, Default)]
pub struct Bodies {
    pub velocities: Vec<Pack>,
    /// Since the tick began. It serves constraint error only: poses come from `sums`.
    pub movements: Vec<Pack>,
    /// The velocities of all substeps so far, added up exactly.
    sums: Vec<[i64; WIDTH]>,
    pub fixed: Fixed,
    /// Where there are joints: the rotation that each body's joints leave it with, or zeros, and what
    /// [`super::stops`] and [`super::loads`] have for it.
    turns: Vec<Pack>,
    stops: Vec<Pack>,
    loads: Vec<Pack>,
    boosts: Vec<i32>,
    /// For each island, its fastest point's speed and its greatest agility.
    extremes: Vec<(Fx, Fx)>,
    /// Where each region's rows end.
    ends: Vec<u32>,
    pace: Pace,
}

/// What stays the same through a tick.
#[derive(Debug, Default)]
pub struct Fixed {
    /// The row of each awake body. One with no link has none.
    pub rows: Vec<u32>,
    /// What gravity and forces add in one substep.
    falls: Vec<Pack>,
    pub inertias: Vec<InverseInertia>,
    pub scales: Vec<u8>,
    /// The rows with locked axes, in order, each with a mask of its free ones.
    locked: Vec<(u32, Pack)>,
    /// The rows of each link's two sides.
    pub sides: Vec<[u32; 2]>,
}

/// A run of rows, numbered from its own first.
pub struct Rows<'a> {
    pub first: u32,
    pub velocities: &'a mut [Pack],
    pub movements: &'a mut [Pack],
    sums: &'a mut [[i64; WIDTH]],
    pub turns: &'a mut [Pack],
    pub stops: &'a mut [Pack],
    pub loads: &'a mut [Pack],
    pub boosts: &'a mut [i32],
    pub falls: &'a [Pack],
    locked: &'a [(u32, Pack)],
}

/// A linear and an angular vector, for eight bodies.
#[derive(Clone, Copy, Default)]
pub struct Twist<L, const F: u32> {
    pub linear: V3<L, F>,
    pub angular: V3<L, F>,
}

impl<L: Integers, const F: u32> Twist<L, F> {
    #[inline(always)]
    pub fn gather(packs: &[Pack], rows: &[u32; WIDTH]) -> Self {
        let columns = L::gather(packs, rows);
        Twist { linear: V3::from_columns(&columns, 0), angular: V3::from_columns(&columns, 3) }
    }

    #[inline(always)]
    pub fn scatter(&self, packs: &mut [Pack], rows: &[u32; WIDTH]) {
        let (V3([x, y, z]), V3([u, v, w])) = (self.linear, self.angular);
        L::scatter([x.0, y.0, z.0, u.0, v.0, w.0, L::splat(0), L::splat(0)], packs, rows);
    }
}

/// Speeds enter the lanes rounded toward zero, so that damping always ends at rest.
#[inline]
fn pack(linear: Vec3, angular: Vec3, scale: u8) -> Pack {
    let lane = |c: Fx| {
        (c.to_bits().signum() * (c.to_bits().abs() >> (32 - SPEED_BITS + u32::from(scale)))) as i32
    };
    Pack([
        lane(linear.x),
        lane(linear.y),
        lane(linear.z),
        lane(angular.x),
        lane(angular.y),
        lane(angular.z),
        0,
        0,
    ])
}

#[inline]
fn pack_nearest(linear: Vec3, angular: Vec3, scale: u8) -> Pack {
    let lane = |c: Fx| shift_down(c.to_bits(), 32 - SPEED_BITS + u32::from(scale)) as i32;
    let ([x, y, z], [u, v, w]) = (linear.to_array().each(lane), angular.to_array().each(lane));
    Pack([x, y, z, u, v, w, 0, 0])
}

/// Contacts take the axis of a rod or a wheel to swing at its spin across that axis. One turn of
/// several radians about its whole spin would only rock the axis to and fro, so it rolls and then
/// swings. A swing of under 0.1 mm is noise, which the rocking keeps a wheel from steering by.
#[inline]
fn rotation_after(proxy: &Proxy, turn: Vec3) -> Quat {
    let from = proxy.frame.pose.rotation;
    if proxy.traits.is_spindle() {
        let axis = proxy.frame.basis.0[1].to_fx();
        let roll = axis * axis.dot(turn);
        if (turn - roll).length_bound() * proxy.traits.reach > fx!(0.0001) {
            return Quat::from_rotation_vector(turn - roll)
                * Quat::from_rotation_vector(roll)
                * from;
        }
    }
    Quat::from_rotation_vector(turn) * from
}

impl Bodies {
    /// `demands` are bodies that have more than contacts, each with a speed that it may be given.
    pub fn load(
        &mut self,
        problem: &Problem,
        islands: &Islands,
        regions: &Regions,
        demands: impl Iterator<Item = (u32, Fx)>,
    ) {
        let (state, index, links) = (&*problem.state, problem.index, &*problem.links);
        let awake = &*state.awake;
        self.pace = problem.pace;
        // A kinematic body stands in each of its links as a weightless body at the other's centre.
        let carrier = |link: &Link| {
            let (a, b) = (&index[link.a], &index[link.b]);
            let motion = (link.slots.0.is_none() && a.awake).then(|| &awake[a.slot as usize])?;
            let velocity = motion.velocity + motion.spin.cross(b.frame.centre - a.frame.centre);
            let rim =
                motion.spin.length_bound() * b.traits.reach.max(Fx::ONE / b.traits.agility * 8);
            Some((velocity.clamp_length(limits::SPEED.max * 4), motion.spin, rim))
        };

        self.extremes.clear();
        self.extremes.resize(awake.len(), (Fx::ZERO, Fx::ZERO));
        self.fixed.rows.clear();
        self.fixed.rows.resize(awake.len(), STILL);
        self.ends.clear();
        self.ends.resize(regions.count(), 1);
        for link in links {
            let b = link.slots.1 as usize;
            (self.fixed.rows[link.slots.0.map_or(b, |a| a as usize)], self.fixed.rows[b]) =
                (TOUCHES, TOUCHES);
            if let Some((velocity, _, rim)) = carrier(link) {
                let fastest = &mut self.extremes[islands.of(b)].0;
                *fastest = (*fastest).max(velocity.length_bound() + rim);
                self.ends[regions.of(link.slots.1)] += 1;
            }
        }
        for (slot, speed) in demands {
            let fastest = &mut self.extremes[islands.of(slot as usize)].0;
            let row = &mut self.fixed.rows[slot as usize];
            (*fastest, *row) = ((*fastest).max(speed), (*row).max(IS_HELD));
        }
        let push = |motion: &Motion| state.pushes.get(&motion.id).copied().unwrap_or_default();
        let has_zones = !state.zones.is_empty();
        let own_gravity =
            |proxy: &crate::index::Proxy| has_zones.then(|| state.gravity_at(proxy.frame.centre));
        let size = |gravity: Vec3| gravity.length_bound() / TICK_RATE;
        let fall = size(state.gravity);
        for (slot, motion) in
            awake.iter().enumerate().filter(|(slot, _)| self.fixed.rows[*slot] != STILL)
        {
            self.ends[regions.of(slot as u32)] += 1;
            let proxy = &index[index.lined_up[slot]];
            let (traits, fall) = (&proxy.traits, own_gravity(proxy).map_or(fall, size));
            let mut speed = motion.velocity.length_bound()
                + motion.spin.length_bound() * traits.reach
                + fall * traits.gravity_factor.abs();
            if let Some([linear, angular]) = state.pushes.get(&motion.id) {
                speed +=
                    (linear.length_bound() + angular.length_bound() * traits.reach) / TICK_RATE;
            }
            let (fastest, agility) = &mut self.extremes[islands.of(slot)];
            (*fastest, *agility) = ((*fastest).max(speed), (*agility).max(traits.agility));
        }

        // Each region's end begins just past its still row, and moves on as rows are added.
        let mut count = 0;
        self.ends.iter_mut().for_each(|end| count += std::mem::replace(end, count + 1));
        self.clear(count as usize, !problem.joints.is_empty());
        let fall = self.pace.in_a_substep(state.gravity);
        for (slot, motion) in awake.iter().enumerate() {
            if self.fixed.rows[slot] != STILL {
                let (proxy, (fastest, agility)) =
                    (&index[index.lined_up[slot]], self.extremes[islands.of(slot)]);
                let (traits, scale) = (&proxy.traits, scale_for(fastest + PUSH_OUT_SPEED, agility));
                let inertia = match self.fixed.rows[slot] {
                    TOUCHES => traits.inertia.inverse.turned(&proxy.frame.basis, traits.locks),
                    _ => InverseInertia::default(),
                };
                let row = self.add(
                    regions.of(slot as u32),
                    (motion.velocity, motion.spin),
                    inertia,
                    scale,
                );
                let fall = own_gravity(proxy).map_or(fall, |it| self.pace.in_a_substep(it));
                let (mut linear, mut angular) = (fall * traits.gravity_factor, Vec3::ZERO);
                if !state.pushes.is_empty() {
                    let [push, twist] = push(motion).map(|it| self.pace.in_a_substep(it));
                    (linear, angular) = (linear + push, twist);
                }
                self.fixed.falls[row as usize] = pack_nearest(linear, angular, scale);
                if traits.locks != Locks::NONE {
                    let locked = |k: usize| {
                        [traits.locks.along, traits.locks.about, [false; 3]][k / 3][k % 3]
                    };
                    self.fixed
                        .locked
                        .push((row, Pack(std::array::from_fn(|k| i32::from(locked(k)) - 1))));
                }
                self.fixed.rows[slot] = row;
            }
        }
        for link in links {
            let b = self.fixed.rows[link.slots.1 as usize];
            let a = match (link.slots.0, carrier(link)) {
                (Some(slot), _) => self.fixed.rows[slot as usize],
                (None, Some((velocity, spin, _))) => {
                    let (region, scale) = (regions.of(link.slots.1), self.fixed.scales[b as usize]);
                    self.add(region, (velocity, spin), InverseInertia::default(), scale)
                }
                (None, None) => STILL,
            };
            self.fixed.sides.push([a, b]);
        }
        self.fixed.locked.sort_unstable_by_key(|locked| locked.0);
    }

    fn clear(&mut self, count: usize, has_joints: bool) {
        fn fill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
            list.clear();
            list.resize(count, value);
        }
        let Fixed { falls, inertias, scales, locked, sides, .. } = &mut self.fixed;
        for packs in [&mut self.velocities, &mut self.movements, falls] {
            fill(packs, count, Pack::default());
        }
        fill(&mut self.sums, count, [0; WIDTH]);
        fill(inertias, count, InverseInertia::default());
        fill(scales, count, 0);
        let for_joints = if has_joints { count } else { 0 };
        fill(&mut self.turns, for_joints, Pack::default());
        // Each substep clears these.
        self.stops.resize(for_joints, Pack::default());
        self.loads.resize(for_joints, Pack::default());
        self.boosts.resize(for_joints, 0);
        locked.clear();
        sides.clear();
    }

    #[inline]
    fn add(
        &mut self,
        region: usize,
        (velocity, spin): (Vec3, Vec3),
        inertia: InverseInertia,
        scale: u8,
    ) -> u32 {
        let row = self.ends[region] as usize;
        self.ends[region] += 1;
        self.velocities[row] = pack(velocity, spin, scale);
        (self.fixed.inertias[row], self.fixed.scales[row]) = (inertia, scale);
        row as u32
    }

    pub fn all_rows(&mut self) -> (Rows<'_>, &Fixed) {
        let (rows, fixed, _) = self.split();
        (rows, fixed)
    }

    pub fn rows_by_region(&mut self) -> (impl Iterator<Item = Rows<'_>>, &Fixed) {
        let (mut rest, fixed, ends) = self.split();
        (ends.iter().map_while(move |&end| rest.split_off(end)), fixed)
    }

    fn split(&mut self) -> (Rows<'_>, &Fixed, &[u32]) {
        let Bodies {
            velocities, movements, sums, turns, stops, loads, boosts, fixed, ends, ..
        } = self;
        let (falls, locked) = (&fixed.falls[..], &fixed.locked[..]);
        (
            Rows {
                first: 0,
                velocities,
                movements,
                sums,
                turns,
                stops,
                loads,
                boosts,
                falls,
                locked,
            },
            fixed,
            ends,
        )
    }

    /// A row's velocity and spin.
    #[inline]
    fn motion(&self, row: u32) -> (Vec3, Vec3) {
        self.halves(row, self.velocities[row as usize].0.each(i64::from))
    }

    /// How far a row has moved and turned.
    #[inline]
    fn stride(&self, row: u32) -> (Vec3, Vec3) {
        let (travel, turn) = self.halves(row, self.sums[row as usize]);
        (self.pace.in_a_substep(travel), self.pace.in_a_substep(turn))
    }

    #[inline]
    fn halves(&self, row: u32, lanes: [i64; WIDTH]) -> (Vec3, Vec3) {
        let up = 32 - SPEED_BITS + u32::from(self.fixed.scales[row as usize]);
        let [x, y, z, u, v, w, ..] = lanes.each(|lane| Fx::from_bits(lane << up));
        (Vec3::new(x, y, z), Vec3::new(u, v, w))
    }

    /// Writes the new velocities, and a stride for each body in the solve.
    pub fn store(
        &self,
        crew: &Crew,
        index: &Index,
        awake: &mut [Motion],
        strides: &mut [Option<Stride>],
    ) {
        let run = crew.run_length(awake.len());
        let runs = awake.chunks_mut(run).zip(strides.chunks_mut(run));
        crew.each(runs.zip((0..).step_by(run)), |((awake, strides), first)| {
            for ((motion, stride), slot) in awake.iter_mut().zip(strides).zip(first..) {
                let (row, proxy) = (self.fixed.rows[slot], &index[index.lined_up[slot]]);
                if row == STILL {
                    continue;
                }
                (motion.velocity, motion.spin) = self.motion(row);
                let (travel, turn) = self.stride(row);
                *stride =
                    Some(match self.turns.get(row as usize).filter(|it| **it != Pack::default()) {
                        Some(&Pack([x, y, z, w, ..])) => Stride {
                            travel,
                            turn,
                            rotation: Turn([x, y, z, w]).to_fx(),
                            own_spin: None,
                        },
                        None => {
                            let tumble =
                                proxy.traits.tumble(motion.pose.rotation, motion.spin, TICK_RATE);
                            let own_spin = tumble.map(|(_, spin)| spin);
                            Stride { travel, turn, rotation: rotation_after(proxy, turn), own_spin }
                        }
                    });
            }
        });
    }
}

impl<'a> Rows<'a> {
    /// Gives up the rows before `end`.
    fn split_off(&mut self, end: u32) -> Option<Rows<'a>> {
        let first = std::mem::replace(&mut self.first, end);
        let (count, locked) =
            ((end - first) as usize, self.locked.partition_point(|it| it.0 < end));
        Some(Rows {
            first,
            velocities: self.velocities.split_off_mut(..count)?,
            movements: self.movements.split_off_mut(..count)?,
            sums: self.sums.split_off_mut(..count)?,
            turns: self.turns.split_off_mut(..count).unwrap_or_default(),
            stops: self.stops.split_off_mut(..count).unwrap_or_default(),
            loads: self.loads.split_off_mut(..count).unwrap_or_default(),
            boosts: self.boosts.split_off_mut(..count).unwrap_or_default(),
            falls: self.falls.split_off(..count)?,
            locked: self.locked.split_off(..locked)?,
        })
    }

    /// Stops all motion on locked axes. After each pass, it is as a rigid constraint solved last.
    #[inline(always)]
    pub fn hold<L: Lanes>(&mut self) {
        for (row, free) in self.locked {
            let velocity = &mut self.velocities[(row - self.first) as usize];
            *velocity = L::load(velocity).and(L::load(free)).store();
        }
    }

    #[inline(always)]
    pub fn accelerate<L: Lanes>(&mut self) {
        for (velocity, fall) in self.velocities.iter_mut().zip(self.falls) {
            *velocity = L::load(velocity).add(L::load(fall)).store();
        }
    }

    #[inline(always)]
    pub fn advance<L: Lanes>(&mut self, constants: &Constants) {
        let substep = Ratio::<L>::splat(Fx::ONE / constants.substep_rate);
        for ((velocity, movement), sum) in
            self.velocities.iter().zip(&mut *self.movements).zip(&mut *self.sums)
        {
            let speed: Speed<L> = Q(L::load(velocity));
            *movement =
                (Q::<L, MOVEMENT_BITS>(L::load(movement)) + (speed * substep).round()).0.store();
            for (sum, speed) in sum.iter_mut().zip(velocity.0) {
                *sum += i64::from(speed);
            }
        }
    }
}
