//! A match as JSON Lines. Numbers are written from their bits, and never pass through a float.

use super::Failure;
use crate::{Answer, Fx, Game, Match, Part, Scene, Simulation};
use serde::Serialize;
use std::io::{self, BufWriter, Stdout, Write};

pub(super) struct Trace {
    out: BufWriter<Stdout>,
    every: u64,
    printed: u64,
    /// Those since the last line, each as JSON.
    events: Vec<String>,
}

impl Trace {
    /// Prints the first line.
    pub fn begin<G: Game>(game: &Match<G>, every: u64) -> Result<Trace, Failure> {
        let out = BufWriter::new(io::stdout());
        let mut trace = Trace { out, every, printed: game.tick(), events: Vec::new() };
        trace.print(game).map_err(Failure::in_output)?;
        Ok(trace)
    }

    /// Call it after every step.
    pub fn follow<G: Game>(&mut self, game: &Match<G>) -> Result<(), Failure> {
        for event in game.events() {
            let event = stamped(game.tick(), event);
            let unprintable = |error| Failure::bad_input(format!("an event is not JSON: {error}"));
            self.events.push(event.map_err(unprintable)?);
        }
        match game.tick().is_multiple_of(self.every) {
            true => self.print(game).map_err(Failure::in_output),
            false => Ok(()),
        }
    }

    /// Prints the last line.
    pub fn end<G: Game>(mut self, game: &Match<G>) -> Result<(), Failure> {
        if game.tick() != self.printed {
            self.print(game).map_err(Failure::in_output)?;
        }
        self.out.flush().map_err(Failure::in_output)
    }

    fn print<G: Game>(&mut self, game: &Match<G>) -> io::Result<()> {
        self.printed = game.tick();
        let out = &mut self.out;
        write!(out, r#"{{"tick":{},"hash":"{}","parts":{{"#, game.tick(), game.hash())?;
        for (index, part) in game.scene().parts().enumerate() {
            out.write_all(if index == 0 { b"" } else { b"," })?;
            write_part(out, part)?;
        }
        for (index, (name, answer)) in game.scene().answers().enumerate() {
            out.write_all(if index == 0 { br#"},"queries":{"# } else { b"," })?;
            serde_json::to_writer(&mut *out, name)?;
            write_answer(out, game.scene(), answer)?;
        }
        writeln!(out, r#"}},"events":[{}]}}"#, std::mem::take(&mut self.events).join(","))
    }
}

fn write_part(out: &mut impl Write, part: Part) -> io::Result<()> {
    serde_json::to_writer(&mut *out, part.name())?;
    out.write_all(b":{")?;
    write_numbers(out, "at", &part.pose().at.to_array())?;
    write_numbers(out, "rotation", &part.pose().rotation.to_array())?;
    write_numbers(out, "velocity", &part.velocity().to_array())?;
    write_numbers(out, "spin", &part.spin().to_array())?;
    write!(out, r#""asleep":{}"#, part.is_asleep())?;
    if let Some(being) = part.being() {
        write!(out, r#","mode":{}"#, serde_json::to_string(&being.mode())?)?;
    }
    out.write_all(b"}")
}

fn write_answer(out: &mut impl Write, scene: &Scene, answer: &Answer) -> io::Result<()> {
    write!(out, r#":{{"found":{},"hits":["#, answer.found)?;
    for (index, &body) in answer.bodies.iter().enumerate() {
        out.write_all(if index == 0 { b"{" } else { b",{" })?;
        if let Some(hit) = answer.hits.get(index) {
            write!(out, r#""distance":{},"piece":{},"#, hit.distance, hit.piece)?;
            write_numbers(out, "at", &hit.at.to_array())?;
            write_numbers(out, "normal", &hit.normal.to_array())?;
        }
        let part = scene.part_of(body).map(|part| part.name());
        write!(out, r#""part":{}}}"#, serde_json::to_string(&part)?)?;
    }
    out.write_all(b"]}")
}

fn write_numbers(out: &mut impl Write, key: &str, numbers: &[Fx]) -> io::Result<()> {
    write!(out, r#""{key}":"#)?;
    for (index, number) in numbers.iter().enumerate() {
        write!(out, "{}{number}", if index == 0 { '[' } else { ',' })?;
    }
    out.write_all(b"],")
}

/// An event as an object that begins with its tick. One that is no object stands under `event`.
fn stamped(tick: u64, event: &impl Serialize) -> serde_json::Result<String> {
    let event = serde_json::to_string(event)?;
    Ok(match event.strip_prefix('{').filter(|fields| *fields != "}") {
        Some(fields) => format!(r#"{{"tick":{tick},{fields}"#),
        None => format!(r#"{{"tick":{tick},"event":{event}}}"#),
    })
}
