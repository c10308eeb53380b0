//! From a line of cells to a journey: pulled straight, smoothed, resampled, and sat on the ground. No step leaves the usable cells.

use super::file::Settings;
use super::window::{FINE, Point, Window};
use crate::scene::yaw;
use ninepin_fixed::{Fx, Pose, Quat, TickRate, Vec3, fx};

/// The work of posing one stop.
const WORK: i32 = 180;

pub(super) fn metres([x, z]: Point) -> Vec3 {
    Vec3::new(x.into(), Fx::ZERO, z.into()) / FINE
}

pub(super) fn fine(place: Vec3) -> Point {
    [place.x, place.z].map(|it| (it.clamp(fx!(-1000000), fx!(1000000)) * FINE + fx!(0.5)).floor())
}

fn toward(from: Point, to: Point, part: i32, whole: i32) -> Point {
    [0, 1].map(|k| {
        from[k] + (i64::from(to[k] - from[k]) * i64::from(part) / i64::from(whole.max(1))) as i32
    })
}

/// Drops each point that can be cut across, from `next` on, until the work is spent. Tells whether it is done.
pub(super) fn pull(window: &Window, path: &mut Vec<Point>, next: &mut u32, work: &mut i32) -> bool {
    while let Some(&[from, _, to]) = path.get(*next as usize..).and_then(|rest| rest.first_chunk())
    {
        if *work <= 0 {
            return false;
        }
        if window.is_clear(from, to, work) {
            path.remove(*next as usize + 1);
        } else {
            *next += 1;
        }
    }
    true
}

/// One pass of Chaikin's corner cutting, with less cut where there is no room for it.
pub(super) fn smooth(window: &Window, path: &[Point], work: &mut i32) -> Vec<Point> {
    let mut cut = Vec::from_iter(path.first().copied());
    for &[before, corner, after] in path.array_windows() {
        let mut tries = [4, 10, 40]
            .into_iter()
            .map(|whole| [before, after].map(|end| toward(corner, end, 1, whole)));
        cut.extend(tries.find(|[a, b]| window.is_clear(*a, *b, work)).unwrap_or([corner; 2]));
    }
    cut.extend(path.last());
    cut.dedup();
    cut
}

/// Points evenly about a metre apart, and at each corner that would be cut too close.
pub(super) fn resample(window: &Window, path: &[Point], work: &mut i32) -> Vec<Point> {
    let length = |from, to| ((metres(to) - metres(from)).length() * FINE).floor();
    let whole = path.array_windows().map(|&[from, to]| i64::from(length(from, to))).sum::<i64>();
    let spacing = (whole / (whole / i64::from(FINE)).max(1)) as i32 + 1;
    let (mut stops, mut corners, mut ahead) =
        (Vec::from_iter(path.first().copied()), Vec::new(), spacing);
    let mut stop_at = |point: Point, corners: &mut Vec<Point>| {
        let is_cut = corners.is_empty()
            || stops.last().is_some_and(|&last| window.is_clear(last, point, work));
        stops.extend(corners.drain(..).filter(|_| !is_cut).chain([point]));
    };
    for &[from, to] in path.array_windows() {
        let length = length(from, to);
        while ahead < length {
            stop_at(toward(from, to, ahead, length), &mut corners);
            ahead += spacing;
        }
        ahead -= length;
        corners.push(to);
    }
    if let Some(end) = corners.pop() {
        stop_at(end, &mut corners);
    }
    stops.dedup();
    stops
}

/// The body at each stop, from the window's first cell: on the plane under its four feet, with its pitch and its roll eased.
pub(super) fn sit(
    window: &Window,
    stops: &[Point],
    rules: &Settings,
    level: Fx,
    work: &mut i32,
) -> Vec<Pose> {
    *work -= WORK * stops.len().min(10_000) as i32;
    let beside = |k: usize| [k.saturating_sub(1), (k + 1).min(stops.len() - 1)];
    let planes = Vec::from_iter((0..stops.len()).map(|k| {
        let (at, [before, after]) = (metres(stops[k]), beside(k).map(|it| metres(stops[it])));
        let ahead = (after - before).normalized().unwrap_or(Vec3::Z);
        let (left, middle) = (Vec3::Y.cross(ahead), window.height(stops[k]).unwrap_or(level));
        let [a, b, c, d] = [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|(fore, side)| {
            window
                .height(fine(at + (ahead * rules.size.z * fore + left * rules.size.x * side) / 2))
                .unwrap_or(middle)
        });
        let slope = |rise: Fx, run: Fx| rise / (run * 2).max(fx!(0.02));
        (
            Vec3 { y: (a + b + c + d) / 4, ..at },
            left,
            ahead * slope(a + b - c - d, rules.size.z) + left * slope(a + c - b - d, rules.size.x),
        )
    }));
    let pose = |k: usize| {
        let ((at, left, slope), [before, after]) = (planes[k], beside(k).map(|it| planes[it].2));
        let slope = (before + slope * 2 + after) / 4;
        let rotation =
            Quat::from_axes(left + Vec3::Y * slope.dot(left), Vec3::Y - slope).unwrap_or_default();
        Pose::new(
            at,
            if rules.facing == Fx::ZERO { rotation } else { rotation * yaw(-rules.facing) },
        )
    };
    (0..stops.len()).map(pose).collect()
}

/// Gives each pose its tick. A leg takes as long as the walk or the turn does.
pub(super) fn time(
    poses: impl Iterator<Item = Pose>,
    speed: Fx,
    turn_speed: Fx,
    rate: TickRate,
) -> Vec<(u32, Pose)> {
    let (mut stops, mut seconds) = (Vec::<(u32, Pose)>::new(), Fx::ZERO);
    for pose in poses {
        let tick = stops.last().map_or(0, |&(tick, last)| {
            let turn = (last.rotation.inverse() * pose.rotation).to_rotation_vector().length();
            seconds += ((pose.at - last.at).length() / speed.max(fx!(0.05)))
                .max(turn / turn_speed.max(fx!(0.1)));
            ((seconds * rate.per_second()).floor() as u32).max(tick + 1)
        });
        stops.push((tick, pose));
    }
    stops
}
