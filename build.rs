//! Builds the console in `web/`, for `src/api/http/console.rs` to embed.
//!
//! Cargo forbids writing to the source tree, so npm works on a copy in the output folder. Without a
//! console the service is still whole, so a failure here is a warning.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

const SKIP: &str = "SKIP_CONSOLE_BUILD";
const LOCK_FILE: &str = "package-lock.json";
const SOURCES: [&str; 6] =
    ["src", "index.html", "package.json", LOCK_FILE, "tsconfig.json", "vite.config.ts"];

fn main() -> io::Result<()> {
    // Cargo sees a change to a file that is built into the binary, but not a new file beside it.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=platform");
    println!("cargo::rerun-if-changed=src/health/diagnosis/rules");
    println!("cargo::rerun-if-env-changed={SKIP}");

    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let console = out.join("console");
    remove(&console)?;
    if env::var_os(SKIP).is_none_or(|it| it.is_empty())
        && let Err(error) = build_console(&out.join("web"), &console)
    {
        // So that a new Node.js on the PATH gets another try.
        println!("cargo::rerun-if-env-changed=PATH");
        for line in format!("the console is left out: {error}").lines() {
            println!("cargo::warning={line}");
        }
    }
    fs::create_dir_all(console)
}

fn build_console(work: &Path, console: &Path) -> io::Result<()> {
    fs::create_dir_all(work)?;
    for name in SOURCES {
        println!("cargo::rerun-if-changed=web/{name}");
        remove(&work.join(name))?;
        copy(&Path::new("web").join(name), &work.join(name))?;
    }
    let (lock, installed) = (work.join(LOCK_FILE), work.join("node_modules/.installed-from"));
    if fs::read(&installed).ok() != Some(fs::read(&lock)?) {
        npm(work, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::copy(lock, installed)?;
    }
    npm(work, &["run", "build"])?;
    fs::rename(work.join("dist"), console)
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    const LINES_SHOWN: usize = 20;
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let run =
        Command::new(program).args(arguments).current_dir(folder).stdin(Stdio::null()).output();
    let output = run.map_err(|error| io::Error::other(format!("npm cannot be run: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let said: Vec<_> = said.lines().filter(|it| !it.is_empty()).take(LINES_SHOWN).collect();
    Err(io::Error::other(format!("`npm {}` failed\n{}", arguments.join(" "), said.join("\n"))))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to).map(drop);
    }
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    removed
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
