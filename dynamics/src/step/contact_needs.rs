//! The effort that each island's contacts need: the pace that makes them [stiff](super::stiffness) enough, and the
//! [slices](super::slices) that keep them fresh.
//!
//! An island serves its neediest contact as far as it can afford to, so the cost of one coin or one spinning top is bounded
//! whatever it touches. A larger one takes only the pace that its contacts need on average, which costs in proportion to their number.

use super::blows::Joined;
use super::pace::Effort;
use super::slices::{Care, Slicing, Stirring, slices_for};
use super::stiffness::{self, Blow, Extent, HOPELESS};
use super::{ActiveContact, Islands};
use crate::clock::{Clock, TimeStep};
use crate::contact::{Contact, Couple};
use crate::index::Index;
use crate::snapshot::State;
use crate::solver::Pace;
use crate::tuning::{MOST_SLICES, SLICES_TO_SPARE, SUBSTEPS_TO_SPARE};
use ninepin_fixed::narrow::project;
use ninepin_fixed::{Fx, Vec3, fx};

/// The most that an island's contacts may give on average, as a share of their bodies' thickness. The second is for a mean that is
/// weighted by strain, since in a heap a few chains of contacts bear most of the load.
const MOST_MEAN_STRAINS: [Fx; 2] = [fx!(0.015), fx!(0.02)];
/// The most that a ragdoll's contact with the ground may give. A foot that sank to its middle would be pushed out under a mesh.
const MOST_STRAIN_OF_FLESH: Fx = fx!(0.35);
/// An island keeps a doubling until it could bear this many times its loads without it. Softer contacts let a stack drop a
/// little, and that nearly doubles its loads for a moment.
const OVERSHOOT: Fx = fx!(2.5);
/// It then loses one doubling in this many sixtieths of a second.
const HASTE_TICKS: u8 = 16;
/// An island of more contacts than this can spare no substeps.
const LARGE: u32 = 2048;
/// A joint takes as long as this many contacts.
const CONTACTS_A_JOINT: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub state: &'a State,
    pub index: &'a Index,
    pub islands: &'a Islands,
    /// For each awake body, unless there are no joints.
    pub joined: &'a [Joined],
}

impl Scene<'_> {
    fn contact_of(&self, active: &ActiveContact) -> (Couple<'_>, &Contact) {
        let couple = Couple { a: &self.index[active.a], b: &self.index[active.b] };
        (couple, &self.state.contacts[active.contact as usize])
    }

    fn joined(&self, ActiveContact { slots: (a, b), .. }: &ActiveContact) -> [Joined; 2] {
        let of = |slot: Option<u32>| self.joined.get(slot? as usize).copied();
        [*a, Some(*b)].map(|slot| of(slot).unwrap_or_default())
    }
}

/// What is known of one island.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    /// As [`Care`] counts it.
    size: u32,
    contacts: u32,
    joints: u32,
    has_cone: bool,
    /// Whether any contact may pinch or is untried.
    is_unsure: bool,
    is_stirred: bool,
    haste: u8,
    worst_strain: u32,
    /// The sum of its contacts' strains, and of their squares.
    strains: [u64; 2],
    extent: Extent,
    is_in_doubt: bool,
    excess: Fx,
    slicing: Slicing,
}

impl Tally {
    /// How many contacts it has, or would have if its joints were contacts that took as long.
    fn weight(&self) -> u32 {
        self.contacts + self.joints * CONTACTS_A_JOINT
    }

    /// The finest pace that it can spare for its worst contact.
    fn affordable_pace(&self) -> Pace {
        let weight = u64::from(self.weight());
        let is_affordable = |pace: &Pace| {
            (pace.substeps() as u64).pow(2) * weight.pow(3) <= SUBSTEPS_TO_SPARE.pow(2)
        };
        let finer = Pace::all().filter(|&pace| pace > Pace::USUAL && self.weight() <= LARGE);
        finer.take_while(is_affordable).last().unwrap_or(Pace::USUAL)
    }

    fn affordable_slices(&self, time_step: TimeStep) -> i32 {
        time_step.share_of(((SLICES_TO_SPARE / self.weight()) as i32).min(MOST_SLICES))
    }

