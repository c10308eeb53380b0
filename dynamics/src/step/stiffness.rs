//! How stiff a contact must be for its load. Each rule gives an *excess*: how many times too soft it is at the usual pace.
//!
//! A contact is a spring on its own two bodies, so it gives in proportion to its load. Each doubling of the pace doubles its
//! frequency, and it then gives a quarter as far. Let d be how far it would give at the usual pace, and k the count of
//! doublings. For a body of thickness t along the normal, an island takes the least k that meets all of these.
//!
//! ```text
//! crushing    d / 4ᵏ ≤ t / 128
//! buckling    d / 4ᵏ · H / (2 r²) · max(1, H / (3 t)) ≤ 1/3
//! pinching    u √(M / m) / (2ᵏ ω) ≤ t / 8
//! ```
//!
//! In the second, H is the height of what the contact bears, and r is the least radius of gyration of its patch. It is Southwell's
//! sum over a column of such contacts, which buckles when the left side reaches 4/3. In the third, a mass M comes at a speed u
//! onto a mass m that has something behind it, and ω is the frequency at which the passes pass on a load.

use crate::BodyId;
use crate::contact::{Contact, Couple, Drift};
use crate::index::Proxy;
use crate::joint::reduced_mass;
use crate::tuning::{CONTACT_FREQUENCY, TOUCH_GAP};
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::narrow::{UNIT, to_fx};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// The most that any contact may give, as a share of a body's thickness. A body has one on each side.
const MOST_STRAIN: Fx = fx!(0.0078125);
/// One whose bodies pass at over so many m/s may give so many times as far, since its load is soon gone.
const MOVING: (Fx, i32) = (fx!(0.25), 4);
const MOST_BUCKLING: Fx = fx!(0.33);
/// ω over 60 Hz, and over the 8 of the pinching rule.
const PINCHING_RATE: Fx = fx!(0.7);
/// A body that lands on the ground is taken to have up to this many times its mass behind it.
const MOST_BEHIND: i32 = 16;
/// A pinch by a heavier body at this speed, over 60 Hz and √(m / M), is an impact at any size. The passes alone would send its bodies askew.
const HARD_BLOW: Fx = fx!(0.05);
/// What gravity adds to the travel in 1/60 s, on Earth.
const MOST_FALL: Fx = fx!(0.003);
/// No ratio of a load to its limit is taken to be more than this, which is past what any pace mends.
pub(super) const HOPELESS: Fx = fx!(100000);

/// What the narrow phase notes of a contact's load, so that most islands need no closer look.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Burden {
    /// How far it would give at the usual pace, over the least thickness of its bodies, in Q16.
    pub strain: u32,
    /// Whether B is on the move.
    is_moving: bool,
    pub may_pinch: bool,
    /// Whether its bodies touch as they first meet, as those of a new stack do. Its load is then yet to be found.
    pub is_untried: bool,
    /// For how many more sixtieths of a second its island keeps a finer pace.
    pub haste: u8,
}

impl Burden {
    #[inline]
    pub fn of(couple: Couple, contact: &Contact, is_new: bool) -> Burden {
        let (a, b, warm) = (couple.a, couple.b, &contact.warm);
        let thinness = i64::from(a.traits.thinness.max(b.traits.thinness));
        let may_pinch = warm.give == 0 && {
            let travel =
                (a.frame.travel - b.frame.travel).length_bound() + a.frame.surge + b.frame.surge;
            let travel = travel * b.frame.time_step.parts() + MOST_FALL;
            let depth = travel * to_fx(thinness as i32, 16).max(PINCHING_RATE / HARD_BLOW);
            let share =
                if a.traits.is_dynamic() { least_share(contact) } else { Fx::ONE / MOST_BEHIND };
            depth * depth > PINCHING_RATE * PINCHING_RATE * share
        };
        Burden {
            strain: ((i64::from(warm.give) * thinness) >> ARM_BITS).min(u32::MAX.into()) as u32,
            is_moving: b.frame.travel.largest_component() > b.frame.time_step.distance(MOVING.0),
            may_pinch,
            is_untried: is_new && contact.least_gap() < TOUCH_GAP,
            haste: warm.haste,
        }
    }

