//! What air and water do to particles, once in a tick.

use super::fabric::{Fabric, Kind, as_number};
use super::step::MOST_SPEED;
use super::{Particle, Record, Rest, Softs};
use crate::World;
use crate::water::{LEVEL_STEP, MOST_STIFFNESS, Waters};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// Half of the air's density, times the drag coefficient of a flat plate.
const PRESSURE: Fx = fx!(0.72);
/// Along a cloth, the air drags by this share of what it does across it.
const SKIN: Fx = fx!(0.1);

/// `faces` has one for each particle of a cloth, to take its normal from.
pub(super) fn blow(
    fabric: &Fabric,
    faces: &[Option<[u16; 3]>],
    particles: &mut [Particle],
    wind: Vec3,
    rate: i32,
) {
    let drag = (fabric.drag / rate).min(Fx::ONE);
    if fabric.kind != Kind::Cloth {
        return particles.iter_mut().for_each(|it| it.velocity -= it.velocity * drag);
    }
    let catch = Wide::from(fabric.measure * PRESSURE / rate).div_up_to(fabric.mass, fx!(1000));
    // A face keeps nearly its area at rest, which spares a square root.
    let cells = as_number(particles.len() + 1) - as_number(particles.len()).sqrt() * 2;
    let per_area = Wide::from(cells).div_up_to(fabric.measure.max(Fx::ULP), fx!(100000));
    for (k, face) in faces.iter().enumerate() {
        let air = wind - particles[k].velocity;
        let across = (catch * air.length_bound()).min(fx!(0.9));
        let mut gain = air * (drag + across * SKIN).min(Fx::ONE);
        if let Some([a, b, c]) = face.map(|face| face.map(|it| particles[usize::from(it)].at)) {
            let normal = (b - a).cross(c - a) * per_area;
            let normal = if normal.wide_dot(normal) > fx!(1.2).into() {
                normal.normalized().unwrap_or_default()
            } else {
                normal
            };
            gain += normal * (normal.dot(air - gain) * across);
        }
        particles[k].velocity += gain;
    }
}

/// A soft body as water has left it.
#[derive(Debug)]
pub(crate) struct Soaked(u32, Record);

impl Softs {
    pub fn take_back(&mut self, Soaked(id, record): Soaked) {
        self.all.insert(id, record);
    }
}

impl World {
    pub(crate) fn soaked_softs(&self, waters: Waters) -> Vec<Soaked> {
        let soaked = |record: &Record| match &record.rest {
            None => self.soak(record, waters),
            Some(rest) => {
                let level = waters(rest.bounds.centre()).map_or(Fx::MIN, |it| it.level);
                let spare = record.fabric.spacing / 2;
                let level = level.clamp(rest.bounds.min.y - spare, rest.bounds.max.y + spare);
                match rest.level.map(|known| (level - known).abs() > LEVEL_STEP) {
                    Some(false) => None,
                    Some(true) => {
                        let woken = Record { rest: None, still_ticks: 0, ..record.clone() };
                        self.soak(&woken, waters).or(Some(woken))
                    }
                    None => Some(Record {
                        rest: Some(Rest { level: Some(level), ..rest.clone() }),
                        ..record.clone()
                    }),
                }
            }
        };
        self.state
            .softs
            .all
            .iter()
            .filter_map(|(id, record)| Some(Soaked(id, soaked(record)?)))
            .collect()
    }

    /// Each particle stands for a layer as thick as they are apart.
    fn soak(&self, record: &Record, waters: Waters) -> Option<Record> {
        let (bounds, fabric) = (record.bounds(), &record.fabric);
        let (lowest, thickness) = (Vec3 { y: bounds.min.y, ..bounds.centre() }, fabric.spacing);
        let water = waters(lowest)
            .filter(|it| lowest.y - it.level < bounds.size().length_bound() / 4 + thickness)?;
        let (gravity, mut record) = (self.state.gravity_at(lowest), record.clone());
        let most = Wide::from(thickness * MOST_STIFFNESS)
            .div_up_to(gravity.length().max(Fx::ULP), fx!(1000));
        let buoyancy = fabric.buoyancy(water.density).min(most.max(fx!(1.5)));
        for it in record.particles.write() {
            let Some(water) = waters(it.at).filter(|water| it.at.y - water.level < thickness / 2)
            else {
                continue;
            };
            let share = buoyancy
                * ((water.level - it.at.y).min(thickness) / thickness + fx!(0.5)).min(Fx::ONE);
            let through = it.velocity - water.flow;
            it.velocity -= gravity * share / self.tick_rate().per_second()
                + through
                    * water.slowing(share, through.length_bound(), thickness, self.tick_rate());
            it.velocity = it.velocity.map(|c| c.clamp(-MOST_SPEED, MOST_SPEED));
            if water.flow != Vec3::ZERO && buoyancy > Fx::ONE {
                record.still_ticks = 0;
            }
        }
        Some(record)
    }
}
