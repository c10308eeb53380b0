//! Telling whether two states are of one world, where a snapshot has no identity of its world.

use super::parts::Record;
use super::{Scene, State};
use crate::file::normalized;
use ninepin_fixed::{Fx, Vec3, fx};
use std::borrow::Cow;

/// Another revision may work out a place from the same numbers a little differently.
const SAME_PLACE: Fx = fx!(0.01);

impl Scene {
    /// It compares what the world file settled and play does not change. A game may change a solid, a mass or the
    /// gravity, so a difference in those does not show another world.
    pub(crate) fn could_share_world_with(&self, other: &Scene) -> bool {
        let state = &other.state;
        let land = |scene: &Scene| scene.land().map(|land| (land.pose(), land.shape().digest()));
        self.state.has_the_names_and_places_of(state)
            && self.state.joints.are_all_in(&state.joints, |part| other.part(part).is_err())
            && land(self) == land(other)
            && self.names() == other.names()
    }

    /// Each after what it names, in order.
    fn names(&self) -> Vec<Cow<'static, str>> {
        let setting = &self.state.setting;
        let designs = setting.designs.keys().map(|name| ("design", name.clone()));
        let layers = setting.layers.own_names().map(|name| ("layer", name.to_owned()));
        let all = designs.chain(layers).chain(self.rules.iter().flat_map(|it| it.state.names()));
        let mut names = Vec::from_iter(
            all.map(|(what, name)| Cow::from(format!("{what} {}", normalized(&name)))),
        );
        names.sort_unstable();
        names
    }
}

impl State {
    fn has_the_names_and_places_of(&self, other: &State) -> bool {
        let is_near = |a: Vec3, b: Vec3| (a - b).largest_component() <= SAME_PLACE;
        let is_same_part = |(a, b): (&Record, &Record)| {
            normalized(&a.name) == normalized(&b.name)
                && sorted(a.tags.iter().map(String::as_str))
                    == sorted(b.tags.iter().map(String::as_str))
                && is_near(a.home.at, b.home.at)
        };
        let (own_parts, other_parts) = (self.parts_of_file(), other.parts_of_file());
        let (own, others) = (&self.setting, &other.setting);
        own_parts.len() == other_parts.len()
            && own_parts.into_iter().zip(other_parts).all(is_same_part)
            && is_near(own.start.pose().at, others.start.pose().at)
    }

    fn parts_of_file(&self) -> Vec<&Record> {
        let mut parts = Vec::from_iter(self.parts.of_file());
        parts.sort_by_cached_key(|part| normalized(&part.name));
        parts
    }
}

fn sorted<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Cow<'a, str>> {
    let mut names = Vec::from_iter(names.map(normalized));
    names.sort_unstable();
    names
}
