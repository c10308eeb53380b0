//! A part's `body`, joined with its `solid`.

use crate::file::{Fields, FileError, Unit, Value};
use crate::layers::LayerNames;
use crate::materials::Materials;
use crate::solids::{self, Solid};
use ninepin_dynamics::limits::{self, Limit};
use ninepin_dynamics::{BodyDef, BodyKind, Locks, Material};
use ninepin_fixed::{Fx, Mat3, Vec3, Wide, fx};

const KEYS: &[&str] = &[
    "kind",
    "mass",
    "density",
    "centre_of_mass",
    "inertia",
    "material",
    "rolling_resistance",
    "damping",
    "spin_damping",
    "continuous",
    "gravity_factor",
    "gyroscopic",
    "lock_along",
    "lock_about",
    "velocity",
    "spin",
    "can_sleep",
    "awake",
];

pub(crate) fn read_kind(value: &Value) -> Result<BodyKind, FileError> {
    use BodyKind::{Dynamic, Kinematic, Static};
    value.word("kind of body", [("dynamic", Dynamic), ("kinematic", Kinematic), ("static", Static)])
}

/// The kind that a part's `body` or its `motion` gives it, if it has one.
pub(super) fn kind_of(part: &Fields) -> Result<Option<BodyKind>, FileError> {
    let body = part.table("body")?;
    body.check_keys(&[KEYS, solids::WHOLE_KEYS])?;
    let Some(motion) = part.get("motion").or(part.get("roam")) else {
        let has_one = part.get("body").or(part.get("car"));
        return has_one.map(|_| body.or("kind", BodyKind::Dynamic, read_kind)).transpose();
    };
    match body.or("kind", BodyKind::Kinematic, read_kind)? {
        BodyKind::Kinematic => Ok(Some(BodyKind::Kinematic)),
        _ => {
            Err(motion
                .error("it makes the part kinematic, so its `body` cannot be of another kind"))
        }
    }
}

/// What a part with a solid is to physics: static, unless it has a `body`.
pub(super) fn read(
    part: &Fields,
    solid: &Solid,
    scale: Fx,
    layers: &LayerNames,
    materials: &Materials,
) -> Result<BodyDef, FileError> {
    let (kind, body, tables) =
        (kind_of(part)?, part.table("body")?, solids::tables(part, "solid")?);
    let whole = tables.iter().fold(body.clone(), Fields::over);

    let lone = tables.first().filter(|_| part.get("solid").is_some_and(|it| it.is_table()));
    let own =
        lone.map_or(Ok(Material::STANDARD), |table| materials.over(table, Material::STANDARD))?;
    let kind = kind.or(part.get("platform").map(|_| BodyKind::Kinematic));
    let def =
        solid.mark_unwalkable(BodyDef::new(kind.unwrap_or(BodyKind::Static), solid.shape.clone()));
    let def = match solid.materials(materials.over(&body, own)?)[..] {
        [material] => def.material(material),
        ref several => def.materials(several.to_vec()),
    };
    let layers = match whole.get("layer") {
        Some(name) => layers.read_name(&name)?,
        None if kind == Some(BodyKind::Dynamic) => LayerNames::UNLAYERED,
        None => LayerNames::SOLID,
    };
    let mut def = def
        .layers(layers)
        .sensor(whole.or("sensor", false, Value::flag)?)
        .sense_softs(whole.or("sense_softs", false, Value::flag)?)
        .surface_velocity(vector(&whole, "surface_velocity", Unit::Speed, &limits::SPEED)?)
        .one_way(whole.or("one_way", None, |way| match way.flag() {
            Ok(is_one_way) => Ok(is_one_way.then_some(Vec3::Y)),
            Err(_) => way.direction().map(Some),
        })?);
    let least = whole.or("report_contacts", None, |least| match least.flag() {
        Ok(reports) => Ok(reports.then_some(Wide::ZERO)),
        Err(_) => least.strength(&["Ns"]).map(Some),
    })?;
    if let Some(least) = least {
        def = def.report_contacts(least);
    }
    if kind.is_some() { read_motion(&body, read_mass(&body, def, scale)?) } else { Ok(def) }
}

fn vector(
    fields: &Fields,
    key: &str,
    unit: Unit,
    limit: &'static Limit,
) -> Result<Vec3, FileError> {
    fields.or(key, Vec3::ZERO, |value| {
        limit.check_length(value.vector(unit)?).map_err(|error| value.error(error))
    })
}

fn read_mass(body: &Fields, def: BodyDef, scale: Fx) -> Result<BodyDef, FileError> {
    let mut def = match body.one_of(&["mass", "density"])? {
        Some(mass) if mass.key() == "mass" => def.mass(mass.within(Unit::Mass, &limits::MASS)?),
        Some(density) => {
            def.density(density.between(Unit::Density, fx!(0.000001), fx!(1000000000))?)
        }
        None => def,
    };
    if let Some(centre) = body.optional("centre_of_mass", Value::place)? {
        def = def.centre_of_mass(centre * scale);
    }
    let inertia =
        body.optional("inertia", |value| match value.exactly::<3>("moments or rows")? {
            rows if rows[0].is_list() => {
                let [a, b, c] = rows.map(|row| row.vector(Unit::Plain));
                Ok(Mat3::from_rows([a?, b?, c?]))
            }
            _ => value.vector(Unit::Plain).map(Mat3::from_diagonal),
        })?;
    Ok(inertia.into_iter().fold(def, BodyDef::inertia))
}

fn read_motion(body: &Fields, def: BodyDef) -> Result<BodyDef, FileError> {
    let number =
        |key, default, unit, limit| body.or(key, default, |value| value.within(unit, limit));
    let axes = |key| {
        body.or(key, [false; 3], |list| {
            let mut locked = [false; 3];
            for axis in list.one_or_more() {
                locked[axis.word("axis", [("x", 0), ("y", 1), ("z", 2)])?] = true;
            }
            Ok(locked)
        })
    };
    let is_set_going = body.get("velocity").or(body.get("spin")).is_some();
    Ok(def
        .damping(number("damping", Fx::ZERO, Unit::Rate, &limits::DAMPING)?)
        .spin_damping(number("spin_damping", Fx::ZERO, Unit::Rate, &limits::DAMPING)?)
        .gravity_factor(number("gravity_factor", Fx::ONE, Unit::Plain, &limits::GRAVITY_FACTOR)?)
        .velocity(vector(body, "velocity", Unit::Speed, &limits::SPEED)?)
        .spin(vector(body, "spin", Unit::Spin, &limits::SPIN)?)
        .locks(Locks { along: axes("lock_along")?, about: axes("lock_about")? })
        .gyroscopic(body.or("gyroscopic", true, Value::flag)?)
        .continuous(body.or("continuous", false, Value::flag)?)
        .can_sleep(body.or("can_sleep", true, Value::flag)?)
        .asleep(!(body.or("awake", false, Value::flag)? || is_set_going)))
}
