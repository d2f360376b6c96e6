//! `claimdesk preview`, `claimdesk impact`, and `validate --base` on a change of definitions.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::function::Function;
use super::*;
use crate::support::BINARY;
use crate::support::app::{each, faults};

/// A working folder, with the fixture's catalog in `old` and a changed one in `new`.
struct Folder(TempDir);

impl Folder {
    fn new(replacements: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        for (name, replacements) in [("old", &[][..]), ("new", replacements)] {
            fs::create_dir(folder.0.path().join(name)).unwrap();
            write_catalog(&folder.0.path().join(name), replacements);
        }
        folder.add("claims/a.yaml", manifest("a", "{size: large, replica: true}"));
        folder.add("claims/b.yaml", manifest("b", "{}"));
        folder
    }

    fn add(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The exit code, and what is printed or else the complaint.
    fn run(&self, program: &str, arguments: &str) -> (i32, String) {
        let ran = Command::new(program)
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .output()
            .unwrap();
        let said = if ran.stdout.is_empty() { ran.stderr } else { ran.stdout };
        (ran.status.code().unwrap(), String::from_utf8(said).unwrap())
    }

    #[track_caller]
    fn json(&self, code: i32, arguments: &str) -> Value {
        let (ended, said) = self.run(BINARY, &format!("{arguments} --output json"));
        assert_eq!(ended, code, "{said}");
        said.parse().unwrap()
    }
}

fn manifest(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: recorded.example.com/v1\nkind: Ledger\nmetadata: {{name: {name}, namespace: shop}}\nspec: {spec}\n"
    )
}

#[tokio::test]
async fn preview_shows_a_create_and_an_update_however_the_file_was_saved() {
    let (Some(function), folder) = (Function::start(None).await, Folder::new(&[])) else { return };
    let preview = format!("preview --catalog old {}", function.argument());
    let created = folder.json(0, &format!("{preview} claims/a.yaml"));
    assert_eq!(
        [&created["changes"][0]["namespace"], &created["changes"][0]["name"]],
        ["shop", "a"]
    );
    assert_eq!(lines(preview_of(&created)), ["create replica", "create server"]);

    let next = manifest("a", "{size: small}");
    let utf16 = format!("\u{feff}{next}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        next.clone().into_bytes(),
        format!("\u{feff}---\n{next}").replace('\n', "\r\n").into_bytes(),
        utf16,
    ] {
        folder.add("next.yaml", saved);
        let expected = "Ledger shop/a\n  delete Instance replica\n  update Instance server\n      spec.forProvider.class: \"r.large\" → \"t.small\"\n";
        assert_eq!(
            folder.run(BINARY, &format!("{preview} --old claims/a.yaml next.yaml")),
            (0, expected.to_owned())
        );
    }

    folder.add("next.yaml", manifest("a", "{login: true}"));
    let (_, desired) = folder.run(BINARY, &format!("{preview} --desired next.yaml"));
    let secret = &desired.parse::<Value>().unwrap()["items"][0];
    assert_eq!([&secret["metadata"]["name"], &secret["data"]["password"]], ["a-login", "…"]);
}

#[tokio::test]
async fn preview_ends_with_1_for_a_refusal_and_with_2_where_it_cannot_tell() {
    let (Some(function), folder) = (Function::start(None).await, Folder::new(&[])) else { return };
    for (spec, fault) in
        [("{trouble: fatal}", "spec function_refused"), ("{size: huge}", "spec.size invalid_value")]
    {
        folder.add("next.yaml", manifest("a", spec));
        let refused =
            folder.json(1, &format!("preview --catalog old {} next.yaml", function.argument()));
        assert_eq!(faults(&refused["changes"][0]), [fault]);
    }
    folder.add("other.yaml", "apiVersion: v1\nkind: ConfigMap\n");
    for (arguments, words) in [
        ("claims/a.yaml", "give one with --function function-recorded=HOST:PORT"),
        ("--function f=192.0.2.1:9443 claims/a.yaml", "has to be loopback"),
        ("--function f=localhost claims/a.yaml", "has no port"),
        ("other.yaml", "other.yaml holds no resource of the catalog"),
        ("--old other.yaml claims/a.yaml", "other.yaml holds no resource of the catalog"),
        ("--old claims/b.yaml claims/a.yaml", "claims/a.yaml lacks Ledger/b in shop"),
        ("absent.yaml", "cannot read absent.yaml"),
    ] {
        let (code, said) = folder.run(BINARY, &format!("preview --catalog old {arguments}"));
        assert!(code == 2 && said.contains(words), "{arguments}: {code} {said}");
    }
}

