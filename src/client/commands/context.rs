//! What a command has to work with.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::client::api::{Api, Call};
use crate::client::arguments::Common;
use crate::client::failure::Result;
use crate::client::files::{Documents, File};
use crate::client::login::{Choice, Servers};
use crate::client::terminal::Terminal;
use crate::client::views::layout::{fault, word};
use crate::client::wire::{Problem, Reply};

/// Gives the files that paths on the command line stand for.
pub type ReadFiles = fn(&[PathBuf]) -> anyhow::Result<Vec<File>>;

pub struct Context<'a> {
    pub api: Api,
    pub terminal: &'a Terminal,
    read_files: ReadFiles,
    /// What a command that we suggest needs, to reach the same server.
    pub flags: String,
}

impl<'a> Context<'a> {
    pub fn new(common: &Common, terminal: &'a Terminal, read_files: ReadFiles) -> Result<Self> {
        let choice =
            Choice::new(common.server.as_deref(), common.token.as_deref(), common.allow_http)?;
        let api = Api::new(choice.session(&Servers::read()?)?)?;
        let server = common.server.as_ref().map(|it| format!(" --server {}", word(it)));
        let flags =
            server.unwrap_or_default() + if common.allow_http { " --allow-http" } else { "" };
        Ok(Self { api, terminal, read_files, flags })
    }

    pub fn documents(&self, paths: &[PathBuf]) -> Result<Documents> {
        Documents::read((self.read_files)(paths)?)
    }

    /// Makes a call whose body is these documents, so that its faults point into their files.
    pub async fn send<T: DeserializeOwned>(
        &self,
        call: &Call,
        documents: &Documents,
    ) -> Result<Reply<T>> {
        let located = |mut reply: Value| {
            documents.locate(&mut reply);
            reply
        };
        let mut failure = match self.api.send(call).await {
            Ok(reply) => return Reply::read(located(reply)),
            Err(failure) => failure,
        };
        let problem = Reply::<Problem>::read(located(failure.body))?;
        if !problem.errors.is_empty() {
            failure.lines = problem.errors.iter().map(fault).collect();
        }
        failure.body = problem.json;
        Err(failure)
    }
}
