//! The pace that one joint needs, from how fast its bodies turn and how hard it pulls on them.

use crate::body::Traits;
use crate::clock::Clock;
use crate::joint::{JointSpec, Strain, reduced_mass};
use crate::solver::{Pace, Plan};
use crate::tuning::{
    FASTEST_CALM_TRAVEL, FASTEST_CALM_TURN, FASTEST_ROCKING_TURN, FASTEST_TURN, FASTEST_WHEEL_TURN,
    LOSSLESS_ROCKING, ROCKING_MARGIN,
};
use ninepin_fixed::narrow::Each;
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// For how many sixtieths of a second a joint's haste keeps each extra doubling, and then the usual pace. A whip's crack comes and goes
/// within a tick, but it comes again. And a pace that changed with each swing would pump that swing up, unless a motor governs it.
const HASTE_TICKS: [u8; 2] = [32, 159];
const USUAL_RATE: i32 = Pace::USUAL.substep_rate();

/// Keeps a joint from being calm for a while.
pub(super) fn keep_usual_pace(strain: &mut Strain) {
    strain.haste = strain.haste.max(HASTE_TICKS[1]);
}

/// What a joint asks of its island.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Asked {
    /// The pace that it must have, that which would spare its bodies from being stiffened, and that which would keep all of
    /// their energy.
    pub paces: [Pace; 3],
    /// Whether half of the usual pace will do, if it is its body's only constraint.
    pub is_calm: bool,
    /// The least pace that will do, if it is in a net that touches nothing.
    pub least: Pace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Whirl {
    /// Whether its second body is a ball about its anchor, whose spin then changes no row.
    is_on_a_ball: bool,
    /// Whether it has only one dynamic body.
    is_anchored: bool,
    /// The least pace that follows its springs, up to the usual one.
    slowest: Pace,
    /// With a cone, it loses energy at any pace.
    pub(super) has_cone: bool,
    has_motor: bool,
    /// The spin of its fastest motor that has no limit on its force.
    motor_spin: Fx,
    /// For each end, 1.5 (ωh)² for the rocking that a unit of [`Strain::force`] gives it at the usual pace, and the same
    /// for [`Strain::torque`].
    rockings: [[Fx; 2]; 2],
    /// One over the length of a rod or a rope, and otherwise zero.
    curvature: Fx,
}

impl Whirl {
    pub fn new(spec: &JointSpec, plan: &Plan, traits: [Option<&Traits>; 2]) -> Whirl {
        let (def, frames) = (&spec.def, spec.frames());
        let dynamic = traits.map(|traits| traits.filter(|it| it.is_dynamic()));
        let kilograms = dynamic.map(|traits| traits.map_or(Fx::ZERO, |it| it.kilograms));
        let rocking = |k: usize| {
            let traits = dynamic[k]?;
            let share = reduced_mass(kilograms) / traits.kilograms;
            // In a chain it has two such joints.
            let leverage = traits.inertia.leverage(frames[k].at - traits.centre) * 2;
            Some(
                [leverage, traits.inertia.nimbleness()]
                    .map(|it| it * share * ROCKING_MARGIN / USUAL_RATE.pow(2)),
            )
        };
        let is_a_ball = |it: &Traits| {
            it.inertia.principal.lopsidedness == [0; 4]
                && (frames[1].at - it.centre).length_bound() * 1000 < it.reach
        };
        let unlimited =
            def.motors.iter().filter(|(dof, motor)| dof.turns() && motor.max_force == Wide::MAX);
        let is_anchored = dynamic.iter().any(Option::is_none);
        let follows_springs = |pace: &Pace| {
            let fastest = FASTEST_CALM_TURN * pace.substep_rate();
            let mut squares = plan.rows.iter().map(|row| row.mass.reciprocal() * row.stiffness);
            squares.all(|square| square.to_fx() <= fastest * fastest)
        };
        let is_rod = def.is_distance && def.coupling.is_none();
        Whirl {
            is_on_a_ball: dynamic[1].is_some_and(is_a_ball),
            is_anchored,
            slowest: Pace::SLOW.into_iter().find(follows_springs).unwrap_or(Pace::USUAL),
            has_cone: def.cone.is_some(),
            has_motor: !def.motors.is_empty(),
            motor_spin: unlimited.map(|(_, motor)| motor.speed.abs()).max().unwrap_or_default(),
            rockings: [0, 1].map(|k| rocking(k).unwrap_or_default()),
            curvature: if is_rod { Fx::ONE / def.ranges[0].1.max(fx!(0.01)) } else { Fx::ZERO },
        }
    }

