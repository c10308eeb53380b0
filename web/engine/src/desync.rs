//! Both sides of a desync. A bundle names its own fields, so it opens whatever game made it.

use crate::sight::Sight;
use crate::{Result, fault};
use ninepin_checker::{Desync, diff_snapshots};
use ninepin_replay::{Bundle, SavedFields};
use ninepin_worlds::{Part, Scene};
use serde_json::json;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub struct RawDesync {
    sides: [Rc<RefCell<Scene>>; 2],
    report: String,
}

#[wasm_bindgen]
impl RawDesync {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Result<RawDesync> {
        let Bundle { peer, host, client, .. } = Bundle::read(file)?;
        let scene = |side: &SavedFields| {
            Scene::from_fields(&side.state)
                .map_err(|why| fault(format!("its states cannot be drawn: {why}")))
        };
        let (found, sides) = (diff_snapshots(&host, &client)?, [scene(&host)?, scene(&client)?]);
        let desync = found.desync();
        let report = json!({
            "peer": peer, "madeBy": host.identity.to_string(), "tick": host.tick,
            "hashes": [host.hash.to_string(), client.hash.to_string()],
            "count": desync.map_or(0, |it| it.count),
            "differences": desync.map_or(&[][..], |it| &it.differences),
            "parts": differing(&sides, desync),
        });
        Ok(RawDesync { sides: sides.map(|side| Rc::new(side.into())), report: report.to_string() })
    }

    pub fn report(&self) -> String {
        self.report.clone()
    }

    pub fn sight(&self, is_client: bool) -> Sight {
        Sight::new(self.sides[usize::from(is_client)].clone())
    }
}

/// The parts that a difference's path names. Only so many differences are listed, so also those that lie or move otherwise.
fn differing<'s>([a, b]: &'s [Scene; 2], desync: Option<&Desync>) -> Vec<&'s str> {
    let paths =
        Vec::from_iter(desync.iter().flat_map(|it| &it.differences).map(|it| &*it.path)).join("\n");
    let state = |part: Part| (part.pose(), part.velocity(), part.spin(), part.is_asleep());
    let differs = |name: &&str| {
        a.part(*name).ok().map(state) != b.part(*name).ok().map(state)
            || paths.contains(&format!("{name:?}"))
    };
    let only_in_b = b.parts().filter(|part| a.part(part.name()).is_err());
    a.parts().chain(only_in_b).map(|part| part.name()).filter(differs).collect()
}
