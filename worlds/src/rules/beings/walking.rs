//! Walking, running, turning, jumping and falling.

use super::State;
use super::knocks::jostle;
use super::landing::take_landing;
use super::limp::fall_limp;
use super::propelling::{Element, bear_up, is_barred, is_beached};
use super::recovery::{is_lost, refuge, set_down_whole};
use super::view::Being;
use crate::rules::sea::sea_over;
use crate::scene::{Axis, Controls, Error, Heading, Recovery, Scene, heading_of, turn_toward};
use ninepin_dynamics::{Intent, Moved};
use ninepin_fixed::{Fx, Pose, Quat, TickRate, Vec3, fx};

/// What a being asks of its legs for one tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wish {
    pub velocity: Vec3,
    /// How fast it would rise, swimming or flying.
    pub climb: Fx,
    /// In radians.
    pub turn: Fx,
    /// Whether the speed that it has turns with it.
    pub steers: bool,
    pub jump: bool,
}

impl State {
    /// Where it is asked to go, in its own frame. It is at most 1 long.
    pub(super) fn propel(&self, controls: &Controls) -> Vec3 {
        let across = controls.strafe.value() * i32::from(self.rules.strafe);
        let stick = Vec3::new(across, Fx::ZERO, controls.walk.value());
        (stick + controls.propel.map(|axis| axis.value()).into()).clamp_length(Fx::ONE)
    }

    pub(super) fn wish(&self, controls: &Controls, rate: TickRate) -> Wish {
        let (rules, facing) = (&self.rules, self.character.pose().rotation);
        let turn = match controls.heading.filter(|_| rules.strafe) {
            Some(heading) => {
                Some(turn_toward(facing, heading.direction())).filter(|it| it.abs() > fx!(0.000001))
            }
            None => Some(controls.turn.value() * rules.turn_speed / rate.per_second()),
        };
        let speed = match self.element {
            Element::Ground if self.is_crouching() => rules.crouch_speed(),
            element => rules.speed_in(element, controls.run),
        };
        let turn = turn.unwrap_or_default();
        let own = self.propel(controls) * speed;
        let velocity =
            self.level(facing * Quat::from_rotation_vector(Vec3::Y * turn) * own.level());
        Wish { velocity, climb: own.y, turn, steers: !rules.strafe, jump: controls.jump }
    }

    pub(super) fn forward(&self) -> Vec3 {
        self.character.pose().rotation * Vec3::Z
    }

    fn is_falling_too_fast(&self, scene: &Scene) -> bool {
        // A jump in a lift that is going down is no fall. From one that is going up, it matters what is below.
        let floor = || match self.up().dot(self.character.floor_velocity()) {
            rise if rise > Fx::ZERO => {
                rise.min(self.up().dot(self.velocity_below(scene).unwrap_or_default()))
            }
            rise => rise,
        };
        let fall = || self.jump.beyond_launch(floor() - self.up().dot(self.character.momentum()));
        self.character.floor().is_none()
            && self.rules.limp_speed.is_some_and(|limit| fall() > limit)
    }
}

