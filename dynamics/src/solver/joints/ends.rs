//! The bodies at the ends of joints, followed through every substep. Most are followed in lanes. One that
//! a wide joint reads, or that does not fit, is followed in Q32.32.

use super::wide::Side;
use crate::body::{InverseInertia, LEAST_TUMBLE, Motion};
use crate::index::{Index, ProxyId};
use crate::solver::bodies::{Bodies, STILL, Twist, gather, scatter};
use crate::solver::formats::{Constants, Pace, SPEED_BITS};
use crate::step::Stride;
use ninepin_fixed::lanes::{Lanes, Mask, Pack, Q, Q4, V3, WIDTH, reciprocal};
use ninepin_fixed::narrow::{I3, Turn, UNIT, to_fx};
use ninepin_fixed::{Fx, fx};

/// In rad/s. A faster tumble takes more than one step in a substep.
const FASTEST_SPIN: Fx = fx!(48);
pub const ROCKING_BITS: u32 = 20;

#[derive(Debug, Default)]
pub struct Ends {
    all: Vec<End>,
    /// For each awake body, its place among them, or [`Ends::WORLD`].
    of_slot: Vec<u32>,
    /// Those that are followed in lanes, filled up with a spare.
    in_lanes: Vec<u32>,
    /// Each one's rotation, and then how far it turns in a substep, in Q29.
    pub postures: Vec<Pack>,
    /// Each one's inverse inertia about the world's axes.
    pub inertias: Vec<Pack>,
    rockings: Vec<i32>,
    /// For each, the diagonal of its own inverse inertia, the missing bits, the coefficients of Euler's
    /// equations, and its scale.
    traits: Vec<Pack>,
    is_fine: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct End {
    proxy: Option<ProxyId>,
    /// If it is dynamic.
    slot: Option<u32>,
    row: u32,
    joints: u32,
    /// Its place among the sides that are followed in Q32.32.
    side: Option<u32>,
}

impl Ends {
    pub const WORLD: u32 = 0;
    /// Unused lanes write to this one.
    const SPARE: u32 = 1;

    pub fn clear(&mut self, awake: usize, pace: Pace) {
        self.is_fine = pace == Pace::Fine;
        self.all.clear();
        self.all.extend([End::default(); 2]);
        self.of_slot.clear();
        self.of_slot.resize(awake, Ends::WORLD);
        self.rockings.clear();
        self.rockings.extend([0; 2]);
    }

    /// Counts one more joint on a body, and gives its place.
    #[inline]
    pub fn add(&mut self, proxy: Option<ProxyId>, slot: Option<u32>) -> u32 {
        let mut place = slot.map_or(Ends::WORLD, |slot| self.of_slot[slot as usize]);
        if place == Ends::WORLD && proxy.is_some() {
            place = self.all.len() as u32;
            self.all.push(End { proxy, slot, ..End::default() });
            self.rockings.push(0);
            slot.into_iter().for_each(|slot| self.of_slot[slot as usize] = place);
        }
        self.all[place as usize].joints += 1;
        place
    }

    /// Has one followed in Q32.32, and gives its place among the sides.
    pub fn widen(
        &mut self,
        end: u32,
        index: &Index,
        awake: &[Motion],
        sides: &mut Vec<Side>,
    ) -> u32 {
        let End { proxy, side, .. } = &mut self.all[end as usize];
        *side.get_or_insert_with(|| {
            sides.push(proxy.map(|proxy| Side::new(index, proxy, awake)).unwrap_or_default());
            sides.len() as u32 - 1
        })
    }

    /// Widens those that do not fit the lanes, and lists the rest.
    pub fn sort(&mut self, index: &Index, awake: &[Motion], sides: &mut Vec<Side>) {
        self.in_lanes.clear();
        for end in 0..self.all.len() as u32 {
            let End { proxy: Some(proxy), slot: Some(slot), side: None, .. } =
                self.all[end as usize]
            else {
                continue;
            };
            match index[proxy].traits.inertia.euler.is_some()
                && awake[slot as usize].spin.length_bound() <= FASTEST_SPIN
            {
                true => self.in_lanes.push(end),
                false => _ = self.widen(end, index, awake, sides),
            }
        }
        self.in_lanes.resize(self.in_lanes.len().next_multiple_of(WIDTH), Ends::SPARE);
    }

    #[inline]
    pub fn row_of(&self, end: u32) -> u32 {
        self.all[end as usize].row
    }

    /// A body with one joint cannot rock without moving its whole mass. A plan's leverage is for a usual substep.
    #[inline]
    pub fn leverage(&self, end: u32, leverage: Fx) -> Fx {
        match self.all[end as usize].joints {
            0 | 1 => Fx::ZERO,
            _ if self.is_fine => leverage / Pace::Fine as i32,
            _ => leverage,
        }
    }

