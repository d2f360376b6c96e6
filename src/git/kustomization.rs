//! What kustomizations do to the manifests that they include, from above or from beside them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use crate::manifest::{self, KUSTOMIZATION_FILES};

/// Bounds the walk where kustomizations include each other in a circle, or by very many ways.
const MOST_STEPS: usize = 256;

#[derive(Default)]
pub struct Kustomizations {
    /// By folder, which is empty or ends in a slash.
    all: BTreeMap<String, Kustomization>,
    /// For each file or folder, the folders of the kustomizations that list it.
    listers: HashMap<String, BTreeSet<String>>,
    /// The same for the files that are used as patches.
    patchers: HashMap<String, BTreeSet<String>>,
}

#[derive(Debug)]
pub struct Kustomization {
    pub path: String,
    effect: Effect,
    /// Paths in the repository, with no slash at the end.
    listed: BTreeSet<String>,
    patches: Vec<Value>,
}

#[derive(Debug, Default, PartialEq)]
struct Effect {
    namespace: Option<String>,
    prefix: String,
    suffix: String,
    components: Vec<String>,
    patch_files: BTreeSet<String>,
    /// The kind and name of each object that a patch in the kustomization itself is aimed at.
    patched: Vec<(Value, Value)>,
}

/// What a file's manifests become in one outermost kustomization.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rendition<'a> {
    /// The namespace that they get, whatever they say.
    pub namespace: Option<&'a str>,
    prefix: String,
    suffix: String,
    /// The last kustomization to alter either.
    pub by: Option<&'a str>,
}

impl Rendition<'_> {
    pub fn name(&self, written: &str) -> String {
        format!("{}{written}{}", self.prefix, self.suffix)
    }

    pub fn renames(&self) -> bool {
        !self.name("").is_empty()
    }
}

impl Kustomization {
    /// The keys under which a kustomization includes files and folders.
    pub const LISTS: [&str; 3] = ["resources", "bases", "components"];

    pub fn is_named(path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or_default();
        KUSTOMIZATION_FILES.contains(&name)
    }

    pub(super) fn new(path: &str, object: &Value) -> Self {
        let text = |key: &str| object[key].as_str().unwrap_or_default().to_owned();
        let items =
            |keys: &'static [&str]| keys.iter().filter_map(|key| object[key].as_array()).flatten();
        let mut own = Self {
            path: path.to_owned(),
            effect: Effect::default(),
            listed: BTreeSet::new(),
            patches: Vec::new(),
        };
        own.listed = items(&Self::LISTS).filter_map(|it| own.resolve(it.as_str()?)).collect();

        let patches = || items(&["patches", "patchesStrategicMerge", "patchesJson6902"]);
        own.patches = patches().cloned().collect();
        let aimed =
            patches().map(|it| (it["target"]["kind"].clone(), it["target"]["name"].clone()));
        let inline = patches().filter_map(|it| it.as_str().or(it["patch"].as_str()));
        let inline = inline.filter_map(|it| manifest::read(it.as_bytes()).ok()).flatten();
        let named =
            inline.map(|it| (it.object["kind"].clone(), it.object["metadata"]["name"].clone()));
        own.effect = Effect {
            namespace: Some(text("namespace")).filter(|it| !it.is_empty()),
            prefix: text("namePrefix"),
            suffix: text("nameSuffix"),
            components: items(&["components"])
                .filter_map(|it| Some(own.resolve(it.as_str()?)? + "/"))
                .collect(),
            patch_files: patches()
                .filter_map(|it| own.resolve(it.as_str().or(it["path"].as_str())?))
                .collect(),
            patched: aimed.chain(named).filter(|(_, name)| name.is_string()).collect(),
        };
        own
    }

    pub fn folder(&self) -> &str {
        folders_above(&self.path).next().unwrap_or_default()
    }

