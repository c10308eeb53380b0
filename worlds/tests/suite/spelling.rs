//! Keys, words and names as people write them.

use crate::common::*;
use toml::{Table, Value};

const MORE: &str = include_str!("../../../tests/determinism/states/everything.toml");

fn worlds() -> impl Iterator<Item = &'static str> {
    Stock::WORLDS.iter().map(|world| world.text).chain([MORE])
}

/// Changes each string of a world, which `change` is given with its key.
fn with_strings(world: &str, change: &dyn Fn(&str, &str) -> String) -> String {
    fn visit(key: &str, value: &mut Value, change: &dyn Fn(&str, &str) -> String) {
        match value {
            Value::String(text) => *text = change(key, text),
            Value::Array(items) => items.iter_mut().for_each(|item| visit(key, item, change)),
            Value::Table(table) => table.iter_mut().for_each(|(key, it)| visit(key, it, change)),
            _ => {}
        }
    }
    let mut file = Value::Table(world.parse::<Table>().unwrap());
    visit("", &mut file, change);
    toml::to_string(&file).unwrap()
}

#[test]
fn every_fixed_word_and_unit_gives_the_same_hash_in_capitals() {
    let words = "sphere box ramp capsule cylinder hull mesh none derived itself upright_cylinder trunk dynamic \
        kinematic static once loop ping_pong left right back front top top_left top_right start end beings visitors \
        props ground solids wood ice rubber steel bouncy standard physical inventory container point fixed hinge slider \
        distance cone_twist wheel six_way free locked cast overlap contacts closest_point separation first any all \
        direct electric petrol chassis steer x y z twist";
    let keys = "shape solid derived kind repeat on pin at senses layer layers meets material materials domain find \
        lock_along lock_about x y z twist swing_y swing_z way";
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|it| it == word);
    for world in worlds() {
        let own_layers = world.parse::<Table>().unwrap().remove("layers");
        let shout = |key: &str, text: &str| {
            let is_own =
                key != "senses" && own_layers.as_ref().is_some_and(|it| it.get(text).is_some());
            let is_number = text.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
                && key != "key";
            let is_word = is_among(keys, key) && is_among(words, text) && !is_own;
            if is_word || is_number { text.to_uppercase() } else { text.into() }
        };
        let (plain, loud) =
            (with_strings(world, &|_, text| text.into()), with_strings(world, &shout));
        assert_ne!(plain, loud);
        assert_eq!(load(&loud).hash(), load(&plain).hash());
        assert_eq!(load(&loud).world_id(), load(&plain).world_id());
    }
}

#[test]
fn a_condition_takes_its_own_words_in_any_case_and_the_users_names_in_one() {
    let world = |condition| {
        format!(
            "flags = {{ Open = true, Active = false }}\npart.Ball = {{}}\nquery.Beam.kind = 'overlap'\naction.a.offered = '{condition}'"
        )
    };
    let hash = |condition| load(&world(condition)).hash();
    assert_eq!(
        hash("NOT Standing And (Ball.Asleep OR Beam.Found) AND Tagged:Red Or TEAM:2 or Open"),
        hash("not standing and (Ball.asleep or Beam.found) and tagged:Red or team:2 or Open")
    );
    assert_ne!(hash("Active"), hash("active"));
    assert_ne!(hash("tagged:Red"), hash("tagged:red"));
    for wrong in ["open", "ball.asleep", "beam.found"] {
        assert!(refusal(&world(wrong)).cause().contains("there is no"));
    }
}

#[test]
fn the_users_own_names_keep_their_case_and_their_spelling() {
    assert!(refusal("design.Crate = {}\npart.a.copy = 'crate'").cause().contains("no design"));
    assert!(refusal("design.center = {}\npart.a.copy = 'centre'").cause().contains("no design"));
    let game =
        load("design.d.part.centre.at = [1, 0, 0]\npart.a = { copy = 'd', part.center = {} }");
    assert_eq!([at(&game, "a.centre"), at(&game, "a.center")], [vec3!(1, 0, 0), Vec3::ZERO]);

    let friction = |name: &str| {
        let world = format!(
            "material.Ice.friction = 3\npart.a.solid = {{ shape = 'sphere', radius = 1, material = '{name}' }}"
        );
        part(&load(&world), "a").body().unwrap().material().friction
    };
    assert_eq!(["Ice", "ice", "ICE"].map(friction), [fx!(3), fx!(0.02), fx!(0.02)]);
    assert!(refusal("part.a.at = ['1 Mm', 0, 0]").cause().contains("not a unit"));
}

