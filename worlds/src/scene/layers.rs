//! Collision layers by name, and the line of sight that they filter.

use super::Scene;
use super::error::Error;
use super::keys::LayerSpec;
use crate::file::{Fields, FileError, Value, is_same_name};
use ninepin_collide::Ray;
use ninepin_dynamics::Layers;
use ninepin_fixed::{Fx, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;

const GROUND: u64 = 1 << 0;
const SOLIDS: u64 = 1 << 1;
const BEINGS: u64 = 1 << 2;
/// Bodies that name no layer are on this one, and every layer of a world's own meets it.
const NO_LAYER: u64 = 1 << 3;
/// Whatever meets beings meets these too.
const RAGDOLLS: u64 = 1 << 4;
/// The limbs of beings that collide with each other are on this one as well.
const ROUGH: u64 = 1 << 5;
/// Cars are on this one as well. They stop beings, but beings do not stop them.
const CARS: u64 = 1 << 6;
/// Platforms are on this one as well, so that they bear beings whatever else they are on.
const DECKS: u64 = 1 << 7;
/// The bits below are the engine's.
const FIRST_OWN_BIT: usize = 8;
const BUILT_IN: &[&str] = &["ground", "solids", "beings"];

/// The layers that a body may be on, with what each meets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LayerNames(Vec<(String, Layers)>);

impl LayerNames {
    pub const LAND: Layers = Layers { on: GROUND, meets: u64::MAX };
    pub const SOLID: Layers = Layers { on: SOLIDS, meets: u64::MAX };
    pub const UNLAYERED: Layers = Layers { on: NO_LAYER, meets: !(BEINGS | RAGDOLLS | ROUGH) };
    /// Those of ropes, cloths and soft solids, which beings push aside.
    pub const SOFT: Layers = Layers { on: NO_LAYER, meets: u64::MAX };
    pub const CAR: Layers = Layers { on: NO_LAYER | CARS, meets: !BEINGS };
    pub const BARRIERS: u64 = CARS;
    /// What stops an eye's ray and bears a foot.
    pub const SCENERY: u64 = GROUND | SOLIDS | DECKS;
    /// The same, but for the land.
    pub const BUILT: u64 = SOLIDS | DECKS;

    /// Those of a platform that would have had some others. A car bears beings as it is.
    pub const fn deck(layers: Layers) -> Layers {
        match layers.on & CARS {
            0 => Layers { on: layers.on | DECKS, meets: layers.meets | BEINGS | RAGDOLLS | ROUGH },
            _ => layers,
        }
    }

    /// A body that was made with the physics world's own defaults is on every layer, and is no deck.
    pub const fn is_deck(layers: Layers) -> bool {
        layers.on & DECKS != 0 && layers.on != u64::MAX
    }

    /// Whether these are those of a being's capsule.
    pub const fn is_being(layers: Layers) -> bool {
        layers.on == BEINGS
    }

    /// Those of a being on its feet.
    pub const fn being(collides: bool) -> Layers {
        Layers { on: BEINGS, meets: !(RAGDOLLS | ROUGH | if collides { 0 } else { BEINGS }) }
    }

    /// Those of its ragdoll.
    pub const fn limb(collides: bool) -> Layers {
        Layers { on: RAGDOLLS | if collides { ROUGH } else { 0 }, meets: !BEINGS }
    }

    /// Whether these are two limbs that meet only if they are one being's.
    pub fn are_ghostly_limbs([a, b]: [Layers; 2]) -> bool {
        [a, b].iter().all(|it| it.on & !ROUGH == RAGDOLLS) && a.on & b.on & ROUGH == 0
    }

    /// The `[layers]` table.
    pub fn read(fields: &Fields) -> Result<LayerNames, FileError> {
        let mut layers = vec![
            ("ground".to_owned(), Self::LAND),
            ("solids".to_owned(), Self::SOLID),
            ("beings".to_owned(), Layers { on: BEINGS | RAGDOLLS, meets: u64::MAX }),
        ];
        let tables = fields.tables().collect::<Result<Vec<_>, _>>()?;
        for (bit, (name, table)) in (FIRST_OWN_BIT..).zip(&tables) {
            if BUILT_IN.contains(name) {
                return Err(table.error("the engine provides a layer of this name"));
            }
            if bit == 64 {
                return Err(table.error("this is past the limit on a world's own layers, 56"));
            }
            layers.push((name.to_string(), Layers { on: 1 << bit, meets: NO_LAYER }));
        }
        for (index, (_, table)) in (3..).zip(tables) {
            for name in LayerSpec::read(table)?.meets().get()? {
                let known = layers.iter().map(|(name, layers)| (name.as_str(), layers.on));
                layers[index].1.meets |= name.name_or_word("layer", known, BUILT_IN)?;
            }
        }
        Ok(LayerNames(layers))
    }

    /// Those of the world's own.
    pub fn own_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|layer| layer.0.as_str()).filter(|name| !BUILT_IN.contains(name))
    }

    /// The layers of a body that names this one.
    pub fn read_name(&self, name: &Value) -> Result<Layers, FileError> {
        let known = self.0.iter().map(|(name, layers)| (name.as_str(), *layers));
        name.name_or_word("layer", known, BUILT_IN)
    }
}

impl Scene {
    /// The [layers](Scene::layer) that a value in a file names.
    pub fn read_layer(&self, name: &Value) -> Result<Layers, FileError> {
        self.state.setting.layers.read_name(name)
    }

    /// A named layer's bit and those of the layers that it meets, to put a body on it.
    pub fn layer(&self, name: &str) -> Result<Layers, Error> {
        let found = self.state.setting.layers.0.iter().find(|layer| is_same_name(&layer.0, name));
        found.map(|layer| layer.1).ok_or_else(|| Error::no_such("layer", name))
    }

    /// Whether the line from one place to another, its end drawn back by `stop_short`, meets
    /// nothing on the named layers.
    pub fn clear_line(
        &self,
        from: Vec3,
        to: Vec3,
        layers: &[&str],
        stop_short: Fx,
    ) -> Result<bool, Error> {
        let mask = layers
            .iter()
            .try_fold(0, |mask, name| self.layer(name).map(|layer| mask | layer.on))?;
        let ray = Ray::between(from, to);
        let reach = ray.reach() - stop_short;
        let hit = self.physics.cast_ray(ray.with_reach(reach), mask);
        Ok(hit.is_none_or(|hit| hit.distance >= reach))
    }
}
