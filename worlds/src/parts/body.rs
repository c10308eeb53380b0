//! A part's `body`, joined with its `solid`.

use super::{read_material, solid::Shapes};
use crate::file::{Fields, FileError, Unit, Value};
use crate::layers::LayerNames;
use crate::scene::Setting;
use ninepin_dynamics::limits::{self, Limit};
use ninepin_dynamics::{BodyDef, Material};
use ninepin_fixed::{Fx, Vec3, fx};

const KEYS: &[&str] = &[
    "mass",
    "density",
    "layer",
    "material",
    "rolling_resistance",
    "damping",
    "spin_damping",
    "continuous",
    "gravity_factor",
    "velocity",
    "spin",
    "can_sleep",
    "awake",
];

/// What a part is to physics: nothing with no solid, and static with no `body`.
pub(super) fn read(
    part: &Fields,
    scale: Fx,
    setting: &Setting,
    shapes: &mut Shapes,
) -> Result<Option<BodyDef>, FileError> {
    let body = part.table("body")?.only(KEYS)?;
    let moves = part.get("body").is_some();
    let Some((shape, solid)) = shapes.read(part, scale)? else {
        let fault = || body.error("a part with a `body` needs a `solid`").mendable();
        return if moves { Err(fault()) } else { Ok(None) };
    };
    let material = read_material(&body, read_material(&solid, Material::STANDARD)?)?;
    let layers = match body.get("layer").or(solid.get("layer")) {
        Some(name) => setting.layers.read_name(&name)?,
        None if moves => LayerNames::UNLAYERED,
        None => LayerNames::SOLID,
    };
    let def =
        if moves { read_dynamic(&body, BodyDef::dynamic(shape))? } else { BodyDef::fixed(shape) };
    Ok(Some(def.material(material).layers(layers)))
}

fn read_dynamic(body: &Fields, def: BodyDef) -> Result<BodyDef, FileError> {
    let number =
        |key, default, unit, limit| body.or(key, default, |value| value.within(unit, limit));
    let vector = |key, unit, limit: &'static Limit| {
        body.or(key, Vec3::ZERO, |value| {
            limit.check_length(value.vector(unit)?).map_err(|error| value.error(error))
        })
    };
    let def = match body.one_of(&["mass", "density"])? {
        Some(mass) if mass.key() == "mass" => def.mass(mass.within(Unit::Mass, &limits::MASS)?),
        Some(density) => {
            def.density(density.between(Unit::Density, fx!(0.000001), fx!(1000000000))?)
        }
        None => def,
    };
    let is_set_going = body.get("velocity").or(body.get("spin")).is_some();
    Ok(def
        .damping(number("damping", Fx::ZERO, Unit::Rate, &limits::DAMPING)?)
        .spin_damping(number("spin_damping", Fx::ZERO, Unit::Rate, &limits::DAMPING)?)
        .gravity_factor(number("gravity_factor", Fx::ONE, Unit::Plain, &limits::GRAVITY_FACTOR)?)
        .velocity(vector("velocity", Unit::Speed, &limits::SPEED)?)
        .spin(vector("spin", Unit::Spin, &limits::SPIN)?)
        .continuous(body.or("continuous", false, Value::flag)?)
        .can_sleep(body.or("can_sleep", true, Value::flag)?)
        .asleep(!(body.or("awake", false, Value::flag)? || is_set_going)))
}
