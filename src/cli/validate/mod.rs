//! `claimdesk validate`: checks manifests offline, as the API server would.

mod check;
mod inputs;
mod report;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use self::check::{Checker, Identity};
use self::inputs::{Input, Kustomizations};
use self::report::{Entry, Report};
use super::Output;
use super::files;
use crate::manifest;
use crate::model::Fault;

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if all is valid, 1 if not, and 2 if it could not run.")]
pub struct Args {
    /// A folder of XRDs, Compositions and CRDs [default: the starter products]
    #[arg(long, value_name = "DIR")]
    catalog: Option<PathBuf>,

    /// The manifests as they were before, in a file or a folder, for rules about what may change
    #[arg(long, value_name = "FILE")]
    old: Option<PathBuf>,

    /// How to print the result
    #[arg(long, short, value_enum, default_value_t = Output::Text)]
    output: Output,

    /// Files, folders, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(args: &Args) -> ExitCode {
    match validate(args).and_then(|report| print(&report, args.output).map(|()| report.valid)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            super::COULD_NOT_RUN.into()
        }
    }
}

fn validate(args: &Args) -> anyhow::Result<Report> {
    let from_stdin = args.files.iter().chain(&args.old).filter(|path| inputs::is_stdin(path));
    ensure!(from_stdin.count() < 2, "standard input can be read only once");
    let mut checker = load_catalog(args.catalog.as_deref())?;
    for input in inputs::expand(args.old.as_slice())? {
        let documents = manifest::read(&input.read()?)
            .with_context(|| format!("cannot read the old manifests in {}", input.name()))?;
        documents.into_iter().for_each(|document| checker.remember_old(document.object));
    }

    let mut run = Run {
        checker: &checker,
        kustomizations: Kustomizations::default(),
        seen: HashMap::new(),
        entries: Vec::new(),
    };
    for input in inputs::expand(&args.files)? {
        run.check_file(&input)?;
    }
    // A folder may well be empty. Empty input more often means that the command before it failed.
    let names_a_folder = args.files.iter().any(|path| path.is_dir());
    ensure!(names_a_folder || !run.entries.is_empty(), "the input holds no manifest");
    Ok(Report::new(run.entries, checker.catalog().broken().to_vec()))
}

fn load_catalog(folder: Option<&Path>) -> anyhow::Result<Checker> {
    let (definitions, unreadable) = match folder {
        Some(folder) => files::read_definitions(folder)?,
        None => (files::starter_definitions(), Vec::new()),
    };
    let checker = Checker::new(definitions, unreadable);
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
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = match output {
        Output::Text => report.write_text(&mut out),
        Output::Json => report.write_json(&mut out),
    };
    match written {
        // `| head` has seen enough, and the exit code still stands.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the result"),
    }
}

struct Run<'a> {
    checker: &'a Checker,
    kustomizations: Kustomizations,
    /// Where each resource was first met, in each folder that is synced as one.
    seen: HashMap<(PathBuf, Identity), String>,
    entries: Vec<Entry>,
}

impl Run<'_> {
    fn check_file(&mut self, input: &Input) -> anyhow::Result<()> {
        let documents = match manifest::read_portable(&input.read()?) {
            Ok(documents) => documents,
            Err(error) => {
                self.entries.push(Entry::unreadable(input.name(), &error));
                return Ok(());
            }
        };
        let role = self.kustomizations.role_of(input);
        for document in documents {
            let mut entry = Entry::new(input.name(), &document);
            let findings =
                (!role.steers_kustomize).then(|| self.checker.check(&document, input.named));
            let Some(mut findings) = findings.flatten() else {
                self.entries.push(Entry { skipped: true, ..entry });
                continue;
            };
            if let Some(identity) = findings.identity.take() {
                let here = format!("{}:{}", entry.file, entry.line);
                let key = (role.synced_with.clone(), identity);
                match self.seen.get(&key) {
                    Some(first) => findings.warnings.push(repeated(first)),
                    None => _ = self.seen.insert(key, here),
                }
            }
            entry.record(&document, findings.errors, findings.warnings);
            self.entries.push(entry);
        }
        Ok(())
    }
}

fn repeated(first: &str) -> Fault {
    Fault::new("metadata.name", "duplicate_manifest", format!("is also defined at {first}"))
        .with_hint("if the two are synced together, kustomize fails and Argo CD applies only one")
}
