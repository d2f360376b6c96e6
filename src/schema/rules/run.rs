//! Runs `x-kubernetes-validations`.
//!
//! The server runs no rule while the object has certain other faults. We run them all, so that a
//! developer sees everything at once, and keep quiet about rules that trip over such a fault.

use std::collections::HashSet;

use serde_json::Value;

use super::convert::to_cel;
use crate::model::{Code, Fault, FieldPath};
use crate::schema::cel::{EvalError, Meter, Val};
use crate::schema::history::OldValue;
use crate::schema::node::{Node, Rule};
use crate::schema::report::Report;

const LONGEST_MESSAGE: usize = 5 * 1024;

/// `at` is where `value` stands, and `report` holds what the other checks found.
pub fn check(
    node: &Node,
    value: &Value,
    before: Option<OldValue>,
    at: &FieldPath,
    report: &mut Report,
) {
    let paths = report.errors.iter().map(|fault| fault.field.steps());
    let ancestors = paths.flat_map(|steps| (0..=steps.len()).map(|length| &steps[..length]));
    let faulty = ancestors.map(|steps| steps.iter().cloned().collect()).collect();
    let mut walk = Walk { report, faulty, meter: Meter::default(), is_out_of_steps: false };
    walk.visit(node, Site { value, before, at, is_unchanged: false });
}

/// A value, and how an update found it.
#[derive(Clone, Copy)]
struct Site<'a> {
    value: &'a Value,
    before: Option<OldValue<'a>>,
    at: &'a FieldPath,
    /// Whether it, or something that holds it, is as it was.
    is_unchanged: bool,
}

impl<'a> Site<'a> {
    fn child(self, value: &'a Value, before: Option<OldValue<'a>>, at: &'a FieldPath) -> Self {
        let is_unchanged = self.is_unchanged || before.is_some_and(|it| it.is_same_as(value));
        Self { value, before, at, is_unchanged }
    }
}

struct Walk<'a> {
    report: &'a mut Report,
    /// The values that have or hold a fault already.
    faulty: HashSet<FieldPath>,
    meter: Meter,
    is_out_of_steps: bool,
}

impl Walk<'_> {
    fn visit(&mut self, node: &Node, site: Site) {
        if site.value.is_null() || self.is_out_of_steps || self.report.is_full() {
            return;
        }
        if !node.rules.is_empty() {
            self.run_rules(node, site);
        }
        match (site.value, node.items.as_deref()) {
            (Value::Object(fields), _) => {
                for (key, value) in fields {
                    if let Some(field) = node.field(key).filter(|it| it.holds_rules) {
                        let before = site.before.and_then(|it| it.field(key));
                        self.visit(field, site.child(value, before, &site.at.key(key)));
                    }
                }
            }
            (Value::Array(items), Some(schema)) if schema.holds_rules => {
                let predecessor = OldValue::items(site.before);
                for (index, item) in items.iter().enumerate() {
                    self.visit(schema, site.child(item, predecessor(item), &site.at.index(index)));
                }
            }
            _ => {}
        }
    }

    fn run_rules(&mut self, node: &Node, site: Site) {
        let this = to_cel(node, site.value);
        let old = site.before.map(|it| it.value).filter(|it| !it.is_null());
        let old = old.map(|old| to_cel(node, old));
        let optional_old = Val::optional(old.clone());
        for rule in &node.rules {
            let seen = if rule.has_optional_old_self { Some(&optional_old) } else { old.as_ref() };
            if self.is_out_of_steps || rule.program.uses_old_self && seen.is_none() {
                continue;
            }
            match rule.program.run(&this, seen, &mut self.meter) {
                Ok(Val::Bool(true)) => {}
                Ok(_) => self.report_failure(rule, &this, old.as_ref(), site),
                Err(error) => self.report_error(rule, error, site.at),
            }
        }
    }

    fn report_failure(&mut self, rule: &Rule, this: &Val, old: Option<&Val>, site: Site) {
        let computed =
            match rule.message_program.as_ref().map(|it| it.run(this, old, &mut self.meter)) {
                Some(Ok(Val::Text(text))) => Some(text.trim().to_owned()),
                _ => None,
            };
        let message = computed
            .filter(|it| (1..=LONGEST_MESSAGE).contains(&it.len()) && !it.contains('\n'))
            .or_else(|| rule.message.clone())
            .unwrap_or_else(|| format!("must satisfy the rule {}", rule.source));
        let first = self.report.errors.len();
        self.report.error(Fault::new(rule.field.clone(), rule.code, message).within(site.at));
        if site.is_unchanged && !rule.program.uses_old_self {
            self.report.ratchet_from(first);
        }
    }

    fn report_error(
        &mut self,
        Rule { source, message, .. }: &Rule,
        error: EvalError,
        at: &FieldPath,
    ) {
        match error {
            EvalError::Failed(_) if self.faulty.contains(at) => {}
            EvalError::Failed(why) => {
                let text = format!("makes the rule {source} end in an error: {why}");
                let fault = Fault::new(at.clone(), Code::RuleFailed, text);
                self.report.error(Fault { hint: message.clone(), ..fault });
            }
            EvalError::Unsupported(what) => {
                let text = format!("the rule {source} was not evaluated, since it uses {what}");
                self.report.not_evaluated(at, text);
            }
            EvalError::OutOfSteps => {
                self.is_out_of_steps = true;
                let (rule, all) = (Meter::STEPS_PER_RULE, Meter::STEPS_PER_OBJECT);
                let text = format!(
                    "makes the rule {source} exceed the limit of {rule} CEL steps, \
                     or all rules together that of {all}"
                );
                let fault = Fault::new(at.clone(), Code::RuleTooCostly, text);
                self.report.error(fault.with_hint("use shorter lists or strings"));
            }
        }
    }
}
