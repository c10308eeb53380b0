//! Walks a shipped world in a window: `cargo run --release --features window --example window -- [WORLD | INVITE]`.
//!
//! With a world it hosts, and prints the invite. W and S walk, A and D turn, Shift runs, Space jumps, C sits, Tab
//! shows the debug lines, and the world's actions have their own keys.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy_ninepin::{Ended, Figure, NinepinPlugin, NinepinSystems, Origin, Thing, Things};
use ninepin::net::{Session, SessionOptions};
use ninepin::physics::Aabb;
use ninepin::track::Form;
use ninepin::{Axis, Controls, Game, Match, Stock};

fn main() -> Result<AppExit, Box<dyn std::error::Error>> {
    let wanted = std::env::args().nth(1).unwrap_or("island".into());
    let session = match Stock::WORLDS.iter().find(|world| world.name == wanted) {
        Some(world) => Session::<Match>::host(world.text, SessionOptions::default())?,
        None => Session::join(&wanted, SessionOptions::default())?,
    };
    session.invite().inspect(|invite| println!("{invite}"));
    Ok(App::new()
        .add_plugins((DefaultPlugins, NinepinPlugin::<Match>::default()))
        .insert_non_send(session)
        .insert_resource(ClearColor(Color::srgb(0.62, 0.78, 0.93)))
        .add_systems(Startup, light)
        .add_systems(Update, control.before(NinepinSystems))
        .add_systems(Update, (dress, flood, follow, lines, quit).after(NinepinSystems))
        .run())
}

fn light(mut commands: Commands) {
    let tonemapping = bevy::core_pipeline::tonemapping::Tonemapping::None;
    commands.spawn((
        Camera3d::default(),
        tonemapping,
        AmbientLight { brightness: 500.0, ..default() },
    ));
    let sun = DirectionalLight { illuminance: 2500.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 4.0, -3.0).looking_at(Vec3::ZERO, Vec3::Y)));
}

fn control(mut session: NonSendMut<Session<Match>>, keys: Res<ButtonInput<KeyCode>>) {
    let axis =
        |more, less| Axis::from_f32(f32::from(keys.pressed(more)) - f32::from(keys.pressed(less)));
    let mut controls = Controls::default();
    (controls.walk, controls.turn) =
        (axis(KeyCode::KeyW, KeyCode::KeyS), axis(KeyCode::KeyA, KeyCode::KeyD));
    controls.run = keys.pressed(KeyCode::ShiftLeft);
    (controls.jump, controls.sit) =
        (keys.just_pressed(KeyCode::Space), keys.just_pressed(KeyCode::KeyC));
    let is_pressed = |letter: &str| {
        keys.get_just_pressed().any(|key| format!("{key:?}") == format!("Key{letter}"))
    };
    let mut actions = session.simulation().into_iter().flat_map(|game| game.scene().actions());
    controls.action =
        actions.find(|action| action.key().is_some_and(is_pressed)).map(|action| action.id());
    session.give(controls);
}

fn mesh_of(form: &Form) -> Mesh {
    let faceted = |vertices: Vec<[f32; 3]>, corners: Vec<u32>| {
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vertices)
            .with_inserted_indices(Indices::U32(corners))
            .with_duplicated_vertices()
            .with_computed_flat_normals()
    };
    match form {
        Form::Sphere { radius } => Sphere::new(radius.to_f32()).into(),
        Form::Box { size } => Cuboid::from_size((*size).into()).into(),
        Form::Capsule { radius, height } => {
            Capsule3d::new(radius.to_f32(), (*height - *radius * 2).to_f32()).into()
        }
        Form::Cylinder { radius, height } => Cylinder::new(radius.to_f32(), height.to_f32()).into(),
        Form::Mesh { vertices, triangles } => {
            faceted(vertices.iter().map(|&at| at.into()).collect(), triangles.concat())
        }
        Form::Heights { cell, columns, heights, holes } => {
            let (cell, wide) = (cell.to_f32(), *columns);
            let vertices = (0..)
                .zip(heights)
                .map(|(k, y)| [(k % wide) as f32 * cell, y.to_f32(), (k / wide) as f32 * cell]);
            let cells =
                (0..heights.len() as u32 - wide).filter(|k| k % wide < wide - 1).enumerate();
            let solid = cells.filter(|(place, _)| holes.get(*place) != Some(&true));
            faceted(
                vertices.collect(),
                solid
                    .flat_map(|(_, k)| [k, k + wide, k + 1, k + 1, k + wide, k + wide + 1])
                    .collect(),
            )
        }
        _ => Sphere::new(0.1).into(),
    }
}

