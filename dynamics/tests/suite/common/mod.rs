//! Scenes and measures that the tests share.
#![allow(dead_code, unused_imports)]

pub use ninepin_collide::{Ray, Shape};
pub use ninepin_dynamics::*;
pub use ninepin_fixed::{
    Fx, Mat3, Pose, Quat, Random, Simd, TickRate, Vec3, Wide, WideVec3, fx, saturations, vec3,
};

pub const G: f64 = 9.81;

pub fn n(value: f64) -> Fx {
    Fx::from_f64(value).unwrap()
}

pub fn v(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(n(x), n(y), n(z))
}

pub fn cube(side: f64) -> BodyDef {
    BodyDef::dynamic(Shape::cuboid(Vec3::splat(n(side))).unwrap())
}

pub fn awake(def: BodyDef) -> BodyDef {
    def.can_sleep(false)
}

pub fn ball(radius: f64) -> BodyDef {
    BodyDef::dynamic(Shape::sphere(n(radius)).unwrap())
}

/// A static slab whose top is at y = 0.
pub fn floor() -> BodyDef {
    BodyDef::fixed(Shape::cuboid(vec3!(1000, 2, 1000)).unwrap()).at(vec3!(0, -1, 0))
}

/// A heightfield about the origin, `cells` to a side.
pub fn land(cell: f64, cells: usize, height: impl Fn(f64, f64) -> f64) -> BodyDef {
    let at = |k: usize| (k as f64 - cells as f64 / 2.0) * cell;
    let heights = (0..=cells)
        .flat_map(|row| (0..=cells).map(move |column| (column, row)))
        .map(|(i, j)| n(height(at(i), at(j))));
    BodyDef::fixed(Shape::heightfield(n(cell), cells + 1, heights.collect()).unwrap()).at(v(
        at(0),
        0.0,
        at(0),
    ))
}

/// An empty world at the rate that `NINEPIN_TICK_RATE` names, which is 60 or 120. One at 30 Hz is two of 60 to the bit, as `tick_rates` shows.
pub fn new_world() -> World {
    let rate = std::env::var("NINEPIN_TICK_RATE").map_or(60, |it| it.parse().unwrap());
    assert!(rate >= 60);
    World::with_tick_rate(rate).unwrap()
}

/// A world of these bodies. It uses the portable lanes, which count their overflows.
pub fn world_of<const N: usize>(defs: [BodyDef; N]) -> (World, [BodyId; N]) {
    under(World::new().gravity(), defs)
}

pub fn weightless<const N: usize>(defs: [BodyDef; N]) -> (World, [BodyId; N]) {
    under(Vec3::ZERO, defs)
}

fn under<const N: usize>(gravity: Vec3, defs: [BodyDef; N]) -> (World, [BodyId; N]) {
    let mut world = new_world();
    world.set_simd(Simd::OFF);
    world.set_gravity(gravity).unwrap();
    let ids = defs.map(|def| world.add(def).unwrap());
    (world, ids)
}

/// Steps for so many sixtieths of a second, and insists that nothing overflowed.
pub fn run(world: &mut World, sixtieths: usize) -> Vec<Event> {
    run_with(world, sixtieths, |_| {})
}

/// The same, with `act` called before each tick.
pub fn run_with(
    world: &mut World,
    sixtieths: usize,
    mut act: impl FnMut(&mut World),
) -> Vec<Event> {
    let (before, mut events) = (saturations(), Vec::new());
    for _ in 0..ticks_in(world, sixtieths) {
        act(world);
        world.step();
        events.extend(world.events());
    }
    assert_eq!(saturations(), before, "a number overflowed");
    events
}

pub fn ticks_in(world: &World, sixtieths: usize) -> u64 {
    world.tick_rate().ticks_in_sixtieths(sixtieths as u64)
}

pub fn floats(vector: Vec3) -> [f64; 3] {
    vector.to_array().map(Fx::to_f64)
}

pub fn place(world: &World, id: BodyId) -> [f64; 3] {
    floats(world.body(id).unwrap().pose().at)
}

