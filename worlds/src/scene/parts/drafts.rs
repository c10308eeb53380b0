//! From a part's table to its pose, its solid and its body.

use super::Blueprint;
use super::body::read_body;
use super::file::{Built, Entry, Loader};
use crate::file::kinds::Either;
use crate::file::{Fields, FileError};
use crate::scene::Scene;
use crate::scene::keys::{BodySpec, OfPose, PartSpec};
use crate::scene::looks::{Colour, Look, Shapes};
use crate::scene::reader::Build;
use crate::scene::solids::keys::OfWhole;
use crate::scene::solids::{Solid, solid_tables};
use ninepin_dynamics::{BodyKind, limits};
use ninepin_fixed::{Fx, Pose, Quat, Vec3};
use std::collections::{BTreeMap, BTreeSet};

/// A part before it has its body.
#[derive(Clone)]
pub(super) struct Draft {
    pub frame: Frame,
    pub part: Blueprint,
    solid: Option<Solid>,
    drawn: Shapes,
    colour: Option<Colour>,
}

/// Where a part's own numbers are measured from, and in what unit.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub pose: Pose,
    pub scale: Fx,
    pub depth: usize,
    /// It is a being, or is carried by one.
    is_of_being: bool,
    /// The nearest part with a `body`, from itself upward, and that body's kind.
    carrier: Option<(usize, BodyKind)>,
}

impl Frame {
    pub const WORLD: Frame =
        Frame { pose: Pose::IDENTITY, scale: Fx::ONE, depth: 0, is_of_being: false, carrier: None };

    pub fn at(pose: Pose) -> Frame {
        Frame { pose, ..Frame::WORLD }
    }
}

