//! Instances, skins and morph targets, placed as the glTF specification says.

use crate::files::*;
use serde_json::json;
use std::f32::consts::FRAC_1_SQRT_2;

pub const INSTANCES: &str = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
const QUARTER_TURN_ABOUT_Z: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

pub fn instanced() -> Gltf {
    let mut file = Gltf::triangle();
    let attributes = json!({
        "TRANSLATION": file.floats(&[[0.0, 0.0, 0.0], [10.0, 0.0, 0.0]]),
        "ROTATION": file.floats(&[[0.0, 0.0, 0.0, 1.0], QUARTER_TURN_ABOUT_Z]),
        "SCALE": file.floats(&[[1.0, 1.0, 1.0], [2.0, 3.0, 1.0]]),
    });
    file.with(INSTANCES, attributes).with("/nodes/0/scale", [2, 1, 1])
}

/// The second is scaled, turned, moved, and then stretched along x by its node.
const INSTANCED: [[f64; 3]; 6] =
    [[0., 0., 0.], [2., 0., 0.], [0., 1., 0.], [20., 0., 0.], [20., 2., 0.], [14., 0., 0.]];

#[test]
fn every_instance_is_placed_within_its_node_whether_or_not_the_extension_is_required() {
    for list in ["/extensionsUsed", "/extensionsRequired"] {
        let file = instanced().with(list, ["EXT_mesh_gpu_instancing"]);
        assert_corners(&file.read().unwrap(), &INSTANCED);
    }
}

#[test]
fn an_instances_rotation_may_be_in_normalized_integers() {
    // The least integer stands for −1, as the next one does.
    let bytes = [0, 0, 0, 127, 0, 0, -128, -127].map(|it: i8| it as u8).to_vec();
    let shorts = [0, 0, 0, 32_767, 0, 0, 23_170, 23_170].map(i16::to_le_bytes).concat();
    for (component, bytes) in [(I8, bytes), (I16, shorts)] {
        let mut file = instanced();
        let rotations = file.normalized("VEC4", component, 2, &bytes);
        let file = file.with(&format!("{INSTANCES}/ROTATION"), rotations);
        assert_corners(&file.read().unwrap(), &INSTANCED);
    }
}

#[test]
fn a_nodes_children_are_not_instanced() {
    let mut file = instanced().with("/nodes/0/children", [1]);
    file.push("nodes", json!({ "mesh": 0 }));
    assert_corners(&file.read().unwrap(), &[&INSTANCED[..], &INSTANCED[..3]].concat());
}

/// Joint 0 is where it was bound, under an armature in centimetres. Joint 1 has since been moved 4 m
/// along z. The corners follow joint 0, joint 1, and both equally, through two sets of weights.
pub fn skinned() -> Gltf {
    let mut file = Gltf::triangle();
    let inverse_bind =
        |y: f32| [100., 0., 0., 0., 0., 100., 0., 0., 0., 0., 100., 0., 0., -y, 0., 1.];
    let inverse_binds = file.floats(&[inverse_bind(0.0), inverse_bind(100.0)]);
    let attributes = json!({
        "POSITION": 0,
        "JOINTS_0": file.accessor("VEC4", U8, 3, &[0, 9, 9, 9, 0, 1, 0, 0, 0, 0, 0, 0]),
        "WEIGHTS_0": file.floats(&[[1., 0., 0., 0.], [0., 1., 0., 0.], [0.5, 0., 0., 0.]]),
        "JOINTS_1": file.accessor("VEC4", U16, 3, &[[1, 0]; 12].concat()),
        "WEIGHTS_1": file.normalized("VEC4", U16, 3, &[&[0; 22][..], &[0, 128]].concat()),
    });
    let nodes = json!([
        { "scale": [0.01, 0.01, 0.01], "children": [1, 2] },
        { "mesh": 0, "skin": 0, "translation": [700, 0, 0] },
        { "children": [3] },
        { "translation": [0, 100, 400] }
    ]);
    file.with_primitive("/attributes", attributes)
        .with("/nodes", nodes)
        .with("/skins", json!([{ "joints": [2, 3], "inverseBindMatrices": inverse_binds }]))
}

