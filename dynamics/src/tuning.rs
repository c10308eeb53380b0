//! The constants that shape the simulation. Changing one changes every hash.

use ninepin_fixed::{Fx, fx};

/// Solver steps in 1/60 s. An island may take half as many, or 2, 4 or 8 times. More multiplies the frequencies below too.
pub const SUBSTEPS: i32 = 4;

/// How stiff a contact between two dynamic bodies is: an eighth of the substep rate, in Hz.
pub const CONTACT_FREQUENCY: Fx = fx!(30);
/// Against a body that does not yield, a contact can be twice as stiff.
pub const FIRM_CONTACT_FREQUENCY: Fx = fx!(60);
/// The same for a body with joints, with its damping ratio. A contact learns only slowly of a heavy mechanism behind a light
/// part, and that rings ever louder unless (2πf h)² is under 2, for a substep of length h.
pub const JOINTED_CONTACT: (Fx, Fx) = (fx!(40), fx!(5));
/// An island of n contacts takes up to this over n^1.5 substeps for its worst one: 256 for 200 contacts, and 8 for 2,048.
pub const SUBSTEPS_TO_SPARE: u64 = 750_000;
/// It takes up to this over n slices, and never more than the next.
pub const SLICES_TO_SPARE: u32 = 1024;
pub const MOST_SLICES: i32 = 256;
/// Contacts are far overdamped, so that overlap is undone with no bounce.
pub const CONTACT_DAMPING_RATIO: Fx = fx!(10);
/// Overlap is undone no faster than this, in m/s.
pub const PUSH_OUT_SPEED: Fx = fx!(3);

/// A joint that closes a loop is a spring of this many Hz on the mass of its whole island.
pub const LOOP_FREQUENCY: Fx = fx!(120);
pub const LOOP_DAMPING_RATIO: Fx = fx!(5);
/// One in an outer layer of a net is a spring of this many Hz on its own two bodies, at the usual pace. A net rings ever louder unless
/// (2πf h)² is under [`NET_ROUNDS`], for a substep of length h.
pub const NET_FREQUENCY: Fx = fx!(60);
/// At the usual pace, and at each doubling of it. They rise with the pace, so a net that takes more substeps closes no faster, and is
/// not flung up. The first doubling often comes at the height of a snap, so it closes half as fast. The others may not, since a net
/// that spins in rad/s about as fast as it closes in 1/s works itself open.
pub const NET_DAMPING_RATIOS: [Fx; 4] = [fx!(15), fx!(60), fx!(60), fx!(120)];
/// How many times the layers of a net take turns in each pass.
pub const NET_ROUNDS: usize = 3;
/// A net takes as many substeps as keep each joint open by under this share of its span: at less than the usual pace, and at
/// any other.
pub const NET_OPENINGS: [Fx; 2] = [fx!(0.001), fx!(0.02)];
/// The same at every pace for a frame, whose bending adds up its joints' openings. Steel under a light load gives as much.
pub const FRAME_OPENING: Fx = fx!(0.00025);
/// A joint that has come apart is pulled together no faster than this, in m/s or rad/s.
pub const JOINT_PULL_SPEED: Fx = fx!(10);
/// The same for a swing that is outside its cone: at least the first, and the second for each radian of the cone's narrowest opening.
/// One that runs fast round the rim keeps leaving its flat wall. But a narrow cone's wall turns as the swing comes back, so some of that
/// speed may be left over.
pub const CONE_PULL: (Fx, Fx) = (fx!(2), fx!(60));
/// Among many loops, a joint that would close faster than this does so only at the rate of a net's springs.
pub const MESH_PULL_SPEED: Fx = fx!(0.02);
/// The fastest for a joint that closes a loop. If that cannot close, it pulls with 1,000 times its island's weight.
pub const LOOP_PULL_SPEED: Fx = fx!(1);
/// The most that a motor or a spring could change its whole island's speed in a substep, in m/s: 600 times its weight.
pub const MOST_MOTOR_IMPULSE: Fx = fx!(25);
/// A motor stalls once a contact is as deep as it would be under its whole island at this many m/s²: against a body that
/// yields, and against one that does not.
pub const STALL_ACCELERATION: [Fx; 2] = [fx!(100), fx!(60)];
/// A body is stiffened once h² F r / I times this is over 1.
pub const ROCKING_MARGIN: Fx = fx!(1.5);
/// An island takes more substeps until no body with a joint turns more than this in one, in radians.
pub const FASTEST_TURN: Fx = fx!(0.3);
/// The same for a ball about its anchor, and for a body that has to be stiffened.
pub const FASTEST_WHEEL_TURN: Fx = fx!(0.9);
pub const FASTEST_ROCKING_TURN: Fx = fx!(0.02);
/// A lone body on a joint, or a net, may take fewer substeps than usual while its bodies and springs turn less than this in
/// one of those, and each joint's bodies part by less than so many metres.
pub const FASTEST_CALM_TURN: Fx = fx!(0.2);
pub const FASTEST_CALM_TRAVEL: Fx = fx!(2);
/// A mechanism keeps its energy while it is this share of the way to being stiffened.
pub const LOSSLESS_ROCKING: Fx = fx!(0.125);

/// Surfaces that slip faster than this, in m/s, have sliding friction, and slower ones grip.
pub const SLIDING_SPEED: Fx = fx!(0.02);

/// Contacts are made across a gap of half a body's reach, but within these bounds. The least is
/// more than a body falls from rest in a tick.
pub const CONTACT_MARGIN: (Fx, Fx) = (fx!(0.005), fx!(0.02));
/// The narrow phase lets a pair overlap by its margin over this, which is 0.125 to 0.5 mm. A lip half as high again makes no contact.
pub const LIP_DIVISOR: i32 = 40;
/// The most that a body's spin adds to its margin.
pub const MAX_SPIN_MARGIN: Fx = fx!(4);
/// A manifold is reused until the pair has moved by a body's reach over this, or by a quarter of
/// the margin. Its gaps are kept right to first order, so they err by reach / 32,768 at most.
pub const REUSE_DIVISOR: i32 = 128;
/// Bodies this close touch, and wake each other.
pub const TOUCH_GAP: Fx = fx!(0.0005);
/// Bodies this close fall asleep together. It is wider than [`TOUCH_GAP`], so that a body does not
/// fall asleep beside one that will wake it at once.
pub const GROUP_GAP: Fx = fx!(0.0015);

/// A body is still while its centre and its rim each move slower than this, in m/s, and gain under so many m/s².
pub const STILL_SPEED: Fx = fx!(0.05);
pub const STILL_ACCELERATION: Fx = fx!(0.003);
/// It may gain more, as jitter, while its mean speed over about a quarter of a second is under this.
pub const STILL_CREEP: Fx = fx!(0.001);
/// Touching bodies sleep once all have been still for this many sixtieths of a second.
pub const STILL_TICKS: u8 = 30;

/// How much larger than a body its box in the broad phase is. This one changes no result.
pub const BROAD_MARGIN: Fx = fx!(0.05);
/// How many more ticks of travel it holds. Nor does this.
pub const BROAD_TICKS: i32 = 4;
/// How many times its reach a body on a joint may range, for that box to hold all of its path. Nor does this.
pub const BROAD_PATH: i32 = 5;
