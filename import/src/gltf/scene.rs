//! Turning a scene into one list of triangles. The whole scene is counted from the JSON alone, and
//! only then is any buffer read.

use super::accessor::Accessors;
use super::deform::{Morph, MorphWeight, Skin, morph_weights};
use super::instances::Instances;
use super::json::{Node, Root, Whole};
use super::nodes::Nodes;
use super::primitive::{Geometry, Primitive, Size};
use super::transform::Transform;
use crate::Error;
use crate::model::{Budget, material};
use ninepin_fixed::{Fx, Vec3, Wide};
use ninepin_worlds::Model;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A model's Q32.32 places stand if none is off by more than the model's size over this, with sizes
/// above a metre taken as a metre. So they are never off by more than 61 µm.
const PLAIN_ACCURACY: i32 = 1 << 14;

/// `spans` gets the first triangle of each node, and the one after its last.
pub(super) fn add<'a>(
    root: &'a Root,
    accessors: Accessors<'a>,
    model: &mut Model,
    spans: &mut BTreeMap<Whole, [u32; 2]>,
) -> Result<(), Error> {
    let nodes = Nodes::new(root)?;
    let mesh_nodes = plan(root, &nodes)?;
    let mut builder = Builder {
        root,
        accessors,
        nodes,
        geometries: BTreeMap::new(),
        skins: BTreeMap::new(),
        limits: Limits::new(),
        plain_vertices: Vec::new(),
        model,
    };
    for mesh_node in &mesh_nodes {
        let first = builder.model.triangles.len();
        builder.add_node(mesh_node)?;
        spans.insert(mesh_node.index, [first, builder.model.triangles.len()].map(|it| it as u32));
    }
    // One choice holds for the whole model, so that vertices that coincide still do.
    if is_accurate(&builder.plain_vertices, &builder.model.vertices) {
        model.vertices = builder.plain_vertices;
    }
    remove_stray_vertices(model);
    Ok(())
}

struct Mesh<'a> {
    index: Whole,
    primitives: Vec<Primitive<'a>>,
    weights: Rc<[MorphWeight]>,
}

/// A node that adds triangles.
struct MeshNode<'a> {
    index: Whole,
    node: &'a Node,
    mesh: Rc<Mesh<'a>>,
    weights: Rc<[MorphWeight]>,
    copies: u64,
}

struct Limits {
    triangles: Budget,
    vertices: Budget,
    /// One blend applies one morph target or one joint to one vertex.
    blends: Budget,
}

impl Limits {
    fn new() -> Limits {
        Limits {
            triangles: Budget::TRIANGLES,
            vertices: Budget::VERTICES,
            blends: Budget::new(64_000_000, "morph targets and joints, 64,000,000 blends"),
        }
    }

    /// Counts all of a node's copies of a primitive.
    fn spend(&mut self, owner: &MeshNode, primitive: &Primitive, size: Size) -> Result<(), Error> {
        self.triangles.spend(size.triangles * owner.copies)?;
        // A primitive with no vertices is invalid, but it must not be free to count.
        let vertices = size.vertices.max(1) * owner.copies;
        self.vertices.spend(vertices)?;
        let joints = if owner.node.skin.is_some() { 4 * primitive.influence_sets } else { 0 };
        self.blends.spend(vertices * (owner.weights.len() + joints) as u64)
    }
}

/// Lists the nodes that add triangles, and refuses a scene that is past a limit.
fn plan<'a>(root: &'a Root, nodes: &Nodes) -> Result<Vec<MeshNode<'a>>, Error> {
    let mut meshes = BTreeMap::new();
    let mut limits = Limits::new();
    let mut mesh_nodes = Vec::new();
    for &index in &nodes.in_scene {
        let node = root.nodes.get(index)?;
        let Some(mesh) = node.mesh else { continue };
        let mesh = match meshes.entry(mesh) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Rc::new(describe_mesh(root, mesh)?)),
        };
        let copies = if mesh.primitives.is_empty() { 0 } else { Instances::count(root, node)? };
        if copies == 0 {
            continue;
        }
        let weights = node.weights.as_deref().map_or_else(|| mesh.weights.clone(), morph_weights);
        let mesh_node = MeshNode { index, node, mesh: mesh.clone(), weights, copies };
        for primitive in &mesh.primitives {
            limits.spend(&mesh_node, primitive, primitive.size)?;
        }
        mesh_nodes.push(mesh_node);
    }
    Ok(mesh_nodes)
}

fn describe_mesh<'a>(root: &'a Root, index: Whole) -> Result<Mesh<'a>, Error> {
    let mesh = root.meshes.get(index)?;
    let mut primitives = Vec::new();
    for primitive in &mesh.primitives {
        primitives.extend(Primitive::new(root, primitive)?);
    }
    let weights = morph_weights(mesh.weights.as_deref().unwrap_or_default());
    Ok(Mesh { index, primitives, weights })
}

/// A primitive that has been read, with its material's number.
struct Loaded<'a> {
    geometry: Geometry<'a>,
    material: u8,
}

