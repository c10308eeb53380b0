//! The `[joint.NAME]` and `[[pair]]` tables of a world file.

use super::keys::{Freedom, JointKind, JointSpec, OfWay, SpringSpec, WaySpec};
use crate::file::kinds::{Either, Or};
use crate::file::{Bounds, Fields, FileError, Keys, Kind, Spec, Unit, Value};
use crate::scene::Scene;
use crate::scene::keys::WorldSpec;
use crate::scene::materials::Materials;
use crate::scene::parts::PartId;
use ninepin_dynamics::{Dof, JointDef, Motor, PairRule, Spring};
use ninepin_fixed::{Fx, Quat, Vec3, Wide, fx};
use std::collections::BTreeMap;

const SIX_WAYS: &[&str] = &["x", "y", "z", "twist", "swing_y", "swing_z"];

pub(crate) fn read_joints(tables: &Fields, scene: &mut Scene) -> Result<(), FileError> {
    let all = tables.tables().collect::<Result<Vec<_>, _>>()?;
    // A gear or a rack needs its parts' own joints, wherever in the file those are.
    let is_geared = |kind: Value| kind.is_word("gear") || kind.is_word("rack_and_pinion");
    let (geared, mut all): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(_, fields)| fields.get("kind").is_some_and(is_geared));
    all.extend(geared);
    for (name, fields) in &all {
        let fields = &JointSpec::of(fields);
        if !fields.kind().is_given() {
            fields.check_declared(JointSpec::INFO.groups)?;
        }
        fields.check_only(fields.kind().get()?.word())?;
        let list = fields.parts().require()?;
        let (first, second) = match scene.read_part_names(&list)?[..] {
            [alone] => (None, alone),
            [first, second] => (Some(first), second),
            _ => return Err(list.expected("two parts, or one to join to the world")),
        };
        let origin = |id: PartId| scene.part(id).map(|part| part.pose().at).unwrap_or_default();
        let def = read_def(fields, first.map(origin), origin(second))?;
        scene.add_joint(name, first, second, def).map_err(|error| fields.error(error))?;
    }
    for (name, fields) in &all {
        if !JointSpec::of(fields).made().get()? {
            scene.cut_joint(name).map_err(|error| fields.error(error))?;
        }
    }
    Ok(())
}

pub(crate) fn read_pairs(
    world: &Keys<WorldSpec>,
    scene: &mut Scene,
    materials: &Materials,
) -> Result<(), FileError> {
    let mut rules = BTreeMap::new();
    for fields in world.pair().or(Vec::new())? {
        let list = fields.parts().require()?;
        let [a, b] = scene.read_part_names(&list)?[..] else {
            return Err(list.expected("two parts"));
        };
        let rule = match (fields.collide().get()?, fields.material().value()) {
            (true, Some(material)) => PairRule::Material(materials.one(&material)?),
            (true, None) => PairRule::Usual,
            (false, _) => PairRule::Ignore,
        };
        if rules.insert((a.min(b), a.max(b)), (rule, list)).is_some() {
            return Err(list.error("these two have a `[[pair]]` already"));
        }
    }
    rules.into_iter().try_for_each(|((a, b), (rule, list))| {
        scene.set_pair_rule(a, b, rule).map_err(|it| list.error(it))
    })
}

