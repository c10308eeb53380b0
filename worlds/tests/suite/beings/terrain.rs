//! Walls, steps, slopes, seams and water.

use super::*;

/// A capsule's radius and its skin.
const CLEAR: f64 = 0.15 * 1.8 + 0.004;

#[test]
fn its_radius_is_0_15_of_its_height_and_it_keeps_a_skin_of_4_mm() {
    for height in [1.0, 1.8, 3.0] {
        let mut walk = Walk::on_floor(
            &(block("wall", [-5.0, 0.0, 2.0], [5.0, 5.0, 3.0])
                + &format!("beings.height = {height}")),
        );
        near(walk.go(1.0).run(120).feet()[2], 2.0 - 0.15 * height - 0.004, 1e-4);
    }
}

#[test]
fn it_is_as_tall_as_the_being() {
    for (ceiling, passes) in [(1.81, true), (1.79, false)] {
        let mut walk = Walk::on_floor(&block("lintel", [-5.0, ceiling, 2.0], [5.0, 5.0, 3.0]));
        assert_eq!(walk.go(1.0).run(150).feet()[2] > 2.0, passes, "{ceiling}");
    }
    let mut walk = Walk::on_floor(&block("roof", [-5.0, 2.2, -5.0], [5.0, 2.3, 5.0]));
    walk.controls.jump = true;
    near((0..40).map(|_| walk.run(1).feet()[1]).fold(0.0, f64::max), 2.2 - 1.804, 0.001);
}

#[test]
fn walking_at_an_angle_into_a_wall_slides_along_it_and_past_its_seams() {
    let bricks = (0..12)
        .map(f64::from)
        .map(|k| block(&format!("brick{k}"), [k - 1.0, 0.0, 1.0], [k, 3.0, 2.0]));
    let mesh = "part.sheet.solid = { shape = 'mesh', vertices = [[-1, 0, 1], [3, 0, 1], [11, 0, 1], [-1, 3, 1], [4, 3, 1], [11, 3, 1]], \
        triangles = [[0, 1, 3], [1, 4, 3], [1, 2, 4], [2, 5, 4]] }\n";
    for wall in [String::from_iter(bricks), mesh.into()] {
        for degrees in [10.0_f64, 45.0, 70.0] {
            let mut walk = Walk::on_floor(&format!("{wall}start.heading = '{degrees} deg'"));
            walk.go(1.0).run(100);
            for _ in 0..200 {
                let (before, now) = (walk.feet(), walk.run(1).feet());
                near((now[0] - before[0]) * 60.0, 1.8 * degrees.to_radians().sin(), 0.001);
                near(now[2], 1.0 - CLEAR, 1e-4);
            }
        }
    }
}

#[test]
fn pressed_into_a_corner_it_comes_to_rest_to_the_bit() {
    let wall = |name: &str, angle: f64| {
        format!(
            "part.{name} = {{ at = [0, 0, 4], rotation = '{angle} deg', solid = {{ shape = 'box', size = [0.2, 6, 9] }} }}\n"
        )
    };
    let post = |name: &str, x: f64| {
        format!(
            "part.{name} = {{ at = [{x}, 0, 3], solid = {{ shape = 'cylinder', radius = 0.5, height = 5 }} }}\n"
        )
    };
    let ramp = "part.ramp = { at = [0, 1.5, 5], solid = { shape = 'ramp', size = [9, 3, 6] } }\n";
    let corners = [10.0, 25.0, 45.0, 70.0].map(|half| wall("left", half) + &wall("right", -half));
    let others = [
        post("left", 0.7) + &post("right", -0.65),
        ramp.to_owned() + &block("roof", [-5.0, 3.0, -2.0], [5.0, 4.0, 9.0]),
    ];
    for corner in corners.into_iter().chain(others) {
        let mut walk = Walk::on_floor(&corner);
        walk.go(1.0).controls.run = true;
        let rest = walk.run(300).me().feet();
        assert!(rest.z > fx!(1) && rest.z < fx!(5), "{corner}");
        (0..60).for_each(|_| {
            assert_eq!(
                (walk.run(1).me().feet(), walk.me().mode()),
                (rest, Mode::Standing),
                "{corner}"
            )
        });
    }
}

