//! Reading the TOML files that users write, with errors that point at a line.
//!
//! Numbers go from their digits to fixed point with no float in between. A game meets these types
//! when it reads its own keys, in [`crate::Game::start`] and [`crate::Game::read_input`].

mod error;
mod fields;
mod identity;
mod parse;
mod spelling;
mod text;
mod tree;
mod units;
mod value;

pub use error::FileError;
pub(crate) use error::quoted;
pub use fields::Fields;
#[doc(hidden)]
pub use spelling::SPELLINGS;
pub(crate) use spelling::{decomposed, find_by_name, is_same_name, normalized};
pub(crate) use text::Document;
pub use text::{MAX_FILE_BYTES, decode};
pub(crate) use tree::NodeId;
pub use units::Unit;
pub use value::Value;