    /// A ragdoll is flesh, which gives, and it loses energy in any case. So its contacts with itself and the ground ask for little.
    /// So do those with a vehicle, which would otherwise ride up on it and drag it along at the finest pace.
    fn excuses(&self, scene: Scene, active: &ActiveContact) -> bool {
        let [a, b] = scene.joined(active).map(|it| it != Joined::Not);
        let is_a_vehicle = |proxy: crate::index::ProxyId| scene.index[proxy].traits.gear.is_some();
        self.has_cone
            && (b && (a || active.slots.0.is_none() || is_a_vehicle(active.a))
                || a && is_a_vehicle(active.b))
    }

    /// Brings its haste up to date, and raises an effort to what it needs.
    fn settle(&mut self, effort: &mut Effort, clock: Clock) {
        let ([sum, squares], as_fx) =
            (self.strains, |bits: u64| Fx::from_bits((bits as i64) << 16));
        let [plain, weighted] = [sum / u64::from(self.contacts), squares / sum.max(1)].map(as_fx);
        let typical = (plain / MOST_MEAN_STRAINS[0]).max(weighted / MOST_MEAN_STRAINS[1]);
        let typical = if self.has_cone { Fx::ZERO } else { typical };
        let haste_for = |worst: Fx, overshoot: Fx| {
            let pace = pace_for(worst * overshoot).min(self.affordable_pace());
            pace.max(pace_for(typical * overshoot)).doublings() as u8 * HASTE_TICKS
        };
        // A small pile's haste does not pass to a large island that it joins.
        let haste = self.haste.min(haste_for(HOPELESS, OVERSHOOT));
        let kept = haste.next_multiple_of(HASTE_TICKS).min(haste_for(self.excess, OVERSHOOT));
        self.haste =
            haste.saturating_sub(clock.sixtieths()).max(kept).max(haste_for(self.excess, Fx::ONE));
        effort.pace = effort.pace.max(Pace::doubled(self.haste.div_ceil(HASTE_TICKS).into()));

        let time_step = clock.time_step();
        let slices = self.slicing.count(&Care::of(self.size), effort.pace.substeps_in(time_step));
        let most = self.affordable_slices(time_step).ilog2();
        if slices > 0 {
            let doublings = (slices as u32).next_power_of_two().ilog2().min(most);
            let usual = Pace::USUAL.substeps_in(time_step);
            let pace = Pace::doubled(doublings.saturating_sub(usual.ilog2()));
            (effort.pace, effort.slices) = (effort.pace.max(pace), 1 << doublings);
        }
    }
}

/// The least pace at which contacts are this many times as stiff as usual.
fn pace_for(excess: Fx) -> Pace {
    let whole = (excess.min(HOPELESS) - Fx::ULP).floor().max(0) as u32;
    Pace::doubled((u32::BITS - whole.leading_zeros()).div_ceil(2))
}

/// Working memory.
#[derive(Debug, Default)]
pub(super) struct ContactNeeds {
    /// For each island that has a contact, its first body's slot and its tally. `places` has where each body's is.
    tallies: Vec<(u32, Tally)>,
    places: Vec<u32>,
    /// For each awake body, the hardest blow that is about to land on it.
    blows: Vec<Blow>,
}

const NO_TALLY: u32 = u32::MAX;
/// The same, for an island of several bodies.
const HAS_COMPANY: u32 = u32::MAX - 1;

