use ninepin_collide::{Shape, WheelCast};
use ninepin_fixed::narrow::Basis;
use ninepin_fixed::{Fx, Pose, Quat, Random, Vec3, fx};

const SIDE: i32 = 17;

/// The same rough ground as a heightfield and as a mesh.
fn grounds(random: &mut Random, cell: Fx) -> [Shape; 2] {
    let most = cell.min(Fx::ONE) / 6;
    let heights = Vec::from_iter((0..SIDE * SIDE).map(|_| random.between(-most, most)));
    let vertices =
        (0..).zip(&heights).map(|(k, &y)| Vec3::new(cell * (k % SIDE), y, cell * (k / SIDE)));
    let cells = (0..SIDE * (SIDE - 1)).filter(|k| k % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|k| [[k, k + SIDE, k + 1], [k + 1, k + SIDE, k + SIDE + 1]]);
    let mesh = Shape::mesh(vertices.collect(), triangles.map(|it| it.map(|k| k as u32)).collect());
    [Shape::heightfield(cell, SIDE as usize, heights).unwrap(), mesh.unwrap()]
}

#[test]
fn a_wheel_comes_to_rest_where_its_cylinder_just_touches_the_ground() {
    let (radius, width, mut random) = (fx!(0.4), fx!(0.3), Random::new(7));
    let tyre = Shape::cylinder(radius, width).unwrap();
    let mut on_edges = 0;
    for cell in [fx!(0.12), fx!(0.5), fx!(2), fx!(20)] {
        let grounds = grounds(&mut random, cell);
        for _ in 0..200 {
            let [x, z] = [0; 2].map(|_| cell * 8 + random.between(-fx!(0.45), fx!(0.45)));
            let [pitch, roll] = [0; 2].map(|_| random.between(-fx!(0.15), fx!(0.15)));
            let rotation = Quat::from_rotation_vector(Vec3::new(roll, Fx::ZERO, pitch))
                * Quat::from_axis_angle(Vec3::Y, random.between(-Fx::PI, Fx::PI));
            let (hub, axes) = (Vec3::new(x, fx!(0.7), z), Basis::from_fx(rotation));
            let cast =
                WheelCast { hub, axes, radius, half_width: width / 2, reach: Fx::ONE, tyre: &tyre };
            for ground in &grounds {
                let hit = ground.cast_wheel(&cast).unwrap();
                let onto_axle = rotation * Quat::from_axis_angle(Vec3::X, Fx::PI / 2);
                let resting = Pose::new(hub - rotation * Vec3::Y * hit.distance, onto_axle);
                let gap = ground.separation(&tyre, resting, Fx::ONE).unwrap().distance;
                assert!(gap.abs() < fx!(0.0005), "{gap} on cells of {cell}: {hit:?}");
                on_edges += usize::from(hit.is_on_edge);
            }
        }
    }
    assert!((200..1400).contains(&on_edges), "{on_edges}");
}
