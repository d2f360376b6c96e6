//! The log, on standard error.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;
use tracing_subscriber::EnvFilter;

use crate::config::LogFormat;

pub fn start(format: LogFormat) {
    let filter = EnvFilter::try_from_env("CLAIMDESK_LOG")
        .unwrap_or_else(|_| EnvFilter::new("error,claimdesk=info"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(|| Guarded);
    match format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
}

/// A line that no filter hides, in the log's format.
pub fn line(format: LogFormat, level: tracing::Level, message: &str) -> String {
    let (timestamp, message) = (jiff::Timestamp::now(), without_logins(message));
    match format {
        LogFormat::Text => message.into_owned(),
        LogFormat::Json => {
            json!({"timestamp": timestamp, "level": level.as_str(), "message": message}).to_string()
        }
    }
}

/// Libraries quote addresses in their errors, with the user and the password.
pub fn without_logins(text: &str) -> Cow<'_, str> {
    #[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"://[^\s/"\\]+@"#).unwrap());
    LOGIN.replace_all(text, "://***@")
}

/// The subscriber writes each line in one piece.
struct Guarded;

impl Write for Guarded {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(without_logins(&String::from_utf8_lossy(line)).as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
