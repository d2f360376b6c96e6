//! Running a pipeline until it asks for nothing new.
//!
//! One run shows one stage, since a Composition may hold a part back until another has reported.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::part::{is_fixed, is_same_kind};
use super::pipeline::{Output, Pipeline};
use super::session::Stop;
use super::world::World;
use crate::manifest::differences;
use crate::model::FieldPath;

const MOST_STAGES: usize = 16;

/// The fields that differ between two runs, each with its part. The composite's status has none.
pub(super) type Unstable = BTreeSet<(Option<String>, FieldPath)>;

#[derive(Default)]
pub(super) struct Settled {
    /// Of the last stage.
    pub output: Output,
    /// The parts that some stage has dropped, as they were then.
    pub dropped: BTreeMap<String, Value>,
    pub unstable: Unstable,
    /// The first run did not give the last one's parts.
    pub is_staged: bool,
    /// Why there may be further stages.
    pub cut_short: Option<String>,
}

/// The first run on this world, with stand-ins for its composed Secrets.
pub(super) async fn first_run(
    pipeline: &Pipeline<'_, '_>,
    world: &mut World,
) -> Result<Output, Stop> {
    loop {
        let output = pipeline.run(&world.observed(&pipeline.stand_ins)).await?;
        if !world.stand_in_for_secrets(&output) {
            return Ok(output);
        }
    }
}

/// `before` are the parts that were asked for until now. A fatal result is an error only in the
/// first run, since the later ones rest on made-up values.
pub(super) async fn settle(
    pipeline: &Pipeline<'_, '_>,
    world: &mut World,
    before: &BTreeMap<String, Value>,
) -> Result<Settled, Stop> {
    let mut settled = Settled { output: first_run(pipeline, world).await?, ..Settled::default() };
    let mut before = before.clone();
    for _ in 0..MOST_STAGES {
        settled.note_drops(&before, world);
        if !world.advance(&before, &settled.output, &pipeline.stand_ins) {
            return Ok(settled);
        }
        let observed = world.observed(&pipeline.stand_ins);
        let next = match pipeline.run(&observed).await {
            Err(Stop::Fatal(words)) => {
                settled.cut_short =
                    Some(format!("with made-up values a function says \"{words}\""));
                return Ok(settled);
            }
            next => next?,
        };
        let mut news = settled.news_in(&next);
        if !news.is_empty() && settled.output.parts.keys().eq(next.parts.keys()) {
            settled.unstable.extend(differing(&next, &pipeline.run(&observed).await?));
            news = settled.news_in(&next);
        }
        settled.is_staged |= news.iter().any(|(part, _)| part.is_some());
        before = std::mem::replace(&mut settled.output, next).parts;
        if news.is_empty() {
            return Ok(settled);
        }
    }
    settled.cut_short =
        Some(format!("the Composition has not come to rest after {MOST_STAGES} of them"));
    Ok(settled)
}

impl Settled {
    fn note_drops(&mut self, before: &BTreeMap<String, Value>, world: &World) {
        let is_kept =
            |name, old| self.output.parts.get(name).is_some_and(|new| is_same_kind(old, new));
        for (name, old) in before.iter().filter(|(name, old)| !is_kept(*name, *old)) {
            self.dropped
                .entry(name.clone())
                .or_insert_with(|| world.parts.get(name).unwrap_or(old).clone());
        }
    }

    fn news_in(&self, next: &Output) -> Unstable {
        &differing(&self.output, next) - &self.unstable
    }
}

fn differing(one: &Output, other: &Output) -> Unstable {
    let names = one.parts.keys().chain(other.parts.keys()).collect::<BTreeSet<_>>();
    let parts = names.into_iter().map(|name| {
        let [one, other] = [one, other].map(|it| it.parts.get(name).unwrap_or_default());
        (Some(name), one, other)
    });
    let all = parts.chain([(None, &one.status, &other.status)]);
    all.flat_map(|(part, one, other)| {
        // function-patch-and-transform repeats the name of a part once that exists.
        let fields = differences(one, other).into_iter().filter(|it| !is_fixed(&it.field));
        fields.map(move |it| (part.cloned(), it.field))
    })
    .collect()
}
