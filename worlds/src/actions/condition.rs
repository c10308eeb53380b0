//! Conditions written in a world file, such as `"standing and not ball.gliding"`.

use crate::file::{FileError, Value, quoted};
use crate::{Being, Mode, PartId, PropMode, Scene};
use serde::{Deserialize, Serialize};
use std::iter::Peekable;

const MAX_DEPTH: usize = 16;
const MAX_BYTES: usize = 1024;

/// A test on a being and on parts. It is kept in postfix order, so that no snapshot can nest it.
/// The empty one always holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Condition(Vec<Op>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Op {
    Constant(bool),
    Standing,
    Active,
    Asleep(PartId),
    Gliding(PartId),
    Occupied(PartId),
    Prop(PartId, PropMode),
    /// By its place among the queries.
    Found(u32),
    Not,
    And,
    Or,
}

impl Condition {
    pub fn read(value: &Value, scene: &Scene) -> Result<Condition, FileError> {
        if let Ok(flag) = value.flag() {
            return Ok(Condition(vec![Op::Constant(flag)]));
        }
        if value.text()?.len() > MAX_BYTES {
            return Err(value.error("this is past the limit on a condition, 1,024 bytes"));
        }
        let spaced = [("&&", " and "), ("||", " or "), ("!", " not "), ("(", " ( "), (")", " ) ")]
            .iter()
            .fold(value.text()?.to_owned(), |text, (sign, word)| text.replace(sign, word));
        let mut parser =
            Parser { words: spaced.split_whitespace().peekable(), ops: Vec::new(), value, scene };
        parser.any_of(0)?;
        match parser.words.next() {
            Some(word) => {
                Err(value.error(format!("expected `and` or `or` before {}", quoted(word))))
            }
            None => Ok(Condition(parser.ops)),
        }
    }

    pub fn holds(&self, scene: &Scene, being: Being) -> bool {
        let mut stack = Vec::new();
        for &op in &self.0 {
            let mut pop = || stack.pop().unwrap_or(false);
            let result = match op {
                Op::Constant(flag) => flag,
                Op::Standing => being.mode() == Mode::Standing,
                Op::Active => being.is_active(),
                Op::Asleep(id) => scene.part(id).is_ok_and(|part| part.is_asleep()),
                Op::Gliding(id) => scene.part(id).is_ok_and(|part| part.is_gliding()),
                Op::Occupied(id) => scene
                    .body_of(id)
                    .is_ok_and(|body| scene.physics.sensed_by(body).next().is_some()),
                Op::Prop(id, mode) => {
                    scene.part(id).is_ok_and(|part| part.prop_mode() == Some(mode))
                }
                Op::Found(query) => {
                    scene.state.answers.get(query as usize).is_some_and(|it| it.found)
                }
                Op::Not => !pop(),
                Op::And => pop() & pop(),
                Op::Or => pop() | pop(),
            };
            stack.push(result);
        }
        stack.pop().unwrap_or(true)
    }
}

struct Parser<'a> {
    words: Peekable<std::str::SplitWhitespace<'a>>,
    ops: Vec<Op>,
    value: &'a Value<'a>,
    scene: &'a Scene,
}

impl Parser<'_> {
    fn any_of(&mut self, depth: usize) -> Result<(), FileError> {
        self.all_of(depth)?;
        while self.words.next_if_eq(&"or").is_some() {
            self.all_of(depth)?;
            self.ops.push(Op::Or);
        }
        Ok(())
    }

    fn all_of(&mut self, depth: usize) -> Result<(), FileError> {
        self.term(depth)?;
        while self.words.next_if_eq(&"and").is_some() {
            self.term(depth)?;
            self.ops.push(Op::And);
        }
        Ok(())
    }

    fn term(&mut self, depth: usize) -> Result<(), FileError> {
        if depth > MAX_DEPTH {
            return Err(self.value.error("this is past the limit on a condition's nesting, 16"));
        }
        let op = match self.words.next().ok_or_else(|| self.value.error("it ends too soon"))? {
            "not" => self.term(depth + 1).map(|()| Op::Not)?,
            "(" => {
                self.any_of(depth + 1)?;
                let closed = self.words.next_if_eq(&")");
                return closed.map(drop).ok_or_else(|| self.value.error("a `(` is not closed"));
            }
            word => self.test(word)?,
        };
        self.ops.push(op);
        Ok(())
    }

    fn test(&self, word: &str) -> Result<Op, FileError> {
        let (tests, name) = match word.rsplit_once('.') {
            None => (vec![("standing", Op::Standing), ("active", Op::Active)], word),
            Some((query, "found")) => {
                let names = self.scene.answers().map(|(name, _)| name);
                let names = Vec::from_iter(names);
                let place = names.iter().position(|name| *name == query);
                let place = place.ok_or_else(|| self.value.unknown("query", query, names))?;
                return Ok(Op::Found(place as u32));
            }
            Some((part, name)) => {
                let id = self.scene.read_part_name(part, self.value)?;
                let tests = vec![
                    ("asleep", Op::Asleep(id)),
                    ("gliding", Op::Gliding(id)),
                    ("occupied", Op::Occupied(id)),
                    ("at_home", Op::Prop(id, PropMode::AtHome)),
                    ("live", Op::Prop(id, PropMode::Live)),
                ];
                (tests, name)
            }
        };
        let found = tests.iter().find(|test| test.0 == name).map(|test| test.1);
        found.ok_or_else(|| self.value.unknown("test", name, tests.iter().map(|test| test.0)))
    }
}
