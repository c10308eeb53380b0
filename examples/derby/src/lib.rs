//! Derby: car football with infantry. Cars push the ball, rifles nudge it and knock rivals down, and grenades dig craters.

mod bot;
mod weapons;

use ninepin::prelude::*;
use ninepin::specs::*;
use serde::{Deserialize, Serialize};
use std::collections::btree_map::{BTreeMap, Entry};

/// The game's own state. Teams, guns and timers are the scene's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Derby {
    /// Red's and blue's.
    pub goals: [u32; 2],
    /// There is none between a goal and the next kick-off.
    pub ball: Option<PartId>,
    /// Each player's own.
    pub cars: BTreeMap<Player, PartId>,
}

/// The side that a being, a car or a net is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Team {
    Red,
    Blue,
}

impl PartData for Team {
    const NAME: &'static str = "team";
    const READ: Option<ReadData<Team>> =
        Some(|value| value.choice("team", [("red", Team::Red), ("blue", Team::Blue)]));
}

impl Team {
    /// The way that it plays.
    fn forward(self) -> Vec3 {
        if self == Team::Red { Vec3::X } else { -Vec3::X }
    }
}

/// What happens after a wait.
#[derive(Clone, Debug, Serialize, Deserialize)]
enum Later {
    KickOff,
    Reload(PartId),
    Explode(PartId),
}

impl TimerData for Later {
    const NAME: &'static str = "later";
}

/// A player's controls, beside walking and driving. All are one-shots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Trigger {
    pub shoot: bool,
    pub lob: bool,
    pub hop: bool,
}

impl Input for Trigger {
    fn held(&self) -> Trigger {
        Trigger::default()
    }

    fn with_one_shots_of(&self, late: &Trigger) -> Trigger {
        *late
    }
}

/// What a game would play a sound for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum News {
    Shot { by: Player, part: Option<Named> },
    Exploded { at: Vec3 },
    Thud { at: Vec3, impulse: Fx },
    Goal { against: Team },
}

impl Game for Derby {
    type Input = Trigger;
    type Event = News;

