//! What a part is beyond its solid: a being, a car, a seat, an area, a gate, a creature, or a thing that moves by rule.
//!
//! Roles may name other parts, so they are read once all of a file's parts exist.

use super::file::{Entry, Loader};
use super::{Names, PartId};
use crate::beings::Rules;
use crate::file::{Fields, FileError, Value};
use crate::motion::Motion;
use crate::seats::Seat;
use crate::{Error, Scene, areas, cars, domains, gates, gravity, orbits, roaming, seats, softs};
use ninepin_dynamics::{BodyKind, GravityZone};
use ninepin_fixed::Fx;
use ninepin_fixed::state::Page;
use serde::{Deserialize, Serialize};

const KEYS: &[&str] = &["being", "motion", "seat", "area", "gate", "car", "gravity", "roam"];
pub(super) const ALL_KEYS: [&[&str]; 4] =
    [KEYS, orbits::PART_KEYS, domains::PART_KEYS, softs::PART_KEYS];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Roles {
    being: Option<Page<Rules>>,
    motion: Option<Motion>,
    seat: Option<Page<Seat>>,
    area: Option<Page<areas::Rules>>,
    gate: Option<Page<gates::Rules>>,
    #[serde(default)]
    car: Option<cars::Start>,
    #[serde(default)]
    gravity: Option<GravityZone>,
    #[serde(default)]
    orbit: orbits::Roles,
    #[serde(default)]
    pub domain: domains::Roles,
    #[serde(default)]
    roam: Option<Page<roaming::Rules>>,
    #[serde(default)]
    soft: Option<Page<softs::Design>>,
}

impl<'a> Loader<'a, '_, '_> {
    /// `family` is the entries that it was built with, in name order.
    pub(super) fn roles(
        &mut self,
        entry: &Entry<'a>,
        family: &[Entry<'a>],
        scene: &Scene,
    ) -> Result<Option<Page<Roles>>, FileError> {
        let (part, frame) = (&entry.fields, entry.frame);
        if ALL_KEYS.iter().flat_map(|keys| *keys).all(|key| part.get(key).is_none()) {
            return Ok(None);
        }
        if let Some(being) =
            part.get("being").filter(|it| frame.scale != Fx::ONE && it.flag() != Ok(false))
        {
            return Err(being
                .error("it cannot be scaled")
                .with_help("give it a `height`")
                .mendable());
        }
        let names = Names::within(scene, entry, family);
        let table = |key| part.get(key).map(|_| part.table(key)).transpose();
        let can_rock = super::body::kind_of(part)?.is_none_or(|kind| kind != BodyKind::Dynamic)
            && part.get("motion").or(part.get("roam")).is_none();
        let being = part.optional("being", |value| match value.flag() {
            Ok(is_one) => Ok(is_one.then(|| scene.state.setting.beings.clone())),
            Err(_) => Rules::read(&part.table("being")?.over(&self.beings), scene.sea())
                .map(|it| Some(Page::new(it))),
        });
        let motion = part.optional("motion", |value| match value.text() {
            Ok(_) => scene.read_motion_name(value),
            Err(_) => Motion::read(&part.table("motion")?, [entry.outer_scale, frame.scale], names),
        });
        let seat = part.get("seat").map(|_| seats::read(part, frame.scale, can_rock));
        let area = table("area")?.map(|it| areas::read(&it, frame.scale, names));
        let gate = table("gate")?.map(|it| gates::read(&it, self.pane(&it, entry, names)?, names));
        Ok(Some(Page::new(Roles {
            being: being?.flatten(),
            motion: motion?,
            roam: part
                .optional("roam", |_| roaming::Rules::read(part, frame.scale, names))?
                .map(Page::new),
            soft: softs::Design::read(part, frame.scale, names)?.map(Page::new),
            seat: seat.transpose()?.map(Page::new),
            area: area.transpose()?.map(Page::new),
            gate: gate.transpose()?.map(Page::new),
            car: cars::read_start(part, scene)?,
            gravity: table("gravity")?.map(|it| gravity::read(&it, frame.scale)).transpose()?,
            orbit: orbits::Roles::read(part, names)?,
            domain: domains::Roles::read(part, frame.scale, names)?,
        })))
    }

    /// What `across` names, or else the gate's own part.
    fn pane(
        &mut self,
        gate: &Fields,
        own: &Entry<'a>,
        names: Names<'_, 'a>,
    ) -> Result<gates::Pane, FileError> {
        let part = gate.optional("across", |value| names.read(value))?;
        let name = gate.optional("across", Value::text)?;
        let Some(pane) = name.map_or(Some(own), |name| Some(names.entry(name)?.1)) else {
            return Ok(gates::Pane { part, scale: Fx::ONE, bounds: None });
        };
        let scale = pane.frame.scale;
        Ok(gates::Pane { part, scale, bounds: self.solids.outline(&pane.fields, scale)? })
    }
}

impl Roles {
    /// Those of a design's part, for a copy whose root is `first`.
    pub(super) fn of_family(&self, first: PartId) -> Roles {
        let mut roles = self.clone();
        let in_area = roles.area.iter_mut().flat_map(|it| it.write().parts());
        in_area
            .chain(roles.gate.iter_mut().flat_map(|it| it.write().parts()))
            .chain(roles.orbit.parts())
            .chain(roles.domain.parts())
            .chain(roles.motion.iter_mut().filter_map(Motion::parts))
            .chain(
                roles
                    .roam
                    .iter_mut()
                    .filter(|it| it.leader.is_some())
                    .flat_map(|it| &mut it.write().leader),
            )
            .chain(roles.soft.iter_mut().flat_map(|it| it.write().parts()))
            .for_each(|id| id.settle(first));
        roles
    }
}

impl Scene {
    pub(super) fn take_roles(&mut self, part: PartId, roles: &Roles) -> Result<(), Error> {
        let Roles { being, motion, seat, area, gate, car, gravity, orbit, domain, roam, soft } =
            roles.clone();
        gravity.map_or(Ok(()), |zone| self.set_gravity_zone(part, Some(zone)))?;
        being.map_or(Ok(()), |rules| self.give_life(part, rules))?;
        motion.map_or(Ok(()), |motion| self.start_motion(part, &motion))?;
        roam.map_or(Ok(()), |rules| self.start_roaming(part, rules))?;
        soft.map_or(Ok(()), |design| self.make_soft(part, design))?;
        seat.into_iter().for_each(|seat| self.state.seats.all.insert(part.0, seat));
        area.into_iter().for_each(|rules| self.add_area(part, rules));
        gate.into_iter().for_each(|rules| self.add_gate(part, rules));
        orbit.give_to(part, self);
        domain.give_to(part, self);
        car.map_or(Ok(()), |start| self.make_car(part, start))
    }

    /// Ends those of a part that is about to be removed, and its place in others'.
    pub(super) fn end_roles(&mut self, part: PartId) {
        self.leave_areas(part);
        self.forget_being(part);
        self.forget_gate(part);
        self.end_roaming(part);
        self.forget_soft(part);
        self.state.motions.forget(part);
        self.state.cars.remove(part.0);
        self.state.orbits.forget(part);
        if self.state.zones.get(part.0).is_some() {
            self.set_gravity_zone(part, None).ok();
        }
        self.state.seats.all.remove(part.0);
        self.state.seats.rocked.remove(part.0);
    }
}
