//! `requests`, `approve`, `reject`, `cancel` and `wait`.

use serde_json::{Value, json};

use super::context::Context;
use super::following::{conclude, follow};
use crate::client::api::Call;
use crate::client::arguments::{Approve, Close, Requests, Wait};
use crate::client::failure::Result;
use crate::client::views::requests as view;
use crate::client::wire::{Me, Page, Reply, Request};

const OPEN_PHASES: [&str; 4] = ["awaiting_approval", "waiting", "queued", "in_review"];

pub async fn list(context: &Context<'_>, mut args: Requests) -> Result<()> {
    let (api, terminal) = (&context.api, context.terminal);
    if let Some(id) = &args.id {
        let request = api.read::<Request>(&Call::get(&["requests", id])).await?;
        return terminal.result(&request.json, || view::detail(&request));
    }
    if args.mine {
        args.requester = Some(api.read::<Me>(&Call::get(&["me"])).await?.id.clone());
    }
    let call = Call::get(&["requests"]).query(&args);
    let found: Reply<Page<Request>> = if args.to_approve {
        let mut items = Vec::new();
        for phase in OPEN_PHASES {
            let open = api
                .list::<Request>(&call.clone().query(json!({"phase": phase})), usize::MAX)
                .await?;
            items.extend(
                open.pairs().filter(|(it, _)| it.may.approve).map(|(_, json)| json.clone()),
            );
        }
        // Ids rise with time.
        items.sort_by(|a, b| b["id"].as_str().cmp(&a["id"].as_str()));
        items.truncate(args.limit);
        Reply::read(json!({"items": items}))?
    } else {
        api.list(&call, args.limit).await?
    };
    terminal.result(&found.json, || view::list(terminal.width, &found.items))
}

pub async fn approve(
    context: &Context<'_>,
    Approve { id, digest, proceeding }: Approve,
) -> Result<()> {
    let (api, terminal) = (&context.api, context.terminal);
    let shown = api.read::<Request>(&Call::get(&["requests", &id])).await?;
    terminal.say(&format!("{}\n", view::proposal(&shown)))?;
    // Where it cannot be approved, the server's reason is of more use than a question.
    if terminal.can_ask() && !proceeding.yes && shown.may.approve {
        terminal.confirm("Approve this?")?;
    }
    // If it was amended meanwhile, the server refuses this digest.
    let digest = digest.unwrap_or_else(|| shown.digest.clone());
    let call = Call::decide(&["requests", &id, "approve"], &json!({"digest": digest}));
    let approved = api.read::<Request>(&call).await?;
    terminal.say(&format!("Approved {}.\n", approved.digest))?;
    conclude(context, approved, &proceeding).await
}

pub async fn reject(context: &Context<'_>, args: Close) -> Result<()> {
    close(context, args, "reject", "Rejected").await
}

pub async fn cancel(context: &Context<'_>, args: Close) -> Result<()> {
    close(context, args, "cancel", "Cancelled").await
}

async fn close(
    context: &Context<'_>,
    Close { id, reason }: Close,
    route: &str,
    done: &str,
) -> Result<()> {
    let call = Call::decide(&["requests", &id, route], &json!({"reason": reason}));
    let request = context.api.read::<Request>(&call).await?;
    context.terminal.result(&request.json, || format!("{done}: {}\n", request.title))
}

pub async fn wait(context: &Context<'_>, Wait { id, timeout }: Wait) -> Result<()> {
    follow(context, &id, &timeout, Value::Null).await
}
