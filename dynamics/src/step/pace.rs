//! Each island's effort: how many substeps and slices it takes. Islands of one effort are solved together, and the rest are set aside.

use super::blows::{self, Joined};
use super::contact_needs::{ContactNeeds, Scene};
use super::whirl::{Asked, keep_usual_pace};
use super::{ActiveContact, ActiveJoint, Scratch};
use crate::World;
use crate::crew::BODIES_FOR_THREADS;
use crate::joint::Strain;
use crate::solver::{MAX_IMPULSE, Pace, Problem};
use ninepin_fixed::Vec3;
use ninepin_fixed::narrow::Each;

/// An island with more joints than this takes no more substeps only to lose less energy.
const MOST_JOINTS_TO_SPARE: u32 = 128;

/// Fewer contacts than this, or a third as many joints, are solved sooner than a thread wakes.
const CONTACTS_FOR_THREADS: usize = 600;

/// How much work an island takes in a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Effort {
    pub pace: Pace,
    /// The pace that its joints ask for. Their springs are as stiff as that makes them, since one that was stretched would
    /// fling its load if a contact's need made it stiffer.
    pub joints_pace: Pace,
    /// How many [slices](super::slices) those substeps are shared among. With none, it has no impacts either.
    pub slices: i32,
}

impl Effort {
    fn of_joints(pace: Pace) -> Effort {
        Effort { pace, joints_pace: pace, slices: 0 }
    }
}

#[derive(Debug, Default)]
pub(super) struct Aside {
    active_contacts: Shelf<ActiveContact>,
    joints: Shelf<ActiveJoint>,
    strains: Shelf<Strain>,
    /// One for each joint.
    requests: Vec<Request>,
    /// For each awake body, what it needs, its count of constraints, and its island's effort.
    needs: Vec<Need>,
    degrees: Vec<u8>,
    efforts: Vec<Effort>,
    /// The bodies that have a calm joint.
    calm: Vec<u32>,
    contact_needs: ContactNeeds,
}

impl Aside {
    /// That of a body with a contact, in the last solve.
    pub fn pace_of(&self, slot: usize) -> Pace {
        self.efforts[slot].pace
    }

    /// The least effort that any constraint has, of those over `done`.
    fn effort_after(&self, done: Option<Effort>) -> Option<Effort> {
        let all = self.active_contacts.efforts.iter().chain(&self.joints.efforts);
        all.copied().filter(|&effort| Some(effort) > done).min()
    }
}

/// All that choosing paces reads of a joint. It is small, so the passes over these stay in the cache.
#[derive(Clone, Copy, Debug, Default)]
struct Request {
    /// As [`ActiveJoint::slots`] gives them.
    slots: (Option<u32>, u32),
    asked: Asked,
    closing: Option<Pace>,
    has_cone: bool,
    joined: Joined,
}

/// One list of constraints, while only those of one effort are solved.
#[derive(Debug)]
struct Shelf<T> {
    items: Vec<T>,
    efforts: Vec<Effort>,
    /// The effort of them all, if they have one. Then they need no copying.
    only: Option<Effort>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Shelf { items: Vec::new(), efforts: Vec::new(), only: None }
    }
}

impl<T: Clone> Shelf<T> {
    /// `effort_of` is given the list and a place in it.
    fn fill(&mut self, list: &mut Vec<T>, effort_of: impl Fn(&[T], usize) -> Effort) {
        self.efforts.clear();
        self.efforts.extend((0..list.len()).map(|k| effort_of(list, k)));
        self.only = self
            .efforts
            .first()
            .copied()
            .filter(|&first| self.efforts.iter().all(|&it| it == first));
        std::mem::swap(&mut self.items, list);
    }

    fn due(&mut self, effort: Effort) -> impl Iterator<Item = &mut T> {
        let count = if self.only.is_some() { 0 } else { self.efforts.len() };
        let both = self.items.iter_mut().zip(&self.efforts).take(count);
        both.filter(move |it| *it.1 == effort).map(|it| it.0)
    }

