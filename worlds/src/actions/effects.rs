//! What an action can do besides throw: push, blow up, move and change parts, work joints, set flags, and
//! use a being's hands.

use crate::beings::{Grab, Hurl, Shove};
use crate::domains::{self, Handling};
use crate::file::{Fields, FileError, Unit, Value};
use crate::motion::{self, Cue};
use crate::orbits::Launch;
use crate::parts::read_kind;
use crate::solids::Solids;
use crate::{Aim, Error, PartId, Scene, joints};
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{BodyKind, Dof, Explosion, Filter, Layers, Motor, Spring, limits};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, Wide, WideVec3, fx};
use serde::{Deserialize, Serialize};

/// In the order that an action's effects happen.
pub(super) const KEYS: &[&str] = &[
    "cut",
    "change",
    "teleport",
    "mend",
    "drive",
    "push",
    "poke",
    "explode",
    "set",
    "clear",
    "toggle",
    "hurl",
    "grab",
    "shove",
    "limp",
    "right_car",
    "launch",
    "open",
    "take",
    "outfit",
    "put",
    "drop",
    "start",
    "suspend",
    "resume",
    "wind",
];
/// The most forces that may be lasting at once. Past that the oldest ends.
const MAX_LASTING: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Effect {
    Cut(String),
    Mend(String),
    Change {
        part: PartId,
        kind: Option<BodyKind>,
        shape: Option<Shape>,
        layers: Option<Layers>,
    },
    Teleport {
        part: PartId,
        at: Vec3,
        rotation: Option<Quat>,
    },
    Drive {
        joint: String,
        dof: Dof,
        speed: Option<Fx>,
        target: Option<Fx>,
        reverse: bool,
    },
    Push {
        push: Push,
        impulse: WideVec3,
        angular_impulse: WideVec3,
    },
    /// It strikes what the eye's ray meets.
    Poke {
        impulse: Wide,
        reach: Fx,
    },
    /// With no place, it is where the eye's ray lands.
    Explode {
        at: Option<Vec3>,
        radius: Fx,
        impulse: Wide,
        max_speed: Fx,
    },
    /// With no value, it is turned over.
    Flag(u32, Option<bool>),
    Hurl(Hurl),
    Grab(Grab),
    Shove(Shove),
    /// The impulse is in the being's frame.
    Limp(Vec3),
    /// The car that the being drives is set on its wheels, if it is stranded.
    RightCar,
    Launch(Launch),
    Handle(Handling),
    Cue(Cue),
}

/// A force and a torque that last for some ticks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Push {
    part: PartId,
    /// In the part's frame. `None` is its centre of mass.
    at: Option<Vec3>,
    force: WideVec3,
    torque: WideVec3,
    ticks: u32,
}

pub(super) fn read(
    action: &Fields,
    scene: &Scene,
    solids: &mut Solids,
) -> Result<Vec<Effect>, FileError> {
    let values =
        KEYS.iter().filter_map(|key| action.get(key)).flat_map(|value| value.one_or_more());
    values.map(|value| read_one(&value, scene, solids)).collect()
}

