//! The keys of vehicles and of cars.

use crate::file::kinds::*;
use crate::scene::{ActionSpec, Colour, PartSpec, WorldSpec};
use crate::{keys, words};
use ninepin_dynamics::limits;
use ninepin_fixed::{Fx, Quat, Vec3, fx};

keys! {
    /// The vehicles' key in a world.
    pub trait VehicleKeys for WorldSpec, read by OfWorld {
        /// Kinds of car.
        vehicle[name]: VehicleSpec,
    }
}

keys! {
    /// The key that makes a part a car.
    pub trait CarKeys for PartSpec, read by OfPart {
        /// Makes it a car. It is a vehicle's name, or a table with that and with how its controls begin.
        car: Or<Name, CarSpec>,
    }
}

keys! {
    /// The effect of an action on a car.
    pub trait CarEffects for ActionSpec, read by OfAction {
        /// If true, the car that the being drives is set on its wheels, if it is stranded.
        right_car: OneOrMore<Flag>,
    }
}

keys! {
    /// A car.
    pub struct CarSpec {
        /// The vehicle that it is.
        vehicle: Name,
        /// Its one pedal, in place of `throttle`.
        pedal: Plain[-1, 1],
        /// Its throttle.
        throttle: Plain[-1, 1] = Fx::ZERO,
        /// Its steering. Positive turns left.
        steer: Plain[-1, 1] = Fx::ZERO,
        /// Its brake.
        brake: Plain[0, 1] = Fx::ZERO,
        /// Its handbrake.
        handbrake: Plain[0, 1] = Fx::ZERO,
        /// Its gear: -1 for reverse, 0 for neutral, or a forward one. It is 1 by default.
        gear: Plain,
    }
}

words! {
    /// A kind of vehicle.
    pub enum VehicleKind as "kind of vehicle" { Car = "car", Motorcycle = "motorcycle", Tracked = "tracked" }
}

words! {
    /// What a vehicle does when its driver leaves it.
    pub enum WhenEmpty as "thing for an empty vehicle to do" { Park = "park", Coast = "coast", Keep = "keep" }
}

keys! {
    /// A kind of car.
    pub struct VehicleSpec {
        /// A vehicle whose keys lie under these. An `engine` that has a `kind` takes nothing from the original's.
        copy: Name,
        /// How it stands and steers.
        kind: VehicleKind = VehicleKind::Car,
        /// Its bodywork.
        body: ChassisSpec,
        /// Up to 32 axles. What one leaves out is as on the one before it. A vehicle with one axle is a trailer, to hitch
        /// with a joint.
        axles: List<AxleSpec>,
        /// What turns and brakes its wheels.
        engine: EngineSpec,
        /// Its steering.
        steering: SteeringSpec,
        /// How its one pedal works.
        pedal: PedalSpec,
        /// How it strikes beings, creatures and whatever is `hittable`. With `false` it strikes nothing.
        hit: OrFalse<HitSpec>,
        /// When its driver leaves, it brakes, rolls on, or keeps its controls for game logic to set.
        when_empty: WhenEmpty = WhenEmpty::Park,
        /// The points that pelvises go to, the driver's first. By default there is one, at the point `seat` or in the middle.
        seats: List<Name>,
        /// Its named points, and how it is drawn.
        look: CarLookSpec,
    }
}

keys! {
    /// A vehicle's bodywork.
    pub struct ChassisSpec {
        /// The length of its box, which lies about the chassis's origin.
        length: Length[0.01, 100],
        /// The width of that box.
        width: Length[0.01, 100],
        /// The height of that box.
        height: Length[0.01, 100],
        /// Its mass without the wheels.
        mass: Mass[0.01, 1000000],
        /// Its centre of mass.
        centre: Vector<Length>[-50, 50] = Vec3::ZERO,
        /// How its bodywork grips.
        friction: Plain[limits::FRICTION] = fx!(0.4),
        /// Its frontal area times its coefficient of drag, in m². A saloon's is about 0.7.
        air_drag: Plain[0, 1000] = Fx::ZERO,
        /// An area times a coefficient of downward lift, in m². A racing car's is about 3, and a negative one lifts.
        downforce: Plain[-1000, 1000] = Fx::ZERO,
        /// How far forward the downforce acts. By default that is at the centre of mass.
        downforce_at: Length[-50, 50],
        /// A hull that stands on the box.
        cabin: OrFalse<CabinSpec>,
    }
}

