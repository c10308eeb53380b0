//! A track as a glTF animation.

mod document;
mod surface;

use crate::{Error, Track, Tracked};
use document::{Document, MAX_BYTES, TOO_MANY_BYTES, floats};
use ninepin_fixed::{Fx, Pose, TickRate, Vec3};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{Read, Seek, Write};
use surface::Surface;

/// A day. Much later, two ticks would have the same time as 32-bit floats.
const MAX_SIXTIETHS: u64 = 24 * 3_600 * 60;
const KEY_BYTES: usize = 32;

/// A thing, for as long as it has one name and one shape.
struct Actor {
    name: String,
    figure: Option<u32>,
    /// Its first tick, and the first without it.
    life: (u64, Option<u64>),
    /// Only the ticks on which it moves, and the one before each run of them.
    keys: Vec<(u64, Pose)>,
}

#[derive(Default)]
struct Stage {
    document: Document,
    actors: Vec<Actor>,
    /// The places of those that are there now, by key.
    present: BTreeMap<u32, usize>,
    primitives: BTreeMap<u32, Vec<Value>>,
    key_count: usize,
}

/// Writes a track from the tick that it is at up to `last`, as a GLB file with one animation. `watch` is told of each
/// tick. A thing is scaled to nothing while it is not there. Damaged ticks are passed over.
pub fn export_gltf(
    track: &mut Track<impl Read + Seek>,
    last: u64,
    mut out: impl Write,
    mut watch: impl FnMut(u64),
) -> Result<(), Error> {
    let (first, mut stage) = (track.tick(), Stage::default());
    if last.min(*track.ticks().end()).saturating_sub(first)
        > track.tick_rate().ticks_in_sixtieths(MAX_SIXTIETHS)
    {
        return Err(Error::TooLarge("its length, a day"));
    }
    let mut has_leapt = true;
    while track.tick() <= last {
        let keys = match has_leapt {
            true => Vec::from_iter(
                stage.present.keys().copied().chain(track.things().map(|thing| thing.key())),
            ),
            false => Vec::from_iter(track.changed()),
        };
        keys.into_iter()
            .try_for_each(|key| stage.see(key, track.thing(key), track.tick() - first))?;
        watch(track.tick());
        has_leapt = match (track.tick() < last).then(|| track.step()) {
            Some(Ok(true)) => false,
            Some(Err(Error::Damaged(_))) if track.skip_damage() => true,
            None | Some(Ok(false) | Err(Error::Damaged(_))) => break,
            Some(Err(error)) => return Err(error),
        };
    }
    stage.write(&mut out, track.tick_rate())
}

impl Stage {
    fn see(&mut self, key: u32, thing: Option<Tracked>, tick: u64) -> Result<(), Error> {
        let figure = thing.and_then(|thing| thing.figure());
        let number = figure.map(|figure| figure.0);
        if let Some(actor) = self.present.get(&key).map(|&place| &mut self.actors[place]) {
            let (last_tick, last) = actor.keys[actor.keys.len() - 1];
            if let Some(thing) =
                thing.filter(|thing| thing.name() == actor.name && number == actor.figure)
            {
                if thing.pose() != last && last_tick < tick {
                    actor.keys.extend((last_tick + 1 < tick).then_some((tick - 1, last)));
                    actor.keys.push((tick, thing.pose()));
                    self.key_count += 1;
                }
                return if self.key_count > MAX_BYTES / KEY_BYTES {
                    Err(TOO_MANY_BYTES)
                } else {
                    Ok(())
                };
            }
            actor.life.1 = Some(tick);
            self.present.remove(&key);
        }
        let Some(thing) = thing else { return Ok(()) };
        if let Some((number, forms)) =
            figure.filter(|figure| !self.primitives.contains_key(&figure.0))
        {
            let surfaces = forms
                .iter()
                .map(|(pose, form)| Surface::of(*pose, form))
                .filter(|it| !it.triangles.is_empty());
            let primitives = surfaces
                .map(|surface| self.document.primitive(&surface))
                .collect::<Result<_, _>>()?;
            self.primitives.insert(number, primitives);
        }
        self.present.insert(key, self.actors.len());
        self.actors.push(Actor {
            name: thing.name().into(),
            figure: number,
            life: (tick, None),
            keys: vec![(tick, thing.pose())],
        });
        Ok(())
    }

