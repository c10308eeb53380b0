//! From the state to a batch, as a tick begins.

use super::Joints;
use super::batch::Batch;
use super::body::{Clock, MASS, SPAN_BITS};
use super::brace::Brace;
use super::gauge::Look;
use super::graph::Source;
use super::layout::{EdgeLayout, Softness};
use super::matrix::LEAST_SOFTNESS;
use super::plan::{Coordinate, GaugePlan, Geometry, Law};
use super::row::{Bounds, Choice, Pass, Row};
use super::stiffness::{FIRST_PULL, Moment, name_of_pull, one};
use crate::index::ProxyId;
use crate::joint::Warm;
use crate::solver::Problem;
use crate::solver::bodies::{Fixed, Rows, Twist};
use crate::solver::formats::{Constants, Ratio, SPEED_BITS};
use crate::tuning::MOST_MOTOR_IMPULSE;
use ninepin_fixed::lanes::{Integers, Mask, Q, Scaled, ScaledBits, V3, WIDTH};
use ninepin_fixed::narrow::{I3, Turn, UNIT, shift_down};
use ninepin_fixed::{Fx, Vec3, fx, outlined};

/// A gauge's lengths come to at most this many of its units, which leaves room for a tick's travel.
const MOST_UNITS: i32 = 12;
/// The anchor of a kinematic body is followed round its centre up to this far from that, and further off in a line.
const FURTHEST_ORBIT: Fx = fx!(1000);
const NO_TURN: Turn = Turn([0, 0, 0, UNIT]);

/// What a batch is loaded from.
#[derive(Clone, Copy)]
pub struct Load<'a, 'p> {
    pub problem: &'a Problem<'p>,
    pub joints: &'a Joints,
    pub fixed: &'a Fixed,
    pub constants: &'a Constants,
}

impl Load<'_, '_> {
    /// Reads a little of all that some blocks are loaded from, so that the waits for memory overlap.
    pub fn fetch(&self, blocks: &[u32]) {
        let (Problem { state, index, joints, .. }, graph) = (self.problem, self.joints.graph());
        let sources = blocks
            .iter()
            .flat_map(|&block| &graph.sources[graph.blocks[block as usize].sources.clone()]);
        for source in sources {
            let (link, strain) =
                (&joints[source.joint as usize], &state.strains[source.joint as usize]);
            let mut sum = link.plan.fetch() ^ strain.twist.to_bits() ^ strain.impulses.len() as i64;
            for proxy in link.proxies.into_iter().flatten().map(|it| &index[it]) {
                let (frame, traits) = (&proxy.frame, &proxy.traits);
                sum ^=
                    frame.centre.x.to_bits() ^ i64::from(frame.turn.0[0]) ^ i64::from(proxy.slot);
                sum ^= traits.kilograms.to_bits()
                    ^ i64::from(traits.inertia.principal.axes.0[0])
                    ^ i64::from(traits.gyroscopic);
            }
            std::hint::black_box(sum);
        }
    }

    fn ends(&self, source: Source, place: usize) -> [Option<ProxyId>; 2] {
        let link = &self.problem.joints[source.joint as usize];
        match source.locks_of {
            Some(side) => [None, link.proxies[usize::from(side)]],
            None if link.shape.is_coupling() => [link.carriers[place], link.proxies[place]],
            None => link.proxies,
        }
    }
}

#[inline]
fn recall(kept: &[Warm], name: u8) -> ScaledBits {
    let own = kept.iter().find(|it| it.row == name);
    own.map_or(ScaledBits::ZERO, |it| ScaledBits::new(it.mantissa.into(), it.exponent.into()))
}

/// Gives a list a length. What it holds is all to be written again.
fn fit<T: Default + Clone>(list: &mut Vec<T>, length: usize) {
    list.reserve_exact(length.saturating_sub(list.len()));
    list.resize_with(length, T::default);
}

