//! A bounce happens where and when the bodies meet, in order, and gains no energy.

use crate::common::*;

const SPEEDS: [f64; 5] = [0.05, 0.8, 5.0, 30.0, 90.0];

fn marble(size: f64, mass: f64, bounce: f64) -> BodyDef {
    ball(size / 2.0).mass(n(mass)).material(smooth(bounce))
}

/// A wall that faces -x, with its face at this x.
fn wall(x: f64) -> BodyDef {
    BodyDef::fixed(block(20.0, 400.0, 400.0)).at(v(x + 10.0, 0.0, 0.0))
}

fn cases<const N: usize, T: Copy>(others: [T; N]) -> impl Iterator<Item = (f64, f64, f64, T)> {
    let sized = SIZES.into_iter().flat_map(|size| SPEEDS.map(|speed| (size, speed)));
    let phased = sized.flat_map(|(size, speed)| PHASES.map(|phase| (size, speed, phase)));
    phased.flat_map(move |(size, speed, phase)| others.map(|other| (size, speed, phase, other)))
}

#[test]
fn a_bank_shot_leaves_from_where_it_meets_the_wall() {
    let mut sweep = Sweep::default();
    for (size, speed, phase, (angle, e)) in cases([(0.0, 1.0), (0.8, 0.95), (1.3, 0.5), (0.4, 0.2)])
    {
        let (u, w, before) =
            (speed * f64::cos(angle), speed * f64::sin(angle), (2.0 + phase) / 60.0);
        let shot = marble(size, 1.0, e).at(v(-u * before, 0.0, -w * before)).velocity(v(u, 0.0, w));
        let (mut world, [_, id]) = weightless([wall(size / 2.0), shot.can_sleep(false)]);
        run(&mut world, 4);
        let (after, case) =
            (4.0 / 60.0 - before, format!("{size} m, {speed} m/s, {phase}, {angle}, {e}"));
        let off = distance(place(&world, id), [-e * u * after, 0.0, w * after]);
        sweep.at_most("place, over a tick's travel", (off - 0.00003) / (speed / 60.0), 0.01, &case);
        sweep.at_most(
            "velocity",
            distance(velocity(&world, id), [-e * u, 0.0, w]) / speed,
            0.001,
            &case,
        );
    }
    sweep.finish();
}

#[test]
fn a_dropped_ball_comes_back_to_the_square_of_its_bounce_and_at_last_rests() {
    let mut sweep = Sweep::default();
    for size in SIZES {
        for (height, e) in [0.01, 0.05, 0.3, 0.31, 2.0, 20.0]
            .into_iter()
            .flat_map(|h| [1.0, 0.9, 0.5].map(|e| (h, e)))
        {
            let def = marble(size, 1.0, e).material(Material::new(fx!(0.5), fx!(0.5), n(e)));
            let (mut world, [_, id]) =
                world_of([floor(), def.at(v(0.0, size / 2.0 + height, 0.0))]);
            let (mut expected, mut rising, case) =
                (height, 0.0, format!("{size} m from {height}, {e}"));
            for _ in 0..2400 {
                run(&mut world, 1);
                let (y, up) = (place(&world, id)[1] - size / 2.0, velocity(&world, id)[1]);
                let apex = y + up * up / (2.0 * G);
                expected *= if up > rising - G / 61.0 { e * e } else { 1.0 };
                rising = up;
                sweep.at_most("gain", apex / height - 1.0, 0.001, &case);
                if expected > 0.004 {
                    sweep.at_most("apex", (apex / expected - 1.0).abs(), 0.01, &case);
                }
            }
            sweep.at_most("awake", f64::from(e < 1.0 && !is_asleep(&world, id)), 0.0, &case);
        }
    }
    sweep.finish();
}

