//! What game logic can do to a being.

use super::carrying::{let_go, take_up};
use super::keys::BeingSpec;
use super::knocks::knock;
use super::limp::fall_limp;
use super::ragdoll::CHEST;
use super::recovery::set_down_whole;
use super::sitting::unseat;
use super::view::{Being, Mode};
use super::{Beings, Doing, Driven, Settings, feeling_knocks, with_being};
use crate::file::{Document, Fits, Table};
use crate::rule::Change;
use crate::scene::{Controls, Error, Leap, PartId, PartKey, Recovery, Scene, depth_under};
use ninepin_dynamics::limits;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3, WideVec3, fx};
use smallvec::SmallVec;

impl Scene {
    /// Sets a being's controls. Held ones last until they are set again, and for a player until the next step.
    /// Their `action` is not used: call [`Scene::act`].
    pub fn drive(&mut self, being: impl PartKey, controls: Controls) -> Result<(), Error> {
        let part = self.being(being)?.part().id();
        let aim = controls.aim.map(|aim| aim.map(|c| c.clamp(fx!(-20000000), fx!(20000000))));
        let being = self.rule_mut::<Beings>().get_mut(part);
        being
            .into_iter()
            .for_each(|being| being.controls = Controls { aim, action: None, ..controls });
        self.send(Driven(part, controls));
        Ok(())
    }

    /// Adds to a being's velocity. The ground takes it away again as it does the being's own.
    pub fn shove(&mut self, being: impl PartKey, velocity: Vec3) -> Result<(), Error> {
        let velocity = limits::SPEED.check_length(velocity)?;
        with_being(self, being.find_in(self)?, |scene, being| knock(scene, being, velocity))
    }

    /// Changes some of a being's numbers, and leaves the rest as they are. With a new `height`, its other lengths change in
    /// proportion, and it grows only where there is room.
    ///
    /// ```
    /// use ninepin_worlds::{Match, specs::*};
    ///
    /// let mut game: Match = Match::load("part.hero.being = true")?;
    /// game.scene_mut().change_being("hero", &BeingSpec::new().run_speed(9).jump_speed(6).limp_speed(8))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn change_being(&mut self, being: impl PartKey, keys: &BeingSpec) -> Result<(), Error> {
        let (being, mut file) = (self.being(being)?, Table::default());
        file.set("being", None, Fits::<BeingSpec>::literal(keys.clone()));
        let rules = Document::read(file.to_string().as_bytes(), |file| {
            file.set_tick_rate(self.tick_rate());
            Settings::read(file.table("being")?, self.sea(), Some(&being.state.rules))
        });
        let rules = rules.map_err(Error::bad_keys)?;
        with_being(self, being.part().id(), |scene, being| {
            let body = being.character.body();
            being.character.set_def(&mut scene.physics, rules.body)?;
            scene.physics.change(body, |def| feeling_knocks(def, &rules))?;
            if !matches!(being.doing, Doing::Limp(_)) {
                scene.physics.set_layers(body, rules.body.layers)?;
            }
            being.rules = Page::new(rules);
            being.crouch_or_stand(scene, being.controls.crouch)
        })
    }

    /// Turns a being into a ragdoll if it is not one, and strikes its chest with an impulse in N·s.
    pub fn go_limp(
        &mut self,
        being: impl PartKey,
        impulse: impl Into<WideVec3>,
    ) -> Result<(), Error> {
        let part = being.find_in(self)?;
        with_being(self, part, |scene, being| match being.doing {
            Doing::Limp(_) => Ok(()),
            _ => fall_limp(scene, being, Vec3::ZERO),
        })?;
        let limbs =
            Vec::from_iter(self.being(part)?.limbs().filter_map(|it| it.body().map(|it| it.id())));
        // The chest and all above the pelvis share it, so that a hard blow does not tear the joints.
        let upper = limbs.get(1..=CHEST + 1).unwrap_or_default();
        let (impulse, mass) =
            (impulse.into(), |id| self.physics.body(id).map_or(Fx::ZERO, |it| it.mass()));
        let whole = upper.iter().fold(Fx::ZERO, |sum, &id| sum + mass(id));
        let velocity = impulse.div_up_to(whole, fx!(200));
        for (id, mass) in Vec::from_iter(upper.iter().map(|&id| (id, mass(id)))) {
            self.physics.apply_impulse(id, velocity.wide_mul(mass))?;
        }
        Ok(())
    }

    /// Sets a being down whole, at the world's `recover_at` or else where it began.
    pub fn recover(&mut self, being: impl PartKey) -> Result<(), Error> {
        with_being(self, being.find_in(self)?, |scene, being| {
            set_down_whole(scene, being, Recovery::Asked)
        })
    }

    /// Sets a being's health, from 0 to 1. With none, it is recovered in place of getting up.
    pub fn set_health(&mut self, being: impl PartKey, health: Fx) -> Result<(), Error> {
        with_being(self, being.find_in(self)?, |_, being| {
            being.health = health.clamp(Fx::ZERO, Fx::ONE);
            Ok(())
        })
    }

    /// Has a being take up a dynamic body, and carry it in front.
    pub fn grab(&mut self, being: impl PartKey, prop: impl PartKey) -> Result<(), Error> {
        let prop = prop.find_in(self)?;
        with_being(self, being.find_in(self)?, |scene, being| take_up(scene, being, prop))
    }

    /// Has a being let go of what it carries, with a velocity on top of its own.
    pub fn release(&mut self, being: impl PartKey, velocity: Vec3) -> Result<(), Error> {
        let velocity = limits::SPEED.check_length(velocity)?;
        with_being(self, being.find_in(self)?, |scene, being| {
            let Some(body) = let_go(scene, being).and_then(|part| scene.body_of(part).ok()) else {
                return Ok(());
            };
            let velocity = (being.character.velocity() + velocity).clamp_length(fx!(200));
            Ok(scene.physics.set_motion(body, velocity, Vec3::ZERO)?)
        })
    }
}