/// Moves a being through one tick on its own feet.
pub(crate) fn walk(scene: &mut Scene, being: &mut State, wish: Wish) -> Result<Moved, Error> {
    let (rules, is_grounded) = (being.rules.clone(), being.character.is_grounded());
    let (before, is_afloat) = (being.character.pose(), being.element != Element::Ground);
    let (feet, has_grip) = (before.at, is_grounded || is_afloat);
    let is_sunk = is_barred(scene, &rules, feet);
    let wish = if is_sunk { Wish { turn: wish.turn, ..Wish::default() } } else { wish };
    let (up, gravity) = scene.up_at(feet, being.up());
    let ramp = if has_grip { rules.acceleration } else { rules.air_control }
        / scene.tick_rate().per_second();
    if up != being.up() {
        let tip = Quat::from_rotation_vector(being.up().cross(up));
        [being.pace, being.shoved] =
            [being.pace, being.shoved].map(|it| tip * it).map(|it| it - up * up.dot(it));
    }
    if has_grip && wish.steers && wish.turn != Fx::ZERO {
        being.pace = Quat::from_rotation_vector(up * wish.turn) * being.pace;
    }
    being.pace += (wish.velocity - being.pace).clamp_length(ramp);
    if has_grip {
        being.shoved -= being.shoved.clamp_length(ramp);
    }
    let (mut hold, had_floor) = (being.hold(scene), being.character.floor().is_some());
    let is_borne = is_grounded && being.element != Element::Water || hold.is_some();
    let has_jumped = being.jump_if_asked(scene, wish.jump, is_borne)?;
    if let Some(hold) = hold.take_if(|_| has_jumped) {
        (being.pace, being.ladder) = (-hold.toward * rules.walk_speed, None);
    } else if is_grounded && is_afloat && !has_jumped {
        being.character.launch(Vec3::ZERO)?;
    }

    let mut intent = Intent::walking((being.pace + being.shoved).clamp_length(fx!(200)));
    (intent.turn, intent.up) = (wish.turn, up);
    (intent.medium.gravity, intent.medium.max_fall) = (gravity, rules.max_fall);
    intent.medium.water = sea_over(scene, feet, rules.body.height).filter(|_| !rules.swims());
    bear_up(scene, being, &wish, &mut intent.medium);
    if let Some(hold) = hold {
        being.climb(hold, &mut intent, scene.tick_rate());
    }
    let moved = being.character.step(&mut scene.physics, &intent)?;
    being.steady_eye(moved.stepped(), scene.tick_rate());
    let is_dropping = being.character.floor().is_none() && !has_jumped && !is_afloat;
    being.has_walked_off = is_dropping && (had_floor || being.has_walked_off);
    being.catch_ladder(scene, &wish, &moved);
    being.note_crushing(scene, moved.crushed_by());
    if is_beached(scene, being) {
        let back = Pose { at: feet, ..being.character.pose() };
        being.character.teleport(&mut scene.physics, back, Vec3::ZERO)?;
    }

    if let Some(landing) = moved.landing().filter(|_| !is_afloat) {
        being.pace += landing.skid;
        if !rules.strafe {
            being.pace = being.level(being.forward() * being.forward().dot(being.pace));
        }
        take_landing(scene, being, being.jump.beyond_launch(landing.speed), None);
    }
    if is_afloat || being.character.is_grounded() {
        being.jump.end_flight();
    }
    if has_grip || being.character.is_grounded() {
        being.speed = being.forward().dot(being.pace);
    }
    jostle(scene, being, &moved);
    if is_afloat || being.ladder.is_some() {
        return Ok(moved);
    }
    if being.is_falling_too_fast(scene) {
        fall_limp(scene, being, Vec3::ZERO)?;
    } else if being.character.floor().is_none() && is_lost(scene, feet, &rules) {
        set_down_whole(scene, being, Recovery::Lost)?;
    } else if is_sunk
        && is_grounded
        && !is_barred(scene, &rules, bed_under(scene, refuge(scene, being)?.at))
    {
        set_down_whole(scene, being, Recovery::Sunk)?;
    }
    Ok(moved)
}

/// Where a being that is set down at a place comes to stand.
fn bed_under(scene: &Scene, place: Vec3) -> Vec3 {
    scene.ground_under(place, fx!(0.01)).unwrap_or(place)
}

impl Controls {
    /// Sets `walk`, and `turn` or `heading`, to take a being straight toward a place, as a bot would. Gives how
    /// far that is across the ground.
    pub fn walk_toward(&mut self, being: &Being, place: Vec3) -> Fx {
        let offset = being.state.level(place - being.feet());
        let (distance, turn) = (offset.length(), turn_toward(being.part().pose().rotation, offset));
        if being.state.rules.strafe && being.up() == Vec3::Y {
            (self.heading, self.walk) =
                (Some(Heading::new(heading_of(offset))), Axis::new(distance));
        } else {
            // Near its goal it turns on the spot, or it would circle that.
            let is_facing = turn.abs() < fx!(0.5).min(distance / 4);
            (self.turn, self.walk) = (Axis::new(turn * 8), Axis::new(i32::from(is_facing).into()));
        }
        distance
    }
}

/// Puts on top of the land each being that it has risen through. One that it has sunk under falls by itself.
pub(super) fn lift_onto_land(scene: &mut Scene, edit: &crate::scene::LandEdited) {
    let free = scene
        .rule::<super::Beings>()
        .iter()
        .filter(|it| !matches!(it.doing, super::Doing::Limp(_) | super::Doing::Sitting(_)));
    let buried = Vec::from_iter(free.filter_map(|being| {
        let (pose, body) = (being.character.pose(), being.character.def());
        let [was, is] = edit.heights_at(scene, pose.at)?;
        let is_buried = is > was && was <= pose.at.y + body.radius && is > pose.at.y;
        is_buried.then_some((
            being.part,
            Pose { at: Vec3 { y: is + (pose.at.y - was).min(body.radius), ..pose.at }, ..pose },
        ))
    }));
    for (part, pose) in buried {
        let lift = |scene: &mut Scene, being: &mut State| {
            let momentum = being.level(being.character.momentum());
            being.character.teleport(&mut scene.physics, pose, momentum)?;
            Ok(being.character.settle(&mut scene.physics)?)
        };
        super::with_being(scene, part, lift).ok();
    }
}