keys! {
    /// A cabin.
    pub struct CabinSpec {
        /// Its height.
        height: Length[0.01, 100],
        /// How far forward its middle is.
        at: Length[-50, 50] = Fx::ZERO,
        /// Its length at its foot, which is half of the body's by default.
        length: Length[0.01, 100],
        /// Its width there, which is the body's by default.
        width: Length[0.01, 100],
        /// Its length at its roof, which is as at its foot by default.
        top: Length[0.01, 100],
        /// Its width there, which is as at its foot by default.
        top_width: Length[0.01, 100],
    }
}

keys! {
    /// An axle, with a wheel at each end. A motorcycle's has one wheel.
    pub struct AxleSpec {
        /// How far forward it is.
        at: Length[-50, 50],
        /// How far apart its wheels are. A motorcycle has none.
        track: Length[0.01, 100],
        /// How high its springs are fixed.
        mount: Length[-50, 50] = Fx::ZERO,
        /// Each of its wheels.
        wheel: WheelSpec,
        /// Each of its springs.
        spring: CoilSpec,
        /// Each of its dampers.
        damper: DamperSpec,
        /// What adds to the spring over the last of its travel.
        bump_stop: BumpStopSpec,
        /// The force on each wheel, for each metre that it is higher than the other.
        anti_roll: Stiffness = 0,
        /// Whether the engine turns it.
        driven: Flag = false,
        /// Whether it steers.
        steered: Flag = false,
        /// What acts between its two wheels. It is `open`, `limited_slip` or `locked`, or a table. By default it is open.
        differential: Or<DifferentialKind, DifferentialSpec>,
        /// Its wheels' share of the engine's `brake_torque`.
        brake_share: Plain[0, 10] = Fx::ONE,
        /// Whether the handbrake holds it. By default that holds each axle behind the centre of mass.
        handbrake: Flag,
    }
}

words! {
    /// A kind of differential.
    pub enum DifferentialKind as "kind of differential" { Open = "open", LimitedSlip = "limited_slip", Locked = "locked" }
}

keys! {
    /// A differential.
    pub struct DifferentialSpec {
        /// Its kind.
        kind: DifferentialKind = DifferentialKind::LimitedSlip,
        /// The share of their drive by which the torques of its two sides may differ, if it has limited slip.
        lock: Plain[0, 1] = fx!(0.5),
        /// How much more they may differ by. By default that is a fifth of a wheel's weight times its radius.
        preload: Torque,
    }
}

keys! {
    /// A wheel.
    pub struct WheelSpec {
        /// Its radius.
        radius: Length[0.01, 10],
        /// Its mass.
        mass: Mass[0.01, 1000000],
        /// Its width. By default it is three quarters of the radius.
        width: Length[0.01, 100],
        /// Its tyre's friction on the `standard` material.
        friction: Plain[0, 7] = Fx::ONE,
        /// Its tyre's rolling resistance.
        rolling_resistance: Plain[limits::ROLLING_RESISTANCE] = fx!(0.01),
        /// Its friction across the wheel, over that along it. By default that is 1 ahead of the centre of mass, and 1.2 behind.
        side_grip: Plain[0.1, 10],
        /// The share of its friction that it keeps in a full skid. A road tyre keeps about 0.8.
        slide_grip: Plain[0.1, 1] = Fx::ONE,
        /// The slip ratio at which it pulls or brakes hardest.
        peak_slip: Plain[0.01, 1] = super::bodies::PEAK_SLIP,
        /// The slip angle at which it corners hardest. By default that is 0.12 ahead of the centre of mass, and 0.08 behind.
        peak_angle: Angle[0.01, 1],
        /// The share of its friction that it loses when its load is doubled.
        load_sensitivity: Plain[0, 0.5] = super::bodies::LOAD_SENSITIVITY,
    }
}

