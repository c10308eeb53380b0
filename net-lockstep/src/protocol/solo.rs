//! A match on one machine. It has one simulation and no guesses, and is seen as a client is.

use super::client::view::View;
use super::time::{Micros, SECOND, deadline, duration, micros, tick_time};
use crate::{ClientEvent, ClientOptions, Error, Frame, GameEvent, Peer, Status};
use ninepin_fixed::{Fx, Player, Profile, Simulation, TickInputs};
use std::{collections::VecDeque, time::Duration};

/// Time that it falls further behind than this is lost, so that a long frame does not make the next one longer.
const MOST_BEHIND: Micros = SECOND / 4;

/// A match with no other machine in it. Like the rest of the protocol, it reads no clock.
#[doc(hidden)]
pub struct Solo<S: Simulation> {
    simulation: S,
    players: Vec<(Player, Profile)>,
    /// The guess at the next step's.
    inputs: TickInputs<S::Input>,
    /// When tick 0 was due, once it has been updated.
    began: Option<Micros>,
    view: Option<View<S>>,
    events: VecDeque<ClientEvent<S::Event>>,
    told: u64,
}

impl<S: Simulation> Solo<S> {
    /// Of the options, it uses the players. They take the first seats.
    pub fn new(simulation: S, options: ClientOptions, seed: u64) -> Result<Solo<S>, Error> {
        options.check()?;
        let players = Vec::from_iter((0..).map_while(Player::new).zip(options.players));
        let mut inputs = TickInputs::default();
        inputs.set_seed(seed);
        let mut solo = Solo {
            simulation,
            players,
            inputs,
            began: None,
            view: None,
            events: VecDeque::new(),
            told: 0,
        };
        let (peer, tick) = (solo.peer(), solo.simulation.tick());
        solo.events.push_back(ClientEvent::Welcomed { peer, world: 0, tick });
        Ok(solo)
    }

    /// Its seats.
    pub fn peer(&self) -> Peer {
        Peer::of(self.players.iter().map(|player| player.0))
    }

    /// The simulation.
    pub fn simulation(&self) -> &S {
        &self.simulation
    }

    /// Takes a step if one is due, and gives its inputs. It calls `control` once for each of its players.
    pub fn step_if_due(
        &mut self,
        now: Duration,
        mut control: impl FnMut(&S, Player) -> S::Input,
    ) -> Option<TickInputs<S::Input>> {
        let on_time = micros(now) - self.deadline();
        let began = self.began.unwrap_or(on_time).max(on_time - MOST_BEHIND);
        if *self.began.insert(began) > on_time {
            return None;
        }
        for (player, profile) in &self.players {
            self.inputs.set_as(*player, profile, control(&self.simulation, *player));
        }
        self.simulation.step(&self.inputs);

        let tick = self.simulation.tick();
        self.view.iter_mut().for_each(|view| view.see(tick, &self.simulation));
        for event in self.simulation.events().iter().cloned() {
            self.told += 1;
            let told =
                GameEvent { id: self.told, is_new: true, status: Status::Confirmed, tick, event };
            self.events.push_back(ClientEvent::Game(told));
        }
        self.events.push_back(ClientEvent::Confirmed { tick, hash: self.simulation.hash() });
        let next = self.inputs.next();
        Some(std::mem::replace(&mut self.inputs, next))
    }

    fn deadline(&self) -> Micros {
        deadline(self.simulation.tick_rate(), self.simulation.tick())
    }

    /// When the next step is due.
    pub fn next_step(&self) -> Duration {
        self.began.map_or(Duration::ZERO, |began| duration(began + self.deadline()))
    }

    /// What to draw now.
    pub fn frame(&mut self, now: Duration) -> Frame<'_> {
        let tick = tick_time(self.simulation.tick_rate());
        let left = (micros(self.next_step()) - micros(now)).clamp(0, tick);
        let view =
            self.view.get_or_insert_with(|| View::new(self.simulation.tick(), &self.simulation));
        view.frame(Fx::ONE - Fx::from(left as i32) / tick as i32, micros(now), 0)
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<ClientEvent<S::Event>> {
        self.events.pop_front()
    }
}
