//! The `[joint.NAME]` and `[[pair]]` tables of a world file.

use crate::file::{Fields, FileError, Unit, Value};
use crate::materials::Materials;
use crate::{PartId, Scene};
use ninepin_dynamics::{Dof, JointDef, Motor, PairRule, Spring};
use ninepin_fixed::{Fx, Quat, Vec3, Wide, fx};
use std::collections::BTreeMap;

const KEYS: &[&str] = &["kind", "parts", "at", "break_force", "break_torque", "collide", "made"];
/// What one way of moving can have.
const WAY_KEYS: &[&str] = &["limits", "motor", "spring", "drive"];
const SIX_WAYS: &[&str] = &["x", "y", "z", "twist", "swing_y", "swing_z"];
const KINDS: &[(&str, [&[&str]; 2])] = &[
    ("point", [&["drive", "friction"], &[]]),
    ("fixed", [&[], &[]]),
    ("hinge", [&["axis", "friction"], WAY_KEYS]),
    ("slider", [&["axis"], WAY_KEYS]),
    ("distance", [&["to", "length", "rope"], WAY_KEYS]),
    ("cone_twist", [&["axis", "forward", "swing", "friction"], WAY_KEYS]),
    ("wheel", [&["axis", "up", "suspension", "steering"], WAY_KEYS]),
    ("six_way", [&["axis", "up", "drive", "friction"], SIX_WAYS]),
    ("gear", [&["ratio"], &[]]),
    ("rack_and_pinion", [&["radius"], &[]]),
    ("pulley", [&["to", "over", "ratio", "length"], WAY_KEYS]),
];
const SPRING_KEYS: &[&str] =
    &["frequency", "damping_ratio", "stiffness", "damping", "target", "max_force"];

pub(crate) fn read_joints(tables: &Fields, scene: &mut Scene) -> Result<(), FileError> {
    let all = tables.tables().collect::<Result<Vec<_>, _>>()?;
    // A gear or a rack needs its parts' own joints, wherever in the file those are.
    let is_geared = |kind: Value| kind.is_word("gear") || kind.is_word("rack_and_pinion");
    let (geared, mut all): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(_, fields)| fields.get("kind").is_some_and(is_geared));
    all.extend(geared);
    for (name, fields) in &all {
        fields.check_keys_of_kind("kind of joint", KINDS, KEYS)?;
        let list = fields.require("parts")?;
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
        if !fields.or("made", true, Value::flag)? {
            scene.cut_joint(name).map_err(|error| fields.error(error))?;
        }
    }
    Ok(())
}

pub(crate) fn read_pairs(
    file: &Fields,
    scene: &mut Scene,
    materials: &Materials,
) -> Result<(), FileError> {
    let mut rules = BTreeMap::new();
    for table in file.optional("pair", Value::list)?.into_iter().flatten() {
        let fields = table.table()?.only(&["parts", "collide", "material"])?;
        let list = fields.require("parts")?;
        let [a, b] = scene.read_part_names(&list)?[..] else {
            return Err(list.expected("two parts"));
        };
        let rule = match fields.or("collide", true, Value::flag)? {
            true => fields
                .or("material", PairRule::Usual, |it| materials.one(it).map(PairRule::Material))?,
            false => PairRule::Ignore,
        };
        if rules.insert((a.min(b), a.max(b)), (rule, list)).is_some() {
            return Err(list.error("these two have a `[[pair]]` already"));
        }
    }
    rules.into_iter().try_for_each(|((a, b), (rule, list))| {
        scene.set_pair_rule(a, b, rule).map_err(|it| list.error(it))
    })
}

fn read_def(fields: &Fields, first: Option<Vec3>, second: Vec3) -> Result<JointDef, FileError> {
    let at = fields.or("at", second, Value::place)?;
    let axis = || fields.require("axis")?.direction();
    let up = fields.or("up", Vec3::Y, Value::direction)?;
    let mut def = match &*fields.require("kind")?.text()?.to_ascii_lowercase() {
        "point" => JointDef::point(at),
        "fixed" => JointDef::fixed(at),
        "hinge" => JointDef::hinge(at, axis()?),
        "slider" => JointDef::slider(at, axis()?),
        "distance" => {
            return read_distance(fields, first, second).and_then(|def| read_strength(fields, def));
        }
        "pulley" => {
            return read_pulley(fields, first, second).and_then(|def| read_strength(fields, def));
        }
        "gear" | "rack_and_pinion" if fields.get("at").is_some() => {
            return Err(fields.error("a gear or a rack has no `at`, since it acts through its parts' own joints. Leave that out"));
        }
        "gear" => JointDef::gear(fields.or("ratio", Fx::ONE, |it| it.number(Unit::Plain))?),
        "rack_and_pinion" => {
            JointDef::rack_and_pinion(fields.require("radius")?.number(Unit::Length)?)
        }
        "cone_twist" => {
            let swing = fields.require("swing")?;
            let swing = if swing.is_list() {
                swing.numbers(Unit::Angle)?
            } else {
                [swing.number(Unit::Angle)?; 4]
            };
            JointDef::cone_twist(
                at,
                axis()?,
                fields.or("forward", Vec3::Z, Value::direction)?,
                swing,
            )
        }
        "wheel" => JointDef::wheel(at, axis()?, up, Spring::tuned(fx!(5), fx!(0.7))),
        _ => JointDef::six_way(at, fields.or("axis", Vec3::X, Value::direction)?, up),
    };
    if let Some(torque) = fields.optional("friction", |it| it.strength(&["Nm"]))? {
        def = def.friction(torque);
    }
    for (way, dof) in ways().filter_map(|(key, dof)| Some((fields.get(key)?, dof))) {
        def = match way.is_table() {
            true => read_way(&way.table()?.only(WAY_KEYS)?, def.free(dof), dof, Fx::ZERO)?,
            false if way.word("word for a way", [("free", true), ("locked", false)])? => {
                def.free(dof)
            }
            false => def.limit_on(dof, Fx::ZERO, Fx::ZERO),
        };
    }
    let main = def.main_dof();
    read_strength(fields, read_way(fields, def, main, Fx::ZERO)?)
}

