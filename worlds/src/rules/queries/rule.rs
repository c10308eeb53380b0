//! How queries take part in a scene.

use super::file::read_queries;
use super::keys::OfWorld;
use super::{Answer, Queries, ask_queries};
use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Rule, Traced};
use crate::rules::softs::name_soft;
use crate::scene::{Counter, Part, Reader, Scene, Subject, Test};
use ninepin_fixed::state::Page;

impl Rule for Queries {
    type Role = ();
    type Effect = ();

    const NAME: &'static str = "queries";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const TESTS: &'static [(&'static str, Subject)] = &[("found", Subject::Named("query"))];

    fn count_world(file: &Fields, counter: &mut Counter) -> Result<(), FileError> {
        OfWorld::of(file)
            .query()
            .table()?
            .values()
            .flat_map(|it| it.table())
            .try_for_each(|it| counter.add_solid(&it))
    }

    fn read_references(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        let all = read_queries(&OfWorld::of(reader.file).query().table()?, scene, reader)?;
        scene.rule_mut::<Queries>().all = Page::new(all);
        Ok(())
    }

    fn loaded(scene: &mut Scene, _: &mut Reader) -> Result<(), FileError> {
        ask_queries(scene);
        Ok(())
    }

    fn after_physics(scene: &mut Scene) {
        ask_queries(scene);
    }

    fn holds(scene: &Scene, test: &Test, _: Option<Part>) -> bool {
        test.word == "found"
            && scene.rule::<Queries>().answers.get(test.number as usize).is_some_and(|it| it.found)
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.all.iter().map(|query| ("query", query.name.to_string())).collect()
    }

    fn trace(scene: &Scene) -> Option<(&'static str, Traced)> {
        let each = scene.answers().zip(scene.rule::<Queries>().all.iter());
        let all = Vec::from_iter(
            each.map(|((name, answer), query)| (name, trace_answer(scene, answer, query.limbs))),
        );
        (!all.is_empty()).then(|| ("queries", Traced::object(all)))
    }
}

fn trace_answer(scene: &Scene, answer: &Answer, has_limbs: bool) -> Traced {
    let rigid = answer.bodies.iter().enumerate().map(|(index, &body)| {
        let hit = answer.hits.get(index).into_iter().flat_map(|hit| {
            [
                ("distance", Traced::Number(hit.distance)),
                ("piece", Traced::of(hit.piece)),
                ("at", Traced::vector(hit.at)),
                ("normal", Traced::vector(hit.normal)),
            ]
        });
        let met = answer.hits.get(index).zip(scene.part_of(body)).filter(|_| has_limbs);
        let limb = met.and_then(|(hit, part)| scene.limb_of(part, hit));
        Traced::object(
            hit.chain(limb.map(|it| ("limb", Traced::of(it.name))))
                .chain([("part", Traced::of(scene.part_of(body).map(|part| part.named())))]),
        )
    });
    let soft = answer.softs.iter().map(|hit| {
        Traced::object([
            ("distance", Traced::Number(hit.distance)),
            ("at", Traced::vector(hit.at)),
            ("normal", Traced::vector(hit.normal)),
            ("part", Traced::of(name_soft(scene, hit.soft))),
        ])
    });
    Traced::object([
        ("found", Traced::of(answer.found)),
        ("hits", Traced::List(rigid.chain(soft).collect())),
    ])
}
