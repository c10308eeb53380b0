//! One tick of the soft bodies.

use super::contacts::{Contact, Finder, MARGIN, Nearness};
use super::fabric::{Fabric, Kind, Role};
use super::kernel::{Advance, Relax, Rows};
use super::partners::Partner;
use super::plan::Plan;
use super::tethers::{self, End, Tether};
use super::{Record, Rest, Soft, SoftId, air};
use crate::body::Motion;
use crate::clock::{TimeStep, USUAL_RATE};
use crate::index::Proxy;
use crate::tuning::{STILL_SPEED, STILL_TICKS};
use crate::{BodyId, Event, World, limits};
use ninepin_collide::Aabb;
use ninepin_fixed::lanes::Pack;
use ninepin_fixed::narrow::{I3, from_fx, to_fx};
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use std::collections::BTreeMap;

/// Along each axis.
pub(super) const MOST_SPEED: Fx = fx!(200);
/// No particle gets further than this along an axis from the first that is held, or else from the first of all.
const SPREAD: Fx = fx!(200);
/// It is still while no particle moves this far in 1/60 s, along any axis.
const STILL: Fx = fx!(0.0002);
/// The most substeps that a blow may call for, and the most of those times the particles.
const MOST_SUBSTEPS: i32 = 256;
const PARTICLE_SUBSTEPS_TO_SPARE: i32 = 65_536;
/// How many times in a substep the contacts with brisk bodies are solved. Two facets that share a corner undo each other.
const BRISK_PASSES: usize = 3;
/// The most links of one cloth that tear in a tick.
const MOST_TEARS: usize = 8;

/// Working memory, and the plan of each body that is awake.
#[derive(Debug, Default)]
pub(crate) struct Workshop {
    plans: BTreeMap<u32, Plan>,
    rows: Vec<Pack>,
    pulled: Vec<Pack>,
    contacts: Vec<Contact>,
    nearest: Vec<Nearness>,
    /// Each rigid body that has gone far in this tick, with all that it passed through.
    passers: Vec<(BodyId, Aabb)>,
}

impl World {
    /// Begins a step that has any soft bodies, and gives the awake rigid ones as they are.
    pub(crate) fn load_bodies_with_softs(&mut self) -> Option<Page<Vec<Motion>>> {
        let all = Some(&self.state.softs.all).filter(|all| !all.is_empty())?.clone();
        for load in all.iter().flat_map(|(_, record)| &record.loads) {
            if self
                .state
                .body(load.body)
                .is_some_and(|it| !it.is_asleep() && it.traits.is_dynamic())
            {
                self.accelerate(load.body, load.steady);
            }
        }
        Some(self.state.awake.clone())
    }

    pub(crate) fn step_softs(&mut self, before: &[Motion]) {
        let mut workshop = std::mem::take(&mut self.scratch.soft);
        self.list_passers(before, &mut workshop.passers);
        for id in Vec::from_iter(self.state.softs.all.iter().map(|it| it.0)) {
            let record = self.state.softs.all.get(id);
            let record = record.filter(|it| self.is_disturbed(it, before, &mut workshop));
            if record.is_some()
                && let Some(mut record) = self.state.softs.all.remove(id)
            {
                self.step_soft(SoftId(id), &mut record, before, &mut workshop);
                self.state.softs.all.insert(id, record);
            }
        }
        workshop.plans.retain(|&id, _| self.state.softs.all.get(id).is_some());
        self.scratch.soft = workshop;
        if !self.state.softs.shifted.is_empty() {
            self.state.softs.shifted = Page::default();
        }
    }

    /// The broad phase has each body where it is now, so it would miss one that has gone right through.
    fn list_passers(&self, before: &[Motion], passers: &mut Vec<(BodyId, Aabb)>) {
        let fast = before.iter().filter(|it| {
            it.velocity.largest_component() > MARGIN * self.state.time_step().rate() / 2
        });
        let shifted = self.state.softs.shifted.iter().map(|(&id, pose)| (id, pose.at));
        passers.clear();
        for (id, from) in fast.map(|it| (it.id, it.pose.at)).chain(shifted) {
            let frame = self.index.find(id).map(|proxy| &self.index[proxy].frame);
            passers.extend(frame.map(|it| (id, it.bounds.swept(from - it.pose.at))));
        }
    }

