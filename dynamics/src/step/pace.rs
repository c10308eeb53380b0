//! Each island's pace: how many substeps it takes. Islands of one pace are solved together, and the rest are set aside.

use super::blows::{self, Joined};
use super::whirl::Asked;
use super::{JointLink, Link, Scratch};
use crate::World;
use crate::crew::BODIES_FOR_THREADS;
use crate::joint::Strain;
use crate::solver::{MAX_IMPULSE, Pace};
use ninepin_fixed::Vec3;
use ninepin_fixed::narrow::Each;

/// An island with more joints than this takes no more substeps only to lose less energy.
const MOST_JOINTS_TO_SPARE: u32 = 128;

#[derive(Debug, Default)]
pub(super) struct Aside {
    links: Shelf<Link>,
    joints: Shelf<JointLink>,
    strains: Shelf<Strain>,
    /// One for each joint.
    requests: Vec<Request>,
    /// For each awake body, what it needs, its count of constraints, and its island's pace.
    needs: Vec<Need>,
    degrees: Vec<u8>,
    paces: Vec<Pace>,
    /// The bodies that have a calm joint.
    calm: Vec<u32>,
}

/// All that choosing paces reads of a joint. It is small, so the passes over these stay in the cache.
#[derive(Clone, Copy, Debug, Default)]
struct Request {
    /// As [`JointLink::slots`] gives them.
    slots: (Option<u32>, u32),
    asked: Asked,
    closing: Option<Pace>,
    has_cone: bool,
    joined: Joined,
}

/// One list of constraints, while only those of one pace are solved.
#[derive(Debug)]
struct Shelf<T> {
    items: Vec<T>,
    paces: Vec<Pace>,
    /// The pace of them all, if they have one. Then they need no copying.
    only: Option<Pace>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Shelf { items: Vec::new(), paces: Vec::new(), only: None }
    }
}

impl<T: Clone> Shelf<T> {
    /// `pace_of` is given the list and a place in it.
    fn fill(&mut self, list: &mut Vec<T>, pace_of: impl Fn(&[T], usize) -> Pace) {
        self.paces.clear();
        self.paces.extend((0..list.len()).map(|k| pace_of(list, k)));
        self.only =
            self.paces.first().copied().filter(|&first| self.paces.iter().all(|&it| it == first));
        std::mem::swap(&mut self.items, list);
    }

    fn due(&mut self, pace: Pace) -> impl Iterator<Item = &mut T> {
        let count = if self.only.is_some() { 0 } else { self.paces.len() };
        let both = self.items.iter_mut().zip(&self.paces).take(count);
        both.filter(move |it| *it.1 == pace).map(|it| it.0)
    }

    fn lend(&mut self, list: &mut Vec<T>, pace: Pace) {
        if self.only == Some(pace) {
            std::mem::swap(&mut self.items, list);
        }
        list.extend(self.due(pace).map(|item| item.clone()));
    }

