//! The fourteen bodies, lying still, getting up and recovery.

use super::*;
use ninepin_dynamics::{Body, Dof, Filter, Joint};
use ninepin_fixed::track::{Figure, Form};

const H: f64 = 1.8;

type Range = (&'static str, [f64; 2], Option<[f64; 4]>);

/// For each joint, the end of its limb's name, its twist, and for a cone its swing forward, back, out and in.
const RANGES: [Range; 8] = [
    ("spine", [-0.2, 0.2], Some([0.55, 0.35, 0.35, 0.35])),
    ("chest", [-0.4, 0.4], Some([0.35, 0.2, 0.3, 0.3])),
    ("head", [-1.4, 1.4], Some([0.8, 1.05, 0.7, 0.7])),
    ("upper_arm", [-1.3, 1.3], Some([2.6, 0.9, 2.4, 0.5])),
    ("thigh", [-0.75, 0.75], Some([2.1, 0.35, 0.8, 0.5])),
    ("forearm", [-0.05, 2.5], None),
    ("shin", [-2.45, 0.03], None),
    ("foot", [-0.9, 0.6], None),
];

fn limp(world: &str) -> Walk {
    let mut walk = Walk::new(world);
    walk.scene().go_limp(player(0), Vec3::ZERO).unwrap();
    walk
}

fn limb<'a>(walk: &'a Walk, name: &str) -> Body<'a> {
    part(&walk.game, &format!("player0/{name}")).body().unwrap()
}

/// How far a joint has come apart, and how far it is outside its range.
fn strain(scene: &Scene, joint: Joint) -> (f64, f64) {
    let name = scene.part_of(joint.bodies()[1].unwrap()).unwrap().name();
    let (_, [low, high], cone) = RANGES.into_iter().find(|it| name.ends_with(it.0)).unwrap();
    let [twist, y, z] =
        [Dof::Twist, Dof::SwingY, Dof::SwingZ].map(|dof| joint.position(dof).to_f64());
    let swing = y.hypot(z);
    let allowed = cone.filter(|_| swing > 0.0).map_or(0.0, |[forward, back, out, inward]| {
        // About z is toward the frame's y, which is forward. About y is to a hanging limb's left.
        let side = if (y > 0.0) == name.contains("left") { out } else { inward };
        swing / (z / if z > 0.0 { forward } else { back }).hypot(y / side)
    });
    let [a, b] = joint.frames();
    ((a.at - b.at).length().to_f64(), (low - twist).max(twist - high).max(swing - allowed))
}

#[test]
fn it_has_fourteen_bodies_of_the_stated_sizes_masses_and_surface() {
    let table: [(&str, &[f64], f64); 9] = [
        ("pelvis", &[0.112, 0.055, 0.068], 0.142),
        ("spine", &[0.1, 0.065, 0.062], 0.139),
        ("chest", &[0.118, 0.075, 0.068], 0.216),
        ("head", &[0.065], 0.081),
        ("upper_arm", &[0.03], 0.028),
        ("forearm", &[0.024], 0.022),
        ("thigh", &[0.046], 0.1),
        ("shin", &[0.034], 0.0465),
        ("foot", &[0.029, 0.0225, 0.076], 0.0145),
    ];
    for height in [0.2, 1.2, H, 20.0] {
        let walk = limp(&format!("beings.height = {height}"));
        for part in walk.me().limbs() {
            let (body, (name, sizes, share)) = (
                part.body().unwrap(),
                table.into_iter().find(|it| part.name().ends_with(it.0)).unwrap(),
            );
            let found = match body.shape().forms()[0].1 {
                Form::Box { size } => floats(size / 2).to_vec(),
                Form::Sphere { radius } if name == "head" => vec![radius.to_f64()],
                Form::Capsule { radius, .. } if name != "head" => vec![radius.to_f64()],
                _ => panic!("{name}"),
            };
            assert_eq!(found.len(), sizes.len());
            found.iter().zip(sizes).for_each(|(found, size)| near(*found, size * height, 1e-7));
            near(body.mass().to_f64(), share * 70.0, 1e-7);
            assert_eq!(
                [body.material().friction, body.material().grip, body.material().bounce],
                [fx!(0.8), fx!(0.8), Fx::ZERO]
            );
        }
        assert_eq!(
            (walk.me().limbs().count(), walk.game.scene().physics().joints().count()),
            (14, 13)
        );
        near(limb(&walk, "head").pose().at.y.to_f64() + 0.065 * height, height, 0.002);
    }
}

