//! Reading the states of format 1, in which one struct held the state of every rule.
//!
//! The values are as they were, so they are only moved to where their rules now keep them.

use ninepin_fixed::state::{Fields, Node, Rearranged, Value};

use ninepin_fixed::state::Rearranged::{Kept, List, Map, Struct, Text, Unsigned, Variant};

/// Where format 1 kept what one rule keeps now.
struct Places {
    rule: &'static str,
    /// The fields of its state, each with its old path from `scene`. One with no name gives all of its own fields.
    state: &'static [(&'static str, &'static str)],
    /// The old path of its role from a design's part.
    role: Option<&'static str>,
    /// The variants of its effects. If there is one, the effect is now what was inside that.
    effects: &'static [&'static str],
}

const fn places(
    rule: &'static str,
    state: &'static [(&'static str, &'static str)],
    role: Option<&'static str>,
    effects: &'static [&'static str],
) -> Places {
    Places { rule, state, role, effects }
}

#[rustfmt::skip]
const PLACES: &[Places] = &[
    places("wind", &[("", "wind")], None, &["wind"]),
    places("sea", &[("sea", "setting.sea"), ("swell", "setting.swell")], None, &[]),
    places("gravity", &[("zones", "zones")], Some("roles.gravity"), &[]),
    places("flags", &[("all", "flags")], None, &["flag"]),
    places("softs", &[("all", "softs")], Some("roles.soft"), &[]),
    places("motion", &[("", "motions"), ("named", "setting.motions")], Some("roles.motion"), &["start", "suspend", "resume"]),
    places("roaming", &[("", "roaming")], Some("roles.roam"), &[]),
    places("glides", &[("all", "glides")], None, &[]),
    places("beings", &[("all", "beings"), ("players", "players"), ("usual", "setting.beings")], Some("roles.being"), &["hurl", "grab", "shove", "limp"]),
    places("actions", &[("all", "setting.actions")], None, &[]),
    places("effects", &[("lasting", "pushes")], None, &["cut", "mend", "change", "teleport", "drive", "push", "poke", "explode"]),
    places("orbits", &[("", "orbits"), ("constant", "setting.gravity_constant")], Some("roles.orbit"), &["launch"]),
    places("seats", &[("", "seats")], Some("roles.seat"), &[]),
    places("cars", &[("all", "cars"), ("vehicles", "setting.vehicles")], Some("roles.car"), &["right_car"]),
    places("domains", &[("", "domains"), ("sight", "setting.sight")], Some("roles.domain"), &["handle"]),
    places("throwing", &[], None, &["throw"]),
    places("areas", &[("", "areas")], Some("roles.area"), &[]),
    places("gates", &[("", "gates")], Some("roles.gate"), &[]),
    places("props", &[("rounds", "props"), ("sets", "setting.prop_sets")], Some("prop_set"), &[]),
    places("queries", &[("all", "setting.queries"), ("answers", "answers")], None, &[]),
];

/// A match's fields as this revision keeps them.
pub(crate) fn upgraded(fields: Fields) -> Fields {
    let root = fields.root();
    let Some(scene) = root.at("scene").filter(|_| root.at("rules").is_none()) else {
        return fields;
    };
    let rules = PLACES.iter().map(|places| [Text(places.rule), places.kept_in(scene)]);
    let mut members = Vec::from_iter(members_of(root).map(|(name, node)| (name, Kept(node))));
    members.push(("rules", Map(rules.collect())));
    fields.rearranged(&Struct(members))
}

