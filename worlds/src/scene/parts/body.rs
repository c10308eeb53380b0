//! A part's `body`, joined with its `solid`.

use crate::file::kinds::Either;
use crate::file::{Fields, FileError, Keys, Unit};
use crate::scene::keys::{BodySpec, PartSpec, WorldAxis};
use crate::scene::layers::LayerNames;
use crate::scene::materials::Materials;
use crate::scene::solids::keys::OfWhole;
use crate::scene::solids::{Solid, solid_tables};
use ninepin_dynamics::{BodyDef, BodyKind, Locks, Material};
use ninepin_fixed::{Fx, Mat3, Vec3, Wide};

/// What a part with a solid is to physics. With no `kind` it is static.
pub(super) fn read_body(
    part: &Fields,
    solid: &Solid,
    kind: Option<BodyKind>,
    scale: Fx,
    layers: &LayerNames,
    materials: &Materials,
) -> Result<BodyDef, FileError> {
    let part = PartSpec::of(part);
    let (body, tables) = (BodySpec::of(&part.body().table()?), solid_tables(&part, "solid")?);
    let whole = OfWhole::of(&tables.iter().fold(Fields::clone(&body), Fields::over));
    let lone = tables.first().filter(|_| part.solid().value().is_some_and(|it| it.is_table()));
    let own =
        lone.map_or(Ok(Material::STANDARD), |table| materials.over(table, Material::STANDARD))?;
    let def =
        solid.mark_unwalkable(BodyDef::new(kind.unwrap_or(BodyKind::Static), solid.shape.clone()));
    let def = match solid.materials(materials.over(&body, own)?)[..] {
        [material] => def.material(material),
        ref several => def.materials(several.to_vec()),
    };
    let layers = match whole.layer().optional()? {
        Some(name) => layers.read_name(&name)?,
        None if kind == Some(BodyKind::Dynamic) => LayerNames::UNLAYERED,
        None => LayerNames::SOLID,
    };
    let one_way = match whole.one_way().or(Either::First(false))? {
        Either::First(is_one_way) => is_one_way.then_some(Vec3::Y),
        Either::Second(way) => Some(way),
    };
    let def = def
        .layers(layers)
        .sensor(whole.sensor().get()?)
        .sense_softs(whole.sense_softs().get()?)
        .surface_velocity(whole.surface_velocity().get()?)
        .one_way(one_way);
    let def = match whole.report_contacts().or(Either::First(false))? {
        Either::First(false) => def,
        Either::First(true) => def.report_contacts(Wide::ZERO),
        Either::Second(least) => def.report_contacts(least),
    };
    if kind.is_some() { read_movement(&body, read_mass(&body, def, scale)?) } else { Ok(def) }
}

fn read_mass(body: &Keys<BodySpec>, def: BodyDef, scale: Fx) -> Result<BodyDef, FileError> {
    let mut def = match body.one_of(&["mass", "density"])?.map(|given| given.key()) {
        Some("mass") => def.mass(body.mass().get()?),
        Some(_) => def.density(body.density().get()?),
        None => def,
    };
    if let Some(centre) = body.centre_of_mass().optional()? {
        def = def.centre_of_mass(centre * scale);
    }
    let Some(value) = body.inertia().value() else { return Ok(def) };
    Ok(def.inertia(match value.exactly::<3>("moments or rows")? {
        rows if rows[0].is_list() => {
            let [a, b, c] = rows.map(|row| row.vector(Unit::Plain));
            Mat3::from_rows([a?, b?, c?])
        }
        _ => Mat3::from_diagonal(value.vector(Unit::Plain)?),
    }))
}

fn read_movement(body: &Keys<BodySpec>, def: BodyDef) -> Result<BodyDef, FileError> {
    let locked = |axes: Vec<WorldAxis>| {
        [WorldAxis::X, WorldAxis::Y, WorldAxis::Z].map(|axis| axes.contains(&axis))
    };
    let along = locked(body.lock_along().or(Vec::new())?);
    let about = locked(body.lock_about().or(Vec::new())?);
    let is_set_going = body.velocity().is_given() || body.spin().is_given();
    Ok(def
        .damping(body.damping().get()?)
        .spin_damping(body.spin_damping().get()?)
        .gravity_factor(body.gravity_factor().get()?)
        .velocity(body.velocity().get()?)
        .spin(body.spin().get()?)
        .locks(Locks { along, about })
        .gyroscopic(body.gyroscopic().get()?)
        .continuous(body.continuous().get()?)
        .can_sleep(body.can_sleep().get()?)
        .asleep(!(body.awake().get()? || is_set_going)))
}
