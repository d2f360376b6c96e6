//! Which files a tool takes from a folder that has no kustomization.

use serde_json::Value;
use wildmatch::WildMatch;

use super::settings::given;
use super::{File, Kustomization, Tree, path};

const ARGO_SKIP_MARKER: &str = "+argocd:skip-file-rendering";
/// What Flux leaves out of its copy of a repository.
const FLUX_IGNORES: [&str; 12] = [
    ".github",
    ".circleci",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];

/// Argo CD's `directory` settings.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Directory {
    pub recurse: bool,
    pub include: Option<String>,
    pub exclude: Option<String>,
}

impl Directory {
    pub fn of(settings: &Value) -> Self {
        let [include, exclude] =
            ["include", "exclude"].map(|key| given(&settings[key]).map(str::to_owned));
        Self { recurse: settings["recurse"] == true, include, exclude }
    }

    /// Whether `include` and `exclude` let a path through.
    pub fn admits(&self, relative: &str) -> bool {
        self.include.as_ref().is_none_or(|it| matches(it, relative))
            && !self.exclude.as_ref().is_some_and(|it| matches(it, relative))
    }

    /// Whether a pattern has more than we can follow.
    pub fn is_intricate(&self) -> bool {
        let mut patterns = self.include.iter().chain(&self.exclude);
        patterns.any(|it| it.contains(['[', '\\']) || it.matches('{').count() > 1)
    }

    pub(super) fn reads(&self, tree: &Tree, folder: &str, file: &str) -> bool {
        let is_taken =
            |relative: &str| (self.recurse || !relative.contains('/')) && self.admits(relative);
        path::inside(folder, file).is_some_and(is_taken)
            && File::is_data(file)
            && !Kustomization::is_named(file)
            && !tree.is_template(file)
            && !tree
                .file(file)
                .and_then(|it| it.text())
                .is_some_and(|it| it.contains(ARGO_SKIP_MARKER))
    }
}

/// Flux takes every YAML file, but enters a folder that has a kustomization only through that.
pub(super) fn flux_reads(tree: &Tree, folder: &str, node: &str) -> bool {
    let Some(relative) = path::inside(folder, node) else { return false };
    let mut between = path::ancestors(node).take_while(|it| *it != folder);
    let is_yaml =
        (node.ends_with(".yaml") || node.ends_with(".yml")) && !Kustomization::is_named(node);
    (is_yaml || tree.kustomization(node).is_some())
        && !relative.split('/').any(|it| FLUX_IGNORES.contains(&it))
        && between.all(|it| tree.kustomization(it).is_none())
        && !tree.is_template(node)
}

/// Argo CD's globs: a star crosses folders, and braces hold alternatives.
fn matches(pattern: &str, path: &str) -> bool {
    let braces =
        pattern.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    match braces {
        Some((head, (choices, tail))) => choices
            .split(',')
            .any(|choice| WildMatch::new(&[head, choice, tail].concat()).matches(path)),
        None => WildMatch::new(pattern).matches(path),
    }
}