struct Builder<'a, 'm> {
    root: &'a Root<'a>,
    accessors: Accessors<'a>,
    nodes: Nodes<'a>,
    /// By the mesh, and whether it is skinned.
    geometries: BTreeMap<(Whole, bool), Rc<[Loaded<'a>]>>,
    skins: BTreeMap<Whole, Skin<'a>>,
    /// Draco data can hold more vertices than the JSON says, so they are counted again.
    limits: Limits,
    /// Where Q32.32 puts each of the model's vertices, with no morph or skin.
    plain_vertices: Vec<Vec3>,
    model: &'m mut Model,
}

impl<'a> Builder<'a, '_> {
    fn add_node(&mut self, owner: &MeshNode<'a>) -> Result<(), Error> {
        let loaded = self.load(&owner.mesh, owner.node.skin.is_some())?;
        let mut morphs = Vec::new();
        for (primitive, Loaded { geometry, .. }) in owner.mesh.primitives.iter().zip(&*loaded) {
            let vertices = geometry.positions.count;
            self.limits.spend(
                owner,
                primitive,
                Size { vertices: vertices as u64, ..primitive.size },
            )?;
            morphs.push(Morph::new(primitive.json, &owner.weights, vertices, &mut self.accessors)?);
        }
        let node_transform = self.nodes.world_transform(owner.index)?;
        let instances = Instances::of(owner.node, &mut self.accessors)?;
        for copy in 0..owner.copies as usize {
            let transform = match &instances {
                Some(instances) => node_transform.after(&instances.transform(copy)?),
                None => node_transform,
            };
            for (Loaded { geometry, material }, morph) in loaded.iter().zip(&morphs) {
                let first = self.model.vertices.len() as u32;
                self.add_vertices(geometry, morph, owner.node.skin, &transform)?;
                for triangle in &geometry.triangles {
                    self.model.triangles.push(triangle.map(|corner| first + corner));
                    self.model.materials.push(*material);
                }
            }
        }
        Ok(())
    }

    fn load(&mut self, mesh: &Mesh<'a>, is_skinned: bool) -> Result<Rc<[Loaded<'a>]>, Error> {
        if let Some(known) = self.geometries.get(&(mesh.index, is_skinned)) {
            return Ok(known.clone());
        }
        let mut loaded = Vec::new();
        for primitive in &mesh.primitives {
            let geometry = primitive.geometry(self.root, &mut self.accessors, is_skinned)?;
            let material = material(self.model, primitive.material_name(self.root));
            loaded.push(Loaded { geometry, material });
        }
        Ok(self.geometries.entry((mesh.index, is_skinned)).or_insert(loaded.into()).clone())
    }

    /// Morphs a primitive's vertices, and then places them by their joints, or else by `transform`.
    fn add_vertices(
        &mut self,
        geometry: &Geometry,
        morph: &Morph,
        skin: Option<Whole>,
        transform: &Transform,
    ) -> Result<(), Error> {
        let mut skin = match skin.filter(|_| !geometry.influences.is_empty()) {
            None => None,
            Some(index) => Some(match self.skins.entry(index) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(Skin::new(self.root.skins.get(index)?, &mut self.accessors)?)
                }
            }),
        };
        for vertex in 0..geometry.positions.count {
            let stored = geometry.positions.numbers(vertex)?;
            let morphed = morph.apply(vertex, stored.map(|it| it.fine))?;
            self.model.vertices.push(match &mut skin {
                Some(skin) => skin.apply(&geometry.influences, vertex, morphed, &mut self.nodes)?,
                None => transform.apply(morphed).map(Wide::round).into(),
            });
            self.plain_vertices.push(transform.apply_plainly(stored));
        }
        Ok(())
    }
}

fn is_accurate(plain: &[Vec3], fine: &[Vec3]) -> bool {
    let least = fine.iter().copied().reduce(Vec3::least).unwrap_or_default();
    let greatest = fine.iter().copied().reduce(Vec3::greatest).unwrap_or_default();
    let size = (greatest - least).largest_component().min(Fx::ONE);
    let tolerance = size / PLAIN_ACCURACY;
    plain.iter().zip(fine).all(|(&plain, &fine)| (plain - fine).largest_component() <= tolerance)
}

/// Removes the vertices that are at no triangle's corner. Meshes can share one list of vertices
/// and each use a part of it, and the rest would swell a hull.
fn remove_stray_vertices(model: &mut Model) {
    let mut is_corner = vec![false; model.vertices.len()];
    for &corner in model.triangles.as_flattened() {
        is_corner[corner as usize] = true;
    }
    if !is_corner.contains(&false) {
        return;
    }
    let used = model.vertices.iter().zip(&is_corner).filter(|(_, is_used)| **is_used);
    let corners = BTreeSet::from_iter(used.map(|(vertex, _)| vertex.to_array()));
    let mut kept = Vec::new();
    let mut new_indices = Vec::with_capacity(model.vertices.len());
    for (&vertex, is_used) in model.vertices.iter().zip(is_corner) {
        new_indices.push(kept.len() as u32);
        if is_used || corners.contains(&vertex.to_array()) {
            kept.push(vertex);
        }
    }
    model.vertices = kept;
    for corner in model.triangles.as_flattened_mut() {
        *corner = new_indices[*corner as usize];
    }
}