impl ContactNeeds {
    /// Raises the effort of each island that needs it, at its first body, and gives its contacts their haste.
    /// `joints` gives the slot of a body on each joint, and whether that has a cone.
    pub fn raise(
        &mut self,
        scene: Scene,
        active_contacts: &mut [ActiveContact],
        joints: impl Iterator<Item = (u32, bool)>,
        efforts: &mut [Effort],
    ) {
        self.count(scene, active_contacts);
        if self.tallies.is_empty() {
            return;
        }
        for (slot, has_cone) in joints {
            if let Some((_, tally)) = self.tallies.get_mut(self.places[slot as usize] as usize) {
                (tally.joints, tally.has_cone) = (tally.joints + 1, tally.has_cone || has_cone);
            }
        }
        self.measure(scene);
        if self.tallies.iter().any(|it| it.1.is_in_doubt) {
            self.weigh_loads(scene, active_contacts);
            self.find_pinches(scene, active_contacts);
        }
        if self.tallies.iter().any(|it| it.1.is_stirred) {
            self.count_slices(scene, active_contacts);
        }
        let mut is_hasty = false;
        for (first, tally) in &mut self.tallies {
            let is_idle = !tally.is_in_doubt && !tally.is_stirred && tally.haste == 0;
            if !is_idle || tally.weight() > LARGE {
                is_hasty |= tally.haste > 0;
                tally.settle(&mut efforts[*first as usize], scene.state.clock);
                is_hasty |= tally.haste > 0;
            }
        }
        for active in active_contacts.iter_mut().take_while(|_| is_hasty) {
            active.burden.haste = self.tally_of(active).map_or(0, |tally| tally.haste);
        }
    }

    fn tally_of(&mut self, active: &ActiveContact) -> Option<&mut Tally> {
        Some(&mut self.tallies.get_mut(self.places[active.slots.1 as usize] as usize)?.1)
    }

    /// A body that lies alone and at ease, as most props do, gets no tally.
    fn count(&mut self, scene: Scene, active_contacts: &[ActiveContact]) {
        let (ContactNeeds { tallies, places, .. }, Scene { state, index, islands, .. }) =
            (self, scene);
        tallies.clear();
        places.clear();
        places.resize(state.awake.len(), NO_TALLY);
        for slot in (0..places.len()).filter(|&slot| islands.of(slot) != slot) {
            places[islands.of(slot)] = HAS_COMPANY;
        }
        for &ActiveContact { slots, burden, stirring, b, .. } in active_contacts {
            let first = islands.of(slots.1 as usize);
            let is_at_ease = || stirring == Stirring::default() && burden.is_easy_alone(&index[b]);
            if places[first] == NO_TALLY && is_at_ease() {
                continue;
            }
            if places[first] >= HAS_COMPANY {
                places[first] = tallies.len() as u32;
                tallies.push((first as u32, Tally::default()));
            }
            let tally = &mut tallies[places[first] as usize].1;
            tally.contacts += 1;
            let strain = u64::from(burden.lasting_strain().min(1 << 20));
            tally.strains = [tally.strains[0] + strain, tally.strains[1] + strain * strain];
            tally.worst_strain = tally.worst_strain.max(burden.strain);
            tally.is_unsure |= burden.may_pinch || burden.is_untried;
            tally.is_stirred |= stirring != Stirring::default();
            tally.haste = tally.haste.max(burden.haste);
        }
        (0..places.len()).for_each(|slot| places[slot] = places[islands.of(slot)]);
    }

    /// Finds the extent of each island that can afford a finer pace, and whether it may need one.
    fn measure(&mut self, Scene { state, index, .. }: Scene) {
        let split = |gravity: Vec3| (gravity.normalized().unwrap_or_default(), gravity.length());
        let (everywhere, body) = (split(state.gravity), |slot: usize| &index[index.lined_up[slot]]);
        for (first, tally) in &mut self.tallies {
            let here = || split(state.gravity_at(body(*first as usize).frame.centre));
            tally.extent = Extent::under(if state.zones.is_empty() { everywhere } else { here() });
            tally.is_in_doubt = tally.weight() <= LARGE;
        }
        for (slot, &place) in self.places.iter().enumerate() {
            let Some((first, tally)) = self.tallies.get_mut(place as usize) else { continue };
            if tally.is_in_doubt {
                tally.size += Care::size_of(&body(slot).traits);
                tally.extent.add(body(slot), body(*first as usize));
            } else {
                tally.size = u32::MAX >> 8;
            }
        }
        for (_, tally) in self.tallies.iter_mut().filter(|it| it.1.is_in_doubt) {
            let strain = stiffness::strain_of(tally.worst_strain);
            let strain = if tally.haste > 0 { strain * OVERSHOOT } else { strain };
            tally.is_in_doubt = tally.is_unsure || tally.extent.is_in_doubt(strain);
        }
    }

