//! The game that this module was built for.

use crate::replay::{self, Bytes};
use crate::{Result, fault, session, world};
use ninepin_fixed::Simulation;
use ninepin_net::ClientOptions;
use ninepin_net::protocol::Secret;
use ninepin_replay::FileKind;
use ninepin_worlds::{Game, Match};
use serde_json::json;
use std::{sync::OnceLock, time::Duration};
use wasm_bindgen::prelude::wasm_bindgen;

type Made<T> = Result<Box<T>>;

/// All that needs the game's type.
pub(crate) struct Kit {
    describe: fn() -> String,
    pub world: fn(&[u8], &world::Files) -> Made<dyn world::Stepped>,
    pub local: fn(&[u8], ClientOptions, u8, u64) -> Made<dyn session::Played>,
    pub join: fn(Secret, ClientOptions, Duration) -> Made<dyn session::Played>,
    pub playback: fn(Bytes) -> std::result::Result<Box<dyn replay::Exact>, ninepin_replay::Error>,
}

static KIT: OnceLock<Kit> = OnceLock::new();

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(text: &str);
}

/// Makes a game the one that JavaScript gets. Call it from the `main` of a program that is built for
/// `wasm32-unknown-unknown`, as `ninepin::cli::main` does.
pub fn export<G: Game>() {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
    KIT.get_or_init(|| Kit {
        describe: describe::<G>,
        world: world::load::<G>,
        local: session::local::<G>,
        join: session::join::<G>,
        playback: replay::open::<G>,
    });
}

pub(crate) fn kit() -> Result<&'static Kit> {
    KIT.get().ok_or_else(|| {
        fault("this module has no game: its `main` must call `ninepin::cli::main` or `ninepin::web::export`")
    })
}

fn describe<G: Game>() -> String {
    let worlds =
        G::WORLDS.iter().map(|it| json!({ "name": it.name, "about": it.about, "text": it.text }));
    let keys = G::KEYS
        .iter()
        .map(|it| json!({ "key": it.key, "label": it.label, "row": it.row, "held": it.is_held }));
    json!({
        "id": G::ID,
        "revision": G::REVISION,
        "engineRevision": Match::<G>::identity().engine_revision,
        "worlds": Vec::from_iter(worlds),
        "keys": Vec::from_iter(keys),
    })
    .to_string()
}

#[wasm_bindgen(js_name = describeGame)]
pub fn describe_game() -> Result<String> {
    Ok((kit()?.describe)())
}

#[wasm_bindgen(js_name = fileKind)]
pub fn file_kind(start: &[u8]) -> Option<String> {
    FileKind::of(start).map(|kind| format!("{kind:?}").to_lowercase())
}
