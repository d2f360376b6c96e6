//! Finding the one manifest that an update or a delete is to edit, in a repository that people
//! write to as well.

use crate::git::{Entry, Index};
use crate::model::{Fault, Problem, ProblemKind, ResourceId};
use crate::service::Estate;
use crate::service::estate::Manifest;

impl Estate {
    /// Manifests that `is_visible` refuses are as good as absent.
    pub(super) fn editable_manifest(
        &self,
        id: &ResourceId,
        is_visible: impl Fn(&Manifest) -> bool,
    ) -> Result<Manifest, Problem> {
        let conflict = |code, message| {
            Problem::about(ProblemKind::Conflict, Fault::new("metadata.name", code, message))
        };
        let mut found = self.manifests(id);
        found.retain(&is_visible);
        if found.len() > 1 {
            let paths: Vec<_> = found.iter().map(|it| it.entry.path.as_str()).collect();
            let message = format!("{id} is in Git more than once: {}", paths.join(", "));
            return Err(conflict("ambiguous_manifest", message));
        }
        let rendered = || self.rendered_as(id).into_iter().find(&is_visible);
        let Some(manifest) = found.pop().or_else(rendered) else {
            let message = format!("Git has no manifest of {id}");
            let fault = Fault::new("metadata.name", "not_found", message);
            let hint = self.unreadable_holder(id).map(|it| it.message);
            return Err(Problem::about(ProblemKind::NotFound, Fault { hint, ..fault }));
        };
        let overlay = overlay_on(&self.branch(&manifest.target)?.index(), &manifest.entry);
        match overlay {
            None => Ok(manifest),
            Some(why) => {
                let message =
                    format!("{id} has to be edited by hand, in {}: {why}", manifest.entry.path);
                Err(conflict("overlay_conflict", message))
            }
        }
    }

    /// The manifests that a kustomization turns into this resource, whatever they say themselves.
    pub(super) fn rendered_as(&self, id: &ResourceId) -> Vec<Manifest> {
        let mut found = Vec::new();
        for (target, branch) in &self.branches {
            let index = branch.index();
            let all = &index.kustomizations;
            let candidates: Vec<_> = match all.rename_anything() {
                true => {
                    index.of_product(&id.product).filter(|it| id.name.contains(&it.name)).collect()
                }
                false => index.named(&id.product, &id.name).collect(),
            };
            for entry in candidates.into_iter().filter(|it| all.listing(&it.path).next().is_some())
            {
                let Some(own) = self.locate(target, &index, entry) else { continue };
                let becomes_it = all.renditions(all.listing(&entry.path)).iter().any(|it| {
                    let namespace = it.namespace.or(entry.namespace()).or(own.namespace.as_deref());
                    it.name(&entry.name) == id.name
                        && (id.namespace.is_none() || namespace == id.namespace.as_deref())
                });
                if becomes_it && own.control_plane == id.control_plane {
                    found.push(Manifest { target: target.clone(), entry: entry.clone() });
                }
            }
        }
        found
    }

    /// A warning about a file that does not parse, and that looks as if it held the resource.
    pub(super) fn unreadable_holder(&self, id: &ResourceId) -> Option<Fault> {
        self.branches.values().find_map(|branch| {
            let index = branch.index();
            let (path, _) = index.unreadable().find(|(path, _)| {
                let text = index.text(path).unwrap_or_default().to_lowercase();
                let is_there =
                    id.namespace.as_ref().is_some_and(|it| text.contains(it) || path.contains(it));
                is_there && text.contains(id.kind()) && text.contains(&id.name)
            })?;
            Some(Fault::new(
                "",
                "unreadable_file",
                format!("{path} does not parse, and may hold {id}"),
            ))
        })
    }
}

/// Why an edit of the manifest would not be an edit of exactly one resource.
fn overlay_on(index: &Index, entry: &Entry) -> Option<String> {
    let all = &index.kustomizations;
    let renditions = all.renditions(all.listing(&entry.path));
    if let Some(renaming) = renditions.iter().find(|it| it.renames()) {
        return Some(format!("{} renames it to {}", renaming.by?, renaming.name(&entry.name)));
    }
    if renditions.first()?.namespace != renditions.last()?.namespace {
        return Some(format!(
            "{} is one of several overlays that share it",
            renditions.last()?.by?
        ));
    }
    index.patcher_of(entry).map(|it| format!("{} patches it", it.path))
}
