//! Parts with a gravity of their own.

pub(crate) mod keys;

use crate::file::{FileError, KeyInfo, Keys};
use crate::rule::{Change, Rule};
use crate::scene::{Error, PartId, PartKey, Reader, Scene};
use keys::{GravitySpec, OfPart};
use ninepin_dynamics::GravityZone;
use ninepin_fixed::state::PagedMap;
use ninepin_fixed::{Fx, Vec3, fx};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// The rule of gravity fields.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gravity {
    /// Each in its part's frame.
    zones: PagedMap<GravityZone, PartId>,
}

fn read_zone(keys: &Keys<GravitySpec>, scale: Fx) -> Result<GravityZone, FileError> {
    let scaled = |length: Fx| length.wide_mul(scale).div_up_to(Fx::ONE, fx!(2000000000));
    if let Some(along) = keys.along().optional()? {
        keys.check_only("along")?;
        return Ok(GravityZone::along(along, Vec3::ZERO, scaled(keys.reach().get()?)));
    }
    let zone =
        GravityZone::toward(Vec3::ZERO, keys.strength().get()?, scaled(keys.radius().get()?));
    Ok(zone.reach(keys.reach().optional()?.map_or(Fx::MAX, scaled)))
}

impl Scene {
    /// Gives a part a gravity of its own, which is in its frame and goes with it, or with `None` takes that away.
    /// Parts' zones take the place of any that were set on [the physics world](Scene::physics_mut).
    pub fn set_gravity_zone(
        &mut self,
        part: impl PartKey,
        zone: Option<GravityZone>,
    ) -> Result<(), Error> {
        self.require::<Gravity>()?;
        let (id, before) = (self.part(part)?.id(), self.rule::<Gravity>().zones.clone());
        match zone {
            Some(zone) => self.rule_mut::<Gravity>().zones.insert(id.0, zone),
            None => _ = self.rule_mut::<Gravity>().zones.remove(id.0),
        }
        place_zones(self).inspect_err(|_| self.rule_mut::<Gravity>().zones = before)
    }
}

fn place_zones(scene: &mut Scene) -> Result<(), Error> {
    let place =
        |(id, zone): (u32, &GravityZone)| Some(zone.placed(scene.part(PartId(id)).ok()?.pose()));
    let zones = Vec::from_iter(scene.rule::<Gravity>().zones.iter().filter_map(place));
    match scene.tick() {
        0 => Ok(scene.physics.lay_out_gravity_zones(&zones)?),
        _ => Ok(scene.physics.set_gravity_zones(&zones)?),
    }
}

impl Rule for Gravity {
    type Role = GravityZone;
    type Effect = ();

    const NAME: &'static str = "gravity";
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;

    fn read_role(_: &Scene, reader: &mut Reader) -> Result<Option<GravityZone>, FileError> {
        read_zone(
            &GravitySpec::read(OfPart::of(&reader.fields).gravity().table()?)?,
            reader.scale(),
        )
        .map(Some)
    }

    fn give(scene: &mut Scene, part: PartId, role: &GravityZone) -> Result<(), Error> {
        scene.set_gravity_zone(part, Some(*role))
    }

    fn before_physics(scene: &mut Scene) {
        if !scene.rule::<Gravity>().zones.is_empty() {
            place_zones(scene).ok();
        }
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        if change == Change::Removing && scene.rule::<Gravity>().zones.get(part.0).is_some() {
            scene.set_gravity_zone(part, None).ok();
        }
    }
}
