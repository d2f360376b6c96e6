//! Things that a test needs and a machine may lack. Each function gives `None` after saying that
//! the test is skipped. Under `CI=true scripts/test` a skip is a failure.
//!
//! The unit tests use this file too.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

/// A variable from the bed's `env` file, such as `BED_GITEA_URL`.
pub fn bed(variable: &str) -> Option<String> {
    env::var(variable).ok().or_else(|| skip("the servers that scripts/test starts"))
}

/// A program that the bed installs: `kubectl`, `kustomize` or `helm`.
pub fn bed_program(name: &str) -> Option<PathBuf> {
    bed("BED_BIN").map(|folder| PathBuf::from(folder).join(name))
}

/// A path in the corpus of public XRDs and CRDs, which is not part of this repository.
pub fn shared(path: &str) -> Option<PathBuf> {
    match env::var_os("CLAIMDESK_SHARED") {
        Some(folder) => Some(PathBuf::from(folder).join(path)),
        None => skip("the corpus that CLAIMDESK_SHARED names"),
    }
}

/// Whether this is the long run, `scripts/test --full`.
pub fn full_run() -> bool {
    env::var_os("TEST_FULL").is_some()
}

pub fn skip<T>(missing: &str) -> Option<T> {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    assert!(env::var_os("TEST_NO_SKIPS").is_none(), "{test} needs {missing}");
    // The output of a test that passes is hidden: all of it by nextest, `eprintln!` by `cargo test`.
    let mut list: Box<dyn Write> = match env::var_os("TEST_SKIPS") {
        Some(file) => Box::new(File::options().create(true).append(true).open(file).unwrap()),
        None => Box::new(std::io::stderr()),
    };
    list.write_all(format!("skipped: {test} needs {missing}\n").as_bytes()).unwrap();
    None
}
