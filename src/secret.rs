//! Values that do not belong in the configuration file.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, ensure};
use secrecy::SecretString;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected { file = \"PATH\" } or { env = \"VARIABLE\" }")]
pub enum Secret {
    File {
        file: PathBuf,
    },
    Variable {
        env: String,
    },
    /// From a `CLAIMDESK_*` override.
    Plain(SecretString),
}

impl Secret {
    pub fn path(&mut self) -> Option<&mut PathBuf> {
        match self {
            Self::File { file } => Some(file),
            _ => None,
        }
    }

    pub fn read(&self) -> anyhow::Result<SecretString> {
        let text = match self {
            Self::File { file } => fs::read_to_string(file)
                .with_context(|| format!("cannot read {}", file.display()))?,
            Self::Variable { env } => {
                env::var(env).ok().with_context(|| format!("{env} is not set"))?
            }
            Self::Plain(secret) => return Ok(secret.clone()),
        };
        // Editors add a line end, and some a byte-order mark.
        let text = text.trim_start_matches('\u{feff}').trim();
        ensure!(!text.is_empty(), "it is empty");
        Ok(text.into())
    }
}
