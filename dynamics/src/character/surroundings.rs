//! What is near a character for one short move. Places are from its feet as they are before the move.

use super::Character;
use crate::index::Proxy;
use crate::{BodyId, BodyKind, World};
use ninepin_collide::{Aabb, Piece, Ray, Separation, Shape};
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell};

/// A one-way solid stops what comes from within 60° of its direction. This is the cosine.
const ONE_WAY: Fx = fx!(0.5);

pub(super) struct Surroundings<'w> {
    pub character: &'w Character,
    pub world: &'w World,
    pub up: Vec3,
    /// The cosine of the steepest ground.
    pub least_flatness: Fx,
    /// A gap may be this much less than the skin. It is far more than a measurement errs by.
    pub tolerance: Fx,
    /// Where in the world it looked for bodies.
    pub seen: Aabb,
    /// How long before the tick's end the move ends, in seconds. What moves is put back to where it was then.
    early: Fx,
    capsule: Piece<'w>,
    capsule_bounds: Aabb,
    /// In id order, each with its pose.
    bodies: SmallVec<[(&'w Proxy, Pose); 8]>,
    pub obstacles: SmallVec<[Obstacle<'w>; 16]>,
    /// Whether a move has found no place that is clear of everything.
    pub is_squeezed: Cell<bool>,
}

/// One convex piece of a body.
pub(super) struct Obstacle<'w> {
    pub body: &'w Proxy,
    pub piece: Piece<'w>,
    pub bounds: Aabb,
    /// A triangle's normal and its distance along that, with which most are ruled out.
    plane: Option<(Vec3, Fx)>,
    /// How far the capsule is from it before the move.
    gap: OnceCell<Fx>,
}

/// An obstacle that is nearer to the capsule than it may be.
#[derive(Clone, Copy)]
pub(super) struct Touch<'w> {
    pub body: &'w Proxy,
    pub piece: u32,
    /// On the obstacle.
    pub at: Vec3,
    /// From the obstacle toward the capsule.
    pub normal: Vec3,
    /// How far the capsule must go that way. It is zero if the obstacle stops nothing, but may be stood on.
    pub depth: Fx,
    /// Whether it holds when the capsule is squeezed against it: it is static, or it goes as the character's floor does.
    pub is_wall: bool,
}

pub(super) type Touches<'w> = SmallVec<[Touch<'w>; 8]>;

/// Where a ray meets a body.
#[derive(Clone, Copy)]
pub(super) struct Spot<'w> {
    pub body: &'w Proxy,
    pub piece: u32,
    pub at: Vec3,
    pub normal: Vec3,
    /// The ray began in the body.
    pub is_inside: bool,
}

impl<'w> Surroundings<'w> {
    /// `None` if the character's body is gone.
    pub fn of(
        character: &'w Character,
        world: &'w World,
        least_flatness: Fx,
        (travel, early): (Vec3, Fx),
    ) -> Option<Surroundings<'w>> {
        let (Character { def, pose, .. }, index) = (character, &*world.index);
        let (own, up) = (&index[index.find(character.body)?], character.up);
        let mut capsule = None;
        let shape = &own.traits.shape;
        shape.pieces_in(&shape.local_bounds(), &mut |piece| capsule = Some(piece));
        let capsule = capsule?.placed(Pose::new(Vec3::ZERO, pose.rotation));

        let axis = Aabb::default().swept(up * (def.height + def.step_up));
        let near =
            axis.swept(-up * def.step_up.max(def.snap_down)).swept(travel).grown(def.radius * 2);
        let mut bodies = SmallVec::<[_; 8]>::new();
        let with_bed = near.swept(-up * def.wade).swept(character.carried * early);
        let in_world = Aabb { min: with_bed.min + pose.at, max: with_bed.max + pose.at };
        index.each_within(&in_world, true, |other| {
            let other = &index[other];
            let is_barrier = other.traits.layers.on & def.barriers != 0;
            let stops =
                other.passes_filters(own) || is_barrier && other.traits.realm == own.traits.realm;
            if other.id != own.id && !other.traits.sensor && stops {
                let mut at = other.frame.pose.at - pose.at;
                if early != Fx::ZERO {
                    at -= velocity_at(world, other, pose.at) * early;
                }
                bodies.push((other, Pose { at, ..other.frame.pose }));
            }
        });
        bodies.sort_unstable_by_key(|(body, _)| body.id);

