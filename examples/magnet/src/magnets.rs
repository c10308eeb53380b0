//! Magnets: parts that pull the bodies which are tagged `iron`, while they are switched on.

use ninepin::file::KeyInfo;
use ninepin::file::kinds::{Acceleration, Distance, Flag, Name};
use ninepin::physics::{Aabb, Line, LineKind, Shape};
use ninepin::prelude::*;
use ninepin::rulebook::{Actor, Change, Reader, Subject, Test, Traced};
use ninepin::specs::{ActionSpec, PartSpec};
use ninepin::state::PagedMap;
use ninepin::{Rule, keys};
use serde::{Deserialize, Serialize};

keys! {
    /// A magnet.
    pub struct MagnetSpec {
        /// How far it pulls. It scales with the part.
        reach: Distance,
        /// The pull at its middle, which falls to nothing at its reach.
        strength: Acceleration[0, 1000] = fx!(60),
        /// Whether it starts switched on.
        on: Flag = true,
    }
}

keys! {
    /// The key that makes a part a magnet.
    pub trait MagnetKeys for PartSpec, read by OfPart {
        /// Makes it pull iron.
        magnet: MagnetSpec,
    }
}

keys! {
    /// The effect of an action on a magnet.
    pub trait MagnetEffects for ActionSpec, read by OfAction {
        /// Switches a magnet on or off.
        switch: Name,
    }
}

/// One part's magnet.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Magnet {
    /// In metres.
    pub reach: Fx,
    /// In m/s².
    pub strength: Fx,
    /// Whether it pulls.
    pub is_on: bool,
}

/// The rule, which is its own state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Magnets {
    /// By part.
    pub all: PagedMap<Magnet, PartId>,
}

/// The rule's one event.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename = "switched")]
pub struct Switched {
    /// The magnet.
    pub part: Named,
    /// Whether it is now on.
    pub on: bool,
}

impl Rule for Magnets {
    type Role = Magnet;
    /// The magnet to switch.
    type Effect = PartId;

    const NAME: &'static str = "magnets";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const TESTS: &'static [(&'static str, Subject)] = &[("magnetic", Subject::Part)];

    fn read_role(_: &Scene, reader: &mut Reader) -> Result<Option<Magnet>, FileError> {
        let keys = MagnetSpec::read(OfPart::of(&reader.fields).magnet().table()?)?;
        let reach = keys.reach().get()? * reader.scale();
        Ok(Some(Magnet { reach, strength: keys.strength().get()?, is_on: keys.on().get()? }))
    }

    fn give(scene: &mut Scene, part: PartId, magnet: &Magnet) -> Result<(), Error> {
        scene.rule_mut::<Magnets>().all.insert(part.into(), *magnet);
        Ok(())
    }

    fn read_effects(scene: &Scene, reader: &mut Reader) -> Result<Vec<PartId>, FileError> {
        let name = OfAction::of(&reader.fields).switch().get()?;
        let part = reader.part(scene, &name)?;
        magnet_of(scene, part)
            .map(|_| vec![part])
            .ok_or_else(|| name.error("this part has no `magnet`"))
    }

    fn take_effect(scene: &mut Scene, &part: &PartId, _: &Actor) -> Result<(), Error> {
        let named = scene.part(part)?.named();
        if let Some(magnet) = scene.rule_mut::<Magnets>().all.get_mut(part.into()) {
            magnet.is_on = !magnet.is_on;
            let on = magnet.is_on;
            scene.emit(Switched { part: named, on });
        }
        Ok(())
    }

    /// At a distance d, a body of mass m is pulled with m × strength × (1 − d / reach).
    fn before_physics(scene: &mut Scene) {
        let mut pulls = Vec::new();
        for (at, magnet) in switched_on(scene) {
            let near =
                scene.physics().dynamic_bodies_near(Aabb::around(at, Vec3::splat(magnet.reach)));
            let iron =
                near.filter_map(|body| scene.part_of(body)).filter(|part| part.has_tag("iron"));
            for body in iron.filter_map(|part| part.body()) {
                let offset = at - body.centre();
                if let Some(way) = offset.normalized().filter(|_| offset.length() < magnet.reach) {
                    let pull = magnet.strength * (Fx::ONE - offset.length() / magnet.reach);
                    pulls.push((body.id(), (way * pull).wide_mul(body.mass())));
                }
            }
        }
        for (body, force) in pulls {
            scene.physics_mut().apply_force(body, force).ok();
        }
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if change == Change::Removing {
            scene.rule_mut::<Magnets>().all.remove(part.into());
        }
    }

    fn holds(scene: &Scene, test: &Test, _: Option<Part>) -> bool {
        test.word == "magnetic"
            && test.part.and_then(|part| magnet_of(scene, part)).is_some_and(|it| it.is_on)
    }

    fn outline(scene: &Scene, draw: &mut dyn FnMut(Line)) {
        for (at, magnet) in switched_on(scene) {
            if let Ok(field) = Shape::sphere(magnet.reach) {
                field
                    .outline(Pose::at(at), None, &mut |ends| draw(Line::new(ends, LineKind::Area)));
            }
        }
    }

    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        Some(("magnet", Traced::of(magnet_of(part.scene(), part.id())?.is_on)))
    }
}

fn magnet_of(scene: &Scene, part: PartId) -> Option<&Magnet> {
    scene.rule::<Magnets>().all.get(part.into())
}

/// Each with where it is.
fn switched_on(scene: &Scene) -> impl Iterator<Item = (Vec3, &Magnet)> {
    let all = scene.rule::<Magnets>().all.iter().filter(|(_, magnet)| magnet.is_on);
    all.filter_map(|(part, magnet)| Some((scene.part(PartId::from(part)).ok()?.pose().at, magnet)))
}