    /// Whether it is awake, or something that it rests on has changed, or something awake has come to it.
    fn is_disturbed(&self, record: &Record, before: &[Motion], workshop: &mut Workshop) -> bool {
        let Some(Rest { bounds, supports, .. }) = &record.rest else { return true };
        let is_unchanged = |&(id, pose): &(BodyId, _)| {
            self.state.body(id).is_some_and(|it| it.is_asleep() && it.pose() == pose)
        };
        let mut touches = |id: BodyId| {
            let (partner, mut touches) = (Partner::new(self, id, before, bounds.min), false);
            for partner in partner.iter().filter(|it| it.is_awake) {
                let finder = Finder::new(&record.fabric, (0, partner), partner.poses[0]);
                let particles = (&record.particles[..], bounds.min);
                finder.for_a_tick(particles, &mut workshop.nearest, &mut |_| touches = true);
            }
            touches
        };
        let has_movers = !self.state.awake.is_empty() || !workshop.passers.is_empty();
        !supports.iter().all(is_unchanged)
            || has_movers
                && self
                    .bodies_near(&record.fabric, *bounds, &workshop.passers)
                    .into_iter()
                    .any(&mut touches)
    }

    /// In id order.
    fn bodies_near(
        &self,
        fabric: &Fabric,
        bounds: Aabb,
        passers: &[(BodyId, Aabb)],
    ) -> Vec<BodyId> {
        let bounds = bounds.grown(fabric.radius + MARGIN);
        let meets = |it: &Proxy| {
            !it.traits.sensor
                && it.traits.realm == fabric.realm
                && it.traits.layers.collides_with(fabric.layers)
        };
        let passed = passers
            .iter()
            .filter(|it| it.1.overlaps(&bounds))
            .filter_map(|it| self.index.find(it.0));
        let near = self
            .index
            .within(&bounds, &meets)
            .into_iter()
            .chain(passed.filter(|&it| meets(&self.index[it])));
        let mut near = Vec::from_iter(near.map(|proxy| self.index[proxy].id));
        near.sort_unstable();
        near.dedup();
        near
    }

    /// Finds its contacts, and wakes the sleepers that it may move. `reach` holds all that it may come to.
    fn meet(
        &mut self,
        record: &Record,
        (reach, origin): (Aabb, Vec3),
        before: &[Motion],
        Workshop { contacts: found, nearest, passers, .. }: &mut Workshop,
    ) -> Vec<Partner> {
        let near = self.bodies_near(&record.fabric, reach, passers);
        let travel = self.state.time_step().travel(Soft { id: SoftId(0), record }.velocity());
        let holders = Vec::from_iter(record.fabric.holds.iter().filter_map(|it| Some(it.on?.0)));
        let mut ids = Vec::from_iter(
            near.iter().chain(&holders).copied().chain(record.loads.iter().map(|it| it.body)),
        );
        ids.sort_unstable();
        ids.dedup();
        let mut partners =
            Vec::from_iter(ids.into_iter().filter_map(|id| Partner::new(self, id, before, origin)));
        found.clear();
        for (index, partner) in partners.iter_mut().enumerate() {
            let load = record.loads.iter().find(|it| it.body == partner.id);
            if let Some(load) =
                load.filter(|it| before.binary_search_by_key(&it.body, |it| it.id).is_ok())
            {
                partner.bear(load, &record.fabric, record.particles.len());
            }
            let first = found.len();
            if near.binary_search(&partner.id).is_ok() {
                let finder = Finder::new(&record.fabric, (index, partner), partner.poses[0]);
                finder.for_a_tick((&record.particles, origin), nearest, &mut |it| found.push(it));
                partner.find_briskness(travel, &record.fabric);
                partner.is_coming = found.len() > first;
            }
            let is_fast = |it: &Contact| {
                record.particles[usize::from(it.particles[0])].velocity.largest_component()
                    > STILL_SPEED
            };
            partner.is_used = holders.contains(&partner.id);
            if record.still_ticks == 0
                && (partner.is_used || found[first..].iter().any(is_fast))
                && self.wake(partner.id).is_ok()
            {
                partner.is_awake |= partner.traits.is_dynamic();
            }
            found.truncate(if partner.briskness > 0 { first } else { found.len() });
        }
        partners
    }

