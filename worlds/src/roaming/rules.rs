//! A part's `roam`.

use crate::PartId;
use crate::file::{Fields, FileError, Unit, Value};
use crate::motion::{read_facing, read_speed};
use crate::parts::Names;
use ninepin_fixed::state::Digest;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};

const KEYS: &str = "radius speed turn_speed facing length width height clear max_slope wade leg pause pauses leader \
    kind wary_of flee_distance flee_speed hunts hunt_chance stalk_speed charge_distance charge_speed";
const MAX_WORDS: usize = 64;

/// The hash of a kind's name, since kinds are compared on every tick.
pub(super) type Kind = u64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub radius: Fx,
    pub speed: Fx,
    pub turn_speed: Fx,
    pub facing: Fx,
    /// Between its feet across, its height, and between its feet along.
    pub size: Vec3,
    pub clear: Fx,
    /// As a rise for each metre.
    pub max_slope: Fx,
    pub wade: Fx,
    pub leg: [Fx; 2],
    pub pause: [u32; 2],
    pub pauses: Vec<String>,
    pub leader: Option<PartId>,
    pub kind: Kind,
    pub wary_of: Vec<Kind>,
    pub flee_distance: Fx,
    pub flee_speed: Fx,
    pub hunts: Vec<Kind>,
    pub hunt_chance: Fx,
    pub stalk_speed: Fx,
    pub charge_distance: Fx,
    pub charge_speed: Fx,
}

fn kind(name: &str) -> Kind {
    u64::from_le_bytes(Digest::of(&name).short().to_bytes())
}

fn words<'a>(fields: &Fields<'a>, key: &str) -> Result<Vec<&'a str>, FileError> {
    match fields.get(key).map(|it| (it.one_or_more(), it)) {
        Some((all, value)) if all.len() > MAX_WORDS => {
            Err(value.error("this is past the limit on this list, 64"))
        }
        Some((all, _)) => all.iter().map(Value::text).collect(),
        None => Ok(Vec::new()),
    }
}

/// One value, or the least and the most.
fn span<T: Ord + Copy>(
    value: &Value,
    read: impl Fn(&Value) -> Result<T, FileError>,
) -> Result<[T; 2], FileError> {
    if !value.is_list() {
        return read(value).map(|it| [it; 2]);
    }
    let [least, most] = value.exactly("numbers, the least and the most")?.map(|it| read(&it));
    Some([least?, most?])
        .filter(|it| it[0] <= it[1])
        .ok_or_else(|| value.error("the least must come first"))
}

impl Rules {
    pub fn read(part: &Fields, scale: Fx, names: Names) -> Result<Rules, FileError> {
        if let Some(other) =
            ["motion", "being", "car", "gravity_body"].iter().find_map(|key| part.get(key))
        {
            return Err(other.error("a part that roams is moved by that alone"));
        }
        let fields = part.table("roam")?;
        fields.check_keys(&[&Vec::from_iter(KEYS.split_whitespace())])?;
        let length = |key, default, least, most: i32| {
            fields.or(key, default, |it| it.between(Unit::Length, least, most.into()))
        };
        let own = |key, default, most: i32| {
            Ok::<_, FileError>(
                (length(key, default, fx!(0.01), most)? * scale).clamp(fx!(0.01), most.into()),
            )
        };
        let size = Vec3::new(
            own("width", fx!(0.5), 10)?,
            own("height", fx!(1.5), 25)?,
            own("length", fx!(1.2), 10)?,
        );
        let (radius, speed) =
            (length("radius", fx!(16), fx!(5), 10000)?, fields.or("speed", fx!(1.2), read_speed)?);
        let pace = |key, times: Fx| fields.or(key, (speed * times).min(fx!(100)), read_speed);
        let (sin, cos) = fields
            .or("max_slope", Fx::PI * 25 / 180, |it| {
                it.between(Unit::Angle, fx!(0.01), Fx::PI / 4)
            })?
            .sin_cos();
        let leg = |it: &Value| span(it, |it| it.between(Unit::Length, fx!(3), fx!(80)));
        Ok(Rules {
            radius,
            speed,
            turn_speed: fields
                .or("turn_speed", fx!(1.5), |it| it.between(Unit::Spin, fx!(0.1), fx!(20)))?,
            facing: read_facing(&fields)?,
            size,
            clear: own("clear", (size.level().length() / 2 / scale).min(fx!(10)), 10)?,
            max_slope: sin / cos,
            wade: length("wade", fx!(0.3), Fx::ZERO, 100)?,
            leg: fields.or("leg", [fx!(10), fx!(28)], leg)?,
            pause: fields.or("pause", [240, 720], |it| span(it, |it| it.ticks()))?,
            pauses: words(&fields, "pauses")?.into_iter().map(str::to_owned).collect(),
            leader: fields.optional("leader", |name| names.read(name))?,
            kind: kind(fields.or("kind", "", Value::text)?),
            wary_of: words(&fields, "wary_of")?.into_iter().map(kind).collect(),
            flee_distance: length("flee_distance", fx!(12), fx!(2), 40)?,
            flee_speed: pace("flee_speed", fx!(5))?,
            hunts: words(&fields, "hunts")?.into_iter().map(kind).collect(),
            hunt_chance: fields
                .or("hunt_chance", fx!(0.3), |it| it.between(Unit::Plain, Fx::ZERO, Fx::ONE))?,
            stalk_speed: pace("stalk_speed", fx!(0.8))?,
            charge_distance: length("charge_distance", fx!(14), Fx::ZERO, 60)?,
            charge_speed: pace("charge_speed", fx!(7))?,
        })
    }
}
