//! The subcommands, and the exit code that each ends with.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::{backstage, dev, diagnose, doctor, impact, inputs, log, preview, serve, validate};
use crate::client;
use crate::output::{self, COULD_NOT_RUN};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Client(client::Command),
    /// Run the service with nothing else installed, on a simulated control plane
    Dev(dev::Args),
    /// Run the service
    Serve(serve::Args),
    /// Check every connection and right of a configuration, and change nothing
    Doctor(doctor::Args),
    /// Check manifests offline, as the API server would
    Validate(validate::Args),
    /// Show what a manifest, or a change of it, does to the parts in the cloud
    Preview(preview::Args),
    /// Show what new XRDs and Compositions do to existing resources
    Impact(impact::Args),
    /// Say how the objects in a dump of a cluster are doing, and why
    Diagnose(diagnose::Args),
    /// Write Backstage's templates for a catalog as files
    Templates(backstage::Args),
    /// Print the OpenAPI document
    Openapi,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `claimdesk` program with the arguments of this process.
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Client(command) => return client::run(command, read_files),
        Command::Dev(args) => dev::run(&args),
        Command::Serve(args) => return serve::run(&args).unwrap_or_else(could_not_run),
        Command::Doctor(args) => return doctor::run(&args).unwrap_or_else(could_not_run),
        Command::Validate(args) => return validate::run(&args),
        Command::Preview(args) => return preview::run(&args).unwrap_or_else(could_not_run),
        Command::Impact(args) => return impact::run(&args).unwrap_or_else(could_not_run),
        Command::Diagnose(args) => diagnose::run(&args),
        Command::Templates(args) => backstage::run(&args),
        Command::Openapi => print_openapi(),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.map_or_else(could_not_run, |()| ExitCode::SUCCESS)
}

fn could_not_run(error: anyhow::Error) -> ExitCode {
    eprintln!("claimdesk: {}", log::without_logins(&format!("{error:#}")));
    COULD_NOT_RUN.into()
}

fn print_openapi() -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", crate::api::http::document().to_pretty_json()?)?)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // Written straight to a pipe that closes, the generator would panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "claimdesk", &mut script);
    output::print(|out| out.write_all(&script))
}

fn read_files(paths: &[PathBuf]) -> anyhow::Result<Vec<client::File>> {
    let read = |input: inputs::Input| Ok(client::File { name: input.name(), bytes: input.read()? });
    inputs::expand(paths)?.into_iter().map(read).collect()
}
