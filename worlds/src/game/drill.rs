//! Planting the least possible desync, to see that it is found.

use super::Game;
use super::matches::Match;
use crate::rules::beings::with_being;
use crate::scene::{Error, check_name};
use ninepin_fixed::Fx;
use ninepin_fixed::state::{Fields, Value, from_bytes, to_bytes};

impl<G: Game> Match<G> {
    /// A drill for desync detection: whenever this copy of the match reaches `tick`, it adds one unit in the last
    /// place to a part's x. If `target` is `game.FIELD`, it flips a low bit in that field of the game's own state.
    #[doc(hidden)]
    pub fn inject_desync(&mut self, tick: u64, target: &str) -> Result<(), Error> {
        match self.field_named(target) {
            Some(field) if fields_of(&self.game).iter().all(|own| own.0 != field) => {
                return Err(Error::no_such("top-level field of the game's state", field));
            }
            // A player may have yet to join.
            None if check_name(target).is_ok() => _ = self.scene.part(target)?,
            _ => {}
        }
        self.drill = Some((tick, target.into()));
        self.run_drill();
        Ok(())
    }

    fn field_named<'t>(&self, target: &'t str) -> Option<&'t str> {
        target.strip_prefix("game.").filter(|_| self.scene.part(target).is_err())
    }

    /// Whether it was due.
    pub(crate) fn run_drill(&mut self) -> bool {
        let Some((_, target)) = self.drill.as_ref().filter(|drill| drill.0 == self.scene.tick())
        else {
            return false;
        };
        if let Some(field) = self.field_named(target) {
            let Some(game) = flipped(&self.game, field) else {
                tracing::warn!(
                    "the drill changed nothing: `{field}` has no bit to flip at tick {}",
                    self.scene.tick()
                );
                return false;
            };
            self.game = game;
            return true;
        }
        let Ok(part) = self.scene.part(&**target) else { return false };
        let (id, mut pose, body) = (part.id(), part.pose(), part.body().map(|body| body.id()));
        pose.at.x += Fx::ULP;
        match (part.being(), body) {
            (Some(_), _) => {
                _ = with_being(&mut self.scene, id, |scene, being| {
                    being.character.nudge(&mut scene.physics);
                    Ok(())
                })
            }
            (None, Some(body)) => self.scene.physics.nudge(body),
            (None, None) => self.scene.move_family(id, pose),
        }
        true
    }
}

/// Each field of a struct, by its name and its bytes.
fn fields_of(game: &impl Game) -> Vec<(String, Vec<u8>)> {
    let fields = Fields::of(game);
    let Value::Struct(nodes) = fields.root().value() else { return Vec::new() };
    let named = nodes.filter_map(|node| match node.value() {
        Value::Field(name, value) => Some((name.to_owned(), value.bytes().to_vec())),
        _ => None,
    });
    named.collect()
}

/// Its type is not known here, so bits of its bytes are tried until one changes that field and no other. From the
/// end, since a map's last byte is a value's and not a key's; and a number's first byte before its others.
fn flipped<G: Game>(game: &G, field: &str) -> Option<G> {
    let (bytes, before) = (to_bytes(game), fields_of(game));
    let mut order = Vec::from_iter((0..bytes.len()).rev());
    ninepin_fixed::sort::sort_by_rank(&mut order, |&at| {
        [(at > 0 && bytes[at - 1] >= 0x80).into(), 0]
    });
    order.into_iter().find_map(|at| {
        let mut bytes = bytes.clone();
        bytes[at] ^= 1;
        let other: G = from_bytes(&bytes).ok()?;
        let after = fields_of(&other);
        before.iter().zip(&after).all(|(was, is)| (was != is) == (was.0 == field)).then_some(other)
    })
}
