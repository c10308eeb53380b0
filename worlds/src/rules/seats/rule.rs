//! How seats take part in a scene.

use super::file::read_seat;
use super::keys::{OfPart, SeatSpec};
use super::riders::bring_riders;
use super::rocking::rock_seats;
use super::{Seat, Seats, find_seat, go_on_sitting, leave_seat, outline_seats, spot_of};
use crate::file::{Fields, FileError, KeyInfo, Value};
use crate::rule::{Change, Rule};
use crate::rules::beings::{Beings, SitPoint, Sitting, ToSeats};
use crate::scene::{Error, PartId, Reader, Riders, Scene, Tally, Thing};
use ninepin_dynamics::{BodyKind, Line, LineKind};
use ninepin_fixed::state::Page;
use std::any::Any;

impl Rule for Seats {
    type Role = Page<Seat>;
    type Effect = ();

    const NAME: &'static str = "seats";
    const NEEDS: &'static [&'static str] = &[Beings::NAME];
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn count_part(_: &Fields, part: &Fields) -> Result<Tally, FileError> {
        let places = |seat: Value| SeatSpec::of(&seat.table().ok()?).places().optional().ok()?;
        let places =
            OfPart::of(part).seat().require()?.one_or_more().into_iter().filter_map(places);
        Ok(Tally::of(Thing::Shape, places.map(u64::from).sum()))
    }

    fn read_role(_: &Scene, reader: &mut Reader) -> Result<Option<Page<Seat>>, FileError> {
        let can_rock = reader.body_kind() != Some(BodyKind::Dynamic) && !reader.is_moved_by_rule();
        Ok(Some(Page::new(read_seat(&OfPart::of(&reader.fields), reader.scale(), can_rock)?)))
    }

    fn give(scene: &mut Scene, part: PartId, role: &Page<Seat>) -> Result<(), Error> {
        scene.rule_mut::<Seats>().all.insert(part.0, role.clone());
        Ok(())
    }

    fn move_parts(scene: &mut Scene) {
        rock_seats(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if matches!(change, Change::Jumping | Change::Placed) {
            bring_riders(scene, part, change);
        }
        let has_seat = || scene.rule::<Seats>().all.get(part.0).is_some();
        if matches!(change, Change::Placing(_) | Change::Removing) && has_seat() {
            let seats = scene.rule_mut::<Seats>();
            seats.rocked.remove(part.0);
            if change == Change::Removing {
                seats.all.remove(part.0);
            }
        }
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(SitPoint(sitter, point)) = question.downcast_mut() {
            let seat = scene.part(sitter.seat).ok().zip(spot_of(scene, sitter));
            *point = seat.map(|(seat, spot)| seat.pose() * spot.sit.at);
        } else if let Some(Riders { part, riders }) = question.downcast_mut() {
            riders.extend(
                scene
                    .part(*part)
                    .into_iter()
                    .flat_map(|part| part.riders())
                    .map(|it| it.part().id()),
            );
        }
    }

    fn react(scene: &mut Scene, message: &mut dyn Any) {
        let Some(ToSeats { being, asked, outcome }) = message.downcast_mut() else { return };
        *outcome = match *asked {
            Sitting::Begin(controls) => {
                find_seat(scene, being).then(|| go_on_sitting(scene, being, &controls))
            }
            Sitting::GoOn(controls) => Some(go_on_sitting(scene, being, &controls)),
            Sitting::End => {
                leave_seat(scene, being);
                Some(Ok(()))
            }
        };
    }

    fn outline(scene: &Scene, draw: &mut dyn FnMut(Line)) {
        outline_seats(scene, &mut |ends| draw(Line::new(ends, LineKind::Seat)));
    }
}
