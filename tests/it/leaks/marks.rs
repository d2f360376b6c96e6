//! A repository that two teams share, with a mark on all that is the other's.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::app::cache_manifest;

/// The caller's namespace.
pub const OWN: &str = "search";
/// The caches there, each in another kind of file.
pub const CACHES: [&str; 7] =
    ["shared", "listed", "commented", "patched", "beside", "valued", "unparsed"];

pub struct Marks {
    dice: ChaCha8Rng,
    /// Each with what it is on.
    pub planted: Vec<(String, &'static str)>,
    /// The other team's namespace.
    pub other: String,
}

impl Marks {
    pub fn new(seed: u64) -> Self {
        let dice = ChaCha8Rng::seed_from_u64(seed);
        let mut marks = Self { dice, planted: Vec::new(), other: String::new() };
        marks.other = marks.on("namespace");
        marks
    }

    /// A word that is valid as any name, and occurs nowhere else.
    pub fn on(&mut self, what: &'static str) -> String {
        let mark = format!("mk{:08x}", self.dice.random::<u32>());
        self.planted.push((mark.clone(), what));
        mark
    }

    fn one_of(&mut self, choices: &[String]) -> String {
        choices.choose(&mut self.dice).unwrap().clone()
    }

    fn manifest(&mut self) -> String {
        let (name, note) = (self.on("name"), self.on("annotation"));
        cache_manifest(&self.other, &name)
            .replace("spec:", &format!("  annotations: {{note: {note}}}\nspec:"))
    }

    fn commented_out(&mut self) -> String {
        let name = self.on("commented-out manifest");
        cache_manifest(&self.other, &name).lines().map(|it| format!("# {it}\n")).collect()
    }

    /// The caller's manifest, with the other team's remarks in and around it.
    fn remarked(&mut self, name: &str) -> String {
        let own = cache_manifest(OWN, name)
            + &format!("  replicas: 1 # {}\n", self.on("trailing comment"));
        let above = self.commented_out();
        self.one_of(&[
            format!("{above}{own}"),
            format!("{own}{above}"),
            format!("{above}---\n{own}"),
        ])
    }

    fn list(&mut self, mut entries: Vec<String>) -> String {
        entries.shuffle(&mut self.dice);
        let remark = self.on("comment in a kustomization");
        let block: String = entries.iter().map(|it| format!("  - {it} # {remark}\n")).collect();
        self.one_of(&[
            format!("resources:\n{block}"),
            format!("resources: [{}] # {remark}\n", entries.join(", ")),
        ])
    }

    pub fn files(&mut self) -> Vec<(String, String)> {
        let other = self.other.clone();
        let mut documents = [self.manifest(), self.manifest(), self.remarked("shared")];
        documents.shuffle(&mut self.dice);
        let line_end = self.one_of(&["\n".into(), "\r\n".into()]);

        let object = |yaml: String| serde_saphyr::from_str::<Value>(&yaml).unwrap();
        let mut items =
            [self.manifest(), cache_manifest(OWN, "listed"), self.manifest()].map(object);
        items.shuffle(&mut self.dice);
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});

        // A kustomization that only lists, and one that takes the program.
        let [listed, built, patch, unparsed] = [(); 4].map(|()| self.on("file name"));
        let (target, literal) = (self.on("name"), self.on("literal"));
        let plain = self.list(vec![format!("{other}/{listed}.yaml"), "beside.yaml".into()]);
        let overlay = self.list(vec![
            format!("{built}.yaml"),
            "patched.yaml".into(),
            "valued.yaml".into(),
        ]) + &format!(
            "configMapGenerator:\n  - name: settings\n    namespace: {other}\n    literals: [KEY={literal}]\n\
                 patches:\n  - path: {patch}.yaml\n  - target: {{name: patched}}\n    patch: |\n      \
                 - op: add # {}\n        path: /spec/replicas\n        value: 1\n",
            self.on("comment in a patch"),
        );

        let usage = json!({
            "apiVersion": "protection.crossplane.io/v1beta1", "kind": "Usage",
            "metadata": {"name": self.on("usage"), "namespace": other},
            "spec": {"reason": self.on("usage's reason"), "of": {
                "apiVersion": "platform.example.com/v1alpha1", "kind": "ValkeyCache",
                "resourceRef": {"name": "valued", "namespace": OWN},
            }},
        });
        let network = json!({
            "apiVersion": "platform.example.com/v1alpha1", "kind": "Network",
            "metadata": {"name": self.on("name"), "namespace": other},
            "spec": {"region": "eu-west-1", "cidr": "10.1.0.0/16"},
        });
        vec![
            ("all.yaml".into(), documents.join("---\n").replace('\n', &line_end)),
            ("list.json".into(), list.to_string()),
            ("commented.yaml".into(), self.remarked("commented")),
            ("claims/kustomization.yaml".into(), plain),
            ("claims/beside.yaml".into(), cache_manifest(OWN, "beside")),
            (format!("claims/{other}/{listed}.yaml"), self.manifest()),
            ("overlay/kustomization.yaml".into(), overlay),
            ("overlay/patched.yaml".into(), cache_manifest(OWN, "patched")),
            ("overlay/valued.yaml".into(), cache_manifest(OWN, "valued")),
            (format!("overlay/{built}.yaml"), cache_manifest(&other, &target)),
            (format!("overlay/{patch}.yaml"), cache_manifest(&other, &target) + "  replicas: 2\n"),
            (format!("{other}/{unparsed}.yaml"), cache_manifest(OWN, "unparsed") + "  size: ["),
            (format!("{other}/usage.json"), usage.to_string()),
            (format!("{other}/network.json"), network.to_string()),
        ]
    }

    /// The other team makes both kustomizations fail, in words that name its files.
    pub fn breakage(&mut self, files: &[(String, String)]) -> Vec<(String, String)> {
        let (folder, missing) = (self.on("folder name"), self.on("missing file"));
        let with_entry = |path: &str, entry: &str| {
            let (_, text) = files.iter().find(|(it, _)| it == path).unwrap();
            let text = text.replacen("resources:\n", &format!("resources:\n  - {entry}\n"), 1);
            (path.to_owned(), text.replacen("resources: [", &format!("resources: [{entry}, "), 1))
        };
        vec![
            with_entry("overlay/kustomization.yaml", &format!("{missing}.yaml")),
            with_entry("claims/kustomization.yaml", &folder),
            (
                format!("claims/{folder}/kustomization.yaml"),
                format!("namePrefix: a\nresources: [{missing}.yaml]\n"),
            ),
        ]
    }
}
