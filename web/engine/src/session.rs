//! A match in real time, alone or with a host. JavaScript brings the clock and carries the packets.

use crate::game::require_game;
use crate::numbers::{time, whole};
use crate::sight::{Changed, Poses, Seen, Sight, Source};
use crate::{Result, fault, reading};
use ninepin_fixed::state::TickHash;
use ninepin_fixed::{Input, Player, Profile, Random, Simulation};
use ninepin_net::protocol::{Client, Latch, Packet, Secret, Solo};
use ninepin_net::{ClientEvent, ClientOptions, ClientStats, Invite, Status, Token};
use ninepin_worlds::{AnyInput, AnyMatch, Game, PlayerInput};
use serde::Serialize;
use serde_json::{Value, json};
use std::{cell::RefCell, rc::Rc, time::Duration};
use wasm_bindgen::prelude::wasm_bindgen;

/// With its player, they are all that one machine may have.
const MAX_BOTS: u32 = 7;

/// What the transport tells.
enum Heard {
    Packet(Packet, Duration),
    Connected,
    Closed(String),
    Failed(String),
    /// The player's own wish.
    Leave,
}

enum Side {
    Local(Box<Solo<AnyMatch>>),
    Online(Box<Client<AnyMatch>>),
}

struct Session {
    side: Side,
    latch: Latch<PlayerInput<AnyInput>>,
    /// Those of the seats after the first, each with its last input.
    bots: Vec<(Random, PlayerInput<AnyInput>)>,
    confirmed: Option<(u64, TickHash)>,
    now: Duration,
    /// Whether the scene was at another tick than the last frame, whose changes are then not the scene's.
    is_behind: bool,
}

fn local(setup: &[u8], mut options: ClientOptions, bots: u8, seed: u64) -> Result<Session> {
    require_game()?;
    for number in 1..=bots {
        options.players.push(Profile::new(&format!("Bot {number}"), 0)?);
    }
    let solo = Solo::new(AnyMatch::load(setup)?, options, seed)?;
    let bots = (1..=bots).map(|seat| (Random::new(seed + u64::from(seat)), PlayerInput::default()));
    Ok(Session { bots: bots.collect(), ..Session::new(Side::Local(solo.into())) })
}

fn join(secret: Secret, options: ClientOptions, now: Duration) -> Result<Session> {
    require_game()?;
    Ok(Session::new(Side::Online(Client::new(secret, options, now)?.into())))
}

impl Session {
    fn new(side: Side) -> Session {
        Session {
            side,
            is_behind: false,
            latch: Latch::default(),
            bots: Vec::new(),
            confirmed: None,
            now: Duration::ZERO,
        }
    }

    fn game(&self) -> Option<&AnyMatch> {
        match &self.side {
            Side::Local(solo) => Some(solo.simulation()),
            Side::Online(client) => client.simulation(),
        }
    }

    fn client(&mut self) -> Option<&mut Client<AnyMatch>> {
        if let Side::Online(client) = &mut self.side { Some(client) } else { None }
    }

    fn poll_event(&mut self) -> Option<ClientEvent<<AnyMatch as Simulation>::Event>> {
        match &mut self.side {
            Side::Local(solo) => solo.poll_event(),
            Side::Online(client) => client.poll_event(),
        }
    }
}

impl Source for Session {
    fn seen(&self) -> Seen<'_> {
        self.game().map_or(Seen::Nothing, |game| Seen::Scene(game.scene()))
    }

    fn drawn(&mut self) -> Option<Poses> {
        Some(self.frame()?.poses().collect())
    }

    fn changed(&mut self) -> Option<Changed> {
        let (tick, was_behind) = (self.game()?.tick(), self.is_behind);
        let frame = self.frame()?;
        let changed = Some(frame.changes().collect()).filter(|_| !frame.is_whole());
        self.is_behind = tick != frame.tick();
        changed.filter(|_| !self.is_behind && !was_behind)
    }

    fn scores(&self) -> Vec<(String, i64)> {
        self.game().map(|game| game.game().scores()).unwrap_or_default()
    }
}

