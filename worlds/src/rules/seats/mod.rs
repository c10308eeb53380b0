//! Seats: finding a free one, walking to it, sitting, and standing again.

mod cab;
mod file;
pub(crate) mod keys;
mod riders;
mod rocking;
mod rule;

pub(crate) use cab::{Cab, CabOf};

use crate::rules::beings::{
    Beings, DOORS, Doing, Mode, Settings, Sitter, Stage, State, Wish, is_lost, realm_of, walk,
};
use crate::scene::{Controls, Error, Event, Part, PartId, Scene, turn_toward};
use cab::{get_out, shut_door};
use ninepin_dynamics::{BodyKind, PairRule};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use riders::keep_on_seat;
use rocking::seat_at_rest;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A being this near its standing place has arrived.
const ARRIVED: Fx = fx!(0.02);
/// A dynamic seat that tips past 30° throws its sitter off. This is the cosine.
const LEVEL_ENOUGH: Fx = fx!(0.866);

/// The rule of seats.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Seats {
    pub(crate) all: PagedMap<Page<Seat>, PartId>,
    /// Those that are rocking, each with its pose at rest, in its parent's frame.
    pub(crate) rocked: PagedMap<Pose, PartId>,
}

/// A part's places to sit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat {
    spots: Vec<Spot>,
    rocking: Option<Rocking>,
}

/// A place for one, in its part's frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Spot {
    sit: Pose,
    stand: Vec3,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rocking {
    axis: Vec3,
    angle: Fx,
    half_period: u32,
}

fn spot_of(scene: &Scene, sitter: &Sitter) -> Option<Spot> {
    scene.rule::<Seats>().all.get(sitter.seat.0)?.spots.get(sitter.spot as usize).copied()
}

fn sitter_of(scene: &Scene, seat: PartId, spot: u32) -> Sitter {
    let is_of_car = scene.ask(CabOf(seat, None)).1.is_some();
    Sitter { seat, spot, stage: Stage::Walking, ticks: 0, is_of_car }
}

/// Whether some being has that place already.
fn is_taken(scene: &Scene, sitter: &Sitter) -> bool {
    let place = |it: &Sitter| (it.seat, if it.is_of_car { it.spot / DOORS } else { it.spot });
    let has_it =
        |it: &State| matches!(it.doing, Doing::Sitting(own) if place(&own) == place(sitter));
    scene.rule::<Beings>().iter().any(has_it)
}

impl Scene {
    /// Where the feet stand before each place at each seat.
    pub fn standing_places(&self) -> impl Iterator<Item = Vec3> {
        standing_spots(self).map(|(.., place)| place)
    }
}

/// Each place at each seat, with where its sitter's feet stand.
pub(crate) fn standing_spots(scene: &Scene) -> impl Iterator<Item = (PartId, u32, Vec3)> {
    scene.rule::<Seats>().all.iter().flat_map(|(id, seat)| {
        let frame = seat_at_rest(scene, PartId(id));
        (0..)
            .zip(&seat.spots)
            .filter_map(move |(k, spot)| Some((PartId(id), k, frame? * spot.stand)))
    })
}

pub(crate) fn outline_seats(scene: &Scene, line: &mut dyn FnMut([Vec3; 2])) {
    for (id, seat) in scene.rule::<Seats>().all.iter() {
        let Ok(frame) = scene.part(PartId(id)).map(|part| part.pose()) else { continue };
        seat.spots.iter().for_each(|spot| line([frame * spot.sit.at, frame * spot.stand]));
    }
}

/// Sends a being to the nearest free seat in reach, and tells whether there is one.
pub(crate) fn find_seat(scene: &Scene, being: &mut State) -> bool {
    let (feet, rules) = (being.character.pose().at, &being.rules);
    let in_reach = standing_spots(scene).filter_map(|(seat, spot, place)| {
        let (distance, rise) = (being.level(place - feet).length(), being.up().dot(place - feet));
        let is_near =
            distance <= rules.seat_reach && (-rules.seat_drop..=rules.body.step_up).contains(&rise);
        let is_fit = || {
            spot_of(scene, &sitter_of(scene, seat, spot))
                .zip(seat_at_rest(scene, seat))
                .is_some_and(|(spot, frame)| !throws_off(scene, seat, frame * spot.sit, rules))
        };
        (is_near
            && scene.realm_around(seat) == realm_of(scene, being)
            && !is_taken(scene, &sitter_of(scene, seat, spot))
            && is_fit())
        .then_some((distance, seat, spot))
    });
    let found = in_reach.min().filter(|_| being.character.is_grounded() && !being.is_carrying());
    let sitter = found.map(|(_, seat, spot)| sitter_of(scene, seat, spot));
    sitter.map(|sitter| being.doing = Doing::Sitting(sitter)).is_some()
}

/// A sitter's capsule goes with a dynamic seat, so if it met that it would drive it.
fn meet_seat(scene: &mut Scene, being: &State, sitter: &Sitter, rule: PairRule) {
    if sitter.is_of_car {
        return shut_door(scene, being, rule == PairRule::Ignore);
    }
    let body = scene.part(sitter.seat).ok().and_then(|seat| seat.carrier().body());
    if let Some(body) = body.filter(|it| it.kind() == BodyKind::Dynamic).map(|it| it.id()) {
        scene.physics.set_pair_rule(being.character.body(), body, rule).ok();
    }
}

