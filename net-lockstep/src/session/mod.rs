//! One machine's part in a match, whether it plays alone, hosts or has joined.

mod options;
mod tape;

pub use options::SessionOptions;

use crate::protocol::{Latch, Solo};
#[cfg(feature = "quic")]
use crate::{Client, Host, HostEvent, Invite};
use crate::{ClientEvent, ClientStats, Error, Frame, Peer};
use ninepin_fixed::{Player, Simulation};
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;
use tape::Tape;

/// A host's events past this many are dropped, oldest first, if nobody takes them.
#[cfg(feature = "quic")]
const MOST_HOST_EVENTS: usize = 256;

/// A match as a game loop plays it. On every frame, [give](Session::give) it the controls, [update](Session::update)
/// it, take its [events](Session::poll_event), and draw its [frame](Session::frame). None of that blocks, and it is
/// the same whether the match is local or networked.
pub struct Session<S: Simulation> {
    side: Side<S>,
    /// One for each of this machine's players.
    latches: Vec<Latch<S::Input>>,
    tape: Tape<S>,
}

enum Side<S: Simulation> {
    Local {
        solo: Box<Solo<S>>,
        began: Instant,
        last_tick: u64,
    },
    #[cfg(feature = "quic")]
    Online {
        client: Box<Client<S>>,
        host: Option<Box<Hosting<S>>>,
    },
}

#[cfg(feature = "quic")]
struct Hosting<S: Simulation> {
    host: Host<S>,
    events: std::collections::VecDeque<HostEvent<S::Input>>,
}

/// The simulation at tick 0, and a seed that is small enough for JSON and for an inputs file.
fn start<S: Simulation>(setup: &[u8], options: &SessionOptions) -> Result<(S, u64), Error> {
    let seed = options.host.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 34);
    S::start(setup)
        .map(|simulation| (simulation, seed))
        .map_err(|error| Error::Setup(error.to_string()))
}

impl<S: Simulation> Session<S> {
    /// Plays on this machine alone. `setup` is what the simulation starts from, such as a world file.
    pub fn local(setup: impl AsRef<[u8]>, options: SessionOptions) -> Result<Session<S>, Error> {
        let (simulation, seed) = start::<S>(setup.as_ref(), &options)?;
        let solo = Box::new(Solo::new(simulation, options.client.clone(), seed)?);
        let tape = Tape::begin(options.record.as_deref(), setup.as_ref(), solo.simulation())?;
        let last_tick = options.host.end_at(solo.simulation().tick_rate()).unwrap_or(u64::MAX);
        Ok(Session::new(Side::Local { solo, began: Instant::now(), last_tick }, tape, &options))
    }

    /// Hosts a match, and plays in it. Others join with its [invite](Session::invite).
    #[cfg(feature = "quic")]
    pub fn host(setup: impl AsRef<[u8]>, mut options: SessionOptions) -> Result<Session<S>, Error> {
        let (simulation, seed) = start::<S>(setup.as_ref(), &options)?;
        options.host.seed = Some(seed);
        let host =
            Host::listen(options.listen.clone(), simulation, setup.as_ref(), options.host.clone())?;
        let client = Box::new(host.join(options.client.clone())?);
        let tape = Tape::begin(options.record.as_deref(), setup.as_ref(), host.simulation())?;
        let host = Some(Box::new(Hosting { host, events: Default::default() }));
        Ok(Session::new(Side::Online { client, host }, tape, &options))
    }

    /// Joins a match by its invite, which takes a few round trips and at most 10 seconds. The world comes from the host.
    #[cfg(feature = "quic")]
    pub fn join(invite: &str, options: SessionOptions) -> Result<Session<S>, Error> {
        if options.record.is_some() {
            return Err(Error::BadOption(
                "a match is recorded by its host, and not by one who joins",
            ));
        }
        let client = Box::new(Client::connect(&invite.parse()?, options.client.clone())?);
        Ok(Session::new(Side::Online { client, host: None }, Tape::none(), &options))
    }

    fn new(side: Side<S>, tape: Tape<S>, options: &SessionOptions) -> Session<S> {
        Session {
            side,
            tape,
            latches: options.client.players.iter().map(|_| Latch::default()).collect(),
        }
    }

    /// What others join with, if this is the host.
    #[cfg(feature = "quic")]
    pub fn invite(&self) -> Option<&Invite> {
        let Side::Online { host, .. } = &self.side else { return None };
        host.as_ref().map(|it| it.host.invite())
    }

    /// Gives the controls of this machine's first player, as they are on this frame. Each one-shot acts once,
    /// however many ticks the frame has.
    pub fn give(&mut self, input: impl Into<S::Input>) {
        self.give_for(0, input);
    }

    /// The same for any of its players, by their place in the options.
    pub fn give_for(&mut self, index: usize, input: impl Into<S::Input>) {
        if let Some(latch) = self.latches.get_mut(index) {
            latch.give(input.into());
        }
    }