fn read_one(value: &Value, scene: &Scene, solids: &mut Solids) -> Result<Effect, FileError> {
    let joint = |name: &Value| {
        name.choice(
            "joint",
            Vec::from_iter(scene.state.joints.names().map(|it| (it, it.to_owned()))),
        )
    };
    let part = |fields: &Fields| {
        let name = fields.require("part")?;
        let part = scene.read_part_name(name.text()?, &name)?;
        let needs_solid = value.key() != "teleport";
        scene
            .body_of(part)
            .map(|_| part)
            .or_else(|error| if needs_solid { Err(name.error(error)) } else { Ok(part) })
    };
    let table = |keys| value.table()?.only(keys);
    let flag = |to| Ok::<_, FileError>(Effect::Flag(scene.state.flags.read_name(value)?, to));
    Ok(match value.key() {
        "cut" => Effect::Cut(joint(value)?),
        "mend" => Effect::Mend(joint(value)?),
        "set" => flag(Some(true))?,
        "clear" => flag(Some(false))?,
        "toggle" => flag(None)?,
        "hurl" => Effect::Hurl(Hurl::read(value)?),
        "grab" => Effect::Grab(Grab::read(value)?),
        "shove" => Effect::Shove(Shove::read(value)?),
        "right_car" if value.flag()? => Effect::RightCar,
        "right_car" => return Err(value.error("leave it out, or make it true")),
        "launch" => Effect::Launch(Launch::read(value, scene)?),
        key if domains::ACTION_KEYS.contains(&key) => Effect::Handle(Handling::read(value)?),
        key if motion::ACTION_KEYS.contains(&key) => Effect::Cue(Cue::read(value, scene)?),
        "limp" => {
            let impulse = table(&["impulse"])?
                .or("impulse", WideVec3::default(), |it| it.wide_vector(&["Ns"]))?;
            Effect::Limp(impulse.div_up_to(Fx::ONE, fx!(1000000000)))
        }
        "change" => {
            let fields = table(&["part", "kind", "solid", "layer"])?;
            let effect = Effect::Change {
                part: part(&fields)?,
                kind: fields.optional("kind", read_kind)?,
                shape: solids.read(&fields, Fx::ONE, false, false)?.0.map(|solid| solid.shape),
                layers: fields
                    .optional("layer", |name| scene.state.setting.layers.read_name(name))?,
            };
            scene.clone().take_effect(&effect, None).map_err(|error| fields.error(error))?;
            effect
        }
        "teleport" => {
            let fields = table(&["part", "to", "rotation"])?;
            let rotation = fields.optional("rotation", Value::rotation)?;
            Effect::Teleport { part: part(&fields)?, at: fields.require("to")?.place()?, rotation }
        }
        "drive" => {
            let fields = table(&["joint", "way", "speed", "target", "reverse"])?;
            let joint = joint(&fields.require("joint")?)?;
            let main = scene.joint(&joint).map_or(Dof::Twist, |joint| joint.to_def().main_dof());
            let dof = fields.or("way", main, |way| way.word("way", joints::ways()))?;
            let (position, speed, _) = joints::units(dof);
            let effect = Effect::Drive {
                speed: fields.optional("speed", |it| it.number(speed))?,
                target: fields.optional("target", |it| it.number(position))?,
                reverse: fields.or("reverse", false, Value::flag)?,
                joint,
                dof,
            };
            match scene.clone().take_effect(&effect, None) {
                Err(Error::Physics(error)) => return Err(fields.error(error)),
                _ => effect,
            }
        }
        "push" => {
            let fields =
                table(&["part", "at", "impulse", "angular_impulse", "force", "torque", "for"])?;
            let vector = |key, unit| fields.or(key, WideVec3::default(), |it| it.wide_vector(unit));
            let push = Push {
                part: part(&fields)?,
                at: fields.optional("at", Value::place)?,
                force: vector("force", &["N"])?,
                torque: vector("torque", &["Nm"])?,
                ticks: fields.or("for", 1, Value::ticks)?,
            };
            Effect::Push {
                push,
                impulse: vector("impulse", &["Ns"])?,
                angular_impulse: vector("angular_impulse", &["Nms"])?,
            }
        }
        "poke" => {
            let fields = table(&["impulse", "reach"])?;
            let reach = fields.or("reach", fx!(60), Value::distance)?;
            Effect::Poke { impulse: fields.require("impulse")?.wide(&["Ns"])?, reach }
        }
        _ => {
            let fields = table(&["at", "radius", "impulse", "max_speed"])?;
            Effect::Explode {
                at: fields.optional("at", Value::place)?,
                radius: fields.require("radius")?.distance()?,
                impulse: fields.require("impulse")?.strength(&["Ns"])?,
                max_speed: fields
                    .or("max_speed", fx!(200), |it| it.within(Unit::Speed, &limits::SPEED))?,
            }
        }
    })
}