    /// Its strain as a heap counts it. One that is tumbling gets the leeway of [`MOVING`], since its loads soon shift.
    #[inline]
    pub fn lasting_strain(&self) -> u32 {
        if self.is_moving { self.strain / MOVING.1 as u32 } else { self.strain }
    }

    /// Whether it would ask for nothing, if this body were all of its island.
    #[inline]
    pub fn is_easy_alone(&self, Proxy { traits, .. }: &Proxy) -> bool {
        !self.may_pinch
            && !self.is_untried
            && self.haste == 0
            && !is_in_doubt(strain_of(self.strain), traits.reach * 2, traits.thinness)
    }
}

/// What the rules read of an island.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    /// The way of gravity, and its size.
    pub down: (Vec3, Fx),
    /// How far it reaches along that and against it, from its first body.
    reaches: [Fx; 2],
    /// The greatest of its bodies' [`crate::body::Traits::thinness`].
    thinness: i32,
    /// The mass of all its bodies, and of the heaviest.
    masses: (Wide, Fx),
}

impl Extent {
    pub fn under(down: (Vec3, Fx)) -> Extent {
        Extent { down, ..Extent::default() }
    }

    #[inline]
    pub fn add(&mut self, body: &Proxy, first: &Proxy) {
        let depth = self.down.0.dot(body.frame.centre - first.frame.centre);
        let ([low, high], (all, heaviest), traits) = (self.reaches, self.masses, &body.traits);
        self.reaches = [low.max(traits.reach + depth), high.max(traits.reach - depth)];
        self.masses = (all + traits.kilograms.into(), heaviest.max(traits.kilograms));
        self.thinness = self.thinness.max(traits.thinness);
    }

    fn height(&self) -> Fx {
        self.reaches[0] + self.reaches[1]
    }

    /// Whether a contact with this strain could be crushed or buckle, if it were on the thinnest body and bore them all.
    pub fn is_in_doubt(&self, strain: Fx) -> bool {
        is_in_doubt(strain, self.height(), self.thinness)
    }
}

/// A [`Burden::strain`] as a number, up to 1.
#[inline]
pub(super) fn strain_of(bits: u32) -> Fx {
    Fx::from_bits(i64::from(bits) << 16).min(Fx::ONE)
}

#[inline]
fn is_in_doubt(strain: Fx, height: Fx, thinness: i32) -> bool {
    let slenderness = (height * to_fx(thinness, 16)).min(fx!(10000));
    strain > MOST_STRAIN
        || strain * 2 * slenderness * (slenderness / 3).max(Fx::ONE) > MOST_BUCKLING
}

/// The lighter body's mass over the pair's.
fn least_share(contact: &Contact) -> Fx {
    to_fx(contact.mix.share_a.min(UNIT - contact.mix.share_a).max(1), 30)
}

/// A dynamic body's thickness along a direction. A compound may be hollow, so its thinnest piece counts.
fn thickness(body: &Proxy, direction: Vec3) -> Fx {
    let (shape, own) = (&body.traits.shape, body.frame.basis.turn_back_fx(direction));
    match (body.traits.is_dynamic(), shape.is_convex()) {
        (false, _) => Fx::MAX,
        (true, true) => shape.extent_along(own) + shape.extent_along(-own),
        (true, false) => body.traits.inner_radius * 2,
    }
}

