//! `campaign`

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::context::Context;
use super::resources::split_name;
use crate::client::api::Call;
use crate::client::arguments::{self, CampaignCommand, CampaignFile, Proceeding, Timeout, Wait};
use crate::client::failure::{Exit, Failure, Result};
use crate::client::files::Documents;
use crate::client::views::campaigns as view;
use crate::client::views::layout::{fault, state, word};
use crate::client::waiting::{Changes, Progress, Waiting};
use crate::client::wire::{Campaign, CampaignPlan, Reply};

pub async fn run(context: &Context<'_>, args: arguments::Campaign) -> Result<()> {
    let (api, terminal) = (&context.api, context.terminal);
    let steer = |id: &str, verb, body| Call::decide(&["campaigns", id, verb], &body);
    let call = match args.command {
        CampaignCommand::Plan(CampaignFile { path }) => {
            let plan = dry_run(context, &context.documents(&[path])?).await?;
            return terminal.result(&plan.json, || view::plan(terminal.width, &plan));
        }
        CampaignCommand::Start { file, proceeding } => {
            return start(context, file, proceeding).await;
        }
        CampaignCommand::List { limit } => {
            let found = api.list::<Campaign>(&Call::get(&["campaigns"]), limit).await?;
            return terminal.result(&found.json, || view::list(terminal.width, &found.items));
        }
        CampaignCommand::Wait(Wait { id, timeout }) => {
            return follow(context, &id, &timeout, Value::Null).await;
        }
        CampaignCommand::Show { id } => Call::get(&["campaigns", &id]),
        CampaignCommand::Pause { id } => steer(&id, "pause", json!({})),
        CampaignCommand::Resume { id } => steer(&id, "resume", json!({})),
        CampaignCommand::Cancel { id } => steer(&id, "cancel", json!({})),
        CampaignCommand::Skip { id, resources } if resources.is_empty() => {
            steer(&id, "skip", json!({}))
        }
        CampaignCommand::Skip { id, resources } => {
            let member = |it: &String| {
                split_name(it, None).map(|(space, it)| json!({"namespace": space, "name": it}))
            };
            let members = resources.iter().map(member).collect::<anyhow::Result<Vec<_>>>()?;
            steer(&id, "skip", json!({"resources": members}))
        }
    };
    let campaign = api.read::<Campaign>(&call).await?;
    terminal.result(&campaign.json, || view::detail(terminal.width, &campaign))
}

async fn dry_run(context: &Context<'_>, documents: &Documents) -> Result<Reply<CampaignPlan>> {
    let call = Call::dry_run(&["campaigns"], &documents.body()).query(json!({"dryRun": true}));
    let plan = context.send::<CampaignPlan>(&call, documents).await?;
    match plan.resources.first().and_then(|it| it.errors.first()) {
        // Its start would be refused too.
        Some(error) if plan.resources.iter().all(|it| it.state == "refused") => {
            let sentence = format!("it is refused for every resource: {}", fault(error));
            Err(Failure::about(Exit::RefusedOrFailed, plan.json.clone(), sentence))
        }
        _ => Ok(plan),
    }
}

async fn start(context: &Context<'_>, file: CampaignFile, how: Proceeding) -> Result<()> {
    let (terminal, documents) = (context.terminal, context.documents(&[file.path])?);
    if terminal.can_ask() && !how.yes {
        let plan = dry_run(context, &documents).await?;
        terminal.say(&format!("{}\n", view::plan(terminal.width, &plan)))?;
        terminal.confirm("Start this?")?;
    }
    let call = Call::submit(&["campaigns"], &documents.body());
    let campaign = context.send::<Campaign>(&call, &documents).await?;
    terminal.say(&view::detail(terminal.width, &campaign))?;
    match how.wait {
        true => follow(context, &campaign.id, &how.timeout, campaign.json.clone()).await,
        false => terminal.result(&campaign.json, String::new),
    }
}

async fn follow(context: &Context<'_>, id: &str, timeout: &Timeout, known: Value) -> Result<()> {
    let command = |verb| format!("claimdesk campaign {verb} {}{}", word(id), context.flags);
    let waiting = Waiting {
        terminal: context.terminal,
        changes: Changes::new(&context.api, Value::Null),
        timeout: timeout.timeout,
        resume: command("wait"),
        known,
    };
    let (call, mut told) = (Call::get(&["campaigns", id]), BTreeMap::new());
    let look = async |progress: &mut Progress| {
        let campaign = context.api.read::<Campaign>(&call).await?;
        progress.record = campaign.json.clone();
        progress.is(format!("{}, {}", campaign.phase, view::progress(&campaign)));
        for member in campaign.resources.iter().filter(|it| it.state != "pending") {
            if told.insert(member.id.clone(), member.state.clone()).as_ref() != Some(&member.state)
            {
                let request = member.request.as_ref().filter(|_| member.state == "in_review");
                let remark = member.why.as_ref().or(request).map(|it| format!(" ({it})"));
                progress.step(&format!(
                    "{}: {}{}",
                    member.id,
                    state(&member.state),
                    remark.unwrap_or_default()
                ))?;
            }
        }
        let how = match campaign.phase.as_str() {
            "done" => return Ok(true),
            "cancelled" => "is cancelled",
            "paused" if campaign.paused_by.is_none() => "has paused, since too many have failed",
            _ => return Ok(false),
        };
        let sentence = format!("the campaign {how}; see: {}", command("show"));
        Err(Failure::about(Exit::RefusedOrFailed, campaign.json, sentence))
    };
    let campaign = Reply::<Campaign>::read(waiting.until(look).await?)?;
    context.terminal.result(&campaign.json, || {
        format!("The campaign is done: {}.\n", view::progress(&campaign))
    })
}