#[test]
fn it_steps_up_0_4_at_any_pace_and_no_higher() {
    for (top, climbs) in [(0.02, true), (0.2, true), (0.37, true), (0.4, true), (0.41, false)] {
        for (stick, run) in [(0.1, false), (1.0, false), (1.0, true)] {
            let mut walk = Walk::on_floor(&block("step", [-5.0, 0.0, 0.5], [5.0, top, 50.0]));
            walk.go(stick).controls.run = run;
            let mut height = 0.0;
            for _ in 0..240 {
                let before = std::mem::replace(&mut height, walk.run(1).feet()[1]);
                assert!(height >= before - 1e-6 && walk.me().mode() == Mode::Standing, "{top}");
            }
            near(height, if climbs { top } else { 0.0 }, 1e-6);
        }
    }
}

#[test]
fn it_snaps_down_0_35_and_falls_further_than_that() {
    for (drop, falls) in [(0.1, false), (0.349, false), (0.36, true)] {
        let step = block("step", [-5.0, 0.0, -5.0], [5.0, drop, 1.0]);
        let mut walk = Walk::on_floor(&format!("{step}start.at = [0, {drop}, 0]"));
        assert_eq!(
            (0..90).filter(|_| walk.go(1.0).run(1).me().mode() == Mode::InAir).count() > 0,
            falls,
            "{drop}"
        );
        near(walk.feet()[1], 0.0, 1e-6);
    }
}

#[test]
fn it_runs_up_and_down_stairs_and_over_a_log_without_slowing_or_leaving_them() {
    let stairs = (0..10).map(f64::from).map(|k| {
        block(
            &format!("stair{k}"),
            [-2.0, 0.0, 3.0 + 0.25 * k],
            [2.0, 0.2 * (k + 1.0), 9.0 - 0.25 * k],
        )
    });
    let log = "part.log = { at = [0, 0.15, 11], rotation = { angle = '90 deg', about = [0, 0, 1] }, solid = { shape = 'cylinder', radius = 0.15, height = 4 } }";
    for (stick, run, speed) in [(1.0, true, 4.5), (1.0, false, 1.8), (0.25, false, 0.45)] {
        let mut walk = Walk::on_floor(&(String::from_iter(stairs.clone()) + log));
        walk.go(stick).controls.run = run;
        let mut highest = 0.0_f64;
        walk.run(30);
        while walk.feet()[2] < 13.0 {
            let (before, now) = (walk.feet(), walk.run(1).feet());
            assert!(
                walk.me().mode() == Mode::Standing
                    && ((now[2] - before[2]) * 60.0 - speed).abs() < 1e-4,
                "{before:?} {now:?}"
            );
            highest = highest.max(now[1]);
        }
        near(highest, 2.0, 1e-6);
    }
}

#[test]
fn ground_steeper_than_45_degrees_is_a_wall_that_no_jump_climbs() {
    for (degrees, climbs) in
        [(20.0_f64, true), (45.0, true), (45.2, false), (47.0, false), (75.0, false)]
    {
        let rise = 10.0 * degrees.to_radians().tan();
        let solid = format!(
            "{FLOOR}[part.ramp]\nat = [0, {}, 15]\nsolid = {{ shape = 'ramp', size = [9, {rise}, 10] }}",
            rise / 2.0
        );
        let land = format!(
            "land = {{ origin = [-5, 0], cell = 10, heights = [[0, 0], [0, 0], [{rise}, {rise}]] }}"
        );
        for ground in [solid, land] {
            let mut walk = Walk::new(&format!("start.at = [0, 0, 9]\n{ground}"));
            assert!(
                (0..180).all(|_| walk.go(1.0).run(1).me().mode() == Mode::Standing),
                "{degrees}"
            );
            let [_, y, z] = walk.feet();
            near(y, (z - 10.0).max(0.0) * rise / 10.0, 1e-4);
            assert_eq!(y > 1.0, climbs, "{degrees}");
            for _ in (0..600).filter(|_| !climbs) {
                walk.controls.jump = true;
                assert!(walk.run(1).feet()[1] < 0.91, "{degrees}");
            }
        }
    }
}

