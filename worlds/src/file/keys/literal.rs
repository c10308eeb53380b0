//! Values that builders have made, and their text in TOML.

use crate::file::Value;
use crate::file::tree::Data;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use toml_writer::{ToTomlKey, ToTomlValue};

/// A value in a file. It prints as TOML, on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    /// A number or a flag, as it is written.
    Bare(String),
    /// A string.
    Text(String),
    /// A list.
    List(Vec<Literal>),
    /// A table.
    Table(Table),
}

/// The keys that a builder has set. It prints as a TOML file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table(BTreeMap<String, Literal>);

impl Table {
    /// Its keys and their values, in order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Literal)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Sets a key, or with `entry`, one named entry of the table under that key.
    pub fn set(&mut self, key: &str, entry: Option<&str>, value: Literal) {
        match (entry, self.0.entry(key.into()).or_insert(Literal::Table(Table::default()))) {
            (Some(name), Literal::Table(entries)) => entries.set(name, None, value),
            (_, old) => *old = value,
        }
    }
}

impl Literal {
    /// A number or a flag.
    pub fn bare(value: impl Display) -> Literal {
        Literal::Bare(value.to_string())
    }

    /// A copy of a value in a file.
    pub fn of(value: &Value) -> Literal {
        let entry = |child: Value| (child.key().to_owned(), Literal::of(&child));
        match value.data() {
            Data::Table(..) => Literal::Table(Table(value.children().map(entry).collect())),
            Data::List(..) => Literal::List(value.children().map(|it| Literal::of(&it)).collect()),
            Data::String(text) => Literal::Text(value.tree.text(text).into()),
            Data::Integer { digits, radix } => {
                let number = i64::from_str_radix(value.tree.text(digits), radix.into());
                Literal::bare(number.unwrap_or(i64::MAX))
            }
            Data::Float(digits) => Literal::bare(value.tree.text(digits)),
            Data::Flag(flag) => Literal::bare(flag),
            Data::Date => Literal::bare("1970-01-01"),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let entry = |(key, value): (&String, &Literal)| format!("{} = {value}", key.to_toml_key());
        match self {
            Literal::Bare(text) => f.write_str(text),
            Literal::Text(text) => f.write_str(&text.to_toml_value()),
            Literal::List(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(Literal::to_string)).join(", "))
            }
            Literal::Table(table) if table.0.is_empty() => f.write_str("{}"),
            Literal::Table(table) => {
                write!(f, "{{ {} }}", Vec::from_iter(table.0.iter().map(entry)).join(", "))
            }
        }
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (key, value) in &self.0 {
            let key = key.to_toml_key();
            match value {
                Literal::Table(inner) if !inner.0.is_empty() => {
                    for (name, value) in &inner.0 {
                        writeln!(f, "{key}.{} = {value}", name.to_toml_key())?;
                    }
                }
                _ => writeln!(f, "{key} = {value}")?,
            }
        }
        Ok(())
    }
}
