//! Writing down what becomes of each part.

use serde_json::Value;

use super::fields;
use super::part::{EXTERNAL_NAME, is_managed};
use super::stand_ins::LATER;
use crate::catalog::ImmutableFields;
use crate::health::External;
use crate::model::{
    FieldPath, ObjectRef, PartAction, PartChange, PartField, Preview, PreviewSource, UnchangedPart,
};

/// A preview is stored with its request, and shown whole.
const MOST_PARTS: usize = 2000;
const MOST_FIELDS: usize = 2000;

/// Where a part is among those of a resource.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub within: &'a [String],
    pub name: &'a str,
    /// Of the composite that it belongs to.
    pub namespace: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Listing {
    parts: Vec<PartChange>,
    /// Each with its namespace.
    unchanged: Vec<(Option<String>, UnchangedPart)>,
    fields: usize,
}

impl Listing {
    pub fn create(&mut self, place: Place, part: &Value) {
        self.add(place, PartAction::Create, part, fields::of_new(part));
    }

    /// `existing` is the part as it is when Crossplane deletes it.
    pub fn remove(&mut self, place: Place, existing: &Value) {
        let is_orphaned = External::of(existing).is_some_and(|it| it.is_orphaned);
        let action = if is_orphaned { PartAction::Orphan } else { PartAction::Delete };
        self.add(place, action, existing, Vec::new());
    }

    pub fn abandon(&mut self, place: Place, existing: &Value) {
        self.add(place, PartAction::Orphan, existing, Vec::new());
    }

    pub fn update(
        &mut self,
        place: Place,
        [old, new, existing]: [&Value; 3],
        immutable: &ImmutableFields,
        is_unstable: impl Fn(&FieldPath) -> bool,
    ) {
        let mut fields = fields::of_update(old, new, existing);
        fields.retain(|it| !is_unstable(&it.field));
        let is_renamed = |it: &PartField| {
            it.field == FieldPath::from("metadata.annotations").key(EXTERNAL_NAME)
                && !it.after.is_null()
        };
        // The provider then looks for the new name, and forgets what has the old one.
        if is_managed(new) && external_name(existing).is_some() && fields.iter().any(is_renamed) {
            self.abandon(place, existing);
            return self.create(place, new);
        }
        let id = ObjectRef::of(existing);
        if fields.is_empty() {
            let Place { within, name, namespace } = place;
            let part = UnchangedPart {
                name: name.to_owned(),
                within: within.to_vec(),
                kind: id.kind.to_string(),
            };
            return self.unchanged.push((id.namespace.filter(|it| Some(&**it) != namespace), part));
        }
        for field in &mut fields {
            field.immutable = !field.after.is_null() && immutable.has(&id, &field.field);
        }
        self.add(place, PartAction::Update, existing, fields);
    }

    /// `namespace` is the resource's own.
    pub fn finish(
        mut self,
        source: PreviewSource,
        namespace: Option<&str>,
        mut gaps: Vec<String>,
    ) -> Preview {
        if self.fields > MOST_FIELDS {
            gaps.push(format!("only {MOST_FIELDS} of its {} fields are listed", self.fields));
        }
        // Losses come first, so they are the last to be left out.
        self.parts.sort_by_key(|it| it.action);
        if self.parts.len() > MOST_PARTS {
            gaps.push(format!("only {MOST_PARTS} of its {} parts are listed", self.parts.len()));
            self.parts.truncate(MOST_PARTS);
        }
        // What is in another namespace is not for every reader, and has nothing to tell.
        let own =
            self.unchanged.into_iter().filter(|(it, _)| it.is_none() || it.as_deref() == namespace);
        let unchanged = own.map(|(_, part)| part).take(MOST_PARTS).collect();
        Preview { unchanged, ..Preview::of(source, self.parts, &gaps) }
    }

    fn add(&mut self, place: Place, action: PartAction, part: &Value, mut fields: Vec<PartField>) {
        let room = MOST_FIELDS.saturating_sub(self.fields);
        self.fields += fields.len();
        fields.truncate(room);
        let ObjectRef { api_version, kind, namespace, .. } = ObjectRef::of(part);
        self.parts.push(PartChange {
            action,
            name: place.name.to_owned(),
            within: place.within.to_vec(),
            api_version: api_version.to_string(),
            kind: kind.to_string(),
            namespace: place.namespace.map(str::to_owned).or(namespace),
            external_name: external_name(part),
            fields,
            withheld: false,
        });
    }
}

fn external_name(part: &Value) -> Option<String> {
    let annotated = || part["metadata"]["annotations"][EXTERNAL_NAME].as_str().map(str::to_owned);
    let name = External::of(part).and_then(|it| it.name).map(String::from).or_else(annotated);
    name.filter(|it| !it.contains(LATER))
}

/// A part as the sandbox would make it.
pub struct SimulatedPart {
    pub name: String,
    pub within: Vec<String>,
    pub object: Value,
}

/// The sandbox gives every spec the same parts, in the same order.
pub fn simulated(
    old: Option<Vec<SimulatedPart>>,
    new: &[SimulatedPart],
    immutable: &ImmutableFields,
) -> Preview {
    let (mut listing, mut old) = (Listing::default(), old.into_iter().flatten());
    for SimulatedPart { name, within, object } in new {
        let place = Place { within, name, namespace: object["metadata"]["namespace"].as_str() };
        match old.next() {
            Some(old) => {
                listing.update(place, [&old.object, object, &old.object], immutable, |_| false)
            }
            None => listing.create(place, object),
        }
    }
    listing.finish(PreviewSource::Simulated, None, Vec::new())
}
