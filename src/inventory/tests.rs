//! Layouts that need no program: folders, kustomizations that only list, and what applies them.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::Snapshot;
use super::update::Update;
use crate::delivery::tests::tree;
use crate::delivery::{Context, File, LiveObjects};
use crate::git::Changes;

const URL: &str = "https://git.example.com/acme/infra";

fn context() -> Context {
    Context { url: URL.to_owned(), branch: "main".to_owned(), ..Context::default() }
}

fn changes<'a>(files: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Changes {
    let file = |(path, text): (&str, Option<&str>)| {
        (path.to_owned(), text.map(|it| File::new(path, it.into())))
    };
    Changes { files: files.into_iter().map(file).collect(), is_whole: false }
}

fn rendered(files: &[(&str, &str)], context: Context) -> Snapshot {
    let files = files.iter().map(|(path, text)| (*path, Some(*text)));
    Snapshot::new(tree(&[])).update(changes(files), Some(context)).snapshot
}

fn commit(snapshot: &Snapshot, path: &str, text: Option<&str>) -> Update {
    snapshot.update(changes([(path, text)]), None)
}

fn cache(name: &str) -> String {
    json!({"apiVersion": "example.com/v1", "kind": "Cache", "metadata": {"name": name}}).to_string()
}

fn flux(name: &str, mut spec: Value) -> Value {
    spec["targetNamespace"] = name.into();
    json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"}, "spec": spec})
}

fn argo(name: &str, source: Value) -> String {
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name},
        "spec": {"source": source, "destination": {"namespace": name}}})
    .to_string()
}

/// Each as `namespace/name`, with a question mark where no known delivery applies it.
fn caches(snapshot: &Snapshot) -> Vec<String> {
    let line = |it: &Arc<super::Object>| {
        let mark = if it.delivery().is_some() { "" } else { "?" };
        format!("{}/{}{mark}", it.namespace().unwrap_or_default(), it.name)
    };
    snapshot.of_kind("cache.example.com").map(line).sorted().collect()
}

#[test]
fn argo_cd_reads_below_a_folder_only_when_told_to() {
    let listed = |directory: Value| {
        let application =
            argo("shop", json!({"repoURL": URL, "path": "apps", "directory": directory}));
        let (a, b) = (cache("a"), cache("b"));
        caches(&rendered(
            &[("app.yaml", &application), ("apps/a.yaml", &a), ("apps/in/b.yaml", &b)],
            context(),
        ))
    };
    assert_eq!(listed(json!({})), ["/b?", "shop/a"]);
    assert_eq!(listed(json!({"recurse": true})), ["shop/a", "shop/b"]);
    assert_eq!(listed(json!({"recurse": true, "exclude": "{a.yaml,c.yaml}"})), ["/a?", "shop/b"]);
}

#[test]
fn a_definition_of_another_repository_or_branch_is_no_delivery_of_ours() {
    let of = |name, url, revision| {
        argo(name, json!({"repoURL": url, "path": "apps", "targetRevision": revision}))
    };
    let files = [
        ("ours.yaml", &*of("ours", "git@git.example.com:acme/infra.git", "HEAD")),
        ("theirs.yaml", &of("theirs", "https://git.example.com/acme/other", "main")),
        ("older.yaml", &of("older", URL, "release")),
        ("apps/a.yaml", &cache("a")),
    ];
    assert_eq!(caches(&rendered(&files, context())), ["ours/a"]);
}

#[test]
fn an_artifact_is_taken_for_a_copy_of_the_branch_where_its_path_is_there() {
    let of = |name, path| {
        flux(name, json!({"path": path, "sourceRef": {"kind": "OCIRepository", "name": "a"}}))
            .to_string()
    };
    let files = [
        ("ours.yaml", &*of("ours", "./apps")),
        ("theirs.yaml", &of("theirs", "./")),
        ("apps/a.yaml", &cache("a")),
    ];
    assert_eq!(caches(&rendered(&files, context())), ["ours/a"]);
}

#[test]
fn the_control_plane_is_believed_before_a_definition_that_nothing_applies() {
    let live = flux("shop", json!({"path": "apps", "postBuild": {"substitute": {"env": "live"}}}));
    let written =
        flux("shop", json!({"path": "apps", "postBuild": {"substitute": {"env": "old"}}}));
    let files = [("sync.yaml", &*written.to_string()), ("apps/a.yaml", &cache("a-${env}"))];
    assert_eq!(caches(&rendered(&files, context())), ["shop/a-old"]);

    let shown = LiveObjects { objects: vec![Arc::new(live)], ..LiveObjects::default() };
    let context = Context { shown: [("main".into(), shown)].into(), ..context() };
    assert_eq!(caches(&rendered(&files, context)), ["shop/a-live"]);
}

