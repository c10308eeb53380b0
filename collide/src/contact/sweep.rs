//! When, within a tick, two convex shapes come closest.
//!
//! A contact made ahead of time along today's normal would stop a ball that is only going to pass
//! close by. So the pair is first advanced along its travel until it touches, and the contact is
//! made there: a miss makes none, and a glancing blow gets the normal that it will really have.

use super::clip::{Touch, is_thin};
use super::convex::{Convex, Core, Proximity, Search, proximity, search};
use super::{Grid, Pair, Slide};
use ninepin_fixed::narrow::{Dir, I3, UNIT, fraction, unscale};

const MAX_STEPS: usize = 16;

/// A pair's travel and margin on its grid.
pub(super) struct Sweep {
    pub grid: Grid,
    pub travel: I3,
    pub margin: i32,
    pub overlap: i32,
    pub slide: Option<Slide>,
    /// Those of the two pieces.
    pub materials: [u8; 2],
}

pub(super) struct Meeting {
    /// The share of the travel done, in Q30.
    pub time: i32,
    pub proximity: Proximity,
}

impl Sweep {
    #[inline]
    pub fn new(pair: &Pair, grid: Grid, materials: [u8; 2]) -> Sweep {
        Sweep {
            materials,
            grid,
            travel: grid.point(pair.travel),
            margin: grid.length(pair.margin),
            slide: pair.slide,
            overlap: grid.length(pair.overlap),
        }
    }

    pub fn advanced<'a>(&self, b: &Convex<'a>, time: i32) -> Convex<'a> {
        Convex { at: b.at + self.travel.scaled(time), ..*b }
    }

    /// How much a gap along `normal` closes in a Q30 share of the tick. Zero if it opens.
    pub fn closing(&self, normal: Dir, time: i32) -> i32 {
        unscale(i64::from((-normal.along(self.travel)).max(0)) * i64::from(time))
    }

    /// Whether a contact is only the lip of a ledge that B can pass: pressed a little further in,
    /// it would come out another way, along which it is not moving. So a box that is sunk a little
    /// into one tile does not catch on the side of the next.
    pub fn is_lip(&self, a: &Convex, b: &Convex, meeting: &Meeting, touches: &[Touch]) -> bool {
        let Proximity { normal, distance, .. } = meeting.proximity;
        let is_on_its_side = || b.basis.0[1].cos(normal).abs() < UNIT / 8 * 7;
        let is_round = b.radius > 0 || matches!(b.core, Core::Cylinder(..)) && is_on_its_side();
        if is_round && a.radius == 0 && self.grazes(a, b, meeting) {
            return true;
        }
        if a.radius > 0 || b.radius > 0 || !is_thin(touches, normal, self.overlap) {
            return false;
        }
        if distance <= -self.overlap && !matches!(a.core, Core::Triangle(..)) {
            return false;
        }
        let (mut there, mut lip) = (self.advanced(b, meeting.time), meeting.proximity);
        // At a corner there are two sides to be pressed past.
        for _ in 0..2 {
            there.at = there.at - lip.normal * (lip.distance + 2 * self.overlap).max(0);
            lip = proximity(a, &there);
            if lip.distance <= -self.overlap * 3 / 2 {
                break;
            }
            if lip.normal.cos(normal).abs() < UNIT / 2
                && self.closing(lip.normal, UNIT - meeting.time) <= self.overlap
            {
                return true;
            }
        }
        false
    }

    /// Whether a round shape that keeps on its way would only brush past, as a ball does that rolls
    /// over the seam of two tiles. The slant of the edge as it comes up would throw it.
    fn grazes(&self, a: &Convex, b: &Convex, meeting: &Meeting) -> bool {
        // In Q30: a way that closes by less than this is level. And the furthest to look, on the grid.
        const LEVEL: i32 = UNIT / 512;
        const FURTHEST: i64 = 1 << 27;
        let Some(way) = self.travel.direction() else { return false };
        let (start, mut now, mut gone) = (self.advanced(b, meeting.time), meeting.proximity, 0);
        // A wheel bears many times its own weight, and so is sunk further into the tile that it is on.
        let sunk = self.overlap * 3 / 2 + b.radius / 128;
        for step in 0..MAX_STEPS {
            let (room, closing) = (now.distance + sunk, -now.normal.cos(way));
            if room < self.overlap / 4 || closing < LEVEL {
                return step > 0 && room >= self.overlap / 4;
            }
            gone += (i64::from(room) << 30) / i64::from(closing);
            if gone > FURTHEST {
                break;
            }
            now = proximity(a, &Convex { at: start.at + way * gone as i32, ..start });
        }
        false
    }

    /// Newton's method on the distance, which is convex in time, so no step overshoots.
    /// If they do not meet, the error is a normal that shows it.
    pub fn approach(&self, a: &Convex, b: &Convex, hint: Option<Dir>) -> Result<Meeting, Dir> {
        let at = |time: i32, hint| {
            // The two units are for rounding, so that a search which stops short is seen to miss.
            let enough = Some((self.travel.scaled(UNIT - time), self.margin + 2));
            Meeting { time, proximity: search(a, &self.advanced(b, time), Search { hint, enough }) }
        };
        let mut meeting = at(0, hint);
        for _ in 0..MAX_STEPS {
            let Meeting { time, proximity: Proximity { normal, distance, .. } } = meeting;
            let to_come = self.closing(normal, UNIT - time);
            if distance - to_come > self.margin {
                return Err(normal);
            }
            let room = distance + self.overlap;
            let time = match room < to_come {
                true if room > self.overlap / 2 => {
                    time + fraction(room.into(), self.closing(normal, UNIT).into())
                }
                // What would only just land is looked at where it ends, since it may be passing by.
                false
                    if distance > self.margin
                        || distance > 2 * self.overlap && room - to_come < 3 * self.overlap =>
                {
                    UNIT
                }
                _ => break,
            };
            meeting = at(time.min(UNIT), Some(normal));
        }
        Ok(meeting)
    }
}
