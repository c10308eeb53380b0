//! A game with a rule of its own. The rule is in `magnets.rs`, and the game only adds it to the standard list.

pub mod magnets;

use ninepin::RuleList;
use ninepin::prelude::*;
use serde::{Deserialize, Serialize};

/// A crane with a magnet swings over some scrap.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scrapyard;

impl Game for Scrapyard {
    type Input = ();
    type Event = ();

    const ID: &'static str = "scrapyard";
    const REVISION: u32 = 1;
    const RULES: RuleList = RuleList::STANDARD.with::<magnets::Magnets>();
    const WORLDS: &'static [ShippedWorld] = &[ShippedWorld::new(
        "scrapyard",
        "A crane lifts iron, and leaves wood",
        include_str!("scrapyard.toml"),
    )];

    fn start(_: &mut Scene, _: &Fields) -> Result<Scrapyard, FileError> {
        Ok(Scrapyard)
    }
}
