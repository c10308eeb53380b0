//! What a file may not say of beings and the things that they use.

use super::*;

#[test]
fn each_mistake_is_refused_with_its_cause() {
    let edges = "edges = { x = [-1, 1], y = [0, 2] }";
    let cases = [
        ("beings.walk_sped = 2".to_owned(), "walk_speed"),
        ("beings.height = 0".into(), "outside its range"),
        ("part.a = { being = true, scale = 2 }".into(), "`height`"),
        ("beings.radius = 1".into(), "radius over its height"),
        ("beings.max_slope = '90 deg'".into(), "steepest ground"),
        ("beings.deadly_landing = 5".into(), "more than `harmless_landing`"),
        (
            "part.a = { being = true, solid = { shape = 'sphere', radius = 1 } }".into(),
            "all of its body",
        ),
        (
            "part.a = { being = true, part.hat.solid = { shape = 'sphere', radius = 1 } }".into(),
            "all of its body",
        ),
        ("part.a.being = true\naction.b.throw = { part = 'a', speed = 1 }".into(), "is a being"),
        ("part.a.platform.floor = 1".into(), "`stand_on`"),
        ("part.a.platform.stand_on = { x = [1, -1], z = [0, 1] }".into(), "less than the second"),
        (
            "part.a.platform = { stand_on = { x = [0, 1], z = [0, 1] }, walls = 1 }".into(),
            "needs `on`",
        ),
        (
            "part.a.platform = { stand_on = { x = [0, 1], z = [0, 1] }, walls = 1, on = ['lft'] }"
                .into(),
            "`left`",
        ),
        ("part.a.motion.keyframes = []".into(), "at least one keyframe"),
        ("part.a.motion.keyframes = [{ move = [1, 0, 0], over = 0 }]".into(), "at least 1/60 s"),
        ("part.a.motion.keyframes = [{ move = [900, 0, 0], over = 1 }]".into(), "limit on speed"),
        (
            "part.a.motion = { keyframes = [{ over = 1 }], repeat = 'pingpong' }".into(),
            "`ping_pong`",
        ),
        (
            "part.a = { motion.keyframes = [{ over = 1 }], body.kind = 'dynamic' }".into(),
            "kinematic",
        ),
        ("part.a.seat.places = 0".into(), "at least one place"),
        (
            "part.a = { seat.rocking = true, solid = { shape = 'sphere', radius = 1 }, body = {} }"
                .into(),
            "cannot rock",
        ),
        ("part.a.area.shape = 'sphere'".into(), "`radius`"),
        ("part.a.area = { shape = 'cylinder', above = 2, below = 1 }".into(), "no space"),
        (
            "part.a.area = { shape = 'box', senses = 'props', wakes = true }".into(),
            "must sense visitors",
        ),
        ("part.a.gate.shift = [1, 0, 0]".into(), "needs `edges`"),
        (format!("part.a.gate = {{ {edges} }}"), "needs a `shift`"),
        (format!("part.a.gate = {{ {edges}, to = 'b' }}"), "no part named `b`"),
        (format!("part.a.gate = {{ {edges}, to = 'a', shift = [1, 0, 0] }}"), "not both"),
        (
            format!("flags.open = true\npart.a.gate = {{ {edges}, to = 'a', when = 'opn' }}"),
            "`open`",
        ),
        (format!("part.a.gate = {{ {edges}, to = 'a', slot = true }}"), "no solid"),
        (
            format!(
                "part.a = {{ solid = {{ shape = 'sphere', radius = 3 }}, gate = {{ {edges}, to = 'a', slot = true }} }}"
            ),
            "only through boxes",
        ),
        ("flags.limp = true".into(), "use this word"),
        ("action.a.set = 'door'".into(), "no flag"),
    ];
    for (text, cause) in cases {
        let error = refusal(&text);
        assert!(error.to_string().contains(cause) && error.line().is_some(), "{text}\n{error}");
    }
}

#[test]
fn acts_that_make_no_sense_are_refused_and_removing_any_part_leaves_a_world_that_runs() {
    let mut walk = Walk::new(shipped("island"));
    let scene = walk.scene();
    assert!(matches!(
        scene.glide(player(0), Pose::IDENTITY, Glide::default()),
        Err(Error::IsBeing(_))
    ));
    assert!(matches!(scene.grab(player(0), "cottage"), Err(Error::NoBody(_))));
    assert!(matches!(scene.go_limp("ball", Vec3::ZERO), Err(Error::NoSuch { .. })));
    scene.grab(player(0), "ball").unwrap();
    assert!(matches!(scene.grab(player(0), "pin0"), Err(Error::IsBusy(_))));
    scene.go_limp(player(0), Vec3::ZERO).unwrap();

    for name in Vec::from_iter(walk.game.scene().parts().map(|part| part.name().to_owned())) {
        let mut game = walk.game.clone();
        game.scene_mut().remove(&*name).unwrap();
        play(&mut game, "input = [{ tick = 0, walk = 1 }]", 3);
        let mode = game.scene().being(player(0)).map(|it| it.mode()).ok();
        let expected = if name.starts_with("player0/") { Mode::Standing } else { Mode::Limp };
        assert_eq!(mode, (name != "player0").then_some(expected), "{name}");
    }
}
