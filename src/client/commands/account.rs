//! `login`, `logout`, `servers` and `whoami`.

use anyhow::{Context as _, anyhow};
use itertools::Itertools;
use serde_json::json;

use super::context::Context;
use crate::client::api::{Api, Call};
use crate::client::arguments::{self, Common, ServersChange};
use crate::client::failure::Result;
use crate::client::login::{self, Choice, Login, Server, Servers, ServersFile};
use crate::client::terminal::Terminal;
use crate::client::views::layout::{self, labelled};
use crate::client::wire::{self, Me, SignIn};

pub async fn login(terminal: &Terminal, common: &Common, args: arguments::Login) -> Result<()> {
    let named = args.address.as_deref().or(common.server.as_deref());
    let choice = Choice::new(named, common.token.as_deref(), common.allow_http)?;
    let mut api = Api::new(choice.session(&Servers::read()?)?)?;
    let login = match api.session.token().filter(|_| api.session.is_token_given) {
        Some(token) => Login { token, renewal: None },
        None => {
            api.session.give_token(None);
            let ways = api.read::<wire::Login>(&Call::get(&["login"])).await?;
            let issuer = choose(&ways.terminal, args.issuer.as_deref())?;
            login::sign_in(terminal, issuer, args.loopback).await?
        }
    };
    // A login that the server does not take must not replace one that it does.
    api.session.give_token(Some(login.token.clone()));
    let me = api.read::<Me>(&Call::get(&["me"])).await?;

    let session = &api.session;
    let host = || session.address().split_once("://").unwrap_or_default().1.to_owned();
    let name = args.name.or(session.name.clone()).unwrap_or_else(host);
    let server =
        Server { url: session.url.clone(), allow_http: session.allow_http, login: Some(login) };
    let mut file = ServersFile::lock()?;
    file.content.servers.insert(name.clone(), server);
    file.content.current = Some(name);
    file.save()?;
    terminal.result(&me.json, || format!("Logged in to {} as {}.\n", session.address(), me.id))
}

fn choose<'a>(issuers: &'a [SignIn], wanted: Option<&str>) -> anyhow::Result<&'a SignIn> {
    let is_wanted = |it: &&SignIn| {
        wanted.is_none_or(|name| it.name.eq_ignore_ascii_case(name) || it.issuer == name)
    };
    issuers.iter().filter(is_wanted).exactly_one().map_err(|_| match issuers {
        [] => anyhow!("this server has no issuer for a terminal, so log in with --token"),
        _ => {
            anyhow!("pass --issuer with one of: {}", issuers.iter().map(|it| &it.issuer).join(", "))
        }
    })
}

pub async fn logout(terminal: &Terminal, common: &Common) -> Result<()> {
    let mut file = ServersFile::lock()?;
    let session = Choice::new(common.server.as_deref(), None, true)?.session(&file.content)?;
    let server = session.name.as_ref().and_then(|it| file.content.servers.get_mut(it));
    let login = server.and_then(|it| it.login.take());
    file.save()?;
    end(terminal, login).await;
    let server = session.address();
    terminal.result(&json!({"server": server}), || format!("Logged out of {server}.\n"))
}

/// Makes copies of the file worthless too.
async fn end(terminal: &Terminal, login: Option<Login>) {
    if let Some(renewal) = login.and_then(|it| it.renewal)
        && let Err(error) = login::revoke(&renewal).await
    {
        terminal.note(&format!(
            "warning: the issuer has not revoked the login: {}",
            error.root_cause()
        ));
    }
}

pub async fn servers(terminal: &Terminal, args: arguments::Servers) -> Result<()> {
    if let Some(change) = args.change {
        let mut file = ServersFile::lock()?;
        let (ServersChange::Use { name } | ServersChange::Remove { name }) = &change;
        let Servers { current, servers } = &mut file.content;
        servers.get(name).with_context(|| format!("no server is saved as {name}"))?;
        let mut removed = None;
        match change {
            ServersChange::Use { name } => *current = Some(name),
            ServersChange::Remove { name } => {
                current.take_if(|it| *it == name);
                removed = servers.remove(&name);
            }
        }
        file.save()?;
        end(terminal, removed.and_then(|it| it.login)).await;
    }
    let Servers { current, servers } = Servers::read()?;
    let (mut items, mut rows) = (Vec::new(), Vec::new());
    for (name, Server { url, login, .. }) in servers {
        let (is_current, is_logged_in) = (current.as_ref() == Some(&name), login.is_some());
        items.push(
            json!({"name": name, "url": url, "current": is_current, "loggedIn": is_logged_in}),
        );
        let remarks = [is_current.then_some("current"), (!is_logged_in).then_some("logged out")];
        rows.push(vec![name, url.into(), remarks.into_iter().flatten().join(", ")]);
    }
    terminal.result(&json!({"items": items}), || match rows.is_empty() {
        true => "No servers. Add one with claimdesk login ADDRESS.\n".to_owned(),
        false => layout::table(terminal.width, &["NAME", "ADDRESS", "STATE"], &rows),
    })
}

pub async fn whoami(context: &Context<'_>) -> Result<()> {
    let me = context.api.read::<Me>(&Call::get(&["me"])).await?;
    context.terminal.result(&me.json, || {
        labelled(&[
            ("Server", Some(context.api.session.address().to_owned())),
            ("User", Some(me.id.clone())),
            ("Agent", me.actor.clone()),
            ("Groups", Some(me.groups.join(", "))),
            ("Rights", Some(me.rights.join(", "))),
        ])
    })
}
