//! The bodies as the solver sees them: one pack of lanes each, transposed eight at a time.

use super::formats::{Constants, Ratio, SPEED_BITS, Speed, scale_for};
use crate::body::{InverseInertia, Motion};
use crate::index::Index;
use crate::snapshot::State;
use crate::step::{Islands, Link, Stride};
use crate::tuning::{PUSH_OUT_SPEED, SUBSTEPS, TICK_RATE};
use crate::{contact::MOVEMENT_BITS, limits};
use ninepin_fixed::lanes::{Lanes, Pack, Q, V3, WIDTH};
use ninepin_fixed::narrow::shift_down;
use ninepin_fixed::{Fx, Vec3};

/// The row of everything that stands still, and of unused lanes. It stays zero.
pub const STILL: u32 = 0;

/// Each row's pack holds a linear part in lanes 0 to 2, and an angular part in lanes 3 to 5.
#[derive(Debug, Default)]
pub struct Bodies {
    pub velocities: Vec<Pack>,
    /// Since the tick began. It serves constraint error only: poses come from `sums`.
    pub movements: Vec<Pack>,
    /// What gravity adds in one substep.
    pub falls: Vec<Pack>,
    /// The velocities of all substeps so far, added up exactly.
    sums: Vec<[i64; WIDTH]>,
    pub inertias: Vec<InverseInertia>,
    pub scales: Vec<u8>,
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

impl Bodies {
    pub fn load(&mut self, state: &State, index: &Index, islands: &Islands, links: &[Link]) {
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
        let fall = state.gravity.length_bound() / TICK_RATE;
        for (slot, motion) in awake.iter().enumerate() {
            let traits = &index[index.lined_up[slot]].traits;
            let speed = motion.velocity.length_bound()
                + motion.spin.length_bound() * traits.reach
                + fall * traits.gravity_factor.abs();
            let (fastest, agility) = &mut self.extremes[islands.of(slot)];
            (*fastest, *agility) = ((*fastest).max(speed), (*agility).max(traits.agility));
        }

        self.clear();
        self.add(Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, InverseInertia::default(), 0);
        let fall = state.gravity / (TICK_RATE * SUBSTEPS);
        for (slot, motion) in awake.iter().enumerate() {
            if self.rows[slot] != STILL {
                let (proxy, (fastest, agility)) =
                    (&index[index.lined_up[slot]], self.extremes[islands.of(slot)]);
                let inertia = proxy.traits.inverse_inertia.turned(&proxy.frame.basis);
                let scale = scale_for(fastest + PUSH_OUT_SPEED, agility);
                self.rows[slot] = self.add(
                    motion.velocity,
                    motion.spin,
                    fall * proxy.traits.gravity_factor,
                    inertia,
                    scale,
                );
            }
        }
        for link in links {
            let b = self.rows[link.slots.1 as usize];
            let a = match (link.slots.0, carrier(link)) {
                (Some(slot), _) => self.rows[slot as usize],
                (None, Some((velocity, spin, _))) => self.add(
                    velocity,
                    spin,
                    Vec3::ZERO,
                    InverseInertia::default(),
                    self.scales[b as usize],
                ),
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
    }

    #[inline]
    fn add(
        &mut self,
        velocity: Vec3,
        spin: Vec3,
        fall: Vec3,
        inertia: InverseInertia,
        scale: u8,
    ) -> u32 {
        let [x, y, z] = fall
            .to_array()
            .map(|c| shift_down(c.to_bits(), 32 - SPEED_BITS + u32::from(scale)) as i32);
        self.velocities.push(pack(velocity, spin, scale));
        self.falls.push(Pack([x, y, z, 0, 0, 0, 0, 0]));
        self.inertias.push(inertia);
        self.scales.push(scale);
        self.velocities.len() as u32 - 1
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

    pub fn store(&self, awake: &mut [Motion], strides: &mut [Option<Stride>]) {
        for ((motion, stride), &row) in awake.iter_mut().zip(strides).zip(&self.rows) {
            if row == STILL {
                continue;
            }
            let row = row as usize;
            let halves = |lanes: [i64; WIDTH]| {
                let [x, y, z, u, v, w, ..] = lanes.map(|lane| {
                    Fx::from_bits(lane << (32 - SPEED_BITS + u32::from(self.scales[row])))
                });
                (Vec3::new(x, y, z), Vec3::new(u, v, w))
            };
            (motion.velocity, motion.spin) = halves(self.velocities[row].0.map(i64::from));
            let (travel, turn) = halves(self.sums[row]);
            *stride = Some(Stride {
                travel: travel / (TICK_RATE * SUBSTEPS),
                turn: turn / (TICK_RATE * SUBSTEPS),
            });
        }
    }
}
