//! From a command to what does it, and from its outcome to the exit code.

use std::process::ExitCode;

use super::context::{Context, ReadFiles};
use super::{account, campaigns, catalog, requests, resources, submitting};
use crate::client::arguments::{Command, Common, With};
use crate::client::failure::{Failure, Result};
use crate::client::terminal::Terminal;

pub fn run(command: Command, read_files: ReadFiles) -> ExitCode {
    let runner = Runner(read_files);
    match command {
        Command::Login(With { own, common }) => {
            finish(&common, async |terminal| account::login(terminal, &common, own).await)
        }
        Command::Logout(common) => {
            finish(&common, async |terminal| account::logout(terminal, &common).await)
        }
        Command::Servers(With { own, common }) => {
            finish(&common, async |terminal| account::servers(terminal, own).await)
        }
        Command::Whoami(common) => finish(&common, async |it| {
            account::whoami(&Context::new(&common, it, read_files)?).await
        }),
        Command::Catalog(with) => runner.run(with, catalog::list),
        Command::Explain(with) => runner.run(with, catalog::explain),
        Command::Init(with) => runner.run(with, catalog::init),
        Command::Plan(with) => runner.run(with, submitting::plan),
        Command::Apply(with) => runner.run(with, submitting::apply),
        Command::Fix(with) => runner.run(with, submitting::fix),
        Command::Revert(with) => runner.run(with, submitting::revert),
        Command::Delete(with) => runner.run(with, submitting::delete),
        Command::Get(with) => runner.run(with, resources::get),
        Command::Why(with) => runner.run(with, resources::why),
        Command::Connect(with) => runner.run(with, resources::connect),
        Command::History(with) => runner.run(with, resources::history),
        Command::Requests(with) => runner.run(with, requests::list),
        Command::Approve(with) => runner.run(with, requests::approve),
        Command::Reject(with) => runner.run(with, requests::reject),
        Command::Cancel(with) => runner.run(with, requests::cancel),
        Command::Wait(with) => runner.run(with, requests::wait),
        Command::Campaign(with) => runner.run(with, campaigns::run),
    }
}

struct Runner(ReadFiles);

impl Runner {
    fn run<T: clap::Args>(
        &self,
        With { own, common }: With<T>,
        command: impl AsyncFnOnce(&Context, T) -> Result<()>,
    ) -> ExitCode {
        finish(&common, async |terminal| {
            command(&Context::new(&common, terminal, self.0)?, own).await
        })
    }
}

fn finish(common: &Common, command: impl AsyncFnOnce(&Terminal) -> Result<()>) -> ExitCode {
    let terminal = Terminal::new(common.output);
    let outcome = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime.block_on(command(&terminal)),
        Err(error) => Err(anyhow::Error::new(error).into()),
    };
    let Err(Failure { exit, lines, body }) = outcome else { return ExitCode::SUCCESS };
    let _ = terminal.result(&body, String::new);
    for line in lines {
        terminal.note(&format!("claimdesk: {line}"));
    }
    ExitCode::from(exit as u8)
}
