//! The objects that trees refer to. A kind is watched from the first reference to the last.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::time::{Duration, Instant};

use arcstr::ArcStr;
use jiff::Timestamp;
use serde_json::Value;

use crate::cluster::mirror::{Cached, Key};
use crate::cluster::source::{Watches, is_api_version};
use crate::cluster::{Kind, Mirror, WatchState};
use crate::health::{Found, Link, Object, Objects, Tree, Warning};
use crate::model::{ObjectRef, ResourceId};

/// How long a kind is still watched after the last reference to it, in case another follows.
const LINGERING: Duration = Duration::from_secs(10);

/// What a tree can depend on, as a hash: there is one for each object. Should two ever be the
/// same, a tree is judged once too often.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Topic(u64);

/// Is told the topic that has changed, or none when all may have.
type OnChange = Arc<dyn Fn(Option<Topic>) + Send + Sync>;

pub(super) struct Parts {
    watches: Watches,
    on_change: OnChange,
    /// By API version and kind.
    kinds: HashMap<(ArcStr, ArcStr), Watched>,
    /// Watched from the first tree on.
    warnings: Option<Mirror<Warning>>,
    /// No entry has `None`, which only marks where a topic begins.
    readers: BTreeSet<(Topic, Option<Arc<ResourceId>>)>,
}

struct Watched {
    mirror: Mirror<Object>,
    last_needed: Instant,
}

/// The look-ups for one tree.
pub(super) struct Lookup<'a> {
    parts: &'a mut Parts,
    /// Why an answer may have been out of date.
    pub stale: Option<String>,
}

impl Cached for Object {
    fn keep(object: Value, before: Option<&Self>) -> Option<Self> {
        Some(Self::read(&object, before, Timestamp::now()))
    }
}

impl Cached for Warning {
    /// Events are partitioned by the object that they are about.
    fn key(event: &Value) -> Key {
        let (namespace, name) = Value::key(event);
        (
            Self::read(event).map(|it| it.about.key()),
            format!("{}/{name}", namespace.unwrap_or_default()),
        )
    }

    fn keep(event: Value, _: Option<&Self>) -> Option<Self> {
        Self::read(&event)
    }
}

impl Topic {
    fn of(what: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(what))
    }

    /// An object and the events about it.
    fn object(key: &str) -> Self {
        Self::of(key)
    }

    fn kind_of(id: &ObjectRef) -> Self {
        Self::of((&id.api_version, &id.kind))
    }

    fn all_of(tree: &Tree) -> HashSet<Self> {
        let mut topics = HashSet::new();
        for node in tree.nodes.iter().filter(|it| it.link != Link::Wrapped) {
            topics.insert(Self::object(&node.id.key()));
            topics.extend((node.depth > 0).then(|| Self::kind_of(&node.id)));
            // It may turn out to have no namespace.
            if node.object().is_none() {
                topics.insert(Self::object(
                    &ObjectRef { namespace: None, ..(*node.id).clone() }.key(),
                ));
            }
        }
        topics
    }
}

impl Parts {
    pub fn new(watches: Watches, on_change: OnChange) -> Self {
        Self { watches, on_change, kinds: HashMap::new(), warnings: None, readers: BTreeSet::new() }
    }

    pub fn lookup(&mut self) -> Lookup<'_> {
        self.warnings.get_or_insert_with(|| {
            let on_change = self.on_change.clone();
            Mirror::keeping(self.watches.clone(), Kind::warnings(), move |key| match key {
                Some((Some(about), _)) => on_change(Some(Topic::object(&about))),
                Some((None, _)) => {}
                None => on_change(None),
            })
        });
        Lookup { parts: self, stale: None }
    }

    /// Why there may be events that we do not know of.
    pub fn warnings_stale_reason(&self) -> Option<String> {
        self.warnings.as_ref()?.watch_state().stale_reason()
    }

    pub fn readers(&self, topic: &Topic) -> impl Iterator<Item = &Arc<ResourceId>> {
        let (topic, from) = (*topic, self.readers.range((*topic, None)..));
        from.take_while(move |(own, _)| *own == topic).filter_map(|(_, root)| root.as_ref())
    }

    /// Has `root` depend on the objects of `new`, and no longer on those of `old`.
    pub fn reindex(&mut self, root: &Arc<ResourceId>, old: Option<&Tree>, new: Option<&Tree>) {
        let [old, new] = [old, new].map(|tree| tree.map(Topic::all_of).unwrap_or_default());
        for topic in old.difference(&new) {
            self.readers.remove(&(*topic, Some(root.clone())));
        }
        for topic in new.difference(&old) {
            self.readers.insert((*topic, Some(root.clone())));
        }
    }

    pub fn drop_unneeded_kinds(&mut self) {
        let mut kinds = std::mem::take(&mut self.kinds);
        kinds.retain(|kind, watched| {
            if self.readers(&Topic::of(kind)).next().is_some() {
                watched.last_needed = Instant::now();
            }
            watched.last_needed.elapsed() < LINGERING
        });
        self.kinds = kinds;
    }

    fn mirror(&mut self, id: &ObjectRef) -> &Mirror<Object> {
        let watched =
            self.kinds.entry((id.api_version.clone(), id.kind.clone())).or_insert_with(|| {
                let (on_change, like) = (self.on_change.clone(), id.clone());
                let changed = move |key: Option<Key>| {
                    let topic = match key {
                        Some((namespace, name)) => {
                            Topic::object(&ObjectRef { namespace, name, ..like.clone() }.key())
                        }
                        None => Topic::kind_of(&like),
                    };
                    on_change(Some(topic));
                };
                let kind = Kind::new(&id.api_version, &id.kind, "");
                Watched {
                    mirror: Mirror::keeping(self.watches.clone(), kind, changed),
                    last_needed: Instant::now(),
                }
            });
        watched.last_needed = Instant::now();
        &watched.mirror
    }
}

impl Objects for Lookup<'_> {
    fn find(&mut self, id: &ObjectRef) -> Found {
        if !is_api_version(&id.api_version) {
            return Found::Unreadable(format!("{:?} is no API version", id.api_version));
        }
        let mirror = self.parts.mirror(id);
        // In this order, a list that arrives in between cannot make an object seem absent.
        let watch_state = mirror.watch_state();
        let object =
            mirror.get(id.namespace.as_deref(), &id.name).or_else(|| mirror.get(None, &id.name));
        if let WatchState::Stale(why) = &watch_state {
            self.stale = Some(why.clone());
        }
        match (watch_state, object) {
            (WatchState::Loading, _) => Found::Loading,
            (WatchState::NotServed, _) => Found::NotServed,
            (WatchState::Unreadable(why), _) | (WatchState::Stale(why), None) => {
                Found::Unreadable(why)
            }
            (_, Some(object)) => Found::Object(object),
            (WatchState::Current, None) => Found::Missing,
        }
    }

    fn warnings(&self, about: &ObjectRef) -> Vec<Warning> {
        let partition = self.parts.warnings.iter().flat_map(|it| it.partition(&about.key()));
        partition.map(Arc::unwrap_or_clone).collect()
    }
}
