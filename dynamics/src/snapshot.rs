//! The state of a world: all that can change a later result, and nothing else.

use crate::body::{Motion, Record, Traits, TraitsTable};
use crate::clock::{Clock, TimeStep};
use crate::contact::Contact;
use crate::joint::{JointRecord, Strain};
use crate::ties::Ties;
use crate::{Body, BodyDef, BodyId, BodyKind, JointId, limits};
use ninepin_fixed::state::{Page, PagedMap, is_migrating, is_unhashed_default};
use ninepin_fixed::{Vec3, vec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};

/// A saved world. It shares its pages with the world and with other snapshots, so making and
/// keeping one costs only what changes afterward. Serialize it for bytes, or for its hash.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "State")]
pub struct Snapshot {
    pub(crate) state: State,
    /// Its place in the journal of the world that saved it. That is derived data, so it is not in the bytes.
    pub(crate) step: Option<u64>,
}

impl Serialize for Snapshot {
    /// It is out of line so that other crates call the copies that this one has compiled.
    #[inline(never)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct("Snapshot", &self.state)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub gravity: Vec3,
    #[serde(default)]
    pub zones: Page<Vec<crate::GravityZone>>,
    pub next_id: u32,
    pub traits: TraitsTable,
    pub bodies: PagedMap<Record, BodyId>,
    /// In id order.
    pub awake: Page<Vec<Motion>>,
    /// Those of awake bodies, in the order of their pairs.
    #[serde(deserialize_with = "page_of_contacts")]
    pub contacts: Page<Vec<Contact>>,
    /// Keyed by the first member.
    pub groups: PagedMap<Page<Group>, BodyId>,
    pub ties: PagedMap<Ties, BodyId>,
    pub next_joint: u32,
    pub joints: PagedMap<JointRecord, JointId>,
    /// Those of the joints that the last step solved, in order. They overrule the records'.
    pub strains: Page<Vec<Strain>>,
    /// The acceleration and the angular acceleration that forces will give in the next step.
    pub pushes: Page<BTreeMap<BodyId, [Vec3; 2]>>,
    /// Each sensor with each body that is in it.
    pub sensed: Page<BTreeSet<[BodyId; 2]>>,
    /// Bodies that calls have changed since the last step, for sensors to look at.
    pub unsensed: Page<BTreeSet<BodyId>>,
    /// The pairs whose contact has been told of, and has not ended.
    pub reported: Page<BTreeSet<[BodyId; 2]>>,
    #[serde(default)]
    pub softs: crate::soft::Softs,
    #[serde(default)]
    pub water: crate::water::Watch,
    /// Where static bodies have come, gone or changed since that was last asked. With `None`, nobody asks.
    #[serde(default)]
    pub rebuilt: Option<Vec<ninepin_collide::Aabb>>,
    #[serde(default)]
    pub swaying: crate::swaying::Swaying,
    #[serde(default, skip_serializing_if = "is_unhashed_default")]
    pub clock: Clock,
    /// What the contacts did in the last tick, if that is measured.
    #[serde(default, skip_serializing_if = "is_unhashed_default")]
    pub impulses: crate::touching::Impulses,
    #[serde(default, skip_serializing_if = "crate::vehicle::is_unhashed_empty")]
    pub vehicles: crate::vehicle::Vehicles,
}

/// Bodies that fell asleep together, with the contacts that will be theirs when they wake.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Group {
    pub members: Vec<BodyId>,
    #[serde(deserialize_with = "contacts")]
    pub contacts: Vec<Contact>,
}

/// Contacts are the solver's cache. A later revision keeps only which pairs are passing through a one-way floor.
fn contacts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Contact>, D::Error> {
    #[derive(Deserialize)]
    struct Kept {
        a: BodyId,
        b: BodyId,
        passing: bool,
    }
    if !is_migrating() {
        return Vec::deserialize(deserializer);
    }
    let passing = Vec::<Kept>::deserialize(deserializer)?.into_iter().filter(|kept| kept.passing);
    Ok(passing
        .map(|Kept { a, b, passing }| Contact { a, b, passing, ..Contact::default() })
        .collect())
}

fn page_of_contacts<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Page<Vec<Contact>>, D::Error> {
    contacts(deserializer).map(Page::new)
}

impl Default for State {
    fn default() -> State {
        State {
            gravity: vec3!(0, -9.81, 0),
            zones: Page::default(),
            next_id: 0,
            traits: TraitsTable::default(),
            bodies: PagedMap::default(),
            awake: Page::default(),
            contacts: Page::default(),
            groups: PagedMap::default(),
            ties: PagedMap::default(),
            next_joint: 0,
            joints: PagedMap::default(),
            strains: Page::default(),
            pushes: Page::default(),
            sensed: Page::default(),
            unsensed: Page::default(),
            reported: Page::default(),
            softs: Default::default(),
            water: Default::default(),
            rebuilt: None,
            swaying: Default::default(),
            clock: Clock::default(),
            impulses: Default::default(),
            vehicles: Default::default(),
        }
    }
}

