//! Editing a heightfield.

use crate::common::*;
use ninepin_collide::Aabb;
use ninepin_fixed::state::{from_bytes, to_bytes};
use ninepin_fixed::track::Figure;

const CELLS: usize = 150;

fn area(x: f64, z: f64, half: f64) -> Aabb {
    Aabb::around(v(x, 0.0, z), Vec3::splat(n(half)))
}

fn flat() -> BodyDef {
    land(1.0, CELLS, |_, _| 0.0).at(Vec3::ZERO).materials([Material::STANDARD, Material::ICE])
}

#[test]
fn an_edited_heightfield_is_as_one_that_was_made_so() {
    let (mut world, [ground]) = world_of([flat()]);
    let (mut random, side) = (Random::new(5), CELLS + 1);
    let (mut heights, mut holes, mut materials) =
        (vec![Fx::ZERO; side * side], vec![false; CELLS * CELLS], vec![0; CELLS * CELLS]);
    for round in 0..60 {
        let [x, z] = [(); 2].map(|()| random.between(fx!(-5), fx!(155)).to_f64());
        let (area, before) = (
            area(x, z, random.between(fx!(0.2), fx!(20)).to_f64()),
            world.body(ground).unwrap().shape().clone(),
        );
        let is_in = |x: usize, z: usize, offset: Fx| {
            let at = Vec3::new(offset + (x as i32).into(), Fx::ZERO, offset + (z as i32).into());
            area.contains(&Aabb::around(at, Vec3::ZERO))
        };
        let (rise, is_hole, material) =
            (random.between(fx!(-3), fx!(3)), round % 5 == 0, round % 2);
        world.edit_heights(ground, area, |at| at.y + rise).unwrap();
        world
            .edit_cells(ground, area, |_, cell| (cell.is_hole, cell.material) = (is_hole, material))
            .unwrap();
        (0..side * side)
            .filter(|k| is_in(k % side, k / side, Fx::ZERO))
            .for_each(|k| heights[k] += rise);
        for k in (0..CELLS * CELLS).filter(|k| is_in(k % CELLS, k / CELLS, fx!(0.5))) {
            (holes[k], materials[k]) = (is_hole, material);
        }

        let after = world.body(ground).unwrap().shape();
        let told = after.patches_unlike(Some(&before));
        for number in after.patches_unlike(None).into_iter().filter(|it| !told.contains(it)) {
            assert_eq!(after.patch(number).unwrap(), before.patch(number).unwrap(),);
        }
    }
    let made = Shape::heightfield(Fx::ONE, side, heights)
        .unwrap()
        .with_holes(holes)
        .unwrap()
        .with_materials(materials)
        .unwrap();
    let mut decoded = World::new();
    decoded.restore(&from_bytes(&to_bytes(&world.save())).unwrap());
    assert_eq!(decoded.hash(), world.hash());
    for edited in [&world, &decoded].map(|it| it.body(ground).unwrap().shape()) {
        assert!(edited.forms() == made.forms());
        for _ in 0..500 {
            let from = any_vector(&mut random, 80.0) + vec3!(75, 90, 75);
            let ray = Ray::new(from, -Vec3::Y, fx!(500));
            let [own, expected] = [edited, &made]
                .map(|it| it.cast_ray(&ray).map(|hit| (hit.piece, hit.distance.to_f64())));
            assert_eq!(own.map(|it| it.0), expected.map(|it| it.0));
            assert_near(own.unwrap_or_default().1, expected.unwrap_or_default().1, 1e-6);
            assert_eq!(edited.cell_at(from.x, from.z), made.cell_at(from.x, from.z));
        }
    }
}

#[test]
fn what_lies_on_an_edit_wakes_and_follows_the_ground_and_the_rest_sleep_on() {
    for (kind, rise) in
        (0..SHAPES).flat_map(|kind| [-2.0, -0.01, 0.05, 0.6, 5.0].map(|rise| (kind, rise)))
    {
        let shape = any_shape(&mut Random::new(3), kind, 0.8);
        let at = |x| BodyDef::dynamic(shape.clone()).at(v(x, 0.6, 20.0)).spin_damping(fx!(5));
        let (mut world, [ground, on, off]) = world_of([flat(), at(20.0), at(40.0)]);
        run(&mut world, 400);
        let (before, saved) = (place(&world, on)[1], world.save());
        assert!(is_asleep(&world, on) && is_asleep(&world, off));

        let play = |world: &mut World| {
            world.edit_heights(ground, area(20.0, 20.0, 6.0), |at| at.y + n(rise)).unwrap();
            assert!(!is_asleep(world, on) && is_asleep(world, off));
            run(world, 300);
            world.hash()
        };
        let hash = play(&mut world);
        let lowest = |world: &World| {
            let body = world.body(on).unwrap();
            (body.pose().at.y
                - body.shape().extent_along(body.pose().rotation.inverse() * -Vec3::Y))
            .to_f64()
        };
        assert!(
            (lowest(&world) - rise).abs() < 0.002,
            "shape {kind}, from {before} by {rise}: {}",
            lowest(&world)
        );
        world.restore(&saved);
        assert_eq!(world.body(ground).unwrap().shape().height_at(fx!(20), fx!(20)), Some(Fx::ZERO));
        assert_eq!(play(&mut world), hash);
    }
}

#[test]
fn a_hole_drops_what_was_awake_on_it_and_ice_lets_a_crate_slide() {
    let crates = [10.0, 50.0].map(|z| awake(cube(0.5)).at(v(20.0, 0.25, z)));
    let (mut world, [ground, dropped, slid]) =
        world_of([flat(), crates[0].clone(), crates[1].clone()]);
    run(&mut world, 20);
    world.edit_cells(ground, area(20.0, 10.0, 2.0), |_, cell| cell.is_hole = true).unwrap();
    world.edit_cells(ground, area(20.0, 50.0, 15.0), |_, cell| cell.material = 1).unwrap();
    world.set_motion(slid, vec3!(3, 0, 0), Vec3::ZERO).unwrap();
    run(&mut world, 30);
    assert_near(velocity(&world, dropped)[1], -G / 2.0, 0.01);
    assert_near(
        velocity(&world, slid)[0],
        3.0 - (Material::ICE.friction * Material::STANDARD.friction).to_f64().sqrt() * G / 2.0,
        0.02,
    );
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let (mut world, [ground, other]) = world_of([flat(), cube(1.0)]);
    let (before, area) = (world.hash(), area(5.0, 5.0, 3.0));
    let errors = [
        (world.edit_heights(ground, area, |at| at.x * 2000), "a height"),
        (world.edit_cells(ground, area, |_, cell| cell.material = 2), "`material` cannot be 2"),
        (world.edit_heights(other, area, |at| at.y), "only a heightfield"),
    ];
    for (outcome, word) in errors {
        assert!(outcome.unwrap_err().to_string().contains(word), "{word}");
    }
    assert_eq!(
        world.edit_heights(ground, Aabb::around(Vec3::ZERO, Vec3::splat(Fx::MAX)), |at| at.y),
        Ok(None)
    );
    assert_eq!(world.hash(), before);
}