/// Moves a being at once, with its ragdoll and its load.
pub(crate) fn place_being(scene: &mut Scene, part: PartId, leap: Leap) -> Result<(), Error> {
    let view = scene.being(part)?;
    let with_it = view.limbs().chain(view.carrying()).filter_map(|it| it.body().map(|it| it.id()));
    let (with_it, is_limp) = (Vec::from_iter(with_it), view.mode() == Mode::Limp);
    let (own, feet) = (view.state.character.pose(), scene.upright(leap.to));
    scene.notify(part, Change::Jumping);
    with_being(scene, part, |scene, being| {
        let was_borne =
            being.character.floor().is_some() || matches!(being.doing, Doing::Sitting(_));
        let [pace, shoved] = [being.pace, being.shoved].map(|it| leap.turned(it));
        // What a turn has tipped out of the level is no longer its own walking.
        let up = feet.rotation * Vec3::Y;
        let momentum = leap.velocity(being.character.momentum()) + up * up.dot(pace + shoved);
        being.character.teleport(&mut scene.physics, feet, momentum.clamp_length(fx!(200)))?;
        unseat(scene, being);
        (being.pace, being.shoved) = (being.level(pace), being.level(shoved));
        if was_borne && up.dot(momentum - leap.arriving) <= being.rules.soft_landing {
            being.character.settle(&mut scene.physics)?;
        }
        if let Doing::Limp(limp) = &mut being.doing {
            limp.forget_fall();
        }
        let leap = if is_limp { leap } else { Leap { from: own, to: feet, ..leap } };
        with_it.into_iter().try_for_each(|body| leap.take(&mut scene.physics, body))
    })
}

impl Being<'_> {
    /// The pose to stand on a place: its own, or for a ragdoll, one under its pelvis and level with its lowest point.
    pub(crate) fn base(&self) -> Pose {
        let (own, pelvis, up) = (self.state.character.pose(), self.pelvis(), self.up());
        let depths = self.limbs().filter_map(|it| it.body()).map(|it| depth_under(&it, pelvis, up));
        depths.max().map_or(own, |depth| Pose { at: pelvis - up * depth, ..own })
    }
}

/// Has those who stand on a part jump with it, or be put where it has been.
pub(super) fn bring_standers(scene: &mut Scene, part: PartId, change: Change) {
    let is_on_it = |being: &Being| {
        being.floor().is_some_and(|floor| floor.id() == part && floor.being().is_none())
    };
    for id in
        SmallVec::<[_; 8]>::from_iter(scene.beings().filter(is_on_it).map(|it| it.part().id()))
    {
        match change {
            Change::Jumping => scene.notify(id, change),
            _ => {
                _ = with_being(scene, id, |scene, being| {
                    Ok(being.character.catch_up_with_floor(&mut scene.physics)?)
                })
            }
        }
    }
}