keys! {
    /// A wheel's spring.
    pub struct CoilSpec {
        /// Its stiffness.
        stiffness: Stiffness,
        /// The distance from the mount to the hub when it is let right out.
        length: Length[0.01, 100],
        /// How far in it can go. By default that is its length.
        travel: Distance,
        /// How far in it is at rest, which is a third of its travel by default. It is preloaded to that under the world's
        /// gravity.
        sag: Distance,
    }
}

keys! {
    /// A wheel's damper.
    pub struct DamperSpec {
        /// Its damping as it goes in. By default that is the spring's stiffness times 1/16 s.
        bump: Damping,
        /// Its damping as it comes out. By default that is the same.
        rebound: Damping,
    }
}

keys! {
    /// A wheel's bump stop.
    pub struct BumpStopSpec {
        /// How much of the travel it acts over.
        length: Distance = Fx::ZERO,
        /// Its stiffness, which is twice the spring's by default.
        stiffness: Stiffness,
    }
}

keys! {
    /// A vehicle's steering.
    pub struct SteeringSpec {
        /// The angle at full lock of a wheel midway across. All wheels roll about one centre, so the inner one turns further.
        angle: Angle[0, 1.2] = fx!(0.5),
        /// The frequency of the spring that turns each wheel. By default it is 8, and 2 for a motorcycle.
        hertz: Rate[0.1, 1000],
        /// That spring's damping ratio.
        damping_ratio: Plain[limits::DAMPING_RATIO] = Fx::ONE,
        /// The most torque that it gives. By default there is no limit.
        max_torque: Torque,
        /// A speed at which the lock is halved. It makes a keyboard drivable.
        halved_at: Speed[0.1, 200],
        /// How far a car's driver steers into a slide unasked, which a keyboard cannot do in time. With 0 it spins as its tyres say.
        countersteer: Plain[0, 1] = Fx::ONE,
        /// How far a motorcycle leans at full lock. By default that is 45°, or less if its body would scrape.
        max_lean: Angle[0.05, 1.05],
        /// How fast a tracked vehicle turns at full lock. By default that is 1.
        turn_speed: Spin[0.01, 20],
    }
}

words! {
    /// A kind of engine. `gasoline` is another word for `petrol`.
    pub enum EngineKind as "kind of engine" { Direct = "direct", Electric = "electric", Petrol = "petrol", Gasoline = "gasoline" }
}

keys! {
    /// A vehicle's engine and its brakes.
    pub struct EngineSpec {
        /// Its kind. A direct drive with no `spin_speed` and no `spin_torque` has only brakes.
        kind: EngineKind = EngineKind::Direct,
        /// The most that each wheel is braked with.
        brake_torque: Torque = 0,
        /// The drag with the throttle shut. It is at the engine, or for a direct drive at each driven wheel.
        coast_torque: Torque = 0,
        /// The most that the handbrake holds a wheel with. By default that is twice what locks it.
        handbrake_torque: Torque,
        /// Whether the brakes let go before a wheel locks. By default only a motorcycle's do.
        anti_lock: Flag,
        /// Whether the engine holds back before a wheel spins. By default only a motorcycle's does.
        traction_control: Flag,
        /// What acts between the driven axles, as an axle's own does between its wheels.
        differential: Or<DifferentialKind, DifferentialSpec>,
        /// Each driven wheel is turned toward the throttle times this.
        #[only(direct)]
        spin_speed: Spin[limits::SPIN],
        /// The torque that it is turned with.
        #[only(direct)]
        spin_torque: Torque,
        /// The motor's torque.
        #[only(electric)]
        torque: Torque,
        /// The most power that it gives. By default there is no limit.
        #[only(electric)]
        power: Power,
        /// Turns of the motor for each turn of a wheel.
        #[only(electric)]
        ratio: Plain[0.01, 1000] = Fx::ONE,
        /// The fastest that it turns. For a petrol engine it is the curve's end by default.
        #[only(electric, petrol)]
        max_rpm: Plain[0, 100000],
        /// The share of its torque that reaches the wheels.
        #[only(electric, petrol)]
        efficiency: Plain[0.01, 1] = fx!(0.9),
        /// Its torque, as a list of `[rpm, N·m]`.
        #[only(petrol)]
        curve: List<Pair<Quantity>>,
        /// The slowest that it turns. By default that is the curve's start.
        #[only(petrol)]
        idle_rpm: Plain[0, 100000],
        /// The ratios of 1 to 32 forward gears.
        #[only(petrol)]
        gears: List<Plain>[0.01, 1000],
        /// The ratio of reverse, which is first gear's by default.
        #[only(petrol)]
        reverse: Plain[0.01, 1000],
        /// Multiplies each ratio.
        #[only(petrol)]
        final_drive: Plain[0.01, 1000] = Fx::ONE,
        /// How long a shift takes.
        #[only(petrol)]
        shift_time: Ticks = fx!(0.2),
        /// Whether it shifts by itself.
        #[only(petrol)]
        automatic: Flag = false,
        /// The rpm at which it then shifts up, which is 0.9 of `max_rpm` by default.
        #[only(petrol)]
        shift_up: Plain[0, 100000],
        /// The rpm at which it shifts down, which is half of `shift_up` by default.
        #[only(petrol)]
        shift_down: Plain[0, 100000],
    }
}

