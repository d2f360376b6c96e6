//! Where a new resource goes, and bringing it into being there.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::branch::BranchEdit;
use super::conflict::conflict;
use super::editor::{Editor, Files};
use super::proof::Goal;
use super::template::is_literal;
use super::{helm, patches};
use crate::delivery::{Delivery, IncludeChain, Kustomization, Origin, Renderer, Role, path};
use crate::inventory::{Manifest, Object};
use crate::model::{Code, Fault, Problem, ResourceId, Source, items, text};

/// Each may cost a run of a program.
const MOST_PLACES: usize = 4;

/// Where a new resource goes, and what it is rendered as there.
pub struct Placed {
    pub path: String,
    pub object: Value,
    pub source: Source,
}

impl BranchEdit<'_> {
    /// `path` is the placement's. Where it `may_move` and no known delivery would apply it there, it
    /// goes to one that serves its namespace.
    pub fn place(&self, id: &ResourceId, asked: &Value, path: String, may_move: bool) -> Placed {
        let deliveries = &self.snapshot.deliveries;
        let around = deliveries.around(&path).find(|it| it.origin != Origin::OtherCluster);
        // Where a trial could tell nothing new, the proof is left to `apply`.
        let takes_as_written = |it: &Arc<Delivery>| {
            let (tree, folder) = (&self.snapshot.tree, path::parent(&path));
            let node = if tree.kustomization(folder).is_some() { folder } else { &path };
            let adds = |key| !it.common_metadata[key].is_null();
            it.reads(tree, node) && !adds("labels") && !adds("annotations")
        };
        let is_sure = self.snapshot.is_plain()
            && (deliveries.all().next().is_none() || around.is_some_and(takes_as_written));
        let as_asked = |path| {
            let source = Source { delivery: around.map(|it| it.name.clone()), ..Source::default() };
            Placed { path, object: asked.clone(), source }
        };
        if is_sure {
            return as_asked(path.clone());
        }
        let trial = |path: &String| {
            // Flux substitutes nothing in what Helm renders, and few templates pass annotations on.
            let bare =
                self.snapshot.tree.is_template(path).then(|| crate::manifest::unshielded(asked));
            let asked = bare.as_ref().unwrap_or(asked);
            let mut planner = self.clone();
            let made = planner.create(id, asked, path).ok()?.object;
            let is_as_asked = crate::manifest::is_same_object(&made.value, asked);
            let source = Source {
                delivery: made.delivery().map(|it| it.name.clone()),
                unknown: made
                    .unknown
                    .iter()
                    .filter(|it| it.find(asked).is_none())
                    .cloned()
                    .collect(),
                asked: (!is_as_asked).then(|| asked.clone()),
                shares_file: self.snapshot.tree.file(&made.path).is_some(),
            };
            let object = if is_as_asked { asked.clone() } else { Value::clone(&made.value) };
            Some(Placed { path: made.path.to_string(), object, source })
        };
        let placed = trial(&path);
        let is_undelivered =
            may_move && placed.as_ref().is_some_and(|it| it.source.delivery.is_none());
        let candidates = if is_undelivered {
            self.candidate_paths(id, path::file_name(&path))
        } else {
            Vec::new()
        };
        let mut refusing = None;
        for candidate in candidates {
            match trial(&candidate) {
                Some(moved) if moved.source.delivery.is_some() => return moved,
                Some(_) => {}
                None => refusing = refusing.or(Some(candidate)),
            }
        }
        // A tool that we cannot see may apply the placement's folder, but hardly one that is not there.
        let is_in_use = path.split('/').next().is_some_and(|it| self.snapshot.tree.has_folder(it));
        // One that cannot be placed is refused when it is applied, with the reason.
        let refused = refusing.filter(|_| !is_in_use).map(as_asked);
        refused.or(placed).unwrap_or_else(|| as_asked(path.clone()))
    }

    /// Paths in the deliveries that have the resource's namespace, or resources in it.
    fn candidate_paths(&self, id: &ResourceId, file_name: &str) -> Vec<String> {
        let is_neighbour = |it: &&Arc<Object>| {
            let beside = it.delivery().and_then(|_| self.inventory.locate(self.target, it));
            beside.is_some_and(|it| {
                (&it.control_plane, &it.namespace) == (&id.control_plane, &id.namespace)
            })
        };
        let beside_siblings =
            self.snapshot.of_kind(&id.product).filter(is_neighbour).map(|it| match it.delivery() {
                _ if it.is_from_chart() => match is_literal(&self.snapshot, it) {
                    true => path::child(path::parent(&it.path), file_name),
                    false => it.path.to_string(),
                },
                Some(delivery) if it.is_built || !it.route.via.is_empty() => path::child(
                    if path::is_within(&delivery.path, it.entry_point()) {
                        it.entry_point()
                    } else {
                        &delivery.path
                    },
                    file_name,
                ),
                _ => path::child(path::parent(&it.path), file_name),
            });
        let serves = |it: &&Arc<Delivery>| {
            let own = self.snapshot.tree.kustomization(&it.path).and_then(|it| it.namespace());
            let namespace = it.target_namespace.as_deref().or(own).or(it.namespace.as_deref());
            namespace.is_some()
                && namespace == id.namespace.as_deref()
                && !matches!(it.renderer, Renderer::Helm(_))
        };
        let serving = self
            .snapshot
            .deliveries
            .all()
            .filter(serves)
            .map(|it| path::child(&it.path, file_name));
        beside_siblings.chain(serving).unique().take(MOST_PLACES).collect()
    }

    /// Gives it as it is rendered: with all that is asked for, and what its environment adds.
    pub(super) fn create(
        &mut self,
        id: &ResourceId,
        asked: &Value,
        file: &str,
    ) -> Result<Manifest, Problem> {
        let undeleted =
            self.first_proved(id, &Goal::Exists, self.undeletions(id, asked).into_iter());
        *self = match undeleted {
            Ok(undeleted) => undeleted,
            Err(_)
                if self.snapshot.tree.is_template(file)
                    && self.snapshot.tree.file(file).is_some() =>
            {
                let siblings =
                    self.snapshot.objects_from(file).filter(|it| *it.kind == *id.product);
                let siblings = siblings.filter(|it| {
                    self.inventory
                        .locate(self.target, it)
                        .is_some_and(|it| it.namespace == id.namespace)
                });
                let additions = siblings
                    .take(2)
                    .flat_map(|it| helm::additions(&self.snapshot, it, &id.name, &asked["spec"]));
                let no_room = || {
                    let message = format!(
                        "{id} belongs with those of {file}, but no values were found that add one there"
                    );
                    conflict(Code::OverlayConflict, message)
                };
                self.first_proved(id, &Goal::Exists, additions)
                    .map_err(|it| if it.code == Code::OverlayConflict { no_room() } else { it })?
            }
            Err(_) => self.with_file(id, asked, file)?,
        };
        let lost = || conflict(Code::OverlayConflict, format!("nothing would render {id}"));
        let made = self.manifest(id).ok_or_else(lost)?;
        let mut wanted = made.value().clone();
        json_patch::merge(&mut wanted, asked);
        self.update(id, made.object, &wanted)?;
        self.manifest(id).ok_or_else(lost)
    }

    fn with_file(&self, id: &ResourceId, asked: &Value, file: &str) -> Result<Self, Problem> {
        let tree = &self.snapshot.tree;
        if let Some(obstacle) = tree.obstacle_to(file) {
            // A folder is in the way by its first file, which may be anybody's.
            let obstacle = if obstacle.len() > file.len() { "such a folder" } else { obstacle };
            return Err(conflict(
                Code::PathTaken,
                format!("{id} would go in {file}, but Git already has {obstacle}"),
            ));
        }
        let missing = if tree.is_template(file) { Vec::new() } else { self.missing_entries(file) };
        let edit = |name: &str| {
            let (mut editor, mut manifest) = (Editor::new(tree), asked.clone());
            manifest["metadata"]["name"] = name.into();
            editor.write(file, &manifest);
            missing.iter().try_for_each(|(lister, listed)| editor.list(lister, listed))?;
            Ok(editor.files)
        };
        let names = self.names_before_affixes(id, file).into_iter().chain([&*id.name]);
        let mut next = self.first_proved(id, &Goal::Exists, names.map(edit))?;
        for (lister, listed) in &missing {
            if tree
                .kustomization(listed)
                .is_some_and(|it| it.named(Role::Resource).next().is_some())
            {
                let message = format!(
                    "{} did not list {listed}/, so all else in that folder gets applied too",
                    lister.path
                );
                next.warnings.push(Fault::new("", Code::AppliesFolder, message));
            }
        }
        Ok(next)
    }

    /// What the manifest has to be called, for the prefixes and suffixes above it to give the name.
    fn names_before_affixes<'n>(&self, id: &'n ResourceId, file: &str) -> Vec<&'n str> {
        let tree = &self.snapshot.tree;
        let kustomizations =
            path::ancestors(file).filter_map(|it| tree.kustomization(it)).cloned().collect();
        let marked = IncludeChain { kustomizations, file: String::new() }.name("/");
        let by_deliveries =
            self.snapshot.deliveries.around(file).filter_map(|it| match &it.renderer {
                Renderer::Kustomize(additions) => {
                    let [prefix, suffix] =
                        ["namePrefix", "nameSuffix"].map(|key| additions.get(key).map_or("", text));
                    Some(format!("{prefix}{marked}{suffix}"))
                }
                _ => None,
            });
        let bare = |marked: String| {
            let (prefix, suffix) = marked.split_once('/')?;
            id.name
                .strip_prefix(prefix)?
                .strip_suffix(suffix)
                .filter(|it| !it.is_empty() && *it != id.name)
        };
        by_deliveries.chain([marked.clone()]).filter_map(bare).unique().collect()
    }

    /// What kustomizations on the way to a new file have to list, for the file to be applied.
    fn missing_entries<'p>(&self, file: &'p str) -> Vec<(&Arc<Kustomization>, &'p str)> {
        let tree = &self.snapshot.tree;
        let (mut missing, mut inner) = (Vec::new(), file);
        for folder in path::ancestors(file) {
            if let Some(kustomization) = tree.kustomization(folder) {
                let mut listers = tree.referrers(inner).peekable();
                if listers.peek().is_none() {
                    missing.push((kustomization, inner));
                } else if listers.all(|(it, _)| it.path != kustomization.path) {
                    // It is the base of an overlay elsewhere.
                    break;
                }
                inner = folder;
            }
            if !self.snapshot.deliveries.at(folder).is_empty() {
                break;
            }
        }
        missing
    }

    /// An environment that has deleted the object from its base cannot list another of that name.
    /// These edits each take back such a deletion.
    fn undeletions(&self, id: &ResourceId, asked: &Value) -> Vec<Result<Files, Problem>> {
        let tree = &self.snapshot.tree;
        let deletes_it = |it: &Value| {
            it["$patch"] == "delete"
                && it["kind"] == asked["kind"]
                && id.name.contains(text(&it["metadata"]["name"]))
        };
        let mut edits = Vec::new();
        for kustomization in self.snapshot.patching_kustomizations() {
            let is_elsewhere =
                kustomization.namespace().is_some_and(|it| Some(it) != id.namespace.as_deref());
            for (index, entry) in
                items(&kustomization.object["patches"]).enumerate().filter(|_| !is_elsewhere)
            {
                let (file, documents) = patches::content(tree, kustomization.folder(), entry);
                let Some(deletion) = documents.iter().find(|it| deletes_it(it)) else { continue };
                let mut editor = Editor::new(tree);
                let edited = match file {
                    Some(file) => editor.remove(&file, deletion),
                    None => editor.edit_whole(&kustomization.path, |it| {
                        super::editor::remove_item(it, "patches", index, true)
                    }),
                };
                edits.push(edited.map(|()| editor.files));
            }
        }
        for delivery in self.snapshot.deliveries.all() {
            let Renderer::Kustomize(additions) = &delivery.renderer else { continue };
            let is_deletion = |it: &Value| patches::content(tree, "", it).1.iter().any(deletes_it);
            let index = additions.get("patches").and_then(|it| items(it).position(is_deletion));
            if let Some((index, field)) =
                index.zip(delivery.definition.as_ref().and_then(|it| it.patches.as_ref()))
            {
                edits.push(super::layers::edit_definition(&self.snapshot, delivery, |it| {
                    field.index(index).set(it, None)
                }));
            }
        }
        edits.truncate(MOST_PLACES);
        edits
    }
}
