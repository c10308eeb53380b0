//! A game's timers. Each type of them is a rule of its own, which keeps them by the tick that they are due on.

use crate::rule::{Data, Rule};
use crate::scene::{Error, PartId, PartKey, RuleList, Scene};
use ninepin_fixed::Fx;
use ninepin_fixed::state::PagedMap;
use serde::{Deserialize, Serialize};

/// What a game asks to be handed back on a later tick: usually an enum of the things that it will then do. Timers are state.
/// Add the type to the game's rules with [`RuleList::with_timers`].
pub trait TimerData: Data {
    /// Its name in the path of a desync.
    const NAME: &'static str;
}

/// One timer that has been set. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TimerId {
    due: u64,
    serial: u64,
}

impl TimerId {
    /// The tick that it is due on.
    pub fn due(self) -> u64 {
        self.due
    }

    /// Those that are due after over a year share the last key.
    fn key(self) -> u32 {
        self.due.try_into().unwrap_or(u32::MAX)
    }
}

/// The rule that keeps one type of [`TimerData`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Timers<T: TimerData> {
    /// Each list is in order, and none is empty.
    by_tick: PagedMap<Vec<Waiting<T>>>,
    next_serial: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Waiting<T> {
    id: TimerId,
    /// It ends with this part.
    part: Option<PartId>,
    timer: T,
}

impl<T: TimerData> Default for Timers<T> {
    fn default() -> Self {
        Timers { by_tick: PagedMap::default(), next_serial: 0 }
    }
}

impl<T: TimerData> Rule for Timers<T> {
    type Role = ();
    type Effect = ();

    const NAME: &'static str = T::NAME;
}

impl<T: TimerData> Timers<T> {
    fn find(&self, id: TimerId) -> Option<(usize, &Waiting<T>)> {
        let list = self.by_tick.get(id.key())?;
        list.binary_search_by_key(&id, |it| it.id).ok().map(|place| (place, &list[place]))
    }
}

impl RuleList {
    /// The same list, with timers of one more type.
    pub const fn with_timers<T: TimerData>(self) -> RuleList {
        self.with::<Timers<T>>()
    }
}

impl Scene {
    /// Sets a timer, which [`Scene::take_due`] gives back once so many more ticks have ended.
    pub fn set_timer<T: TimerData>(&mut self, ticks: u32, timer: T) -> Result<TimerId, Error> {
        self.add_timer(None, ticks, timer)
    }

    /// The same after a time in seconds, to the nearest tick.
    pub fn set_timer_in_seconds<T: TimerData>(
        &mut self,
        seconds: Fx,
        timer: T,
    ) -> Result<TimerId, Error> {
        if seconds < Fx::ZERO {
            return Err(ninepin_dynamics::Error::Negative("a timer's time").into());
        }
        self.add_timer(None, self.tick_rate().ticks(seconds), timer)
    }

    /// Sets a timer that is cancelled if a part is removed first.
    pub fn set_timer_on<T: TimerData>(
        &mut self,
        part: impl PartKey,
        ticks: u32,
        timer: T,
    ) -> Result<TimerId, Error> {
        self.add_timer(Some(self.part(part)?.id()), ticks, timer)
    }

    /// The next timer of one type that is due, which is then over. They come in the order of their ticks, and then of their setting.
    /// One that is due waits until it is taken.
    pub fn take_due<T: TimerData>(&mut self) -> Option<T> {
        loop {
            let (_, first) = self.rule::<Timers<T>>().by_tick.iter().next()?;
            let id = Some(first.first()?.id).filter(|id| id.due <= self.tick())?;
            self.rule::<Timers<T>>().find(id)?;
            if let Some(timer) = self.cancel_timer(id) {
                return Some(timer);
            }
        }
    }

    /// Ends a timer, and gives it back if it was still set.
    pub fn cancel_timer<T: TimerData>(&mut self, id: TimerId) -> Option<T> {
        let (place, _) = self.rule::<Timers<T>>().find(id)?;
        let by_tick = &mut self.rule_mut::<Timers<T>>().by_tick;
        let list = by_tick.get_mut(id.key())?;
        let ended = list.remove(place);
        if list.is_empty() {
            by_tick.remove(id.key());
        }
        self.is_live(&ended).then_some(ended.timer)
    }

    /// The timers of one type that are set, from the soonest.
    pub fn timers<T: TimerData>(&self) -> impl Iterator<Item = (TimerId, &T)> {
        let all = self.rule::<Timers<T>>().by_tick.iter().flat_map(|(_, list)| list);
        all.filter(|it| self.is_live(it)).map(|it| (it.id, &it.timer))
    }

    fn is_live<T>(&self, waiting: &Waiting<T>) -> bool {
        waiting.part.is_none_or(|part| self.records().get(part).is_some())
    }

    fn add_timer<T: TimerData>(
        &mut self,
        part: Option<PartId>,
        ticks: u32,
        timer: T,
    ) -> Result<TimerId, Error> {
        self.require::<Timers<T>>()
            .map_err(|_| Error::NotListed { name: T::NAME, call: "with_timers" })?;
        let due = self.tick().saturating_add(ticks.into());
        let Timers { by_tick, next_serial } = self.rule_mut::<Timers<T>>();
        let id = TimerId { due, serial: *next_serial };
        *next_serial = next_serial.wrapping_add(1);
        let mut list = by_tick.remove(id.key()).unwrap_or_default();
        list.insert(list.partition_point(|it| it.id < id), Waiting { id, part, timer });
        by_tick.insert(id.key(), list);
        Ok(id)
    }
}
