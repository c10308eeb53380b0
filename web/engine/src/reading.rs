//! What JavaScript is told of a scene, or of a track.

use crate::cast::LAND;
use crate::numbers::{floats, turn};
use crate::replay::Film;
use ninepin_collide::{Aabb, Ray};
use ninepin_dynamics::{BodyId, BodyKind, Filter, LineKind};
use ninepin_fixed::track::Form;
use ninepin_fixed::{Fx, Pose, Vec3};
use ninepin_replay::Tracked;
use ninepin_worlds::{AimEnd, AimLine, Being, Car, Creature, Part, Scene, Wheel};
use serde_json::{Value, json};

/// The kinds of line that an overlay shows, in the order that the package has them.
const LINES: [LineKind; 6] = [
    LineKind::Contact,
    LineKind::Joint,
    LineKind::Sensor,
    LineKind::Area,
    LineKind::Gate,
    LineKind::Seat,
];

fn state(
    id: u32,
    name: &str,
    pose: Pose,
    (velocity, spin): (Vec3, Vec3),
    is_asleep: bool,
) -> Value {
    json!({
        "id": id, "name": name, "at": floats(pose.at), "rotation": turn(pose.rotation),
        "velocity": floats(velocity), "spin": floats(spin), "asleep": is_asleep,
    })
}

pub(crate) fn part(part: Part) -> Value {
    let mut all = state(
        part.id().into(),
        part.name(),
        part.pose(),
        (part.velocity(), part.spin()),
        part.is_asleep(),
    );
    all["tags"] = part.tags().into();
    if let Some(body) = part.body().filter(|body| body.kind() == BodyKind::Dynamic) {
        all["mass"] = body.mass().to_f64().into();
    }
    if let Some(being) = part.being() {
        (all["mode"], all["health"]) = (being.mode().name().into(), being.health().to_f64().into());
    }
    if let Some(holder) = part.holder() {
        all["holder"] = holder.name().into();
    }
    all
}

pub(crate) fn creature(creature: Creature) -> Value {
    let part = creature.part();
    json!({ "id": u32::from(part.id()), "name": part.name(), "gait": creature.gait(), "pause": creature.pause() })
}

/// For each: its part's id, its radius, and how many particles, links and faces it has; and then those. One with faces
/// is given no links.
pub(crate) fn softs(scene: &Scene) -> Vec<f64> {
    let mut all = Vec::new();
    for (part, soft) in scene.softs() {
        let links = Vec::from_iter(soft.links().filter(|_| soft.faces().is_empty()));
        all.extend([u32::from(part.id()).into(), soft.radius().to_f64()]);
        all.extend(
            [soft.particles().len(), links.len(), soft.faces().len()].map(|count| count as f64),
        );
        all.extend(soft.particles().iter().flat_map(|it| floats(it.at)));
        all.extend(
            links.as_flattened().iter().chain(soft.faces().as_flattened()).map(|&it| f64::from(it)),
        );
    }
    all
}

pub(crate) fn waves(scene: &Scene) -> Value {
    let (all, origin) = scene.waves();
    let per_sixtieth = f64::from(scene.tick_rate().per_second()) / 60.0;
    let wave = |(height, length, way, sixtieths): (Fx, Fx, Vec3, u32)| json!({ "height": height.to_f64(), "length": length.to_f64(), "way": floats(way), "period": f64::from(sixtieths) * per_sixtieth, "origin": floats(origin) });
    all.iter().map(|it| wave(it.figures())).collect()
}

pub(crate) fn aim_line(scene: &Scene, line: AimLine) -> Value {
    let (end, part) = match line.end {
        AimEnd::Contact(part) => ("contact", scene.part(part).ok()),
        AimEnd::Captured(part) => ("captured", scene.part(part).ok()),
        _ => ("open", None),
    };
    let points = Vec::from_iter(line.points.into_iter().map(floats));
    json!({ "points": points, "jumps": line.jumps, "end": end, "part": part.map(|it| it.name()) })
}

pub(crate) fn tracked(thing: Tracked) -> Value {
    let mut all = state(thing.key(), thing.name(), thing.pose(), thing.motion(), thing.is_asleep());
    if !thing.mode().is_empty() {
        all["mode"] = thing.mode().into();
    }
    all
}

pub(crate) fn being(being: Being) -> Value {
    let (part, profile) = (being.part(), being.profile());
    json!({
        "id": u32::from(part.id()),
        "seat": being.player().map(|player| player.seat()),
        "name": profile.map(|it| it.name()).filter(|name| !name.is_empty()).unwrap_or(part.name()),
        "team": profile.map_or(0, |it| it.team()),
        "mode": being.mode().name(),
        "height": being.character().def().height.to_f64(),
        "speed": being.speed().to_f64(),
        "pace": pace(being).to_f64(),
        "pelvis": floats(part.pose().rotation.inverse() * (being.pelvis() - being.feet())),
        "ducked": being.ducked().to_f64(),
        "eye": floats(part.pose().rotation.inverse() * (being.smooth_eye() - being.feet())),
        "carrying": being.carrying().is_some(),
        "strafes": being.strafes(),
        "flies": being.flies(),
        "sitsOn": being.seat().map(|seat| u32::from(seat.id())),
    })
}

