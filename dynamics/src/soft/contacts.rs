//! A soft body against rigid ones. A contact keeps one point of it out of a plane that goes with the rigid body.
//!
//! The point is a particle, or is on a [facet](super::facets) at x = Σ wᵢ xᵢ. For a depth d, a particle's mass m, and a rigid body
//! that gives way s times as far as a particle would, each corner moves along the normal by
//!
//! ```text
//! wᵢ d / (Σ wᵢ² + s)
//! ```
//!
//! Most contacts are found once in a tick. A body that is *brisk*, being small for how far it goes, is swept against the
//! facets in each substep instead, since a plane that lasted the tick would push aside all that it passed near.

use super::Particle;
use super::fabric::Fabric;
use super::facets::{Facet, blend, weights_at};
use super::kernel::Rows;
use super::partners::{Give, Partner};
use ninepin_collide::{Aabb, Piece, Ray, Shape};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Pose, Vec3, Wide, fx};

/// A contact is made across this gap, beyond what the two may travel.
pub(super) const MARGIN: Fx = fx!(0.02);
/// An overlap that is there as a tick begins is undone by no more than this in 1/60 s.
const PUSH_OUT: Fx = fx!(0.01);
/// The same for a facet's against a body at rest. Its point shifts from tick to tick, and a harder push would keep a drape flapping.
const FACET_PUSH_OUT: Fx = fx!(0.00005);
/// A facet has a contact of its own only if it is this much nearer than its corners are. It is half as thick as they are, so on a
/// gentle curve they bear it alone.
const BULGE: Fx = fx!(0.0005);
/// The weights of a contact that is a particle's.
const ALONE: [Fx; 3] = [Fx::ONE, Fx::ZERO, Fx::ZERO];

#[derive(Debug)]
pub(super) struct Contact {
    pub particles: Facet,
    weights: [Fx; 3],
    pub partner: usize,
    /// Out of the body.
    normal: Vec3,
    /// The point is kept this far along the normal, plus what the body moves.
    height: Fx,
    /// When it was found.
    overlap: Fx,
    push_out: Fx,
    arm: Vec3,
    friction: Fx,
    /// The weights again, with none for a particle that is firmly held, and the sum of their squares.
    shares: [Fx; 3],
    lightness: Fx,
    give: Give,
}

/// How near a partner is to one particle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nearness {
    /// The way out of the partner, and the distance from it.
    way_out: Option<(Vec3, Fx)>,
    /// The gap under which one of its links has a contact, and that under which one of its faces does.
    gaps: [Fx; 2],
}

/// One partner, as its contacts are found. Places are from the grid's origin.
pub(super) struct Finder<'a> {
    fabric: &'a Fabric,
    place: usize,
    partner: &'a Partner,
    shape: &'a Shape,
    pose: Pose,
    centre: Vec3,
    basis: Basis,
    bounds: Aabb,
    friction: Fx,
}

impl<'a> Finder<'a> {
    pub fn new(
        fabric: &'a Fabric,
        (place, partner): (usize, &'a Partner),
        pose: Pose,
    ) -> Finder<'a> {
        let (basis, shape) = (Basis::from_fx(pose.rotation), &partner.traits.shape);
        let friction = fabric.friction.wide_mul(partner.traits.material.friction).sqrt();
        let (bounds, centre) = (shape.bounds(pose), pose * partner.traits.centre);
        Finder { fabric, place, partner, shape, pose, centre, basis, bounds, friction }
    }

