//! Where every body is, and which pairs are near each other. All of it is derived from the state.

use crate::body::{Motion, Traits};
use crate::clock::TimeStep;
use crate::crew::{BODIES_FOR_THREADS, Crew, SEARCHES_FOR_THREADS};
use crate::snapshot::State;
use crate::ties::{Tie, Ties};
use crate::{BodyId, BodyKind, tuning};
use ninepin_collide::Aabb;
use ninepin_collide::tree::{Cells, Leaf, Tree};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::narrow::{Basis, Turn};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index as Lookup, IndexMut};
use std::sync::atomic::{AtomicBool, Ordering};

const FEW_TIES: usize = 4;

/// A place in the table of proxies. Which one a body has depends on history, so it orders nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProxyId(u32);

impl ProxyId {
    /// For a list that is kept beside the proxies.
    pub fn place(self) -> usize {
        self.0 as usize
    }
}

/// A body's place, in the forms that a step needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Frame {
    pub pose: Pose,
    pub centre: Vec3,
    pub basis: Basis,
    pub turn: Turn,
    pub time_step: TimeStep,
    /// How far its centre will go in a tick if nothing stops it.
    pub travel: Vec3,
    /// The rotation vector that it will turn by.
    pub turning: Vec3,
    /// How far its spin will move its surface in a tick, or a little more.
    pub swing: Fx,
    /// How much of that is for speed that a motor is yet to give it. It is zero between steps.
    pub surge: Fx,
    /// How much of it is for how far a bounce may send it. Likewise.
    pub rebound: Fx,
    /// All that it may touch in the next tick.
    pub bounds: Aabb,
}

impl Frame {
    #[inline]
    fn new(traits: &Traits, motion: &Motion, time_step: TimeStep) -> Frame {
        let [travel, turning] = [motion.velocity, motion.spin].each(|it| time_step.travel(it));
        let mut frame = Frame::unbounded(traits, motion.pose, travel, turning);
        let bounds = match &traits.gear {
            Some(gear) => gear.bounds.placed(motion.pose.at, &frame.basis),
            None => traits.shape.placed_bounds(motion.pose.at, &frame.basis),
        };
        frame.bounds = bounds.swept(travel).grown(traits.margin / 2 + frame.swing);
        frame.time_step = time_step;
        frame
    }

    #[inline(always)]
    fn unbounded(traits: &Traits, pose: Pose, travel: Vec3, turning: Vec3) -> Frame {
        let basis = Basis::from_fx(pose.rotation);
        let centre = if traits.centre == Vec3::ZERO {
            pose.at
        } else {
            pose.at + basis.turn_fx(traits.centre)
        };
        let swing =
            (traits.rim() * turning.length_bound().min(Fx::ONE)).min(tuning::MAX_SPIN_MARGIN);
        let turn = Turn::from_fx(pose.rotation);
        Frame { pose, centre, basis, turn, travel, turning, swing, ..Frame::default() }
    }
}

#[derive(Debug)]
pub(crate) struct Proxy {
    pub id: BodyId,
    pub traits: Page<Traits>,
    pub ties: Ties,
    /// The bodies that those keep it apart from, if it has few. To read the ties themselves waits on memory three times.
    kept_from: Option<SmallVec<[BodyId; FEW_TIES]>>,
    pub frame: Frame,
    pub awake: bool,
    /// If so, its bounds hold all of its swing, and its pose is the one that it last had in a step.
    pub is_dormant: bool,
    is_bouncy: bool,
    /// Where an awake body's motion is. [`Index::line_up`] sets it.
    pub slot: u32,
    /// Its box in the tree, which holds its bounds with room to move.
    cells: Cells,
    /// Its tree, and its leaf there. `None` once the body is gone.
    leaf: Option<(bool, Leaf)>,
}

/// What the walk over all pairs asks of a proxy, kept apart so that all of it stays in the cache.
#[derive(Clone, Copy, Debug, Default)]
struct Marks(u8);