#[test]
fn two_balls_part_as_momentum_and_their_bounce_say_at_any_cut_and_mass_ratio() {
    let mut sweep = Sweep::default();
    for (size, speed, phase, (cut, ratio, e)) in cases([
        (0.0, 1.0, 1.0),
        (0.5, 1.0, 0.95),
        (1.2, 1.0, 1.0),
        (0.3, 100.0, 0.8),
        (0.9, 0.01, 0.5),
    ]) {
        let (sin, cos) = f64::sin_cos(cut);
        let cue = marble(size, 1.0, e)
            .at(v(-speed * (2.0 + phase) / 60.0, 0.0, 0.0))
            .velocity(v(speed, 0.0, 0.0));
        let target = marble(size, ratio, e).at(v(size * cos, 0.0, size * sin)).asleep(phase > 0.6);
        let (mut world, ids) = weightless([cue, target]);
        run(&mut world, 4);
        let (given, after) = ((1.0 + e) * speed * cos / (1.0 + ratio), (2.0 - phase) / 60.0);
        let case = format!("{size} m, {speed} m/s, {phase}, cut {cut}, {ratio} kg");
        let expected = [
            ([0.0; 3], [speed - given * ratio * cos, 0.0, -given * ratio * sin]),
            ([size * cos, 0.0, size * sin], [given * cos, 0.0, given * sin]),
        ];
        for (id, (from, way)) in ids.into_iter().zip(expected) {
            let off = distance(place(&world, id), [0, 1, 2].map(|k| from[k] + way[k] * after));
            sweep.at_most(
                "place, over a tick's travel",
                (off - 0.00006) / (speed / 60.0),
                0.01,
                &case,
            );
            sweep.at_most("velocity", distance(velocity(&world, id), way) / speed, 0.01, &case);
        }
    }
    sweep.finish();
}

#[test]
fn a_blow_runs_along_a_row_of_balls_whatever_their_gaps() {
    let mut sweep = Sweep::default();
    for (size, speed, phase, (gap, count)) in cases([(0.0, 4), (0.001, 10), (0.17, 4), (1.5, 4)]) {
        let cue = marble(size, 0.2, 1.0).at(v(-size - speed * (1.0 + phase) / 60.0, 0.0, 0.0));
        let (mut world, [cue]) = weightless([cue.velocity(v(speed * 1.1, 0.0, 0.0))]);
        let at = |k: i32| f64::from(k) * size * (1.0 + gap);
        let add = |k| {
            world.add(marble(size, 0.2, 1.0).at(v(at(k), 0.0, 0.0)).asleep(phase > 0.6)).unwrap()
        };
        let row = Vec::from_iter([cue].into_iter().chain((0..count).map(add)));
        let ticks = 4.0 + (f64::from(count) * gap * size / speed * 60.0).ceil();
        if ticks > 2000.0 {
            continue;
        }
        run(&mut world, ticks as usize);
        let case = format!("{size} m, {speed} m/s, {phase}, gap {gap}");
        for (k, &id) in (0..).zip(&row) {
            let expected = if k == count { speed * 1.1 } else { 0.0 };
            sweep.at_most(
                "velocity",
                distance(velocity(&world, id), [expected, 0.0, 0.0]) / speed,
                0.01,
                &case,
            );
        }
        // The blow crosses each ball at once.
        let last = speed * (1.1 * ticks - 1.0 - phase) / 60.0 + f64::from(count - 1) * size;
        let off = (place(&world, row[count as usize])[0] - last).abs();
        sweep.at_most("place, over a tick's travel", (off - 0.0002) / (speed / 60.0), 0.01, &case);
    }
    sweep.finish();
}

