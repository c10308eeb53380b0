//! What the host and each guest saw of a match, and the checks that they agree.

use super::Guest;
use crate::{ClientEvent, GameEvent, HostEvent, Status};
use ninepin_fixed::state::{Digest, TickHash};
use ninepin_fixed::{Input, Player, Simulation, TickInputs};
use std::collections::{BTreeMap, BTreeSet};

/// What one guest saw.
#[derive(Default)]
pub(super) struct Diary<I> {
    stays: Vec<Stay<I>>,
    /// The events that are predicted and not settled, and how many have been told.
    open: BTreeSet<u64>,
    told: u64,
    faults: Vec<String>,
}

/// From one welcome to the next.
#[derive(Default)]
struct Stay<I> {
    round: usize,
    /// The tick of the snapshot that it began from.
    first_tick: u64,
    /// Each tick with its hash, and the hash of each of its events.
    confirmed: BTreeMap<u64, (TickHash, Vec<Digest>)>,
    shots: BTreeMap<Player, Vec<I>>,
}

/// The one-shots of an input, without its held controls.
fn shots_of<I: Input>(input: &I) -> Option<I> {
    (*input != input.held()).then(|| I::default().with_one_shots_of(input))
}

impl<I: Input> Diary<I> {
    pub fn round(&self) -> Option<usize> {
        Some(self.stays.last()?.round)
    }

    pub fn restart(&mut self) {
        (self.open, self.told) = (BTreeSet::new(), 0);
    }

    pub fn note_input(&mut self, player: Player, input: &I) {
        if let Some((stay, shots)) = self.stays.last_mut().zip(shots_of(input)) {
            stay.shots.entry(player).or_default().push(shots);
        }
    }

    fn note_event<E: serde::Serialize>(&mut self, told: GameEvent<E>) {
        let is_in_turn = match (told.is_new, told.status) {
            (true, Status::Cancelled) | (false, Status::Predicted) => false,
            (true, status) => {
                self.open.extend((status == Status::Predicted).then_some(told.id));
                told.id == std::mem::replace(&mut self.told, told.id + 1)
            }
            (false, _) => self.open.remove(&told.id),
        };
        if !is_in_turn {
            self.faults.push(format!(
                "event {} of tick {} was told out of turn, as {:?}",
                told.id, told.tick, told.status
            ));
        }
        if told.status == Status::Confirmed {
            match self.stays.last_mut().and_then(|stay| stay.confirmed.get_mut(&told.tick)) {
                Some(tick) => tick.1.push(Digest::of(&told.event)),
                None => self
                    .faults
                    .push(format!("an event was confirmed before its tick, {}", told.tick)),
            }
        }
    }
}

impl<S: Simulation> Guest<S> {
    pub(super) fn take_events(&mut self) {
        let diary = &mut self.diary;
        while let Some(event) = self.client.poll_event() {
            match event {
                ClientEvent::Confirmed { tick, hash } => {
                    if diary.stays.last_mut().is_none_or(|stay| {
                        stay.confirmed.insert(tick, (hash, Vec::new())).is_some()
                    }) {
                        diary.faults.push(format!("tick {tick} was confirmed twice"));
                    }
                }
                ClientEvent::Game(event) => diary.note_event(event),
                ClientEvent::Welcomed { world, tick, .. } => {
                    diary.stays.push(Stay {
                        round: world as usize,
                        first_tick: tick,
                        ..Stay::default()
                    });
                    self.news.push(event);
                }
                other => self.news.push(other),
            }
        }
    }
}

type Log<I> = Vec<(TickInputs<I>, TickHash)>;

/// What the host sealed.
pub(super) struct Record<I> {
    setups: Vec<Vec<u8>>,
    /// One for each world that has begun.
    logs: Vec<Log<I>>,
}

impl<I: Input> Record<I> {
    pub fn new(setup: &[u8]) -> Record<I> {
        Record { setups: vec![setup.into()], logs: vec![Vec::new()] }
    }

    pub fn queue_world(&mut self, setup: &[u8]) {
        self.setups.push(setup.into());
    }

    pub fn round(&self) -> usize {
        self.logs.len() - 1
    }

    pub fn log(&self) -> &[(TickInputs<I>, TickHash)] {
        self.logs.last().map_or(&[], |log| log)
    }

