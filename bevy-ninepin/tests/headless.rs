//! The plugin in an app with no window.

use bevy_app::{App, AppExit, Last};
use bevy_ecs::prelude::{Entity, MessageWriter, Messages, Name};
use bevy_ninepin::{Ended, Figure, News, NinepinPlugin, Origin, Thing, Things};
use bevy_transform::components::Transform;
use ninepin::net::{Conditions, Relay, Status};
use ninepin::prelude::*;
use ninepin::track::Form;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const WORLD: &str = r#"
    start.at = [5000000, 0, 0]
    part.floor = { at = [5000000, -0.5, 0], solid = { shape = "box", size = [90, 1, 90] } }
    design.ball = { solid = { shape = "sphere", radius = 0.2 }, body.awake = true }
    design.cube = { solid = { shape = "box", size = [1, 1, 1] }, body.awake = true }
"#;

/// A jump drops a ball, or while the last player runs a cube, in place of the last. So a wrong guess spawns the wrong thing.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Dropper(Option<PartId>);

impl Game for Dropper {
    type Input = ();
    type Event = u8;
    const ID: &'static str = "dropper";
    const REVISION: u32 = 1;

    fn start(_: &mut Scene, _: &Fields) -> Result<Dropper, FileError> {
        Ok(Dropper(None))
    }

    fn before_physics(&mut self, step: Step<Dropper>) -> Result<(), Error> {
        let runs = step.inputs.iter().last().is_some_and(|(_, input)| input.controls.run);
        for (player, _) in step.inputs.iter().filter(|(_, input)| input.controls.jump) {
            let new = step
                .scene
                .spawn(if runs { "cube" } else { "ball" }, Pose::at(vec3!(5000000, 3, 9)))?;
            self.0.replace(new).map_or(Ok(()), |old| step.scene.remove(old))?;
            step.events.push(player.seat());
        }
        Ok(())
    }
}

type Play = Match<Dropper>;

fn app(session: Session<Play>) -> App {
    let mut app = App::new();
    app.add_plugins(NinepinPlugin::<Play>::default()).insert_resource(Origin(vec3!(5000000, 0, 0)));
    app.insert_non_send(session);
    app
}

fn session(app: &App) -> &Session<Play> {
    app.world().non_send()
}

fn tick(app: &App) -> u64 {
    session(app).simulation().map_or(0, Simulation::tick)
}

fn entities(app: &mut App) -> BTreeMap<String, (Entity, Transform, Figure)> {
    let mut query = app.world_mut().query::<(Entity, &Name, &Transform, &Figure)>();
    let all = Vec::from_iter(
        query
            .iter(app.world())
            .map(|(entity, name, at, figure)| (name.to_string(), (entity, *at, figure.clone()))),
    );
    let by_name = BTreeMap::from_iter(all.clone());
    assert_eq!(by_name.len(), all.len());
    by_name
}

/// Plays one frame, and insists that the entities are then just the parts.
fn frame(app: &mut App, controls: Controls) -> Vec<ClientEvent<MatchEvent<u8>>> {
    app.world_mut().non_send_mut::<Session<Play>>().give(controls);
    app.update();
    let entities = entities(app);
    let parts =
        Vec::from_iter(session(app).simulation().into_iter().flat_map(|game| game.scene().parts()));
    assert_eq!(parts.len(), entities.len());
    for part in parts {
        let (entity, _, Figure(forms)) = &entities[part.name()];
        assert_eq!(app.world().resource::<Things>().get(part.id()), Some(*entity));
        assert_eq!(matches!(forms[0].1, Form::Sphere { .. }), part.name().starts_with("ball"));
    }
    app.world_mut().resource_mut::<Messages<News<Play>>>().drain().map(|news| news.0).collect()
}

