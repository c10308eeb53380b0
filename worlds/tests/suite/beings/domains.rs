//! Parts that hold others.

use super::*;

const HALL: &str = r#"
beings.inventory = 2
action = { open.open = {}, take.take = {}, wear.outfit = {}, put.put = {}, drop.drop = {} }
design.cube = { solid = { shape = "box", size = [0.4, 0.4, 0.4] }, body.mass = 2 }
part.guard = { at = [3, 0, 0], being = {} }
part.helmet = { copy = "cube", inside = "chest", worn_at = [0, 1.9, 0] }
[part.chest]
at = [0, 0.25, 1.5]
solid = { shape = "box", size = [1, 0.5, 0.5] }
domain = { kind = "container", size = [0.9, 0.45, 0.45], open = false }
"#;

impl Walk {
    fn sees(&self, observer: &str, part: &str) -> bool {
        self.game.scene().can_see(observer, part).unwrap()
    }

    fn holder(&self, name: &str) -> Option<String> {
        part(&self.game, name).holder().map(|it| it.name().into())
    }

    fn cube(&mut self, name: &str, at: Vec3) {
        self.scene().spawn_as("cube", name, Pose::at(at)).unwrap();
    }

    #[track_caller]
    fn refused(&mut self, thing: &str, holder: &str, cause: &str) {
        let before = to_bytes(&self.game.save());
        let error = self.scene().put_in(thing, holder).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(to_bytes(&self.game.save()), before);
    }
}

#[test]
fn a_human_meets_the_chest_but_never_the_helmet_in_it() {
    // The inside of this one sticks out toward the human.
    let mut walk = Walk::on_floor(
        &HALL.replace("open = false", "at = [0, 0, -0.7]").replace("[1, 0.5, 0.5]", "[1, 3, 0.5]"),
    );
    assert!(at(&walk.game, "helmet").z < fx!(0.9));
    let radius = walk.me().character().def().radius.to_f64();
    near(walk.go(1.0).run(120).feet()[2], 1.25 - radius, 0.03);
}

#[test]
fn the_helmet_is_seen_only_in_an_open_chest_that_is_seen_and_near() {
    let mut walk = Walk::on_floor(HALL);
    assert!(
        walk.sees("player0", "chest")
            && !walk.sees("player0", "helmet")
            && !part(&walk.game, "helmet").is_shown()
    );
    walk.act("open");
    assert!(walk.sees("player0", "helmet") && part(&walk.game, "helmet").is_shown());
    assert!(walk.sees("guard", "chest") && !walk.sees("guard", "helmet"));

    let fog = Walk::on_floor(&format!("sight = 1\n{}", HALL.replace("false", "true")));
    assert!(!fog.sees("player0", "chest") && !fog.sees("player0", "helmet"));
}

#[test]
fn what_is_in_a_part_with_no_domain_is_seen_with_it() {
    let walk = Walk::on_floor(&HALL.replace("domain =", "# "));
    assert!(walk.holder("helmet").unwrap() == "chest" && walk.sees("guard", "helmet"));
}

#[test]
fn others_see_only_what_is_outfitted_and_it_goes_with_its_wearer() {
    let mut walk = Walk::on_floor(HALL);
    assert_eq!(walk.act("take").holder("helmet").unwrap(), "chest");
    assert_eq!(walk.act("open").act("take").holder("helmet").unwrap(), "player0");
    assert!(walk.sees("player0", "helmet") && !walk.sees("guard", "helmet"));
    assert!(walk.act("wear").sees("guard", "helmet"));
    walk.go(-1.0).run(90);
    assert_near(at(&walk.game, "helmet") - walk.me().feet(), [0.0, 1.9, 0.0], 1e-4);
    assert!(
        walk.scene().take("guard", "helmet").unwrap_err().to_string().contains("another has it")
    );

    walk.go(0.0).run(30).act("drop").run(120);
    assert_eq!(walk.holder("helmet"), None);
    near(at(&walk.game, "helmet").y.to_f64(), 0.2, 0.01);
    let kinds = ["opened", "taken_out", "put_in", "outfitted"].map(|kind| walk.told(kind).len());
    assert_eq!(kinds, [1, 2, 1, 1]);
}

#[test]
fn a_tipped_crate_spills_what_is_beside_it_in_the_world_and_keeps_what_it_contains() {
    let mut walk = Walk::new(shipped("island"));
    walk.run(120).scene().put_in("crate.apple1", "crate").unwrap();
    let offset =
        |walk: &Walk, name| part(&walk.game, "crate").pose().to_local(at(&walk.game, name));
    let (stuck, was) = (offset(&walk, "crate.apple1"), at(&walk.game, "crate"));
    assert!(offset(&walk, "crate.apple0").length() < fx!(0.4));
    let tipped = Pose::new(was + Vec3::Y * 3, Quat::from_axis_angle(Vec3::X, fx!(2.6)));
    let loose = tipped * offset(&walk, "crate.apple0");
    walk.scene().set_pose("crate", tipped).unwrap();
    walk.scene().set_pose("crate.apple0", Pose::at(loose)).unwrap();
    for _ in 0..50 {
        walk.scene().set_pose("crate", tipped).unwrap();
        walk.scene().set_velocity("crate", Vec3::ZERO).unwrap();
        walk.run(1);
    }
    assert!(offset(&walk, "crate.apple0").length() > Fx::ONE);
    assert_near(offset(&walk, "crate.apple1"), floats(stuck), 1e-6);
}

