//! The impulses of one impact, among the few bodies that it moves at once.
//!
//! Each row has a Jacobian J, a speed u = J v and an impulse λ, and the bodies' velocities change by M⁻¹ Jᵀ λ. It is Poisson's law
//! in two phases, each solved by projected Gauss-Seidel with Coulomb friction:
//!
//! ```text
//! compression    λ ≥ 0,             u ≥ 0     with one of the two equal, for each point
//! restitution    λ ≥ (1 + e) λ_c,   u ≥ 0     where λ_c is the impulse that compression ended with
//! ```
//!
//! The kinetic energy changes by ½ Σ λ (u_before + u_after). Should that be a gain, e is lowered until it is not.
//!
//! As in the solver, an impulse is held divided by its pair's reduced mass, so it is a speed.

use crate::Locks;
use ninepin_fixed::{Fx, Mat3, Vec3, Wide, fx};

/// A phase ends once no row's speed changes by this share of the blow's in a sweep.
const SETTLED: Fx = fx!(0.00005);
/// How many times restitution is tried, each with half of the bounce before. The last has none.
const ATTEMPTS: usize = 4;

/// A dynamic body, with how much the impulses have changed its velocity and its spin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mover {
    pub slot: u32,
    pub kilograms: Fx,
    /// For each kilogram, about the world's axes.
    pub inverse_inertia: Mat3,
    pub locks: Locks,
    pub change: [Vec3; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Law {
    /// It pushes, and gives back this share. The two rows after it are its friction, with this coefficient.
    Point {
        bounce: Fx,
        friction: Fx,
    },
    Friction,
    /// Its impulse stays between these.
    Bounded(Fx, Fx),
}

/// A dynamic body's part in a row: its mover, its half of the Jacobian, and what a unit of impulse does to it.
type Side = (usize, [Vec3; 2], [Vec3; 2]);

#[derive(Clone, Copy, Debug)]
struct Row {
    law: Law,
    sides: [Option<Side>; 2],
    kilograms: Fx,
    /// The speed that a unit of impulse gives it, and one over that.
    lightness: Fx,
    mass: Fx,
    first_speed: Fx,
    impulse: Fx,
    /// What compression ended with, and the least that it may be now.
    compressed: Fx,
    least: Fx,
    /// Its change in the last sweep, and its part of the direction of search.
    step: Fx,
    search: Fx,
}

#[derive(Debug, Default)]
pub(super) struct Impulses {
    pub movers: Vec<Mover>,
    rows: Vec<Row>,
    /// How many rows have been solved, in all sweeps.
    pub work: usize,
}

impl Impulses {
    pub fn clear(&mut self) {
        self.movers.clear();
        self.rows.clear();
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn impulse(&self, row: usize) -> Fx {
        self.rows[row].impulse
    }

    /// Adds a row whose speed is now `first_speed`. Each side has its mover, and the linear and angular parts of its Jacobian.
    pub fn add(&mut self, law: Law, sides: [(Option<usize>, [Vec3; 2]); 2], first_speed: Fx) {
        let masses = sides.map(|side| side.0.map_or(Fx::ZERO, |it| self.movers[it].kilograms));
        let kilograms = crate::joint::reduced_mass(masses);
        let mut lightness = Fx::ZERO;
        let sides = sides.map(|(place, [linear, angular])| {
            let mover = &self.movers[place?];
            let share = kilograms / mover.kilograms;
            let (moved, turned) =
                mover.locks.hold(linear * share, mover.inverse_inertia * angular * share);
            lightness += linear.dot(moved) + angular.dot(turned);
            Some((place?, [linear, angular], [moved, turned]))
        });
        let mass = if lightness > fx!(0.000001) { Fx::ONE / lightness } else { Fx::ZERO };
        let [impulse, compressed, least, step, search] = [Fx::ZERO; 5];
        self.rows.push(Row {
            law,
            sides,
            kilograms,
            lightness,
            mass,
            first_speed,
            impulse,
            compressed,
            least,
            step,
            search,
        });
    }

    /// `speed` is that of the blow, and each phase takes at most so many `sweeps`.
    pub fn solve(&mut self, speed: Fx, sweeps: usize) {
        self.iterate(speed, sweeps);
        let lost = -self.energy_gained();
        self.rows.iter_mut().for_each(|row| row.compressed = row.impulse);
        if !self
            .rows
            .iter()
            .any(|row| matches!(row.law, Law::Point { bounce, .. } if bounce > Fx::ZERO))
        {
            return;
        }
        for attempt in 1..=ATTEMPTS {
            let share = if attempt < ATTEMPTS { Fx::ONE / (1 << (attempt - 1)) } else { Fx::ZERO };
            for k in 0..self.rows.len() {
                let Row { law, compressed, .. } = self.rows[k];
                if let Law::Point { bounce, .. } = law {
                    self.rows[k].least = compressed + compressed * bounce * share;
                }
                self.set(k, compressed);
            }
            self.iterate(speed, sweeps);
            if self.energy_gained() <= Wide::from_bits(lost.to_bits() / 4096) {
                return;
            }
        }
    }

    /// Twice that, in units that only compare.
    fn energy_gained(&self) -> Wide {
        let work = |k: usize| {
            let row = &self.rows[k];
            (row.impulse * (row.first_speed + self.speed(k))).wide_mul(row.kilograms)
        };
        (0..self.rows.len()).fold(Wide::ZERO, |sum, k| sum + work(k))
    }

    /// Gauss-Seidel alone is slow to pass a blow through a light body. So each sweep's change is taken as a gradient, and
    /// the search follows conjugate directions (Silcowitz-Hansen, Niebe and Erleben, 2010).
    fn iterate(&mut self, speed: Fx, sweeps: usize) {
        let mut last_size = Wide::ZERO;
        for sweep in 1..=sweeps {
            let (size, largest) = self.sweep();
            if largest <= speed * SETTLED || sweep == sweeps {
                return;
            }
            let kept = if size < last_size { size.ratio(last_size) } else { Fx::ZERO };
            for k in 0..self.rows.len() {
                let Row { impulse, step, search, .. } = self.rows[k];
                self.set(k, impulse + search * kept);
                self.rows[k].search = search * kept + step;
            }
            last_size = size;
        }
    }

    /// Gives the squared size of all the changes, and the greatest change of a row's speed.
    fn sweep(&mut self) -> (Wide, Fx) {
        let (mut size, mut largest) = (Wide::ZERO, Fx::ZERO);
        self.work += self.rows.len();
        let mut change = |this: &mut Impulses, k: usize, impulse: Fx| {
            let step = impulse - this.rows[k].impulse;
            this.set(k, impulse);
            let row = &mut this.rows[k];
            let speed = step * row.lightness;
            (row.step, size, largest) =
                (step, size + step.wide_mul(speed), largest.max(speed.abs()));
        };
        for k in 0..self.rows.len() {
            let wanted =
                |this: &Impulses, k: usize, mass: Fx| this.rows[k].impulse - this.speed(k) * mass;
            let Row { law, mass, least, .. } = self.rows[k];
            match law {
                Law::Friction => {}
                Law::Bounded(low, high) => change(self, k, wanted(self, k, mass).clamp(low, high)),
                Law::Point { friction, .. } => {
                    let push = wanted(self, k, mass).max(least);
                    change(self, k, push);
                    // With one mass for both rows, friction points straight against the slide.
                    let lightness = [1, 2].map(|it| self.rows[k + it].lightness);
                    let lightest = if lightness[0] > lightness[1] { k + 1 } else { k + 2 };
                    let [u, v] = [1, 2].map(|it| wanted(self, k + it, self.rows[lightest].mass));
                    let grip = Vec3::new(u, v, Fx::ZERO).clamp_length(push * friction);
                    change(self, k + 1, grip.x);
                    change(self, k + 2, grip.y);
                }
            }
        }
        (size, largest)
    }

    fn speed(&self, k: usize) -> Fx {
        let row = &self.rows[k];
        row.sides.iter().flatten().fold(row.first_speed, |sum, (mover, [linear, angular], _)| {
            let [velocity, spin] = self.movers[*mover].change;
            sum + (linear.wide_dot(velocity) + angular.wide_dot(spin)).round()
        })
    }

    fn set(&mut self, k: usize, impulse: Fx) {
        let row = &mut self.rows[k];
        let change = impulse - std::mem::replace(&mut row.impulse, impulse);
        for (mover, _, [moved, turned]) in row.sides.iter().flatten().filter(|_| change != Fx::ZERO)
        {
            let [velocity, spin] = &mut self.movers[*mover].change;
            (*velocity, *spin) = (*velocity + *moved * change, *spin + *turned * change);
        }
    }
}
