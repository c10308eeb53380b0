//! What an action can do to bodies and joints: push, blow up, move and change parts, and work joints.

mod file;
pub(crate) mod keys;

use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Actor, Aim, Rule};
use crate::scene::{Counter, Error, LayerNames, PartId, Reader, Scene, usual_drive};
use file::read_all;
use keys::OfAction;
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{BodyKind, Dof, Explosion, Filter, Layers, Motor, Spring};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, Wide, WideVec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The most forces that may be lasting at once. Past that the oldest ends.
const MAX_LASTING: usize = 1024;

/// The rule of effects on bodies and joints.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Effects {
    lasting: Page<Vec<Push>>,
}

/// An effect of an action on a body or a joint.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Effect {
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
    /// The same.
    Dig {
        at: Option<Vec3>,
        radius: Fx,
        depth: Fx,
    },
}

/// A force and a torque that last for some ticks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Push {
    part: PartId,
    /// In the part's frame. `None` is its centre of mass.
    at: Option<Vec3>,
    force: WideVec3,
    torque: WideVec3,
    ticks: u32,
}

/// It fails if game logic has removed or changed what it acts on.
pub(super) fn carry_out(
    scene: &mut Scene,
    effect: &Effect,
    by: Option<(PartId, Aim)>,
) -> Result<(), Error> {
    let me = || by.map(|by| by.0).ok_or_else(|| Error::no_such("being", "me"));
    let others =
        me().and_then(|me| scene.body_of(me)).into_iter().fold(Filter::ALL, Filter::except);
    let seen = |reach: Fx| match by?.1 {
        Aim::Ray { from, direction } => {
            Some((scene.physics.cast_ray(Ray::new(from, direction, reach), others)?, direction))
        }
        Aim::Place(_) => None,
    };
    match *effect {
        Effect::Cut(ref joint) => scene.cut_joint(joint)?,
        Effect::Mend(ref joint) => scene.mend_joint(joint)?,

        Effect::Change { part, kind, ref shape, layers } => {
            scene.physics.change(scene.body_of(part)?, |def| {
                let def = kind.into_iter().fold(def, |def, kind| def.with_kind(kind));
                let def = shape.iter().fold(def, |def, shape| def.with_shape(shape.clone()));
                let is_deck = LayerNames::is_deck(def.own_layers());
                layers.into_iter().fold(def, |def, it| {
                    def.layers(if is_deck { LayerNames::deck(it) } else { it })
                })
            })?;
        }
        Effect::Teleport { part, at, rotation } => {
            scene.set_pose(
                part,
                Pose::new(at, rotation.unwrap_or(scene.part(part)?.pose().rotation)),
            )?;
        }
        Effect::Drive { ref joint, dof, speed, target, reverse } => {
            scene.change_joint(joint, |def| {
                let motor = speed
                    .map(|speed| def.motor_of(dof).unwrap_or(Motor::new(speed)).with_speed(speed));
                let motor = motor
                    .or(def.motor_of(dof))
                    .map(|it| if reverse { it.with_speed(-it.speed()) } else { it });
                let spring = target.map(|to| {
                    let (frequency, ratio) = usual_drive(&def, dof);
                    def.spring_of(dof).unwrap_or(Spring::tuned(frequency, ratio)).target(to)
                });
                let spring = spring.or(def.spring_of(dof));
                def.motor_on(dof, motor).spring_on(dof, spring)
            })?
        }
        Effect::Push { push, impulse, angular_impulse } => {
            let (body, at) = place_of(scene, &push)?;
            scene.physics.apply_impulse_at(body, impulse, at)?;
            scene.physics.apply_angular_impulse(body, angular_impulse)?;
            let lasting = scene.rule_mut::<Effects>().lasting.write();
            lasting.drain(..(lasting.len() + 1).saturating_sub(MAX_LASTING));
            lasting.push(push);
        }
        Effect::Poke { impulse, reach } => {
            let Some((_, Aim::Ray { from, direction })) = by else { return Ok(()) };
            let impulse = WideVec3::from(direction.to_array().map(|c| impulse * c));
            let rigid = seen(reach).map(|it| it.0);
            let ray = Ray::new(from, direction, rigid.map_or(reach, |hit| hit.distance));
            match (scene.physics.cast_ray_at_softs(ray, Filter::ALL).first(), rigid) {
                (Some(hit), _) => scene.physics.apply_soft_impulse(hit.soft, impulse, hit.at)?,
                (None, Some(hit)) => scene.physics.apply_impulse_at(hit.body, impulse, hit.at)?,
                (None, None) => {}
            }
        }
        Effect::Explode { at, radius, impulse, max_speed } => {
            let Some(at) = at.or_else(|| Some(seen(fx!(1000))?.0.at)) else { return Ok(()) };
            let mut explosion = Explosion::new(at, radius, impulse);
            explosion.max_speed = max_speed;
            scene.physics.explode(&explosion)?;
        }
        Effect::Dig { at, radius, depth } => {
            let Some(at) = at.or_else(|| Some(seen(fx!(1000))?.0.at)) else { return Ok(()) };
            scene.dig(at, radius, depth)?;
        }
    }
    Ok(())
}

/// Applies the forces that last, for one more tick.
pub(crate) fn go_on_pushing(scene: &mut Scene) {
    if scene.rule::<Effects>().lasting.is_empty() {
        return;
    }
    for push in std::mem::take(scene.rule_mut::<Effects>().lasting.write())
        .into_iter()
        .filter(|push| push.ticks > 0)
    {
        let Ok((body, at)) = place_of(scene, &push) else { continue };
        if scene
            .physics
            .apply_force_at(body, push.force, at)
            .and(scene.physics.apply_torque(body, push.torque))
            .is_ok()
        {
            scene
                .rule_mut::<Effects>()
                .lasting
                .write()
                .push(Push { ticks: push.ticks - 1, ..push });
        }
    }
}

fn place_of(scene: &Scene, push: &Push) -> Result<(ninepin_dynamics::BodyId, Vec3), Error> {
    let body = scene.physics.body(scene.body_of(push.part)?)?;
    Ok((body.id(), push.at.map_or(body.centre(), |at| body.pose() * at)))
}

impl Rule for Effects {
    type Role = ();
    type Effect = Effect;

    const NAME: &'static str = "effects";
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const EFFECT_RANK: u8 = 20;

    fn count_world(file: &Fields, counter: &mut Counter) -> Result<(), FileError> {
        let actions = crate::rules::actions::OfWorld::of(file).action().table()?;
        let changes =
            actions.values().flat_map(|action| action.children()).filter(|it| it.key() == "change");
        changes
            .flat_map(|it| it.one_or_more())
            .flat_map(|it| it.table())
            .try_for_each(|it| counter.add_solid(&it))
    }

    fn read_effects(scene: &Scene, reader: &mut Reader) -> Result<Vec<Effect>, FileError> {
        read_all(scene, reader)
    }

    fn take_effect(scene: &mut Scene, effect: &Effect, by: &Actor) -> Result<(), Error> {
        carry_out(scene, effect, Some((by.part, by.gaze)))
    }

    fn before_physics(scene: &mut Scene) {
        go_on_pushing(scene);
    }
}
