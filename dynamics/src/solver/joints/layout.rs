//! The bodies, gauges and rows of a block, without their numbers. Blocks with one layout share a batch.

use super::pattern::{Clique, Linear, Pattern, Term};
use super::plan::{Coordinate, Geometry, Law, Shape};
use std::ops::Range;
use std::sync::OnceLock;

/// In place of a body that nothing can move.
pub const FIXED: u32 = u32::MAX;
/// No block with fewer loops than this comes near to being a net.
const LOOPS_IN_A_MESH: usize = 16;

/// A body with more joints than this is a hub. All its rows would be coupled, at a cost of the cube of their number. So in
/// the matrix it is cut into equal pieces with two joints each, and those are welded in a binary tree.
const MOST_JOINTS: usize = 8;

/// How far an edge's locks and limits give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Softness {
    /// It is in the tree, whose rows cannot contradict each other. It gives only as far as rounding needs.
    Rigid,
    /// It closes a loop, so it may be redundant or contradictory. It is a stiff spring on its island's mass.
    Loop,
    /// It is in an outer layer of a net, so it is solved by iteration. It is a spring on its own two bodies.
    Outer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub shape: Shape,
    pub softness: Softness,
    /// Its two bodies, and then a coupling's two carriers.
    pub ends: [u32; 4],
}

impl Edge {
    /// Whether it can repeat or contradict other rows even where it closes no loop of bodies.
    pub fn is_always_soft(&self) -> bool {
        self.shape.geometry >= Geometry::Locks
    }

    pub fn is_locks(&self) -> bool {
        self.shape.geometry == Geometry::Locks
    }

    pub fn stiffen(&mut self) {
        self.softness = if self.is_always_soft() { Softness::Loop } else { Softness::Rigid };
    }
}

#[derive(Debug, Default)]
pub struct BodyLayout {
    pub is_dynamic: bool,
    /// The gauges that end on it, each with its side.
    pub ends: Vec<(usize, usize)>,
    /// The terms that act on it, each with its row. A dynamic body's last is its support's.
    pub terms: Vec<(u32, Term)>,
    /// Into how many a hub is cut. Any other body is one.
    pub pieces: u32,
}

impl BodyLayout {
    fn joints_a_piece(&self) -> usize {
        if self.ends.len() > MOST_JOINTS { 2 } else { MOST_JOINTS }
    }
}

#[derive(Debug)]
pub struct GaugeLayout {
    pub edge: usize,
    /// Which of its joint's gauges it is.
    pub place: usize,
    pub bodies: [usize; 2],
    /// That of the gauge alone, which is never a coupling's.
    pub geometry: Geometry,
    pub is_weighted: bool,
    pub has_angles: bool,
    /// Whether its angular rows are about the first frame's axes, and have no coordinates.
    pub is_a_braked_ball: bool,
    /// Its place among the block's cones, if it has one.
    pub cone: Option<usize>,
    pub parts: Range<usize>,
}

impl GaugeLayout {
    /// How many kinds of impulse it has: the linear, and with angles the angular too.
    #[inline(always)]
    pub fn kinds(&self) -> usize {
        1 + usize::from(self.has_angles)
    }
}

/// A distance joint that has a brace, and the first of that's three rows and three bounds.
#[derive(Debug)]
pub struct BraceLayout {
    pub gauge: usize,
    pub rows: usize,
    pub bounds: usize,
}

/// One gauge's share of a row. Only a coupling's row has two.
#[derive(Clone, Copy, Debug)]
pub struct PartLayout {
    pub gauge: usize,
    pub row: usize,
    pub coordinate: Coordinate,
    pub linear: Linear,
    pub is_a_lock: bool,
}

#[derive(Clone, Debug)]
pub struct RowLayout {
    pub coordinate: Coordinate,
    pub law: Law,
    pub softness: Softness,
    /// Whether its coordinate is a position. A body's locks hold only its velocity.
    pub has_position: bool,
    pub has_limits: bool,
    /// Whether it is a spring, or has a motor.
    pub has_drive: bool,
    /// log₂ of the most pieces that any of its bodies is cut into. The welds between those must be stiffer than it is.
    pub hub_bits: i32,
    pub parts: smallvec::SmallVec<[usize; 2]>,
    /// Its place among the rows that are not locks, whose impulses have bounds.
    pub bounded: Option<usize>,
}

