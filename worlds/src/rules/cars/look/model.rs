//! Drawing a vehicle from a model, whose nodes say by their names what they are.

use super::fittings::FittingKind;
use super::{CarLook, LIT, Painter};
use crate::file::{FileError, Value};
use crate::rules::cars::keys::CarModelSpec;
use crate::rules::cars::vehicle::Vehicle;
use crate::scene::{Colour, Files, Item, Model};
use ninepin_collide::{Aabb, Shape};
use ninepin_fixed::{Fx, Pose, Vec3};
use std::collections::BTreeMap;

/// That of a material with no colour, and no paint of its name.
const GREY: u32 = 0x9a9a9a;
/// A lit lens stands this far out from the one that is off, as a share of its size.
const PROUD: i32 = 50;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Body,
    /// With its paint.
    Lens(&'static str),
    /// These two have the number of the topmost node that is so named.
    Wheel(usize),
    Steering(usize),
}

/// A model on its chassis.
struct Placed<'a> {
    model: &'a Model,
    pose: Pose,
    scale: Fx,
}

pub(super) fn read_model(
    key: &Value,
    vehicle: &Vehicle,
    painter: &mut Painter,
    files: &mut dyn Files,
    look: &mut CarLook,
) -> Result<(), FileError> {
    let (file, pose, scale) = match key.is_table() {
        false => (*key, Pose::IDENTITY, Fx::ONE),
        true => {
            let keys = CarModelSpec::read(key.table()?)?;
            let pose = Pose::new(keys.at().get()?, keys.rotation().get()?);
            (keys.file().require()?, pose, keys.scale().get()?)
        }
    };
    let placed = Placed { model: files.model_with_details(&file)?, pose, scale };
    if placed
        .bounds(0..placed.model.triangles.len())
        .is_none_or(|it| it.size().largest_component() > 1000.into())
    {
        return Err(file
            .error("it is more than 1,000 m across")
            .with_help("give it a `scale`, as model = { file = \"car.glb\", scale = 0.001 }"));
    }
    let beams = placed.model.details.nodes.iter().filter(|it| is_named(&it.name, "beam"));
    look.fittings = beams
        .map(|it| (FittingKind::Beam, placed.pose_of(it.pose), painter.finish(None)))
        .collect();

    let (mut body, mut wheels) = (Vec::new(), Vec::new());
    for (role, triangles) in placed.roles() {
        let Some(bounds) = placed.bounds(triangles.iter().copied()) else { continue };
        let middle = Pose::at(bounds.centre());
        match role {
            Role::Body => body.extend(placed.painted(&triangles, Pose::IDENTITY, painter)),
            Role::Wheel(_) => wheels.push((middle, triangles)),
            Role::Steering(node) => {
                let pose = placed.pose_of(placed.model.details.nodes[node].pose);
                painter.items = placed.painted(&triangles, pose, painter);
                look.fittings.push((FittingKind::SteeringWheel, pose, painter.finish(None)));
            }
            Role::Lens(paint) => {
                body.extend(placed.mesh(&triangles, |at| at, painter.paint(paint)));
                if let Some(&(_, kind, colour)) = LIT.iter().find(|it| it.0 == paint) {
                    let behind = Vec3::X * -(bounds.size().largest_component() / PROUD / 4);
                    let lit =
                        placed.mesh(&triangles, |at| at + behind, Some(Colour::opaque(colour)));
                    painter.items.extend(lit);
                    look.fittings.push((kind, Pose::IDENTITY, painter.finish(None)));
                }
            }
        }
    }
    // Each hub takes the nearest of the model's wheels. One from the other side is turned round.
    for ((_, hub), own) in vehicle.corners().zip(&mut look.wheels) {
        let nearest = wheels.iter().min_by_key(|it| (it.0.at - hub).length());
        if let Some((middle, triangles)) = nearest {
            let turn = if middle.at.z * hub.z < Fx::ZERO { Fx::PI } else { Fx::ZERO };
            let frame = Pose::new(middle.at, crate::scene::yaw(turn));
            painter.items = placed.painted(triangles, frame, painter);
            *own = painter.finish(None);
        }
    }
    painter.items = body;
    look.chassis = painter.finish(look.chassis.colour());
    Ok(())
}

