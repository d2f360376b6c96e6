//! Reading playbooks from files.

use anyhow::{Context, anyhow, ensure};
use serde_json::Value;

use super::{Playbook, Playbooks};
use crate::health::Rules;
use crate::{manifest, schema};

const SHIPPED: &[u8] = include_bytes!("shipped.yaml");

impl Playbooks {
    /// `files` are the operator's, as names and contents.
    pub fn new(files: &[(String, Vec<u8>)], rules: &Rules) -> anyhow::Result<Self> {
        let mut shipped = manifest::read_items(SHIPPED)?;
        let mut playbooks: Vec<Playbook> = Vec::new();
        for (file, bytes) in files {
            for (position, own) in
                manifest::read_items(bytes).with_context(|| file.clone())?.into_iter().enumerate()
            {
                let label =
                    own["name"].as_str().map_or_else(|| (position + 1).to_string(), str::to_owned);
                let namesake = shipped.iter().position(|it| it["name"] == own["name"]);
                let mut merged = namesake.map(|at| shipped.remove(at)).unwrap_or_default();
                json_patch::merge(&mut merged, &own);
                let which = if namesake.is_some() { "playbook" } else { "new playbook" };
                let playbook = Playbook::read(merged, rules)
                    .with_context(|| format!("{file}: {which} {label}"))?;
                ensure!(
                    playbooks.iter().all(|it| it.name != label),
                    "{file}: there is another playbook {label}"
                );
                playbooks.push(playbook);
            }
        }
        for object in shipped {
            playbooks.push(serde_json::from_value(object)?);
        }
        Ok(Self(playbooks))
    }
}

impl Playbook {
    fn read(mut object: Value, rules: &Rules) -> anyhow::Result<Self> {
        // YAML reads an unquoted `off` as false.
        if object["mode"] == false {
            object["mode"] = "off".into();
        }
        let playbook: Self = manifest::settings(object).map_err(|why| anyhow!(why))?;
        let (cause, rule) = (playbook.when.cause.as_deref(), playbook.when.rule.as_deref());
        ensure!(
            schema::is_dns_label(&playbook.name),
            "name: has only lower-case letters, digits and '-'"
        );
        ensure!(cause.or(rule).is_some(), "when: needs a cause or a rule");
        ensure!(cause.is_none_or(Rules::is_cause), "when.cause: there is no such cause");
        ensure!(rule.is_none_or(|id| rules.has(id)), "when.rule: there is no such rule");
        playbook.fix.check().context("fix")?;
        Ok(playbook)
    }
}
