//! A game's list of rules, and each rule with its type erased.

use super::states::{AnyState, Kept, Lists, state_or_unused};
use crate::file::{Fields, FileError, KeyInfo, Spec, TableInfo};
use crate::rule::{Act, Actor, Change, Inputs, Mover, Rule, Traced, When};
use crate::scene::Scene;
use crate::scene::budget::{Counter, Tally};
use crate::scene::conditions::{Subject, Test};
use crate::scene::controls::ActionId;
use crate::scene::error::Error;
use crate::scene::keys::{ActionSpec, PartSpec, WorldSpec};
use crate::scene::looks::Look;
use crate::scene::parts::PartId;
use crate::scene::parts::view::Part;
use crate::scene::reader::{Build, Reader};
use crate::scene::track::Tracking;
use ninepin_dynamics::{BodyDef, Line};
use ninepin_fixed::Pose;
use ninepin_fixed::state::Direct;
use std::any::{Any, TypeId};
use std::collections::BTreeSet;
use std::fmt;
use std::fmt::Debug;
use std::sync::Arc;

const MAX_RULES: usize = 64;

/// The rules of a game, in order. Most games start from [`RuleList::STANDARD`].
#[derive(Clone, Copy)]
pub struct RuleList([Option<&'static RuleType>; MAX_RULES]);

impl RuleList {
    /// The list with no rule.
    pub const EMPTY: RuleList = RuleList([None; MAX_RULES]);

    /// The same list with one more rule at its end. A list of over 64 does not compile.
    pub const fn with<R: Rule>(self) -> RuleList {
        self.with_type(const { &RuleType::of::<R>() })
    }

    pub(crate) const fn with_type(mut self, rule: &'static RuleType) -> RuleList {
        let mut place = 0;
        while self.0[place].is_some() {
            place += 1;
            assert!(place < MAX_RULES, "this is past the limit on a game's rules, 64");
        }
        self.0[place] = Some(rule);
        self
    }

    /// The same list without a rule, which a program then need not link.
    pub const fn without<R: Rule>(self) -> RuleList {
        let (mut rest, mut kept, mut place) = (RuleList::EMPTY, 0, 0);
        while place < MAX_RULES {
            if let Some(rule) = self.0[place]
                && !rule.name.eq_ignore_ascii_case(R::NAME)
            {
                rest.0[kept] = Some(rule);
                kept += 1;
            }
            place += 1;
        }
        rest
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static RuleType> + Clone {
        self.0.iter().map_while(|rule| *rule)
    }

    /// The groups of keys that its rules add to one of the three tables that take them, by that table's builder.
    pub fn keys_for(&self, table: TableInfo) -> Vec<&'static [KeyInfo]> {
        let of_rule = |rule: &RuleType| match table.name {
            name if name == WorldSpec::INFO.name => rule.world_keys,
            name if name == PartSpec::INFO.name => rule.part_keys,
            name if name == ActionSpec::INFO.name => rule.action_keys,
            _ => &[],
        };
        let added = self.iter().map(of_rule).filter(|keys| !keys.is_empty());
        table.groups.iter().copied().chain(added).collect()
    }

    /// Refuses a list in which a rule is there twice, lacks one that it needs, or has another's key.
    pub(crate) fn check(&self) -> Result<(), FileError> {
        let fault =
            |why: String| Err(FileError::new(format!("in the game's list of rules, {why}")));
        for (place, rule) in self.iter().enumerate() {
            let is_before =
                |name: &str| self.iter().take(place).any(|it| it.name.eq_ignore_ascii_case(name));
            if is_before(rule.name) {
                return fault(format!("two are named `{}`", rule.name));
            }
            if let Some(needed) = rule.needs.iter().find(|name| !is_before(name)) {
                return fault(format!("`{}` needs `{needed}` to come before it", rule.name));
            }
        }
        for table in [WorldSpec::INFO, PartSpec::INFO, ActionSpec::INFO] {
            let mut seen = BTreeSet::new();
            let mut keys = self.keys_for(table).into_iter().flatten();
            if let Some(key) = keys.find(|key| !seen.insert(key.name)) {
                return fault(format!("the key `{}` is declared twice for one table", key.name));
            }
        }
        Ok(())
    }
}

impl Debug for RuleList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|rule| rule.name)).finish()
    }
}

pub(crate) type Read<T> = Result<T, FileError>;
type Done = Result<(), Error>;
type Member = Option<(&'static str, Traced)>;
type Stage = fn(&mut Scene);
/// A rule's state at an earlier tick, if it was in use, and that tick.
type Since<'s> = Option<(Option<&'s dyn AnyState>, u64)>;

/// One rule's [`Rule::Role`].
pub(crate) type AnyRole = Box<dyn Any>;