/// How many names a joint's own rows can have.
const NAMES: usize = 4 * Coordinate::OF_JOINTS.len();

impl RowLayout {
    /// What its impulse is kept under from tick to tick.
    pub fn name(&self) -> u8 {
        self.coordinate as u8 * 4 + self.law as u8
    }
}

#[derive(Debug)]
pub struct EdgeLayout {
    pub shape: Shape,
    pub gauges: Range<usize>,
    /// Those of its shape, and then any aids.
    pub rows: Range<usize>,
    /// For each [name](RowLayout::name), which of those has it. If none does, it is past them all.
    pub named: [u8; NAMES],
}

#[derive(Debug, Default)]
pub struct Layout {
    /// It tells layouts apart, and changes no result.
    pub serial: u64,
    pub edges: Vec<EdgeLayout>,
    /// The dynamic ones, and then one for each fixed end of a gauge.
    pub bodies: Vec<BodyLayout>,
    pub dynamic: usize,
    pub gauges: Vec<GaugeLayout>,
    pub parts: Vec<PartLayout>,
    pub rows: Vec<RowLayout>,
    /// The rows that are not locks.
    pub bounded: Vec<usize>,
    pub braced: Vec<BraceLayout>,
    /// For each cone, the rows of its wall and its rim.
    pub cones: Vec<[usize; 2]>,
    /// After the joints' rows comes a support for each dynamic body, and then the welds between hubs' pieces. So do their
    /// terms, of which the welds' come in opposed pairs.
    pub unknowns: usize,
    pub support_terms: usize,
    pub weld_terms: Range<usize>,
    /// See [`Layout::pattern`].
    patterns: [OnceLock<Pattern>; 4],
    pub is_driven: bool,
    /// Whether it has a cone and nothing drives it, as a ragdoll. Its limits and contacts keep changing, so it lets
    /// small changes wait for the next substep.
    pub is_limp: bool,
    /// Whether it has so many loops that it may lately have been a net.
    pub is_meshed: bool,
    /// Whether all of its rows are springs.
    pub is_sprung: bool,
    /// log₂ of the most terms on one body, rounded up.
    pub crowding: i32,
}

impl Layout {
    /// If it `may_refuse`, it gives `None` for a block whose factor would fill in.
    pub fn new(edges: &[Edge], serial: u64, may_refuse: bool) -> Option<Layout> {
        let mut layout = Layout { serial, ..Layout::default() };
        let ends = || edges.iter().flat_map(|edge| edge.ends).filter(|&end| end != FIXED);
        let mut degrees = vec![0; ends().max().map_or(0, |last| last as usize + 1)];
        ends().for_each(|end| degrees[end as usize] += 1);
        layout.bodies.resize_with(degrees.len(), || BodyLayout {
            is_dynamic: true,
            ..BodyLayout::default()
        });
        for edge in edges {
            let is_shared =
                |&end: &u32| degrees.get(end as usize).is_some_and(|&degree| degree > 1);
            layout.add(
                edge,
                edge.shape.geometry == Geometry::Distance && edge.ends.iter().any(is_shared),
            );
        }
        let most = layout.bodies.iter().map(|body| body.terms.len() + 1).max().unwrap_or(0);
        layout.crowding = most.next_power_of_two().ilog2() as i32;
        layout.is_driven = edges.iter().any(|edge| edge.shape.is_driven());
        layout.is_limp = !layout.is_driven && !layout.cones.is_empty();
        layout.is_sprung = layout.rows.iter().all(|row| row.law == Law::Spring);
        let loops = edges.iter().filter(|it| it.softness == Softness::Loop && !it.is_always_soft());
        layout.is_meshed = loops.count() >= LOOPS_IN_A_MESH;
        let mut welds = 0;
        for body in &mut layout.bodies[..degrees.len()] {
            body.pieces = body.ends.len().div_ceil(body.joints_a_piece()) as u32;
            welds += 6 * (body.pieces as usize - 1);
            for &(row, _) in &body.terms {
                let bits = &mut layout.rows[row as usize].hub_bits;
                *bits = (*bits).max(body.pieces.ilog2() as i32);
            }
        }
        (layout.dynamic, layout.support_terms) = (degrees.len(), 2 * layout.parts.len());
        for (place, body) in layout.bodies[..degrees.len()].iter_mut().enumerate() {
            let term = Term { place: (layout.support_terms + place) as u32, linear: Linear::All };
            body.terms.push(((layout.rows.len() + place) as u32, term));
        }
        let first = layout.support_terms + layout.dynamic;
        (layout.unknowns, layout.weld_terms) =
            (layout.rows.len() + layout.dynamic + welds, first..first + 2 * welds);
        layout.patterns[0] = layout.find_pattern([false; 2], may_refuse)?.into();
        Some(layout)
    }

