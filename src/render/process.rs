//! Running a program on other people's files: with no environment, no network, and resource limits.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use parking_lot::{Condvar, Mutex};

use super::error::Error;

const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// These two are in bytes.
    pub memory: u64,
    pub output: u64,
}

impl Limits {
    pub const USUAL: Self =
        Self { time: Duration::from_secs(60), memory: 1 << 30, output: 64 << 20 };
}

pub fn find(program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders)
        .filter_map(|it| std::path::absolute(it.join(&name)).ok())
        .find(|it| it.is_file())
}

/// Runs it in `folder`. `home` is an empty folder for whatever else it wants to read or write.
pub fn run(
    program: &Path,
    arguments: &[String],
    folder: &Path,
    home: &Path,
    limits: Limits,
) -> Result<Vec<u8>, Error> {
    let _permit = Permit::take();
    let name = program.file_stem().unwrap_or_default().display();
    let broken = |error: io::Error| Error::Interrupted(format!("{name} cannot be run: {error}"));
    let log = home.join("errors");
    let mut command = Command::new(program);
    // With no PATH it finds neither Git nor a plugin.
    command
        .args(arguments)
        .current_dir(folder)
        .env_clear()
        .env("PATH", home)
        .env("HOME", home)
        .env("TMPDIR", home);
    command.env("GOMEMLIMIT", (limits.memory / 2).to_string()).env("GOGC", "400");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&log).map_err(broken)?);
    let mut child = spawn(command, limits).map_err(broken)?;

    let (sender, receiver) = mpsc::channel();
    let pipe = child.stdout.take();
    thread::spawn(move || {
        let mut output = Vec::new();
        let read = pipe.map(|it| it.take(limits.output + 1).read_to_end(&mut output));
        sender.send(read.transpose().map(|_| output)).ok()
    });
    let output = match receiver.recv_timeout(limits.time) {
        Ok(Ok(output)) if output.len() as u64 <= limits.output => Ok(output),
        Ok(Ok(_)) => {
            Err(Error::Refused(format!("{name} prints more than {} MiB", limits.output >> 20)))
        }
        Ok(Err(error)) => Err(broken(error)),
        Err(_) => Err(Error::Interrupted(format!("{name} takes longer than {:?}", limits.time))),
    };
    if output.is_err() {
        child.kill().map_err(broken)?;
    }
    let status = child.wait().map_err(broken)?;
    match output {
        Ok(_) if status.code().is_none() => {
            Err(Error::Interrupted(format!("{name} ended by {status}")))
        }
        Ok(_) if !status.success() => {
            let printed = fs::read(&log).map_err(broken)?;
            Err(Error::Refused(complaint(
                &String::from_utf8_lossy(&printed),
                &name.to_string(),
                limits,
            )))
        }
        output => output,
    }
}

fn complaint(printed: &str, name: &str, limits: Limits) -> String {
    if ["runtime: out of memory", "runtime: cannot allocate memory"]
        .iter()
        .any(|it| printed.contains(it))
    {
        return format!("{name} needs more than {} MiB of memory", limits.memory >> 20);
    }
    let is_advice = |line: &&str| {
        line.is_empty() || ["# Warning", "Use --debug"].iter().any(|it| line.starts_with(it))
    };
    let words = Vec::from_iter(printed.lines().filter(|it| !is_advice(it))).join("\n");
    format!("{name} says: {:.LONGEST_MESSAGE$}", words.trim_start_matches("Error: "))
}

#[cfg(target_os = "linux")]
fn spawn(mut command: Command, limits: Limits) -> io::Result<Child> {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    // The filter holds for the thread that sets it, and for the programs that this starts.
    let without_sockets = move || {
        let no_socket = [(libc::SYS_socket, Vec::new())].into();
        let denial = SeccompAction::Errno(libc::EPERM.unsigned_abs());
        let filter = env::consts::ARCH
            .try_into()
            .and_then(|it| SeccompFilter::new(no_socket, SeccompAction::Allow, denial, it));
        let filter = filter.and_then(BpfProgram::try_from).map_err(io::Error::other)?;
        seccompiler::apply_filter(&filter).map_err(io::Error::other)?;
        command.spawn()
    };
    let mut child = thread::spawn(without_sockets)
        .join()
        .map_err(|_| io::Error::other("its thread failed"))??;
    // Go reserves far more address space than it uses, so the limit is on data. The one on time
    // also ends a program that has outlived us.
    let seconds = limits.time.as_secs().max(1) * 4;
    for (resource, most) in [
        (Resource::Data, limits.memory),
        (Resource::Fsize, limits.output),
        (Resource::Cpu, seconds),
        (Resource::Core, 0),
    ] {
        let limit = Rlimit { current: Some(most), maximum: Some(most) };
        if let Err(error) = prlimit(Some(Pid::from_child(&child)), resource, limit) {
            child.kill().and_then(|()| child.wait())?;
            return Err(error.into());
        }
    }
    Ok(child)
}

#[cfg(not(target_os = "linux"))]
fn spawn(mut command: Command, _: Limits) -> io::Result<Child> {
    command.spawn()
}

/// The right to run a program.
struct Permit;

static RUNNING: Mutex<usize> = Mutex::new(0);
static ENDED: Condvar = Condvar::new();

impl Permit {
    fn take() -> Self {
        let (most, mut running) = (parallelism(), RUNNING.lock());
        ENDED.wait_while(&mut running, |it| *it >= most);
        *running += 1;
        Self
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        *RUNNING.lock() -= 1;
        ENDED.notify_one();
    }
}

/// How many programs run at a time.
pub fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4))
}
