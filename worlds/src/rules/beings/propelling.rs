//! Swimming and flying: where a being is, and what its `propel` does there.

use super::State;
use super::ragdoll::ragdoll;
use super::settings::Settings;
use super::walking::Wish;
use crate::rules::sea::{Pool, sea_current, sea_over};
use crate::scene::{PartId, Scene};
use ninepin_dynamics::Medium;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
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
    Ladder,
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
            Element::Ladder => self.climb_speed(),
        }
    }
}

/// How far over a place the water's surface is, if that is at most `above` under it. To a swimmer an `underwater` area is
/// water too.
pub(super) fn water_for(scene: &Scene, rules: &Settings, place: Vec3, above: Fx) -> Option<Fx> {
    sea_over(scene, place, above).max(pool_for(scene, rules, place).map(|pool| pool.depth))
}

/// The pool that a swimmer is in. It is sought at the knees, since the feet may be level with its bottom.
fn pool_for(scene: &Scene, rules: &Settings, feet: Vec3) -> Option<Pool> {
    let knees = rules.swims().then_some(rules.body.height / 4)?;
    scene
        .pool_at(feet + scene.up(feet) * knees)
        .map(|pool| Pool { depth: pool.depth + knees, ..pool })
}

/// Has a pool bear the limbs of a ragdoll that are in it, and slow them. Tells whether any is.
pub(super) fn float_in_pool(scene: &mut Scene, pelvis: PartId) -> bool {
    let wet = ragdoll(scene, pelvis).into_iter().flatten().filter_map(|limb| {
        let (pool, gravity) =
            (scene.pool_at(limb.centre())?, scene.physics.gravity_at(limb.centre()));
        let change =
            ((pool.flow - limb.velocity()) * DRAG - gravity) / scene.tick_rate().per_second();
        Some((limb.id(), change.wide_mul(limb.mass())))
    });
    let impulses = SmallVec::<[_; 16]>::from_iter(wet);
    impulses.iter().for_each(|&(limb, impulse)| _ = scene.physics.apply_impulse(limb, impulse));
    !impulses.is_empty()
}

/// The velocity of what a being swims or flies in. The air goes with the floor that it took off from, while it is over one.
fn flow_about(scene: &Scene, being: &State) -> Vec3 {
    let feet = being.character.pose().at;
    match being.element {
        Element::Water => {
            pool_for(scene, &being.rules, feet).map_or(sea_current(scene), |pool| pool.flow)
        }
        _ if being.character.floor_velocity() == Vec3::ZERO => Vec3::ZERO,
        _ => being.velocity_below(scene).unwrap_or_default(),
    }
}

/// Whether a being would be out of its depth in the sea at a place, and can neither swim nor fly.
pub(super) fn is_barred(scene: &Scene, rules: &Settings, feet: Vec3) -> bool {
    rules.water_speed.max(rules.flight_speed) == Fx::ZERO
        && sea_over(scene, feet, Fx::ZERO)
            .is_some_and(|depth| depth > rules.body.height.max(rules.body.wade))
}

/// `rises` is whether it asks to go up.
pub(super) fn element_of(scene: &Scene, being: &State, rises: bool) -> Element {
    let rules = &being.rules;
    if !rules.swims() && rules.flight_speed == Fx::ZERO {
        return Element::Ground;
    }
    let depth = water_for(scene, rules, being.character.pose().at, Fx::ZERO).unwrap_or_default();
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
    let feet = being.character.pose().at;
    match (being.element, water_for(scene, rules, feet, fx!(1000))) {
        (Element::Ground | Element::Ladder, _) => return,
        (Element::Water, Some(depth)) if rules.flight_speed == Fx::ZERO => {
            climb = climb.min(toward(depth, rules.draught()));
        }
        (Element::Air, Some(depth)) if !rules.swims() => {
            climb = climb.max(toward(depth, rules.body.wade).min(rules.flight_speed));
        }
        _ => {}
    }
    (medium.gravity, medium.drag, medium.max_fall) = (Fx::ZERO, DRAG, fx!(200));
    medium.flow = (being.up() * climb + flow_about(scene, being)).clamp_length(fx!(199));
}

/// Whether a being that cannot walk has swum to where it would have to.
pub(super) fn is_beached(scene: &Scene, being: &State) -> bool {
    being.element == Element::Water
        && being.rules.walk_speed.max(being.rules.flight_speed) == Fx::ZERO
        && being.character.is_grounded()
        && water_for(scene, &being.rules, being.character.pose().at, Fx::ZERO).unwrap_or_default()
            < being.rules.draught()
}

impl State {
    /// That of the floor under it, if there is one within 100 m.
    pub(super) fn velocity_below(&self, scene: &Scene) -> Option<Vec3> {
        let feet = self.character.pose().at;
        scene
            .floor_under(feet + self.up() * self.rules.body.step_up, fx!(100))
            .map(|floor| floor.velocity_at(feet))
    }

    pub fn up(&self) -> Vec3 {
        self.character.up()
    }

    /// A vector without its part along the being's up.
    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up() * self.up().dot(vector)
    }
}
