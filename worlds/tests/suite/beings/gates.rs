//! Crossing gates.

use super::*;

/// A gate across the way at z = 2.
fn gate(keys: &str, more: &str) -> Walk {
    Walk::on_floor(&format!(
        "part.door = {{ at = [0, 0, 2], gate = {{ edges = {{ x = [-1, 1], y = [0, 2] }}, {keys} }} }}\n{more}"
    ))
}

fn crossed(walk: &Walk) -> Vec<&str> {
    walk.told("crossed").iter().map(|it| it["by"].as_str().unwrap()).collect()
}

#[test]
fn a_being_whose_eyes_cross_comes_out_shifted_with_its_facing_and_its_speed() {
    let (mut shifted, mut plain) = (gate("shift = [50, 0, -7]", ""), Walk::on_floor(""));
    for tick in 1..120 {
        let [now, expected] =
            [&mut shifted, &mut plain].map(|walk| walk.go(1.0).run(1).me().feet());
        let shift = if expected.z >= fx!(2) { v(50.0, 0.0, -7.0) } else { Vec3::ZERO };
        assert_eq!((now, shifted.me().mode()), (expected + shift, Mode::Standing), "tick {tick}");
    }
    assert_eq!(crossed(&shifted), ["player0"]);
}

#[test]
fn it_acts_only_inside_its_edges_and_in_one_direction() {
    let starts = ["at = [1.1, 0, 0]", "at = [0, 0, 4], heading = '180 deg'"];
    for start in starts
        .map(|it| format!("start = {{ {it} }}"))
        .into_iter()
        .chain(["beings.height = 2.4".into()])
    {
        assert!(crossed(gate("shift = [50, 0, 0]", &start).go(1.0).run(120)).is_empty(), "{start}");
    }
}

#[test]
fn a_one_way_gate_lets_one_who_walks_backward_through_untouched() {
    for (one_way, count) in [(true, 0), (false, 1)] {
        let mut walk =
            gate(&format!("shift = [50, 0, 0], one_way = {one_way}"), "start.heading = '180 deg'");
        assert_eq!(crossed(walk.go(-1.0).run(120)).len(), count);
    }
    assert_eq!(crossed(gate("shift = [0, 0, -1.8], one_way = true", "").go(1.0).run(260)).len(), 4);
}

#[test]
fn its_condition_is_read_at_every_step_and_may_read_the_being() {
    let beings = "flags.open = false
        part.guard = { at = [0.5, 0, 0], being = true, tags = ['guard'] }
        part.cook = { at = [-0.5, 0, 0], being = true }
        action.open.set = 'open'";
    for (when, opens, who) in [
        ("open", false, ""),
        ("open and visitor", true, "player0"),
        ("tagged:guard or team:0", false, "guard player0"),
    ] {
        let mut walk = gate(&format!("shift = [50, 0, 0], when = '{when}'"), beings);
        let controls = walk.go(1.0).controls;
        ["guard", "cook"].into_iter().for_each(|name| walk.scene().drive(name, controls).unwrap());
        walk.run(60);
        opens.then(|| walk.act("open"));
        assert_eq!(crossed(walk.run(60)).join(" "), who);
    }
}

#[test]
fn an_arrival_gives_its_place_and_facing_and_a_gate_may_turn_or_give_a_facing() {
    let hill = "part.hill = { at = [30, 0, 30], rotation = '90 deg' }";
    let cases = [
        ("to = 'hill'", [30.0, 0.0, 30.0]),
        ("turn = '90 deg', shift = [9, 0, 0]", [9.0, 0.0, 2.0]),
        ("facing = '90 deg'", [0.0, 0.0, 2.0]),
    ];
    for (keys, place) in cases {
        let mut walk = gate(keys, hill);
        walk.go(1.0).until(120, |me| me.heading() > Fx::ONE);
        assert_near(walk.me().feet(), place, 0.03);
        assert_near(walk.run(1).me().part().velocity(), [1.8, 0.0, 0.0], 1e-5);
    }
}

#[test]
fn a_prop_crosses_only_a_gate_that_takes_props_and_its_velocity_turns() {
    let ball = "part.ball = { at = [0.5, 1, 0], solid = { shape = 'sphere', radius = 0.2 }, body = { velocity = [0, 0, 150], gravity_factor = 0 } }";
    assert!(crossed(gate("turn = '90 deg'", ball).run(5)).is_empty());
    let mut walk = gate("turn = '90 deg', shift = [0, 5, 0], props = true", ball);
    assert_eq!(crossed(walk.run(3)), ["ball"]);
    assert_near(at(&walk.game, "ball"), [8.0, 6.0, 1.5], 1e-5);
    assert_near(part(&walk.game, "ball").velocity(), [150.0, 0.0, 0.0], 1e-5);
}

#[test]
fn a_ragdoll_and_a_load_cross_whole() {
    let mut walk = gate(
        "shift = [50, 0, 0]",
        "part.box = { at = [0, 0.2, 0.8], solid = { shape = 'box', size = [0.4, 0.4, 0.4] }, body.mass = 5 }",
    );
    walk.scene().grab(player(0), "box").unwrap();
    assert!(walk.go(1.0).run(120).me().carrying().is_some_and(|it| it.pose().at.x > fx!(49)));

    let mut walk = gate("shift = [50, 0, 0]", "");
    walk.go(1.0).run(60).scene().go_limp(player(0), v(0.0, 0.0, 50.0)).unwrap();
    assert!(walk.run(60).me().limbs().filter(|limb| limb.pose().at.x > fx!(48)).count() == 14);
}

