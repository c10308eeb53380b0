//! Queries that a world file names. Each is asked at the end of every step, and its answer is state.

mod file;
pub(crate) mod keys;
mod rule;

use crate::file::is_same_name;
use crate::rules::softs::name_soft;
use crate::scene::{Error, Event, Named, PartId, Scene};
use ninepin_collide::{Ray, Shape};
use ninepin_dynamics::{BodyId, Filter, Hit, SoftHit};
use ninepin_fixed::state::Page;
use ninepin_fixed::{Fx, Pose, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use std::sync::Arc;

/// One `[query.NAME]` table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Query {
    pub name: Arc<str>,
    question: Question,
    /// The part that carries it, and that it does not see.
    on: Option<PartId>,
    /// In that part's frame.
    pose: Pose,
    layers: u64,
    sensors: bool,
    except: Vec<PartId>,
    #[serde(default)]
    softs: bool,
    #[serde(default)]
    limbs: bool,
}

/// With no shape, a cast is of a ray and an overlap is of a point.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    Cast { shape: Option<Shape>, travel: Vec3, find: Find },
    Overlap { shape: Option<Shape> },
    Contacts { shape: Shape, within: Fx },
    ClosestPoint { within: Fx },
    Separation { parts: [PartId; 2], within: Fx },
}

/// What a cast gives.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Find {
    First,
    Any,
    All,
}

/// The rule of a world's queries.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Queries {
    /// In name order.
    all: Page<Vec<Query>>,
    /// One for each.
    answers: Page<Vec<Answer>>,
}

/// What one of a world's queries found at the end of the last step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// Whether it found anything. A cast for `any` tells no more.
    pub found: bool,
    /// The bodies: nearest first, or for an overlap by id.
    pub bodies: Vec<BodyId>,
    /// Where it met each. An overlap does not tell.
    pub hits: Vec<Hit>,
    /// The ropes, cloths and soft solids, nearest first, if the query asks for those.
    #[serde(default)]
    pub softs: Vec<SoftHit>,
}

impl Answer {
    fn of_flag(found: bool) -> Answer {
        Answer { found, ..Answer::default() }
    }

    fn of_bodies(bodies: Vec<BodyId>) -> Answer {
        Answer { found: !bodies.is_empty(), bodies, ..Answer::default() }
    }

    fn of_hits(hits: impl IntoIterator<Item = Hit>) -> Answer {
        let hits = Vec::from_iter(hits);
        let bodies = hits.iter().map(|hit| hit.body).collect();
        Answer { hits, ..Answer::of_bodies(bodies) }
    }
}

impl Scene {
    /// The answer to one of the world's queries.
    pub fn answer(&self, query: &str) -> Result<&Answer, Error> {
        let found = self.answers().find(|(name, _)| is_same_name(name, query));
        found.map(|(_, answer)| answer).ok_or_else(|| Error::no_such("query", query))
    }

    /// Each of the world's queries with its answer, in name order.
    pub fn answers(&self) -> impl Iterator<Item = (&str, &Answer)> {
        let names = self.rule::<Queries>().all.iter().map(|query| &*query.name);
        names.zip(self.rule::<Queries>().answers.iter())
    }
}

pub(crate) fn ask_queries(scene: &mut Scene) {
    let all = scene.rule::<Queries>().all.clone();
    for (k, query) in all.iter().enumerate() {
        let (now, before) =
            (ask(scene, query).unwrap_or_default(), scene.rule::<Queries>().answers.get(k));
        let query = || query.name.clone();
        let is_changed = before != Some(&now);
        match (before.map(|before| before.found), now.found) {
            (Some(false), true) => scene.events.push(Event::Found { query: query() }),
            (Some(true), false) => scene.events.push(Event::Lost { query: query() }),
            _ => {}
        }
        if is_changed {
            let answers = scene.rule_mut::<Queries>().answers.write();
            answers.resize_with(all.len(), Answer::default);
            answers[k] = now;
        }
    }
}

/// It fails if a part that the query needs is gone, or is gliding.
fn ask(scene: &Scene, query: &Query) -> Result<Answer, Error> {
    let frame = query.on.map_or(Ok(Pose::IDENTITY), |on| scene.part(on).map(|on| on.pose()))?;
    let filter = Filter::layers(query.layers);
    let filter = if query.sensors { filter.with_sensors() } else { filter };
    let unseen = query.except.iter().chain(&query.on).filter_map(|&id| scene.part(id).ok());
    let unseen = unseen.filter_map(|part| part.carrier().body());
    let filter = unseen.fold(filter, |filter, body| filter.except(body.id()));

    let mut answer = ask_of_bodies(scene, query, frame, filter.clone())?;
    if query.softs {
        ask_of_softs(scene, query, frame, filter, &mut answer);
    }
    Ok(answer)
}

