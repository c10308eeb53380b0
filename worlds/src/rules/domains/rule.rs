//! How domains take part in a scene.

use super::acts::{empty_out, move_outfits, spill};
use super::file::Roles;
use super::hands::{Handling, handle};
use super::keys::{OfAction, OfPart, OfWorld};
use super::sight::list_shown_or_hidden_since;
use super::{Domains, give_inventory};
use crate::file::{FileError, KeyInfo};
use crate::rule::{Actor, Change, Rule};
use crate::rules::beings::BeingMade;
use crate::scene::{Error, IsHidden, PartId, Reader, RealmOf, Scene, Tracking};
use std::any::Any;

impl Rule for Domains {
    type Role = Roles;
    type Effect = Handling;

    const NAME: &'static str = "domains";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const EFFECT_RANK: u8 = 70;

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        scene.rule_mut::<Domains>().sight = OfWorld::of(reader.file).sight().optional()?;
        Ok(())
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Roles>, FileError> {
        Roles::read(&OfPart::of(&reader.fields), reader.scale(), reader.names(scene)).map(Some)
    }

    fn named_parts(role: &mut Roles) -> Vec<&mut PartId> {
        role.parts().collect()
    }

    fn give(scene: &mut Scene, part: PartId, role: &Roles) -> Result<(), Error> {
        role.give_to(part, scene);
        Ok(())
    }

    fn settle(scene: &mut Scene, part: PartId, role: &Roles) -> Result<(), Error> {
        role.move_in(part, scene)
    }

    fn read_effects(_: &Scene, reader: &mut Reader) -> Result<Vec<Handling>, FileError> {
        Handling::read_all(&OfAction::of(&reader.fields))
    }

    fn take_effect(scene: &mut Scene, effect: &Handling, by: &Actor) -> Result<(), Error> {
        handle(scene, by.part, effect)
    }

    fn follow(scene: &mut Scene) {
        move_outfits(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Resetting if scene.part(part).is_ok_and(|it| it.is_stowed()) => {
                _ = spill(scene, part)
            }
            Change::Removing => empty_out(scene, part),
            _ => {}
        }
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(RealmOf { part, realm }) = question.downcast_mut() {
            let room = scene.part(*part).ok().and_then(|part| part.room());
            *realm = room.map_or(*realm, |room| room.id().0.wrapping_add(1));
        } else if let Some(IsHidden { part, is_hidden }) = question.downcast_mut() {
            *is_hidden |= scene.part(*part).is_ok_and(|part| part.is_hidden_by_domains());
        }
    }

    fn react(scene: &mut Scene, message: &mut dyn Any) {
        if let Some(&mut BeingMade(part)) = message.downcast_mut()
            && let Some(room) = scene.being(part).ok().and_then(|being| being.state.rules.inventory)
        {
            give_inventory(scene, part, room);
        }
    }

    fn track(scene: &Scene, since: Option<(&Domains, u64)>, tracking: &mut Tracking) {
        if let Some((then, _)) = since {
            list_shown_or_hidden_since(scene, then, &mut tracking.moved);
        }
    }
}
