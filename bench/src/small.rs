//! Small things, beside Rapier once that is tuned until it is as right.
//!
//! Rapier is given twice the substeps again and again, with contacts that are stiffer in proportion. At each count it is tried
//! with several ways of sharing them among steps, and with the scene scaled to several sizes. Its time is that of the quickest to overlap
//! as little as we do. It is not held to our energy, since no tuning keeps that.

use crate::engines::Engine;
use crate::engines::ninepin::{Ninepin, vector};
use crate::engines::rapier::Rapier;
use crate::quality;
use crate::scenes::{Body, Form, Kind, Scene};
use ninepin_dynamics::Material;
use ninepin_fixed::{Fx, Vec3};
use rapier3d::prelude::Vector;
use std::fmt;
use std::time::Instant;

const TICKS: usize = 300;
/// Rapier is tried with at most this many substeps in a tick.
const MOST_SUBSTEPS: usize = 64;
/// An overlap of this percentage is as good as none.
const SLIGHT_OVERLAP: f64 = 2.0;

pub struct Trial {
    scene: Scene,
    /// How large its bodies are.
    size: f64,
    /// If all its bodies are smooth and perfectly elastic, the speed along x that the last starts with.
    cue: Option<f64>,
}

/// In per cent.
#[derive(Clone, Copy, Default)]
struct Errors {
    /// The deepest, of a body's size. It is taken on every tick of a trial with a cue, and otherwise on the last.
    overlap: f64,
    /// How much of the cue's is lost or gained.
    energy: f64,
}

#[derive(Clone, Copy)]
pub struct Run {
    /// The mean of its ticks, in ms.
    pub time: f64,
    errors: Errors,
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Errors { overlap, energy } = self.errors;
        write!(out, "overlap {overlap:.1}%")?;
        if energy > 0.0 { write!(out, ", energy {energy:.2}%") } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
pub struct Tuning {
    steps: usize,
    /// In each step.
    substeps: usize,
    length_unit: f64,
}

impl fmt::Display for Tuning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Tuning { steps, substeps, length_unit } = self;
        write!(out, "{steps} × {substeps} substeps, in units of {length_unit:.2} m")
    }
}

/// A floor with four walls round it, which are so far apart on the inside.
fn tray([length, width]: [f64; 2], height: f64) -> Scene {
    let mut scene = Scene { floor: -0.1, density: Some(1200.0), ..Scene::default() };
    let floor = scene.form(Form::Box([length + 0.2, 0.1, width + 0.2]));
    scene.add(floor, [0.0, -0.05, 0.0], Kind::Still);
    let walls = [
        ([0.1, height, width + 0.2], [length / 2.0 + 0.05, 0.0]),
        ([length + 0.2, height, 0.1], [0.0, width / 2.0 + 0.05]),
    ];
    for (sides, [x, z]) in walls {
        let wall = scene.form(Form::Box(sides));
        for sign in [-1.0, 1.0] {
            scene.add(wall, [sign * x, height / 2.0, sign * z], Kind::Still);
        }
    }
    scene
}

/// 1,000 dice of 2 cm fall into a tray, in ten layers that are out of line.
pub fn dice() -> Trial {
    let (mut scene, size) = (tray([0.36; 2], 0.6), 0.02);
    let die = scene.form(Form::Box([size; 3]));
    for k in 0..1000 {
        let (layer, aside) = (f64::from(k / 100), f64::from(k * 7 % 11) * 0.0005);
        let across = |place: u32, turn: f64| {
            (f64::from(place) - 4.5) * 0.032 + (layer * 2.4 + turn).sin() * 0.012 + aside
        };
        let at = [across(k % 10, 0.0), 0.02 + layer * 0.04, across(k / 10 % 10, 1.6)];
        scene.add(die, at, Kind::Awake);
    }
    Trial { scene, size, cue: None }
}

/// A cue ball breaks a rack of 15 at 8 m/s.
pub fn rack() -> Trial {
    let (mut scene, size) = (tray([2.54, 1.27], 0.2), 0.05715);
    let (ball, apart) = (scene.form(Form::Ball(size / 2.0)), size + 0.0001);
    for (row, place) in (0..5).flat_map(|row| (0..=row).map(move |place| (row, place))) {
        let (row, place) = (f64::from(row), f64::from(place));
        let at = [0.635 + row * apart * 0.75f64.sqrt(), size / 2.0, (place - row / 2.0) * apart];
        scene.add(ball, at, Kind::Awake);
    }
    scene.add(ball, [-0.635, size / 2.0, 0.003], Kind::Awake);
    Trial { scene, size, cue: Some(8.0) }
}

