//! The subcommands, and the exit code that each ends with.

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use super::output::COULD_NOT_RUN;
use super::{backstage, dev, diagnose, doctor, impact, log, preview, serve, validate};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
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
}

/// Runs the `claimdesk` program with the arguments of this process.
pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Dev(args) => dev::run(&args),
        Command::Serve(args) => return serve::run(&args).unwrap_or_else(could_not_run),
        Command::Doctor(args) => return doctor::run(&args).unwrap_or_else(could_not_run),
        Command::Validate(args) => return validate::run(&args),
        Command::Preview(args) => return preview::run(&args).unwrap_or_else(could_not_run),
        Command::Impact(args) => return impact::run(&args).unwrap_or_else(could_not_run),
        Command::Diagnose(args) => diagnose::run(&args),
        Command::Templates(args) => backstage::run(&args),
        Command::Openapi => print_openapi(),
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