#[tokio::test]
async fn impact_catches_a_renamed_part_and_tells_a_harmless_change_from_it() {
    let Some(function) = Function::start(None).await else { return };
    let impact = format!("impact --old-catalog old --catalog new {} claims", function.argument());
    assert_eq!(Folder::new(&[]).json(0, &impact)["resources"], json!([]));

    let renamed = Folder::new(&[("server: server", "server: main")]);
    let report = renamed.json(1, &impact);
    assert_eq!(each(&report["resources"], "name"), ["a", "b"]);
    assert_eq!(lines(&report["resources"][1]["preview"]), ["delete server", "create main"]);
    let markdown = "### Impact: 2 of 2 resources are affected\n\n| Effect | Resources |\n|---|---|\n| Lose a part | 2 |\n\
        | Have a part created or updated | 2 |\n\n**⚠️ 2 resources, shown for the first**\n\n\
        ```text\n Ledger shop/a, Ledger shop/b\n \n delete Instance server\n create Instance main\n```\n\n";
    assert_eq!(renamed.run(BINARY, &impact), (1, markdown.to_owned()));
    let blind = renamed.json(2, "impact --old-catalog old --catalog new claims");
    assert_eq!(blind["resources"][0]["preview"]["why"], "no --function is given");

    let moved = Folder::new(&[("zone: north", "zone: south")]).json(0, &impact);
    assert_eq!(
        lines(&moved["resources"][0]["preview"]),
        ["update server", r#"spec.forProvider.zone "north" "south""#]
    );
}

#[test]
fn impact_needs_no_function_for_what_an_xrd_does() {
    let impact = "impact --old-catalog old --catalog new claims";
    let narrowed = Folder::new(&[("[small, large]", "[small]")]).json(1, impact);
    assert_eq!(
        (each(&narrowed["resources"], "name"), faults(&narrowed["resources"][0])),
        (vec!["a"], vec!["spec.size invalid_value".to_owned()])
    );

    let defaulted = Folder::new(&[("default: small", "default: large")]).json(0, impact);
    assert_eq!(each(&defaulted["resources"], "name"), ["b"]);
    assert_eq!(
        defaulted["resources"][0]["defaults"],
        json!([{"field": "spec.size", "before": "small", "after": "large"}])
    );

    let gone = Folder::new(&[("name: ledger-recorded", "name: ledger-2")]).json(1, impact);
    assert_eq!(
        faults(&gone["resources"][0]),
        ["spec.crossplane.compositionRef composition_not_found"]
    );
    let undefined = Folder::new(&[("kind: Ledger, plural", "kind: Book, plural")]).json(1, impact);
    assert_eq!(faults(&undefined["resources"][0]), ["kind definition_deleted"]);
}

#[test]
fn validate_base_checks_every_resource_against_a_changed_xrd() {
    let folder = Folder::new(&[]);
    fs::remove_dir_all(folder.0.path().join("new")).unwrap();
    for step in
        ["init -q -b main", "add .", "-c user.name=a -c user.email=a@example.com commit -qm first"]
    {
        assert_eq!(folder.run("git", step).0, 0);
    }
    let catalog = folder.0.path().join("old");
    write_catalog(&catalog, &[("[small, large]", "[small]")]);
    for arguments in ["--catalog old", "", "--catalog old claims", "--catalog old old"] {
        let (code, said) = folder.run(BINARY, &format!("validate --base main {arguments}"));
        assert!(
            code == 1
                && said.starts_with("claims/a.yaml:4:")
                && said.contains("1 valid, 1 invalid"),
            "{arguments}: {said}"
        );
    }

    write_catalog(&catalog, &[("server: server", "server: main")]);
    let (code, said) = folder.run(BINARY, "validate --base main --catalog old");
    assert!(code == 0 && said.contains("run claimdesk impact"), "{said}");

    fs::remove_file(catalog.join("catalog.yaml")).unwrap();
    let (code, said) = folder.run(BINARY, "validate --base main");
    assert!(
        code == 1
            && said.contains(
                "would delete its resources too, such as those in claims/a.yaml, claims/b.yaml"
            ),
        "{said}"
    );
}
