//! The particles and links of ropes, cloths and solids.

use super::SoftDef;
use super::fabric::{Cell, Fabric, Kind, Link, Role, as_number, six_volumes};
use crate::{Error, Layers, limits};
use ninepin_fixed::sort::sort_by_rank;
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// The five tetrahedra of a cube, by its corners, whose bits are x, y and z. Its neighbours take the mirror image.
const FIFTHS: [[usize; 4]; 5] =
    [[0, 1, 2, 4], [3, 2, 1, 7], [5, 4, 7, 1], [6, 7, 4, 2], [1, 2, 4, 7]];

/// How many particles a lattice of so many cells has along each axis.
fn nodes<const N: usize>(cells: [u32; N]) -> Result<[usize; N], Error> {
    let count = cells
        .iter()
        .fold(1_u64, |all, &it| all.saturating_mul(u64::from(it) + 1) * u64::from(it > 0));
    limits::PARTICLES.check(as_number(count.min(1 << 30) as usize))?;
    Ok(cells.map(|it| it as usize + 1))
}

/// Where a node is along a side that lies about the origin.
fn along(side: Fx, node: usize, cells: u32) -> Fx {
    side * node as i32 / cells as i32 - side / 2
}

impl SoftDef {
    fn new(kind: Kind, points: Vec<Vec3>, measure: Fx, density: Fx) -> SoftDef {
        let fabric = Fabric {
            kind,
            links: Vec::new(),
            cells: Vec::new(),
            faces: Vec::new(),
            holds: Vec::new(),
            measure,
            spacing: Fx::ZERO,
            mass: (measure * density).max(fx!(0.001)),
            radius: fx!(0.02),
            stiffness: None,
            bend_stiffness: None,
            strength: None,
            friction: fx!(0.5),
            drag: if kind == Kind::Solid { Fx::ZERO } else { fx!(0.5) },
            substeps: if kind == Kind::Rope { 16 } else { 8 },
            layers: Layers::ALL,
            realm: 0,
        };
        SoftDef { fabric, points, pose: Pose::IDENTITY, velocity: Vec3::ZERO, holds: Vec::new() }
    }

    fn link(&mut self, a: usize, b: usize, role: Role) {
        let length = (self.points[a] - self.points[b]).length();
        self.fabric.links.push(Link { ends: [a.min(b) as u16, a.max(b) as u16], length, role });
    }

    fn checked(mut self) -> Result<SoftDef, Error> {
        let lengths =
            self.fabric.links.iter().filter(|it| it.role == Role::Stretch).map(|it| it.length);
        let (sum, count) =
            lengths.fold((Fx::ZERO, 0), |(sum, count), length| (sum + length, count + 1));
        self.fabric.spacing = sum / count.max(1);
        self.fabric.check(self.points.len()).map(|()| self)
    }

    /// A rope of some segments, with particle 0 at `from`. If its `length` is more than the way to `to`, it starts
    /// with the slack hanging in a V.
    pub fn rope(from: Vec3, to: Vec3, length: Fx, segments: u32) -> Result<SoftDef, Error> {
        let ([count], span) =
            (nodes([segments])?, limits::check_place(to)? - limits::check_place(from)?);
        let length = limits::SIZE.check(length.max(span.length()))?;
        let aside = |way: Vec3| span.cross(way.cross(span.normalized()?)).normalized();
        let down = aside(-Vec3::Y).or(aside(Vec3::X)).unwrap_or(-Vec3::Y);
        let sag =
            down * (length.wide_mul(length) - span.wide_dot(span)).max(Default::default()).sqrt();
        let point = |k: usize| {
            from + (span * k as i32 + sag * k.min(count - 1 - k) as i32) / segments as i32
        };
        let mut rope = SoftDef::new(Kind::Rope, (0..count).map(point).collect(), length, fx!(0.3));
        for (role, skip) in [(Role::Stretch, 1), (Role::Bend, 2)] {
            let length = length * skip / segments as i32;
            let links = (skip as u16..count as u16).map(|end| Link {
                ends: [end - skip as u16, end],
                length,
                role,
            });
            rope.fabric.links.extend(links);
        }
        rope.checked()
    }

    /// A cloth about the origin, in the plane of x and y. Its particles go in rows along +x, from the top row down.
    pub fn cloth([width, height]: [Fx; 2], cells: [u32; 2]) -> Result<SoftDef, Error> {
        let ([across, down], area) =
            (nodes(cells)?, limits::SIZE.check(width)? * limits::SIZE.check(height)?);
        let point = |k: usize| {
            Vec3::new(
                along(width, k % across, cells[0]),
                -along(height, k / across, cells[1]),
                Fx::ZERO,
            )
        };
        let mut cloth =
            SoftDef::new(Kind::Cloth, (0..across * down).map(point).collect(), area, fx!(0.2));
        for k in 0..across * down {
            let (x, y) = (k % across, k / across);
            for (role, skip) in [(Role::Stretch, 1), (Role::Bend, 2)] {
                let others = [
                    (x + skip < across).then_some(k + skip),
                    (y + skip < down).then_some(k + skip * across),
                ];
                others.into_iter().flatten().for_each(|other| cloth.link(k, other, role));
            }
            if x + 1 < across && y + 1 < down {
                let mut ring = [k, k + across, k + across + 1, k + 1];
                ring.rotate_left((x + y) % 2);
                cloth.link(ring[0], ring[2], Role::Shear);
                let [a, b, c, d] = ring.map(|it| it as u16);
                cloth.fabric.faces.extend([[a, b, c], [a, c, d]]);
            }
        }
        cloth.checked()
    }

