//! The bodies as the solver sees them: one pack of lanes each, transposed eight at a time.

use super::Problem;
use super::formats::{Constants, Ratio, SPEED_BITS, Speed, scale_for};
use crate::body::{InverseInertia, Motion};
use crate::index::{Index, Proxy};
use crate::step::{Islands, Link, Stride};
use crate::tuning::{PUSH_OUT_SPEED, SUBSTEPS, TICK_RATE};
use crate::{Locks, contact::MOVEMENT_BITS, limits};
use ninepin_fixed::lanes::{Lanes, Pack, Q, V3, WIDTH};
use ninepin_fixed::narrow::shift_down;
use ninepin_fixed::{Fx, Quat, Vec3, fx};

/// The row of everything that stands still, and of unused lanes. It stays zero.
pub const STILL: u32 = 0;

/// Each row's pack holds a linear part in lanes 0 to 2, and an angular part in lanes 3 to 5.
#[derive(Debug, Default)]
pub struct Bodies {
    pub velocities: Vec<Pack>,
    /// Since the tick began. It serves constraint error only: poses come from `sums`.
    pub movements: Vec<Pack>,
    /// What gravity and forces add in one substep.
    pub falls: Vec<Pack>,
    /// The velocities of all substeps so far, added up exactly.
    sums: Vec<[i64; WIDTH]>,
    pub inertias: Vec<InverseInertia>,
    pub scales: Vec<u8>,
    /// That of each row's island.
    agilities: Vec<Fx>,
    /// The rows with locked axes, each with a mask of its free ones.
    locked: Vec<(u32, Pack)>,
    /// The row of each awake body. One with no link has none.
    rows: Vec<u32>,
    /// The rows of each link's two sides.
    pub sides: Vec<[u32; 2]>,
    /// For each island, its fastest point's speed and its greatest agility.
    extremes: Vec<(Fx, Fx)>,
}

/// A linear and an angular vector, for eight bodies.
#[derive(Clone, Copy)]
pub struct Twist<L, const F: u32> {
    pub linear: V3<L, F>,
    pub angular: V3<L, F>,
}

impl<L: Lanes, const F: u32> Twist<L, F> {
    #[inline(always)]
    pub fn gather(packs: &[Pack], rows: &[u32; WIDTH]) -> Self {
        let mut lanes = [L::splat(0); WIDTH];
        for k in 0..WIDTH {
            lanes[k] = L::load(&packs[rows[k] as usize]);
        }
        let columns = L::transpose(lanes);
        Twist { linear: V3::from_columns(&columns, 0), angular: V3::from_columns(&columns, 3) }
    }

