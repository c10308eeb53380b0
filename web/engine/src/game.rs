//! The game that this module was built for.

use crate::{Result, fault};
use ninepin_fixed::Simulation;
use ninepin_replay::FileKind;
use ninepin_worlds::{AnyGame, AnyMatch, Game, GameType};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(text: &str);
}

/// Makes a game the one that JavaScript gets. Call it from the `main` of a program that is built for
/// `wasm32-unknown-unknown`, as `ninepin::cli::main` does.
pub fn export<G: Game>() {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
    // A module has one thread and one game, for as long as it lives.
    std::mem::forget(GameType::of::<G>().enter());
}

/// Call it before anything that makes a match.
pub(crate) fn require_game() -> Result<()> {
    GameType::try_current().map(drop).ok_or_else(|| {
        fault("this module has no game: its `main` must call `ninepin::cli::main` or `ninepin::web::export`")
    })
}

#[wasm_bindgen(js_name = describeGame)]
pub fn describe_game() -> Result<String> {
    require_game()?;
    let game = AnyGame::constants();
    let worlds =
        game.worlds.iter().map(|it| json!({ "name": it.name, "about": it.about, "text": it.text }));
    let keys = game
        .keys
        .iter()
        .map(|it| json!({ "key": it.key, "label": it.label, "row": it.row, "held": it.is_held }));
    let description = json!({
        "id": game.id,
        "revision": game.revision,
        "engineRevision": AnyMatch::identity().engine_revision,
        "worlds": Vec::from_iter(worlds),
        "keys": Vec::from_iter(keys),
    });
    Ok(description.to_string())
}

#[wasm_bindgen(js_name = fileKind)]
pub fn file_kind(start: &[u8]) -> Option<String> {
    FileKind::of(start).map(|kind| format!("{kind:?}").to_lowercase())
}
