//! Each engine at 60 Hz with 4 substeps, and with its own defaults otherwise.

mod box3d;
pub mod ninepin;
pub mod rapier;

use crate::scenes::{Scene, Vector};

pub const NAMES: [&str; 3] = ["Ninepin", "Rapier", "Box3D"];

/// A place, and a quaternion.
pub type Pose = (Vector, [f64; 4]);

pub trait Engine {
    /// Takes a step, and tells the name of each stage as it ends, if the engine can.
    fn step(&mut self, after: Option<&mut dyn FnMut(&'static str)>);
    /// How many dynamic bodies are being stepped.
    fn awake(&self) -> usize;
    /// Of each body, in the scene's order.
    fn poses(&self) -> Vec<Pose>;
}

/// Only Ninepin is given more than one thread.
pub fn build(name: &str, scene: &Scene, threads: usize) -> Box<dyn Engine> {
    match name {
        "Ninepin" => Box::new(ninepin::Ninepin::new(scene, threads)),
        "Rapier" => Box::new(rapier::Rapier::new(scene)),
        _ => Box::new(box3d::Box3d::new(scene).expect("Box3D takes every scene")),
    }
}

fn minus(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|k| a[k] - b[k])
}
