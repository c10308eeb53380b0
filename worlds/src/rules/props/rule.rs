//! How props take part in a scene.

use super::keys::{OfPart, OfWorld};
use super::{PropMode, Props, read_sets, tend_props};
use crate::file::{FileError, KeyInfo};
use crate::rule::{Change, Rule};
use crate::rules::glides::Glides;
use crate::rules::motion::MotionReplaced;
use crate::scene::{Error, Part, PartId, Reader, Scene, Subject, Test};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::state::Page;
use std::any::Any;

impl Rule for Props {
    type Role = u32;
    type Effect = ();

    const NAME: &'static str = "props";
    const NEEDS: &'static [&'static str] = &[Glides::NAME];
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const TESTS: &'static [(&'static str, Subject)] =
        &[("at_home", Subject::Part), ("live", Subject::Part)];

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        scene.rule_mut::<Props>().sets =
            Page::new(read_sets(&OfWorld::of(reader.file).props().table()?)?);
        Ok(())
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<u32>, FileError> {
        let (name, sets) =
            (OfPart::of(&reader.fields).prop().get()?, scene.rule::<Props>().sets.iter());
        let set = name.choice("[props.NAME] table", sets.map(|set| set.name.as_str()).zip(0..))?;
        match reader.body_kind() {
            Some(BodyKind::Dynamic) => Ok(Some(set)),
            _ => Err(name.error("a prop needs a `body`").mendable()),
        }
    }

    fn give(scene: &mut Scene, part: PartId, role: &u32) -> Result<(), Error> {
        let props = scene.rule_mut::<Props>();
        props.forget(part);
        props.members.insert(part.0, *role);
        Ok(())
    }

    fn after_physics(scene: &mut Scene) {
        tend_props(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if matches!(change, Change::Stowing | Change::Resetting | Change::Removing)
            && scene.rule::<Props>().members.get(part.0).is_some()
        {
            let props = scene.rule_mut::<Props>();
            props.forget(part);
            if change == Change::Removing {
                props.members.remove(part.0);
            }
        }
    }

    /// One that a motion has moved is live.
    fn react(scene: &mut Scene, message: &mut dyn Any) {
        if let Some(&mut MotionReplaced(part)) = message.downcast_mut()
            && let Some(&set) = scene.rule::<Props>().members.get(part.0)
        {
            scene.rule_mut::<Props>().rounds.entry(set).or_default().live.write().insert(part);
        }
    }

    fn holds(scene: &Scene, test: &Test, _: Option<Part>) -> bool {
        let mode = || scene.part(test.part?).ok()?.prop_mode();
        match &*test.word {
            "at_home" => mode() == Some(PropMode::AtHome),
            "asleep" => test
                .part
                .and_then(|id| scene.part(id).ok())
                .is_some_and(|it| it.rests_on_its_floor()),
            "live" => mode() == Some(PropMode::Live),
            _ => false,
        }
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.sets.iter().map(|set| ("set of props", set.name.clone())).collect()
    }
}