        let mut obstacles = SmallVec::new();
        for &(body, pose) in &bodies {
            let near = near.at_pose(Pose::IDENTITY.relative_to(pose));
            body.traits.shape.pieces_in(&near, &mut |piece| {
                let piece = piece.placed(pose);
                obstacles.push(Obstacle {
                    body,
                    bounds: piece.bounds(),
                    plane: piece.plane(),
                    gap: OnceCell::new(),
                    piece,
                });
            });
        }
        Some(Surroundings {
            character,
            world,
            up,
            least_flatness,
            tolerance: def.skin / 4,
            seen: in_world,
            early,
            capsule_bounds: capsule.bounds().grown(def.skin),
            capsule,
            bodies,
            obstacles,
            is_squeezed: Cell::new(false),
        })
    }

    /// The same for a capsule that its body does not yet have.
    pub fn for_capsule(mut self, shape: &'w Shape) -> Surroundings<'w> {
        let turned = Pose::new(Vec3::ZERO, self.character.pose.rotation);
        shape.pieces_in(&shape.local_bounds(), &mut |piece| self.capsule = piece.placed(turned));
        self.capsule_bounds = self.capsule.bounds().grown(self.character.def.skin);
        self
    }

    /// A vector without its part along up.
    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * self.up.dot(vector)
    }

    pub fn is_gentle(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_flatness
    }

    /// The velocity of a body's surface at a place.
    pub fn velocity_of(&self, body: &Proxy, at: Vec3) -> Vec3 {
        let belt = body.frame.pose.rotation * body.traits.surface_velocity;
        belt + velocity_at(self.world, body, self.character.pose.at + at)
    }

    /// Whether a place on a body keeps up with the character's floor.
    pub fn goes_along(&self, body: &Proxy, at: Vec3) -> bool {
        let own = velocity_at(self.world, body, self.character.pose.at + at);
        self.character.floor() == Some(body.id)
            || (own - self.character.carried).largest_component() < fx!(0.01)
    }

    /// How far a body has yet to take the feet in this tick.
    pub fn still_to_go(&self, body: &Proxy) -> Vec3 {
        velocity_at(self.world, body, self.character.pose.at) * self.early
    }

    /// What the capsule would touch with its feet at a place.
    pub fn touches(&self, feet: Vec3) -> Touches<'w> {
        let (capsule, skin) = (self.capsule.shifted(feet), self.character.def.skin);
        let Aabb { min, max } = self.capsule_bounds;
        let bounds = Aabb { min: min + feet, max: max + feet };
        let is_near = |it: &&Obstacle| {
            let is_clear_of = |(normal, offset): (Vec3, Fx)| {
                let gap = |side: i32| -capsule.extent_along(normal * -side) - offset * side;
                gap(1) >= skin - self.tolerance || gap(-1) >= skin - self.tolerance
            };
            it.bounds.overlaps(&bounds) && !it.plane.is_some_and(is_clear_of)
        };
        let touch = |Obstacle { body, piece, gap, .. }: &Obstacle<'w>| {
            let now =
                piece.separation(&capsule).filter(|it| it.distance < skin - self.tolerance)?;
            let measure = || piece.separation(&self.capsule).map_or(skin, |it| it.distance);
            let before = || *gap.get_or_init(measure);
            // What is on its way through a one-way solid goes on, and a dynamic body pushes nobody.
            let least = match body.traits.one_way.map(|way| body.frame.pose.rotation * way) {
                Some(way) if way.dot(now.normal) <= ONE_WAY || before() < -skin => now.distance,
                _ if body.traits.is_dynamic() => before().min(skin),
                _ => skin,
            };
            let depth = Some(least - now.distance).filter(|&depth| depth > self.tolerance);
            let is_wall = match body.traits.kind {
                BodyKind::Kinematic => {
                    self.goes_along(body, now.points[0])
                        && before() > -self.character.def.radius / 8
                }
                kind => kind == BodyKind::Static,
            };
            Some(Touch {
                is_wall,
                body,
                piece: piece.index,
                at: now.points[0],
                normal: now.normal,
                depth: depth.unwrap_or_default(),
            })
        };
        self.obstacles.iter().filter(is_near).filter_map(touch).collect()
    }

    /// The touch to deal with first. Taking the deepest means that the buried edge of a flush wall is never met. But a wall that
    /// the capsule is well into comes before all else, so that nothing pushes it past the middle of one.
    pub fn deepest(&self, touches: &[Touch<'w>], only_walls: bool) -> Option<Touch<'w>> {
        let counted =
            touches.iter().filter(|it| it.depth > Fx::ZERO && (it.is_wall || !only_walls));
        let well_in = self.character.def.radius / 4;
        counted.max_by_key(|it| (it.is_wall && it.depth > well_in, it.depth)).copied()
    }

    /// What has squeezed the capsule at a place: a kinematic body that is in it, or else the floor that has lifted it into something.
    pub fn crusher(&self, feet: Vec3) -> Option<BodyId> {
        let mut touches = self.is_squeezed.get().then(|| self.touches(feet))?;
        touches.retain(|it| it.depth > self.character.def.radius / 8);
        let pushers = touches.iter().filter(|it| it.body.traits.kind == BodyKind::Kinematic);
        let pusher = pushers.filter(|it| !it.is_wall).max_by_key(|it| it.depth);
        let is_lifted = !touches.is_empty() && self.character.carried != Vec3::ZERO;
        pusher.map(|it| it.body.id).or(self.character.floor().filter(|_| is_lifted))
    }

    /// How far the capsule is from each obstacle before the move.
    pub fn gaps(&self) -> impl Iterator<Item = (&'w Proxy, Separation)> {
        self.obstacles.iter().filter_map(|it| Some((it.body, it.piece.separation(&self.capsule)?)))
    }

    /// Whether a small move would go into the skin of a wall, to be pushed back out by the next.
    pub fn is_cornered(&self, to: Vec3) -> bool {
        let (capsule, across) = (self.capsule.shifted(to), self.level(to));
        let gaps = self.obstacles.iter().filter_map(|it| it.piece.separation(&capsule));
        gaps.filter(|gap| gap.distance < self.character.def.skin && !self.is_gentle(gap.normal))
            .any(|gap| gap.normal.dot(across) < -across.length() / 8)
    }

    /// The first thing that a ray meets that could bear or stop a foot. A small dynamic body can do neither.
    ///
    /// A body that the ray begins in counts only if it is static, or `is_probe` and it is kinematic.
    pub fn first_on(&self, ray: Ray, is_probe: bool) -> Option<Spot<'w>> {
        let ends = [ray.at(Fx::ZERO), ray.at(ray.reach())];
        let (low, high) = (ends[0].least(ends[1]), ends[0].greatest(ends[1]));
        let meet = |&(body, pose): &(&'w Proxy, Pose)| {
            if body.traits.is_dynamic() {
                let shift = body.frame.pose.at - pose.at;
                let is_near =
                    body.frame.bounds.overlaps(&Aabb { min: low + shift, max: high + shift });
                if !is_near || body.traits.reach * 2 < self.character.def.radius {
                    return None;
                }
            }
            let hit = body.traits.shape.cast_ray(&ray.relative_to(pose))?;
            let is_inside = hit.distance == Fx::ZERO;
            let stops = match body.traits.one_way {
                Some(way) => !is_inside && way.dot(hit.normal) > ONE_WAY,
                None if is_inside && body.traits.kind != BodyKind::Static => {
                    is_probe && !body.traits.is_dynamic()
                }
                None => true,
            };
            let (at, normal) = (ray.at(hit.distance), pose.rotation * hit.normal);
            stops.then_some((hit.distance, Spot { body, piece: hit.piece, at, normal, is_inside }))
        };
        self.bodies.iter().filter_map(meet).min_by_key(|hit| hit.0).map(|hit| hit.1)
    }

    /// The same straight down through a place, from one height to another.
    pub fn first_under(
        &self,
        place: Vec3,
        [high, low]: [Fx; 2],
        is_probe: bool,
    ) -> Option<Spot<'w>> {
        self.first_on(Ray::new(self.level(place) + self.up * high, -self.up, high - low), is_probe)
    }
}

fn velocity_at(world: &World, body: &Proxy, place: Vec3) -> Vec3 {
    let moving = body.awake.then(|| world.state.body(body.id)).flatten();
    moving.map_or(Vec3::ZERO, |body| body.velocity_at(place))
}
