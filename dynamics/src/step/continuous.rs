//! Keeps fast bodies from passing through others.
//!
//! Contacts already look ahead along the velocity that a body has at the start of a tick. This
//! catches what they cannot: speed gained in the solve, and turning. It follows each convex piece
//! along its path, and cuts that short where the piece would sink by half its own thickness.
//! So sliding and rolling are left alone, and the next tick's contact pushes the body back out on
//! the side that it came from.

use super::PoseDelta;
use super::blows::Joined;
use super::reuse::Findings;
use crate::body::Traits;
use crate::contact::Couple;
use crate::index::Proxy;
use crate::{BodyId, BodyKind, World};
use ninepin_collide::{Aabb, Piece, Ray};
use ninepin_fixed::narrow::{Basis, Dir, Each};
use ninepin_fixed::{Fx, Pose, Quat, Vec3, Wide, fx};

const MAX_STEPS: usize = 64;

/// Where a fast body was swept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub body: BodyId,
    pub bounds: Aabb,
    pub with_dynamic: bool,
}

/// The share of a slice after which a body was last struck, and how far that was from where it seems to begin.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LastBlow {
    pub share: Fx,
    pub travel: Vec3,
}

/// A body's way through the tick, from the centre of the body that is being swept.
#[derive(Clone, Copy)]
struct Path<'a> {
    proxy: &'a Proxy,
    centre: Vec3,
    rotation: Quat,
    travel: Vec3,
    turn: Vec3,
}

impl<'a> Path<'a> {
    /// A body that was rewound turns steadily, and goes straight on from its last blow.
    fn new(proxy: &'a Proxy, delta: Option<&PoseDelta>, origin: Vec3, blow: LastBlow) -> Path<'a> {
        let (centre, rotation) = (proxy.frame.centre - origin, proxy.frame.pose.rotation);
        let still = Path { proxy, centre, rotation, travel: Vec3::ZERO, turn: Vec3::ZERO };
        match delta {
            None => still,
            Some(it) if blow.share == Fx::ZERO => {
                Path { travel: it.travel, turn: it.steady_turn(proxy), ..still }
            }
            Some(it) => {
                let travel = (it.travel - blow.travel) / (Fx::ONE - blow.share).max(fx!(0.001));
                Path { centre: centre + it.travel - travel, travel, turn: it.turn, ..still }
            }
        }
    }

    /// What is left of it after a share of its time.
    fn after(self, share: Fx) -> Path<'a> {
        if share == Fx::ZERO {
            return self;
        }
        let (centre, rest) = (self.centre + self.travel * share, Fx::ONE - share);
        let rotation = self.pose(share).rotation;
        Path { centre, rotation, travel: self.travel * rest, turn: self.turn * rest, ..self }
    }

    fn pose(&self, time: Fx) -> Pose {
        let (turn, mut rotation) = (self.turn * time, self.rotation);
        if turn != Vec3::ZERO {
            rotation = Quat::from_rotation_vector(turn) * rotation;
        }
        let at = self.centre + self.travel * time;
        match self.proxy.traits.centre == Vec3::ZERO {
            true => Pose::new(at, rotation),
            false => Pose::new(at - rotation * self.proxy.traits.centre, rotation),
        }
    }

    /// How far turning moves its surface.
    fn swing(&self) -> Fx {
        self.proxy.traits.rim() * self.turn.length_bound().min(Fx::from(2))
    }

    /// All that it covers.
    fn bounds(&self) -> Aabb {
        let traits = &self.proxy.traits;
        let turning = traits.shape.bounds(self.pose(Fx::ZERO)).grown(self.swing());
        let ball = Aabb::around(self.centre, Vec3::splat(traits.reach));
        Aabb { min: turning.min.greatest(ball.min), max: turning.max.least(ball.max) }
            .swept(self.travel)
    }
}

impl World {
    /// Sweeps the whole tick. A body that was sliced is swept only against what its slices left out.
    pub(super) fn sweep_fast_bodies(&mut self) {
        self.sweep(None);
    }

    /// Sweeps one slice, against what is still and what the slices follow. Each body is swept from where it was last
    /// struck, unless that list is empty.
    pub(super) fn sweep_slice(&mut self, last_blows: &[LastBlow]) {
        self.sweep(Some(last_blows));
    }

