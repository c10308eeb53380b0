//! The values that differ between two states, and the floats in one.

mod path;
mod text;

use crate::Difference;
use ninepin_fixed::state::{Fields, Node, Value};
use path::{Key, entries, is_indexed};
use std::collections::BTreeMap;

/// Past this many, differences are only counted.
const MAX_LISTED: usize = 1000;
const ABSENT: &str = "absent";

/// The first 1,000 values that differ between two states, in the order that they are saved.
pub fn differences(a: &Fields, b: &Fields) -> Vec<Difference> {
    Comparison::of(a, b).listed
}

#[derive(Default)]
pub(crate) struct Comparison {
    pub listed: Vec<Difference>,
    pub count: u64,
    /// The number with the widest gap, of the fixed-point ones if any of those differs.
    pub widest: Option<(bool, Difference)>,
}

impl Comparison {
    pub fn of(a: &Fields, b: &Fields) -> Comparison {
        let (a, b) = (a.root(), b.root());
        let mut walk = Walk { has_same_words: a.has_words_of(b), ..Walk::default() };
        walk.compare(a, b);
        walk.found
    }

    /// A state's floats, each set against what ought to be there.
    pub fn floats_in(state: &Fields) -> Comparison {
        let mut walk = Walk::default();
        if state.has_floats() {
            walk.find_floats(state.root());
        }
        walk.found
    }
}

#[derive(Default)]
struct Walk<'a> {
    has_same_words: bool,
    path: Vec<Key<'a>>,
    found: Comparison,
}

impl<'a> Walk<'a> {
    fn compare(&mut self, a: Node<'a>, b: Node<'a>) {
        if self.has_same_words && a.bytes() == b.bytes() {
            return;
        }
        let is_whole =
            [a, b].into_iter().any(|side| text::is_id(side) || text::is_fixed_point(side));
        match (a.value(), b.value()) {
            (Value::Some(a), Value::Some(b)) => self.compare(a, b),
            (Value::Newtype(_, a), Value::Newtype(_, b)) if !is_whole => self.compare(a, b),
            (Value::Variant(of_a, a), Value::Variant(of_b, b)) if of_a == of_b => {
                self.at(Key::Field(of_a), |walk| walk.compare(a, b));
            }
            (Value::List(_), Value::List(_)) if is_indexed(a) && is_indexed(b) => {
                self.by_place(a, b)
            }
            (Value::List(_), Value::List(_))
            | (Value::Map(_), Value::Map(_))
            | (Value::Struct(_), Value::Struct(_)) => self.by_key(a, b),
            _ if text::exact(a) != text::exact(b) => self.differ(Some(a), Some(b)),
            _ => {}
        }
    }

    fn at(&mut self, key: Key<'a>, work: impl FnOnce(&mut Self)) {
        self.path.push(key);
        work(self);
        self.path.pop();
    }

    fn entry(&mut self, key: Key<'a>, a: Option<Node<'a>>, b: Option<Node<'a>>) {
        self.at(key, |walk| match (a, b) {
            (Some(a), Some(b)) => walk.compare(a, b),
            _ => walk.differ(a, b),
        });
    }

    fn by_place(&mut self, a: Node<'a>, b: Node<'a>) {
        let mut of_b = entries(b);
        entries(a).for_each(|(key, a)| self.entry(key, Some(a), of_b.next().map(|it| it.1)));
        of_b.for_each(|(key, b)| self.entry(key, None, Some(b)));
    }

    /// An entry that one side lacks does not put the rest out of step.
    fn by_key(&mut self, a: Node<'a>, b: Node<'a>) {
        let numbered = entries(b).enumerate();
        let mut of_b = BTreeMap::from_iter(numbered.map(|entry| (entry.1.0.identity(), entry)));
        let (mut before, mut is_in_order) = (None::<(usize, Key)>, true);
        for (key, a) in entries(a) {
            let Some((place, (_, b))) = of_b.remove(&key.identity()) else {
                self.entry(key, Some(a), None);
                continue;
            };
            if let Some((_, earlier)) = before.filter(|before| is_in_order && before.0 > place) {
                self.note(|| {
                    [format!("{earlier} before {key}"), format!("{key} before {earlier}")]
                });
                is_in_order = false;
            }
            before = Some((place, key.clone()));
            self.entry(key, Some(a), Some(b));
        }
        let rest = BTreeMap::from_iter(of_b.into_values());
        rest.into_values().for_each(|(key, b)| self.entry(key, None, Some(b)));
    }

    fn differ(&mut self, a: Option<Node>, b: Option<Node>) {
        let texts = || [a, b].map(|side| side.map_or(ABSENT.into(), text::brief));
        let numbers = a.zip(b).filter(|(a, _)| !text::is_id(*a));
        let (ulps, listed) = (numbers.and_then(|(a, b)| text::gap(a, b)), self.found.listed.len());
        self.note(texts);
        self.found.listed[listed..].iter_mut().for_each(|new| new.ulps = ulps);

        let is_fixed_point = a.is_some_and(text::is_fixed_point);
        let so_far =
            self.found.widest.as_ref().map(|(is_fixed_point, it)| (*is_fixed_point, it.ulps));
        if ulps.is_some() && Some((is_fixed_point, ulps)) > so_far {
            self.found.widest = Some((is_fixed_point, Difference { ulps, ..self.here(texts()) }));
        }
    }

    fn note(&mut self, texts: impl FnOnce() -> [String; 2]) {
        self.found.count += 1;
        if self.found.listed.len() < MAX_LISTED {
            self.found.listed.push(self.here(texts()));
        }
    }

    fn here(&self, [a, b]: [String; 2]) -> Difference {
        Difference::new(path::text_of(&self.path), a, b)
    }

    fn find_floats(&mut self, node: Node<'a>) {
        match node.value() {
            Value::Float(_) => self.note(|| [text::brief(node), "no float".into()]),
            Value::Some(inner) | Value::Newtype(_, inner) => self.find_floats(inner),
            value => entries(node).for_each(|(key, inner)| {
                let keys = match (&key, value) {
                    (Key::Entry(keys, _), Value::Map(_)) => keys.clone(),
                    _ => Vec::new(),
                };
                self.at(key, |walk| {
                    keys.into_iter().chain([inner]).for_each(|it| walk.find_floats(it))
                });
            }),
        }
    }
}
