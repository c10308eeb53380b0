//! Which joints a step solves, and which break.

use super::surge::Running;
use super::whirl::Whirl;
use crate::body::Traits;
use crate::index::{Index, Proxy, ProxyId};
use crate::joint::{JointRecord, JointSpec, Strain};
use crate::snapshot::State;
use crate::solver::{Plan, Shape};
use crate::{BodyId, Event, JointId, Locks, World};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, fx};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

/// A joint shares its blueprint with any like it among so many before it. Those of a net or a crowd then stay in the cache.
const MOST_COMPARED: usize = 16;

/// A joint with an awake dynamic body. Its strain has the same place in the state's list.
#[derive(Clone, Debug)]
pub(crate) struct ActiveJoint {
    pub spec: Page<JointSpec>,
    /// `None` for the world.
    pub proxies: [Option<ProxyId>; 2],
    /// Those of the sides that are dynamic.
    pub slots: [Option<u32>; 2],
    /// What a gear's or a rack's two bodies are mounted on.
    pub carriers: [Option<ProxyId>; 2],
    blueprint: Arc<Blueprint>,
    pub(super) id: JointId,
    /// What the blueprint was made from, beside the spec.
    traits: [Option<Page<Traits>>; 2],
}

/// All that follows from a joint's description and its bodies' traits.
#[derive(Debug, PartialEq)]
pub(crate) struct Blueprint {
    pub plan: Plan,
    /// Those of its two bodies.
    pub locks: [Shape; 2],
    pub(super) whirl: Whirl,
    pub(super) running: SmallVec<[Running; 1]>,
    is_breakable: bool,
}

impl Deref for ActiveJoint {
    type Target = Blueprint;
    #[inline]
    fn deref(&self) -> &Blueprint {
        &self.blueprint
    }
}

/// What is known of the list of awake joints.
#[derive(Debug, Default)]
pub(super) struct Listed {
    /// The joints and the version of the index that it was made from.
    from: Option<(PagedMap<JointRecord, JointId>, u64)>,
    /// Whether any has a running motor or a stiff spring, and whether any can break.
    pub has_running: bool,
    has_breakable: bool,
}

impl ActiveJoint {
    fn new(
        id: JointId,
        spec: &Page<JointSpec>,
        slots: [Option<u32>; 2],
        (state, index): (&State, &Index),
        earlier: &[ActiveJoint],
    ) -> ActiveJoint {
        let ends = |spec: &JointSpec| spec.bodies.map(|body| index.find(body?));
        let traits_of =
            |proxies: [Option<ProxyId>; 2]| proxies.map(|proxy| Some(&*index[proxy?].traits));
        let (proxies, mounts) = (ends(spec), state.mounts_of(spec).ok().flatten());
        let frames = |mount: &Page<JointSpec>| {
            let traits = traits_of(ends(mount));
            [0, 1].map(|k| (mount.frames()[k], traits[k]))
        };
        let plan = Plan::new(spec, traits_of(proxies), mounts.map(|mounts| mounts.map(frames)));
        let blueprint = Blueprint {
            locks: traits_of(proxies)
                .map(|traits| Shape::of_locks(traits.map_or(Locks::NONE, |it| it.locks))),
            whirl: Whirl::new(spec, &plan, traits_of(proxies)),
            running: Running::all(spec, &plan, state.time_step()),
            is_breakable: spec.def.is_breakable(),
            plan,
        };
        let twin = earlier.iter().rev().take(MOST_COMPARED).find(|it| *it.blueprint == blueprint);
        ActiveJoint {
            carriers: mounts.map_or([None; 2], |mounts| mounts.map(|mount| ends(mount)[0])),
            blueprint: twin.map_or_else(|| Arc::new(blueprint), |active| active.blueprint.clone()),
            traits: proxies.map(|proxy| Some(index[proxy?].traits.clone())),
            spec: spec.clone(),
            id,
            proxies,
            slots,
        }
    }

    /// As an active contact has them: the second is always there.
    #[inline]
    pub fn slots(&self) -> (Option<u32>, u32) {
        match self.slots {
            [a, Some(b)] => (a, b),
            [a, None] => (None, a.unwrap_or(0)),
        }
    }