/// By the rules of crushing and buckling.
pub(super) fn excess_of_load(Couple { a, b }: Couple, contact: &Contact, island: &Extent) -> Fx {
    let (give, normal) = (to_fx(contact.warm.give, ARM_BITS), a.frame.basis.turn(contact.normal.0));
    let [of_a, of_b] = [a, b].map(|body| thickness(body, normal.to_fx(30)));
    let (crushing, gravity) = (give / (of_a.min(of_b) * MOST_STRAIN), island.down.1);
    let turning = (a.frame.turning - b.frame.turning).length_bound();
    if (a.frame.travel - b.frame.travel).length_bound() + turning * b.traits.rim()
        > b.frame.time_step.distance(MOVING.0)
    {
        return crushing / MOVING.1;
    }
    if gravity < fx!(0.01) || !contact.is_flat(b.traits.margin / 4) {
        return crushing;
    }
    // Up to 4 contacts share the weight of a layer.
    let layers = (give * 4 / give_under_one_weight(gravity)).min(HOPELESS) + Fx::ONE;
    let layer = if a.traits.is_dynamic() { (of_a + of_b) / 2 } else { of_b };
    let height = (layers * layer).min(island.height());
    let thinnest = Fx::ONE / to_fx(a.traits.thinness.max(b.traits.thinness), 16);
    let radius = contact.least_radius().max(thinnest / 2);
    let tipping = (give / radius * (height / radius) / 2).min(HOPELESS);
    let buckling = tipping * (height / (layer * 3)).clamp(Fx::ONE, fx!(1000));
    crushing.max(buckling / MOST_BUCKLING).min(HOPELESS)
}

/// By the rule of crushing, if it bears a column of the heaviest body as tall as its island.
pub(super) fn excess_untried(Couple { a, b }: Couple, contact: &Contact, island: &Extent) -> Fx {
    let (normal, (down, gravity)) = (a.frame.basis.turn_fx(contact.normal.to_fx()), island.down);
    let thickness = thickness(a, normal).min(thickness(b, normal));
    let column = island.masses.1.wide_mul(island.height() / thickness).min(island.masses.0);
    let weights =
        column.div_up_to(reduced_mass([a.traits.kilograms, b.traits.kilograms]), HOPELESS);
    let give = weights / 2 * give_under_one_weight(gravity * normal.dot(down).abs());
    give.min(fx!(100)) / (thickness * MOST_STRAIN)
}

/// That of two equal cubes, which is 2 g / ω².
fn give_under_one_weight(gravity: Fx) -> Fx {
    let omega = Fx::PI * 2 * CONTACT_FREQUENCY;
    gravity * 2 / (omega * omega)
}

/// A blow that is about to land on a body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blow {
    pub by: BodyId,
    pub way: Vec3,
    /// If something is behind the body: the excess, and whether it is to be resolved as an impact.
    pub excess: Fx,
    pub is_hard: bool,
}

/// If two bodies are about to meet, the lighter one's slot and the blow on it.
pub(super) fn blow(
    couple: Couple,
    (contact, drift): (&Contact, &Drift),
    island: &Extent,
) -> Option<(u32, Blow)> {
    let (Couple { a, b }, (gap, closing)) = (couple, couple.foremost(contact, drift));
    let (normal, (down, gravity)) = (a.frame.basis.turn_fx(contact.normal.to_fx()), island.down);
    let time_step = b.frame.time_step;
    let fall = normal.dot(down).abs() * gravity / time_step.rate().pow(2);
    let closing = closing + fall + a.frame.surge + b.frame.surge;
    if closing <= gap.max(Fx::ZERO) {
        return None;
    }
    // The rules are for how far it would close in a usual step.
    let closing = closing * time_step.parts();
    let (light, way) = if contact.mix.share_a > UNIT / 2 { (a, -normal) } else { (b, normal) };
    let depth = (closing / (thickness(light, normal) * PINCHING_RATE)).min(fx!(1000));
    let ratio = match a.traits.is_dynamic() {
        true => Fx::ONE / least_share(contact),
        false => island.masses.0.div_up_to(b.traits.kilograms, MOST_BEHIND.into()),
    };
    let excess = (depth * depth).wide_mul(ratio).min(HOPELESS.into()).round();
    let is_heavier = a.traits.is_dynamic() && ratio > fx!(2.5);
    let is_hard = is_heavier
        && (excess > Fx::ONE
            || (closing * closing).wide_mul(ratio) > HARD_BLOW.wide_mul(HARD_BLOW));
    Some((
        light.slot,
        Blow { by: if light.id == a.id { b.id } else { a.id }, way, excess, is_hard },
    ))
}
