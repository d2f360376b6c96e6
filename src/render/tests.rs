//! The limits are shown on a shell, which tries what `kustomize` and `helm` must not get to do.

use std::time::Duration;

use super::process::{self, Limits};
use super::{Build, Error};
use crate::delivery::tests::tree;

fn shell(script: &str, limits: Limits) -> Result<String, Error> {
    let (home, bash) = (tempfile::tempdir().unwrap(), process::find("bash").unwrap());
    let arguments = ["--norc", "-c", script].map(str::to_owned);
    let printed = process::run(&bash, &arguments, home.path(), home.path(), limits)?;
    Ok(String::from_utf8(printed).unwrap())
}

#[test]
fn a_program_gets_none_of_our_environment_and_finds_no_other_program() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    let script = r#"echo "${CARGO_MANIFEST_DIR-none} $(command -v git sh || echo nothing)""#;
    assert_eq!(shell(script, Limits::USUAL).unwrap(), "none nothing\n");
}

#[test]
fn a_program_that_fails_is_quoted() {
    let script = "echo 'Error: no such base' >&2; exit 1";
    assert_eq!(shell(script, Limits::USUAL), Err(Error::Refused("bash says: no such base".into())));
}

#[test]
fn a_program_that_never_ends_or_prints_too_much_is_stopped() {
    let hasty = Limits { time: Duration::from_millis(50), ..Limits::USUAL };
    let late = Error::Interrupted("bash takes longer than 50ms".into());
    assert_eq!(shell("while :; do :; done", hasty), Err(late));
    let terse = Limits { output: 1 << 20, ..Limits::USUAL };
    let long = Error::Refused("bash prints more than 1 MiB".into());
    assert_eq!(shell("while :; do printf %9999s; done", terse), Err(long));
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_has_bounded_memory() {
    let script = "a=a; for _ in {1..26}; do a=$a$a; done";
    let error = shell(script, Limits { memory: 16 << 20, ..Limits::USUAL }).unwrap_err();
    assert!(error.to_string().contains("cannot allocate"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_has_no_network_while_we_keep_ours() {
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let script = format!("echo > /dev/tcp/127.0.0.1/{}", address.local_addr().unwrap().port());
    let error = shell(&script, Limits::USUAL).unwrap_err();
    assert!(error.to_string().contains("socket: Operation not permitted"), "{error}");
    std::net::TcpStream::connect(address.local_addr().unwrap()).unwrap();
}

#[test]
fn a_build_depends_on_what_it_reads_and_on_nothing_else() {
    let digest = |changed: (&str, &str)| {
        let tree = tree(&[
            ("dev/kustomization.yaml", "{resources: [../base], patches: [path: patch.yaml]}"),
            ("dev/patch.yaml", "a: 1"),
            ("base/kustomization.yaml", "resources: [a.yaml]"),
            ("base/a.yaml", "a: 1"),
            changed,
        ]);
        Build::of_folder(&tree, "dev").digest().unwrap()
    };
    let before = digest(("README.md", ""));
    for (file, is_read) in [
        ("dev/patch.yaml", true),
        ("base/a.yaml", true),
        ("base/unlisted.yaml", false),
        ("prod/patch.yaml", false),
    ] {
        assert_eq!(digest((file, "a: 2")) != before, is_read, "{file}");
    }
}