/// Adds the soft bodies to an answer. A query for the first or the nearest keeps just that, of either kind.
fn ask_of_softs(scene: &Scene, query: &Query, frame: Pose, filter: Filter, answer: &mut Answer) {
    let (world, pose) = (&scene.physics, frame * query.pose);
    let (mut hits, find) = match query.question {
        Question::Cast { ref shape, travel, find } => {
            let travel = frame.rotation * travel;
            let hits = match shape {
                None => world.cast_ray_at_softs(Ray::new(pose.at, travel, travel.length()), filter),
                Some(shape) => world.cast_shape_at_softs(shape, pose, travel, filter),
            };
            (hits, find)
        }
        Question::Overlap { shape: None } => {
            (world.softs_near(pose.at, Fx::ZERO, filter), Find::All)
        }
        Question::Overlap { shape: Some(ref shape) } => {
            (world.soft_contacts(shape, pose, Fx::ZERO, filter), Find::All)
        }
        Question::Contacts { ref shape, within } => {
            (world.soft_contacts(shape, pose, within, filter), Find::All)
        }
        Question::ClosestPoint { within } => {
            (world.softs_near(pose.at, within, filter), Find::First)
        }
        Question::Separation { .. } => return,
    };
    let is_unseen = |part: Named| query.except.contains(&part.id()) || query.on == Some(part.id());
    hits.retain(|hit| !name_soft(scene, hit.soft).is_some_and(is_unseen));
    answer.found |= !hits.is_empty();
    match (find, hits.first()) {
        (Find::All, _) => answer.softs = hits,
        (Find::First, Some(&soft))
            if answer.hits.iter().all(|hit| soft.distance < hit.distance) =>
        {
            *answer = Answer { softs: vec![soft], ..Answer::of_flag(true) };
        }
        _ => {}
    }
}

fn ask_of_bodies(
    scene: &Scene,
    query: &Query,
    frame: Pose,
    filter: Filter,
) -> Result<Answer, Error> {
    let (world, pose) = (&scene.physics, frame * query.pose);
    Ok(match query.question {
        Question::Cast { shape: None, travel, find } => {
            let ray = Ray::new(pose.at, frame.rotation * travel, travel.length());
            let casts = scene.casts(filter.clone());
            match find {
                Find::All if query.limbs => {
                    Answer::of_hits(casts.cast_ray_all(ray, |_| true).iter().map(|it| **it))
                }
                _ if query.limbs => Answer::of_hits(casts.cast_ray(ray, |_| true).map(|it| *it)),
                Find::First => Answer::of_hits(world.cast_ray(ray, filter)),
                Find::Any => Answer::of_flag(world.cast_ray_any(ray, filter)),
                Find::All => Answer::of_hits(world.cast_ray_all(ray, filter)),
            }
        }
        Question::Cast { shape: Some(ref shape), travel, find } => {
            let travel = frame.rotation * travel;
            match find {
                Find::First => Answer::of_hits(world.cast_shape(shape, pose, travel, filter)),
                Find::Any => Answer::of_flag(world.cast_shape_any(shape, pose, travel, filter)),
                Find::All => Answer::of_hits(world.cast_shape_all(shape, pose, travel, filter)),
            }
        }
        Question::Overlap { shape: None } => Answer::of_bodies(world.bodies_at(pose.at, filter)),
        Question::Overlap { shape: Some(ref shape) } => {
            Answer::of_bodies(world.overlaps(shape, pose, filter))
        }
        Question::Contacts { ref shape, within } => {
            Answer::of_hits(world.contacts(shape, pose, within, filter))
        }
        Question::ClosestPoint { within } => {
            Answer::of_hits(world.closest_point(pose.at, within, filter))
        }
        Question::Separation { parts: [from, to], within } => {
            let (from, to) = (scene.body_of(from)?, scene.body_of(to)?);
            Answer::of_hits(world.separation(to, from, within)?.map(|it| Hit::nearest(to, it)))
        }
    })
}