    /// Takes in what has come, rolls back if it must, and takes each step that is due, on the controls that were given.
    pub fn update(&mut self) {
        let (mut latches, mut next) = (std::mem::take(&mut self.latches), 0);
        self.update_with(|_, _| {
            let index = next % latches.len();
            next += 1;
            latches[index].take()
        });
        self.latches = latches;
    }

    /// The same, with `control` asked for each of this machine's players on each tick, as a bot is.
    pub fn update_with(&mut self, mut control: impl FnMut(&S, Player) -> S::Input) {
        match &mut self.side {
            Side::Local { solo, began, last_tick } => {
                let now = began.elapsed();
                while solo.simulation().tick() < *last_tick
                    && let Some(inputs) = solo.step_if_due(now, &mut control)
                {
                    self.tape.add(solo.simulation(), &inputs);
                }
            }
            #[cfg(feature = "quic")]
            Side::Online { client, host } => {
                client.update(control);
                let Some(Hosting { host, events }) = host.as_deref_mut() else { return };
                host.update_with(|simulation, inputs| self.tape.add(simulation, inputs));
                let news = std::iter::from_fn(|| host.poll_event());
                events.extend(news.filter(|event| !matches!(event, HostEvent::Sealed { .. })));
                events.drain(..events.len().saturating_sub(MOST_HOST_EVENTS));
            }
        }
    }

    /// The next thing that has happened. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<ClientEvent<S::Event>> {
        match &mut self.side {
            Side::Local { solo, .. } => solo.poll_event(),
            #[cfg(feature = "quic")]
            Side::Online { client, .. } => client.poll_event(),
        }
    }

    /// For a host, the next of who has come, gone or fallen out of sync.
    #[cfg(feature = "quic")]
    pub fn poll_host_event(&mut self) -> Option<HostEvent<S::Input>> {
        let Side::Online { host, .. } = &mut self.side else { return None };
        host.as_mut()?.events.pop_front()
    }

    /// The simulation at its latest tick, which may be predicted. One who joins has none until the world has come.
    pub fn simulation(&self) -> Option<&S> {
        match &self.side {
            Side::Local { solo, .. } => Some(solo.simulation()),
            #[cfg(feature = "quic")]
            Side::Online { client, .. } => client.simulation(),
        }
    }

    /// Where to draw everything now: between two ticks, and with corrections smoothed.
    pub fn frame(&mut self) -> Option<Frame<'_>> {
        match &mut self.side {
            Side::Local { solo, began, .. } => Some(solo.frame(began.elapsed())),
            #[cfg(feature = "quic")]
            Side::Online { client, .. } => client.frame(),
        }
    }

    /// This machine's players, once they have seats.
    pub fn players(&self) -> impl Iterator<Item = Player> + use<S> {
        let peer: Option<Peer> = match &self.side {
            Side::Local { solo, .. } => Some(solo.peer()),
            #[cfg(feature = "quic")]
            Side::Online { client, .. } => client.peer(),
        };
        peer.unwrap_or_default().players()
    }

    /// How the connection stands. For a local match all of it is zero.
    pub fn stats(&self) -> ClientStats {
        match &self.side {
            Side::Local { .. } => ClientStats::default(),
            #[cfg(feature = "quic")]
            Side::Online { client, .. } => client.stats(),
        }
    }

    /// Whether the match goes on. Once it does not, [`Session::finish`] tells how it ended.
    pub fn is_running(&self) -> bool {
        match &self.side {
            Side::Local { solo, last_tick, .. } => solo.simulation().tick() < *last_tick,
            #[cfg(feature = "quic")]
            Side::Online { client, host } => {
                client.outcome().is_none() || host.as_ref().is_some_and(|it| !it.host.is_finished())
            }
        }
    }

    /// Sleeps until there is something to update, for a loop that has no display to wait for.
    pub fn wait(&mut self) {
        match &mut self.side {
            Side::Local { solo, began, .. } => {
                std::thread::sleep(solo.next_step().saturating_sub(began.elapsed()))
            }
            #[cfg(feature = "quic")]
            Side::Online { client, host: None } => client.wait(),
            // Its own client has deadlines too, and neither side's wait is ended by the other's.
            #[cfg(feature = "quic")]
            Side::Online { .. } => std::thread::sleep(std::time::Duration::from_millis(2)),
        }
    }

    /// Leaves the match, or ends it if this is its host, and completes the replay. It waits for the goodbyes, which
    /// take a round trip, or up to 10 seconds from a machine that is silent.
    pub fn finish(&mut self) -> Result<(), Error> {
        match &mut self.side {
            Side::Local { solo, last_tick, .. } => *last_tick = solo.simulation().tick(),
            #[cfg(feature = "quic")]
            Side::Online { host: Some(it), .. } => it.host.end(),
            #[cfg(feature = "quic")]
            Side::Online { client, .. } => client.leave(),
        }
        while self.is_running() {
            self.wait();
            self.update_with(|_, _| S::Input::default());
        }
        let recorded = self.tape.finish();
        match &self.side {
            Side::Local { .. } => recorded,
            #[cfg(feature = "quic")]
            Side::Online { client, .. } => client.outcome().unwrap_or(Ok(())).and(recorded),
        }
    }
}