impl<'a> Loader<'a> {
    /// Makes each solid that has no `body`, and is under a part that has one, a piece of that body.
    pub(super) fn embody(
        &mut self,
        mut drafts: Vec<Draft>,
        entries: &[Entry<'a>],
        scene: &Scene,
    ) -> Result<Built, FileError> {
        let mut carried = BTreeMap::<usize, Vec<_>>::new();
        let mut pieces = BTreeMap::<usize, Vec<_>>::new();
        let looks = looks_of(&drafts);
        for (index, entry) in entries.iter().enumerate() {
            let Some((carrier, _)) = drafts[index].frame.carrier.filter(|it| it.0 != index) else {
                continue;
            };
            let tables = solid_tables(&entry.fields, "solid")?;
            if let Some(value) = tables
                .iter()
                .flat_map(|it| OfWhole::KEYS.iter().filter_map(|key| it.get(key.name)))
                .next()
            {
                return Err(value.error(
                    "this solid is a piece of the body above it, and that speaks for the whole",
                ));
            }
            let pose = drafts[index].frame.pose.relative_to(drafts[carrier].frame.pose);
            let mut items = drafts[index].solid.take().map(|solid| solid.items).unwrap_or_default();
            items.iter_mut().for_each(|item| item.pose = pose * item.pose);
            carried.entry(carrier).or_default().extend(items);
            pieces.entry(carrier).or_default().push(entry);
        }
        let mut parts = Vec::new();
        for (index, (Draft { frame, mut part, mut solid, .. }, entry)) in
            drafts.into_iter().zip(entries).enumerate()
        {
            let fields = &entry.fields;
            if let Some(more) = carried.remove(&index).filter(|more| !more.is_empty()) {
                let items = solid.map(|own| own.items).into_iter().flatten().chain(more);
                solid = Some(Solid::new(items.collect()).map_err(|why| fields.error(why))?);
            }
            if let Some(solid) = solid {
                let layers = &scene.state.setting.layers;
                let kind = frame.carrier.filter(|it| it.0 == index).map(|it| it.1);
                let mut body =
                    read_body(fields, &solid, kind, frame.scale, layers, self.solids.materials)?;
                for entry in [entry].into_iter().chain(pieces.remove(&index).unwrap_or_default()) {
                    for rule in &entry.rules {
                        body = (rule.finish_body)(scene, &self.reader(entry, &[]), body)?;
                    }
                }
                part.body = Some(body.into());
            } else if fields.get("body").is_some() {
                return Err(fields
                    .table("body")?
                    .error("a part with a `body` needs a `solid`")
                    .mendable());
            }
            parts.push(part);
        }
        Ok((parts, looks))
    }

    pub(super) fn draft(
        &mut self,
        index: usize,
        entry: &mut Entry<'a>,
        outer: Frame,
        scene: &Scene,
        is_design: bool,
    ) -> Result<Draft, FileError> {
        let keys = PartSpec::of(&entry.fields);
        let scale = outer.scale * keys.scale().get()?;
        (entry.scale, entry.outer_scale) = (scale, outer.scale);
        let mut build = Build::default();
        for rule in &entry.rules {
            (rule.shape_part)(scene, &self.reader(entry, &[]), &mut build)?;
        }
        let body = BodySpec::read(keys.body().table()?)?;
        let usual = build.kind.or(keys.body().is_given().then_some(BodyKind::Dynamic));
        entry.kind = usual.map(|usual| body.kind().or(usual)).transpose()?;
        entry.is_moved_by_rule = build.moved_by.is_some();
        let kind = entry.kind.or(build.kind_if_alone.filter(|_| outer.carrier.is_none()));
        let carrier = kind.map(|kind| (index, kind)).or(outer.carrier);

        // The height that a part is spawned at counts as that of its `at` does.
        let spawned_at = if outer.depth == 0 && keys.parent().value().is_none() {
            outer.pose.at.y
        } else {
            Fx::ZERO
        };
        let land = (!is_design).then_some((scene, &build, spawned_at));
        let mut pose = read_pose(&keys, outer, land, None)?;
        let home = keys.home().optional()?.map(|home| match home {
            Either::First(at) => Ok(Pose::new(outer.pose * (at * outer.scale), pose.rotation)),
            Either::Second(table) => read_pose(&table, outer, land, Some(pose)),
        });
        let is_design_root = is_design && outer.depth == 0;
        let home = home.transpose()?.filter(|_| !is_design_root);
        if is_design_root {
            pose = Pose::IDENTITY;
        }
        let home = home.unwrap_or(pose);
        limits::check_place(home.at).map_err(|error| keys.error(error))?;

        let tumbles = carrier.is_some_and(|it| it.1 == BodyKind::Dynamic);
        let (mut solid, mut drawn) =
            self.solids.read(&keys, scale, tumbles, kind.is_none() && carrier.is_some())?;
        if !build.shapes.is_empty() {
            let items = solid.map(|own| own.items).into_iter().flatten().chain(build.shapes);
            solid = Some(Solid::new(items.collect()).map_err(|why| keys.error(why))?);
        }
        let mut colour = keys.colour().optional()?;
        if let Some(look) = build.look {
            colour = colour.or(look.colour());
            drawn = if drawn.is_empty() { look.shapes() } else { drawn };
        }
        let is_of_being =
            build.is_character || outer.is_of_being && kind != Some(BodyKind::Dynamic);
        if is_of_being && (solid.is_some() || build.is_character && kind.is_some()) {
            return Err(keys.error("a being's capsule is all of its body, so it takes no `solid`, `body`, `platform` or `motion`")
                .with_help("give it a `look`"));
        }

        let mut tags = BTreeSet::new();
        for list in keys.stack("tags") {
            for tag in list.list()? {
                tags.insert(tag.text()?.to_owned());
            }
        }
        let part = Blueprint {
            home,
            tags: tags.into_iter().collect(),
            ..Blueprint::bare(entry.name.clone(), pose)
        };
        let frame = Frame { pose, scale, depth: outer.depth + 1, is_of_being, carrier };
        Ok(Draft { frame, part, solid, drawn, colour })
    }
}

/// A body that is made of several parts' solids is drawn as those parts, so that each keeps its own look and colour.
fn looks_of(drafts: &[Draft]) -> Vec<Option<Look>> {
    let carrier = |(index, draft): (usize, &Draft)| draft.frame.carrier.map_or(index, |it| it.0);
    let pieces =
        drafts.iter().enumerate().filter(|it| it.1.solid.is_some() && carrier(*it) != it.0);
    let mut shared = vec![false; drafts.len()];
    pieces.for_each(|piece| shared[carrier(piece)] = true);
    let look = |(index, draft): (usize, &Draft)| {
        let is_shared = shared[carrier((index, draft))];
        let own = draft.solid.as_ref().filter(|_| is_shared && draft.drawn.is_empty());
        let shapes = own.map_or(draft.drawn.clone(), |solid| Shapes::of(&solid.items));
        let inherited = drafts[carrier((index, draft))].colour.filter(|_| !shapes.is_empty());
        // With no shapes of its own, it would be drawn as the whole body.
        let unseen = (shared[index] && shapes.is_empty()).then_some(Colour([0; 4]));
        Look::new(unseen.or(draft.colour).or(inherited), shapes)
    };
    drafts.iter().enumerate().map(look).collect()
}

/// `at`, `rotation` and `on_land`, as a pose in the world. What is left out is as in `default`, or
/// else as in the frame. `on_land` goes by a scene, the part, and a further height, and with none does nothing.
fn read_pose(
    fields: &Fields,
    frame: Frame,
    land: Option<(&Scene, &Build, Fx)>,
    default: Option<Pose>,
) -> Result<Pose, FileError> {
    let keys = OfPose::of(fields);
    let (at, rotation) = (keys.at().optional()?, keys.rotation().optional()?);
    let local =
        Pose::new(at.unwrap_or(Vec3::ZERO) * frame.scale, rotation.unwrap_or(Quat::IDENTITY));
    let mut pose = frame.pose * local;
    if let (true, Some((scene, build, over))) = (keys.on_land().get()?, land) {
        pose.at.y = scene.land_under(pose.at, &keys.on_land().require()?)? + build.standing;
        pose = scene.tilted_onto_land(pose, &build.feet).unwrap_or(pose);
        pose.at.y += over + local.at.y;
    }
    let default = default.unwrap_or(pose);
    Ok(Pose::new(
        at.map_or(default.at, |_| pose.at),
        rotation.map_or(default.rotation, |_| pose.rotation),
    ))
}
