//! The scenes, as plain numbers that every engine builds from.

/// The sides of the ground, whose top is at y = 0.
pub const GROUND: [f64; 3] = [400.0, 2.0, 400.0];

/// 1 m cubes that cannot sleep.
pub struct Scene {
    pub name: &'static str,
    pub boxes: Vec<[f64; 3]>,
}

pub fn all() -> Vec<Scene> {
    let many = (0..20).flat_map(|k| pyramid(10, f64::from(k % 4) * 12.0, f64::from(k / 4) * 4.0));
    vec![
        Scene { name: "20 pyramids, 1,100 boxes", boxes: many.collect() },
        Scene { name: "1 pyramid, 5,050 boxes", boxes: pyramid(100, -50.0, 0.0).collect() },
    ]
}

fn pyramid(base: u32, x: f64, z: f64) -> impl Iterator<Item = [f64; 3]> {
    (0..base).flat_map(move |row| {
        (0..base - row)
            .map(move |k| [x + f64::from(k) + f64::from(row) / 2.0, f64::from(row) + 0.5, z])
    })
}