impl<L: Integers> Batch<L> {
    /// `blocks` have one layout. Spare lanes repeat the first, so they ask for no work of their own.
    #[inline(always)]
    pub fn load(&mut self, blocks: &[u32], load: Load, solver: &Rows) {
        outlined!(L, {
            load.fetch(blocks);
            let graph = load.joints.graph();
            let first = &graph.blocks[blocks[0] as usize];
            (self.layout, self.layer) = (first.layout.clone(), first.layer);
            self.make_room();
            (self.is_stiffened, self.is_touching) = (Mask::none(), Mask::none());
            let mut loop_mass = Scaled::zero();
            let mut sources = [&graph.sources[..0]; WIDTH];
            for (lane, sources) in sources[..L::COUNT].iter_mut().enumerate() {
                let block = &graph.blocks[*blocks.get(lane).unwrap_or(&blocks[0]) as usize];
                *sources = &graph.sources[block.sources.clone()];
                let row = load.fixed.rows[block.slot as usize];
                self.clock.scale.as_slice_mut()[lane] = load.fixed.scales[row as usize].into();
                self.island_mass
                    .set(lane, ScaledBits::from_wide(load.joints.island_mass(block.slot)));
                loop_mass.set(lane, ScaledBits::from_wide(load.joints.loop_mass(block)));
            }
            let (layout, lanes) = (self.layout.clone(), || sources[..L::COUNT].iter().enumerate());
            for (place, own) in layout.bodies[..layout.dynamic].iter().enumerate() {
                let (gauge, side) = (&layout.gauges[own.ends[0].0], own.ends[0].1);
                for (lane, sources) in lanes() {
                    if let Some(proxy) = load.ends(sources[gauge.edge], gauge.place)[side] {
                        self.load_body(place, lane, proxy, load, solver.first);
                    }
                }
            }
            for (place, edge) in layout.edges.iter().enumerate() {
                for (lane, sources) in lanes() {
                    for gauge in edge.gauges.clone() {
                        self.load_gauge(gauge, lane, sources[place], load);
                    }
                    self.load_rows(edge, lane, sources[place], load);
                }
            }
            for (brace, own) in self.braces.iter_mut().zip(&layout.braced) {
                for (lane, sources) in lanes() {
                    let joint = sources[layout.gauges[own.gauge].edge].joint;
                    brace.mass.set(lane, load.problem.joints[joint as usize].plan.reduced_mass);
                }
            }
            self.begin(loop_mass, load.constants, solver);
        })
    }

    #[inline(always)]
    fn make_room(&mut self) {
        let layout = &self.layout;
        fit(&mut self.bodies, layout.bodies.len());
        fit(&mut self.gauges, layout.gauges.len());
        fit(&mut self.parts, layout.parts.len());
        fit(&mut self.rows, layout.rows.len());
        fit(&mut self.bounds, layout.bounded.len());
        fit(&mut self.braces, layout.braced.len());
        fit(&mut self.cholesky.terms, layout.weld_terms.end);
        fit(&mut self.cholesky.unknowns, layout.unknowns);
        for unknown in &mut self.cholesky.unknowns[..layout.rows.len()] {
            unknown.is_idle = Mask::none();
        }
        for unknown in &mut self.cholesky.unknowns[layout.rows.len() + layout.dynamic..] {
            // That of a weld between a hub's pieces, whose two terms are ±½ on one axis.
            unknown.diagonal = Q::from_bits((UNIT >> 1) + (UNIT >> (3 - LEAST_SOFTNESS)));
            unknown.is_idle = Mask::none();
        }
        for (k, term) in self.cholesky.terms[layout.weld_terms.clone()].iter_mut().enumerate() {
            *term = [Q::zero(); 6];
            term[k / 2 % 6] = Ratio::splat(if k % 2 == 0 { fx!(0.5) } else { fx!(-0.5) });
        }
    }

    #[inline(always)]
    fn load_body(&mut self, place: usize, lane: usize, proxy: ProxyId, load: Load, first_row: u32) {
        let body = &mut self.bodies[place];
        let proxy = &load.problem.index[proxy];
        let (traits, principal) = (&proxy.traits, &proxy.traits.inertia.principal);
        body.rows[lane] = load.fixed.rows[proxy.slot as usize] - first_row;
        body.now.turn.set(lane, proxy.frame.turn);
        body.principal_axes.set(lane, principal.axes);
        let tumbles = traits.gyroscopic && traits.locks.about == [false; 3];
        for (ratio, own) in body.lopsidedness.iter_mut().zip(principal.lopsidedness) {
            ratio.set(lane, if tumbles { own } else { 0 });
        }
        for (root, moment) in body.roots.iter_mut().zip(principal.moments) {
            root.set(lane, moment);
        }
        body.roots[MASS].set(lane, ScaledBits::from_fx(traits.kilograms));
    }

