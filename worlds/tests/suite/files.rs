//! What a world file means, and how a bad one is refused.

use crate::common::*;

fn crate_with(keys: &str) -> String {
    format!("[part.crate]\nsolid = {{ shape = 'box', size = [1, 1, 1] }}\n{keys}")
}

#[test]
fn the_order_of_parts_and_keys_changes_no_hash() {
    let text = Stock::WORLDS[1].text;
    let (head, crates) = text.split_once("[part]\n").unwrap();
    let reversed = format!("{head}[part]\n{}", Vec::from_iter(crates.lines().rev()).join("\n"))
        .replace("mass = 20, material = \"wood\"", "material = \"wood\", mass = 20");
    let throw = "input = [{ tick = 0, action = 'throw' }]";
    let (mut a, mut b) = (load(text), load(&reversed));
    assert!(play(&mut a, throw, 120).len() > 55);
    play(&mut b, throw, 120);
    assert_eq!(a.hash(), b.hash());
}

#[test]
fn a_file_as_people_save_it_gives_the_hash_of_a_clean_one() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{BOWLING}").encode_utf16().flat_map(unit).collect()
    };
    let variants: [Vec<u8>; 7] = [
        format!("\u{feff}{BOWLING}").into(),
        BOWLING.replace('\n', "\r\n").into(),
        BOWLING.replace('\n', "\r").into(),
        BOWLING.replace(" = ", "\t=\t").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        BOWLING
            .replace("speed = 13", "speed = 1.3e1")
            .replace("mass = 25", "mass = '25_000 g'")
            .replace("radius = 0.5", "radius = '50cm'")
            .replace("sides = 8", "sides = 8.0")
            .replace("-90 deg", "−90°")
            .replace("over = 1.4", "over = '1400 ms'")
            .into(),
    ];
    for variant in variants {
        assert_eq!(Match::<Stock>::load(variant).unwrap().hash(), load(BOWLING).hash());
    }
}

#[test]
fn a_copy_merges_over_its_designs() {
    let game = load(
        r#"
        design.thing = { tags = ["a"], body = { mass = 20, material = "ice" } }
        design.crate = { copy = "thing", solid = { shape = "box", size = [1, 2, 3] } }
        part.plain = { copy = "crate", scale = 0.5, tags = ["b"] }
        part.dense = { copy = "crate", solid = { size = [1, 1, 1] }, body = { density = 500, awake = true } }
        part.round = { copy = "crate", solid = { shape = "sphere", radius = 1 } }
        "#,
    );
    let body = |name| part(&game, name).body().unwrap();
    assert_eq!(body("plain").shape().local_bounds().size(), vec3!(0.5, 1, 1.5));
    assert_eq!((body("plain").mass(), body("dense").mass()), (fx!(20), fx!(500)));
    assert_eq!((body("plain").is_asleep(), body("dense").is_asleep()), (true, false));
    assert_eq!(
        (body("round").shape().rolling_radius(), body("round").material().friction),
        (fx!(1), fx!(0.02))
    );
    assert_eq!(part(&game, "plain").tags(), ["a", "b"]);
}

#[test]
fn a_material_copies_one_of_the_files_own_in_any_order() {
    let materials = "material.a = { copy = 'm', bounce = 0.5 }
        material.m = { copy = 'z', grip = 2 }
        material.z = { copy = 'wood', friction = 0.8, rolling_resistance = 0.25 }";
    for named in ["'a'", "{ copy = 'a' }"] {
        let game =
            load(&format!("{materials}\n{}", crate_with(&format!("body.material = {named}"))));
        let it = part(&game, "crate").body().unwrap().material();
        assert_eq!(
            [it.friction, it.grip, it.bounce, it.rolling_resistance],
            [fx!(0.8), fx!(2), fx!(0.5), fx!(0.25)]
        );
    }
    assert!(refusal("material = { a.copy = 'b', b.copy = 'a' }").cause().contains("copies itself"));
    let misspelt = refusal("material = { a.copy = 'flet', felt = {} }");
    assert!(misspelt.help().unwrap().starts_with("did you mean `felt`?"), "{misspelt}");
}