impl Session {
    fn frame(&mut self) -> Option<ninepin_net::Frame<'_>> {
        match &mut self.side {
            Side::Local(solo) => Some(solo.frame(self.now)),
            Side::Online(client) => client.frame(self.now),
        }
    }

    fn give(&mut self, rows: &[String]) -> Result<()> {
        let input =
            self.game().map(|game| game.input_from_rows(rows)).transpose().map_err(fault)?;
        self.latch.give(input.unwrap_or_default());
        Ok(())
    }

    /// Gives what has happened.
    fn update(&mut self, now: Duration) -> Value {
        self.now = now;
        let mut control = |game: &AnyMatch, player: Player| match player
            .seat()
            .checked_sub(1)
            .and_then(|bot| self.bots.get_mut(usize::from(bot)))
        {
            Some((random, last)) => {
                *last = last.held();
                game.game().bot(game.scene(), player, last, random);
                last.clone()
            }
            None => self.latch.take(),
        };
        match &mut self.side {
            Side::Local(solo) => while solo.step_if_due(now, &mut control).is_some() {},
            Side::Online(client) => client.update(now, control),
        }
        let mut news = Vec::new();
        while let Some(event) = self.poll_event() {
            if let ClientEvent::Confirmed { tick, hash, .. } = event {
                self.confirmed = Some((tick, hash));
            }
            news.extend(describe(event));
        }
        news.into()
    }

    fn status(&self) -> Value {
        let (peer, stats, outcome, wants_connection) = match &self.side {
            Side::Local(solo) => (Some(solo.peer()), ClientStats::default(), None, false),
            Side::Online(it) => (it.peer(), it.stats(), it.outcome(), it.wants_connection()),
        };
        let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
        json!({
            "seat": peer.and_then(|peer| peer.players().next()).map(|player| player.seat()),
            "confirmed": self.confirmed.map(|(tick, hash)| json!({ "tick": tick, "hash": hash.to_string() })),
            "isOver": outcome.is_some(),
            "error": outcome.and_then(|outcome| outcome.err()).map(|error| error.to_string()),
            "wantsConnection": wants_connection,
            "stats": {
                "roundTripMs": milliseconds(stats.round_trip),
                "jitterMs": milliseconds(stats.jitter),
                "inputDelayMs": milliseconds(stats.input_delay),
                "predictedTicks": stats.predicted_ticks,
                "agreedTick": stats.agreed_tick,
                "datagramsReceived": stats.datagrams_received,
                "datagramsLost": stats.datagrams_lost,
                "rollbacks": stats.rollbacks,
                "ticksRedone": stats.ticks_redone,
                "reused": stats.reuse.share().to_f64(),
                "stalls": stats.stalls,
                "desyncs": stats.desyncs,
                "reconnections": stats.reconnections,
            },
        })
    }

    fn hear(&mut self, heard: Heard) {
        let Some(client) = self.client() else { return };
        match heard {
            Heard::Packet(packet, at) => client.receive(&packet, at),
            Heard::Connected => client.reconnected(),
            Heard::Closed(why) => client.closed(&why),
            Heard::Failed(why) => client.disconnected(&why),
            Heard::Leave => client.leave(),
        }
    }

    fn transmit(&mut self) -> Option<Packet> {
        self.client()?.poll_transmit()
    }
}

fn describe(event: ClientEvent<impl Serialize>) -> Option<Value> {
    Some(match event {
        ClientEvent::Welcomed { world, tick, .. } => {
            json!({ "kind": "welcomed", "world": world, "tick": tick })
        }
        ClientEvent::Game(told) => {
            let status = match told.status {
                Status::Predicted => "predicted",
                Status::Confirmed => "confirmed",
                Status::Cancelled => "cancelled",
            };
            let event = reading::event(told.tick, &told.event);
            json!({ "kind": "game", "id": told.id, "isNew": told.is_new, "status": status, "event": event })
        }
        ClientEvent::Desync(desync) => json!({ "kind": "desync", "tick": desync.tick }),
        ClientEvent::Restored { tick, .. } => json!({ "kind": "restored", "tick": tick }),
        ClientEvent::Interrupted => json!({ "kind": "interrupted" }),
        ClientEvent::Resumed => json!({ "kind": "resumed" }),
        _ => return None,
    })
}

