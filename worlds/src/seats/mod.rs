//! Seats: finding a free one, walking to it, sitting, and standing again.

mod cab;
mod file;
mod rocking;

pub(crate) use file::read;

use crate::beings::{Doing, Rules, State, Wish, share_of, smoothstep, turn_toward};
use crate::{Controls, Error, Event, Mode, Part, PartId, Scene};
use ninepin_dynamics::{BodyKind, PairRule};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::{Fx, Pose, TICKS_PER_SECOND, Vec3, fx};
use serde::{Deserialize, Serialize};

/// A being this near its standing place has arrived.
const ARRIVED: Fx = fx!(0.02);
/// A dynamic seat that tips past 30° throws its sitter off. This is the cosine.
const LEVEL_ENOUGH: Fx = fx!(0.866);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Seats {
    pub all: PagedMap<Page<Seat>, PartId>,
    /// Those that are rocking, each with its pose at rest, in its parent's frame.
    pub rocked: PagedMap<Pose, PartId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Seat {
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

/// A being that has a seat, from when it sets out until it stands again.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sitter {
    pub seat: PartId,
    spot: u32,
    stage: Stage,
    /// Those spent walking, or how far through sitting down it is.
    ticks: u32,
    #[serde(default)]
    is_of_car: bool,
}

/// The last two have the being's pose in the seat's frame.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Walking,
    Turning,
    Sitting(Pose),
    Rising(Pose),
}

impl Sitter {
    pub fn mode(&self, rules: &Rules) -> Mode {
        match self.stage {
            Stage::Walking | Stage::Turning => Mode::GoingToSeat,
            Stage::Sitting(_) if self.ticks < rules.sit_for => Mode::SittingDown,
            Stage::Sitting(_) => Mode::Seated,
            Stage::Rising(_) => Mode::StandingUp,
        }
    }

    /// Where a pelvis is, that would be at `standing` if the being stood.
    pub fn pelvis(&self, scene: &Scene, standing: Vec3, rules: &Rules) -> Vec3 {
        let seat = scene.part(self.seat).ok().filter(|_| self.mode(rules) != Mode::GoingToSeat);
        let Some((seat, spot)) = seat.zip(scene.spot_of(self)) else { return standing };
        standing
            + (seat.pose() * spot.sit.at - standing)
                * smoothstep(share_of(self.ticks, rules.sit_for))
    }
}

impl Scene {
    fn spot_of(&self, sitter: &Sitter) -> Option<Spot> {
        self.state.seats.all.get(sitter.seat.0)?.spots.get(sitter.spot as usize).copied()
    }

    fn sitter(&self, seat: PartId, spot: u32) -> Sitter {
        let is_of_car = self.state.cars.get(seat.0).is_some();
        Sitter { seat, spot, stage: Stage::Walking, ticks: 0, is_of_car }
    }

    /// Whether some being has that place already.
    fn is_taken(&self, sitter: &Sitter) -> bool {
        let place =
            |it: &Sitter| (it.seat, if it.is_of_car { it.spot / cab::DOORS } else { it.spot });
        let has_it =
            |it: &State| matches!(it.doing, Doing::Sitting(own) if place(&own) == place(sitter));
        self.state.beings.iter().any(has_it)
    }

    /// Each place at each seat, with where its sitter's feet stand.
    pub(crate) fn standing_places(&self) -> impl Iterator<Item = (PartId, u32, Vec3)> {
        self.state.seats.all.iter().flat_map(|(id, seat)| {
            let frame = self.seat_at_rest(PartId(id));
            (0..)
                .zip(&seat.spots)
                .filter_map(move |(k, spot)| Some((PartId(id), k, frame? * spot.stand)))
        })
    }

    pub(crate) fn outline_seats(&self, line: &mut dyn FnMut([Vec3; 2])) {
        for (id, seat) in self.state.seats.all.iter() {
            let Ok(frame) = self.part(PartId(id)).map(|part| part.pose()) else { continue };
            seat.spots.iter().for_each(|spot| line([frame * spot.sit.at, frame * spot.stand]));
        }
    }

    /// Sends a being to the nearest free seat in reach, and tells whether there is one.
    pub(crate) fn find_seat(&self, being: &mut State) -> bool {
        let (feet, rules) = (being.character.pose().at, &being.rules);
        let in_reach = self.standing_places().filter_map(|(seat, spot, place)| {
            let (distance, rise) =
                (being.level(place - feet).length(), being.up().dot(place - feet));
            let is_near = distance <= rules.seat_reach
                && (-rules.seat_drop..=rules.body.step_up).contains(&rise);
            let is_fit = || {
                self.spot_of(&self.sitter(seat, spot))
                    .zip(self.seat_at_rest(seat))
                    .is_some_and(|(spot, frame)| !self.throws_off(seat, frame * spot.sit, rules))
            };
            (is_near
                && self.realm_around(seat) == self.realm_of(being)
                && !self.is_taken(&self.sitter(seat, spot))
                && is_fit())
            .then_some((distance, seat, spot))
        });
        let found =
            in_reach.min().filter(|_| being.character.is_grounded() && !being.is_carrying());
        let sitter = found.map(|(_, seat, spot)| self.sitter(seat, spot));
        sitter.map(|sitter| being.doing = Doing::Sitting(sitter)).is_some()
    }

