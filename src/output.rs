//! How a command tells its result.

use std::io::{self, ErrorKind, Write};

use anyhow::Context;

/// The exit code of a command that could not do its work.
pub const COULD_NOT_RUN: u8 = 2;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Output {
    Text,
    Json,
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        // `| head` has seen enough, and the exit code still stands.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the result"),
    }
}

/// Messages quote the file, whose text must neither break the line nor steer the terminal.
pub fn on_one_line(text: &str) -> String {
    let visible =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    text.chars().map(visible).collect()
}