#[test]
fn each_joint_turns_as_far_as_its_range_and_no_further() {
    // Torques on a limb that hangs, or stands, from a parent that is held.
    for (end, twist, cone) in RANGES {
        let is_trunk = ["spine", "chest", "head"].contains(&end);
        for (side, left) in
            if is_trunk { vec![("", 1.0)] } else { vec![("left_", 1.0), ("right_", -1.0)] }
        {
            let up = if is_trunk { 1.0 } else { -1.0 };
            let turns = match cone {
                None => vec![([-1.0, 0.0, 0.0], twist[1]), ([1.0, 0.0, 0.0], -twist[0])],
                Some([forward, back, out, inward]) => vec![
                    ([up, 0.0, 0.0], forward),
                    ([-up, 0.0, 0.0], back),
                    ([0.0, 0.0, -up * left], out),
                    ([0.0, 0.0, up * left], inward),
                    ([0.0, 1.0, 0.0], twist[1]),
                    ([0.0, -1.0, 0.0], -twist[0]),
                ],
            };
            for ([x, y, z], range) in turns {
                let mut walk =
                    limp("gravity = [0, 0, 0]\nbeings = { still_speed = 0, joint_friction = 0 }");
                let id = limb(&walk, &format!("{side}{end}")).id();
                let physics = walk.scene().physics_mut();
                let parent =
                    physics.joints().find(|it| it.bodies()[1] == Some(id)).unwrap().bodies()[0]
                        .unwrap();
                let own = physics.joints().find(|it| it.bodies()[1] == Some(id)).unwrap().id();
                for joint in
                    Vec::from_iter(physics.joints().map(|it| it.id()).filter(|&it| it != own))
                {
                    physics.remove_joint(joint).unwrap();
                }
                physics.set_kind(parent, ninepin_dynamics::BodyKind::Static).unwrap();
                physics
                    .change(id, |it| {
                        it.spin(Vec3::ZERO)
                            .spin_damping(fx!(30))
                            .layers(ninepin_dynamics::Layers { on: 0, meets: 0 })
                    })
                    .unwrap();
                let mut furthest = 0.0_f64;
                for _ in 0..400 {
                    let body = walk.game.scene().physics().body(id).unwrap();
                    let torque = body.inertia_per_kilogram() * v(x, y, z) * body.mass() * 100;
                    walk.scene().physics_mut().apply_torque(id, torque).unwrap();
                    let turned = walk
                        .run(1)
                        .game
                        .scene()
                        .physics()
                        .body(id)
                        .unwrap()
                        .pose()
                        .rotation
                        .to_rotation_vector();
                    furthest = furthest.max(turned.dot(v(x, y, z)).to_f64());
                }
                assert!(
                    (furthest - range).abs() < 0.02,
                    "{side}{end} about {:?} turned {furthest}",
                    [x, y, z]
                );
            }
        }
    }
}

#[test]
fn it_falls_by_gravity_alone_and_its_spin_is_damped_by_0_3() {
    let mut walk =
        limp("start.at = [0, 100, 0]\nbeings = { lost_depth = 1000, joint_friction = 0 }");
    let (head, first) = (limb(&walk, "head").id(), limb(&walk, "pelvis").velocity().y.to_f64());
    let physics = walk.scene().physics_mut();
    let neck = physics.joints().find(|it| it.bodies()[1] == Some(head)).unwrap().id();
    physics.remove_joint(neck).unwrap();
    physics.set_motion(head, v(3.0, 0.0, 0.0), v(0.0, 2.0, 0.0)).unwrap();
    walk.run(120);
    near(limb(&walk, "pelvis").velocity().y.to_f64(), first - 2.0 * G, 0.05);
    near(limb(&walk, "head").spin().y.to_f64(), 2.0 * (-0.3_f64 * 2.0).exp(), 0.005);
}

