//! A match as JSON Lines. Numbers are written from their bits, and never pass through a float.

use super::Failure;
use crate::replay::Track;
use crate::state::TickHash;
use crate::{Answer, AnyMatch, Car, Fx, Pose, Scene, Simulation, Vec3};
use serde::Serialize;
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
            let (motion, mode) =
                ((part.velocity(), part.spin()), part.being().map(|being| being.mode()));
            write_part(out, (index, part.name()), part.pose(), motion, part.is_asleep(), mode)?;
            part.car().map_or(Ok(()), |car| write_car(out, car))?;
            if let Some(creature) = part.creature() {
                write!(out, r#","gait":{}"#, serde_json::to_string(&creature.gait())?)?;
            }
            if let Some(soft) = part.soft() {
                let places = Vec::from_iter(soft.particles().iter().map(|it| it.at.to_array()));
                write!(out, r#","particles":{}"#, serde_json::to_string(&places)?)?;
            }
            out.write_all(b"}")?;
        }
        for (index, (name, answer)) in self.scene().answers().enumerate() {
            out.write_all(if index == 0 { br#"},"queries":{"# } else { b"," })?;
            serde_json::to_writer(&mut *out, name)?;
            write_answer(out, self.scene(), answer)?;
        }
        out.write_all(b"}")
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
            let mode = Some(thing.mode()).filter(|mode| !mode.is_empty());
            write_part(
                out,
                (index, thing.name()),
                thing.pose(),
                thing.motion(),
                thing.is_asleep(),
                mode,
            )?;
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
    mode: Option<impl Serialize>,
) -> io::Result<()> {
    out.write_all(if index == 0 { b"" } else { b"," })?;
    serde_json::to_writer(&mut *out, name)?;
    out.write_all(b":{")?;
    write_numbers(out, "at", &pose.at.to_array())?;
    write_numbers(out, "rotation", &pose.rotation.to_array())?;
    write_numbers(out, "velocity", &velocity.to_array())?;
    write_numbers(out, "spin", &spin.to_array())?;
    write!(out, r#""asleep":{is_asleep}"#)?;
    if let Some(mode) = mode {
        write!(out, r#","mode":{}"#, serde_json::to_string(&mode)?)?;
    }
    Ok(())
}

fn write_car(out: &mut impl Write, car: Car) -> io::Result<()> {
    let (throttle, steer, brake) = (car.throttle(), car.steer(), car.pedals().brake);
    let (gear, rpm, torque) = (car.gear(), car.rpm(), car.torque());
    write!(out, r#","car":{{"throttle":{throttle},"steer":{steer},"brake":{brake},"#)?;
    write!(out, r#""gear":{gear},"rpm":{rpm},"torque":{torque}}}"#)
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
    for (index, hit) in answer.softs.iter().enumerate() {
        out.write_all(if index + answer.bodies.len() == 0 { b"{" } else { b",{" })?;
        write!(out, r#""distance":{},"#, hit.distance)?;
        write_numbers(out, "at", &hit.at.to_array())?;
        write_numbers(out, "normal", &hit.normal.to_array())?;
        let part = scene.softs().find(|it| it.1.id() == hit.soft).map(|it| it.0.name());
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
fn stamped(tick: u64, event: &str) -> String {
    match event.strip_prefix('{').filter(|fields| fields.trim() != "}") {
        Some(fields) => format!(r#"{{"tick":{tick},{fields}"#),
        None => format!(r#"{{"tick":{tick},"event":{event}}}"#),
    }
}
