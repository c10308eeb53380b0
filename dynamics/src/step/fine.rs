//! Islands that take twice as many substeps. They are set aside, and solved after the rest.

use super::{JointLink, Link, Scratch};
use crate::World;
use crate::joint::Strain;
use crate::solver::{MAX_IMPULSE, Pace};
use ninepin_fixed::Fx;

/// The constraints that are not being solved just now.
#[derive(Debug, Default)]
pub(super) struct Aside {
    links: Vec<Link>,
    joints: Vec<JointLink>,
    strains: Vec<Strain>,
    /// For each island, whether it has a body that asks for fine steps.
    is_fine: Vec<bool>,
}

impl World {
    pub(super) fn solve(&mut self) {
        self.scratch.strides.clear();
        self.scratch.strides.resize(self.state.awake.len(), None);
        if !self.set_fine_islands_aside() {
            return self.solve_at(Pace::Usual);
        }
        self.solve_at(Pace::Usual);

        let Scratch { links, joints, aside, .. } = &mut *self.scratch;
        std::mem::swap(links, &mut aside.links);
        std::mem::swap(joints, &mut aside.joints);
        std::mem::swap(self.state.strains.write(), &mut aside.strains);
        // Impulses are kept as of a usual substep, so an island can change its pace on any tick.
        self.scale_impulses(|lane| lane / 2, |impulse| impulse / 2);
        self.solve_at(Pace::Fine);
        self.scale_impulses(
            |lane| lane.saturating_mul(2).clamp(-MAX_IMPULSE, MAX_IMPULSE),
            |it| it * 2,
        );

        let (Scratch { links, joints, aside, .. }, strains) =
            (&mut *self.scratch, self.state.strains.write());
        links.append(&mut aside.links);
        links.sort_unstable_by_key(|link| link.contact);
        joints.append(&mut aside.joints);
        joints.sort_unstable_by_key(|joint| joint.id);
        strains.append(&mut aside.strains);
        strains.sort_unstable_by_key(|strain| strain.id);
    }

    /// Tells whether there are any.
    fn set_fine_islands_aside(&mut self) -> bool {
        let (index, count) = (&*self.index, self.state.awake.len());
        let is_fine = |slot: &usize| index[index.lined_up[*slot]].traits.fine_steps;
        if index.fine.is_empty() || !(0..count).any(|slot| is_fine(&slot)) {
            return false;
        }
        let Scratch { links, joints, islands, aside, .. } = &mut *self.scratch;
        let pairs = links.iter().map(|link| link.slots).chain(joints.iter().map(JointLink::slots));
        islands.build(count, pairs.filter_map(|(a, b)| Some((a?, b))));
        aside.is_fine.clear();
        aside.is_fine.resize(count, false);
        (0..count).filter(is_fine).for_each(|slot| aside.is_fine[islands.of(slot)] = true);

        let is_fine = |(_, slot): (Option<u32>, u32)| aside.is_fine[islands.of(slot as usize)];
        aside.links.extend(links.extract_if(.., |link| is_fine(link.slots)));
        let mut of_strains = joints.iter().map(|joint| is_fine(joint.slots()));
        let strains = self.state.strains.write();
        aside.strains.extend(strains.extract_if(.., |_| of_strains.next() == Some(true)));
        aside.joints.extend(joints.extract_if(.., |joint| is_fine(joint.slots())));
        true
    }

    fn scale_impulses(&mut self, of_contact: impl Fn(i32) -> i32, of_joint: impl Fn(Fx) -> Fx) {
        for link in &self.scratch.links {
            let warm = &mut self.state.contacts.write()[link.contact as usize].warm;
            let lanes = warm.pushes.iter_mut().chain(&mut warm.frictions).chain(&mut warm.rolls);
            lanes.for_each(|lane| *lane = of_contact(*lane));
        }
        for (_, impulse) in self.state.strains.write().iter_mut().flat_map(|it| &mut it.impulses) {
            *impulse = of_joint(*impulse);
        }
    }
}
