//! Conditions written in a world file, such as `"standing and not ball.gliding"`.

use crate::file::{FileError, Value, quoted};
use crate::parts::Names;
use crate::{Being, Mode, Part, PartId, PropMode, Scene};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::iter::Peekable;

const MAX_DEPTH: usize = 16;
const MAX_BYTES: usize = 1024;

/// A test on the scene and on "me": whoever acts or crosses. It is kept in postfix order, so that no snapshot can nest it.
/// The empty one always holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Condition(Vec<Op>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Op {
    Constant(bool),
    Standing,
    /// By its place among the modes.
    Doing(u8),
    Active,
    Visitor,
    Carrying,
    Sheltered,
    Underwater,
    Tagged(String),
    Team(u8),
    HasMe(PartId),
    Asleep(PartId),
    Gliding(PartId),
    Occupied(PartId),
    Held(PartId),
    Prop(PartId, PropMode),
    /// These two are by their places among the queries and the flags.
    Found(u32),
    Flag(u32),
    Not,
    And,
    Or,
}

/// The tests that are one word.
fn plain_tests() -> impl Iterator<Item = (&'static str, Op)> + Clone {
    let modes = (0..).zip(Mode::NAMED).skip(1).map(|(place, (name, _))| (name, Op::Doing(place)));
    let others = [
        ("standing", Op::Standing),
        ("active", Op::Active),
        ("visitor", Op::Visitor),
        ("carrying", Op::Carrying),
        ("sheltered", Op::Sheltered),
        ("underwater", Op::Underwater),
    ];
    others.into_iter().chain(modes)
}

pub(crate) fn is_reserved(word: &str) -> bool {
    ["and", "or", "not"].contains(&word) || plain_tests().any(|test| test.0 == word)
}

impl Op {
    /// For a test of "me", whether it holds. `None` for any other.
    fn holds_of(&self, scene: &Scene, me: Option<Part>) -> Option<bool> {
        let being = |test: &dyn Fn(Being) -> bool| me.and_then(|me| me.being()).is_some_and(test);
        let place =
            |test: &dyn Fn(ninepin_fixed::Vec3) -> bool| me.is_some_and(|me| test(me.pose().at));
        Some(match self {
            Op::Standing => being(&|it| it.mode() == Mode::Standing),
            Op::Doing(mode) => being(&|it| it.mode() as u8 == *mode),
            Op::Active => being(&|it| it.is_active()),
            Op::Visitor => being(&|it| it.player().is_some()),
            Op::Carrying => being(&|it| it.carrying().is_some()),
            Op::Team(team) => being(&|it| it.profile().is_some_and(|it| it.team() == *team)),
            Op::Sheltered => place(&|at| scene.is_sheltered(at)),
            Op::Underwater => place(&|at| scene.is_underwater(at)),
            Op::HasMe(id) => place(&|at| scene.part(*id).is_ok_and(|it| it.area_contains(at))),
            Op::Tagged(tag) => me.is_some_and(|me| me.has_tag(tag)),
            _ => return None,
        })
    }
}

impl Condition {
    pub fn read(value: &Value, names: Names) -> Result<Condition, FileError> {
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
            Parser { words: spaced.split_whitespace().peekable(), ops: Vec::new(), value, names };
        parser.any_of(0)?;
        match parser.words.next() {
            Some(word) => {
                Err(value.error(format!("expected `and` or `or` before {}", quoted(word))))
            }
            None => Ok(Condition(parser.ops)),
        }
    }

