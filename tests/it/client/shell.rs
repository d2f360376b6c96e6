//! Runs the client in a home of its own: with pipes, or on a pseudo-terminal.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use regex::bytes::{Captures, Regex};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::BINARY;
use crate::support::app::App;

pub const COLUMNS: u16 = 100;

pub struct Shell {
    home: TempDir,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: status.code().unwrap(), stdout, stderr }
    }
}

impl Shell {
    pub fn new() -> Self {
        Self { home: TempDir::new().unwrap() }
    }

    pub fn logged_in(app: &App, token: &str) -> Self {
        let shell = Self::new();
        shell.ok(&format!("login {} --token {token}", app.url));
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.home.path()).env("TERM", "xterm");
        command.current_dir(self.home.path()).stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!((ran.code, ran.stderr.as_str()), (0, ""), "{line}: {}", ran.stdout);
        ran.stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("{line} --output json")).parse().unwrap()
    }

    /// The exit code, and the screen as it is left. `answer` is typed at a prompt.
    pub fn in_terminal(&self, line: &str, answer: &str) -> (i32, String) {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = pty::openpt(flags).unwrap();
        pty::unlockpt(&master).unwrap();
        let slave = File::from(pty::ioctl_tiocgptpeer(&master, flags).unwrap());
        tcsetwinsize(&slave, Winsize { ws_row: 50, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 })
            .unwrap();
        let end = || slave.try_clone().unwrap();
        let mut child =
            self.command(line).stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        drop(slave);

        let (mut master, mut printed, mut buffer) = (File::from(master), Vec::new(), [0; 4096]);
        while let Ok(count @ 1..) = master.read(&mut buffer) {
            printed.extend(&buffer[..count]);
            if printed.ends_with(b"[y/N] ") || printed.ends_with(b"deletion: ") {
                master.write_all(format!("{answer}\n").as_bytes()).unwrap();
            }
        }
        (child.wait().unwrap().code().unwrap(), screen(&printed))
    }
}

/// What a terminal makes of the bytes, with marks such as `‹green›text‹/›` for its styles.
fn screen(printed: &[u8]) -> String {
    let mut terminal = vt100::Parser::new(300.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0);
    terminal.process(&steady(printed));
    let (screen, mut text, mut style) = (terminal.screen(), String::new(), None);
    for row in 0..=screen.cursor_position().0 {
        for cell in (0..COLUMNS).filter_map(|column| screen.cell(row, column)) {
            let own = match cell.fgcolor() {
                vt100::Color::Idx(at) => Some(
                    ["black", "red", "green", "yellow", "blue", "magenta", "cyan"][usize::from(at)],
                ),
                _ => cell.bold().then_some("bold"),
            };
            if own != style {
                text.extend(style.map(|_| "‹/›"));
                text.extend(own.map(|it| format!("‹{it}›")));
                style = own;
            }
            text += cell.contents();
        }
        if !screen.row_wrapped(row) {
            text.extend(style.take().map(|_| "‹/›"));
            text = text.trim_end_matches(' ').to_owned() + "\n";
        }
    }
    text.trim_end().to_owned() + "\n"
}

/// With an `x` for each character of the ids, hashes, times and ports that differ from run to run.
pub fn steady(printed: &[u8]) -> Vec<u8> {
    let varying = r"[0-9a-f]{8}-[0-9a-f-]{27}|\d{4}-\d\d-\d\dT[\d:]+Z|\b[0-9a-f]{7,}\b|(?<before>127\.0\.0\.1:|\x1b\[1m)(?:\d{5}|[0-9a-f]{10})\b";
    let masked = |found: &Captures| {
        let kept = found.name("before").map_or(&[][..], |it| it.as_bytes());
        [kept, &vec![b'x'; found[0].len() - kept.len()]].concat()
    };
    Regex::new(varying).unwrap().replace_all(printed, masked).into_owned()
}

pub fn cache_file(name: &str, more: &str) -> String {
    format!(
        "apiVersion: platform.example.com/v1alpha1\nkind: ValkeyCache\nmetadata:\n  name: {name}\n  \
         namespace: payments\nspec:\n  region: eu-west-1\n{more}"
    )
}
