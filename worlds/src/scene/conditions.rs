//! Conditions written in a world file, such as `"standing and not ball.gliding"`.

use super::Scene;
use super::parts::PartId;
use super::parts::names::Names;
use super::parts::view::Part;
use crate::file::{FileError, Value, quoted};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::fmt::Debug;
use std::iter::Peekable;

const MAX_DEPTH: usize = 16;
const MAX_BYTES: usize = 1024;

/// A test on the scene and on "me": whoever acts or crosses. It is kept in postfix order, so that no snapshot can nest it.
/// The empty one always holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Condition(Vec<Op>);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Op {
    Constant(bool),
    Tagged(String),
    Test(Test),
    Not,
    And,
    Or,
}

/// What a word in a condition is about, which says how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// Me, as in `standing`.
    Me,
    /// Me and a number from 0 to 255, as in `team:1`.
    MeAndNumber,
    /// A part, as in `ball.gliding`.
    Part,
    /// Me and a part, as in `porch.has_me`.
    MeAndPart,
    /// One of the [names](crate::Rule::names) of this sort, as a query is in `beam.found`.
    Named(&'static str),
    /// The same, which is written as the name alone, as a flag is. The word is only what its tests go by.
    NamedAlone(&'static str),
}

/// One test in a condition, for [`Rule::holds`](crate::Rule::holds).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Test {
    /// Its word, as [`Rule::TESTS`](crate::Rule::TESTS) has it.
    pub word: String,
    /// The part that it names, if its subject has one.
    pub part: Option<PartId>,
    /// Its number, or the place of its name among those of that sort.
    pub number: u32,
    is_of_me: bool,
}

/// A question: who rides this part?
pub(crate) struct Riders {
    pub part: PartId,
    pub riders: SmallVec<[PartId; 4]>,
}

/// The scene's own.
const TESTS: &[(&str, Subject)] = &[("asleep", Subject::Part), ("occupied", Subject::Part)];

impl Scene {
    fn tests(&self) -> impl Iterator<Item = (&'static str, Subject)> + Clone {
        TESTS.iter().chain(self.list.iter().flat_map(|rule| rule.tests)).copied()
    }

    /// Whether conditions use a word by itself already, so that it cannot be a name in them.
    pub fn is_reserved(&self, word: &str) -> bool {
        ["and", "or", "not"].contains(&word) || self.tests().any(|test| test == (word, Subject::Me))
    }

    fn names_of(&self, sort: &str) -> Vec<String> {
        let all = self.rules.iter().flat_map(|it| it.state.names());
        all.filter(|name| name.0 == sort).map(|name| name.1).collect()
    }

    fn holds(&self, test: &Test, me: Option<Part>) -> bool {
        let part = test.part.and_then(|id| self.part(id).ok());
        let senses = |id| {
            self.physics.sensed_by(id).next().is_some()
                || self.physics.softs_sensed_by(id).next().is_some()
        };
        let by_physics = match &*test.word {
            "asleep" => part.is_some_and(|part| part.is_asleep()),
            "occupied" => part.and_then(|part| part.body()).is_some_and(|body| senses(body.id())),
            _ => false,
        };
        by_physics || self.in_use().any(|rule| (rule.holds)(self, test, me))
    }
}

