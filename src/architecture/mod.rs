//! Holds the shape of `src/`: imports go down the layers, and never in a circle.

mod imports;
mod modules;
mod rules;
mod tests;

use std::fs;
use std::path::Path;

use modules::Tree;

/// From the top down. A module imports from its own row and those below.
const LAYERS: &[&str] = &[
    "cli config app",
    "api client",
    "service worker",
    "planner inventory",
    "git render forge cluster functions store auth notify sandbox http_client",
    "catalog schema manifest delivery placement preview policy health playbook intent lifecycle",
    "model clone_url tasks secret encoding markdown output",
];

/// What `api` reaches only through `service`, which filters for the caller.
const BEHIND_SERVICE: &[&str] = &["store", "worker", "git", "forge"];

fn sources() -> Tree {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    Tree::read(&|file| fs::read_to_string(root.join(file)).ok())
}

#[track_caller]
fn assert_none(violations: &[String]) {
    assert!(violations.is_empty(), "\n\n{}\n", violations.join("\n\n"));
}

#[test]
fn imports_go_down_the_layers() {
    assert_none(&rules::layers(&sources(), LAYERS, BEHIND_SERVICE));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_none(&rules::circles(&sources()));
}
