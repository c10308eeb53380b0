//! The world as lines that any renderer can draw.

use crate::{Body, BodyKind, World};
use ninepin_collide::{Aabb, contact::ARM_BITS};
use ninepin_fixed::{Fx, Vec3, fx};

/// The length of a contact's normal and of a joint's axes.
const MARK: Fx = fx!(0.15);

/// A line in the world's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// Its two ends.
    pub ends: [Vec3; 2],
    /// What it shows.
    pub kind: LineKind,
}

impl Line {
    /// One from its two fields.
    pub const fn new(ends: [Vec3; 2], kind: LineKind) -> Line {
        Line { ends, kind }
    }
}

/// What a line shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LineKind {
    /// A static body.
    Static,
    /// A kinematic one, such as a character.
    Kinematic,
    /// A dynamic one that is awake.
    Awake,
    /// One that is asleep.
    Asleep,
    /// A sensor.
    Sensor,
    /// A point of contact, along its normal.
    Contact,
    /// A joint's axes, and the ways to it from its bodies' centres.
    Joint,
    /// An area of a scene.
    Area,
    /// A gate's edges, and the way through it.
    Gate,
    /// From a seat's sit point to its standing place.
    Seat,
}

impl LineKind {
    /// A colour for it, in sRGB.
    pub fn colour(self) -> [u8; 3] {
        match self {
            LineKind::Static => [140, 140, 140],
            LineKind::Kinematic => [70, 140, 255],
            LineKind::Awake => [255, 170, 40],
            LineKind::Asleep => [110, 130, 170],
            LineKind::Sensor | LineKind::Area => [60, 220, 130],
            LineKind::Contact => [255, 50, 50],
            LineKind::Joint => [255, 240, 60],
            LineKind::Gate => [220, 90, 255],
            LineKind::Seat => [60, 230, 230],
        }
    }

    fn of(body: &Body) -> LineKind {
        match body.kind() {
            _ if body.is_sensor() => LineKind::Sensor,
            BodyKind::Static => LineKind::Static,
            BodyKind::Kinematic => LineKind::Kinematic,
            BodyKind::Dynamic if body.is_asleep() => LineKind::Asleep,
            BodyKind::Dynamic => LineKind::Awake,
        }
    }
}

impl World {
    /// Calls `draw` with the lines of every body, of the awake ones' contacts, and of every joint. Given bounds, it
    /// leaves out what is wholly outside them, which large land needs.
    pub fn debug_lines(&self, near: Option<Aabb>, mut draw: impl FnMut(Line)) {
        let is_near = |at: Vec3| near.is_none_or(|near| near.contains(&Aabb { min: at, max: at }));
        // One that is on no layer takes no part in anything.
        for body in self.bodies().filter(|body| body.layers().on != 0) {
            if near.is_none_or(|near| near.overlaps(&body.shape().bounds(body.pose()))) {
                body.shape().outline(body.pose(), near, &mut |ends| {
                    draw(Line::new(ends, LineKind::of(&body)))
                });
            }
        }
        for contact in self.state.contacts.iter() {
            let Some((a, b)) = self.state.body(contact.a).zip(self.state.body(contact.b)) else {
                continue;
            };
            let (turn, pushes) = (a.pose().rotation, contact.arms.iter().zip(contact.warm.pushes));
            for (arm, _) in pushes.take(contact.count.into()).filter(|(_, push)| *push > 0) {
                let at = b.centre() + turn * arm.to_fx(ARM_BITS);
                is_near(at).then(|| {
                    draw(Line::new(
                        [at, at + turn * contact.normal.to_fx() * MARK],
                        LineKind::Contact,
                    ))
                });
            }
        }
        for joint in
            self.joints().filter(|joint| joint.frames().iter().any(|frame| is_near(frame.at)))
        {
            let [first, second] = joint.frames();
            let axes =
                [Vec3::X * 2, Vec3::Y, Vec3::Z].map(|axis| [first.at, first * (axis * MARK)]);
            let bodies = joint
                .bodies()
                .map(|id| self.state.body(id?).filter(|it| it.kind() == BodyKind::Dynamic));
            let levers = bodies
                .into_iter()
                .zip([first, second])
                .filter_map(|(body, frame)| Some([body?.centre(), frame.at]));
            // A pulley's rope goes from each anchor to where it goes over, and across between those.
            let strands = joint.strands();
            let across = strands.map_or([first.at, second.at], |[own, other]| [own[1], other[1]]);
            let all =
                axes.into_iter().chain(levers).chain(strands.into_iter().flatten()).chain([across]);
            all.filter(|[from, to]| from != to)
                .for_each(|ends| draw(Line::new(ends, LineKind::Joint)));
        }
    }
}