/// Who plays, and how.
#[wasm_bindgen]
pub struct Seat(ClientOptions);

#[wasm_bindgen]
impl Seat {
    /// With no name it watches.
    #[wasm_bindgen(constructor)]
    pub fn new(name: Option<String>, team: f64, window: Option<f64>, token: &[u8]) -> Result<Seat> {
        let (mut options, team) = (ClientOptions::default(), whole("the team", team, 255)? as u8);
        options.players =
            name.iter().map(|name| Ok(Profile::new(name, team)?)).collect::<Result<_>>()?;
        options.prediction_window = window
            .map_or(Ok(options.prediction_window), |it| whole("the prediction window", it, 240))?;
        options.token = Some(Token(token.try_into().map_err(|_| fault("a token is 16 bytes"))?));
        Ok(Seat(options))
    }
}

#[wasm_bindgen(js_name = readInvite)]
pub fn read_invite(invite: &str) -> Result<String> {
    let invite: Invite = invite.parse()?;
    Ok(json!({ "address": invite.address(), "pin": invite.keys().0 }).to_string())
}

#[wasm_bindgen]
pub struct RawSession(Rc<RefCell<Session>>);

#[wasm_bindgen]
impl RawSession {
    pub fn local(setup: &[u8], seat: Seat, bots: f64, seed: f64) -> Result<RawSession> {
        let (bots, seed) = (
            whole("the number of bots", bots, MAX_BOTS)?,
            whole("the seed", seed, i32::MAX as u32)?,
        );
        Ok(RawSession(Rc::new(local(setup, seat.0, bots as u8, seed.into())?.into())))
    }

    /// Its hello waits for the first connection.
    pub fn join(invite: &str, seat: Seat, now: f64) -> Result<RawSession> {
        let secret = invite.parse::<Invite>()?.keys().1;
        Ok(RawSession(Rc::new(join(secret, seat.0, time(now))?.into())))
    }

    pub fn sight(&self) -> Sight {
        Sight::new(self.0.clone())
    }

    pub fn give(&self, rows: &str) -> Result<()> {
        self.0.borrow_mut().give(&serde_json::from_str::<Vec<String>>(rows)?)
    }

    pub fn update(&self, now: f64) -> String {
        self.0.borrow_mut().update(time(now)).to_string()
    }

    pub fn status(&self) -> String {
        self.0.borrow().status().to_string()
    }

    pub fn receive(&self, bytes: Vec<u8>, is_datagram: bool, now: f64) {
        let packet = if is_datagram { Packet::Datagram(bytes) } else { Packet::Message(bytes) };
        self.0.borrow_mut().hear(Heard::Packet(packet, time(now)));
    }

    pub fn reconnected(&self) {
        self.0.borrow_mut().hear(Heard::Connected);
    }

    pub fn closed(&self, why: String, is_on_purpose: bool) {
        self.0.borrow_mut().hear(if is_on_purpose {
            Heard::Closed(why)
        } else {
            Heard::Failed(why)
        });
    }

    pub fn leave(&self) {
        self.0.borrow_mut().hear(Heard::Leave);
    }

    /// The next packet, after a byte that is 1 for a datagram and 0 for a message.
    pub fn transmit(&self) -> Option<Vec<u8>> {
        Some(match self.0.borrow_mut().transmit()? {
            Packet::Datagram(bytes) => [&[1], &bytes[..]].concat(),
            Packet::Message(bytes) => [&[0], &bytes[..]].concat(),
        })
    }
}