    /// Every body reads the others' pose deltas as the solver left them, so order does not matter.
    fn sweep(&mut self, slice: Option<&[LastBlow]>) {
        let mut cut = std::mem::take(&mut self.scratch.cut);
        let mut findings = std::mem::take(&mut self.scratch.findings);
        let (index, deltas) = (&*self.index, &self.scratch.deltas);
        let fast =
            index.lined_up.iter().zip(deltas).enumerate().filter_map(|(slot, (&proxy, delta))| {
                let (traits, delta) = (&index[proxy].traits, delta.as_ref()?);
                let furthest =
                    delta.travel.length_bound() + delta.turn.length_bound() * traits.rim();
                let is_fast =
                    furthest * 2 > traits.inner_radius && traits.is_dynamic() && !traits.sensor;
                Some((
                    slot,
                    is_fast
                        .then(|| self.cut_short(&index[proxy], delta, slice, &mut findings))??,
                ))
            });
        cut.extend(fast);
        for (slot, delta) in cut.drain(..) {
            let planned =
                self.scratch.deltas[slot].replace(delta).map_or(Vec3::ZERO, |it| it.travel);
            // It has not fallen as far as it was going to, so it gives back the speed of that fall.
            let proxy = &self.index[self.index.lined_up[slot]];
            let gravity = self.state.gravity_at(proxy.frame.centre) * proxy.traits.gravity_factor;
            let unspent = (gravity * 2).wide_dot(planned - delta.travel).max(Wide::ZERO);
            let velocity = &mut self.state.awake.write()[slot].velocity;
            *velocity = velocity.clamp_length((velocity.wide_dot(*velocity) - unspent).sqrt());
        }
        (self.scratch.cut, self.scratch.findings) = (cut, findings);
    }

    fn cut_short(
        &self,
        own: &Proxy,
        delta: &PoseDelta,
        slice: Option<&[LastBlow]>,
        findings: &mut Findings,
    ) -> Option<PoseDelta> {
        let struck_at = |body: &Proxy| {
            let blow = slice.filter(|_| body.awake).and_then(|it| it.get(body.slot as usize));
            blow.copied().unwrap_or_default()
        };
        let is_left_out = |other: &Proxy| {
            let ids = [own.id.min(other.id), own.id.max(other.id)];
            other.awake && self.scratch.sliced_pairs.binary_search(&ids).is_err()
        };
        let is_wanted = |other: &Proxy| match slice {
            Some(_) => !is_left_out(other),
            None => !delta.is_sliced || is_left_out(other),
        };
        let (index, origin) = (&*self.index, own.frame.centre);
        let LastBlow { share: since, travel: struck_after } = struck_at(own);
        // Most have nothing near, which the ball that they cover shows with little work.
        let covered = Aabb::around(origin + struck_after, Vec3::splat(own.traits.reach))
            .swept(delta.travel - struck_after);
        let Findings { looks, seen, .. } = findings;
        let (mut is_alone, look) = (true, looks.len());
        looks.push(Look { body: own.id, bounds: covered, with_dynamic: own.traits.continuous });
        index.each_within(&covered, own.traits.continuous, |other| {
            let other = &index[other];
            is_alone =
                is_alone && (other.id == own.id || slice.is_none() && skims(own, delta, other));
        });
        if is_alone {
            return None;
        }
        let mut path = Path::new(own, Some(delta), origin, struck_at(own)).after(since);
        let mut is_cut = false;
        // What moves comes first, since it may shove the body toward another, or toward what does not.
        let (mut bounds, mut shover) = (None, None);
        for (pass, moves) in [true, true, false].into_iter().enumerate() {
            if pass == 1 && shover.is_none() {
                continue;
            }
            let Aabb { min, max } = *bounds.get_or_insert_with(|| path.bounds());
            let mut first = None::<((Fx, Vec3), Path)>;
            let searched = Aabb { min: min + origin, max: max + origin };
            looks[look].bounds = looks[look].bounds.union(searched);
            index.each_within(&searched, own.traits.continuous, |other| {
                let other = &index[other];
                if other.awake != moves
                    || other.id == own.id
                    || Some(other.id) == shover
                    || !other.can_meet(own)
                    || !is_wanted(other)
                {
                    return;
                }
                seen.push([own.id, other.id]);
                // One that is not being stepped has a slot in another list. Then this is done again.
                let delta = self.scratch.deltas.get(other.slot as usize).filter(|_| moves);
                let from =
                    (struck_at(other).share - since).max(Fx::ZERO) / (Fx::ONE - since).max(Fx::ULP);
                let other =
                    Path::new(other, delta.and_then(Option::as_ref), origin, struck_at(other))
                        .after(since);
                let impact = self.impact(&other, &path, from).map(|impact| (impact, other));
                first = first
                    .into_iter()
                    .chain(impact)
                    .min_by_key(|(impact, it)| (impact.0, it.proxy.id));
            });
            if let Some(((time, normal), other)) = first {
                // For the rest of the tick it is shoved along, if the other is coming on.
                let lever = path.pose(time).at - other.centre;
                let shove = normal.dot(other.travel + other.turn.cross(lever)).max(Fx::ZERO);
                let shove = if pass == 0 { shove } else { Fx::ZERO };
                let travel = path.travel * time + normal * (shove * (Fx::ONE - time));
                (path.travel, path.turn) = own.traits.locks.hold(travel, path.turn * time);
                (is_cut, bounds, shover) = (true, None, Some(other.proxy.id));
            }
        }
        is_cut.then(|| {
            let rotation = path.pose(Fx::ONE).rotation;
            PoseDelta { travel: path.centre + path.travel, turn: path.turn, rotation, ..*delta }
        })
    }

