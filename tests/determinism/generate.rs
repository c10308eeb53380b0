//! Random worlds and inputs, as the text of their files.

use ninepin::{Fx, Random, Vec3, fx, vec3};
use std::fmt::Write;

pub const TICKS: u64 = 150;

const MATERIALS: [&str; 6] = ["standard", "wood", "ice", "rubber", "steel", "bouncy"];

struct Maker {
    random: Random,
    /// About how large a body is.
    size: Fx,
    centre: Vec3,
    places: Vec<Vec3>,
    text: String,
}

/// A heap of bodies of every shape on some ground, with joints, fixtures, queries and actions; and
/// what its players do.
pub fn world(seed: u64) -> (String, String) {
    let mut maker = Maker {
        random: Random::new(seed),
        size: Fx::ONE,
        centre: Vec3::ZERO,
        places: Vec::new(),
        text: String::new(),
    };
    maker.size = maker.pick(&[fx!(0.04), fx!(0.3), fx!(1), fx!(1), fx!(3), fx!(15)]);
    maker.centre = maker.pick(&[Vec3::ZERO, Vec3::ZERO, vec3!(5000000, -20000, -3000000)]);
    maker.ground();
    maker.bodies();
    maker.fixtures();
    maker.furniture();
    let joints = maker.joints();
    maker.queries();
    let actions = maker.actions(joints);
    let inputs = maker.inputs(&actions);
    maker.outliers();
    (maker.text, inputs)
}