    /// A sitter's capsule goes with a dynamic seat, so if it met that it would drive it.
    fn meet_seat(&mut self, being: &State, sitter: &Sitter, rule: PairRule) {
        if sitter.is_of_car {
            return self.shut_door(being, rule == PairRule::Ignore);
        }
        let body = self.part(sitter.seat).ok().and_then(|seat| seat.carrier().body());
        if let Some(body) = body.filter(|it| it.kind() == BodyKind::Dynamic).map(|it| it.id()) {
            self.physics.set_pair_rule(being.character.body(), body, rule).ok();
        }
    }

    /// Whether a seat has left the world, or is a dynamic body that has tipped, is falling, or has been picked up.
    fn throws_off(&self, seat: PartId, sit: Pose, rules: &Rules) -> bool {
        let carrier = self.part(seat).map(|seat| seat.carrier()).ok();
        let prop =
            carrier.filter(|it| it.body().is_some_and(|body| body.kind() == BodyKind::Dynamic));
        let (up, _) = self.up_at(sit.at, sit.rotation * Vec3::Y);
        let is_falling =
            |prop: Part| rules.limp_speed.is_some_and(|limit| -up.dot(prop.velocity()) > limit);
        prop.is_some_and(|prop| {
            up.dot(sit.rotation * Vec3::Y) < LEVEL_ENOUGH || is_falling(prop) || prop.is_carried()
        }) || self.is_lost(sit.at, rules)
    }

    /// Frees a being of its seat at once, if it has one.
    pub(crate) fn leave_seat(&mut self, being: &mut State) {
        let Doing::Sitting(sitter) = being.doing else { return };
        being.doing = Doing::Free;
        let has_sat = sitter.mode(&being.rules) != Mode::GoingToSeat;
        if has_sat {
            self.meet_seat(being, &sitter, PairRule::Usual);
            being.character.settle(&mut self.physics).ok();
        }
        self.tell_of([being.part, sitter.seat], |part, seat| match has_sat {
            true => Event::Stood { part, seat },
            false => Event::GaveUp { part, seat },
        });
    }

    pub(crate) fn go_on_sitting(
        &mut self,
        being: &mut State,
        controls: &Controls,
    ) -> Result<(), Error> {
        let Doing::Sitting(mut sitter) = being.doing else { return Ok(()) };
        let (rules, gives_up) = (being.rules.clone(), controls.jump || controls.sit);
        let is_late = matches!(sitter.stage, Stage::Walking) && sitter.ticks >= rules.give_up_after;
        let is_on_foot = sitter.mode(&rules) == Mode::GoingToSeat;
        let seat = self.seat_at_rest(sitter.seat).zip(self.spot_of(&sitter));
        let seat = seat.filter(|(frame, spot)| match being.is_in_car() {
            true => !self.is_lost(frame.at, &rules),
            false => !self.throws_off(sitter.seat, *frame * spot.sit, &rules),
        });
        let Some((frame, spot)) = seat.filter(|_| !(is_on_foot && (gives_up || is_late))) else {
            self.leave_seat(being);
            return self.walk(being, Wish { jump: controls.jump, ..Wish::default() }).map(drop);
        };
        let (Stage::Sitting(local) | Stage::Rising(local)) = sitter.stage else {
            return self.approach(being, sitter, frame, spot);
        };

        let pose = self.upright(frame * sitter.feet(being, local, spot));
        let carrier = self.part(sitter.seat)?.carrier().body();
        let velocity =
            carrier.map_or(Vec3::ZERO, |body| body.velocity_at(pose.at).clamp_length(fx!(200)));
        being.character.teleport(&mut self.physics, pose, velocity)?;
        if gives_up || matches!(sitter.stage, Stage::Rising(_)) {
            (sitter.stage, sitter.ticks) = (Stage::Rising(local), sitter.ticks.saturating_sub(1));
        } else if sitter.ticks < rules.sit_for {
            sitter.ticks += 1;
            if sitter.ticks == rules.sit_for {
                self.tell_of([being.part, sitter.seat], |part, seat| Event::Sat { part, seat });
            }
        }
        being.doing = Doing::Sitting(sitter);
        if matches!(sitter.stage, Stage::Rising(_)) && sitter.ticks == 0 {
            self.get_out(being, sitter)?;
            self.leave_seat(being);
        }
        Ok(())
    }

    /// Walks straight to the standing place, and turns there.
    fn approach(
        &mut self,
        being: &mut State,
        mut sitter: Sitter,
        frame: Pose,
        spot: Spot,
    ) -> Result<(), Error> {
        let (rules, pose, rate) = (
            being.rules.clone(),
            being.character.ridden_pose(&self.physics),
            TICKS_PER_SECOND as i32,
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
        let moved = self.walk(being, Wish { velocity, turn, ..Wish::default() })?;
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
            self.meet_seat(being, &sitter, PairRule::Ignore);
            if rules.sit_for == 0 {
                self.tell_of([being.part, sitter.seat], |part, seat| Event::Sat { part, seat });
            }
        }
        being.doing = Doing::Sitting(sitter);
        Ok(())
    }
}
