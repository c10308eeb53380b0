//! Walking, running, turning, jumping and falling.

use super::propelling::Element;
use super::{Recovery, State};
use crate::{Controls, Error, Event, Scene};
use ninepin_dynamics::{Intent, Moved};
use ninepin_fixed::{Fx, Pose, Quat, TICKS_PER_SECOND, Vec3, fx};

pub(super) const TICK_RATE: i32 = TICKS_PER_SECOND as i32;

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

/// The angle about +y from +z to a direction.
pub(crate) fn heading_of(way: Vec3) -> Fx {
    way.x.atan2(way.z)
}

/// The turn about +y, by the shorter way, that brings a rotation to face a direction.
pub(crate) fn turn_toward(rotation: Quat, way: Vec3) -> Fx {
    heading_of(rotation.inverse() * way)
}

/// A pose that is turned about +y alone.
pub(crate) fn upright(pose: Pose) -> Pose {
    match pose.rotation.to_array() {
        [x, _, z, _] if [x, z] == [Fx::ZERO; 2] => pose,
        _ => {
            Pose::new(pose.at, Quat::from_axis_angle(Vec3::Y, heading_of(pose.rotation * Vec3::Z)))
        }
    }
}

impl State {
    /// Where it is asked to go, in its own frame. It is at most 1 long.
    pub(super) fn propel(&self, controls: &Controls) -> Vec3 {
        let across = controls.strafe.value() * i32::from(self.rules.strafe);
        let stick = Vec3::new(across, Fx::ZERO, controls.walk.value());
        (stick + controls.propel.map(|axis| axis.value()).into()).clamp_length(Fx::ONE)
    }

    pub(super) fn wish(&self, controls: &Controls) -> Wish {
        let (rules, facing) = (&self.rules, self.character.pose().rotation);
        let turn = match controls.heading.filter(|_| rules.strafe) {
            Some(heading) => {
                Some(turn_toward(facing, heading.direction())).filter(|it| it.abs() > fx!(0.000001))
            }
            None => Some(controls.turn.value() * rules.turn_speed / TICK_RATE),
        };
        let (turn, speed) = (turn.unwrap_or_default(), rules.speed_in(self.element, controls.run));
        let own = self.propel(controls) * speed;
        let velocity =
            self.level(facing * Quat::from_rotation_vector(Vec3::Y * turn) * own.level());
        Wish { velocity, climb: own.y, turn, steers: !rules.strafe, jump: controls.jump }
    }

    pub(super) fn forward(&self) -> Vec3 {
        self.character.pose().rotation * Vec3::Z
    }

    fn is_falling_too_fast(&self) -> bool {
        // A jump in a lift that is going down is no fall.
        let sinking = self.up().dot(self.character.floor_velocity()).min(Fx::ZERO);
        let fall = sinking - self.up().dot(self.character.momentum());
        self.character.floor().is_none() && self.rules.limp_speed.is_some_and(|limit| fall > limit)
    }
}

impl Scene {
    /// Moves a being through one tick on its own feet.
    pub(crate) fn walk(&mut self, being: &mut State, wish: Wish) -> Result<Moved, Error> {
        let (rules, is_grounded) = (being.rules.clone(), being.character.is_grounded());
        let (before, is_afloat) = (being.character.pose(), being.element != Element::Ground);
        let (feet, has_grip) = (before.at, is_grounded || is_afloat);
        let (up, gravity) = self.up_at(feet, being.up());
        let ramp = if has_grip { rules.acceleration } else { rules.air_control } / TICK_RATE;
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
        if is_grounded && wish.jump && being.element != Element::Water {
            being.character.launch(up * rules.jump_speed)?;
            self.tell(being.part, |part| Event::Jumped { part });
        } else if is_grounded && is_afloat {
            being.character.launch(Vec3::ZERO)?;
        }

        let mut intent = Intent::walking((being.pace + being.shoved).clamp_length(fx!(200)));
        (intent.turn, intent.up) = (wish.turn, up);
        (intent.medium.gravity, intent.medium.max_fall) = (gravity, rules.max_fall);
        intent.medium.water = self.sea_over(feet, rules.body.height).filter(|_| !rules.swims());
        self.bear_up(being, &wish, &mut intent.medium);
        let moved = being.character.step(&mut self.physics, &intent)?;
        if self.is_beached(being) {
            let back = Pose { at: feet, ..being.character.pose() };
            being.character.teleport(&mut self.physics, back, Vec3::ZERO)?;
        }

        if let Some(landing) = moved.landing().filter(|_| !is_afloat) {
            being.pace += landing.skid;
            if !rules.strafe {
                being.pace = being.level(being.forward() * being.forward().dot(being.pace));
            }
            self.take_landing(being, landing.speed, None);
        }
        if has_grip || being.character.is_grounded() {
            being.speed = being.forward().dot(being.pace);
        }
        self.jostle(being, &moved);
        if is_afloat {
            return Ok(moved);
        }
        if being.is_falling_too_fast() {
            self.fall_limp(being, Vec3::ZERO)?;
        } else if being.character.floor().is_none() && self.is_lost(feet, &rules) {
            self.set_down_whole(being, Recovery::Lost)?;
        }
        Ok(moved)
    }
}
