//! `claimdesk doctor`: tries every connection and right of a configuration, and changes nothing.

mod control_planes;
mod local;
mod report;
mod repositories;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use secrecy::ExposeSecret;

use super::{Output, serve, wiring};
use crate::config::Config;
use crate::model::Check;
use crate::store;
use report::Report;

/// Above every limit of a single call, so that those get to say what hangs.
const PATIENCE: Duration = Duration::from_secs(150);

#[derive(clap::Args)]
pub struct Args {
    /// The configuration, in TOML
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    #[arg(long, value_enum, default_value = "text")]
    output: Output,
}

/// A key of the configuration, and the look at what it names.
type Section<'a> = (String, LocalBoxFuture<'a, Vec<Check>>);

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let mut config = Config::load(&args.config)?;
    wiring::prepare_git(&config)?;
    let runtime = serve::runtime()?;
    let report = runtime.block_on(examine(&mut config));
    runtime.shutdown_background();
    report.print(args.output)?;
    Ok(if report.has_faults() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

async fn examine(config: &mut Config) -> Report {
    let mut report = Report::default();
    local::examine(config, &mut report);

    let auth = std::mem::take(&mut config.auth);
    let config = &*config;
    let mut sections: Vec<Section> = vec![("database".into(), database(config).boxed_local())];
    for (name, settings) in &config.repositories {
        let checks = repositories::examine(config, name, settings);
        sections.push((format!("repositories.{name}"), checks.boxed_local()));
    }
    for (name, settings) in &config.control_planes {
        let checks = control_planes::examine(name, settings);
        sections.push((format!("control_planes.{name}"), checks.boxed_local()));
    }
    sections.push(("auth".into(), auth.examine().boxed_local()));

    let in_time = async |(key, checks): Section| {
        let silent =
            |_| vec![Check::fault("there is no answer", "check the address and firewalls")];
        (key, tokio::time::timeout(PATIENCE, checks).await.unwrap_or_else(silent))
    };
    for (key, checks) in join_all(sections.into_iter().map(in_time)).await {
        checks.into_iter().for_each(|check| report.add(&key, check));
    }
    report
}

async fn database(config: &Config) -> Vec<Check> {
    let file = config.data_dir.join(wiring::SQLITE_FILE);
    if config.database.url.is_none() && !file.exists() {
        return vec![Check::ok(format!("the first start creates {}", file.display()))];
    }
    match wiring::database_url(config) {
        Ok(url) => store::examine(url.expose_secret()).await,
        Err(error) => vec![misconfigured(&error, "configuration")],
    }
}

/// What would stop `serve` at its start. `page` describes the keys.
fn misconfigured(error: &anyhow::Error, page: &str) -> Check {
    Check::fault(format!("{error:#}"), format!("correct it as docs/{page}.md says"))
}
