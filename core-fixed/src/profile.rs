//! What a player says of itself on joining.

use serde::{Deserialize, Serialize};

const MAX_NAME_BYTES: usize = 64;
const MAX_DATA_BYTES: usize = 256;

/// A player's name, team and any other data. It is sealed with the join, so every machine and the replay
/// have it. It is the player's own word, and game logic may ignore it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Profile {
    name: String,
    team: u8,
    data: Vec<u8>,
}

/// Why a profile was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{bytes} bytes are past the limit on a player's {what}, {limit} bytes")]
pub struct ProfileError {
    what: &'static str,
    bytes: usize,
    limit: usize,
}

fn check(what: &'static str, bytes: usize, limit: usize) -> Result<(), ProfileError> {
    if bytes <= limit { Ok(()) } else { Err(ProfileError { what, bytes, limit }) }
}

impl Profile {
    pub(crate) const EMPTY: Profile = Profile { name: String::new(), team: 0, data: Vec::new() };

    /// A name of up to 64 bytes, and a team.
    pub fn new(name: &str, team: u8) -> Result<Profile, ProfileError> {
        check("name", name.len(), MAX_NAME_BYTES)?;
        Ok(Profile { name: name.into(), team, data: Vec::new() })
    }

    /// The same, with up to 256 bytes of the game's own, such as a choice of character.
    pub fn with_data(self, data: &[u8]) -> Result<Profile, ProfileError> {
        check("data", data.len(), MAX_DATA_BYTES)?;
        Ok(Profile { data: data.into(), ..self })
    }

    /// The name. It may hold any characters.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The team.
    pub fn team(&self) -> u8 {
        self.team
    }

    /// The game's own bytes.
    pub fn data(&self) -> &[u8] {
        &self.data
    }
}

#[derive(Deserialize)]
struct Unchecked {
    name: String,
    team: u8,
    data: Vec<u8>,
}

impl TryFrom<Unchecked> for Profile {
    type Error = ProfileError;
    fn try_from(Unchecked { name, team, data }: Unchecked) -> Result<Profile, ProfileError> {
        Profile::new(&name, team)?.with_data(&data)
    }
}
