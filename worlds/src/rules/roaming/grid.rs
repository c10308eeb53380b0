//! The walk grid: what physics says of each square metre, kept in tiles. A tile is surveyed when it is first wanted, and
//! forgotten when a still solid in it changes.

use super::Roaming;
use super::chart::{ChartId, Projection, to_world};
use crate::scene::{LayerNames, Scene};
use ninepin_collide::{Aabb, Ray, Shape};
use ninepin_dynamics::{BodyKind, Hit};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3, fx, vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::Debug;

/// The cells along a tile's side.
pub(super) const TILE: i32 = 16;
/// The height of a cell with no ground.
pub(super) const VOID: i32 = i32::MIN;
/// What is no higher than this is stepped onto, or over.
const STEP: Fx = fx!(0.4);
/// Ground is sought this far over and under the grid's origin.
const DEPTH: Fx = fx!(5000);
/// The same on a deck.
const UNDER_ROOF: Fx = fx!(2);
/// The work of one cell, and more for each solid in it.
const WORK: (i32, i32) = (40, 200);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Grid {
    tiles: Page<BTreeMap<u64, Page<Tile>>>,
}

/// Rows along +x. A list of one stands for all alike.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tile {
    /// In centimetres over the grid's origin.
    ground: Vec<i32>,
    /// In decimetres from the ground to the lowest solid that is over a step.
    headroom: Vec<u8>,
}

impl Tile {
    pub fn cell(&self, x: i32, z: i32) -> (i32, u8) {
        fn at<T: Copy>(all: &[T], k: usize) -> Option<T> {
            all.get(k).or(all.first()).copied()
        }
        let k = (z.rem_euclid(TILE) * TILE + x.rem_euclid(TILE)) as usize;
        (at(&self.ground, k).unwrap_or(VOID), at(&self.headroom, k).unwrap_or(0))
    }

    pub fn is_whole(&self) -> bool {
        self.ground.len() >= (TILE * TILE) as usize
    }
}

fn key([x, z]: [i32; 2]) -> u64 {
    u64::from(x as u32) << 32 | u64::from(z as u32)
}

pub(super) fn tile_of(cell: [i32; 2]) -> [i32; 2] {
    cell.map(|it| it.div_euclid(TILE))
}

impl Grid {
    pub fn get(&self, tile: [i32; 2]) -> Option<&Page<Tile>> {
        self.tiles.get(&key(tile))
    }

    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    pub fn insert(&mut self, place: [i32; 2], mut tile: Tile) {
        fn shorten<T: PartialEq>(all: &mut Vec<T>) {
            all.truncate(if all.windows(2).all(|pair| pair[0] == pair[1]) { 1 } else { all.len() });
        }
        shorten(&mut tile.ground);
        shorten(&mut tile.headroom);
        self.tiles.write().insert(key(place), Page::new(tile));
    }

    /// Those from one cell to another.
    pub fn forget(&mut self, cells: [[i32; 2]; 2]) {
        let [low, high] = cells.map(tile_of);
        let is_hit = |key: &u64| {
            (low[0]..=high[0]).contains(&((key >> 32) as i32))
                && (low[1]..=high[1]).contains(&(*key as i32))
        };
        if self.tiles.keys().any(is_hit) {
            self.tiles.write().retain(|key, _| !is_hit(key));
        }
    }
}

/// The middle of cell (0, 0). It moves with a scene that is moved, and lies on a corner of the land's cells.
pub(super) fn grid_origin(scene: &Scene, chart: ChartId) -> Vec3 {
    if chart.is_some() {
        return Vec3::ZERO;
    }
    scene.land().map_or(scene.start_as_loaded().at, |land| land.pose().at)
}

pub(super) fn cell_of(scene: &Scene, chart: ChartId, place: Vec3) -> [i32; 2] {
    let offset = place - grid_origin(scene, chart);
    [offset.x, offset.z].map(|it| (it + fx!(0.5)).floor().clamp(-(1 << 26), 1 << 26))
}

pub(super) fn forget_grid_in(scene: &mut Scene, chart: ChartId, bounds: &Aabb) {
    let cells = [bounds.grown(fx!(0.01)).min, bounds.grown(fx!(0.01)).max]
        .map(|it| cell_of(scene, chart, it));
    scene.rule_mut::<Roaming>().grid_mut(chart).forget(cells);
}

/// Surveys a tile's next cells until the work is spent.
pub(super) fn survey(
    scene: &Scene,
    chart: ChartId,
    place: [i32; 2],
    tile: &mut Tile,
    work: &mut i32,
) {
    let (origin, solids) = (grid_origin(scene, chart), LayerNames::BUILT);
    let projection = Projection::of(scene, chart);
    // A deck may have a roof, and a ray through a planet would come to its other side.
    let (deck, depth) = match projection {
        Some(Projection { floor, radius: Some(radius), .. }) => (floor, radius / 2),
        Some(Projection { floor: Some(floor), .. }) => (Some(floor), UNDER_ROOF),
        _ => (None, DEPTH),
    };
    let in_world = |place: Vec3| to_world(scene, chart, Pose::at(place));
    // A ray alone would miss a fence or a trunk that stands between two.
    let Ok(plate) = Shape::cuboid(vec3!(1, 0.02, 1)) else { return };
    let is_still = |hit: &Hit| {
        deck.map_or_else(
            || scene.physics.body(hit.body).is_ok_and(|it| it.kind() == BodyKind::Static),
            |deck| deck == hit.body,
        )
    };
    while *work > 0 && !tile.is_whole() {
        let k = tile.ground.len() as i32;
        let at = origin
            + Vec3::new(
                (place[0] * TILE + k % TILE).into(),
                Fx::ZERO,
                (place[1] * TILE + k / TILE).into(),
            );
        let Pose { at: top, rotation } = in_world(at + Vec3::Y * depth);
        let up = rotation * Vec3::Y;
        // Past two radians round a planet the chart is too far out.
        let is_charted =
            projection.and_then(|it| it.radius).is_none_or(|radius| at.length() < radius * 2);
        let hits = scene.physics.cast_ray_all(Ray::new(top, -up, depth * 2), solids);
        let mut tops = hits
            .iter()
            .rev()
            .filter(|hit| is_charted && is_still(hit))
            .map(|hit| at.y + depth - hit.distance);
        let lowest =
            scene.land_height(at.x, at.z).filter(|_| chart.is_none()).or_else(|| tops.next());
        let ground =
            lowest.map(|lowest| tops.filter(|&top| top <= lowest + STEP).fold(lowest, Fx::max));
        let over = ground.map_or(Vec::new(), |y| {
            scene.physics.cast_shape_all(
                &plate,
                in_world(Vec3 { y: y + STEP + fx!(0.011), ..at }),
                up * 25,
                solids,
            )
        });
        let headroom = over
            .iter()
            .find(|hit| is_still(hit))
            .map(|hit| if hit.distance > Fx::ZERO { hit.distance + STEP } else { Fx::ZERO });
        tile.ground.push(ground.map_or(VOID, |y| {
            ((y - origin.y).clamp(-DEPTH * 4, DEPTH * 4) * 100 + fx!(0.5)).floor()
        }));
        tile.headroom.push(headroom.map_or(u8::MAX, |it| (it * 10).floor().min(254) as u8));
        *work -= WORK.0 + WORK.1 * over.len().min(8) as i32 + WORK.0 * hits.len().min(8) as i32;
    }
}