    fn add(&mut self, edge: &Edge, is_braced: bool) {
        let Edge { shape, softness, ends: [a, b, carrier_a, carrier_b] } = *edge;
        let (first_gauge, first_row) = (self.gauges.len(), self.rows.len());
        let braces =
            [Coordinate::WorldX, Coordinate::WorldY, Coordinate::WorldZ].map(|it| (it, Law::Brace));
        let has_cone = shape.rows().any(|it| it.0 == Coordinate::Cone);
        let damper = has_cone.then_some((Coordinate::Rim, Law::Damper));
        for (coordinate, law) in
            shape.rows().chain(damper).chain(braces.into_iter().filter(|_| is_braced))
        {
            let bounded = (law != Law::Lock).then_some(self.bounded.len());
            self.bounded.extend(bounded.map(|_| self.rows.len()));
            let is_in = |mask: u8| law == Law::Range && mask >> coordinate as u8 & 1 == 1;
            let has_position = shape.geometry != Geometry::Locks
                && !(coordinate.is_angle() && shape.is_a_braked_ball());
            self.rows.push(RowLayout {
                coordinate,
                law,
                softness,
                has_position,
                has_limits: is_in(shape.limits),
                has_drive: is_in(shape.motors) || law == Law::Spring,
                hub_bits: 0,
                parts: Default::default(),
                bounded,
            });
        }
        let (twist, offset) = ((Geometry::Point, Some(Coordinate::Twist)), (Geometry::Slide, None));
        let mounts = [[carrier_a, a], [carrier_b, b]];
        let gauges = match shape.geometry {
            Geometry::Gear => vec![(mounts[0], twist), (mounts[1], twist)],
            Geometry::Rack => vec![(mounts[0], twist), (mounts[1], offset)],
            Geometry::Pulley => mounts.map(|ends| (ends, (Geometry::Distance, None))).to_vec(),
            geometry => vec![([a, b], (geometry, None))],
        };
        for (place, (ends, (geometry, measured))) in gauges.into_iter().enumerate() {
            let (gauge, first_part) = (self.gauges.len(), self.parts.len());
            let bodies = [0, 1].map(|side| {
                let body =
                    if ends[side] == FIXED { self.bodies.len() } else { ends[side] as usize };
                self.bodies.extend((ends[side] == FIXED).then(BodyLayout::default));
                self.bodies[body].ends.push((gauge, side));
                body
            });
            for row in first_row..self.rows.len() {
                let (part, coordinate) =
                    (self.parts.len(), measured.unwrap_or(self.rows[row].coordinate));
                self.rows[row].parts.push(part);
                let linear = match (geometry, coordinate as u8) {
                    _ if coordinate.is_angle() => Linear::None,
                    (Geometry::Point | Geometry::Locks, axis) => Linear::Along(axis),
                    (_, ..3) => Linear::All,
                    (_, world) => Linear::Along(world - Coordinate::WorldX as u8),
                };
                let is_a_lock = self.rows[row].law == Law::Lock;
                self.parts.push(PartLayout { gauge, row, coordinate, linear, is_a_lock });
                for (side, body) in bodies.into_iter().enumerate().filter(|it| ends[it.0] != FIXED)
                {
                    let term = Term { place: (2 * part + side) as u32, linear };
                    self.bodies[body].terms.push((row as u32, term));
                }
            }
            let coordinates = || self.parts[first_part..].iter().map(|part| part.coordinate);
            let row_of = |wanted| {
                Some(self.parts[first_part..].iter().find(|it| it.coordinate == wanted)?.row)
            };
            let cone = row_of(Coordinate::Cone).zip(row_of(Coordinate::Rim));
            self.cones.extend(cone.map(<[usize; 2]>::from));
            self.gauges.push(GaugeLayout {
                edge: self.edges.len(),
                place,
                bodies,
                geometry,
                is_weighted: shape.is_coupling(),
                has_angles: geometry != Geometry::Locks && coordinates().any(Coordinate::is_angle),
                is_a_braked_ball: shape.is_a_braked_ball(),
                cone: cone.map(|_| self.cones.len() - 1),
                parts: first_part..self.parts.len(),
            });
        }
        self.braced.extend(is_braced.then(|| BraceLayout {
            gauge: first_gauge,
            rows: self.rows.len() - braces.len(),
            bounds: self.bounded.len() - braces.len(),
        }));
        let mut named = [u8::MAX; NAMES];
        for (row, place) in
            self.rows[first_row..].iter().zip(0..).filter(|it| !it.0.law.is_an_aid())
        {
            named[usize::from(row.name())] = place;
        }
        self.edges.push(EdgeLayout {
            shape,
            named,
            gauges: first_gauge..self.gauges.len(),
            rows: first_row..self.rows.len(),
        });
    }

