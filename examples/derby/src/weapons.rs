//! Rifles and grenades.

use crate::{Derby, Later, News, Team, Trigger, ball_of};
use ninepin::prelude::*;
use serde::{Deserialize, Serialize};

/// A being has this while it reloads.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Empty;

impl PartData for Empty {
    const NAME: &'static str = "empty";
}

/// A grenade has this until it sticks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loose;

impl PartData for Loose {
    const NAME: &'static str = "loose";
}

pub fn fire(step: &mut Step<Derby>, player: Player, trigger: Trigger) -> Result<(), Error> {
    let me = step.scene.being(player)?;
    let is_ready = me.mode() == Mode::Standing && me.part().data::<Empty>().is_none();
    if !is_ready || !(trigger.shoot || trigger.lob) {
        return Ok(());
    }
    let (id, eye, team) = (me.part().id(), me.eye(), *step.scene.data::<Team>(player)?);
    let aimed = me.controls().aim.and_then(|aim| (aim - eye).normalized());
    let way = aimed.unwrap_or(me.part().pose().rotation * Vec3::Z);
    step.scene.set_data(id, Empty)?;
    step.scene.set_timer_on(id, step.scene.tick_rate().ticks(fx!(0.5)), Later::Reload(id))?;
    if trigger.lob {
        let grenade =
            step.scene.spawn(ball_of(fx!(0.15), 1).colour("#222222"), Pose::at(eye + way))?;
        step.scene.set_data(grenade, Loose)?;
        step.scene.set_velocity(grenade, way * 14 + Vec3::Y * 3)?;
        step.scene.set_timer_on(
            grenade,
            step.scene.tick_rate().ticks(fx!(2)),
            Later::Explode(grenade),
        )?;
        return Ok(());
    }

    // A shot passes through team-mates, and through their cars and limbs.
    let way = step.scene.random().in_cone(way, fx!(0.5).to_radians());
    let ray = Ray::new(eye, way, fx!(80));
    let hit = step.scene.cast_ray(ray, |part| part.root().data() != Some(&team));
    step.events
        .push(News::Shot { by: player, part: hit.as_ref().and_then(|hit| hit.part.clone()) });
    let Some((part, at)) = hit.and_then(|hit| Some((hit.part.as_ref()?.id(), hit.at))) else {
        return Ok(());
    };
    let part = step.scene.part(part)?.root();
    if part.being().is_some() {
        step.scene.go_limp(part.id(), way * 150)?;
    } else if part.is_dynamic() {
        step.scene.apply_impulse_at(part.id(), way * 90, at)?;
    }
    Ok(())
}

/// A grenade is welded to the first ball or car that it touches.
pub fn stick_grenades(scene: &mut Scene) -> Result<(), Error> {
    let touch = |(grenade, _): (Part, &Loose)| {
        let mut touched = grenade.contacts().into_iter().filter_map(|it| scene.part_of(it.other));
        let other = touched.find(|it| it.is_dynamic() && !it.is_limb())?;
        Some((other.id(), grenade.id(), grenade.pose().at))
    };
    for (other, grenade, at) in Vec::from_iter(scene.parts_with().filter_map(touch)) {
        scene.remove_data::<Loose>(grenade)?;
        scene.join(other, grenade, JointDef::fixed(at))?;
    }
    Ok(())
}

pub fn explode(step: &mut Step<Derby>, grenade: PartId) -> Result<(), Error> {
    let at = step.scene.part(grenade)?.pose().at;
    step.scene.remove(grenade)?;
    if let Some(ground) = step.scene.land_height(at.x, at.z) {
        // The crater is shallower the higher the grenade was, and the pitch has a bedrock.
        let depth = (ground - at.y).min(Fx::ZERO).exp()
            * Fx::inverse_lerp(fx!(-1), Fx::ZERO, ground).saturate();
        step.scene.dig(at, fx!(3), depth / 2)?;
    }
    let mut blast = Explosion::new(at, fx!(6), fx!(4000));
    blast.max_speed = fx!(9);
    step.scene.explode(&blast)?;
    step.events.push(News::Exploded { at });
    Ok(())
}
