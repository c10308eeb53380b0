//! Pushing props, beings that collide, knock-back, and carrying.

use super::*;

const PROPS: &str = "layers.props.meets = ['solids', 'props', 'beings']\n";

fn crate_at([x, y, z]: [f64; 3], side: f64, body: &str) -> String {
    format!(
        "{PROPS}part.crate = {{ at = [{x}, {y}, {z}], solid = {{ shape = 'box', size = [{side}, {side}, {side}] }}, body = {{ {body} }} }}\n"
    )
}

#[test]
fn it_pushes_a_prop_where_the_layers_say_so_as_far_as_its_strength_goes() {
    let cases = [
        ("mass = 20", 0.8, 1.5, 5.28),
        ("mass = 20, layer = 'props'", 0.8, 5.6, 4.9),
        ("mass = 2, layer = 'props'", 0.25, 5.6, 5.2),
    ];
    for (body, side, prop, being) in
        cases.into_iter().chain([("mass = 200, layer = 'props'", 0.8, 1.5, 0.826)])
    {
        let mut walk = Walk::on_floor(&crate_at([0.0, side / 2.0, 1.5], side, body));
        assert_near(
            walk.go(1.0).run(180).me().feet(),
            [0.0, 0.0, being],
            if prop == 1.5 { 0.01 } else { 0.4 },
        );
        assert_near(
            at(&walk.game, "crate"),
            [0.0, side / 2.0, prop],
            if prop == 1.5 { 0.01 } else { 0.4 },
        );
    }
}

#[test]
fn it_stands_on_a_prop_and_its_weight_tips_a_seesaw() {
    let mut walk = Walk::on_floor(
        &(crate_at([0.0, 0.4, 0.0], 0.8, "mass = 20, layer = 'props'") + "start.at = [0, 1.5, 0]"),
    );
    assert_near(walk.run(200).me().feet(), [0.0, 0.8, 0.0], 0.005);

    let mut walk = Walk::on_floor(&format!(
        "{PROPS}start.at = [0, 0.55, 1.5]
         part.plank = {{ at = [0, 0.5, 0], solid = {{ shape = 'box', size = [1, 0.1, 4] }}, body = {{ mass = 40, layer = 'props' }} }}
         joint.pivot = {{ kind = 'hinge', parts = ['plank'], axis = [1, 0, 0] }}"
    ));
    assert!(walk.run(120).feet()[1] < 0.25 && walk.me().floor().unwrap().name() == "plank");
}

#[test]
fn beings_pass_through_each_other_unless_they_collide() {
    let other = "part.other = { at = [0, 0, 2], being = true }\n";
    let mut walk = Walk::on_floor(other);
    assert!(walk.go(1.0).run(120).feet()[2] > 3.4 && at(&walk.game, "other") == v(0.0, 0.0, 2.0));

    let mut walk = Walk::on_floor(&format!("{other}beings.collide = true"));
    for _ in 0..180 {
        assert!(walk.go(1.0).run(1).me().feet().z < at(&walk.game, "other").z - fx!(0.54));
    }
    near(part(&walk.game, "other").speed().to_f64(), 0.9, 0.01);

    let mut walk = Walk::on_floor("part.other.being = true\nbeings.collide = true");
    assert!(
        (walk.run(30).me().feet() - at(&walk.game, "other")).length() > fx!(0.54)
            && walk.feet()[1].abs() < 1e-6
    );
}

#[test]
fn a_prop_knocks_a_being_back_as_their_masses_say_only_if_the_world_asks() {
    let thrown = crate_at(
        [0.0, 1.0, 3.0],
        0.5,
        "mass = 30, layer = 'props', velocity = [0, 0, -10], gravity_factor = 0",
    );
    let mut walk = Walk::on_floor(&thrown);
    assert!(walk.run(60).me().feet() == Vec3::ZERO && at(&walk.game, "crate").z > fx!(0.5));

    let mut walk = Walk::on_floor(&format!("{thrown}beings.knock_back = true"));
    walk.until(60, |me| me.part().speed() > Fx::ZERO);
    let speed = 10.0 * 30.0 / (30.0 + 70.0);
    assert_near(walk.me().part().velocity(), [0.0, 0.0, 12.0 / 60.0 - speed], 0.02);
    near(walk.run(60).feet()[2], -speed * speed / 24.0, 0.03);
    assert_eq!(walk.told("shoved")[0]["by"], "crate");

    let mut walk =
        Walk::on_floor(&format!("{thrown}beings = {{ knock_back = true, knock_down = 2.5 }}"));
    assert!(walk.until_mode(Mode::Limp) < 20);
}