fn is_named(name: &str, start: &str) -> bool {
    name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
}

impl Placed<'_> {
    fn pose_of(&self, own: Pose) -> Pose {
        self.pose * Pose { at: own.at * self.scale, ..own }
    }

    fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.model.triangles[triangle]
            .map(|k| self.pose * (self.model.vertices[k as usize] * self.scale))
    }

    fn bounds(&self, triangles: impl Iterator<Item = usize>) -> Option<Aabb> {
        Aabb::of_points(triangles.flat_map(|k| self.corners(k)))
    }

    /// The triangles of each role. A node has the role of the topmost one over it that has any.
    fn roles(&self) -> BTreeMap<Role, Vec<usize>> {
        let (mut of_nodes, mut of_triangles) =
            (Vec::new(), vec![Role::Body; self.model.triangles.len()]);
        for (k, node) in self.model.details.nodes.iter().enumerate() {
            let named = [
                ("steer", Role::Steering(k)),
                ("tailgate", Role::Body),
                ("tailpipe", Role::Body),
                ("tail", Role::Lens("tail")),
                ("reverse", Role::Lens("reverse")),
                ("amber", Role::Lens("amber")),
                // A node that only gathers the wheels is none itself.
                ("wheels", Role::Body),
                ("wheel", Role::Wheel(k)),
            ];
            let own = named.into_iter().find(|it| is_named(&node.name, it.0)).map(|it| it.1);
            let over = node.parent.and_then(|it| of_nodes.get(it as usize).copied());
            let role = over.filter(|&it| it != Role::Body).or(own).unwrap_or(Role::Body);
            let [first, end] = node.triangles.map(|it| it as usize);
            of_triangles.get_mut(first..end).into_iter().for_each(|it| it.fill(role));
            of_nodes.push(role);
        }
        let mut roles = BTreeMap::<Role, Vec<usize>>::new();
        of_triangles
            .into_iter()
            .enumerate()
            .for_each(|(k, role)| roles.entry(role).or_default().push(k));
        roles
    }

    /// One mesh for each material, in a frame.
    fn painted(&self, triangles: &[usize], frame: Pose, painter: &Painter) -> Vec<Item> {
        let mut by_material = BTreeMap::<u8, Vec<usize>>::new();
        for &k in triangles {
            by_material
                .entry(self.model.materials.get(k).copied().unwrap_or(0))
                .or_default()
                .push(k);
        }
        let mesh = |(material, triangles): (u8, Vec<usize>)| {
            let name =
                self.model.material_names.get(usize::from(material)).map_or("", String::as_str);
            let own = self.model.details.colours.get(name).copied().map(Colour);
            let colour = match painter.paints.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
                Some(paint) if paint.is_given || paint.colour.is_none() || own.is_none() => {
                    painter.paint(paint.name)
                }
                _ => own.or(Some(Colour::opaque(GREY))),
            };
            self.mesh(&triangles, |at| frame.to_local(at), colour)
        };
        by_material.into_iter().filter_map(mesh).collect()
    }

    fn mesh(
        &self,
        triangles: &[usize],
        moved: impl Fn(Vec3) -> Vec3,
        colour: Option<Colour>,
    ) -> Option<Item> {
        let vertices = Vec::from_iter(triangles.iter().flat_map(|&k| self.corners(k)).map(moved));
        let corners = (0..triangles.len() as u32).map(|k| [0, 1, 2].map(|it| 3 * k + it));
        Some(Item { colour, ..Item::plain(Shape::mesh(vertices, corners.collect()).ok()?) })
    }
}
