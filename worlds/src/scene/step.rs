//! The stages of a step, around physics.

use super::parts::{Named, PartId, Parts};
use super::rules::aside::Aside;
use super::{Saved, Scene};
use crate::file::is_same_name;
use crate::rule::Inputs;
use ninepin_dynamics::{ContactEdit, World};
use ninepin_fixed::Random;
use smallvec::SmallVec;
use std::any::Any;
use std::ops::{Deref, DerefMut};

/// A contact that is about to be solved. It has all the methods of a [`ContactEdit`].
pub struct Touch<'t, 'c> {
    pub(crate) contact: &'t mut ContactEdit<'c>,
    pub(crate) parts: &'t Parts,
    pub(crate) aside: &'t Aside,
}

impl<'t> Touch<'t, '_> {
    /// A value that a rule has [set aside](Scene::aside).
    pub fn aside<T: Any>(&self) -> Option<&'t T> {
        self.aside.get()
    }

    /// The parts whose bodies touch. The land is none.
    pub fn parts(&self) -> [Option<Named>; 2] {
        self.contact
            .bodies()
            .map(|body| self.parts.owner_of(&body).map(|(id, record)| Named::new(id, record)))
    }

    /// The same of their parents.
    pub fn parents(&self) -> [Option<PartId>; 2] {
        self.contact.bodies().map(|body| Some(self.parts.owner_of(&body)?.1.parent?.0))
    }

    /// Whether either has a tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        let mut records =
            self.contact.bodies().into_iter().filter_map(|body| self.parts.owner_of(&body));
        records.any(|(_, record)| record.tags.iter().any(|own| is_same_name(own, tag)))
    }
}

impl<'c> Deref for Touch<'_, 'c> {
    type Target = ContactEdit<'c>;
    fn deref(&self) -> &ContactEdit<'c> {
        self.contact
    }
}

impl DerefMut for Touch<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.contact
    }
}

impl Scene {
    /// What the players do, which begins a step.
    pub(crate) fn take_inputs(&mut self, inputs: &Inputs) {
        self.events.clear();
        if let Some(seed) = inputs.seed {
            self.state.random = Random::new(seed);
        }
        self.list.iter().for_each(|rule| (rule.take_inputs)(self, inputs));
    }

    pub(crate) fn prepare_physics(&mut self) {
        self.run_stage(|rule| rule.before_physics);
    }

    /// The rules see each contact first, and then `touch` does.
    pub(crate) fn step_physics(&mut self, mut touch: impl FnMut(Touch), watcher: Option<Watcher>) {
        let editors = self.rules.iter().filter(|it| (it.rule.edits_contacts)(self));
        let editors = SmallVec::<[_; 4]>::from_iter(editors.map(|it| it.state.clone()));
        let Scene { physics, state, rules, aside, .. } = self;
        let (parts, aside, is_watched) = (&state.parts, &*aside, watcher.is_some());
        let by_rules = |contact: &mut ContactEdit| {
            editors.iter().for_each(|rule| rule.touch(Touch { contact, parts, aside }));
        };
        let mut watcher = watcher;
        let mut after = |stage, physics: &World| {
            watcher
                .iter_mut()
                .for_each(|watcher| watcher(stage, &|| Saved::of(state, rules, physics)));
        };
        physics.step_maybe_watched(
            (!editors.is_empty()).then_some(&by_rules),
            |contact| touch(Touch { contact, parts, aside }),
            is_watched.then_some(&mut after),
        );
    }

    pub(crate) fn follow_physics(&mut self) {
        self.state.tick = self.state.tick.wrapping_add(1);
        self.name_physics_events();
        self.run_stage(|rule| rule.move_parts);
        self.run_stage(|rule| rule.follow);
        self.run_stage(|rule| rule.after_physics);
    }
}

/// Is told of each stage of physics as it ends, with a way to save the scene there.
type Watcher<'w> = &'w mut dyn FnMut(&'static str, &dyn Fn() -> Saved);