#[test]
fn going_limp_on_command_adds_the_impulse_to_its_momentum() {
    let mut walk = Walk::new(
        "gravity = [0, 0, 0]\nstart.heading = '90 deg'\naction.dive.limp.impulse = [0, 35, 140]",
    );
    let momentum = walk
        .act("dive")
        .run(20)
        .me()
        .limbs()
        .fold(Vec3::ZERO, |sum, it| sum + it.velocity() * it.body().unwrap().mass());
    assert_near(momentum, [140.0, 35.0, 0.0], 0.05);
}

#[test]
fn a_shove_reaches_the_being_in_front_and_not_one_behind() {
    let mut walk = Walk::on_floor(
        "part.ahead = { at = [0, 0, 1.2], being = true }\npart.behind = { at = [0, 0, -0.7], being = true }\naction.shove.shove = { speed = 4, lift = 2 }",
    );
    assert_near(
        part(&walk.act("shove").game, "ahead").velocity(),
        [0.0, 2.0 - G / 60.0, 4.0],
        1e-5,
    );
    assert_eq!(
        (at(&walk.run(90).game, "behind").z, walk.act("shove").told("shoved").len()),
        (n(-0.7), 1)
    );
}

#[test]
fn it_grabs_carries_and_throws_a_prop_and_drops_one_that_is_held_back() {
    let hands = "action.grab.grab = {}\naction.hurl = { offered = 'carrying', hurl = { speed = 8, lift = 2 } }\n";
    let heavy = crate_at([0.0, 0.25, 1.0], 0.5, "mass = 36, layer = 'props'");
    assert!(Walk::on_floor(&format!("{hands}{heavy}")).act("grab").me().carrying().is_none());

    let world = format!("{hands}{}", crate_at([0.0, 0.25, 1.0], 0.5, "mass = 20, layer = 'props'"));
    let mut walk = Walk::on_floor(&world);
    walk.act("grab").go(1.0).controls.turn = Axis::new(Fx::ONE);
    let held = walk.run(120).me().part().pose().to_local(at(&walk.game, "crate"));
    assert_near(held, [0.0, 1.08, 0.75], 0.07);
    walk.controls.turn = Axis::default();
    let ahead = floats(walk.run(30).me().part().pose().rotation * Vec3::Z);
    assert_near(
        part(&walk.act("hurl").game, "crate").velocity(),
        [9.8 * ahead[0], 2.0 - G / 60.0, 9.8 * ahead[2]],
        1e-4,
    );
    assert!(walk.me().carrying().is_none() && walk.told("released").len() == 1);

    let mut walk = Walk::on_floor(&format!(
        "{world}joint.tether = {{ kind = 'distance', rope = true, parts = ['crate'], at = [0, 0, 1], length = 2 }}"
    ));
    assert!(
        walk.act("grab").go(-1.0).run(200).me().carrying().is_none()
            && walk.told("grabbed").len() == 1
    );
}

#[test]
fn eight_bots_in_sumo_shove_throw_fall_out_and_score() {
    let mut crowd = super::roaming::Crowd::new("sumo", 8, 1);
    crowd.run(60 * 60);
    for event in ["shoved", "grabbed", "released", "went_limp", "ring_out", "crossed"] {
        assert!(crowd.counts.get(event) > Some(&2), "{event}: {:?}", crowd.counts);
    }
    let scores = crowd.game.game().scores();
    let (outs, points) = (scores[0].1, scores[1..].iter().map(|it| it.1).sum::<i64>());
    assert!(
        scores.len() == 9
            && outs == crowd.counts["ring_out"] as i64
            && points > -outs
            && points <= 0,
        "{scores:?}"
    );
    assert!(
        crowd
            .game
            .scene()
            .parts()
            .filter(|it| it.has_tag("crate"))
            .all(|it| it.pose().at.y > fx!(-7))
    );
}
