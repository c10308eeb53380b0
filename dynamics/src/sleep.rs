//! Moving bodies between the dense list of the awake and the cold pages.

use crate::body::{Motion, Rest};
use crate::contact::{Contact, Couple};
use crate::index::{Proxy, ProxyId};
use crate::snapshot::{Group, State};
use crate::{BodyId, Error, World, tuning};
use ninepin_fixed::Fx;
use ninepin_fixed::state::Page;
use std::collections::{BTreeMap, BTreeSet};

impl State {
    pub fn set_rest(&mut self, id: BodyId, rest: Option<Rest>) {
        if let Some(record) = self.bodies.get_mut(id.0) {
            record.rest = rest;
        }
    }

    /// The bodies asleep with a sleeper, itself among them.
    pub fn asleep_with(&self, id: BodyId) -> Vec<BodyId> {
        let group = self.bodies.get(id.0).and_then(|record| self.groups.get(record.rest?.group?.0));
        group.map_or_else(|| vec![id], |group| group.members.clone())
    }
}

impl World {
    /// Wakes a dynamic body and every body asleep with it. If it is awake, it counts as not still.
    pub fn wake(&mut self, id: BodyId) -> Result<(), Error> {
        self.rouse(id);
        if self.body(id)?.traits.is_dynamic() {
            match self.state.slot(id) {
                Ok(slot) => self.state.awake.write()[slot].still_ticks = 0,
                Err(_) => self.wake_all(&self.state.asleep_with(id)),
            }
        }
        Ok(())
    }

    /// Stops a dynamic body where it is, with every body that it touches or is joined to, and so on.
    /// Returns the bodies that fell asleep, in id order.
    pub fn sleep(&mut self, id: BodyId) -> Result<Vec<BodyId>, Error> {
        let is_moving = |proxy: &Proxy| proxy.awake && proxy.traits.is_dynamic();
        let first = self.index.find(id).ok_or(Error::NoSuchBody(id))?;
        if !is_moving(&self.index[first]) {
            return Ok(Vec::new());
        }
        let (mut members, mut pending) = (BTreeSet::from([id]), vec![first]);
        while let Some(proxy) = pending.pop() {
            let is_new = |other: &Proxy| is_moving(other) && !members.contains(&other.id);
            let mut found = self.touching(proxy, tuning::GROUP_GAP, is_new);
            let jointed =
                self.state.jointed_to(self.index[proxy].id).filter_map(|id| self.index.find(id));
            found.extend(jointed.filter(|&other| is_new(&self.index[other])));
            members.extend(found.iter().map(|&other| self.index[other].id));
            pending.extend(found);
        }
        let members = Vec::from_iter(members);
        self.put_to_sleep(vec![members.clone()]);
        Ok(members)
    }

    /// The wanted bodies within `gap` of one, in id order.
    pub(crate) fn touching(
        &mut self,
        proxy: ProxyId,
        gap: Fx,
        wanted: impl Fn(&Proxy) -> bool,
    ) -> Vec<ProxyId> {
        let mut found = self.index.neighbours(proxy, &self.index[proxy].frame.bounds);
        found.retain(|&other| {
            let (own, other) = (&self.index[proxy], &self.index[other]);
            wanted(other)
                && (self.has_wheel_on(own, other)
                    || self.has_wheel_on(other, own)
                    || Couple::new(own, other).is_within(gap, &mut self.scratch.narrow))
        });
        found
    }

    /// Wakes the sleepers that rest against a body.
    pub(crate) fn wake_touching(&mut self, id: BodyId) {
        let Some(proxy) = self.index.find(id) else { return };
        let near = self.touching(proxy, tuning::GROUP_GAP, Proxy::is_sleeper);
        self.wake_groups_of(Vec::from_iter(near.into_iter().map(|other| self.index[other].id)));
    }

    /// Wakes these sleepers, and all that are asleep with any of them.
    pub(crate) fn wake_groups_of(&mut self, sleepers: Vec<BodyId>) {
        let mut woken = BTreeSet::new();
        for sleeper in sleepers {
            if !woken.contains(&sleeper) {
                woken.extend(self.state.asleep_with(sleeper));
            }
        }
        self.wake_all(&Vec::from_iter(woken));
    }

    /// Wakes the bodies that have a joint with this one.
    pub(crate) fn wake_jointed(&mut self, id: BodyId) {
        Vec::from_iter(self.state.jointed_to(id))
            .into_iter()
            .for_each(|other| _ = self.wake(other));
    }

    /// Wakes sleepers. With each, the list holds all that are asleep with it.
    pub(crate) fn wake_all(&mut self, sleepers: &[BodyId]) {
        if sleepers.is_empty() {
            return;
        }
        let state = &mut self.state;
        let contacts_before = state.contacts.len();
        for &id in sleepers {
            let Some(rest) = state.bodies.get_mut(id.0).and_then(|record| record.rest.take())
            else {
                continue;
            };
            state.awake.write().push(Motion::at_rest(id, rest.pose));
            if let Some(group) = rest.group.and_then(|first| state.groups.remove(first.0)) {
                state.contacts.write().extend(&group.contacts);
            }
        }
        state.awake.write().sort_by_key(|motion| motion.id);
        if state.contacts.len() > contacts_before {
            state.contacts.write().sort_by_key(Contact::ids);
        }
        sleepers.iter().for_each(|&id| self.index.update(&self.state, id));
    }

    /// Puts each list of awake bodies, in id order, to sleep as one group.
    pub(crate) fn put_to_sleep(&mut self, lists: Vec<Vec<BodyId>>) {
        if lists.is_empty() {
            return;
        }
        let mut groups = Vec::from_iter(
            lists.into_iter().map(|members| Group { members, contacts: Vec::new() }),
        );
        let members = groups
            .iter()
            .enumerate()
            .flat_map(|(k, group)| group.members.iter().map(move |&id| (id, k)));
        let group_of: BTreeMap<BodyId, usize> = members.collect();

        let state = &mut self.state;
        let is_dynamic =
            |id| self.index.find(id).is_some_and(|proxy| self.index[proxy].traits.is_dynamic());
        state.contacts.write().retain(|contact| {
            let (of_a, of_b) = (group_of.get(&contact.a), group_of.get(&contact.b));
            if let Some(&k) = of_b.filter(|_| {
                (contact.count > 0 || contact.passing) && (of_a == of_b || !is_dynamic(contact.a))
            }) {
                groups[k].contacts.push(*contact);
            }
            of_b.is_none() && (of_a.is_none() || !is_dynamic(contact.a))
        });
        let mut poses = Vec::new();
        state.awake.write().retain(|motion| {
            let group = group_of.get(&motion.id);
            poses.extend(group.map(|&k| (motion.id, motion.pose, groups[k].members[0])));
            group.is_none()
        });
        for &(id, pose, first) in &poses {
            state.set_rest(id, Some(Rest { pose, group: is_dynamic(id).then_some(first) }));
        }
        for group in groups.into_iter().filter(|group| is_dynamic(group.members[0])) {
            state.groups.insert(group.members[0].0, Page::new(group));
        }
        poses.into_iter().for_each(|(id, ..)| self.index.update(&self.state, id));
    }
}