fn read_distance(
    fields: &Fields,
    first: Option<Vec3>,
    second: Vec3,
) -> Result<JointDef, FileError> {
    let (at, to) = read_anchors(fields, first, second)?;
    let length = fields.or("length", (to - at).length(), Value::distance)?;
    let is_loose = ["spring", "drive", "motor"].iter().any(|key| fields.get(key).is_some());
    let def = match fields.or("rope", false, Value::flag)? {
        true => JointDef::rope(at, to, length),
        false if is_loose => JointDef::rod(at, to).free(Dof::X),
        false => JointDef::rod(at, to).limit(length, length),
    };
    read_way(fields, def, Dof::X, length)
}

fn read_pulley(fields: &Fields, first: Option<Vec3>, second: Vec3) -> Result<JointDef, FileError> {
    let (at, to) = read_anchors(fields, first, second)?;
    let list = fields.require("over")?;
    let places = list.list()?.map(|it| it.place()).collect::<Result<Vec<_>, _>>()?;
    let over: [Vec3; 2] =
        places.try_into().map_err(|_| list.expected("two places, one for each part"))?;
    let mut def =
        JointDef::pulley(at, over, to, fields.or("ratio", Fx::ONE, |it| it.number(Unit::Plain))?);
    let length = fields.or("length", def.limits_of(Dof::X).1, Value::distance)?;
    let is_loose = ["spring", "drive", "motor"].iter().any(|key| fields.get(key).is_some());
    def = if is_loose { def.free(Dof::X) } else { def.limit(Fx::ZERO, length) };
    read_way(fields, def, Dof::X, length)
}

/// The places on its two parts of a distance joint or a pulley.
fn read_anchors(
    fields: &Fields,
    first: Option<Vec3>,
    second: Vec3,
) -> Result<(Vec3, Vec3), FileError> {
    let at = fields
        .optional("at", Value::place)?
        .or(first)
        .map_or_else(|| fields.require("at")?.place(), Ok)?;
    Ok((at, fields.or("to", second, Value::place)?))
}

fn read_strength(fields: &Fields, mut def: JointDef) -> Result<JointDef, FileError> {
    if let Some(collides) = fields.optional("collide", Value::flag)? {
        def = def.collide(collides);
    }
    Ok(def
        .break_force(fields.or("break_force", Wide::MAX, |it| it.strength(&["N"]))?)
        .break_torque(fields.or("break_torque", Wide::MAX, |it| it.strength(&["Nm"]))?))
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
    let (position, speed, force) = units(dof);
    if let Some([min, max]) = fields.optional("limits", |it| it.numbers(position))? {
        def = def.limit_on(dof, min, max);
    }
    if let Some(motor) = fields.optional("motor", |it| it.table()?.only(&["speed", "max_force"]))? {
        let most = motor.or("max_force", Wide::MAX, |it| it.strength(force))?;
        def = def.motor_on(
            dof,
            Motor::new(motor.or("speed", Fx::ZERO, |it| it.number(speed))?).max_force(most),
        );
    }
    let Some(value) = fields.one_of(&["spring", "drive"])? else { return Ok(def) };
    let (table, is_drive) = (value.table()?, value.key() == "drive");
    let is_ball =
        |kind: Value| ["point", "cone_twist", "six_way"].iter().any(|it| kind.is_word(it));
    let is_ball = fields.get("kind").is_some_and(is_ball);
    table.check_keys(&[SPRING_KEYS, if is_drive && is_ball { &["rotation"] } else { &[] }])?;
    let spring = match table.one_of(&["frequency", "stiffness"])? {
        Some(stiffness) if stiffness.key() == "stiffness" => {
            table.check_keys(&[&["stiffness", "damping", "target", "max_force", "rotation"]])?;
            let damping =
                table.or("damping", Wide::ZERO, |it| it.strength(&["Ns/m", "Nms/rad"]))?;
            Spring::with_stiffness(stiffness.strength(&["N/m", "Nm/rad"])?, damping)
        }
        None if !is_drive => {
            return Err(table.error("a spring needs a `frequency` or a `stiffness`"));
        }
        _ => {
            table.check_keys(&[&[
                "frequency",
                "damping_ratio",
                "target",
                "max_force",
                "rotation",
            ]])?;
            let (frequency, ratio) =
                match table.optional("frequency", |it| it.number(Unit::Rate))? {
                    Some(frequency) => (frequency, i32::from(is_drive).into()),
                    None => usual_drive(&def, dof),
                };
            Spring::tuned(frequency, table.or("damping_ratio", ratio, |it| it.number(Unit::Plain))?)
        }
    };
    let spring = spring.max_force(table.or("max_force", Wide::MAX, |it| it.strength(force))?);
    Ok(match table.one_of(&["rotation", "target"])? {
        Some(rotation) if rotation.key() == "rotation" => {
            def.turn_toward(rotation.rotation()?, spring)
        }
        Some(target) => def.spring_on(dof, spring.target(target.number(position)?)),
        None if is_drive && is_ball => def.turn_toward(Quat::IDENTITY, spring),
        None => def.spring_on(dof, spring.target(rest)),
    })
}
