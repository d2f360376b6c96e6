//! A resource's earlier versions, as Git rendered them.
//!
//! It goes from one commit that touched the resource's files to the one before. Only those files
//! are taken back, and only their own unit is rendered, so other commits cost nothing.

use std::sync::Arc;

use git2::Oid;

use super::route::Unit;
use super::update::says_the_same;
use super::{Inventory, Manifest, Object, Snapshot};
use crate::delivery::{Kustomization, path};
use crate::git::{self, LogEntry, Past};
use crate::model::{Problem, ResourceId, Target};
use crate::render::Inputs;

/// How many commits one page looks at. Each may take a run of kustomize or Helm.
const MOST_STEPS: usize = 100;
/// An earlier kustomization may name files that a later one does not, and so on.
const MOST_ROUNDS: usize = 12;

/// One commit's change to a resource.
pub struct Version {
    pub entry: LogEntry,
    /// None for the commit that brought it.
    pub old: Option<Arc<Object>>,
    pub new: Arc<Object>,
}

/// Where a history goes on.
#[derive(Debug, PartialEq, Eq)]
pub struct Bookmark {
    commit: Oid,
    /// The files by which the resource was reached then, since they may have moved.
    files: Vec<String>,
}

impl Bookmark {
    pub fn key(&self) -> String {
        format!("{}\0{}", self.commit, self.files.join("\0"))
    }

    pub fn from_key(key: &str) -> Option<Self> {
        let (commit, files) = key.split_once('\0')?;
        Some(Self {
            commit: commit.parse().ok()?,
            files: files.split('\0').map(str::to_owned).collect(),
        })
    }
}

struct Walk<'a> {
    inventory: &'a Inventory,
    target: &'a Target,
    id: &'a ResourceId,
    past: Past<'a>,
    /// The resource's own files are as they were then. Others may be later.
    snapshot: Snapshot,
}

impl Inventory {
    /// Up to `limit` versions, newest first, and where the next ones begin. It blocks.
    pub fn history(
        &self,
        id: &ResourceId,
        target: &Target,
        from: Option<Bookmark>,
        limit: usize,
    ) -> Result<(Vec<Version>, Option<Bookmark>), Problem> {
        let unavailable = |error: git::Error| Problem::unavailable(error.to_string());
        let branch = self.branch(target)?;
        let snapshot = Snapshot::clone(&branch.snapshot());
        let Some(head) = snapshot.commit else { return Ok(Default::default()) };
        let past = branch.git.past(head).map_err(unavailable)?;
        if from.as_ref().is_some_and(|it| !past.has(it.commit)) {
            return Err(Problem::bad_parameter(
                "cursor",
                "names a commit that the branch does not have",
            ));
        }
        let walk = Walk { inventory: self, target, id, past, snapshot };
        walk.page(from.unwrap_or(Bookmark { commit: head, files: Vec::new() }), limit)
            .map_err(unavailable)
    }
}

