//! The budget for all that a world expands to.

use crate::common::*;

/// Ten to the power of `levels` copies of a design. With `scales`, no two are of one size.
fn copies(leaf: &str, levels: u32, scales: bool) -> String {
    let copy = |level: u32, k: u32| {
        let scale = if scales { 1.0 + f64::from(k) / 11_f64.powi(level as i32) } else { 1.0 };
        format!("design.d{level}.part.c{k} = {{ copy = 'd{}', scale = {scale} }}\n", level - 1)
    };
    let designs =
        String::from_iter((1..=levels).flat_map(|level| (0..10).map(move |k| copy(level, k))));
    format!("{designs}part.top.copy = 'd{levels}'\n[design.d0]\n{leaf}\n")
}

fn model(triangles: u32) -> Asset {
    let mut model = Model::default();
    let corner = |k: u32| {
        Vec3::new(Fx::from(k as i32 / 2) / 100, Fx::from(k as i32 % 3), Fx::from(k as i32 % 2))
    };
    model.vertices = (0..triangles + 2).map(corner).collect();
    model.triangles = (0..triangles).map(|k| [k, k + 1, k + 2]).collect();
    model.materials = vec![0; triangles as usize];
    Asset::Model(model)
}

fn hull() -> String {
    format!("{{ shape = 'hull', sides = 64, rings = [{}] }}", "[1, 0], [1, 1], ".repeat(32))
}

fn open(name: &str) -> Result<Asset, String> {
    Ok(match name {
        "hulls.toml" => {
            Asset::Solid(format!("solid = [{}]", format!("{}, ", hull()).repeat(10)).into())
        }
        _ => model(20_000),
    })
}

/// It must be refused with next to nothing built.
#[track_caller]
fn assert_past_budget(world: &str, most_of: &str) {
    let peak = allocation_counter::measure(|| {
        let error = Match::<Stock>::load_with(world, open).err().expect("it was accepted");
        assert!(error.cause().contains("budget of 2 GiB") && error.line().is_some(), "{error}");
        assert!(error.cause().contains(&format!(" {most_of}, which")), "{error}");
    });
    assert!(peak.bytes_max < 20_000_000, "{peak:?}");
}

#[test]
fn copies_of_anything_large_are_refused_before_any_is_built() {
    let boxes = format!("solid = [{}]", "{ shape = 'box', size = [1, 1, 1] }, ".repeat(4_000));
    let keyframes = format!("[{}]", "{ over = 1, move = [1, 0, 0] }, ".repeat(5_000));
    let axles = "{}, ".repeat(32);
    for (leaf, levels, most_of) in [
        ("cloth = { size = [10, 10], cells = 127 }", 3, "particles"),
        ("rope = { to = [90, 0, 0], segments = 16000 }", 3, "particles"),
        ("cloth.size = [1, 1]", 5, "particles"),
        ("soft = { shape = 'sphere', radius = 1, cells = 20 }", 3, "particles of soft solids"),
        (&boxes, 4, "shapes"),
        ("solid = { shape = 'mesh', file = 'a.obj' }", 4, "triangles and hull points in copies"),
        (&format!("motion.keyframes = {keyframes}"), 4, "values"),
        (&format!("motion = 'long'\n[motion.long]\nkeyframes = {keyframes}"), 4, "values"),
        (&format!("tags = ['{}']", "x".repeat(100_000)), 5, "values"),
        (
            &format!("car = 'train'\n[vehicle.train]\naxles = [{axles}]"),
            4,
            "beings, wheels, creatures and motions",
        ),
        ("seat.places = 256", 5, "shapes"),
    ] {
        assert_past_budget(&copies(leaf, levels, false), most_of);
    }
}

#[test]
fn a_shape_counts_once_for_each_scale_that_it_is_built_at() {
    let mesh = "solid = { shape = 'mesh', file = 'a.obj' }";
    let forest = Match::<Stock>::load_with(copies(mesh, 3, false), open).unwrap().0;
    assert_eq!(forest.scene().physics().bodies().count(), 1_000);
    for (leaf, most_of) in [
        (mesh, "triangles"),
        ("look = { shape = 'mesh', file = 'a.obj' }", "triangles"),
        ("solid = { shape = 'hull', file = 'a.obj' }", "hull points"),
        (&format!("solid = {}", hull()), "hull points"),
        ("solid.file = 'hulls.toml'", "hull points"),
    ] {
        assert_past_budget(&copies(leaf, 3, true), most_of);
    }

    // Sharing needs no design, and outlasts other keys of the solid.
    for part in [&mesh.replace(" }", ", at = [1, 0, 0] }"), "copy = 'd', solid.material = 'ice'"] {
        let parts = String::from_iter((0..1_000).map(|k| format!("part.p{k} = {{ {part} }}\n")));
        let world = format!("{parts}[design.d]\n{mesh}");
        let peak = allocation_counter::measure(|| {
            assert!(Match::<Stock>::load_with(&world, open).is_ok())
        });
        assert!(peak.bytes_max < 50_000_000, "{peak:?}");
    }

    let under_parents = |scale: &dyn Fn(u32) -> f64| {
        let pair = |k| {
            format!(
                "part.p{k}.part.arm.scale = {}\npart.c{k} = {{ copy = 'd', parent = 'p{k}.arm' }}\n",
                scale(k)
            )
        };
        format!("{}[design.d]\n{mesh}", String::from_iter((0..1_000).map(pair)))
    };
    assert!(Match::<Stock>::load_with(under_parents(&|_| 2.0), open).is_ok());
    assert_past_budget(&under_parents(&|k| 1.0 + f64::from(k) / 1e4), "triangles");
}

#[test]
fn queries_actions_and_vehicles_draw_on_the_same_budget_as_parts() {
    let mesh = "solid = { shape = 'mesh', file = 'a.obj' }";
    let many = |count, line: &dyn Fn(u32) -> String| String::from_iter((0..count).map(line));
    let queries =
        |count| many(count, &|k| format!("query.q{k} = {{ kind = 'overlap', {mesh} }}\n"));
    assert_past_budget(&queries(1_000), "triangles");
    assert_past_budget(
        &format!("action.a.change = [{}]", many(1_000, &|_| format!("{{ {mesh} }}, "))),
        "triangles",
    );
    let vehicles = many(1_000, &|k| format!("vehicle.v{k}.copy = 'long'\n"));
    assert_past_budget(
        &format!("{vehicles}vehicle.long.axles = [{}]", "{}, ".repeat(32)),
        "hull points",
    );

    // Each of these is about 0.6 of the budget.
    let cloths = many(80, &|k| format!("part.c{k}.cloth = {{ size = [9, 9], cells = 127 }}\n"));
    assert_past_budget(&format!("{cloths}{}", queries(380)), "triangles");
}

#[test]
fn a_setup_from_a_host_or_a_replay_is_held_to_the_budget_too() {
    let small = copies("solid = { shape = 'mesh', file = 'a.obj' }", 4, false)
        .replace("copy = 'd3'", "tags = [  ]");
    let (_, mut setup) = Match::<Stock>::load_with(&small, open).unwrap();
    while let Some(at) = setup.windows(11).position(|bytes| bytes == b"tags = [  ]") {
        setup[at..at + 11].copy_from_slice(b"copy = 'd3'");
    }
    let error = Match::<Stock>::start(&setup).err().unwrap().to_string();
    assert!(error.contains("budget"), "{error}");
}
