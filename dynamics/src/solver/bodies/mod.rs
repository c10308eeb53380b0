//! The bodies as the solver sees them: one pack of lanes each, transposed eight at a time.

mod load;

use super::Problem;
use super::formats::{Constants, Pace, Ratio, SPEED_BITS};
use crate::body::{InverseInertia, Motion};
use crate::contact::MOVEMENT_BITS;
use crate::crew::Crew;
use crate::index::Proxy;
use crate::step::PoseDelta;
use ninepin_fixed::lanes::{Integers, Lanes, Pack, Q, V3, WIDTH};
use ninepin_fixed::narrow::{Each, Turn, shift_down};
use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// The row of everything that stands still, and of unused lanes. It stays zero, and each region's
/// rows begin with one.
pub const STILL: u32 = 0;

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
    seating: load::Seating,
    /// For each awake body, whether it has a joint or a contact that pushed.
    is_held: Vec<bool>,
    /// Where each region's rows end.
    ends: Vec<u32>,
    pace: Pace,
}

/// What stays the same through a tick.
#[derive(Debug, Default)]
pub struct Fixed {
    /// The row of each awake body. One with no active contact has none.
    pub rows: Vec<u32>,
    /// What gravity and forces add in one substep.
    falls: Vec<Pack>,
    pub inertias: Vec<InverseInertia>,
    pub scales: Vec<u8>,
    /// The rows with locked axes, in order, each with a mask of its free ones.
    locked: Vec<(u32, Pack)>,
    /// The rows of each active contact's two sides.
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
    fn delta(&self, row: u32) -> (Vec3, Vec3) {
        let (travel, turn) = self.halves(row, self.sums[row as usize]);
        (self.pace.in_a_substep(travel), self.pace.in_a_substep(turn))
    }

    #[inline]
    fn halves(&self, row: u32, lanes: [i64; WIDTH]) -> (Vec3, Vec3) {
        let up = 32 - SPEED_BITS + u32::from(self.fixed.scales[row as usize]);
        let [x, y, z, u, v, w, ..] = lanes.each(|lane| Fx::from_bits(lane << up));
        (Vec3::new(x, y, z), Vec3::new(u, v, w))
    }

    /// Writes the new velocity and the pose delta of each body that has a joint or was pushed. Any other is left to fly, which is exact.
    pub fn store(&mut self, crew: &Crew, problem: Problem, deltas: &mut [Option<PoseDelta>]) {
        self.find_held(&problem);
        let (this, index, rate) = (&*self, problem.index, problem.rate());
        let awake = problem.state.awake.write();
        let run = crew.run_length(awake.len());
        let runs = awake.chunks_mut(run).zip(deltas.chunks_mut(run));
        crew.each(runs.zip((0..).step_by(run)), |((awake, deltas), first)| {
            for ((motion, delta), slot) in awake.iter_mut().zip(deltas).zip(first..) {
                if this.is_held[slot] {
                    let proxy = &index[index.lined_up[slot]];
                    *delta = Some(this.store_one(this.fixed.rows[slot], motion, proxy, rate));
                }
            }
        });
    }

    fn find_held(&mut self, problem: &Problem) {
        self.is_held.clear();
        self.is_held.resize(problem.state.awake.len(), false);
        let pressed = problem
            .active_contacts
            .iter()
            .filter(|active| active.pressed)
            .map(|active| active.slots);
        for (a, b) in pressed.chain(problem.joints.iter().map(|joint| joint.slots())) {
            (self.is_held[a.unwrap_or(b) as usize], self.is_held[b as usize]) = (true, true);
        }
    }

    #[inline]
    fn store_one(&self, row: u32, motion: &mut Motion, proxy: &Proxy, rate: i32) -> PoseDelta {
        (motion.velocity, motion.spin) = self.motion(row);
        let ((travel, turn), from) = (self.delta(row), motion.pose.rotation);
        let (rotation, own_spin) = match self.turns.get(row as usize) {
            Some(&Pack([x, y, z, w, ..])) if [x, y, z, w] != [0; 4] => {
                (Turn([x, y, z, w]).to_fx(), None)
            }
            // Over one substep, the contacts' kick and a free tumble make a symplectic step.
            _ if rate == self.pace.substep_rate() => {
                return PoseDelta::free(
                    &proxy.traits,
                    from,
                    travel,
                    [turn * rate, motion.spin],
                    rate,
                );
            }
            _ => {
                let tumble = proxy.traits.tumble(from, motion.spin, rate);
                (rotation_after(proxy, turn), tumble.map(|(_, spin)| spin))
            }
        };
        PoseDelta { travel, turn, rotation, own_spin, is_sliced: false }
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
        let share = Ratio::<L>::splat(Fx::ONE / constants.substep_rate);
        let substep = (1 << (32 + MOVEMENT_BITS - SPEED_BITS)) / i64::from(constants.substep_rate);
        for ((velocity, movement), sum) in
            self.velocities.iter().zip(&mut *self.movements).zip(&mut *self.sums)
        {
            (0..6).for_each(|k| sum[k] += i64::from(velocity.0[k]));
            if constants.pace <= Pace::USUAL {
                let moved = (Q::<L, SPEED_BITS>(L::load(velocity)) * share).round();
                *movement = (Q::<L, MOVEMENT_BITS>(L::load(movement)) + moved).0.store();
            } else {
                // It is rounded from the whole sum, or a slow body would never move.
                (0..6).for_each(|k| movement.0[k] = shift_down(sum[k] * substep, 32) as i32);
            }
        }
    }
}
