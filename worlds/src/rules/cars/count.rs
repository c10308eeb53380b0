//! What vehicles and cars take from a world's budget.

use crate::file::Fields;
use crate::scene::{Tally, Thing};

fn axles(vehicle: &Fields) -> u64 {
    vehicle.get("axles").map_or(0, |axles| axles.children().count() as u64)
}

/// A kind of car, with its look. An axle is drawn with up to 100 shapes, of which two are hulls of 64 points.
pub(crate) fn count_vehicle(vehicle: &Fields) -> Tally {
    Tally::of(Thing::Value, vehicle.values().map(|value| value.size()).sum())
        + Tally::of(Thing::Shape, 100 * (axles(vehicle) + 1))
        + Tally::of(Thing::HullPoint, 128 * axles(vehicle))
}

/// One car of that kind, beyond its chassis. Each wheel is a part.
pub(crate) fn count_car(vehicle: &Fields) -> Tally {
    let wheels = 2 * axles(vehicle);
    let seats = vehicle.get("seats").map_or(0, |seats| seats.size());
    Tally::of(Thing::Part, wheels)
        + Tally::of(Thing::Mover, wheels)
        + Tally::of(Thing::Shape, seats)
}