#[test]
fn a_walker_passes_through_a_ragdoll_and_two_ragdolls_meet_only_if_beings_collide() {
    for collide in [false, true] {
        let mut walk = Walk::on_floor(&format!(
            "beings = {{ collide = {collide}, lie_for = 30 }}\npart.low = {{ at = [0, 0, 2], being = true }}\npart.high = {{ at = [9, 0, 2], being = true }}"
        ));
        walk.scene().go_limp("low", Vec3::ZERO).unwrap();
        walk.run(300);
        let lying = at(&walk.game, "low/chest");
        assert_near(walk.go(1.0).run(120).me().feet(), [0.0, 0.0, 3.48], 1e-5);
        assert_near(at(&walk.game, "low/chest"), floats(lying), 0.001);

        walk.scene().set_pose("high", Pose::at(lying + v(0.1, 2.0, 0.0))).unwrap();
        let mut fastest = Fx::ZERO;
        (0..90).for_each(|_| fastest = fastest.max(part(&walk.run(1).game, "low/chest").speed()));
        assert_eq!(fastest > fx!(0.05), collide, "{fastest}");
    }
}

fn is_still(me: Being) -> bool {
    me.limbs().all(|limb| {
        limb.speed() + limb.spin().length() * limb.body().unwrap().reach() / 2 < fx!(0.15)
    })
}

#[test]
fn it_gets_up_2_4_s_after_it_is_still_and_the_count_starts_again_when_it_moves() {
    let mut walk = limp(FLOOR);
    let (mut still, mut pokes) = (0, 0);
    while walk.run(1).me().mode() == Mode::Limp {
        still = if is_still(walk.me()) { still + 1 } else { 0 };
        if still == 140 && pokes < 2 {
            walk.scene().go_limp(player(0), v(0.0, 30.0, 0.0)).unwrap();
            pokes += 1;
        }
    }
    assert_eq!((still + 1, pokes, walk.me().mode()), (144, 2, Mode::GettingUp));
    assert_eq!(walk.game.scene().parts().count(), 2);
}

#[test]
fn the_three_get_ups_have_their_times_and_are_set_under_the_pelvis_along_the_body() {
    // A close tube holds the last one upright, and is then taken away.
    let tube = [[0.0, 0.26], [0.0, -0.26], [0.45, 0.0], [-0.45, 0.0]].into_iter().enumerate().map(|(k, [x, z])| {
        let half = if x == 0.0 { [0.6, 0.05] } else { [0.05, 0.6] };
        format!("part.tube.part.side{k} = {{ at = [{x}, 1, {z}], solid = {{ shape = 'box', size = [{}, 2, {}], layer = 'tube' }} }}\n", half[0] * 2.0, half[1] * 2.0)
    });
    let tube = String::from_iter(tube) + "layers.tube.meets = []\n";
    let cases =
        [(Clip::FaceUp, -150.0, 204), (Clip::FaceDown, 150.0, 198), (Clip::Upright, 0.0, 72)];
    for (clip, push, ticks) in cases {
        let mut walk = Walk::on_floor(if push == 0.0 { &tube } else { "" });
        walk.scene().go_limp(player(0), v(0.0, 0.0, push)).unwrap();
        let solid = walk.game.scene().layer("solids").unwrap();
        let sides = Vec::from_iter(
            (0..4).filter_map(|k| walk.game.scene().body_of(&*format!("tube.side{k}")).ok()),
        );
        sides.iter().for_each(|&side| {
            walk.scene()
                .physics_mut()
                .set_layers(side, ninepin_dynamics::Layers { meets: !4, ..solid })
                .unwrap()
        });

        let mut lying = Vec::new();
        while walk.me().mode() == Mode::Limp {
            lying = Vec::from_iter(walk.me().limbs().map(|limb| limb.pose()));
            walk.run(1);
        }
        let (pelvis, head, me) = (lying[0].at, lying[3].at, walk.me());
        assert_eq!(me.get_up().map(|it| it.clip), Some(clip), "{:?}", walk.events);
        assert_near(me.feet(), [pelvis.x.to_f64(), 0.0, pelvis.z.to_f64()], 0.003);
        let local = me.part().pose().to_local(head);
        assert_near(me.get_up().unwrap().lying[3].at, floats(local), 0.003);
        match clip {
            Clip::Upright => near(me.heading().to_f64(), 0.0, 0.5),
            _ => assert!(
                local.x.abs() < fx!(0.005) && (local.z > Fx::ZERO) == (clip == Clip::FaceDown),
                "{local:?}"
            ),
        }

        walk.go(1.0);
        near(walk.run(9).me().get_up().unwrap().blend.to_f64(), 0.5, 1e-6);
        assert_eq!(walk.run(9).me().get_up().unwrap().blend, Fx::ONE);
        assert_eq!((18 + walk.until_mode(Mode::Standing), walk.me().speed()), (ticks, Fx::ZERO));
        assert!(walk.run(10).me().speed() > Fx::ONE);
    }
}