    fn step_soft(
        &mut self,
        id: SoftId,
        record: &mut Record,
        before: &[Motion],
        workshop: &mut Workshop,
    ) {
        record.rest = None;
        let is_gone = |body: BodyId| self.state.body(body).is_none();
        if record.fabric.holds.iter().any(|it| it.on.is_some_and(|on| is_gone(on.0))) {
            record.fabric.write().holds.retain(|it| it.on.is_none_or(|on| !is_gone(on.0)));
        }
        let (fabric, count) = (record.fabric.clone(), record.particles.len());
        let origin = record.particles[fabric.holds.first().map_or(0, |it| it.particle.into())].at;
        let fastest = record
            .particles
            .iter()
            .map(|it| it.velocity.largest_component())
            .max()
            .unwrap_or_default();
        let time_step = self.state.time_step();
        let reach = record.bounds().grown(time_step.distance(fastest));
        let mut partners = self.meet(record, (reach, origin), before, workshop);

        let mut is_firm = vec![false; count];
        for hold in &fabric.holds {
            let is_loose =
                hold.on.and_then(|on| self.state.traits_of(on.0)).is_some_and(|it| it.is_dynamic());
            is_firm[usize::from(hold.particle)] = !is_loose;
        }
        let (bits, substeps) =
            (grid_bits(reach), substeps_for(&fabric, count, &partners, time_step));
        if workshop
            .plans
            .get(&id.0)
            .is_none_or(|plan| !plan.is_for(&fabric, &is_firm, (bits, substeps)))
        {
            workshop.plans.insert(id.0, Plan::new(&fabric, is_firm, (bits, substeps)));
        }
        let Workshop { plans, rows, pulled, contacts, .. } = workshop;
        let (plan, rate) = (&plans[&id.0], USUAL_RATE * substeps);
        let particles = record.particles.write();
        air::blow(&fabric, &plan.faces, particles, self.state.softs.wind, time_step.rate());

        rows.clear();
        rows.extend(particles.iter().map(|it| {
            let at = (it.at - origin).map(|c| c.clamp(-SPREAD, SPREAD));
            let [I3([x, y, z]), I3([u, v, w])] =
                [at, at - it.velocity / rate].map(|it| I3::from_fx(it, bits));
            Pack([x, y, z, 0, u, v, w, 0])
        }));
        rows.resize(plan.rows() + 1, Pack::default());
        pulled.clear();
        pulled.resize(plan.links.len(), Pack::default());
        let (mut rows, gravity) = (Rows { all: rows, bits }, self.state.gravity_at(reach.centre()));
        let tethers = self.take_substeps(
            (&fabric, plan),
            gravity,
            (&mut rows, pulled),
            contacts,
            &mut partners,
        );

        let mut furthest = Fx::ZERO;
        for (k, it) in (0..).zip(particles) {
            let at =
                (origin + rows.at(k)).map(|c| c.clamp(-limits::DISTANCE.max, limits::DISTANCE.max));
            furthest = furthest.max((at - it.at).largest_component());
            (it.at, it.velocity) =
                (at, (rows.step(k) * rate).map(|c| c.clamp(-MOST_SPEED, MOST_SPEED)));
        }
        let old = std::mem::take(&mut record.loads);
        record.loads.extend(
            partners
                .iter()
                .filter_map(|it| it.finish(self, rate, old.iter().find(|load| load.body == it.id))),
        );
        record.still_ticks = if furthest < time_step.part_of(STILL) {
            record.still_ticks.saturating_add(self.state.clock.sixtieths())
        } else {
            0
        };
        for ends in overloaded(&fabric, plan, pulled, &tethers, time_step) {
            record.fabric.write().tear(ends);
            record.still_ticks = 0;
        }
        if !record.fabric.is_shared_with(&fabric) {
            self.events.push(Event::Tore { soft: id });
        }
        if record.still_ticks >= STILL_TICKS {
            contacts.iter().for_each(|it| partners[it.partner].is_used = true);
            self.settle_soft(record, &partners);
        }
    }

    fn take_substeps(
        &self,
        (fabric, plan): (&Fabric, &Plan),
        gravity: Vec3,
        (rows, pulled): (&mut Rows, &mut [Pack]),
        contacts: &mut Vec<Contact>,
        partners: &mut [Partner],
    ) -> Vec<Tether> {
        let (substeps, mass) = (plan.substeps, particle_mass(fabric, plan));
        let anchors = Vec::from_iter(fabric.holds.iter().map(|hold| End::of(hold, rows, partners)));
        let mut tethers = tethers::list(fabric, &plan.is_firm, &anchors, rows, partners, mass);
        contacts.retain_mut(|it| it.weigh(&partners[it.partner], mass, &plan.is_firm));
        let rate = USUAL_RATE * substeps;
        let substeps = self.state.time_step().share_of(substeps);
        let longest_step = from_fx(MOST_SPEED / rate, plan.bits);
        // Gravity's rounding is carried from one substep to the next.
        let fallen = |steps: i32| I3::from_fx(gravity * steps / (rate * rate), plan.bits);
        let mut brisk = Vec::new();
        for step in 1..=substeps {
            let share = Fx::from(step) / substeps;
            partners.iter_mut().filter(|it| it.is_moving()).for_each(|it| it.advance(share, rate));
            self.simd.run(Advance {
                rows: rows.all,
                gain: fallen(step) - fallen(step - 1),
                longest_step,
            });
            for (hold, anchor) in fabric
                .holds
                .iter()
                .zip(&anchors)
                .filter(|it| plan.is_firm[usize::from(it.0.particle)])
            {
                rows.put(hold.particle, anchor.place(rows, partners, share).0);
            }
            self.simd.run(Relax { rows: rows.all, plan, pulled, longest_step });
            tethers.iter_mut().for_each(|it| it.solve(rows, partners, mass, share));
            contacts.iter().for_each(|it| it.solve(rows, &mut partners[it.partner], mass, share));
            brisk.clear();
            for (place, partner) in partners.iter().enumerate().filter(|it| it.1.briskness > 0) {
                let finder = Finder::new(fabric, (place, partner), partner.last_pose());
                let core = finder.of_core();
                for finder in [finder].into_iter().chain(core) {
                    finder.for_a_substep(rows, &mut |it| brisk.push(it));
                }
            }
            brisk.retain_mut(|it| it.weigh(&partners[it.partner], mass, &plan.is_firm));
            for it in (0..BRISK_PASSES).flat_map(|_| &brisk) {
                it.solve(rows, &mut partners[it.partner], mass, Fx::ONE / substeps);
            }
        }
        tethers
    }

