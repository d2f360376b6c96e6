//! The values of a Helm release: where each is set, and where another may be written.

use std::sync::Arc;

use serde_json::{Value, json};

use super::conflict::conflict;
use super::editor::{Editor, Files, edited_whole};
use super::layers::edit_definition;
use crate::delivery::{self, Delivery, Release, Renderer, path};
use crate::inventory::{Object, Snapshot};
use crate::manifest;
use crate::model::{Code, FieldPath, Problem, Step};

pub struct Values<'a> {
    snapshot: &'a Snapshot,
    delivery: &'a Delivery,
    /// Any object of the release.
    object: &'a Object,
    /// A later one wins.
    layers: Vec<(Location<'a>, Value)>,
    pub merged: Value,
}

#[derive(Clone)]
enum Location<'a> {
    /// A file that only this release reads.
    Own(String),
    /// The chart's defaults, where no other release has the chart.
    Chart(String),
    Definition(&'a FieldPath),
    /// Not ours to edit.
    Other,
}

impl<'a> Values<'a> {
    pub fn of(snapshot: &'a Snapshot, object: &'a Object) -> Option<Self> {
        let delivery = object.delivery()?;
        let Renderer::Helm(release @ Release { follows_files, .. }) = &delivery.renderer else {
            return None;
        };
        let file = |file: String, location: fn(String) -> Location<'a>| {
            let values =
                snapshot.tree.documents(&file).first().map_or(json!({}), |it| Value::clone(it));
            let is_own = *follows_files
                && snapshot.tree.text(&file).is_some()
                && count_readers(snapshot, &file) == 1;
            (if is_own { location(file) } else { Location::Other }, values)
        };
        let defaults = (!release.replaces_defaults)
            .then(|| file(path::child(&delivery.path, "values.yaml"), Location::Chart));
        let mut layers = Vec::from_iter(defaults);
        layers.extend(release.values.iter().map(|it| match it {
            delivery::Values::File { path, .. } => file(path.clone(), Location::Own),
            delivery::Values::Inline(values) => (Location::Other, values.clone()),
        }));
        let field = delivery.definition.as_ref().and_then(|it| it.values.as_ref());
        if let Some((definition, field)) = snapshot.definition_of(delivery).zip(field) {
            let inline = field.find(&definition.value).map_or(json!({}), |it| match it.as_str() {
                Some(text) => manifest::read(text.as_bytes())
                    .ok()
                    .and_then(|mut it| it.pop())
                    .map_or(json!({}), |it| it.object),
                None => it.clone(),
            });
            layers.pop_if(|(location, values)| {
                matches!(location, Location::Other) && *values == inline
            });
            layers.push((Location::Definition(field), inline));
        }
        let mut merged = json!({});
        layers
            .iter()
            .filter(|(_, it)| it.is_object())
            .for_each(|(_, it)| json_patch::merge(&mut merged, it));
        Some(Self { snapshot, delivery, object, layers, merged })
    }

    /// Sets a value, or with none takes it out.
    pub fn set(&self, key: &FieldPath, value: Option<Value>) -> Result<Files, Problem> {
        let mut merged = self.merged.clone();
        key.set(&mut merged, value);
        // A list replaces the one before it whole.
        let key = FieldPath::from_iter(
            key.steps().iter().take_while(|it| matches!(it, Step::Key(_))).cloned(),
        );
        let has_it = |(_, values): &(Location, Value)| key.find(values).is_some();
        let last = self.layers.iter().rposition(has_it).unwrap_or_default();
        let preference = |at: &usize| match &self.layers[*at] {
            (Location::Other, _) => None,
            layer @ (Location::Own(_) | Location::Definition(_), _) if has_it(layer) => Some(5),
            (Location::Own(_), _) => Some(4),
            (Location::Definition(_), values) if *values != json!({}) => Some(3),
            (Location::Chart(_), _) => Some(2),
            (Location::Definition(_), _) => Some(1),
        };
        let Some(at) =
            (last..self.layers.len()).filter(|it| preference(it).is_some()).max_by_key(preference)
        else {
            let release = self.object.environment();
            return Err(conflict(
                Code::OverlayConflict,
                format!("{release} has no values of its own in Git"),
            ));
        };
        let is_set_below = self.layers[..at].iter().any(has_it);
        let value = key.find(&merged).cloned().or(is_set_below.then_some(Value::Null));
        let change = |values: &mut Value| key.set(values, value);
        match &self.layers[at].0 {
            Location::Own(file) | Location::Chart(file) => {
                let mut editor = Editor::new(&self.snapshot.tree);
                editor.edit_whole(file, change)?;
                Ok(editor.files)
            }
            Location::Definition(field) => {
                edit_definition(self.snapshot, self.delivery, |definition| {
                    let mut values = field.find(definition).cloned().unwrap_or_default();
                    match values.as_str() {
                        Some(text) => {
                            values = edited_whole(text, change)
                                .unwrap_or_else(|_| text.to_owned())
                                .into()
                        }
                        None => change(&mut values),
                    }
                    field.set(definition, Some(values));
                })
            }
            Location::Other => Ok(Files::new()),
        }
    }

    /// Every map, list and scalar, with its key.
    pub fn all(&self) -> Vec<(FieldPath, &Value)> {
        let mut all = vec![(FieldPath::root(), &self.merged)];
        let mut next = 0;
        while let Some((key, value)) = all.get(next).cloned() {
            all.extend(
                value.as_object().into_iter().flatten().map(|(name, it)| (key.key(name), it)),
            );
            all.extend(
                value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .enumerate()
                    .map(|(index, it)| (key.index(index), it)),
            );
            next += 1;
        }
        all.split_off(1)
    }

    /// The entries that seem to stand for the object: under its name, or with it as their `name`.
    pub fn entries(&self) -> Vec<FieldPath> {
        let name = &*self.object.name;
        let is_part =
            |word: &str| format!("-{name}-").contains(&format!("-{}-", word.to_lowercase()));
        let mut entries = Vec::new();
        for (key, value) in self.all() {
            let own = if let Some(Step::Key(own)) = key.steps().last() {
                own.as_str()
            } else {
                value.as_str().unwrap_or("")
            };
            let word = [value["name"].as_str().unwrap_or(""), own]
                .into_iter()
                .filter(|it| is_part(it))
                .max_by_key(|it| it.len());
            entries.extend(word.map(|it| (it.len(), key.clone())));
        }
        entries.sort_by_key(|(length, _)| std::cmp::Reverse(*length));
        entries.into_iter().map(|(_, key)| key).collect()
    }
}

/// How many releases take values from a file.
fn count_readers(snapshot: &Snapshot, file: &str) -> usize {
    let takes_it = |it: &&Arc<Delivery>| {
        let Renderer::Helm(release) = &it.renderer else { return false };
        let is_named = |it: &delivery::Values| matches!(it, delivery::Values::File { path, .. } if path == file);
        release.values.iter().any(is_named) || path::child(&it.path, "values.yaml") == file
    };
    snapshot.deliveries.all().filter(takes_it).count()
}
