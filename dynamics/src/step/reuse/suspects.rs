//! Which clusters of an earlier step may come out otherwise this time.

use super::journal::Entry;
use super::lists::each_difference;
use super::set::BodySet;
use crate::BodyId;
use crate::contact::Contact;
use crate::index::Index;
use crate::snapshot::State;
use ninepin_fixed::state::Page;

#[derive(Debug, Default)]
pub(super) struct Suspects {
    /// The bodies that have come or gone, or have another place, motion or make. Their neighbours are suspect.
    moved: BodySet,
    /// The first body of each suspect cluster.
    clusters: BodySet,
    /// All the bodies of those.
    stale: BodySet,
    has_same_awake: bool,
}

/// With fewer than one body in this many to keep, a whole step is quicker.
const LEAST_KEPT: usize = 4;

impl Suspects {
    /// Compares a step's beginning with `old`'s, whose contacts were these. Tells whether enough is as it was.
    pub fn find(
        &mut self,
        old: &Entry,
        contacts: &Page<Vec<Contact>>,
        state: &State,
        index: &Index,
        unsure: &mut dyn Iterator<Item = BodyId>,
    ) -> bool {
        self.moved.clear();
        self.clusters.clear();
        let was = &old.before.state;
        let settings = |it: &State| (it.gravity, it.clock, it.impulses.are_measured());
        if settings(was) != settings(state) || *was.zones != *state.zones {
            return false;
        }
        // Only the solver's own active contacts show whether a blow landed on those that woke. And how far a bounce is followed
        // depends on bodies that it may never meet.
        let unsure = old.upset.iter().chain(&old.before.altered).copied().chain(unsure);
        self.mark_each(old, unsure);
        if !self.is_enough_kept(old, state) {
            return false;
        }
        self.find_moved(was, state);
        self.mark_about_moved(old, state, index);
        self.compare_joints(old, state);
        let pushed = was.pushes.keys().chain(state.pushes.keys()).copied();
        self.mark_each(old, pushed.filter(|id| was.pushes.get(id) != state.pushes.get(id)));
        if !contacts.is_shared_with(&state.contacts) && self.is_enough_kept(old, state) {
            let mark = |contact: &Contact| _ = self.mark(old, contact.b);
            each_difference(contacts.iter(), state.contacts.iter(), Contact::ids, mark);
        }
        self.mark_about_widened(old, state, index);
        self.is_enough_kept(old, state)
    }

    fn is_enough_kept(&self, old: &Entry, state: &State) -> bool {
        let enough = state.awake.len().div_ceil(LEAST_KEPT).max(1);
        old.findings
            .clusters
            .iter()
            .filter(|&&cluster| self.keeps(cluster))
            .nth(enough - 1)
            .is_some()
    }

    fn find_moved(&mut self, was: &State, state: &State) {
        self.has_same_awake = true;
        if !was.awake.is_shared_with(&state.awake) {
            let add = |motion: &crate::body::Motion| {
                self.moved.add(motion.id);
                self.has_same_awake &= was.slot(motion.id).is_ok() && state.slot(motion.id).is_ok();
            };
            each_difference(was.awake.iter(), state.awake.iter(), |motion| motion.id, add);
        }
        for id in was.bodies.keys_that_may_differ(&state.bodies) {
            let [then, now] = [was, state].map(|state| {
                let record = state.bodies.get(id)?;
                Some((record.rest, state.traits.get(record.traits)?.digest()))
            });
            if then != now {
                self.moved.add(BodyId(id));
            }
        }
    }