impl Marks {
    /// Its pairs must be found again.
    const CHANGED: u8 = 1;
    const AWAKE: u8 = 2;
    const SLEEPER: u8 = 4;
    const DORMANT: u8 = 8;

    #[inline]
    fn has(self, mark: u8) -> bool {
        self.0 & mark != 0
    }
}

impl Proxy {
    /// Puts it somewhere within a step, looking so many seconds ahead and `surge` further. Its bounds stay the whole tick's.
    pub fn aim(&mut self, motion: &Motion, seconds: Fx, surge: Fx) {
        let (travel, turning) = (motion.velocity * seconds, motion.spin * seconds);
        let frame = Frame::unbounded(&self.traits, motion.pose, travel, turning);
        let Frame { rebound, bounds, time_step, .. } = self.frame;
        self.frame =
            Frame { swing: frame.swing + surge, surge, rebound, bounds, time_step, ..frame };
    }

    /// Whether the two can ever push each other.
    #[inline]
    pub fn can_meet(&self, other: &Proxy) -> bool {
        (self.traits.is_dynamic() || other.traits.is_dynamic())
            && !(self.traits.sensor || other.traits.sensor)
            && self.passes_filters(other)
    }

    /// Whether this is a sensor that would tell of the other.
    #[inline]
    pub fn can_sense(&self, other: &Proxy) -> bool {
        self.traits.sensor
            && !other.traits.sensor
            && other.traits.kind != BodyKind::Static
            && self.passes_filters(other)
    }

    /// Whether it needs a new place in a tree.
    #[inline]
    fn has_strayed(&self) -> bool {
        self.leaf.is_none_or(|leaf| leaf.0 != self.traits.is_dynamic())
            || !self.cells.contains(&Cells::from(&self.frame.bounds))
    }

    fn take_ties(&mut self, ties: Ties) {
        let kept_from = ties.iter().filter(|it| it.1.keeps_apart()).map(|it| BodyId(it.0));
        self.kept_from = (ties.len() <= FEW_TIES).then(|| kept_from.collect());
        self.ties = ties;
    }

    #[inline]
    pub fn tie_to(&self, other: &Proxy) -> Option<&Tie> {
        if other.ties.is_empty() { None } else { self.ties.get(other.id.0) }
    }

    #[inline]
    pub fn passes_filters(&self, other: &Proxy) -> bool {
        self.traits.layers.collides_with(other.traits.layers)
            && self.traits.realm == other.traits.realm
            && !match &self.kept_from {
                Some(ids) => ids.contains(&other.id),
                None => self.tie_to(other).is_some_and(Tie::keeps_apart),
            }
    }

    #[inline]
    pub fn is_sleeper(&self) -> bool {
        !self.awake && self.traits.is_dynamic()
    }
}

/// Two bodies whose boxes in the tree overlap, at least one of them awake. The lower id is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NearPair {
    pub ids: [BodyId; 2],
    pub proxies: [ProxyId; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    proxies: Vec<Proxy>,
    /// Beside each proxy.
    marks: Vec<Marks>,
    free: Vec<ProxyId>,
    by_id: BTreeMap<BodyId, ProxyId>,
    /// That of the bodies which are not dynamic, and that of those which are. Most sweeps need only the first.
    pub trees: [Tree; 2],
    changed: Vec<ProxyId>,
    /// In order. It holds every pair whose bounds overlap, and some that do not.
    pub pairs: Vec<NearPair>,
    /// Whether a dynamic body that is asleep may be in one of those.
    pub has_pair_with_sleeper: bool,
    /// The same of a dormant one.
    pub has_pair_with_dormant: bool,
    /// The new ones, on their way in.
    found: Vec<NearPair>,
    /// The same, from each run of the changed proxies.
    finds: Vec<Vec<NearPair>>,
    /// The proxy of each awake body, beside its motion. [`Index::line_up`] sets it.
    pub lined_up: Vec<ProxyId>,
    /// The version that those are of.
    lined_up_at: u64,
    pub sensors: BTreeSet<BodyId>,
    /// The bodies that ask for fine steps.
    pub fine: BTreeSet<BodyId>,
    /// How many bodies have a material that bounces, or a tie that does.
    pub bouncy: usize,
    /// The bodies that look further ahead in this step, for a motor's sake or a bounce's.
    pub widened: Vec<BodyId>,
    /// It goes up whenever an awake body comes, and whenever any goes, wakes or sleeps, or has other traits or ties.
    pub version: u64,
    time_step: TimeStep,
}