    #[inline(always)]
    pub fn scatter(&self, packs: &mut [Pack], rows: &[u32; WIDTH]) {
        let (V3([x, y, z]), V3([u, v, w])) = (self.linear, self.angular);
        let lanes = L::transpose([x.0, y.0, z.0, u.0, v.0, w.0, L::splat(0), L::splat(0)]);
        for k in 0..WIDTH {
            packs[rows[k] as usize] = lanes[k].store();
        }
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
    let ([x, y, z], [u, v, w]) = (linear.to_array().map(lane), angular.to_array().map(lane));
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
        demands: impl Iterator<Item = (u32, Fx)>,
    ) {
        let (state, index, links) = (&*problem.state, problem.index, &*problem.links);
        let awake = &*state.awake;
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
        self.rows.clear();
        self.rows.resize(awake.len(), STILL);
        for link in links {
            let b = link.slots.1 as usize;
            (self.rows[link.slots.0.map_or(b, |a| a as usize)], self.rows[b]) =
                (u32::MAX, u32::MAX);
            if let Some((velocity, _, rim)) = carrier(link) {
                let fastest = &mut self.extremes[islands.of(b)].0;
                *fastest = (*fastest).max(velocity.length_bound() + rim);
            }
        }
        for (slot, speed) in demands {
            let fastest = &mut self.extremes[islands.of(slot as usize)].0;
            (*fastest, self.rows[slot as usize]) = ((*fastest).max(speed), u32::MAX);
        }
        let push = |motion: &Motion| state.pushes.get(&motion.id).copied().unwrap_or_default();
        let fall = state.gravity.length_bound() / TICK_RATE;
        for (slot, motion) in awake.iter().enumerate() {
            let traits = &index[index.lined_up[slot]].traits;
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

        self.clear();
        self.add(Vec3::ZERO, Vec3::ZERO, InverseInertia::default(), 0);
        let fall = state.gravity / (TICK_RATE * SUBSTEPS);
        for (slot, motion) in awake.iter().enumerate() {
            if self.rows[slot] != STILL {
                let (proxy, (fastest, agility)) =
                    (&index[index.lined_up[slot]], self.extremes[islands.of(slot)]);
                let (traits, scale) = (&proxy.traits, scale_for(fastest + PUSH_OUT_SPEED, agility));
                let inertia = traits.inertia.inverse.turned(&proxy.frame.basis, traits.locks);
                let row = self.add(motion.velocity, motion.spin, inertia, scale);
                let (mut linear, mut angular) = (fall * traits.gravity_factor, Vec3::ZERO);
                if !state.pushes.is_empty() {
                    let [push, twist] = push(motion).map(|it| it / (TICK_RATE * SUBSTEPS));
                    (linear, angular) = (linear + push, twist);
                }
                self.falls[row as usize] = pack_nearest(linear, angular, scale);
                self.agilities[row as usize] = agility;
                if traits.locks != Locks::NONE {
                    let locked = |k: usize| {
                        [traits.locks.along, traits.locks.about, [false; 3]][k / 3][k % 3]
                    };
                    self.locked
                        .push((row, Pack(std::array::from_fn(|k| i32::from(locked(k)) - 1))));
                }
                self.rows[slot] = row;
            }
        }
        for link in links {
            let b = self.rows[link.slots.1 as usize];
            let a = match (link.slots.0, carrier(link)) {
                (Some(slot), _) => self.rows[slot as usize],
                (None, Some((velocity, spin, _))) => {
                    self.add(velocity, spin, InverseInertia::default(), self.scales[b as usize])
                }
                (None, None) => STILL,
            };
            self.sides.push([a, b]);
        }
        self.movements.resize(self.velocities.len(), Pack::default());
        self.sums.resize(self.velocities.len(), [0; WIDTH]);
    }

    fn clear(&mut self) {
        self.velocities.clear();
        self.movements.clear();
        self.falls.clear();
        self.sums.clear();
        self.inertias.clear();
        self.scales.clear();
        self.sides.clear();
        self.agilities.clear();
        self.locked.clear();
    }

    #[inline]
    fn add(&mut self, velocity: Vec3, spin: Vec3, inertia: InverseInertia, scale: u8) -> u32 {
        self.velocities.push(pack(velocity, spin, scale));
        self.falls.push(Pack::default());
        self.inertias.push(inertia);
        self.scales.push(scale);
        self.agilities.push(Fx::ONE);
        self.velocities.len() as u32 - 1
    }

    pub fn row_of(&self, slot: u32) -> u32 {
        self.rows[slot as usize]
    }

    /// A row's scale, and the greatest impulse of a joint's whose spin fits a lane at that scale.
    #[inline]
    pub fn range_of(&self, row: u32) -> (u8, Fx) {
        let scale = self.scales[row as usize];
        (scale, Fx::from(2048 << scale) / self.agilities[row as usize].max(fx!(16)))
    }

    /// A row's velocity and spin.
    #[inline]
    pub fn motion(&self, row: u32) -> (Vec3, Vec3) {
        self.halves(row, self.velocities[row as usize].0.map(i64::from))
    }

    /// How far a row has moved and turned.
    #[inline]
    pub fn stride(&self, row: u32) -> (Vec3, Vec3) {
        let (travel, turn) = self.halves(row, self.sums[row as usize]);
        (travel / (TICK_RATE * SUBSTEPS), turn / (TICK_RATE * SUBSTEPS))
    }

    pub fn set_motion(&mut self, row: u32, velocity: Vec3, spin: Vec3) {
        self.velocities[row as usize] = pack_nearest(velocity, spin, self.scales[row as usize]);
    }

    #[inline]
    fn halves(&self, row: u32, lanes: [i64; WIDTH]) -> (Vec3, Vec3) {
        let up = 32 - SPEED_BITS + u32::from(self.scales[row as usize]);
        let [x, y, z, u, v, w, ..] = lanes.map(|lane| Fx::from_bits(lane << up));
        (Vec3::new(x, y, z), Vec3::new(u, v, w))
    }

    /// Stops all motion on locked axes. After each pass, it is as a rigid constraint solved last.
    #[inline(always)]
    pub fn hold<L: Lanes>(&mut self) {
        for (row, free) in &self.locked {
            let velocity = &mut self.velocities[*row as usize];
            *velocity = L::load(velocity).and(L::load(free)).store();
        }
    }

    #[inline(always)]
    pub fn accelerate<L: Lanes>(&mut self) {
        for (velocity, fall) in self.velocities.iter_mut().zip(&self.falls) {
            *velocity = L::load(velocity).add(L::load(fall)).store();
        }
    }

    #[inline(always)]
    pub fn advance<L: Lanes>(&mut self, constants: &Constants) {
        let substep = Ratio::<L>::splat(Fx::ONE / constants.substep_rate);
        for ((velocity, movement), sum) in
            self.velocities.iter().zip(&mut self.movements).zip(&mut self.sums)
        {
            let speed: Speed<L> = Q(L::load(velocity));
            *movement =
                (Q::<L, MOVEMENT_BITS>(L::load(movement)) + (speed * substep).round()).0.store();
            for (sum, speed) in sum.iter_mut().zip(velocity.0) {
                *sum += i64::from(speed);
            }
        }
    }

    /// Writes the new velocities, and a stride for each body in the solve that has none yet.
    pub fn store(&self, index: &Index, awake: &mut [Motion], strides: &mut [Option<Stride>]) {
        for (slot, &row) in self.rows.iter().enumerate().filter(|(_, row)| **row != STILL) {
            let motion = &mut awake[slot];
            (motion.velocity, motion.spin) = self.motion(row);
            strides[slot].get_or_insert_with(|| {
                let ((travel, turn), from) = (self.stride(row), motion.pose.rotation);
                let proxy = &index[index.lined_up[slot]];
                let own_spin =
                    proxy.traits.tumble(from, motion.spin, TICK_RATE).map(|(_, spin)| spin);
                let rotation = rotation_after(proxy, turn);
                Stride { travel, turn, rotation, own_spin }
            });
        }
    }
}
