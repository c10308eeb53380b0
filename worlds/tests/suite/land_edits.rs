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