#[test]
fn a_ball_rattles_between_two_walls_and_comes_out_of_a_corner_the_way_that_it_went_in() {
    let mut sweep = Sweep::default();
    for (size, speed, phase, room) in cases([0.3, 1.7]) {
        // In a tick it crosses its room a few times.
        let (room, case) = (speed / 60.0 * room, format!("{size} m, {speed} m/s, {phase}, {room}"));
        let turned = |angle: f64, def: BodyDef, out: f64| {
            let rotation = Quat::from_axis_angle(Vec3::Y, n(angle * std::f64::consts::PI));
            def.pose(Pose::new(rotation * v(out + 10.0, 0.0, 0.0), rotation))
        };
        let shot = marble(size, 1.0, 1.0).can_sleep(false);
        let (mut world, [_, _, id]) = weightless([
            wall(room + size / 2.0),
            turned(1.0, wall(0.0), size / 2.0),
            shot.clone().at(v(room * phase, 0.0, 0.0)).velocity(v(speed, 0.0, 0.0)),
        ]);
        run(&mut world, 10);
        let unfolded = (room * phase + speed / 6.0) % (2.0 * room);
        let off = (place(&world, id)[0] - unfolded.min(2.0 * room - unfolded)).abs();
        sweep.at_most("place, over a tick's travel", (off - 0.0007) / (speed / 60.0), 0.01, &case);
        sweep.at_most("speed", (velocity(&world, id)[0].abs() / speed - 1.0).abs(), 0.001, &case);

        let (u, w, before) = (speed * 0.8, speed * 0.6, (1.0 + phase) / 60.0);
        let (mut world, [_, _, id]) = weightless([
            wall(size / 2.0),
            turned(-0.5, wall(0.0), size / 2.0 + room / 10.0),
            shot.at(v(-u * before, 0.0, -w * before)).velocity(v(u, 0.0, w)),
        ]);
        run(&mut world, 4);
        sweep.at_most(
            "velocity",
            distance(velocity(&world, id), [-u, 0.0, -w]) / speed,
            0.001,
            &case,
        );
    }
    sweep.finish();
}

#[test]
fn a_rough_ball_bounces_off_rolling_and_a_box_that_lands_flat_leaves_flat() {
    let mut sweep = Sweep::default();
    let rough = Material::new(fx!(0.8), fx!(0.8), fx!(0.7));
    for (size, speed, phase, across) in cases([0.0, 0.5]).filter(|it| it.1 * 1.2 < it.0 * 400.0) {
        let case = format!("{size} m, {speed} m/s, {phase}, {across}");
        let at = v(-size / 2.0 - speed * (1.0 + phase) / 60.0, 0.0, 0.0);
        let shot = |def: BodyDef| {
            def.mass(fx!(1)).material(rough).at(at).velocity(v(speed, speed * across, 0.0))
        };
        let (mut world, [_, id]) = weightless([wall(0.0).material(rough), shot(ball(size / 2.0))]);
        run(&mut world, 4);
        let expected = [-0.7 * speed, speed * across * 5.0 / 7.0, 0.0];
        sweep.at_most("ball", distance(velocity(&world, id), expected) / speed, 0.01, &case);
        if across == 0.0 {
            let (mut world, [_, id]) = weightless([wall(0.0).material(rough), shot(cube(size))]);
            run(&mut world, 4);
            sweep.at_most("box", distance(velocity(&world, id), expected) / speed, 0.01, &case);
            sweep.at_most(
                "box's spin",
                distance(spin(&world, id), [0.0; 3]) * size / speed,
                0.01,
                &case,
            );
        }
    }
    sweep.finish();
}

#[test]
fn a_ball_bounces_off_a_light_plate_on_the_floor_as_off_the_floor() {
    let mut sweep = Sweep::default();
    for (size, ratio) in SIZES.into_iter().flat_map(|it| [0.02, 1.0, 50.0].map(|ratio| (it, ratio)))
    {
        for phase in PHASES {
            let plate = BodyDef::dynamic(block(size * 3.0, size / 2.0, size * 3.0)).mass(n(ratio));
            let fall = G / 2.0 * ((20.0 + phase) / 60.0_f64).powi(2);
            let (mut world, [_, _, id]) = world_of([
                floor(),
                plate.at(v(0.0, size / 4.0, 0.0)),
                marble(size, 1.0, 0.8).at(v(0.0, size + fall, 0.0)),
            ]);
            run(&mut world, 25);
            let apex = place(&world, id)[1] - size + velocity(&world, id)[1].powi(2) / (2.0 * G);
            sweep.at_most(
                "apex",
                (apex / fall / 0.64 - 1.0).abs(),
                0.01,
                &format!("{size} m, {ratio} kg, {phase}"),
            );
        }
    }
    sweep.finish();
}

