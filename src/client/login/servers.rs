//! The file of named servers and their logins, which only its user can read.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, anyhow};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use url::Url;

use crate::encoding::decode_text;

const FILE: &str = "servers.toml";

#[derive(Default, Serialize, Deserialize)]
pub struct Servers {
    pub current: Option<String>,
    #[serde(default)]
    pub servers: BTreeMap<String, Server>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Server {
    pub url: Url,
    #[serde(default)]
    pub allow_http: bool,
    pub login: Option<Login>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub token: String,
    pub renewal: Option<Renewal>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Renewal {
    pub refresh_token: String,
    #[serde(flatten)]
    pub client: OAuthClient,
}

/// What it takes to ask the issuer again. The server has no say in it after the login.
#[derive(Clone, Serialize, Deserialize)]
pub struct OAuthClient {
    pub client_id: String,
    pub token_endpoint: Url,
    pub revocation_endpoint: Option<Url>,
    /// Otherwise the server takes the access token.
    pub uses_id_token: bool,
}

fn folder() -> anyhow::Result<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let base = chosen.or_else(|| Some(env::home_dir()?.join(".config")));
    Ok(base.context("neither XDG_CONFIG_HOME nor HOME is set")?.join("claimdesk"))
}

impl Servers {
    pub fn read() -> anyhow::Result<Self> {
        let path = folder()?.join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        // The whole error would quote the line, which may hold a token.
        toml::from_str(&decode_text(&bytes)?)
            .map_err(|error| anyhow!("{}: {}", path.display(), error.message()))
    }
}

/// The file, locked. A refresh token may be good only once, so commands take turns with it.
pub struct ServersFile {
    pub content: Servers,
    _lock: fs::File,
}

impl ServersFile {
    pub fn lock() -> anyhow::Result<Self> {
        let folder = folder()?;
        let lock = fs::create_dir_all(&folder)
            .and_then(|()| fs::File::create(folder.join("servers.lock")))
            .and_then(|file| file.lock().map(|()| file))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { content: Servers::read()?, _lock: lock })
    }

    pub fn save(self) -> anyhow::Result<()> {
        let (folder, text) = (folder()?, toml::to_string(&self.content)?);
        // A temporary file is its user's alone from the start, and stays so.
        let write = || {
            let mut file = NamedTempFile::new_in(&folder)?;
            file.write_all(text.as_bytes())?;
            file.persist(folder.join(FILE)).map(drop).map_err(std::io::Error::from)
        };
        write().with_context(|| format!("cannot write {}", folder.join(FILE).display()))
    }
}
