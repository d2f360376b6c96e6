//! From an old and a new spec to the preview, down through nested composites.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::Value;

use super::composite::{configure, of_claim};
use super::fields::{narrowed, without_secret_data};
use super::host::Host;
use super::listing::{Listing, Place};
use super::part::{applied, is_same_kind, settings};
use super::pipeline::Pipeline;
use super::session::{Session, Stop};
use super::stages::{Settled, first_run, settle};
use super::world::World;
use crate::catalog::{Catalog, Product, Shape};
use crate::health;
use crate::model::{FieldPath, Preview, PreviewSource, some_of, text};

const DEEPEST: usize = 8;
const MOST_NAMED: usize = 5;

/// A resource before or after the change.
#[derive(Clone)]
pub struct Side<'a> {
    pub host: &'a dyn Host,
    pub catalog: &'a Catalog,
    /// As the cluster holds it, with its defaults and its namespace.
    pub object: Value,
}

/// A function's fatal result on the new spec.
#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub words: String,
    /// A function has asked for something that does not exist, or not yet.
    pub has_lacked: bool,
}

/// `live` is the resource's own object on the cluster.
pub async fn preview<'a>(
    old: Option<Side<'a>>,
    new: Side<'a>,
    live: Option<Value>,
) -> Result<Preview, Refusal> {
    let comparison = Comparison { session: Session::new(new.host), listing: RefCell::default() };
    let namespace = new.object["metadata"]["namespace"].as_str().map(str::to_owned);
    let outcome = async {
        let live = comparison.live_composite(&new, live).await?;
        let old = old.map(|it| it.into_composite(live.as_ref()));
        comparison.compare(&[], old, Some(new.into_composite(live.as_ref())), live).await
    };
    let outcome = outcome.await;
    let Comparison { session, listing } = comparison;
    let failure = match outcome {
        Ok(()) => None,
        Err(Stop::NoPipeline(why)) => return Ok(Preview::absent(why)),
        Err(Stop::Fatal(words)) if !session.is_blind() => {
            return Err(Refusal { words, has_lacked: session.has_lacked.get() });
        }
        Err(Stop::Fatal(words)) => Some(format!("a function says \"{words}\"")),
        Err(Stop::Failed(why)) => Some(why),
    };
    let gaps = failure.iter().cloned().chain(session.gaps.take()).collect();
    let read_from =
        session.read_from.take().into_iter().filter(|it| Some(it) != namespace.as_ref());
    let preview = listing.into_inner().finish(PreviewSource::Functions, namespace.as_deref(), gaps);
    Ok(Preview { failed: failure.is_some(), read_from: read_from.collect(), ..preview })
}

/// The objects that Crossplane would apply next, with no Secret's data.
pub async fn desired_parts(new: Side<'_>, live: Option<Value>) -> Result<Vec<Value>, String> {
    let comparison = Comparison { session: Session::new(new.host), listing: RefCell::default() };
    let session = &comparison.session;
    let parts = async {
        let live = comparison.live_composite(&new, live).await?;
        let new = new.into_composite(live.as_ref());
        let mut world = World::observe(session, live).await?;
        world.apply_spec(None, &new.object);
        let composition =
            configure(session, new.catalog, new.product()?, &mut world.composite).await?;
        let output = first_run(&Pipeline::new(session, &composition)?, &mut world).await?;
        let parts = output
            .parts
            .iter()
            .map(|(name, it)| applied(name, it, &world.composite, world.parts.get(name)));
        Ok(parts.update(without_secret_data).collect())
    };
    parts.await.map_err(|(Stop::Fatal(why) | Stop::NoPipeline(why) | Stop::Failed(why))| why)
}

impl<'a> Side<'a> {
    fn product(&self) -> Result<&'a Product, Stop> {
        let product = self
            .catalog
            .product_of_existing(&self.object)
            .ok()
            .filter(|it| it.shape != Shape::Plain);
        let plain =
            || Stop::NoPipeline(format!("a {} has no Composition", text(&self.object["kind"])));
        product.map(AsRef::as_ref).ok_or_else(plain)
    }

    fn into_composite(self, live: Option<&Value>) -> Self {
        let claim = self.product().ok().filter(|it| it.shape == Shape::Claim);
        match claim
            .and_then(|claim| self.catalog.kinds().find(|it| it.claim.as_ref() == Some(&claim.id)))
        {
            Some(product) => Self { object: of_claim(&self.object, product, live), ..self },
            None => self,
        }
    }
}