    pub fn in_slots(&self, slots: [Option<u32>; 2]) -> ActiveJoint {
        ActiveJoint { slots, ..self.clone() }
    }

    /// A speed that it may give its dynamic bodies within a tick.
    #[inline]
    pub fn demand(&self, state: &State, index: &Index) -> Fx {
        let fixed = usize::from(self.slots[0].is_some());
        let moving =
            self.proxies[fixed].filter(|_| self.slots[fixed].is_none()).map(|it| &index[it]);
        let speed = moving.filter(|it| it.awake).map_or(Fx::ZERO, |proxy| {
            let motion = &state.awake[proxy.slot as usize];
            let lever = self.spec.frames()[fixed].at.length_bound().clamp(Fx::ONE, fx!(1000));
            motion.velocity.length_bound() + motion.spin.length_bound() * lever
        });
        speed.max(self.plan.demand).min(crate::limits::SPEED.max * 4)
    }

    /// Whether a motor or a kinematic body is moving it.
    pub fn is_driven(&self, index: &Index) -> bool {
        let is_moving = |proxy: &Proxy| proxy.awake && !proxy.traits.is_dynamic();
        self.spec.def.has_running_motor()
            || self.proxies.iter().flatten().any(|&it| is_moving(&index[it]))
    }
}

impl World {
    /// Whether the list of joints still holds. Then no awake body has a joint with a sleeper either.
    fn are_joints_listed(&self) -> bool {
        let is_current = |(joints, version): &(PagedMap<_, _>, u64)| {
            joints.is_shared_with(&self.state.joints) && *version == self.index.version
        };
        self.scratch.joints_listed.from.as_ref().is_some_and(is_current)
    }

    /// Wakes each sleeper that has a joint with a body that is awake, and so on from those.
    pub(super) fn wake_what_is_pulled(&mut self) {
        if self.state.joints.is_empty() || self.are_joints_listed() {
            return;
        }
        let (mut pending, mut woken) =
            (Vec::from_iter(self.state.awake.iter().map(|it| it.id)), BTreeSet::new());
        let is_asleep =
            |id: BodyId| self.index.find(id).is_some_and(|it| self.index[it].is_sleeper());
        while let Some(id) = pending.pop() {
            for other in self.state.jointed_to(id).filter(|&other| is_asleep(other)) {
                if !woken.contains(&other) {
                    let group = self.state.asleep_with(other);
                    woken.extend(&group);
                    pending.extend(group);
                }
            }
        }
        self.wake_all(&Vec::from_iter(woken));
    }

    /// Brings the list of strains in line with that of the joints.
    pub(super) fn line_up_strains(&mut self) {
        if self.state.joints.is_empty() {
            return;
        }
        let (state, active_contacts) = (&mut self.state, &self.scratch.joints);
        if !state
            .strains
            .iter()
            .map(|strain| strain.id)
            .eq(active_contacts.iter().map(|active| active.id))
        {
            let ids = Vec::from_iter(active_contacts.iter().map(|active| active.id));
            let old = std::mem::take(state.strains.write());
            let strain_of = |id: &JointId| match old.binary_search_by_key(id, |strain| strain.id) {
                Ok(place) => old[place].clone(),
                Err(_) => Strain {
                    id: *id,
                    ..state
                        .joints
                        .get(id.0)
                        .and_then(|it| it.strain.as_deref().cloned())
                        .unwrap_or_default()
                },
            };
            *state.strains.write() = ids.iter().map(strain_of).collect();
            for strain in old.into_iter().filter(|strain| ids.binary_search(&strain.id).is_err()) {
                if let Some(record) = state.joints.get_mut(strain.id.0) {
                    record.strain = Some(Box::new(strain));
                }
            }
        }
    }