    /// It sleeps once all that it touches does.
    fn settle_soft(&self, record: &mut Record, partners: &[Partner]) {
        let used =
            || partners.iter().filter(|it| it.is_used).filter_map(|it| self.state.body(it.id));
        if used().all(|it| it.is_asleep()) {
            record.particles.write().iter_mut().for_each(|it| it.velocity = Vec3::ZERO);
            record.rest = Some(Rest {
                bounds: record.bounds(),
                supports: used().map(|it| (it.id(), it.pose())).collect(),
                level: None,
            });
        }
    }
}

/// A soft body doubles its substeps until each brisk or heavy body that it meets has those that it needs, as far as it can afford to.
fn substeps_for(
    fabric: &Fabric,
    particles: usize,
    partners: &[Partner],
    time_step: TimeStep,
) -> i32 {
    // A heavy one pulls it taut, and its links then snatch it back further in each substep.
    let heft = |it: &Partner| Wide::from(it.traits.kilograms).div_up_to(fabric.mass / 8, fx!(16));
    let needs = partners.iter().filter(|it| it.is_coming);
    let needed = needs.map(|it| it.load_substeps.max(it.briskness * heft(it).floor().max(1)));
    let needed = needed.max().unwrap_or(0);
    let (most, mut substeps) = (
        (PARTICLE_SUBSTEPS_TO_SPARE / particles as i32).min(MOST_SUBSTEPS),
        fabric.substeps as i32,
    );
    while substeps < needed && substeps * 2 <= most || substeps % time_step.parts() != 0 {
        substeps *= 2;
    }
    substeps
}

fn particle_mass(fabric: &Fabric, plan: &Plan) -> Wide {
    Wide::from_bits(Wide::from(fabric.mass).to_bits() / plan.is_firm.len() as i128)
}

/// The most fraction bits, up to 26, with which these bounds and a margin of 4 m span under 2²⁹.
fn grid_bits(reach: Aabb) -> u32 {
    let metres = (reach.size().largest_component().min(SPREAD * 2).floor() + 4) as u32;
    28 - metres.ilog2()
}

/// The links that have borne more than their strength, the worst first.
fn overloaded(
    fabric: &Fabric,
    plan: &Plan,
    pulled: &[Pack],
    tethers: &[Tether],
    time_step: TimeStep,
) -> Vec<[u16; 2]> {
    let Some(strength) = fabric.strength.filter(|_| fabric.kind != Kind::Solid) else {
        return Vec::new();
    };
    let (mut efforts, mass) = (vec![Wide::ZERO; fabric.links.len()], particle_mass(fabric, plan));
    for (bundle, pulled) in plan.links.iter().zip(pulled) {
        for (source, pulled) in bundle.sources.iter().zip(pulled.0) {
            source
                .iter()
                .for_each(|&link| efforts[link as usize] = mass * to_fx(pulled, plan.bits));
        }
    }
    for (tether, link) in tethers.iter().filter_map(|it| Some((it, it.link?))) {
        efforts[link] = efforts[link] + tether.effort();
    }
    // A force moves a mass by F h² / m in each substep.
    let most = Wide::from_bits(
        Wide::from(strength).to_bits() / i128::from(USUAL_RATE * time_step.rate() * plan.substeps),
    );
    let mut worst = Vec::from_iter(
        fabric
            .links
            .iter()
            .zip(efforts)
            .filter(|(link, effort)| *effort > most && link.role != Role::Bend),
    );
    sort_by_rank(&mut worst, |(_, effort)| [64, 0].map(|down| !(effort.to_bits() >> down) as u64));
    worst
        .iter()
        .take(if fabric.kind == Kind::Rope { 1 } else { MOST_TEARS })
        .map(|it| it.0.ends)
        .collect()
}
