//! Reading the TOML files that users write, with errors that point at a line.
//!
//! Numbers go from their digits to fixed point with no float in between. A game meets these types
//! when it reads its own keys. [`keys!`](crate::keys) declares a key once, for its reader, its builder and the schema.

mod error;
mod fields;
mod identity;
mod keys;
mod parse;
mod spelling;
mod text;
mod tree;
mod units;
mod value;

pub use error::FileError;
pub(crate) use error::quoted;
pub use fields::Fields;
pub use keys::{
    Bounds, Fits, Form, IsDefault, Key, KeyInfo, Keys, Kind, Literal, Spec, Table, TableInfo, kinds,
};
#[doc(hidden)]
pub use spelling::SPELLINGS;
pub(crate) use spelling::{decomposed, find_by_name, is_same_name, normalized};
pub(crate) use text::{Document, check_format};
pub use text::{MAX_FILE_BYTES, decode};
pub(crate) use tree::NodeId;
pub use units::Unit;
pub use value::Value;
pub(crate) use value::beat_rate;

#[doc(hidden)]
pub use ninepin_fixed::TickRate;
