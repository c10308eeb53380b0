//! The states of the rules that are in use.

use super::list::{RuleList, RuleType};
use crate::rule::Rule;
use crate::scene::step::Touch;
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::state::{Page, is_migrating};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::any::{Any, TypeId};
use std::borrow::Borrow;
use std::fmt;
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

/// All that a scene keeps for one rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Kept<R: Rule> {
    pub state: R,
    /// By design. Each is with its part's place in that family.
    pub roles: Page<Lists<String, (u32, R::Role)>>,
    /// By action.
    pub effects: Page<Lists<u8, R::Effect>>,
}

/// Lists in the order of their keys. They are written only as a world loads, and a B-tree would be compiled for each rule.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Lists<K, V>(Vec<(K, Vec<V>)>);

impl<K: Ord, V> Lists<K, V> {
    pub fn empty() -> Page<Self> {
        Page::new(Lists(Vec::new()))
    }

    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> &[V]
    where
        K: Borrow<Q>,
    {
        self.0.binary_search_by(|it| it.0.borrow().cmp(key)).map_or(&[], |index| &self.0[index].1)
    }

    pub fn push(&mut self, key: K, value: V) {
        match self.0.binary_search_by(|it| it.0.cmp(&key)) {
            Ok(index) => self.0[index].1.push(value),
            Err(index) => self.0.insert(index, (key, vec![value])),
        }
    }
}

/// The [`Kept`] of any rule.
pub(crate) trait AnyState: Any + Send + Sync + erased_serde::Serialize {
    fn copy(&self) -> Arc<dyn AnyState>;
    fn shown(&self) -> &dyn Debug;
    fn touch(&self, touch: Touch);
    fn names(&self) -> Vec<(&'static str, String)>;
}

impl<R: Rule> AnyState for Kept<R> {
    fn copy(&self) -> Arc<dyn AnyState> {
        Arc::new(self.clone())
    }

    /// A browser's module prints no state, so it is spared the code for that.
    fn shown(&self) -> &dyn Debug {
        if cfg!(all(target_arch = "wasm32", target_os = "unknown")) { &(..) } else { self }
    }

    fn touch(&self, touch: Touch) {
        self.state.touch(touch);
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.state.names()
    }
}

impl<R: Rule> From<Kept<R>> for Arc<dyn AnyState> {
    fn from(kept: Kept<R>) -> Self {
        Arc::new(kept)
    }
}

/// In the order of the game's list. A clone shares each state until one side changes it.
#[derive(Clone, Default)]
pub(crate) struct RuleStates(Vec<InUse>);

#[derive(Clone)]
pub(crate) struct InUse {
    pub rule: &'static RuleType,
    pub state: Arc<dyn AnyState>,
    id: TypeId,
    /// In the list.
    place: usize,
}

impl RuleStates {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &InUse> {
        self.0.iter()
    }

    #[inline]
    pub fn by_id(&self, id: TypeId) -> Option<&dyn AnyState> {
        self.0.iter().find(|it| it.id == id).map(|it| &*it.state)
    }

    #[inline]
    pub fn find<R: Rule>(&self) -> Option<&Kept<R>> {
        <dyn Any>::downcast_ref(self.by_id(TypeId::of::<R>())?)
    }

    /// Brings the rule into use if it is not. `None` if the list does not have it.
    pub fn find_mut<R: Rule>(&mut self, list: &RuleList) -> Option<&mut Kept<R>> {
        self.by_id_mut(TypeId::of::<R>(), list)?.downcast_mut()
    }

    fn by_id_mut(&mut self, id: TypeId, list: &RuleList) -> Option<&mut dyn Any> {
        let index = self.0.iter().position(|it| it.id == id).or_else(|| {
            let (place, rule) = list.iter().enumerate().find(|(_, rule)| (rule.id)() == id)?;
            let index = self.0.partition_point(|it| it.place < place);
            self.0.insert(index, InUse { rule, state: (rule.new)(), id, place });
            Some(index)
        })?;
        let state = &mut self.0[index].state;
        if Arc::strong_count(state) > 1 {
            *state = state.copy();
        }
        Some(Arc::get_mut(state)?)
    }

    /// Reads the states of a game that has this list.
    pub fn deserialize<'de, D: Deserializer<'de>>(
        list: &RuleList,
        from: D,
    ) -> Result<RuleStates, D::Error> {
        from.deserialize_map(StatesVisitor(list))
    }
}

/// A rule's state, or the default that stands for it while it is not in use.
#[inline]
pub(crate) fn state_or_unused<R: Rule>(kept: Option<&dyn AnyState>) -> &R {
    let kept = kept.and_then(|kept| <dyn Any>::downcast_ref::<Kept<R>>(kept));
    match kept {
        Some(kept) => &kept.state,
        None => unused(),
    }
}

/// Rust has no generic statics, so each rule's default is made once and kept in a chain, by the length of its name.
fn unused<R: Rule>() -> &'static R {
    struct Link(Box<dyn Any + Send + Sync>, OnceLock<Box<Link>>);
    static CHAINS: [OnceLock<Box<Link>>; 16] = [const { OnceLock::new() }; 16];
    let mut next = &CHAINS[R::NAME.len() % CHAINS.len()];
    loop {
        let link = next.get_or_init(|| Box::new(Link(Box::new(R::default()), OnceLock::new())));
        match link.0.downcast_ref() {
            Some(state) => return state,
            None => next = &link.1,
        }
    }
}

impl Debug for RuleStates {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.0.iter().map(|it| (it.rule.name, it.state.shown()))).finish()
    }
}

impl Serialize for RuleStates {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(
            self.0.iter().map(|it| (it.rule.name, &*it.state as &dyn erased_serde::Serialize)),
        )
    }
}

struct StatesVisitor<'l>(&'l RuleList);

impl<'de> serde::de::Visitor<'de> for StatesVisitor<'_> {
    type Value = RuleStates;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the states of rules, by name")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<RuleStates, A::Error> {
        let mut all = Vec::<InUse>::new();
        while let Some(name) = map.next_key::<String>()? {
            let found = self.0.iter().enumerate().find(|(_, rule)| rule.name == name);
            // A later revision of a game may have dropped a rule, or moved it in the list.
            let is_in_turn = |place: usize| {
                all.iter().all(|it| it.place < place || is_migrating() && it.place != place)
            };
            match found {
                Some((place, rule)) if is_in_turn(place) => {
                    all.push(InUse {
                        rule,
                        state: map.next_value_seed(rule)?,
                        id: (rule.id)(),
                        place,
                    });
                }
                None if is_migrating() => _ = map.next_value::<serde::de::IgnoredAny>()?,
                _ => {
                    return Err(serde::de::Error::custom(
                        "it has a rule that the game's list does not have there",
                    ));
                }
            }
        }
        sort_by_rank(&mut all, |it| [it.place as u64, 0]);
        Ok(RuleStates(all))
    }
}

impl<'de> serde::de::DeserializeSeed<'de> for &RuleType {
    type Value = Arc<dyn AnyState>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        self.deserialize.read(from)
    }
}
