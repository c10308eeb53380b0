//! The numbers that a being lives by: a world's `[beings]`, or a part's `being` over that.

use super::Beings;
use super::keys::{BeingSpec, OfBrawling, OfLanding, OfMedia, OfRagdoll, OfSitting};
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
    pub(super) fn read(fields: Fields, sea: Option<Sea>) -> Result<Settings, FileError> {
        let fields = &BeingSpec::read(fields)?;
        let (media, landing, ragdoll) =
            (OfMedia::of(fields), OfLanding::of(fields), OfRagdoll::of(fields));
        let (sitting, brawling) = (OfSitting::of(fields), OfBrawling::of(fields));
        let body = read_capsule(fields, sea)?.on(LayerNames::being(brawling.collide().get()?));
        let eye_height =
            fields.eye_height().value().map(|it| it.between(Unit::Length, Fx::ZERO, body.height));
        let ground_speed = media.ground_speed().optional()?;
        let on_ground = |key: Key<kinds::Speed>| match ground_speed {
            Some(speed) => key.or(speed),
            None => key.get(),
        };
        let rules = Settings {
            body,
            eye_height: eye_height.unwrap_or(Ok(fx!(1.6) * (body.height / fx!(1.8))))?,
            walk_speed: on_ground(fields.walk_speed())?,
            run_speed: on_ground(fields.run_speed())?,
            water_speed: media.water_speed().get()?,
            flight_speed: media.flight_speed().get()?,
            inventory: fields.inventory().optional()?,
            acceleration: fields.acceleration().get()?,
            turn_speed: fields.turn_speed().get()?,
            jump_speed: fields.jump_speed().get()?,
            max_fall: fields.max_fall().get()?,
            soft_landing: landing.soft_landing().get()?,
            hard_landing: landing.hard_landing().get()?,
            soft_share: landing.soft_share().get()?,
            crouch_per_speed: landing.crouch_per_speed().get()?,
            max_crouch: landing.max_crouch().get()?,
            crouch_in: landing.crouch_in().get()?,
            crouch_for: landing.crouch_for().get()?,
            harmless_landing: landing.harmless_landing().get()?,
            deadly_landing: landing.deadly_landing().get()?,
            limp_speed: landing.limp_speed().get()?,
            whip: landing.whip().get()?,
            ragdoll_friction: ragdoll.ragdoll_friction().get()?,
            ragdoll_spin_damping: ragdoll.ragdoll_spin_damping().get()?,
            joint_friction: ragdoll.joint_friction().get()?,
            still_speed: ragdoll.still_speed().get()?,
            still_for: ragdoll.still_for().get()?,
            lie_for: ragdoll.lie_for().get()?,
            blend_for: ragdoll.blend_for().get()?,
            get_up: [
                ragdoll.get_up_face_up().get()?,
                ragdoll.get_up_face_down().get()?,
                ragdoll.get_up_upright().get()?,
            ],
            lost_depth: ragdoll.lost_depth().get()?,
            lost_after: ragdoll.lost_after().get()?,
            seat_reach: sitting.seat_reach().get()?,
            seat_drop: sitting.seat_drop().get()?,
            sit_for: sitting.sit_for().get()?,
            give_up_after: sitting.give_up_after().get()?,
            strafe: brawling.strafe().get()?,
            air_control: brawling.air_control().get()?,
            collide: brawling.collide().get()?,
            knock_back: brawling.knock_back().get()?,
            knock_down: brawling.knock_down().or(None)?,
        };
        match rules {
            _ if rules.deadly_landing <= rules.harmless_landing => {
                Err(fields.error("`deadly_landing` must be more than `harmless_landing`"))
            }
            _ if rules.crouch_for < rules.crouch_in => {
                Err(fields.error("`crouch_for` cannot be less than `crouch_in`"))
            }
            _ => Ok(rules),
        }
    }
}

fn read_capsule(fields: &Keys<BeingSpec>, sea: Option<Sea>) -> Result<CharacterDef, FileError> {
    // The least height is what keeps a ragdoll's foot, and its share of the mass, within the limits on bodies.
    let mut body = CharacterDef::of_height(fields.height().get()?);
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
            Settings::read(Fields::empty_at(scene.tick_rate()), scene.sea())
                .expect("the defaults are within their ranges"),
        )
    })
}
