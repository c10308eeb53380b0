//! Bodies start asleep, so a corpus could agree everywhere and do nothing. This one must work every
//! pair of shapes, every kind of joint and every query.

use crate::{Case, corpus};
use ninepin::physics::{Body, BodyKind};
use ninepin::{Event, Match, PartId, Simulation, Wide, WideVec3};
use std::collections::{BTreeMap, BTreeSet};

const MOVING: [&str; 6] = ["box", "capsule", "compound", "cylinder", "hull", "sphere"];
const STILL: [&str; 2] = ["heightfield", "mesh"];
const JOINTS: [&str; 11] = [
    "point",
    "fixed",
    "hinge",
    "slider",
    "distance",
    "cone_twist",
    "wheel",
    "six_way",
    "gear",
    "rack_and_pinion",
    "pulley",
];
const QUERIES: [&str; 11] = [
    "cast first",
    "cast any",
    "cast all",
    "cast first solid",
    "cast any solid",
    "cast all solid",
    "overlap",
    "overlap solid",
    "contacts solid",
    "closest_point",
    "separation",
];

/// The parts that began to press on each other in the last step. `None` is the land.
pub fn contacts(game: &Match) -> impl Iterator<Item = (PartId, Option<PartId>)> {
    game.scene().events().iter().filter_map(|event| match event {
        Event::ContactBegan { part, with, impulse, .. } if *impulse > Wide::ZERO => {
            Some((part.id(), with.as_ref().map(|with| with.id())))
        }
        _ => None,
    })
}

fn shape_of(body: Body) -> String {
    serde_json::to_value(body.shape()).unwrap().as_object().unwrap().keys().next().unwrap().clone()
}

fn pair(mut shapes: [&str; 2]) -> String {
    shapes.sort_unstable();
    format!("contact {}", shapes.join(" "))
}

/// Counts the blows between two shapes, and the ticks on which a joint bore a load or a query's answer
/// changed to something found.
fn count(Case { text, mut game, script, ticks, .. }: Case, counts: &mut BTreeMap<String, u32>) {
    let file: toml::Table = text.parse().unwrap();
    let tables = |key| file.get(key).and_then(|it| it.as_table()).into_iter().flatten();
    let (mut answers, mut busy_ticks) = (BTreeMap::new(), 0);
    for inputs in script.ticks(ticks) {
        game.step(&inputs);
        let scene = game.scene();
        let mut add = |what: String| *counts.entry(what).or_default() += 1;
        for (a, b) in contacts(&game) {
            let shape = |part| scene.part(part).ok().and_then(|part| part.body()).map(shape_of);
            if let Some((a, b)) = shape(a).zip(b.map_or(Some("heightfield".into()), shape)) {
                add(pair([&a, &b]));
            }
        }
        for (name, table) in tables("joint") {
            let is_awake = |id| scene.physics().body(id).is_ok_and(|it| !it.is_asleep());
            let joint =
                scene.joint(name).ok().filter(|it| it.bodies().into_iter().flatten().any(is_awake));
            if joint
                .is_some_and(|joint| [joint.force(), joint.torque()] != [WideVec3::default(); 2])
            {
                add(format!("joint {}", table["kind"].as_str().unwrap()));
            }
        }
        for (name, table) in tables("query") {
            let (answer, kind) = (scene.answer(name).unwrap(), table["kind"].as_str().unwrap());
            if answers.insert(name, answer.clone()).is_some_and(|old| old != *answer)
                && answer.found
            {
                let find = table
                    .get("find")
                    .and_then(|it| it.as_str())
                    .or((kind == "cast").then_some("first"));
                let words = [Some("query"), Some(kind), find, table.get("solid").map(|_| "solid")];
                add(Vec::from_iter(words.into_iter().flatten()).join(" "));
            }
        }
        let dynamic =
            scene.physics().awake_bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        let by_rule = scene
            .parts()
            .filter(|it| (it.creature().is_some() || it.has_tag("rock")) && it.body().is_none());
        busy_ticks += u32::from(dynamic.count() + by_rule.filter(|it| !it.is_asleep()).count() > 2);
    }
    assert!(busy_ticks > 60, "little happens in {:?}", text.lines().next());
}

#[test]
fn every_shape_pair_joint_kind_and_query_occurs_in_the_corpus_and_nothing_overflows() {
    let mut counts = BTreeMap::new();
    corpus().into_iter().for_each(|case| count(case, &mut counts));
    assert_eq!(ninepin::saturations(), 0);

    let pairs = MOVING.iter().flat_map(|a| MOVING.iter().chain(&STILL).map(move |b| pair([a, b])));
    let (joints, queries) =
        (JOINTS.map(|it| format!("joint {it}")), QUERIES.map(|it| format!("query {it}")));
    let wanted = BTreeSet::from_iter(pairs.chain(joints).chain(queries));
    assert_eq!(wanted.len(), 33 + 11 + 11);
    assert_eq!(BTreeSet::from_iter(counts.into_keys()), wanted);
}
