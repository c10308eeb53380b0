//! The numbers that a being lives by: a world's `[beings]`, or a part's `being` over that.

use crate::Sea;
use crate::file::{Fields, FileError, Unit, Value};
use crate::layers::LayerNames;
use ninepin_dynamics::CharacterDef;
use ninepin_fixed::{Fx, fx};
use serde::{Deserialize, Serialize};

const KEYS: &str = "height radius eye_height mass max_slope step_up snap_down skin push_force \
    ground_speed water_speed flight_speed inventory walk_speed run_speed acceleration turn_speed jump_speed max_fall \
    soft_landing hard_landing soft_share crouch_per_speed max_crouch crouch_in crouch_for \
    harmless_landing deadly_landing limp_speed whip ragdoll_friction ragdoll_spin_damping joint_friction \
    still_speed still_for lie_for blend_for get_up_face_up get_up_face_down get_up_upright lost_depth lost_after \
    seat_reach seat_drop sit_for give_up_after strafe air_control collide knock_back knock_down";

/// Times are in ticks, but for a crouch's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub body: CharacterDef,
    pub eye_height: Fx,

    pub walk_speed: Fx,
    pub run_speed: Fx,
    #[serde(default)]
    pub water_speed: Fx,
    #[serde(default)]
    pub flight_speed: Fx,
    /// How many things it holds, if it has one.
    #[serde(default)]
    pub inventory: Option<u32>,
    pub acceleration: Fx,
    pub turn_speed: Fx,
    pub jump_speed: Fx,
    pub max_fall: Fx,

    pub soft_landing: Fx,
    pub hard_landing: Fx,
    pub soft_share: Fx,
    /// These two are shares of the height.
    pub crouch_per_speed: Fx,
    pub max_crouch: Fx,
    pub crouch_in: Fx,
    pub crouch_for: Fx,
    pub harmless_landing: Fx,
    pub deadly_landing: Fx,

    pub limp_speed: Option<Fx>,
    /// How much faster than the fall itself a ragdoll's fastest body is taken to be.
    pub whip: Fx,
    pub ragdoll_friction: Fx,
    pub ragdoll_spin_damping: Fx,
    /// A joint's friction is its limb's weight on an arm of this share of the height.
    pub joint_friction: Fx,
    pub still_speed: Fx,
    pub still_for: u32,
    pub lie_for: u32,
    pub blend_for: u32,
    /// For each [`Clip`](crate::Clip).
    pub get_up: [u32; 3],
    pub lost_depth: Fx,
    pub lost_after: u32,

    pub seat_reach: Fx,
    pub seat_drop: Fx,
    pub sit_for: u32,
    pub give_up_after: u32,

    pub strafe: bool,
    pub air_control: Fx,
    pub collide: bool,
    pub knock_back: bool,
    pub knock_down: Option<Fx>,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            body: CharacterDef::default().on(LayerNames::being(false)),
            eye_height: fx!(1.6),
            walk_speed: fx!(1.8),
            run_speed: fx!(4.5),
            water_speed: Fx::ZERO,
            flight_speed: Fx::ZERO,
            inventory: None,
            acceleration: fx!(12),
            turn_speed: fx!(1.05),
            jump_speed: fx!(4.2),
            max_fall: fx!(55),
            soft_landing: fx!(1.5),
            hard_landing: fx!(7),
            soft_share: fx!(0.4),
            crouch_per_speed: fx!(0.04),
            max_crouch: fx!(0.3),
            crouch_in: fx!(0.06),
            crouch_for: fx!(0.5),
            harmless_landing: fx!(10),
            deadly_landing: fx!(24),
            limp_speed: Some(fx!(5)),
            whip: fx!(1.1),
            ragdoll_friction: fx!(0.8),
            ragdoll_spin_damping: fx!(0.3),
            joint_friction: fx!(0.03),
            still_speed: fx!(0.15),
            still_for: 24,
            lie_for: 120,
            blend_for: 18,
            get_up: [204, 198, 72],
            lost_depth: fx!(60),
            lost_after: 2400,
            seat_reach: fx!(2.8),
            seat_drop: fx!(0.75),
            sit_for: 102,
            give_up_after: 420,
            strafe: false,
            air_control: Fx::ZERO,
            collide: false,
            knock_back: false,
            knock_down: None,
        }
    }
}

