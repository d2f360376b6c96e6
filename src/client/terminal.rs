//! Where results go. Without a terminal there is no colour, spinner or prompt.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::Context;
use console::Term;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::failure::{Failure, Result};
use super::printable;
use crate::output::{self, Output};

pub struct Terminal {
    output: Output,
    /// None for a pipe or a file.
    pub width: Option<u16>,
}

impl Terminal {
    pub fn new(output: Output) -> Self {
        Self { output, width: Term::stdout().size_checked().map(|(_, columns)| columns) }
    }

    pub fn is_json(&self) -> bool {
        matches!(self.output, Output::Json)
    }

    /// Whether a person is watching.
    fn is_live(&self) -> bool {
        !self.is_json() && io::stdout().is_terminal() && io::stderr().is_terminal()
    }

    pub fn can_ask(&self) -> bool {
        self.is_live() && io::stdin().is_terminal()
    }

    /// A command's result. It has one, so that its JSON is one document.
    pub fn result(&self, json: &Value, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.is_json() { printable::json(&format!("{json:#}\n")) } else { text() };
        Ok(output::print(|out| out.write_all(text.as_bytes()))?)
    }

    /// What comes before the result, and is no part of the JSON.
    pub fn say(&self, text: &str) -> Result<()> {
        if self.is_json() { Ok(()) } else { self.result(&Value::Null, || text.to_owned()) }
    }

    /// One of an endless row of results. False once nobody reads them.
    pub fn stream(&self, json: &Value, text: &str) -> bool {
        let text = if self.is_json() { &printable::json(&json.to_string()) } else { text };
        writeln!(io::stdout(), "{text}").is_ok()
    }

    pub fn note(&self, text: &str) {
        let _ = writeln!(io::stderr(), "{}", printable::line(text));
    }

    fn ask(&self, question: &str) -> Result<String> {
        let _ = write!(io::stderr(), "{question} ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).context("cannot read the answer")?;
        Ok(answer.trim().to_owned())
    }

    pub fn confirm(&self, question: &str) -> Result<()> {
        match self.ask(&format!("{question} [y/N]"))?.to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(Failure::refused("declined", "nothing was done")),
        }
    }

    pub fn confirm_by_typing(&self, names: &str) -> Result<()> {
        match self.ask(&format!("Type {names} to request the deletion:"))? == names {
            true => Ok(()),
            false => Err(Failure::refused("declined", "that is not the name, so nothing was done")),
        }
    }

    pub fn spinner(&self) -> ProgressBar {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let Some(style) = style.ok().filter(|_| self.is_live()) else {
            return ProgressBar::hidden();
        };
        let spinner = ProgressBar::new_spinner().with_style(style);
        spinner.enable_steady_tick(Duration::from_millis(100));
        spinner
    }
}
