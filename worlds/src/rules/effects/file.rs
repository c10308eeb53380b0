//! Reading an action's effects on bodies and joints.

use super::keys::{ChangeSpec, DriveSpec, OfAction, PushSpec};
use super::{Effect, Push, carry_out};
use crate::file::{FileError, Keys, Value};
use crate::scene::{Error, PartId, Reader, Scene, units, ways};
use ninepin_dynamics::Dof;
use ninepin_fixed::{Fx, WideVec3};

/// In the order that they happen.
pub(super) fn read_all(scene: &Scene, reader: &mut Reader) -> Result<Vec<Effect>, FileError> {
    let (keys, mut effects) = (OfAction::of(&reader.fields), Vec::new());
    for name in keys.cut().or(Vec::new())? {
        effects.push(Effect::Cut(read_joint(scene, &name)?));
    }
    for change in keys.change().or(Vec::new())? {
        effects.push(read_change(scene, &change, reader)?);
    }
    for it in keys.teleport().or(Vec::new())? {
        let part = reader.part(scene, &it.part().get()?)?;
        effects.push(Effect::Teleport {
            part,
            at: it.to().get()?,
            rotation: it.rotation().optional()?,
        });
    }
    for name in keys.mend().or(Vec::new())? {
        effects.push(Effect::Mend(read_joint(scene, &name)?));
    }
    for drive in keys.drive().or(Vec::new())? {
        effects.push(read_drive(scene, &drive)?);
    }
    for push in keys.push().or(Vec::new())? {
        effects.push(read_push(scene, &push)?);
    }
    for it in keys.poke().or(Vec::new())? {
        effects.push(Effect::Poke {
            impulse: it.impulse().get()?.wide(&["Ns"])?,
            reach: it.reach().get()?,
        });
    }
    for it in keys.explode().or(Vec::new())? {
        let (radius, impulse) = (it.radius().get()?, it.impulse().get()?);
        effects.push(Effect::Explode {
            at: it.at().optional()?,
            radius,
            impulse,
            max_speed: it.max_speed().get()?,
        });
    }
    for it in keys.dig().or(Vec::new())? {
        scene.land().ok_or_else(|| it.error(Error::NoLand))?;
        effects.push(Effect::Dig {
            at: it.at().optional()?,
            radius: it.radius().get()?,
            depth: it.depth().get()?,
        });
    }
    Ok(effects)
}

fn read_joint(scene: &Scene, name: &Value) -> Result<String, FileError> {
    name.choice("joint", Vec::from_iter(scene.joint_names().map(|it| (it, it.to_owned()))))
}

fn read_solid_part(scene: &Scene, name: &Value) -> Result<PartId, FileError> {
    let part = scene.read_part_name(name.text()?, name)?;
    scene.body_of(part).map(|_| part).map_err(|error| name.error(error))
}

fn read_change(
    scene: &Scene,
    keys: &Keys<ChangeSpec>,
    reader: &mut Reader,
) -> Result<Effect, FileError> {
    let effect = Effect::Change {
        part: read_solid_part(scene, &keys.part().get()?)?,
        kind: keys.kind().optional()?,
        shape: reader.solid(keys)?,
        layers: keys.layer().optional()?.map(|name| scene.read_layer(&name)).transpose()?,
    };
    carry_out(&mut scene.clone(), &effect, None).map(|()| effect).map_err(|error| keys.error(error))
}

fn read_drive(scene: &Scene, keys: &Keys<DriveSpec>) -> Result<Effect, FileError> {
    let joint = read_joint(scene, &keys.joint().get()?)?;
    let main = scene.joint(&joint).map_or(Dof::Twist, |joint| joint.to_def().main_dof());
    let dof = keys.way().optional()?.map_or(Ok(main), |way| way.word("way", ways()))?;
    let (position, speed, _) = units(dof);
    let effect = Effect::Drive {
        speed: keys.speed().optional()?.map(|it| it.number(speed)).transpose()?,
        target: keys.target().optional()?.map(|it| it.number(position)).transpose()?,
        reverse: keys.reverse().get()?,
        joint,
        dof,
    };
    match carry_out(&mut scene.clone(), &effect, None) {
        Err(Error::Physics(error)) => Err(keys.error(error)),
        _ => Ok(effect),
    }
}

fn read_push(scene: &Scene, keys: &Keys<PushSpec>) -> Result<Effect, FileError> {
    // It lasts for whole ticks, and is as much weaker as those are longer than its time.
    let (rate, sixtieths) =
        (scene.tick_rate(), keys.time().value().map_or(Ok(1), |it| it.sixtieths())?);
    let ticks = rate.ticks_in_sixtieths(sixtieths.into()) as u32;
    let share = Fx::from(sixtieths.max(1) as i32 * rate.per_second()) / (60 * ticks.max(1) as i32);
    let shared = |push: WideVec3| WideVec3::from(push.to_array().map(|c| c * share));
    let push = Push {
        part: read_solid_part(scene, &keys.part().get()?)?,
        at: keys.at().optional()?,
        force: shared(keys.force().get()?),
        torque: shared(keys.torque().get()?),
        ticks,
    };
    Ok(Effect::Push {
        push,
        impulse: keys.impulse().get()?,
        angular_impulse: keys.angular_impulse().get()?,
    })
}
