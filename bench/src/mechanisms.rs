//! Scenes of joints, which Ninepin and Rapier run.

use crate::scenes::{Form, Joint, Kind, Limit, Scene};

/// The most that a motor gives, in N or N·m.
pub const STRENGTH: f64 = 2000.0;
/// In N/m and N·s/m, or the same for angles.
pub const SPRING: [f64; 2] = [4000.0, 20.0];

/// Each scene's short name and its description.
pub const KINDS: [(&str, &str); 8] = [
    ("hinges500", "500 hinges with motors"),
    ("sliders500", "500 sliders with motors and limits"),
    ("wheels500", "500 wheels with motors and suspensions"),
    ("springs500", "500 springs"),
    ("six_ways500", "500 six-way joints with limits, a spring and a motor"),
    ("carts125", "125 carts that drive on four wheels each"),
    ("chains50", "50 chains of 10 balls that swing"),
    ("net40", "A 40 × 40 net of ball joints that hangs from two corners"),
];

pub fn named(name: &str) -> Option<Scene> {
    let (kind, count) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let count = count.parse().ok()?;
    let scene = match kind {
        "hinges" => alike(count, Limit::Motor(3.0)),
        "sliders" => alike(count, Limit::Slider(0.1)),
        "wheels" => alike(count, Limit::Wheel(20.0)),
        "springs" => alike(count, Limit::Spring),
        "six_ways" => alike(count, Limit::SixWay(3.0)),
        "carts" => carts(count),
        "chain" => chains(1, count),
        "chains" => chains(count, 10),
        "net" => net(count),
        _ => return None,
    };
    Some(Scene { density: Some(1000.0), ..scene })
}

/// Bodies that each have one joint with a fixed one. They differ in size, so no two neighbours move alike.
fn alike(count: u32, limit: Limit) -> Scene {
    let mut scene = Scene { floor: -10.0, ..Scene::default() };
    let ball = scene.form(Form::Ball(0.1));
    let base = scene.add(ball, [0.0, 9.0, 0.0], Kind::Still);
    let forms = Vec::from_iter(
        (0..7).map(|k| scene.form(Form::Box([0.2, 0.3, 0.8 + 0.05 * f64::from(k)]))),
    );
    for k in 0..count {
        let [x, z] = [k % 50, k / 50].map(|place| f64::from(place) * 4.0);
        let own = scene.add(forms[k as usize % 7], [x, 0.0, z], Kind::Awake);
        let lever = if matches!(limit, Limit::Wheel(_)) { 0.0 } else { 0.4 };
        scene.joints.push(Joint { bodies: [base, own], at: [x, 0.0, z - lever], limit });
    }
    scene
}

fn carts(count: u32) -> Scene {
    let mut scene = Scene::on_ground();
    let (body, wheel) = (scene.form(Form::Box([0.8, 0.1, 1.6])), scene.form(Form::Ball(0.15)));
    for k in 0..count {
        let [x, z] = [k % 25, k / 25].map(|place| f64::from(place) * 6.0);
        let cart = scene.add(body, [x, 0.4, z], Kind::Awake);
        for [across, along] in [[-0.6, -0.6], [0.6, -0.6], [-0.6, 0.6], [0.6, 0.6]] {
            let at = [x + across, 0.15, z + along];
            let own = scene.add(wheel, at, Kind::Awake);
            scene.joints.push(Joint { bodies: [cart, own], at, limit: Limit::Wheel(20.0) });
        }
    }
    scene
}

/// Balls that are released level, and swing from one end.
fn chains(count: u32, links: u32) -> Scene {
    let mut scene = Scene { floor: -2.0 * f64::from(links), ..Scene::default() };
    let ball = scene.form(Form::Ball(0.4));
    for z in (0..count).map(|k| f64::from(k) * 4.0) {
        scene.add(ball, [0.0, 0.0, z], Kind::Still);
        for x in (1..=links).map(f64::from) {
            let own = scene.add(ball, [x, 0.0, z], Kind::Awake);
            scene.joints.push(Joint {
                bodies: [own - 1, own],
                at: [x - 0.5, 0.0, z],
                limit: Limit::None,
            });
        }
    }
    scene
}

/// Unlike the grid that hangs from a whole edge, it loads every joint, and no two of its strands are alike.
fn net(side: u32) -> Scene {
    let mut scene = Scene { floor: -200.0, ..Scene::default() };
    let ball = scene.form(Form::Ball(0.4));
    for (row, column) in (0..side).flat_map(|row| (0..side).map(move |column| (row, column))) {
        let (x, z, is_held) =
            (f64::from(column), f64::from(row), row == 0 && column % (side - 1) == 0);
        let own = scene.add(ball, [x, 0.0, z], if is_held { Kind::Still } else { Kind::Awake });
        let mut join =
            |other, at| scene.joints.push(Joint { bodies: [other, own], at, limit: Limit::None });
        (row > 0).then(|| join(own - side as usize, [x, 0.0, z - 0.5]));
        (column > 0).then(|| join(own - 1, [x - 0.5, 0.0, z]));
    }
    scene
}
