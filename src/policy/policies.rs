//! Policies in CEL, and what they make of a change.

use std::cell::LazyCell;

use serde::Deserialize;
use serde_json::{Value, json};

use super::case::{self, Case, Subject};
use super::{Patterns, Prices, expiry};
use crate::model::{
    Action, Author, Code, Fault, FieldPath, PolicyDecision, RequiredApproval, ResourceId,
};
use crate::schema::{Expression, Input};

pub(super) const VARIABLES: [&str; 8] =
    ["object", "oldObject", "action", "resource", "caller", "cost", "params", "preview"];
/// The name of the one rule that is built in.
pub(super) const OWNER_CHANGE: &str = "owner-change";
/// In characters. An expression can put a whole manifest into a message.
const LONGEST_MESSAGE: usize = 500;

#[derive(Debug, Default)]
pub struct Policies(pub(super) Vec<Policy>);

#[derive(Debug)]
pub(super) struct Policy {
    pub name: String,
    pub scope: Match,
    pub when: Option<Expression>,
    pub effect: Effect,
    pub group: Option<String>,
    pub message: String,
    pub message_expression: Option<Expression>,
    pub hint: Option<String>,
    pub field: FieldPath,
    pub params: Input,
    pub reads_preview: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Effect {
    Deny,
    Warn,
    RequireApproval,
    AutoMerge,
}

/// The changes that a policy applies to.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "camelCase")]
pub(super) struct Match {
    control_planes: Patterns,
    products: Patterns,
    namespaces: Patterns,
    actions: Actions,
}

#[derive(Debug, Deserialize)]
struct Actions(Vec<Action>);

impl Default for Actions {
    fn default() -> Self {
        Self(vec![Action::Create, Action::Update, Action::Delete])
    }
}

#[derive(Debug, Default)]
pub struct Judgement {
    denials: Vec<Fault>,
    /// The policies that could not be evaluated. They deny too.
    failures: Vec<Fault>,
    pub warnings: Vec<Fault>,
    pub decision: PolicyDecision,
}

impl Judgement {
    /// Takes out the denials that pass the test, and gives them.
    pub(super) fn withdraw(&mut self, test: impl Fn(&Fault) -> bool) -> Vec<Fault> {
        let lists = [&mut self.denials, &mut self.failures].into_iter();
        lists.flat_map(|it| it.extract_if(.., |it| test(it))).collect()
    }

    /// A policy may count on a valid object, and need not repeat what the schema has said.
    pub fn new_denials(&self, faults: &[Fault]) -> Vec<Fault> {
        let news =
            self.denials.iter().filter(|it| faults.iter().all(|fault| fault.field != it.field));
        news.chain(self.failures.iter().filter(|_| faults.is_empty())).cloned().collect()
    }
}

impl Policies {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| it.name.as_str())
    }

    pub fn read_previews(&self) -> bool {
        self.0.iter().any(|policy| policy.reads_preview)
    }

    /// Whether any of them is for some control planes only.
    pub fn tell_control_planes_apart(&self) -> bool {
        self.0.iter().any(|policy| !policy.scope.control_planes.lists("*"))
    }

    /// Each author has to be allowed the change, so that nobody can lend their rights to another.
    pub fn judge(&self, case: &Case, prices: &Prices, authors: &[Author]) -> Judgement {
        let mut judgement = Judgement::default();
        let mut decisions: Vec<_> =
            authors.iter().map(|who| self.apply(case, prices, who, &mut judgement)).collect();
        if expiry::comes_sooner(case) {
            let deletion = Case { old: case.new.clone(), new: None, preview: None };
            let mut later = Judgement::default();
            for who in authors {
                let required = self.apply(&deletion, prices, who, &mut later).required;
                decisions.extend(
                    (!required.is_empty()).then_some(PolicyDecision { required, auto_merge: None }),
                );
            }
            judgement.denials.extend(later.denials.into_iter().map(expiry::blame));
            judgement.failures.extend(later.failures.into_iter().map(expiry::blame));
        }
        decisions.extend(owner_change(case));
        Judgement { decision: PolicyDecision::of_all(decisions), ..judgement }
    }

    fn apply(
        &self,
        case: &Case,
        prices: &Prices,
        who: &Author,
        found: &mut Judgement,
    ) -> PolicyDecision {
        let mut decision = PolicyDecision::default();
        let Some(subject) = case.subject() else { return decision };
        let facts = LazyCell::new(|| inputs(case, subject, prices, who));
        let preview = LazyCell::new(|| {
            Input::from(&case.preview.map(case::preview_facts).unwrap_or_default())
        });
        let asked = self.0.iter().filter(|policy| case.preview.is_some() || !policy.reads_preview);
        for policy in asked.filter(|policy| policy.scope.covers(subject.id, case.action())) {
            let preview = if policy.reads_preview {
                Input::clone(&preview)
            } else {
                Input::from(&Value::Null)
            };
            let inputs = [&facts[..], &[policy.params.clone(), preview]].concat();
            match policy.when.as_ref().map_or(Ok(true), |it| it.test(&inputs)) {
                Ok(false) => {}
                Ok(true) => policy.take_effect(&inputs, found, &mut decision),
                Err(why) => add(&mut found.failures, policy.failure(&why)),
            }
        }
        decision
    }
}