    fn lend(&mut self, list: &mut Vec<T>, effort: Effort) {
        if self.only == Some(effort) {
            std::mem::swap(&mut self.items, list);
        }
        list.extend(self.due(effort).map(|item| item.clone()));
    }

    fn take_back(&mut self, list: &mut Vec<T>, effort: Effort) {
        if self.only == Some(effort) {
            std::mem::swap(&mut self.items, list);
        }
        self.due(effort).zip(list.drain(..)).for_each(|(old, new)| *old = new);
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
        self.scratch.deltas.clear();
        self.scratch.deltas.resize(self.state.awake.len(), None);
        self.scratch.sliced_pairs.clear();
        if !self.find_efforts() {
            return self.solve_with(Effort::default());
        }
        let Scratch { active_contacts, joints, aside, .. } = &mut *self.scratch;
        let effort_of = |(_, slot): (Option<u32>, u32)| aside.efforts[slot as usize];
        aside
            .active_contacts
            .fill(active_contacts, |active_contacts, k| effort_of(active_contacts[k].slots));
        aside.joints.fill(joints, |_, k| effort_of(aside.requests[k].slots));
        aside.strains.fill(self.state.strains.write(), |_, k| {
            aside.joints.efforts.get(k).copied().unwrap_or_default()
        });
        let mut done = None;
        while let Some(effort) = self.scratch.aside.effort_after(done) {
            let Scratch { active_contacts, joints, aside, .. } = &mut *self.scratch;
            aside.active_contacts.lend(active_contacts, effort);
            aside.joints.lend(joints, effort);
            aside.strains.lend(self.state.strains.write(), effort);
            if effort.slices > 0 {
                self.step_in_slices(effort)
            } else {
                self.solve_with(effort)
            }

            let Scratch { active_contacts, joints, aside, .. } = &mut *self.scratch;
            aside.active_contacts.take_back(active_contacts, effort);
            aside.joints.take_back(joints, effort);
            aside.strains.take_back(self.state.strains.write(), effort);
            done = Some(effort);
        }
        let Scratch { active_contacts, joints, aside, .. } = &mut *self.scratch;
        std::mem::swap(active_contacts, &mut aside.active_contacts.items);
        std::mem::swap(joints, &mut aside.joints.items);
        std::mem::swap(self.state.strains.write(), &mut aside.strains.items);
    }

    /// Runs the solver on the scratch's active contacts and joints, for a tick or for one slice.
    pub(super) fn solve_with(&mut self, Effort { pace, joints_pace, slices }: Effort) {
        // A contact's impulses are kept as of a usual substep, so an island can change its pace on any tick.
        let times = 1 << pace.doublings().max(0);
        self.scale_impulses(|impulse| impulse / times);
        let Scratch { active_contacts, overrides, joints, deltas, islands, solver, .. } =
            &mut *self.scratch;
        if !active_contacts.is_empty() || !joints.is_empty() {
            let crew =
                self.crew.for_work(active_contacts.len() + 3 * joints.len(), CONTACTS_FOR_THREADS);
            let (state, index, slices) = (&mut self.state, &*self.index, slices.max(1));
            let problem = Problem {
                state,
                index,
                active_contacts,
                overrides,
                joints,
                pace,
                joints_pace,
                slices,
            };
            crew.lead(|| solver.solve((self.simd, crew), problem, islands, deltas));
        }
        self.scale_impulses(|it| it.saturating_mul(times).clamp(-MAX_IMPULSE, MAX_IMPULSE));
    }