impl Lookup<ProxyId> for Index {
    type Output = Proxy;
    #[inline]
    fn index(&self, proxy: ProxyId) -> &Proxy {
        &self.proxies[proxy.0 as usize]
    }
}

impl IndexMut<ProxyId> for Index {
    #[inline]
    fn index_mut(&mut self, proxy: ProxyId) -> &mut Proxy {
        &mut self.proxies[proxy.0 as usize]
    }
}

impl Index {
    pub fn of(state: &State) -> Index {
        let mut index = Index::default();
        state.bodies.iter().for_each(|(id, _)| index.update(state, BodyId(id)));
        index
    }

    pub fn find(&self, id: BodyId) -> Option<ProxyId> {
        self.by_id.get(&id).copied()
    }

    pub fn item(&self, item: u32) -> &Proxy {
        &self[ProxyId(item)]
    }

    /// Brings one body's entry in line with the state, whether it is new, changed or gone.
    pub fn update(&mut self, state: &State, id: BodyId) {
        self.time_step = state.time_step();
        self.sensors.remove(&id);
        self.fine.remove(&id);
        let Some((body, traits)) = state.body(id).zip(state.traits_of(id)) else {
            if let Some(proxy) = self.by_id.remove(&id) {
                self.version += 1;
                self.set_bouncy(proxy, false);
                self.unplant(proxy);
                self.set_awake(proxy, false);
                self.free.push(proxy);
            }
            return;
        };
        let proxy = self.find(id).unwrap_or_else(|| self.allocate(id, traits));
        let wakes = !body.at_rest && !self[proxy].awake;
        let ties = state.ties.get(id.0);
        let is_tied = ties.is_some() || !self[proxy].ties.is_empty();
        self.sensors.extend(traits.sensor.then_some(id));
        self.fine.extend(traits.fine_steps.then_some(id));
        let is_as_it_was = self[proxy].awake != body.at_rest
            && self[proxy].traits.is_shared_with(traits)
            && ties.map_or(!is_tied, |ties| ties.is_shared_with(&self[proxy].ties));
        self.version += u64::from(!is_as_it_was);
        if wakes || is_tied || !self[proxy].traits.is_shared_with(traits) {
            self[proxy].traits = traits.clone();
            self[proxy].take_ties(ties.cloned().unwrap_or_default());
            self.mark_changed(proxy);
        }
        let has_bouncy_tie = self[proxy].ties.iter().any(|(_, tie)| tie.bounce() > Some(Fx::ZERO));
        self.set_bouncy(proxy, traits.bounce > Fx::ZERO || has_bouncy_tie);
        let dormant =
            state.swaying.rocking_of(id).and_then(|it| Some((it, state.bodies.get(id.0)?.rest?)));
        self[proxy].is_dormant = dormant.is_some();
        self.set_awake(proxy, !body.at_rest);
        let Some((rocking, rest)) = dormant else { return self.place(proxy, &body.motion) };
        let frame = Frame::unbounded(traits, rest.pose, Vec3::ZERO, Vec3::ZERO);
        self[proxy].frame =
            Frame { bounds: rocking.bounds(traits), time_step: self.time_step, ..frame };
        self.replant(proxy);
    }

    fn set_bouncy(&mut self, proxy: ProxyId, is_bouncy: bool) {
        self.bouncy -= usize::from(std::mem::replace(&mut self[proxy].is_bouncy, is_bouncy));
        self.bouncy += usize::from(is_bouncy);
    }

