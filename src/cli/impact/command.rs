//! The arguments, and sharing the resources out among threads.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::ensure;
use futures::{StreamExt, stream};
use serde_json::json;

use super::effect::{Effect, Upgrade, Version};
use super::report;
use crate::app::control_plane;
use crate::cli::offline::{read_catalog, read_manifests, read_observed};
use crate::cli::{functions, serve};
use crate::output::{self, COULD_NOT_RUN};
use crate::tasks;

/// For each processor. A thread spends much of its time waiting for a function.
const THREADS: usize = 2;

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 1 if a resource becomes invalid or loses a part, and with 2 if that cannot be told."
)]
pub struct Args {
    /// A folder of XRDs and Compositions, as they are to be
    #[arg(long, value_name = "DIR")]
    catalog: PathBuf,

    /// The same as they are now
    #[arg(long, value_name = "DIR")]
    old_catalog: PathBuf,

    /// The resources and their parts as kubectl get prints them; may be repeated
    #[arg(long, value_name = "FILE")]
    observed: Vec<PathBuf>,

    #[command(flatten)]
    functions: functions::Args,

    /// How to print the result
    #[arg(long, short, value_enum, default_value = "markdown")]
    output: Output,

    /// Files and folders with the resources' manifests
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    #[value(alias = "text")]
    Markdown,
    Json,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (mut manifests, observed) = (read_manifests(&args.paths)?, read_observed(&args.observed)?);
    let version = |folder: &PathBuf| {
        let (catalog, others) = read_catalog(Some(folder))?;
        let objects =
            others.iter().chain(&observed).chain(manifests.iter().map(|it| &it.object)).collect();
        anyhow::Ok(Version { catalog, objects })
    };
    let (old, new) = (version(&args.old_catalog)?, version(&args.catalog)?);
    manifests.retain(|it| old.catalog.product_of_existing(&it.object).is_ok());
    ensure!(
        old.catalog.products().next().is_some(),
        "{} holds no product",
        args.old_catalog.display()
    );

    let functions = args.functions.settings().as_ref().map(control_plane::functions).transpose()?;
    let (total, upgrade) =
        (manifests.len(), Arc::new(Upgrade::new(old, new, observed.iter().collect(), functions)));
    let effects = stream::iter(manifests).map(|manifest| {
        let upgrade = upgrade.clone();
        tasks::blocking(move || upgrade.effect_on(&manifest))
    });
    let at_once = THREADS * std::thread::available_parallelism().map_or(1, Into::into);
    let effects: Vec<_> = serve::runtime()?.block_on(effects.buffered(at_once).collect());
    let (effects, unaffected): (Vec<_>, Vec<_>) =
        effects.into_iter().flatten().partition(Effect::is_felt);
    let uncertain =
        unaffected.iter().filter(|it| it.preview.source.is_some() && !it.preview.complete).count();

    output::print(|out| match args.output {
        Output::Json => writeln!(
            out,
            "{:#}",
            json!({"resources": effects, "checked": total, "uncertain": uncertain})
        ),
        Output::Markdown => write!(out, "{}", report::markdown(&effects, total, uncertain)),
    })?;
    Ok(match effects.iter().any(|it| it.preview.failed) {
        _ if effects.iter().any(Effect::is_harm) => ExitCode::FAILURE,
        true => COULD_NOT_RUN.into(),
        false => ExitCode::SUCCESS,
    })
}