    /// A soft box about the origin. Its particles go along +x, then +y, then +z.
    pub fn cuboid(size: Vec3, cells: [u32; 3]) -> Result<SoftDef, Error> {
        size.to_array().into_iter().try_for_each(|side| limits::SIZE.check(side).map(drop))?;
        SoftDef::lattice(cells, |at| Vec3::new(at.x * size.x, at.y * size.y, at.z * size.z) / 2)
    }

    /// A soft ball: a cube with so many cells to a side, made round.
    pub fn sphere(radius: Fx, cells: u32) -> Result<SoftDef, Error> {
        limits::SIZE.check(radius * 2)?;
        SoftDef::lattice([cells; 3], |at| {
            at.normalized().unwrap_or_default() * at.largest_component() * radius
        })
    }

    /// `place` takes each node from a cube that runs from -1 to 1.
    fn lattice(cells: [u32; 3], place: impl Fn(Vec3) -> Vec3) -> Result<SoftDef, Error> {
        let [wide, high, deep] = nodes(cells)?;
        let node = |k: usize| [k % wide, k / wide % high, k / wide / high];
        let point =
            |k| place([0, 1, 2].map(|axis| along(fx!(2), node(k)[axis], cells[axis])).into());
        let points = Vec::from_iter((0..wide * high * deep).map(point));
        let cubes =
            (0..points.len()).filter(|&k| (0..3).all(|axis| node(k)[axis] < cells[axis] as usize));
        let fifths = cubes.flat_map(|k| {
            let mirror = node(k).iter().sum::<usize>() % 2;
            FIFTHS.map(|corners| {
                corners.map(|bits| {
                    (k + ((bits ^ mirror) & 1) + (bits >> 1 & 1) * wide + (bits >> 2) * wide * high)
                        as u16
                })
            })
        });
        SoftDef::solid(&points, &Vec::from_iter(fifths))
    }

    /// A soft solid of your own tetrahedra, each given by four of its points. Each keeps its edges and its volume.
    pub fn solid(points: &[Vec3], tetrahedra: &[[u16; 4]]) -> Result<SoftDef, Error> {
        limits::PARTICLES.check(as_number(points.len()))?;
        limits::LINKS.check(as_number(tetrahedra.len()))?;
        points
            .iter()
            .try_for_each(|at| limits::SIZE.check(at.largest_component().max(Fx::ONE)).map(drop))?;
        if let Some(index) =
            tetrahedra.iter().flatten().map(|&it| usize::from(it)).find(|&it| it >= points.len())
        {
            return Err(Error::NoSuchParticle { index, count: points.len() });
        }
        let (mut cells, mut edges, mut faces, mut volume) =
            (Vec::new(), Vec::new(), Vec::new(), Fx::ZERO);
        for &(mut corners) in tetrahedra {
            let places = |corners: [u16; 4]| corners.map(|k| points[usize::from(k)]);
            if six_volumes(places(corners)) < Fx::ZERO {
                corners.swap(2, 3);
            }
            let (at, [a, b, c, d]) = (places(corners), corners);
            let size = limits::LINK
                .check(at.iter().fold(Fx::ZERO, |sum, &it| sum + (it - at[0]).length()) / 3)?;
            cells.push(Cell {
                corners,
                size,
                fullness: six_volumes(at.map(|it| (it - at[0]) / size)),
            });
            volume += six_volumes(at);
            edges.extend(
                [[a, b], [a, c], [a, d], [b, c], [b, d], [c, d]].map(|[p, q]| [p.min(q), p.max(q)]),
            );
            faces.extend([[a, c, b], [a, b, d], [a, d, c], [b, c, d]]);
        }
        let mut solid = SoftDef::new(Kind::Solid, points.into(), volume / 6, fx!(100));
        sort_by_rank(&mut edges, |edge| edge.map(u64::from));
        edges.dedup();
        edges.into_iter().for_each(|[a, b]| solid.link(a.into(), b.into(), Role::Stretch));
        // A face that two tetrahedra share is inside.
        let key = |&(mut face): &[u16; 3]| {
            sort_by_rank(&mut face, |&corner| [corner.into(), 0]);
            face
        };
        sort_by_rank(&mut faces, |face| {
            [key(face).into_iter().fold(0, |rank, it| rank << 16 | u64::from(it)), 0]
        });
        let lone = faces.chunk_by(|a, b| key(a) == key(b)).filter(|alike| alike.len() == 1);
        (solid.fabric.cells, solid.fabric.faces) = (cells, lone.map(|alike| alike[0]).collect());
        solid.checked()
    }
}
