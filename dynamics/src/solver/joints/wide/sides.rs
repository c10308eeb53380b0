//! A body that has joints, followed through every substep in Q32.32.

use crate::body::{Motion, Traits};
use crate::index::{Index, ProxyId};
use crate::solver::bodies::{Bodies, STILL};
use ninepin_fixed::{Fx, Mat3, Quat, Vec3};

/// One end of a joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Side {
    pub centre: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// The centre of mass in the body's frame.
    pub own_centre: Vec3,
    /// These are zero unless it is dynamic.
    pub kilograms: Fx,
    pub inverse_inertia: Mat3,
    pub nimbleness: Fx,
    /// The proxy, if it is dynamic.
    pub proxy: Option<ProxyId>,
    pub row: u32,
}

impl Side {
    pub fn new(index: &Index, proxy: ProxyId, awake: &[Motion]) -> Side {
        let (entry, traits) = (&index[proxy], &index[proxy].traits);
        let motion = if entry.awake {
            awake[entry.slot as usize]
        } else {
            Motion::at_rest(entry.id, entry.frame.pose)
        };
        Side {
            centre: entry.frame.centre,
            rotation: motion.pose.rotation,
            velocity: motion.velocity,
            spin: motion.spin,
            own_centre: traits.centre,
            kilograms: traits.kilograms,
            inverse_inertia: traits.inverse_inertia_at(motion.pose.rotation),
            nimbleness: traits.inertia.nimbleness,
            proxy: traits.is_dynamic().then_some(proxy),
            row: STILL,
        }
    }

    /// Damps a rocking that is over 1. See [`super::super::ends::Ends::rock`].
    pub fn steady(&mut self, rocking: Fx, bodies: Option<&mut Bodies>) {
        if rocking > Fx::ONE && self.proxy.is_some() {
            self.inverse_inertia = self.inverse_inertia * (Fx::ONE / rocking);
            if let Some(bodies) = bodies {
                self.spin = self.spin / rocking;
                bodies.set_motion(self.row, self.velocity, self.spin);
            }
        }
    }

    /// Takes a sixteenth of its motion. A body that a joint hauls across a gap would otherwise be
    /// wound up, as a skater is who pulls her arms in.
    pub fn drag(&mut self, bodies: &mut Bodies) {
        if self.proxy.is_some() {
            (self.velocity, self.spin) = (self.velocity * 15 / 16, self.spin * 15 / 16);
            bodies.set_motion(self.row, self.velocity, self.spin);
        }
    }

    /// Moves it on by a substep, at the velocity that the solver has given it.
    pub fn advance(&mut self, index: &Index, bodies: &mut Bodies, substep_rate: i32) {
        let Some(proxy) = self.proxy.map(|proxy| &index[proxy]) else {
            self.centre += self.velocity / substep_rate;
            self.rotation = Quat::from_rotation_vector(self.spin / substep_rate) * self.rotation;
            return;
        };
        (self.velocity, self.spin) = bodies.motion(self.row);
        self.centre = proxy.frame.centre + bodies.stride(self.row).0;
        match proxy.traits.tumble(self.rotation, self.spin, substep_rate) {
            Some((turn, own_spin)) => {
                self.rotation = self.rotation * turn;
                self.spin = self.rotation * own_spin;
                bodies.set_motion(self.row, self.velocity, self.spin);
            }
            None => {
                self.rotation = Quat::from_rotation_vector(self.spin / substep_rate) * self.rotation
            }
        }
        self.inverse_inertia = proxy.traits.inverse_inertia_at(self.rotation);
    }
}

/// The length of a lever in a body's frame, times how easily the body turns across it.
pub fn leverage(traits: &Traits, lever: Vec3) -> Fx {
    let Some(way) = lever.normalized() else { return Fx::ZERO };
    let inverse = traits.inertia.inverse.to_matrix();
    lever.length() * (inverse.diagonal().dot(Vec3::splat(Fx::ONE)) - way.dot(inverse * way)) / 2
}
