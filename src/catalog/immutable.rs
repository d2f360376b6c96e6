//! The fields that a provider refuses to change in place. Neither CRDs nor providers tell.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value;

use crate::manifest;
use crate::model::{FieldPath, ObjectRef, Step};

const ANNOTATION: &str = "claimdesk.io/immutable-fields";

/// By `Kind.group`, the paths below `spec.forProvider`.
type Table = BTreeMap<String, Vec<FieldPath>>;

static BUILT_IN: LazyLock<Table> = LazyLock::new(|| {
    read(include_str!("immutable.yaml")).expect("a test reads the built-in table")
});

/// The built-in table, and what Compositions add to it.
#[derive(Debug, Default)]
pub struct ImmutableFields(Table);

impl ImmutableFields {
    pub(super) fn add_from(&mut self, composition: &Value) -> Result<(), String> {
        let Some(text) = composition["metadata"]["annotations"][ANNOTATION].as_str() else {
            return Ok(());
        };
        for (kind, fields) in read(text).map_err(|why| format!("{ANNOTATION}: {why}"))? {
            self.0.entry(without_scope(&kind)).or_default().extend(fields);
        }
        Ok(())
    }

    pub fn has(&self, part: &ObjectRef, field: &FieldPath) -> bool {
        let kind = without_scope(&format!("{}.{}", part.kind, part.group()));
        let keys: FieldPath =
            field.steps().iter().filter(|it| matches!(it, Step::Key(_))).cloned().collect();
        let mut known = [&*BUILT_IN, &self.0].into_iter().filter_map(|it| it.get(&kind)).flatten();
        let settings = FieldPath::from("spec.forProvider");
        known.any(|it| keys.is_within(&settings.join(it)))
    }
}

/// A provider serves its namespaced kinds in a group with `.m.` in it.
fn without_scope(kind: &str) -> String {
    kind.replace(".m.", ".")
}

fn read(text: &str) -> Result<Table, String> {
    let document = manifest::read(text.as_bytes()).map_err(|error| error.to_string())?.pop();
    let table: Table = document.map_or(Ok(Table::new()), |it| manifest::settings(it.object))?;
    match table.keys().find(|it| !it.contains('.')) {
        Some(kind) => Err(format!("{kind} needs its API group, as in Instance.rds.aws.upbound.io")),
        None => Ok(table),
    }
}