    /// It is given each end's velocity and spin, and brings the strain's haste up to date.
    #[inline]
    pub(super) fn ask(
        &self,
        [a, b]: [(Vec3, Vec3); 2],
        strain: &mut Strain,
        clock: Clock,
    ) -> Asked {
        let parting = (b.0 - a.0).length_bound();
        let swing = parting * self.curvature;
        let spins = [a.1.length_bound(), b.1.length_bound().max(self.motor_spin), swing];
        let fastest = spins[0].max(spins[1]).max(swing);
        let follows = |pace: &Pace| {
            let rate = pace.substep_rate();
            fastest <= FASTEST_CALM_TURN * rate && parting <= FASTEST_CALM_TRAVEL * rate
        };
        let least = Pace::SLOW.into_iter().find(follows).unwrap_or(Pace::USUAL).max(self.slowest);
        let least = least.max(Pace::least(clock.time_step()));
        let is_calm = self.is_anchored
            && least < Pace::USUAL
            && self.rockings(strain).iter().all(|&[by_force, by_torque]| {
                by_force + by_torque <= (LOSSLESS_ROCKING / 4).into()
            });
        let mut paces = [Pace::USUAL; 3];
        if !is_calm && fastest > FASTEST_ROCKING_TURN * USUAL_RATE {
            paces = self.paces(spins, strain);
        }
        let [each, usual] = HASTE_TICKS;
        let may_be_calm = self.is_anchored && self.slowest < Pace::USUAL;
        let haste = match paces[2].doublings() as u8 {
            0 if is_calm || !may_be_calm || self.has_motor => 0,
            doublings => usual + each * doublings,
        };
        strain.haste = strain.haste.saturating_sub(clock.sixtieths()).max(haste);
        let doublings = strain.haste.saturating_sub(usual).div_ceil(each);
        paces[2] = Pace::doubled(doublings.into()).min(Pace::FINEST_JOINTED);
        Asked { paces, is_calm: is_calm && strain.haste == 0, least }
    }

    /// For each end and then for a rod, 1.5 (ωh)² at the usual pace for the rocking that its force and its torque give.
    #[inline]
    fn rockings(&self, strain: &Strain) -> [[Wide; 2]; 3] {
        let (force, torque) = (strain.force.largest_component(), strain.torque.largest_component());
        let sway = self.curvature * (ROCKING_MARGIN * 2) / USUAL_RATE.pow(2);
        let [a, b] = self.rockings.each(|it| [force.wide_mul(it[0]), torque.wide_mul(it[1])]);
        [a, b, [force.wide_mul(sway), Wide::ZERO]]
    }

    fn paces(&self, spins: [Fx; 3], strain: &Strain) -> [Pace; 3] {
        let own = if self.is_on_a_ball { FASTEST_WHEEL_TURN } else { FASTEST_TURN };
        let follows = |pace: Pace| {
            let rate = pace.substep_rate();
            spins[0].max(spins[2]) <= FASTEST_TURN * rate && spins[1] <= own * rate
        };
        // A body that hangs from one fixed point cannot rock under a force.
        let ends = self.rockings(strain).map(|[by_force, by_torque]| {
            [if self.is_anchored { Wide::ZERO } else { by_force }, by_torque]
        });
        let (ends, shrink) =
            (|| spins.into_iter().zip(ends), |pace: Pace| 1 << (2 * pace.doublings()));
        let is_stiffened = |pace: Pace| {
            ends().any(|(spin, [rocking, _])| {
                spin > FASTEST_ROCKING_TURN * pace.substep_rate() && rocking > shrink(pace).into()
            })
        };
        // A joint that has borne nothing yet may be about to bear anything.
        let is_new = strain.impulses.is_empty() && !self.is_anchored;
        let is_lossy = |pace: Pace| {
            is_new
                || ends().any(|(spin, [by_force, by_torque])| {
                    spin > FASTEST_ROCKING_TURN * USUAL_RATE
                        && by_force + by_torque > (LOSSLESS_ROCKING * shrink(pace)).into()
                })
        };
        let mut paces = Pace::of_joints().filter(|&pace| pace >= Pace::USUAL).peekable();
        let mut first = |suits: &dyn Fn(Pace) -> bool| {
            while paces.next_if(|&pace| !suits(pace)).is_some() {}
            paces.peek().copied().unwrap_or(Pace::FINEST_JOINTED)
        };
        [first(&follows), first(&|pace| !is_stiffened(pace)), first(&|pace| !is_lossy(pace))]
    }
}
