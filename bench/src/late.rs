//! What a frame costs when an input comes late on every one.

use crate::engines::rapier::Rapier;
use crate::rollback::{SETTLING_TICKS, frames, race, time};
use crate::scenes::{self, Form, Kind, PILES_APART, Scene};
use ninepin_fixed::{Fx, Options, Player, Pose, Random, Reuse, Simulation, TickInputs, Vec3, fx};
use ninepin_worlds::{Axis, Match, MatchState, PlayerInput, Stock};
use std::hint::black_box;

const PLAYERS: usize = 8;
const TICKS_LATE: usize = 8;
/// Each is five frames.
const TURNS: usize = 60;

/// Players who walk on, and of whom one turns another way on every tick.
struct Walkers {
    game: Match,
    inputs: TickInputs<PlayerInput>,
    random: Random,
    /// Whether each of those inputs also nudges the first crate.
    nudges: bool,
}

pub fn world_file(scene: &Scene) -> String {
    let parts = scene.bodies.iter().enumerate().map(|(k, body)| {
        let Form::Box(size) = scene.forms[body.form] else { unreachable!("piles are of boxes") };
        let prop = ", body = { mass = 20, can_sleep = false, layer = 'props' }";
        let rest = if body.kind == Kind::Awake { prop } else { "" };
        format!(
            "part.box{k} = {{ at = {:?}, solid = {{ shape = 'box', size = {size:?} }}{rest} }}\n",
            body.at
        )
    });
    String::from_iter(parts)
        + "layers.props.meets = ['solids', 'props', 'beings']\n"
        + "action.nudge.push = { part = 'box1', force = [0, 20, 0], for = 0.02 }"
}

impl Walkers {
    fn new(scene: &Scene, nudges: bool, reuse: bool) -> Walkers {
        let mut game: Match = Match::load(world_file(scene)).expect("this program wrote it");
        let (mut options, mut inputs) = (Options::default(), TickInputs::default());
        options.reuse = reuse;
        game.set_options(options);
        let (players, mut walking) = ((0..PLAYERS).filter_map(Player::new), PlayerInput::default());
        walking.controls.walk = Axis::new(Fx::ONE);
        players.clone().for_each(|player| inputs.set(player, walking.clone()));
        game.step(&inputs);
        // Each starts in an aisle, facing a pile.
        for (k, player) in players.enumerate() {
            let pile = scene.bodies[1 + k * (scene.bodies.len() - 1) / PLAYERS / 10 * 10].at;
            let at = Vec3::try_from([pile[0] + 0.75, 0.0, pile[2] - PILES_APART * 0.75]);
            game.scene_mut()
                .set_pose(player, Pose::at(at.expect("it is near")))
                .expect("it joined");
        }
        let mut walkers = Walkers { game, inputs, random: Random::new(1), nudges };
        for _ in 0..SETTLING_TICKS {
            walkers.step();
        }
        walkers
    }

    /// Steps on the true inputs, and gives that step's milliseconds.
    fn step(&mut self) -> f64 {
        self.inputs = self.inputs.next();
        let player = Player::new(self.game.tick() as usize % PLAYERS).expect("it is a seat");
        let mut input = self.inputs.get(player).cloned().unwrap_or_default();
        let last = input.controls.turn;
        while input.controls.turn == last {
            input.controls.turn = Axis::new(self.random.between(fx!(-1), fx!(1)));
        }
        input.controls.action =
            self.game.scene().action("nudge").filter(|_| self.nudges).map(|it| it.id());
        self.inputs.set(player, input);
        time(|| self.game.step(&self.inputs))
    }
}

/// What a client does: each frame restores, takes the 8 steps again and one more with a save after each, and hashes
/// the tick that is now confirmed.
struct Client {
    walkers: Walkers,
    /// From the confirmed tick on.
    saved: Vec<MatchState<Stock>>,
    reuse: Reuse,
}

impl Client {
    fn new(walkers: Walkers) -> Client {
        let mut client =
            Client { saved: vec![walkers.game.save()], walkers, reuse: Reuse::default() };
        (0..5).for_each(|_| _ = client.frame());
        Client { reuse: Reuse::default(), ..client }
    }

    fn frame(&mut self) -> f64 {
        let Client { walkers, saved, reuse } = self;
        time(|| {
            walkers.game.restore(&saved[0]);
            saved.clear();
            walkers.step();
            saved.push(walkers.game.save());
            black_box(Match::hash_of(&saved[0]));
            let guess = walkers.inputs.next();
            for _ in 0..TICKS_LATE {
                *reuse += walkers.game.reuse();
                walkers.game.step(&guess);
                saved.push(walkers.game.save());
            }
        })
    }
}

/// Milliseconds for a frame, and for something else; and the share of the steps taken again that was reused.
fn frame_beside(walkers: Walkers, other: impl FnMut() -> f64) -> ([f64; 2], f64) {
    let mut client = Client::new(walkers);
    let times = race(|| client.frame(), other, TURNS);
    let crates = client.walkers.game.scene().awake_parts();
    let shoved = crates.filter(|it| (it.pose().at - it.home().at).length() > fx!(0.25)).count();
    eprintln!("The players have moved {shoved} crates.");
    (times, client.reuse.share().to_f64())
}

fn among_piles(count: u32, reuse: bool) -> Walkers {
    Walkers::new(&scenes::piles(4, count), false, reuse)
}

/// Among 100 piles of 10, beside a plain step of the same ticks.
pub fn beside_a_step() -> ([f64; 2], f64) {
    let mut plain = among_piles(100, false);
    frame_beside(among_piles(100, true), || plain.step())
}

/// The same, beside Rapier's frame on those props, with no players.
pub fn beside_rapier() -> ([f64; 2], f64) {
    frame_beside(
        among_piles(100, true),
        frames(Rapier::new(&scenes::piles(4, 100)).0, TICKS_LATE + 1),
    )
}

/// With one pile of 990 that every late input nudges, beside a full rollback.
pub fn in_one_island() -> ([f64; 2], f64) {
    let [reusing, in_full] =
        [true, false].map(|reuse| Walkers::new(&scenes::piles(44, 1), true, reuse));
    let mut in_full = Client::new(in_full);
    frame_beside(reusing, || in_full.frame())
}

/// The most props, in piles of 10 and to within 3%, whose median frame takes at most this long.
pub fn props_within(milliseconds: f64, reuse: bool) -> u32 {
    let fits = |piles: u32| {
        let mut client = Client::new(among_piles(piles, reuse));
        crate::median(&mut [(); 120].map(|()| client.frame())) <= milliseconds
    };
    let (mut least, mut most) = (0, 16);
    while fits(most) {
        (least, most) = (most, most * 2);
    }
    while most - least > (least / 32).max(1) {
        let middle = least.midpoint(most);
        *(if fits(middle) { &mut least } else { &mut most }) = middle;
    }
    least * 10
}
