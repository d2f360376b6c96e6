//! The field by which a resource asks not to be deleted.

use serde_json::Value;

use super::Product;
use crate::model::{Code, Fault, FieldPath};

impl Product {
    /// The protection field, if it is on in this object, which has its defaults.
    pub fn protection_in(&self, object: &Value) -> Option<&FieldPath> {
        self.protection_field
            .as_ref()
            .filter(|field| field.find(object) == Some(&Value::Bool(true)))
    }

    /// Why a resource with this manifest may not be deleted. What is live counts too, since that
    /// is what Crossplane goes by.
    pub fn deletion_refusal(&self, manifest: &Value, live: Option<&Value>) -> Option<Fault> {
        let field = self.protection_field.as_ref()?;
        let is_on = |object: Value| self.protection_in(&object).is_some();
        let (message, hint) = if is_on(self.stored(manifest, live)) {
            let hint = format!("set {field} to false in an update, and delete once that is ready");
            ("protects it from deletion", hint)
        } else if is_on(self.defaulted(live?)) {
            let hint = "wait until the cluster has what Git says".to_owned();
            ("still protects it from deletion on the cluster", hint)
        } else {
            return None;
        };
        Some(Fault::new(field.clone(), Code::Protected, message).with_hint(hint))
    }

    /// A warning if an update ends the protection. `before` and `after` have their defaults.
    pub fn lifted_protection(
        &self,
        before: &Value,
        after: &Value,
        live: Option<&Value>,
    ) -> Option<Fault> {
        // Git's value may be a variable, which only the cluster has filled in.
        let field = self.protection_in(before).or_else(|| self.protection_in(live?))?;
        let is_lifted =
            field.find(before) != field.find(after) && self.protection_in(after).is_none();
        let message = "is switched off, so nothing protects the resource from deletion any more";
        is_lifted.then(|| Fault::new(field.clone(), Code::ProtectionLifted, message))
    }
}
