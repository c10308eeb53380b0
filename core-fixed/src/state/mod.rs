//! State that is cheap to save, restore and hash.
//!
//! One serde derive gives a state both its bytes and its hash. Build it from [`Page`]s and
//! [`PagedMap`]s: a clone shares them until one side writes, and each remembers its hash, so the
//! cost of a snapshot or a hash follows what changed, not what exists.

mod derived;
mod digest;
mod map;
mod page;

pub use derived::Derived;
pub use digest::{DecodeError, Digest, TickHash, from_bytes, to_bytes};
pub use map::PagedMap;
pub use page::Page;