#[test]
fn a_cycle_is_refused() {
    let mut walk = Walk::on_floor(HALL);
    ["a", "b", "c"].iter().zip(1..).for_each(|(name, k)| walk.cube(name, Vec3::Y * 3 * k));
    walk.scene().put_in("a", "b").unwrap();
    walk.scene().put_in("b", "c").unwrap();
    for holder in ["a", "b", "c"] {
        walk.refused("c", holder, "inside itself");
    }
    let error = refusal("part.a.inside = 'b'\npart.b.inside = 'a'").to_string();
    assert!(error.contains("inside itself"), "{error}");
}

#[test]
fn a_container_keeps_things_within_its_size_and_refuses_what_does_not_fit() {
    let mut walk = Walk::on_floor(HALL);
    ["a", "b", "c"].iter().zip(1..).for_each(|(name, k)| walk.cube(name, Vec3::Y * 3 * k));
    walk.refused("a", "chest", "closed");
    walk.act("open").scene().put_in("a", "chest").unwrap();
    walk.refused("b", "chest", "does not fit");
    walk.refused("guard", "chest", "being");
    let [helmet, other] =
        ["helmet", "a"].map(|name| floats(at(&walk.run(60).game, name) - v(0.0, 0.25, 1.5)));
    for place in [helmet, other] {
        assert!(
            place.iter().zip([0.25, 0.025, 0.025]).all(|(it, most)| it.abs() <= most + 1e-6),
            "{place:?}"
        );
    }
    assert!((helmet[0] - other[0]).abs() > 0.3999);

    ["b", "c"].into_iter().for_each(|name| walk.scene().put_in(name, player(0)).unwrap());
    walk.refused("a", "player0", "full");
}

#[test]
fn a_long_thing_is_turned_to_fit() {
    let walk = Walk::on_floor(&format!(
        "part.sword = {{ inside = 'chest', solid = {{ shape = 'box', size = [0.04, 0.85, 0.02] }}, body.mass = 1 }}\n{HALL}"
    ));
    near((part(&walk.game, "sword").pose().rotation * Vec3::Y).x.abs().to_f64(), 1.0, 1e-6);
}

#[test]
fn nothing_is_lost_with_its_holder() {
    let mut walk = Walk::on_floor(HALL);
    walk.scene().remove("chest").unwrap();
    assert_near(at(&walk.run(120).game, "helmet"), [0.0, 0.2, 1.5], 0.02);

    walk.scene().take(player(0), "helmet").unwrap();
    let mut inputs = walk.inputs.next();
    inputs.remove(player(0));
    walk.game.step(&inputs);
    assert!(walk.holder("helmet").is_none() && part(&walk.game, "helmet").body().is_some());
}

#[test]
fn only_parts_of_one_physical_domain_collide() {
    let mut walk = Walk::on_floor(
        "design.ball = { solid = { shape = 'sphere', radius = 0.2 }, body = { mass = 1, awake = true } }
         part.dream.domain = 'physical'
         part.cloud = { inside = 'dream', at = [0, 1, 4], solid = { shape = 'box', size = [4, 2, 4] } }
         part.dreamt = { copy = 'ball', inside = 'dream', at = [1, 4, 4] }
         part.real = { copy = 'ball', at = [1, 4, 4] }",
    );
    assert!(walk.go(1.0).run(300).feet()[2] > 7.0);
    assert_near(at(&walk.game, "dreamt"), [1.0, 2.2, 4.0], 0.01);
    assert_near(at(&walk.game, "real"), [1.0, 0.2, 4.0], 0.01);
    walk.scene().take_out("dreamt").unwrap();
    assert!(at(&walk.run(90).game, "dreamt").y < Fx::ONE);
}

struct EndlessBag;

impl Domain for EndlessBag {
    fn admit(&self, _: Part, thing: Part) -> Result<Pose, &'static str> {
        if thing.has_tag("sharp") { Err("it would tear the bag") } else { Ok(Pose::IDENTITY) }
    }

    fn shows(&self, _: Part, _: Part, observer: Option<Part>) -> bool {
        observer.is_some_and(|it| it.has_tag("wizard"))
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Magic;

impl Game for Magic {
    type Input = ();
    type Event = ();
    const ID: &'static str = "magic";
    const REVISION: u32 = 1;
    const DOMAINS: &'static [(&'static str, &'static dyn Domain)] = &[("endless", &EndlessBag)];

    fn start(_: &mut Scene, _: &file::Fields) -> Result<Magic, FileError> {
        Ok(Magic)
    }
}

#[test]
fn a_game_writes_a_domain_of_its_own() {
    let world = "part = { bag.domain = 'endless', pin.tags = ['sharp'], mage.tags = ['wizard'], whale.inside = 'bag' }";
    let mut game = Match::<Magic>::load(world).unwrap();
    assert_eq!(["mage", "pin"].map(|it| game.scene().can_see(it, "whale").unwrap()), [true, false]);
    assert!(
        game.scene_mut().put_in("pin", "bag").unwrap_err().to_string().contains("tear the bag")
    );
    assert!(refusal(world).to_string().contains("kind of domain"));
}