    /// Gives back the events that it does not keep.
    pub fn note(&mut self, event: HostEvent<I>) -> Option<HostEvent<I>> {
        if let HostEvent::Sealed { inputs, hash, .. } = event {
            self.logs.last_mut()?.push((inputs, hash));
            return None;
        }
        self.logs.extend((event == HostEvent::NextWorld).then(Vec::new));
        Some(event)
    }

    pub fn audit<S: Simulation<Input = I>>(&self, guests: &[Guest<S>]) -> Result<(), String> {
        for (index, guest) in guests.iter().enumerate() {
            let unsettled = guest.diary.open.first().filter(|_| !guest.is_dead);
            let unsettled = unsettled
                .map(|id| format!("event {id} was predicted, and neither confirmed nor cancelled"));
            if let Some(fault) = guest.diary.faults.first().cloned().or(unsettled) {
                return Err(format!("guest {index}: {fault}"));
            }
        }
        (0..self.logs.len()).try_for_each(|round| {
            self.audit_ticks(round, guests)?;
            self.audit_shots(round, guests)
        })
    }

    fn audit_ticks<S: Simulation<Input = I>>(
        &self,
        round: usize,
        guests: &[Guest<S>],
    ) -> Result<(), String> {
        let setup = self
            .setups
            .get(round)
            .ok_or("a world was queued at the host, and not at the network")?;
        let mut alone = S::start(setup).map_err(|error| error.to_string())?;
        let stays = Vec::from_iter(stays_in(round, guests));
        for (inputs, hash) in &self.logs[round] {
            alone.step(inputs);
            let (tick, truth) =
                (alone.tick(), (alone.hash(), alone.events().iter().map(Digest::of).collect()));
            if truth.0 != *hash {
                return Err(format!(
                    "the host's hash of tick {tick} is not that of its log, run alone"
                ));
            }
            for (index, _, stay) in &stays {
                match stay.confirmed.get(&tick) {
                    Some(seen) if seen.0 != truth.0 => {
                        return Err(format!(
                            "guest {index}: its hash of tick {tick} is not the log's"
                        ));
                    }
                    Some(seen) if *seen != truth => {
                        return Err(format!(
                            "guest {index}: its events of tick {tick} are not the log's"
                        ));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// A seat's one-shots in the log are those of its stays, one after another. Each may be cut short, but
    /// for one that lasted until its player left or the match ended.
    fn audit_shots<S: Simulation<Input = I>>(
        &self,
        round: usize,
        guests: &[Guest<S>],
    ) -> Result<(), String> {
        let mut stays = Vec::from_iter(stays_in(round, guests));
        stays.sort_by_key(|(.., stay)| stay.first_tick);
        for player in (0..).map_while(Player::new) {
            let sealed = Vec::from_iter(
                self.logs[round].iter().filter_map(|step| shots_of(step.0.get(player)?)),
            );
            let mut places = BTreeSet::from([0]);
            for (index, is_last, stay) in &stays {
                let Some(sent) = stay.shots.get(&player) else { continue };
                let guest = &guests[*index];
                let is_whole = *is_last
                    && !guest.left_unheard
                    && round + 1 == self.logs.len()
                    && guest.client.outcome() == Some(Ok(()));
                let ends = |&from: &usize| {
                    let alike =
                        sent.iter().zip(&sealed[from..]).take_while(|(a, b)| a == b).count();
                    from + if is_whole { sent.len() } else { 0 }..=from + alike
                };
                places = places.iter().flat_map(ends).collect();
                if places.is_empty() {
                    return Err(format!(
                        "guest {index}: a one-shot of {player} was lost, doubled or out of order"
                    ));
                }
            }
            if !places.contains(&sealed.len()) {
                return Err(format!("a one-shot of {player} was sealed twice, or out of order"));
            }
        }
        Ok(())
    }
}

/// Each with its guest, and whether it was that guest's last.
fn stays_in<S: Simulation>(
    round: usize,
    guests: &[Guest<S>],
) -> impl Iterator<Item = (usize, bool, &Stay<S::Input>)> {
    guests.iter().enumerate().flat_map(move |(index, guest)| {
        let stays = guest.diary.stays.iter().enumerate().filter(move |stay| stay.1.round == round);
        stays.map(move |(k, stay)| (index, k + 1 == guest.diary.stays.len(), stay))
    })
}
