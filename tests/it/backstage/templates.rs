//! Templates as Backstage's own validators and its form library see them.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{FEED, awkward_catalog, entities, inspect};
use crate::support::app::{App, text};
use crate::support::{BINARY, needs};

/// The files that `claimdesk templates` writes, one after the other. None for a faulty XRD.
fn exported(catalog: &Path, arguments: &[&str]) -> Option<String> {
    let out = tempfile::tempdir().unwrap();
    let mut export = Command::new(BINARY);
    export.arg("templates").args(arguments).arg("--catalog").arg(catalog).arg(out.path());
    let output = export.output().unwrap();
    let is_faulty = String::from_utf8_lossy(&output.stderr).contains("faulty definition");
    assert!(output.status.success() || is_faulty, "{output:?}");
    let files = fs::read_dir(out.path()).unwrap();
    output
        .status
        .success()
        .then(|| files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect())
}

fn templates(reports: &[Value]) -> impl Iterator<Item = &Value> {
    reports.iter().filter(|it| it["entity"]["kind"] == "Template")
}

#[tokio::test]
async fn a_form_keeps_what_the_xrd_says_and_its_yaml_means_what_its_json_does() {
    let app = App::dev().ready().await;
    let all = entities(&app, "viewer", "?kind=Template").await;
    let name = "create-postgresdatabase.platform.example.com";
    let pages =
        &all.iter().find(|it| it["metadata"]["name"] == name).unwrap()["spec"]["parameters"];
    let (own, spec) = (&pages[0]["properties"], &pages[1]["properties"]["spec"]);
    assert_eq!(own["owner"]["ui:field"], "OwnerPicker");
    assert_eq!(own["composition"]["default"], "postgres-database-aws");
    assert_eq!(own["composition"]["enum"].as_array().unwrap().len(), 4);
    assert_eq!([&spec["required"][0], &spec["ui:order"][0]], ["region"; 2]);
    let storage = &spec["properties"]["storageGB"];
    assert_eq!(
        json!([storage["title"], storage["default"], storage["maximum"]]),
        json!(["Storage GB", 20, 16384])
    );
    assert!(text(&storage["description"]).starts_with("The disk, in GiB."));
    assert_eq!(spec["properties"]["version"]["enum"], json!(["15", "16", "17"]));
    let kind = &spec["properties"]["publishCredentials"]["properties"]["storeKind"];
    assert!(
        kind["default"].is_null()
            && text(&kind["description"]).ends_with("Default: `\"ClusterSecretStore\"`.")
    );

    let yaml = app.get("viewer", &format!("{FEED}?kind=Template")).await.expect(200);
    let Some(reports) = inspect(text(&yaml), &json!({})) else { return };
    assert!(reports.iter().map(|it| &it["entity"]).eq(&all));
}

#[test]
fn no_text_of_an_xrd_stands_where_backstage_evaluates() {
    for via in ["module", "proxy"] {
        let yaml = exported(awkward_catalog().as_ref(), &["--via", via]).unwrap();
        let Some(reports) = inspect(&yaml, &json!({})) else { return };
        assert_eq!(templates(&reports).count(), 3);
        for entity in templates(&reports).map(|it| &it["entity"]) {
            assert!(text(&entity["metadata"]["title"]).ends_with("${{ secrets.backstageToken }}"));
            assert_eq!(entity["metadata"]["tags"], json!(["claimdesk", "aws", "v1-2"]));
            let evaluated = json!([entity["spec"]["steps"], entity["spec"]["output"]]).to_string();
            assert!(
                ["Gadget", "secrets", "{%", "user.ref"].iter().all(|it| !evaluated.contains(it))
            );
            // The catalog would fetch what such a key names.
            assert!(!entity.to_string().contains("\"$text\":"));
        }
    }
}

