//! The command line.

mod files;
mod validate;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check manifests offline, as the API server would
    Validate(validate::Args),
}

/// Runs the `claimdesk` program with the arguments of this process.
pub fn run() -> ExitCode {
    match Cli::parse().command {
        Command::Validate(args) => validate::run(&args),
    }
}
