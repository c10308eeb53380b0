//! Each island's pace: how many substeps it takes. Islands of one pace are solved together, and the rest are set aside.

use super::{JointLink, Link, Scratch};
use crate::World;
use crate::joint::Strain;
use crate::solver::{MAX_IMPULSE, Pace};
use crate::tuning::{
    FASTEST_ROCKING_TURN, FASTEST_TURN, FASTEST_WHEEL_TURN, LOSSLESS_ROCKING, ROCKING_MARGIN,
};
use ninepin_fixed::{Fx, Vec3};

#[derive(Debug, Default)]
pub(super) struct Aside {
    /// The constraints that are not being solved just now.
    links: Vec<Link>,
    joints: Vec<JointLink>,
    strains: Vec<Strain>,
    /// For each awake body, what it needs, and its island's pace.
    needs: Vec<Need>,
    paces: Vec<Pace>,
}

/// An island with more joints than this takes no more substeps only to lose less energy.
const MOST_JOINTS_TO_SPARE: u32 = 128;
/// How many ticks a joint's haste keeps each pace for. A whip's crack comes and goes within a tick, but it comes again.
const HASTE_TICKS: u8 = 32;

#[derive(Clone, Copy, Debug, Default)]
struct Need {
    /// The pace that it must have, that which would spare its bodies from being stiffened, and that which would keep all of
    /// its energy. The last is only for an island that has no contact to lose energy to.
    paces: [Pace; 3],
    joints: u32,
    touches: bool,
}

impl Need {
    fn add(&mut self, other: Need) {
        *self = Need {
            paces: [0, 1, 2].map(|k| self.paces[k].max(other.paces[k])),
            joints: self.joints + other.joints,
            touches: self.touches || other.touches,
        };
    }

    fn pace(&self) -> Pace {
        self.paces
            [if self.joints > MOST_JOINTS_TO_SPARE { 0 } else { 2 - usize::from(self.touches) }]
    }
}

impl World {
    pub(super) fn solve(&mut self) {
        self.scratch.strides.clear();
        self.scratch.strides.resize(self.state.awake.len(), None);
        if let Some(pace) = self.find_paces() {
            return self.solve_scaled(pace);
        }
        let Scratch { links, joints, aside, .. } = &mut *self.scratch;
        aside.links.append(links);
        aside.joints.append(joints);
        aside.strains.append(self.state.strains.write());
        for pace in Pace::all() {
            let (Scratch { links, joints, aside, .. }, strains) =
                (&mut *self.scratch, self.state.strains.write());
            let is_due = |(_, slot): (Option<u32>, u32)| aside.paces[slot as usize] == pace;
            links.extend(aside.links.iter().filter(|link| is_due(link.slots)));
            for (joint, strain) in
                aside.joints.iter().zip(&mut aside.strains).filter(|it| is_due(it.0.slots()))
            {
                joints.push(joint.clone());
                strains.push(std::mem::take(strain));
            }
            self.solve_scaled(pace);

            let (Scratch { links, joints, aside, .. }, strains) =
                (&mut *self.scratch, self.state.strains.write());
            let is_due = |(_, slot): (Option<u32>, u32)| aside.paces[slot as usize] == pace;
            aside
                .links
                .iter_mut()
                .filter(|link| is_due(link.slots))
                .zip(links.drain(..))
                .for_each(|(old, new)| *old = new);
            let solved =
                aside.joints.iter().zip(&mut aside.strains).filter(|it| is_due(it.0.slots()));
            solved.zip(strains.drain(..)).for_each(|((_, old), new)| *old = new);
            joints.clear();
        }
        let Scratch { links, joints, aside, .. } = &mut *self.scratch;
        links.append(&mut aside.links);
        joints.append(&mut aside.joints);
        self.state.strains.write().append(&mut aside.strains);
    }

    /// A contact's impulses are kept as of a usual substep, so an island can change its pace on any tick.
    fn solve_scaled(&mut self, pace: Pace) {
        let times = 1 << pace.doublings();
        self.scale_impulses(|impulse| impulse / times);
        self.solve_at(pace);
        self.scale_impulses(|impulse| {
            impulse.saturating_mul(times).clamp(-MAX_IMPULSE, MAX_IMPULSE)
        });
    }

