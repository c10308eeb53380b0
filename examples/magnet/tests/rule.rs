//! A game's own rule gets all that a built-in one does.

use magnet::Scrapyard;
use magnet::magnets::{MagnetKeys, MagnetSpec, Magnets, Switched};
use ninepin::prelude::*;
use ninepin::specs::*;
use ninepin::state::{from_bytes, to_bytes};
use ninepin::{Script, Stock, check};
use serde_json::Value;

const YARD: &str = Scrapyard::WORLDS[0].text;
const SWITCH: &str = "input = [{ tick = 200, action = 'switch' }]";

fn command(arguments: &[&str]) -> String {
    let output =
        std::process::Command::new(env!("CARGO_BIN_EXE_magnet")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_magnet_lifts_iron_until_it_is_switched_off_and_the_trace_tells_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = folder.path().join("inputs.toml");
    std::fs::write(&inputs, SWITCH).unwrap();
    let trace = command(&[
        "run",
        "scrapyard",
        "--ticks",
        "400",
        "--trace",
        "--every",
        "200",
        "--inputs",
        inputs.to_str().unwrap(),
    ]);
    let lines =
        Vec::from_iter(trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let height = |line: usize, part: &str| lines[line]["parts"][part]["at"][1].as_f64().unwrap();
    assert!(height(1, "anvil") > 1.0 && height(1, "log") < 0.21 && height(2, "anvil") < 0.3);
    assert_eq!([1, 2].map(|line| &lines[line]["parts"]["crane"]["magnet"]), [true, false]);
    let switched =
        serde_json::json!({ "tick": 201, "event": "switched", "part": "crane", "on": false });
    assert!(lines[2]["events"].as_array().unwrap().contains(&switched), "{}", lines[2]["events"]);
}

#[test]
fn its_keys_are_in_the_schema_and_in_the_errors_of_its_own_game_alone() {
    let schema: Value = serde_json::from_str(&command(&["schema"])).unwrap();
    let strength = &schema["definitions"]["magnet.magnets.MagnetSpec"]["properties"]["strength"];
    assert!(
        strength["default"] == 60
            && strength["description"].as_str().unwrap().starts_with("The pull")
    );
    let refusal = Match::<Scrapyard>::load(YARD.replace("reach", "raech")).err().unwrap();
    assert!(refusal.help().unwrap().starts_with("did you mean `reach`?"));
    assert!(Match::<Stock>::load(YARD).err().unwrap().cause().contains("unknown key `magnet`"));
}

#[test]
fn it_rolls_back_and_a_desync_names_its_field() {
    let mut game = Match::<Scrapyard>::load(YARD).unwrap();
    let script = Script::load(SWITCH, &game).unwrap();
    check::assert_deterministic::<Match<Scrapyard>>(YARD, script.ticks(220));

    let before = game.save();
    script.ticks(201).for_each(|inputs| game.step(&inputs));
    let told = |event: &Event| matches!(event, Event::Rule(own) if own.get::<Switched>().is_some_and(|it| !it.on));
    assert!(game.scene().events().iter().any(told));
    game.restore(&from_bytes(&to_bytes(&before)).unwrap());

    let (hash, crane) = (game.hash(), game.scene().part("crane").unwrap().id());
    game.scene_mut().rule_mut::<Magnets>().all.get_mut(crane.into()).unwrap().strength += Fx::ULP;
    let [was, is] = [&before, &game.save()].map(Match::<Scrapyard>::fields_of);
    let paths = Vec::from_iter(check::differences(&was, &is).into_iter().map(|it| it.path));
    assert_ne!(game.hash(), hash);
    assert_eq!(paths, [r#"rules["magnets"].state.all["crane"].strength"#]);
}

#[test]
fn a_builder_a_design_and_a_gift_make_the_same_magnet() {
    let magnet = PartSpec::new().magnet(MagnetSpec::new().reach(4).strength(20));
    let ball = SolidSpec::new().shape(ShapeKind::Sphere).radius(fx!(0.1));
    let nail =
        PartSpec::new().at(vec3!(2, 0, 0)).tags(["iron"]).solid(ball).body(BodySpec::new().mass(1));
    let world =
        WorldSpec::new().gravity(Vec3::ZERO).part("nail", nail).design("magnet", magnet.clone());
    let load = |world: WorldSpec| Match::<Scrapyard>::load(world.to_string()).unwrap();

    let built = load(world.clone().part("pole", magnet.clone()));
    let (mut spawned, mut given) = (load(world.clone()), load(world.part("pole", PartSpec::new())));
    spawned.scene_mut().spawn("magnet", Pose::IDENTITY).unwrap();
    given.scene_mut().give("pole", &magnet).unwrap();
    for mut game in [built, spawned, given] {
        game.step(&TickInputs::default());
        // Half way out, the pull is half of its strength.
        let gained = game.scene().part("nail").unwrap().velocity().x.to_f64();
        assert!((gained + 10.0 / 60.0).abs() < 1e-6, "{gained}");
    }
}

#[test]
fn a_world_with_no_magnet_has_nothing_of_the_rule_in_its_state() {
    let world = "part.ball = { solid = { shape = 'sphere', radius = 1 }, body.awake = true }";
    let mut game = Match::<Scrapyard>::load(world).unwrap();
    game.step(&TickInputs::default());
    assert_eq!(game.scene().rules_in_use().count(), 0);
}
