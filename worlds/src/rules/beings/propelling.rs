//! Swimming and flying: where a being is, and what its `propel` does there.

use super::State;
use super::settings::Settings;
use super::walking::Wish;
use crate::rules::sea::sea_over;
use crate::scene::Scene;
use ninepin_dynamics::Medium;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A being swims with this share of its height under water, and is on its feet again with a tenth less.
const AFLOAT: Fx = fx!(0.7);
/// The rate at which water or wings bring it to the climb that it asks for.
const DRAG: Fx = fx!(6);

/// What bears a being up, and so which of its speeds it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Element {
    /// Or nothing: it has jumped, or it falls.
    #[default]
    Ground,
    Water,
    Air,
}

impl Settings {
    pub(super) fn swims(&self) -> bool {
        self.water_speed > Fx::ZERO
    }

    /// How much water is over a swimmer's feet at the surface.
    pub(super) fn draught(&self) -> Fx {
        self.body.height * AFLOAT
    }

    pub(super) fn speed_in(&self, element: Element, runs: bool) -> Fx {
        match element {
            Element::Ground if runs => self.run_speed,
            Element::Ground => self.walk_speed,
            Element::Water => self.water_speed,
            Element::Air => self.flight_speed,
        }
    }
}

/// `rises` is whether it asks to go up.
pub(super) fn element_of(scene: &Scene, being: &State, rises: bool) -> Element {
    let rules = &being.rules;
    if !rules.swims() && rules.flight_speed == Fx::ZERO {
        return Element::Ground;
    }
    let depth = sea_over(scene, being.character.pose().at, Fx::ZERO).unwrap_or_default();
    let slack = rules.body.height / 10 * i32::from(being.element == Element::Water);
    match () {
        _ if rules.swims() && depth > rules.draught() - slack => Element::Water,
        _ if rules.flight_speed > Fx::ZERO && (rises || !being.character.is_grounded()) => {
            Element::Air
        }
        _ => Element::Ground,
    }
}

/// Has a swimmer's or a flier's medium bear it up, and keep it out of the other if it has no speed there.
pub(super) fn bear_up(scene: &Scene, being: &State, wish: &Wish, medium: &mut Medium) {
    let (rules, mut climb) = (&being.rules, wish.climb);
    // At this rate it comes to a surface as fast as it can without passing it.
    let toward = |depth: Fx, wanted: Fx| (depth - wanted).clamp(fx!(-1000), fx!(1000)) * DRAG / 4;
    match (being.element, sea_over(scene, being.character.pose().at, fx!(1000))) {
        (Element::Ground, _) => return,
        (Element::Water, Some(depth)) if rules.flight_speed == Fx::ZERO => {
            climb = climb.min(toward(depth, rules.draught()));
        }
        (Element::Air, Some(depth)) if !rules.swims() => {
            climb = climb.max(toward(depth, rules.body.wade).min(rules.flight_speed));
        }
        _ => {}
    }
    (medium.gravity, medium.drag, medium.max_fall) = (Fx::ZERO, DRAG, fx!(200));
    medium.flow = being.up() * climb.clamp(fx!(-199), fx!(199));
}

/// Whether a being that cannot walk has swum to where it would have to.
pub(super) fn is_beached(scene: &Scene, being: &State) -> bool {
    being.element == Element::Water
        && being.rules.walk_speed.max(being.rules.flight_speed) == Fx::ZERO
        && being.character.is_grounded()
        && sea_over(scene, being.character.pose().at, Fx::ZERO).unwrap_or_default()
            < being.rules.draught()
}

impl State {
    pub fn up(&self) -> Vec3 {
        self.character.up()
    }

    /// A vector without its part along the being's up.
    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up() * self.up().dot(vector)
    }
}
