//! One run of a Composition's steps, as Crossplane's reconciler makes it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::protocol::{Request, Requirements, Response, State};
use super::session::{Session, Stop, quoted};
use super::stand_ins::StandIns;
use crate::model::{Selector, items, text};

/// How often a step is called before its requirements have to be the same twice. It is Crossplane's limit.
const MOST_ROUNDS: usize = 6;
const MOST_PARTS: usize = 1000;

pub(super) struct Pipeline<'a, 'host> {
    session: &'a Session<'host>,
    steps: &'a Value,
    pub stand_ins: StandIns<'a>,
}

/// What one run asks for.
#[derive(Debug, Clone, Default)]
pub(super) struct Output {
    pub parts: BTreeMap<String, Value>,
    /// For the composite.
    pub status: Value,
    /// The functions' words, if they hold the composite back or have warned of something.
    pub reservation: Option<String>,
}

impl<'a, 'host> Pipeline<'a, 'host> {
    pub fn new(session: &'a Session<'host>, composition: &'a Value) -> Result<Self, Stop> {
        let steps = &composition["spec"]["pipeline"];
        if items(steps).next().is_none() || composition["spec"]["mode"] == "Resources" {
            let name = text(&composition["metadata"]["name"]);
            return Err(Stop::NoPipeline(format!(
                "the Composition {name} has no pipeline of functions"
            )));
        }
        Ok(Self { session, steps, stand_ins: StandIns::new(steps) })
    }

    pub async fn run(&self, observed: &State) -> Result<Output, Stop> {
        let (mut desired, mut context) = (State::default(), json!({}));
        let (mut warnings, mut unmet) = (Vec::new(), Vec::new());
        for step in items(self.steps) {
            let mut response = self.run_step(step, observed, &desired, context).await?;
            if let Some(words) = response.fatal {
                return Err(Stop::Fatal(quoted(&words)));
            }
            warnings.append(&mut response.warnings);
            unmet.append(&mut response.unmet);
            (desired, context) = (response.desired, response.context);
        }
        if desired.parts.len() > MOST_PARTS {
            return Err(Stop::Failed(format!(
                "the functions compose more than {MOST_PARTS} parts"
            )));
        }
        let is_object = |it: &Value| {
            let is_map = |it: &Value| it.is_null() || it.is_object();
            let maps = [&it["metadata"], &it["metadata"]["labels"], &it["metadata"]["annotations"]];
            it["apiVersion"].is_string() && it["kind"].is_string() && maps.into_iter().all(is_map)
        };
        if let Some((name, _)) = desired.parts.iter().find(|(_, it)| !is_object(&it.object)) {
            return Err(Stop::Failed(quoted(&format!("the part {name} is no Kubernetes object"))));
        }
        let reservation = match (desired.composite.is_ready, unmet.first()) {
            (Some(false), Some(words)) => {
                Some(format!("the Composition says \"{}\"", quoted(words)))
            }
            (Some(false), None) => Some("the Composition calls the resource not ready".to_owned()),
            _ => warnings.first().map(|it| format!("a function warns \"{}\"", quoted(it))),
        };
        Ok(Output {
            parts: desired.parts.into_iter().map(|(name, it)| (name, it.object)).collect(),
            status: desired.composite.object["status"].clone(),
            reservation,
        })
    }

    /// Calls the step's function until it asks for nothing new.
    async fn run_step(
        &self,
        step: &Value,
        observed: &State,
        desired: &State,
        mut context: Value,
    ) -> Result<Response, Stop> {
        let (name, function) = (text(&step["step"]), text(&step["functionRef"]["name"]));
        let credentials: BTreeMap<_, _> = items(&step["credentials"])
            .filter(|it| it["source"] == "Secret")
            .map(|it| (text(&it["name"]).to_owned(), self.stand_ins.details().clone()))
            .collect();
        if !credentials.is_empty() {
            self.session.has_withheld.set(true);
            self.session.note_gap(format!("the step {name} needs credentials, and got stand-ins"));
        }
        let (declared, mut asked) = (declared_by(step), None::<Requirements>);
        for _ in 0..MOST_ROUNDS {
            let (bare, credentials) =
                (Request::new(observed, desired, &step["input"]), credentials.clone());
            let mut request = Request { context, credentials, ..bare };
            for requirements in [&declared].into_iter().chain(&asked) {
                self.supply(requirements, &mut request).await?;
            }
            let response = self.session.call(function, &request).await?;
            if response.fatal.is_some() || response.requirements == asked {
                return Ok(response);
            }
            (asked, context) = (response.requirements, response.context);
        }
        Err(Stop::Failed(format!(
            "the step {name} still asks for other resources after {MOST_ROUNDS} calls"
        )))
    }

    async fn supply(&self, wanted: &Requirements, request: &mut Request<'_>) -> Result<(), Stop> {
        for (name, selector) in &wanted.resources {
            request.resources.insert(name.clone(), self.session.required(selector).await?);
        }
        for (name, selector) in &wanted.extra_resources {
            request.extra_resources.insert(name.clone(), self.session.required(selector).await?);
        }
        for (name, kind) in &wanted.schemas {
            request.schemas.insert(name.clone(), self.session.schema(kind).await?);
        }
        Ok(())
    }
}

/// What the Composition itself says that a step needs.
fn declared_by(step: &Value) -> Requirements {
    let selectors = |key: &str| {
        let selector = |it: &Value| Selector {
            namespace: it["namespace"].as_str().map(str::to_owned),
            name: it["name"].as_str().map(str::to_owned),
            labels: serde_json::from_value(it["matchLabels"].clone()).unwrap_or_default(),
            ..Selector::of_kind(text(&it["apiVersion"]), text(&it["kind"]))
        };
        let declared = items(&step["requirements"][key]);
        declared.map(|it| (text(&it["requirementName"]).to_owned(), selector(it))).collect()
    };
    Requirements {
        resources: selectors("requiredResources"),
        schemas: selectors("requiredSchemas"),
        extra_resources: BTreeMap::new(),
    }
}
