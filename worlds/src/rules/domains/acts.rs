//! Putting in and taking out. An act that is refused changes nothing.

use super::packing::{find_room, settle_contents};
use super::{Customs, Domains, Holder, Kind, MAX_CONTENTS, Within};
use crate::rules::beings::realm_of;
use crate::scene::{Error, Event, LayerNames, MAX_NESTING, Part, PartId, PartKey, Place, Scene};
use ninepin_collide::Ray;
use ninepin_dynamics::{BodyKind, Filter};
use ninepin_fixed::{Fx, Pose, Vec3, fx};

/// The gap that a thing is put down with.
const CLEARANCE: Fx = fx!(0.05);

impl Part<'_> {
    /// How many parts deep it goes, with its children and its contents. Past the limit it stops counting.
    fn depth(&self, most: usize) -> usize {
        let children = self.record.children.iter().filter_map(|&id| self.scene.part(id).ok());
        let under =
            children.filter(|it| !it.is_stowed()).chain(self.contents()).filter(|_| most > 0);
        1 + under.map(|it| it.depth(most - 1)).max().unwrap_or(0)
    }

    /// Why it cannot be taken out of physics, if it cannot.
    fn why_not_stowed(&self) -> Option<&'static str> {
        let children = self.record.children.iter().filter_map(|&id| self.scene.part(id).ok());
        let is_fixed = self.body().is_some_and(|body| body.kind() != BodyKind::Dynamic);
        match () {
            _ if self.being().is_some() || self.car().is_some() => {
                Some("only a physical domain holds a being or a car")
            }
            _ if is_fixed || self.has_motion() || self.soft().is_some() => {
                Some("it is not free to move")
            }
            _ if children.filter(|it| !it.is_stowed()).any(|it| it.body().is_some()) => {
                Some("a part under it has a body")
            }
            _ => None,
        }
    }

    /// Where a thing would lie in this part's frame, or `None` if it keeps its body.
    fn admit(&self, thing: &Part) -> Result<Option<Pose>, &'static str> {
        let outward = std::iter::successors(Some(*self), |it| it.parent().or(it.holder()));
        let outward = Vec::from_iter(outward.take(MAX_NESTING).map(|it| it.id()));
        let is_carried = thing.is_limb()
            || thing.as_wheel().is_some()
            || matches!(thing.record.place, Place::Carried) && thing.solid().is_some();
        let why = match () {
            _ if outward.contains(&thing.id())
                || self.holders().any(|it| it.1.id() == thing.id()) =>
            {
                "it would be inside itself"
            }
            _ if outward.len() + thing.depth(MAX_NESTING) > MAX_NESTING => {
                "this is past the limit on the nesting of parts, 64"
            }
            _ if is_carried => "it is a piece of something else",
            _ if !thing.is_in_play() && !thing.is_stowed() => "it is out of play",
            _ if !self.is_open() => "that is closed",
            _ if thing.is_stowed() && thing.holder().is_some_and(|it| !it.is_open()) => {
                "what holds it is closed"
            }
            _ if self.is_physical() => return Ok(None),
            _ => thing.why_not_stowed().unwrap_or_default(),
        };
        let count = self.contents().count() as u32;
        match self.domain().map(|domain| &domain.kind) {
            _ if !why.is_empty() => Err(why),
            Some(Kind::Custom(name)) => Customs::of(self.scene)
                .get(name)
                .ok_or("the game has no such domain")?
                .admit(*self, *thing)
                .map(Some),
            Some(&Kind::Inventory(room)) if count < room => Ok(Some(self.pocket())),
            Some(&Kind::Container(inside)) if count < MAX_CONTENTS => {
                find_room(self, inside, thing).ok_or("it does not fit").map(Some)
            }
            Some(_) => Err("that is full"),
            None => Ok(Some(thing.pose().relative_to(self.pose()))),
        }
    }

    /// Where what is not outfitted is.
    fn pocket(&self) -> Pose {
        Pose::at(Vec3::Y * self.being().map_or(Fx::ZERO, |it| it.character().def().height / 2))
    }

    /// Where a thing that leaves this part is put: in front of a being, on top of a container, or where it is.
    fn way_out(&self, thing: &Part) -> Pose {
        let size = thing.solid().map_or(Fx::ZERO, |it| it.reach_from(Vec3::ZERO)) + CLEARANCE;
        if let Some(being) = self.being() {
            let (middle, ahead) = (self.pose() * self.pocket(), self.pose().rotation * Vec3::Z);
            let wanted = being.character().def().radius + size;
            let scenery =
                Filter::layers(LayerNames::SCENERY).in_realm(realm_of(self.scene, being.state));
            let wall =
                self.scene.physics.cast_ray(Ray::new(middle.at, ahead, wanted + size), scenery);
            let room = wall.map_or(wanted, |hit| (hit.distance - size).max(Fx::ZERO));
            return Pose { at: middle.at + ahead * room, ..middle };
        }
        match self.domain() {
            Some(Holder { kind: Kind::Container(inside), .. }) => {
                self.pose() * Pose::at(Vec3 { y: inside.max.y + size, ..inside.centre() })
            }
            Some(Holder { kind: Kind::Inventory(_) | Kind::Custom(_), .. }) => {
                let top = self.solid().map_or(Fx::ZERO, |it| it.local_bounds().max.y);
                self.pose() * Pose::at(Vec3::Y * (top + size))
            }
            _ => thing.pose(),
        }
    }
}

