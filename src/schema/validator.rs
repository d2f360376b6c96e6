//! A compiled schema, which runs the API server's checks in the server's order.

use serde_json::Value;

use super::history::OldValue;
use super::node::Node;
use super::report::{Report, Verdict};
use super::{apply, compile, defaults, metadata, rules, shape, values};
use crate::model::{Code, Fault, FieldPath};

/// The `openAPIV3Schema` of one version of a CRD, ready to check objects.
#[derive(Debug)]
pub struct Schema {
    root: Node,
    keeps_status: bool,
}

impl Schema {
    /// Fails only for reasons that the API server shares. Fields are paths into the schema.
    pub fn compile(open_api: &Value) -> Result<Self, Vec<Fault>> {
        compile::root(open_api).map(|root| Self { root, keeps_status: false })
    }

    /// In a CRD without the status subresource, `status` is a field like any other.
    pub fn keeping_status(self, keeps_status: bool) -> Self {
        Self { keeps_status, ..self }
    }

    /// Checks a whole manifest. `old` is the one that it replaces, if any.
    pub fn check(&self, object: &Value, old: Option<&Value>) -> Verdict {
        let (at, mut report) = (FieldPath::root(), Report::default());
        let manifest = defaults::with_plain_numbers(object);
        shape::check(&self.root, &manifest, &at, &mut report);

        let old = old.map(|old| {
            let mut live = self.defaulted(old);
            shape::prune(&self.root, &mut live, self.root.preserves_unknown_fields);
            (defaults::with_plain_numbers(old), live)
        });
        let (effective, excess) = match &old {
            Some((old, live)) => self.filled(&apply::update(&self.root, old, live, &manifest)),
            None => self.filled(&manifest),
        };
        if let Some(excess) = excess {
            let message = format!("the defaults that it would get have {excess}");
            report.error(Fault::new("", Code::TooComplex, message));
            return report.into_verdict(effective);
        }
        let before = old.as_ref().map(|(_, live)| OldValue::new(&self.root, live));
        metadata::check_root(&effective, old.is_none(), &mut report);
        values::check(&self.root, &effective, before, &at, &mut report);
        for fault in report.errors.iter_mut().filter(|_| old.is_some()) {
            apply::explain(fault, &manifest, &effective);
        }
        rules::check(&self.root, &effective, before, &at, &mut report);
        report.into_verdict(effective)
    }

    /// The object as it would be stored: with defaults, without `status`.
    pub fn defaulted(&self, object: &Value) -> Value {
        self.filled(object).0
    }

    /// As [`Self::defaulted`], with the defaults that `live` has kept from earlier manifests.
    pub fn stored(&self, object: &Value, live: Option<&Value>) -> Value {
        let mut stored = self.defaulted(object);
        if let Some(live) = live {
            apply::keep_defaults(&self.root, &mut stored, live);
        }
        stored
    }

    /// What is stored once `object` has been applied in the place of `old`.
    pub fn updated(&self, object: &Value, old: &Value, live: Option<&Value>) -> Value {
        let mut stored = self.stored(old, live);
        shape::prune(&self.root, &mut stored, self.root.preserves_unknown_fields);
        let [object, old] = [object, old].map(defaults::with_plain_numbers);
        self.defaulted(&apply::update(&self.root, &old, &stored, &object))
    }

    /// With what was too much, if it has not got all its defaults.
    fn filled(&self, object: &Value) -> (Value, Option<String>) {
        let mut object = defaults::with_plain_numbers(object);
        let excess = defaults::fill(&self.root, &mut object).err();
        if let Some(fields) = object.as_object_mut().filter(|_| !self.keeps_status) {
            fields.shift_remove("status");
        }
        (object, excess)
    }
}
