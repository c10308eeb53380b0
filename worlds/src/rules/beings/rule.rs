//! How beings take part in a scene.

use super::acts::{bring_standers, place_being};
use super::carrying::{Grab, Hurl, grab_ahead, hold_loads, hurl};
use super::hit_zones::{cast_at_limbs, name_limb};
use super::keys::{OfAction, OfPart, OfWorld};
use super::knocks::blow_back;
use super::knocks::{Shove, shove_ahead};
use super::players::admit_players;
use super::ragdoll::part_ragdolls;
use super::settings::{Settings, usual_settings};
use super::view::Mode;
use super::walking::lift_onto_land;
use super::{Beings, Deed, forget_being, give_life, go_with_floor, move_beings, with_being};
use crate::file::{Fields, FileError, KeyInfo};
use crate::rule::{Act, Actor, Change, Inputs, Mover, Rule, Traced};
use crate::scene::{
    Appearance, Blast, Build, CharacterOf, Error, Leap, Part, PartId, Reader, Scene, Subject,
    Tally, Test, Thing, Touch, Tracking,
};
use ninepin_dynamics::limits;
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3, fx};
use std::any::Any;

impl Rule for Beings {
    type Role = Page<Settings>;
    type Effect = Deed;

    const NAME: &'static str = "beings";
    const WORLD_KEYS: &'static [KeyInfo] = OfWorld::KEYS;
    const PART_KEYS: &'static [KeyInfo] = OfPart::KEYS;
    const ACTION_KEYS: &'static [KeyInfo] = OfAction::KEYS;
    const TESTS: &'static [(&'static str, Subject)] = &[
        ("standing", Subject::Me),
        ("active", Subject::Me),
        ("visitor", Subject::Me),
        ("carrying", Subject::Me),
        ("in_air", Subject::Me),
        ("going_to_seat", Subject::Me),
        ("sitting_down", Subject::Me),
        ("seated", Subject::Me),
        ("standing_up", Subject::Me),
        ("limp", Subject::Me),
        ("getting_up", Subject::Me),
        ("swimming", Subject::Me),
        ("flying", Subject::Me),
        ("climbing", Subject::Me),
        ("crouching", Subject::Me),
        ("team", Subject::MeAndNumber),
    ];
    const EFFECT_RANK: u8 = 40;

    fn count_part(_: &Fields, _: &Fields) -> Result<Tally, FileError> {
        Ok(Tally::of(Thing::Mover, 1))
    }

    fn read_world(scene: &mut Scene, reader: &mut Reader) -> Result<(), FileError> {
        let keys = OfWorld::of(reader.file);
        scene.rule_mut::<Beings>().usual =
            Some(Page::new(Settings::read(keys.beings().table()?, scene.sea(), None)?));
        scene.keep_table(&keys.beings().require()?);
        Ok(())
    }

    fn shape_part(_: &Scene, reader: &Reader, build: &mut Build) -> Result<(), FileError> {
        let key = OfPart::of(&reader.fields).being().require()?;
        build.is_character = key.flag() != Ok(false);
        if build.is_character && reader.scale() != Fx::ONE {
            return Err(key
                .error("it cannot be scaled")
                .with_help("give it a `height`")
                .mendable());
        }
        if build.is_character { build.move_alone(&key) } else { Ok(()) }
    }

    fn read_role(scene: &Scene, reader: &mut Reader) -> Result<Option<Page<Settings>>, FileError> {
        let keys = OfPart::of(&reader.fields);
        if let Ok(is_one) = keys.being().require()?.flag() {
            return Ok(is_one.then(|| usual_settings(scene)));
        }
        let fields = keys.being().table()?.over(&OfWorld::of(reader.file).beings().table()?);
        Ok(Some(Page::new(Settings::read(fields, scene.sea(), None)?)))
    }

    fn give(scene: &mut Scene, part: PartId, role: &Page<Settings>) -> Result<(), Error> {
        scene.part(part)?.check_is_bare("being")?;
        give_life(scene, part, role.clone())
    }

    fn settle(scene: &mut Scene, part: PartId, _: &Page<Settings>) -> Result<(), Error> {
        with_being(scene, part, go_with_floor)
    }

    fn read_effects(_: &Scene, reader: &mut Reader) -> Result<Vec<Deed>, FileError> {
        let (keys, mut deeds) = (OfAction::of(&reader.fields), Vec::new());
        for it in keys.hurl().or(Vec::new())? {
            deeds.push(Deed::Hurl(Hurl { speed: it.speed().get()?, lift: it.lift().get()? }));
        }
        for it in keys.grab().or(Vec::new())? {
            deeds.push(Deed::Grab(Grab {
                reach: it.reach().get()?,
                max_mass: it.max_mass().get()?,
            }));
        }
        for it in keys.shove().or(Vec::new())? {
            deeds.push(Deed::Shove(Shove {
                reach: it.reach().get()?,
                speed: it.speed().get()?,
                lift: it.lift().get()?,
            }));
        }
        for it in keys.limp().or(Vec::new())? {
            deeds.push(Deed::Limp(it.impulse().get()?.div_up_to(Fx::ONE, fx!(1000000000))));
        }
        for it in keys.dash().or(Vec::new())? {
            deeds.push(Deed::Dash(it.velocity().get()?));
        }
        Ok(deeds)
    }

    fn take_inputs(scene: &mut Scene, inputs: &Inputs) {
        admit_players(scene, inputs);
        // These fail only for a player whose being game logic has removed.
        inputs.players.iter().for_each(|&(player, controls, _)| _ = scene.drive(player, controls));
    }

    fn take_effect(scene: &mut Scene, effect: &Deed, by: &Actor) -> Result<(), Error> {
        match effect {
            Deed::Hurl(it) => hurl(scene, by.part, it),
            Deed::Grab(it) => grab_ahead(scene, by.part, it),
            Deed::Shove(it) => shove_ahead(scene, by.part, it),
            Deed::Limp(impulse) => {
                scene.go_limp(by.part, scene.part(by.part)?.pose().rotation * *impulse)
            }
            Deed::Dash(own) => with_being(scene, by.part, |scene, being| {
                let character = being.character;
                let velocity = character.floor_velocity() + character.pose().rotation * *own;
                being.set_velocity(scene, velocity.clamp_length(fx!(199)))
            }),
        }
    }

    fn before_physics(scene: &mut Scene) {
        hold_loads(scene);
    }

    fn edits_contacts(scene: &Scene) -> bool {
        scene.beings().filter(|it| it.mode() == Mode::Limp).nth(1).is_some()
    }

    fn touch(&self, touch: Touch) {
        part_ragdolls(touch);
    }

    fn follow(scene: &mut Scene) {
        move_beings(scene);
    }

    fn notice(scene: &mut Scene, part: PartId, change: Change) {
        match change {
            Change::Removing => forget_being(scene, part),
            Change::Jumping | Change::Placed if scene.body_of(part).is_ok() => {
                bring_standers(scene, part, change)
            }
            _ => {}
        }
    }

    fn intercept(scene: &mut Scene, part: PartId, act: Act) -> Option<Result<(), Error>> {
        let being = scene.being(part).ok()?;
        let home = being.part().home();
        Some(match act {
            Act::Place(pose) => {
                place_being(scene, part, Leap::new(being.base(), scene.upright(pose)))
            }
            Act::Reset => scene.recover(part).and_then(|()| {
                place_being(
                    scene,
                    part,
                    Leap { stops: true, ..Leap::new(scene.part(part)?.pose(), home) },
                )
            }),
            Act::SetVelocity(velocity) => with_being(scene, part, |scene, being| {
                being.set_velocity(scene, limits::SPEED.check_length(velocity)?)
            }),
        })
    }

    fn mover(part: &Part) -> Option<Mover> {
        let being = part.being()?;
        let velocity = being.velocity();
        Some(Mover::Character {
            velocity,
            is_asleep: velocity == Vec3::ZERO && being.mode() != Mode::Limp,
        })
    }

    fn answer(scene: &Scene, question: &mut dyn Any) {
        if let Some(CharacterOf(part, character)) = question.downcast_mut() {
            let being = scene.being(*part).ok().filter(|it| it.mode() != Mode::Limp);
            *character = being.map(|it| *it.character());
        } else if let Some(question) = question.downcast_mut() {
            cast_at_limbs(scene, question);
        } else if let Some(question) = question.downcast_mut() {
            name_limb(scene, question);
        }
        let Some(appearance) = question.downcast_mut::<Appearance>() else { return };
        let Ok(being) = scene.being(appearance.part) else { return };
        // A being is drawn as a whole capsule, down to its feet.
        let (radius, height) = (being.character().def().radius, being.character().height());
        let capsule = (
            Pose::at(Vec3::Y * height / 2),
            ninepin_fixed::track::Form::Capsule { radius, height },
        );
        appearance.figure = (being.mode() != Mode::Limp).then_some(capsule);
        appearance.mode = being.mode().name();
    }

    fn react(scene: &mut Scene, message: &mut dyn Any) {
        if let Some(Blast(explosion, struck)) = message.downcast_mut() {
            struck.extend(blow_back(scene, explosion));
        } else if let Some(edit) = message.downcast_ref() {
            lift_onto_land(scene, edit);
        }
    }

    fn holds(_: &Scene, test: &Test, me: Option<Part>) -> bool {
        me.and_then(|me| me.being()).is_some_and(|me| match &*test.word {
            "active" => me.is_active(),
            "visitor" => me.player().is_some(),
            "crouching" => me.is_crouching(),
            "carrying" => me.carrying().is_some(),
            "team" => me.profile().is_some_and(|it| u32::from(it.team()) == test.number),
            word => me.mode().name() == word,
        })
    }

    fn trace_part(part: &Part) -> Option<(&'static str, Traced)> {
        Some(("mode", Traced::of(part.being()?.mode())))
    }

    fn track(scene: &Scene, _: Option<(&Beings, u64)>, tracking: &mut Tracking) {
        tracking.moved.extend(scene.rule::<Beings>().iter().map(|being| being.part));
    }
}
