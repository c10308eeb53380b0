//! The scenes, as plain numbers that every engine builds from.

use ninepin_fixed::{Fx, Random};
use std::f64::consts::TAU;

pub type Vector = [f64; 3];

pub enum Form {
    /// By its sides.
    Box(Vector),
    Ball(f64),
    /// The radius, and the two ends of its core.
    Capsule(f64, [Vector; 2]),
    Hull(Vec<Vector>),
    Mesh(Vec<Vector>, Vec<[u32; 3]>),
    /// Boxes, each with its sides, its place, and its angle about z.
    Boxes(Vec<(Vector, Vector, f64)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Still,
    /// Kinematic, at this spin about z.
    Turning(f64),
    /// Dynamic, and never asleep.
    Awake,
    Asleep,
}

/// It starts square to the axes.
pub struct Body {
    pub form: usize,
    pub at: Vector,
    pub kind: Kind,
}

pub struct Joint {
    pub bodies: [usize; 2],
    pub at: Vector,
    pub limit: Limit,
}

#[derive(Clone, Copy)]
pub enum Limit {
    /// A ball joint.
    None,
    /// About y: how far it swings, and how far it twists each way.
    Cone(f64, f64),
    /// A hinge about x, from one angle to another.
    Hinge(f64, f64),
    /// A hinge about x, with a motor at this speed.
    Motor(f64),
    /// A slider along y, with limits of ±½ m and a motor at this speed.
    Slider(f64),
    /// A wheel about x on a spring along y, with a motor at this speed.
    Wheel(f64),
    /// A spring of 1 m, from that far above the joint's place.
    Spring,
    /// A wheel whose travel has limits, as its swing about y has too.
    SixWay(f64),
}

#[derive(Default)]
pub struct Scene {
    pub forms: Vec<Form>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    /// Whether its bodies ought to stay where they start.
    pub stands: bool,
    /// A body that ends under this height has been lost.
    pub floor: f64,
    /// In kg/m³, where motors and springs make it matter.
    pub density: Option<f64>,
}

pub const PILES_APART: f64 = 4.0;

/// Each scene's short name and its description.
pub const MAIN: [(&str, &str); 7] = [
    ("pyramid", "A base-100 pyramid, 5,050 cubes"),
    ("pyramids196", "196 base-10 pyramids"),
    ("joints", "A 100 × 100 grid of ball joints"),
    ("hulls", "5,000 32-point hulls in a pile"),
    ("drum", "2,000 cubes in a turning drum"),
    ("figures", "100 14-body figures on a mesh"),
    ("props100000", "100 awake among 100,000 asleep"),
];

pub fn named(name: &str) -> Scene {
    let count = |prefix| name.strip_prefix(prefix).and_then(|count| count.parse().ok());
    match name {
        "pyramid" => pyramids(100, 1),
        "joints" => joint_grid(),
        "hulls" => hulls(),
        "drum" => drum(),
        "figures" => figures(),
        _ => (count("pyramids").map(|count| pyramids(10, count)))
            .or(count("props").map(props))
            .or_else(|| crate::mechanisms::named(name))
            .expect("scenes are named by this program"),
    }
}

impl Scene {
    pub fn on_ground() -> Scene {
        let mut scene = Scene { floor: -1.0, ..Scene::default() };
        let ground = scene.form(Form::Box([1000.0, 2.0, 1000.0]));
        scene.add(ground, [0.0, -1.0, 0.0], Kind::Still);
        scene
    }

    pub fn form(&mut self, form: Form) -> usize {
        self.forms.push(form);
        self.forms.len() - 1
    }

