//! One tick of a match, in a file.

use crate::Error;
use crate::chunk::{self, Chunks, Name, SNAPSHOT};
use crate::header::{Header, STATE};
use ninepin_fixed::state::{Fields, TickHash, from_bytes, to_bytes};
use ninepin_fixed::{Identity, Simulation, TickInputs};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

/// The hash that the match had at tick 0.
const ORIGIN: Name = *b"ORIG";
/// The inputs and the state again, as their fields.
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
    tick: u64,
}

impl<S: Simulation> SavedMatch<S> {
    /// Saves a simulation as it is now.
    pub fn new(origin: TickHash, simulation: &S, inputs: &TickInputs<S::Input>) -> SavedMatch<S> {
        SavedMatch {
            origin,
            inputs: inputs.clone(),
            state: simulation.save(),
            tick: simulation.tick(),
        }
    }

    /// The same of a state that was saved at a tick.
    #[doc(hidden)]
    pub fn of_state(
        origin: TickHash,
        tick: u64,
        state: S::State,
        inputs: &TickInputs<S::Input>,
    ) -> SavedMatch<S> {
        SavedMatch { origin, inputs: inputs.clone(), state, tick }
    }

    /// Writes it.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        chunk::begin(&mut out, SNAPSHOT)?;
        Header::new::<S>(self.tick, S::hash_of(&self.state)).write(&mut out)?;
        chunk::write(&mut out, ORIGIN, &self.origin.to_bytes())?;
        chunk::write(&mut out, STATE, &to_bytes(&(&self.inputs, &self.state)))?;
        let fields = (self.inputs.fields(), S::fields_of(&self.state));
        chunk::write(&mut out, FIELDS, &to_bytes(&fields))?;
        out.flush()
    }

    /// Writes it to a file, which is replaced whole or not at all.
    pub fn write_file(&self, path: &Path) -> io::Result<()> {
        // A link is followed, and what is no plain file, as a pipe, cannot be replaced.
        let path = &path.canonicalize().unwrap_or_else(|_| path.into());
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return self.write(BufWriter::new(std::fs::File::create(path)?));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let create = |path: &Path| std::fs::File::create_new(path);
        let file = tempfile::Builder::new().make_in(folder.unwrap_or(".".as_ref()), create)?;
        self.write(BufWriter::new(file.as_file()))?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    }

    /// Reads one that the same game and revision wrote.
    pub fn read(input: impl Read) -> Result<SavedMatch<S>, Error> {
        let mut chunks = Chunks::open(input, SNAPSHOT)?;
        let header = Header::read(&mut chunks)?;
        header.check_identity::<S>()?;
        let origin = from_bytes(&chunks.expect(ORIGIN)?).map_err(|why| chunks.damaged(why))?;
        let (inputs, state) =
            from_bytes(&chunks.expect(STATE)?).map_err(|why| chunks.damaged(why))?;
        chunks.expect(FIELDS)?;
        if S::hash_of(&state) != header.hash {
            return Err(chunks.damaged("its state does not have the hash that was saved with it"));
        }
        Ok(SavedMatch { origin, inputs, state, tick: header.tick })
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
        let origin = from_bytes(&chunks.expect(ORIGIN)?).map_err(|why| chunks.damaged(why))?;
        chunks.expect(STATE)?;
        let (inputs, state) =
            from_bytes(&chunks.expect(FIELDS)?).map_err(|why| chunks.damaged(why))?;
        Ok(SavedFields { identity, origin, tick, hash, inputs, state })
    }
}
