//! How orbits take part in a scene.

use super::Orbits;
use super::file::Roles;
use super::flying::{fly_through_tick, forget_origins, note_sky};
use super::keys::{OfAction, OfPart, OfWorld};
use super::launch::{Launch, launch_by};
use crate::file::{FileError, KeyInfo};
use crate::rule::{Act, Actor, Change, Mover, Rule};
use crate::scene::{Build, Error, IsHidden, MAX_NESTING, Part, PartId, Reader, Scene, Tracking};
use std::any::Any;

impl Rule for Orbits {
    type Role = Roles;
    type Effect = Launch;

    const NAME: &'static str = "orbits";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const EFFECT_RANK: u8 = 60;

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        scene.rule_mut::<Orbits>().constant =
            OfWorld::of(reader.file).orbits().get()?.constant().get()?;
        Ok(())
    }

    fn shape_part(_: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        OfPart::of(&reader.fields)
            .gravity_body()
            .value()
            .map_or(Ok(()), |key| build.move_without_body(&key, &reader.fields))
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Roles>, FileError> {
        Roles::read(&OfPart::of(&reader.fields), reader.names(scene)).map(Some)
    }

    fn named_parts(role: &mut Roles) -> Vec<&mut PartId> {
        role.parts().collect()
    }

    fn give(scene: &mut Scene, part: PartId, role: &Roles) -> Result<(), Error> {
        role.clone().give_to(part, scene)
    }

    fn read_effects(scene: &Scene, reader: &mut Reader) -> Result<Vec<Launch>, FileError> {
        OfAction::of(&reader.fields)
            .launch()
            .get()?
            .iter()
            .map(|it| Launch::read(it, scene))
            .collect()
    }

    fn take_effect(scene: &mut Scene, effect: &Launch, by: &Actor) -> Result<(), Error> {
        launch_by(scene, by.part, effect)
    }

    fn before_physics(scene: &mut Scene) {
        note_sky(scene);
    }

    fn move_parts(scene: &mut Scene) {
        fly_through_tick(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Removing => scene.rule_mut::<Orbits>().forget(part),
            Change::Jumping => forget_origins(scene, part),
            Change::Releasing | Change::Reclaiming | Change::Resetting | Change::Stowing
                if scene.rule::<Orbits>().bodies.get(part.0).is_some() =>
            {
                scene
                    .rule_mut::<Orbits>()
                    .bodies
                    .get_mut(part.0)
                    .into_iter()
                    .for_each(|body| body.lies_on = None);
            }
            _ => {}
        }
    }

    fn intercept(scene: &mut Scene, part: PartId, act: Act) -> Option<Result<(), Error>> {
        let Act::SetVelocity(velocity) = act else { return None };
        let at = scene.part(part).ok().filter(|it| it.orbital_velocity().is_some())?.pose().at;
        Some(scene.launch(part, at, velocity))
    }

    fn mover(part: &Part) -> Option<Mover> {
        let velocity =
            (part.is_gravity_body() && !part.is_stowed()).then(|| part.orbital_velocity())?;
        Some(Mover::Steered {
            velocity: velocity.unwrap_or_default(),
            is_asleep: velocity.is_none(),
        })
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(IsHidden { part, is_hidden }) = question.downcast_mut() {
            let mut line =
                std::iter::successors(scene.part(*part).ok(), Part::parent).take(MAX_NESTING);
            *is_hidden |= line.any(|it| !it.is_in_play() && !it.is_stowed());
        }
    }

    fn track(scene: &Scene, since: Option<(&Orbits, u64)>, tracking: &mut Tracking) {
        let changed = since
            .into_iter()
            .flat_map(|(then, _)| scene.rule::<Orbits>().bodies.keys_that_may_differ(&then.bodies));
        tracking.moved.extend(changed.map(PartId));
    }
}