#[test]
fn a_thing_that_is_written_small_and_scaled_far_up_has_its_whole_size() {
    let world = |scale: f64| {
        let [one, two] = [1.0, 2.0].map(|length| length / scale);
        format!(
            "gravity = [0, 0, 0]
            [part.big]
            scale = {scale}
            part.rope.rope.to = [{two}, 0, 0]
            part.lift.motion.keyframes = [{{ move = [0, {two}, 0], over = 0.5 }}]
            part.swing.motion = {{ period = 2, rock.move = [0, 0, {one}] }}
            part.chest.domain = {{ kind = 'container', size = [0.001, 0.001, 0.001], at = [0, {two}, 0] }}
            part.sun = {{ at = [0, 0, {}], gravity = {{ along = [1, 0, 0], reach = {two} }} }}
            [part.coin]
            inside = 'big.chest'",
            9.0 / scale
        )
    };
    for scale in [128.0, 512.0, 2048.0] {
        let mut game = load(&world(scale));
        assert_near(at(&game, "coin"), [0.0, 2.0, 0.0], scale * 0.001);
        play(&mut game, "", 30);
        let rope = part(&game, "big.rope").soft().unwrap();
        assert_near(rope.particles().last().unwrap().at, [2.0, 0.0, 0.0], 0.01);
        assert_near(at(&game, "big.lift"), [0.0, 2.0, 0.0], 1e-4);
        assert_near(at(&game, "big.swing"), [0.0, 0.0, 1.0], 1e-4);
        let pull = |z| game.scene().physics().gravity_at(v(0.0, 0.0, z)).x;
        assert_eq!([pull(10.9), pull(11.1)], [Fx::ONE, Fx::ZERO]);
    }
}

#[test]
fn a_child_is_placed_turned_and_scaled_by_its_parent() {
    let mut game = load(
        r#"
        part.a_knob = { parent = "house.door", at = [1, 0, 0] }
        [part.house]
        at = [10, 0, 0]
        rotation = "90 deg"
        scale = 2
        part.door = { at = [0, 0, 1], scale = 0.25, solid = { shape = "box", size = [2, 4, 1] } }
        "#,
    );
    assert_near(at(&game, "house.door"), [12.0, 0.0, 0.0], 1e-8);
    assert_near(at(&game, "a_knob"), [12.0, 0.0, -0.5], 1e-8);
    assert_eq!(
        part(&game, "house.door").body().unwrap().shape().local_bounds().size(),
        vec3!(1, 2, 0.5)
    );
    game.scene_mut().set_pose("house", Pose::IDENTITY).unwrap();
    assert_near(at(&game, "a_knob"), [0.5, 0.0, 2.0], 1e-8);
}

#[test]
fn a_fault_is_told_with_its_line_its_cause_and_the_nearest_word() {
    let cases = [
        ("body = { maas = 2 }", "unknown key `maas` in `body`", "`mass`"),
        ("rotaton = 1", "unknown key `rotaton`", "`rotation`"),
        ("body = { material = 'wod' }", "no material named `wod`", "`wood`"),
        ("body = { layer = 'solid' }", "no layer named `solid`", "`solids`"),
        ("body = { mass = '2 kgs' }", "`kgs` is not a unit", "`kg`"),
        ("body = { mass = '1,5 kg' }", "a comma", "1.5"),
        ("parent = 'crat'", "no part named `crat`", "`crate`"),
        ("tags = [“a”]", "not valid TOML", "curly quote"),
        ("body = { mass = 0 }", "limit on mass", ""),
        ("body = { mass = 1, density = 1 }", "not both", ""),
        ("body = { velocity = [0, 201, 0] }", "limit on speed", ""),
        ("at = [0, '10001 km', 0]", "limit on distance", ""),
        ("at = [0, 1e400, 0]", "limit on any number", ""),
        ("at = [0, nan, 0]", "expected a number", ""),
        ("at = [0, 1]", "expected a list of 3 numbers, but found a list of 2", ""),
        ("copy = 'none'", "no design named `none`", ""),
        ("on_land = true", "there is no land", ""),
    ];
    for (keys, cause, help) in cases {
        let error = refusal(&crate_with(keys));
        assert!(error.line() == Some(3) && error.cause().contains(cause), "{keys}: {error}");
        assert!(error.help().unwrap_or_default().contains(help), "{keys}: {error}");
    }
    assert!(refusal("design.unused.body.maas = 1").cause().contains("maas"));
    assert!(refusal("format = 2").cause().contains("reads format 1"));
    assert!(refusal("[part.player3]").cause().contains("kept for a player"));
    assert!(
        refusal("part.a.parent = 'b'\npart.b.parent = 'a'").cause().contains("its own parents")
    );
    assert!(refusal("design.a.copy = 'a'").cause().contains("copies itself"));
    assert!(
        refusal(&crate_with("scale = 200\nbody = {}"))
            .cause()
            .contains("limit on a moving body's size")
    );
    assert!(!refusal("\"\\u001b[2J\" = 1").to_string().contains('\u{1b}'));
}