#[test]
fn a_later_source_of_variables_wins_and_a_secret_hides_what_it_may_set() {
    let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "vars"},
        "data": {"size": "small", "region": "eu"}});
    let manifest = "{apiVersion: example.com/v1, kind: Cache, metadata: {name: a}, \
        spec: {size: '${size}', region: '${region}', password: '${password}'}}";
    let sources =
        json!([{"kind": "Secret", "name": "keys"}, {"kind": "ConfigMap", "name": "vars"}]);
    let post_build = json!({"substitute": {"size": "large"}, "substituteFrom": sources});
    let sync = flux("shop", json!({"path": "apps", "postBuild": post_build}));
    let files = [
        ("sync.yaml", &*sync.to_string()),
        ("vars.yaml", &map.to_string()),
        ("apps/a.yaml", manifest),
    ];
    let snapshot = rendered(&files, context());
    let object = snapshot.of_kind("cache.example.com").next().unwrap();
    assert_eq!(
        object.value["spec"],
        json!({"size": "large", "region": "eu", "password": "${password}"})
    );
    assert_eq!(object.unknown, ["spec.password".into()]);
}

#[test]
fn a_broken_file_stops_its_own_delivery_and_keeps_what_that_last_gave() {
    let [dev, prod] = ["dev", "prod"].map(|it| flux(it, json!({"path": it})).to_string());
    let files = [
        ("dev.yaml", &*dev),
        ("prod.yaml", &prod),
        ("dev/kustomization.yaml", "resources: [a.yaml, b.yaml]"),
        ("dev/a.yaml", &cache("a")),
        ("dev/b.yaml", &cache("b")),
        ("prod/a.yaml", &cache("a")),
    ];
    let broken = commit(&rendered(&files, context()), "dev/a.yaml", Some("a: [")).snapshot;
    assert_eq!(caches(&broken), ["dev/a", "dev/b", "prod/a"]);
    for object in broken.of_kind("cache.example.com") {
        assert_eq!(broken.obstacle_to(object).is_some(), object.namespace() == Some("dev"));
    }
}

#[test]
fn a_commit_renders_only_what_it_reaches() {
    let sync = flux("shop", json!({"path": "apps"})).to_string();
    let (a, b) = (cache("a"), cache("b"));
    let snapshot =
        rendered(&[("sync.yaml", &sync), ("apps/a.yaml", &a), ("apps/b.yaml", &b)], context());
    let update = commit(&snapshot, "apps/a.yaml", Some(&cache("c")));
    assert_eq!(Vec::from_iter(update.units.iter().map(|it| it.path())), [Some("apps/a.yaml")]);
    let names = update.differences.iter().flat_map(|it| it.sides()).map(|it| &*it.name);
    assert_eq!(Vec::from_iter(names), ["a", "c"]);
}

#[test]
fn any_series_of_commits_ends_as_a_fresh_reading_of_the_last_would() {
    let syncs = ["", "a", "a/b", "c"].map(|it| flux("one", json!({"path": it})).to_string());
    let applications = ["a", "c"]
        .map(|it| argo("two", json!({"repoURL": URL, "path": it, "directory": {"recurse": true}})));
    let lists = |all: &[&str]| Vec::from_iter(all.iter().map(|it| (*it).to_owned()));
    let choices = [
        ("sync.yaml", syncs.to_vec()),
        ("c/application.yaml", applications.to_vec()),
        ("a/x.yaml", vec![cache("x"), cache("y")]),
        ("a/b/x.yaml", vec![cache("x"), cache("z")]),
        ("c/x.yaml", vec![cache("w")]),
        ("a/kustomization.yaml", lists(&["resources: [x.yaml]", "{namespace: a, resources: [b]}"])),
        ("a/b/kustomization.yaml", lists(&["resources: [x.yaml]", "resources: []"])),
        (
            "c/kustomization.yaml",
            lists(&["resources: [../a]", "{namespace: c, resources: [../a/b, x.yaml]}"]),
        ),
    ];
    let mut compared = 0;
    for seed in 0..20 {
        let (mut dice, mut files) = (ChaCha8Rng::seed_from_u64(seed), BTreeMap::new());
        let mut snapshot = rendered(&[], context());
        for step in 0..30 {
            let (path, texts) = choices.choose(&mut dice).unwrap();
            let options = Vec::from_iter(texts.iter().map(|it| Some(it.as_str())).chain([None]));
            let text = *options.choose(&mut dice).unwrap();
            _ = text.map_or(files.remove(path), |it| files.insert(*path, it));
            snapshot = commit(&snapshot, path, text).snapshot;
            let fresh = rendered(&Vec::from_iter(files.clone()), context());
            // What fails keeps its last objects, which a fresh reading never had.
            if fresh.failures().next().is_none() {
                assert_eq!(
                    caches(&snapshot),
                    caches(&fresh),
                    "seed {seed}, step {step}: {files:#?}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 200, "{compared}");
}