#[test]
fn a_gate_to_another_world_is_an_event_and_moves_nobody() {
    let mut walk = gate("world = 'moon', to = 'crater'", "");
    let [event] = walk.go(1.0).run(120).told("departed")[..] else { panic!() };
    assert_eq!([&event["world"], &event["arrival"], &event["by"]], ["moon", "crater", "player0"]);
    assert_near(walk.me().feet(), [0.0, 0.0, 3.48], 1e-5);
}

const COTTAGE: &str = "flags.open = false
    action.knock.toggle = 'open'
    [part.cottage]
    at = [0, 1.5, 4]
    solid = { shape = 'box', size = [6, 3, 4] }
    [part.cottage.part.glass]
    at = [0, -1.5, -2]
    part.pane.look = { shape = 'box', size = [1, 2, 0.01], at = [0, 1, 0] }
    gate = { across = 'pane', world = 'wonderland', when = 'open', slot = true }";

#[test]
fn the_slot_is_1_1_wide_and_1_deep_and_opens_and_closes_while_the_world_runs() {
    use ninepin_fixed::track::Figure;
    let boxes = |walk: &Walk| part(&walk.game, "cottage").body().unwrap().shape().forms().len();
    let mut walk = Walk::on_floor(COTTAGE);
    assert_eq!(boxes(walk.go(1.0).run(120)), 1);
    near(walk.feet()[2], 2.0 - 0.274, 1e-4);

    assert_eq!(boxes(walk.act("knock").run(60)), 3);
    walk.controls.turn = Axis::new(fx!(0.5));
    assert_near(walk.run(120).me().feet(), [0.55 - 0.274, 0.0, 3.0 - 0.274], 1e-4);
    assert_eq!(walk.told("departed").len(), 1);

    // It does not close on somebody.
    walk.controls.turn = Axis::default();
    assert_eq!(boxes(walk.act("knock").run(5)), 3);
    assert_eq!(boxes(walk.go(-1.0).run(180)), 1);
}

#[test]
fn a_ragdoll_comes_out_on_top_of_an_arrival_and_one_that_is_stopped_is_not_hurt() {
    let mut walk = Walk::new(
        "land = { origin = [-50, -50], cell = 100, heights = [[0, 0], [0, 0]] }
         start.at = [0, 60, 0]
         part.out.at = [20, 0, 0]
         part.net = { at = [0, 9, 0], rotation = { angle = '90 deg', about = [1, 0, 0] }, gate = { edges = { x = [-9, 9], y = [-9, 9] }, to = 'out', stop = true } }",
    );
    walk.run(5).scene().go_limp(player(0), v(0.0, 0.0, 100.0)).unwrap();
    walk.until(300, |me| me.pelvis().x > fx!(15));
    let lowest =
        walk.me().limbs().map(|it| it.body().unwrap().shape().bounds(it.pose()).min.y).min();
    near(lowest.unwrap().to_f64(), 0.0, 0.001);
    walk.until_mode(Mode::GettingUp);
    assert_eq!(walk.me().health(), Fx::ONE);
}

#[test]
fn on_a_moving_deck_a_gate_goes_by_speeds_against_the_deck() {
    let mut walk = Walk::new(
        "[part.deck]
         platform.stand_on = { x = [-9, 9], z = [-9, 9] }
         motion.keyframes = [{ move = [0, 0, -1000], over = 100 }]
         part.out = { at = [5, 0.5, 0], rotation = '180 deg' }
         part.door = { at = [0, 0, 2], gate = { edges = { x = [-1, 1], y = [0, 2] }, one_way = true, to = 'out' } }",
    );
    walk.go(1.0).until(120, |me| me.feet().x > fx!(4));
    assert_near(walk.run(1).me().part().velocity(), [0.0, -G / 60.0, -11.8], 1e-4);
}

#[test]
fn a_turn_out_of_the_level_tips_a_beings_velocity_and_leaves_it_upright() {
    let mut walk = gate("turn = { angle = '-90 deg', about = [1, 0, 0] }, shift = [9, 0, 0]", "");
    walk.go(1.0).until(120, |me| me.feet().x > fx!(4));
    assert_near(walk.run(1).me().part().velocity(), [0.0, 1.8 - G / 60.0, 0.0], 1e-4);
    assert_near(walk.me().part().pose().rotation * Vec3::Y, [0.0, 1.0, 0.0], 1e-6);
}

#[test]
fn a_design_names_its_own_parts_in_each_copy_and_each_spawn() {
    let mut walk = Walk::on_floor(
        "part.first = { copy = 'lift', at = [0, 0, 2] }
         [design.lift.part]
         pad.area = { shape = 'sphere', radius = 1, wakes = 'out' }
         out.at = [10, 0, -3]
         pane = { look = { shape = 'box', size = [1, 4, 0.01] }, motion.keyframes = [{ move = [0, 0, 0.5], over = 0.1 }] }
         door.gate = { across = 'pane', when = 'pad.occupied', to = 'out' }",
    );
    walk.scene().spawn_as("lift", "second", Pose::at(v(10.0, 0.0, 2.0))).unwrap();
    assert_eq!(walk.go(1.0).until(400, |me| me.feet().x > fx!(5)), 88);
    walk.until(400, |me| me.feet().x > fx!(15));
    assert_near(walk.me().feet(), [20.0, 0.0, -1.0], 1e-6);
}