    fn take_back(&mut self, list: &mut Vec<T>, pace: Pace) {
        if self.only == Some(pace) {
            std::mem::swap(&mut self.items, list);
        }
        self.due(pace).zip(list.drain(..)).for_each(|(old, new)| *old = new);
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Need {
    /// As [`super::whirl::Asked`] has them. The more ways an island has to lose energy, the earlier one will do.
    paces: [Pace; 3],
    /// For a net, the pace that keeps it closed, and the least that follows its joints.
    closing: Option<Pace>,
    least: Option<Pace>,
    joints: u32,
    has_cone: bool,
    touches: bool,
}

impl Need {
    #[inline]
    fn add(&mut self, other: Need) {
        *self = Need {
            paces: [0, 1, 2].each(|k| self.paces[k].max(other.paces[k])),
            closing: self.closing.max(other.closing),
            least: self.least.max(other.least),
            joints: self.joints + other.joints,
            has_cone: self.has_cone || other.has_cone,
            touches: self.touches || other.touches,
        };
    }

    fn pace(&self) -> Pace {
        let ways_to_lose = usize::from(self.has_cone) + usize::from(self.touches);
        let own = self.paces[if self.joints > MOST_JOINTS_TO_SPARE { 0 } else { 2 - ways_to_lose }];
        match self.closing.zip(self.least) {
            Some((closing, least)) if own == Pace::USUAL && !self.touches => closing.max(least),
            Some((closing, _)) => closing.max(own),
            None => own,
        }
    }
}

impl World {
    pub(super) fn solve(&mut self) {
        self.scratch.strides.clear();
        self.scratch.strides.resize(self.state.awake.len(), None);
        if !self.find_paces() {
            return self.solve_at(Pace::USUAL);
        }
        let Scratch { links, joints, aside, .. } = &mut *self.scratch;
        let pace_of = |(_, slot): (Option<u32>, u32)| aside.paces[slot as usize];
        aside.links.fill(links, |links, k| pace_of(links[k].slots));
        aside.joints.fill(joints, |_, k| pace_of(aside.requests[k].slots));
        aside.strains.fill(self.state.strains.write(), |_, k| {
            aside.joints.paces.get(k).copied().unwrap_or_default()
        });
        for pace in Pace::all() {
            let Scratch { links, joints, aside, .. } = &mut *self.scratch;
            aside.links.lend(links, pace);
            aside.joints.lend(joints, pace);
            aside.strains.lend(self.state.strains.write(), pace);
            // A contact's impulses are kept as of a usual substep, so an island can change its pace on any tick.
            let times = 1 << pace.doublings().max(0);
            self.scale_impulses(|impulse| impulse / times);
            self.solve_at(pace);
            self.scale_impulses(|impulse| {
                impulse.saturating_mul(times).clamp(-MAX_IMPULSE, MAX_IMPULSE)
            });

            let Scratch { links, joints, aside, .. } = &mut *self.scratch;
            aside.links.take_back(links, pace);
            aside.joints.take_back(joints, pace);
            aside.strains.take_back(self.state.strains.write(), pace);
        }
        let Scratch { links, joints, aside, .. } = &mut *self.scratch;
        std::mem::swap(links, &mut aside.links.items);
        std::mem::swap(joints, &mut aside.joints.items);
        std::mem::swap(self.state.strains.write(), &mut aside.strains.items);
    }

    /// Finds the islands, and tells whether any may have another pace than the usual one.
    fn find_paces(&mut self) -> bool {
        self.ask_joints();
        self.list_needs();
        let count = self.state.awake.len();
        let Scratch { links, islands, aside, .. } = &mut *self.scratch;
        let Aside { requests, needs, degrees, paces, calm, .. } = aside;
        if links.is_empty() && requests.is_empty() {
            return false;
        }
        let pairs =
            || links.iter().map(|link| link.slots).chain(requests.iter().map(|it| it.slots));
        islands.build(count, pairs().filter_map(|(a, b)| Some((a?, b))));
        if needs.is_empty() && calm.is_empty() {
            return false;
        }
        paces.clear();
        if !needs.is_empty() {
            for &Request { slots, has_cone, .. } in requests.iter() {
                needs[slots.1 as usize].add(Need { joints: 1, has_cone, ..Need::default() });
            }
            links.iter().for_each(|link| needs[link.slots.1 as usize].touches = true);
            for slot in (0..count).filter(|&slot| islands.of(slot) != slot) {
                let own = needs[slot];
                needs[islands.of(slot)].add(own);
            }
            paces.extend((0..count).map(|slot| needs[islands.of(slot)].pace()));
        }
        paces.resize(count, Pace::USUAL);
        degrees.clear();
        degrees.resize(count, 0);
        for (a, b) in pairs().take_while(|_| !calm.is_empty()) {
            for slot in a.into_iter().chain([b]) {
                degrees[slot as usize] = degrees[slot as usize].saturating_add(1);
            }
        }
        for slot in calm.iter().map(|&slot| slot as usize) {
            if degrees[slot] == 1 && paces[slot] == Pace::USUAL {
                paces[slot] = Pace::HALF;
            }
        }
        paces.iter().any(|&pace| pace != Pace::USUAL)
    }

    fn ask_joints(&mut self) {
        let Scratch { joints, aside: Aside { requests, .. }, .. } = &mut *self.scratch;
        requests.resize(joints.len(), Request::default());
        if joints.is_empty() {
            return;
        }
        let (index, awake) = (&*self.index, &*self.state.awake);
        let ask = |joint: &JointLink, strain: &mut Strain| {
            let motions = [0, 1].each(|k| {
                let kinematic = || {
                    joint.proxies[k].map(|it| &index[it]).filter(|it| it.awake).map(|it| it.slot)
                };
                let motion = joint.slots[k].or_else(kinematic).map(|slot| &awake[slot as usize]);
                motion.map_or((Vec3::ZERO, Vec3::ZERO), |it| (it.velocity, it.spin))
            });
            Request {
                slots: joint.slots(),
                asked: joint.whirl.ask(motions, strain),
                closing: strain.closing.pace(),
                has_cone: joint.whirl.has_cone,
                joined: Joined::by(joint),
            }
        };
        let crew = self.crew.for_work(joints.len(), BODIES_FOR_THREADS);
        let length = crew.run_length(joints.len());
        let runs = joints.chunks(length).zip(self.state.strains.write().chunks_mut(length));
        crew.lead(|| {
            crew.each(runs.zip(requests.chunks_mut(length)), |((joints, strains), requests)| {
                for ((joint, strain), request) in joints.iter().zip(strains).zip(requests) {
                    *request = ask(joint, strain);
                }
            });
        });
    }

    /// It leaves no needs if there is no net, and nothing asks for more than the usual pace. It also notes what each body is joined to.
    fn list_needs(&mut self) {
        let (index, awake) = (&*self.index, &*self.state.awake);
        let Scratch { links, joined, aside: Aside { requests, needs, calm, .. }, .. } =
            &mut *self.scratch;
        needs.clear();
        needs.reserve(if requests.is_empty() { 0 } else { awake.len() });
        calm.clear();
        joined.clear();
        let mut ask = |slot: usize, need: Need| {
            needs.resize(awake.len(), Need::default());
            needs[slot].add(need);
        };
        for slot in (0..awake.len()).filter(|_| !index.fine.is_empty()) {
            if index[index.lined_up[slot]].traits.fine_steps {
                ask(slot, Need { paces: [Pace::FINE; 3], ..Need::default() });
            }
        }
        if requests.is_empty() {
            return;
        }
        joined.resize(awake.len(), Joined::Not);
        let has_a_net = requests.iter().any(|it| it.closing.is_some());
        for &Request { slots: (other, slot), asked, closing, joined: own, .. } in requests.iter() {
            if has_a_net || asked.paces != [Pace::USUAL; 3] {
                let least = Some(asked.least);
                ask(slot as usize, Need { paces: asked.paces, closing, least, ..Need::default() });
            }
            calm.extend(asked.is_calm.then_some(slot));
            for slot in other.into_iter().chain([slot]) {
                joined[slot as usize] = joined[slot as usize].max(own);
            }
        }
        for link in links.iter() {
            let pace = blows::pace_for(link, joined, &self.state, index);
            if pace > Pace::USUAL {
                ask(link.slots.1 as usize, Need { paces: [pace; 3], ..Need::default() });
            }
        }
    }

    fn scale_impulses(&mut self, scale: impl Fn(i32) -> i32) {
        for link in self.scratch.links.iter().filter(|_| scale(2) != 2) {
            let warm = &mut self.state.contacts.write()[link.contact as usize].warm;
            let impulses = warm.pushes.iter_mut().chain(&mut warm.frictions).chain(&mut warm.rolls);
            impulses.for_each(|impulse| *impulse = scale(*impulse));
        }
    }
}
