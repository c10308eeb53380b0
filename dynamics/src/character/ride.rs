//! Going along with a floor.

use super::surroundings::Surroundings;
use super::{Character, Footing};
use crate::{BodyKind, World};
use ninepin_fixed::{Fx, Vec3};

/// No ride is cut into more moves than this.
const MOST_MOVES: i32 = 128;
/// A corner has this many sides.
const MOST_WALLS: usize = 3;

impl Character {
    pub(super) fn ride(&mut self, world: &World) {
        let floor = self.floor().and_then(|id| world.state.body(id));
        self.footing = self.footing.zip(floor).map(|(footing, floor)| {
            if floor.pose() != footing.frame {
                self.pose = floor.pose() * footing.local;
            }
            Footing { frame: floor.pose(), ..footing }
        });
    }

    /// The same, but no further into anything static than a quarter of its radius. Its own move then takes it out, or finds it
    /// crushed. A floor that has been teleported takes it through all between.
    pub(super) fn ride_short_of_walls(&mut self, world: &World) {
        let from = self.pose.at;
        self.ride(world);
        let (travel, radius) = (self.pose.at - from, self.def.radius);
        let floor =
            self.floor().filter(|_| travel != Vec3::ZERO).and_then(|id| world.state.body(id));
        let Some(floor) = floor else { return };
        let speed = floor.velocity_at(self.pose.at).length_bound().max(self.carried.length_bound());
        if travel.length_bound() > speed * 2 / world.tick_rate().per_second() + radius {
            return;
        }
        let count = (travel.length_bound() * 2 / radius).floor().min(MOST_MOVES - 1) + 1;
        let (mut rider, mut held_back) = (*self, Vec3::ZERO);
        for k in 1..=count {
            rider.pose.at = from + travel * k / count + held_back;
            held_back += rider.way_out_of_walls(world);
        }
        if let Some(footing) = self.footing.as_mut().filter(|_| held_back != Vec3::ZERO) {
            self.pose.at += held_back;
            footing.local.at = footing.frame.to_local(self.pose.at);
        }
    }

    fn way_out_of_walls(&self, world: &World) -> Vec3 {
        let Some(near) = Surroundings::of(self, world, Fx::ZERO, (Vec3::ZERO, Fx::ZERO)) else {
            return Vec3::ZERO;
        };
        let (allowed, mut way) = (self.def.radius / 4, Vec3::ZERO);
        for _ in 0..MOST_WALLS {
            let walls = near.touches(way).into_iter();
            let walls = walls.filter(|it| it.body.traits.kind == BodyKind::Static);
            match walls.max_by_key(|it| it.depth).filter(|it| it.depth > allowed + near.tolerance) {
                Some(wall) => way += wall.normal * (wall.depth - allowed),
                None => break,
            }
        }
        way
    }
}
