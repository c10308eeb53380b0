//! Parts with a gravity of their own, and which way is up for a being.

use crate::beings::upright;
use crate::file::{Fields, FileError, Unit, Value};
use crate::{Error, PartId, Scene};
use ninepin_dynamics::{GravityZone, limits};
use ninepin_fixed::state::PagedMap;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, fx};

/// Each in its part's frame.
pub(crate) type Zones = PagedMap<GravityZone, PartId>;

/// A weaker pull than this, in m/s², turns nobody.
const FAINT: Fx = fx!(0.001);

/// A part's `gravity`.
pub(crate) fn read(fields: &Fields, scale: Fx) -> Result<GravityZone, FileError> {
    let length = |it: &Value| {
        let scaled = it.within(Unit::Length, &limits::DISTANCE)?.wide_mul(scale);
        Ok(scaled.div_up_to(Fx::ONE, fx!(2000000000)))
    };
    if let Some(along) = fields.get("along") {
        fields.check_keys(&[&["along", "reach"]])?;
        let gravity = limits::GRAVITY.check_length(along.vector(Unit::Acceleration)?);
        let gravity = gravity.map_err(|error| along.error(error))?;
        return Ok(GravityZone::along(gravity, Vec3::ZERO, length(&fields.require("reach")?)?));
    }
    fields.check_keys(&[&["along", "strength", "radius", "reach"]])?;
    let strength = |it: &Value| it.between(Unit::Acceleration, fx!(-1000), fx!(1000));
    let (strength, radius) =
        (fields.or("strength", fx!(9.81), strength)?, length(&fields.require("radius")?)?);
    Ok(GravityZone::toward(Vec3::ZERO, strength, radius).reach(fields.or(
        "reach",
        Fx::MAX,
        length,
    )?))
}

impl Scene {
    /// Gives a part a gravity of its own, which is in its frame and goes with it, or with `None` takes that away.
    /// Parts' zones take the place of any that were set on [the physics world](Scene::physics_mut).
    pub fn set_gravity_zone(
        &mut self,
        part: impl crate::PartKey,
        zone: Option<GravityZone>,
    ) -> Result<(), Error> {
        let (id, before) = (self.part(part)?.id(), self.state.zones.clone());
        match zone {
            Some(zone) => self.state.zones.insert(id.0, zone),
            None => _ = self.state.zones.remove(id.0),
        }
        self.place_zones().inspect_err(|_| self.state.zones = before)
    }

    pub(crate) fn move_zones(&mut self) {
        if !self.state.zones.is_empty() {
            self.place_zones().ok();
        }
    }

    fn place_zones(&mut self) -> Result<(), Error> {
        let place =
            |(id, zone): (u32, &GravityZone)| Some(zone.placed(self.part(PartId(id)).ok()?.pose()));
        let zones = Vec::from_iter(self.state.zones.iter().filter_map(place));
        match self.state.tick {
            0 => Ok(self.physics.lay_out_gravity_zones(&zones)?),
            _ => Ok(self.physics.set_gravity_zones(&zones)?),
        }
    }

    /// Which way is up for a being at a place, and how fast it falls. Outside the zones up is +y, and where
    /// they cancel it stays as it was.
    pub(crate) fn up_at(&self, place: Vec3, was: Vec3) -> (Vec3, Fx) {
        match self.physics.zone_gravity_at(place) {
            None => (Vec3::Y, -self.physics.gravity().y),
            Some(gravity) if gravity.length() < FAINT => (was, Fx::ZERO),
            Some(gravity) => ((-gravity).normalized().unwrap_or(was), gravity.length()),
        }
    }

    /// A pose that is turned only about the up of its place.
    pub(crate) fn upright(&self, pose: Pose) -> Pose {
        let (up, _) = self.up_at(pose.at, pose.rotation * Vec3::Y);
        if up == Vec3::Y {
            return upright(pose);
        }
        let across = up.cross(pose.rotation * Vec3::Z);
        let across =
            if across.length_bound() > fx!(0.001) { across } else { pose.rotation * Vec3::X };
        Pose::new(pose.at, Quat::from_axes(across, up).unwrap_or(pose.rotation))
    }
}
