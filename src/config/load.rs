//! From a TOML file and `CLAIMDESK_*` variables to a checked [`Config`].

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use toml::{Table, Value};
use url::Url;

use super::{Config, ControlPlane, Repository, Secret};
use crate::encoding::decode_text;
use crate::notify::ChannelSettings;

/// Only these can be overridden. Other variables with our prefix are not meant for us: Kubernetes
/// sets `CLAIMDESK_PORT` and more for a Service of that name.
const TOP_LEVEL_KEYS: &[&str] = &[
    "listen",
    "public_url",
    "data_dir",
    "log_format",
    "default_control_plane",
    "owner_key",
    "database",
    "control_planes",
    "repositories",
    "placements",
    "deliveries",
    "auth",
    "grants",
    "allow",
    "committer",
    "limits",
    "worker",
    "status",
    "policies",
    "prices",
    "quotas",
    "expiry",
    "playbooks",
    "webhooks",
    "notices",
    "backstage",
];

impl Config {
    pub fn load(file: &Path) -> anyhow::Result<Self> {
        let bytes =
            std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let mut config =
            Self::parse(bytes, variables).with_context(|| file.display().to_string())?;
        config.resolve_paths(file.parent().unwrap_or(Path::new("")));
        Ok(config)
    }

    pub fn parse(
        file: impl AsRef<[u8]>,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> anyhow::Result<Self> {
        let mut table: Table = decode_text(file.as_ref())?.parse()?;
        refuse_written_secrets(&table)?;
        let mut overrides: BTreeMap<_, _> = variables
            .into_iter()
            .filter_map(|(name, value)| Some((key_of(&name, &table)?, value)))
            .collect();
        for (key, text) in &overrides {
            set(&mut table, key, text.as_str().into())?;
        }
        loop {
            let error = match serde_path_to_error::deserialize::<_, Self>(table.clone()) {
                Ok(config) => return config.check().map(|()| config),
                Err(error) => error,
            };
            // An override is text until its key refuses that; a token of digits stays a token.
            let key = error.path().to_string();
            match overrides.remove(&key).map(|text| text.parse::<Value>()) {
                Some(Ok(typed)) => set(&mut table, &key, typed)?,
                _ if key == "." => bail!("{}", error.inner().message()),
                _ => bail!("{key}: {}", error.inner().message()),
            }
        }
    }

    /// A relative path is relative to the file, wherever the service is started from.
    fn resolve_paths(&mut self, folder: &Path) {
        let paths = (self.repositories.values_mut().flat_map(Repository::paths))
            .chain(self.control_planes.values_mut().flat_map(ControlPlane::paths))
            .chain(self.status.paths())
            .chain(self.auth.paths())
            .chain(&mut self.playbooks)
            .chain(&mut self.policies)
            .chain(&mut self.prices)
            .chain(self.webhooks.values_mut().filter_map(|it| it.secret.path()))
            .chain(self.notices.values_mut().flat_map(ChannelSettings::paths))
            .chain(self.database.url.iter_mut().filter_map(Secret::path))
            .chain([&mut self.data_dir]);
        for path in paths {
            *path = folder.join(&*path);
        }
    }
}

/// `CLAIMDESK_DATABASE__URL` is `database.url`. A `_` also stands for a `-` in a table's name.
fn key_of(variable: &str, table: &Table) -> Option<String> {
    let name = variable.strip_prefix("CLAIMDESK_")?.to_lowercase();
    let mut level = Some(table);
    let mut steps = Vec::new();
    for step in name.split("__") {
        let written = level.and_then(|it| it.iter().find(|(key, _)| key.replace('-', "_") == step));
        steps.push(written.map_or(step, |(key, _)| key));
        level = written.and_then(|(_, value)| value.as_table());
    }
    steps.first().is_some_and(|top| TOP_LEVEL_KEYS.contains(top)).then(|| steps.join("."))
}

fn set(table: &mut Table, key: &str, value: Value) -> anyhow::Result<()> {
    let Some((first, rest)) = key.split_once('.') else {
        table.insert(key.to_owned(), value);
        return Ok(());
    };
    let inner = table.entry(first).or_insert_with(|| Table::new().into()).as_table_mut();
    set(
        inner.ok_or_else(|| anyhow!("{first} is no table, so override it as a whole"))?,
        rest,
        value,
    )
}

fn refuse_written_secrets(table: &Table) -> anyhow::Result<()> {
    const ADVICE: &str =
        "keep secrets out of this file: write { file = \"PATH\" } or { env = \"VARIABLE\" }";
    for (section, keys) in [
        ("repositories", Repository::SECRETS),
        ("webhooks", &["secret"]),
        ("notices", ChannelSettings::SECRETS),
    ] {
        for (name, settings) in table.get(section).and_then(Value::as_table).into_iter().flatten() {
            for key in keys {
                let written = key.split('.').try_fold(settings, |table, step| table.get(step));
                ensure!(!written.is_some_and(Value::is_str), "{section}.{name}.{key}: {ADVICE}");
            }
        }
    }
    let issuers = table.get("auth").and_then(|it| it.get("oidc")?.as_array());
    for (index, issuer) in issuers.into_iter().flatten().enumerate() {
        let written = issuer.get("client_secret").is_some_and(Value::is_str);
        ensure!(!written, "auth.oidc[{index}].client_secret: {ADVICE}");
    }
    let database =
        table.get("database").and_then(|it| it.get("url")?.as_str()?.parse::<Url>().ok());
    ensure!(
        database.is_none_or(|url| url.password().is_none()),
        "database.url has a password; {ADVICE}"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use secrecy::ExposeSecret;

    use super::*;

    const SMALLEST: &str = "
        [control_planes.prod]
        sandbox = true
        [repositories.team-claims]
        forge = 'gitea'
    ";

    fn parse(text: &str, variables: &[(&str, &str)]) -> Result<Config, String> {
        let variables =
            variables.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
        Config::parse(text, variables).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn an_override_takes_the_type_of_its_key() {
        let variables = [
            ("CLAIMDESK_REPOSITORIES__TEAM_CLAIMS__TOKEN", "12345"),
            ("CLAIMDESK_LIMITS__CALLS_PER_MINUTE", "7"),
            ("CLAIMDESK_WORKER__LEASE_SECONDS", "3"),
            ("CLAIMDESK_ALLOW__FIELDS", "['spec.resourceRef']"),
            ("CLAIMDESK_PORT", "tcp://127.0.0.1:80"),
        ];
        let config = parse(SMALLEST, &variables).unwrap();
        let token = config.repositories["team-claims"].token.as_ref().unwrap().read().unwrap();
        assert_eq!(token.expose_secret(), "12345");
        assert_eq!(config.limits.calls_per_minute, 7);
        assert_eq!(config.worker.lease_seconds.unwrap().get(), 3);
        assert_eq!(config.allow.fields, ["spec.resourceRef"]);
    }

    #[test]
    fn every_key_can_be_overridden() {
        let refusal = parse("bogus = 1", &[]).unwrap_err();
        let (_, known) = refusal.split_once("expected one of").unwrap();
        let known = known.split('`').skip(1).step_by(2).sorted();
        itertools::assert_equal(known, TOP_LEVEL_KEYS.iter().copied().sorted());
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let text = format!("\u{feff}{}", SMALLEST.replace('\n', "\r\n"));
        assert_eq!(parse(&text, &[]).unwrap().default_control_plane().unwrap(), "prod");
    }

    #[test]
    fn an_error_names_its_key() {
        for (addition, expected) in [
            ("tokn = 1", "repositories.team-claims.tokn: unknown field"),
            ("token = 'abc'", "repositories.team-claims.token: keep secrets out"),
            ("[[auth.oidc]]\nclient_secret = 'a'", "auth.oidc[0].client_secret: keep secrets out"),
            ("[database]\nurl = 'postgres://a:b@localhost/c'", "database.url has a password"),
            (
                "[[placements]]\npath = '../{name}.yaml'",
                "placements[0].path: must be a relative path",
            ),
            (
                "[[placements]]\nrepository = 'other'",
                "placements[0].repository: must be one of: team-claims",
            ),
            (
                "[[placements]]\ncontrol_plane = 'prod'\n[[placements]]\ncontrol_plane = 'test'\n[control_planes.test]",
                "placements: prod and test share a branch",
            ),
            (
                "[[placements]]\ncontrol_plane = 'prod'\n[control_planes.test]",
                "default_control_plane: must be one of: prod, test",
            ),
            (
                "[[grants]]\ngroups = ['a']\nrights = ['read']",
                "grants[0]: missing field `namespaces`",
            ),
        ] {
            let error = parse(&format!("{SMALLEST}\n{addition}"), &[]).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