fn read_def(
    fields: &Keys<JointSpec>,
    first: Option<Vec3>,
    second: Vec3,
) -> Result<JointDef, FileError> {
    let (at, up) = (fields.at().or(second)?, fields.up().get()?);
    let mut def = match fields.kind().get()? {
        JointKind::Point => JointDef::point(at),
        JointKind::Fixed => JointDef::fixed(at),
        JointKind::Hinge => JointDef::hinge(at, fields.axis().get()?),
        JointKind::Slider => JointDef::slider(at, fields.axis().get()?),
        JointKind::Distance => return read_strength(fields, read_distance(fields, first, second)?),
        JointKind::Pulley => return read_strength(fields, read_pulley(fields, first, second)?),
        JointKind::Gear | JointKind::RackAndPinion if fields.at().is_given() => {
            return Err(fields.error("a gear or a rack has no `at`, since it acts through its parts' own joints. Leave that out"));
        }
        JointKind::Gear => JointDef::gear(fields.ratio().get()?),
        JointKind::RackAndPinion => JointDef::rack_and_pinion(fields.radius().get()?),
        JointKind::ConeTwist => {
            let swing = fields.swing().require()?;
            let swing = if swing.is_list() {
                swing.numbers(Unit::Angle)?
            } else {
                [swing.number(Unit::Angle)?; 4]
            };
            JointDef::cone_twist(at, fields.axis().get()?, fields.forward().get()?, swing)
        }
        JointKind::Wheel => {
            JointDef::wheel(at, fields.axis().get()?, up, Spring::tuned(fx!(5), fx!(0.7)))
        }
        JointKind::SixWay => JointDef::six_way(at, fields.axis().or(Vec3::X)?, up),
    };
    if let Some(torque) = fields.friction().optional()? {
        def = def.friction(torque);
    }
    for (way, dof) in ways().filter_map(|(key, dof)| Some((fields.get(key)?, dof))) {
        def = match Or::<WaySpec, Freedom>::read(&way, Bounds::None)? {
            Either::First(way) => read_way(&way, def.free(dof), dof, Fx::ZERO)?,
            Either::Second(Freedom::Free) => def.free(dof),
            Either::Second(Freedom::Locked) => def.limit_on(dof, Fx::ZERO, Fx::ZERO),
        };
    }
    let main = def.main_dof();
    read_strength(fields, read_way(fields, def, main, Fx::ZERO)?)
}

fn read_distance(
    fields: &Keys<JointSpec>,
    first: Option<Vec3>,
    second: Vec3,
) -> Result<JointDef, FileError> {
    let (at, to) = read_anchors(fields, first, second)?;
    let length = fields.length().or((to - at).length())?;
    let is_loose = ["spring", "drive", "motor"].iter().any(|key| fields.get(key).is_some());
    let def = match fields.rope().get()? {
        true => JointDef::rope(at, to, length),
        false if is_loose => JointDef::rod(at, to).free(Dof::X),
        false => JointDef::rod(at, to).limit(length, length),
    };
    read_way(fields, def, Dof::X, length)
}

fn read_pulley(
    fields: &Keys<JointSpec>,
    first: Option<Vec3>,
    second: Vec3,
) -> Result<JointDef, FileError> {
    let (at, to) = read_anchors(fields, first, second)?;
    let (list, places) = (fields.runs_over().require()?, fields.runs_over().get()?);
    let over: [Vec3; 2] =
        places.try_into().map_err(|_| list.expected("two places, one for each part"))?;
    let mut def = JointDef::pulley(at, over, to, fields.ratio().get()?);
    let length = fields.length().or(def.limits_of(Dof::X).1)?;
    let is_loose = ["spring", "drive", "motor"].iter().any(|key| fields.get(key).is_some());
    def = if is_loose { def.free(Dof::X) } else { def.limit(Fx::ZERO, length) };
    read_way(fields, def, Dof::X, length)
}

/// The places on its two parts of a distance joint or a pulley.
fn read_anchors(
    fields: &Keys<JointSpec>,
    first: Option<Vec3>,
    second: Vec3,
) -> Result<(Vec3, Vec3), FileError> {
    let at = first.map_or_else(|| fields.at().get(), |origin| fields.at().or(origin))?;
    Ok((at, fields.to().or(second)?))
}

fn read_strength(fields: &Keys<JointSpec>, mut def: JointDef) -> Result<JointDef, FileError> {
    if let Some(collides) = fields.collide().optional()? {
        def = def.collide(collides);
    }
    Ok(def
        .break_force(fields.break_force().or(Wide::MAX)?)
        .break_torque(fields.break_torque().or(Wide::MAX)?))
}