    const ID: &'static str = "derby";
    const REVISION: u32 = 1;
    const WORLDS: &'static [ShippedWorld] =
        &[ShippedWorld::new("pitch", "Car football with infantry", include_str!("pitch.toml"))];
    const RULES: RuleList = RuleList::STANDARD
        .with_data::<Team>()
        .with_data::<weapons::Empty>()
        .with_data::<weapons::Loose>()
        .with_timers::<Later>();
    const INPUT_KEYS: &'static [&'static str] = &["shoot", "lob", "hop"];
    const KEYS: &'static [KeyBinding] = &[
        KeyBinding::pressed("F", "shoot", "shoot = true"),
        KeyBinding::pressed("G", "lob a grenade", "lob = true"),
        KeyBinding::pressed("H", "hop the car", "hop = true"),
    ];

    fn start(scene: &mut Scene, _: &Fields) -> Result<Derby, FileError> {
        let noise = Noise::new(7);
        scene.edit_land(Vec3::ZERO, fx!(22), |at| {
            let fade = Fx::ONE - (at.length() / 22).min(Fx::ONE);
            noise.sample_3d(at / 6) * Ease::SmoothStep.sample(fade) / 3
        })?;
        scene.set_timer(1, Later::KickOff)?;
        Ok(Derby::default())
    }

    fn before_physics(&mut self, mut step: Step<Derby>) -> Result<(), Error> {
        for (_, car) in self.cars.extract_if(.., |player, _| step.inputs.get(*player).is_none()) {
            step.scene.remove(car)?;
        }
        while let Some(due) = step.scene.take_due() {
            match due {
                Later::KickOff => self.ball = Some(kick_off(step.scene)?),
                Later::Reload(being) => _ = step.scene.remove_data::<weapons::Empty>(being)?,
                Later::Explode(grenade) => weapons::explode(&mut step, grenade)?,
            }
        }
        for (player, input) in step.inputs.iter() {
            if let Entry::Vacant(place) = self.cars.entry(player) {
                place.insert(welcome(step.scene, player)?);
            }
            weapons::fire(&mut step, player, input.game)?;
            if input.game.hop {
                hop(step.scene, player)?;
            }
        }
        Ok(())
    }

    fn after_physics(&mut self, step: Step<Derby>) -> Result<(), Error> {
        weapons::stick_grenades(step.scene)?;
        let Some(ball) = self.ball else { return Ok(()) };
        for contact in step.scene.part(ball)?.contacts() {
            if let Some(impulse) = contact.impulse.map(|it| it.round()).filter(|it| *it > fx!(50)) {
                step.events.push(News::Thud { at: contact.at(), impulse });
            }
        }
        let net = step
            .scene
            .parts_with::<Team>()
            .find(|(net, _)| net.occupants().any(|it| it.id() == ball));
        if let Some((_, &against)) = net {
            self.goals[usize::from(against == Team::Red)] += 1;
            self.ball = None;
            step.events.push(News::Goal { against });
            step.scene.remove(ball)?;
            step.scene.set_timer_in_seconds(fx!(1.5), Later::KickOff)?;
        }
        Ok(())
    }

    fn read_input(trigger: &mut Trigger, row: &Fields) -> Result<(), FileError> {
        let pressed = |key| row.or(key, false, Value::flag);
        *trigger = Trigger { shoot: pressed("shoot")?, lob: pressed("lob")?, hop: pressed("hop")? };
        Ok(())
    }

    fn bot(
        &self,
        scene: &Scene,
        me: Player,
        input: &mut PlayerInput<Trigger>,
        random: &mut Random,
    ) {
        *input = bot::play(self, scene, me, random).unwrap_or_default();
    }

    fn scores(&self) -> Vec<(String, i64)> {
        vec![("red".into(), self.goals[0].into()), ("blue".into(), self.goals[1].into())]
    }
}

/// A ball of any size is spawned from values, with no design.
fn ball_of(radius: Fx, mass: i32) -> PartSpec {
    let solid = SolidSpec::new().shape(ShapeKind::Sphere).radius(radius);
    PartSpec::new()
        .solid(solid)
        .body(BodySpec::new().mass(mass).material(MaterialSpec::new().bounce(fx!(0.5))).awake(true))
}

fn kick_off(scene: &mut Scene) -> Result<PartId, Error> {
    let radius = scene.random().between(fx!(0.9), fx!(1.3));
    scene.spawn(ball_of(radius, 30).colour("#ffffff"), Pose::at(vec3!(0, 5, 0)))
}

/// Puts a new player on a side, with a car that faces the other net.
fn welcome(scene: &mut Scene, player: Player) -> Result<PartId, Error> {
    let seat = player.seat() as i32;
    let (team, colour) = [(Team::Red, "#d7263d"), (Team::Blue, "#2f7de1")][seat as usize % 2];
    let at =
        team.forward() * (-8 - seat / 16 * 4) + vec3!(0, 1.2, -12) + Vec3::Z * (seat % 16 / 2 * 4);
    let facing = Quat::from_rotation_y(Vec3::X.signed_angle(team.forward(), Vec3::Y));
    let car = scene.spawn(PartSpec::new().car("buggy").colour(colour), Pose::new(at, facing))?;
    scene.set_data(car, team)?;
    scene.set_data(player, team)?;
    Ok(car)
}

/// A car leaps, wheels and all, if any of those is on the ground.
fn hop(scene: &mut Scene, player: Player) -> Result<(), Error> {
    let Some(car) = scene.being(player)?.driving().map(|car| car.part()) else { return Ok(()) };
    if car.is_grounded() {
        scene.apply_impulse(car.id(), Vec3::Y * 4000)?;
    }
    Ok(())
}
