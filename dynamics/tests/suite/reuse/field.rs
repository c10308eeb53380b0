//! Worlds of many heaps, and all that a game might do to them.

use crate::common::*;
use ninepin_fixed::state::TickHash;

/// What a step can be said to have had in it.
pub const NAMES: [&str; 11] = [
    "spawn",
    "bullet",
    "explosion",
    "edit",
    "wake",
    "sleep",
    "merge",
    "split",
    "crossing",
    "break",
    "sensor",
];

/// The tag of a bullet. A body of a heap has that heap's number.
const BULLET: u64 = 99;

pub struct Play {
    pub world: World,
    /// The heap whose contacts game logic changes, and how.
    rule: (u64, u32),
}

/// All that a game can see of a step.
#[derive(Debug, PartialEq)]
pub struct Seen {
    hash: TickHash,
    events: Vec<Event>,
    touches: Vec<([BodyId; 2], Vec3, Vec3, Vec3)>,
    rays: Vec<Option<(BodyId, Vec3)>>,
    pub names: Vec<&'static str>,
}

fn add_heap(world: &mut World, random: &mut Random, tag: u64, centre: Vec3) {
    let (kind, can_sleep) = (random.below(6), random.below(3) > 0);
    let tower = (0..1 + random.below(4))
        .map(|k| cube(0.5).at(centre + v(0.0, 0.25 + f64::from(k) / 2.0, 0.0)));
    let defs = match kind {
        0 => jumble(random.below(1000).into(), 7, 0.5, centre),
        1 => tower.map(|def| def.asleep(can_sleep)).collect(),
        2 => vec![ball(0.3).at(centre + Vec3::Y).velocity(any_vector(random, 5.0))],
        _ => tower.collect(),
    };
    let mut last = None;
    for def in defs {
        let def = def.tag(tag).can_sleep(can_sleep).report_contacts(0);
        let id = world.add(def.fine_steps(random.below(20) == 0)).unwrap();
        if kind == 3 {
            let at = world.body(id).unwrap().centre() + any_vector(random, 0.3);
            world.add_joint(last.replace(id), id, any_joint(random, at)).unwrap();
        }
    }
    let slab = BodyDef::fixed(block(1.5, 0.1, 0.6)).at(centre + vec3!(0.5, 0, 0.5));
    let fixture = match random.below(10) {
        0 => slab.surface_velocity(Vec3::X),
        1 => slab.at(centre + vec3!(0, 1.2, 0)).one_way(Vec3::Y),
        2 | 3 => slab.at(centre + vec3!(0, 0.6, 0)).sensor(true),
        4 => slab.with_kind(BodyKind::Kinematic).at(centre + vec3!(1, 0.3, 0)).spin(Vec3::Y),
        _ => return,
    };
    world.add(fixture).unwrap();
}

fn any_joint(random: &mut Random, at: Vec3) -> JointDef {
    match random.below(7) {
        0 => JointDef::hinge(at, Vec3::Z).motor(Motor::new(Fx::ONE).max_force(200)),
        1 => JointDef::fixed(at).break_torque(3000),
        2 => JointDef::rope(at, at + Vec3::Y, fx!(1.2)),
        3 => JointDef::slider(at, Vec3::X)
            .spring(Spring::with_stiffness(500_000, 0).target(fx!(0.3))),
        4 => JointDef::cone_twist(at, Vec3::Y, Vec3::Z, [fx!(0.4); 4]),
        5 => JointDef::pulley(at, [at + Vec3::Y * 3; 2], at + Vec3::X / 4, Fx::ONE),
        _ => JointDef::point(at).break_force(20_000),
    }
}

impl Play {
    pub fn new(seed: u64, reuses: bool) -> Play {
        let (mut world, mut random) = (new_world(), Random::new(!seed));
        world.set_reuse(reuses);
        let ground = match random.below(3) {
            0 => land(2.0, 16, |x, z| -0.02 * (2.0 + x.sin() + z.cos())),
            _ => floor(),
        };
        world.add(ground).unwrap();
        let apart = f64::from(2 + random.below(3));
        for k in 0..5 + random.below(8) {
            let centre = v(f64::from(k % 4) - 1.5, 0.0, f64::from(k / 4) - 1.0) * n(apart);
            add_heap(&mut world, &mut random, 1 + u64::from(k), centre);
        }
        Play { world, rule: (0, 0) }
    }

    pub fn save(&self) -> (Snapshot, (u64, u32)) {
        (self.world.save(), self.rule)
    }

    pub fn restore(&mut self, saved: &(Snapshot, (u64, u32))) {
        self.world.restore(&saved.0);
        self.rule = saved.1;
    }

