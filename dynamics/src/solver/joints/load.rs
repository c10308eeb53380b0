//! From the state to a batch, as a tick begins.

use super::Joints;
use super::batch::Batch;
use super::body::SPAN_BITS;
use super::graph::Source;
use super::layout::{EdgeLayout, GaugeLayout, Layout};
use super::matrix::LEAST_SOFTNESS;
use super::packs::{Packs, columns, in_steps, of_quads, of_scaled, quads, scaled};
use super::plan::{Coordinate, GaugePlan, Geometry, Law};
use super::stiffness::pull_named;
use crate::index::Proxy;
use crate::joint::Strain;
use crate::solver::Problem;
use crate::solver::bodies::{Fixed, Rows};
use crate::solver::formats::{Constants, Ratio, SPEED_BITS};
use crate::step::ActiveJoint;
use ninepin_fixed::lanes::{Integers, Mask, Pack, Q, Scaled, ScaledBits, V3, WIDTH};
use ninepin_fixed::narrow::{Each, I3, Turn, UNIT};
use ninepin_fixed::{Fx, Vec3, fx, outlined};

/// A gauge's lengths come to at most this many of its units, which leaves room for a tick's travel.
const MOST_UNITS: i32 = 12;
/// The anchor of a kinematic body is followed round its centre up to this far from that, and further off in a line.
const FURTHEST_ORBIT: Fx = fx!(1000);
const NO_TURN: Turn = Turn([0, 0, 0, UNIT]);
/// That of a body's locks.
static NO_GAUGE: GaugePlan = GaugePlan {
    rotations: [NO_TURN; 2],
    levers: [Vec3::ZERO; 2],
    size: Fx::ZERO,
    offsets: [I3([0; 3]); 2],
    weight: Fx::ONE,
};

/// What a batch is loaded from.
#[derive(Clone, Copy)]
pub struct Load<'a, 'p> {
    pub problem: &'a Problem<'p>,
    pub joints: &'a Joints,
    pub fixed: &'a Fixed,
    pub constants: &'a Constants,
}

/// One lane's joint.
#[derive(Clone, Copy)]
struct Origin<'a> {
    active: &'a ActiveJoint,
    strain: &'a Strain,
    locks_of: Option<u8>,
}