impl Scene {
    /// Puts a thing into a part's domain, from wherever it is. If the part has no domain, the thing is stuck to it as it lies.
    pub fn put_in(&mut self, thing: impl PartKey, holder: impl PartKey) -> Result<(), Error> {
        self.require::<Domains>()?;
        let (thing, holder) = (self.part(thing)?, self.part(holder)?);
        let (id, into) = (thing.id(), holder.id());
        if self.rule::<Domains>().within.get(id.0).is_some_and(|it| it.holder == into) {
            return Ok(());
        }
        let refusal =
            |why| Error::NotHeld { part: thing.name().into(), holder: holder.name().into(), why };
        let (local, pose) = (holder.admit(&thing).map_err(refusal)?, thing.pose());
        leave_holder(self, id);
        enter(self, id, into);
        match local {
            Some(local) => self.stow(id, into, local),
            None => self.unstow(id, pose)?,
        }
        self.tell_of([id, into], |part, holder| Event::PutIn { part, holder });
        change_realms(self, id, MAX_NESTING)
    }

    /// Takes a thing out of what holds it, into the physical domain around that. A being drops it in front.
    pub fn take_out(&mut self, thing: impl PartKey) -> Result<(), Error> {
        let thing = self.part(thing)?;
        let holder = own_holder(self, &thing)?;
        if !holder.is_open() {
            return Err(Error::IsClosed(holder.name().into()));
        }
        spill(self, thing.id())
    }

    /// Has a thing in an inventory be worn or wielded, so that others see it, or be put away.
    pub fn outfit(&mut self, thing: impl PartKey, is_outfitted: bool) -> Result<(), Error> {
        let thing = self.part(thing)?;
        let (id, holder) = (thing.id(), own_holder(self, &thing)?);
        if !matches!(holder.domain(), Some(Holder { kind: Kind::Inventory(_), .. })) {
            return Err(Error::no_such("inventory", holder.name()));
        }
        if thing.is_outfitted() != is_outfitted {
            let (local, holder) = (
                if is_outfitted { worn_pose(self, &holder, id) } else { holder.pocket() },
                holder.id(),
            );
            self.rule_mut::<Domains>().within.insert(id.0, Within { holder, is_outfitted });
            self.records_mut().set_local(id, local);
            self.tell_of([id, holder], |part, holder| Event::Outfitted {
                part,
                holder,
                worn: is_outfitted,
            });
        }
        Ok(())
    }

    /// Opens or closes a part's domain.
    pub fn set_open(&mut self, holder: impl PartKey, is_open: bool) -> Result<(), Error> {
        let holder = self.part(holder)?;
        let (id, domain) = (holder.id(), holder.domain());
        let domain = domain.ok_or_else(|| Error::no_such("domain", holder.name()))?.clone();
        if domain.is_open != is_open {
            self.rule_mut::<Domains>().all.insert(id.0, Holder { is_open, ..domain });
            self.records_mut().touch(id);
            self.tell(
                id,
                |part| if is_open { Event::Opened { part } } else { Event::Closed { part } },
            );
        }
        Ok(())
    }
}

fn own_holder<'s>(scene: &'s Scene, thing: &Part) -> Result<Part<'s>, Error> {
    let within = scene.rule::<Domains>().within.get(thing.id().0);
    scene.part(within.ok_or_else(|| Error::IsLoose(thing.name().into()))?.holder)
}