#[test]
fn a_local_game_has_an_entity_for_each_part_that_moves_between_ticks_and_goes_with_the_session() {
    let mut app = app(Session::local(WORLD, SessionOptions::default().ticks(40)).unwrap());
    let mut controls = Controls::default();
    (controls.walk, controls.jump) = (Axis::from_f32(1.0), true);
    let mut news = frame(&mut app, controls);
    let (first, mut between_ticks) = (entities(&mut app)["player0"].0, 0);
    while session(&app).is_running() {
        std::thread::sleep(Duration::from_millis(3));
        let was = session(&app)
            .simulation()
            .unwrap()
            .scene()
            .being(Player::new(0).unwrap())
            .unwrap()
            .feet()
            .y
            .to_f32();
        let before = tick(&app);
        news.extend(frame(&mut app, controls.held()));
        let (entity, transform, _) = entities(&mut app)["player0"];
        assert!(
            entity == first
                && transform.translation.x == 0.0
                && (0.0..0.91).contains(&transform.translation.y)
        );
        between_ticks += usize::from(tick(&app) == before && transform.translation.y != was);
    }
    assert!(between_ticks > 0 && app.world().get::<Thing>(first).unwrap().mode == "in_air");
    assert_eq!(
        Vec::from_iter(
            news.iter().filter_map(|it| it.news()).filter(|it| matches!(it, MatchEvent::Game(_)))
        ),
        [&MatchEvent::Game(0)]
    );
    assert!(matches!(
        Vec::from_iter(app.world_mut().resource_mut::<Messages<Ended>>().drain())[..],
        [Ended(Ok(()))]
    ));

    app.world_mut().remove_non_send::<Session<Play>>();
    app.update();
    assert!(entities(&mut app).is_empty());
}

#[test]
fn entities_follow_spawns_that_rollbacks_undo_and_both_machines_end_alike() {
    let mut host = app(Session::host(WORLD, SessionOptions::default().wait_for(2)).unwrap());
    let relay = Relay::start().unwrap();
    let invite =
        relay.path(session(&host).invite().unwrap(), Conditions::new(200, 0, fx!(0))).unwrap();
    let mut options = SessionOptions::default();
    options.client.input_delay = 0..=0;
    let mut guest = app(Session::join(&invite.to_string(), options).unwrap());

    let (began, mut random, mut statuses) = (Instant::now(), Random::new(1), Vec::new());
    while tick(&host) < 300 {
        assert!(began.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(8));
        for app in [&mut host, &mut guest] {
            let mut controls = Controls::default();
            (controls.jump, controls.run) = (
                tick(app) < 150 && random.chance(fx!(0.08)),
                random.chance(fx!(0.5)) && tick(app) < 150,
            );
            statuses.extend(frame(app, controls).into_iter().filter_map(|event| match event {
                ClientEvent::Game(told) => Some(told.status),
                _ => None,
            }));
        }
    }
    assert!(session(&guest).stats().rollbacks > 10 && session(&guest).stats().desyncs == 0);
    assert!(statuses.contains(&Status::Predicted) && statuses.contains(&Status::Confirmed));
    let (hosts, guests) = (entities(&mut host), entities(&mut guest));
    assert!(hosts.keys().eq(guests.keys()) && hosts.len() == 4);
    assert!(
        hosts
            .values()
            .zip(guests.values())
            .all(|(a, b)| a.1.translation.distance(b.1.translation) < 0.01)
    );

    // The host must be updated while the guest says goodbye.
    guest.add_systems(Last, |mut exits: MessageWriter<AppExit>| _ = exits.write(AppExit::Success));
    let hosting = host.world_mut().remove_non_send::<Session<Play>>().unwrap();
    let hosting = std::thread::spawn(move || {
        let (mut session, began) = (hosting, Instant::now());
        while began.elapsed() < Duration::from_secs(20)
            && !matches!(session.poll_host_event(), Some(ninepin::net::HostEvent::Left(_)))
        {
            session.wait();
            session.update();
        }
        session.finish()
    });
    guest.update();
    assert!(matches!(
        Vec::from_iter(guest.world_mut().resource_mut::<Messages<Ended>>().drain())[..],
        [Ended(Ok(()))]
    ));
    assert_eq!(hosting.join().unwrap(), Ok(()));
}