    /// Some deeds are refused, as a joint from a body to itself is.
    fn act(&mut self, random: &mut Random) -> Result<Option<&'static str>, Error> {
        let world = &mut self.world;
        let bodies =
            Vec::from_iter(world.bodies().skip(1).map(|it| (it.id(), it.centre(), it.tag())));
        let joints = Vec::from_iter(world.joints().map(|joint| joint.id()));
        let mut any = |count: usize| random.below(count.max(1) as u32) as usize;
        let [Some(&(id, at, tag)), Some(&(other, there, _))] =
            [(); 2].map(|()| bodies.get(any(bodies.len())))
        else {
            return Ok(None);
        };
        let joint = joints.get(any(joints.len())).copied().unwrap_or_default();
        let vector = any_vector(random, 1.0);
        match random.below(31) {
            0 | 1 => {
                return world
                    .add(cube(0.4).at(at + Vec3::Y).velocity(vector * 4))
                    .map(|_| Some("spawn"));
            }
            2..5 => {
                let way = (there - at) * (4 + random.below(30) as i32);
                let bullet =
                    ball(0.05).mass(fx!(2)).at(at + vec3!(0, 0.1, 0.5)).velocity(way + vector);
                let bullet = bullet.tag(BULLET).continuous(random.below(4) > 0).report_contacts(0);
                return world.add(bullet).map(|_| Some("bullet"));
            }
            5 => {
                return world
                    .explode(&Explosion::new(at + vector, fx!(2), 600))
                    .map(|_| Some("explosion"));
            }
            6 => world.remove(id)?,
            7 => world.apply_impulse(id, vector * 500)?,
            8 => world.apply_force_at(id, vector * 900, at + vector)?,
            9 => world.apply_torque(id, vector * 9000)?,
            10 => world.set_motion(id, (there - at) * 2, vector)?,
            11 => world.set_pose(id, Pose::at(there + Vec3::Y * fx!(0.6)))?,
            12 => world.set_kind(
                id,
                [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic]
                    [random.below(3) as usize],
            )?,
            13 => world.set_shape(id, block(0.8, 0.4, 0.4))?,
            14 => world.change(id, |def| def.material(Material::ICE))?,
            15 => {
                world.change(id, |def| def.sensor(vector.x > Fx::ZERO).gravity_factor(vector.y))?
            }
            16 => _ = world.sleep(id)?,
            17 => world.wake(id)?,
            18 => _ = world.add_joint(id, other, any_joint(random, at))?,
            19 => world.remove_joint(joint)?,
            20 => world.change_joint(joint, |def| def.break_force(100))?,
            21 => {
                let neighbour =
                    bodies.iter().find(|it| it.2 == tag && it.0 != id).map_or(other, |it| it.0);
                world.set_pair_rule(id, neighbour, PairRule::Material(Material::ICE))?;
            }
            22 => world.move_to(id, Pose::at(at + vector / 10))?,
            23 => _ = world.add(BodyDef::fixed(block(1.0, 1.0, 0.1)).at(at + vector))?,
            24 if random.below(4) == 0 => world.set_gravity(vector / 10 - Vec3::Y * 10)?,
            25 => world.change_joint(joint, |def| def.motor(Motor::new(vector.x * 60)))?,
            26 | 27 => {
                let flipper = JointDef::hinge(at + vector, Vec3::Y).motor(Motor::new(fx!(50)));
                world.add_joint(None, id, flipper)?;
            }
            28 => {
                for (body, at) in [(id, at), (other, there)] {
                    world.add_joint(None, body, JointDef::hinge(at, Vec3::Y))?;
                }
                world.add_joint(id, other, JointDef::gear(fx!(2)))?;
            }
            _ => self.rule = (tag, random.below(4)),
        }
        Ok(None)
    }

    pub fn step(&mut self, deeds: impl Iterator<Item = u64>) -> Seen {
        let mut names =
            Vec::from_iter(deeds.filter_map(|seed| self.act(&mut Random::new(seed)).ok()?));
        let (world, (heap, how), mut touches) = (&mut self.world, self.rule, Vec::new());
        world.step_with(|contact| {
            let [a, b] = contact.bodies();
            touches.push(([a.id(), b.id()], contact.at(), contact.normal(), b.velocity()));
            if heap != 0 && b.tag() == heap {
                names.push("edit");
                match how {
                    0 => contact.set_material(Material::ICE).unwrap(),
                    1 => contact.set_surface_velocity(Vec3::Z).unwrap(),
                    2 if a.tag() == heap => contact.disable(),
                    _ => {}
                }
            }
        });
        let tags =
            |bodies: &[BodyId; 2]| bodies.map(|id| world.body(id).map_or(0, |body| body.tag()));
        let is_between_heaps = |[a, b]: [u64; 2]| a != b && a != 0 && b != 0;
        names.extend(world.events().iter().filter_map(|event| match event {
            Event::Struck { .. } => Some("wake"),
            Event::CameToRest { .. } => Some("sleep"),
            Event::JointBroke { .. } => Some("break"),
            Event::Entered { .. } => Some("sensor"),
            Event::ContactBegan { bodies, .. } if is_between_heaps(tags(bodies)) => {
                Some(if tags(bodies).contains(&BULLET) { "crossing" } else { "merge" })
            }
            Event::ContactEnded { bodies } if !tags(bodies).contains(&0) => Some("split"),
            _ => None,
        }));
        let rays = world.awake_bodies().step_by(3).map(|body| {
            let ray = Ray::new(body.centre() + Vec3::Y * 2, -Vec3::Y, fx!(3));
            world.cast_ray(ray, Filter::ALL).map(|hit| (hit.body, hit.at))
        });
        let (rays, events) = (rays.collect(), world.events().to_vec());
        Seen { hash: world.hash(), events, touches, rays, names }
    }
}
