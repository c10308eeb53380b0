//! Finding what each wheel stands on.

use super::gear::{Corner, Gear};
use super::row::scaled;
use crate::index::{Proxy, ProxyId};
use crate::{BodyId, World};
use ninepin_collide::{Aabb, WheelCast, WheelHit};
use ninepin_fixed::narrow::{Basis, Dir};
use ninepin_fixed::{Fx, Vec3, fx};
use smallvec::SmallVec;

/// A loose body is debris to a wheel that carries this many times its mass, unless it is larger than the wheel.
const HEAVIER: i32 = 10;

/// A body that a vehicle's wheels may meet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor<'w> {
    pub proxy: &'w Proxy,
    origin: Vec3,
    basis: Basis,
    pub centre: Vec3,
    velocity: Vec3,
    spin: Vec3,
}

impl Floor<'_> {
    #[inline]
    pub fn velocity_at(&self, place: Vec3) -> Vec3 {
        match self.spin == Vec3::ZERO {
            true => self.velocity,
            false => self.velocity + self.spin.cross(place - self.centre),
        }
    }

    /// The same with its belt's.
    pub fn surface_velocity_at(&self, place: Vec3) -> Vec3 {
        let (own, belt) = (self.velocity_at(place), self.proxy.traits.surface_velocity);
        if belt == Vec3::ZERO { own } else { own + self.basis.turn_fx(belt) }
    }

    /// Lowers a wheel onto it, as it will lie so many seconds on.
    pub fn meet(&self, cast: &WheelCast, ahead: Fx) -> Option<WheelHit> {
        let origin = self.origin + scaled(self.velocity_at(cast.hub), ahead);
        let seen = cast.seen_from(origin, &self.basis);
        let hit = self.proxy.traits.shape.cast_wheel(&seen)?;
        // A one-way floor bears only a wheel that has come down onto its open side.
        let bears = |way: Vec3| {
            seen.axes.turn_fx(hit.normal).dot(way) > fx!(0.5) && hit.distance > -cast.radius / 4
        };
        self.proxy.traits.one_way.is_none_or(bears).then_some(hit)
    }

    /// Whether a wheel knocks it away, and does not ride over it.
    pub fn is_debris_to(&self, corner: &Corner, gear: &Gear) -> bool {
        let traits = &self.proxy.traits;
        traits.is_dynamic()
            && traits.kilograms < gear.mass * corner.sprung / HEAVIER
            && traits.reach <= corner.def.radius * 2
            && self.proxy.ties.iter().all(|(_, tie)| tie.joints.is_empty())
    }

    /// Whether a vehicle on it must stay awake. A dynamic floor has its own say.
    pub fn is_moving(&self) -> bool {
        let traits = &self.proxy.traits;
        let is_carried = !traits.is_dynamic() && [self.velocity, self.spin] != [Vec3::ZERO; 2];
        is_carried || traits.surface_velocity != Vec3::ZERO
    }

    pub fn id(&self) -> BodyId {
        self.proxy.id
    }
}

impl Corner {
    /// Its wheel at the top of its travel, on a body with this origin and these axes. `heading` is the cosine and the sine of its
    /// steering.
    #[inline]
    pub(super) fn cast(&self, origin: Vec3, basis: &Basis, heading: [Fx; 2]) -> WheelCast<'_> {
        let (def, [cosine, sine]) = (&self.def, heading);
        let turned = |x: Fx, z: Fx| Dir(basis.turn(Dir::from_fx(Vec3::new(x, Fx::ZERO, z)).0));
        WheelCast {
            hub: origin + basis.turn_fx(Vec3 { y: def.hub.y + def.suspension.rise, ..def.hub }),
            axes: match sine == Fx::ZERO {
                true => *basis,
                false => Basis([turned(cosine, -sine), basis.0[1], turned(sine, cosine)]),
            },
            radius: def.radius,
            half_width: def.width / 2,
            reach: def.suspension.rise + def.suspension.droop,
            tyre: &self.shape,
        }
    }
}

impl World {
    pub(super) fn floor<'w>(&self, proxy: &'w Proxy) -> Floor<'w> {
        let (frame, mut motion) = (&proxy.frame, None);
        let (mut origin, mut basis, mut centre) = (frame.pose.at, frame.basis, frame.centre);
        if proxy.awake || proxy.is_dormant {
            motion = self.state.body(proxy.id).map(|body| body.motion);
        }
        if let Some(pose) = motion.filter(|_| proxy.is_dormant).map(|it| it.pose) {
            (origin, basis, centre) = (pose.at, Basis::from_fx(pose.rotation), pose.at);
        }
        let (velocity, spin) = motion.map(|it| (it.velocity, it.spin)).unwrap_or_default();
        Floor { proxy, origin, basis, centre, velocity, spin }
    }

    /// The bodies within some bounds that a vehicle can meet, in id order.
    pub(super) fn floors_near(&self, own: &Proxy, bounds: &Aabb) -> SmallVec<[Floor<'_>; 4]> {
        let mut near = SmallVec::<[(BodyId, ProxyId); 8]>::new();
        let passed = own.traits.wheels.as_ref().map_or(0, |it| it.passes_over);
        self.index.each_within(bounds, true, |proxy| {
            let other = &self.index[proxy];
            let bears = other.id != own.id && other.traits.layers.on & passed == 0;
            near.extend((bears && other.can_meet(own)).then_some((other.id, proxy)));
        });
        near.sort_unstable();
        near.iter().map(|it| self.floor(&self.index[it.1])).collect()
    }
}
