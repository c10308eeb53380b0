//! The `[query.NAME]` tables of a world file.

use super::{Find, Query, Question};
use crate::file::{Fields, FileError, Value};
use crate::solids::Solids;
use crate::{PartId, Scene};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

const MAX_QUERIES: usize = 4096;
/// Where a query is, and what it sees.
const PLACED: &[&str] = &["on", "at", "rotation", "layers", "sensors", "softs", "except"];
const KINDS: &[(&str, [&[&str]; 2])] = &[
    ("cast", [&["solid", "travel", "find"], PLACED]),
    ("overlap", [&["solid"], PLACED]),
    ("contacts", [&["solid", "within"], PLACED]),
    ("closest_point", [&["within"], PLACED]),
    ("separation", [&["parts", "within"], &[]]),
];

pub(crate) fn read(
    tables: &Fields,
    scene: &Scene,
    solids: &mut Solids,
) -> Result<Vec<Query>, FileError> {
    let mut queries = Vec::new();
    for table in tables.tables() {
        let (name, fields) = table?;
        if queries.len() == MAX_QUERIES {
            return Err(fields.error("this is past the limit on queries, 4,096"));
        }
        fields.check_keys_of_kind("kind of query", KINDS, &["kind"])?;
        let mask = |names: &Value| {
            let layer = |name: &Value| scene.state.setting.layers.read_name(name);
            names.one_or_more().iter().try_fold(0, |mask, name| Ok(mask | layer(name)?.on))
        };
        queries.push(Query {
            name: name.into(),
            question: read_question(&fields, scene, solids)?,
            on: fields.optional("on", |on| scene.read_part_name(on.text()?, on))?,
            pose: Pose::new(
                fields.or("at", Vec3::ZERO, Value::place)?,
                fields.or("rotation", Quat::IDENTITY, Value::rotation)?,
            ),
            layers: fields.or("layers", u64::MAX, mask)?,
            sensors: fields.or("sensors", false, Value::flag)?,
            softs: fields.or("softs", false, Value::flag)?,
            except: fields.or("except", Vec::new(), |names| scene.read_part_names(names))?,
        });
    }
    Ok(queries)
}

fn read_question(
    fields: &Fields,
    scene: &Scene,
    solids: &mut Solids,
) -> Result<Question, FileError> {
    let shape = solids.read(fields, Fx::ONE, false, false)?.0.map(|solid| solid.shape);
    let within = |default| fields.or("within", default, Value::distance);
    Ok(match &*fields.require("kind")?.text()?.to_ascii_lowercase() {
        "cast" => {
            let finds = [("first", Find::First), ("any", Find::Any), ("all", Find::All)];
            let find = fields.or("find", Find::First, |it| it.word("word for `find`", finds))?;
            Question::Cast { shape, travel: fields.require("travel")?.place()?, find }
        }
        "overlap" => Question::Overlap { shape },
        "contacts" => Question::Contacts {
            shape: shape.ok_or_else(|| fields.error("it needs a `solid`"))?,
            within: within(Fx::ZERO)?,
        },
        "closest_point" => Question::ClosestPoint { within: within(fx!(10000))? },
        _ => {
            let list = fields.require("parts")?;
            let parts = <[PartId; 2]>::try_from(scene.read_part_names(&list)?);
            let parts = parts.ok().filter(|[a, b]| a != b);
            let parts = parts.ok_or_else(|| list.expected("two different parts"))?;
            for part in parts {
                scene.body_of(part).map_err(|error| list.error(error))?;
            }
            Question::Separation { parts, within: within(fx!(10000))? }
        }
    })
}