    /// Adds to (ωh)² for the rocking that its joints' pull would give a body, at a substep h.
    ///
    /// A small bead in a taut chain would rock faster than substeps can follow, and fly apart. So where
    /// this passes 1, the body is given just enough implicit damping to rock at a radian a substep.
    #[inline]
    pub fn rock(&mut self, end: u32, by: i32) {
        let rocking = &mut self.rockings[end as usize];
        *rocking = rocking.saturating_add(by);
    }

    /// Steadies the sides by their rocking. Given the bodies, it damps their spin as well.
    pub fn steady_sides(&mut self, sides: &mut [Side], mut bodies: Option<&mut Bodies>) {
        if sides.is_empty() {
            return;
        }
        for (end, rocking) in self.all.iter().zip(&mut self.rockings) {
            if let Some(side) = end.side {
                sides[side as usize]
                    .steady(to_fx(std::mem::take(rocking), ROCKING_BITS), bodies.as_deref_mut());
            }
        }
    }

    /// Ties them to their rows, once the bodies are loaded.
    pub fn attach(&mut self, index: &Index, bodies: &Bodies, sides: &mut [Side]) {
        [&mut self.postures, &mut self.inertias, &mut self.traits].into_iter().for_each(Vec::clear);
        self.inertias.resize(self.all.len(), Pack::default());
        for end in &mut self.all {
            end.row = end.slot.map_or(STILL, |slot| bodies.row_of(slot));
            end.side.into_iter().for_each(|side| sides[side as usize].row = end.row);
            let proxy = end.proxy.map(|proxy| &index[proxy]);
            let Turn([x, y, z, w]) = proxy.map_or(Turn([0, 0, 0, UNIT]), |proxy| proxy.frame.turn);
            self.postures.push(Pack([x, y, z, w, 0, 0, 0, 0]));
            self.traits.push(proxy.map_or_else(Pack::default, |proxy| {
                let (inertia, scale) =
                    (&proxy.traits.inertia, bodies.fixed.scales[end.row as usize]);
                let InverseInertia { rows, missing_bits } = inertia.inverse;
                let I3([x, y, z]) =
                    inertia.euler.filter(|_| proxy.traits.gyroscopic).unwrap_or_default();
                Pack([
                    rows[0][0],
                    rows[1][1],
                    rows[2][2],
                    missing_bits as i32,
                    x,
                    y,
                    z,
                    scale.into(),
                ])
            }));
        }
    }

    /// Lets the lanes read the dynamic bodies that are followed in Q32.32.
    pub fn show_sides(&mut self, sides: &[Side], substep_rate: i32) {
        if sides.is_empty() {
            return;
        }
        for (place, end) in self.all.iter().enumerate().filter(|(_, end)| end.slot.is_some()) {
            let Some(side) = end.side.map(|side| &sides[side as usize]) else { continue };
            let step = (side.spin / substep_rate).map(|c| c.clamp(-Fx::ONE, Fx::ONE));
            let (Turn([x, y, z, w]), I3([u, v, t])) =
                (Turn::from_fx(side.rotation), I3::from_fx(step, 29));
            self.postures[place] = Pack([x, y, z, w, u, v, t, 0]);
            let missing_bits = self.traits[place].0[3] as u32;
            let rows = side
                .inverse_inertia
                .rows
                .map(|row| I3::from_fx(row, InverseInertia::BITS - missing_bits));
            self.inertias[place] = InverseInertia { rows, missing_bits }.to_pack();
        }
    }