    /// Marks all that a moved body acted on before, and all that it acts on now.
    fn mark_about_moved(&mut self, old: &Entry, state: &State, index: &Index) {
        let moved = std::mem::take(&mut self.moved);
        if !moved.members().is_empty() {
            for &id in moved.members() {
                self.mark(old, id);
                if !state.joints.is_empty() {
                    self.mark_each(old, state.jointed_to(id));
                }
            }
            let is_border = |[a, b]: &&[BodyId; 2]| moved.has(*a) != moved.has(*b);
            for pairs in [&old.findings.pairs, &old.findings.seen] {
                self.mark_each(old, pairs.iter().filter(is_border).flatten().copied());
            }
            let met = index.pairs.iter().filter(|pair| is_border(&&pair.ids)).filter(|pair| {
                let [one, other] = pair.proxies.map(|proxy| &index[proxy]);
                one.frame.bounds.overlaps(&other.frame.bounds) && one.can_meet(other)
            });
            self.mark_each(old, met.flat_map(|pair| pair.ids));
            for look in old.findings.looks.iter().filter(|look| !moved.has(look.body)) {
                let mut is_crossed = false;
                index.each_within(&look.bounds, look.with_dynamic, |other| {
                    is_crossed |= moved.has(index[other].id);
                });
                self.mark_each(old, is_crossed.then_some(look.body));
            }
        }
        self.moved = moved;
    }

    /// How far a body looks ahead for a motor or a bounce depends on its whole mechanism. If that is suspect, the body may reach
    /// others that it did not, though it has not moved.
    fn mark_about_widened(&mut self, old: &Entry, state: &State, index: &Index) {
        self.moved.clear();
        for &id in &index.widened {
            if !self.keeps(old.cluster_of(id)) {
                self.moved.add(id);
            }
        }
        self.mark_about_moved(old, state, index);
    }

    fn compare_joints(&mut self, old: &Entry, state: &State) {
        let was = &old.before.state;
        for id in was.ties.keys_that_may_differ(&state.ties) {
            let is_same =
                was.ties.get(id).zip(state.ties.get(id)).is_some_and(|(then, now)| {
                    then.is_shared_with(now) || then.iter().eq(now.iter())
                });
            self.mark_each(old, (!is_same).then_some(BodyId(id)));
        }
        let mut mark =
            |joint| self.mark_each(old, was.bodies_of(joint).chain(state.bodies_of(joint)));
        for id in was.joints.keys_that_may_differ(&state.joints) {
            let [then, now] = [was, state].map(|state| Some(&*state.joints.get(id)?.spec));
            if then != now {
                mark(crate::JointId(id));
            }
        }
        if !was.strains.is_shared_with(&state.strains) {
            each_difference(was.strains.iter(), state.strains.iter(), |it| it.id, |it| mark(it.id));
        }
    }

    /// Marks the cluster that a body was in, if any. Tells whether that was unmarked.
    pub fn mark(&mut self, old: &Entry, id: BodyId) -> bool {
        old.cluster_of(id).is_some_and(|cluster| self.clusters.add(cluster))
    }

    #[inline]
    fn mark_each(&mut self, old: &Entry, ids: impl IntoIterator<Item = BodyId>) {
        ids.into_iter().for_each(|id| _ = self.mark(old, id));
    }

    pub fn mark_all(&mut self, old: &Entry) {
        old.findings.clusters.iter().flatten().for_each(|&first| _ = self.clusters.add(first));
    }

    /// Whether the two steps begin with the same bodies awake.
    pub fn has_same_awake(&self) -> bool {
        self.has_same_awake
    }

    /// Whether a body of this cluster, or of none, keeps its old result.
    #[inline]
    pub fn keeps(&self, cluster: Option<BodyId>) -> bool {
        cluster.is_some_and(|cluster| !self.clusters.has(cluster))
    }

    /// Readies [`Suspects::is_stale`] after marking.
    pub fn close(&mut self, old: &Entry) {
        self.stale.clear();
        for (motion, &cluster) in old.before.state.awake.iter().zip(&old.findings.clusters) {
            if cluster.is_some() && !self.keeps(cluster) {
                self.stale.add(motion.id);
            }
        }
    }

    /// Whether what the old step found about a pair no longer holds.
    #[inline]
    pub fn is_stale(&self, pair: &[BodyId; 2]) -> bool {
        self.stale.has_either(pair)
    }
}
