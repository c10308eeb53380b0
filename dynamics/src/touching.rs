//! Reading what a body touches.
//!
//! The step's own contacts were made before the bodies moved. So a reading finds the points afresh, where the bodies are now, and gives
//! them the forces that the step ended with. It is a function of the state, and a game that does not ask pays nothing.

use crate::contact::{Contact, Couple, Drift};
use crate::index::Proxy;
use crate::step::Press;
use crate::{BodyId, Error, Material, World, tuning};
use ninepin_collide::contact::NarrowPhase;
use ninepin_fixed::narrow::to_fx;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Vec3, Wide, WideVec3, fx};
use serde::{Deserialize, Serialize};

/// Where two bodies touch along one normal. Two that meet in a corner have one of these for each side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias("contact", "collision"))]
pub struct ContactManifold {
    /// The body that this is told of.
    pub body: BodyId,
    /// What it touches.
    pub other: BodyId,
    /// The way that the other pushes it. For a body on level ground, that is up.
    pub normal: Vec3,
    /// From one to four.
    pub points: Vec<ContactPoint>,
    /// How hard the other pushed it along the normal as the last tick ended, in newtons. That is the sum of the points' forces.
    pub force: Wide,
    /// The force of friction on it at that moment.
    pub friction: WideVec3,
    /// All that the other gave it along the normal in the last tick, blows too, in N·s. It is `None` unless the world
    /// [measures impulses](World::measure_impulses).
    pub impulse: Option<Wide>,
    /// How fast the two were closing along the normal before that impulse, in m/s. It is measured with the impulse.
    pub impact_speed: Option<Fx>,
    /// Whether they struck each other in the last tick and are apart again. Only a world that measures impulses knows of those.
    pub has_parted: bool,
}

/// One point of a [`ContactManifold`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Its place in the world.
    pub at: Vec3,
    /// How far apart the surfaces are there. It is negative if they overlap.
    pub gap: Fx,
    /// The velocity of the body's surface less the other's, with any belt's. Its part along the normal is how fast they part, and the
    /// rest is how fast they slip.
    pub relative_velocity: Vec3,
    /// Its share of the manifold's force.
    pub force: Wide,
    /// Its share of the manifold's impulse, by its share of the force.
    pub impulse: Option<Wide>,
    /// The body's surface there.
    pub surface: Surface,
    /// The other's.
    pub other_surface: Surface,
}

/// What a body is at one of its points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Which triangle of a mesh, cell of a heightfield or shape of a compound. Otherwise 0.
    pub piece: u32,
    /// Its material.
    pub material: Material,
    /// That material's place in the body's list. It is 0 if the body has only one.
    pub material_index: u8,
}

/// What the contacts did in the last tick, told from each side and in order. It is `None` while that is not measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Impulses(Option<Page<Vec<Impulse>>>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Impulse {
    /// The body, and the other.
    bodies: [BodyId; 2],
    at: Vec3,
    normal: Vec3,
    size: Wide,
    speed: Fx,
}

impl PartialEq for Impulses {
    fn eq(&self, other: &Impulses) -> bool {
        self.0.as_deref() == other.0.as_deref()
    }
}

impl Impulses {
    #[inline]
    pub fn are_measured(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.iter_mut().filter(|all| !all.is_empty()).for_each(|all| *all = Page::default());
    }

    pub fn add(&mut self, presses: &[Press]) {
        let Some(all) = self.0.as_mut().filter(|_| !presses.is_empty()).map(Page::write) else {
            return;
        };
        for &Press { bodies: [a, b], impulse: size, at, normal, speed, .. } in presses {
            all.extend([([b, a], normal), ([a, b], -normal)].map(|(bodies, normal)| Impulse {
                bodies,
                at,
                normal,
                size,
                speed,
            }));
        }
        ninepin_fixed::sort::sort_by_rank(all, |it| it.bodies.map(|id| id.0.into()));
    }

    pub fn is_sound(&self) -> bool {
        let is_sound = |it: &Impulse| {
            it.normal.largest_component() <= fx!(1.01)
                && crate::limits::check_place(it.at / 2).is_ok()
        };
        self.0.iter().flat_map(|all| all.iter()).all(is_sound)
    }

    fn of(&self, id: BodyId) -> &[Impulse] {
        let all = self.0.as_deref().map_or(&[][..], |all| all);
        let from = &all[all.partition_point(|it| it.bodies[0] < id)..];
        &from[..from.partition_point(|it| it.bodies[0] == id)]
    }
}

impl World {
    /// Has each tick keep what every contact did in it, for [`ContactManifold::impulse`]. It is state, starts off, and changes no motion.
    pub fn measure_impulses(&mut self, measures: bool) {
        if measures != self.state.impulses.are_measured() {
            self.state.impulses = Impulses(measures.then(Page::default));
        }
    }