impl Trial {
    /// `tick` takes one, and `speeds` gives the sum of the squares of the bodies' speeds.
    fn run<E: Engine>(&self, mut engine: E, tick: impl Fn(&mut E), speeds: fn(&E) -> f64) -> Run {
        let (mut seconds, mut errors) = (0.0, Errors::default());
        for done in 1..=TICKS {
            let start = Instant::now();
            tick(&mut engine);
            seconds += start.elapsed().as_secs_f64();
            if self.cue.is_some() || done == TICKS {
                let quality = quality::of(&self.scene, &engine.poses());
                let overlap = quality.overlap / 1000.0 / self.size * 100.0;
                errors.overlap = errors.overlap.max(if quality.lost > 0 { 100.0 } else { overlap });
            }
        }
        if let Some(cue) = self.cue {
            errors.energy = (speeds(&engine) / (cue * cue) - 1.0).abs() * 100.0;
        }
        Run { time: seconds * 1000.0 / TICKS as f64, errors }
    }

    pub fn in_ninepin(&self) -> Run {
        let mut engine = Ninepin::new(&self.scene, 1);
        if let Some(cue) = self.cue {
            let (world, elastic) = (&mut engine.0, Material::new(Fx::ZERO, Fx::ZERO, Fx::ONE));
            let ids = Vec::from_iter(world.bodies().map(|body| body.id()));
            for &id in &ids {
                world.change(id, |body| body.material(elastic)).expect("it is there");
            }
            let (last, velocity) = (ids[ids.len() - 1], vector([cue, 0.0, 0.0]));
            world.set_motion(last, velocity, Vec3::ZERO).expect("it is there");
        }
        let speeds =
            |it: &Ninepin| it.0.bodies().map(|it| it.velocity().length().to_f64().powi(2)).sum();
        self.run(engine, |it| it.0.step(), speeds)
    }

    fn scaled(&self, times: f64) -> Trial {
        let form = |form: &Form| match *form {
            Form::Box(sides) => Form::Box(sides.map(|side| side * times)),
            Form::Ball(radius) => Form::Ball(radius * times),
            _ => unreachable!("these trials have only boxes and balls"),
        };
        let body = |body: &Body| Body { at: body.at.map(|c| c * times), ..*body };
        let scene = Scene {
            forms: self.scene.forms.iter().map(form).collect(),
            bodies: self.scene.bodies.iter().map(body).collect(),
            floor: self.scene.floor * times,
            density: self.scene.density,
            ..Scene::default()
        };
        Trial { scene, size: self.size * times, cue: self.cue.map(|speed| speed * times) }
    }

    fn in_rapier(&self, Tuning { steps, substeps, length_unit }: Tuning) -> Run {
        // The scene itself is scaled, since Rapier's own length unit leaves out some of its tolerances.
        let trial = self.scaled(1.0 / length_unit);
        let mut engine = Rapier::new(&trial.scene);
        let (world, finer) = (&mut engine.0, (steps * substeps / 4) as f32);
        world.gravity /= length_unit as f32;
        let parameters = &mut world.integration_parameters;
        parameters.dt /= steps as f32;
        parameters.num_solver_iterations = substeps;
        parameters.contact_softness.natural_frequency *= finer;
        parameters.static_contact_softness.natural_frequency *= finer;
        if let Some(cue) = trial.cue {
            for (_, collider) in world.colliders.iter_mut() {
                collider.set_friction(0.0);
                collider.set_restitution(1.0);
            }
            let (_, last) = world.bodies.iter_mut().last().expect("there are balls");
            last.set_linvel(Vector::X * cue as f32, true);
        }
        let speeds = |it: &Rapier| {
            it.0.bodies.iter().map(|(_, body)| f64::from(body.linvel().length_squared())).sum()
        };
        trial.run(engine, |it| (0..steps).for_each(|_| it.0.step()), speeds)
    }

    /// Rapier's quickest run that overlaps as little as ours. If there is none, the one that is nearest to it.
    pub fn in_tuned_rapier(&self, ours: &Run) -> (Tuning, Run) {
        let shortfall =
            |run: &Run| (run.errors.overlap / ours.errors.overlap.max(SLIGHT_OVERLAP)).max(1.0);
        let (mut runs, mut all) = (Vec::new(), 4);
        while all <= MOST_SUBSTEPS && runs.iter().all(|(_, run)| shortfall(run) > 1.0) {
            let mut shares = vec![1, (all / 8).max(1), all / 4];
            shares.dedup();
            for steps in shares {
                for length_unit in [16.0, 2.0, 1.0].map(|sizes| self.size * sizes) {
                    let tuning = Tuning { steps, substeps: all / steps, length_unit };
                    runs.push((tuning, self.in_rapier(tuning)));
                }
            }
            all *= 2;
        }
        let order = |a: &Run, b: &Run| {
            shortfall(a).total_cmp(&shortfall(b)).then(a.time.total_cmp(&b.time))
        };
        runs.into_iter().min_by(|a, b| order(&a.1, &b.1)).expect("one was tried")
    }
}
