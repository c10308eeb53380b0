//! `worlds`

use super::failure::printable;
use super::{Failure, Report};
use crate::Game;
use serde_json::json;

pub(super) fn worlds<G: Game>(name: Option<&str>) -> Result<Report, Failure> {
    let mut report = Report::default();
    let Some(name) = name else {
        G::WORLDS.iter().for_each(|world| report.row(world.name, world.about));
        let all = G::WORLDS.iter().map(|world| json!({ "name": world.name, "about": world.about }));
        report.field("worlds", Vec::from_iter(all));
        return Ok(report);
    };
    let world = G::WORLDS.iter().find(|world| world.name == name).ok_or_else(|| {
        Failure::bad_input(format!(
            "there is no shipped world `{}`{}",
            printable(name),
            names::<G>()
        ))
    })?;
    world.text.lines().for_each(|line| report.line(line));
    report.field("name", world.name);
    report.field("text", world.text);
    Ok(report)
}

/// A line of help that lists the shipped worlds, if there are any.
pub(super) fn names<G: Game>() -> String {
    match Vec::from_iter(G::WORLDS.iter().map(|world| world.name)) {
        names if names.is_empty() => String::new(),
        names => format!("\n  help: the shipped worlds are {}", names.join(", ")),
    }
}
