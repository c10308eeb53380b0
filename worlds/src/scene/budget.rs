//! One budget for all that a world expands to.
//!
//! Each other limit is for one thing, and copies multiply them, so a few lines can stand for more than any machine
//! holds. Everything is therefore counted before anything is built. Each thing has a fixed price, which is about the
//! memory that it takes, so every machine refuses the same worlds.

use super::assets::Files;
use super::keys::WorldSpec;
use super::land::count_land;
use super::parts::count::PartCounter;
use super::rules::list::RuleList;
use super::solids::count::SolidCounter;
use crate::file::{Fields, FileError};
use std::fmt::Debug;
use std::ops::{Add, AddAssign};

const BUDGET_BYTES: u64 = 2 << 30;

/// What a world's budget has a price for.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Thing {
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
pub struct Tally([u64; PRICES.len()]);

impl Tally {
    /// So many of one thing.
    pub fn of(thing: Thing, count: u64) -> Tally {
        let mut tally = Tally::default();
        tally.0[thing as usize] = count;
        tally
    }

    pub(crate) fn count(&self, thing: Thing) -> u64 {
        self.0[thing as usize]
    }

    fn bytes(&self) -> u64 {
        self.0.iter().zip(PRICES).map(|(count, (_, price))| count * price).sum()
    }

    /// Refuses one that is past the budget. `table` is where the count had come to.
    pub(crate) fn check(&self, table: &Fields) -> Result<(), FileError> {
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

/// The count of a world so far, for [`Rule::count_world`](crate::Rule::count_world).
pub struct Counter<'r> {
    total: Tally,
    solids: SolidCounter<'r>,
}

impl Counter<'_> {
    /// Adds what a table expands to, and refuses the world if it is then past the budget.
    pub fn add(&mut self, tally: Tally, table: &Fields) -> Result<(), FileError> {
        self.total += tally;
        (self.total + self.solids.shared()).check(table)
    }

    /// The same for a table's `solid`.
    pub fn add_solid(&mut self, table: &Fields) -> Result<(), FileError> {
        let tally = self.solids.count(table, None)?;
        self.add(tally, table)
    }
}

/// Refuses a world that is past the budget, or past the limits on parts and their nesting.
pub(crate) fn check_budget(
    file: &Fields,
    rules: &RuleList,
    assets: &mut dyn Files,
) -> Result<(), FileError> {
    let world = WorldSpec::of(file);
    let land = count_land(&world.land().table()?, assets)?;
    let joints = Tally::of(Thing::Joint, world.joint().table()?.values().count() as u64);
    let mut counter = Counter { total: Tally::default(), solids: SolidCounter::new(assets) };
    counter.add(land + joints, file)?;
    rules.iter().try_for_each(|rule| (rule.count_world)(file, &mut counter))?;
    PartCounter::new(file, rules, counter.solids, counter.total)?.count_all()
}
