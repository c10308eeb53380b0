//! The numbers that a being lives by: a world's `[beings]`, or a part's `being` over that.

use super::Beings;
use super::keys::{BeingSpec, OfAgility, OfBrawling, OfLanding, OfMedia, OfRagdoll, OfSitting};
use crate::file::{Fields, FileError, Key, Keys, Unit, kinds};
use crate::rules::sea::Sea;
use crate::scene::{LayerNames, Scene};
use ninepin_dynamics::CharacterDef;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The numbers that a being lives by. Times are in ticks, but for a crouch's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub(crate) body: CharacterDef,
    pub(crate) eye_height: Fx,

    pub(crate) walk_speed: Fx,
    pub(crate) run_speed: Fx,
    pub(crate) water_speed: Fx,
    pub(crate) flight_speed: Fx,
    /// How many things it holds, if it has one.
    pub(crate) inventory: Option<u32>,
    pub(crate) acceleration: Fx,
    pub(crate) turn_speed: Fx,
    pub(crate) jump_speed: Fx,
    pub(crate) max_fall: Fx,

    /// Where these four have none, they follow from the rest.
    #[serde(default)]
    crouch_height: Option<Fx>,
    #[serde(default)]
    crouch_speed: Option<Fx>,
    #[serde(default)]
    climb_speed: Option<Fx>,
    #[serde(default)]
    short_jump: Option<Fx>,
    #[serde(default)]
    pub(crate) coyote_time: u32,
    #[serde(default)]
    pub(crate) jump_buffer: u32,

    pub(crate) soft_landing: Fx,
    pub(crate) hard_landing: Fx,
    pub(crate) soft_share: Fx,
    /// These two are shares of the height.
    pub(crate) crouch_per_speed: Fx,
    pub(crate) max_crouch: Fx,
    pub(crate) crouch_in: Fx,
    pub(crate) crouch_for: Fx,
    pub(crate) harmless_landing: Fx,
    pub(crate) deadly_landing: Fx,

    pub(crate) limp_speed: Option<Fx>,
    /// How much faster than the fall itself a ragdoll's fastest body is taken to be.
    pub(crate) whip: Fx,
    pub(crate) ragdoll_friction: Fx,
    pub(crate) ragdoll_spin_damping: Fx,
    /// A joint's friction is its limb's weight on an arm of this share of the height.
    pub(crate) joint_friction: Fx,
    pub(crate) still_speed: Fx,
    pub(crate) still_for: u32,
    pub(crate) lie_for: u32,
    pub(crate) blend_for: u32,
    /// For each [`Clip`](crate::Clip).
    pub(crate) get_up: [u32; 3],
    pub(crate) lost_depth: Fx,
    pub(crate) lost_after: u32,

    pub(crate) seat_reach: Fx,
    pub(crate) seat_drop: Fx,
    pub(crate) sit_for: u32,
    pub(crate) give_up_after: u32,

    pub(crate) strafe: bool,
    pub(crate) air_control: Fx,
    pub(crate) collide: bool,
    pub(crate) knock_back: bool,
    pub(crate) knock_down: Option<Fx>,
}

