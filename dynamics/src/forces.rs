//! Forces, impulses and explosions.

use crate::clock::USUAL_RATE;

use crate::{Body, BodyId, Error, Filter, World, limits};
use ninepin_collide::Aabb;
use ninepin_fixed::sort::{rank_of, sort_by_rank};
use ninepin_fixed::{Fx, Vec3, Wide, WideVec3, fx};
use std::collections::BTreeSet;

/// Twice the limits on speed and spin: enough to turn the fastest body round. More would only be
/// clamped.
const MOST_CHANGE: [Fx; 2] = [fx!(400), fx!(2000)];

/// A blast. Start from [`Explosion::new`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explosion {
    /// Its centre.
    pub at: Vec3,
    /// Its impulse falls in a straight line to nothing at this distance.
    pub radius: Fx,
    /// What it gives a body at its centre, in N·s.
    pub impulse: Wide,
    /// The most speed that it gives any body, so that it does not fire the light ones off.
    pub max_speed: Fx,
    /// The bodies that feel it.
    pub filter: Filter,
    /// Whether it strikes each [`Assembly`](crate::Assembly) once, as a whole, in place of each of its bodies. One that is anchored is still struck
    /// body by body. It is off at first.
    pub strikes_assemblies: bool,
}

impl Explosion {
    /// One that every body feels, with no limit on the speed that it gives.
    pub fn new(at: Vec3, radius: Fx, impulse: impl Into<Wide>) -> Explosion {
        Explosion {
            at,
            radius,
            impulse: impulse.into(),
            max_speed: fx!(200),
            filter: Filter::ALL,
            strikes_assemblies: false,
        }
    }
}

impl Explosion {
    /// The speed that it gives a mass whose nearest point is at a distance from its centre, straight away from that.
    pub fn speed_given(&self, mass: Fx, distance: Fx) -> Fx {
        let share = (Fx::ONE - distance.max(Fx::ZERO) / self.radius.max(Fx::ULP)).max(Fx::ZERO);
        (self.impulse * share).div_up_to(mass, self.max_speed)
    }
}

pub(crate) fn is_sound([linear, angular]: [Vec3; 2]) -> bool {
    linear.largest_component() <= MOST_CHANGE[0] * (USUAL_RATE + 1)
        && angular.largest_component() <= MOST_CHANGE[1] * (USUAL_RATE + 1)
}

impl Body<'_> {
    /// How an impulse at a place, and an angular impulse, change its velocity and its spin. With a
    /// `rate` of 60 they are a force and a torque, and it gives the accelerations.
    fn response(&self, push: WideVec3, at: Vec3, turn: WideVec3, rate: i32) -> [Vec3; 2] {
        let linear = push.div_up_to(self.mass(), MOST_CHANGE[0] * rate);
        let lever = (at - self.centre()).clamp_length(limits::LENGTH.max);
        let moment = lever.cross(linear) + turn.div_up_to(self.mass(), fx!(1000000000));
        let inverse = self.traits.inverse_inertia_at(self.pose().rotation);
        let angular = WideVec3::from(inverse.rows.map(|row| row.wide_dot(moment)));
        [linear, angular.div_up_to(Fx::ONE, MOST_CHANGE[1] * rate)]
    }
}

impl World {
    /// Pushes a dynamic body at its centre of mass all through the next tick, in newtons.
    pub fn apply_force(&mut self, id: BodyId, force: impl Into<WideVec3>) -> Result<(), Error> {
        self.push(id, force.into(), None, WideVec3::default())
    }

    /// The same, at a place in the world.
    pub fn apply_force_at(
        &mut self,
        id: BodyId,
        force: impl Into<WideVec3>,
        at: Vec3,
    ) -> Result<(), Error> {
        self.push(id, force.into(), Some(at), WideVec3::default())
    }

    /// Turns a dynamic body all through the next tick, in N·m about the world's axes.
    pub fn apply_torque(&mut self, id: BodyId, torque: impl Into<WideVec3>) -> Result<(), Error> {
        self.push(id, WideVec3::default(), None, torque.into())
    }

