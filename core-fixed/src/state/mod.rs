//! State that is cheap to save, restore and hash.
//!
//! One serde derive gives a state its bytes, its hash and its [`Fields`]. Build it from [`Page`]s and
//! [`PagedMap`]s: a clone shares them until one side writes, and each remembers its hash, so the
//! cost of a snapshot or a hash follows what changed, not what exists.

mod decode;
mod derived;
mod digest;
mod encode;
mod fields;
mod map;
mod page;
mod split;
mod varints;

#[doc(hidden)]
pub use decode::Direct;
pub use decode::{DecodeError, from_bytes};
pub use derived::Derived;
pub use digest::{Digest, TickHash, is_unhashed_default, to_bytes};
pub use fields::{Fields, MigrationError, dropped_by_later_revisions};
#[doc(hidden)]
pub use fields::{Node, Nodes, Rearranged, Value, is_migrating};
pub use map::{Key, PagedMap};
pub use page::Page;
#[doc(hidden)]
pub use split::{Piece, Splitter};
