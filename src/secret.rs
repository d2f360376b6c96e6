//! Values that do not belong in the configuration file.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, ensure};
use secrecy::SecretString;
use serde::Deserialize;

use crate::encoding::decode_text;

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
        let bytes = match self {
            Self::File { file } => {
                fs::read(file).with_context(|| format!("cannot read {}", file.display()))?
            }
            Self::Variable { env } => {
                env::var(env).ok().with_context(|| format!("{env} is not set"))?.into()
            }
            Self::Plain(secret) => return Ok(secret.clone()),
        };
        let text = decode_text(&bytes)?;
        // Editors add a line end.
        let text = text.trim();
        ensure!(!text.is_empty(), "it is empty");
        Ok(text.into())
    }
}
