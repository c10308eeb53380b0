//! The work on one region's joints, batch by batch.

use super::Joints;
use super::batch::Batch;
use super::load::Load;
use super::outcome::Outcomes;
use super::row::Pass;
use crate::solver::bodies::Rows;
use crate::solver::stops::NO_STOP;
use crate::tuning::NET_ROUNDS;
use ninepin_fixed::lanes::{Integers, Lanes, Pack, Single};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointTask {
    Prepare,
    WarmStart,
    Push,
    Advance,
    Relax,
    Finish,
}

/// One region's batches. Any that `order` does not name are spare.
#[derive(Default)]
pub struct Batches<L> {
    wide: Vec<Batch<L>>,
    single: Vec<Batch<Single>>,
    /// Each one's layer, its count of blocks, and its place in the list for that count.
    order: Vec<(u32, usize, usize)>,
}

/// What a batch works on.
struct Context<'a, 'p, 'r> {
    load: Load<'a, 'p>,
    rows: &'a mut Rows<'r>,
    outcomes: &'a mut Outcomes,
}

impl<L: Lanes> Batches<L> {
    #[inline(always)]
    pub fn work(
        &mut self,
        task: JointTask,
        (region, load): (usize, Load),
        rows: &mut Rows,
        outcomes: &mut Outcomes,
    ) {
        match task {
            JointTask::Prepare => self.list(region, load.joints),
            JointTask::WarmStart | JointTask::Advance => {
                rows.stops.fill(NO_STOP);
                rows.loads.fill(Pack::default());
                rows.boosts.fill(0);
            }
            JointTask::Finish => outcomes.clear(),
            JointTask::Push | JointTask::Relax => {}
        }
        let context = &mut Context { load, rows, outcomes };
        let [spanning, outer] = [0, 1].map(|layer| self.order.partition_point(|it| it.0 <= layer));
        let (count, starts) = (self.order.len(), &load.joints.starts);
        let mut blocks = &load.joints.order[starts[region] as usize..starts[region + 1] as usize];
        let mut has_changed = false;
        // A net's outer layers read its bodies' spins before the layer that moves those changes them. Loading goes backward so
        // that the next task begins with what is still in the cache.
        let is_backward = matches!(task, JointTask::Advance | JointTask::Prepare);
        for k in 0..count {
            let place = if is_backward { count - 1 - k } else { k };
            let length = self.order[place].1;
            let own = if is_backward {
                blocks.split_off(blocks.len() - length..)
            } else {
                blocks.split_off(..length)
            };
            let own = own.unwrap_or_default();
            has_changed |= self.work_on(place, (task, own), true, context) && place >= outer;
        }
        // The layers of a net take turns, and the one that spans it has the last.
        for round in 1..=NET_ROUNDS {
            if !std::mem::take(&mut has_changed) {
                break;
            }
            for place in spanning..if round < NET_ROUNDS { count } else { outer } {
                has_changed |= self.work_on(place, (task, &[]), false, context);
            }
        }
    }

    fn list(&mut self, region: usize, joints: &Joints) {
        let mut counts = [0; 2];
        self.order.clear();
        for blocks in joints.batches(region, L::SHIFTS_BY_LANE) {
            let count = &mut counts[usize::from(blocks.len() == 1)];
            self.order.push((
                joints.graph().blocks[blocks[0] as usize].layer,
                blocks.len(),
                *count,
            ));
            *count += 1;
        }
        self.wide.resize_with(self.wide.len().max(counts[0]), Batch::default);
        self.single.resize_with(self.single.len().max(counts[1]), Batch::default);
    }

    #[inline(always)]
    fn work_on(
        &mut self,
        place: usize,
        task: (JointTask, &[u32]),
        is_first: bool,
        context: &mut Context,
    ) -> bool {
        let (_, blocks, place) = self.order[place];
        if L::SHIFTS_BY_LANE && blocks > 1 {
            self.wide[place].work(task, is_first, context)
        } else {
            self.single[place].work(task, is_first, context)
        }
    }
}

impl<L: Integers> Batch<L> {
    /// Tells whether a pass may have changed anything.
    #[inline(always)]
    fn work(
        &mut self,
        (task, blocks): (JointTask, &[u32]),
        is_first: bool,
        context: &mut Context,
    ) -> bool {
        let Context { load, rows, outcomes } = context;
        match task {
            JointTask::Prepare => self.load(blocks, *load, rows),
            JointTask::WarmStart => self.warm_start(rows),
            JointTask::Push => return self.pass(Pass::Push, is_first, rows, load.constants),
            JointTask::Advance => self.advance(rows),
            JointTask::Relax => return self.pass(Pass::Relax, is_first, rows, load.constants),
            JointTask::Finish => self.finish(blocks, *load, rows, outcomes),
        }
        false
    }
}