    /// The path in the repository that one of its entries stands for.
    pub fn resolve(&self, entry: &str) -> Option<String> {
        let mut steps = Vec::new();
        for step in self.folder().split('/').chain(entry.split('/')) {
            match step {
                "" | "." => {}
                ".." => _ = steps.pop()?,
                _ => steps.push(step),
            }
        }
        Some(steps.join("/"))
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// Whether a patch whose target has no name, or a pattern for one, may reach the object.
    pub(super) fn may_patch_unnamed(&self, object: &Value) -> bool {
        let is_literal = |it: &Value| {
            it.as_str().is_some_and(|it| it.chars().all(|c| c.is_alphanumeric() || c == '-'))
        };
        let mut targets = self.patches.iter().filter_map(|it| it.get("target"));
        targets.any(|it| {
            !is_literal(&it["name"]) && (!is_literal(&it["kind"]) || it["kind"] == object["kind"])
        })
    }

    /// Equal for as long as its patches are the same.
    pub(super) fn patch_texts<'a>(&self, text_of: impl Fn(&str) -> Option<&'a str>) -> String {
        let files = self.effect.patch_files.iter().filter_map(|it| text_of(it)).map(str::to_owned);
        files.chain(self.patches.iter().map(Value::to_string)).collect()
    }

    pub(super) fn patches_with(&self, file: &str) -> bool {
        self.effect.patch_files.contains(file)
    }

    pub(super) fn patches(&self, object: &Value) -> bool {
        self.effect.patched.iter().any(|(kind, name)| {
            *name == object["metadata"]["name"] && (kind.is_null() || *kind == object["kind"])
        })
    }

    fn render<'a>(&'a self, inner: &Rendition<'a>) -> Rendition<'a> {
        let Effect { namespace, prefix, suffix, .. } = &self.effect;
        let renames = !(prefix.is_empty() && suffix.is_empty());
        let moves = namespace.is_some() && !inner.renames();
        Rendition {
            namespace: namespace.as_deref().or(inner.namespace),
            prefix: format!("{prefix}{}", inner.prefix),
            suffix: format!("{}{suffix}", inner.suffix),
            by: if renames || moves { Some(&self.path) } else { inner.by },
        }
    }
}

impl Kustomizations {
    /// The one in a folder, which is empty or ends in a slash.
    pub fn in_folder(&self, folder: &str) -> Option<&Kustomization> {
        self.all.get(folder)
    }

    /// Every file and folder that one of them lists.
    pub(super) fn listed(&self) -> impl Iterator<Item = &str> {
        self.listers.keys().map(String::as_str)
    }

    /// Whether the one at `path` exists, and no other includes it.
    pub(super) fn is_outermost(&self, path: &str) -> bool {
        let folder = folders_above(path).next().unwrap_or_default();
        self.all.contains_key(folder) && self.listing(folder).next().is_none()
    }

    pub fn rename_anything(&self) -> bool {
        self.all.values().any(|it| !(it.effect.prefix.is_empty() && it.effect.suffix.is_empty()))
    }

    /// Those that list a file or folder.
    pub fn listing<'a>(&'a self, path: &str) -> impl Iterator<Item = &'a Kustomization> + use<'a> {
        let folders = self.listers.get(path.trim_end_matches('/')).into_iter().flatten();
        folders.filter_map(|folder| self.all.get(folder))
    }

    /// Those that include a file or folder, themselves or through others, and their components.
    pub(super) fn acting_on(&self, path: &str) -> Vec<&Kustomization> {
        let mut found: Vec<_> = self.listing(path).collect();
        let mut next = 0;
        while let Some(inner) = found.get(next) {
            let components = inner.effect.components.iter().filter_map(|it| self.all.get(it));
            let unseen: Vec<_> = self
                .listing(inner.folder())
                .chain(components)
                .filter(|it| found.iter().all(|seen| seen.path != it.path))
                .collect();
            found.extend(unseen);
            next += 1;
        }
        found
    }

    /// What becomes of a file that these list. There is none where none does.
    pub fn renditions<'a>(
        &'a self,
        listers: impl IntoIterator<Item = &'a Kustomization>,
    ) -> BTreeSet<Rendition<'a>> {
        let mut ways: Vec<_> = listers.into_iter().map(|it| (it, Rendition::default())).collect();
        let mut ends = BTreeSet::new();
        for _ in 0..MOST_STEPS {
            let Some((kustomization, inner)) = ways.pop() else { break };
            let rendition = kustomization.render(&inner);
            let mut outer = self.listing(kustomization.folder()).peekable();
            match outer.peek() {
                Some(_) => ways.extend(outer.map(|it| (it, rendition.clone()))),
                None => _ = ends.insert(rendition),
            }
        }
        ends
    }

    /// The namespace that a file's manifests get, whatever they say. The outermost one wins.
    pub fn namespace_of<'a>(&'a self, path: &str) -> Option<&'a str> {
        self.listers.get(path)?;
        self.renditions(self.listing(path)).first()?.namespace
    }

    /// Whether a file only alters manifests that stand elsewhere.
    pub(super) fn is_patch(&self, path: &str) -> bool {
        self.patchers.contains_key(path) && !self.listers.contains_key(path)
    }

    /// Sets or removes the one at `path`. Gives the files and folders that may now be rendered
    /// differently.
    pub(super) fn replace(&mut self, path: &str, new: Option<Kustomization>) -> BTreeSet<String> {
        let folder = folders_above(path).next().unwrap_or_default();
        // After a rename, the folder's place is already the new file's.
        if new.is_none() && self.all.get(folder).is_none_or(|it| it.path != path) {
            return BTreeSet::new();
        }
        let old = self.all.remove(folder);
        let blank = Kustomization::new(path, &Value::Null);
        let [before, after] = [&old, &new].map(|it| it.as_ref().unwrap_or(&blank));
        relink(&mut self.listers, folder, &before.listed, &after.listed);
        relink(&mut self.patchers, folder, &before.effect.patch_files, &after.effect.patch_files);
        let affected = match before.effect == after.effect {
            true => &before.listed ^ &after.listed,
            false => &before.listed | &after.listed,
        };
        self.all.extend(new.map(|new| (folder.to_owned(), new)));
        affected
    }
}

