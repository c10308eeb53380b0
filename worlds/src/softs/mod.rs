//! Parts that are ropes, cloths or soft solids.

mod file;

pub(crate) use file::{PART_KEYS, count};

use crate::{Error, Named, Part, PartId, Scene};
use ninepin_dynamics::{Soft, SoftDef, SoftId};
use ninepin_fixed::state::{Page, PagedMap};
use ninepin_fixed::track::{Form, Thing, Tracker};
use ninepin_fixed::{Fx, Pose};
use serde::{Deserialize, Serialize};
use std::ops::Range;

pub(crate) type Softs = PagedMap<Made, PartId>;

/// In the part's frame.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Design {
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
    pub fn parts(&mut self) -> impl Iterator<Item = &mut PartId> {
        self.holds.iter_mut().flat_map(|it| &mut it.1)
    }
}

impl<'s> Part<'s> {
    /// Its rope, its cloth or its soft solid. Its own pose stays where that was made.
    pub fn soft(&self) -> Option<Soft<'s>> {
        self.scene.physics.soft(self.scene.state.softs.get(self.id().0)?.soft).ok()
    }
}

impl Scene {
    pub(crate) fn make_soft(&mut self, id: PartId, design: Page<Design>) -> Result<(), Error> {
        let soft = self.add_soft_for(id, &design)?;
        let keys = self.state.parts.set_ids_aside(design.def.points().len() as u32);
        self.state.softs.insert(id.0, Made { design, soft, keys });
        Ok(())
    }

    fn add_soft_for(&mut self, id: PartId, design: &Design) -> Result<SoftId, Error> {
        let mut def = design.def.clone().pose(self.part(id)?.pose()).realm(self.realm_around(id));
        for &(particle, to) in &design.holds {
            // What it was attached to may have been removed since it was first made.
            let Ok(holder) = self.part(to.unwrap_or(id)) else { continue };
            def = match (holder.carrier().body(), to) {
                (Some(body), _) => def.attach(particle as usize, body.id()),
                (None, None) => def.pin(particle as usize),
                (None, Some(_)) => return Err(Error::NoSolid(holder.name().into())),
            };
        }
        Ok(self.physics.add_soft(def)?)
    }

    /// Makes a part's soft body afresh, where the part now is.
    pub(crate) fn remake_soft(&mut self, id: PartId) {
        let Some(made) = self.state.softs.get(id.0).cloned() else { return };
        if let Ok(soft) = self.add_soft_for(id, &made.design) {
            self.physics.remove_soft(made.soft).ok();
            self.state.softs.insert(id.0, Made { soft, ..made });
        }
    }

    pub(crate) fn forget_soft(&mut self, id: PartId) {
        self.state
            .softs
            .remove(id.0)
            .into_iter()
            .for_each(|made| _ = self.physics.remove_soft(made.soft));
    }

    /// The parts that have soft bodies, each with its own.
    pub fn softs(&self) -> impl Iterator<Item = (Part<'_>, Soft<'_>)> {
        self.state.softs.iter().filter_map(|(id, made)| {
            self.part(PartId(id)).ok().zip(self.physics.soft(made.soft).ok())
        })
    }

    pub(crate) fn name_soft(&self, soft: SoftId) -> Option<Named> {
        self.softs().find(|it| it.1.id() == soft).map(|it| it.0.named())
    }

    pub(crate) fn blow_on_softs(&mut self) {
        if self.physics.softs().next().is_some() {
            self.physics.set_wind(self.wind()).ok();
        }
    }

    /// A track has only poses, so it has each particle as a bead.
    pub(crate) fn track_softs(&self, since: Option<&Softs>, tracker: &mut dyn Tracker) {
        let is_gone = |(id, made): &(u32, &Made)| {
            self.state.softs.get(*id).is_none_or(|now| now.keys != made.keys)
        };
        for (_, made) in since.into_iter().flat_map(|it| it.iter()).filter(is_gone) {
            made.keys.clone().take(1 << 14).for_each(|key| tracker.remove(key));
        }
        for (id, made) in self.state.softs.iter() {
            let Some((part, soft)) =
                self.part(PartId(id)).ok().zip(self.physics.soft(made.soft).ok())
            else {
                continue;
            };
            let points = made.design.def.points();
            let spacing = points.first_chunk().map_or(Fx::ZERO, |&[a, b]| (b - a).length());
            let bead = Form::Sphere { radius: soft.radius().max(spacing / 3) };
            for ((k, key), particle) in (0..).zip(made.keys.clone()).zip(soft.particles()) {
                let name = format!("{}/{k}", part.name());
                let mut thing = Thing::new(&name, Pose::at(particle.at));
                thing.figure = Some(&bead);
                thing.is_asleep = soft.is_asleep();
                tracker.put(key, thing);
            }
        }
    }
}
