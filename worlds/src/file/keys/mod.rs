//! The one declaration of each key in a file. Its reader, its Rust builder, the JSON Schema and the docs' tables all
//! come from that.

mod key;
pub mod kinds;
mod literal;
mod macros;

pub use key::Key;
pub use literal::{Literal, Table};

use super::{Fields, FileError, Value};
use ninepin_dynamics::limits::Limit;
use ninepin_fixed::Fx;

/// What a value looks like in a file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Form {
    /// Anything.
    Any,
    /// `true` or `false`.
    Flag,
    /// A string.
    Text,
    /// A number, or a string with a number and its unit. A bare number is in this unit.
    Number(&'static str),
    /// One of these words, in any letter case.
    Words(&'static [&'static str]),
    /// A list, perhaps of a fixed length.
    List(&'static Form, Option<usize>),
    /// A table with these keys.
    Table(fn() -> TableInfo),
    /// Either of two forms.
    Or(&'static Form, &'static Form),
}

impl Form {
    /// Whether a value is meant as this form, though it may be faulty.
    fn is_meant_by(&self, value: &Value) -> bool {
        match self {
            Form::Any => true,
            Form::Flag => value.flag().is_ok(),
            Form::Text | Form::Words(_) => value.as_text().is_some(),
            Form::Number(_) => !value.is_list() && !value.is_table() && value.flag().is_err(),
            Form::List(..) => value.is_list(),
            Form::Table(_) => value.is_table(),
            Form::Or(first, second) => first.is_meant_by(value) || second.is_meant_by(value),
        }
    }
}

/// The range that a key's numbers must lie in.
#[derive(Clone, Copy, Debug, Default)]
pub enum Bounds {
    /// Any that its kind allows.
    #[default]
    None,
    /// From the first to the second.
    Between(Fx, Fx),
    /// One of the limits of physics. For a vector, it is on the length.
    Limit(&'static Limit),
}

/// The declaration of one key.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct KeyInfo {
    pub name: &'static str,
    pub help: &'static str,
    pub form: Form,
    /// It holds a table whose keys are the user's own names, and `form` is that of each entry.
    pub has_entries: bool,
    pub bounds: Bounds,
    pub default: Option<fn() -> Literal>,
    /// The kinds of table that have it, such as the shapes of a solid. With none, all have it.
    pub only: &'static [&'static str],
}

impl KeyInfo {
    /// A browser's module prints no schema, so it is spared all that only describes a key.
    #[doc(hidden)]
    pub const fn trimmed(self) -> KeyInfo {
        match cfg!(all(target_arch = "wasm32", target_os = "unknown")) {
            true => KeyInfo { help: "", form: Form::Any, default: None, ..self },
            false => self,
        }
    }
}

/// The declaration of one table.
#[derive(Clone, Copy, Debug)]
pub struct TableInfo {
    /// The path of its builder.
    pub name: &'static str,
    /// Its own keys, and then each group that it shares with other tables.
    pub groups: &'static [&'static [KeyInfo]],
}

/// A kind of value, such as a length or a list of words. [`kinds`] has them.
pub trait Kind {
    /// What it is read as.
    type Read<'a>;
    /// What it looks like.
    const FORM: Form;
    /// Reads one.
    fn read<'a>(value: &Value<'a>, bounds: Bounds) -> Result<Self::Read<'a>, FileError>;
}

/// A Rust value that a builder takes for a key of the kind `K`. The compiler works `Way` out.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be the value of a key that holds `{K}`")]
pub trait Fits<K, Way = ()> {
    /// The value as it stands in a file.
    fn literal(self) -> Literal;
}

/// A Rust value that can be the default of a key of the kind `K`.
pub trait IsDefault<K: Kind> {
    /// What reading it from a file of this tick rate would give.
    fn value<'a>(self, rate: ninepin_fixed::TickRate) -> K::Read<'a>;
}

/// A builder of one table, as [`keys!`](crate::keys) declares it.
pub trait Spec: Default {
    /// Its keys.
    const INFO: TableInfo;
    /// The keys that have been set.
    fn table_mut(&mut self) -> &mut Table;
}

/// What reads the table that the builder `S` builds. It has a method for each key, and all those of [`Fields`].
pub type Keys<'a, S> = <S as Kind>::Read<'a>;

impl Fields<'_> {
    /// Refuses any key that is not declared in these groups, and names the nearest that is.
    pub fn check_declared(&self, groups: &[&[KeyInfo]]) -> Result<(), FileError> {
        self.check_declared_for(groups, &|_| true)
    }

    /// The same for a table of one kind, which may not have the keys that are only for others.
    pub fn check_kind(&self, groups: &[&[KeyInfo]], kind: &str) -> Result<(), FileError> {
        self.check_declared_for(groups, &|key| key.only.is_empty() || key.only.contains(&kind))
    }

    fn check_declared_for(
        &self,
        groups: &[&[KeyInfo]],
        is_allowed: &dyn Fn(&KeyInfo) -> bool,
    ) -> Result<(), FileError> {
        let all = || groups.iter().flat_map(|group| *group);
        self.check_keys(&|name| all().any(|key| key.name == name && is_allowed(key)), &|| {
            all().filter(|key| is_allowed(key)).map(|key| key.name).collect()
        })
    }

    /// Whether it has any of these keys.
    pub fn has_any(&self, keys: &[KeyInfo]) -> bool {
        keys.iter().any(|key| self.get(key.name).is_some())
    }
}
