//! What there is to draw, told as what has changed. After a rollback or a seek an id may be another part's.

use crate::figures::{Figures, Key, Piece};
use crate::numbers::{floats, turn};
use crate::replay::Film;
use ninepin_collide::Shape;
use ninepin_dynamics::{BodyKind, Material};
use ninepin_fixed::Pose;
use ninepin_fixed::track::{Figure, Form};
use ninepin_worlds::{Colour, Fitting, Look, Part, PartId, Scene};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// The id of the land's first patch, as in a track. Those of the rest count down from it, and no part has any of them.
pub(crate) const LAND: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Land,
    Static,
    Kinematic,
    Dynamic,
    Sensor,
    Being,
    Limb,
    /// It has no body, or it is from a track, which does not say.
    Plain,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
struct Traits {
    role: Role,
    figure: Option<usize>,
    colour: Option<Colour>,
    material: Option<&'static str>,
    parent: Option<u32>,
}

impl Traits {
    fn new(role: Role, figure: Option<usize>) -> Traits {
        Traits { role, figure, colour: None, material: None, parent: None }
    }
}

#[derive(Default)]
pub(crate) struct Cast {
    pub figures: Figures,
    /// Each with its name, and the last roll call that it answered.
    known: BTreeMap<u32, (String, Traits, u64)>,
    call: u64,
    /// As its patches were last told.
    land: Option<Shape>,
    added: Vec<Value>,
    removed: Vec<u32>,
}

impl Cast {
    pub fn knows(&self, id: u32) -> bool {
        self.known.contains_key(&id)
    }

    pub fn see_scene(&mut self, scene: &Scene) {
        self.see_land(scene);
        scene.parts().filter(Part::is_shown).for_each(|part| self.see_part(part));
        self.end_roll_call();
    }

    /// The same, if only the land and these parts may have changed.
    pub fn see_some(&mut self, scene: &Scene, ids: &BTreeSet<u32>) {
        self.see_land(scene);
        for &id in ids {
            match scene.part(PartId::from(id)).ok().filter(Part::is_shown) {
                Some(part) => self.see_part(part),
                None => self.removed.extend(self.known.remove(&id).map(|_| id)),
            }
        }
    }

    fn see_part(&mut self, part: Part) {
        let drawn = part.look().filter(|look| look.pieces().next().is_some());
        let figure = match drawn {
            Some(look) => Some(self.figures.number(Key::Digest(look.digest()), || coloured(look))),
            None => part.solid().map(|shape| self.plain(shape)),
        };
        let traits = Traits {
            colour: part.look().and_then(Look::colour),
            material: part.material().and_then(name_of),
            parent: part.parent().map(|parent| parent.id().into()),
            ..Traits::new(role_of(part), figure)
        };
        self.see(part.id().into(), part.name(), traits);
    }

    /// Those of every car that are to be drawn now.
    pub fn fittings(&mut self, scene: &Scene) -> Value {
        let all = scene.cars().flat_map(|car| car.fittings().map(move |it| (car.part().id(), it)));
        let told = all.filter(|it| it.1.is_on).map(|(car, Fitting { kind, pose, look, .. })| {
            let figure = self.figures.number(Key::Digest(look.digest()), || coloured(look));
            json!({ "car": u32::from(car), "kind": kind, "figure": figure, "at": floats(pose.at), "rotation": turn(pose.rotation) })
        });
        told.collect()
    }

    /// It looks only at the patches that have been edited.
    fn see_land(&mut self, scene: &Scene) {
        let land = scene.land().map(|land| land.shape().clone());
        let before = std::mem::replace(&mut self.land, land.clone());
        let Some(land) = land else { return };
        let edited = land.patches_unlike(before.as_ref());
        for number in land.patches_unlike(None) {
            if let Some(patch) = edited.binary_search(&number).ok().and_then(|_| land.patch(number))
            {
                let figure = self.plain(&patch);
                self.see(LAND - number, "land", Traits::new(Role::Land, Some(figure)));
            } else if let Some(known) = self.known.get_mut(&(LAND - number)) {
                known.2 = self.call;
            }
        }
    }

    pub fn see_track(&mut self, track: &Film) {
        self.land = None;
        for thing in track.things() {
            let role = match thing.mode() {
                "" if thing.is_scenery() => Role::Land,
                "" => Role::Plain,
                _ => Role::Being,
            };
            let figure = thing.figure().filter(|_| role != Role::Being).map(|(number, forms)| {
                self.figures.number(Key::Tracked(number), || uncoloured(forms.into()))
            });
            self.see(thing.key(), thing.name(), Traits::new(role, figure));
        }
        self.end_roll_call();
    }

    /// Those that have not been seen since the last are gone.
    pub fn end_roll_call(&mut self) {
        let absent = self.known.extract_if(.., |_, known| known.2 != self.call);
        self.removed.extend(absent.map(|it| it.0));
    }

    /// One that has changed is both removed and added.
    pub fn changes(&mut self) -> Value {
        self.call += 1;
        json!({ "removed": std::mem::take(&mut self.removed), "added": std::mem::take(&mut self.added) })
    }

    fn see(&mut self, id: u32, name: &str, traits: Traits) {
        match self.known.get_mut(&id) {
            Some(known) if known.0 == name && known.1 == traits => return known.2 = self.call,
            Some((_, old, _)) => {
                // No other thing has a patch's figure, and digging would pile them up.
                old.figure
                    .filter(|_| old.role == Role::Land)
                    .into_iter()
                    .for_each(|it| self.figures.forget(it));
                self.removed.push(id);
            }
            None => {}
        }
        self.known.insert(id, (name.into(), traits, self.call));
        let mut thing = json!(traits);
        (thing["id"], thing["name"]) = (id.into(), name.into());
        self.added.push(thing);
    }

    fn plain(&mut self, figure: &dyn Figure) -> usize {
        self.figures.number(Key::Digest(figure.digest()), || uncoloured(figure.forms()))
    }
}

fn uncoloured(forms: Vec<(Pose, Form)>) -> Vec<Piece> {
    forms.into_iter().map(|(pose, form)| (pose, form, None)).collect()
}

fn coloured(look: &Look) -> Vec<Piece> {
    let forms = look.pieces().flat_map(|(pose, shape, colour)| {
        shape.forms().into_iter().map(move |(own, form)| (pose * own, form, colour))
    });
    forms.collect()
}

fn role_of(part: Part) -> Role {
    match part.body() {
        _ if part.being().is_some() => Role::Being,
        _ if part.is_limb() => Role::Limb,
        Some(body) if body.is_sensor() => Role::Sensor,
        Some(body) if body.kind() == BodyKind::Static => Role::Static,
        Some(body) if body.kind() == BodyKind::Kinematic => Role::Kinematic,
        // One that glides is out of physics for the time.
        _ if part.solid().is_some() => Role::Dynamic,
        _ => Role::Plain,
    }
}

fn name_of(material: Material) -> Option<&'static str> {
    let is_it =
        |known: &Material| known.with_rolling_resistance(material.rolling_resistance) == material;
    Material::NAMED.iter().find(|known| is_it(&known.1)).map(|known| known.0)
}
