//! One budget for all that a world expands to.
//!
//! Each other limit is for one thing, and copies multiply them, so a few lines can stand for more than any machine
//! holds. Everything is therefore counted before anything is built. Each thing has a fixed price, which is about the
//! memory that it takes, so every machine refuses the same worlds.

use crate::assets::Assets;
use crate::file::{Fields, FileError, Value};
use crate::parts::{PartCounter, expand};
use crate::solids::SolidCounter;
use std::ops::{Add, AddAssign};

const BUDGET_BYTES: u64 = 2 << 30;

#[derive(Clone, Copy)]
pub(crate) enum Thing {
    Part,
    /// A number or a word, under any key of a part or of a shape.
    Value,
    /// A being, a car's wheel, a creature or a motion, beyond its part.
    Mover,
    Shape,
    Triangle,
    HullPoint,
    /// A triangle or a hull point in one more part that shares its shape. A snapshot holds each apart.
    SharedPoint,
    Particle,
    SolidParticle,
    Joint,
    GridCell,
}

/// What each is called, and its price in bytes.
const PRICES: [(&str, u64); 11] = [
    ("parts", 1024),
    ("values", 32),
    ("beings, wheels, creatures and motions", 4096),
    ("shapes", 256),
    ("triangles", 128),
    ("hull points", 1024),
    ("triangles and hull points in copies", 16),
    ("particles", 1024),
    ("particles of soft solids", 2048),
    ("joints", 1024),
    ("grid cells", 16),
];

/// How many there are of each thing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally([u64; PRICES.len()]);

impl Tally {
    pub fn of(thing: Thing, count: u64) -> Tally {
        let mut tally = Tally::default();
        tally.0[thing as usize] = count;
        tally
    }

    pub fn count(&self, thing: Thing) -> u64 {
        self.0[thing as usize]
    }

    fn bytes(&self) -> u64 {
        self.0.iter().zip(PRICES).map(|(count, (_, price))| count * price).sum()
    }

    /// Refuses one that is past the budget. `table` is where the count had come to.
    pub fn check(&self, table: &Fields) -> Result<(), FileError> {
        if self.bytes() <= BUDGET_BYTES {
            return Ok(());
        }
        let costs =
            self.0.iter().zip(PRICES).map(|(&count, (name, price))| (count * price, count, name));
        let (bytes, count, name) = costs.max().unwrap_or_default();
        let cause = format!(
            "this is past the limit on all that a world expands to, its budget of 2 GiB. The count was stopped here at {} MiB, with {count} {name}, which take {} MiB",
            self.bytes() >> 20,
            bytes >> 20
        );
        Err(table
            .error(cause)
            .with_help("every design and every copy counts, and a mesh or a hull counts again at each scale; use fewer or simpler ones"))
    }
}

impl Add for Tally {
    type Output = Tally;

    fn add(self, more: Tally) -> Tally {
        Tally(std::array::from_fn(|k| self.0[k] + more.0[k]))
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, more: Tally) {
        *self = *self + more;
    }
}

/// Refuses a world that is past the budget, or past the limits on parts and their nesting.
pub(crate) fn check(file: &Fields, assets: &mut Assets) -> Result<(), FileError> {
    let mut total = crate::land::count(&file.table("land")?, assets)?;
    total += Tally::of(Thing::Joint, file.table("joint")?.values().count() as u64);
    total.check(file)?;

    let vehicles = file.names("vehicle")?;
    for table in vehicles.tables() {
        let vehicle = expand(&vehicles, "vehicle", table?.1)?;
        total += crate::cars::count_vehicle(&vehicle);
        total.check(&vehicle)?;
    }

    let mut solids = SolidCounter::new(assets);
    let actions = file.table("action")?;
    let changes =
        actions.values().flat_map(|action| action.children()).filter(|it| it.key() == "change");
    let queries = file.table("query")?;
    for table in
        changes.flat_map(|it| it.one_or_more()).chain(queries.values()).filter(Value::is_table)
    {
        let table = table.table()?;
        total += solids.count(&table, None)?;
        (total + solids.shared()).check(&table)?;
    }
    PartCounter::new(file, solids, total)?.count_all()
}