pub fn velocity(world: &World, id: BodyId) -> [f64; 3] {
    floats(world.body(id).unwrap().velocity())
}

pub fn spin(world: &World, id: BodyId) -> [f64; 3] {
    floats(world.body(id).unwrap().spin())
}

pub fn is_asleep(world: &World, id: BodyId) -> bool {
    world.body(id).unwrap().is_asleep()
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

pub fn pyramid(base: usize, side: f64) -> impl Iterator<Item = BodyDef> {
    let at = move |row: usize, k: usize| {
        v((k as f64 - (base - row - 1) as f64 / 2.0) * side, (row as f64 + 0.5) * side, 0.0)
    };
    (0..base).flat_map(move |row| (0..base - row).map(move |k| cube(side).at(at(row, k))))
}

pub fn any_vector(random: &mut Random, size: f64) -> Vec3 {
    [(); 3].map(|()| random.between(n(-size), n(size))).into()
}

pub fn any_shape(random: &mut Random, kind: usize, size: f64) -> Shape {
    let side = |random: &mut Random| random.between(n(size / 2.0), n(size));
    match kind % SHAPES {
        0 => Shape::sphere(side(random) / 2),
        1 => Shape::cuboid([(); 3].map(|()| side(random)).into()),
        2 => Shape::capsule(side(random) / 4, n(size)),
        3 => Shape::hull(&[(); 20].map(|()| any_vector(random, size / 2.0))),
        4 => Shape::cylinder(side(random) / 2, side(random)),
        _ => Shape::compound([0, 1, 4].map(|kind| {
            let pose = Pose::new(any_vector(random, size / 5.0), any_rotation(random));
            (pose, any_shape(random, kind, size * 0.6))
        })),
    }
    .unwrap()
}

/// How many kinds [`any_shape`] has.
pub const SHAPES: usize = 6;

pub fn any_rotation(random: &mut Random) -> Quat {
    Quat::from_rotation_vector(any_vector(random, 2.0))
}

pub fn block(x: f64, y: f64, z: f64) -> Shape {
    Shape::cuboid(v(x, y, z)).unwrap()
}

/// A mesh about the origin, `cells` to a side, with no vertex shared between two triangles.
pub fn sheet(cell: f64, cells: usize, height: impl Fn(f64, f64) -> f64) -> Shape {
    let at = |(i, j): (usize, usize)| {
        let [x, z] = [i, j].map(|k| (k as f64 - cells as f64 / 2.0) * cell);
        v(x, height(x, z), z)
    };
    let corners = (0..cells * cells).map(|k| (k % cells, k / cells)).flat_map(|(i, j)| {
        [(i, j), (i, j + 1), (i + 1, j + 1), (i, j), (i + 1, j + 1), (i + 1, j)].map(at)
    });
    let triangles = (0..2 * (cells * cells) as u32).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]);
    Shape::mesh(corners.collect(), triangles.collect()).unwrap()
}

pub fn wide(vector: WideVec3) -> [f64; 3] {
    vector.to_array().map(Wide::to_f64)
}

/// The kinetic energy and that of height, of all the dynamic bodies.
pub fn total_energy(world: &World) -> f64 {
    let lift = |body: Body| -body.mass().to_f64() * world.gravity().dot(body.centre()).to_f64();
    energy(world) + world.bodies().map(lift).sum::<f64>()
}

