//! What only drawing needs of a model: its named nodes, and its materials' colours. A fault in either loses that one, and no more.

use super::json::{Root, Whole};
use super::nodes::Nodes;
use crate::Error;
use ninepin_fixed::{Fx, Pose, Quat, Vec3, Wide, fx};
use ninepin_worlds::{ModelDetails, ModelNode};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Painted {
    #[serde(default)]
    name: String,
    pbr_metallic_roughness: Surface,
    alpha_mode: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Surface {
    base_color_factor: [f64; 4],
}

/// `spans` has the first triangle of each node that has any, and the one after its last.
pub(super) fn read(root: &Root, spans: &BTreeMap<Whole, [u32; 2]>) -> Result<ModelDetails, Error> {
    let mut nodes = Nodes::new(root)?;
    let order = nodes.in_scene.clone();
    let places = BTreeMap::from_iter(order.iter().copied().zip(0..));
    let node = |&index: &Whole| ModelNode {
        name: root.nodes.get_as(index).map(|it: Named| it.name).unwrap_or_default(),
        parent: nodes.parent(index).and_then(|it| places.get(&it).copied()),
        pose: pose_of(&mut nodes, index).unwrap_or_default(),
        triangles: spans.get(&index).copied().unwrap_or_default(),
    };
    let materials = (0..root.materials.len() as u32).map(|k| root.materials.get_as(Whole(k)));
    let colours = materials.flatten().map(|it: Painted| {
        let [red, green, blue, alpha] = it.pbr_metallic_roughness.base_color_factor;
        let opacity =
            if it.alpha_mode.as_deref() == Some("BLEND") { share(alpha) } else { Fx::ONE };
        let [red, green, blue] = [red, green, blue].map(|it| to_srgb(share(it)));
        (it.name, [red, green, blue, opacity].map(|it| (it * 255 + fx!(0.5)).floor() as u8))
    });
    Ok(ModelDetails { nodes: order.iter().map(node).collect(), colours: colours.collect() })
}

/// Without its scale.
fn pose_of(nodes: &mut Nodes, index: Whole) -> Option<Pose> {
    let transform = nodes.world_transform(index).ok()?;
    let [at, x, y] = [Vec3::ZERO, Vec3::X, Vec3::Y]
        .map(|it| Vec3::from(transform.apply(it.to_array().map(Wide::from)).map(Wide::round)));
    Some(Pose::new(at, Quat::from_axes(x - at, y - at).unwrap_or_default()))
}

fn share(number: f64) -> Fx {
    Fx::from_f64(number.clamp(0.0, 1.0)).unwrap_or_default()
}

/// The transfer function of IEC 61966-2-1.
fn to_srgb(linear: Fx) -> Fx {
    match linear <= fx!(0.0031308) {
        true => linear * fx!(12.92),
        false => linear.powf(Fx::ONE / fx!(2.4)) * fx!(1.055) - fx!(0.055),
    }
}