/// Gives meshes to each thing that is new, or has another shape.
fn dress(
    changed: Query<(Entity, &Name, &Figure), Changed<Figure>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut commands: Commands,
) {
    for (entity, name, Figure(forms)) in &changed {
        // A ragdoll's limbs have their being's colour, and copies such as the pins have one colour between them.
        let family = name.split('/').next().unwrap_or_default();
        let family = if family.starts_with("player") {
            family
        } else {
            family.trim_end_matches(char::is_numeric)
        };
        let hue = family.bytes().fold(0, |hue, byte| (hue * 31 + u32::from(byte) * 47) % 360);
        let base_color = if family == "land" {
            Color::srgb(0.42, 0.6, 0.3)
        } else {
            Color::hsl(hue as f32, 0.5, 0.6)
        };
        let material =
            materials.add(StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() });
        commands.entity(entity).despawn_children().insert(Visibility::default()).with_children(
            |thing| {
                for (pose, form) in forms {
                    thing.spawn((
                        Mesh3d(meshes.add(mesh_of(form))),
                        MeshMaterial3d(material.clone()),
                        Origin::default().transform(*pose),
                    ));
                }
            },
        );
    }
}

fn flood(
    session: NonSend<Session<Match>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    (mut commands, mut is_done): (Commands, Local<bool>),
) {
    if let Some(sea) =
        session.simulation().and_then(|game| game.scene().sea()).filter(|_| !*is_done)
    {
        let water = MeshMaterial3d(materials.add(Color::srgba(0.1, 0.4, 0.65, 0.8)));
        let surface = Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(900.0))));
        commands.spawn((
            surface,
            water,
            bevy::light::NotShadowCaster,
            Transform::from_xyz(0.0, sea.level.to_f32(), 0.0),
        ));
        *is_done = true;
    }
}

fn follow(
    session: NonSend<Session<Match>>,
    things: Res<Things>,
    placed: Query<&Transform, With<Thing>>,
    mut camera: Single<&mut Transform, (With<Camera3d>, Without<Thing>)>,
) {
    let me = session
        .simulation()
        .zip(session.players().next())
        .and_then(|(game, me)| game.scene().part(me).ok());
    if let Some(me) = me.and_then(|part| placed.get(things.get(part.id())?).ok()) {
        let (behind, ahead) = (
            me.transform_point(Vec3::new(0.0, 3.0, -6.0)),
            me.transform_point(Vec3::new(0.0, 1.5, 3.0)),
        );
        **camera = Transform::from_translation(behind).looking_at(ahead, Vec3::Y);
    }
}

fn lines(
    session: NonSend<Session<Match>>,
    (keys, mut are_shown): (Res<ButtonInput<KeyCode>>, Local<bool>),
    camera: Single<&Transform, With<Camera3d>>,
    mut gizmos: Gizmos,
) {
    *are_shown ^= keys.just_pressed(KeyCode::Tab);
    let Some(game) = session.simulation().filter(|_| *are_shown) else { return };
    let near =
        camera.translation.try_into().ok().map(|at| Aabb::around(at, ninepin::vec3!(40, 40, 40)));
    game.scene().debug_lines(near, |line| {
        let [red, green, blue] = line.kind.colour();
        gizmos.line(line.ends[0].into(), line.ends[1].into(), Color::srgb_u8(red, green, blue));
    });
}

fn quit(mut ended: MessageReader<Ended>, mut exit: MessageWriter<AppExit>) {
    for Ended(outcome) in ended.read() {
        outcome.iter().for_each(|()| println!("the match is over"));
        exit.write(
            outcome
                .as_ref()
                .inspect_err(|error| eprintln!("{error}"))
                .map_or(AppExit::error(), |()| AppExit::Success),
        );
    }
}
