//! A world's identity: a hash of what its file says, which no revision of the engine changes.
//!
//! Snapshots store it, so this is a file format. It leaves out how the file is laid out and spelled, and what is only
//! drawn. A model counts by its name, since a later revision may read it better.

use super::tree::Data;
use super::units::parse_any;
use super::{Fields, SPELLINGS, Value};
use ninepin_fixed::Wide;

struct Hasher {
    blake3: blake3::Hasher,
    /// Some solid is derived from its look, so looks are not only drawn.
    has_derived: bool,
}

impl Fields<'_> {
    pub(crate) fn identity(&self) -> u128 {
        let has_derived = self.values().any(|value| mentions_derived(&value));
        let mut hasher = Hasher { blake3: blake3::Hasher::new(), has_derived };
        hasher.table(self.values().filter(|value| value.key() != "format"), false);
        let mut bytes = [0; 16];
        hasher.blake3.finalize_xof().fill(&mut bytes);
        u128::from_be_bytes(bytes)
    }
}

fn mentions_derived(value: &Value) -> bool {
    value.key() == "derived"
        || value.is_word("derived")
        || value.children().any(|child| mentions_derived(&child))
}

impl Hasher {
    /// `has_names` is whether its keys name parts or designs.
    fn table<'a>(&mut self, values: impl Iterator<Item = Value<'a>>, has_names: bool) {
        let british = |key: &'a str| match SPELLINGS.iter().find(|spelling| spelling.1 == key) {
            Some(spelling) if !has_names => spelling.0,
            _ => key,
        };
        let mut entries = Vec::from_iter(values.map(|value| (british(value.key()), value)));
        let is_drawn = |key| key == "colour" || key == "look" && !self.has_derived;
        entries.retain(|(key, _)| has_names || !is_drawn(*key));
        entries.sort_unstable_by_key(|(key, _)| *key);
        self.put(b'{', &[]);
        for (key, value) in entries {
            self.put(b'=', key.as_bytes());
            self.value(&value, !has_names && ["part", "design"].contains(&key));
        }
        self.put(b'}', &[]);
    }

    fn value(&mut self, value: &Value, has_names: bool) {
        match value.data() {
            Data::Table(..) => self.table(value.children(), has_names),
            Data::List(..) => {
                self.put(b'[', &[]);
                value.children().for_each(|item| self.value(&item, false));
                self.put(b']', &[]);
            }
            Data::Flag(flag) => self.put(b'?', &[flag.into()]),
            Data::Date => self.put(b'@', &[]),
            Data::Integer { digits, radix } => {
                let digits = value.tree.text(digits);
                self.scalar(i64::from_str_radix(digits, radix.into()).ok().map(Wide::from), digits);
            }
            Data::Float(text) | Data::String(text) => {
                let text = value.tree.text(text);
                self.scalar(parse_any(text), text);
            }
        }
    }

    /// A number counts by its value in the base unit, and any other text without its letter case.
    fn scalar(&mut self, number: Option<Wide>, text: &str) {
        match number {
            Some(number) => self.put(b'#', &number.to_bits().to_le_bytes()),
            None if text.eq_ignore_ascii_case("gasoline") => self.put(b'"', b"petrol"),
            None => self.put(b'"', text.to_ascii_lowercase().as_bytes()),
        }
    }

    fn put(&mut self, sign: u8, bytes: &[u8]) {
        self.blake3.update(&[sign]).update(&(bytes.len() as u32).to_le_bytes()).update(bytes);
    }
}