    /// Finds the islands, and tells whether any may have another effort than the usual one.
    fn find_efforts(&mut self) -> bool {
        self.ask_joints();
        self.list_needs();
        let count = self.state.awake.len();
        let Scratch { active_contacts, islands, aside, joined, .. } = &mut *self.scratch;
        let Aside { requests, needs, degrees, efforts, calm, contact_needs, .. } = aside;
        if active_contacts.is_empty() && requests.is_empty() {
            return false;
        }
        let pairs = || {
            active_contacts
                .iter()
                .map(|active| active.slots)
                .chain(requests.iter().map(|it| it.slots))
        };
        islands.build(count, pairs().filter_map(|(a, b)| Some((a?, b))));
        efforts.clear();
        if !needs.is_empty() {
            for &Request { slots, has_cone, .. } in requests.iter() {
                needs[slots.1 as usize].add(Need { joints: 1, has_cone, ..Need::default() });
            }
            active_contacts.iter().for_each(|active| needs[active.slots.1 as usize].touches = true);
            for slot in (0..count).filter(|&slot| islands.of(slot) != slot) {
                let own = needs[slot];
                needs[islands.of(slot)].add(own);
            }
            efforts.extend(needs.iter().map(|need| Effort::of_joints(need.pace())));
        }
        efforts.resize(count, Effort::default());
        degrees.clear();
        degrees.resize(count, 0);
        for (a, b) in pairs().take_while(|_| !calm.is_empty()) {
            for slot in a.into_iter().chain([b]) {
                degrees[slot as usize] = degrees[slot as usize].saturating_add(1);
            }
        }
        let joints = requests.iter().map(|it| (it.slots.1, it.has_cone));
        let scene = Scene { state: &self.state, index: &self.index, islands, joined };
        contact_needs.raise(scene, active_contacts, joints, efforts);
        (0..count).for_each(|slot| efforts[slot] = efforts[islands.of(slot)]);
        // A pace that changed with each swing and each blow would pump the swing up or down.
        for (k, request) in
            requests.iter().enumerate().filter(|it| it.1.joined == Joined::ToWhatIsFixed)
        {
            if efforts[request.slots.1 as usize].slices > 0 {
                keep_usual_pace(&mut self.state.strains.write()[k]);
            }
        }
        for slot in calm.iter().map(|&slot| slot as usize) {
            if degrees[slot] == 1 && efforts[slot] == Effort::default() {
                efforts[slot] = Effort::of_joints(Pace::HALF);
            }
        }
        efforts.iter().any(|&effort| effort != Effort::default())
    }

    fn ask_joints(&mut self) {
        let Scratch { joints, aside: Aside { requests, .. }, .. } = &mut *self.scratch;
        requests.resize(joints.len(), Request::default());
        if joints.is_empty() {
            return;
        }
        let (index, awake, clock) = (&*self.index, &*self.state.awake, self.state.clock);
        let ask = |joint: &ActiveJoint, strain: &mut Strain| {
            let motions = [0, 1].each(|k| {
                let kinematic = || {
                    joint.proxies[k].map(|it| &index[it]).filter(|it| it.awake).map(|it| it.slot)
                };
                let motion = joint.slots[k].or_else(kinematic).map(|slot| &awake[slot as usize]);
                motion.map_or((Vec3::ZERO, Vec3::ZERO), |it| (it.velocity, it.spin))
            });
            Request {
                slots: joint.slots(),
                asked: joint.whirl.ask(motions, strain, clock),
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
        let Scratch { active_contacts, joined, aside: Aside { requests, needs, calm, .. }, .. } =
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
        for active in active_contacts.iter() {
            let pace = blows::pace_for(active, joined, &self.state, index);
            if pace > Pace::USUAL {
                ask(active.slots.1 as usize, Need { paces: [pace; 3], ..Need::default() });
            }
        }
    }

    fn scale_impulses(&mut self, scale: impl Fn(i32) -> i32) {
        for active in self.scratch.active_contacts.iter().filter(|_| scale(2) != 2) {
            let warm = &mut self.state.contacts.write()[active.contact as usize].warm;
            let impulses = warm.pushes.iter_mut().chain(&mut warm.frictions).chain(&mut warm.rolls);
            impulses.for_each(|impulse| *impulse = scale(*impulse));
        }
    }
}