#[test]
fn american_keys_give_the_same_hash_and_the_same_colours() {
    let own = "part.a = { colour = '#123', solid = { shape = 'sphere', radius = 1 }, body.centre_of_mass = [0, 0.1, 0] }";
    let buggy =
        shipped("buggy").replacen("look.points", "look.paint.tyre = '#f00'\nlook.points", 1);
    assert_ne!(buggy, shipped("buggy"));
    for british in [own, &buggy, shipped("island")] {
        let american = british
            .replace("colour", "color")
            .replace("centre", "center")
            .replace("tyre =", "tire =")
            .replace("\"petrol\"", "\"gasoline\"");
        let [british, american] = [british, &american].map(load);
        let looks = |game: &Match| {
            Vec::from_iter(
                game.scene().parts().map(|it| it.look().map(|it| (it.colour(), it.digest()))),
            )
        };
        assert_eq!((american.hash(), looks(&american)), (british.hash(), looks(&british)));
        assert_eq!(american.world_id(), british.world_id());
    }
}

#[test]
fn a_copy_overrides_its_design_in_either_spelling_and_one_table_may_not_have_both() {
    let game = load("design.d.colour = '#111'\npart.a = { copy = 'd', color = '#222' }");
    assert_eq!(part(&game, "a").look().unwrap().colour().unwrap().to_string(), "#222222");
    for keys in ["color = '#111', colour = '#222'", "colour = '#111', color = '#222'"] {
        let error = refusal(&format!("part.a = {{ {keys} }}"));
        assert!(error.cause().contains("both `color` and `colour`"), "{error}");
    }
}

#[test]
fn a_name_is_the_same_with_its_accents_composed_or_not_in_files_and_in_code() {
    let world = |defined: &str, used: &str| {
        format!(
            "design.'{defined}' = {{ tags = ['{defined}'], solid = {{ shape = 'sphere', radius = 1, material = '{used}' }}, body.layer = '{used}' }}
            material.'{defined}' = {{}}
            layers.'{defined}'.meets = ['{used}']
            flags.'{defined}' = true
            motion.'{defined}'.spin = 1
            part.'{defined}'.copy = '{used}'
            part.fan = {{ parent = '{used}', motion = '{used}' }}
            part.cafz = {{}}
            joint.'{defined}' = {{ kind = 'point', parts = '{used}' }}
            query.'{defined}' = {{ kind = 'overlap', on = '{used}' }}
            action.'{defined}' = {{ offered = '{used} and {used}.asleep', cut = '{used}' }}"
        )
    };
    let (composed, decomposed) = ("caf\u{e9}", "cafe\u{301}");
    let clean = load(&world(composed, composed)).hash();
    for (defined, used) in
        [(composed, decomposed), (decomposed, composed), (decomposed, decomposed)]
    {
        let mut game = load(&world(defined, used));
        assert_eq!(game.hash(), clean);
        Script::load(format!("input = [{{ tick = 0, action = '{used}' }}]"), &game).unwrap();
        let scene = game.scene_mut();
        assert!(scene.part(used).unwrap().has_tag(used) && scene.flag(used) == Ok(true));
        assert!(scene.action(used).is_some() && scene.answer(used).is_ok());
        assert!(scene.layer(used).is_ok() && scene.motion(used).is_ok());
        scene.cut_joint(used).unwrap();
        assert_eq!(scene.joint(used).err(), Some(Error::JointIsLoose(used.into())));
        assert!(scene.spawn_as(used, used, Pose::IDENTITY).is_err(), "the name is taken");
        let new = scene.spawn_as(used, "ne\u{301}", Pose::IDENTITY).unwrap();
        assert_eq!(scene.part("n\u{e9}").unwrap().id(), new);
    }
    let twice = format!("part.'{composed}' = {{}}\npart.'{decomposed}' = {{}}");
    assert!(refusal(&twice).cause().contains("duplicate key"));
}

#[test]
fn a_file_is_found_whichever_way_its_name_stores_its_accents() {
    let solid = Asset::Solid(b"solid = { shape = 'sphere', radius = 1 }".into());
    for written in ["\u{e9}.toml", "e\u{301}.toml"] {
        for stored in ["\u{e9}.toml", "e\u{301}.toml"] {
            let open = |name: &str| {
                (name == stored).then(|| solid.clone()).ok_or("it is not there".into())
            };
            let world = format!("part.a.solid.file = '{written}'");
            let (game, setup) = Match::<Stock>::load_with(world, open).unwrap();
            assert_eq!(Match::<Stock>::load(setup).unwrap().hash(), game.hash());
        }
    }
}