#[test]
fn one_that_lies_under_a_table_gets_up_beside_it() {
    let mut walk = Walk::on_floor(
        "part.table = { at = [0, 50, 0], solid = { shape = 'box', size = [1.5, 0.1, 1.5] } }",
    );
    walk.scene().go_limp(player(0), v(0.0, 0.0, 150.0)).unwrap();
    let over = walk.run(100).me().pelvis() + Vec3::Y * fx!(0.8);
    walk.scene().set_pose("table", Pose::at(over)).unwrap();
    walk.until_mode(Mode::GettingUp);
    let away = walk.me().feet() - over;
    assert!(away.x.abs().max(away.z.abs()) > fx!(0.75) && walk.feet()[1].abs() < 1e-6, "{away:?}");
}

#[test]
fn one_that_is_dead_lost_or_sunk_is_set_down_whole_at_recover_at() {
    let beach = block("beach", [20.0, -1.0, 20.0], [30.0, 5.0, 30.0])
        + "recover_at = { at = [25, 5, 25], heading = 1 }\n";
    let recovered = |world: &str, cause: &str| {
        let mut walk = limp(&format!("{beach}{world}"));
        let (mut lowest, mut still) = (0.0_f64, 0);
        while walk.me().mode() == Mode::Limp {
            (lowest, still) =
                (walk.me().pelvis().y.to_f64(), if is_still(walk.me()) { still + 1 } else { 0 });
            walk.run(1);
        }
        assert_eq!(walk.told("recovered")[0]["cause"], cause);
        let me = walk.me();
        assert_eq!(
            (me.mode(), me.health(), me.part().velocity()),
            (Mode::Standing, Fx::ONE, Vec3::ZERO)
        );
        assert_near(me.feet(), [25.0, 5.0, 25.0], 1e-6);
        near(me.heading().to_f64(), 1.0, 1e-6);
        (lowest, still + 1, walk.game.tick() - 1)
    };
    assert_eq!(recovered(&format!("start.at = [0, 40, 0]{FLOOR}"), "dead").1, 144);
    // A sea with a `density` here is too thin to float in.
    assert_eq!(recovered(&format!("sea = {{ level = 0.9, density = 1 }}{FLOOR}"), "sunk").1, 144);
    recovered(&format!("sea.level = 0.61{FLOOR}"), "sunk");
    near(recovered("sea = { level = -10, density = 0.001 }", "lost").0, -70.0 + 0.31, 0.31);
    assert_eq!(recovered(&format!("beings.still_speed = 0{FLOOR}"), "lost").2, 40 * 60);
    limp(&format!("sea.level = 0.59{FLOOR}")).until_mode(Mode::GettingUp);
}

#[test]
fn a_ragdoll_on_a_moving_floor_lies_still_and_gets_up_there() {
    let mut walk = Walk::new(
        "part.raft = { platform.stand_on = { x = [-4, 4], z = [-4, 4] }, motion.keyframes = [{ move = [300, 0, 0], over = 100 }] }",
    );
    walk.run(5).scene().go_limp(player(0), Vec3::ZERO).unwrap();
    walk.until_mode(Mode::Standing);
    assert!(walk.told("recovered").is_empty() && walk.me().floor().is_some());
}

