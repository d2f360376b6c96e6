//! `claimdesk validate`: checks manifests offline, as the API server would.

mod base;
mod check;
mod policies;
mod report;
mod run;
mod unique;
mod whole;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use itertools::Itertools;

use self::base::Comparison;
use self::check::Checker;
use self::policies::PolicyCheck;
use self::report::Report;
use self::run::Run;
use super::inputs;
use crate::app::checkout::Settings;
use crate::app::files;
use crate::catalog::Definition;
use crate::config::Config;
use crate::manifest;
use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if all is valid, 1 if not, and 2 if it could not run.")]
pub struct Args {
    /// A folder of XRDs, Compositions and CRDs [default: the starter products]
    #[arg(long, value_name = "DIR")]
    catalog: Option<PathBuf>,

    /// The manifests as they were before, in a file or a folder, for rules about what may change
    #[arg(long, value_name = "FILE")]
    old: Option<PathBuf>,

    /// Check only what the working tree changes since it left this Git branch, deletions included
    #[arg(long, value_name = "REF", conflicts_with = "old")]
    base: Option<String>,

    /// The service's configuration, for its [[deliveries]]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// How to print the result
    #[arg(long, short, value_enum, default_value_t = Output::Text)]
    output: Output,

    /// Files, folders, or - for standard input
    #[arg(value_name = "FILE", required_unless_present = "base")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    policies: policies::Args,
}

pub fn run(args: &Args) -> ExitCode {
    match validate(args).and_then(|report| print(&report, args.output).map(|()| report.valid)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            output::COULD_NOT_RUN.into()
        }
    }
}

fn validate(args: &Args) -> anyhow::Result<Report> {
    let from_stdin = args.files.iter().chain(&args.old).filter(|path| inputs::is_stdin(path));
    ensure!(from_stdin.count() < 2, "standard input can be read only once");
    let configured = args
        .config
        .as_deref()
        .map(|it| Config::load(it)?.deliveries())
        .transpose()?
        .unwrap_or_default();
    let targets = Vec::from_iter(configured.iter().map(|(target, _)| target).dedup());
    ensure!(
        targets.len() < 2,
        "--config has deliveries for several branches; give one that has only this branch's"
    );
    let settings = Settings { configured: configured.into_iter().map(|(_, it)| it).collect() };

    let comparison = args
        .base
        .as_deref()
        .map(|base| Comparison::read(base, &args.files, &settings))
        .transpose()?;
    let changed = comparison.iter().flat_map(Comparison::changed_definitions).collect();
    let mut checker = load_catalog(args.catalog.as_deref(), changed)?;
    for input in inputs::expand(args.old.as_slice())? {
        let documents = manifest::read(&input.read()?)
            .with_context(|| format!("cannot read the old manifests in {}", input.name()))?;
        documents.into_iter().for_each(|document| checker.remember_old(document.object));
    }

    let policy_check = PolicyCheck::open(&args.policies)?;
    let mut run = Run::new(&checker, policy_check.as_ref());
    match &comparison {
        Some(comparison) => comparison.check(&checker, &mut run)?,
        None => {
            whole::check(&args.files, &settings, &checker, &mut run)?;
            // A folder may well be empty. Empty input more often means that the command before it failed.
            let names_a_folder = args.files.iter().any(|path| path.is_dir());
            ensure!(names_a_folder || !run.entries.is_empty(), "the input holds no manifest");
        }
    }
    Ok(Report::new(run.entries, checker.catalog().broken().to_vec()))
}

/// The `changed` definitions take the place of their namesakes.
fn load_catalog(folder: Option<&Path>, changed: Vec<Definition>) -> anyhow::Result<Checker> {
    let (definitions, unreadable) = match folder {
        Some(folder) => files::read_definitions(folder)?,
        None => (files::starter_definitions(), Vec::new()),
    };
    let checker = Checker::new(definitions, changed, unreadable);
    for broken in checker.catalog().broken() {
        eprintln!("{}: warning: faulty definition: {}", broken.origin, broken.message);
    }
    ensure!(
        checker.catalog().products().next().is_some(),
        "the catalog holds no product; --catalog takes a folder of XRDs or CRDs"
    );
    Ok(checker)
}

fn print(report: &Report, output: Output) -> anyhow::Result<()> {
    output::print(|out| match output {
        Output::Text => report.write_text(out),
        Output::Json => report.write_json(out),
    })
}