/// The ways of moving, by their names.
pub(crate) fn ways() -> impl Iterator<Item = (&'static str, Dof)> + Clone {
    let of_wheels = [("suspension", Dof::SUSPENSION), ("steering", Dof::STEERING)];
    SIX_WAYS.iter().copied().zip(Dof::ALL).chain(of_wheels)
}

/// The units of a way's positions, speeds and forces.
pub(crate) fn units(dof: Dof) -> (Unit, Unit, &'static [&'static str]) {
    if dof.turns() {
        (Unit::Angle, Unit::Spin, &["Nm"])
    } else {
        (Unit::Length, Unit::Speed, &["N"])
    }
}

/// The frequency and the damping ratio of a drive that names neither. A wheel is light beside the grip that it must turn against, so its steering is far
/// stiffer, and is damped until it turns no faster.
pub(crate) fn usual_drive(def: &JointDef, dof: Dof) -> (Fx, Fx) {
    let is_a_wheel =
        def.limits_of(Dof::Twist).1 == Fx::MAX && def.spring_of(Dof::SUSPENSION).is_some();
    if is_a_wheel && dof == Dof::STEERING { (fx!(60), fx!(12)) } else { (fx!(5), Fx::ONE) }
}

/// `rest` is a spring's target if it names none.
fn read_way(fields: &Fields, mut def: JointDef, dof: Dof, rest: Fx) -> Result<JointDef, FileError> {
    let ((position, speed, force), way) = (units(dof), OfWay::of(fields));
    let most = |given: Option<Value>| given.map_or(Ok(Wide::MAX), |it| it.strength(force));
    if let Some([min, max]) = way.limits().optional()? {
        def = def.limit_on(dof, min.number(position)?, max.number(position)?);
    }
    if let Some(motor) = way.motor().optional()? {
        let speed = motor.speed().value().map_or(Ok(Fx::ZERO), |it| it.number(speed))?;
        def = def.motor_on(dof, Motor::new(speed).max_force(most(motor.max_force().value())?));
    }
    let Some(value) = fields.one_of(&["spring", "drive"])? else { return Ok(def) };
    let (table, is_drive) = (SpringSpec::read(value.table()?)?, value.key() == "drive");
    let kind = JointSpec::of(fields).kind().optional()?;
    let turns_freely = is_drive
        && matches!(kind, Some(JointKind::Point | JointKind::ConeTwist | JointKind::SixWay));
    if table.rotation().is_given() && !turns_freely {
        return Err(table.rotation().error("only the `drive` of a `point`, `cone_twist` or `six_way` joint has one. Give a `target`"));
    }
    let spring = match table.one_of(&["frequency", "stiffness"])? {
        Some(stiffness) if stiffness.key() == "stiffness" => {
            table.check_only("physical")?;
            let damping = table
                .damping()
                .value()
                .map_or(Ok(Wide::ZERO), |it| it.strength(&["Ns/m", "Nms/rad"]))?;
            Spring::with_stiffness(stiffness.strength(&["N/m", "Nm/rad"])?, damping)
        }
        None if !is_drive => {
            return Err(table.error("a spring needs a `frequency` or a `stiffness`"));
        }
        _ => {
            table.check_only("tuned")?;
            let (frequency, ratio) = match table.frequency().optional()? {
                Some(frequency) => (frequency, i32::from(is_drive).into()),
                None => usual_drive(&def, dof),
            };
            Spring::tuned(frequency, table.damping_ratio().or(ratio)?)
        }
    };
    let spring = spring.max_force(most(table.max_force().value())?);
    Ok(match table.one_of(&["rotation", "target"])? {
        Some(rotation) if rotation.key() == "rotation" => {
            def.turn_toward(rotation.rotation()?, spring)
        }
        Some(target) => def.spring_on(dof, spring.target(target.number(position)?)),
        None if turns_freely => def.turn_toward(Quat::IDENTITY, spring),
        None => def.spring_on(dof, spring.target(rest)),
    })
}