    /// Finds each island's excess from its loads, and the blows that may pinch.
    fn weigh_loads(&mut self, scene: Scene, active_contacts: &[ActiveContact]) {
        self.blows.clear();
        for active in active_contacts {
            let Some(tally) = self.tally_of(active) else { continue };
            if !tally.is_in_doubt {
                continue;
            }
            if tally.excuses(scene, active) {
                let strain = stiffness::strain_of(active.burden.strain);
                if active.slots.0.is_none() {
                    tally.excess = tally.excess.max(strain / MOST_STRAIN_OF_FLESH);
                }
                continue;
            }
            let ((couple, contact), extent) = (scene.contact_of(active), &tally.extent);
            if contact.warm.give > 0 {
                tally.excess = tally.excess.max(stiffness::excess_of_load(couple, contact, extent));
            } else if active.burden.is_untried && (active.slots.0.is_some() || tally.joints > 0) {
                tally.excess = tally.excess.max(stiffness::excess_untried(couple, contact, extent));
            } else if active.burden.may_pinch
                && let Some((slot, blow)) =
                    stiffness::blow(couple, (contact, &active.drift), extent)
            {
                // A joint is behind a ram or a foot, but a wheel has its suspension.
                let struck = &scene.index[scene.index.lined_up[slot as usize]].traits;
                let is_wheel = active.slots.0.is_none() && struck.is_round;
                if scene.joined.get(slot as usize) > Some(&Joined::Not)
                    && !is_wheel
                    && !tally.has_cone
                {
                    tally.excess = tally.excess.max(blow.excess);
                }
                self.blows.resize(self.places.len(), Default::default());
                if blow.excess > self.blows[slot as usize].excess {
                    self.blows[slot as usize] = blow;
                }
            }
        }
    }

    /// A blow on a body that has something behind it needs a finer pace, and is an impact.
    fn find_pinches(&mut self, scene: Scene, active_contacts: &[ActiveContact]) {
        for active in
            &active_contacts[..if self.blows.is_empty() { 0 } else { active_contacts.len() }]
        {
            let sides = active.slots.0.map(|a| (a, 1)).into_iter().chain([(active.slots.1, -1)]);
            for (slot, sign) in sides {
                let (Blow { by, way, excess, is_hard }, (couple, contact)) =
                    (self.blows[slot as usize], scene.contact_of(active));
                let normal = || couple.a.frame.basis.turn(contact.normal.0);
                let is_firm = contact.warm.give > 0 || contact.mix.bounce == 0;
                if (is_hard || excess > Fx::ONE)
                    && is_firm
                    && !contact.ids().contains(&by)
                    && project(normal(), way) * sign > fx!(0.5)
                {
                    let Some(tally) = self.tally_of(active) else { continue };
                    tally.excess = tally.excess.max(excess);
                    tally.slicing.slices |=
                        i32::from(is_hard && tally.joints == 0 && Care::of(tally.size).is_close);
                }
            }
        }
    }

    fn count_slices(&mut self, scene: Scene, active_contacts: &[ActiveContact]) {
        for active in active_contacts.iter().filter(|active| active.stirring != Stirring::default())
        {
            let (Some(tally), joined) = (self.tally_of(active), scene.joined(active)) else {
                continue;
            };
            let can_slice = tally.weight() * 2 <= SLICES_TO_SPARE;
            let may_turn = active.stirring.may_turn && can_slice && !tally.excuses(scene, active);
            let may_bounce = active.stirring.bounce() > Fx::ZERO;
            if may_turn || may_bounce && (can_slice || tally.slicing.slices == 0) {
                let ((couple, contact), (down, gravity)) =
                    (scene.contact_of(active), tally.extent.down);
                let (mut stirring, island) =
                    (active.stirring, (down * gravity, &Care::of(tally.size)));
                stirring.may_turn = may_turn;
                tally.slicing.add(slices_for(
                    couple,
                    (contact, &active.drift),
                    stirring,
                    joined,
                    island,
                ));
            }
        }
    }
}