    fn write(self, out: &mut impl Write, rate: TickRate) -> Result<(), Error> {
        let Stage { mut document, actors, primitives, .. } = self;
        // Floats are coarse far from the origin, so places count from the whole kilometres of the first thing that moves.
        let anchor = actors.iter().find(|actor| actor.keys.len() > 1).or(actors.first());
        let origin = anchor.map_or(Vec3::ZERO, |actor| {
            actor.keys[0].1.at.map(|c| Fx::from(c.floor() / 1_000 * 1_000))
        });
        let mut meshes = BTreeMap::new();
        for actor in &actors {
            let (mut node, moves) =
                (actor.animate(&mut document, origin, rate)?, actor.keys.len() > 1);
            if let Some((number, primitives)) = actor
                .figure
                .and_then(|it| primitives.get_key_value(&it))
                .filter(|it| !it.1.is_empty())
            {
                let mesh = meshes.entry((number, moves)).or_insert_with(|| {
                    let mut primitives = primitives.clone();
                    primitives
                        .iter_mut()
                        .for_each(|primitive| primitive["material"] = usize::from(moves).into());
                    document.meshes.push(json!({ "primitives": primitives }));
                    document.meshes.len() - 1
                });
                node["mesh"] = (*mesh).into();
            }
            document.nodes.push(node);
        }
        let mut root = json!({ "name": "replay", "translation": floats(origin.to_array()) });
        if !actors.is_empty() {
            root["children"] = Vec::from_iter(0..actors.len()).into();
        }
        document.nodes.push(root);
        let material = |(name, colour): (&str, [f64; 4])| json!({ "name": name, "doubleSided": true, "pbrMetallicRoughness": { "baseColorFactor": colour, "metallicFactor": 0 } });
        document.write(
            [("still", [0.5, 0.52, 0.5, 1.0]), ("moving", [0.85, 0.42, 0.15, 1.0])]
                .map(material)
                .into(),
            out,
        )
    }
}

impl Actor {
    /// Adds its channels, and gives its node, which must be the next.
    fn animate(
        &self,
        document: &mut Document,
        origin: Vec3,
        rate: TickRate,
    ) -> Result<Value, Error> {
        let (node, time) = (document.nodes.len(), |tick: u64| floats([rate.seconds(tick)]));
        let places =
            Vec::from_iter(self.keys.iter().map(|key| floats((key.1.at - origin).to_array())));
        // Of a rotation's two quaternions, each key has the one nearer to the last.
        let turns = self.keys.iter().scan([Fx::ZERO; 4], |last, key| {
            let own = key.1.rotation.to_array();
            let agreement =
                own.iter().zip(*last).fold(Fx::ZERO, |sum, (own, last)| sum + *own * last);
            *last = if agreement < Fx::ZERO { own.map(|c| -c) } else { own };
            Some(floats(*last))
        });
        let turns = Vec::from_iter(turns);
        if self.keys.len() > 1 {
            let times = document
                .accessor(&Vec::from_iter(self.keys.iter().map(|key| time(key.0))), None)?;
            document.channel(node, "translation", times, &places, "LINEAR")?;
            document.channel(node, "rotation", times, &turns, "LINEAR")?;
        }
        if self.life != (0, None) {
            let changes = [
                (self.life.0 > 0).then_some((0, 0.0)),
                Some((self.life.0, 1.0)),
                self.life.1.map(|end| (end, 0.0)),
            ];
            let (times, scales): (Vec<_>, Vec<_>) =
                changes.into_iter().flatten().map(|(tick, scale)| (time(tick), [scale; 3])).unzip();
            let times = document.accessor(&times, None)?;
            document.channel(node, "scale", times, &scales, "STEP")?;
        }
        Ok(json!({ "name": self.name, "translation": places[0], "rotation": turns[0] }))
    }
}