    /// The same for the partner's core, if it has one.
    pub fn of_core(&self) -> Option<Finder<'a>> {
        let (shape, pose) = (self.partner.core.as_ref()?, Pose::at(self.centre));
        Some(Finder { shape, pose, basis: Basis::IDENTITY, bounds: shape.bounds(pose), ..*self })
    }

    /// Gives its contacts for a whole tick: those of the particles, then of each link that is nearer than its ends, and then of each
    /// face that is nearer than its links. A face that lay across an edge would otherwise rock on a new point in each tick.
    pub fn for_a_tick(
        &self,
        (particles, origin): (&[Particle], Vec3),
        nearness: &mut Vec<Nearness>,
        found: &mut dyn FnMut(Contact),
    ) {
        let travel = |it: &Particle| self.partner.travel_at(self.partner.arm(it.at - origin));
        let time_step = self.partner.time_step;
        nearness.clear();
        for (particle, it) in (0..).zip(particles) {
            let reach = time_step.travel(it.velocity).length_bound() + travel(it).length_bound();
            let way_out = self.at_particle(particle, it.at - origin, reach, found);
            // A link gets its contact while that still has a gap, or the contact would come and go.
            let gap = way_out.map_or(Fx::MAX, |it| it.1 - self.fabric.radius * fx!(0.75) + BULGE);
            nearness.push(Nearness { way_out, gaps: [gap; 2] });
        }
        let (fastest, is_convex) = (self.partner.fastest_travel(), self.shape.is_convex());
        let faces = self.fabric.faces.iter().map(|&face| (face, 1));
        for (facet, rank) in self.fabric.edges().map(|edge| (edge, 0)).chain(faces) {
            let (corners, own) = (
                facet.map(|k| &particles[usize::from(k)]),
                facet.map(|k| nearness[usize::from(k)]),
            );
            let places = corners.map(|it| it.at - origin);
            let reach =
                || MARGIN + fastest + time_step.distance(corners[0].velocity.length_bound());
            if is_flat_under(places, own.map(|it| it.way_out), is_convex, self.fabric.radius)
                || !self.fabric.bounds_of(places).grown(reach()).overlaps(&self.bounds)
            {
                continue;
            }
            let travels = corners.map(|it| time_step.travel(it.velocity) - travel(it));
            let Some((contact, gap)) = self.at_facet(facet, places, travels, MARGIN) else {
                continue;
            };
            self.at_corners(facet, places, contact.normal, reach(), found);
            if own.iter().all(|it| gap + BULGE < it.gaps[rank]) {
                for particle in facet.into_iter().filter(|_| rank == 0) {
                    let least = &mut nearness[usize::from(particle)].gaps[1];
                    *least = gap.min(*least);
                }
                found(contact);
            }
        }
    }

    /// Gives its contacts for the substep that the particles and the partner have just taken.
    pub fn for_a_substep(&self, rows: &Rows, found: &mut dyn FnMut(Contact)) {
        let (passing, swing) = (self.partner.step(Vec3::ZERO), self.partner.last_swing());
        for facet in self.fabric.facets() {
            let steps = facet.map(|k| rows.step(k));
            let places = [0, 1, 2].map(|k| rows.at(facet[k]) - steps[k]);
            let spread =
                (steps[1] - steps[0]).length_bound().max((steps[2] - steps[0]).length_bound());
            let near = self
                .fabric
                .bounds_of(places)
                .swept(steps[0] - passing)
                .grown(spread + swing + BULGE);
            if near.overlaps(&self.bounds) {
                let contact = self.at_facet(
                    facet,
                    places,
                    steps.map(|it| it - passing),
                    spread + swing + BULGE,
                );
                if let Some((contact, _)) = contact {
                    let within = spread + swing + (steps[0] - passing).length_bound() + BULGE;
                    self.at_corners(facet, places, contact.normal, within, found);
                    found(contact);
                }
            }
        }
    }

    fn holds(&self, particle: u16) -> bool {
        let place = self.fabric.holds.binary_search_by_key(&particle, |it| it.particle);
        place.is_ok_and(|k| self.fabric.holds[k].on.is_some_and(|on| on.0 == self.partner.id))
    }

    /// Gives a particle's contacts. If the partner is within a link's length more, it also tells the way out and the distance.
    fn at_particle(
        &self,
        particle: u16,
        at: Vec3,
        travel: Fx,
        found: &mut dyn FnMut(Contact),
    ) -> Option<(Vec3, Fx)> {
        let (shape, within) = (&self.partner.traits.shape, self.fabric.radius + MARGIN + travel);
        let sought = within + if shape.is_convex() { self.fabric.spacing } else { Fx::ZERO };
        if (self.bounds.min - at)
            .greatest(at - self.bounds.max)
            .to_array()
            .iter()
            .any(|&gap| gap > sought)
        {
            return None;
        }
        let local = self.basis.turn_back_fx(at - self.pose.at);
        let nearest = shape.way_out(local, sought)?;
        if nearest.1 <= within && !self.holds(particle) {
            // In a corner of one body there is a second side, which shows from further off the first.
            let off = nearest.0 * within;
            let has_corners = !shape.is_convex() && shape.height_at(local.x, local.z).is_none();
            let second = has_corners.then(|| shape.way_out(local + off, within)).flatten();
            let second = second
                .filter(|it| it.0.dot(nearest.0).abs() < fx!(0.7))
                .map(|(way, gap)| (way, gap - way.dot(off)));
            for (way, distance) in [nearest].into_iter().chain(second) {
                let (normal, gap) = (self.basis.turn_fx(way), distance - self.fabric.radius);
                found(self.contact(
                    ([particle; 3], ALONE),
                    at,
                    (normal, gap),
                    at - normal * distance,
                ));
            }
        }
        Some((self.basis.turn_fx(nearest.0), nearest.1))
    }

    /// The contact of a facet whose corners move by `travels` past the partner, with its gap: where it would first touch, or else
    /// where it is `within` a gap now.
    fn at_facet(
        &self,
        facet: Facet,
        places: [Vec3; 3],
        travels: [Vec3; 3],
        within: Fx,
    ) -> Option<(Contact, Fx)> {
        let local = places.map(|at| self.basis.turn_back_fx(at - self.pose.at));
        let (shape, radius) = (self.shape, self.fabric.radius / 2);
        let piece = Piece::facet(local, radius);
        let furthest = travels.iter().map(|it| it.length_bound()).max()?;
        let now = shape.separation_from(&piece, within + furthest)?;
        let travel = self.basis.turn_back_fx(blend(travels, weights_at(local, now.points[1])));
        // A pole that stands through a cloth is left there, and so is what a body holds. A brisk body has its core.
        let is_left =
            !self.partner.is_moving() || self.partner.core.is_some() && !shape.is_sphere();
        let is_pierced = now.distance < -radius && is_left;
        if is_pierced || facet.iter().any(|&particle| self.holds(particle)) {
            return None;
        }
        let is_coming = now.distance > BULGE && now.distance + now.normal.dot(travel) < Fx::ZERO;
        let path = Ray::new(Vec3::ZERO, travel, travel.length());
        let (normal, on_body, gone) = match is_coming.then(|| shape.cast_piece(&piece, path, None))
        {
            Some(Some(hit)) => (hit.normal, hit.at, path.at(hit.distance)),
            Some(None) => return None,
            None => {
                (Some(now.normal).filter(|_| now.distance <= within)?, now.points[0], Vec3::ZERO)
            }
        };
        let weights =
            weights_at(local, if gone == Vec3::ZERO { now.points[1] } else { on_body - gone });
        let gap = normal.dot(blend(local, weights) - on_body) - radius;
        let (normal, on_body) =
            (self.basis.turn_fx(normal), self.pose.at + self.basis.turn_fx(on_body));
        Some((self.contact((facet, weights), blend(places, weights), (normal, gap), on_body), gap))
    }

    /// Gives a contact for each corner of a small loose body that is `within` a gap of a face, on the side that `normal` comes from.
    /// On one point a card would tip, and slide through edge first.
    fn at_corners(
        &self,
        facet: Facet,
        places: [Vec3; 3],
        normal: Vec3,
        within: Fx,
        found: &mut dyn FnMut(Contact),
    ) {
        let traits = &self.partner.traits;
        let is_small = traits.is_dynamic() && traits.reach < self.fabric.spacing;
        let side = places[1] - places[0];
        let face = is_small.then(|| side.cross(places[2] - places[0]).normalized()).flatten();
        let Some(face) = face.filter(|face| face.dot(normal).abs() > fx!(0.7)) else { return };
        let normal = if face.dot(normal) < Fx::ZERO { -face } else { face };
        let (along, mut last) = (side.normalized().unwrap_or_default() / 8, None);
        for lean in [along, normal.cross(along), -along, -normal.cross(along)] {
            let corner = self.shape.corner_along(self.basis.turn_back_fx(normal + lean));
            let Some(corner) = corner.filter(|&it| last.replace(it) != Some(it)) else { continue };
            let on_body = self.pose.at + self.basis.turn_fx(corner);
            let weights = weights_at(places, on_body);
            let at = blend(places, weights);
            let gap = normal.dot(at - on_body) - self.fabric.radius / 2;
            if gap <= within && weights.iter().all(|&weight| weight > Fx::ZERO) {
                found(self.contact((facet, weights), at, (normal, gap), on_body));
            }
        }
    }

    fn contact(
        &self,
        (particles, weights): (Facet, [Fx; 3]),
        at: Vec3,
        (normal, gap): (Vec3, Fx),
        on_body: Vec3,
    ) -> Contact {
        let arm = on_body - self.centre;
        Contact {
            particles,
            weights,
            partner: self.place,
            normal,
            height: normal.dot(at - self.partner.moved_before(arm)) - gap,
            overlap: (-gap).max(Fx::ZERO),
            push_out: {
                let [most, least] =
                    [PUSH_OUT, FACET_PUSH_OUT].map(|it| self.partner.time_step.part_of(it));
                if weights == ALONE {
                    most
                } else {
                    (self.partner.fastest_travel() + least).min(most)
                }
            },
            arm,
            friction: self.friction,
            shares: weights,
            lightness: Fx::ONE,
            give: Give::default(),
        }
    }
}

