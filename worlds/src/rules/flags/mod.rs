//! A world's `[flags]`: named switches that actions and game logic set, and conditions read.

pub(crate) mod keys;

use crate::file::{Fields, FileError, KeyInfo, Value, find_by_name};
use crate::rule::{Actor, Rule};
use crate::scene::{Error, Part, Reader, Scene, Subject, Test};
use keys::{OfAction, OfWorld};
use ninepin_fixed::state::Page;
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const MAX_FLAGS: usize = 4096;

/// The rule of flags.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flags {
    /// In name order.
    all: Page<Vec<(String, bool)>>,
}

impl Flags {
    fn read(table: &Fields, scene: &Scene) -> Result<Flags, FileError> {
        let read = |(count, name): (usize, &str)| {
            let value = table.require(name)?;
            let is_a_word =
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
            match () {
                _ if count == MAX_FLAGS => {
                    Err(value.error("this is past the limit on flags, 4,096"))
                }
                _ if !is_a_word => {
                    Err(value.error("a flag's name is one word, of letters, digits, `_` and `-`"))
                }
                _ if scene.is_reserved(name) => {
                    Err(value.error("conditions use this word already"))
                }
                _ => Ok((name.to_owned(), value.flag()?)),
            }
        };
        table
            .keys()
            .enumerate()
            .map(read)
            .collect::<Result<_, _>>()
            .map(|all| Flags { all: Page::new(all) })
    }

    fn read_name(&self, name: &Value) -> Result<u32, FileError> {
        name.choice("flag", self.all.iter().map(|flag| flag.0.as_str()).zip(0..))
    }

    fn get(&self, place: u32) -> bool {
        self.all.get(place as usize).is_some_and(|flag| flag.1)
    }

    fn set(&mut self, place: u32, value: bool) {
        self.all.write().get_mut(place as usize).into_iter().for_each(|flag| flag.1 = value);
    }

    fn find(&self, name: &str) -> Result<u32, Error> {
        let place =
            find_by_name(name, |name| self.all.binary_search_by_key(&name, |flag| &flag.0).ok());
        place.map(|place| place as u32).ok_or_else(|| Error::no_such("flag", name))
    }
}

impl Scene {
    /// Reads one of the world's flags.
    pub fn flag(&self, name: &str) -> Result<bool, Error> {
        self.rule::<Flags>().find(name).map(|place| self.rule::<Flags>().get(place))
    }

    /// Sets one.
    pub fn set_flag(&mut self, name: &str, value: bool) -> Result<(), Error> {
        self.rule::<Flags>().find(name).map(|place| self.rule_mut::<Flags>().set(place, value))
    }
}

impl Rule for Flags {
    type Role = ();
    /// A flag, and its new value. With none, it is turned over.
    type Effect = (u32, Option<bool>);

    const NAME: &'static str = "flags";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const TESTS: &'static [(&'static str, Subject)] = &[("flag", Subject::NamedAlone("flag"))];
    const EFFECT_RANK: u8 = 30;

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        *scene.rule_mut() = Flags::read(&OfWorld::of(reader.file).flags().entries()?, scene)?;
        Ok(())
    }

    fn read_effects(
        scene: &Scene,
        reader: &mut Reader,
    ) -> Result<Vec<(u32, Option<bool>)>, FileError> {
        let (keys, mut effects) = (OfAction::of(&reader.fields), Vec::new());
        for (key, to) in
            [(keys.set(), Some(true)), (keys.clear(), Some(false)), (keys.toggle(), None)]
        {
            for name in key.or(Vec::new())? {
                effects.push((scene.rule::<Flags>().read_name(&name)?, to));
            }
        }
        Ok(effects)
    }

    fn take_effect(
        scene: &mut Scene,
        effect: &(u32, Option<bool>),
        _: &Actor,
    ) -> Result<(), Error> {
        let (&(flag, to), flags) = (effect, scene.rule_mut::<Flags>());
        flags.set(flag, to.unwrap_or(!flags.get(flag)));
        Ok(())
    }

    fn holds(scene: &Scene, test: &Test, _: Option<Part>) -> bool {
        test.word == "flag" && scene.rule::<Flags>().get(test.number)
    }

    fn names(&self) -> Vec<(&'static str, String)> {
        self.all.iter().map(|flag| ("flag", flag.0.clone())).collect()
    }
}