    /// Lists the awake bodies' joints, unless the list still holds.
    pub(super) fn list_joints(&mut self) {
        if self.state.joints.is_empty() {
            self.scratch.joints.clear();
            self.scratch.joints_listed = Listed::default();
            return;
        }
        if self.are_joints_listed() {
            return;
        }
        self.index.line_up(&self.state.awake);
        let (state, index) = (&self.state, &*self.index);
        let awake =
            index.lined_up.iter().map(|&proxy| &index[proxy]).filter(|it| it.traits.is_dynamic());
        let ties = awake.flat_map(|proxy| proxy.ties.iter());
        let mut ids =
            Vec::<JointId>::from_iter(ties.flat_map(|(_, tie)| &tie.joints).map(|joint| joint.0));
        ids.sort_unstable();
        ids.dedup();

        let mut old = std::mem::take(&mut self.scratch.joints).into_iter().peekable();
        let (mut active_contacts, mut pulls_a_sleeper) = (Vec::with_capacity(ids.len()), false);
        for id in ids {
            let Some(spec) = state.joints.get(id.0).map(|joint| &joint.spec) else { continue };
            let proxies = spec.bodies.map(|body| index.find(body?));
            let sides = proxies.map(|proxy| proxy.map(|it| &index[it]));
            let moving = sides.map(|side| side.filter(|it| it.traits.is_dynamic()));
            let has_a_sleeper = moving.iter().flatten().any(|it| !it.awake);
            pulls_a_sleeper |= has_a_sleeper;
            if has_a_sleeper || moving.iter().all(Option::is_none) {
                continue;
            }
            while old.next_if(|active| active.id < id).is_some() {}
            let known = old.next_if(|active| active.id == id).filter(|active| {
                let is_same = |k: usize| match (&active.traits[k], sides[k]) {
                    (Some(traits), Some(side)) => traits.is_shared_with(&side.traits),
                    (traits, side) => traits.is_none() && side.is_none(),
                };
                spec.def.coupling.is_none()
                    && active.spec.is_shared_with(spec)
                    && is_same(0)
                    && is_same(1)
            });
            let slots = moving.map(|side| Some(side?.slot));
            active_contacts.push(match known {
                Some(active) => ActiveJoint { proxies, slots, ..active },
                None => ActiveJoint::new(id, spec, slots, (state, index), &active_contacts),
            });
        }
        // A kinematic body pulls as well, and may have started off since sleepers were last woken.
        let kinematic =
            index.lined_up.iter().map(|&proxy| &index[proxy]).filter(|it| !it.traits.is_dynamic());
        let mut pulled =
            kinematic.flat_map(|proxy| state.jointed_to(proxy.id)).filter_map(|id| index.find(id));
        pulls_a_sleeper |= pulled.any(|other| index[other].is_sleeper());
        self.scratch.joints_listed = Listed {
            from: (!pulls_a_sleeper).then(|| (state.joints.clone(), index.version)),
            has_running: active_contacts.iter().any(|active| !active.running.is_empty()),
            has_breakable: active_contacts.iter().any(|active| active.is_breakable),
        };
        self.scratch.joints = active_contacts;
    }

    /// Keeps what the joints bore in the last step, if that will be asked for.
    pub(super) fn keep_earlier_strains(&mut self) {
        let is_half = self.state.time_step() == crate::clock::TimeStep::Half;
        let is_wanted = is_half && self.scratch.joints_listed.has_breakable;
        self.scratch.earlier_strains = is_wanted.then(|| self.state.strains.clone());
    }

    /// Removes the joints that bore too much, but for those of bodies that woke for nothing.
    pub(super) fn break_joints(&mut self, unstruck: &[Vec<BodyId>]) {
        if !self.scratch.joints_listed.has_breakable {
            return;
        }
        let earlier = self.scratch.earlier_strains.take();
        let solved = self.scratch.joints.iter().zip(self.state.strains.iter());
        let breakable = solved.filter(|(active, _)| active.is_breakable);
        let broken = breakable.filter(|(active, strain)| {
            let earlier = earlier
                .as_ref()
                .and_then(|all| Some(&all[all.binary_search_by_key(&strain.id, |it| it.id).ok()?]));
            let is_unstruck =
                |body: &BodyId| unstruck.iter().any(|group| group.binary_search(body).is_ok());
            self.joint(strain.id).is_ok_and(|joint| joint.is_overloaded(earlier))
                && !active.spec.bodies.iter().flatten().any(is_unstruck)
        });
        for joint in Vec::from_iter(broken.map(|(_, strain)| strain.id)) {
            self.remove_joint(joint).ok();
            self.events.push(Event::JointBroke { joint });
        }
    }
}