keys! {
    /// How a car's one pedal works.
    pub struct PedalSpec {
        /// Under this speed, the pedal changes between drive and reverse.
        stop: Speed[0.01, 100] = fx!(0.5),
    }
}

keys! {
    /// How a car strikes things.
    pub struct HitSpec {
        /// The least speed at which it strikes.
        speed: Speed[0.01, 200] = fx!(3),
        /// The hundredths of a being's health that it takes, for each m/s.
        damage: Plain[0, 1000000] = fx!(5),
        /// Whether the being goes limp.
        knock_down: Flag = true,
    }
}

keys! {
    /// A vehicle's points, and how it is drawn.
    pub struct CarLookSpec {
        /// A glTF, GLB or OBJ file to draw it from, in place of its own shapes.
        model: Or<Name, CarModelSpec>,
        /// Named places on the chassis.
        points[name]: Or<Point, CarPointSpec>,
        /// How far the steering wheel turns at full lock.
        lock: Angle[0, 100] = fx!(1.6),
        /// Colours for `body`, `cabin`, `trim`, `glass`, `light`, `tail`, `reverse`, `amber`, `tyre`, `rim`, `chrome`, `seat`, `hook`,
        /// `spring`, `damper` and `arm`. A part's `colour` stands for the first.
        paint[name]: Colour,
        /// How many sides a tyre has.
        segments: Count[0, 32] = 24,
        /// How many spokes a wheel has.
        spokes: Count[0, 32] = 5,
        /// Its rim, as a share of its radius.
        rim: Plain[0.1, 1] = fx!(0.6),
        /// How many coils a spring has.
        coils: Count[0, 32] = 6,
        /// Their radius.
        coil_radius: Length[0, 10] = fx!(0.05),
        /// Their thickness.
        wire: Length[0, 10] = fx!(0.012),
        /// Half the thickness of an axle's arm.
        arm: Length[0, 10] = fx!(0.025),
    }
}

keys! {
    /// A vehicle's model, and how that lies on its chassis.
    pub struct CarModelSpec {
        /// Its file.
        file: Name,
        /// What its lengths are multiplied by.
        scale: Plain[0.000001, 1000000] = Fx::ONE,
        /// Where its origin is.
        at: Vector<Length>[-100, 100] = Vec3::ZERO,
        /// How it is turned, so that its front is toward +x.
        rotation: Rotation = Quat::IDENTITY,
    }
}

words! {
    /// What a point is fixed to: the chassis, or the steering wheel.
    pub enum CarPiece as "part of a car" { Chassis = "chassis", Steer = "steer" }
}

keys! {
    /// A named place on a vehicle.
    pub struct CarPointSpec {
        /// Where it is.
        at: Point,
        /// How what is put there lies.
        turn: Rotation = Quat::IDENTITY,
        /// With `steer`, it is on the steering wheel.
        part: CarPiece = CarPiece::Chassis,
    }
}
