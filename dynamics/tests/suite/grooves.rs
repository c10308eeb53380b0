//! A body that bridges a groove, a seam or a bevel crosses it smoothly.

use crate::common::*;

/// The outline across a groove of width 2 and depth 1: a V, a shallow V, a square slot, and a slot with bevelled lips.
const PROFILES: [&[(f64, f64)]; 4] = [
    &[(-1.0, 0.0), (0.0, -1.0), (1.0, 0.0)],
    &[(-1.0, 0.0), (0.0, -0.15), (1.0, 0.0)],
    &[(-1.0, 0.0), (-1.0, -1.0), (1.0, -1.0), (1.0, 0.0)],
    &[(-1.0, 0.0), (-0.5, -0.3), (-0.5, -1.0), (0.5, -1.0), (0.5, -0.3), (1.0, 0.0)],
];

/// Each way to make a floor with such a groove along z, for a body of this size.
fn floors(profile: &[(f64, f64)], half: f64, size: f64) -> Vec<(&'static str, Vec<BodyDef>)> {
    let far = size * 12.0;
    let inner = profile.iter().map(|&(x, y)| (x * half, y * half));
    let outline = Vec::from_iter([(-far, 0.0)].into_iter().chain(inner).chain([(far, 0.0)]));
    let vertices = outline.iter().flat_map(|&(x, y)| [v(x, y, -far), v(x, y, far)]);
    let triangles = (0..outline.len() as u32 - 1)
        .flat_map(|k| [[2 * k, 2 * k + 1, 2 * k + 2], [2 * k + 1, 2 * k + 3, 2 * k + 2]]);
    let mesh = Shape::mesh(vertices.collect(), triangles.collect()).unwrap();
    let side = |sign: f64| {
        let own = outline[..outline.len().div_ceil(2)].iter().copied();
        let corners = own.clone().chain(own.map(|(x, _)| (x, -size)));
        Shape::hull(&Vec::from_iter(
            corners.flat_map(|(x, y)| [-far, far].map(|z| v(x * sign, y, z))),
        ))
        .unwrap()
    };
    let compound = Shape::compound([1.0, -1.0].map(|sign| (Pose::IDENTITY, side(sign)))).unwrap();
    let mut all = vec![
        ("mesh", vec![BodyDef::fixed(mesh)]),
        ("compound", vec![BodyDef::fixed(compound)]),
        ("bodies", vec![BodyDef::fixed(side(1.0)), BodyDef::fixed(side(-1.0))]),
    ];
    if profile.len() == 3 && half >= (size / 20.0).max(0.01) {
        let cells = (size * 5.0 / half) as usize * 2;
        all.push((
            "land",
            vec![land(
                half,
                cells,
                |x, _| if x.abs() < half / 2.0 { profile[1].1 * half } else { 0.0 },
            )],
        ));
    }
    all
}

/// Each slider, with the height of its centre.
fn sliders(size: f64) -> [(&'static str, BodyDef, f64); 5] {
    let (lying, s) = (Quat::from_axis_angle(Vec3::Z, Fx::PI / 2), n(size));
    let runner = |z: f64| (Pose::at(v(0.0, 0.0, z * size)), block(size, size / 4.0, size / 8.0));
    let prism = Shape::hull_of_rings(&[(s * fx!(0.53), -s / 4), (s / 3, s / 4)], 7, None).unwrap();
    [
        ("crate", BodyDef::dynamic(block(size, size * 0.6, size)), 0.3),
        ("puck", BodyDef::dynamic(Shape::cylinder(s / 2, s / 3).unwrap()), 1.0 / 6.0),
        ("prism", BodyDef::dynamic(prism), 0.25),
        (
            "capsule",
            BodyDef::dynamic(Shape::capsule(s / 8, s * 5 / 4).unwrap()).rotation(lying),
            0.125,
        ),
        ("sled", BodyDef::dynamic(Shape::compound([runner(-0.4), runner(0.4)]).unwrap()), 0.125),
    ]
}

#[test]
fn what_bridges_a_groove_crosses_it_without_rising_or_slowing() {
    let (mut sweep, mut random) = (Sweep::default(), Random::new(1));
    for (size, (kind, profile)) in
        SIZES.into_iter().flat_map(|it| PROFILES.into_iter().enumerate().map(move |p| (it, p)))
    {
        for share in [0.0125, 0.1] {
            for (ground, stills) in floors(profile, size * share, size) {
                for ((name, def, height), lengths) in sliders(size)
                    .into_iter()
                    .flat_map(|it| [1.5, 6.0, 40.0].map(|l| (it.clone(), l)))
                {
                    let (speed, phase) = (
                        (size * lengths).clamp(0.06, 60.0),
                        random.between(Fx::ZERO, Fx::ONE).to_f64(),
                    );
                    let [heading, yaw] = [(); 2].map(|()| {
                        Quat::from_axis_angle(
                            Vec3::Y,
                            random.between(fx!(-0.5), fx!(0.5)) * (random.below(3) as i32).min(1),
                        )
                    });
                    let (mut world, _) = world_of([]);
                    world.set_simd(Simd::best());
                    stills.iter().for_each(|still| _ = world.add(still.clone()).unwrap());
                    let def =
                        def.mass(fx!(2)).material(smooth([0.0, 0.5][random.below(2) as usize]));
                    let id =
                        world.add(def.at(v(-size * (1.0 + phase), height * size, 0.0))).unwrap();
                    let pose = world.body(id).unwrap().pose();
                    world.set_pose(id, Pose::new(pose.at, yaw * pose.rotation)).unwrap();
                    run(&mut world, 10);
                    world.set_motion(id, heading * v(speed, 0.0, 0.0), Vec3::ZERO).unwrap();
                    let (first, case) = (
                        velocity(&world, id),
                        format!(
                            "{name} of {size} m at {speed} m/s on {ground}, groove {kind} of {share}"
                        ),
                    );
                    for _ in 0..(3.3 * size / speed * 60.0).ceil() as usize {
                        run(&mut world, 1);
                        let change = distance(velocity(&world, id), first);
                        sweep.at_most("change of velocity", change / speed.max(0.5), 0.02, &case);
                    }
                }
            }
        }
    }
    sweep.finish();
}

#[test]
fn a_real_step_still_stops_a_crate() {
    let mut sweep = Sweep::default();
    for (size, speed) in
        SIZES.into_iter().flat_map(|it| [1.0, 6.0].map(|l| (it, (it * l).max(0.06))))
    {
        let step = (size / 20.0).min(0.002);
        for (ground, stills) in floors(PROFILES[2], size * 0.0125, size).into_iter().skip(2) {
            let (mut world, [_, _, id]) = world_of([
                stills[0].clone(),
                stills[1].clone().at(v(0.0, step, 0.0)),
                BodyDef::dynamic(block(size, size / 4.0, size))
                    .mass(fx!(2))
                    .material(smooth(0.0))
                    .at(v(-size, size / 8.0, 0.0))
                    .velocity(v(speed, 0.0, 0.0)),
            ]);
            run(&mut world, (size / speed * 40.0) as usize);
            sweep.at_most(
                "speed kept",
                velocity(&world, id)[0] / speed,
                0.5,
                &format!("{size} m at {speed} on {ground}"),
            );
        }
    }
    sweep.finish();
}
