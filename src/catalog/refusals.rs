//! What the API server would accept and we do not: ways for a request to reach beyond the one
//! resource that it asks for.

use std::collections::BTreeSet;

use serde_json::Value;

use super::allowances::Allowances;
use super::walk::{entries, schema_at};
use super::{Product, credentials};
use crate::model::{Code, Fault, FieldPath};

const OUR_DOMAIN: &str = "claimdesk.io";
const SANDBOX_FAILURE: &str = "sandbox.claimdesk.io/fail";
const FLUX_SUBSTITUTION: &str = "kustomize.toolkit.fluxcd.io/substitute";

const BINDING_FIELDS: [&str; 3] = ["resourceRef", "resourceRefs", "claimRef"];
const METADATA_FIELDS: [(&str, &str); 8] = [
    ("ownerReferences", "ties this object's life to another's"),
    ("finalizers", "can block deletion"),
    ("generateName", "leaves the name to chance"),
    ("uid", SERVER_SET),
    ("resourceVersion", SERVER_SET),
    ("managedFields", SERVER_SET),
    ("deletionTimestamp", SERVER_SET),
    ("deletionGracePeriodSeconds", SERVER_SET),
];
const SERVER_SET: &str = "is the API server's to set";

/// Domains of labels and annotations, subdomains included, and the tool that obeys each.
const STEERING_DOMAINS: [(&str, &str); 8] = [
    ("crossplane.io", "Crossplane"),
    ("upjet.upbound.io", "Crossplane"),
    ("argoproj.io", "Argo CD"),
    ("fluxcd.io", "Flux"),
    ("helm.sh", "Helm and Argo CD"),
    ("config.kubernetes.io", "Kustomize"),
    ("config.k8s.io", "Kustomize"),
    ("applyset.kubernetes.io", "kubectl"),
];
/// Read only by `crossplane render`, on the author's own machine.
const HARMLESS_DOMAIN: &str = "render.crossplane.io";

impl Product {
    /// Our own refusals. What `old` has stays allowed as it is, but may be neither changed nor
    /// removed: dropping an external name does as much harm as setting one.
    pub fn refusals(
        &self,
        object: &Value,
        old: Option<&Value>,
        allowed: &Allowances,
    ) -> Vec<Fault> {
        let old = old.unwrap_or(&Value::Null);
        let mut faults = Vec::new();
        for (field, effect) in self.guarded_fields(object) {
            let [now, before] = [object, old].map(|it| field.find(it).filter(|it| !is_blank(it)));
            if now != before && !allowed.allows_field(&field) {
                faults.push(refused(field, &format!("this field {effect}"), "fields"));
            }
        }
        for section in ["labels", "annotations"] {
            let [now, before] = [object, old].map(|it| &it["metadata"][section]);
            let keys: BTreeSet<_> =
                entries(now).chain(entries(before)).map(|(key, _)| key).collect();
            let changed = keys.into_iter().filter(|key| now.get(key) != before.get(key));
            faults.extend(changed.filter_map(|key| judge_key(section, key, now.get(key), allowed)));
        }
        faults.extend(credentials::find(object, old, allowed));
        faults
    }

    fn guarded_fields(&self, object: &Value) -> Vec<(FieldPath, &'static str)> {
        // In a Crossplane 2 composite, what the author declares in spec is the author's own.
        let is_authors = |field: &FieldPath| {
            self.shape.nests_machinery()
                && self.version_of(object).is_ok_and(|it| schema_at(&it.open_api, field).is_some())
        };
        let under = |parent: &str| BINDING_FIELDS.map(|name| FieldPath::from(parent).key(name));
        let bindings = under("spec").into_iter().filter(|it| !is_authors(it));
        let mut fields: Vec<_> = bindings
            .chain(under("spec.crossplane"))
            .map(|field| (field, "binds or adopts existing objects"))
            .collect();
        // Crossplane does not check that a pinned revision belongs to the enforced Composition.
        if self.selection.enforced.is_some() {
            let revision = self.shape.machinery_path().key("compositionRevisionRef");
            fields.push((revision, "can get around the enforced Composition"));
        }
        let effect = "belongs to the actions take_over and manage";
        fields.extend(self.handover.guarded().map(|field| (field.clone(), effect)));
        let metadata = FieldPath::from("metadata");
        fields.extend(METADATA_FIELDS.map(|(name, effect)| (metadata.key(name), effect)));
        fields
    }
}

/// `value` is `None` when the key is being removed.
fn judge_key(
    section: &str,
    key: &str,
    value: Option<&Value>,
    allowed: &Allowances,
) -> Option<Fault> {
    let field = FieldPath::from("metadata").key(section).key(key);
    let domain = key.split_once('/')?.0.to_ascii_lowercase();
    let is_within = |parent: &str| {
        domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    if is_within(OUR_DOMAIN) {
        let message = match key {
            SANDBOX_FAILURE if allowed.sandbox => return None,
            SANDBOX_FAILURE => "this key works only on the sandbox",
            _ => "keys under claimdesk.io are written only by the service",
        };
        return Some(Fault::new(field, Code::ReservedKey, message));
    }
    let is_harmless = domain == HARMLESS_DOMAIN
        || key == FLUX_SUBSTITUTION && value.is_none_or(|it| it == "disabled");
    if is_harmless || allowed.allows_key(key) {
        return None;
    }
    let tool = match (section, key) {
        ("labels", "app.kubernetes.io/instance") => "Argo CD",
        (_, "kubectl.kubernetes.io/last-applied-configuration") => "kubectl",
        _ => STEERING_DOMAINS.iter().find(|(domain, _)| is_within(domain))?.1,
    };
    let effect = match key {
        "crossplane.io/external-name" => "this key can adopt an existing cloud resource".to_owned(),
        _ => format!("this key steers {tool}"),
    };
    Some(refused(field, &effect, "annotations"))
}

fn refused(field: FieldPath, effect: &str, setting: &str) -> Fault {
    let message = format!("{effect}, so a request may not set, change or remove it");
    Fault::new(field, Code::RefusedField, message)
        .with_hint(format!("the operator can allow it with `{setting}` under [allow]"))
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}