const SKINNED: [[f64; 3]; 3] = [[0., 0., 0.], [1., 0., 4.], [0., 1., 2.]];

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    assert_corners(&skinned().read().unwrap(), &SKINNED);
    let joints_outside_the_scene = skinned().with("/scenes/0/nodes", [1]);
    assert_corners(&joints_outside_the_scene.read().unwrap(), &SKINNED);
}

#[test]
fn a_skin_with_no_inverse_bind_matrices_takes_them_as_the_identity() {
    let file = skinned().with("/skins/0", json!({ "joints": [2, 3] }));
    assert_corners(&file.read().unwrap(), &[[0., 0., 0.], [0.01, 1., 4.], [0., 0.51, 2.]]);
}

#[test]
fn rounded_weights_do_not_pull_a_far_mesh_towards_the_origin() {
    let file = skinned().with("/nodes/0/translation", [5_000, 0, 0]);
    assert_corners(&file.read().unwrap(), &SKINNED.map(|[x, y, z]| [x + 5_000.0, y, z]));
}

/// The first target lifts the last corner by 2 m, and the second moves every corner 1 m along z.
pub fn morphed(mut file: Gltf) -> Gltf {
    let targets = json!([
        { "POSITION": file.floats(&[[0., 0., 0.], [0., 0., 0.], [0., 2., 0.]]) },
        { "POSITION": file.floats(&[[0., 0., 1.]; 3]) },
        { "NORMAL": 0 }
    ]);
    file.with_primitive("/targets", targets).with("/meshes/0/weights", [0.5, -1.0, 1.0])
}

#[test]
fn morph_targets_take_the_nodes_weights_or_else_the_meshs() {
    let mut file = morphed(Gltf::triangle()).with("/scenes/0/nodes", [0, 1]);
    file.push("nodes", json!({ "mesh": 0, "weights": [1, 0, 0] }));
    let by_mesh = [[0., 0., -1.], [1., 0., -1.], [0., 2., -1.]];
    let by_node = [[0., 0., 0.], [1., 0., 0.], [0., 3., 0.]];
    assert_corners(&file.read().unwrap(), &[by_mesh, by_node].concat());
}

#[test]
fn a_mesh_is_morphed_before_it_is_skinned() {
    // The armature turns the morphed corner (x, y) to (−y, x).
    let file = morphed(skinned()).with("/nodes/0/rotation", QUARTER_TURN_ABOUT_Z);
    assert_corners(&file.read().unwrap(), &[[0., 0., -1.], [0., 1., 3.], [-2., 0., 1.]]);
}

#[test]
fn a_pose_that_cannot_be_worked_out_is_refused_with_its_cause() {
    let mut weightless = skinned();
    let zeros = weightless.zeros("VEC4", F32, 3);
    let joint_cycle = skinned().with("/scenes/0/nodes", [1]).with("/nodes/3/children", [0]);
    for (file, cause) in [
        (instanced().with("/accessors/1/count", 1), "differ in count"),
        (instanced().with("/nodes/0/skin", 0), "both a skin and instances"),
        (skinned().with("/skins/0/joints", [2]), "joint 1 of a skin of 1"),
        (skinned().with("/accessors/1/count", 1), "fewer inverse bind matrices"),
        (skinned().with("/accessors/3/count", 2), "differ in count"),
        (weightless.with_primitive("/attributes/WEIGHTS_0", zeros), "has no weight"),
        (joint_cycle, "its own ancestor"),
        (morphed(Gltf::triangle()).with("/accessors/1/count", 2), "differ in count"),
    ] {
        assert_refused(file.read(), cause);
    }
}