    /// The share of the tick after which a body must stop, and the other's normal there. It looks `from` a share on.
    fn impact(&self, other: &Path, own: &Path, from: Fx) -> Option<(Fx, Vec3)> {
        let couple = Couple { a: other.proxy, b: own.proxy };
        if self.is_passing(couple) {
            return None;
        }
        let distance = other.centre.length_bound() + (own.travel - other.travel).length_bound();
        let (own_turn, other_turn) = (own.turn.length_bound(), other.turn.length_bound());
        let swung = distance.min(other.proxy.traits.reach + own.proxy.traits.reach) * other_turn;
        let whole = |time: Fx| from + time * (Fx::ONE - from);
        let sweep = Sweep {
            couple,
            pose: &|time| own.pose(whole(time)).relative_to(other.pose(whole(time))),
            bend: (own_turn * own.proxy.traits.rim() + other_turn * own.proxy.traits.reach)
                * (own_turn + other_turn)
                + other_turn * (swung + (own.travel - other.travel).length_bound() * 2),
        };

        let (mut first, shape) = (None::<(Fx, Vec3)>, &own.proxy.traits.shape);
        if !shape.is_convex() && sweep.stays_clear() {
            return None;
        }
        let near = own.bounds().swept(-other.travel).grown(swung);
        let near = near.at_pose(Pose::IDENTITY.relative_to(other.pose(Fx::ZERO)));
        if !self.is_a_limb(own.proxy) {
            other.proxy.traits.shape.pieces_in(&near, &mut |still| {
                shape.pieces_in(&shape.local_bounds(), &mut |moving| {
                    let before = first.map_or(Fx::ONE, |first| first.0);
                    first = sweep.stop(&still, &moving, before).or(first);
                });
            });
        }
        let first = first.into_iter().chain(sweep.stop_centre()).min_by_key(|stop| stop.0);
        first.map(|(time, normal)| (whole(time), other.pose(whole(time)).rotation * normal))
    }

    /// To stop a limb is to tear it from the rest of its figure, which goes on. So it is stopped only where its centre would cross a surface.
    fn is_a_limb(&self, proxy: &Proxy) -> bool {
        self.scratch.joined.get(proxy.slot as usize) == Some(&Joined::ToDynamicBodies)
            && !proxy.traits.continuous
            && holds_its_centre(&proxy.traits)
    }

    /// Whether a one-way floor or game logic is letting the two through each other.
    fn is_passing(&self, couple: Couple) -> bool {
        let (ids, contacts) =
            ([couple.a.id.min(couple.b.id), couple.a.id.max(couple.b.id)], &self.state.contacts);
        self.scratch.disabled.binary_search(&ids).is_ok()
            || couple.is_one_way()
                && contacts
                    .binary_search_by_key(&ids, |it| it.ids())
                    .is_ok_and(|k| contacts[k].passing)
    }
}

