//! `replay info`

use super::Opened;

use crate::cli::Report;
use crate::cli::failure::printable;
use serde_json::json;

pub(super) fn info(replay: &Opened) -> Report {
    let (info, bytes) = (&replay.info, replay.info.bytes);
    let mut report = Report::ending_at(info.last_tick, info.hash);
    report.both("first_tick", info.first_tick);
    let seconds = (info.last_tick - info.first_tick) / info.tick_rate.per_second() as u64;
    report.both("tick_rate", info.tick_rate.per_second());
    report.row("length", format_args!("{} min {} s", seconds / 60, seconds % 60));
    report.both("players", info.players);
    info.metadata.iter().for_each(|(key, value)| report.row(&printable(key), printable(value)));
    report.field("metadata", json!(info.metadata));
    report.row("made by", printable(&info.identity.to_string()));
    report.field("game", &*info.identity.game);
    report.field("game_revision", info.identity.game_revision);
    report.field("engine_revision", info.identity.engine_revision);
    report.both("same_revision", replay.is_of_this_revision());
    if !replay.is_of_this_revision() {
        report.row("plays", "from its track, to within 2 mm and half a degree");
    }
    report.both("format", info.format);
    report.both("keyframes", info.keyframes);
    let parts = format!(
        "world {}, log {}, keyframes {}, track {}",
        bytes.world, bytes.log, bytes.keyframes, bytes.track
    );
    report.row("bytes", format_args!("{} ({parts})", bytes.all));
    report.field("bytes", bytes.all);
    report.field("bytes_of", json!({ "world": bytes.world, "log": bytes.log, "keyframes": bytes.keyframes, "track": bytes.track }));
    report.both("complete", info.is_complete);
    replay.tell_damage(&mut report, None);
    report
}