    /// It loads the fixed bodies too, each of which is one gauge's end.
    #[inline(always)]
    fn load_gauge(&mut self, place: usize, lane: usize, source: Source, load: Load) {
        let (Problem { state, index, joints, .. }, scale) =
            (load.problem, self.clock.scale.as_slice()[lane]);
        let (gauge, own) = (&mut self.gauges[place], &self.layout.gauges[place]);
        let ends = load.ends(source, own.place);
        let plan = &*joints[source.joint as usize].plan;
        let GaugePlan { rotations, mut levers, weight } = match source.locks_of {
            Some(_) => {
                GaugePlan { rotations: [NO_TURN; 2], levers: [Vec3::ZERO; 2], weight: Fx::ONE }
            }
            None => plan.gauges[own.place],
        };
        gauge.inverse_mass.set(lane, plan.inverse_mass);
        let mut centres = [Vec3::ZERO; 2];
        for (side, proxy) in ends.into_iter().enumerate() {
            let proxy = proxy.map(|proxy| &index[proxy]);
            centres[side] = proxy.map_or(Vec3::ZERO, |proxy| proxy.frame.centre);
            gauge.rotations[side].set(lane, rotations[side]);
            if self.layout.bodies[own.bodies[side]].is_dynamic {
                continue;
            }
            let motion = proxy.filter(|it| it.awake).map(|it| &state.awake[it.slot as usize]);
            let (mut velocity, spin) =
                motion.map_or((Vec3::ZERO, Vec3::ZERO), |it| (it.velocity, it.spin));
            if spin == Vec3::ZERO || levers[side].length_bound() > FURTHEST_ORBIT {
                let lever = std::mem::take(&mut levers[side]);
                let turned = proxy.filter(|proxy| proxy.frame.turn != NO_TURN);
                let lever = turned.map_or(lever, |proxy| proxy.frame.pose.rotation * lever);
                centres[side] += lever;
                if spin != Vec3::ZERO {
                    velocity += spin.cross(lever);
                }
            }
            let body = &mut self.bodies[own.bodies[side]];
            body.now.turn.set(lane, proxy.map_or(NO_TURN, |proxy| proxy.frame.turn));
            body.velocity.linear.set(lane, in_steps(velocity, SPEED_BITS as i32 - scale));
            body.velocity.angular.set(lane, in_steps(spin, SPEED_BITS as i32 - scale));
        }
        let apart = if source.locks_of.is_some() { Vec3::ZERO } else { centres[1] - centres[0] };
        let size = apart.length_bound() + levers[0].length_bound() + levers[1].length_bound();
        let unit = 32 - (size.floor() / MOST_UNITS).leading_zeros() as i32;
        gauge.unit.as_slice_mut()[lane] = unit;
        gauge.apart.set(lane, in_steps(apart, SPAN_BITS as i32 - unit));
        for (own, lever) in gauge.levers.iter_mut().zip(levers) {
            own.set(lane, in_steps(lever, SPAN_BITS as i32 - unit));
        }
        gauge.weight_bits.as_slice_mut()[lane] = 0;
        if own.is_weighted {
            let weight = ScaledBits::from_fx(weight);
            gauge.weight.set(lane, weight.mantissa);
            gauge.weight_bits.as_slice_mut()[lane] = weight.exponent + 30;
        }
        let kept = &state.strains[source.joint as usize].impulses;
        let has_pulls =
            source.locks_of.is_none() && kept.last().is_some_and(|it| it.row >= FIRST_PULL);
        for (kind, pull) in gauge.tension.pulls.iter_mut().enumerate() {
            pull.set(
                lane,
                if has_pulls { recall(kept, name_of_pull(own, kind)) } else { ScaledBits::ZERO },
            );
        }
        if has_pulls {
            self.is_stiffened.set(lane, true);
        }
        if own.has_angles {
            const TURNS: Fx = fx!(0.15915494309189533577);
            let twist = state.strains[source.joint as usize].twist;
            // Whole turns are taken out first, since 1 / 2π has only so many places.
            let within = Fx::from_bits(twist.to_bits() % const { Fx::PI.to_bits() * 2 });
            gauge.turns.set(lane, (within * TURNS).to_bits() as i32);
        }
        for (own, bits) in
            gauge.cone.openings.iter_mut().zip(plan.cone).filter(|_| own.cone_rows.is_some())
        {
            own.as_slice_mut()[lane] = bits;
        }
    }

