//! How soft bodies take part in a scene.

use super::file::{count_soft, soft_key};
use super::keys::OfPart;
use super::{Design, Made, Softs, add_soft_for, forget_soft, name_soft, remake_soft, track_softs};
use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Change, Mover, Rule, Traced};
use crate::scene::{Build, Error, OwnerOfSoft, Part, PartId, Reader, Scene, Tally, Tracking};
use ninepin_fixed::state::Page;
use std::any::Any;

impl Rule for Softs {
    type Role = Page<Design>;
    type Effect = ();

    const NAME: &'static str = "softs";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn count_part(_: &Fields, part: &Fields) -> Result<Tally, FileError> {
        count_soft(part)
    }

    fn shape_part(_: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        soft_key(&reader.fields)?
            .map_or(Ok(()), |key| build.move_without_body(&key, &reader.fields))
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Page<Design>>, FileError> {
        Ok(Design::read(&reader.fields, reader.scale(), reader.names(scene))?.map(Page::new))
    }

    fn named_parts(role: &mut Page<Design>) -> Vec<&mut PartId> {
        role.write().parts().collect()
    }

    fn give(scene: &mut Scene, part: PartId, role: &Page<Design>) -> Result<(), Error> {
        forget_soft(scene, part);
        scene.part(part)?.check_is_bare("soft")?;
        let soft = add_soft_for(scene, part, role)?;
        let keys = scene.records_mut().set_ids_aside(role.def.points().len() as u32);
        scene.rule_mut::<Softs>().all.insert(part.0, Made { design: role.clone(), soft, keys });
        Ok(())
    }

    fn before_physics(scene: &mut Scene) {
        if scene.physics.softs().next().is_some() {
            scene.physics.set_wind(scene.wind()).ok();
        }
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Placed => remake_soft(scene, part),
            Change::Removing => forget_soft(scene, part),
            _ => {}
        }
    }

    fn mover(part: &Part) -> Option<Mover> {
        part.soft()
            .map(|soft| Mover::Steered { velocity: soft.velocity(), is_asleep: soft.is_asleep() })
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(OwnerOfSoft { soft, part }) = question.downcast_mut() {
            *part = name_soft(scene, *soft);
        }
    }

    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        let places = Vec::from_iter(part.soft()?.particles().iter().map(|it| it.at.to_array()));
        Some(("particles", Traced::of(places)))
    }

    fn track(scene: &Scene, since: Option<(&Softs, u64)>, tracking: &mut Tracking) {
        track_softs(scene, since.map(|it| it.0), tracking.tracker);
        tracking.moved.extend(scene.softs().map(|it| it.0.id()));
    }
}
