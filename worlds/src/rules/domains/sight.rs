//! Who sees what. It is a rule of the game and no secret, since every peer holds the whole state.

use super::{Customs, Domains, Holder, Kind};
use crate::scene::{Error, MAX_NESTING, Part, PartId, PartKey, Scene};
use std::collections::BTreeSet;

impl Part<'_> {
    /// Whether it is the lid of what is open, or is in a domain that would not show it to one who stood by.
    pub(super) fn is_hidden_by_domains(&self) -> bool {
        let is_raised = |part: Part| {
            let domain = part.parent().and_then(|it| it.domain());
            domain.is_some_and(|domain| domain.is_open && domain.lid == Some(part.id()))
        };
        std::iter::successors(Some(*self), Part::parent).take(MAX_NESTING).any(is_raised)
            || self.holders().any(|(thing, holder)| !holder.shows(thing, None))
    }

    /// Whether one outside who sees this part sees a thing in it.
    fn shows(&self, thing: Part, observer: Option<Part>) -> bool {
        let Some(Holder { kind, is_open, sight, .. }) = self.domain() else { return true };
        match kind {
            Kind::Inventory(_) => thing.is_outfitted(),
            Kind::Container(_) | Kind::Physical => {
                *is_open && observer.is_none_or(|it| it.distance_to(self) <= *sight)
            }
            Kind::Custom(name) => {
                Customs::of(self.scene).get(name).is_some_and(|it| it.shows(*self, thing, observer))
            }
        }
    }

    pub(super) fn distance_to(&self, other: &Part) -> ninepin_fixed::Fx {
        (self.pose().at - other.pose().at).length()
    }
}

/// Adds each part that may have come into sight or left it. A game's own domain may do that to its things on any tick.
pub(super) fn list_shown_or_hidden_since(scene: &Scene, then: &Domains, parts: &mut Vec<PartId>) {
    let now = scene.rule::<Domains>();
    let mut pending = now.all.keys_that_may_differ(&then.all);
    pending.extend(now.within.keys_that_may_differ(&then.within));
    if !Customs::of(scene).0.is_empty() {
        pending.extend(
            now.all.iter().filter(|it| matches!(it.1.kind, Kind::Custom(_))).map(|it| it.0),
        );
    }
    let mut done = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if done.insert(PartId(id)) {
            parts.push(PartId(id));
            pending.extend(now.contents.get(id).into_iter().flatten().map(|thing| thing.0));
        }
    }
}

impl Scene {
    /// Whether one part sees another. The domain that they share is asked first, and then each on the way down.
    /// Nobody sees out of the domain that they are in, and all see what they hold themselves.
    pub fn can_see(&self, observer: impl PartKey, part: impl PartKey) -> Result<bool, Error> {
        let (observer, mut outermost) = (self.part(observer)?, self.part(part)?);
        let own = observer.holder();
        let is_own = |holder: Option<Part>| holder.map(|it| it.id()) == own.map(|it| it.id());
        for (thing, holder) in outermost.holders() {
            if holder.id() == observer.id() {
                return Ok(true);
            }
            if is_own(Some(holder)) {
                return Ok(holder
                    .domain()
                    .is_none_or(|it| observer.distance_to(&thing) <= it.sight));
            }
            if !holder.shows(thing, Some(observer)) {
                return Ok(false);
            }
            outermost = holder;
        }
        let is_near =
            self.rule::<Domains>().sight.is_none_or(|it| observer.distance_to(&outermost) <= it);
        Ok(is_own(None) && is_near && outermost.is_in_play())
    }
}