    fn set_awake(&mut self, proxy: ProxyId, awake: bool) {
        self[proxy].awake = awake;
        let asleep = Marks::SLEEPER * u8::from(self[proxy].is_sleeper())
            + Marks::DORMANT * u8::from(self[proxy].is_dormant);
        let marks = &mut self.marks[proxy.0 as usize];
        marks.0 = marks.0 & Marks::CHANGED | if awake { Marks::AWAKE } else { asleep };
    }

    /// Follows a body to where it is now.
    #[inline]
    pub fn place(&mut self, proxy: ProxyId, motion: &Motion) {
        let time_step = self.time_step;
        let entry = &mut self[proxy];
        entry.frame = Frame::new(&entry.traits, motion, time_step);
        self.replant(proxy);
    }

    /// The same, with the frame that its motion is known to give. It has been placed since its traits last changed.
    #[inline]
    pub fn place_at(&mut self, proxy: ProxyId, frame: &Frame) {
        // Field by field it is copied in line. Whole, it is large enough to cost a call.
        let Frame {
            pose, centre, basis, turn, travel, turning, swing, surge, rebound, bounds, ..
        } = frame;
        let to = &mut self[proxy].frame;
        (to.pose, to.centre, to.basis, to.turn) = (*pose, *centre, *basis, *turn);
        (to.travel, to.turning, to.bounds) = (*travel, *turning, *bounds);
        (to.swing, to.surge, to.rebound) = (*swing, *surge, *rebound);
        if !self[proxy].cells.surely_holds(bounds) {
            self.replant(proxy);
        }
    }

    /// Has an awake body look further ahead by at least `surge`, until it is next placed.
    pub fn widen(&mut self, proxy: ProxyId, surge: Fx) {
        self.widen_by(proxy, surge, |frame| &mut frame.surge);
    }

    /// The same for a bounce.
    pub fn widen_for_rebound(&mut self, proxy: ProxyId, rebound: Fx) {
        self.widen_by(proxy, rebound, |frame| &mut frame.rebound);
    }

    fn widen_by(&mut self, proxy: ProxyId, distance: Fx, part: fn(&mut Frame) -> &mut Fx) {
        self.widened.push(self[proxy].id);
        let frame = &mut self[proxy].frame;
        let more = (distance - *part(frame)).max(Fx::ZERO);
        *part(frame) += more;
        (frame.swing, frame.bounds) = (frame.swing + more, frame.bounds.grown(more));
        self.replant(proxy);
    }

    /// Those of the awake bodies, which have been lined up.
    pub fn list_frames(&self, frames: &mut Vec<Frame>) {
        frames.clear();
        frames.extend(self.lined_up.iter().map(|&proxy| self[proxy].frame));
    }

    /// Places all the awake bodies, which have been lined up.
    pub fn follow(&mut self, awake: &[Motion], crew: &Crew) {
        let crew = crew.for_work(awake.len(), BODIES_FOR_THREADS.max(self.proxies.len() / 4));
        if crew.size() == 1 {
            return awake
                .iter()
                .enumerate()
                .for_each(|(slot, motion)| self.place(self.lined_up[slot], motion));
        }
        let time_step = self.time_step;
        let (length, have_strayed) = (crew.run_length(self.proxies.len()), AtomicBool::new(false));
        let (runs, lined_up) =
            (self.proxies.chunks_mut(length).zip((0..).step_by(length)), &self.lined_up);
        crew.lead(|| {
            crew.each(runs, |(run, first)| {
                for (proxy, id) in run.iter_mut().zip(first..) {
                    if lined_up.get(proxy.slot as usize) == Some(&ProxyId(id)) {
                        proxy.frame =
                            Frame::new(&proxy.traits, &awake[proxy.slot as usize], time_step);
                        if proxy.has_strayed() {
                            have_strayed.store(true, Ordering::Relaxed);
                        }
                    }
                }
            });
        });
        if have_strayed.into_inner() {
            (0..awake.len()).for_each(|slot| self.replant(self.lined_up[slot]));
        }
    }

