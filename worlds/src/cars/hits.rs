//! A car against the beings in its way. Their capsules do not yield, so physics never has the two meet.

use super::Car;
use crate::beings::{Doing, State};
use crate::{Event, PartId, Scene};
use ninepin_collide::{Separation, Shape};
use ninepin_fixed::{Fx, Vec3, fx};

/// A being's health is this much damage.
const FULL_HEALTH: i32 = 100;
/// One that is knocked down goes up by this share of the car's speed.
const TOSS: Fx = fx!(0.25);
/// One that is in a slow car's way gives way at this speed more than the car's, in m/s.
const GIVING_WAY: Fx = fx!(1);

impl Scene {
    pub(crate) fn hit_beings(&mut self) {
        for id in self.car_ids() {
            let Some(car) = self.car(id).ok().filter(|car| car.part().body().is_some()) else {
                continue;
            };
            let reached =
                self.state.beings.iter().filter_map(|it| Some((it.part, self.reach(&car, it)?)));
            for (being, gap) in Vec::from_iter(reached) {
                self.meet_being(id, being, gap);
            }
        }
    }

    /// Where the body's box reaches a being that is on its feet.
    fn reach(&self, car: &Car, being: &State) -> Option<Separation> {
        let (pose, size, feet) = (car.part().pose(), car.vehicle().size(), being.character.pose());
        let is_far =
            (feet.at - pose.at).largest_component() > size.length_bound() + being.rules.body.height;
        if is_far
            || self.realm_of(being) != car.part().body()?.realm()
            || matches!(being.doing, Doing::Limp(_))
            || being.is_in_car()
        {
            return None;
        }
        let capsule = self.physics.body(being.character.body()).ok()?.shape();
        let gap =
            Shape::cuboid(size).ok()?.separation(capsule, feet.relative_to(pose), Fx::ZERO)?;
        Some(gap.placed(pose))
    }

    fn meet_being(&mut self, id: PartId, being: PartId, gap: Separation) -> Option<()> {
        let (car, state) = (self.car(id).ok()?, self.state.beings.get(being)?);
        let (pose, velocity) = (car.part().pose(), car.part().velocity());
        let (speed, point) = (velocity.length(), gap.points[1]);
        let is_inside = gap.distance <= -state.rules.body.radius;
        let is_toward = velocity.dot(gap.normal) > speed / 100;
        let rule = car.vehicle().hit.filter(|rule| speed >= rule.speed && (is_toward || is_inside));
        let outward = state.level(state.character.pose().at - pose.at).normalized();
        let way = state
            .level(gap.normal)
            .normalized()
            .filter(|_| state.up().dot(gap.normal).abs() < fx!(0.7));
        let way = way.or(outward).unwrap_or(Vec3::X);
        let closing = car.part().body()?.velocity_at(point).dot(way).max(Fx::ZERO);

        if let Some(rule) = rule {
            let (damage, dir) = (rule.damage * speed, velocity.normalized()?);
            self.tell_of([being, id], |part, by| Event::Hit {
                part,
                by,
                what: "body",
                point,
                dir,
                speed,
                damage,
            });
            self.set_health(being, self.being(being).ok()?.health() - damage / FULL_HEALTH).ok()?;
            if rule.knocks_down {
                let thrown = velocity + self.being(being).ok()?.up() * (speed * TOSS);
                return self.with_being(being, |scene, being| scene.fall_limp(being, thrown)).ok();
            }
        }
        self.state.beings.get_mut(being)?.give_way(way, closing + GIVING_WAY);
        Some(())
    }
}