impl Condition {
    pub(crate) fn read(value: &Value, names: Names) -> Result<Condition, FileError> {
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
            Op::Test(test) => test.part.as_mut(),
            _ => None,
        })
    }

    /// Whether it holds and asks nothing of "me".
    pub fn holds_for_all(&self, scene: &Scene) -> bool {
        let is_of_me =
            |op: &Op| matches!(op, Op::Tagged(_) | Op::Test(Test { is_of_me: true, .. }));
        !self.0.iter().any(is_of_me) && self.holds(scene, None)
    }

    /// Whether it holds, with a part as "me". A test of me holds too if it does for anybody who rides that part.
    pub fn holds(&self, scene: &Scene, me: Option<Part>) -> bool {
        let riders = me
            .map(|me| scene.ask(Riders { part: me.id(), riders: SmallVec::new() }).riders)
            .unwrap_or_default();
        let riders = || riders.iter().filter_map(|&id| scene.part(id).ok());
        let mut stack = SmallVec::<[bool; 32]>::new();

        for op in &self.0 {
            let mut pop = || stack.pop().unwrap_or(false);
            let result = match op {
                Op::Constant(flag) => *flag,
                Op::Tagged(tag) => me.into_iter().chain(riders()).any(|me| me.has_tag(tag)),
                Op::Test(test) => {
                    scene.holds(test, me)
                        || test.is_of_me && riders().any(|it| scene.holds(test, Some(it)))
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

    /// The test that is one of the user's own names by itself. Its letter case counts.
    fn named_alone(&self, name: &str) -> Option<Op> {
        self.names.scene.tests().find_map(|(word, subject)| {
            let Subject::NamedAlone(sort) = subject else { return None };
            let place = self.names.scene.names_of(sort).iter().position(|own| own == name)?;
            Some(test(word, subject, None, place as u32))
        })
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
            word if word.eq_ignore_ascii_case("not") && self.named_alone(word).is_none() => {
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

    fn test(&self, written: &str) -> Result<Op, FileError> {
        let scene = self.names.scene;
        let find = |name: &str, is_fit: fn(Subject) -> bool| {
            scene.tests().find(|test| is_fit(test.1) && test.0.eq_ignore_ascii_case(name))
        };
        let words = |is_fit: fn(Subject) -> bool| {
            scene.tests().filter(move |it| is_fit(it.1)).map(|it| it.0)
        };
        if let Some((word, after)) = written.split_once(':') {
            if word.eq_ignore_ascii_case("tagged") {
                return Ok(Op::Tagged(after.into()));
            }
            if let Some((word, subject)) = find(word, |it| it == Subject::MeAndNumber) {
                let error = |_| {
                    self.value.error(format!("{} is not a {word} from 0 to 255", quoted(after)))
                };
                return Ok(test(word, subject, None, after.parse::<u8>().map_err(error)?.into()));
            }
        }
        let Some((owner, name)) = written.rsplit_once('.') else {
            let of_me = || {
                find(written, |it| it == Subject::Me)
                    .map(|(word, subject)| test(word, subject, None, 0))
            };
            return self.named_alone(written).or_else(of_me).ok_or_else(|| {
                let names = Vec::from_iter(scene.tests().flat_map(|test| match test.1 {
                    Subject::NamedAlone(sort) => scene.names_of(sort),
                    _ => Vec::new(),
                }));
                let words = words(|it| it == Subject::Me).map(|word| word as &str);
                self.value.unknown("test", written, words.chain(names.iter().map(String::as_str)))
            });
        };
        if let Some((word, subject @ Subject::Named(sort))) =
            find(name, |it| matches!(it, Subject::Named(_)))
        {
            let names = scene.names_of(sort);
            let place = names.iter().position(|own| own == owner);
            let place = place
                .ok_or_else(|| self.value.unknown(sort, owner, names.iter().map(String::as_str)))?;
            return Ok(test(word, subject, None, place as u32));
        }
        let (part, has_part) = (self.names.part(owner, self.value)?, |it| {
            matches!(it, Subject::Part | Subject::MeAndPart)
        });
        let found = find(name, has_part).map(|(word, subject)| test(word, subject, Some(part), 0));
        found.ok_or_else(|| self.value.unknown("test", name, words(has_part)))
    }
}

fn test(word: &str, subject: Subject, part: Option<PartId>, number: u32) -> Op {
    let is_of_me = matches!(subject, Subject::Me | Subject::MeAndNumber | Subject::MeAndPart);
    Op::Test(Test { word: word.into(), part, number, is_of_me })
}
