//! Which extensions a file may require.

use crate::Error;

const READ: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
];

/// These cannot add, move or remove a triangle. A final * stands for any ending.
const HARMLESS: &[&str] = &[
    // Materials and textures.
    "ADOBE_materials_*",
    "EXT_materials_*",
    "EXT_texture_*",
    "KHR_materials_*",
    "KHR_techniques_webgl",
    "KHR_texture_*",
    "MSFT_packing_*",
    "MSFT_texture_dds",
    "NV_materials_mdl",
    // Lights and sound.
    "EXT_lights_*",
    "KHR_audio*",
    "KHR_lights_*",
    "MSFT_audio_emitter",
    "OMI_audio_emitter",
    // What happens after loading.
    "AGI_articulations",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    // Metadata.
    "AGI_stk_metadata",
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_structural_metadata",
    "GODOT_single_root",
    "KHR_xmp*",
    // Physics annotations.
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_physics_rigid_bodies",
    "MSFT_collision_primitives",
    "MSFT_rigid_bodies",
    "OMI_collider",
    "OMI_physics_*",
    // A hidden node is still solid: collision meshes are commonly hidden.
    "KHR_node_visibility",
    // The node in the scene is the most detailed level.
    "MSFT_lod",
];

pub(super) fn check_required(names: &[String]) -> Result<(), Error> {
    match names.iter().find(|name| !READ.contains(&name.as_str()) && !is_harmless(name)) {
        Some(name) => Err(Error::new(format!(
            "it requires the extension {name:?}, which is not read and may change its shape; \
             export it without that extension"
        ))),
        None => Ok(()),
    }
}

fn is_harmless(name: &str) -> bool {
    let matches = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(family) => name.starts_with(family),
        None => name == *pattern,
    };
    // Displacement is the one property of a material that moves a surface.
    HARMLESS.iter().any(matches) && !name.contains("displacement")
}
