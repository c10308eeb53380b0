//! A match as JSON Lines. Numbers are written from their bits, and never pass through a float.

use super::Failure;
use crate::replay::Track;
use crate::rulebook::Traced as Member;
use crate::state::TickHash;
use crate::{AnyMatch, Fx, Pose, Simulation, Vec3};
use std::io::{self, BufWriter, Read, Seek, Stdout, Write};

/// One tick of a match, as it is simulated or as a track has it.
pub(super) trait Traced {
    fn stamp(&self) -> (u64, TickHash);
    fn tick(&self) -> u64;
    /// Each as JSON.
    fn events(&self) -> serde_json::Result<Vec<String>>;
    /// The members of a line between its hash and its events.
    fn write_members(&self, out: &mut impl Write) -> io::Result<()>;
}

pub(super) struct Trace {
    out: BufWriter<Stdout>,
    every: u64,
    printed: u64,
    /// Those since the last line, each as JSON.
    events: Vec<String>,
}

impl Trace {
    /// Prints the first line.
    pub fn begin(now: &impl Traced, every: u64) -> Result<Trace, Failure> {
        let mut trace = Trace {
            out: BufWriter::new(io::stdout()),
            every,
            printed: now.tick(),
            events: Vec::new(),
        };
        trace.print(now).map_err(Failure::in_output)?;
        Ok(trace)
    }

    /// Call it after every step.
    pub fn follow(&mut self, now: &impl Traced) -> Result<(), Failure> {
        let events = now
            .events()
            .map_err(|error| Failure::bad_input(format!("an event is not JSON: {error}")))?;
        self.events.extend(events.iter().map(|event| stamped(now.tick(), event)));
        match now.tick().is_multiple_of(self.every) {
            true => self.print(now).map_err(Failure::in_output),
            false => Ok(()),
        }
    }

    /// Prints the last line of a run of ticks.
    pub fn close(&mut self, now: &impl Traced) -> Result<(), Failure> {
        if now.tick() != self.printed {
            self.print(now).map_err(Failure::in_output)?;
        }
        self.out.flush().map_err(Failure::in_output)
    }

    fn print(&mut self, now: &impl Traced) -> io::Result<()> {
        let (tick, hash) = now.stamp();
        self.printed = tick;
        write!(self.out, r#"{{"tick":{tick},"hash":"{hash}","#)?;
        now.write_members(&mut self.out)?;
        writeln!(self.out, r#","events":[{}]}}"#, std::mem::take(&mut self.events).join(","))
    }
}

impl Traced for AnyMatch {
    fn stamp(&self) -> (u64, TickHash) {
        (self.scene().tick(), self.hash())
    }

    fn tick(&self) -> u64 {
        self.scene().tick()
    }

    fn events(&self) -> serde_json::Result<Vec<String>> {
        Simulation::events(self).iter().map(serde_json::to_string).collect()
    }

    fn write_members(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(br#""parts":{"#)?;
        for (index, part) in self.scene().parts().enumerate() {
            let motion = (part.velocity(), part.spin());
            write_part(out, (index, part.name()), part.pose(), motion, part.is_asleep())?;
            write_more(out, part.traced())?;
            out.write_all(b"}")?;
        }
        out.write_all(b"}")?;
        write_more(out, self.scene().traced())
    }
}

impl<R: Read + Seek> Traced for Track<R> {
    fn stamp(&self) -> (u64, TickHash) {
        (Track::tick(self), self.hash())
    }

    fn tick(&self) -> u64 {
        Track::tick(self)
    }

    /// They come from a file, so each must be shown to be one value on one line.
    fn events(&self) -> serde_json::Result<Vec<String>> {
        let checked = |json: &str| {
            serde_json::from_str::<serde::de::IgnoredAny>(json)
                .map(|_| json.replace(['\n', '\r'], "").trim().into())
        };
        Track::events(self).map(checked).collect()
    }

    fn write_members(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(br#""source":"track","parts":{"#)?;
        for (index, thing) in self.things().filter(|thing| !thing.is_scenery()).enumerate() {
            write_part(
                out,
                (index, thing.name()),
                thing.pose(),
                thing.motion(),
                thing.is_asleep(),
            )?;
            let mode = Some(thing.mode()).filter(|mode| !mode.is_empty());
            write_more(out, mode.map(|mode| ("mode", Member::of(mode.to_owned()))).into_iter())?;
            out.write_all(b"}")?;
        }
        out.write_all(b"}")
    }
}

/// It leaves the object open.
fn write_part(
    out: &mut impl Write,
    (index, name): (usize, &str),
    pose: Pose,
    (velocity, spin): (Vec3, Vec3),
    is_asleep: bool,
) -> io::Result<()> {
    out.write_all(if index == 0 { b"" } else { b"," })?;
    serde_json::to_writer(&mut *out, name)?;
    out.write_all(b":{")?;
    write_numbers(out, "at", &pose.at.to_array())?;
    write_numbers(out, "rotation", &pose.rotation.to_array())?;
    write_numbers(out, "velocity", &velocity.to_array())?;
    write_numbers(out, "spin", &spin.to_array())?;
    write!(out, r#""asleep":{is_asleep}"#)
}

/// Adds members to an object that is open, and has some already.
fn write_more(
    out: &mut impl Write,
    members: impl Iterator<Item = (&'static str, Member)>,
) -> io::Result<()> {
    for (key, value) in members {
        write!(out, ",{}:", serde_json::to_string(key)?)?;
        write_value(out, &value)?;
    }
    Ok(())
}

fn write_value(out: &mut impl Write, value: &Member) -> io::Result<()> {
    let comma = |index: usize| if index == 0 { "" } else { "," };
    match value {
        Member::Number(number) => write!(out, "{number}"),
        Member::List(items) => {
            out.write_all(b"[")?;
            for (index, item) in items.iter().enumerate() {
                write!(out, "{}", comma(index))?;
                write_value(out, item)?;
            }
            out.write_all(b"]")
        }
        Member::Object(members) => {
            out.write_all(b"{")?;
            for (index, (key, member)) in members.iter().enumerate() {
                write!(out, "{}{}:", comma(index), serde_json::to_string(key)?)?;
                write_value(out, member)?;
            }
            out.write_all(b"}")
        }
        Member::Other(other) => Ok(serde_json::to_writer(out, other)?),
    }
}

fn write_numbers(out: &mut impl Write, key: &str, numbers: &[Fx]) -> io::Result<()> {
    write!(out, r#""{key}":"#)?;
    for (index, number) in numbers.iter().enumerate() {
        write!(out, "{}{number}", if index == 0 { '[' } else { ',' })?;
    }
    out.write_all(b"],")
}

/// An event as an object that begins with its tick. One that is no object stands under `event`.
fn stamped(tick: u64, event: &str) -> String {
    match event.strip_prefix('{').filter(|fields| fields.trim() != "}") {
        Some(fields) => format!(r#"{{"tick":{tick},{fields}"#),
        None => format!(r#"{{"tick":{tick},"event":{event}}}"#),
    }
}
