//! The different ways in which people write one key or one name.

use std::borrow::Cow;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Each key that has two spellings: the British one, which the docs use, and the American one.
#[doc(hidden)]
pub const SPELLINGS: [(&str, &str); 4] = [
    ("centre", "center"),
    ("centre_of_mass", "center_of_mass"),
    ("colour", "color"),
    ("tyre", "tire"),
];

/// A key's spelling on the other side of the Atlantic, if it has one.
pub(super) fn other_spelling(key: &str) -> Option<&'static str> {
    SPELLINGS.into_iter().find_map(|(british, american)| match key {
        _ if key == british => Some(american),
        _ if key == american => Some(british),
        _ => None,
    })
}

/// A name in Unicode's composed form (NFC), in which all names are kept. An `é` may be stored as one character or as
/// two, and looks the same either way.
pub(crate) fn normalized(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) { name.into() } else { name.nfc().collect() }
}

/// Whether two names differ at most in how their accents are stored.
#[inline]
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    a == b || !a.is_ascii() && !b.is_ascii() && normalized(a) == normalized(b)
}

/// Seeks a name as it is given, and then in its composed form. A state from an old snapshot may hold it in either.
#[inline]
pub(crate) fn find_by_name<T>(name: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
    find(name).or_else(|| if name.is_ascii() { None } else { find(&normalized(name)) })
}

/// A name in the decomposed form (NFD), in which macOS has written the names of files.
pub(crate) fn decomposed(name: &str) -> Cow<'_, str> {
    name.nfd().collect()
}
