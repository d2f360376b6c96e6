//! Where in Git a manifest goes, and which control plane a manifest found there belongs to.

mod template;

pub use template::{PathTemplate, PathValues};

use crate::delivery::path;
use crate::model::{ControlPlaneId, ProductId, ResourceId, Target};
use crate::policy::Patterns;

#[derive(Debug, Clone)]
pub struct Placement {
    pub control_plane: ControlPlaneId,
    pub namespaces: Patterns,
    pub products: Patterns,
    pub target: Target,
    pub path: PathTemplate,
    /// The namespace that the GitOps tool gives to a manifest without one.
    pub default_namespace: Option<String>,
}

impl Placement {
    /// The length of its fixed folder, if that is this path or holds it.
    fn depth_above(&self, path: &str) -> Option<usize> {
        let folder = self.path.fixed_folder(&self.control_plane);
        path::is_within(folder.trim_end_matches('/'), path).then_some(folder.len())
    }
}

/// In the order of the configuration: the first that fits wins.
#[derive(Debug, Clone)]
pub struct Placements(pub Vec<Placement>);

impl Placements {
    pub fn for_new(&self, resource: &ResourceId) -> Option<&Placement> {
        self.offering(&resource.control_plane, &resource.product)
            .find(|it| it.namespaces.matches(resource.namespace_segment()))
    }

    /// Two control planes whose files could not be told apart, since one's folder holds the other's.
    pub fn entangled(&self) -> Option<(&ControlPlaneId, &ControlPlaneId)> {
        let folder = |it: &Placement| it.path.fixed_folder(&it.control_plane);
        let mut pairs = self.0.iter().flat_map(|a| self.0.iter().map(move |b| (a, b)));
        let (a, b) = pairs.find(|(a, b)| {
            a.control_plane != b.control_plane
                && a.target == b.target
                && folder(a).starts_with(&folder(b))
        })?;
        Some((&a.control_plane, &b.control_plane))
    }

    /// The namespace for a request that names none.
    pub fn default_namespace(
        &self,
        control_plane: &ControlPlaneId,
        product: &ProductId,
    ) -> Option<&str> {
        self.offering(control_plane, product).find_map(|it| it.default_namespace.as_deref())
    }

    /// The control plane that has a whole branch, or else whose folder holds the first of these paths.
    pub fn control_plane_of<'a>(
        &self,
        target: &Target,
        mut paths: impl Iterator<Item = &'a str>,
    ) -> Option<&ControlPlaneId> {
        let here = || self.0.iter().filter(|it| it.target == *target);
        let first = here().next()?;
        let owner = match here().all(|it| it.control_plane == first.control_plane) {
            true => first,
            false => paths.find_map(|path| here().find(|it| it.depth_above(path).is_some()))?,
        };
        Some(&owner.control_plane)
    }

    /// The namespace for a manifest in Git that gets none otherwise. It is that of the placement
    /// whose folder holds the file most closely.
    pub fn default_namespace_at(
        &self,
        target: &Target,
        control_plane: &ControlPlaneId,
        path: &str,
        kind: &str,
    ) -> Option<&str> {
        let own =
            self.0.iter().filter(|it| it.target == *target && it.control_plane == *control_plane);
        let closeness = |it: &&Placement| {
            it.depth_above(path).map(|depth| (depth, it.products.matches_product(kind)))
        };
        // Reversed, since the last of several greatest would win.
        own.rev().max_by_key(closeness)?.default_namespace.as_deref()
    }

    fn offering(
        &self,
        control_plane: &ControlPlaneId,
        product: &ProductId,
    ) -> impl Iterator<Item = &Placement> {
        self.0.iter().filter(move |it| {
            it.control_plane == *control_plane && it.products.matches_product(product)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn main() -> Target {
        Target { repository: "claims".into(), branch: "main".into() }
    }

    fn placement(control_plane: &str, namespaces: &str, path: &str) -> Placement {
        Placement {
            control_plane: control_plane.into(),
            namespaces: vec![namespaces.to_owned()].into(),
            products: Patterns::default(),
            target: main(),
            path: path.to_owned().try_into().unwrap(),
            default_namespace: None,
        }
    }

    #[test]
    fn the_first_placement_that_fits_takes_a_new_resource() {
        let placements = Placements(vec![
            placement("prod", "pay-*", "pci/{name}.yaml"),
            placement("prod", "*", "rest/{name}.yaml"),
        ]);
        let folder = |key| {
            let found = placements.for_new(&ResourceId::from_key(key).unwrap());
            found.map(|it| it.path.fixed_folder(&"prod".into()))
        };
        assert_eq!(folder("prod/db.example.com/pay-eu/a").unwrap(), "pci/");
        assert_eq!(folder("prod/db.example.com/-/a").unwrap(), "rest/");
        assert_eq!(folder("test/db.example.com/pay-eu/a"), None);
    }

    #[test]
    fn control_planes_that_share_a_branch_are_told_apart_by_folder() {
        let path = "clusters/{controlPlane}/{namespace}/{name}.yaml";
        let mut placements =
            Placements(vec![placement("prod", "*", path), placement("test", "*", path)]);
        let owner = |placements: &Placements, path| {
            placements.control_plane_of(&main(), [path].into_iter()).cloned()
        };
        assert_eq!(owner(&placements, "clusters/test/by-hand.yaml").unwrap(), "test");
        assert_eq!(owner(&placements, "clusters/production/a.yaml"), None);
        placements.0.pop();
        assert_eq!(owner(&placements, "elsewhere.yaml").unwrap(), "prod");
    }
}
