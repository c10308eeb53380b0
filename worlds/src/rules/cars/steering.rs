//! What the steering control asks of each kind of vehicle.

use super::vehicle::{Axle, Kind, Vehicle};
use ninepin_fixed::{Fx, Vec3, Wide, fx};

/// The share of its tyres' grip that a motorcycle turns with at full lock, and a tracked vehicle.
const MOST_GRIP: [Fx; 2] = [fx!(0.85), fx!(0.5)];

/// A driver steers into a slide from this speed, in m/s, and wholly once the back is this much past its peak slip angle.
const CATCHES_FROM: Fx = fx!(4);
const WHOLE_SLIDE: Fx = fx!(0.2);
/// A turn that would take this many times its grip cannot last. A banked one may take more than all of it.
const SUSTAINED: Fx = fx!(1.3);

/// How a vehicle moves over its floor, in its own frame.
#[derive(Clone, Copy)]
pub(super) struct Moving {
    /// That of its centre of mass.
    pub velocity: Vec3,
    /// To the left.
    pub yaw: Fx,
    /// The most acceleration that its tyres could give it.
    pub grip: Fx,
    pub is_handbraked: bool,
}

impl Vehicle {
    /// The angle of a steered wheel midway across, and by how many m/s the right track outruns the left.
    pub(super) fn steer(&self, steer: Fx, moving: Moving, gravity: impl FnOnce() -> Fx) -> [Fx; 2] {
        let (speed, steering) = (moving.velocity.x.abs(), &self.steering);
        let share = steering.halved_at.map_or(steer, |half| steer * half / (half + speed));
        match self.kind {
            Kind::Car => {
                let angle = steering.angle * share;
                [angle + self.countersteer(angle, moving).unwrap_or_default(), Fx::ZERO]
            }
            _ if steer == Fx::ZERO => [Fx::ZERO; 2],
            Kind::Motorcycle => [self.leaning_lock(speed, gravity()) * share, Fx::ZERO],
            Kind::Tracked => [Fx::ZERO, self.skid(share, [speed, moving.yaw], gravity())],
        }
    }

    /// What a driver adds to the steering, to bring the front wheels round toward the way that they are going. That is done while the
    /// back slides, and while the car turns faster than its grip can bend its path, which is how a slide begins.
    fn countersteer(&self, angle: Fx, moving: Moving) -> Option<Fx> {
        let Moving { velocity, yaw, grip, is_handbraked } = moving;
        let front = self.axles.iter().max_by_key(|it| it.at).filter(|it| it.steered)?;
        let rear = self.axles.iter().min_by_key(|it| it.at).filter(|it| !it.steered)?;
        let sideways = |axle: &Axle| velocity.z - yaw * (axle.at - self.body.centre.x);
        let slide = sideways(rear).abs() - self.tyre_of(rear).peak_angle * velocity.x;
        let swing = yaw.abs() * velocity.x - grip * SUSTAINED;
        if is_handbraked
            || velocity.x < CATCHES_FROM
            || grip == Fx::ZERO
            || slide.max(swing) <= Fx::ZERO
        {
            return None;
        }
        let free =
            (-sideways(front)).atan2(velocity.x).clamp(-self.steering.angle, self.steering.angle);
        // Steering that already works against either is left be.
        let share = |excess: Fx, whole: Fx, way: Fx| match (angle > free) == (way > Fx::ZERO) {
            true => Wide::from(excess.max(Fx::ZERO)).div_up_to(whole, Fx::ONE),
            false => Fx::ZERO,
        };
        let share =
            share(slide, velocity.x * WHOLE_SLIDE, sideways(rear)).max(share(swing, grip, yaw));
        Some((free - angle) * share * self.steering.countersteer.unwrap_or(Fx::ONE))
    }

    fn usable_grip(&self) -> Fx {
        self.axles.iter().map(|axle| axle.tyre.friction).min().unwrap_or_default()
            * MOST_GRIP[usize::from(self.kind == Kind::Tracked)]
    }

    /// The lock that leans a motorcycle as far as it may go. At a lean φ it turns with a = g tan φ, and its front wheel's angle
    /// counts on the ground for 1 / cos φ. For a wheelbase L,
    ///
    /// ```text
    /// δ = (a L / v² + α_front − α_rear) cos φ          α = peak_angle (1 − √(1 − a / μg))
    /// ```
    fn leaning_lock(&self, speed: Fx, gravity: Fx) -> Fx {
        let [front, rear] = &self.axles[..] else { return Fx::ZERO };
        let (front, rear) = if front.at > rear.at { (front, rear) } else { (rear, front) };
        let pull = self.steering.most_pull.min(self.usable_grip());
        let slip = |axle| {
            let tyre = self.tyre_of(axle);
            let used = pull / (tyre.friction * tyre.side_grip).max(fx!(0.001));
            tyre.peak_angle * (Fx::ONE - (Fx::ONE - used).sqrt())
        };
        let geometric =
            (pull * gravity).wide_mul(front.at - rear.at).div_up_to(speed * speed, fx!(10));
        let lock = (geometric + slip(front) - slip(rear)) / (Fx::ONE + pull * pull).sqrt();
        lock.clamp(Fx::ZERO, self.steering.angle)
    }

    /// Tracks that are B apart turn a vehicle at ω when they differ by ω B Σ(x² + z²) / Σz², over its road wheels. That is more than
    /// ω B, since their ends must slide sideways. What it still falls short by is asked for again. Each track drags with
    /// (μ m g / 2) √(Σx² / Σ(x² + z²)), and they differ by no more than the engine's power over that.
    fn skid(&self, share: Fx, [speed, yaw]: [Fx; 2], gravity: Fx) -> Fx {
        let wanted =
            self.usable_grip().wide_mul(gravity).div_up_to(speed, self.steering.turn_speed) * share;
        let spin = wanted + (wanted - yaw).clamp(-wanted.abs(), wanted.abs());
        let count = self.axles.len() as i32;
        let mean = |of: &dyn Fn(Fx, Fx) -> Fx| {
            self.axles.iter().fold(Fx::ZERO, |sum, axle| sum + of(axle.at, axle.track)) / count
        };
        let (middle, track) = (mean(&|at, _| at), mean(&|_, track| track));
        let spread = mean(&|at, _| (at - middle) * (at - middle));
        let sliding = spread * 4 / track;
        let drag = self.usable_grip() * gravity * (sliding / (track + sliding)).sqrt();
        let most = self.engine.speed_against(drag, self.body.mass, 2 * count);
        (spin * (track + sliding)).clamp(-most, most)
    }
}
