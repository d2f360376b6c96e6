//! What an object is made of along one include chain, and the edits of those layers.

use serde_json::{Value, json};

use super::conflict::conflict;
use super::editor::{Editor, Files, changes, remove_item, uneditable};
use super::fields::{Assignment, assign_all, assignments};
use super::patches::{self, Holder, Patch};
use crate::delivery::{Delivery, IncludeChain, path};
use crate::inventory::{Object, Snapshot};
use crate::manifest;
use crate::model::{Code, FieldPath, Problem, text};

/// Each is sought in every patch. More than these go into a new patch instead.
const MOST_FIELDS_IN_PLACE: usize = 1000;

pub struct Layers<'a> {
    snapshot: &'a Snapshot,
    object: &'a Object,
    pub written: &'a Value,
    chain: IncludeChain,
    holders: Vec<Holder>,
    patches: Vec<Patch>,
}

/// Changes the object that defines a delivery, which may itself be in an overlay.
pub fn edit_definition(
    snapshot: &Snapshot,
    delivery: &Delivery,
    change: impl FnOnce(&mut Value),
) -> Result<Files, Problem> {
    let definition = snapshot.definition_of(delivery).filter(|it| !it.is_from_chart());
    let not_in_git = || {
        conflict(
            Code::OverlayConflict,
            format!("{} is not defined where we can edit it", delivery.name),
        )
    };
    let definition = definition.ok_or_else(not_in_git)?;
    let mut new = Value::clone(&definition.value);
    change(&mut new);
    // Its own delivery's definition may be itself, so it takes no patch there.
    let layers =
        Layers::all(snapshot, definition).next().ok_or_else(not_in_git)?.without_definition();
    let (wanted, places) = (assignments(definition, &new, layers.written), layers.places());
    layers.in_place(&wanted, &places)?.map_or_else(|| layers.all_in(Place::Manifest, &wanted), Ok)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Manifest,
    /// In the holder of this number.
    NewPatch(usize),
}

impl<'a> Layers<'a> {
    pub fn all(snapshot: &'a Snapshot, object: &'a Object) -> impl Iterator<Item = Self> {
        let manifests = snapshot.manifests_of(object).into_iter();
        manifests.flat_map(move |(_, written)| {
            patches::chains(&snapshot.tree, object, written).into_iter().map(move |chain| {
                let holders = patches::holders(&snapshot.tree, object, &chain);
                let patches = patches::reaching(&snapshot.tree, object, written, &holders);
                Self { snapshot, object, written, chain, holders, patches }
            })
        })
    }

    fn without_definition(mut self) -> Self {
        self.holders.retain(|it| matches!(it, Holder::Kustomization(_)));
        self.patches.retain(|it| it.holder < self.holders.len());
        self
    }

    /// Whether nothing reads the file but the object's own environment.
    fn is_private(&self, file: &str) -> bool {
        let Self { snapshot, object, .. } = *self;
        let twins = Vec::from_iter(
            snapshot
                .named(&object.kind, &object.name)
                .filter(|it| it.path == object.path && it.is_twin_of(object)),
        );
        let mut roots = snapshot.roots_reading(file);
        roots.retain(|root| twins.iter().all(|it| it.root() != root));
        roots == [object.root()]
    }

    fn owns_manifest(&self) -> bool {
        self.is_private(&self.object.path)
            && (!self.object.is_built
                || patches::chains(&self.snapshot.tree, self.object, self.written).len() == 1)
    }

    fn owns(&self, holder: usize) -> bool {
        let (tree, file) = (&self.snapshot.tree, &*self.object.path);
        match &self.holders[holder] {
            Holder::Definition => self.patches_field().is_some(),
            Holder::Kustomization(own) => {
                let chains = patches::chains(tree, self.object, self.written);
                let passing = chains
                    .iter()
                    .filter(|chain| chain.kustomizations.iter().any(|it| it.path == own.path));
                let is_in_chain = self.chain.kustomizations.iter().any(|it| it.path == own.path);
                is_in_chain
                    && self.is_private(&own.path)
                    && passing.count() == 1
                    && patches::leads_once(tree, own, file)
            }
        }
    }

