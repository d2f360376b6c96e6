//! Installing and operating it: the chart, the compose file, the log and `claimdesk doctor`.
//!
//! No container runs here. What a kubelet or Docker would do with the files is played by the tests.

mod alerts;
mod backup;
mod chart;
mod compose;
pub mod doctor;
mod helm;
mod log;
mod pod;
mod release;

use std::process::Command;

/// What it prints, or else what it complains of.
fn run(command: &mut Command) -> Result<String, String> {
    let ended = command.output().unwrap();
    let [said, complaint] = [ended.stdout, ended.stderr].map(|it| String::from_utf8(it).unwrap());
    if ended.status.success() { Ok(said) } else { Err(complaint + &said) }
}

fn items(list: &serde_json::Value) -> &[serde_json::Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