#[test]
fn a_hanging_cradle_passes_its_swing_to_the_last_ball_and_back() {
    let mut sweep = Sweep::default();
    for (size, gap) in SIZES.into_iter().flat_map(|it| [0.0, 0.01].map(|gap| (it, gap))) {
        for angle in [0.1, 0.37, 0.8] {
            let (mut world, length, case) =
                (new_world(), size * 8.0, format!("{size} m, gap {gap}, from {angle}"));
            let ids = [0, 1, 2, 3, 4].map(|k| {
                let top = v(f64::from(k) * size * (1.0 + gap), length, 0.0);
                let (sin, cos) = f64::sin_cos(if k == 0 { angle } else { 0.0 });
                let at = top - v(length * sin, length * cos, 0.0);
                let id = world.add(marble(size, 0.1, 1.0).at(at)).unwrap();
                world.add_joint(None, id, JointDef::rod(top, at)).unwrap();
                id
            });
            let (height, mut highest) = (place(&world, ids[0])[1], [0.0_f64; 5]);
            let period = (std::f64::consts::TAU * (length / G).sqrt() * 60.0) as usize;
            for tick in 0..period * 5 / 4 {
                run(&mut world, 1);
                for (highest, id) in highest.iter_mut().zip(ids).filter(|_| tick > period / 3) {
                    *highest = highest.max(place(&world, id)[1]);
                }
            }
            sweep.at_most(
                "the ends' energy",
                (highest[0] / height - 1.0).abs().max((highest[4] / height - 1.0).abs()),
                0.04,
                &case,
            );
            sweep.at_most(
                "the others'",
                highest[1].max(highest[2]).max(highest[3]) / height,
                0.01,
                &case,
            );
        }
    }
    sweep.finish();
}

#[test]
fn tumbling_bouncy_bodies_of_every_shape_never_gain_energy() {
    let (mut sweep, mut random) = (Sweep::default(), Random::new(3));
    for case in 0..120 {
        let size = SIZES[1 + case % 4] / 2.0;
        let material =
            Material::new(n([0.0, 0.3, 1.0][case % 3]), n([0.0, 0.3, 1.0][case % 3]), fx!(1));
        let (mut world, _) = world_of([floor().material(material)]);
        for k in 0..1 + case % 2 * 2 {
            let def = BodyDef::dynamic(any_shape(&mut random, case / 4 + k, size))
                .mass(n(1.0 + 9.0 * k as f64));
            let at = v(0.0, (k as f64 * 2.0 + 1.0) * size + 0.3, 0.0);
            let def = def.material(material).pose(Pose::new(at, any_rotation(&mut random)));
            world.add(def.spin(any_vector(&mut random, 1.0 / size))).unwrap();
        }
        let first = total_energy(&world);
        for _ in 0..600 {
            run(&mut world, 1);
            sweep.at_most(
                "gain",
                stepped_energy(&world) / first - 1.0,
                0.01,
                &format!("case {case}"),
            );
        }
    }
    sweep.finish();
}

#[test]
fn a_box_that_lands_on_an_edge_falls_flat_without_going_sideways() {
    let mut sweep = Sweep::default();
    for (size, speed, phase, (tilt, e)) in
        cases([(0.05, 0.0), (0.3, 0.0), (0.6, 0.1)]).filter(|it| (0.5..9.0).contains(&it.1))
    {
        let rotation = Quat::from_axis_angle(Vec3::X, n(tilt));
        let height = size / 2.0 * (f64::sin(tilt) + f64::cos(tilt)) + speed * (1.0 + phase) / 60.0;
        let def = cube(size).mass(fx!(1)).material(Material::new(fx!(0.5), fx!(0.6), n(e)));
        let def = def.pose(Pose::new(v(0.0, height, 0.0), rotation));
        let (mut world, [_, id]) = world_of([floor(), def.velocity(v(0.0, -speed, -0.1 * speed))]);
        for _ in 0..60 {
            run(&mut world, 1);
            let case = format!("{size} m, {speed} m/s, {phase}, {tilt}, {e}");
            sweep.at_most("sideways", velocity(&world, id)[0].abs() / speed, 0.02, &case);
        }
    }
    sweep.finish();
}