impl State {
    #[inline]
    pub fn time_step(&self) -> TimeStep {
        self.clock.time_step()
    }

    /// Where an awake body's motion is, or where it would go.
    pub fn slot(&self, id: BodyId) -> Result<usize, usize> {
        let guess = self.awake.first().map_or(0, |first| id.0.wrapping_sub(first.id.0) as usize);
        if self.awake.get(guess).is_some_and(|motion| motion.id == id) {
            return Ok(guess);
        }
        self.awake.binary_search_by_key(&id, |motion| motion.id)
    }

    pub fn traits_of(&self, id: BodyId) -> Option<&Page<Traits>> {
        self.traits.get(self.bodies.get(id.0)?.traits)
    }

    pub fn body(&self, id: BodyId) -> Option<Body<'_>> {
        let record = self.bodies.get(id.0)?;
        let traits = self.traits.get(record.traits)?;
        let motion = match record.rest {
            Some(_) if self.swaying.rocking_of(id).is_some() => {
                self.swaying.motion(id, traits, self.clock.rate)?
            }
            Some(rest) => Motion::at_rest(id, rest.pose),
            None => self.awake[self.slot(id).ok()?],
        };
        Some(Body { traits, motion, tag: record.tag, at_rest: record.rest.is_some() })
    }

    /// Whether a decoded state is one that a world could have been in.
    fn is_sound(&self) -> bool {
        let group_of = |id: &BodyId| self.bodies.get(id.0).and_then(|record| record.rest?.group);
        let sound_body = |(id, record): (u32, &Record)| {
            let Some(body) = self.body(BodyId(id)) else { return false };
            let group = group_of(&BodyId(id));
            // A step may leave a speed a rounding past its limit.
            let motion = BodyDef::check_motion(
                body.kind(),
                body.traits.reach,
                body.velocity() / 2,
                body.spin() / 2,
            );
            id < self.next_id
                && limits::check_place(body.pose().at).is_ok()
                && motion.is_ok()
                && (record.rest.is_some() || body.kind() != BodyKind::Static)
                && group.is_none_or(|group| {
                    let members = self.groups.get(group.0).map(|group| &group.members);
                    body.traits.is_dynamic()
                        && members.is_some_and(|all| all.binary_search(&body.id()).is_ok())
                })
        };
        let sound_group = |(key, group): (u32, &Page<Group>)| {
            group.members.is_sorted_by(|a, b| a < b)
                && group.members.first() == Some(&BodyId(key))
                && group.members.iter().all(|id| group_of(id) == Some(BodyId(key)))
                && group.contacts.iter().all(Contact::is_sound)
        };
        limits::GRAVITY.check_length(self.gravity).is_ok()
            && self.zones.iter().all(|zone| zone.check().is_ok())
            && self.swaying.is_sound(self.clock.rate, |id| {
                Some((self.traits_of(id)?.kind, self.bodies.get(id.0)?.rest.is_some()))
            })
            && self.traits.is_used_by(self.bodies.iter().map(|(_, record)| record.traits))
            && self
                .bodies
                .iter()
                .filter(|(_, record)| record.rest.is_none())
                .map(|(id, _)| id)
                .eq(self.awake.iter().map(|motion| motion.id.0))
            && self.bodies.iter().all(sound_body)
            && self.groups.iter().all(sound_group)
            && self.contacts.iter().all(Contact::is_sound)
            && self.ties.iter().flat_map(|(_, ties)| ties.iter()).all(|(_, tie)| tie.is_sound())
            && self.joints.iter().all(|(_, joint)| joint.spec.check(self).is_ok())
            && self.softs.is_sound()
            && self.impulses.is_sound()
            && self.are_vehicles_sound()
            && self.pushes.values().all(|push| crate::forces::is_sound(*push))
    }
}

impl TryFrom<State> for Snapshot {
    type Error = &'static str;
    fn try_from(state: State) -> Result<Snapshot, &'static str> {
        if state.is_sound() {
            Ok(Snapshot { state, step: None })
        } else {
            Err("the snapshot contradicts itself")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::World;
    use ninepin_fixed::{Fx, state::Digest};

    #[test]
    fn the_fields_that_no_sound_state_can_change_alone_are_hashed() {
        let mut world = World::new();
        let ball =
            world.add(BodyDef::dynamic(ninepin_collide::Shape::sphere(Fx::ONE).unwrap())).unwrap();
        world.sleep(ball).unwrap();
        let changes: [fn(&mut State); 3] = [
            |state| state.bodies.get_mut(0).unwrap().rest.as_mut().unwrap().group = Some(BodyId(1)),
            |state| state.groups.get_mut(0).unwrap().write().members[0] = BodyId(1),
            |state| {
                let (key, traits) =
                    (state.bodies.get(0).unwrap().traits, state.traits_of(BodyId(0)));
                let traits = traits.unwrap().clone();
                state.traits.acquire(key, &traits);
            },
        ];
        for change in changes {
            let (mut state, hash) = (world.state.clone(), world.hash());
            change(&mut state);
            assert!(!state.is_sound() && Digest::of(&state).short() != hash);
        }
    }
}