    #[inline]
    fn replant(&mut self, proxy: ProxyId) {
        let entry = &self[proxy];
        let tree = entry.traits.is_dynamic();
        if entry.has_strayed() {
            let roomy = entry
                .frame
                .bounds
                .grown(tuning::BROAD_MARGIN.min(entry.traits.reach))
                .swept(entry.frame.travel * tuning::BROAD_TICKS);
            // One that goes round or to and fro on a joint soon has a box that holds its whole path.
            let (cells, is_tethered) =
                (Cells::from(&roomy), entry.leaf.is_some() && entry.ties.len() == 1);
            let path = Some(cells.union(&entry.cells))
                .filter(|it| is_tethered && it.fits_in(entry.traits.reach * tuning::BROAD_PATH));
            let cells = path.unwrap_or(cells);
            let leaf = match entry.leaf.filter(|leaf| leaf.0 == tree) {
                Some((_, leaf)) => {
                    self.mark_changed(proxy);
                    self.trees[usize::from(tree)].shift(leaf, cells)
                }
                None => {
                    self.unplant(proxy);
                    self.trees[usize::from(tree)].insert(cells, proxy.0)
                }
            };
            (self[proxy].cells, self[proxy].leaf) = (cells, Some((tree, leaf)));
        }
    }

    /// Sets the slot of every awake body's proxy, and [`Index::lined_up`].
    pub fn line_up(&mut self, awake: &[Motion]) {
        if std::mem::replace(&mut self.lined_up_at, self.version) == self.version {
            debug_assert!(
                self.lined_up.iter().map(|&it| self[it].id).eq(awake.iter().map(|it| it.id))
            );
            return;
        }
        self.lined_up.resize(awake.len(), ProxyId(0));
        for (slot, motion) in awake.iter().enumerate() {
            let known = &self[self.lined_up[slot]];
            if known.id != motion.id || known.leaf.is_none() {
                self.lined_up[slot] = self.by_id[&motion.id];
            }
            let proxy = self.lined_up[slot];
            self[proxy].slot = slot as u32;
        }
    }

    /// The wanted bodies whose bounds overlap these, in id order.
    pub fn within(&self, bounds: &Aabb, wanted: &dyn Fn(&Proxy) -> bool) -> Vec<ProxyId> {
        let mut found = Vec::new();
        self.each_within(bounds, true, |proxy| found.extend(wanted(&self[proxy]).then_some(proxy)));
        found.sort_unstable_by_key(|&other| self[other].id);
        found
    }

    /// In no order, the bodies whose bounds overlap these: the dynamic ones too, or not.
    #[inline]
    pub fn each_within(&self, bounds: &Aabb, with_dynamic: bool, mut each: impl FnMut(ProxyId)) {
        let cells = Cells::from(bounds);
        for tree in &self.trees[..1 + usize::from(with_dynamic)] {
            tree.query(&cells, |item| {
                if self.item(item).frame.bounds.overlaps(bounds) {
                    each(ProxyId(item));
                }
            });
        }
    }

    /// The other bodies that a body can meet within `bounds`, in id order.
    pub fn neighbours(&self, proxy: ProxyId, bounds: &Aabb) -> Vec<ProxyId> {
        self.within(bounds, &|other| other.id != self[proxy].id && other.can_meet(&self[proxy]))
    }

