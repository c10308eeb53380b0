//! Digging, raising and holing the land.

use crate::common::*;

const MEADOW: &str = "
land = { cells = [200, 200], origin = [-100, -100], materials = ['standard', 'ice'] }
part.crate = { at = [10, 0.5, 0], solid = { shape = 'box', size = [1, 1, 1] }, body.mass = 5 }
part.far = { at = [60, 0.5, 0], solid = { shape = 'box', size = [1, 1, 1] }, body.mass = 5 }
action.spade.dig = { at = [10, 0, 0], radius = 8, depth = 1 }
";

fn height(game: &Match, x: i32, z: i32) -> f64 {
    game.scene().land_height(x.into(), z.into()).unwrap().to_f64()
}

#[test]
fn a_crater_has_its_shape_wakes_only_what_lies_there_and_rolls_back() {
    let mut game = load(MEADOW);
    let (before, hash) = (game.save(), game.hash());
    play(&mut game, &once("spade", 0, [0.0; 3]), 2);
    assert!(!part(&game, "crate").is_asleep() && part(&game, "far").is_asleep());
    for d in 0..10 {
        near(height(&game, 10, d), -(1.0 - f64::from(d.min(8) * d.min(8)) / 64.0).powi(2), 0.001);
    }
    let mut copy = load(MEADOW);
    copy.restore(&from_bytes(&to_bytes(&game.save())).unwrap());
    [&mut game, &mut copy].into_iter().for_each(|game| idle(game, 120));
    assert_eq!(game.hash(), copy.hash());
    assert_near(at(&game, "crate"), [10.0, -0.48, 0.0], 0.03);
    game.restore(&before);
    assert_eq!((game.hash(), height(&game, 10, 0)), (hash, 0.0));
}

#[test]
fn a_mound_lifts_props_beings_and_creatures() {
    let mut game = load(&format!("{MEADOW}part.deer = {{ at = [0, 0, 9], roam.pause = 99 }}"));
    play(&mut game, "input = [{ tick = 0 }]", 5);
    game.scene_mut().edit_land(Vec3::ZERO, fx!(30), |at| at.y + fx!(3)).unwrap();
    play(&mut game, "input = [{ tick = 0 }]", 30);
    for (name, y) in [("crate", 3.5), ("player0", 3.0), ("deer", 3.0), ("far", 0.5)] {
        near(at(&game, name).y.to_f64(), y, 0.03);
    }
}

#[test]
fn a_creature_walks_on_the_land_as_it_is_now() {
    let mut game = load(&format!(
        "{MEADOW}part.deer = {{ at = [-40, 0, 0], roam = {{ pause = 0.2, radius = 8 }} }}"
    ));
    idle(&mut game, 600);
    game.scene_mut().dig(vec3!(-40, 0, 0), fx!(25), fx!(3)).unwrap();
    let mut walked = Fx::ZERO;
    for _ in 0..1200 {
        let was = at(&game, "deer");
        idle(&mut game, 1);
        let is = at(&game, "deer");
        near(is.y.to_f64(), game.scene().land_height(is.x, is.z).unwrap().to_f64(), 0.05);
        walked += (is - was).level().length();
    }
    assert!(walked > fx!(5));
}

#[test]
fn a_hole_drops_what_lay_on_it_and_a_new_material_is_felt() {
    let mut game = load(MEADOW);
    let scene = game.scene_mut();
    scene.edit_land_cells(vec3!(10, 0, 0), fx!(2), |_, cell| cell.is_hole = true).unwrap();
    scene.edit_land_cells(vec3!(60, 0, 0), fx!(20), |_, cell| cell.material = 1).unwrap();
    scene.set_velocity("far", Vec3::X * 3).unwrap();
    assert!(scene.land_cell(fx!(10.5), fx!(0.5)).unwrap().is_hole);
    idle(&mut game, 60);
    near(at(&game, "crate").y.to_f64(), 0.5 - 9.81 / 2.0, 0.1);
    let contact = &part(&game, "far").contacts()[0];
    assert_eq!(contact.points[0].other_surface.material_index, 1);
    assert!(part(&game, "far").speed() > fx!(1));
}

#[test]
fn a_bad_edit_is_named_and_changes_nothing() {
    let mut game = load(MEADOW);
    assert_refused(&mut game, "radius", |scene| scene.dig(Vec3::ZERO, fx!(-1), Fx::ONE));
    assert_refused(&mut game, "radius", |scene| scene.dig(Vec3::ZERO, Fx::MAX, Fx::ONE));
    assert_refused(&mut game, "depth", |scene| scene.dig(Vec3::ZERO, Fx::ONE, Fx::MAX));
    assert_refused(&mut game, "height", |scene| {
        scene.edit_land(Vec3::ZERO, fx!(40), |at| if at.x > fx!(30) { Fx::MAX } else { Fx::ONE })
    });
    assert_refused(&mut game, "material", |scene| {
        scene.edit_land_cells(Vec3::ZERO, fx!(4), |_, cell| cell.material = 2)
    });
    assert_refused(&mut load(FLOOR), "land", |scene| scene.dig(Vec3::ZERO, Fx::ONE, Fx::ONE));
    for (land, words) in [
        ("cells = [60000, 60000]", "grid cells"),
        ("cells = [0, 4]", "2"),
        ("cells = [2, 2], heights = [[0, 0], [0, 0]]", "level"),
    ] {
        let error = refusal(&format!("land = {{ {land} }}")).to_string();
        assert!(error.contains(words), "{error}");
    }
}