impl<'a> Load<'a, '_> {
    /// Reads a little of all that some blocks are loaded from, so that the waits for memory overlap.
    fn fetch(&self, blocks: &[u32]) {
        let (graph, mut sum) = (self.joints.graph(), 0);
        for &block in blocks {
            let sources = &graph.sources[graph.blocks[block as usize].sources.clone()];
            for &source in sources {
                let Origin { active, strain, .. } = self.origin(source);
                sum ^= strain.twist.to_bits() ^ strain.impulses.len() as i64;
                // Only a joint with a fixed end is likely to have a plan of its own, and a body that no other joint has.
                let is_anchored = active.slots.contains(&None);
                for proxy in active.proxies[usize::from(!is_anchored)..].iter().flatten() {
                    let Proxy { frame, slot, .. } = &self.problem.index[*proxy];
                    sum ^= frame.centre.x.to_bits() ^ i64::from(frame.turn.0[0]) ^ i64::from(*slot);
                }
                sum ^=
                    if is_anchored { active.plan.sample() } else { active.plan.demand.to_bits() };
            }
        }
        std::hint::black_box(sum);
    }

    #[inline]
    fn origin(&self, Source { joint, locks_of }: Source) -> Origin<'a> {
        let (Problem { state, joints, .. }, joint) = (self.problem, joint as usize);
        Origin { active: &joints[joint], strain: &state.strains[joint], locks_of }
    }

    /// The body on one side of one of a joint's gauges.
    #[inline]
    fn end(
        &self,
        Origin { active, locks_of, .. }: Origin,
        gauge: &GaugeLayout,
        side: usize,
    ) -> Option<&'a Proxy> {
        let proxy = match (locks_of, side) {
            (Some(_), 0) => None,
            (Some(own), _) => active.proxies[usize::from(own)],
            (None, 0) if gauge.is_weighted => active.carriers[gauge.place],
            (None, _) if gauge.is_weighted => active.proxies[gauge.place],
            (None, _) => active.proxies[side],
        };
        proxy.map(|it| &self.problem.index[it])
    }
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
            let (layout, sources) = (self.layout.clone(), &sources[..L::COUNT]);
            let mut origins = [load.origin(sources[0][0]); WIDTH];
            let origins = &mut origins[..L::COUNT];
            for (place, edge) in layout.edges.iter().enumerate() {
                for (origin, sources) in origins.iter_mut().zip(sources) {
                    *origin = load.origin(sources[place]);
                }
                for gauge in edge.gauges.clone() {
                    self.load_gauge(&layout, gauge, origins, (load, solver.first));
                }
                self.load_rows(&layout, edge, origins);
                self.recall(edge, origins);
            }
            for (brace, own) in self.braces.iter_mut().zip(&layout.braced) {
                for (lane, sources) in sources.iter().enumerate() {
                    let Origin { active, .. } = load.origin(sources[layout.gauges[own.gauge].edge]);
                    brace.mass.set(lane, active.plan.reduced_mass);
                }
            }
            self.clock.time_step = load.problem.state.time_step();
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
        fit(&mut self.cones, layout.cones.len());
        fit(&mut self.probes, if layout.is_driven { layout.bodies.len() } else { 0 });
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
    fn load_body(
        &mut self,
        place: usize,
        proxies: &[Option<&Proxy>],
        (load, first_row): (Load, u32),
    ) {
        let (body, [mut turns, mut roots, mut ratios]) =
            (&mut self.bodies[place], [Packs::default(); 3]);
        for (lane, proxy) in proxies.iter().enumerate() {
            let Some(Proxy { traits, frame, slot, .. }) = proxy else { continue };
            let principal = &traits.inertia.principal;
            let tumbles = traits.gyroscopic && traits.locks.about == [false; 3];
            body.rows[lane] = load.fixed.rows[*slot as usize] - first_row;
            turns[lane] = of_quads(frame.turn.0, principal.axes.0);
            roots[lane] = of_scaled(traits.roots);
            ratios[lane] = of_quads(if tumbles { principal.lopsidedness } else { [0; 4] }, [0; 4]);
        }
        [body.now.turn, body.principal_axes] = quads(&turns);
        (body.roots, body.lopsidedness) = (scaled(&roots), quads(&ratios)[0].0);
    }

    /// Loads a lane of a body that nothing can move, and gives where its centre is taken to be. Unless it turns about a centre
    /// that is near, that is its anchor, and it has no `lever`.
    #[inline(always)]
    fn load_fixed(
        &mut self,
        (place, lane): (usize, usize),
        proxy: Option<&Proxy>,
        lever: &mut Vec3,
        load: Load,
    ) -> Vec3 {
        let motion =
            proxy.filter(|it| it.awake).map(|it| &load.problem.state.awake[it.slot as usize]);
        let (mut velocity, spin) =
            motion.map_or((Vec3::ZERO, Vec3::ZERO), |it| (it.velocity, it.spin));
        let mut centre = proxy.map_or(Vec3::ZERO, |proxy| proxy.frame.centre);
        if spin == Vec3::ZERO || lever.length_bound() > FURTHEST_ORBIT {
            let lever = std::mem::take(lever);
            let lever = proxy.map_or(lever, |proxy| proxy.frame.pose.rotation * lever);
            centre += lever;
            if spin != Vec3::ZERO {
                velocity += spin.cross(lever);
            }
        }
        let (body, bits) =
            (&mut self.bodies[place], SPEED_BITS as i32 - self.clock.scale.as_slice()[lane]);
        body.now.turn.set(lane, proxy.map_or(NO_TURN, |proxy| proxy.frame.turn));
        body.velocity.linear.set(lane, in_steps(velocity, bits));
        body.velocity.angular.set(lane, in_steps(spin, bits));
        centre
    }

    /// It also loads each body that is on no earlier gauge.
    #[inline(always)]
    fn load_gauge(
        &mut self,
        layout: &Layout,
        place: usize,
        origins: &[Origin],
        (load, first_row): (Load, u32),
    ) {
        let own = &layout.gauges[place];
        let mut ends = [[None; WIDTH]; 2];
        for (side, ends) in ends.iter_mut().enumerate() {
            for (end, &origin) in ends.iter_mut().zip(origins) {
                *end = load.end(origin, own, side);
            }
            let body = own.bodies[side];
            if body < layout.dynamic && layout.bodies[body].ends[0] == (place, side) {
                self.load_body(body, &ends[..L::COUNT], (load, first_row));
            }
        }
        let [mut rotations, mut levers, mut places] = [Packs::default(); 3];
        for (lane, &Origin { active, strain, locks_of }) in origins.iter().enumerate() {
            let made;
            let mut plan =
                if locks_of.is_some() { &NO_GAUGE } else { &active.plan.gauges[own.place] };
            let mut centres =
                [0, 1].each(|side| ends[side][lane].map_or(Vec3::ZERO, |it| it.frame.centre));
            if own.bodies[0].max(own.bodies[1]) >= layout.dynamic {
                let mut levers = plan.levers;
                for side in (0..2).filter(|&side| own.bodies[side] >= layout.dynamic) {
                    let (body, proxy) = (own.bodies[side], ends[side][lane]);
                    centres[side] = self.load_fixed((body, lane), proxy, &mut levers[side], load);
                }
                made = GaugePlan::with(plan.rotations, levers, plan.weight);
                plan = &made;
            }
            let apart = if locks_of.is_some() { Vec3::ZERO } else { centres[1] - centres[0] };
            let unit = 32
                - ((apart.length_bound() + plan.size).floor() / MOST_UNITS).leading_zeros() as i32;
            let bits = SPAN_BITS as i32 - unit;
            let [I3([x, y, z]), I3([u, v, w])] =
                if unit == 0 { plan.offsets } else { plan.levers.each(|it| in_steps(it, bits)) };
            let ScaledBits { mantissa, exponent } = active.plan.inverse_mass;
            levers[lane] = Pack([x, y, z, u, v, w, mantissa, exponent]);
            rotations[lane] = of_quads(plan.rotations[0].0, plan.rotations[1].0);
            let (I3([x, y, z]), turns) =
                (in_steps(apart, bits), if own.has_angles { in_turns(strain.twist) } else { 0 });
            let (weight, weight_bits) =
                match own.is_weighted.then(|| ScaledBits::from_fx(plan.weight)) {
                    Some(ScaledBits { mantissa, exponent }) => (mantissa, exponent + 30),
                    None => (0, 0),
                };
            places[lane] = Pack([x, y, z, unit, turns, weight, weight_bits, 0]);
        }
        let (gauge, levers, places) = (&mut self.gauges[place], columns(&levers), columns(&places));
        gauge.levers = [V3::from_columns(&levers, 0), V3::from_columns(&levers, 3)];
        gauge.inverse_mass = Scaled { mantissa: levers[6], exponent: levers[7] };
        (gauge.apart, gauge.unit, gauge.turns) =
            (V3::from_columns(&places, 0), places[3], Q(places[4]));
        (gauge.weight, gauge.weight_bits) = (Q(places[5]), places[6]);
        gauge.tension.pulls = [Scaled::zero(); 2];
        if own.has_angles || own.geometry == Geometry::Slide {
            gauge.rotations = quads(&rotations);
        }
        if let Some(cone) = own.cone {
            let mut openings = Packs::default();
            for (pack, origin) in openings.iter_mut().zip(origins) {
                pack.0[..5].copy_from_slice(&origin.active.plan.cone);
            }
            self.cones[cone].openings.copy_from_slice(&columns(&openings)[..5]);
        }
    }

    /// Until [`Batch::begin`], a row's `scratch` holds the length at which its torque is compared with a force, and a
    /// spring's `drive`, `carry` and `target` hold its stiffness, its damping and its mass.
    #[inline(always)]
    fn load_rows(&mut self, layout: &Layout, edge: &EdgeLayout, origins: &[Origin]) {
        let geometry = edge.shape.geometry;
        let mut radius = Scaled::zero();
        for (lane, origin) in origins.iter().enumerate() {
            radius.set(lane, origin.active.plan.radius);
        }
        let mut packs = Packs::default();
        for (k, place) in edge.rows.clone().enumerate() {
            let (row, own) = (&mut self.rows[place], &layout.rows[place]);
            let is_angle = own.coordinate.is_angle() || geometry == Geometry::Gear;
            row.scratch = if is_angle { radius } else { Scaled::splat(Fx::ONE) };
            (row.impulse, row.lower) = (Scaled::zero(), Scaled::zero());
            let is_a_point = geometry == Geometry::Point && !is_angle && own.law == Law::Lock;
            if is_a_point || geometry == Geometry::Locks || own.law.is_an_aid() {
                continue;
            }
            // A twist is measured from where the tick finds it.
            let is_twist = matches!(geometry, Geometry::Gear | Geometry::Rack)
                || own.coordinate == Coordinate::Twist;
            for (pack, Origin { active, strain, .. }) in packs.iter_mut().zip(origins) {
                let plan = &active.plan.rows[k];
                let from_base = |end: Fx| {
                    ScaledBits::new(end.to_bits().saturating_sub(strain.twist.to_bits()), -32)
                };
                let [lower, upper] = if is_twist { plan.range.each(from_base) } else { plan.ends };
                *pack = of_scaled([lower, upper, plan.max_force, plan.speed]);
            }
            let [lower, upper, most_impulse, speed] = scaled(&packs);
            row.lower = lower;
            let Some(bounds) = own.bounded.map(|place| &mut self.bounds[place]) else { continue };
            (bounds.upper, bounds.most_impulse, bounds.drive) = (upper, most_impulse, speed);
            if own.law == Law::Spring {
                for (pack, origin) in packs.iter_mut().zip(origins) {
                    let plan = &origin.active.plan.rows[k];
                    *pack = of_scaled([plan.stiffness, plan.damping, plan.mass, ScaledBits::ZERO]);
                }
                [bounds.drive, bounds.carry, bounds.target, _] = scaled(&packs);
            }
        }
    }

    /// Gives a joint's rows the forces, and its gauges the pulls, that the last tick ended with.
    #[inline(always)]
    fn recall(&mut self, edge: &EdgeLayout, origins: &[Origin]) {
        if edge.shape.geometry == Geometry::Locks {
            return;
        }
        let is_owner = self.is_owner();
        let (rows, gauges) =
            (&mut self.rows[edge.rows.clone()], &mut self.gauges[edge.gauges.clone()]);
        for (lane, Origin { strain, .. }) in origins.iter().enumerate() {
            // Rigid joints can strain against each other far harder than one across a net's strands could bear.
            let was_rigid = !is_owner && strain.closing.pace().is_none();
            for warm in &strain.impulses {
                let (mantissa, exponent) = (warm.mantissa, warm.exponent.into());
                if let Some((gauge, kind)) = pull_named(warm.row) {
                    let Some(gauge) = gauges.get_mut(gauge) else { continue };
                    gauge.tension.pulls[kind].set(lane, ScaledBits::new(mantissa.into(), exponent));
                    self.is_stiffened.set(lane, true);
                } else if let Some(&place) =
                    edge.named.get(usize::from(warm.row)).filter(|_| !was_rigid)
                    && let Some(row) = rows.get_mut(usize::from(place))
                {
                    row.impulse.set(lane, ScaledBits { mantissa, exponent });
                }
            }
        }
    }
}

/// Whole turns are taken out first, since 1 / 2π has only so many places.
#[inline]
fn in_turns(twist: Fx) -> i32 {
    const TURNS: Fx = fx!(0.15915494309189533577);
    (Fx::from_bits(twist.to_bits() % const { Fx::PI.to_bits() * 2 }) * TURNS).to_bits() as i32
}