/// Whether a seat has left the world, or is a dynamic body that has tipped, is falling, or has been picked up.
fn throws_off(scene: &Scene, seat: PartId, sit: Pose, rules: &Settings) -> bool {
    let carrier = scene.part(seat).map(|seat| seat.carrier()).ok();
    let prop = carrier.filter(|it| it.body().is_some_and(|body| body.kind() == BodyKind::Dynamic));
    let (up, _) = scene.up_at(sit.at, sit.rotation * Vec3::Y);
    let is_falling = |prop: Part| {
        rules.limp_speed.is_some_and(|limit| {
            -up.dot(prop.velocity()) > limit
                && up.dot(prop.floor_velocity() - prop.velocity()) > limit
        })
    };
    prop.is_some_and(|prop| {
        up.dot(sit.rotation * Vec3::Y) < LEVEL_ENOUGH || is_falling(prop) || prop.is_carried()
    }) || is_lost(scene, sit.at, rules)
}

/// Frees a being of its seat at once, if it has one.
pub(crate) fn leave_seat(scene: &mut Scene, being: &mut State) {
    let Doing::Sitting(sitter) = being.doing else { return };
    being.doing = Doing::Free;
    let has_sat = sitter.mode(&being.rules) != Mode::GoingToSeat;
    if has_sat {
        meet_seat(scene, being, &sitter, PairRule::Usual);
        being.character.settle(&mut scene.physics).ok();
    }
    scene.tell_of([being.part, sitter.seat], |part, seat| match has_sat {
        true => Event::Stood { part, seat },
        false => Event::GaveUp { part, seat },
    });
}

pub(crate) fn go_on_sitting(
    scene: &mut Scene,
    being: &mut State,
    controls: &Controls,
) -> Result<(), Error> {
    let Doing::Sitting(mut sitter) = being.doing else { return Ok(()) };
    let (rules, gives_up) = (being.rules.clone(), controls.jump || controls.sit);
    let is_late = matches!(sitter.stage, Stage::Walking) && sitter.ticks >= rules.give_up_after;
    let is_on_foot = sitter.mode(&rules) == Mode::GoingToSeat;
    let seat = seat_at_rest(scene, sitter.seat).zip(spot_of(scene, &sitter));
    let seat = seat.filter(|(frame, spot)| match being.is_in_car() {
        true => !is_lost(scene, frame.at, &rules),
        false => !throws_off(scene, sitter.seat, *frame * spot.sit, &rules),
    });
    let Some((frame, spot)) = seat.filter(|_| !(is_on_foot && (gives_up || is_late))) else {
        leave_seat(scene, being);
        return walk(scene, being, Wish { jump: controls.jump, ..Wish::default() }).map(drop);
    };
    let (Stage::Sitting(local) | Stage::Rising(local)) = sitter.stage else {
        return approach(scene, being, sitter, frame, spot);
    };

    keep_on_seat(scene, being, &sitter)?;
    if gives_up || matches!(sitter.stage, Stage::Rising(_)) {
        (sitter.stage, sitter.ticks) = (Stage::Rising(local), sitter.ticks.saturating_sub(1));
    } else if sitter.ticks < rules.sit_for {
        sitter.ticks += 1;
        if sitter.ticks == rules.sit_for {
            scene.tell_of([being.part, sitter.seat], |part, seat| Event::Sat { part, seat });
        }
    }
    being.doing = Doing::Sitting(sitter);
    if matches!(sitter.stage, Stage::Rising(_)) && sitter.ticks == 0 {
        get_out(scene, being, sitter)?;
        leave_seat(scene, being);
    }
    Ok(())
}

/// Walks straight to the standing place, and turns there.
fn approach(
    scene: &mut Scene,
    being: &mut State,
    mut sitter: Sitter,
    frame: Pose,
    spot: Spot,
) -> Result<(), Error> {
    let (rules, pose, rate) = (
        being.rules.clone(),
        being.character.ridden_pose(&scene.physics),
        scene.tick_rate().per_second(),
    );
    let (is_walking, offset) =
        (matches!(sitter.stage, Stage::Walking), being.level(frame * spot.stand - pose.at));
    let way = match (is_walking, sitter.is_of_car) {
        (true, _) => offset,
        (false, true) => pose.rotation * Vec3::Z,
        (false, false) => being.level(frame.rotation * spot.sit.rotation * Vec3::Z),
    };
    let (whole_turn, most) = (turn_toward(pose.rotation, way), rules.turn_speed / rate);
    // It brakes at half its strength, so that it is never too late to stop.
    let braking = rules.acceleration.wide_mul(offset.length()).sqrt();
    let velocity =
        (offset * rate).clamp_length(rules.walk_speed.min(braking)) * i32::from(is_walking);
    let turn = whole_turn.max(-most).min(most);
    let moved = walk(scene, being, Wish { velocity, turn, ..Wish::default() })?;
    if !matches!(being.doing, Doing::Sitting(_)) {
        return Ok(());
    }

    // The seat's own solid may keep it a little short.
    let near_enough = if moved.bumps().is_empty() { ARRIVED } else { rules.body.radius };
    let (pose, is_grounded) = (being.character.pose(), being.character.is_grounded());
    let left = frame * spot.stand - pose.at;
    sitter.ticks = sitter.ticks.saturating_add(1);
    if being.level(left).length() > rules.body.radius.max(ARRIVED) * 2 {
        sitter.stage = Stage::Walking;
    } else if is_walking
        && is_grounded
        && being.level(left).length() <= near_enough
        && being.up().dot(left).abs() <= rules.seat_drop
    {
        sitter.stage = Stage::Turning;
        being.halt();
    } else if !is_walking && (turn == whole_turn || sitter.is_of_car) {
        (sitter.stage, sitter.ticks) = (Stage::Sitting(pose.relative_to(frame)), 0);
        meet_seat(scene, being, &sitter, PairRule::Ignore);
        if rules.sit_for == 0 {
            scene.tell_of([being.part, sitter.seat], |part, seat| Event::Sat { part, seat });
        }
    }
    being.doing = Doing::Sitting(sitter);
    Ok(())
}