fn relink(
    links: &mut HashMap<String, BTreeSet<String>>,
    folder: &str,
    before: &BTreeSet<String>,
    after: &BTreeSet<String>,
) {
    for dropped in before.difference(after) {
        let mut others = links.remove(dropped).unwrap_or_default();
        others.remove(folder);
        links.extend((!others.is_empty()).then(|| (dropped.clone(), others)));
    }
    for added in after.difference(before) {
        links.entry(added.clone()).or_default().insert(folder.to_owned());
    }
}

/// From the nearest to the root. Each is empty or ends in a slash.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let slashes = path.trim_end_matches('/').rmatch_indices('/');
    slashes.map(|(slash, _)| &path[..=slash]).chain((!path.is_empty()).then_some(""))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn all(files: &[(&str, Value)]) -> Kustomizations {
        let mut all = Kustomizations::default();
        for (path, object) in files {
            all.replace(path, Some(Kustomization::new(path, object)));
        }
        all
    }

    #[test]
    fn a_namespace_reaches_only_what_is_listed_and_the_outermost_wins() {
        let mut all = all(&[
            ("kustomization.yaml", json!({"namespace": "outer", "resources": ["./teams/a/"]})),
            ("teams/a/kustomization.yml", json!({"namespace": "a", "resources": ["one.yaml"]})),
            ("teams/b/Kustomization", json!({"namespace": "b", "resources": ["db/one.yaml"]})),
        ]);
        assert_eq!(all.namespace_of("teams/a/one.yaml"), Some("outer"));
        assert_eq!(all.namespace_of("teams/b/db/one.yaml"), Some("b"));
        assert_eq!(all.namespace_of("teams/b/unlisted.yaml"), None);

        assert_eq!(Vec::from_iter(all.replace("kustomization.yaml", None)), ["teams/a"]);
        assert_eq!(all.namespace_of("teams/a/one.yaml"), Some("a"));
    }

    #[test]
    fn each_overlay_of_a_base_is_a_rendition() {
        let all = all(&[
            ("base/kustomization.yaml", json!({"nameSuffix": "-db", "resources": ["one.yaml"]})),
            ("eu/kustomization.yaml", json!({"namePrefix": "eu-", "resources": ["../base"]})),
            ("us/kustomization.yaml", json!({"namespace": "us", "bases": ["../eu/../base/"]})),
        ]);
        let renditions = all.renditions(all.listing("base/one.yaml"));
        let seen: Vec<_> = renditions.iter().map(|it| (it.namespace, it.name("a"))).collect();
        assert_eq!(seen, [(None, "eu-a-db".to_owned()), (Some("us"), "a-db".to_owned())]);
    }

    #[test]
    fn a_circle_ends() {
        let all = all(&[
            ("a/kustomization.yaml", json!({"resources": ["../b", "one.yaml", "../../out"]})),
            ("b/kustomization.yaml", json!({"resources": ["../a"]})),
        ]);
        assert_eq!((all.acting_on("a/one.yaml").len(), all.namespace_of("a/one.yaml")), (2, None));
    }
}
