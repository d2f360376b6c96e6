//! A made-up repository. Each application has the folder `apps/NAME`, and its deliveries are in `clusters`.

use serde_json::{Value, json};

use super::dice::Dice;
use super::products::{self, FIELDS, KINDS};
use super::{charts, folders, overlays, yaml};
use crate::deliveries::site::Files;
use crate::support::app::with;

#[derive(Default)]
pub struct Layout {
    pub files: Files,
    /// The overlays and plain folders that nothing delivers.
    pub undelivered: Vec<String>,
    pub environments: Vec<Environment>,
}

/// A namespace, and what can sensibly be asked for in it.
#[derive(Clone)]
pub struct Environment {
    pub namespace: String,
    /// How it is laid out and delivered, for the counts.
    pub shape: String,
    /// What every name in it begins and ends with.
    pub affixes: (String, String),
    /// The kinds of which it can hold more.
    pub kinds: &'static [&'static str],
    /// The fields that its templates pass on.
    pub fields: &'static [&'static str],
    /// Whether a delivery serves it and no other.
    pub takes_new: bool,
}

impl Environment {
    pub fn new(namespace: &str, shape: &str) -> Self {
        Self {
            namespace: namespace.into(),
            shape: shape.into(),
            affixes: Default::default(),
            kinds: &KINDS,
            fields: FIELDS,
            takes_new: true,
        }
    }
}

impl Layout {
    /// The number picks the families, so that a short run meets them all.
    pub fn new(dice: &mut Dice, number: usize) -> Self {
        let mut layout = Self { undelivered: vec!["claims".into()], ..Self::default() };
        let families = [overlays::add, charts::add, folders::add_shared, overlays::add];
        families[number % families.len()](&mut layout, dice, "shop");
        let families = [folders::add_own, charts::add, overlays::add];
        families[number % families.len()](&mut layout, dice, "mail");

        if layout.files.keys().any(|it| it.starts_with("clusters/")) && dice.percent(25) {
            let root = flux_kustomization("flux-system", "clusters", json!({}));
            layout.write(dice, "clusters/flux-system.yaml", &[root]);
        } else {
            layout.undelivered.push("clusters".into());
        }
        layout
    }

    /// Adds the documents to the file, if there is one already.
    pub fn write(&mut self, dice: &mut Dice, path: &str, documents: &[Value]) {
        let file = self.files.entry(path.into()).or_default();
        let text = yaml::file(dice, documents);
        if !file.is_empty() && !text.starts_with("---") {
            file.push_str("---\n");
        }
        file.push_str(&text);
    }

    /// Spreads manifests over files of a folder, and gives their names.
    pub fn spread(&mut self, dice: &mut Dice, folder: &str, manifests: &[Value]) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for manifest in manifests {
            if names.is_empty() || dice.percent(60) {
                names.push(format!("part{}.yaml", dice.serial()));
            }
            let path = format!("{folder}/{}", names.last().unwrap());
            self.write(dice, &path, std::slice::from_ref(manifest));
        }
        names
    }

    pub fn kustomization(&mut self, dice: &mut Dice, folder: &str, settings: Value) {
        let head =
            json!({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"});
        self.write(dice, &format!("{folder}/kustomization.yaml"), &[with(head, settings)]);
    }

    /// Puts a delivery, or what it needs, in a file of its own or in one with others.
    pub fn deliver(&mut self, dice: &mut Dice, object: Value) {
        let file = if dice.percent(35) { "all".into() } else { format!("sync{}", dice.serial()) };
        self.write(dice, &format!("clusters/{file}.yaml"), &[object]);
    }

    /// A `postBuild` that gives `${stage}` and `${scale}`, itself or through ConfigMaps.
    pub fn variables(&mut self, dice: &mut Dice, stage: &str) -> Value {
        let all = json!({"stage": stage, "scale": dice.serial().to_string()});
        let (maps, own) = match dice.between(0, 3) {
            0 => (vec![all], Value::Null),
            1 => (vec![with(all, json!({"stage": "outranked"}))], json!({"stage": stage})),
            2 => (vec![json!({"stage": "outranked"}), all], Value::Null),
            _ => return json!({"substitute": all}),
        };
        let sources = maps.into_iter().map(|data| {
            let name = format!("variables{}", dice.serial());
            let map =
                with(config_map(&name, data), json!({"metadata": {"namespace": "flux-system"}}));
            self.deliver(dice, map);
            json!({"kind": "ConfigMap", "name": name})
        });
        with(json!({"substituteFrom": Vec::from_iter(sources)}), json!({"substitute": own}))
    }
}

/// Two or three resources, of which two may have the same name, and sometimes a bystander.
pub fn manifests(dice: &mut Dice, with_variables: bool) -> Vec<Value> {
    let all = [("Queue", "jobs"), ("Topic", "jobs"), ("Queue", "jobs-slow"), ("Topic", "news")];
    let mut manifests = Vec::new();
    for (kind, name) in dice.some(&all, 2, 3) {
        let mut spec = products::spec(dice, FIELDS);
        if with_variables {
            let uses = [
                json!({"size": "${scale}"}),
                json!({"note": "for-${stage}"}),
                json!({"tags": {"tier": "${absent:=basic}"}}),
            ];
            spec = dice.some(&uses, 1, 2).into_iter().fold(spec, with);
        }
        manifests.push(products::manifest(kind, name, spec));
    }
    if dice.percent(40) {
        let place = dice.between(0, manifests.len());
        manifests.insert(place, config_map("jobs", json!({"colour": "green"})));
    }
    manifests
}

fn config_map(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data})
}

pub fn flux_kustomization(name: &str, path: &str, settings: Value) -> Value {
    let spec = json!({
        "interval": "10m",
        "path": format!("./{path}"),
        "prune": true,
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
    });
    json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": with(spec, settings),
    })
}

/// It has the name of its destination namespace.
pub fn application(name: &str, path: &str, settings: Value) -> Value {
    let source = json!({"repoURL": "https://git.example.org/fleet.git", "targetRevision": "main", "path": path});
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name, "namespace": "argocd"},
        "spec": {
            "project": "default",
            "source": with(source, settings),
            "destination": {"server": "https://kubernetes.default.svc", "namespace": name},
            "syncPolicy": {"automated": {"prune": true}},
        },
    })
}
