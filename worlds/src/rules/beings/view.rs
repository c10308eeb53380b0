//! Reading a being.

use super::limp::GetUp;
use super::players::visitor;
use super::propelling::Element;
use super::ragdoll::{HEAD, LIMBS, PELVIS, PELVIS_HEIGHT};
use super::{Beings, Doing, State};
use crate::rule::Aim;
use crate::scene::{Controls, Error, Part, PartId, PartKey, Scene, heading_of};
use ninepin_dynamics::Character;
use ninepin_fixed::{Fx, Player, Profile, Vec3};
use serde::{Serialize, Serializer};
use std::fmt::Debug;

/// What a being is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// It is on its feet on the ground, still or walking.
    Standing,
    /// It has jumped, or is falling or slipping.
    InAir,
    /// It is walking to a seat, or turning in front of it.
    GoingToSeat,
    /// It is lowering itself onto a seat.
    SittingDown,
    /// It sits.
    Seated,
    /// It is rising from a seat.
    StandingUp,
    /// It is a ragdoll.
    Limp,
    /// It is rising from where its ragdoll lay.
    GettingUp,
    /// It is in water too deep to stand in, and has a water speed.
    Swimming,
    /// It is off the ground, and has a flight speed.
    Flying,
    /// It is on a ladder.
    Climbing,
}

impl Mode {
    pub(crate) const NAMED: [(&str, Mode); 11] = [
        ("standing", Mode::Standing),
        ("in_air", Mode::InAir),
        ("going_to_seat", Mode::GoingToSeat),
        ("sitting_down", Mode::SittingDown),
        ("seated", Mode::Seated),
        ("standing_up", Mode::StandingUp),
        ("limp", Mode::Limp),
        ("getting_up", Mode::GettingUp),
        ("swimming", Mode::Swimming),
        ("flying", Mode::Flying),
        ("climbing", Mode::Climbing),
    ];

    /// What a trace and a condition call it.
    pub fn name(self) -> &'static str {
        Mode::NAMED[self as usize].0
    }
}

impl Serialize for Mode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A being as it is now.
#[derive(Clone, Copy, Debug)]
pub struct Being<'s> {
    part: Part<'s>,
    pub(crate) state: &'s State,
}

impl Scene {
    /// Reads a being, by its part or its player.
    pub fn being(&self, key: impl PartKey) -> Result<Being<'_>, Error> {
        let part = self.part(key)?;
        part.being().ok_or_else(|| Error::no_such("being", part.name()))
    }

    /// Every being, in the order of their parts.
    pub fn beings(&self) -> impl Iterator<Item = Being<'_>> {
        self.rule::<Beings>()
            .iter()
            .filter_map(|state| Some(Being { part: self.part(state.part).ok()?, state }))
    }
}

impl<'s> Part<'s> {
    /// The being that this part is, if it is one.
    pub fn being(&self) -> Option<Being<'s>> {
        self.scene.rule::<Beings>().get(self.id()).map(|state| Being { part: *self, state })
    }

    /// Whether it is one of a ragdoll's bodies.
    pub fn is_limb(&self) -> bool {
        let being = self.parent().and_then(|parent| parent.being());
        being.is_some_and(|being| being.limb_ids().any(|id| id == self.id()))
    }
}