impl Walk<'_> {
    fn page(
        mut self,
        from: Bookmark,
        limit: usize,
    ) -> git::Result<(Vec<Version>, Option<Bookmark>)> {
        let (mut versions, mut commit) = (Vec::new(), from.commit);
        let Some(mut object) = self.find() else { return Ok((versions, None)) };
        if !from.files.is_empty() {
            let Some(then) = self.go_to(commit, &object, from.files)? else {
                return Ok((versions, None));
            };
            object = then;
        }
        for _ in 0..MOST_STEPS {
            let Some(entry) = self.past.latest(&self.watched(&object), commit)? else {
                return Ok((versions, None));
            };
            let old = match entry.parent {
                Some(parent) => self.before(parent, &object, &entry.paths)?,
                None => None,
            };
            let is_same = |it: &Object| it.path == object.path && says_the_same(it, &object);
            let next = old.clone().zip(entry.parent);
            if !old.as_deref().is_some_and(is_same) {
                versions.push(Version { entry, old, new: object });
            }
            let Some(earlier) = next else { return Ok((versions, None)) };
            (object, commit) = earlier;
            if versions.len() == limit {
                break;
            }
        }
        let own = self.chain(&object).flat_map(|it| self.snapshot.files_on_route_of(it));
        Ok((versions, Some(Bookmark { commit, files: own.collect() })))
    }

    /// If it was not in its own files, the commit may have moved it from any that it touched.
    fn before(
        &mut self,
        parent: Oid,
        object: &Arc<Object>,
        touched: &[String],
    ) -> git::Result<Option<Arc<Object>>> {
        match self.go_to(parent, object, Vec::new())? {
            None => self.go_to(parent, object, touched.to_vec()),
            found => Ok(found),
        }
    }

    /// Takes back the object's files and `others`, and whatever those turn out to read.
    fn go_to(
        &mut self,
        commit: Oid,
        object: &Arc<Object>,
        others: Vec<String>,
    ) -> git::Result<Option<Arc<Object>>> {
        let mut paths = self.watched(object);
        let mut units = Vec::from_iter(self.chain(object).map(|it| it.unit.clone()));
        paths.files.extend(others.iter().cloned());
        for _ in 0..MOST_ROUNDS {
            for inputs in units.iter().filter_map(|it| self.snapshot.inputs_of(it)) {
                paths.extend(inputs);
            }
            let changes = self.past.changes_to(commit, &paths, &self.snapshot.tree)?;
            if changes.files.is_empty() {
                break;
            }
            let wanted = |next: &Snapshot, unit: &Unit| {
                units.contains(unit) || self.is_worth_rendering(next, unit, &others)
            };
            let update = self.snapshot.update_some(changes, None, &wanted);
            self.snapshot = update.snapshot;
            units.extend(
                update.units.into_iter().filter(|it| self.snapshot.inputs_of(it).is_some()),
            );
            self.find().inspect(|it| paths.extend(&self.watched(it)));
        }
        Ok(self.find())
    }

    /// Another environment that shares a base is not, since it would take a run of a program.
    fn is_worth_rendering(&self, next: &Snapshot, unit: &Unit, touched: &[String]) -> bool {
        let folder = match unit {
            Unit::Path(node) => Some(&**node),
            Unit::Delivery(id) => {
                next.deliveries.all().find(|it| it.id == **id).map(|it| &*it.path)
            }
        };
        self.snapshot.inputs_of(unit).is_none()
            || folder.is_none_or(|folder| touched.iter().any(|it| path::is_within(folder, it)))
    }

    fn find(&self) -> Option<Arc<Object>> {
        let found = self.inventory.manifests_in(self.target, &self.snapshot, self.id);
        found.into_iter().next().map(|Manifest { object, .. }| object)
    }

    /// The object, and the one that has its delivery's patches and values.
    fn chain<'a>(&'a self, object: &'a Arc<Object>) -> impl Iterator<Item = &'a Arc<Object>> {
        let definition = object.delivery().and_then(|it| self.snapshot.definition_of(it));
        std::iter::once(object).chain(definition)
    }

    /// The paths whose commits can change the object. Its siblings' manifests are not among them.
    fn watched(&self, object: &Arc<Object>) -> Inputs {
        let mut paths = Inputs::default();
        for it in self.chain(object) {
            let own = self.snapshot.files_of(it);
            // A kustomization lists another by its folder.
            let listed =
                own.iter().filter(|it| Kustomization::is_named(it)).map(|it| path::parent(it));
            paths.files.extend(listed.map(str::to_owned));
            paths.files.extend(own);
            if let Some(Inputs { files, folders }) = self.snapshot.inputs_of(&it.unit) {
                let is_absent = |it: &&String| self.snapshot.tree.file(it).is_none();
                paths
                    .files
                    .extend(files.iter().filter(is_absent).filter(|_| it.is_from_chart()).cloned());
                paths.folders.extend(folders.iter().filter(|_| it.is_from_chart()).cloned());
            }
        }
        paths
    }
}
