//! One value in a file.

use super::units::{Fault, parse_wide};
use super::{Fields, FileError, Unit, quoted};
use ninepin_dynamics::limits::{self, Limit};
use ninepin_fixed::{Fx, Quat, TICKS_PER_SECOND, Vec3, Wide, WideVec3, fx};
use std::fmt::Display;
use toml::{Spanned, de::DeValue};

/// A value in a file, with its key and its place.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub(super) key: &'a str,
    pub(super) raw: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    /// The key that it stands under.
    pub fn key(&self) -> &'a str {
        self.key
    }

    pub(crate) fn offset(&self) -> usize {
        self.raw.span().start
    }

    /// An error that points here.
    pub fn error(&self, cause: impl Display) -> FileError {
        FileError::at(self.offset(), format!("{}: {cause}", quoted(self.key)))
    }

    pub(crate) fn expected(&self, what: &str) -> FileError {
        let found = match self.raw.get_ref() {
            DeValue::String(text) => format!("the text {}", quoted(text)),
            DeValue::Integer(number) => format!("the number {}", quoted(number.as_str())),
            DeValue::Float(number) => format!("the number {}", quoted(number.as_str())),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(_) => "a date".to_owned(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".to_owned(),
        };
        self.error(format!("expected {what}, but found {found}"))
    }

    /// `true` or `false`.
    pub fn flag(&self) -> Result<bool, FileError> {
        self.raw.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// A string.
    pub fn text(&self) -> Result<&'a str, FileError> {
        self.raw.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// The thing that this string names, among `choices`. `what` says what they are.
    pub fn choice<'c, T>(
        &self,
        what: &str,
        choices: impl IntoIterator<Item = (&'c str, T), IntoIter: Clone>,
    ) -> Result<T, FileError> {
        let (word, choices) = (self.text()?, choices.into_iter());
        for (name, thing) in choices.clone() {
            if name == word {
                return Ok(thing);
            }
        }
        Err(self.unknown(what, word, choices.map(|choice| choice.0)))
    }

    pub(crate) fn unknown<'c>(
        &self,
        what: &str,
        word: &str,
        choices: impl IntoIterator<Item = &'c str>,
    ) -> FileError {
        self.no_such(what, word).suggest(word, choices)
    }

    fn no_such(&self, what: &str, word: &str) -> FileError {
        self.error(format!("there is no {what} named {}", quoted(word)))
    }

    /// A number, or a string with a number and its unit.
    pub fn number(&self, unit: Unit) -> Result<Fx, FileError> {
        let parsed = match self.raw.get_ref() {
            DeValue::Integer(number) => i32::from_str_radix(number.as_str(), number.radix())
                .map(Fx::from)
                .map_err(|_| Fault::TooLarge),
            DeValue::Float(number) => unit.parse(number.as_str()),
            DeValue::String(text) => unit.parse(text),
            _ => Err(Fault::NotANumber),
        };
        parsed.map_err(|fault| self.explain(fault, unit.names()))
    }

    /// A force, a torque, an impulse or a stiffness, which may be past the limit on other numbers.
    /// Its unit has these spellings, with no `·`, and may begin with k, M or G.
    pub(crate) fn wide(&self, spellings: &[&'static str]) -> Result<Wide, FileError> {
        let parsed = match self.raw.get_ref() {
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map(Wide::from)
                .map_err(|_| Fault::TooLarge),
            DeValue::Float(number) => parse_wide(number.as_str(), spellings),
            DeValue::String(text) => parse_wide(text, spellings),
            _ => Err(Fault::NotANumber),
        };
        parsed.map_err(|fault| match fault {
            Fault::TooLarge => self.error("it is past the limit on a force, 2 × 10¹⁸"),
            fault => self.explain(fault, spellings.iter().copied()),
        })
    }

    /// The same, which may not be negative.
    pub(crate) fn strength(&self, spellings: &[&'static str]) -> Result<Wide, FileError> {
        Some(self.wide(spellings)?)
            .filter(|it| *it >= Wide::ZERO)
            .ok_or_else(|| self.error("it cannot be negative"))
    }

    /// `[x, y, z]` of them.
    pub(crate) fn wide_vector(&self, spellings: &[&'static str]) -> Result<WideVec3, FileError> {
        let [x, y, z] = self.exactly("numbers")?;
        Ok([x.wide(spellings)?, y.wide(spellings)?, z.wide(spellings)?].into())
    }

    /// The items of a list of exactly `N` of something.
    pub(crate) fn exactly<const N: usize>(&self, what: &str) -> Result<[Value<'a>; N], FileError> {
        let mut items = self
            .list()
            .ok()
            .filter(|items| items.len() == N)
            .ok_or_else(|| self.expected(&format!("a list of {N} {what}")))?;
        Ok(std::array::from_fn(|_| items.next().unwrap_or(*self)))
    }

    /// The items of a list, or else the value alone.
    pub(crate) fn one_or_more(&self) -> Vec<Value<'a>> {
        self.list().map_or_else(|_| vec![*self], Iterator::collect)
    }

    fn explain(&self, fault: Fault, units: impl Iterator<Item = &'static str>) -> FileError {
        match fault {
            Fault::NotANumber => self.expected("a number"),
            Fault::Comma => self
                .error("a comma in a number could be a decimal point or could group thousands")
                .with_help("write 1.5 or 1500"),
            Fault::TooLarge => self.error("it is past the limit on any number, ±2,147,483,647"),
            Fault::Unit(name) => self
                .error(format!("{} is not a unit that it can be given in", quoted(&name)))
                .suggest(&name, units),
        }
    }

    /// A number from `min` to `max`.
    pub fn between(&self, unit: Unit, min: Fx, max: Fx) -> Result<Fx, FileError> {
        let number = self.number(unit)?;
        if (min..=max).contains(&number) {
            return Ok(number);
        }
        Err(self.error(format!("{number} is outside its range, {min} to {max}")))
    }

    pub(crate) fn within(&self, unit: Unit, limit: &'static Limit) -> Result<Fx, FileError> {
        limit.check(self.number(unit)?).map_err(|error| self.error(error))
    }

    /// A length from 0 to 10 km.
    pub(crate) fn distance(&self) -> Result<Fx, FileError> {
        self.between(Unit::Length, Fx::ZERO, fx!(10000))
    }

    /// A stick's travel, from -1 to 1.
    pub fn axis(&self) -> Result<crate::Axis, FileError> {
        self.between(Unit::Plain, -Fx::ONE, Fx::ONE).map(crate::Axis::new)
    }

    /// `[from, to]`, two lengths in order.
    pub(crate) fn range(&self) -> Result<[Fx; 2], FileError> {
        let [from, to] = self.numbers(Unit::Length)?;
        limits::check_place(Vec3::new(from, to, Fx::ZERO)).map_err(|error| self.error(error))?;
        if from < to {
            Ok([from, to])
        } else {
            Err(self.error("the first number must be less than the second"))
        }
    }

    /// A whole number from 0 to `max`.
    pub fn count(&self, max: u32) -> Result<u32, FileError> {
        let number = self.number(Unit::Plain)?;
        let whole =
            u32::try_from(number.floor()).ok().filter(|_| Fx::from(number.floor()) == number);
        whole
            .filter(|&count| count <= max)
            .ok_or_else(|| self.expected(&format!("a whole number from 0 to {max}")))
    }

    /// A time of up to a day, as the nearest number of ticks.
    pub fn ticks(&self) -> Result<u32, FileError> {
        let seconds = self.between(Unit::Time, Fx::ZERO, fx!(86400))?;
        Ok((seconds * TICKS_PER_SECOND as i32 + fx!(0.5)).floor() as u32)
    }

    /// The items of a list.
    pub fn list(&self) -> Result<impl ExactSizeIterator<Item = Value<'a>> + use<'a>, FileError> {
        let items = self.raw.get_ref().as_array().ok_or_else(|| self.expected("a list"))?;
        let key = self.key;
        Ok(items.iter().map(move |raw| Value { key, raw }))
    }

    /// A list of exactly `N` numbers.
    pub fn numbers<const N: usize>(&self, unit: Unit) -> Result<[Fx; N], FileError> {
        let items = self.exactly::<N>("numbers")?;
        let mut numbers = [Fx::ZERO; N];
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = item.number(unit)?;
        }
        Ok(numbers)
    }

    /// `[x, y, z]`.
    pub fn vector(&self, unit: Unit) -> Result<Vec3, FileError> {
        self.numbers(unit).map(Vec3::from)
    }

    /// `[x, y, z]`, within the limit on distance from the origin.
    pub fn place(&self) -> Result<Vec3, FileError> {
        limits::check_place(self.vector(Unit::Length)?).map_err(|error| self.error(error))
    }

    /// `[x, y, z]`, scaled to unit length.
    pub fn direction(&self) -> Result<Vec3, FileError> {
        let vector = self.vector(Unit::Plain)?;
        vector.normalized().ok_or_else(|| self.error("a direction cannot be all zeros"))
    }

    /// `{ angle, about }`, or a quaternion `[x, y, z, w]`, or a bare angle about +y.
    pub fn rotation(&self) -> Result<Quat, FileError> {
        if self.is_list() {
            let quat = Quat::from_array(self.numbers(Unit::Plain).map_err(|error| {
                error.with_help("write { angle = \"30 deg\", about = [0, 1, 0] }, or [x, y, z, w]")
            })?);
            return quat.ok_or_else(|| self.error("a rotation cannot be all zeros"));
        }
        if !self.is_table() {
            return Ok(Quat::from_axis_angle(Vec3::Y, self.number(Unit::Angle)?));
        }
        let fields = self.table()?.only(&["angle", "about"])?;
        let axis = fields.or("about", Vec3::Y, Value::direction)?;
        Ok(Quat::from_axis_angle(axis, fields.require("angle")?.number(Unit::Angle)?))
    }

    /// A table.
    pub fn table(&self) -> Result<Fields<'a>, FileError> {
        let table = self.raw.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(Fields::new(table, self.key, self.offset()))
    }

    pub(crate) fn is_list(&self) -> bool {
        self.raw.get_ref().is_array()
    }

    pub(crate) fn is_table(&self) -> bool {
        self.raw.get_ref().is_table()
    }
}