    pub fn add(&mut self, form: usize, at: Vector, kind: Kind) -> usize {
        self.bodies.push(Body { form, at, kind });
        self.bodies.len() - 1
    }
}

/// Pyramids of crates, in a square with aisles between them.
pub fn piles(base: u32, count: u32) -> Scene {
    let (mut scene, side) = (Scene::on_ground(), 0.5);
    let (cube, across) = (scene.form(Form::Box([side; 3])), (count - 1).isqrt() + 1);
    for k in 0..count {
        let [x, z] = [k % across, k / across].map(|it| f64::from(it) * PILES_APART);
        for (row, place) in (0..base).flat_map(|row| (0..base - row).map(move |it| (row, it))) {
            let (row, place) = (f64::from(row), f64::from(place));
            scene.add(cube, [x + (place + row / 2.0) * side, (row + 0.5) * side, z], Kind::Awake);
        }
    }
    scene
}

fn between(random: &mut Random, low: f64, high: f64) -> f64 {
    low + (high - low) * random.between(Fx::ZERO, Fx::ONE).to_f64()
}

fn pyramids(base: u32, count: u32) -> Scene {
    let mut scene = Scene { stands: true, ..Scene::on_ground() };
    let cube = scene.form(Form::Box([1.0; 3]));
    for k in 0..count {
        let (x, z) = (f64::from(k % 14) * 12.0 - 50.0, f64::from(k / 14) * 4.0);
        for (row, place) in (0..base).flat_map(|row| (0..base - row).map(move |it| (row, it))) {
            let (row, place) = (f64::from(row), f64::from(place));
            scene.add(cube, [x + place + row / 2.0, row + 0.5, z], Kind::Awake);
        }
    }
    scene
}

/// A level sheet of balls, each joined to those beside it, that swings down from one fixed edge.
fn joint_grid() -> Scene {
    let mut scene = Scene { floor: -200.0, ..Scene::default() };
    let ball = scene.form(Form::Ball(0.4));
    for (row, column) in (0..100).flat_map(|row| (0..100).map(move |column| (row, column))) {
        let (x, z) = (f64::from(column), f64::from(row));
        let own = scene.add(ball, [x, 0.0, z], if row == 0 { Kind::Still } else { Kind::Awake });
        let mut join =
            |other, at| scene.joints.push(Joint { bodies: [other, own], at, limit: Limit::None });
        if row > 0 {
            join(own - 100, [x, 0.0, z - 0.5]);
        }
        if row > 0 && column > 0 {
            join(own - 1, [x - 0.5, 0.0, z]);
        }
    }
    scene
}

/// Rocks about a metre across, in 20 layers of 250 over a walled pit.
fn hulls() -> Scene {
    let (mut scene, mut random) = (Scene::on_ground(), Random::new(1));
    for (sides, across) in [([1.0, 40.0, 28.0], [13.5, 0.0]), ([28.0, 40.0, 1.0], [0.0, 13.5])] {
        let wall = scene.form(Form::Box(sides));
        for sign in [-1.0, 1.0] {
            scene.add(wall, [sign * across[0], 20.0, sign * across[1]], Kind::Still);
        }
    }
    let rocks = [(); 10].map(|()| {
        let radii = [(); 3].map(|()| between(&mut random, 0.4, 0.6));
        let point = |k: u32| {
            let (y, angle) = (
                (f64::from(k) + 0.5) / 16.0 - 1.0,
                f64::from(k) * 2.4 + between(&mut random, 0.0, 0.3),
            );
            let ring = (1.0 - y * y).sqrt();
            [radii[0] * ring * angle.cos(), radii[1] * y, radii[2] * ring * angle.sin()]
        };
        scene.form(Form::Hull((0..32).map(point).collect()))
    });
    for k in 0..5000 {
        let mut across =
            |place: u32| (f64::from(place) - 7.5) * 1.5 + between(&mut random, -0.1, 0.1);
        let at = [across(k % 250 % 16), f64::from(k / 250) * 1.3 + 1.0, across(k % 250 / 16)];
        scene.add(rocks[random.below(10) as usize], at, Kind::Awake);
    }
    scene
}

/// A closed drum of 24 staves, 20 m across, with four paddles, that turns once in 12 s.
fn drum() -> Scene {
    let mut scene = Scene { floor: -11.0, ..Scene::default() };
    let spoke = |sides, radius: f64, angle: f64| {
        (sides, [radius * angle.cos(), radius * angle.sin(), 0.0], angle)
    };
    let staves = (0..24).map(|k| spoke([1.0, 2.9, 10.0], 10.5, f64::from(k) * TAU / 24.0));
    let paddles = (0..4).map(|k| spoke([2.0, 0.5, 10.0], 9.0, f64::from(k) * TAU / 4.0));
    let ends = [-5.5, 5.5].map(|z| ([22.0, 22.0, 1.0], [0.0, 0.0, z], 0.0));
    let drum = scene.form(Form::Boxes(staves.chain(paddles).chain(ends).collect()));
    scene.add(drum, [0.0; 3], Kind::Turning(TAU / 12.0));
    let cube = scene.form(Form::Box([0.5; 3]));
    for k in 0..2000 {
        let [x, y, z] = [k % 16, k / 160, k / 16 % 10].map(f64::from);
        scene.add(cube, [(x - 7.5) * 0.65, y * 0.65 - 6.0, (z - 4.5) * 0.8], Kind::Awake);
    }
    scene
}

/// Figures of 14 capsules that collapse on rolling ground.
fn figures() -> Scene {
    let mut scene = Scene { floor: -2.0, ..Scene::default() };
    let node = |k: u32| {
        let [x, z] = [k % 61, k / 61].map(|place| f64::from(place) - 30.0);
        [x, 0.6 * (x * 0.5).sin() * (z * 0.4).cos(), z]
    };
    let cells = (0..61 * 60).filter(|k| k % 61 < 60);
    let triangles = cells.flat_map(|k| [[k, k + 61, k + 1], [k + 1, k + 61, k + 62]]);
    let ground = scene.form(Form::Mesh((0..61 * 61).map(node).collect(), triangles.collect()));
    scene.add(ground, [0.0; 3], Kind::Still);

    // Each bone's radius, its middle, half its core, and its parent with their joint's place and limit.
    let (spine, upright) = (Limit::Cone(0.35, 0.3), |half: f64| [0.0, half, 0.0]);
    let mut bones = vec![
        (0.1, [0.0, 0.98, 0.0], [0.07, 0.0, 0.0], None),
        (0.09, [0.0, 1.18, 0.0], [0.05, 0.0, 0.0], Some((0, [0.0, 1.08, 0.0], spine))),
        (0.11, [0.0, 1.39, 0.0], [0.06, 0.0, 0.0], Some((1, [0.0, 1.28, 0.0], spine))),
        (0.1, [0.0, 1.66, 0.0], upright(0.03), Some((2, [0.0, 1.52, 0.0], Limit::Cone(0.6, 0.7)))),
    ];
    for side in [-1.0, 1.0] {
        let (first, arm, leg) = (bones.len(), |y| [side * 0.24, y, 0.0], |y| [side * 0.1, y, 0.0]);
        bones.extend([
            (0.045, arm(1.3), upright(0.1), Some((2, arm(1.45), Limit::Cone(1.4, 0.5)))),
            (0.04, arm(0.99), upright(0.11), Some((first, arm(1.15), Limit::Hinge(-2.2, 0.0)))),
            (0.07, leg(0.69), upright(0.12), Some((0, leg(0.9), Limit::Cone(0.9, 0.3)))),
            (0.055, leg(0.29), upright(0.14), Some((first + 2, leg(0.49), Limit::Hinge(0.0, 2.2)))),
            (
                0.04,
                [side * 0.1, 0.04, 0.06],
                [0.0, 0.0, 0.07],
                Some((first + 3, leg(0.09), Limit::Hinge(-0.5, 0.5))),
            ),
        ]);
    }
    let forms = Vec::from_iter(bones.iter().map(|&(radius, _, half, _)| {
        scene.form(Form::Capsule(radius, [half.map(|c: f64| -c), half]))
    }));
    for k in 0..100 {
        let (first, [x, z]) =
            (scene.bodies.len(), [k % 10, k / 10].map(|it| f64::from(it) * 4.7 - 21.0));
        let placed = |at: Vector| [at[0] + x, at[1] + 1.5 + f64::from(k % 7) * 0.5, at[2] + z];
        for (&form, &(_, middle, _, joint)) in forms.iter().zip(&bones) {
            let own = scene.add(form, placed(middle), Kind::Awake);
            let joint = joint.map(|(parent, at, limit)| Joint {
                bodies: [first + parent, own],
                at: placed(at),
                limit,
            });
            scene.joints.extend(joint);
        }
    }
    scene
}

/// 100 awake cubes on the ground, scattered in id and in place among so many that sleep.
fn props(asleep: u32) -> Scene {
    let mut scene = Scene { stands: true, ..Scene::on_ground() };
    let cube = scene.form(Form::Box([1.0; 3]));
    for k in 0..100_100 {
        let (is_awake, [x, z]) =
            (k % 1001 == 500, [k % 317, k / 317].map(|it| f64::from(it) * 2.0 - 316.0));
        if is_awake || k - k / 1001 <= asleep && asleep > 0 {
            scene.add(cube, [x, 0.5, z], if is_awake { Kind::Awake } else { Kind::Asleep });
        }
    }
    scene
}