impl Scene {
    /// It fails if game logic has removed or changed what it acts on.
    pub(super) fn take_effect(
        &mut self,
        effect: &Effect,
        by: Option<(PartId, Aim)>,
    ) -> Result<(), Error> {
        let me = || by.map(|by| by.0).ok_or_else(|| Error::no_such("being", "me"));
        let others =
            me().and_then(|me| self.body_of(me)).into_iter().fold(Filter::ALL, Filter::except);
        let seen = |reach: Fx| match by?.1 {
            Aim::Ray { from, direction } => {
                Some((self.physics.cast_ray(Ray::new(from, direction, reach), others)?, direction))
            }
            Aim::Place(_) => None,
        };
        match *effect {
            Effect::Cut(ref joint) => self.cut_joint(joint)?,
            Effect::Mend(ref joint) => self.mend_joint(joint)?,
            Effect::Flag(flag, to) => {
                self.state.flags.set(flag, to.unwrap_or(!self.state.flags.get(flag)))
            }
            Effect::Hurl(ref hurl) => self.hurl(me()?, hurl)?,
            Effect::Grab(ref grab) => self.grab_ahead(me()?, grab)?,
            Effect::Shove(ref shove) => self.shove_ahead(me()?, shove)?,
            Effect::Limp(impulse) => {
                self.go_limp(me()?, self.part(me()?)?.pose().rotation * impulse)?
            }
            Effect::Launch(ref launch) => self.launch_by(me()?, launch)?,
            Effect::Handle(ref handling) => self.handle(me()?, handling)?,
            Effect::Cue(ref cue) => cue.give(self)?,
            Effect::RightCar => {
                let stranded = self.being(me()?)?.driving().filter(|car| car.is_stranded());
                stranded.map(|car| car.part().id()).map_or(Ok(()), |car| self.right_car(car))?
            }
            Effect::Change { part, kind, ref shape, layers } => {
                self.physics.change(self.body_of(part)?, |def| {
                    let def = kind.into_iter().fold(def, |def, kind| def.with_kind(kind));
                    let def = shape.iter().fold(def, |def, shape| def.with_shape(shape.clone()));
                    layers.into_iter().fold(def, |def, layers| def.layers(layers))
                })?;
            }
            Effect::Teleport { part, at, rotation } => {
                self.set_pose(
                    part,
                    Pose::new(at, rotation.unwrap_or(self.part(part)?.pose().rotation)),
                )?;
            }
            Effect::Drive { ref joint, dof, speed, target, reverse } => {
                self.change_joint(joint, |def| {
                    let motor = speed.map(|speed| {
                        def.motor_of(dof).unwrap_or(Motor::new(speed)).with_speed(speed)
                    });
                    let motor = motor
                        .or(def.motor_of(dof))
                        .map(|it| if reverse { it.with_speed(-it.speed()) } else { it });
                    let spring = target.map(|to| {
                        let (frequency, ratio) = joints::usual_drive(&def, dof);
                        def.spring_of(dof).unwrap_or(Spring::tuned(frequency, ratio)).target(to)
                    });
                    let spring = spring.or(def.spring_of(dof));
                    def.motor_on(dof, motor).spring_on(dof, spring)
                })?
            }
            Effect::Push { push, impulse, angular_impulse } => {
                let (body, at) = self.place_of(&push)?;
                self.physics.apply_impulse_at(body, impulse, at)?;
                self.physics.apply_angular_impulse(body, angular_impulse)?;
                let lasting = self.state.pushes.write();
                lasting.drain(..(lasting.len() + 1).saturating_sub(MAX_LASTING));
                lasting.push(push);
            }
            Effect::Poke { impulse, reach } => {
                let Some((_, Aim::Ray { from, direction })) = by else { return Ok(()) };
                let impulse = WideVec3::from(direction.to_array().map(|c| impulse * c));
                let rigid = seen(reach).map(|it| it.0);
                let ray = Ray::new(from, direction, rigid.map_or(reach, |hit| hit.distance));
                match (self.physics.cast_ray_at_softs(ray, Filter::ALL).first(), rigid) {
                    (Some(hit), _) => self.physics.apply_soft_impulse(hit.soft, impulse, hit.at)?,
                    (None, Some(hit)) => {
                        self.physics.apply_impulse_at(hit.body, impulse, hit.at)?
                    }
                    (None, None) => {}
                }
            }
            Effect::Explode { at, radius, impulse, max_speed } => {
                let Some(at) = at.or_else(|| Some(seen(fx!(1000))?.0.at)) else { return Ok(()) };
                let mut explosion = Explosion::new(at, radius, impulse);
                explosion.max_speed = max_speed;
                self.physics.explode(&explosion)?;
            }
        }
        Ok(())
    }

    /// Applies the forces that last, for one more tick.
    pub(crate) fn go_on_pushing(&mut self) {
        if self.state.pushes.is_empty() {
            return;
        }
        for push in
            std::mem::take(self.state.pushes.write()).into_iter().filter(|push| push.ticks > 0)
        {
            let Ok((body, at)) = self.place_of(&push) else { continue };
            if self
                .physics
                .apply_force_at(body, push.force, at)
                .and(self.physics.apply_torque(body, push.torque))
                .is_ok()
            {
                self.state.pushes.write().push(Push { ticks: push.ticks - 1, ..push });
            }
        }
    }

    fn place_of(&self, push: &Push) -> Result<(ninepin_dynamics::BodyId, Vec3), Error> {
        let body = self.physics.body(self.body_of(push.part)?)?;
        Ok((body.id(), push.at.map_or(body.centre(), |at| body.pose() * at)))
    }
}