    /// Changes a dynamic body's momentum at once, in N·s at its centre of mass.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: impl Into<WideVec3>) -> Result<(), Error> {
        self.kick(id, impulse.into(), None, WideVec3::default())
    }

    /// The same, at a place in the world.
    pub fn apply_impulse_at(
        &mut self,
        id: BodyId,
        impulse: impl Into<WideVec3>,
        at: Vec3,
    ) -> Result<(), Error> {
        self.kick(id, impulse.into(), Some(at), WideVec3::default())
    }

    /// Changes a dynamic body's angular momentum at once, in N·m·s about the world's axes.
    pub fn apply_angular_impulse(
        &mut self,
        id: BodyId,
        impulse: impl Into<WideVec3>,
    ) -> Result<(), Error> {
        self.kick(id, WideVec3::default(), None, impulse.into())
    }

    /// Strikes each dynamic body in reach at its nearest point, straight away from the centre.
    /// Nothing shelters a body. Returns those that it struck, in id order.
    pub fn explode(&mut self, explosion: &Explosion) -> Result<Vec<BodyId>, Error> {
        let &Explosion { at, radius, impulse, max_speed, ref filter, strikes_assemblies } =
            explosion;
        limits::check_place(at)?;
        limits::SPEED.check(max_speed)?;
        limits::RADIUS.check(radius)?;
        if impulse < Wide::ZERO {
            return Err(Error::Negative("an explosion's impulse"));
        }
        let bounds = Aabb::around(at, Vec3::splat(radius));
        let near = self.index.within(&bounds, &|it| it.traits.is_dynamic() && filter.admits(it));
        let mut blows = Vec::from_iter(near.into_iter().filter_map(|proxy| {
            let proxy = &self.index[proxy];
            let nearest =
                self.seen(proxy).closest_point(at, radius).filter(|it| it.distance < radius)?;
            let (way, place) = match nearest.distance > Fx::ZERO {
                true => (-nearest.normal, nearest.points[0]),
                false => ((proxy.frame.centre - at).normalized().unwrap_or(Vec3::Y), at),
            };
            Some((proxy.id, nearest.distance, way, place))
        }));
        let mut struck = BTreeSet::new();
        if strikes_assemblies {
            // The nearest of each assembly comes first.
            sort_by_rank(&mut blows, |it| [rank_of(it.1), 0]);
        }
        for (id, distance, way, place) in blows {
            if struck.contains(&id) {
                continue;
            }
            let push = |mass: Fx| (way * explosion.speed_given(mass, distance)).wide_mul(mass);
            let whole = strikes_assemblies.then(|| self.assembly(id)).transpose()?;
            match whole.filter(|it| it.bodies().len() > 1 && !it.is_anchored()) {
                Some(whole) => {
                    self.kick_assembly(&whole, push(whole.mass()), place);
                    struck.extend(whole.bodies());
                }
                None => {
                    self.apply_impulse_at(id, push(self.body(id)?.mass()), place)?;
                    struck.insert(id);
                }
            }
        }
        Ok(struck.into_iter().collect())
    }

    /// Wakes a body, and works out its response.
    fn wake_to_push(
        &mut self,
        id: BodyId,
        push: WideVec3,
        at: Option<Vec3>,
        turn: WideVec3,
        rate: i32,
    ) -> Result<[Vec3; 2], Error> {
        let body = Some(self.body(id)?)
            .filter(|body| body.traits.is_dynamic())
            .ok_or(Error::NotDynamic(id))?;
        let at = at.map(limits::check_place).transpose()?.unwrap_or(body.centre());
        let response = body.response(push, at, turn, rate);
        self.wake(id).map(|()| response)
    }

    fn push(
        &mut self,
        id: BodyId,
        force: WideVec3,
        at: Option<Vec3>,
        torque: WideVec3,
    ) -> Result<(), Error> {
        let added = self.wake_to_push(id, force, at, torque, USUAL_RATE)?;
        self.accelerate(id, added);
        Ok(())
    }

    /// Adds to an awake body's acceleration and angular acceleration in the next step. It may still fall asleep.
    pub(crate) fn accelerate(&mut self, id: BodyId, added: [Vec3; 2]) {
        let sums = self.state.pushes.write().entry(id).or_default();
        *sums = [0, 1].map(|k| (sums[k] + added[k]).clamp_length(MOST_CHANGE[k] * USUAL_RATE));
    }

    fn kick(
        &mut self,
        id: BodyId,
        impulse: WideVec3,
        at: Option<Vec3>,
        angular: WideVec3,
    ) -> Result<(), Error> {
        let [linear, angular] = self.wake_to_push(id, impulse, at, angular, 1)?;
        let body = self.body(id)?;
        self.give_motion(id, body.velocity() + linear, body.spin() + angular);
        Ok(())
    }
}