    /// Brings [`Index::pairs`] up to date.
    pub fn find_pairs(&mut self, crew: &Crew) {
        let Index { proxies, marks, trees, changed, pairs, found, finds, sensors, .. } = self;
        let (marks, mut of_all) = (&mut marks[..], Marks::default());
        let mut note = |pair: &NearPair| {
            let [a, b] = pair.proxies.each(|proxy| marks[proxy.0 as usize].0);
            of_all.0 |= a | b;
            Marks(a | b)
        };
        pairs.retain(|pair| note(pair).0 & (Marks::CHANGED | Marks::AWAKE) == Marks::AWAKE);
        let (proxies, trees, sensors, seen) = (&*proxies, &*trees, &*sensors, &*marks);
        let search = |(run, found): (&[ProxyId], &mut Vec<NearPair>)| {
            for &proxy in run {
                let own = &proxies[proxy.0 as usize];
                if own.leaf.is_none() {
                    continue;
                }
                let mut meet = |item: u32| {
                    let other = &proxies[item as usize];
                    // Where both changed, the lower id finds the pair.
                    let is_mine = own.id < other.id || !seen[item as usize].has(Marks::CHANGED);
                    let matters =
                        || own.can_meet(other) || own.can_sense(other) || other.can_sense(own);
                    if is_mine && (own.awake || other.awake) && matters() {
                        found.push(match own.id < other.id {
                            true => NearPair {
                                ids: [own.id, other.id],
                                proxies: [proxy, ProxyId(item)],
                            },
                            false => NearPair {
                                ids: [other.id, own.id],
                                proxies: [ProxyId(item), proxy],
                            },
                        });
                    }
                };
                // Two that are not dynamic are a pair only if one may sense the other.
                let may_be_sensed = own.traits.kind != BodyKind::Static && !sensors.is_empty();
                let needs_both = own.traits.is_dynamic() || own.traits.sensor || may_be_sensed;
                for tree in &trees[usize::from(!needs_both)..] {
                    tree.query(&own.cells, &mut meet);
                }
            }
        };
        let crew = crew.for_work(changed.len(), SEARCHES_FOR_THREADS);
        let runs = changed.chunks(crew.run_length(changed.len()));
        finds.resize_with(finds.len().max(runs.len()), Vec::new);
        crew.lead(|| crew.each(runs.zip(finds.iter_mut()), search));
        finds.iter_mut().for_each(|own| found.append(own));
        found.iter().for_each(|pair| _ = note(pair));
        self.has_pair_with_sleeper = of_all.has(Marks::SLEEPER);
        self.has_pair_with_dormant = of_all.has(Marks::DORMANT);
        changed.drain(..).for_each(|proxy| marks[proxy.0 as usize].0 &= !Marks::CHANGED);
        found.sort_unstable_by_key(|pair| pair.ids);
        // Merged from the back, in place.
        let mut kept = pairs.len();
        pairs.extend_from_slice(found);
        while let Some(new) = found.pop() {
            while kept > 0 && pairs[kept - 1].ids > new.ids {
                kept -= 1;
                pairs[kept + found.len() + 1] = pairs[kept];
            }
            pairs[kept + found.len()] = new;
        }
    }

    fn allocate(&mut self, id: BodyId, traits: &Page<Traits>) -> ProxyId {
        let new = Proxy {
            id,
            traits: traits.clone(),
            ties: Ties::default(),
            kept_from: Some(SmallVec::new()),
            frame: Frame::default(),
            awake: false,
            is_dormant: false,
            is_bouncy: false,
            slot: 0,
            cells: Cells::default(),
            leaf: None,
        };
        let proxy = self.free.pop().unwrap_or(ProxyId(self.proxies.len() as u32));
        match self.proxies.get_mut(proxy.0 as usize) {
            Some(old) => *old = new,
            None => self.proxies.push(new),
        }
        self.marks.resize(self.proxies.len(), Marks::default());
        self.by_id.insert(id, proxy);
        proxy
    }

    fn unplant(&mut self, proxy: ProxyId) {
        if let Some((tree, leaf)) = self[proxy].leaf.take() {
            self.trees[usize::from(tree)].remove(leaf);
        }
        self.mark_changed(proxy);
    }

    fn mark_changed(&mut self, proxy: ProxyId) {
        let marks = &mut self.marks[proxy.0 as usize];
        if !marks.has(Marks::CHANGED) {
            marks.0 |= Marks::CHANGED;
            self.changed.push(proxy);
        }
    }
}