    /// Until [`Batch::begin`], a row's `scratch` holds the length at which its torque is compared with a force, and a
    /// spring's `drive`, `carry` and `target` hold its stiffness, its damping and its mass.
    #[inline(always)]
    fn load_rows(&mut self, edge: &EdgeLayout, lane: usize, source: Source, load: Load) {
        let plan = &*load.problem.joints[source.joint as usize].plan;
        let strain = &load.problem.state.strains[source.joint as usize];
        let is_geared = matches!(edge.shape.geometry, Geometry::Gear | Geometry::Rack);
        // Rigid joints can strain against each other far harder than one across a net's strands could bear.
        let was_rigid = !self.is_owner() && strain.closing.pace().is_none();
        let kept = if was_rigid { &[] } else { &strain.impulses[..] };
        for (k, place) in edge.rows.clone().enumerate() {
            let (row, own) = (&mut self.rows[place], &self.layout.rows[place]);
            let is_angle = own.coordinate.is_angle() || edge.shape.geometry == Geometry::Gear;
            row.scratch
                .set(lane, if is_angle { plan.radius } else { const { ScaledBits::new(1, 0) } });
            let Some(numbers) = plan.rows.get(k).filter(|_| source.locks_of.is_none()) else {
                row.impulse.set(lane, ScaledBits::ZERO);
                continue;
            };
            row.impulse.set(lane, recall(kept, own.name()));
            // A twist is measured from where the tick finds it.
            let base = if is_geared || own.coordinate == Coordinate::Twist {
                strain.twist
            } else {
                Fx::ZERO
            };
            let from_base =
                |end: Fx| ScaledBits::new(end.to_bits().saturating_sub(base.to_bits()), -32);
            row.lower.set(lane, from_base(numbers.range.0));
            let Some(bounds) = own.bounded.map(|place| &mut self.bounds[place]) else {
                continue;
            };
            bounds.upper.set(lane, from_base(numbers.range.1));
            bounds.most_impulse.set(lane, numbers.max_force);
            bounds
                .drive
                .set(lane, if own.law == Law::Spring { numbers.stiffness } else { numbers.speed });
            bounds.carry.set(lane, numbers.damping);
            bounds.target.set(lane, numbers.mass);
        }
    }

