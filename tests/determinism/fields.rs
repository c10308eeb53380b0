//! The hash covers every field of the engine's state.

use ninepin::check::{Difference, differences};
use ninepin::physics::JointDef;
use ninepin::specs::{LookSpec, PartSpec, ShapeKeys, ShapeKind};
use ninepin::state::{Digest, Fields, from_bytes, to_bytes};
use ninepin::{
    Controls, Heading, Match, MatchState, Player, Pose, Profile, Script, Simulation, Stock, fx,
    vec3,
};
use std::collections::BTreeSet;

/// A little of everything that a state can hold.
const WORLD: &str = include_str!("states/everything.toml");

/// A sleeper in water, and a sensor and a query that see a soft body.
const WET_AND_SOFT: &str = "
[part.wreck]
at = [500, -90, 500]
solid = { shape = 'sphere', radius = 1 }
body = {}
[part.mould]
at = [30, 0.27, -30]
solid = { shape = 'sphere', radius = 1, sensor = true, sense_softs = true }
[query.feeler]
kind = 'closest_point'
at = [30, 1, -30]
softs = true
";

/// What is on a floor that can move, or under another up, and solids that are dormant.
const ABOARD: &str = "
[part.deck]
at = [0, 0.01, -4]
platform.stand_on = { x = [-0.3, 0.3], z = [-0.3, 0.3] }
[part.raft]
at = [20, 3.5, 0]
platform.stand_on = { x = [-2, 2], z = [-2, 2] }
part.goat.roam = { radius = 5, leg = 3, pause = 99 }
part.cradle.motion = 'sway'
part.cow.motion.wander = { radius = 2, steps = 8 }
[part.oak]
at = [0, 40, 40]
solid = { shape = 'sphere', radius = 1 }
motion = 'sway'
[part.elm]
at = [40, 10.6, 0]
solid = { shape = 'sphere', radius = 1 }
motion = 'sway'
[part.vane]
at = [0, 199, 0]
motion = 'point'
[part.pebble]
at = [0, 90.5, 0]
gravity_body.release_on_contact = false
[part.boulder]
at = [0, 90, 0]
gravity_mass = { mass = 0, radius = 1 }
";

/// What only some vehicles, beings and parts have.
const OPTIONS: &str = "
[vehicle.racer]
body = { length = 2, width = 1, height = 0.3, mass = 200 }
engine = { spin_speed = 9, spin_torque = 9, handbrake_torque = 9, differential = 'locked' }
steering.countersteer = 0.5
axles = [
  { at = 0.8, track = 1, wheel = { radius = 0.3, mass = 9, slide_grip = 0.9 }, spring = { stiffness = 9000, length = 0.3 }, driven = true, brake_share = 0.5, differential = 'limited_slip' },
  { at = -0.8 },
]
[part.acrobat]
at = [-40, 60, 30]
being = { crouch_height = 1, crouch_speed = 1, climb_speed = 1, short_jump = 0.4 }
[part.barge]
at = [-30, 60, 30]
solid = { shape = 'box', size = [4, 1, 4] }
body = { mass = 900, awake = true }
hittable = true
ladder = true
[part.racer]
at = [-30, 60.95, 30]
car = 'racer'
";

/// Any change to one of these alone is refused. `dynamics/src/snapshot.rs` tests that they are hashed.
/// A being's controls never have an `action`. A creature has no `other`, `queue` or `search` here, since one search is
/// larger than all the rest; `worlds/tests/suite/creatures.rs` takes those through their bytes.
/// Nobody is on a `ladder`, no car has just `struck` anything, and no wheel is on a `yielding` floor.
const CROSS_CHECKED: [&str; 12] = [
    "action",
    "group",
    "has_holes",
    "ladder",
    "last_material",
    "other",
    "queue",
    "rate",
    "search",
    "struck",
    "users",
    "yielding",
];
/// The insides of pages and of a snapshot, and what shapes and traits work out again from their saved fields.
const REBUILT: &str = "agility around axes bits bvh curvature digest edits faces_at first_piece inertia inner_radius inverse is_default \
    is_plain is_round items kept kilograms len lopsided lopsidedness margin matrix may_rock missing_bits mobility moments \
    most_steering nimbleness nodes per_peak principal reuse_distance rim_mass root roots samples shapes soup sprung starts \
    step thinness unsprung value wheelbase";