    /// What a body touches now, in the order of the other bodies' ids. Two bodies have contacts only if one of them is dynamic, so
    /// ask a character for [its own](crate::Character::contacts).
    ///
    /// ```
    /// # use ninepin_collide::Shape;
    /// # use ninepin_dynamics::*;
    /// # use ninepin_fixed::{Vec3, fx, vec3};
    /// let mut world = World::new();
    /// let floor = world.add(BodyDef::fixed(Shape::cuboid(vec3!(20, 1, 20))?).at(vec3!(0, -0.5, 0)))?;
    /// let ball = world.add(BodyDef::dynamic(Shape::sphere(fx!(0.5))?).mass(fx!(2)).at(vec3!(0, 1, 0)))?;
    /// (0..120).for_each(|_| world.step());
    ///
    /// let [contact] = &world.contacts_of(ball)?[..] else { panic!("it lies on the floor") };
    /// assert_eq!((contact.other, contact.normal), (floor, Vec3::Y));
    /// assert!((contact.force.round() - fx!(19.62)).abs() < fx!(0.01));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn contacts_of(&self, id: BodyId) -> Result<Vec<ContactManifold>, Error> {
        let own = self.index.find(id).ok_or(Error::NoSuchBody(id))?;
        let (mut all, mut narrow) = (Vec::new(), NarrowPhase::default());
        let near = self.index[own].frame.bounds.grown(tuning::CONTACT_MARGIN.1);
        let neighbours = self.index.neighbours(own, &near);
        for &other in &neighbours {
            let couple = Couple::new(&self.index[own], &self.index[other]);
            for contact in couple.contacts_now(self.kept_contacts(couple), &mut narrow) {
                let mut manifold =
                    self.state.describe(couple, &contact, &Drift::default(), Fx::ZERO);
                // Speculative points are kept only where the two press on each other.
                let is_loaded = manifold.force > Wide::ZERO;
                let widest =
                    if is_loaded { contact.least_gap() + tuning::TOUCH_GAP } else { Fx::ZERO };
                manifold
                    .points
                    .retain(|it| it.gap <= widest.max(tuning::GROUP_GAP) || it.force > Wide::ZERO);
                if !manifold.points.is_empty() {
                    all.push(if manifold.body == id { manifold } else { manifold.reversed() });
                }
            }
        }
        if !self.state.vehicles.is_empty() {
            for wheel in self.wheel_contacts(id, neighbours.iter().map(|&it| self.index[it].id)) {
                all.insert(all.partition_point(|it| it.other <= wheel.other), wheel);
            }
        }
        if self.state.impulses.are_measured() {
            self.add_impulses(id, &mut all);
        }
        Ok(all)
    }

    /// Those that the last step of a pair ended with.
    fn kept_contacts(&self, Couple { a, b }: Couple) -> &[Contact] {
        let group =
            self.state.bodies.get(b.id.0).and_then(|it| self.state.groups.get(it.rest?.group?.0));
        let (all, ids) = (
            group.map_or(&**self.state.contacts, |it| &it.contacts),
            [a.id.min(b.id), a.id.max(b.id)],
        );
        let from = &all[all.partition_point(|it| it.ids() < ids)..];
        &from[..from.partition_point(|it| it.ids() == ids)]
    }

    /// Gives each impulse of the last tick to the manifold that is most like it, or else to one of its own.
    fn add_impulses(&self, id: BodyId, all: &mut Vec<ContactManifold>) {
        let is_awake = |id: BodyId| self.state.slot(id).is_ok();
        let is_stepped = |it: &&Impulse| it.bodies.into_iter().any(is_awake);
        let impulses = self.state.impulses.of(id).iter().filter(is_stepped);
        for manifold in all.iter_mut() {
            // A sleeper bears what it fell asleep with.
            let tick = if impulses.clone().any(|it| it.bodies[1] == manifold.other) {
                Fx::ZERO
            } else {
                self.tick_rate().seconds(1)
            };
            (manifold.impulse, manifold.impact_speed) =
                (Some(manifold.force * tick), Some(Fx::ZERO));
        }
        for &Impulse { bodies: [_, other], at, normal, size, speed } in impulses {
            let of_pair = all.iter_mut().filter(|it| it.other == other);
            let best = of_pair.max_by_key(|it| it.normal.dot(normal));
            if let Some(manifold) = best.filter(|it| it.normal.dot(normal) > fx!(0.5)) {
                manifold.impulse = manifold.impulse.map(|sum| sum + size);
                manifold.impact_speed = manifold.impact_speed.max(Some(speed));
            } else if let ([Some(own), Some(its)], true) =
                ([id, other].map(|id| self.index.find(id)), size > Wide::ZERO)
            {
                let (own, its) = (&self.index[own], &self.index[its]);
                let mut point = self
                    .state
                    .point_between([(own, at), (its, at)], own.traits.reach.min(its.traits.reach));
                point.gap = self
                    .separation(id, other, fx!(10))
                    .ok()
                    .flatten()
                    .map_or(fx!(10), |it| it.distance);
                let manifold = ContactManifold {
                    impulse: Some(size),
                    impact_speed: Some(speed),
                    has_parted: true,
                    ..ContactManifold::new([id, other], normal, vec![point])
                };
                all.insert(all.partition_point(|it| it.other <= other), manifold);
            }
        }
        for ContactManifold { points, force, impulse, .. } in all {
            let (whole, count) = (force.round(), points.len() as i32);
            for point in points {
                let share = if whole > Fx::ZERO {
                    point.force.div_up_to(whole, Fx::ONE)
                } else {
                    Fx::ONE / count
                };
                point.impulse = impulse.map(|impulse| impulse * share);
            }
        }
    }
}