/// Whether a compound, such as a car, surely stays clear of a static mesh or heightfield all through a tick.
#[inline]
fn skims(own: &Proxy, delta: &PoseDelta, ground: &Proxy) -> bool {
    let (frame, still, shape) = (&own.frame, &ground.frame, &own.traits.shape);
    ground.traits.kind == BodyKind::Static && !delta.is_sliced && !shape.is_convex() && {
        let covered = shape.local_bounds().swept(frame.basis.turn_back_fx(delta.travel));
        ground.traits.shape.is_clear_of(
            covered.grown(delta.turn.length_bound() * own.traits.reach),
            still.basis.turn_back_fx(frame.pose.at - still.pose.at),
            &Basis(frame.basis.0.each(|axis| Dir(still.basis.turn_back(axis.0)))),
        )
    }
}

fn holds_its_centre(traits: &Traits) -> bool {
    traits.shape.is_convex() && traits.given_centre.is_none()
}

/// B's way as A sees it.
struct Sweep<'a> {
    couple: Couple<'a>,
    pose: &'a dyn Fn(Fx) -> Pose,
    /// No point's path curves more than this, in metres for each tick squared.
    bend: Fx,
}

impl Sweep<'_> {
    /// Whether the box round all of B surely never meets A.
    fn stays_clear(&self) -> bool {
        let (from, to) = ((self.pose)(Fx::ZERO), (self.pose)(Fx::ONE));
        let own = self.couple.b.traits.shape.local_bounds();
        let covered = own.union(own.at_pose(to.relative_to(from))).grown(self.bend / 8);
        self.couple.a.traits.shape.is_clear_of(covered, from.at, &Basis::from_fx(from.rotation))
    }

    /// A tip that is in already may go a little deeper on every tick. Whatever comes of that, a
    /// convex body's centre does not cross a surface.
    fn stop_centre(&self) -> Option<(Fx, Vec3)> {
        let (still, moving) = (&self.couple.a.traits, &self.couple.b.traits);
        let [from, to] = [Fx::ZERO, Fx::ONE].map(|time| (self.pose)(time) * moving.centre);
        let (ray, spare) = (Ray::between(from, to), moving.inner_radius / 16);
        let may_cross = holds_its_centre(moving) && ray.reach() > Fx::ZERO;
        let hit =
            may_cross.then(|| still.shape.cast_ray(&ray.with_reach(ray.reach() + spare)))??;
        let stops = hit.distance > Fx::ZERO && self.couple.pushes_along(Dir::from_fx(hit.normal));
        stops.then(|| ((hit.distance - spare).max(Fx::ZERO) / ray.reach(), hit.normal))
    }

    /// Conservative advancement. Along a fixed normal the gap is the least of many nearly straight
    /// lines, so between two times it sags under its chord by at most `bend` × span² / 8.
    fn stop(&self, still: &Piece, moving: &Piece, before: Fx) -> Option<(Fx, Vec3)> {
        let (mut time, mut floor, mut close_enough) = (Fx::ZERO, Fx::ZERO, Fx::ZERO);
        let thickness = moving.inner_radius();
        for step in 0..MAX_STEPS {
            let now = still.separation(&moving.placed((self.pose)(time)))?;
            if step == 0 {
                // One that is in already may go a quarter of the way to where its middle would be.
                let to_middle = now.distance + thickness * fx!(0.9);
                let more = if to_middle > Fx::ZERO { to_middle / 4 } else { thickness / 8 };
                floor = (-thickness / 2).min(now.distance - more);
                close_enough = (thickness / 16).min((now.distance - floor) / 4);
            }
            let room = now.distance - floor;
            if room <= close_enough || step + 1 == MAX_STEPS {
                return self
                    .couple
                    .pushes_along(Dir::from_fx(now.normal))
                    .then_some((time, now.normal));
            }
            let rest = before - time;
            let span = if self.bend * rest * rest > room * 4 {
                (room * 4 / self.bend).sqrt()
            } else {
                rest
            };
            let then = moving.placed((self.pose)(time + span));
            let gap = -then.extent_along(-now.normal) - still.extent_along(now.normal);
            let lowest = floor + self.bend * span * span / 8;
            match gap >= lowest {
                true if span == rest => return None,
                true => time += span,
                false => time += span * (now.distance - lowest) / (now.distance - gap),
            }
        }
        None
    }
}