    /// Steadies those that are in lanes and works out their inertias, after taking them through a
    /// substep if they have `moved`.
    #[inline(always)]
    pub fn follow<L: Lanes>(&mut self, moved: bool, bodies: &mut Bodies, constants: &Constants) {
        let rate = Fx::from(constants.substep_rate);
        let substep =
            Q::<L, 35>::from_bits(((1_i64 << 35) / i64::from(constants.substep_rate)) as i32);
        let least_tumble = Q::splat(LEAST_TUMBLE / rate);
        for ends in self.in_lanes.as_chunks::<WIDTH>().0 {
            let (mut rows, mut rockings, mut units) =
                ([STILL; WIDTH], Pack::default(), Pack::default());
            for (lane, &end) in ends.iter().enumerate() {
                rows[lane] = self.all[end as usize].row;
                rockings.0[lane] = std::mem::take(&mut self.rockings[end as usize]);
                units.0[lane] = UNIT >> self.traits[end as usize].0[7];
            }
            let (traits, unit) = (gather::<L>(&self.traits, ends), Q::<L, 30>(L::load(&units)));
            let mut turn = Q4::from_columns(&gather::<L>(&self.postures, ends), 0);
            let mut motion = Twist::<L, SPEED_BITS>::gather(&bodies.velocities, &rows);

            // A radian a substep, at each lane's scale. A blow may give more, and is followed at that.
            let radian: Q<L, SPEED_BITS> = (Q::<L, SPEED_BITS>::splat(rate) * unit).round();
            let (V3([x, y, z]), scale) = (motion.angular.within(radian), traits[7]);
            let mut step = V3::<L, 29>([
                (x * substep).round_raised(scale),
                (y * substep).round_raised(scale),
                (z * substep).round_raised(scale),
            ]);
            let mut basis = turn.basis();
            if moved {
                let euler = V3::<L, 30>::from_columns(&traits, 4);
                let tumbles = euler.largest().is_positive()
                    & least_tumble.below(step.length_bound())
                    & step.largest().below(Q::splat(fx!(0.5)));
                let own = step.along(basis);
                let middle = midpoint(own, euler, tumbles);
                turn = turn.times(Q4::from_rotation_vector(middle)).steadied();
                basis = turn.basis();
                let change = (V3::combine(basis, (middle + (middle - own)).0) - step).only(tumbles);
                motion.angular += change.times(radian);
                step += change;
            }

            let rocking = Q::<L, ROCKING_BITS>(L::load(&rockings));
            let kept = Q::one().below(rocking).select(reciprocal(rocking), Q::one());
            if moved {
                (motion.angular, step) = (motion.angular.times(kept), step.times(kept));
                motion.scatter(&mut bodies.velocities, &rows);
            }
            let ([x, y, z, w], V3([u, v, t])) = (turn.0, step);
            scatter([x.0, y.0, z.0, w.0, u.0, v.0, t.0, L::splat(0)], &mut self.postures, ends);
            let own = V3::<L, { InverseInertia::BITS }>::from_columns(&traits, 0).times(kept);
            scatter(turned(own, basis, traits[3]), &mut self.inertias, ends);
        }
    }

    /// Gives each body the rotation that its joints saw.
    pub fn give_strides(&self, sides: &[Side], bodies: &Bodies, strides: &mut [Option<Stride>]) {
        for (end, &Pack([x, y, z, w, ..])) in self.all.iter().zip(&self.postures) {
            let Some(slot) = end.slot else { continue };
            let rotation =
                end.side.map_or(Turn([x, y, z, w]).to_fx(), |side| sides[side as usize].rotation);
            let (travel, turn) = bodies.stride(end.row);
            strides[slot as usize] = Some(Stride { travel, turn, rotation, own_spin: None });
        }
    }
}

/// A substep's turn at its middle, by the implicit midpoint rule on Euler's equations.
#[inline(always)]
fn midpoint<L: Lanes>(first: V3<L, 29>, euler: V3<L, 30>, tumbles: Mask<L>) -> V3<L, 29> {
    let mut middle = first;
    if tumbles.any() {
        // The rule turns by 2 atan(θ/2), so it is given a little more time in which to turn by θ.
        let extra = (first.dot(first).round::<29>() * Q::<L, 30>::splat(fx!(0.0416666667))).round();
        let V3([a, b, c]) = euler.only(tumbles).times::<30, 30>(Q::splat(fx!(0.5)) + extra);
        for _ in 0..4 {
            let V3([x, y, z]) = middle;
            let (yz, zx, xy) =
                ((y * z).round::<29>(), (z * x).round::<29>(), (x * y).round::<29>());
            middle = first + V3([(a * yz).round(), (b * zx).round(), (c * xy).round()]);
        }
    }
    middle
}

/// The columns of a diagonal matrix turned to a basis, as [`InverseInertia::to_pack`] has them.
#[inline(always)]
fn turned<L: Lanes>(
    V3(diagonal): V3<L, 28>,
    [x, y, z]: [V3<L, 30>; 3],
    missing_bits: L,
) -> [L; WIDTH] {
    let scaled: [V3<L, 28>; 3] = [x.times(diagonal[0]), y.times(diagonal[1]), z.times(diagonal[2])];
    let V3::<L, 28>([xx, xy, xz]) = V3::combine(scaled, [x.0[0], y.0[0], z.0[0]]);
    let V3::<L, 28>([_, yy, yz]) = V3::combine(scaled, [x.0[1], y.0[1], z.0[1]]);
    let V3::<L, 28>([_, _, zz]) = V3::combine(scaled, [x.0[2], y.0[2], z.0[2]]);
    [xx.0, xy.0, xz.0, yy.0, yz.0, zz.0, missing_bits, L::splat(0)]
}
