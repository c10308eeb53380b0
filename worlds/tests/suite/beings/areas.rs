//! What areas sense, and their settings.

use super::*;

fn occupants(game: &Match, name: &str) -> Vec<String> {
    part(game, name).occupants().map(|part| part.name().to_owned()).collect()
}

#[test]
fn each_shape_holds_the_space_inside_it_bounded_or_not() {
    let cases = [
        ("shape = 'sphere', radius = 4, at = [0, 0.2, 0]", [0.0, 4.19, 0.0], [3.0, 0.2, 3.0]),
        ("shape = 'box', size = [2, 4, 6]", [-0.99, 1.99, 2.99], [0.0, 2.01, 0.0]),
        ("shape = 'box', x = [1, 2], z = [-1, 0]", [1.5, 9e6, -0.5], [0.9, 0.0, -0.5]),
        ("shape = 'cylinder', radius = 1, height = 2", [0.7, 0.99, 0.7], [0.75, 0.0, 0.75]),
        ("shape = 'cylinder', radius = 15, above = 3", [14.0, 9e6, 0.0], [0.0, 2.9, 0.0]),
        ("shape = 'cylinder', below = -150", [9e6, -151.0, -9e6], [0.0, -149.0, 0.0]),
    ];
    for (area, inside, outside) in cases {
        let game = load(&format!(
            "part.zone = {{ at = [0, 7, 0], rotation = '90 deg', scale = 0.5, area = {{ {area} }} }}"
        ));
        let contains = |[x, y, z]: [f64; 3]| {
            part(&game, "zone").area_contains(v(z / 2.0, 7.0 + y / 2.0, -x / 2.0))
        };
        assert!(contains(inside) && !contains(outside), "{area}");
    }
}

#[test]
fn it_tells_who_entered_and_left_and_when_it_has_been_held() {
    let mut game = load(&format!(
        "part.post = {{ at = [0, 0, 3], area = {{ shape = 'sphere', radius = 1.5, held = 1 }} }}
         action.wish.offered = 'post.held and post.occupied and post.has_me'
         {FLOOR}"
    ));
    let wishes =
        [80, 130, 170].map(|tick| format!("{{ tick = {tick}, action = 'wish' }}")).join(", ");
    let events = play(&mut game, &format!("input = [{{ tick = 0, walk = 1 }}, {wishes}]"), 200);
    // It goes 0.15 m in 9 ticks, and then 3 cm a tick.
    let ticks = ["entered post player0", "held post", "left post player0", "action wish"]
        .map(|it| ticks_of(&events, it));
    assert_eq!(ticks, [[54], [114], [155], [131]]);
}

#[test]
fn it_senses_beings_visitors_props_or_a_tag_and_moves_with_its_part() {
    let area = |name: &str, senses: &str| {
        format!(
            "part.{name} = {{ parent = 'cart', area = {{ shape = 'sphere', radius = 3, {senses} }} }}\n"
        )
    };
    let kinds = [
        ("all", ""),
        ("visitors", "senses = 'visitors'"),
        ("props", "senses = 'props'"),
        ("gold", "tag = 'gold'"),
    ];
    let mut walk = Walk::on_floor(&format!(
        "{}part.cart = {{ at = [-10, 0, 0], motion.keyframes = [{{ move = [10, 0, 0], over = 1 }}, {{ over = 1 }}, {{ move = [10, 0, 0], over = 1 }}] }}
         part.guard = {{ at = [1, 0, 0], being = true }}
         part.ball = {{ at = [0, 0.5, 1], solid = {{ shape = 'sphere', radius = 0.5 }}, body = {{}} }}
         part.coin = {{ at = [0, 1, 0], tags = ['gold'] }}",
        String::from_iter(kinds.map(|(name, senses)| area(name, senses)))
    ));
    let all = |walk: &Walk| kinds.map(|(name, _)| occupants(&walk.game, name).join(" "));
    assert_eq!(all(&walk), [""; 4]);
    assert_eq!(all(walk.run(70)), ["guard player0", "player0", "ball", "coin"]);
    assert!(part(&walk.game, "ball").is_asleep());

    walk.scene().set_pose("coin", Pose::at(v(0.0, 50.0, 0.0))).unwrap();
    walk.scene().remove("guard").unwrap();
    walk.scene().go_limp(player(0), Vec3::ZERO).unwrap();
    assert_eq!(all(walk.run(1)), ["player0", "player0", "ball", ""]);
    assert_eq!(all(walk.run(120)), [""; 4]);
}

#[test]
fn a_prop_that_rolls_through_enters_and_leaves_with_what_it_carries() {
    let mut game = load(&format!(
        "part.goal.area = {{ shape = 'box', z = [2, 3], senses = 'props', tag = 'flag' }}
         part.ball = {{ at = [0, 0.5, 0], solid = {{ shape = 'sphere', radius = 0.5 }}, body.velocity = [0, 0, 5], part.flag.tags = ['flag'] }}
         {FLOOR}"
    ));
    let events = Vec::from_iter(play(&mut game, "", 90).into_iter().map(|it| it.1));
    assert_eq!(
        events,
        ["entered goal ball", "entered goal ball.flag", "left goal ball", "left goal ball.flag"]
    );
}

#[test]
fn settings_hold_inside_and_a_sheltered_place_has_no_sea() {
    let world = |more: &str| {
        let floor = "part.ramp = { at = [0, -1, 5], rotation = '180 deg', solid = { shape = 'ramp', size = [4, 2, 10] } }";
        let mut walk = Walk::new(&format!(
            "sea.level = 0\n{floor}\npart.dock.area = {{ shape = 'box', z = [1, 20], {more} }}"
        ));
        walk.go(1.0).run(240);
        let (scene, feet) = (walk.game.scene(), walk.me().feet());
        (
            feet.y < fx!(-1),
            scene.is_sheltered(feet),
            scene.is_underwater(feet),
            scene.is_underwater(feet + Vec3::Y * 9),
        )
    };
    assert_eq!(world("sheltered = true"), (true, true, false, false));
    assert_eq!(world("underwater = true"), (false, false, true, true));
}

#[test]
fn a_visitor_who_enters_wakes_the_regions_props_and_another_being_does_not() {
    for wakes in ["true", "'yard'"] {
        let mut walk = Walk::on_floor(&format!(
            "design.box = {{ solid = {{ shape = 'box', size = [1, 1, 1] }}, body = {{}} }}
             part.view = {{ at = [0, 0, 12], area = {{ shape = 'sphere', radius = 10, wakes = {wakes} }} }}
             part.yard = {{ at = [0, 0, 12], part.near = {{ copy = 'box', at = [3, 4, 0] }} }}
             part.far = {{ copy = 'box', at = [30, 4, 0] }}
             part.guard = {{ at = [0, 0, 9], being = true }}"
        ));
        let heights =
            |walk: &Walk| ["yard.near", "far"].map(|name| at(&walk.game, name).y.to_f64().floor());
        assert_eq!(heights(walk.run(60)), [4.0, 4.0]);
        assert_eq!(heights(walk.go(1.0).run(180)), [0.0, 4.0]);
    }
}
