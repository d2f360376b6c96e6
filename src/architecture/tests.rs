//! Each rule can fail, and lets through what it should.

use super::modules::Tree;
use super::{BEHIND_SERVICE, LAYERS, assert_none, rules};

type Files<'a> = &'a [(&'a str, &'a str)];

fn tree(files: Files) -> Tree {
    Tree::read(&|wanted| {
        let file = files.iter().find(|(name, _)| format!("src/{name}") == wanted);
        file.map(|(_, text)| (*text).to_owned())
    })
}

fn layers(files: Files) -> Vec<String> {
    rules::layers(&tree(files), LAYERS, BEHIND_SERVICE)
}

fn circles(files: Files) -> Vec<String> {
    rules::circles(&tree(files))
}

/// The violations when `model`, at the bottom, holds this code.
fn with_model(code: &str) -> Vec<String> {
    layers(&[
        ("lib.rs", "mod api; mod model;"),
        ("api.rs", "pub struct Reply;"),
        ("model.rs", code),
    ])
}

/// The circles when `a/x.rs` holds this code, and `a/y.rs` imports from it.
fn with_sibling(facade: &str, code: &str) -> Vec<String> {
    circles(&[
        ("lib.rs", "mod a;"),
        ("a/mod.rs", &format!("mod x; mod y; {facade}")),
        ("a/x.rs", &format!("pub struct X; {code}")),
        ("a/y.rs", "pub struct Y(super::x::X); pub fn y() {}"),
    ])
}

#[track_caller]
fn assert_one(violations: &[String], words: &[&str]) {
    let [message] = violations else { panic!("not one violation: {violations:#?}") };
    for word in words {
        assert!(message.contains(word), "{word:?} is not in: {message}");
    }
}

#[test]
fn imports_from_the_same_row_and_those_below_pass() {
    assert_none(&layers(&[
        ("lib.rs", "mod service; mod worker; mod model; pub use service::Service;"),
        ("service.rs", "pub struct Service(crate::worker::Worker, crate::model::Id);"),
        ("worker.rs", "use anyhow::anyhow; pub struct Worker;"),
        ("model.rs", "pub struct Id;"),
    ]));
}

#[test]
fn an_import_from_above_fails_however_it_is_written() {
    for code in [
        "use crate::api::Reply;",
        "pub use crate::{api::{Reply as Other}};",
        "fn f() { use super::api::Reply; }",
        "fn f() -> Vec<crate::api::Reply> {}",
        "use crate::api as up; fn f() { up::Reply::new(); }",
        "use crate::*; fn f(_: api::Reply) {}",
        "fn f() { vec![Pair { left: crate::api::Reply }]; }",
        "#[schema(value_type = crate::api::Reply)] struct S;",
        "#[serde(from = \"crate::api::Reply\")] struct S;",
        "mod inner { use super::super::api::Reply; }",
        "#[cfg(not(test))] use crate::api::Reply;",
        "#[cfg(any(test, unix))] use crate::api::Reply;",
    ] {
        assert_one(&with_model(code), &["src/model.rs imports Reply", "from src/api.rs", "Move"]);
    }
}

#[test]
fn tests_comments_and_other_crates_are_left_out() {
    for code in [
        "#[cfg(test)] use crate::api::Reply;",
        "#[cfg(test)] mod tests;",
        "#[cfg(all(test, unix))] mod tests { use crate::api::Reply; }",
        "#![cfg(test)] use crate::api::Reply;",
        "impl S { #[cfg(test)] fn f(_: crate::api::Reply) {} }",
        "/// See [`crate::api::Reply`].\nfn f() { println!(\"crate::api::Reply\"); }",
        "use kube::api::Reply;",
    ] {
        assert_none(&with_model(code));
    }
}

#[test]
fn a_module_in_no_row_fails() {
    let violations = layers(&[("lib.rs", "mod extra;"), ("extra/mod.rs", "")]);
    assert_one(&violations, &["`extra` (src/extra/mod.rs) is in no layer", "LAYERS"]);
}

#[test]
fn the_api_may_not_reach_past_the_service_even_by_a_reexport() {
    for hidden in BEHIND_SERVICE {
        for path in [hidden, "service"] {
            let violations = layers(&[
                ("lib.rs", &format!("mod api; mod service; mod {hidden};")),
                ("api/mod.rs", "mod http;"),
                ("api/http.rs", &format!("use crate::{path}::Row;")),
                ("service.rs", &format!("pub use crate::{hidden}::Row;")),
                (&format!("{hidden}.rs"), "pub struct Row;"),
            ]);
            assert_one(&violations, &["src/api/http.rs imports Row", "through `service`"]);
        }
    }
}

#[test]
fn a_reexport_from_above_is_an_import_from_above() {
    let violations = layers(&[
        ("lib.rs", "mod api; mod model; mod store;"),
        ("api.rs", "pub use crate::model::Id;"),
        ("store.rs", "use crate::api::Id;"),
        ("model.rs", "pub struct Id;"),
    ]);
    assert_one(&violations, &["src/store.rs imports Id from src/api.rs"]);
}

#[test]
fn a_circle_names_only_its_own_files_and_imports() {
    let violations = circles(&[
        ("lib.rs", "mod a; mod b; mod c; mod d;"),
        ("a.rs", "pub struct A(crate::b::B, crate::d::D);"),
        ("b.rs", "pub struct B(crate::c::C);"),
        ("c.rs", "pub struct C(crate::a::A);"),
        ("d.rs", "pub struct D;"),
    ]);
    let lines = "  src/a.rs imports B from src/b.rs\n  src/b.rs imports C from src/c.rs\n  \
                 src/c.rs imports A from src/a.rs\nChoose";
    assert_one(&violations, &["In src/, 3 files", lines]);
}

#[test]
fn reexports_are_followed_to_the_defining_file() {
    for (facade, code, name) in [
        ("pub use y::Y;", "use super::Y;", "Y"),
        ("pub use self::y::Y as Z;", "use crate::a::Z;", "Y"),
        ("pub use x::*; pub use y::*;", "use super::Y;", "Y"),
        ("pub use y::Y;", "use super::*; fn f(_: Y) {}", "Y"),
        ("pub use y::y;", "use super::y;", "y"),
    ] {
        let line = format!("src/a/x.rs imports {name} from src/a/y.rs");
        assert_one(&with_sibling(facade, code), &["In src/a/, 2 files", &line]);
    }
}

#[test]
fn a_mod_rs_counts_only_if_it_has_code() {
    assert_none(&with_sibling("pub use x::X; pub use y::Y;", "use super::*;"));
    assert_none(&with_sibling("fn f(_: x::X) {}", "use crate::a; pub(in crate::a) fn g() {}"));
    let violations = with_sibling("struct Shared(x::X);", "use super::Shared;");
    assert_one(&violations, &["src/a/x.rs imports Shared from src/a/mod.rs"]);
}

#[test]
fn a_circle_through_test_code_passes() {
    assert_none(&with_sibling("", "#[cfg(test)] mod tests { use crate::a::y::Y; }"));
}

#[test]
fn a_subfolder_counts_as_one_file_of_its_parent() {
    let violations = circles(&[
        ("lib.rs", "mod a; mod b;"),
        ("a/mod.rs", "mod x; mod y; pub use y::Y;"),
        ("a/x.rs", "pub struct X(crate::b::B);"),
        ("a/y.rs", "pub struct Y;"),
        ("b.rs", "pub struct B(crate::a::Y);"),
    ]);
    let lines = ["src/a/x.rs imports B from src/b.rs", "src/b.rs imports Y from src/a/y.rs"];
    assert_one(&violations, &lines);
}