fn list(vector: Vec3) -> String {
    format!("{:?}", vector.to_array())
}

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u32) as usize]
    }

    /// The text, one time in so many.
    fn sometimes(&mut self, one_in: u32, text: impl Into<String>) -> String {
        if self.random.below(one_in) == 0 { text.into() } else { String::new() }
    }

    fn vector(&mut self, reach: Fx) -> Vec3 {
        [(); 3].map(|()| self.random.between(-reach, reach)).into()
    }

    fn length(&mut self) -> Fx {
        self.random.between(self.size / 2, self.size)
    }

    /// Somewhere in the heap.
    fn place(&mut self) -> String {
        list(self.centre + Vec3::Y * self.size + self.vector(self.size))
    }

    fn body(&mut self) -> usize {
        self.random.below(self.places.len() as u32) as usize
    }

    fn line(&mut self, text: String) {
        writeln!(self.text, "{text}").unwrap();
    }

    fn convex(&mut self) -> String {
        let [a, b, c] = [(); 3].map(|()| self.length());
        match self.random.below(6) {
            0 => format!("shape = 'sphere', radius = {}", a / 2),
            1 => format!("shape = 'capsule', radius = {}, height = {}", a / 4, self.size),
            2 => format!("shape = 'cylinder', radius = {}, height = {b}", a / 2),
            3 => {
                let solid = [vec3!(1, 1, 1), vec3!(1, -1, -1), vec3!(-1, 1, -1), vec3!(-1, -1, 1)];
                let more = [(); 8].map(|()| self.vector(self.size / 2));
                let points = solid.map(|corner| corner * (a / 3)).into_iter().chain(more).map(list);
                format!("shape = 'hull', points = [{}]", Vec::from_iter(points).join(", "))
            }
            _ => format!("shape = 'box', size = [{a}, {b}, {c}]"),
        }
    }

    fn solid(&mut self) -> String {
        if self.random.below(6) > 0 {
            return format!("{{ {} }}", self.convex());
        }
        let piece = |(): ()| {
            let (at, material) = (list(self.vector(self.size / 5)), self.pick(&MATERIALS));
            format!("{{ {}, at = {at}, material = '{material}' }}", self.convex())
        };
        format!("[{}]", [(); 2].map(piece).join(", "))
    }

    /// A slab, or a rough bowl as land or as a mesh.
    fn ground(&mut self) {
        let (centre, cell) = (self.centre, self.size * 2);
        let gravity = self.vector(Fx::ONE) - Vec3::Y * fx!(9.81) * self.size.max(Fx::ONE);
        self.line(format!(
            "gravity = {}\nprops.all = {{ quiet_for = 0.2, still_for = 0.2 }}",
            list(gravity)
        ));
        self.line(format!("start.at = {}", list(centre + vec3!(0, 1, -4) * self.size)));
        let nodes = (0..49).map(|k| (k % 7 - 3, k / 7 - 3)).map(|(i, j)| {
            let height = cell * (i * i + j * j) / 8 - self.random.between(Fx::ZERO, cell / 8);
            Vec3::new(cell * i, height, cell * j)
        });
        let nodes = Vec::from_iter(nodes);
        let ground = match self.random.below(3) {
            0 => {
                let (at, size) =
                    (list(centre - Vec3::Y * self.size), list(vec3!(20, 1, 20) * cell));
                format!("part.ground = {{ at = {at}, solid = {{ shape = 'box', size = {size} }} }}")
            }
            1 if centre == Vec3::ZERO => {
                let rows = Vec::from_iter(
                    nodes.chunks(7).map(|row| Vec::from_iter(row.iter().map(|at| at.y))),
                );
                let (origin, holes) = (-cell * 3, self.sometimes(3, ", holes = [[1, 1]]"));
                format!(
                    "land = {{ origin = [{origin}, {origin}], cell = {cell}, heights = {rows:?}{holes} }}"
                )
            }
            _ => {
                let cells = (0..42).filter(|k| k % 7 < 6);
                let triangles =
                    Vec::from_iter(cells.flat_map(|k| [[k, k + 7, k + 1], [k + 1, k + 7, k + 8]]));
                let vertices = Vec::from_iter(nodes.iter().map(|at| at.to_array()));
                let mesh =
                    format!("shape = 'mesh', vertices = {vertices:?}, triangles = {triangles:?}");
                format!("part.ground = {{ at = {}, solid = {{ {mesh} }} }}", list(centre))
            }
        };
        self.line(ground);
    }

    /// The first two are flung together, so that two awake bodies always meet.
    fn bodies(&mut self) {
        for k in 0..4 + self.random.below(14) as i32 {
            let column = Vec3::new(
                (k % 2 * 2 - 1).into(),
                (k / 4 * 2 + 2).into(),
                (k / 2 % 2 * 2 - 1).into(),
            );
            let at = self.centre + column * (self.size * 3 / 5);
            let velocity = match k {
                0 | 1 => Vec3::X * (self.size * 8).clamp(fx!(3), fx!(40)) * (1 - 2 * k),
                _ if self.random.below(10) == 0 => self.vector(fx!(80)),
                _ => self.vector(self.size),
            };
            let (material, mass) = (
                self.pick(&MATERIALS),
                self.size * self.size * self.size * self.pick(&[100, 500, 3000]),
            );
            let mut body = format!("mass = {mass}, material = '{material}'");
            let (spin, centre) = (list(self.vector(fx!(2))), list(self.vector(self.size / 10)));
            if k < 2 || self.random.below(5) > 0 {
                body += &format!(", velocity = {}, spin = {spin}", list(velocity));
            }
            body += &self.sometimes(if k < 2 { 1 } else { 3 }, ", report_contacts = true");
            let options = [
                "continuous = true",
                "damping = 0.8, spin_damping = 2",
                "rolling_resistance = 0.1",
                "gyroscopic = false",
                "can_sleep = false",
                "layer = 'rough'",
                "lock_about = ['x', 'z']",
                &format!("centre_of_mass = {centre}"),
            ];
            options
                .into_iter()
                .for_each(|option| body += &self.sometimes(7, format!(", {option}")));
            let (angle, about) = (self.random.between(fx!(-3), fx!(3)), list(self.vector(Fx::ONE)));
            let rotation =
                self.sometimes(2, format!(", rotation = {{ angle = {angle}, about = {about} }}"));
            let (solid, prop) = (self.solid(), self.sometimes(4, ", prop = 'all'"));
            self.line(format!("part.body{k} = {{ at = {}{rotation}{prop}, solid = {solid}, body = {{ {body} }} }}", list(at)));
            self.places.push(at);
        }
    }

    /// Stacks apart from the heap. A late input seldom reaches them, so a rollback has something to reuse.
    fn outliers(&mut self) {
        let (size, middle) = (self.size, self.centre + Vec3::X * (self.size * 25));
        let slab = |size: Vec3| format!("solid = {{ shape = 'box', size = {} }}", list(size));
        let (at, solid) = (list(middle - Vec3::Y * size), slab(vec3!(6, 1, 6) * size));
        self.line(format!("part.ledge = {{ at = {at}, {solid} }}"));
        for k in 0..8 {
            let place =
                Vec3::new((k % 2 * 2 - 1).into(), (k / 4).into(), (k / 2 % 2 * 2 - 1).into());
            let (at, solid) = (list(middle + place * size), slab(Vec3::splat(Fx::ONE) * size));
            let (mass, can_sleep) = (size * size * size * 500, k > 2);
            let body = format!("body = {{ mass = {mass}, can_sleep = {can_sleep} }}");
            self.line(format!("part.outlier{k} = {{ at = {at}, {solid}, {body} }}"));
        }
    }

    fn fixtures(&mut self) {
        let slab = format!("shape = 'box', size = {}", list(vec3!(3, 0.2, 1) * self.size));
        let fixtures = [
            ("sensor", ", sensor = true }"),
            ("belt", ", surface_velocity = [1, 0, 0] }"),
            ("shelf", ", one_way = true }"),
            ("paddle", " }, body = { kind = 'kinematic', spin = [0, 2, 0] }"),
        ];
        for (name, rest) in fixtures {
            let at = list(self.centre + Vec3 { y: self.size / 5, ..self.vector(self.size) });
            let line = self
                .sometimes(2, format!("part.{name} = {{ at = {at}, solid = {{ {slab}{rest} }}"));
            self.line(line);
        }
        let line = self.sometimes(3, "pair = [{ parts = ['body2', 'body3'], collide = false }]");
        self.line(line);
    }

    /// What beings do, and what they use.
    fn furniture(&mut self) {
        let (size, [strafe, collide]) = (self.size, [(); 2].map(|()| self.random.below(2) == 0));
        let height = (size * fx!(1.8)).clamp(fx!(0.2), fx!(20));
        self.line(format!("beings = {{ height = {height}, strafe = {strafe}, collide = {collide}, knock_back = true, sit_for = 0.2 }}"));
        self.line("layers.rough.meets = ['ground', 'solids', 'rough', 'beings']".into());
        let (travel, turn, half) =
            (list(self.vector(size)), self.random.between(fx!(-2), fx!(2)), size / 2);
        let things = [
            format!(
                "platform.stand_on = {{ x = [-{half}, {half}], z = [0, {size}] }}, motion = {{ repeat = 'ping_pong', keyframes = [{{ move = {travel}, turn = {turn}, over = 0.7 }}] }}"
            ),
            format!(
                "area = {{ shape = 'sphere', radius = {size}, senses = ['beings', 'props'], held = 0.2, wakes = true }}"
            ),
            format!(
                "rotation = {turn}, gate = {{ edges = {{ x = [-{size}, {size}], y = [-{size}, {size}] }}, shift = {travel}, turn = {turn}, props = true }}"
            ),
            "seat = { rocking = { period = 0.5 } }".into(),
            "being = true".into(),
        ];
        for (k, thing) in things.into_iter().enumerate() {
            let at = list(self.centre + vec3!(0, 0.8, -2) * size + self.vector(size));
            let line = self.sometimes(2, format!("part.thing{k} = {{ at = {at}, {thing} }}"));
            self.line(line);
        }
    }

    /// Gives how many. The first two bodies have none.
    fn joints(&mut self) -> u32 {
        let count = self.random.below(6);
        for k in 0..count {
            let second = self.body().max(2);
            let (at, limit) = (self.places[second] + self.vector(self.size / 2), self.size / 2);
            let first = if second > 2 && self.random.below(4) > 0 {
                format!("'body{}', ", second - 1)
            } else {
                String::new()
            };
            let axis = format!("axis = {}", list(self.vector(fx!(0.4)) + Vec3::X));
            let kind = match self.random.below(10) {
                0 => "'point'".into(),
                1 => "'fixed'".into(),
                2 => format!("'hinge', {axis}, limits = [-1, 0.5]"),
                3 => format!("'hinge', {axis}, motor = {{ speed = 2 }}"),
                4 => {
                    format!("'slider', {axis}, limits = [0, {limit}], spring = {{ frequency = 2 }}")
                }
                5 => "'distance', rope = true".into(),
                6 => "'distance', spring = { frequency = 3, damping_ratio = 0.2 }".into(),
                7 => format!(
                    "'cone_twist', {axis}, swing = [0.3, 0.6, 0.9, 0.4], limits = [-0.3, 0.3]"
                ),
                8 => format!("'wheel', {axis}"),
                _ => format!("'six_way', {axis}, y = {{ limits = [0, {limit}] }}, twist = 'free'"),
            };
            let weight = self.size * self.size * self.size * 20_000;
            let breaks = self.sometimes(3, format!(", break_force = {weight}"));
            self.line(format!("joint.joint{k} = {{ kind = {kind}, parts = [{first}'body{second}'], at = {}{breaks} }}", list(at)));
        }
        count
    }

    fn queries(&mut self) {
        for k in 0..self.random.below(4) {
            let (solid, travel) = (self.solid(), list(self.vector(self.size * 5)));
            let (find, on) = (self.pick(&["first", "any", "all"]), self.body());
            let question = match self.random.below(5) {
                0 => format!("'cast', travel = {travel}, find = '{find}'"),
                1 => format!("'cast', travel = {travel}, find = '{find}', solid = {solid}"),
                2 => format!("'overlap', solid = {solid}"),
                3 => format!("'contacts', solid = {solid}, within = {}", self.size),
                _ => "'closest_point'".into(),
            };
            self.line(format!("query.query{k} = {{ kind = {question}, on = 'body{on}' }}"));
        }
    }

    /// Gives their names.
    fn actions(&mut self, joints: u32) -> Vec<&'static str> {
        let (impulse, radius) = (self.size * self.size * self.size * 1000, self.size * 4);
        let [a, b, c, d] = [(); 4].map(|()| format!("part = 'body{}'", self.body()));
        let kind = self.pick(&["static", "kinematic", "dynamic"]);
        let mut actions = vec![
            ("throw", format!("{{ {a}, speed = {} }}", self.pick(&[5, 20, 150]))),
            ("grab", "{ reach = 5, max_mass = 100000 }".into()),
            ("shove", "{ reach = 5 }".into()),
            ("limp", "{}".into()),
            ("poke", format!("{{ impulse = {impulse} }}")),
            (
                "explode",
                format!("{{ at = {}, radius = {radius}, impulse = {impulse} }}", self.place()),
            ),
            ("teleport", format!("{{ {b}, to = {} }}", self.place())),
            ("change", format!("{{ {c}, kind = '{kind}', solid = {} }}", self.solid())),
            ("push", format!("{{ {d}, force = [0, {}, 0], for = 0.2 }}", impulse * 10)),
        ];
        if joints > 0 {
            actions.extend(["cut", "mend"].map(|effect| (effect, "'joint0'".into())));
        }
        let write = |(name, effect)| {
            self.line(format!("action.{name}.{name} = {effect}"));
            name
        };
        actions.into_iter().map(write).collect()
    }

    fn inputs(&mut self, actions: &[&str]) -> String {
        let mut text = String::from("input = [\n");
        for player in 0..1 + self.random.below(3) {
            let mut tick = 15;
            while tick < TICKS as u32 {
                tick += 1 + self.random.below(60);
                let (action, aim, turn) =
                    (self.pick(actions), self.place(), self.pick(&[-1, 0, 1]));
                let (walk, once) = (self.pick(&[-1, 0, 1, 1]), self.pick(&["jump", "sit", "run"]));
                let row = format!(
                    "tick = {tick}, player = {player}, turn = {turn}, walk = {walk}, {once} = true, action = '{action}', aim = {aim}"
                );
                writeln!(text, "  {{ {row} }},").unwrap();
            }
        }
        text + "]\n"
    }
}