impl Places {
    fn kept_in<'a>(&self, scene: Node<'a>) -> Rearranged<'a> {
        let mut state = Vec::new();
        for (name, node) in
            self.state.iter().filter_map(|&(name, path)| Some((name, scene.at(path)?)))
        {
            match name {
                "" => state.extend(members_of(node).map(|(name, node)| (name, self.moved(node)))),
                "all" | "rounds" => state.push((name, self.moved(unwrapped(node)))),
                _ => state.push((name, self.moved(node))),
            }
        }
        if self.rule == "props" {
            let set_of = |[id, record]: [Node<'a>; 2]| {
                Some([Kept(id), Kept(record.at("prop_set")?.inner()?)])
            };
            state.push((
                "members",
                Map(entries_of(scene.at("parts.records")).filter_map(set_of).collect()),
            ));
        }
        Struct(vec![
            ("state", Struct(state)),
            ("roles", self.roles_in(scene)),
            ("effects", self.effects_in(scene)),
        ])
    }

    fn roles_in<'a>(&self, scene: Node<'a>) -> Rearranged<'a> {
        let role = |(place, part): (u128, Node<'a>)| {
            let role = part.at(self.role?)?.inner()?;
            let is_unset = |(_, field): (&str, Node)| {
                matches!(field.value(), Value::None | Value::Bool(false))
            };
            // Format 1 gave every part a role in these two rules, with nothing set if it had none.
            let is_blank =
                ["orbits", "domains"].contains(&self.rule) && members_of(role).all(is_unset);
            (!is_blank).then(|| List(vec![Unsigned(place), self.moved(role)]))
        };
        let design = |[name, family]: [Node<'a>; 2]| {
            keyed(Kept(name), (0..).zip(items_of(Some(family))).filter_map(role).collect())
        };
        List(entries_of(scene.at("setting.designs")).filter_map(design).collect())
    }

    fn effects_in<'a>(&self, scene: Node<'a>) -> Rearranged<'a> {
        let own = |(name, inner): (&'a str, Node<'a>)| match self.effects {
            names if !names.contains(&name) => None,
            [_] => Some(Kept(inner)),
            _ => Some(Variant(name, Box::new(Kept(inner)))),
        };
        let action = |(id, action): (u128, Node<'a>)| {
            let throw = action.at("throw").and_then(Node::inner).map(|throw| ("throw", throw));
            // The effects on motions and on the wind were the variants of one, `cue`.
            let others =
                items_of(action.at("effects")).filter_map(|effect| match variant_of(effect)? {
                    ("cue", cue) => variant_of(cue),
                    other => Some(other),
                });
            keyed(Unsigned(id), throw.into_iter().chain(others).filter_map(own).collect())
        };
        List((0..).zip(items_of(scene.at("setting.actions"))).filter_map(action).collect())
    }

    /// Only gates and actions have conditions in them.
    fn moved<'a>(&self, node: Node<'a>) -> Rearranged<'a> {
        if ["gates", "actions"].contains(&self.rule) { with_conditions(node) } else { Kept(node) }
    }
}

/// A rule's roles in one design or its effects in one action, if it has any.
fn keyed<'a>(key: Rearranged<'a>, items: Vec<Rearranged<'a>>) -> Option<Rearranged<'a>> {
    (!items.is_empty()).then(|| List(vec![key, List(items)]))
}

/// A value in which each `when` and each `offered` has its tests by their words.
fn with_conditions(node: Node<'_>) -> Rearranged<'_> {
    let member = |(name, node)| match name {
        "when" | "offered" => {
            (name, List(items_of(Some(node)).map(|op| test_of(op).unwrap_or(Kept(op))).collect()))
        }
        _ => (name, with_conditions(node)),
    };
    match node.value() {
        Value::Struct(_) => Struct(members_of(node).map(member).collect()),
        Value::List(items) => List(items.map(with_conditions).collect()),
        Value::Map(_) => {
            Map(entries_of(Some(node)).map(|entry| entry.map(with_conditions)).collect())
        }
        _ => Kept(node),
    }
}

/// `None` for an operation that has not changed.
fn test_of(op: Node<'_>) -> Option<Rearranged<'_>> {
    const MODES: [&str; 10] = [
        "standing",
        "in_air",
        "going_to_seat",
        "sitting_down",
        "seated",
        "standing_up",
        "limp",
        "getting_up",
        "swimming",
        "flying",
    ];
    let (name, inner) = variant_of(op)?;
    let (word, more, is_of_me) = match (name, inner.value()) {
        ("standing" | "active" | "visitor" | "carrying" | "sheltered" | "underwater", _) => {
            (name, None, true)
        }
        ("doing", Value::Unsigned(mode)) => (*MODES.get(usize::try_from(mode).ok()?)?, None, true),
        ("team" | "found" | "flag", _) => (name, Some(("number", inner)), name == "team"),
        ("has_me" | "asleep" | "gliding" | "occupied" | "held", _) => {
            (name, Some(("part", inner)), name == "has_me")
        }
        ("prop", Value::List(mut items)) => {
            let part = items.next()?;
            (variant_of(items.next()?)?.0, Some(("part", part)), false)
        }
        _ => return None,
    };
    let members = [("word", Text(word)), ("is_of_me", Rearranged::Bool(is_of_me))].into_iter();
    Some(Variant(
        "test",
        Box::new(Struct(members.chain(more.map(|(name, node)| (name, Kept(node)))).collect())),
    ))
}

fn variant_of(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    if let Value::Variant(name, inner) = node.value() { Some((name, inner)) } else { None }
}

/// The values in a list, a map or a struct.
fn items_of(node: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    let items = node.and_then(Node::inner).and_then(|node| match node.value() {
        Value::List(items) | Value::Map(items) | Value::Struct(items) => Some(items),
        _ => None,
    });
    items.into_iter().flatten()
}

fn entries_of(map: Option<Node<'_>>) -> impl Iterator<Item = [Node<'_>; 2]> {
    let mut items = items_of(map);
    std::iter::from_fn(move || Some([items.next()?, items.next()?]))
}

fn members_of(node: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    items_of(Some(node)).filter_map(|item| {
        if let Value::Field(name, value) = item.value() { Some((name, value)) } else { None }
    })
}

/// What was inside a rule's own newtype.
fn unwrapped(node: Node<'_>) -> Node<'_> {
    match node.value() {
        Value::Newtype("Beings" | "Flags" | "Glides" | "Props", inner) => inner,
        _ => node,
    }
}
