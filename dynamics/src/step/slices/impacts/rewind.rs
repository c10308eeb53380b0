//! The solver takes the whole of a slice after its impacts. So each body that was struck is first *rewound*: it is put back along its
//! last path, to where it would have begun the slice.

use super::{Impacts, MOST_TURN, Sighting, TOUCHING};
use crate::World;
use crate::contact::Contact;
use crate::step::continuous::LastBlow;
use crate::step::slices::pairs::Pairs;
use crate::step::slices::paths::Path;
use crate::step::slices::refill;
use ninepin_collide::contact::ARM_BITS;
use ninepin_fixed::narrow::{Basis, I3, from_fx, to_fx};
use ninepin_fixed::{Fx, Vec3, fx};

/// The most spin, in rad/s for each m/s, that rewinding may add to what a push gives a body.
const MOST_RESPONSE: Fx = fx!(512);

impl Impacts {
    /// Puts each body where its last path begins the slice, and its contacts as they would be there.
    pub(super) fn rewind(&mut self, world: &mut World, pairs: &mut Pairs) {
        if !self.sightings.iter().any(|it| it.is_remade) {
            return;
        }
        refill(
            &mut self.last_blows,
            self.paths.iter().map(|path| LastBlow {
                share: path.since / self.seconds,
                travel: path.centre(path.since) - path.centre(Fx::ZERO),
            }),
        );
        for (slot, path) in self.paths.iter().enumerate() {
            let (proxy, motion) =
                (world.index.lined_up[slot], &mut world.state.awake.write()[slot]);
            let body = &mut world.index[proxy];
            if path.is_struck {
                let begun = path.motion(body, Fx::ZERO, Fx::ZERO);
                (motion.pose, motion.velocity, motion.spin) =
                    (begun.pose, begun.velocity, begun.spin);
            }
            body.aim(motion, self.seconds, Fx::ZERO);
        }
        pairs.compact();
        for (place, sighting) in self.sightings.iter().enumerate().filter(|it| it.1.is_remade) {
            let index = &*world.index;
            let (paths, now) = (
                self.paths_of(index, &pairs.all[place]),
                pairs.all[place].couple(index).a.frame.basis,
            );
            let apart =
                paths[1].centre(sighting.time) - pairs.all[place].couple(index).a.frame.centre;
            let is_stale =
                self.fastest_struck_spin(index, &pairs.all[place]) * sighting.time > MOST_TURN;
            let pair = &mut pairs.all[place];
            // The levers are those of a later moment. On a needle that has turned since, they would be out of the solver's range.
            let is_askew = is_stale
                || pair.proxies.iter().zip(paths).any(|(&proxy, path)| {
                    let traits = &index[proxy].traits;
                    let offset =
                        traits.rim() * (path.spin.length_bound() * sighting.time).min(Fx::ONE);
                    offset * traits.inertia.nimbleness * traits.inertia.nimbleness > MOST_RESPONSE
                });
            for contact in &mut pairs.contacts[pair.contacts.clone()] {
                contact.count *= u8::from(!is_askew);
                pair.is_rewound |= rewind_contact(contact, sighting, now, paths, apart);
            }
        }
    }
}

/// Tells whether it then seems to overlap more than it does. `apart` is from A's centre to B's, if A is not dynamic.
fn rewind_contact(
    contact: &mut Contact,
    made: &Sighting,
    now: Basis,
    paths: [&Path; 2],
    apart: Vec3,
) -> bool {
    let (then, least_gap) = (made.basis, contact.least_gap());
    let normal = then.turn_fx(contact.normal.to_fx());
    let apart =
        if contact.apart == I3::ZERO { apart } else { then.turn_fx(contact.apart.to_fx(ARM_BITS)) };
    for (arm, gap) in contact.arms.iter().zip(&mut contact.gaps).take(contact.count.into()) {
        let (arm, middle) = (then.turn_fx(arm.to_fx(ARM_BITS)), made.time / 2);
        let closing = normal
            .dot(paths[0].velocity_at(apart + arm, middle) - paths[1].velocity_at(arm, middle));
        *gap = from_fx(to_fx(*gap, ARM_BITS) + closing * made.time, ARM_BITS);
    }
    contact.made_at = None;
    if then != now {
        contact.turn(|vector| now.turn_back(then.turn(vector)));
    }
    contact.least_gap() < least_gap.min(Fx::ZERO) - TOUCHING
}