fn state() -> MatchState<Stock> {
    let mut game: Match = Match::load(format!("{WORLD}{WET_AND_SOFT}{ABOARD}{OPTIONS}")).unwrap();
    let script =
        Script::load("input = [{ tick = 70, name = 'Ann', action = 'go', turn = 1, aim = [1, 2, 3] }, { tick = 72, action = 'hands' }, { tick = 73, aim = [3, 2, 1] }]", &game)
            .unwrap();
    let mut sit = Controls::default();
    (sit.sit, sit.heading) = (true, Some(Heading::new(fx!(1))));
    game.scene_mut().drive("sitter", sit).unwrap();
    game.scene_mut().drive("driver", sit).unwrap();
    game.scene_mut().grab("porter", "parcel").unwrap();
    for inputs in script.ticks(75) {
        game.step(&inputs);
        if game.tick() == 30 {
            game.scene_mut().shove("porter", vec3!(0, 3, 0)).unwrap();
        }
    }
    let (mut inputs, profile) = (script.ticks(76).last().unwrap(), Profile::new("Bo", 1).unwrap());
    inputs.set_as(Player::new(1).unwrap(), &profile.with_data(&[4]).unwrap(), Default::default());
    game.step(&inputs);
    let scene = game.scene_mut();
    scene.drive("driver", Controls::default()).unwrap();
    scene.spawn_as("crate", "spawned", Pose::at(vec3!(40, 9, 0))).unwrap();
    scene
        .spawn(
            PartSpec::new()
                .look(LookSpec::new().shape(ShapeKind::Sphere).radius(1).colour("#123456"))
                .colour("#654321"),
            Pose::IDENTITY,
        )
        .unwrap();
    scene.dig(vec3!(51, 0, 50), fx!(0.5), fx!(0.2)).unwrap();
    scene.glide("glider", Pose::at(vec3!(30, 1, 0)), Default::default()).unwrap();
    scene.car_mut("racer").unwrap().grip(1, fx!(0.5));
    scene.stop_motion("raft.cradle").unwrap();
    let graze = scene.parse_motion("wander = { radius = 2, steps = 8 }").unwrap();
    scene.queue_motion("raft.cow", &graze).unwrap();
    scene.set_pose("sheet", Pose::at(vec3!(0, 10, -9))).unwrap();
    let ball = scene.body_of("ball").unwrap();
    let hoist = JointDef::pulley(vec3!(0, 9, 0), [vec3!(0, 30, 0); 2], vec3!(0, 9, 0), fx!(2));
    scene.physics_mut().add_joint(None, ball, hoist).unwrap();
    scene.physics_mut().apply_force(ball, vec3!(1, 2, 3)).unwrap();
    game.save()
}

/// The words in some text that stand before a colon.
fn field_names(text: &str) -> BTreeSet<String> {
    let last_word = |before: &str| before.rsplit([' ', '{']).next().unwrap().to_owned();
    let is_a_name =
        |word: &String| !word.is_empty() && word.chars().all(|c| c.is_lowercase() || c == '_');
    text.split(": ").map(last_word).filter(is_a_name).collect()
}

/// The names of the fields on a path.
fn names_on(path: &str) -> impl Iterator<Item = String> {
    path.split('.').map(|step| step.split('[').next().unwrap().to_owned())
}

/// Every field takes at least a byte, so flipping bits in every byte reaches them all. A state that then
/// contradicts itself is refused, and so has no hash.
#[test]
fn flipping_each_field_in_turn_changes_the_hash() {
    let state = state();
    let (bytes, hash, fields) =
        (to_bytes(&state), Match::<Stock>::hash_of(&state), Fields::of(&state));
    let flip_byte = |at: usize| {
        let flip = |bit: u8| {
            let mut bytes = bytes.clone();
            bytes[at] ^= bit;
            from_bytes::<MatchState<Stock>>(&bytes).ok()
        };
        let other = flip(1).or_else(|| flip(2))?;
        let found = differences(&fields, &Fields::of(&other));
        assert!(!found.is_empty(), "byte {at} is read and forgotten");
        assert_ne!(Match::<Stock>::hash_of(&other), hash, "{found:?}");
        assert_eq!(Digest::of(&other), Digest::from_scratch(&other));
        // The ids that a contact goes by are in its path, so with another it is another contact.
        let is_absent = |it: &&Difference| it.path.ends_with(']') && it.a.starts_with("{a: ");
        let ids = found.iter().filter(is_absent).flat_map(|_| ["a".into(), "b".into()]);
        Some(Vec::from_iter(found.iter().flat_map(|it| names_on(&it.path)).chain(ids)))
    };
    let half = |first: usize| Vec::from_iter((first..bytes.len()).step_by(2).filter_map(flip_byte));
    let names = std::thread::scope(|scope| {
        [0, 1].map(|first| scope.spawn(move || half(first))).map(|it| it.join().unwrap())
    })
    .concat();
    let (count, flipped) = (names.len(), BTreeSet::from_iter(names.into_iter().flatten()));
    assert!(2 * count > bytes.len(), "{count} of {}", bytes.len());

    // `Debug` shows the fields that serde does not, so none can be left out unseen.
    let all = field_names(&format!("{state:?}"));
    let is_saved = |name: &&String| format!("{fields:?}").contains(&format!("{name:?}"));
    let (refused, unsaved): (Vec<_>, Vec<_>) = all.difference(&flipped).partition(is_saved);
    let words = |all: Vec<&String>| Vec::from_iter(all.into_iter().cloned()).join(" ");
    assert_eq!(
        (words(refused), words(unsaved)),
        (CROSS_CHECKED.join(" "), Vec::from_iter(REBUILT.split_whitespace()).join(" "))
    );
}