/// Takes it out, open or closed.
pub(crate) fn spill(scene: &mut Scene, id: PartId) -> Result<(), Error> {
    let thing = scene.part(id)?;
    let holder = own_holder(scene, &thing)?;
    // From a bag in a pocket, it comes out where the bag would.
    let outermost =
        thing.holders().take_while(|it| it.0.is_stowed()).last().map_or(holder, |it| it.1);
    let (pose, room) = (outermost.way_out(&thing), holder.room().map(|room| room.id()));
    let velocity = outermost
        .being()
        .map_or_else(|| outermost.velocity_at(pose.at), |it| it.character().floor_velocity());
    let is_set_going = thing.is_stowed() && thing.solid().is_some() && velocity != Vec3::ZERO;
    leave_holder(scene, id);
    room.into_iter().for_each(|room| enter(scene, id, room));
    scene.unstow(id, pose)?;
    if is_set_going {
        scene.set_velocity(id, velocity.clamp_length(fx!(199))).ok();
    }
    change_realms(scene, id, MAX_NESTING)
}

/// Takes a thing out of whatever holds it, open or closed, into the physical domain that another part is in.
pub(crate) fn bring_beside(scene: &mut Scene, id: PartId, other: PartId) -> Result<(), Error> {
    if scene.part(id)?.is_stowed() {
        spill(scene, id)?;
    }
    let (thing, other) = (scene.part(id)?, scene.part(other)?);
    let [own_room, room] = [thing, other].map(|part| part.room().map(|room| room.id()));
    let would_hold_itself = other.holders().any(|(_, holder)| holder.id() == id);
    if own_room == room || would_hold_itself {
        return Ok(());
    }
    leave_holder(scene, id);
    room.into_iter().for_each(|room| enter(scene, id, room));
    change_realms(scene, id, MAX_NESTING)
}

/// It goes with the wearer's head, as that crouches, sits or lies.
fn worn_pose(scene: &Scene, wearer: &Part, thing: PartId) -> Pose {
    let worn = scene.rule::<Domains>().worn_at.get(thing.0).copied().unwrap_or(wearer.pocket());
    let Some(being) = wearer.being() else { return worn };
    let moved = wearer.pose().to_local(being.eye()) - Vec3::Y * being.state.rules.eye_height;
    if moved.largest_component() > fx!(0.0001) {
        Pose { at: worn.at + moved, ..worn }
    } else {
        worn
    }
}

pub(crate) fn move_outfits(scene: &mut Scene) {
    if scene.rule::<Domains>().within.is_empty() {
        return;
    }
    let worn =
        scene.beings().flat_map(|being| being.part().contents().map(move |it| (being.part(), it)));
    let moves = worn.filter(|(_, thing)| thing.is_outfitted()).filter_map(|(wearer, thing)| {
        let local = worn_pose(scene, &wearer, thing.id());
        (thing.record.parent?.1 != local).then_some((thing.id(), local))
    });
    Vec::from_iter(moves)
        .into_iter()
        .for_each(|(id, local)| scene.records_mut().set_local(id, local));
}

/// Empties a part that is about to be removed, so that nothing is lost with it.
pub(crate) fn empty_out(scene: &mut Scene, part: PartId) {
    for thing in scene.rule::<Domains>().contents.get(part.0).cloned().unwrap_or_default() {
        spill(scene, thing).ok();
    }
    leave_holder(scene, part);
    scene.rule_mut::<Domains>().all.remove(part.0);
    scene.rule_mut::<Domains>().worn_at.remove(part.0);
}

fn enter(scene: &mut Scene, id: PartId, holder: PartId) {
    let domains = scene.rule_mut::<Domains>();
    let mut contents = domains.contents.remove(holder.0).unwrap_or_default();
    contents.push(id);
    domains.contents.insert(holder.0, contents);
    domains.within.insert(id.0, Within { holder, is_outfitted: false });
}

fn leave_holder(scene: &mut Scene, id: PartId) {
    let domains = scene.rule_mut::<Domains>();
    let Some(Within { holder, .. }) = domains.within.remove(id.0) else { return };
    let mut contents = domains.contents.remove(holder.0).unwrap_or_default();
    contents.retain(|&it| it != id);
    if !contents.is_empty() {
        domains.contents.insert(holder.0, contents);
    }
    if let Some(&Holder { kind: Kind::Container(inside), .. }) = domains.all.get(holder.0) {
        settle_contents(scene, holder, inside);
    }
    scene.tell_of([id, holder], |part, holder| Event::TakenOut { part, holder });
}

/// Gives a part and those under it the realm of the domain that they are now in.
fn change_realms(scene: &mut Scene, id: PartId, depth: usize) -> Result<(), Error> {
    let (part, realm) = (scene.part(id)?, scene.realm_around(id));
    let children = part.record.children.clone();
    if let Some(body) = part.body().filter(|body| body.realm() != realm) {
        let is_asleep = body.is_asleep() && scene.tick() == 0;
        scene.physics.change(body.id(), |def| def.realm(realm).asleep(is_asleep))?;
    }
    children
        .into_iter()
        .filter(|_| depth > 0)
        .try_for_each(|child| change_realms(scene, child, depth - 1))
}
