//! How areas take part in a scene.

use super::file::read_area;
use super::keys::{AreaSpec, OfPart};
use super::sensing::{begin_watch, note_departure, note_tags, sense_areas};
use super::{Areas, Settings, add_area, has_setting, leave_areas, outline_areas, pool_at, stir};
use crate::file::{FileError, KeyInfo};
use crate::rule::{Change, Rule};
use crate::rules::sea::{PoolAt, Surroundings};
use crate::scene::{Error, Part, PartId, Reader, Scene, Subject, Test};
use ninepin_dynamics::{Line, LineKind};
use ninepin_fixed::state::Page;
use std::any::Any;

impl Rule for Areas {
    type Role = Page<Settings>;
    type Effect = ();

    const NAME: &'static str = "areas";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const TESTS: &'static [(&'static str, Subject)] =
        &[("held", Subject::Part), ("has_me", Subject::MeAndPart)];

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Page<Settings>>, FileError> {
        let keys = AreaSpec::read(OfPart::of(&reader.fields).area().table()?)?;
        Ok(Some(Page::new(read_area(&keys, reader.scale(), reader.names(scene))?)))
    }

    fn named_parts(role: &mut Page<Settings>) -> Vec<&mut PartId> {
        role.write().parts().collect()
    }

    fn give(scene: &mut Scene, part: PartId, role: &Page<Settings>) -> Result<(), Error> {
        add_area(scene, part, role.clone());
        Ok(())
    }

    fn before_physics(scene: &mut Scene) {
        begin_watch(scene);
    }

    fn after_physics(scene: &mut Scene) {
        sense_areas(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Added => {
                note_tags(scene, part);
                stir(scene, part);
            }
            Change::Shifted => stir(scene, part),
            Change::Placing(_) | Change::Jumping => {
                note_departure(scene, part, change == Change::Jumping)
            }
            Change::Removing => leave_areas(scene, part),
            _ => {}
        }
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(Surroundings { place, is_sheltered, is_underwater }) = question.downcast_mut() {
            *is_sheltered |= has_setting(scene, *place, |rules| rules.sheltered);
            *is_underwater |= has_setting(scene, *place, |rules| rules.underwater);
        } else if let Some(PoolAt(place, pool)) = question.downcast_mut() {
            *pool = pool_at(scene, *place).or(*pool);
        }
    }

    fn holds(scene: &Scene, test: &Test, me: Option<Part>) -> bool {
        let (area, place) =
            (test.part.and_then(|id| scene.part(id).ok()), || me.map(|me| me.pose().at));
        match &*test.word {
            "occupied" => area.is_some_and(|it| it.occupants().next().is_some()),
            "held" => area.is_some_and(|it| it.is_held()),
            "has_me" => area.zip(place()).is_some_and(|(area, place)| area.area_contains(place)),
            "sheltered" => place().is_some_and(|place| scene.is_sheltered(place)),
            "underwater" => place().is_some_and(|place| scene.is_underwater(place)),
            _ => false,
        }
    }

    fn outline(scene: &Scene, draw: &mut dyn FnMut(Line)) {
        outline_areas(scene, &mut |ends| draw(Line::new(ends, LineKind::Area)));
    }
}
