//! Plays a provider built with upjet: one managed resource, and the cloud behind it.

use serde_json::{Value, json};

use super::failure::{Effect, InjectedFault};
use super::objects::{bare_condition, condition};
use super::values::{disturb, scalars};

#[derive(Default)]
pub struct Cloud {
    /// The values that the cloud has. None until the resource is created.
    pub values: Option<Value>,
}

/// What a controller has to say after one round.
pub struct Report {
    pub status: Value,
    /// The reason and the message of a Warning event.
    pub warning: Option<(String, String)>,
}

impl Report {
    pub fn of(conditions: impl IntoIterator<Item = Value>) -> Self {
        let conditions: Value = conditions.into_iter().collect();
        Self { status: json!({"conditions": conditions}), warning: None }
    }

    /// An error touches only `Synced`, and leaves an earlier `Ready` standing.
    pub fn error(event: &str, message: &str) -> Self {
        let report = Self::of([condition("Synced", false, "ReconcileError", message)]);
        // An event does not name the step that failed.
        let step = message.split_once(" failed: ").filter(|(step, _)| !step.contains(' '));
        let told = step.map_or(message, |(_, rest)| rest);
        Self { warning: Some((event.to_owned(), told.to_owned())), ..report }
    }

    pub fn paused() -> Self {
        let message = "Reconciliation (including deletion) is paused via the pause annotation";
        Self::of([condition("Synced", false, "ReconcilePaused", message)])
    }

    fn and(mut self, condition: Value) -> Self {
        if let Some(conditions) = self.status["conditions"].as_array_mut() {
            conditions.push(condition);
        }
        self
    }
}

impl Cloud {
    /// Whatever is named exists, and differs in one value from what was first asked for.
    pub fn observe(&mut self, wanted: &Value) -> Report {
        let found = self.values.get_or_insert_with(|| {
            let mut found = wanted.clone();
            scalars(wanted).last().inspect(|it| disturb(&mut found, &it.path));
            found
        });
        let mut report = Report::of([synced(), bare_condition("Ready", true, "Available", "")]);
        report.status["atProvider"] = found.clone();
        report
    }

    /// `is_due` says that a call to the cloud has had the time that it takes.
    pub fn reconcile(
        &mut self,
        wanted: &Value,
        fault: Option<&InjectedFault>,
        is_due: bool,
    ) -> Report {
        let verb = if self.values.is_some() { "Update" } else { "Create" };
        let message = fault.map_or("", |it| &it.message);
        let report = match fault.map(|it| &it.effect) {
            Some(Effect::Paused) => return Report::paused(),
            Some(Effect::Error(event)) => return Report::error(event, message),
            Some(Effect::Custom) => failed(verb, message).and(succeeded()),
            Some(Effect::Refused) => refused(verb, message),
            Some(Effect::RefusedQuietly) => refused(verb, message).and(synced()),
            Some(Effect::Slow) => Report::of([synced(), succeeded()]),
            _ => {
                if is_due {
                    self.values = Some(wanted.clone());
                }
                Report::of([synced(), succeeded()])
            }
        };
        // Whatever has failed, it is ready as long as it exists.
        let mut report = report.and(match self.values {
            Some(_) => bare_condition("Ready", true, "Available", ""),
            None => condition("Ready", false, "Creating", ""),
        });
        report.status["atProvider"] = self.values.clone().unwrap_or_else(|| json!({}));
        report
    }
}

/// Crossplane applies all parts at once, so a provider's first try finds a sibling missing.
pub fn too_early() -> Report {
    failed("Create", "api error NetworkLinkNotFound: the network link does not exist")
        .and(condition("Ready", false, "Creating", ""))
}

/// The same on the way out, where the sibling is still there.
pub fn still_in_use() -> Report {
    failed(
        "Delete",
        "api error DependencyViolation: the network link has dependencies and cannot be deleted",
    )
    .and(condition("Ready", false, "Deleting", ""))
}

pub fn deleting(fault: Option<&InjectedFault>) -> Report {
    let report = match fault {
        Some(InjectedFault { effect: Effect::Paused, .. }) => return Report::paused(),
        Some(fault) => refused("Delete", &fault.message),
        None => Report::of([synced()]),
    };
    report.and(condition("Ready", false, "Deleting", ""))
}

pub fn synced() -> Value {
    condition("Synced", true, "ReconcileSuccess", "")
}

fn succeeded() -> Value {
    bare_condition("LastAsyncOperation", true, "Success", "")
}

fn failed(verb: &str, message: &str) -> Report {
    let message = format!("{} failed: {message}", verb.to_lowercase());
    Report::error(&format!("Cannot{verb}ExternalResource"), &message)
}

fn refused(verb: &str, answer: &str) -> Report {
    let step = verb.to_lowercase();
    let message =
        format!("async {step} failed: failed to {step} the resource: [{{0 {answer}  []}}]");
    let reason = format!("Async{verb}Failure");
    failed(verb, &message).and(bare_condition("LastAsyncOperation", false, &reason, &message))
}
