//! `worlds`

use super::failure::printable;
use super::{Failure, Report};
use crate::{AnyGame, Game};
use serde_json::json;

pub(super) fn worlds(name: Option<&str>) -> Result<Report, Failure> {
    let mut report = Report::default();
    let Some(name) = name else {
        AnyGame::constants().worlds.iter().for_each(|world| report.row(world.name, world.about));
        let all = AnyGame::constants()
            .worlds
            .iter()
            .map(|world| json!({ "name": world.name, "about": world.about }));
        report.field("worlds", Vec::from_iter(all));
        return Ok(report);
    };
    let world =
        AnyGame::constants().worlds.iter().find(|world| world.name == name).ok_or_else(|| {
            Failure::bad_input(format!(
                "there is no shipped world `{}`{}",
                printable(name),
                names()
            ))
        })?;
    world.text.lines().for_each(|line| report.line(line));
    report.field("name", world.name);
    report.field("text", world.text);
    Ok(report)
}

/// A line of help that lists the shipped worlds, if there are any.
pub(super) fn names() -> String {
    match Vec::from_iter(AnyGame::constants().worlds.iter().map(|world| world.name)) {
        names if names.is_empty() => String::new(),
        names => format!("\n  help: the shipped worlds are {}", names.join(", ")),
    }
}
