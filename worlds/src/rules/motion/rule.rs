//! How motions take part in a scene.

use super::file::{Cue, move_along_path, read_cues, read_motion_name, read_motions};
use super::keys::{OfAction, OfPart, OfWorld};
use super::pushing::{end_motions, file_motion, set_motions_off, set_off};
use super::starting::{hand_back, rebase_motion};
use super::swaying::{let_sway, rouse};
use super::wander::begin_on_loops;
use super::{Motion, Motions};
use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Actor, Change, Mover, Rule, When};
use crate::scene::{
    Build, Error, MAX_NESTING, Part, PartId, Reader, Scene, Tally, Thing, Tracking,
};
use ninepin_fixed::Pose;
use ninepin_fixed::state::Page;

impl Rule for Motions {
    type Role = Motion;
    type Effect = Cue;

    const NAME: &'static str = "motion";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const EFFECT_RANK: u8 = 80;

    fn count_part(file: &Fields, part: &Fields) -> Result<Tally, FileError> {
        let named = OfWorld::of(file).motion().entries()?;
        let named = OfPart::of(part).motion().value().and_then(|name| named.get(name.as_text()?));
        Ok(Tally::of(Thing::Mover, 1) + Tally::of(Thing::Value, named.map_or(0, |it| it.size())))
    }

    fn shape_part(_: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        move_along_path(&OfPart::of(&reader.fields).motion().require()?, &reader.fields, build)
    }

    fn read_references(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        scene.rule_mut::<Motions>().named =
            Page::new(read_motions(scene, &OfWorld::of(reader.file).motion().table()?)?);
        Ok(())
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Motion>, FileError> {
        let (keys, scales) = (OfPart::of(&reader.fields), [reader.outer_scale(), reader.scale()]);
        match keys.motion().value().filter(|it| it.as_text().is_some()) {
            Some(name) => read_motion_name(scene, &name).map(Some),
            None => Motion::read(&keys.motion().table()?, scales, reader.names(scene)).map(Some),
        }
    }

    fn named_parts(role: &mut Motion) -> Vec<&mut PartId> {
        role.parts().into_iter().collect()
    }

    fn give(scene: &mut Scene, part: PartId, role: &Motion) -> Result<(), Error> {
        scene.start_motion(part, role)
    }

    fn settle(scene: &mut Scene, part: PartId, _: &Motion) -> Result<(), Error> {
        set_off(scene, part);
        Ok(())
    }

    fn loaded(scene: &mut Scene, _: &mut Reader) -> Result<(), FileError> {
        begin_on_loops(scene);
        scene.rule::<Motions>().solid.clone().iter().for_each(|&id| _ = let_sway(scene, id));
        Ok(())
    }

    fn read_effects(scene: &Scene, reader: &mut Reader) -> Result<Vec<Cue>, FileError> {
        read_cues(&OfAction::of(&reader.fields), scene)
    }

    fn take_effect(scene: &mut Scene, effect: &Cue, _: &Actor) -> Result<(), Error> {
        match *effect {
            Cue::Start { part, ref motion, at_boundary: true } => scene.queue_motion(part, motion),
            Cue::Start { part, ref motion, .. } => scene.start_motion(part, motion),
            Cue::Suspend(part) => scene.suspend_motion(part),
            Cue::Resume(part) => scene.resume_motion(part),
        }
    }

    fn before_physics(scene: &mut Scene) {
        set_motions_off(scene);
    }

    fn move_parts(scene: &mut Scene) {
        end_motions(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Placing(pose) => rebase_motion(scene, part, pose),
            Change::Reclaiming | Change::Resetting
                if scene.part(part).is_ok_and(|it| it.is_borrowed()) =>
            {
                _ = hand_back(scene, part)
            }
            Change::Shifted => {
                let children = scene
                    .part(part)
                    .into_iter()
                    .flat_map(|it| it.children())
                    .filter(Part::has_motion);
                Vec::from_iter(children.map(|it| it.id()))
                    .into_iter()
                    .for_each(|id| rouse(scene, id));
            }
            Change::Stowed => {
                let above = std::iter::successors(scene.part(part).ok(), Part::parent)
                    .skip(1)
                    .take(MAX_NESTING);
                let moving = Vec::from_iter(above.filter(Part::has_motion).map(|it| it.id()));
                moving.into_iter().for_each(|id| file_motion(scene, id));
            }
            Change::Removing => scene.rule_mut::<Motions>().forget(part),
            _ => {}
        }
    }

    fn mover(part: &Part) -> Option<Mover> {
        part.running().map(|it| Mover::Path {
            is_at_rest: it.is_at_rest(part.scene.tick(), part.scene.tick_rate()),
        })
    }

    fn pose(part: &Part, when: When) -> Option<Pose> {
        part.pose_by_motion(when)
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.named.iter().map(|motion| ("motion", motion.0.clone())).collect()
    }

    fn track(scene: &Scene, since: Option<(&Motions, u64)>, tracking: &mut Tracking) {
        tracking.moved.extend(since.into_iter().flat_map(|since| {
            scene.rule::<Motions>().moved_since((scene.tick(), scene.tick_rate()), since)
        }));
    }
}