/// Whether the ways out from a facet's corners show that no point of it is much nearer than they are. A convex body is all behind
/// the plane at its nearest point to each. So with ways out n, and c = Δn · Δx along each side, the middle is nearer by at most
///
/// ```text
/// max(max c / 4, Σ c / 8)
/// ```
#[inline]
fn is_flat_under(
    places: [Vec3; 3],
    nearest: [Option<(Vec3, Fx)>; 3],
    is_convex: bool,
    radius: Fx,
) -> bool {
    if let (true, [Some((a, _)), Some((b, _)), Some((c, _))]) = (is_convex, nearest) {
        let [x, y, z] = places;
        let bends = [(a - b).dot(x - y), (b - c).dot(y - z), (c - a).dot(z - x)];
        if bends[0].max(bends[1]).max(bends[2]).max((bends[0] + bends[1] + bends[2]) / 2) <= radius
        {
            return true;
        }
    }
    let Some((k, (way, least))) =
        (0..3).filter_map(|k| Some((k, nearest[k]?))).min_by_key(|it| it.1.1)
    else {
        return false;
    };
    match is_convex {
        true => places.iter().all(|&at| way.dot(at - places[k]) >= -radius / 4) || least < Fx::ZERO,
        false => nearest.iter().all(|it| it.is_some_and(|it| it.0.dot(way) > fx!(0.98))),
    }
}

