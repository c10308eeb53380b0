//! How gates take part in a scene.

use super::crossing::{Approaches, cross_gates, note_approaches};
use super::file::read_gate;
use super::keys::{GateSpec, OfPart};
use super::slot::{open_and_close_slots, set_slot};
use super::{Gate, Gates, Settings, forget_gate, outline_gates};
use crate::file::{FileError, KeyInfo};
use crate::rule::{Change, Rule};
use crate::scene::{Error, PartId, Reader, Scene};
use ninepin_dynamics::{Line, LineKind};
use ninepin_fixed::state::Page;

impl Rule for Gates {
    type Role = Page<Settings>;
    type Effect = ();

    const NAME: &'static str = "gates";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Page<Settings>>, FileError> {
        let keys = GateSpec::read(OfPart::of(&reader.fields).gate().table()?)?;
        Ok(Some(Page::new(read_gate(scene, &keys, reader)?)))
    }

    fn named_parts(role: &mut Page<Settings>) -> Vec<&mut PartId> {
        role.write().parts().collect()
    }

    fn give(scene: &mut Scene, part: PartId, role: &Page<Settings>) -> Result<(), Error> {
        if scene.rule::<Gates>().all.get(part.0).is_some_and(|gate| gate.cut_in.is_some()) {
            set_slot(scene, part, false)?;
        }
        scene.rule_mut::<Gates>().all.insert(part.0, Gate { rules: role.clone(), cut_in: None });
        Ok(())
    }

    /// It tries the slot of a gate that is no design's copy, so that one which cannot be cut is refused now.
    fn settle(scene: &mut Scene, part: PartId, _: &Page<Settings>) -> Result<(), Error> {
        match scene.part(part)?.design() {
            Some(_) => Ok(()),
            None => set_slot(scene, part, true).and_then(|()| set_slot(scene, part, false)),
        }
    }

    fn loaded(scene: &mut Scene, _: &mut Reader) -> Result<(), FileError> {
        open_and_close_slots(scene);
        Ok(())
    }

    fn before_physics(scene: &mut Scene) {
        note_approaches(scene);
    }

    fn follow(scene: &mut Scene) {
        cross_gates(scene);
    }

    fn after_physics(scene: &mut Scene) {
        open_and_close_slots(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Removing => forget_gate(scene, part),
            Change::Jumping
                if scene.aside::<Approaches>().is_some_and(Approaches::is_under_way) =>
            {
                scene.aside_mut::<Approaches>().jumps.push(part)
            }
            _ => {}
        }
    }

    fn outline(scene: &Scene, draw: &mut dyn FnMut(Line)) {
        outline_gates(scene, &mut |ends| draw(Line::new(ends, LineKind::Gate)));
    }
}