/// Slopes, stairs or edges over a floor, and a being over them that is about to fall.
fn fall(seed: u64) -> Walk {
    let random = &mut Random::new(seed);
    let mut any = |low: f64, high: f64| random.between(n(low), n(high)).to_f64();
    let ground = match seed % 4 {
        0 => {
            let rise = 8.0 * any(5.0, 65.0).to_radians().tan();
            format!(
                "part.slope = {{ at = [0, {}, 2], solid = {{ shape = 'ramp', size = [30, {rise}, 8] }} }}\n",
                rise / 2.0
            )
        }
        1 => {
            let slope = any(5.0, 55.0).to_radians().tan();
            let rows = Vec::from_iter((0..17).map(|row| {
                Vec::from_iter((0..17).map(|_| slope * f64::from(row - 5).max(0.0) + any(0.0, 0.3)))
            }));
            format!("land = {{ origin = [-8, -8], heights = {rows:?} }}\n")
        }
        2 => {
            let (rise, tread) = (any(0.12, 0.3), any(0.22, 0.4));
            (0..20)
                .map(f64::from)
                .map(|k| {
                    block(
                        &format!("stair{k}"),
                        [-9.0, 0.0, tread * (k - 10.0)],
                        [9.0, rise * (k + 1.0), 9.0],
                    )
                })
                .collect()
        }
        _ => block(
            "ledge",
            [-5.0, 0.0, any(-0.3, 0.5)],
            [any(-0.3, 3.0), any(0.4, 3.0), any(0.6, 3.0)],
        ),
    };
    let mut walk =
        Walk::on_floor(&format!("{ground}recover_at = [50, 0, 50]\nstart.at = [50, 0, 50]"));
    let physics = walk.game.scene().physics();
    let top = physics
        .cast_ray(ninepin_collide::Ray::new(v(0.0, 99.0, 0.0), -Vec3::Y, fx!(200)), Filter::ALL)
        .unwrap()
        .at;
    let pose = Pose::new(
        top + Vec3::Y * n(any(2.5, 15.0)),
        Quat::from_axis_angle(Vec3::Y, n(any(-3.2, 3.2))),
    );
    walk.scene().set_pose(player(0), pose).unwrap();
    walk.run(1).scene().shove(player(0), v(any(-2.0, 2.0), 0.0, any(-2.0, 2.0))).unwrap();
    walk.run(1).scene().go_limp(player(0), v(any(-40.0, 40.0), 0.0, any(-40.0, 40.0))).unwrap();
    walk
}

/// It has landed whenever, after its first landing, no body of it moves as fast as a soft one. While a blow
/// lasts the joints give more, and the sweep prints how much. `NINEPIN_FALLS=1000` is the long sweep.
#[test]
fn after_seeded_falls_the_joints_hold_and_it_lies_still_and_gets_up_or_is_recovered() {
    let (count, mut late, mut recovered) = (sweep("NINEPIN_FALLS", 100), Vec::new(), 0);
    let (mut once_landed, mut in_blows) = ([0.0_f64; 2], [Vec::new(), Vec::new()]);
    for seed in 0..count {
        let mut walk = fall(seed);
        let (mut landed, mut worst) = (None, [0.0_f64; 2]);
        let feet = |walk: &Walk| walk.me().feet().y;
        let (began, from) = (walk.game.tick(), feet(&walk));
        while walk.me().mode() == Mode::Limp {
            let has_met_ground =
                !walk.told("landed").is_empty() || !walk.told("hard_landing").is_empty();
            landed = landed.or(has_met_ground.then(|| walk.game.tick()));
            let has_landed =
                has_met_ground && walk.me().limbs().all(|limb| limb.speed() < fx!(1.5));
            let scene = walk.game.scene();
            for (gap, angle) in scene.physics().joints().map(|joint| strain(scene, joint)) {
                worst = [worst[0].max(gap), worst[1].max(angle)];
                if has_landed {
                    assert!(gap <= 0.02 && angle <= 0.1, "seed {seed}: {gap} m, {angle} rad");
                    once_landed = [once_landed[0].max(gap), once_landed[1].max(angle)];
                }
            }
            walk.run(1);
        }
        (0..2).for_each(|k| in_blows[k].push(worst[k]));
        // One that begins just over a ledge may only crumple onto that.
        assert!(landed.is_some() || from - feet(&walk) < fx!(0.3), "seed {seed} never landed");
        // It has been still for 2.4 s when it gets up.
        late.extend((walk.game.tick() - 144 - landed.unwrap_or(began) > 600).then_some(seed));
        recovered += walk.told("recovered").len();
        walk.until(210, |me| me.mode() == Mode::Standing);
    }
    let in_blows = in_blows.map(|mut all| {
        all.sort_by(f64::total_cmp);
        [50, 99, 100].map(|percent| all[(all.len() - 1) * percent / 100])
    });
    println!("{count} falls, {recovered} recovered, late {late:?}. In m and rad:");
    println!(
        "worst once landed {once_landed:.3?}; in a blow, median, 99th percentile and worst {in_blows:.3?}"
    );
    assert!(late.len() as u64 * 100 <= count, "{late:?}");
}