    /// The rest of loading, which is done in lanes.
    #[inline(always)]
    fn begin(&mut self, loop_mass: Scaled<L>, constants: &Constants, solver: &Rows) {
        let (layout, rate) = (self.layout.clone(), constants.substep_rate);
        self.clock = Clock {
            scale: self.clock.scale,
            step: Q::from_bits(((1_i64 << 36) / i64::from(rate)) as i32),
            seconds: Scaled::from_bits(ScaledBits::from_fx(rate.into()).reciprocal()),
            rate: Scaled::splat(rate.into()),
            doublings: constants.pace.doublings(),
        };
        self.gather(solver);
        for (body, own) in self.bodies.iter_mut().zip(&layout.bodies) {
            if own.is_dynamic {
                body.now.turn = body.now.turn.times(body.principal_axes);
                let mass = body.roots[MASS] * Scaled::splat(Fx::ONE / own.pieces as i32);
                for (k, root) in body.roots.iter_mut().enumerate() {
                    *root = if k == MASS { mass } else { *root * mass }.inverse_root();
                }
            } else {
                (body.lopsidedness, body.probe) = ([Q::zero(); 4], Twist::default());
                body.stiffening.is_on = false;
            }
            body.now.basis = body.now.turn.basis();
            body.next.copy(&body.now);
            (body.left_spin, body.tried_spin) = (body.velocity.angular, V3::zero());
        }
        for (gauge, own) in self.gauges.iter_mut().zip(&layout.gauges) {
            let size =
                gauge.apart.largest().max(gauge.levers[0].largest()).max(gauge.levers[1].largest());
            gauge.size_bits = size
                .0
                .bit_length()
                .sub(L::splat(SPAN_BITS as i32))
                .max(L::splat(-3))
                .min(L::splat(0));
            if own.cone_rows.is_some() {
                gauge.cone.tightness =
                    Scaled::of::<SPAN_BITS>(Q(gauge.cone.openings[0]), L::splat(0)).reciprocal();
            }
            (gauge.twisted, gauge.sums) = (Q::zero(), [[Scaled::zero(); 3]; 2]);
        }
        for brace in &mut self.braces {
            *brace = Brace { mass: brace.mass.shifted(L::splat(-1)), excess: one() };
        }
        self.measure(Look::Start);

        let strongest = self.island_mass * Scaled::splat(MOST_MOTOR_IMPULSE);
        for (row, own) in self.rows.iter_mut().zip(&layout.rows) {
            let (radius, impulse) = (row.scratch, row.impulse * self.clock.seconds);
            *row = Row {
                impulse,
                helped: Scaled::zero(),
                jump: Scaled::zero(),
                bend: Scaled::zero(),
                own_compliance: Scaled::zero(),
                ..*row
            };
            let gauge = layout.parts[own.parts[0]].gauge;
            let is_geared = matches!(
                layout.edges[layout.gauges[gauge].edge].shape.geometry,
                Geometry::Gear | Geometry::Rack
            );
            if is_geared {
                (row.lower, self.gauges[gauge].first_position) =
                    (row.lower + row.position, row.position);
            } else if own.softness == Softness::Loop {
                let give = Scaled::from_bits(constants.loop_joint.compliance);
                row.own_compliance = give * (loop_mass * radius * radius).reciprocal();
            }
            let Some(bounds) = own.bounded.map(|place| &mut self.bounds[place]) else { continue };
            let most_impulse = (bounds.most_impulse * self.clock.seconds).min(strongest * radius);
            let (upper, none) =
                (if is_geared { bounds.upper + row.position } else { bounds.upper }, Mask::none());
            *bounds = Bounds {
                most_impulse,
                upper,
                is_at_lower: none,
                is_at_upper: none,
                is_tracking: none,
                ..*bounds
            };
            if own.law == Law::Spring {
                row.own_compliance =
                    bounds.tune([bounds.drive, bounds.carry, bounds.target], &self.clock);
            }
        }
        self.find_leverages();
        if self.is_stiffened.any() || !self.braces.is_empty() {
            self.stiffen(Moment::Start);
        }
        (self.is_weighed, self.has_ended) = (false, false);
        self.outer_softness = Scaled::from_bits(constants.outer_joint.compliance);
        if !self.bounds.is_empty() {
            self.weigh();
            self.is_weighed &= !self.damp_rims(Moment::Start).any();
            self.weigh();
            self.read_speeds();
            self.aim(Pass::Relax, constants);
            self.aim_drives();
            for (bounds, &row) in self.bounds.iter_mut().zip(&layout.bounded) {
                if layout.rows[row].has_limits {
                    self.rows[row].recall_limits(bounds);
                }
            }
            self.choose((Pass::Relax, Choice::Early), !Mask::none());
        }
    }
}

/// A vector in steps of 2^-`bits`, for at most 31 bits, and kept under 2³⁰ of those.
#[inline]
fn in_steps(vector: Vec3, bits: i32) -> I3 {
    let most = i64::from(UNIT - 1);
    let own = |c: Fx| shift_down(c.to_bits(), (32 - bits) as u32).clamp(-most, most) as i32;
    I3([own(vector.x), own(vector.y), own(vector.z)])
}
