//! The track against the simulation that it was made from.

use crate::common::games::{DROP, Earlier, idle, record, scripted};
use crate::common::{BOWL, Folder};
use ninepin::file::{Fields, FileError};
use ninepin::replay::{Info, Track};
use ninepin::*;
use std::io::Cursor;

type Seen = (Vec<(String, Pose, bool)>, Vec<String>);

fn seen<G: Game>(game: &Match<G>) -> Seen {
    let mut parts = Vec::from_iter(
        game.scene().parts().map(|part| (part.name().to_owned(), part.pose(), part.is_asleep())),
    );
    for (part, soft) in game.scene().softs() {
        let beads = soft.particles().iter().enumerate();
        parts
            .extend(beads.map(|(k, it)| {
                (format!("{}/{k}", part.name()), Pose::at(it.at), soft.is_asleep())
            }));
    }
    parts.sort_by(|a, b| a.0.cmp(&b.0));
    (parts, game.events().iter().map(|event| serde_json::to_string(event).unwrap()).collect())
}

fn assert_shows(track: &Track<Cursor<&Vec<u8>>>, (parts, events): &Seen) {
    let mut things = Vec::from_iter(track.things().filter(|thing| !thing.is_scenery()));
    things.sort_by_key(|thing| thing.name());
    assert!(things.len() == parts.len() && track.events().eq(events), "tick {}", track.tick());
    for (thing, (name, pose, is_asleep)) in things.iter().zip(parts) {
        let (gap, angle) = (
            (thing.pose().at - pose.at).length(),
            (thing.pose().rotation.inverse() * pose.rotation).to_rotation_vector().length(),
        );
        assert!(
            (thing.name(), thing.is_asleep()) == (name, *is_asleep)
                && gap <= fx!(0.002)
                && angle <= Fx::PI / 360,
            "{name} at {}: {gap} {angle}",
            track.tick()
        );
    }
}

/// It compares every tick, and some again by seeking. It gives the track's bytes for each moving body and tick.
fn compare<G: Game>(
    world: &str,
    inputs: impl IntoIterator<Item = TickInputs<PlayerInput<G::Input>>>,
) -> f64 {
    let mut truth = Vec::new();
    let bytes = record::<G>(world, inputs, |game| truth.push(seen(game)));
    let mut track = Track::open(Cursor::new(&bytes)).unwrap();
    for (tick, seen) in truth.iter().enumerate() {
        assert_shows(&track, seen);
        assert_eq!(track.step().unwrap(), tick + 1 < truth.len());
    }
    for tick in (0..truth.len()).step_by(151).rev() {
        track.seek(tick as u64).unwrap();
        assert_shows(&track, &truth[tick]);
    }
    let moving =
        truth.iter().map(|seen| seen.0.iter().filter(|part| !part.2).count()).sum::<usize>();
    let size = |bytes| Info::read(Cursor::new(bytes)).unwrap().bytes.track;
    (size(bytes.clone()) - size(record::<G>(world, [], |_| ()))) as f64 / moving as f64
}

#[test]
fn it_is_within_2_mm_and_half_a_degree_in_at_most_4_bytes_for_each_moving_body_and_tick() {
    let scripts = [
        BOWL,
        include_str!("../../determinism/pyramid.inputs.toml"),
        include_str!("../../determinism/playground.inputs.toml"),
    ];
    for (world, script) in Stock::WORLDS.iter().zip(scripts) {
        let cost = compare::<Stock>(world.text, scripted(world.text, script, 700));
        assert!(cost <= 4.0, "{}: {cost}", world.name);
    }
    compare::<Stock>(include_str!("../../determinism/extremes.toml"), idle(200));
}

#[test]
fn bodies_at_rest_take_nothing() {
    let world = DROP.replace("awake = true", "can_sleep = false");
    let [short, long] = [700, 1_190].map(|ticks| {
        Info::read(Cursor::new(record::<Stock>(&world, idle(ticks), |_| ()))).unwrap().bytes.track
    });
    assert_eq!(short, long);
}

/// It does at random all that can change how a scene looks.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Meddler;

