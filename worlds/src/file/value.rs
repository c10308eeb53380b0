//! One value in a file.

use super::kinds::TurnSpec;
use super::tree::{Data, NodeId, Tree};
use super::units::{Fault, parse_wide};
use super::{Fields, FileError, Unit, is_same_name, quoted};
use ninepin_dynamics::limits::{self, Limit};
use ninepin_fixed::{Fx, Quat, TickRate, Vec3, Wide, WideVec3, fx};
use std::borrow::Cow;
use std::fmt::Display;

/// A value in a file, with its key and its place.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub(super) tree: &'a Tree<'a>,
    pub(super) node: NodeId,
}

impl<'a> Value<'a> {
    /// The key that it stands under.
    pub fn key(&self) -> &'a str {
        self.tree.key(self.node)
    }

    /// What tells it from the file's other values.
    pub(crate) fn id(&self) -> NodeId {
        self.node
    }

    fn offset(&self) -> usize {
        self.tree.node(self.node).offset as usize
    }

    pub(super) fn data(&self) -> Data {
        self.tree.node(self.node).data
    }

    /// An error that points here.
    pub fn error(&self, cause: impl Display) -> FileError {
        FileError::at(self.offset(), format!("{}: {cause}", quoted(self.key())))
    }

    pub(crate) fn expected(&self, what: &str) -> FileError {
        let found = match self.data() {
            Data::String(text) => format!("the text {}", quoted(self.tree.text(text))),
            Data::Integer { digits, .. } | Data::Float(digits) => {
                format!("the number {}", quoted(self.tree.text(digits)))
            }
            Data::Flag(flag) => flag.to_string(),
            Data::Date => "a date".to_owned(),
            Data::List(..) => format!("a list of {}", self.children().count()),
            Data::Table(..) => "a table".to_owned(),
        };
        self.error(format!("expected {what}, but found {found}"))
    }

    /// `true` or `false`.
    pub fn flag(&self) -> Result<bool, FileError> {
        let Data::Flag(flag) = self.data() else { return Err(self.expected("true or false")) };
        Ok(flag)
    }

    /// A string, in Unicode's composed form (NFC).
    pub fn text(&self) -> Result<&'a str, FileError> {
        self.as_text().ok_or_else(|| self.expected("text in quotes"))
    }

    /// The same, where another kind of value is no fault.
    pub(crate) fn as_text(&self) -> Option<&'a str> {
        let Data::String(text) = self.data() else { return None };
        Some(self.tree.text(text))
    }

    /// A string in the very characters that the file has, as the name of another file needs.
    pub(crate) fn text_as_written(&self) -> Result<Cow<'a, str>, FileError> {
        self.text().map(|_| super::parse::string_at(self.tree.source(), self.offset()))
    }

    /// Whether it is this word, in any letter case.
    pub(crate) fn is_word(&self, word: &str) -> bool {
        self.as_text().is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    /// The thing that this string names, among `choices`. `what` says what they are. Letter case counts, as it does
    /// in users' own names.
    pub fn choice<'c, T>(
        &self,
        what: &str,
        choices: impl IntoIterator<Item = (&'c str, T), IntoIter: Clone>,
    ) -> Result<T, FileError> {
        self.name_or_word(what, choices, &[])
    }

    /// The same among fixed words, which may be written in any letter case.
    pub fn word<'c, T>(
        &self,
        what: &str,
        choices: impl IntoIterator<Item = (&'c str, T), IntoIter: Clone>,
    ) -> Result<T, FileError> {
        let choices = choices.into_iter();
        match choices.clone().find(|choice| self.is_word(choice.0)) {
            Some(choice) => Ok(choice.1),
            None => self.choice(what, choices),
        }
    }

    /// The same among names, of which these `words` are the engine's own. The user's `Ice` is not the engine's `ice`,
    /// but if the user has no `Ice`, it is.
    pub(crate) fn name_or_word<'c, T>(
        &self,
        what: &str,
        choices: impl IntoIterator<Item = (&'c str, T), IntoIter: Clone>,
        words: &[&str],
    ) -> Result<T, FileError> {
        let (text, choices) = (self.text()?, choices.into_iter());
        for sought in [&text].into_iter().chain(words.iter().find(|word| self.is_word(word))) {
            if let Some(choice) = choices.clone().find(|choice| is_same_name(choice.0, sought)) {
                return Ok(choice.1);
            }
        }
        Err(self.unknown(what, text, choices.map(|choice| choice.0)))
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
        let parsed = match self.data() {
            Data::Integer { digits, radix } => {
                i32::from_str_radix(self.tree.text(digits), radix.into())
                    .map(Fx::from)
                    .map_err(|_| Fault::TooLarge)
            }
            Data::Float(text) | Data::String(text) => unit.parse(self.tree.text(text)),
            _ => Err(Fault::NotANumber),
        };
        parsed.map_err(|fault| self.explain(fault, unit.names()))
    }

    /// A force, a torque, an impulse or a stiffness, which may be past the limit on other numbers.
    /// Its unit has these spellings, with no `·`, and may begin with k, M or G.
    pub(crate) fn wide(&self, spellings: &[&'static str]) -> Result<Wide, FileError> {
        let parsed = match self.data() {
            Data::Integer { digits, radix } => {
                i64::from_str_radix(self.tree.text(digits), radix.into())
                    .map(Wide::from)
                    .map_err(|_| Fault::TooLarge)
            }
            Data::Float(text) | Data::String(text) => parse_wide(self.tree.text(text), spellings),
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
        if self.is_list() { self.children().collect() } else { vec![*self] }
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

    /// A time of up to a day, as the nearest number of the world's ticks.
    pub fn ticks(&self) -> Result<u32, FileError> {
        self.ticks_at(self.tick_rate())
    }

    /// The same in sixtieths of a second.
    pub(crate) fn sixtieths(&self) -> Result<u32, FileError> {
        self.ticks_at(TickRate::Hz60)
    }

    /// Those sixtieths in [beats](beat_rate).
    pub(crate) fn beats(&self) -> Result<u32, FileError> {
        let rate = beat_rate(self.tick_rate());
        Ok(rate.ticks_in_sixtieths(self.sixtieths()?.into()) as u32)
    }

    fn ticks_at(&self, rate: TickRate) -> Result<u32, FileError> {
        Ok(rate.ticks(self.between(Unit::Time, Fx::ZERO, fx!(86400))?))
    }

    /// That of the world that it is read for.
    pub fn tick_rate(&self) -> TickRate {
        self.tree.tick_rate.get().copied().unwrap_or_default()
    }

    /// The items of a list.
    pub fn list(&self) -> Result<impl ExactSizeIterator<Item = Value<'a>> + use<'a>, FileError> {
        if !self.is_list() {
            return Err(self.expected("a list"));
        }
        let (list, mut items) = (*self, self.children());
        Ok((0..self.children().count()).map(move |_| items.next().unwrap_or(list)))
    }

    /// The values in a list or a table, in the file's order. Any other value has none.
    pub(crate) fn children(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let tree = self.tree;
        tree.children(self.node).map(move |node| Value { tree, node })
    }

    /// How many values it is, with all that are in it. A string counts once more for each 32 bytes.
    pub(crate) fn size(&self) -> u64 {
        let text = self.as_text().map_or(0, |text| text.len() as u64 / 32);
        1 + text + self.children().map(|child| child.size()).sum::<u64>()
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

    /// The same in a part of some scale, which must leave it within that limit.
    pub(crate) fn scaled_place(&self, scale: Fx) -> Result<Vec3, FileError> {
        limits::check_place(self.place()? * scale).map_err(|error| self.error(error).mendable())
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
        let turn = TurnSpec::read(self.table()?)?;
        Ok(Quat::from_axis_angle(turn.about().get()?, turn.angle().get()?))
    }

    /// A table.
    pub fn table(&self) -> Result<Fields<'a>, FileError> {
        match self.is_table() {
            true => Ok(Fields::new(self.tree, self.node, self.key())),
            false => Err(self.expected("a table")),
        }
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.data(), Data::List(..))
    }

    pub(crate) fn is_table(&self) -> bool {
        matches!(self.data(), Data::Table(..))
    }
}

/// What repeats is timed in beats, so that a round takes as long at each tick rate. A beat is a tick, but at 30 Hz it is half of one.
pub(crate) fn beat_rate(rate: TickRate) -> TickRate {
    rate.max(TickRate::Hz60)
}