struct Comparison<'a> {
    session: Session<'a>,
    listing: RefCell<Listing>,
}

impl<'a> Comparison<'a> {
    async fn live_composite(
        &self,
        side: &Side<'a>,
        live: Option<Value>,
    ) -> Result<Option<Value>, Stop> {
        let Some(claim) =
            live.as_ref().filter(|_| side.product().is_ok_and(|it| it.shape == Shape::Claim))
        else {
            return Ok(live);
        };
        match health::parts_of(claim).into_iter().next() {
            Some(bound) => Ok(self.session.read(&bound.into()).await?.pop()),
            None => Ok(None),
        }
    }

    /// Lists the parts of one composite. With no `new`, the composite itself goes.
    async fn compare(
        &self,
        within: &[String],
        old: Option<Side<'a>>,
        new: Option<Side<'a>>,
        live: Option<Value>,
    ) -> Result<(), Stop> {
        let session = &self.session;
        if within.len() > DEEPEST {
            return Err(Stop::Failed(format!("composites are nested more than {DEEPEST} deep")));
        }
        let cluster = World::observe(session, live).await?;
        let (mut world, mut rendered, mut old_stop) = (cluster.clone(), None, None);
        if let Some(old) = &old {
            world.apply_spec(None, &old.object);
            match self.settle(old, &mut world, &BTreeMap::new()).await {
                Ok(settled) => rendered = Some(settled),
                // The change may be the very one that mends it.
                Err(stop) => old_stop = Some(stop),
            }
        }
        // What the cluster has is all that can be lost, unless the old spec tells of more.
        let before =
            rendered.as_ref().map_or_else(|| cluster.parts.clone(), |it| it.output.parts.clone());
        let start = world.clone();

        let after = match &new {
            None => Settled { dropped: start.parts.clone(), ..Settled::default() },
            Some(new) => {
                world.apply_spec(old.as_ref().map(|it| &it.object), &new.object);
                match self.settle(new, &mut world, &before).await {
                    Err(fatal @ Stop::Fatal(_)) => {
                        let mut cluster = cluster;
                        cluster.composite = world.composite;
                        return Err(self
                            .weigh(fatal, old_stop, new, cluster, start.is_made_up)
                            .await);
                    }
                    settled => settled?,
                }
            }
        };
        if let Some(Stop::Failed(why)) = old_stop {
            return Err(Stop::Failed(why));
        }
        self.note_gaps(within, &start, rendered.as_ref(), &after);

        let (Some(outer_old), Some(outer_new)) =
            (old.as_ref().or(new.as_ref()), new.as_ref().or(old.as_ref()))
        else {
            return Ok(());
        };
        let namespace = world.composite["metadata"]["namespace"].as_str();
        let names: BTreeSet<_> =
            before.keys().chain(after.output.parts.keys()).chain(after.dropped.keys()).collect();
        for name in names {
            let place = Place { within, name, namespace };
            let (existing, wanted) = (start.parts.get(name), after.output.parts.get(name));
            let asked = before.get(name).filter(|_| rendered.is_some());
            let side = |&Side { host, catalog, .. }: &Side<'a>, part: &Value| {
                let part = applied(
                    name,
                    part,
                    &world.composite,
                    existing.filter(|it| is_same_kind(it, part)),
                );
                let side = Side { host, catalog, object: part };
                Some(Side { object: side.product().ok()?.defaulted(&side.object), ..side })
            };
            let old = asked.or(existing).and_then(|it| side(outer_old, it));
            let new = wanted.and_then(|it| side(outer_new, it));
            let live = cluster.parts.get(name).cloned();

            match (existing, after.dropped.get(name), wanted) {
                (Some(existing), None, Some(wanted)) if is_same_kind(existing, wanted) => {
                    let asked = asked.cloned().unwrap_or_else(|| narrowed(existing, wanted));
                    let is_unstable = |field: &FieldPath| {
                        after.unstable.contains(&(Some(name.clone()), field.clone()))
                    };
                    let immutable = outer_new.catalog.immutable_fields();
                    self.listing.borrow_mut().update(
                        place,
                        [&asked, wanted, existing],
                        immutable,
                        is_unstable,
                    );
                    if settings(&asked) != settings(wanted)
                        || !std::ptr::eq(outer_old.catalog, outer_new.catalog)
                    {
                        self.descend(place, old, new, live, after.is_staged).await?;
                    }
                }
                (existing, dropped, wanted) => {
                    // One that comes and goes within the change never was the resource's.
                    match existing.map(|it| dropped.unwrap_or(it)) {
                        // Crossplane deletes by name, so it only loses sight of this one.
                        Some(gone) if wanted.is_some_and(|it| !is_same_kind(gone, it)) => {
                            self.listing.borrow_mut().abandon(place, gone);
                        }
                        Some(gone) => {
                            self.listing.borrow_mut().remove(place, gone);
                            self.descend(place, old, None, live, false).await?;
                        }
                        None => {}
                    }
                    if let Some(wanted) = wanted {
                        self.listing.borrow_mut().create(place, wanted);
                        self.descend(place, None, new, None, after.is_staged).await?;
                    }
                }
            }
        }
        Ok(())
    }

    async fn settle(
        &self,
        side: &Side<'a>,
        world: &mut World,
        before: &BTreeMap<String, Value>,
    ) -> Result<Settled, Stop> {
        self.session.turn_to(side.host);
        let composition =
            configure(&self.session, side.catalog, side.product()?, &mut world.composite).await?;
        settle(&Pipeline::new(&self.session, &composition)?, world, before).await
    }

    /// A fatal result stands only if the cluster as it is would bring it about, and no stand-in.
    async fn weigh(
        &self,
        fatal: Stop,
        of_old: Option<Stop>,
        new: &Side<'a>,
        mut cluster: World,
        is_made_up: bool,
    ) -> Stop {
        let Stop::Fatal(words) = &fatal else { return fatal };
        let doubt = |with| Stop::Failed(format!("with {with} a function says \"{words}\""));
        if cluster.has_stand_ins && of_old.as_ref() == Some(&fatal) {
            return doubt("stand-ins for Secrets");
        }
        if !is_made_up {
            return fatal;
        }
        match self.settle(new, &mut cluster, &BTreeMap::new()).await {
            Err(stop) => stop,
            Ok(_) => doubt("made-up values"),
        }
    }

    /// Goes on into a part, if it is a composite.
    async fn descend(
        &self,
        Place { within, name, .. }: Place<'_>,
        old: Option<Side<'a>>,
        new: Option<Side<'a>>,
        live: Option<Value>,
        is_staged: bool,
    ) -> Result<(), Stop> {
        let Some(side) = new.as_ref().or(old.as_ref()) else { return Ok(()) };
        let (within, live) =
            ([within, &[name.to_owned()]].concat(), self.live_composite(side, live).await?);
        let [old, new] = [old, new].map(|side| side.map(|it| it.into_composite(live.as_ref())));
        let gap = match Box::pin(self.compare(&within, old, new, live)).await {
            Err(Stop::NoPipeline(why)) => why,
            Err(Stop::Fatal(words)) if is_staged => {
                format!("with made-up values a function says \"{words}\"")
            }
            outcome => return outcome,
        };
        self.session.note_gap(format!("in {}: {gap}", within.join("/")));
        Ok(())
    }

    fn note_gaps(&self, within: &[String], start: &World, old: Option<&Settled>, new: &Settled) {
        let place =
            if within.is_empty() { String::new() } else { format!("in {}: ", within.join("/")) };
        let note = |gap: String| self.session.note_gap(place.clone() + &gap);
        if new.is_staged || old.is_some_and(|it| it.is_staged) {
            note(
                "it comes in stages, and the later ones were worked out with made-up values"
                    .to_owned(),
            );
        }
        let unfinished = |it: &Settled| it.cut_short.clone().or(it.output.reservation.clone());
        if let Some(why) = unfinished(new).or(old.and_then(unfinished)) {
            note(format!("later stages may follow, since {why}"));
        }
        let unstable = new
            .unstable
            .iter()
            .filter_map(|(part, field)| Some(format!("{field} of {}", part.as_ref()?)));
        if let Some(fields) = some_of(MOST_NAMED, unstable) {
            note(format!(
                "these differ between two runs, and no change of theirs is listed: {fields}"
            ));
        }
        let is_composed = |name: &&String| {
            old.into_iter()
                .chain([new])
                .any(|it| it.output.parts.contains_key(*name) || it.dropped.contains_key(*name))
        };
        let unexplained = start.parts.keys().filter(|it| !is_composed(it)).count();
        if unexplained > 0 {
            note(format!(
                "neither spec composes {unexplained} of the existing parts here, perhaps for want of a Secret"
            ));
        }
        if start.composite["metadata"]["annotations"]["crossplane.io/paused"] == "true" {
            note("it is paused, and nothing happens until that ends".to_owned());
        }
    }
}
