//! Where a change to an object is written: in its manifest if that gives no other, else in a patch
//! of its own environment, which is made if there is none.

use std::sync::Arc;

use serde_json::Value;

use super::branch::BranchEdit;
use super::editor::{Editor, Files};
use super::fields::{assign_all, assignments};
use super::layers::Layers;
use super::proof::Goal;
use super::template::is_literal;
use crate::inventory::{Object, Snapshot};
use crate::manifest::is_same_object;
use crate::model::{Problem, ResourceId};

/// Each costs a run of kustomize.
const MOST_EDITS: usize = 8;

type Edits<'a> = Box<dyn Iterator<Item = Result<Files, Problem>> + 'a>;

impl BranchEdit<'_> {
    pub(super) fn update(
        &mut self,
        id: &ResourceId,
        object: Arc<Object>,
        new: &Value,
    ) -> Result<(), Problem> {
        if is_same_object(&object.value, new) {
            return Ok(());
        }
        if object.is_from_chart() && !is_literal(&self.snapshot, &object) {
            return self.update_values(id, object, new);
        }
        *self = self.first_proved(
            id,
            &Goal::Becomes(&object, new),
            updates(&self.snapshot, &object, new),
        )?;
        Ok(())
    }

    pub(super) fn delete(&mut self, id: &ResourceId, object: &Arc<Object>) -> Result<(), Problem> {
        let deletions: Edits = match object.is_from_chart() {
            true if is_literal(&self.snapshot, object) => {
                in_manifest(&self.snapshot, object, |editor, old| editor.remove(&object.path, old))
            }
            true => Box::new(super::helm::deletions(&self.snapshot, object)),
            false => Box::new(Layers::all(&self.snapshot, object).flat_map(|layers| {
                let places = layers.places();
                places.into_iter().map(move |place| layers.deletion(place))
            })),
        };
        *self = self.first_proved(id, &Goal::Goes(object), deletions.take(MOST_EDITS))?;
        Ok(())
    }
}

/// The edits that may make `object` into `new`, the least intrusive first.
fn updates<'a>(snapshot: &'a Snapshot, object: &'a Object, new: &'a Value) -> Edits<'a> {
    if object.is_from_chart() {
        return in_manifest(snapshot, object, move |editor, old| {
            let mut edited = old.clone();
            assign_all(&mut edited, &assignments(object, new, old));
            editor.edit(&object.path, old, &edited)
        });
    }
    let edits = Layers::all(snapshot, object).flat_map(move |layers| {
        let (wanted, places) = (assignments(object, new, layers.written), layers.places());
        let in_place = layers.in_place(&wanted, &places).transpose();
        in_place
            .into_iter()
            .chain(places.into_iter().map(move |place| layers.all_in(place, &wanted)))
    });
    Box::new(edits.take(MOST_EDITS))
}

fn in_manifest<'a>(
    snapshot: &'a Snapshot,
    object: &'a Object,
    edit: impl Fn(&mut Editor, &Value) -> Result<(), Problem> + 'a,
) -> Edits<'a> {
    Box::new(snapshot.manifests_of(object).into_iter().take(MOST_EDITS).map(move |(_, written)| {
        let mut editor = Editor::new(&snapshot.tree);
        edit(&mut editor, written).map(|()| editor.files)
    }))
}