/// The mean time between the upward crossings of zero, in seconds.
pub fn period(world: &mut World, ticks: usize, signal: impl Fn(&World) -> f64) -> f64 {
    let (mut before, mut crossings) = (signal(world), Vec::new());
    for tick in 0..ticks {
        run(world, 1);
        let now = signal(world);
        crossings
            .extend((before < 0.0 && now >= 0.0).then(|| tick as f64 + before / (before - now)));
        before = now;
    }
    (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64 / 60.0
}

/// Bodies of every shape and material, thrown together above `centre`.
pub fn jumble(seed: u64, count: usize, size: f64, centre: Vec3) -> Vec<BodyDef> {
    let mut random = Random::new(seed);
    let body = |k: usize| {
        let at = v(
            ((k % 3) as f64 - 1.0) * 1.1,
            (k / 9) as f64 * 1.3 + 1.5,
            ((k / 3 % 3) as f64 - 1.0) * 1.1,
        ) * n(size);
        BodyDef::dynamic(any_shape(&mut random, k, size))
            .mass(n(size.powi(3)) * (3000 + random.below(6000) as i32))
            .pose(Pose::new(centre + at, Quat::from_rotation_vector(any_vector(&mut random, 2.0))))
            .velocity(any_vector(&mut random, size))
            .material(Material::NAMED[k % 5].1.with_rolling_resistance(fx!(0.1)))
            .damping(fx!(0.1))
            .continuous(k.is_multiple_of(7))
    };
    (0..count).map(body).collect()
}

/// A hollow that keeps a jumble together.
pub fn bowl() -> BodyDef {
    land(0.7, 30, |x, z| (x * x + z * z) / 12.0 + 0.05 * (x * 3.0).sin() * (z * 2.0).cos())
}

/// The kinetic energy of all the dynamic bodies.
pub fn energy(world: &World) -> f64 {
    let of = |body: Body| {
        let inertia = body.inertia_per_kilogram();
        let spin = body.pose().rotation.inverse() * body.spin();
        body.mass().to_f64()
            * (body.velocity().dot(body.velocity()) + spin.dot(inertia * spin)).to_f64()
            / 2.0
    };
    world.bodies().filter(|body| body.kind() == BodyKind::Dynamic).map(of).sum()
}

/// How far apart the two ends of a joint are.
pub fn gap(joint: Joint) -> f64 {
    let [a, b] = joint.frames();
    (a.at - b.at).length().to_f64()
}

pub fn widest_gap(world: &World) -> f64 {
    world.joints().map(gap).fold(0.0, f64::max)
}

/// The energy that substeps keep. Gravity acts before each of them, so the velocities at a tick's end are those of half a
/// substep earlier, and a body that rises seems to have gained half a substep's work. This takes that off.
pub fn stepped_energy(world: &World) -> f64 {
    let power = |body: Body| body.mass().to_f64() * world.gravity().dot(body.velocity()).to_f64();
    total_energy(world) + world.bodies().map(power).sum::<f64>().min(0.0) / 480.0
}

/// Gathers the measures of many cases, so that a failure lists every case that is wrong. With `--nocapture` it
/// prints the worst of each measure.
#[derive(Default)]
pub struct Sweep {
    worst: std::collections::BTreeMap<&'static str, (f64, String)>,
    failures: std::collections::BTreeMap<(&'static str, String), (f64, f64)>,
}

impl Sweep {
    pub fn at_most(&mut self, measure: &'static str, value: f64, limit: f64, case: &str) {
        if value > limit || value.is_nan() {
            let worst = self.failures.entry((measure, case.into())).or_insert((value, limit));
            worst.0 = worst.0.max(value);
        }
        if self.worst.get(measure).is_none_or(|worst| value > worst.0) {
            self.worst.insert(measure, (value, case.into()));
        }
    }

    #[track_caller]
    pub fn finish(self) {
        for (measure, (value, case)) in &self.worst {
            println!("worst {measure}: {value:.5} ({case})");
        }
        assert!(!self.worst.is_empty(), "no case was run");
        for ((measure, case), (value, limit)) in &self.failures {
            println!("{measure} is {value:.5}, over {limit}: {case}");
        }
        assert_eq!(self.failures.len(), 0, "so many measures were over their limits");
    }
}

/// The sizes that sweeps go through, in metres.
pub const SIZES: [f64; 5] = [0.01, 0.05, 0.3, 2.0, 10.0];
/// The shares of a tick at which they have things meet.
pub const PHASES: [f64; 5] = [0.03, 0.25, 0.5, 0.71, 0.98];

pub fn smooth(bounce: f64) -> Material {
    Material::new(Fx::ZERO, Fx::ZERO, n(bounce))
}

pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|k| (a[k] - b[k]).powi(2)).sum::<f64>().sqrt()
}