pub(crate) fn car(car: Car) -> Value {
    let (part, pedals) = (car.part(), car.pedals());
    let numbers = [
        ("speed", car.speed()),
        ("throttle", car.throttle()),
        ("steer", car.steer()),
        ("brake", pedals.brake),
        ("handbrake", car.handbrake()),
        ("lean", car.lean()),
        ("rpm", car.rpm()),
        ("torque", car.torque()),
    ];
    let mut all = json!({
        "id": u32::from(part.id()), "name": part.name(), "vehicle": car.vehicle().name(),
        "size": floats(car.vehicle().size()), "gear": car.gear(), "reverse": pedals.reverse,
        "driver": car.driver().map(|driver| u32::from(driver.part().id())),
    });
    numbers.into_iter().for_each(|(key, number)| all[key] = number.to_f64().into());
    all["wheels"] = car.wheels().map(wheel).collect();
    all
}

fn wheel(wheel: Wheel) -> Value {
    let contact = wheel.contact.map(|it| {
        let mut all = json!({ "at": floats(it.at), "on": it.on.map(u32::from) });
        let numbers =
            [("slipRatio", it.slip_ratio), ("slipAngle", it.slip_angle), ("skid", it.skid)];
        numbers.into_iter().for_each(|(key, number)| all[key] = number.to_f64().into());
        all
    });
    json!({ "id": u32::from(wheel.part), "load": wheel.load.to_f64(), "contact": contact })
}

/// Over its floor, which may itself be moving.
fn pace(being: Being) -> Fx {
    let floor = being.floor().and_then(|floor| floor.body());
    (being.part().velocity() - floor.map_or(Vec3::ZERO, |it| it.velocity_at(being.feet())))
        .level()
        .length()
}

/// A track has no more of a being than its mode and its capsule.
pub(crate) fn tracked_beings(track: &Film) -> Value {
    let being = |thing: Tracked| {
        let height = match thing.figure() {
            Some((_, [(_, Form::Capsule { height, .. })])) => height.to_f64(),
            _ => 0.0,
        };
        let speed = thing.motion().0.level().length().to_f64();
        json!({
            "id": thing.key(), "seat": null, "name": thing.name(), "team": 0, "mode": thing.mode(), "height": height,
            "speed": speed, "pace": speed, "pelvis": [0.0, height * 0.525, 0.0],
            "ducked": 0.0, "eye": [0.0, height * 0.89, 0.0], "carrying": false, "strafes": false, "flies": false, "sitsOn": null,
        })
    };
    track.things().filter(|thing| !thing.mode().is_empty()).map(being).collect()
}

pub(crate) fn actions(scene: &Scene, being: Option<Part>) -> Value {
    let all = scene.actions().iter().map(|action| {
        let is_offered = being.is_some_and(|being| scene.is_offered(action.id(), being.id()));
        json!({ "name": action.name(), "key": action.key(), "offered": is_offered })
    });
    all.collect()
}

/// For each end of each joint but a ragdoll's: its part or -1, and its place in that part's frame or the world's.
pub(crate) fn joints(scene: &Scene) -> Vec<f64> {
    let mut all = Vec::new();
    for joint in scene.physics().joints() {
        let parts = joint.bodies().map(|body| scene.part_of(body?));
        if parts.iter().flatten().all(|part| !part.is_limb()) {
            for (part, frame) in parts.into_iter().zip(joint.frames()) {
                all.push(part.map_or(-1.0, |part| u32::from(part.id()).into()));
                all.extend(floats(part.map_or(frame, |part| frame.relative_to(part.pose())).at));
            }
        }
    }
    all
}

/// For each line its kind, and its two ends.
pub(crate) fn lines(scene: &Scene, centre: Vec3, reach: Fx) -> Vec<f64> {
    let (mut all, reach) = (Vec::new(), Vec3::from([reach; 3]));
    scene.debug_lines(Aabb::of_points([centre - reach, centre + reach]), |line| {
        if let Some(kind) = LINES.iter().position(|&kind| kind == line.kind) {
            all.push(kind as f64);
            all.extend(line.ends.into_iter().flat_map(floats));
        }
    });
    all
}

pub(crate) fn cast_ray(scene: &Scene, ray: Ray, except: Option<BodyId>, is_static: bool) -> Value {
    let filter = except.into_iter().fold(Filter::layers(u64::MAX), Filter::except);
    let is_still = |part: Part| part.body().is_some_and(|it| it.kind() == BodyKind::Static);
    let hit = scene.casts(filter).cast_ray(ray, |part| !is_static || is_still(part));
    hit.map_or(Value::Null, |hit| {
        let (id, name) = scene.part_of(hit.body).map_or((LAND, None), |it| (it.id().into(), Some(it.name())));
        json!({ "id": id, "part": name, "distance": hit.distance.to_f64(), "at": floats(hit.at), "normal": floats(hit.normal), "limb": hit.limb.map(|it| it.name), "zone": hit.limb.map(|it| it.zone) })
    })
}

/// An event as a trace has it.
pub(crate) fn stamped(tick: u64, event: Value) -> Value {
    let mut event = if event.is_object() { event } else { json!({ "event": event }) };
    event["tick"] = tick.into();
    event
}

/// By way of its text, since a number of ours is written as that.
pub(crate) fn event(tick: u64, event: &impl serde::Serialize) -> Value {
    let text = serde_json::to_string(event).unwrap_or_default();
    stamped(tick, serde_json::from_str(&text).unwrap_or_default())
}