#[test]
fn a_pattern_means_in_the_form_what_it_means_to_the_cluster() {
    // Each with a text that Go's regexp matches, and one that it does not.
    let cases = [
        (r"^[a-z]([-a-z0-9.]*[a-z0-9])?$", "a-b.c", "a-"),
        (r"^[\p{L}\p{N} _.:/=+@-]*$", "Größe 1", "a|b"),
        (r"(?i)^true$", "TRue", "false"),
        (r"^[[:alpha:]]+\_\-\:$", "ab_-:", "a1_-:"),
        (r"\A(?P<id>\d{2})\z", "12", "123"),
        (r"^[\w-.]+$", "a-b.c", "a/b"),
        (r"^a{,2}]}$", "a{,2}]}", "aa"),
        (r"^[]a]+\Q.*\E$", "]a.*", "]aa"),
        (r"^\x41\101(?s:.)[^\d]$", "AA\nb", "AA\n1"),
        (r"^\p{Greek}+$", "αβ", "ab"),
    ];
    let field = |(index, case): (usize, &(&str, &str, &str))| {
        (format!("p{index}"), json!({"type": "string", "pattern": case.0}))
    };
    let spec = json!({"type": "object", "properties": Value::from_iter(cases.iter().enumerate().map(field))});
    // The group is too long for a template's name.
    let group = format!("{}.example.org", "long".repeat(15));
    let version = json!({"name": "v1", "served": true, "referenceable": true,
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}});
    let xrd = json!({"apiVersion": "apiextensions.crossplane.io/v2", "kind": "CompositeResourceDefinition",
        "metadata": {"name": format!("probes.{group}")},
        "spec": {"group": group, "scope": "Cluster", "names": {"kind": "Probe", "plural": "probes"}, "versions": [version]}});
    let catalog = tempfile::tempdir().unwrap();
    fs::write(catalog.path().join("xrd.yaml"), xrd.to_string()).unwrap();
    let yaml = exported(catalog.path(), &[]).unwrap();

    let refused = |pick: fn(&(&'static str, &'static str, &'static str)) -> &'static str| {
        let spec: Value =
            cases.iter().enumerate().map(|(index, it)| (format!("p{index}"), pick(it))).collect();
        let reports = inspect(&yaml, &json!({"name": "a", "owner": "b", "spec": spec}))?;
        let create = templates(&reports).next().unwrap();
        Some(["formErrors", "backendErrors"].map(|it| create[it].as_array().unwrap().len()))
    };
    let Some(of_the_good) = refused(|it| it.1) else { return };
    assert_eq!([of_the_good, refused(|it| it.2).unwrap()], [[0; 2], [cases.len(); 2]]);
}

#[test]
fn every_xrd_of_the_corpus_gives_valid_templates_whose_forms_can_be_drawn_and_sent() {
    let Some(corpus) = needs::shared("corpus/xrds") else { return };
    let (mut yaml, mut refused) = (String::new(), 0);
    // One at a time, since several define the same kind.
    let files: Vec<_> = fs::read_dir(corpus).unwrap().map(|it| it.unwrap().path()).collect();
    for file in &files {
        exported(file, &[]).map_or_else(|| refused += 1, |it| yaml.push_str(&it));
    }
    let values = json!({"name": "a", "namespace": "b", "owner": "c", "confirm": "a"});
    let Some(reports) = inspect(&yaml, &values) else { return };
    println!(
        "{} templates; {refused} of {} XRDs give no product",
        templates(&reports).count(),
        files.len()
    );
    assert!(
        templates(&reports).count() >= 3 * (files.len() - refused) && refused * 10 < files.len()
    );

    for report in templates(&reports) {
        let (metadata, errors) =
            (&report["entity"]["metadata"], report["formErrors"].as_array().unwrap());
        // An untouched form lacks only what a person has to enter: a value, or the rows of a list.
        let is_due = |error: &Value| {
            metadata["labels"]["claimdesk.io/action"] == "create"
                && [" required", " type", " minItems"].iter().any(|it| text(error).ends_with(it))
        };
        assert!(errors.iter().all(is_due), "{}: {errors:?}", metadata["name"]);
        assert!(!errors.is_empty() || report["backendErrors"] == json!([]), "{}", metadata["name"]);
    }
}