impl<'s> Being<'s> {
    /// Its part, whose origin is its feet and whose +z is the way that it faces. A player's is `playerN`.
    pub fn part(&self) -> Part<'s> {
        self.part
    }

    /// The player who drives it, if one does.
    pub fn player(&self) -> Option<Player> {
        visitor(self.part.scene, self.part.id()).map(|(player, _)| player)
    }

    /// The name, team and data that its player joined with.
    pub fn profile(&self) -> Option<&'s Profile> {
        visitor(self.part.scene, self.part.id()).map(|(_, visitor)| &*visitor.profile)
    }

    /// Whether it takes part. It does unless [`Scene::set_active`] says otherwise.
    pub fn is_active(&self) -> bool {
        visitor(self.part.scene, self.part.id()).is_none_or(|(_, visitor)| visitor.active)
    }

    /// The controls that it is given.
    pub fn controls(&self) -> Controls {
        self.state.controls
    }

    /// Whether it takes the controls `strafe` and `heading`.
    pub fn strafes(&self) -> bool {
        self.state.rules.strafe
    }

    /// Whether it blocks other beings that do.
    pub fn collides(&self) -> bool {
        self.state.rules.collide
    }

    /// Whether it has a flight speed.
    pub fn flies(&self) -> bool {
        self.state.rules.flight_speed > Fx::ZERO
    }

    /// Its capsule: its measures, and its floor.
    pub fn character(&self) -> &'s Character {
        &self.state.character
    }

    /// What it is doing.
    pub fn mode(&self) -> Mode {
        match &self.state.doing {
            Doing::Free if self.state.ladder.is_some() => Mode::Climbing,
            Doing::Free if self.state.element == Element::Water => Mode::Swimming,
            Doing::Free if self.state.character.is_grounded() => Mode::Standing,
            Doing::Free if self.state.element == Element::Air => Mode::Flying,
            Doing::Free => Mode::InAir,
            Doing::Sitting(sitter) => sitter.mode(&self.state.rules),
            Doing::Limp(_) => Mode::Limp,
            Doing::GettingUp(_) => Mode::GettingUp,
        }
    }

    /// Where its feet are.
    pub fn feet(&self) -> Vec3 {
        self.state.character.pose().at
    }

    /// Which way is up for it: +y, or in a gravity zone, against that.
    pub fn up(&self) -> Vec3 {
        self.state.up()
    }

    /// The angle that it faces, from -π to π. At 0 it faces +z, and at π/2 +x.
    pub fn heading(&self) -> Fx {
        heading_of(self.state.forward())
    }

    /// Its own speed along its heading, which is negative backward. In the air it is what it left the ground with.
    pub fn speed(&self) -> Fx {
        self.state.speed
    }

    /// From 0 to 1.
    pub fn health(&self) -> Fx {
        self.state.health
    }

    /// How far a landing has dropped its pelvis, in metres.
    pub fn crouch(&self) -> Fx {
        self.state.crouch_now(self.part().scene.tick_rate())
    }

    /// Whether its capsule is lowered, because it is asked to crouch or has no room to stand.
    pub fn is_crouching(&self) -> bool {
        self.state.is_crouching()
    }

    /// How far crouching has lowered the top of its head, in metres. It eases after the capsule.
    pub fn ducked(&self) -> Fx {
        self.state.head.ducked
    }

    /// Whether something has squeezed it within the last half second.
    pub fn is_crushed(&self) -> bool {
        self.state.crushed_for > 0
    }

    /// The ladder that it is on.
    pub fn ladder(&self) -> Option<Part<'s>> {
        self.part.scene.part(self.state.ladder?).ok()
    }

    /// Where its pelvis is: over its feet, on its seat, or wherever its ragdoll has it.
    pub fn pelvis(&self) -> Vec3 {
        let height = (self.state.rules.body.height - self.ducked()) * PELVIS_HEIGHT;
        let standing = self.feet() + self.up() * (height - self.crouch());
        match &self.state.doing {
            Doing::Sitting(sitter) => sitter.pelvis(self.part.scene, standing, &self.state.rules),
            _ => self.limb(PELVIS).map_or(standing, |limb| limb.pose().at),
        }
    }

    /// Where its eyes are.
    pub fn eye(&self) -> Vec3 {
        let rules = &self.state.rules;
        let over_pelvis = rules.eye_height - rules.body.height * PELVIS_HEIGHT;
        let over_pelvis = over_pelvis - over_pelvis * self.ducked() / rules.body.height;
        let upright = || self.pelvis() + self.up() * over_pelvis;
        self.limb(HEAD).map_or_else(upright, |head| head.pose().at)
    }

    /// The same for a camera. Where its feet jump up or down a step, this glides.
    pub fn smooth_eye(&self) -> Vec3 {
        let is_free = matches!(self.state.doing, Doing::Free);
        self.eye() + self.up() * self.state.head.lag * i32::from(is_free)
    }

    /// The eye's ray.
    pub fn gaze(&self) -> Aim {
        let from = self.eye();
        let aimed = self.state.controls.aim.and_then(|aim| (aim - from).normalized());
        Aim::Ray { from, direction: aimed.unwrap_or(self.state.forward()) }
    }

    /// The part that it stands on. The land is none.
    pub fn floor(&self) -> Option<Part<'s>> {
        self.part.scene.part_of(self.state.character.floor()?)
    }

    /// The seat that it sits on, or is on its way to or from.
    pub fn seat(&self) -> Option<Part<'s>> {
        let Doing::Sitting(sitter) = &self.state.doing else { return None };
        self.part.scene.part(sitter.seat).ok()
    }

    /// The prop that it carries.
    pub fn carrying(&self) -> Option<Part<'s>> {
        self.part.scene.part(self.state.load?.part).ok()
    }

    /// While it is limp, its fourteen parts: the pelvis, spine, chest and head, and then for the left side
    /// and the right the upper arm, forearm, thigh, shin and foot.
    pub fn limbs(&self) -> impl Iterator<Item = Part<'s>> + use<'s> {
        let scene = self.part.scene;
        self.limb_ids().filter_map(move |id| scene.part(id).ok())
    }

    /// While it gets up, how.
    pub fn get_up(&self) -> Option<GetUp<'s>> {
        let Doing::GettingUp(rising) = &self.state.doing else { return None };
        Some(rising.view(&self.state.rules))
    }

    pub(crate) fn velocity(&self) -> Vec3 {
        self.limb(PELVIS).map_or(self.state.character.velocity(), |pelvis| pelvis.velocity())
    }

    fn limb(&self, index: usize) -> Option<Part<'s>> {
        self.part.scene.part(self.limb_ids().nth(index)?).ok()
    }

    fn limb_ids(&self) -> impl Iterator<Item = PartId> + use<> {
        let first =
            if let Doing::Limp(limp) = &self.state.doing { Some(limp.pelvis.0) } else { None };
        first.into_iter().flat_map(|first| (first..first.saturating_add(LIMBS as u32)).map(PartId))
    }
}
