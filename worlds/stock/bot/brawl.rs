//! A bot that goes for the nearest being, and now and then fetches something to throw at it.

use ninepin_worlds::rules::beings::{Beings, Deed};
use ninepin_worlds::{Being, Controls, Mode, Scene};

use ninepin_dynamics::BodyKind;
use ninepin_fixed::{Fx, Random, Vec3, fx};

/// It changes its mind about fetching this often, in sixtieths of a second.
const MOOD: u64 = 240;

pub(super) fn play(scene: &Scene, being: Being, controls: &mut Controls, random: &mut Random) {
    let (feet, own) = (being.feet(), being.part().id());
    let nearest = |places: &mut dyn Iterator<Item = Vec3>| {
        places.filter(|it| (it.y - feet.y).abs() < fx!(2)).min_by_key(|it| (*it - feet).length())
    };
    let rivals = scene.beings().filter(|it| it.part().id() != own && it.mode() != Mode::Limp);
    let rival = nearest(&mut rivals.map(|it| it.feet()));
    let props = scene.parts().take(super::CANDIDATES).filter(|part| {
        part.body().is_some_and(|it| it.kind() == BodyKind::Dynamic)
            && !part.is_limb()
            && !part.is_carried()
    });
    let fetches = being.carrying().is_none()
        && (scene.tick() / scene.tick_rate().ticks_in_sixtieths(MOOD) + u64::from(u32::from(own)))
            .is_multiple_of(3);
    let prop = fetches.then(|| nearest(&mut props.map(|it| it.pose().at))).flatten();

    // It goes home rather than over an edge.
    let ahead = feet + being.part().velocity().level() / 3 + Vec3::Y;
    let is_safe =
        scene.clear_line(ahead, ahead - Vec3::Y * 3, &["ground", "solids"], Fx::ZERO) == Ok(false);
    let goal = prop.or(rival).filter(|_| is_safe).unwrap_or(being.part().home().at);
    let distance = controls.walk_toward(&being, goal);
    (controls.aim, controls.run) = (Some(goal + Vec3::Y * fx!(1.2)), distance > fx!(2));

    let suits = |effect: &Deed| match effect {
        Deed::Grab(grab) => fetches && being.would_grab(grab).is_some(),
        Deed::Hurl(_) => being.carrying().is_some() && distance < fx!(5),
        Deed::Shove(_) => prop.is_none() && distance < fx!(1.2),
        _ => false,
    };
    let mut actions =
        scene.actions().iter().filter(|it| scene.effects::<Beings>(it.id()).iter().any(suits));
    let action = actions.find(|action| scene.is_offered(action.id(), own));
    controls.action = action.map(|action| action.id()).filter(|_| random.chance(fx!(0.04)));
}
