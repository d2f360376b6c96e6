//! `[[deliveries]]`: for tools whose objects we cannot see.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::renderer::{Release, Renderer, Values, kustomize};
use super::settings::non_empty_fields;
use super::spec::{Delivery, Origin};
use super::{Directory, Tree, Variables, path};
use crate::model::ControlPlaneId;
use crate::schema::is_dns_label;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Configured {
    pub control_plane: Option<ControlPlaneId>,
    pub repository: Option<String>,
    pub branch: Option<String>,
    path: String,
    name: Option<String>,
    renderer: Option<Kind>,
    namespace: Option<String>,
    target_namespace: Option<String>,
    #[serde(default)]
    create_namespace: bool,
    name_prefix: Option<String>,
    name_suffix: Option<String>,
    #[serde(default)]
    variables: BTreeMap<String, String>,
    #[serde(default)]
    values: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Plain,
    Kustomize,
    Helm,
}

impl Configured {
    /// An error begins with the key at fault.
    pub fn check(&self) -> Result<(), String> {
        let paths = std::iter::once(("path", &self.path))
            .chain(self.values.iter().map(|it| ("values", it)));
        let namespaces =
            [("namespace", &self.namespace), ("target_namespace", &self.target_namespace)];
        let renames = self.name_prefix.is_some() || self.name_suffix.is_some();
        if let Some((key, it)) = paths.into_iter().find(|(_, it)| path::join("", it).is_none()) {
            Err(format!("{key}: {it} leads out of the repository"))
        } else if let Some((key, _)) =
            namespaces.iter().find(|(_, it)| it.as_deref().is_some_and(|it| !is_dns_label(it)))
        {
            Err(format!("{key} is no name for a namespace"))
        } else if !self.values.is_empty() && self.renderer.is_some_and(|it| it != Kind::Helm) {
            Err("values: they are for the renderer helm".to_owned())
        } else if renames
            && (!self.values.is_empty() || self.renderer.is_some_and(|it| it != Kind::Kustomize))
        {
            Err("renderer: name_prefix and name_suffix are for kustomize".to_owned())
        } else {
            Ok(())
        }
    }

    pub(super) fn delivery(&self, index: usize, tree: &Tree) -> Option<Delivery> {
        let folder = tree.resolve(&path::join("", &self.path)?)?;
        let name = self.name.as_deref().unwrap_or(path::file_name(&folder));
        let affixes = json!({"namePrefix": self.name_prefix, "nameSuffix": self.name_suffix});
        let additions = non_empty_fields(&affixes, &["namePrefix", "nameSuffix"]);
        let is_chart = tree.is_chart(&folder) || !self.values.is_empty();
        let renderer =
            match self.renderer.unwrap_or(if is_chart { Kind::Helm } else { Kind::Kustomize }) {
                Kind::Plain => {
                    Renderer::Directory(Directory { recurse: true, ..Directory::default() })
                }
                Kind::Kustomize => {
                    kustomize(tree, &folder, additions, self.target_namespace.as_deref())
                }
                Kind::Helm => {
                    let file = |it: &String| {
                        Some(Values::File { path: path::join("", it)?, is_optional: false })
                    };
                    let values = self.values.iter().filter_map(file).collect();
                    Renderer::Helm(Release {
                        name: name.to_owned(),
                        values,
                        follows_files: true,
                        ..Release::default()
                    })
                }
            };
        let variables = Variables { known: self.variables.clone(), ..Variables::default() };
        let title = format!("Delivery {}", self.name.as_ref().unwrap_or(&self.path));
        Some(Delivery {
            id: format!("{title} {index}"),
            origin: Origin::Configuration,
            control_plane: self.control_plane.clone(),
            namespace: self.namespace.clone(),
            target_namespace: self.target_namespace.clone(),
            creates_namespace: self.create_namespace,
            variables: (!self.variables.is_empty()).then_some(variables),
            ..Delivery::new(title, folder, renderer)
        })
    }
}