const FIELD: &str = "land = { cells = [64, 64], origin = [-32, -32] }
design.ball = { solid = { shape = 'sphere', radius = 0.5 }, body.mass = 1 }
design.box = { solid = { shape = 'box', size = [1, 1, 1] }, body.mass = 1 }\n";

#[test]
fn a_mound_lifts_ropes_cloths_and_soft_solids() {
    for soft in [
        "at = [-1, 0.03, 0], rope = { to = [2, 0, 0], segments = 4 }",
        "at = [-1, 0.03, 0], rope = { to = [2, 0, 0], segments = 8, pin = [0] }",
        "at = [0, 0.6, 0], soft = { shape = 'box', size = [1, 1, 1] }",
    ] {
        for rise in [0.2, 3.0] {
            let mut game = load(&format!("{FIELD}part.x = {{ {soft} }}"));
            idle(&mut game, 180);
            game.scene_mut().dig(Vec3::ZERO, fx!(30), n(-rise)).unwrap();
            idle(&mut game, 120);
            for particle in game.scene().physics().softs().next().unwrap().particles() {
                let Vec3 { x, y, z } = particle.at;
                let over = (y - game.scene().land_height(x, z).unwrap()).to_f64();
                assert!((0.0..1.2).contains(&over), "{soft} is {over} m over a rise of {rise}");
            }
        }
    }
}

#[test]
fn what_is_lifted_takes_along_what_lies_on_it_and_leaves_what_is_beside_it() {
    let mut game = load(&format!(
        "{FIELD}part.slab = {{ at = [0, 0.2, 0], solid = {{ shape = 'box', size = [12, 0.4, 12] }}, body.mass = 50 }}
        part.box = {{ copy = 'box', at = [5, 0.9, 5] }}
        part.ball = {{ copy = 'ball', at = [5, 1.9, 5] }}
        part.beside = {{ copy = 'box', at = [6.5, 0.5, 0] }}"
    ));
    game.scene_mut().dig(Vec3::ZERO, fx!(3), fx!(-1.5)).unwrap();
    for (name, y) in [("slab", 1.7), ("box", 2.4), ("ball", 3.4), ("beside", 0.5)] {
        near(at(&game, name).y.to_f64(), y, 0.01);
    }
}

#[test]
fn a_car_is_lifted_whole_by_a_mound_under_one_wheel() {
    let mut game = load(&format!("{FIELD}part.car = {{ car = 'buggy', on_land = true }}\n{BUGGY}"));
    idle(&mut game, 60);
    let heights = |game: &Match| {
        let car = part(game, "car");
        Vec::from_iter(car.children().chain([car]).map(|it| it.pose().at.y.to_f64()))
    };
    let (before, wheel) = (heights(&game), part(&game, "car").children().next().unwrap().pose().at);
    game.scene_mut().dig(wheel, fx!(1.5), fx!(-1)).unwrap();
    let rises = Vec::from_iter(heights(&game).iter().zip(before).map(|(is, was)| is - was));
    assert!(rises[0] > 0.5 && rises.iter().all(|it| (it - rises[0]).abs() < 1e-6), "{rises:?}");
}

#[test]
fn homes_go_with_the_land_but_for_one_on_a_table() {
    for depth in [-3.0, -0.5, 3.0] {
        let mut game = load(&format!(
            "{FIELD}part.low = {{ copy = 'box', at = [0, 0.5, 0] }}
            part.high = {{ copy = 'box', at = [0, 1.5, 0] }}
            part.table = {{ at = [4, 0.5, 0], solid = {{ shape = 'box', size = [2, 1, 2] }} }}
            part.served = {{ copy = 'box', at = [4, 1.5, 0] }}
            part.far = {{ copy = 'box', at = [25, 0.5, 0] }}"
        ));
        game.scene_mut().edit_land(Vec3::ZERO, fx!(9), |at| at.y - n(depth)).unwrap();
        idle(&mut game, 10);
        let served = (0.5 - depth).max(1.5);
        for (name, y) in [
            ("low", 0.5 - depth),
            ("high", 1.5 - depth),
            ("served", served),
            ("far", 0.5),
            ("table", 0.5),
        ] {
            game.scene_mut().reset(name).unwrap();
            near(at(&game, name).y.to_f64(), y, 0.001);
        }
    }
}

#[test]
fn a_part_that_is_spawned_on_the_land_keeps_its_height_over_it() {
    use ninepin_worlds::specs::*;
    let mut game = load(FIELD);
    let scene = game.scene_mut();
    scene.edit_land(Vec3::ZERO, fx!(9), |_| fx!(4)).unwrap();
    let ball = PartSpec::new().copy("ball").on_land(true).at(vec3!(0, 2, 0));
    let id = scene.spawn(ball, Pose::at(vec3!(3, 9, 0))).unwrap();
    assert_near(scene.part(id).unwrap().pose().at, [3.0, 15.0, 0.0], 0.001);
}
