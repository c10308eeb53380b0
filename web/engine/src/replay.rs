//! A replay: simulated again where this build can, and otherwise from its track.

use crate::game::require_game;
use crate::numbers::number;
use crate::sight::{Poses, Seen, Sight, Source, poses_of};
use crate::{Result, fault, reading};
use ninepin_fixed::{Fx, Pose, Simulation};
use ninepin_replay::{Error, Info, Playback, Track};
use ninepin_worlds::{AnyMatch, Game};
use serde_json::{Value, json};
use std::{cell::RefCell, io::Cursor, rc::Rc};
use wasm_bindgen::prelude::wasm_bindgen;

pub(crate) type Bytes = Cursor<Rc<[u8]>>;
pub(crate) type Film = Track<Bytes>;

type Exact = Playback<AnyMatch, Bytes>;

struct Replay {
    /// It is always at the tick that is shown.
    track: Film,
    exact: Option<Exact>,
    /// Why this tick is not simulated, if it is not.
    problem: Option<String>,
    /// How far the moment is from the tick before to this one.
    share: Fx,
    /// A simulated tick, with its poses.
    before: Option<(u64, Poses)>,
}

impl Replay {
    fn simulated(&self) -> Option<&Exact> {
        self.exact.as_ref().filter(|_| self.problem.is_none())
    }

    fn seek(&mut self, tick: u64, share: Fx) -> std::result::Result<(), Error> {
        let was = self.track.tick();
        if let Err(error) = self.track.seek(tick) {
            self.track.seek(was).ok();
            return Err(error);
        }
        self.share = share;
        let Some(exact) = &mut self.exact else { return Ok(()) };
        let earlier = tick.checked_sub(1).filter(|_| share < Fx::ONE);
        if let Some(earlier) =
            earlier.filter(|&it| self.before.as_ref().is_none_or(|known| known.0 != it))
        {
            self.before =
                exact.seek(earlier).ok().map(|()| (earlier, poses_of(exact.simulation().scene())));
        }
        let outcome = exact.seek(tick);
        // Every later seek would take as long to find the same.
        self.exact.take_if(|_| matches!(outcome, Err(Error::Desync { .. })));
        self.problem = outcome.err().map(|error| error.to_string());
        Ok(())
    }
}

impl Source for Replay {
    fn seen(&self) -> Seen<'_> {
        self.simulated()
            .map_or(Seen::Track(&self.track), |exact| Seen::Scene(exact.simulation().scene()))
    }

    fn drawn(&mut self) -> Option<Poses> {
        let Some(exact) = self.simulated() else {
            return Some(
                self.track.things().map(|it| (it.key(), it.pose_between(self.share))).collect(),
            );
        };
        let (_, before) = self.before.as_ref().filter(|_| self.share < Fx::ONE)?;
        let between = |(id, to): (u32, Pose)| {
            let from = before.binary_search_by_key(&id, |it| it.0).map_or(to, |at| before[at].1);
            (id, Pose::drawn_between(from, to, self.share))
        };
        Some(poses_of(exact.simulation().scene()).into_iter().map(between).collect())
    }

    fn scores(&self) -> Vec<(String, i64)> {
        self.simulated().map(|exact| exact.simulation().game().scores()).unwrap_or_default()
    }
}

fn events_of(track: &Film) -> impl Iterator<Item = Value> {
    track
        .events()
        .filter_map(|json| Some(reading::stamped(track.tick(), serde_json::from_str(json).ok()?)))
}

#[wasm_bindgen]
pub struct RawReplay {
    shown: Rc<RefCell<Replay>>,
    info: Info,
    /// For the events of other ticks than the one that is shown.
    reader: Film,
}

#[wasm_bindgen]
impl RawReplay {
    #[wasm_bindgen(constructor)]
    pub fn new(file: Vec<u8>) -> Result<RawReplay> {
        let bytes = Cursor::new(Rc::from(file));
        let (info, track, reader) =
            (Info::read(bytes.clone())?, Track::open(bytes.clone())?, Track::open(bytes.clone())?);
        require_game()?;
        let exact = Playback::open(bytes);
        let (problem, first) = (exact.as_ref().err().map(Error::to_string), track.tick());
        let mut replay = Replay { track, exact: exact.ok(), problem, share: Fx::ONE, before: None };
        replay.seek(first, Fx::ONE)?;
        Ok(RawReplay { shown: Rc::new(replay.into()), info, reader })
    }

    pub fn sight(&self) -> Sight {
        Sight::new(self.shown.clone())
    }

    pub fn info(&self) -> String {
        let info = &self.info;
        json!({
            "madeBy": info.identity.to_string(), "metadata": info.metadata, "firstTick": info.first_tick, "lastTick": info.last_tick,
            "players": info.players, "isComplete": info.is_complete,
            "damage": Vec::from_iter(info.damage.iter().map(ToString::to_string)),
        })
        .to_string()
    }

    pub fn seek(&self, moment: f64) -> Result<()> {
        if moment.is_nan() || moment < 0.0 {
            return Err(fault("a tick is a number from 0 up"));
        }
        let share = number("the tick", 1.0 - (moment.ceil() - moment))?;
        Ok(self.shown.borrow_mut().seek(moment.ceil() as u64, share)?)
    }

    #[wasm_bindgen(js_name = wholeAfter)]
    pub fn whole_after(&mut self, tick: f64) -> Option<f64> {
        let (track, tick) = (&mut self.reader, tick as u64);
        if track.seek(tick).is_err() {
            while track.skip_damage() && track.tick() < tick {}
        }
        (track.tick() >= tick).then_some(track.tick() as f64)
    }

    pub fn status(&self) -> String {
        let replay = self.shown.borrow();
        json!({
            "hash": replay.simulated().map(|exact| exact.simulation().hash().to_string()),
            "recordedHash": replay.track.hash().to_string(),
            "problem": replay.problem,
        })
        .to_string()
    }

    /// Those of the steps that led to the ticks from one to another. What is damaged is left out.
    pub fn events(&mut self, from: f64, to: f64) -> String {
        let (track, mut all) = (&mut self.reader, Vec::new());
        let (from, to) =
            ((from as u64).max(self.info.first_tick), (to as u64).min(self.info.last_tick));
        // A keyframe has no events, so the way to the first tick is by a step.
        let mut is_whole =
            from <= to && track.seek(from.saturating_sub(1).max(self.info.first_tick)).is_ok();
        while from <= to && (is_whole || track.skip_damage()) && track.tick() < to {
            is_whole = track.step().is_ok_and(|goes_on| goes_on);
            all.extend(events_of(track).filter(|_| is_whole && track.tick() >= from));
        }
        Value::from(all).to_string()
    }
}