    fn owns_patch(&self, patch: &Patch) -> bool {
        patch.is_named
            && self.owns(patch.holder)
            && patch.file.as_ref().is_none_or(|it| {
                self.is_private(it) && self.snapshot.tree.referrers(it).count() == 1
            })
    }

    fn patches_field(&self) -> Option<&'a FieldPath> {
        self.object.delivery()?.definition.as_ref()?.patches.as_ref()
    }

    /// Where all of an edit could go, the best first. A manifest that is shared comes last, so that
    /// its refusal can say with whom.
    pub fn places(&self) -> Vec<Place> {
        let holders = (0..self.holders.len()).filter(|it| self.owns(*it)).map(Place::NewPatch);
        match self.owns_manifest() {
            true if self.patches.is_empty() && !self.object.is_built => vec![Place::Manifest],
            true => [Place::Manifest].into_iter().chain(holders).collect(),
            false => holders.chain([Place::Manifest]).collect(),
        }
    }

    /// Each field where it is decided now, if that is the object's own, or else just after that.
    /// None if one has no such place.
    pub fn in_place(
        &self,
        wanted: &[Assignment],
        places: &[Place],
    ) -> Result<Option<Files>, Problem> {
        if wanted.len() > MOST_FIELDS_IN_PLACE && !self.patches.is_empty() {
            return Ok(None);
        }
        let (mut in_manifest, mut edited, mut rest) =
            (Vec::new(), self.patches.clone(), Vec::new());
        let mut least_holder = 0;
        for assignment in wanted {
            let last = self.patches.iter().rposition(|it| it.touches(&assignment.field));
            let mut own = (last.unwrap_or_default()..self.patches.len())
                .filter(|it| self.owns_patch(&self.patches[*it]));
            if last.is_none() && places.first() == Some(&Place::Manifest) && self.owns_manifest() {
                in_manifest.push(assignment);
            } else if let Some(at) = own.next() {
                let is_set_below = assignment.field.find(self.written).is_some()
                    || self.patches[..at].iter().any(|it| it.touches(&assignment.field));
                edited[at].assign(assignment, self.object, is_set_below);
            } else {
                least_holder = least_holder.max(last.map_or(0, |it| self.patches[it].holder));
                rest.push(assignment.clone());
            }
        }
        let (mut editor, mut manifest) = (Editor::new(&self.snapshot.tree), self.written.clone());
        assign_all(&mut manifest, in_manifest);
        if manifest != *self.written {
            editor.edit(&self.object.path, self.written, &manifest)?;
        }
        for (old, new) in
            self.patches.iter().zip(&edited).filter(|(old, new)| old.document != new.document)
        {
            self.replace(
                &mut editor,
                old,
                Some(&new.document).filter(|it| it.as_array().is_none_or(|it| !it.is_empty())),
            )?;
        }
        if !rest.is_empty() {
            let later = places.iter().find_map(|it| {
                if let Place::NewPatch(it) = it {
                    Some(*it).filter(|it| *it >= least_holder)
                } else {
                    None
                }
            });
            let Some(holder) = later else { return Ok(None) };
            self.append(&mut editor, holder, self.merge_patch(&rest))?;
        }
        Ok(Some(editor.files))
    }

    pub fn all_in(&self, place: Place, wanted: &[Assignment]) -> Result<Files, Problem> {
        let mut editor = Editor::new(&self.snapshot.tree);
        match place {
            Place::NewPatch(holder) => {
                self.append(&mut editor, holder, self.merge_patch(wanted))?
            }
            Place::Manifest => {
                let mut manifest = self.written.clone();
                assign_all(&mut manifest, wanted);
                editor.edit(&self.object.path, self.written, &manifest)?;
            }
        }
        Ok(editor.files)
    }

    /// The object's own patches go with it, since one that finds no object fails the build.
    pub fn deletion(&self, place: Place) -> Result<Files, Problem> {
        let mut editor = Editor::new(&self.snapshot.tree);
        for patch in self.patches.iter().rev().filter(|it| self.owns_patch(it)) {
            self.replace(&mut editor, patch, None)?;
        }
        match place {
            Place::Manifest => editor.remove(&self.object.path, self.written)?,
            Place::NewPatch(holder) => {
                let mut patch = patches::blank(self.object, self.written);
                patch["$patch"] = "delete".into();
                self.append(&mut editor, holder, patch)?;
            }
        }
        Ok(editor.files)
    }

    fn merge_patch(&self, wanted: &[Assignment]) -> Value {
        let mut patch = patches::blank(self.object, self.written);
        wanted
            .iter()
            .for_each(|it| it.field.set(&mut patch, Some(it.value.clone().unwrap_or_default())));
        patch
    }

    fn append(&self, editor: &mut Editor, holder: usize, patch: Value) -> Result<(), Problem> {
        let mut entry = json!({"patch": manifest::write(&patch)});
        if let Holder::Kustomization(own) = &self.holders[holder] {
            let verb = if patch["$patch"].is_null() { "patch" } else { "delete" };
            let name =
                format!("{}-{}.{verb}.yaml", text(&patch["kind"]).to_lowercase(), self.object.name);
            let file = path::child(own.folder(), &name);
            let is_free = editor
                .files
                .get(&file)
                .map_or_else(|| editor.tree.obstacle_to(&file).is_none(), Option::is_none);
            if is_free && crate::schema::is_dns_subdomain(&name) {
                editor.write(&file, &patch);
                entry = json!({"path": name});
            }
        }
        self.edit_list(editor, holder, |owner| {
            let mut list = owner["patches"].as_array().cloned().unwrap_or_default();
            list.push(entry);
            FieldPath::from("patches").set(owner, Some(list.into()));
        })
    }

    /// Gives a patch another content, or with none takes it out.
    fn replace(
        &self,
        editor: &mut Editor,
        patch: &Patch,
        new: Option<&Value>,
    ) -> Result<(), Problem> {
        let mut outcome = Ok(());
        match (&patch.file, new) {
            (Some(file), Some(new)) => editor.edit(file, &patch.document, new),
            (Some(file), None) => editor.remove(file, &patch.document),
            (None, _) => self.edit_list(editor, patch.holder, |owner| {
                let entry = FieldPath::root().key(patch.list).index(patch.index);
                let field =
                    if patch.list == "patchesStrategicMerge" { entry } else { entry.key("patch") };
                let old = field.find(owner).map_or("", text);
                let edited = match new {
                    Some(new) => manifest::edit(old, &patch.document, new).map(Some),
                    None => manifest::remove(old, &patch.document),
                };
                match edited {
                    Ok(Some(edited)) => field.set(owner, Some(edited.into())),
                    Ok(None) => remove_item(owner, patch.list, patch.index, true),
                    Err(error) => outcome = Err(uneditable("an inline patch", error)),
                }
            }),
        }
        .and(outcome)
    }

    /// `change` gets the map that has the lists.
    fn edit_list(
        &self,
        editor: &mut Editor,
        holder: usize,
        change: impl FnOnce(&mut Value),
    ) -> Result<(), Problem> {
        let own = match &self.holders[holder] {
            Holder::Kustomization(own) => return editor.edit_whole(&own.path, change),
            Holder::Definition => self.patches_field().map_or(&[][..], FieldPath::steps),
        };
        let Some(delivery) = self.object.delivery() else { return Ok(()) };
        let owner = FieldPath::from_iter(own.iter().take(own.len().saturating_sub(1)).cloned());
        // An earlier step of this edit may have changed the definition already.
        let snapshot = self.snapshot.update(changes(&editor.files), None).snapshot;
        let files = edit_definition(&snapshot, delivery, |definition| {
            let mut settings = owner.find(definition).cloned().unwrap_or_else(|| json!({}));
            change(&mut settings);
            owner.set(definition, Some(settings));
        })?;
        editor.files.extend(files);
        Ok(())
    }
}
