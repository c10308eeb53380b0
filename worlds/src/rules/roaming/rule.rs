//! How creatures take part in a scene.

use super::chart::deck_under;
use super::file::Settings;
use super::footing::{follow_land, seat_newcomers};
use super::keys::{OfPart, RoamSpec};
use super::minds::think;
use super::planner::{heed_rebuilding, plan_journeys};
use super::steering::steer_clear;
use super::{Roaming, end_roaming, resettle_creature, start_roaming};
use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Change, Inputs, Rule, Traced};
use crate::rules::motion::{IsGuided, MadeKinematic, MotionReplaced, Motions, move_along_path};
use crate::scene::{Build, Error, Part, PartId, Reader, Scene, Tally, Thing};
use ninepin_dynamics::BodyKind;
use ninepin_fixed::Random;
use ninepin_fixed::state::Page;
use std::any::Any;

impl Rule for Roaming {
    type Role = Page<Settings>;
    type Effect = ();

    const NAME: &'static str = "roaming";
    const NEEDS: &'static [&'static str] = &[Motions::NAME];
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn count_part(_: &Fields, _: &Fields) -> Result<Tally, FileError> {
        Ok(Tally::of(Thing::Mover, 1))
    }

    fn shape_part(_: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        move_along_path(&OfPart::of(&reader.fields).roam().require()?, &reader.fields, build)
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Page<Settings>>, FileError> {
        let keys = RoamSpec::read(OfPart::of(&reader.fields).roam().table()?)?;
        Ok(Some(Page::new(Settings::read(&keys, reader.scale(), reader.names(scene))?)))
    }

    fn named_parts(role: &mut Page<Settings>) -> Vec<&mut PartId> {
        if role.leader.is_some() { role.write().leader.iter_mut().collect() } else { Vec::new() }
    }

    fn give(scene: &mut Scene, part: PartId, role: &Page<Settings>) -> Result<(), Error> {
        let creature = scene.part(part)?;
        creature.check_may_move()?;
        if creature.body_def_kind() == Some(BodyKind::Dynamic) {
            return Err(Error::MovesOtherwise(creature.name().into()));
        }
        if scene.tick() > 0 && !scene.rules_in_use().any(|name| name == Self::NAME) {
            // It has missed the match's seed.
            scene.rule_mut::<Roaming>().random = Random::new(scene.random().next_u64());
        }
        end_roaming(scene, part);
        start_roaming(scene, part, role.clone())
    }

    fn loaded(scene: &mut Scene, _: &mut Reader) -> Result<(), FileError> {
        if !scene.rule::<Roaming>().is_empty() {
            heed_rebuilding(scene);
            seat_newcomers(scene);
        }
        Ok(())
    }

    fn take_inputs(scene: &mut Scene, inputs: &Inputs) {
        if let Some(seed) =
            inputs.seed.filter(|_| scene.rules_in_use().any(|name| name == Self::NAME))
        {
            scene.rule_mut::<Roaming>().random = Random::new(seed.rotate_left(32) ^ 1);
        }
    }

    fn move_parts(scene: &mut Scene) {
        if !scene.rule::<Roaming>().creatures.is_empty() {
            heed_rebuilding(scene);
            seat_newcomers(scene);
            think(scene);
            steer_clear(scene);
            plan_journeys(scene);
        }
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Placing(pose) => resettle_creature(scene, part, pose),
            Change::Removing => end_roaming(scene, part),
            _ => {}
        }
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(IsGuided { part, is_guided }) = question.downcast_mut() {
            *is_guided |= scene.creature(*part).is_ok();
        }
    }

    fn react(scene: &mut Scene, message: &mut dyn Any) {
        if let Some(&mut MotionReplaced(part)) = message.downcast_mut() {
            end_roaming(scene, part);
        } else if let Some(edit) = message.downcast_ref() {
            follow_land(scene, edit);
        } else if let Some(&mut MadeKinematic(floor)) = message.downcast_mut() {
            let aboard = scene
                .creatures()
                .map(|it| (it.part(), it.part().pose()))
                .filter(|(part, pose)| deck_under(part, pose.at) == Some(floor));
            Vec::from_iter(aboard.map(|(part, pose)| (part.id(), pose)))
                .into_iter()
                .for_each(|(id, pose)| scene.move_family(id, pose));
        }
    }

    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        Some(("gait", Traced::of(part.creature()?.gait())))
    }
}