#[test]
fn a_file_past_a_limit_is_refused_before_it_is_built() {
    let level =
        |k: usize| (0..10).map(move |n| format!("design.d{k}.part.p{n}.copy = 'd{}'\n", k + 1));
    let bomb: String = (0..30).flat_map(level).collect();
    assert!(refusal(&format!("{bomb}design.d30 = {{}}")).cause().contains("limit on parts"));
    assert!(refusal("design.a.part.b.copy = 'a'").cause().contains("nesting"));

    let chain = |depth: usize| {
        (1..depth).fold("part.p0 = {}\n".to_owned(), |text, k| {
            text + &format!("part.p{k}.parent = 'p{}'\n", k - 1)
        })
    };
    assert_eq!(load(&chain(64)).scene().parts().count(), 64);
    assert!(refusal(&chain(65)).cause().contains("nesting"));
    assert!(refusal(&" ".repeat(file::MAX_FILE_BYTES + 1)).cause().contains("64 MiB"));
    assert_eq!(refusal(&format!("a = {}", "[".repeat(100_000))).line(), Some(1));
    assert_eq!(refusal(&format!("{}b = 1", "a.".repeat(100_000))).line(), Some(1));
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let words = [
        "0",
        "-1",
        "1e9",
        "-2147483648",
        "1e-9",
        "''",
        "[]",
        "{}",
        "true",
        "inf",
        "'1e99999999999 m'",
        "0.001",
        "9999",
        "199",
    ];
    let (mut random, mut accepted) = (Random::new(1), 0);
    let rounds = sweep("NINEPIN_ROUNDS", 150);
    for world in Stock::WORLDS {
        let text = world.text.replace("\n  [", "[");
        let is_number = |at: usize| {
            text.as_bytes()[at].is_ascii_digit() && b" [".contains(&text.as_bytes()[at - 1])
        };
        // One height of the land is much like another.
        let before_heights = text.find("heights = ").map_or(text.len(), |at| at + 40);
        let numbers = Vec::from_iter((1..before_heights).filter(|&at| is_number(at)));
        for round in 0..rounds {
            let mut damaged = text.clone().into_bytes();
            if round % 3 == 0 {
                damaged[random.below(text.len() as u32) as usize] = random.next_u64() as u8;
            } else {
                let start = numbers[random.below(numbers.len() as u32) as usize];
                let length = text[start..].find(|c: char| !c.is_ascii_digit() && c != '.').unwrap();
                damaged.splice(
                    start..start + length,
                    words[random.below(words.len() as u32) as usize].bytes(),
                );
            }
            let Ok(mut game) = Match::<Stock>::load(&damaged) else { continue };
            let (mut controls, mut inputs) = (Controls::default(), TickInputs::default());
            for turn in 0..6 {
                controls.action = game.scene().actions().get(turn).map(Action::id);
                inputs.set(player(0), controls.into());
                game.step(&inputs);
            }
            accepted += 1;
        }
    }
    assert!(accepted > rounds / 2, "only {accepted} damaged files were accepted");
}

#[test]
fn held_controls_last_and_one_shots_do_not() {
    let rows = "input = [{ tick = 9, walk = 0 }, { tick = 3, walk = 0.5, jump = true }, { tick = 3, run = true, aim = [1, 2, 3] }, { tick = 6, action = 'bowl' }]";
    let script = Script::load(rows, &load(BOWLING)).unwrap();
    let at = |tick| script.input(player(0), tick).controls;
    assert_eq!(at(2), Controls::default());
    assert_eq!((at(3).walk.value(), at(3).run, at(3).jump), (fx!(0.5), true, true));
    assert_eq!(at(5), at(3).held());
    assert!(at(6).action.is_some() && at(6).aim == Some(vec3!(1, 2, 3)) && !at(6).jump);
    assert_eq!(
        (at(9).walk.value(), at(9).run, at(9).action, at(9).aim),
        (fx!(0), true, None, None)
    );

    let error = Script::load("[[input]]\ntick = 1\naction = 'bowel'", &load(BOWLING)).unwrap_err();
    assert_eq!(
        (error.line(), error.help()),
        (Some(3), Some("did you mean `bowl`? The choices are: bowl, sit"))
    );
}

#[test]
fn an_inputs_file_gives_a_seed_and_names_which_roll_back_with_the_rest() {
    let mut game = load(BOWLING);
    let (start, rows) = (
        game.save(),
        "seed = 7\ninput = [{ tick = 9, name = 'Zoë', team = 2 }, { tick = 9, run = true }]",
    );
    Script::load(rows, &game).unwrap().ticks(2).for_each(|inputs| game.step(&inputs));
    let profile = game.scene().being(Player::new(0).unwrap()).unwrap().profile().unwrap();
    assert_eq!((profile.name(), profile.team()), ("Zoë", 2));
    assert_eq!(game.scene_mut().random().next_u64(), Random::new(7).next_u64());
    game.restore(&start);
    assert_eq!(*game.scene_mut().random(), Random::new(0));

    let long = format!("input = [{{ tick = 0, name = '{}' }}]", "x".repeat(65));
    for (rows, words) in
        [("input = [{ tick = 0 }, { tick = 1, team = 1 }]", "first row"), (&long, "64 bytes")]
    {
        let error = Script::load(rows, &game).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