    /// Gives the pace that all the islands with constraints have, if they have one.
    fn find_paces(&mut self) -> Option<Pace> {
        let (index, awake) = (&*self.index, &*self.state.awake);
        let Scratch { links, joints, islands, aside: Aside { needs, paces, .. }, .. } =
            &mut *self.scratch;
        needs.clear();
        let mut ask = |slot: usize, paces: [Pace; 3]| {
            needs.resize(awake.len(), Need::default());
            needs[slot].add(Need { paces, ..Need::default() });
        };
        for slot in (0..awake.len()).filter(|_| !index.fine.is_empty()) {
            index[index.lined_up[slot]].traits.fine_steps.then(|| ask(slot, [Pace::FINE; 3]));
        }
        for (joint, strain) in joints.iter().zip(self.state.strains.write()) {
            let motions = [0, 1].map(|k| {
                let kinematic = || {
                    joint.proxies[k].map(|it| &index[it]).filter(|it| it.awake).map(|it| it.slot)
                };
                let motion = joint.slots[k].or_else(kinematic).map(|slot| &awake[slot as usize]);
                motion.map_or((Vec3::ZERO, Vec3::ZERO), |it| (it.velocity, it.spin))
            });
            let mut needs = joint.whirl.paces(motions, strain);
            strain.haste =
                strain.haste.saturating_sub(1).max(needs[2].doublings() as u8 * HASTE_TICKS);
            needs[2] =
                Pace::all().nth(strain.haste.div_ceil(HASTE_TICKS).into()).unwrap_or(Pace::FINEST);
            (needs != [Pace::USUAL; 3]).then(|| ask(joint.slots().1 as usize, needs));
        }
        if needs.is_empty() {
            return Some(Pace::USUAL);
        }
        let pairs = links.iter().map(|link| link.slots).chain(joints.iter().map(JointLink::slots));
        islands.build(awake.len(), pairs.filter_map(|(a, b)| Some((a?, b))));
        joints.iter().for_each(|joint| needs[joint.slots().1 as usize].joints += 1);
        links.iter().for_each(|link| needs[link.slots.1 as usize].touches = true);
        for slot in (0..awake.len()).filter(|&slot| islands.of(slot) != slot) {
            let own = needs[slot];
            needs[islands.of(slot)].add(own);
        }
        paces.clear();
        paces.extend((0..awake.len()).map(|slot| needs[islands.of(slot)].pace()));
        let slots = links.iter().map(|link| link.slots).chain(joints.iter().map(JointLink::slots));
        let mut each = slots.map(|(_, slot)| paces[slot as usize]);
        let first = each.next().unwrap_or(Pace::USUAL);
        each.all(|pace| pace == first).then_some(first)
    }

    fn scale_impulses(&mut self, scale: impl Fn(i32) -> i32) {
        for link in self.scratch.links.iter().filter(|_| scale(2) != 2) {
            let warm = &mut self.state.contacts.write()[link.contact as usize].warm;
            let impulses = warm.pushes.iter_mut().chain(&mut warm.frictions).chain(&mut warm.rolls);
            impulses.for_each(|impulse| *impulse = scale(*impulse));
        }
    }
}

/// What decides the pace that one joint needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Whirl {
    /// Whether its second body is a ball about its anchor, whose spin then changes no row.
    is_on_a_ball: bool,
    /// The spin of its fastest motor that has no limit on its force.
    motor_spin: Fx,
    /// For each end, 1.5 (ωh)² for the rocking that a unit of [`Strain::force`] gives it at the usual pace, and the same
    /// for [`Strain::torque`].
    rockings: [[Fx; 2]; 2],
    /// One over the length of a rod or a rope, and otherwise zero.
    curvature: Fx,
}