impl Settings {
    /// A key that is left out has its default, or else is as in `old`.
    pub(super) fn read(
        fields: Fields,
        sea: Option<Sea>,
        old: Option<&Settings>,
    ) -> Result<Settings, FileError> {
        macro_rules! read {
            ($keys:ident.$key:ident) => {
                read!($keys.$key, $key)
            };
            ($keys:ident.$key:ident, $($was:tt)+) => {
                match old {
                    Some(old) => $keys.$key().or(old.$($was)+)?,
                    None => $keys.$key().get()?,
                }
            };
        }
        macro_rules! optional {
            ($keys:ident.$key:ident) => {
                $keys.$key().optional()?.or(old.and_then(|old| old.$key))
            };
        }
        let fields = &BeingSpec::read(fields)?;
        let agility = OfAgility::of(fields);
        let (media, landing, ragdoll) =
            (OfMedia::of(fields), OfLanding::of(fields), OfRagdoll::of(fields));
        let (sitting, brawling) = (OfSitting::of(fields), OfBrawling::of(fields));
        let body = read_capsule(fields, sea, old.map(|it| it.body))?
            .on(LayerNames::being(read!(brawling.collide)));
        let eye_height =
            fields.eye_height().value().map(|it| it.between(Unit::Length, Fx::ZERO, body.height));
        let (eye, height) = old.map_or((fx!(1.6), fx!(1.8)), |it| (it.eye_height, it.body.height));
        let ground_speed = media.ground_speed().optional()?;
        let on_ground = |key: Key<kinds::Speed>, was: Option<Fx>| match ground_speed.or(was) {
            Some(speed) => key.or(speed),
            None => key.get(),
        };
        let rules = Settings {
            body,
            eye_height: eye_height.unwrap_or(Ok(eye * (body.height / height)))?,
            walk_speed: on_ground(fields.walk_speed(), old.map(|it| it.walk_speed))?,
            run_speed: on_ground(fields.run_speed(), old.map(|it| it.run_speed))?,
            water_speed: read!(media.water_speed),
            flight_speed: read!(media.flight_speed),
            inventory: optional!(fields.inventory),
            acceleration: read!(fields.acceleration),
            turn_speed: read!(fields.turn_speed),
            jump_speed: read!(fields.jump_speed),
            max_fall: read!(fields.max_fall),
            crouch_height: optional!(agility.crouch_height),
            crouch_speed: optional!(agility.crouch_speed),
            climb_speed: optional!(agility.climb_speed),
            short_jump: optional!(agility.short_jump),
            coyote_time: read!(agility.coyote_time),
            jump_buffer: read!(agility.jump_buffer),
            soft_landing: read!(landing.soft_landing),
            hard_landing: read!(landing.hard_landing),
            soft_share: read!(landing.soft_share),
            crouch_per_speed: read!(landing.crouch_per_speed),
            max_crouch: read!(landing.max_crouch),
            crouch_in: read!(landing.crouch_in),
            crouch_for: read!(landing.crouch_for),
            harmless_landing: read!(landing.harmless_landing),
            deadly_landing: read!(landing.deadly_landing),
            limp_speed: read!(landing.limp_speed),
            whip: read!(landing.whip),
            ragdoll_friction: read!(ragdoll.ragdoll_friction),
            ragdoll_spin_damping: read!(ragdoll.ragdoll_spin_damping),
            joint_friction: read!(ragdoll.joint_friction),
            still_speed: read!(ragdoll.still_speed),
            still_for: read!(ragdoll.still_for),
            lie_for: read!(ragdoll.lie_for),
            blend_for: read!(ragdoll.blend_for),
            get_up: [
                read!(ragdoll.get_up_face_up, get_up[0]),
                read!(ragdoll.get_up_face_down, get_up[1]),
                read!(ragdoll.get_up_upright, get_up[2]),
            ],
            lost_depth: read!(ragdoll.lost_depth),
            lost_after: read!(ragdoll.lost_after),
            seat_reach: read!(sitting.seat_reach),
            seat_drop: read!(sitting.seat_drop),
            sit_for: read!(sitting.sit_for),
            give_up_after: read!(sitting.give_up_after),
            strafe: read!(brawling.strafe),
            air_control: read!(brawling.air_control),
            collide: read!(brawling.collide),
            knock_back: read!(brawling.knock_back),
            knock_down: brawling.knock_down().or(old.and_then(|it| it.knock_down))?,
        };
        match rules {
            _ if rules.deadly_landing <= rules.harmless_landing => {
                Err(fields.error("`deadly_landing` must be more than `harmless_landing`"))
            }
            _ if rules.crouch_for < rules.crouch_in => {
                Err(fields.error("`crouch_for` cannot be less than `crouch_in`"))
            }
            _ if rules.crouch_height() > body.height
                && agility.crouch_height().value().is_some() =>
            {
                Err(agility.crouch_height().error("it is more than the being's `height`"))
            }
            _ => Ok(rules),
        }
    }

    pub(super) fn crouch_height(&self) -> Fx {
        self.crouch_height.unwrap_or(self.body.height * fx!(0.6))
    }

    pub(super) fn crouch_speed(&self) -> Fx {
        self.crouch_speed.unwrap_or(self.walk_speed / 2)
    }

    pub(super) fn climb_speed(&self) -> Fx {
        self.climb_speed.unwrap_or(self.walk_speed)
    }

    pub(super) fn short_jump(&self) -> Fx {
        self.short_jump.unwrap_or(fx!(0.5))
    }
}

/// The same, with each of its lengths in proportion to another height.
fn resized(mut body: CharacterDef, height: Fx) -> CharacterDef {
    let scale = height / std::mem::replace(&mut body.height, height);
    for length in [&mut body.radius, &mut body.step_up, &mut body.snap_down, &mut body.skin] {
        *length *= scale;
    }
    body
}

fn read_capsule(
    fields: &Keys<BeingSpec>,
    sea: Option<Sea>,
    old: Option<CharacterDef>,
) -> Result<CharacterDef, FileError> {
    // The least height is what keeps a ragdoll's foot, and its share of the mass, within the limits on bodies.
    let mut body = match old {
        Some(old) => resized(old, fields.height().or(old.height)?),
        None => CharacterDef::of_height(fields.height().get()?),
    };
    body.mass = fields.mass().or(body.mass)?;
    body.max_slope = fields.max_slope().or(body.max_slope)?;
    body.push_force = fields.push_force().or(body.push_force.into())?.min(Fx::MAX.into()).round();
    body.radius = fields.radius().or(body.radius)?;
    body.step_up = fields.step_up().or(body.step_up)?;
    body.snap_down = fields.snap_down().or(body.snap_down)?;
    body.skin = fields.skin().or(body.skin)?;
    body.barriers = LayerNames::BARRIERS;
    body.wade = sea.map_or(body.wade, |sea| sea.wade);
    body.check().map(|()| body).map_err(|error| fields.error(error))
}

/// Those of players, and of other beings that have none of their own.
pub(super) fn usual_settings(scene: &Scene) -> Page<Settings> {
    scene.rule::<Beings>().usual.clone().unwrap_or_else(|| {
        Page::new(
            Settings::read(Fields::empty_at(scene.tick_rate()), scene.sea(), None)
                .expect("the defaults are within their ranges"),
        )
    })
}
