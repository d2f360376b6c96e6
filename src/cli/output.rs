//! How a command tells its result.

/// The exit code of a command that could not do its work.
pub const COULD_NOT_RUN: u8 = 2;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Output {
    Text,
    Json,
}