/// All variables but the last two.
fn inputs(case: &Case, subject: &Subject, prices: &Prices, who: &Author) -> [Input; 6] {
    let [new, old] =
        [&case.new, &case.old].map(|it| it.as_ref().map_or(&Value::Null, |it| &it.object));
    let (caller, cost) = (case::caller_facts(who), case::cost_facts(&prices.cost(case)));
    [new, old, &json!(case.action()), &subject.facts(), &caller, &cost].map(Input::from)
}

fn owner_change(case: &Case) -> Option<PolicyDecision> {
    let (old, new) = (case.old.as_ref()?, case.new.as_ref()?);
    let approval =
        RequiredApproval::new(OWNER_CHANGE, None, format!("{} gets another owner", new.id));
    (old.owner != new.owner)
        .then_some(PolicyDecision { required: vec![approval], auto_merge: None })
}

fn add(faults: &mut Vec<Fault>, fault: Fault) {
    if !faults.contains(&fault) {
        faults.push(fault);
    }
}

impl Policy {
    fn take_effect(&self, inputs: &[Input], found: &mut Judgement, decision: &mut PolicyDecision) {
        let computed = self.message_expression.as_ref().and_then(|it| it.text(inputs).ok());
        let message = computed.filter(|it| !it.trim().is_empty());
        let message: String =
            message.as_ref().unwrap_or(&self.message).chars().take(LONGEST_MESSAGE).collect();
        let fault = |code| Fault {
            hint: self.hint.clone(),
            ..Fault::new(self.field.clone(), code, format!("{message} (policy {})", self.name))
        };
        match self.effect {
            Effect::Deny => add(&mut found.denials, fault(Code::PolicyDenied)),
            Effect::Warn => add(&mut found.warnings, fault(Code::PolicyWarning)),
            Effect::RequireApproval => {
                decision.required.push(RequiredApproval::new(
                    &self.name,
                    self.group.clone(),
                    message,
                ));
            }
            Effect::AutoMerge => _ = decision.auto_merge.get_or_insert_with(|| self.name.clone()),
        }
    }

    fn failure(&self, why: &str) -> Fault {
        let message = format!("policy {} denies, because it cannot be evaluated: {why}", self.name);
        Fault::new("", Code::PolicyDenied, message)
            .with_hint("the platform team can mend the policy")
    }
}

impl Match {
    fn covers(&self, id: &ResourceId, action: Action) -> bool {
        self.control_planes.matches(&id.control_plane)
            && self.products.matches_product(&id.product)
            && self.namespaces.matches(id.namespace_segment())
            && self.actions.0.contains(&action)
    }
}