impl Rules {
    pub fn read(fields: &Fields, sea: Option<Sea>) -> Result<Rules, FileError> {
        fields.check_keys(&[&Vec::from_iter(KEYS.split_whitespace())])?;
        let it = Rules::default();
        let number = |key, default, unit, most: i32| {
            fields.or(key, default, |value| value.between(unit, Fx::ZERO, most.into()))
        };
        let speed = |key, default| number(key, default, Unit::Speed, 100);
        let speed_or_false = |key, default| {
            fields.or(key, default, |value| match value.flag() {
                Ok(false) => Ok(None),
                _ => value.between(Unit::Speed, Fx::ZERO, fx!(200)).map(Some),
            })
        };
        let ticks = |key, default| fields.or(key, default, Value::ticks);
        let flag = |key| fields.or(key, false, Value::flag);
        let body = read_body(fields, sea)?.on(LayerNames::being(flag("collide")?));
        let eye_height =
            fields.or("eye_height", it.eye_height * (body.height / it.body.height), |value| {
                value.between(Unit::Length, Fx::ZERO, body.height)
            })?;

        let rules = Rules {
            body,
            eye_height,
            walk_speed: speed("walk_speed", speed("ground_speed", it.walk_speed)?)?,
            run_speed: speed("run_speed", speed("ground_speed", it.run_speed)?)?,
            water_speed: speed("water_speed", Fx::ZERO)?,
            flight_speed: speed("flight_speed", Fx::ZERO)?,
            inventory: fields.optional("inventory", |it| it.count(crate::domains::MAX_CONTENTS))?,
            acceleration: number("acceleration", it.acceleration, Unit::Acceleration, 10_000)?,
            turn_speed: number("turn_speed", it.turn_speed, Unit::Spin, 100)?,
            jump_speed: speed("jump_speed", it.jump_speed)?,
            max_fall: number("max_fall", it.max_fall, Unit::Speed, 200)?,
            soft_landing: speed("soft_landing", it.soft_landing)?,
            hard_landing: speed("hard_landing", it.hard_landing)?,
            soft_share: number("soft_share", it.soft_share, Unit::Plain, 1)?,
            crouch_per_speed: number("crouch_per_speed", it.crouch_per_speed, Unit::Plain, 1)?,
            max_crouch: number("max_crouch", it.max_crouch, Unit::Plain, 1)?,
            crouch_in: number("crouch_in", it.crouch_in, Unit::Time, 60)?,
            crouch_for: number("crouch_for", it.crouch_for, Unit::Time, 60)?,
            harmless_landing: number("harmless_landing", it.harmless_landing, Unit::Speed, 1000)?,
            deadly_landing: number("deadly_landing", it.deadly_landing, Unit::Speed, 1000)?,
            limp_speed: speed_or_false("limp_speed", it.limp_speed)?,
            whip: fields
                .or("whip", it.whip, |value| value.between(Unit::Plain, fx!(0.1), fx!(10)))?,
            ragdoll_friction: number("ragdoll_friction", it.ragdoll_friction, Unit::Plain, 100)?,
            ragdoll_spin_damping: number(
                "ragdoll_spin_damping",
                it.ragdoll_spin_damping,
                Unit::Rate,
                1000,
            )?,
            joint_friction: number("joint_friction", it.joint_friction, Unit::Plain, 1)?,
            still_speed: speed("still_speed", it.still_speed)?,
            still_for: ticks("still_for", it.still_for)?,
            lie_for: ticks("lie_for", it.lie_for)?,
            blend_for: ticks("blend_for", it.blend_for)?,
            get_up: [
                ticks("get_up_face_up", it.get_up[0])?,
                ticks("get_up_face_down", it.get_up[1])?,
                ticks("get_up_upright", it.get_up[2])?,
            ],
            lost_depth: fields.or("lost_depth", it.lost_depth, Value::distance)?,
            lost_after: ticks("lost_after", it.lost_after)?,
            seat_reach: fields.or("seat_reach", it.seat_reach, Value::distance)?,
            seat_drop: fields.or("seat_drop", it.seat_drop, Value::distance)?,
            sit_for: ticks("sit_for", it.sit_for)?,
            give_up_after: ticks("give_up_after", it.give_up_after)?,
            strafe: flag("strafe")?,
            air_control: number("air_control", it.air_control, Unit::Acceleration, 10_000)?,
            collide: flag("collide")?,
            knock_back: flag("knock_back")?,
            knock_down: speed_or_false("knock_down", it.knock_down)?,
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

fn read_body(fields: &Fields, sea: Option<Sea>) -> Result<CharacterDef, FileError> {
    // The least is what keeps a ragdoll's foot, and its share of the mass, within the limits on bodies.
    let height = fields.or("height", fx!(1.8), |it| it.between(Unit::Length, fx!(0.2), fx!(20)))?;
    let mut body = CharacterDef::of_height(height);
    body.mass =
        fields.or("mass", body.mass, |it| it.between(Unit::Mass, fx!(0.1), fx!(1000000)))?;
    body.max_slope = fields.or("max_slope", body.max_slope, |it| it.number(Unit::Angle))?;
    body.push_force = fields.or("push_force", body.push_force, |it| {
        Ok(it.strength(&["N"])?.min(Fx::MAX.into()).round())
    })?;
    body.barriers = LayerNames::BARRIERS;
    body.wade = sea.map_or(body.wade, |sea| sea.wade);
    let CharacterDef { radius, step_up, snap_down, skin, .. } = &mut body;
    for (key, length) in
        [("radius", radius), ("step_up", step_up), ("snap_down", snap_down), ("skin", skin)]
    {
        *length = fields.or(key, *length, Value::distance)?;
    }
    body.check().map(|()| body).map_err(|error| fields.error(error))
}