impl crate::snapshot::State {
    /// A contact as its second body has it, once that has gone a share `time` of its step's travel.
    pub(crate) fn describe(
        &self,
        Couple { a, b }: Couple,
        contact: &Contact,
        drift: &Drift,
        time: Fx,
    ) -> ContactManifold {
        let in_world = |direction: Vec3| a.frame.basis.turn_fx(direction);
        let mass = b.traits.kilograms * (Fx::ONE - to_fx(contact.mix.share_a, 30));
        let force_of = |impulse: i32| contact.acceleration_of(impulse.into()).wide_mul(mass);
        let points = contact.points(drift).zip(contact.warm.pushes).map(|((arm, gap), push)| {
            let on_b = b.frame.centre + in_world(arm);
            let on_a = on_b + (b.frame.travel - a.frame.travel) * time;
            let point = self.point_between([(b, on_b), (a, on_a)], gap.abs());
            ContactPoint { at: on_b + b.frame.travel * time, gap, force: force_of(push), ..point }
        });
        let mut manifold =
            ContactManifold::new([b.id, a.id], in_world(contact.normal.to_fx()), points.collect());
        manifold.force = manifold.points.iter().fold(Wide::ZERO, |sum, it| sum + it.force);
        let tangents = [contact.tangent.0, contact.normal.cross(contact.tangent.0)];
        let along = |k: usize| {
            tangents[k].to_fx(30) * contact.acceleration_of(contact.warm.frictions[k].into())
        };
        manifold.friction = in_world(along(0) + along(1)).wide_mul(mass);
        manifold
    }

    /// With no force, between a place on a body and one on the other. Each is `within` a distance of that one's surface.
    pub(crate) fn point_between(&self, ends: [(&Proxy, Vec3); 2], within: Fx) -> ContactPoint {
        let [surface, other_surface] = ends.map(|(Proxy { traits, frame, .. }, at)| {
            let found = traits
                .shape
                .piece_at(frame.pose.to_local(at), within + frame.swing + tuning::CONTACT_MARGIN.1);
            let (piece, material_index) = found.unwrap_or_default();
            Surface { piece, material: *traits.material_of(material_index), material_index }
        });
        let [own, others] = ends.map(|(proxy, at)| {
            let belt = proxy.frame.pose.rotation * proxy.traits.surface_velocity;
            belt + self.body(proxy.id).map_or(Vec3::ZERO, |it| it.velocity_at(at))
        });
        let (at, relative_velocity) = (ends[0].1, own - others);
        ContactPoint {
            at,
            gap: Fx::ZERO,
            relative_velocity,
            force: Wide::ZERO,
            impulse: None,
            surface,
            other_surface,
        }
    }
}

impl ContactManifold {
    pub(crate) fn new(
        [body, other]: [BodyId; 2],
        normal: Vec3,
        points: Vec<ContactPoint>,
    ) -> ContactManifold {
        let (force, friction) = (Wide::ZERO, WideVec3::default());
        ContactManifold {
            body,
            other,
            normal,
            points,
            force,
            friction,
            impulse: None,
            impact_speed: None,
            has_parted: false,
        }
    }

    /// The same contact, told of the other body.
    pub fn reversed(mut self) -> ContactManifold {
        (self.body, self.other, self.normal) = (self.other, self.body, -self.normal);
        self.friction = self.friction.to_array().map(|c| -c).into();
        for point in &mut self.points {
            point.relative_velocity = -point.relative_velocity;
            std::mem::swap(&mut point.surface, &mut point.other_surface);
        }
        self
    }

    /// The middle of its points.
    pub fn at(&self) -> Vec3 {
        self.mean(|it| it.at)
    }

    /// The mean of their relative velocities.
    pub fn relative_velocity(&self) -> Vec3 {
        self.mean(|it| it.relative_velocity)
    }

    fn mean(&self, of: fn(&ContactPoint) -> Vec3) -> Vec3 {
        self.points.iter().fold(Vec3::ZERO, |sum, it| sum + of(it))
            / self.points.len().max(1) as i32
    }
}