impl Contact {
    /// Finds how far each side gives way, and tells whether the soft body does. `mass` is a particle's.
    pub fn weigh(&mut self, partner: &Partner, mass: Wide, is_firm: &[bool]) -> bool {
        self.give = partner.give(self.normal, self.arm, mass);
        let is_free = |k: usize| !is_firm[usize::from(self.particles[k])];
        self.shares = [0, 1, 2].map(|k| if is_free(k) { self.weights[k] } else { Fx::ZERO });
        self.lightness = Vec3::from(self.shares).dot(self.shares.into());
        // Beside a pin, a small depth would throw the far corners.
        self.lightness + self.give.share > fx!(0.01)
    }

    /// `share` is how much of a tick has gone by since it was found.
    #[inline]
    pub fn solve(&self, rows: &mut Rows, partner: &mut Partner, mass: Wide, share: Fx) {
        let is_alone = self.weights == ALONE;
        let of_point = |of: fn(&Rows, u16) -> Vec3| match is_alone {
            true => of(rows, self.particles[0]),
            false => blend(self.particles.map(|k| of(rows, k)), self.weights),
        };
        let is_moving = partner.is_moving();
        let moved = if is_moving { partner.moved(self.arm) } else { Vec3::ZERO };
        let allowed = if self.overlap > Fx::ZERO {
            (self.overlap - self.push_out * share).max(Fx::ZERO)
        } else {
            Fx::ZERO
        };
        let depth = self.height - allowed - self.normal.dot(of_point(|rows, k| rows.at(k)) - moved);
        if depth <= Fx::ZERO {
            return;
        }
        let over = |length: Fx, lightness: Fx| {
            if lightness == Fx::ONE { length } else { length / lightness }
        };
        let push = over(depth, self.lightness + self.give.share);
        partner.push(&self.give, -push);

        let slip = of_point(|rows, k| rows.step(k))
            - if is_moving { partner.step(self.arm) } else { Vec3::ZERO };
        let slip = slip - self.normal * self.normal.dot(slip);
        let most = push * self.friction;
        let grip = match partner.gives_way().then(|| slip.normalized()).flatten() {
            Some(way) => {
                let give = partner.give(way, self.arm, mass);
                let grip =
                    over(way.dot(slip), (self.lightness + give.share).max(fx!(0.01))).min(most);
                partner.push(&give, grip);
                way * grip
            }
            None => {
                let grip = slip.map(|c| over(c, self.lightness.max(fx!(0.01))));
                if grip.length_bound() <= most { grip } else { grip.clamp_length(most) }
            }
        };
        let change = self.normal * push - grip;
        for (particle, share) in
            self.particles.into_iter().zip(self.shares).filter(|it| it.1 > Fx::ZERO)
        {
            rows.put(particle, rows.at(particle) + if is_alone { change } else { change * share });
        }
    }
}