    /// The parts that it names.
    pub fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.0.iter_mut().filter_map(|op| match op {
            Op::HasMe(id)
            | Op::Asleep(id)
            | Op::Gliding(id)
            | Op::Occupied(id)
            | Op::Held(id)
            | Op::Prop(id, _) => Some(id),
            _ => None,
        })
    }

    /// Whether it holds and asks nothing of "me".
    pub fn holds_for_all(&self, scene: &Scene) -> bool {
        self.0.iter().all(|op| op.holds_of(scene, None).is_none()) && self.holds(scene, None)
    }

    pub fn holds(&self, scene: &Scene, me: Option<Part>) -> bool {
        let mut stack = SmallVec::<[bool; 32]>::new();
        let part = |id: PartId, test: &dyn Fn(Part) -> bool| scene.part(id).is_ok_and(test);
        for op in &self.0 {
            let mut pop = || stack.pop().unwrap_or(false);
            let result = match *op {
                Op::Constant(flag) => flag,
                Op::Asleep(id) => part(id, &|it| it.is_asleep()),
                Op::Gliding(id) => part(id, &|it| it.is_gliding()),
                Op::Occupied(id) => part(id, &|it| {
                    let senses = |id| {
                        scene.physics.sensed_by(id).next().is_some()
                            || scene.physics.softs_sensed_by(id).next().is_some()
                    };
                    it.body().is_some_and(|body| senses(body.id()))
                        || it.occupants().next().is_some()
                }),
                Op::Held(id) => part(id, &|it| it.is_held()),
                Op::Prop(id, mode) => part(id, &|it| it.prop_mode() == Some(mode)),
                Op::Found(query) => {
                    scene.state.answers.get(query as usize).is_some_and(|it| it.found)
                }
                Op::Flag(flag) => scene.state.flags.get(flag),
                Op::Not => !pop(),
                Op::And => pop() & pop(),
                Op::Or => pop() | pop(),
                _ => op.holds_of(scene, me) == Some(true),
            };
            stack.push(result);
        }
        stack.pop().unwrap_or(true)
    }
}

struct Parser<'a, 'n> {
    words: Peekable<std::str::SplitWhitespace<'a>>,
    ops: Vec<Op>,
    value: &'a Value<'a>,
    names: Names<'a, 'n>,
}

impl Parser<'_, '_> {
    /// Passes the next word if it is this one.
    fn take(&mut self, word: &str) -> bool {
        self.words.next_if(|next| next.eq_ignore_ascii_case(word)).is_some()
    }

    fn is_flag(&self, word: &str) -> bool {
        self.names.scene.flag(word).is_ok()
    }

    fn any_of(&mut self, depth: usize) -> Result<(), FileError> {
        self.all_of(depth)?;
        while self.take("or") {
            self.all_of(depth)?;
            self.ops.push(Op::Or);
        }
        Ok(())
    }

    fn all_of(&mut self, depth: usize) -> Result<(), FileError> {
        self.term(depth)?;
        while self.take("and") {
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
            word if word.eq_ignore_ascii_case("not") && !self.is_flag(word) => {
                self.term(depth + 1).map(|()| Op::Not)?
            }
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
        let after = |test: &str| {
            word.split_once(':').filter(|it| it.0.eq_ignore_ascii_case(test)).map(|it| it.1)
        };
        if let Some(tag) = after("tagged") {
            return Ok(Op::Tagged(tag.into()));
        }
        if let Some(team) = after("team") {
            let error =
                |_| self.value.error(format!("{} is not a team from 0 to 255", quoted(team)));
            return team.parse().map(Op::Team).map_err(error);
        }
        let flags =
            self.names.scene.state.flags.names().map(|(name, place)| (name, Op::Flag(place)));
        let (tests, name) = match word.rsplit_once('.') {
            None => (
                Vec::from_iter(plain_tests().map(|(name, op)| (name as &str, op)).chain(flags)),
                word,
            ),
            Some((query, test)) if test.eq_ignore_ascii_case("found") => {
                let names = self.names.scene.answers().map(|(name, _)| name);
                let names = Vec::from_iter(names);
                let place = names.iter().position(|name| *name == query);
                let place = place.ok_or_else(|| self.value.unknown("query", query, names))?;
                return Ok(Op::Found(place as u32));
            }
            Some((part, name)) => {
                let id = self.names.part(part, self.value)?;
                let tests = vec![
                    ("asleep", Op::Asleep(id)),
                    ("gliding", Op::Gliding(id)),
                    ("occupied", Op::Occupied(id)),
                    ("held", Op::Held(id)),
                    ("has_me", Op::HasMe(id)),
                    ("at_home", Op::Prop(id, PropMode::AtHome)),
                    ("live", Op::Prop(id, PropMode::Live)),
                ];
                (tests, name)
            }
        };
        // A flag's name is the user's own, so its letter case counts.
        let is_word = |test: &&(&str, Op)| {
            !matches!(test.1, Op::Flag(_)) && test.0.eq_ignore_ascii_case(name)
        };
        let found = tests.iter().find(|test| test.0 == name).or_else(|| tests.iter().find(is_word));
        let found = found.map(|test| test.1.clone());
        found.ok_or_else(|| self.value.unknown("test", name, tests.iter().map(|test| test.0)))
    }
}
