//! The order of the checks.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, join_all};
use secrecy::ExposeSecret;

use super::reached::Reached;
use super::report::{Report, misconfigured};
use super::{control_planes, layout, local, repositories};
use crate::app::repository::prepare_git;
use crate::app::{control_plane, wiring};
use crate::cli::serve;
use crate::config::{self, Config};
use crate::model::Check;
use crate::output::Output;
use crate::store;

/// Above every limit of a single call, so that those get to say what hangs.
const TIMEOUT: Duration = Duration::from_secs(150);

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
    prepare_git(&config)?;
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
    let (config, reached) = (&*config, &Reached::default());
    let mut sections: Vec<Section> = vec![("database".into(), database(config).boxed_local())];
    for (name, settings) in &config.repositories {
        let checks = repositories::examine(config, name, settings, reached);
        sections.push((format!("repositories.{name}"), checks.boxed_local()));
    }
    for (name, settings) in &config.control_planes {
        let checks = control_planes::examine(name, settings, reached);
        sections.push((format!("control_planes.{name}"), checks.boxed_local()));
    }
    sections.push(("auth".into(), auth.examine().boxed_local()));

    let in_time = async |(key, checks): Section| {
        let silent =
            |_| vec![Check::fault("there is no answer", "check the address and firewalls")];
        (key, tokio::time::timeout(TIMEOUT, checks).await.unwrap_or_else(silent))
    };
    for (key, checks) in join_all(sections.into_iter().map(in_time)).await {
        checks.into_iter().for_each(|check| report.add(&key, check));
    }
    for (key, checks) in layouts(config, reached).await {
        checks.into_iter().for_each(|check| report.add(&key, check));
    }
    report
}

/// It takes a branch and its control planes together to say how it is delivered.
async fn layouts(config: &Config, reached: &Reached) -> Vec<(String, Vec<Check>)> {
    let (branches, _clones): (Vec<_>, Vec<_>) = reached.branches.take().into_iter().unzip();
    let health_settings = control_plane::health_settings(&config::Status::default());
    let inventory = health_settings
        .and_then(|it| wiring::inventory(config, reached.planes.take(), branches, it));
    let mut sections = Vec::new();
    for (inventory, (target, branch)) in
        inventory.iter().flat_map(|own| own.branches.iter().map(move |it| (own, it)))
    {
        sections.push((
            format!("repositories.{}", target.repository),
            layout::examine(config, inventory, branch).await,
        ));
    }
    sections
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
