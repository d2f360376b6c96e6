//! `plan`, `apply`, `fix`, `revert` and `delete`: all that makes a request.

use itertools::Itertools;
use serde_json::{Value, json};

use super::context::Context;
use super::following::conclude;
use super::resources::find;
use crate::client::api::Call;
use crate::client::arguments::{Apply, Delete, Fix, Manifests, Proceeding, Removal, Revert};
use crate::client::failure::{Exit, Failure, Result};
use crate::client::files::Documents;
use crate::client::views::layout::fault;
use crate::client::views::requests::effect;
use crate::client::wire::{Fault, Plan, Reply, Request, Resource};

/// A request that is still to be planned or submitted.
#[derive(Default)]
struct Draft {
    body: Value,
    query: Value,
    /// Where the body came from.
    documents: Documents,
    /// What a person has to type, where a yes is not enough.
    to_type: Option<String>,
}

impl Draft {
    fn of_files(context: &Context, args: &Manifests) -> Result<Self> {
        let (documents, mut query) = (context.documents(&args.paths)?, json!(args));
        let mut body = documents.body();
        // The server takes these only where a request's body has none of its own.
        for (key, flag) in query.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null()) {
            if let Some(own) = body.get_mut(key) {
                own.clone_from(flag);
            }
        }
        // A request's body may ask for something else, such as a takeover.
        if ["action", "revert"].iter().all(|key| body.get(key).is_none()) {
            query["action"] = "apply".into();
        }
        Ok(Self { body, query, documents, to_type: None })
    }

    async fn plan(&self, context: &Context<'_>) -> Result<Reply<Plan>> {
        let call = Call::dry_run(&["plans"], &self.body)
            .query(&self.query)
            .query(json!({"preview": true}));
        let plan = context.send::<Plan>(&call, &self.documents).await?;
        if plan.valid {
            return Ok(plan);
        }
        Err(refusal(&plan, &plan.errors))
    }

    /// The names of what it deletes, if the server wants them repeated.
    async fn names_to_confirm(&self, context: &Context<'_>) -> Result<Option<String>> {
        let plan =
            context.send::<Plan>(&Call::dry_run(&["plans"], &self.body), &self.documents).await?;
        let (unconfirmed, others): (Vec<_>, Vec<_>) =
            plan.errors.iter().partition(|it| it.field.to_string().ends_with("confirm"));
        if !others.is_empty() {
            return Err(refusal(&plan, others));
        }
        let deleted = plan.effect.changes.iter().filter(|it| it.action == "delete");
        Ok((!unconfirmed.is_empty()).then(|| deleted.map(|it| &it.id.name).join(",")))
    }

    async fn show_plan(&self, context: &Context<'_>) -> Result<()> {
        let plan = self.plan(context).await?;
        context.terminal.result(&plan.json, || effect(&plan.effect))
    }

    /// A person sees the plan and is asked. Anybody else sees the same of the request.
    async fn submit(&self, context: &Context<'_>, how: &Proceeding) -> Result<()> {
        let (terminal, mut shown) = (context.terminal, None);
        if terminal.can_ask() && !how.yes {
            let plan = self.plan(context).await?;
            terminal.say(&format!("{}\n", shown.insert(effect(&plan.effect))))?;
            match &self.to_type {
                Some(names) => terminal.confirm_by_typing(names)?,
                None if plan.effect.files.is_empty() => {}
                None => terminal.confirm("Request this?")?,
            }
        }
        let call = Call::submit(&["requests"], &self.body).query(&self.query);
        let call = call.query(json!({"wait": "pullRequest", "timeout": 20}));
        let request = context.send::<Request>(&call, &self.documents).await?;
        let requested = effect(&request.effect);
        match shown {
            None => terminal.say(&format!("{requested}\n"))?,
            Some(plan) if plan != requested => {
                terminal.say(&format!("The request differs from that plan:\n\n{requested}\n"))?;
            }
            Some(_) => {}
        }
        conclude(context, request, how).await
    }
}

fn refusal<'a>(plan: &Reply<Plan>, errors: impl IntoIterator<Item = &'a Fault>) -> Failure {
    let lines = errors.into_iter().map(fault).collect();
    Failure { exit: Exit::RefusedOrFailed, lines, body: plan.json.clone() }
}

pub async fn plan(context: &Context<'_>, args: Manifests) -> Result<()> {
    Draft::of_files(context, &args)?.show_plan(context).await
}

pub async fn apply(context: &Context<'_>, args: Apply) -> Result<()> {
    Draft::of_files(context, &args.manifests)?.submit(context, &args.proceeding).await
}

pub async fn fix(context: &Context<'_>, args: Fix) -> Result<()> {
    let resource = context.api.read::<Resource>(&find(context, &args.resource, &[]).await?).await?;
    let body = resource.json["diagnosis"]["fix"]["request"].clone();
    if body.is_null() {
        let sentence =
            format!("{} is {}, and no playbook has a request for it", resource.id, resource.health);
        return Err(Failure::refused("no_fix", sentence));
    }
    Draft { body, ..Draft::default() }.submit(context, &args.proceeding).await
}

pub async fn revert(context: &Context<'_>, Revert { id, removal }: Revert) -> Result<()> {
    remove(context, json!({"revert": id}), removal).await
}

/// It looks for no namespace: run twice, it must not find another team's resource of that name.
pub async fn delete(context: &Context<'_>, Delete { resource, removal }: Delete) -> Result<()> {
    let (product, namespace, name) = resource.parts()?;
    let body = json!({
        "action": "delete", "controlPlane": resource.plane.control_plane,
        "product": product, "namespace": namespace.filter(|it| *it != "-"), "name": name,
    });
    remove(context, body, removal).await
}

async fn remove(context: &Context<'_>, body: Value, args: Removal) -> Result<()> {
    let mut draft = Draft { body, ..Draft::default() };
    (draft.body["reason"], draft.body["confirm"]) = (json!(args.reason), json!(args.confirm));
    if args.confirm.is_none()
        && let Some(names) = draft.names_to_confirm(context).await?
    {
        if !(args.dry_run || args.proceeding.yes || context.terminal.can_ask()) {
            let sentence = format!("this deletes {names}, so pass --confirm {names} or --yes");
            return Err(Failure::refused("required", sentence));
        }
        (draft.body["confirm"], draft.to_type) = (json!(names), Some(names));
    }
    match args.dry_run {
        true => draft.show_plan(context).await,
        false => draft.submit(context, &args.proceeding).await,
    }
}
