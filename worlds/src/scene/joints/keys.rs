//! The keys of a joint and of a pair.

use crate::file::kinds::*;
use crate::scene::solids::keys::Surface;
use crate::{keys, words};
use ninepin_fixed::{Fx, Vec3};

words! {
    /// A kind of joint.
    pub enum JointKind as "kind of joint" {
        Point = "point", Fixed = "fixed", Hinge = "hinge", Slider = "slider", Distance = "distance", ConeTwist = "cone_twist",
        Wheel = "wheel", SixWay = "six_way", Gear = "gear", RackAndPinion = "rack_and_pinion", Pulley = "pulley",
    }
}

words! {
    /// A word for a degree of freedom.
    pub enum Freedom as "word for a way" { Free = "free", Locked = "locked" }
}

keys! {
    /// A joint.
    pub struct JointSpec with OfWay {
        /// Its kind.
        kind: JointKind,
        /// The two parts that it joins. One alone is joined to the world.
        parts: OneOrMore<Name>,
        /// Its place in the world, which is the last part's origin by default. For a `distance` joint or a `pulley` it is
        /// the first part's anchor, and that part's origin by default.
        at: Point,
        /// The force that breaks it.
        break_force: Force,
        /// The torque that breaks it.
        break_torque: Torque,
        /// Whether its two parts collide.
        collide: Flag,
        /// If false, it waits for an action's `mend`.
        made: Flag = true,
        /// Its axis. That of a `six_way` joint is its frame's x, and +x by default.
        #[only(hinge, slider, cone_twist, wheel, six_way)]
        axis: Direction,
        /// The torque that resists each angle that has no `motor`.
        #[only(point, hinge, cone_twist, six_way)]
        friction: Torque,
        /// The second part's anchor, which is its origin by default.
        #[only(distance, pulley)]
        to: Point,
        /// Its length. By default that is as it is placed.
        #[only(distance, pulley)]
        length: Distance,
        /// Whether it may go slack. Otherwise it is a rod, unless it has a spring, a drive or a motor.
        #[only(distance)]
        rope: Flag = false,
        /// The two places that its rope runs over.
        #[only(pulley)]
        runs_over as "over": List<Point>,
        /// A gear's is 0.001 to 1,000 of either sign, and a pulley's is 0.01 to 100.
        #[only(gear, pulley)]
        ratio: Plain = Fx::ONE,
        /// The pinion's radius, from 0.1 mm to 100 m of either sign.
        #[only(rack_and_pinion)]
        radius: Length,
        /// The direction that its first swing is toward.
        #[only(cone_twist)]
        forward: Direction = Vec3::Z,
        /// One angle, or four: toward `forward`, away from it, toward `axis` × `forward`, and away from that.
        #[only(cone_twist)]
        swing: OneOrMore<Angle>,
        /// The direction of a wheel's suspension, or the y of a `six_way` joint's frame.
        #[only(wheel, six_way)]
        up: Direction = Vec3::Y,
        /// Its travel along `up`. That is a spring of 5 Hz by default.
        #[only(wheel)]
        suspension: Or<Freedom, WaySpec>,
        /// Its turning about `up`.
        #[only(wheel)]
        steering: Or<Freedom, WaySpec>,
        /// Its travel along its frame's x. Each of these six is locked by default.
        #[only(six_way)]
        x: Or<Freedom, WaySpec>,
        /// Its travel along y.
        #[only(six_way)]
        y: Or<Freedom, WaySpec>,
        /// Its travel along z.
        #[only(six_way)]
        z: Or<Freedom, WaySpec>,
        /// Its turning about x.
        #[only(six_way)]
        twist: Or<Freedom, WaySpec>,
        /// Its turning about y.
        #[only(six_way)]
        swing_y: Or<Freedom, WaySpec>,
        /// Its turning about z.
        #[only(six_way)]
        swing_z: Or<Freedom, WaySpec>,
    }
}

keys! {
    /// One of a joint's degrees of freedom.
    pub struct WaySpec with OfWay {}
}

keys! {
    /// What a degree of freedom can have. For a joint's main one, write them in the joint's own table.
    pub trait WayKeys for JointSpec | WaySpec, read by OfWay {
        /// The least and the greatest position, as lengths or as angles.
        #[only(hinge, slider, distance, cone_twist, wheel, pulley)]
        limits: Pair<Quantity>,
        /// A motor.
        #[only(hinge, slider, distance, cone_twist, wheel, pulley)]
        motor: MotorSpec,
        /// A spring, which needs a `frequency` or a `stiffness`.
        #[only(hinge, slider, distance, cone_twist, wheel, pulley)]
        spring: SpringSpec,
        /// A spring that is 5 Hz and critically damped unless it says otherwise. For `steering` it is 60 Hz with a damping
        /// ratio of 12, which is as quick and far stronger.
        #[only(point, hinge, slider, distance, cone_twist, wheel, six_way, pulley)]
        drive: SpringSpec,
    }
}

keys! {
    /// A joint's motor.
    pub struct MotorSpec {
        /// The speed or the spin that it drives at. With none it acts as friction.
        speed: Quantity,
        /// The most force or torque that it gives. By default there is no limit.
        max_force: Quantity,
    }
}

keys! {
    /// A joint's spring or drive.
    pub struct SpringSpec {
        /// How fast it would swing, whatever its load.
        #[only(tuned)]
        frequency: Rate,
        /// At 1 it is critically damped. With a `frequency` it is 0 for a spring and 1 for a drive by default.
        #[only(tuned)]
        damping_ratio: Plain,
        /// In place of `frequency`, its stiffness in N/m or N·m/rad.
        #[only(physical)]
        stiffness: Quantity,
        /// Its damping in N·s/m or N·m·s/rad.
        #[only(physical)]
        damping: Quantity,
        /// The length or the angle that it pulls toward.
        target: Quantity,
        /// The most force or torque that it gives. By default there is no limit.
        max_force: Quantity,
        /// For the drive of a `point`, `cone_twist` or `six_way` joint, a rotation in the joint's frame that all three angles
        /// are driven to.
        rotation: Rotation,
    }
}

keys! {
    /// How two parts meet.
    pub struct PairSpec {
        /// The two parts.
        parts: OneOrMore<Name>,
        /// If false, they pass through each other.
        collide: Flag = true,
        /// A material in place of the mix of their own.
        material: Surface,
    }
}
