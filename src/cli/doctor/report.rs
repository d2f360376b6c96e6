//! What was found, for people and for programs.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::log;
use crate::model::{Check, Grade};
use crate::output::Output;

#[derive(Default, Serialize)]
pub struct Report {
    checks: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    /// In the configuration.
    key: String,
    #[serde(flatten)]
    check: Check,
}

impl Report {
    pub fn add(&mut self, key: &str, mut check: Check) {
        check.message = log::without_logins(&check.message).into_owned();
        let last_of_key = self.checks.iter().rposition(|it| it.key == key);
        self.checks.insert(
            last_of_key.map_or(self.checks.len(), |at| at + 1),
            Entry { key: key.to_owned(), check },
        );
    }

    pub fn has_faults(&self) -> bool {
        self.count(Grade::Fault) > 0
    }

    fn count(&self, status: Grade) -> usize {
        self.checks.iter().filter(|it| it.check.status == status).count()
    }

    pub fn print(&self, output: Output) -> anyhow::Result<()> {
        let mut out = io::stdout().lock();
        if let Output::Json = output {
            return Ok(writeln!(out, "{}", serde_json::to_string_pretty(self)?)?);
        }
        let indented = |text: &str| text.replace('\n', &format!("\n{:11}", ""));
        for section in self.checks.chunk_by(|a, b| a.key == b.key) {
            writeln!(out, "{}", section[0].key)?;
            for Entry { check: Check { status, message, remedy }, .. } in section {
                writeln!(out, "  {status:<9}{}", indented(message))?;
                if let Some(remedy) = remedy {
                    writeln!(out, "{:11}to mend: {}", "", indented(remedy))?;
                }
            }
        }
        let (faults, warnings) = (self.count(Grade::Fault), self.count(Grade::Warning));
        Ok(writeln!(out, "\nfaults: {faults}, warnings: {warnings}")?)
    }
}

/// What would stop `serve` at its start. `page` describes the keys.
pub fn misconfigured(error: &anyhow::Error, page: &str) -> Check {
    Check::fault(format!("{error:#}"), format!("correct it as docs/{page}.md says"))
}