/// The items of a [`Rule`], as a value.
pub(crate) struct RuleType {
    pub name: &'static str,
    pub needs: &'static [&'static str],
    pub world_keys: &'static [KeyInfo],
    pub part_keys: &'static [KeyInfo],
    pub action_keys: &'static [KeyInfo],
    pub tests: &'static [(&'static str, Subject)],
    pub effect_rank: u8,
    pub id: fn() -> TypeId,
    pub new: fn() -> Arc<dyn AnyState>,
    pub deserialize: Direct<Arc<dyn AnyState>>,

    pub count_world: fn(&Fields, &mut Counter) -> Read<()>,
    pub count_part: fn(&Fields, &Fields) -> Read<Tally>,
    pub read_world: fn(&mut Scene, &mut Reader) -> Read<()>,
    pub shape_part: fn(&Scene, &Reader, &mut Build) -> Read<()>,
    pub finish_body: fn(&Scene, &Reader, BodyDef) -> Read<BodyDef>,
    pub read_references: fn(&mut Scene, &mut Reader) -> Read<()>,
    pub read_role: fn(&Scene, &mut Reader) -> Read<Option<AnyRole>>,
    /// Keeps a role for a design's part, by its place in the family.
    pub keep_role: fn(&mut Scene, &str, u32, AnyRole),
    /// The roles of a design's copy, whose first part is given.
    pub roles_of_copy: fn(&Scene, &str, PartId) -> Vec<(PartId, AnyRole)>,
    /// Gives a role that was read for a design the ids of a copy, whose first part is given.
    pub settle_ids: fn(&mut AnyRole, PartId),
    pub give: fn(&mut Scene, PartId, &AnyRole) -> Done,
    pub settle: fn(&mut Scene, PartId, &AnyRole) -> Done,
    pub loaded: fn(&mut Scene, &mut Reader) -> Read<()>,
    pub keep_effects: fn(&mut Scene, &mut Reader, ActionId) -> Read<()>,

    pub take_inputs: fn(&mut Scene, &Inputs),
    pub take_effects: fn(&mut Scene, ActionId, &Actor),
    pub before_physics: Stage,
    pub edits_contacts: fn(&Scene) -> bool,
    pub move_parts: Stage,
    pub follow: Stage,
    pub after_physics: Stage,

    pub notice: fn(&mut Scene, PartId, Change),
    pub intercept: fn(&mut Scene, PartId, Act) -> Option<Done>,
    pub mover: fn(&Part) -> Option<Mover>,
    pub pose: fn(&Part, When) -> Option<Pose>,
    pub answer: fn(&Scene, &mut dyn Any),
    pub react: fn(&mut Scene, &mut dyn Any),
    pub holds: fn(&Scene, &Test, Option<Part>) -> bool,

    pub look: for<'s> fn(&Part<'s>) -> Option<&'s Look>,
    pub outline: fn(&Scene, &mut dyn FnMut(Line)),
    pub trace_part: fn(&Part) -> Member,
    pub trace: fn(&Scene) -> Member,
    pub track: fn(&Scene, Since, &mut Tracking),
}

fn role_of<R: Rule>(role: &AnyRole) -> &R::Role {
    role.downcast_ref().expect("a role goes only to the rule that read it")
}

fn roles_of_copy<R: Rule>(scene: &Scene, design: &str, first: PartId) -> Vec<(PartId, AnyRole)> {
    let roles = scene.rules.find::<R>().map(|kept| kept.roles.get(design));
    let of_copy = |(place, role): &(u32, R::Role)| {
        let mut role = role.clone();
        R::named_parts(&mut role).into_iter().for_each(|id| id.settle(first));
        (PartId(first.0.wrapping_add(*place)), Box::new(role) as AnyRole)
    };
    roles.into_iter().flatten().map(of_copy).collect()
}

impl RuleType {
    pub const fn of<R: Rule>() -> RuleType {
        RuleType {
            name: R::NAME,
            needs: R::NEEDS,
            world_keys: R::WORLD_KEYS,
            part_keys: R::PART_KEYS,
            action_keys: R::ACTION_KEYS,
            tests: R::TESTS,
            effect_rank: R::EFFECT_RANK,
            id: TypeId::of::<R>,
            new: || {
                Kept { state: R::default(), roles: Lists::empty(), effects: Lists::empty() }.into()
            },
            deserialize: Direct::of::<Kept<R>>(),

            count_world: R::count_world,
            count_part: R::count_part,
            read_world: R::read_world,
            shape_part: R::shape_part,
            finish_body: R::finish_body,
            read_references: R::read_references,
            read_role: |scene, reader| {
                Ok(R::read_role(scene, reader)?.map(|role| Box::new(role) as AnyRole))
            },
            keep_role: |scene, design, place, role| {
                let role = role_of::<R>(&role).clone();
                scene.kept_mut::<R>().roles.write().push(design.into(), (place, role));
            },
            roles_of_copy: roles_of_copy::<R>,
            settle_ids: |role, first| {
                let ids = role.downcast_mut().into_iter().flat_map(R::named_parts);
                ids.for_each(|id| id.settle(first));
            },
            give: |scene, part, role| R::give(scene, part, role_of::<R>(role)),
            settle: |scene, part, role| R::settle(scene, part, role_of::<R>(role)),
            loaded: R::loaded,
            keep_effects: |scene, reader, action| {
                let effects = R::read_effects(scene, reader)?;
                let kept = scene.kept_mut::<R>().effects.write();
                effects.into_iter().for_each(|effect| kept.push(action.0, effect));
                Ok(())
            },

            take_inputs: R::take_inputs,
            take_effects: |scene, action, by| {
                // Game logic may have removed what one acts on.
                for effect in scene.effects::<R>(action).to_vec() {
                    R::take_effect(scene, &effect, by).ok();
                }
            },
            before_physics: R::before_physics,
            edits_contacts: R::edits_contacts,
            move_parts: R::move_parts,
            follow: R::follow,
            after_physics: R::after_physics,

            notice: R::notice,
            intercept: R::intercept,
            mover: R::mover,
            pose: R::pose,
            answer: R::answer,
            react: R::react,
            holds: R::holds,

            look: R::look,
            outline: R::outline,
            trace_part: R::trace_part,
            trace: R::trace,
            track: |scene, since, tracking| {
                let since = since.map(|(state, tick)| (state_or_unused::<R>(state), tick));
                R::track(scene, since, tracking);
            },
        }
    }
}
