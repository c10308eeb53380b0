//! A world's `[flags]`: named switches that actions and game logic set, and conditions read.

use crate::file::{Fields, FileError, Value, find_by_name};
use crate::{Error, Scene};
use ninepin_fixed::state::Page;
use serde::{Deserialize, Serialize};

const MAX_FLAGS: usize = 4096;

/// In name order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Flags(Page<Vec<(String, bool)>>);

impl Flags {
    pub fn read(table: &Fields) -> Result<Flags, FileError> {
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
                _ if crate::conditions::is_reserved(name) => {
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
            .map(|all| Flags(Page::new(all)))
    }

    /// Each name, with its place.
    pub fn names(&self) -> impl Iterator<Item = (&str, u32)> + Clone {
        self.0.iter().map(|flag| flag.0.as_str()).zip(0..)
    }

    pub fn read_name(&self, name: &Value) -> Result<u32, FileError> {
        name.choice("flag", self.names())
    }

    pub fn get(&self, place: u32) -> bool {
        self.0.get(place as usize).is_some_and(|flag| flag.1)
    }

    pub fn set(&mut self, place: u32, value: bool) {
        self.0.write().get_mut(place as usize).into_iter().for_each(|flag| flag.1 = value);
    }

    fn find(&self, name: &str) -> Result<u32, Error> {
        let place =
            find_by_name(name, |name| self.0.binary_search_by_key(&name, |flag| &flag.0).ok());
        place.map(|place| place as u32).ok_or_else(|| Error::no_such("flag", name))
    }
}

impl Scene {
    /// Reads one of the world's flags.
    pub fn flag(&self, name: &str) -> Result<bool, Error> {
        self.state.flags.find(name).map(|place| self.state.flags.get(place))
    }

    /// Sets one.
    pub fn set_flag(&mut self, name: &str, value: bool) -> Result<(), Error> {
        self.state.flags.find(name).map(|place| self.state.flags.set(place, value))
    }
}
