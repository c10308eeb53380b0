//! How a scene holds its rules, and calls them without knowing any.

pub(super) mod aside;
pub(super) mod list;
pub(super) mod states;

use super::Scene;
use super::controls::ActionId;
use super::error::Error;
use super::parts::PartId;
use super::parts::view::Part;
use super::reader::Reader;
use crate::file::FileError;
use crate::rule::{Act, Actor, Change, Mover, Rule, Traced};
use list::{RuleList, RuleType};
use ninepin_fixed::sort::sort_by_rank;
use smallvec::SmallVec;
use states::{Kept, state_or_unused};
use std::any::{Any, TypeId};

impl Scene {
    /// A rule's state. That of a rule which is not in use is its default.
    #[inline]
    pub fn rule<R: Rule>(&self) -> &R {
        state_or_unused(self.rules.by_id(TypeId::of::<R>()))
    }

    /// The same, to change. The rule is in use from then on.
    ///
    /// # Panics
    /// If the game's list does not have the rule. A rule can count on itself and on those that it
    /// [needs](Rule::NEEDS), and other code can ask [`Scene::require`] first.
    pub fn rule_mut<R: Rule>(&mut self) -> &mut R {
        &mut self.kept_mut::<R>().state
    }

    pub(crate) fn kept_mut<R: Rule>(&mut self) -> &mut Kept<R> {
        self.rules.find_mut(self.list).unwrap_or_else(|| panic!("{}", Error::NoRule(R::NAME)))
    }

    /// Refuses to go on unless the game's list has a rule.
    pub fn require<R: Rule>(&self) -> Result<(), Error> {
        let is_listed = self.list.iter().any(|rule| rule.name == R::NAME);
        if is_listed { Ok(()) } else { Err(Error::NoRule(R::NAME)) }
    }

    /// The game's list of rules.
    pub fn list(&self) -> &'static RuleList {
        self.list
    }

    /// The names of the rules that are in use, in the order of the game's list.
    pub fn rules_in_use(&self) -> impl Iterator<Item = &'static str> {
        self.in_use().map(|rule| rule.name)
    }

    /// A value that a rule keeps beside the state, by its type. It is not saved, hashed or rolled back. So it may hold
    /// only what the world file settles, or what one stage of a step leaves for a later one.
    pub fn aside<T: Any>(&self) -> Option<&T> {
        self.aside.get()
    }

    /// The same, to change. It starts as its default.
    pub fn aside_mut<T: Any + Clone + Default + Send + Sync>(&mut self) -> &mut T {
        self.aside.get_mut()
    }

    /// Puts a question to each rule that is in use, and gives it back with their [answers](Rule::answer).
    pub fn ask<Q: Any>(&self, mut question: Q) -> Q {
        self.in_use().for_each(|rule| (rule.answer)(self, &mut question));
        question
    }

    /// Lets each rule [react](Rule::react) to a message, and gives back what they have made of it.
    pub fn send<M: Any>(&mut self, mut message: M) -> M {
        self.list.iter().for_each(|rule| (rule.react)(self, &mut message));
        message
    }

    /// The effects that one rule has read for an action.
    pub fn effects<R: Rule>(&self, action: ActionId) -> &[R::Effect] {
        self.rules.find::<R>().map_or(&[], |kept| kept.effects.get(&action.0))
    }

    /// Has each rule read its keys in an action's table, and keep the effects.
    pub fn read_effects(&mut self, reader: &mut Reader, action: ActionId) -> Result<(), FileError> {
        for rule in self.list.iter() {
            if reader.fields.has_any(rule.action_keys) {
                (rule.keep_effects)(self, reader, action)?;
            }
        }
        Ok(())
    }

    /// Carries out all of an action's effects.
    pub fn take_effects(&mut self, action: ActionId, by: &Actor) {
        let mut rules = self.now_in_use();
        sort_by_rank(&mut rules, |rule| [rule.effect_rank.into(), 0]);
        rules.into_iter().for_each(|rule| (rule.take_effects)(self, action, by));
    }

    /// The members that the rules add to a line of a trace.
    pub fn traced(&self) -> impl Iterator<Item = (&'static str, Traced)> {
        self.in_use().filter_map(|rule| (rule.trace)(self))
    }

    pub(crate) fn in_use(&self) -> impl DoubleEndedIterator<Item = &'static RuleType> {
        self.rules.iter().map(|it| it.rule)
    }

    /// The same as a list of its own, for calls that change the scene.
    pub(crate) fn now_in_use(&self) -> SmallVec<[&'static RuleType; 32]> {
        self.in_use().collect()
    }

    pub(crate) fn run_stage(&mut self, stage: fn(&RuleType) -> fn(&mut Scene)) {
        self.now_in_use().into_iter().for_each(|rule| stage(rule)(self));
    }

    /// Tells the rules of a change to a part.
    pub fn notify(&mut self, part: PartId, change: Change) {
        let mut rules = self.now_in_use();
        if change.is_yet_to_come() {
            rules.reverse();
        }
        rules.into_iter().for_each(|rule| (rule.notice)(self, part, change));
    }

    pub(crate) fn intercepted(&mut self, part: PartId, act: Act) -> Option<Result<(), Error>> {
        self.now_in_use().into_iter().find_map(|rule| (rule.intercept)(self, part, act))
    }
}

impl<'s> Part<'s> {
    /// The ways in which rules move it.
    pub fn movers(&self) -> impl Iterator<Item = Mover> + use<'s> {
        let part = *self;
        self.scene.in_use().filter_map(move |rule| (rule.mover)(&part))
    }

    /// The members that the rules add to its entry in a trace.
    pub fn traced(&self) -> impl Iterator<Item = (&'static str, Traced)> + use<'s> {
        let part = *self;
        self.scene.in_use().filter_map(move |rule| (rule.trace_part)(&part))
    }
}
