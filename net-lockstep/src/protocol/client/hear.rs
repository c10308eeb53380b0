//! What a client does with what the host sends.

use super::session::Session;
use super::{Client, ClientEvent, Stage, simulates};
use crate::Error;
use crate::protocol::parcel::{self, Pieces};
use crate::protocol::sparse;
use crate::protocol::time::micros;
use crate::protocol::wire::{
    FromClient, FromHost, MAX_EVIDENCE_BYTES, MAX_SNAPSHOT_BYTES, Refusal, Start,
};
use crate::protocol::{MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Packet};
use ninepin_fixed::state::{from_bytes, to_bytes};
use ninepin_fixed::{MAX_TICK, Simulation};
use std::time::Duration;

fn broken(why: impl ToString) -> Error {
    Error::Protocol(why.to_string())
}

fn too_large() -> Error {
    broken("its world or its snapshot is damaged, or past the limit, 1 GiB")
}

impl<S: Simulation> Client<S> {
    /// Takes a packet, with the time that it came.
    pub fn receive(&mut self, packet: &Packet, came_at: Duration) {
        let Some(line) = &mut self.line else { return };
        line.was_heard = true;
        if !matches!(self.stage, Stage::Leaving) {
            (self.silence, line.silence_before) = (0, 0);
        }
        if std::mem::take(&mut self.is_interrupted) {
            self.out.events.push_back(ClientEvent::Resumed);
        }
        let heard = match (packet, &mut self.session) {
            (Packet::Message(bytes), _) => self.hear_message(bytes),
            (Packet::Datagram(bytes), Some(session)) if bytes.len() <= MAX_DATAGRAM_BYTES => {
                let sealed =
                    sparse::expand(bytes).and_then(|it| from_bytes::<Option<_>>(&it).ok()?);
                sealed.map_or(Ok(()), |sealed| {
                    session.hear_datagram(sealed, micros(came_at), &mut self.out)
                })
            }
            (Packet::Datagram(_), _) => Ok(()),
        };
        heard.unwrap_or_else(|error| self.finish(Err(error)));
    }

    fn hear_message(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() > MAX_MESSAGE_BYTES {
            return Err(broken("a message is past the limit, 64 KiB"));
        }
        let message = from_bytes(bytes)
            .map_err(|error| broken(format!("a message cannot be read: {error}")))?;
        let must_wait = self.must_wait(&message);
        self.line.iter_mut().for_each(|line| line.has_all |= matches!(message, FromHost::End));
        match &mut self.line {
            Some(_) if matches!(message, FromHost::Refusal(_)) => self.obey(message),
            Some(line) if must_wait || !line.deferred.is_empty() => {
                line.deferred.push_back((message, bytes.len()));
                line.deferred_bytes += bytes.len();
                if line.deferred_bytes > MAX_SNAPSHOT_BYTES { Err(too_large()) } else { Ok(()) }
            }
            _ => self.obey(message),
        }
    }

    /// The next world waits until the last has been played to its end.
    fn must_wait(&self, message: &FromHost<S::Input>) -> bool {
        match (message, &self.session, &self.stage) {
            (FromHost::Start(start), Some(session), Stage::On) => {
                start.round != session.round && session.has_log_to_confirm()
            }
            _ => false,
        }
    }

    pub(super) fn hear_what_is_deferred(&mut self) {
        while let Some(next) = self.line.as_ref().and_then(|line| line.deferred.front())
            && !self.must_wait(&next.0)
            && let Some(line) = &mut self.line
            && let Some((message, bytes)) = line.deferred.pop_front()
        {
            line.deferred_bytes -= bytes;
            self.obey(message).unwrap_or_else(|error| self.finish(Err(error)));
        }
    }

    fn obey(&mut self, message: FromHost<S::Input>) -> Result<(), Error> {
        let Some(line) = &mut self.line else { return Ok(()) };
        match (message, &mut self.session, &self.stage) {
            (FromHost::Refusal(refusal), ..) => return Err(refusal.into()),
            (FromHost::Desync { desync, wants_state }, Some(session), _) => {
                tracing::warn!(tick = desync.tick, "out of sync with the host");
                self.out.stats.desyncs += 1;
                self.out.events.push_back(ClientEvent::Desync(desync));
                if wants_state {
                    let bytes = session.timeline.unchecked_state(desync.tick).map(to_bytes);
                    let bytes = bytes.filter(|bytes| bytes.len() <= MAX_EVIDENCE_BYTES);
                    line.evidence = Some((Pieces::new(bytes.iter().map(|it| parcel::pack(it))), 0));
                }
            }
            (FromHost::Farewell, _, Stage::Leaving) => self.finish(Ok(())),
            (_, _, Stage::Leaving) => {}
            (FromHost::Piece(piece), ..)
                if line.pieces.len() + piece.len() <= MAX_SNAPSHOT_BYTES =>
            {
                line.pieces.extend(piece);
            }
            (FromHost::Piece(_), ..) => return Err(too_large()),
            (FromHost::Start(start), ..) => {
                let pieces = std::mem::take(&mut line.pieces);
                self.start(start, &pieces)?;
            }
            (FromHost::Log(stretch), Some(session), _) => session.hear_log(stretch)?,
            (FromHost::End, _, _) => self.stage = Stage::Ending,
            _ => return Err(broken("a message came out of turn")),
        }
        Ok(())
    }

    fn start(&mut self, start: Start<S::Input>, pieces: &[u8]) -> Result<(), Error> {
        if start.tick > MAX_TICK || start.peer.count() != self.options.players.len() {
            return Err(broken("it gave a tick past the limit, or seats that were not asked for"));
        }
        let (setup, state) =
            pieces.split_at_checked(start.setup_bytes as usize).ok_or_else(too_large)?;
        let unpack = |bytes| match simulates::<S>() {
            true => parcel::unpack(bytes, MAX_SNAPSHOT_BYTES).ok_or_else(too_large),
            false => Ok(Vec::new()),
        };
        let state: S::State = from_bytes(&unpack(state)?)
            .map_err(|error| broken(format!("its snapshot cannot be read: {error}")))?;
        if simulates::<S>() && S::hash_of(&state) != start.hash {
            return Err(broken("its snapshot does not have the hash that it gave"));
        }
        let ready = FromClient::Ready(start.epoch);
        match &mut self.session {
            Some(session) if session.is_continued_by(&start) => {
                self.out.events.push_back(ClientEvent::Restored { tick: start.tick });
                session.restart(start, state);
            }
            session => {
                session
                    .iter_mut()
                    .for_each(|session| session.timeline.give_up_guesses(&mut self.out));
                let mut simulation = match session.take_if(|session| session.round == start.round) {
                    Some(session) => session.timeline.simulation,
                    None => S::start(&unpack(setup)?)
                        .map_err(|error| broken(format!("its world cannot be started: {error}")))?,
                };
                simulation.restore(&state);
                (self.prepare)(&mut simulation, start.peer);
                tracing::info!(peer = %start.peer, tick = start.tick, "welcomed");
                self.out.events.push_back(ClientEvent::Welcomed {
                    peer: start.peer,
                    world: start.round,
                    tick: start.tick,
                });
                *session = Some(Session::new(simulation, start, &self.options));
            }
        }
        self.out.send(&ready);
        Ok(())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Error {
        let why = refusal.why.chars().filter(|c| !c.is_control()).take(1_000).collect();
        if refusal.incompatible { Error::Incompatible(why) } else { Error::Refused(why) }
    }
}