    /// The terms on a dynamic body, each with its row.
    #[inline(always)]
    pub fn terms_on(&self, body: usize, has_support: bool) -> impl Iterator<Item = (u32, Term)> {
        let terms = &self.bodies[body].terms;
        terms[..terms.len() - usize::from(!has_support)].iter().copied()
    }

    /// The pattern with or without the supports' rows, and those of the cones' rims. All four give the same bits while those are idle.
    pub fn pattern(&self, aids: [bool; 2]) -> &Pattern {
        let own = &self.patterns[usize::from(aids[0]) + 2 * usize::from(aids[1])];
        own.get_or_init(|| self.find_pattern(aids, false).unwrap_or_default())
    }

    /// Two rows are coupled where they act on one body, or on one piece of a hub.
    fn find_pattern(
        &self,
        [has_supports, has_rims]: [bool; 2],
        may_refuse: bool,
    ) -> Option<Pattern> {
        let mut groups = Vec::from_iter(self.edges.iter().map(|edge| edge.rows.clone()));
        let supports = self.rows.len()..self.rows.len() + self.dynamic;
        let (mut cliques, mut rows, mut terms) =
            (Vec::<Clique>::new(), supports.end, self.weld_terms.start);
        for body in &self.bodies[..self.dynamic] {
            let (first, mut own) = (cliques.len(), body.terms.iter().copied());
            for ends in body.ends.chunks(body.joints_a_piece()) {
                let count = ends.iter().map(|&(gauge, _)| self.gauges[gauge].parts.len()).sum();
                cliques.push(own.by_ref().take(count).collect());
            }
            cliques[first].extend(own.filter(|_| has_supports));
            for piece in first + 1..cliques.len() {
                groups.push(rows..rows + 6);
                for (axis, side) in (0..6).flat_map(|axis| [(axis, 0), (axis, 1)]) {
                    let linear = if axis < 3 { Linear::Along(axis as u8) } else { Linear::None };
                    let term = Term { place: (terms + 2 * axis + side) as u32, linear };
                    cliques[if side == 0 { piece } else { first + (piece - first - 1) / 2 }]
                        .push(((rows + axis) as u32, term));
                }
                (rows, terms) = (rows + 6, terms + 12);
            }
        }
        let rims = Vec::from_iter(self.cones.iter().map(|&[_, rim]| rim).filter(|_| !has_rims));
        Pattern::new(self.unknowns, (&groups, &cliques), &rims, may_refuse)
    }
}
