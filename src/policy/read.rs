//! Reading policies from files.

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::expression::expression;
use super::policies::{Effect, Match, OWNER_CHANGE, Policies, Policy, VARIABLES};
use crate::manifest;
use crate::schema;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Written {
    name: String,
    #[serde(default, rename = "match")]
    scope: Match,
    when: Option<String>,
    effect: Effect,
    group: Option<String>,
    message: Option<String>,
    message_expression: Option<String>,
    hint: Option<String>,
    #[serde(default)]
    field: String,
    #[serde(default)]
    params: Value,
}

impl Policies {
    /// `files` are names and contents. One fault refuses them all.
    pub fn read(files: &[(String, Vec<u8>)]) -> anyhow::Result<Self> {
        let mut policies: Vec<Policy> = Vec::new();
        for (file, bytes) in files {
            let objects = manifest::read_items(bytes).with_context(|| file.clone())?;
            // What a failed script leaves behind must not switch the rules off.
            ensure!(
                !objects.is_empty() || manifest::read(bytes).is_ok_and(|it| !it.is_empty()),
                "{file}: is empty; write [] if it is to hold no policy"
            );
            for (position, object) in objects.into_iter().enumerate() {
                let label =
                    object["name"].as_str().map_or_else(|| (position + 1).to_string(), Into::into);
                let policy = read(object).with_context(|| format!("{file}: policy {label}"))?;
                ensure!(
                    label != OWNER_CHANGE && policies.iter().all(|it| it.name != label),
                    "{file}: there is another policy {label}"
                );
                policies.push(policy);
            }
        }
        Ok(Self(policies))
    }
}

fn read(object: Value) -> anyhow::Result<Policy> {
    // A key whose value was lost must not widen the policy to everything, or to everybody.
    if let Some(key) =
        ["when", "group"].iter().find(|it| object.get(it).is_some_and(Value::is_null))
    {
        anyhow::bail!("{key}: has no value");
    }
    let it: Written = manifest::settings(object).map_err(|why| anyhow!(why))?;
    ensure!(schema::is_dns_label(&it.name), "name: has only lower-case letters, digits and '-'");
    ensure!(
        it.group.is_none() || it.effect == Effect::RequireApproval,
        "group: is only for the effect require-approval"
    );
    ensure!(it.message.is_some() || it.effect == Effect::AutoMerge, "message: is required");
    let compile = |key, source: Option<String>| {
        source.map(|source| expression(key, &source, &VARIABLES)).transpose()
    };
    let needs_preview =
        |source: &String| expression("", source, &VARIABLES[..VARIABLES.len() - 1]).is_err();
    Ok(Policy {
        reads_preview: it.when.iter().chain(&it.message_expression).any(needs_preview),
        name: it.name,
        scope: it.scope,
        when: compile("when", it.when)?,
        effect: it.effect,
        group: it.group,
        message: it.message.unwrap_or_default().trim().to_owned(),
        message_expression: compile("messageExpression", it.message_expression)?,
        hint: it.hint,
        field: it.field.as_str().into(),
        params: (&it.params).into(),
    })
}
