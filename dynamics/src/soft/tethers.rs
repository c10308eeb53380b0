//! Limits on distance that are solved one at a time: a particle's hold on a dynamic body, and a rope's reach from its holds.
//!
//! Links alone would stretch under a load that is much heavier than a particle. So each particle of a rope is also
//! tethered to the hold on each side of it, and each hold to the next, by the length of rope between.

use super::fabric::{Fabric, Hold, Kind, Role};
use super::kernel::Rows;
use super::partners::{Give, Partner};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// What a tether is too long by as a tick begins is taken up by no more than this in that tick.
const TAKE_UP: Fx = fx!(0.05);

#[derive(Clone, Copy, Debug)]
pub(super) enum End {
    Particle(u16),
    Pin(Vec3),
    /// With where its centre began, and the arm before the rigid step and after.
    Body {
        partner: usize,
        centre: Vec3,
        arms: [Vec3; 2],
    },
}

#[derive(Debug)]
pub(super) struct Tether {
    ends: [End; 2],
    length: Fx,
    excess: Fx,
    /// The lighter end's.
    mass: Wide,
    /// The link that bears its pull.
    pub link: Option<usize>,
    /// How far that has moved its `mass` in this tick.
    pulled: Fx,
}

impl End {
    pub fn of(hold: &Hold, rows: &Rows, partners: &[Partner]) -> End {
        let on = hold.on.and_then(|(body, at)| {
            Some((partners.binary_search_by_key(&body, |it| it.id).ok()?, at))
        });
        on.map_or(End::Pin(rows.at(hold.particle)), |(partner, at)| {
            let Partner { poses, traits, .. } = &partners[partner];
            End::Body {
                partner,
                centre: poses[0] * traits.centre,
                arms: poses.map(|it| it.rotation * (at - traits.centre)),
            }
        })
    }

    /// Where it is at a share of the tick, and its arm.
    #[inline]
    pub fn place(&self, rows: &Rows, partners: &[Partner], share: Fx) -> (Vec3, Vec3) {
        match *self {
            End::Particle(particle) => (rows.at(particle), Vec3::ZERO),
            End::Pin(at) => (at, Vec3::ZERO),
            End::Body { partner, centre, arms } => partners[partner].anchor(centre, arms, share),
        }
    }

    fn mass(&self, partners: &[Partner], of_particle: Wide) -> Option<Wide> {
        match *self {
            End::Particle(_) => Some(of_particle),
            End::Body { partner, .. } if partners[partner].gives_way() => {
                Some(partners[partner].traits.kilograms.into())
            }
            _ => None,
        }
    }
}

/// `anchors` has an end for each of the fabric's holds, and `mass` is a particle's.
pub(super) fn list(
    fabric: &Fabric,
    is_firm: &[bool],
    anchors: &[End],
    rows: &Rows,
    partners: &[Partner],
    mass: Wide,
) -> Vec<Tether> {
    let mut wanted = Vec::new();
    if fabric.kind == Kind::Rope && fabric.stiffness.is_none() {
        // For each particle, the link to the next.
        let mut onward = vec![None; is_firm.len()];
        for (index, link) in fabric.links.iter().enumerate().filter(|it| it.1.role == Role::Stretch)
        {
            onward[usize::from(link.ends[0])] = Some(index);
        }
        for ((hold, &anchor), way) in
            fabric.holds.iter().zip(anchors).flat_map(|it| [(it, 1), (it, -1)])
        {
            let (mut particle, mut length, mut first) =
                (usize::from(hold.particle), Fx::ZERO, None);
            while let Some(next) =
                particle.checked_add_signed(way).filter(|&next| next < onward.len())
            {
                let Some(link) = onward[particle.min(next)] else { break };
                (particle, length, first) =
                    (next, length + fabric.links[link].length, first.or(Some(link)));
                if let Ok(other) =
                    fabric.holds.binary_search_by_key(&(next as u16), |it| it.particle)
                {
                    wanted.splice(
                        ..0,
                        (way > 0).then_some(([anchor, anchors[other]], length, first)),
                    );
                    break;
                }
                wanted.push(([anchor, End::Particle(next as u16)], length, first));
            }
        }
    }
    let loose =
        fabric.holds.iter().zip(anchors).filter(|(hold, _)| !is_firm[usize::from(hold.particle)]);
    wanted.extend(
        loose.map(|(hold, &anchor)| ([anchor, End::Particle(hold.particle)], Fx::ZERO, None)),
    );
    let tether = |(ends, length, link): ([End; 2], Fx, _)| {
        let [from, to] = ends.map(|end| end.place(rows, partners, Fx::ZERO).0);
        let excess = ((to - from).length() - length).max(Fx::ZERO);
        let mass = ends.iter().filter_map(|end| end.mass(partners, mass)).min()?;
        Some(Tether { ends, length, excess, mass, link, pulled: Fx::ZERO })
    };
    wanted.into_iter().filter_map(tether).collect()
}

impl Tether {
    /// Its mass times how far it has pulled that.
    pub fn effort(&self) -> Wide {
        self.mass * self.pulled
    }

    pub fn solve(
        &mut self,
        rows: &mut Rows,
        partners: &mut [Partner],
        of_particle: Wide,
        share: Fx,
    ) {
        let places = self.ends.map(|end| end.place(rows, partners, share));
        let span = places[1].0 - places[0].0;
        let most = self.length + (self.excess - TAKE_UP * share).max(Fx::ZERO);
        let Some(way) =
            (span.wide_dot(span) > most.wide_mul(most)).then(|| span.normalized()).flatten()
        else {
            return;
        };
        let gives = [0, 1].map(|k| match self.ends[k] {
            End::Particle(_) if self.mass == of_particle => Give::of_particle(Fx::ONE),
            End::Particle(_) => Give::of_particle(self.mass.ratio(of_particle)),
            End::Pin(_) => Give::default(),
            End::Body { partner, .. } => partners[partner].give(way, places[k].1, self.mass),
        });
        let pull = (way.dot(span) - most) / (gives[0].share + gives[1].share).max(fx!(0.01));
        self.pulled += pull;
        for (k, pull) in [(0, pull), (1, -pull)] {
            match self.ends[k] {
                End::Particle(particle) => {
                    rows.put(particle, places[k].0 + way * (pull * gives[k].share))
                }
                End::Pin(_) => {}
                End::Body { partner, .. } => partners[partner].push(&gives[k], pull),
            }
        }
    }
}
