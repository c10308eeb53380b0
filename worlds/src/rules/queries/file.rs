//! The `[query.NAME]` tables of a world file.

use super::keys::{QueryKind, QuerySpec};
use super::{Query, Question};
use crate::file::{Fields, FileError, Keys, Value};
use crate::scene::{PartId, Reader, Scene};
use ninepin_fixed::{Fx, Pose, fx};

const MAX_QUERIES: usize = 4096;

pub(super) fn read_queries(
    tables: &Fields,
    scene: &Scene,
    reader: &mut Reader,
) -> Result<Vec<Query>, FileError> {
    let mut queries = Vec::new();
    for table in tables.tables() {
        let (name, fields) = table?;
        if queries.len() == MAX_QUERIES {
            return Err(fields.error("this is past the limit on queries, 4,096"));
        }
        let keys = QuerySpec::read(fields)?;
        keys.check_only(keys.kind().get()?.word())?;
        let mask = |names: Vec<Value>| {
            names
                .iter()
                .try_fold(0, |mask, name| scene.read_layer(name).map(|layer| mask | layer.on))
        };
        queries.push(Query {
            name: name.into(),
            question: read_question(&keys, scene, reader)?,
            on: keys.on().optional()?.map(|on| reader.part(scene, &on)).transpose()?,
            pose: Pose::new(keys.at().get()?, keys.rotation().get()?),
            layers: keys.layers().optional()?.map_or(Ok(u64::MAX), mask)?,
            sensors: keys.sensors().get()?,
            softs: keys.softs().get()?,
            limbs: keys.limbs().get()?,
            except: keys
                .except()
                .value()
                .map_or(Ok(Vec::new()), |names| scene.read_part_names(&names))?,
        });
    }
    Ok(queries)
}

fn read_question(
    fields: &Keys<QuerySpec>,
    scene: &Scene,
    reader: &mut Reader,
) -> Result<Question, FileError> {
    let shape = reader.solid(fields)?;
    let within = |default| fields.within().or(default);
    Ok(match fields.kind().get()? {
        QueryKind::Cast => {
            Question::Cast { shape, travel: fields.travel().get()?, find: fields.find().get()? }
        }
        QueryKind::Overlap => Question::Overlap { shape },
        QueryKind::Contacts => Question::Contacts {
            shape: shape.ok_or_else(|| fields.error("it needs a `solid`"))?,
            within: within(Fx::ZERO)?,
        },
        QueryKind::ClosestPoint => Question::ClosestPoint { within: within(fx!(10000))? },
        QueryKind::Separation => {
            let list = fields.parts().require()?;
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
