//! Parts that are ropes, cloths or soft solids.

mod file;
pub(crate) mod keys;
mod rule;

use crate::scene::{Error, Named, Part, PartId, Scene};
use ninepin_dynamics::{Soft, SoftDef, SoftId};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::track::Tracker;
use ninepin_fixed::{Fx, Pose};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use std::ops::Range;

/// The rule of ropes, cloths and soft solids.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Softs {
    all: PagedMap<Made, PartId>,
}

/// A part's soft body as it is made, in the part's frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    def: SoftDef,
    /// Each particle with the part that holds it. With none, that is the part's own parent, or the world.
    holds: Vec<(u32, Option<PartId>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Made {
    design: Page<Design>,
    soft: SoftId,
    /// Ids that no part has, by which a track knows its particles.
    keys: Range<u32>,
}

impl Design {
    /// The parts that it names.
    fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.holds.iter_mut().flat_map(|it| &mut it.1)
    }
}

impl<'s> Part<'s> {
    /// Its rope, its cloth or its soft solid. Its own pose stays where that was made.
    pub fn soft(&self) -> Option<Soft<'s>> {
        self.scene.physics.soft(self.scene.rule::<Softs>().all.get(self.id().0)?.soft).ok()
    }
}

impl Scene {
    /// The parts that have soft bodies, each with its own.
    pub fn softs(&self) -> impl Iterator<Item = (Part<'_>, Soft<'_>)> {
        self.rule::<Softs>().all.iter().filter_map(|(id, made)| {
            self.part(PartId(id)).ok().zip(self.physics.soft(made.soft).ok())
        })
    }
}

fn add_soft_for(scene: &mut Scene, id: PartId, design: &Design) -> Result<SoftId, Error> {
    let mut def = design.def.clone().pose(scene.part(id)?.pose()).realm(scene.realm_around(id));
    for &(particle, to) in &design.holds {
        // What it was attached to may have been removed since it was first made.
        let Ok(holder) = scene.part(to.unwrap_or(id)) else { continue };
        def = match (holder.carrier().body(), to) {
            (Some(body), _) => def.attach(particle as usize, body.id()),
            (None, None) => def.pin(particle as usize),
            (None, Some(_)) => return Err(Error::NoSolid(holder.name().into())),
        };
    }
    Ok(scene.physics.add_soft(def)?)
}

/// Makes a part's soft body afresh, where the part now is.
pub(crate) fn remake_soft(scene: &mut Scene, id: PartId) {
    let Some(made) = scene.rule::<Softs>().all.get(id.0).cloned() else { return };
    if let Ok(soft) = add_soft_for(scene, id, &made.design) {
        scene.physics.remove_soft(made.soft).ok();
        scene.rule_mut::<Softs>().all.insert(id.0, Made { soft, ..made });
    }
}

pub(crate) fn forget_soft(scene: &mut Scene, id: PartId) {
    if let Some(soft) = scene.rule::<Softs>().all.get(id.0).map(|made| made.soft) {
        scene.rule_mut::<Softs>().all.remove(id.0);
        scene.physics.remove_soft(soft).ok();
    }
}

pub(crate) fn name_soft(scene: &Scene, soft: SoftId) -> Option<Named> {
    scene.softs().find(|it| it.1.id() == soft).map(|it| it.0.named())
}

/// A track has only poses, so it has each particle as a bead.
pub(crate) fn track_softs(scene: &Scene, since: Option<&Softs>, tracker: &mut dyn Tracker) {
    let is_gone = |(id, made): &(u32, &Made)| {
        scene.rule::<Softs>().all.get(*id).is_none_or(|now| now.keys != made.keys)
    };
    for (_, made) in since.into_iter().flat_map(|it| it.all.iter()).filter(is_gone) {
        made.keys.clone().take(1 << 14).for_each(|key| tracker.remove(key));
    }
    for (id, made) in scene.rule::<Softs>().all.iter() {
        let Some((part, soft)) =
            scene.part(PartId(id)).ok().zip(scene.physics.soft(made.soft).ok())
        else {
            continue;
        };
        let points = made.design.def.points();
        let spacing = points.first_chunk().map_or(Fx::ZERO, |&[a, b]| (b - a).length());
        let bead = ninepin_fixed::track::Form::Sphere { radius: soft.radius().max(spacing / 3) };
        for ((k, key), particle) in (0..).zip(made.keys.clone()).zip(soft.particles()) {
            let name = format!("{}/{k}", part.name());
            let mut thing = ninepin_fixed::track::Thing::new(&name, Pose::at(particle.at));
            thing.figure = Some(&bead);
            thing.is_asleep = soft.is_asleep();
            tracker.put(key, thing);
        }
    }
}