impl Whirl {
    pub fn new(spec: &crate::joint::JointSpec, traits: [Option<&crate::body::Traits>; 2]) -> Whirl {
        let (def, frames) = (&spec.def, spec.frames());
        let dynamic = traits.map(|traits| traits.filter(|it| it.is_dynamic()));
        let kilograms = dynamic.map(|traits| traits.map_or(Fx::ZERO, |it| it.kilograms));
        let rocking = |k: usize| {
            let (traits, rate) =
                (dynamic[k].filter(|_| dynamic[1 - k].is_some())?, Pace::USUAL.substep_rate());
            let share = crate::joint::reduced_mass(kilograms) / traits.kilograms;
            // In a chain it has two such joints.
            let leverage = traits.inertia.leverage(frames[k].at - traits.centre) * 2;
            let agility = traits.inertia.principal.moments[0].reciprocal().to_fx();
            Some([leverage, agility].map(|it| it * share * ROCKING_MARGIN / (rate * rate)))
        };
        let is_a_ball = |it: &crate::body::Traits| {
            it.inertia.principal.lopsidedness == [0; 4]
                && (frames[1].at - it.centre).length_bound() * 1000 < it.reach
        };
        let unlimited = def
            .motors
            .iter()
            .filter(|(dof, motor)| dof.turns() && motor.max_force == ninepin_fixed::Wide::MAX);
        let length = def.ranges[0].1.max(ninepin_fixed::fx!(0.01));
        Whirl {
            is_on_a_ball: dynamic[1].is_some_and(is_a_ball),
            motor_spin: unlimited.map(|(_, motor)| motor.speed.abs()).max().unwrap_or_default(),
            rockings: [0, 1].map(|k| rocking(k).unwrap_or_default()),
            curvature: if def.is_distance && def.coupling.is_none() {
                Fx::ONE / length
            } else {
                Fx::ZERO
            },
        }
    }

    /// For each end's velocity and spin, its three paces as [`Need`] has them.
    #[inline]
    fn paces(&self, [a, b]: [(Vec3, Vec3); 2], strain: &Strain) -> [Pace; 3] {
        let spins = [a.1.length_bound(), b.1.length_bound().max(self.motor_spin)];
        let swing = if self.curvature > Fx::ZERO {
            (b.0 - a.0).length_bound() * self.curvature
        } else {
            Fx::ZERO
        };
        if spins[0].max(spins[1]).max(swing) <= FASTEST_ROCKING_TURN * Pace::USUAL.substep_rate() {
            return [Pace::USUAL; 3];
        }
        let follows = |pace: &Pace| {
            let (rate, own) = (
                pace.substep_rate(),
                if self.is_on_a_ball { FASTEST_WHEEL_TURN } else { FASTEST_TURN },
            );
            spins[0].max(swing) <= FASTEST_TURN * rate && spins[1] <= own * rate
        };
        let (force, torque) = (strain.force.largest_component(), strain.torque.largest_component());
        let sway = self.curvature * (ROCKING_MARGIN * 2) / Pace::USUAL.substep_rate().pow(2);
        let ends =
            [(spins[0], self.rockings[0]), (spins[1], self.rockings[1]), (swing, [sway, Fx::ZERO])];
        let is_stiffened = |pace: &Pace| {
            ends.into_iter().any(|(spin, [rocking, _])| {
                spin > FASTEST_ROCKING_TURN * pace.substep_rate()
                    && force.wide_mul(rocking) > (1 << (2 * pace.doublings())).into()
            })
        };
        let is_coarse = |pace: &Pace| {
            ends.into_iter().any(|(spin, [by_force, by_torque])| {
                spin > FASTEST_ROCKING_TURN * Pace::USUAL.substep_rate()
                    && force.wide_mul(by_force) + torque.wide_mul(by_torque)
                        > (LOSSLESS_ROCKING * (1 << (2 * pace.doublings()))).into()
            })
        };
        // A joint that has borne nothing yet may be about to bear anything.
        let is_new = strain.impulses.is_empty() && ends.iter().any(|it| it.1 != [Fx::ZERO; 2]);
        let mut paces = Pace::all().peekable();
        let mut first = |suits: &dyn Fn(&Pace) -> bool| {
            while paces.next_if(|pace| !suits(pace)).is_some() {}
            paces.peek().copied().unwrap_or(Pace::FINEST)
        };
        [
            first(&follows),
            first(&|pace| !is_stiffened(pace)),
            first(&|pace| !is_new && !is_coarse(pace)),
        ]
    }
}