#[test]
fn it_slides_off_steep_ground_and_stands_wedged_in_a_gully() {
    let mut walk = Walk::new(
        "land = { origin = [-2, -2], cell = 2, heights = [[4, 0, 4], [4, 0, 4], [4, 0, 4]] }\nstart.at = [0.4, 1.3, 0]",
    );
    walk.until_mode(Mode::Standing);
    let rest = walk.run(30).me().feet();
    near(rest.x.to_f64(), 0.0, 0.002);
    assert_eq!((walk.run(60).me().feet(), walk.me().mode()), (rest, Mode::Standing));
    walk.controls.jump = true;
    assert!(walk.run(20).me().feet().y > rest.y + fx!(0.8));
}

#[test]
fn it_crosses_the_seam_of_two_meshes_or_of_land_and_a_mesh_with_no_dip_and_no_snag() {
    let sheet = |name: &str, z: f64| {
        format!(
            "part.{name} = {{ at = [0, {}, {z}], solid = {{ shape = 'mesh', triangles = [[0, 1, 2], [1, 3, 2]], \
            vertices = [[-4, 0, 0], [4, 0, 0], [-4, 2, 8], [4, 2, 8]] }} }}\n",
            z / 4.0
        )
    };
    let land = "land = { origin = [-4, -6], cell = 8, heights = [[-1.5, -1.5], [0.5, 0.5]] }\n";
    for first in [sheet("first", -6.0), land.into()] {
        for heading in [0.0_f64, 0.6] {
            let mut walk = Walk::new(&format!(
                "{first}{}start = {{ at = [-1, 0, 0], heading = {heading} }}",
                sheet("second", 2.0)
            ));
            walk.go(1.0).run(10);
            for _ in 0..150 {
                let (before, now) = (walk.feet(), walk.run(1).feet());
                near(now[1], now[2] / 4.0, 1e-5);
                near((now[2] - before[2]) * 60.0, 1.8 * heading.cos(), 1e-5);
            }
        }
    }
}

#[test]
fn a_moving_wall_pushes_a_walker_who_gives_no_input() {
    for speed in [0.02, 1.0, 12.0] {
        let mut walk = Walk::on_floor(&format!(
            "part.wall = {{ at = [0, 1, -0.4], solid = {{ shape = 'box', size = [4, 2, 0.2] }}, body = {{ kind = 'kinematic', velocity = [0, 0, {speed}] }} }}"
        ));
        assert_near(walk.run(239).me().feet(), [0.0, 0.0, 4.0 * speed - 0.3 + CLEAR], 0.0011);
    }
}

#[test]
fn a_wall_that_crushes_it_against_a_still_one_passes_through_it() {
    let mut walk = Walk::on_floor(
        &(block("still", [-5.0, 0.0, 1.0], [5.0, 3.0, 1.1])
            + "part.wall = { at = [0, 1, -1], solid = { shape = 'box', size = [9, 2, 0.2] }, body = { kind = 'kinematic', velocity = [0, 0, 1] } }"),
    );
    (0..300).for_each(|_| {
        assert!(
            walk.run(1).feet()[2] <= 1.0 - CLEAR + 0.0011 && walk.feet()[1].abs() < 0.001,
            "{:?}",
            walk.feet()
        )
    });
}

