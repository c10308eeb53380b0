//! How a dynamic floor gives way to a wheel.
//!
//! A vehicle is solved before its floor is. If it took a light floor to be rigid, its dampers would shake that ever harder. If it
//! took it to be free, its forces would lag on a plank that lies on the ground. So each row watches how the floor's speed u has
//! answered the changes in its own impulse λ, and allows for a few times that, up to what a free floor would do:
//!
//! ```text
//! A ← A / 2 + |Δu|          B ← B / 2 + |Δλ|          give = min(free, 3 A / B)
//! ```

use super::ground::Floor;
use super::row::Row;
use ninepin_fixed::{Fx, Vec3, Wide, fx};
use serde::{Deserialize, Serialize};

const MARGIN: i32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Yielding {
    /// u, A and B.
    pub speed: Fx,
    pub answered: Fx,
    pub asked: Fx,
}

/// Softens a wheel's rows at a place on a floor. `weight` is the vehicle's mass times its count of wheels, since they may all be there.
#[cold]
pub(super) fn soften(
    rows: &mut [Row; 3],
    last: Option<[Yielding; 3]>,
    (floor, at): (&Floor, Vec3),
    weight: Wide,
) -> [Yielding; 3] {
    let traits = &floor.proxy.traits;
    let inverse = traits.inertia.inverse.turned(&floor.proxy.frame.basis, traits.locks).to_matrix();
    let ratio = weight.div_up_to(traits.kilograms, fx!(10000));
    std::array::from_fn(|k| {
        let row = &mut rows[k];
        let speed = floor.velocity_at(at).dot(row.direction);
        let Some(last) = last.map(|it| it[k]) else {
            return Yielding { speed, ..Yielding::default() };
        };
        let arm = (at - floor.centre).cross(row.direction);
        let free = (ratio * (Fx::ONE + arm.dot(inverse * arm)).min(fx!(100))).min(fx!(10000));
        let answered = last.answered / 2 + (speed - last.speed).abs();
        row.soften(Wide::from(answered * MARGIN).div_up_to(last.asked.max(Fx::ULP), free));
        Yielding { speed, answered, asked: last.asked / 2 }
    })
}
