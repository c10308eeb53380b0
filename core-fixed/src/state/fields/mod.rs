//! A value in a form that names its own fields, so that it can be read without its type.

mod node;
mod reader;
mod rearranged;
mod writer;

pub use node::{Node, Nodes, Value};
pub use reader::{MigrationError, dropped_by_later_revisions, is_migrating};
pub use rearranged::Rearranged;

use super::{DecodeError, digest::Pass};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use writer::Writer;

/// How deeply a stored value may nest.
const MAX_DEPTH: usize = 256;

/// All that serde shows of a value, with the names of its fields, variants and newtypes.
///
/// It comes from the same `Serialize` as a state's bytes and its hash, so it has just what they have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Fields {
    words: Vec<String>,
    /// [`Token`]s, one after another.
    tokens: Vec<u8>,
    /// By the tokens of an id.
    names: BTreeMap<Vec<u8>, String>,
}

#[derive(Deserialize)]
struct Unchecked {
    words: Vec<String>,
    tokens: Vec<u8>,
    names: BTreeMap<Vec<u8>, String>,
}

/// The order of these is a file format. A `u32` is a place among the words.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Token<'a> {
    // Whole values.
    Unit,
    None,
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    Float(u64),
    Text(&'a str),
    Bytes(&'a [u8]),
    // Each of these is followed by one value.
    Some,
    Newtype(u32),
    Variant(u32),
    Field(u32),
    // Each of these is followed by any number, and an `End`. A map's are keys and values in turn.
    List,
    Map,
    Struct,
    End,
}

impl<'a> Token<'a> {
    fn take(bytes: &'a [u8]) -> Option<(Token<'a>, &'a [u8])> {
        postcard::take_from_bytes(bytes).ok()
    }

    fn wraps(self) -> bool {
        matches!(self, Token::Some | Token::Newtype(_) | Token::Variant(_) | Token::Field(_))
    }

    fn opens(self) -> bool {
        matches!(self, Token::List | Token::Map | Token::Struct)
    }
}

impl Fields {
    /// Takes a value apart.
    ///
    /// # Panics
    /// If its `Serialize` fails.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Fields {
        let mut fields = Fields::default();
        fields.tokens = Writer::tokens(&mut fields.words, value);
        fields
    }

    /// Gives a name to an id, which paths then show wherever it occurs. An id is a newtype whose own
    /// name ends in `Id`.
    pub fn name(&mut self, id: &impl Serialize, name: &str) {
        self.names.insert(Writer::tokens(&mut self.words, id), name.into());
    }

    /// The whole value.
    #[doc(hidden)]
    pub fn root(&self) -> Node<'_> {
        Node { fields: self, tokens: &self.tokens }
    }

    /// Whether any of its values is a float.
    pub fn has_floats(&self) -> bool {
        let tokens =
            std::iter::successors(Token::take(&self.tokens), |(_, rest)| Token::take(rest));
        tokens.into_iter().any(|(token, _)| matches!(token, Token::Float(_)))
    }

    /// About how much memory it takes, in bytes.
    #[doc(hidden)]
    pub fn size(&self) -> usize {
        self.tokens.len()
    }
}

impl TryFrom<Unchecked> for Fields {
    type Error = DecodeError;

    fn try_from(Unchecked { words, tokens, names }: Unchecked) -> Result<Fields, DecodeError> {
        match skip_checked(&tokens, words.len(), 0) {
            Some([]) => Ok(Fields { words, tokens, names }),
            _ => Err(DecodeError("its fields are not well formed")),
        }
    }
}

/// What follows one well-formed value.
fn skip_checked(tokens: &[u8], words: usize, depth: usize) -> Option<&[u8]> {
    let (token, mut rest) = Token::take(tokens).filter(|_| depth <= MAX_DEPTH)?;
    match token {
        Token::Newtype(word) | Token::Variant(word) | Token::Field(word)
            if word as usize >= words =>
        {
            None
        }
        Token::End => None,
        _ if token.wraps() => skip_checked(rest, words, depth + 1),
        _ if token.opens() => loop {
            if let (Token::End, after) = Token::take(rest)? {
                return Some(after);
            }
            rest = skip_checked(rest, words, depth + 1)?;
        },
        _ => Some(rest),
    }
}

impl Writer<'_> {
    fn tokens<T: Serialize + ?Sized>(words: &mut Vec<String>, value: &T) -> Vec<u8> {
        let mut writer = Writer::new(words);
        let written = Pass::Contents.during(|| value.serialize(&mut writer));
        written.expect("a state's `Serialize` must not fail");
        writer.out
    }
}