#[test]
fn it_wades_0_6_deep_and_then_follows_the_shore() {
    let shore = "sea.level = -0.5\nland = { origin = [-50, 0], cell = 100, heights = [[0, 0], [-20, -20]] }\n";
    let mut walk = Walk::new(&format!("{shore}start = {{ at = [0, -0.2, 1], heading = 0.5 }}"));
    let before = walk.go(1.0).run(600).feet();
    near(before[1], -1.1, 1e-4);
    assert_near(walk.run(60).me().feet(), [before[0] + 1.8 * 0.5_f64.sin(), -1.1, 5.5], 0.001);
    assert!(walk.game.scene().is_underwater(walk.me().feet()));
    assert!(walk.go(-1.0).run(120).feet()[1] > -0.6);

    let shelf = block("shelf", [-5.0, -1.0, -5.0], [5.0, 0.0, 2.0]);
    let mut walk = Walk::new(&format!("{shelf}sea.level = 0.3"));
    assert!((0..200).all(|_| walk.go(1.0).run(1).me().mode() == Mode::Standing));
}

/// The shore bends by twice an angle at the tip of a spit, and it runs at that from within the angle.
#[test]
fn it_stands_still_at_the_tip_of_a_spit_and_wades_no_deeper() {
    for (angle, share) in [0.03, 0.06, 0.12].into_iter().flat_map(|it| [(it, 0.5), (it, 0.85)]) {
        let (side, heading) = (-20.0 * angle, angle * share);
        let heights = [[side, 0.0, side], [side - 20.0, -20.0, side - 20.0]];
        let mut walk = Walk::new(&format!(
            "sea.level = -0.5\nland = {{ origin = [-100, 0], cell = 100, heights = {heights:?} }}
            start = {{ at = [{}, -0.2, 1], heading = {heading} }}",
            -4.5 * heading - 0.01
        ));
        walk.controls.run = true;
        walk.go(1.0).run(200);
        for _ in 0..100 {
            assert_near(walk.run(1).me().feet(), [0.0, -1.1, 5.5], 0.004);
            let speed = walk.me().character().velocity().length();
            assert!(speed < fx!(0.01), "{angle} {share}: {speed} m/s");
        }
    }
}

#[test]
fn it_jumps_up_through_a_one_way_floor_rides_a_belt_and_slips_off_what_is_not_walkable() {
    let mut walk = Walk::on_floor(
        "part.shelf = { at = [0, 0.75, 0], solid = { shape = 'box', size = [4, 0.1, 4], one_way = true } }",
    );
    assert_near(walk.run(10).me().feet(), [0.0; 3], 1e-6);
    walk.controls.jump = true;
    assert_near(walk.run(90).me().feet(), [0.0, 0.8, 0.0], 1e-6);

    let mut walk = Walk::new(
        "part.belt = { at = [0, -0.5, 0], solid = { shape = 'box', size = [9, 1, 9], surface_velocity = [2, 0, 0] } }",
    );
    assert_near(walk.run(59).me().feet(), [2.0, 0.0, 0.0], 1e-5);
    assert_near(walk.me().part().velocity(), [2.0, 0.0, 0.0], 1e-5);

    let stump = "part.stump = { at = [0.1, 0.15, 0], solid = { shape = 'box', size = [1, 0.3, 1], walkable = false } }\n";
    let mut walk =
        Walk::on_floor(&format!("{stump}start = {{ at = [0, 1, 0], heading = '90 deg' }}"));
    near(walk.run(120).feet()[1], 0.0, 1e-6);
    assert!(walk.go(1.0).run(120).feet()[0] < -0.6);
}

#[test]
fn a_being_that_is_put_in_the_land_stands_on_it_unless_there_is_a_room_there() {
    let land = "land = { origin = [-50, -50], cell = 100, heights = [[9, 9], [9, 9]] }\nrecover_at = [20, 0, 0]\npart.guard = { at = [30, 0, 0], being = true }\n";
    let mut walk = Walk::new(&(block("cellar", [-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]) + land));
    assert_eq!([walk.feet()[1], at(&walk.game, "guard").y.to_f64()].map(f64::round), [0.0, 9.0]);
    walk.scene().recover(player(0)).unwrap();
    assert_near(walk.run(30).me().feet(), [20.0, 9.0, 0.0], 1e-6);
}