impl Game for Meddler {
    type Input = ();
    type Event = ();
    const ID: &'static str = "meddler";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, _: &Fields) -> Result<Meddler, FileError> {
        Ok(Meddler)
    }

    fn after_physics(&mut self, Step { scene, .. }: Step<Meddler>) -> Result<(), ninepin::Error> {
        let names = Vec::from_iter(scene.parts().map(|part| part.name().to_owned()));
        let name = &*names[scene.random().below(names.len() as u32) as usize];
        let pose = Pose::at(Vec3::new(scene.random().between(fx!(-9), fx!(9)), fx!(4), Fx::ZERO));
        match scene.random().below(60) {
            0 | 1 => _ = scene.spawn_as("crate", &format!("\"crate\" {}", scene.tick()), pose),
            2 if name.contains("crate") => _ = scene.remove(name),
            3 => _ = scene.set_pose(name, pose),
            4 => _ = scene.glide(name, pose, Glide::default()),
            _ => {}
        }
        Ok(())
    }
}

pub const EVERYTHING: &str = include_str!("../../determinism/states/everything.toml");

#[test]
fn it_follows_spawns_removals_teleports_glides_children_and_players() {
    let mut inputs = scripted(EVERYTHING, "input = [{ tick = 5, turn = 1 }]", 500);
    inputs.extend(idle(200));
    compare::<Meddler>(EVERYTHING, inputs);
}

#[test]
fn a_replay_from_before_the_physics_changed_plays_from_its_track_and_is_no_desync() {
    let folder = Folder::new();
    folder.write("old", record::<Earlier>(DROP, idle(60), |_| ()));
    let ran = folder.ok("replay trace old --every 20");
    assert!(ran.err.contains("revision 0") && ran.err.contains("from its track"), "{}", ran.err);
    for line in ran.lines() {
        let (time, ball) = (line["tick"].as_f64().unwrap() / 60.0, &line["parts"]["ball"]);
        assert!(
            (ball["at"][1].as_f64().unwrap() - (2.0 - 1.62 * time * time / 2.0)).abs() <= 0.002,
            "{line}"
        );
        assert!(
            (ball["velocity"][1].as_f64().unwrap() + 1.62 * time).abs() < 0.2
                && line["source"] == "track"
        );
    }
    assert_eq!(
        ran.lines()[2]["events"],
        serde_json::json!([{ "tick": 40, "event": "one small step" }])
    );
    assert!(
        folder.ok("replay export old old.glb").err.contains("from its track")
            && folder.ok("replay info old").out.contains("from its track")
    );
    assert_eq!(folder.ok("replay info old --json").json()["same_revision"], false);
    let ran = folder.run("replay verify old --json");
    assert!(
        ran.status == 3
            && ran.err.contains("revision 0")
            && ran.err.contains("no desync")
            && ran.json()["tick"].is_null(),
        "{}",
        ran.err
    );
}

#[test]
fn it_follows_the_land_at_the_cost_of_the_patches_that_are_dug() {
    let world =
        "land.cells = [400, 300]\naction.spade.dig = { at = [64, 0, 30], radius = 4, depth = 2 }";
    let record = |inputs| record::<Stock>(world, scripted(world, inputs, 20), |_| ());
    let (plain, dug) =
        (record("input = [{ tick = 0 }]"), record("input = [{ tick = 9, action = 'spade' }]"));
    assert!(dug.len() < plain.len() + 4000, "{} and {}", dug.len(), plain.len());
    let mut track = Track::open(Cursor::new(&dug)).unwrap();
    for (tick, expected) in [(15, vec![fx!(-2); 2]), (5, vec![]), (10, vec![fx!(-2); 2])] {
        track.seek(tick).unwrap();
        let forms =
            track.things().filter(|it| it.is_scenery()).flat_map(|it| it.figure().unwrap().1);
        let lowest = forms.filter_map(|(_, form)| match form {
            track::Form::Heights { heights, .. } => {
                heights.iter().copied().min().filter(|it| *it < Fx::ZERO)
            }
            _ => None,
        });
        assert_eq!(Vec::from_iter(lowest), expected);
    }
}
