//! Which joints a step solves, and which break.

use crate::index::{Index, Proxy, ProxyId};
use crate::joint::{JointSpec, Strain};
use crate::{BodyId, Event, JointId, World};
use ninepin_fixed::state::Page;
use std::collections::BTreeSet;

/// A joint with an awake dynamic body. Its strain has the same place in the state's list.
#[derive(Clone, Debug)]
pub(crate) struct JointLink {
    pub spec: Page<JointSpec>,
    /// `None` for the world.
    pub proxies: [Option<ProxyId>; 2],
    /// Those of the sides that are dynamic.
    pub slots: [Option<u32>; 2],
}

impl JointLink {
    /// As a contact's link has them: the second is always there.
    pub fn slots(&self) -> (Option<u32>, u32) {
        match self.slots {
            [a, Some(b)] => (a, b),
            [a, None] => (None, a.unwrap_or(0)),
        }
    }

    /// Whether a motor or a kinematic body is moving it.
    pub fn is_driven(&self, index: &Index) -> bool {
        let is_moving = |proxy: &Proxy| proxy.awake && !proxy.traits.is_dynamic();
        self.spec.def.has_running_motor()
            || self.proxies.iter().flatten().any(|&it| is_moving(&index[it]))
    }
}

impl World {
    /// Wakes each sleeper that has a joint with a body that is awake, and so on from those.
    pub(super) fn wake_what_is_pulled(&mut self) {
        if self.state.joints.is_empty() {
            return;
        }
        let (mut pending, mut woken) =
            (Vec::from_iter(self.state.awake.iter().map(|it| it.id)), BTreeSet::new());
        let is_asleep = |id: BodyId| {
            self.state.slot(id).is_err()
                && self.index.find(id).is_some_and(|it| self.index[it].is_sleeper())
        };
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

    /// Lists the awake bodies' joints, and brings the list of strains in line with them.
    pub(super) fn line_up_joints(&mut self) {
        let (state, index, links) = (&mut self.state, &*self.index, &mut self.scratch.joints);
        links.clear();
        if state.joints.is_empty() {
            return;
        }
        let awake =
            index.lined_up.iter().map(|&proxy| &index[proxy]).filter(|it| it.traits.is_dynamic());
        let ties = awake.flat_map(|proxy| proxy.ties.iter());
        let mut ids =
            Vec::<JointId>::from_iter(ties.flat_map(|(_, tie)| &tie.joints).map(|joint| joint.0));
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| {
            let Some(spec) = state.joints.get(id.0).map(|joint| &joint.spec) else { return false };
            let proxies = spec.bodies.map(|body| index.find(body?));
            let sides =
                proxies.map(|proxy| proxy.map(|it| &index[it]).filter(|it| it.traits.is_dynamic()));
            let is_live =
                sides.iter().flatten().count() > 0 && sides.iter().flatten().all(|it| it.awake);
            let slots = sides.map(|side| Some(side?.slot));
            links.extend(is_live.then(|| JointLink { spec: spec.clone(), proxies, slots }));
            is_live
        });
        if !state.strains.iter().map(|strain| strain.id).eq(ids.iter().copied()) {
            let old = std::mem::take(state.strains.write());
            let strain_of = |id: &JointId| match old.binary_search_by_key(id, |strain| strain.id) {
                Ok(place) => old[place].clone(),
                Err(_) => Strain {
                    id: *id,
                    ..state.joints.get(id.0).map(|it| it.strain.clone()).unwrap_or_default()
                },
            };
            *state.strains.write() = ids.iter().map(strain_of).collect();
            for strain in old.into_iter().filter(|strain| ids.binary_search(&strain.id).is_err()) {
                if let Some(record) = state.joints.get_mut(strain.id.0) {
                    record.strain = strain;
                }
            }
        }
    }

    /// Removes the joints that bore too much, but for those of bodies that woke for nothing.
    pub(super) fn break_joints(&mut self, unstruck: &[Vec<BodyId>]) {
        let solved = self.scratch.joints.iter().zip(self.state.strains.iter());
        let breakable = solved.filter(|(link, _)| link.spec.def.is_breakable());
        let broken = breakable.filter(|(link, strain)| {
            let is_unstruck =
                |body: &BodyId| unstruck.iter().any(|group| group.binary_search(body).is_ok());
            self.joint(strain.id).is_ok_and(|joint| joint.is_overloaded())
                && !link.spec.bodies.iter().flatten().any(is_unstruck)
        });
        for joint in Vec::from_iter(broken.map(|(_, strain)| strain.id)) {
            self.remove_joint(joint).ok();
            self.events.push(Event::JointBroke { joint });
        }
    }
}
