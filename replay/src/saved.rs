//! One tick of a match, in a file.

use crate::chunk::{Chunks, Name, SNAPSHOT, Writer};
use crate::header::Header;
use crate::{Error, FileKind};
use ninepin_fixed::state::{Fields, TickHash, to_bytes};
use ninepin_fixed::{Identity, Simulation, TickInputs};
use std::io::{self, Read, Write};
use std::path::Path;

/// The hash that the match had at tick 0.
const ORIGIN: Name = *b"ORIG";
/// The inputs of the last step and the state, as postcard.
const STATE: Name = *b"STAT";
/// The same again, as their fields.
const FIELDS: Name = *b"FLDS";

/// All that it takes to go on with a match.
#[non_exhaustive]
pub struct SavedMatch<S: Simulation> {
    /// The hash of tick 0, which tells one world from another however its file is laid out.
    pub origin: TickHash,
    /// The inputs of the last step, which say who is in the match.
    pub inputs: TickInputs<S::Input>,
    /// The state, to restore.
    pub state: S::State,
    /// The earlier revision that it was migrated from. Its `origin` is then that revision's hash.
    pub migrated_from: Option<Identity>,
    tick: u64,
    world_id: Option<String>,
}

impl<S: Simulation> SavedMatch<S> {
    /// Saves a simulation as it is now.
    pub fn new(origin: TickHash, simulation: &S, inputs: &TickInputs<S::Input>) -> SavedMatch<S> {
        let saved = SavedMatch::of_state(origin, simulation.tick(), simulation.save(), inputs);
        SavedMatch { world_id: simulation.world_id(), ..saved }
    }

    /// The same of a state that was saved at a tick.
    #[doc(hidden)]
    pub fn of_state(
        origin: TickHash,
        tick: u64,
        state: S::State,
        inputs: &TickInputs<S::Input>,
    ) -> SavedMatch<S> {
        SavedMatch {
            origin,
            inputs: inputs.clone(),
            state,
            migrated_from: None,
            tick,
            world_id: None,
        }
    }

    /// Refuses to be loaded into a simulation of another world. `origin` is that simulation's hash at tick 0.
    ///
    /// It tells whether the world is certainly the same. With no identity of its world, a snapshot can be compared only in part.
    pub fn check_world(&self, origin: TickHash, simulation: &S) -> Result<bool, Error> {
        let (is_same, is_certain) = match (&self.world_id, simulation.world_id()) {
            // Not every revision changes the hash of every world.
            _ if self.origin == origin => (true, true),
            _ if self.migrated_from.is_none() => (false, true),
            (Some(own), Some(theirs)) => (*own == theirs, true),
            _ => (simulation.could_share_world_with(&self.state), false),
        };
        if is_same { Ok(is_certain) } else { Err(Error::OtherWorld) }
    }

    /// Writes it.
    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let mut writer = Writer::begin(out, SNAPSHOT)?;
        let header = Header::new::<S>(self.tick, S::hash_of(&self.state));
        Header { world: self.world_id.clone(), ..header }.write(&mut writer)?;
        writer.write(ORIGIN, 0, &self.origin.to_bytes())?;
        writer.write(STATE, 0, &to_bytes(&(&self.inputs, &self.state)))?;
        writer.write(FIELDS, 0, &to_bytes(&(self.inputs.fields(), S::fields_of(&self.state))))?;
        writer.out.flush()
    }

    /// Writes it to a file, whole or not at all. It replaces a snapshot, and refuses to replace any other file.
    pub fn write_file(&self, path: &Path) -> io::Result<()> {
        FileKind::Snapshot.check_output(path)?;
        crate::write_atomically(path, |out| self.write(out))
    }

    /// Reads one that this revision of the game wrote, or an earlier one. That is
    /// [migrated](Fields::migrate), and loses its caches. Call [`SavedMatch::check_world`] before you restore its state.
    pub fn read(input: impl Read) -> Result<SavedMatch<S>, Error> {
        let mut chunks = Chunks::open(input, SNAPSHOT)?;
        let (header, ours) = (Header::read(&mut chunks)?, S::identity());
        let theirs = header.identity.clone();
        if theirs.game != ours.game
            || theirs.game_revision > ours.game_revision
            || theirs.engine_revision > ours.engine_revision
        {
            return Err(Error::OtherRevision { theirs, ours });
        }
        let (origin, (head, body)) = (chunks.decode(ORIGIN)?, chunks.expect(STATE)?);
        if theirs != ours {
            let (inputs, state): (Fields, Fields) = chunks.decode(FIELDS)?;
            let both = TickInputs::from_fields(&inputs)
                .and_then(|inputs| Ok((inputs, S::upgrade(state).migrate()?)));
            let (inputs, state) =
                both.map_err(|why| Error::Migration { theirs: theirs.clone(), why })?;
            return Ok(SavedMatch {
                origin,
                inputs,
                state,
                migrated_from: Some(theirs),
                tick: header.tick,
                world_id: header.world,
            });
        }
        let (inputs, state) = head.decode(&body)?;
        chunks.expect(FIELDS)?;
        if S::hash_of(&state) != header.hash {
            return Err(head.damaged("does not have the hash that was saved with it"));
        }
        Ok(SavedMatch {
            origin,
            inputs,
            state,
            migrated_from: None,
            tick: header.tick,
            world_id: header.world,
        })
    }
}

/// A snapshot of any game and revision, as its fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedFields {
    /// What made it.
    pub identity: Identity,
    /// The hash of its world's tick 0.
    pub origin: TickHash,
    /// Its tick.
    pub tick: u64,
    /// The hash there.
    pub hash: TickHash,
    /// The inputs of the last step.
    pub inputs: Fields,
    /// The state.
    pub state: Fields,
}

impl SavedFields {
    /// Reads what [`SavedMatch::write`] wrote.
    pub fn read(input: impl Read) -> Result<SavedFields, Error> {
        let mut chunks = Chunks::open(input, SNAPSHOT)?;
        let Header { identity, tick, hash, .. } = Header::read(&mut chunks)?;
        let (origin, _) = (chunks.decode(ORIGIN)?, chunks.expect(STATE)?);
        let (inputs, state) = chunks.decode(FIELDS)?;
        Ok(SavedFields { identity, origin, tick, hash, inputs, state })
    }
}
