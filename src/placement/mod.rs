//! Where in Git a manifest goes, and which control plane a manifest found there belongs to.

mod template;

pub use template::{PathTemplate, PathValues};

use crate::model::{ResourceId, Target};
use crate::policy::Patterns;

#[derive(Debug, Clone)]
pub struct Placement {
    pub control_plane: String,
    pub namespaces: Patterns,
    pub products: Patterns,
    pub target: Target,
    pub path: PathTemplate,
    /// The namespace that the GitOps tool gives to a manifest without one.
    pub default_namespace: Option<String>,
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
    pub fn entangled(&self) -> Option<(&str, &str)> {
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
    pub fn default_namespace(&self, control_plane: &str, product: &str) -> Option<&str> {
        self.offering(control_plane, product).find_map(|it| it.default_namespace.as_deref())
    }

    /// The placement that a file already in Git falls under: of those for its branch, the one
    /// whose folder holds it most closely.
    pub fn for_existing(&self, target: &Target, path: &str, product: &str) -> Option<&Placement> {
        let here = || self.0.iter().filter(|it| it.target == *target);
        let holding = here().filter_map(|it| {
            let folder = it.path.fixed_folder(&it.control_plane);
            path.starts_with(&folder)
                .then(|| ((folder.len(), it.products.matches_product(product)), it))
        });
        // Reversed, since the last of several greatest would win.
        let closest = holding.rev().max_by_key(|(closeness, _)| *closeness).map(|(_, it)| it);
        closest.or_else(|| {
            // Outside every folder, a file counts only if one control plane has the whole branch.
            let first = here().next()?;
            here().all(|it| it.control_plane == first.control_plane).then_some(first)
        })
    }

    fn offering(&self, control_plane: &str, product: &str) -> impl Iterator<Item = &Placement> {
        self.0.iter().filter(move |it| {
            it.control_plane == control_plane && it.products.matches_product(product)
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
            found.map(|it| it.path.fixed_folder("prod"))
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
            placements
                .for_existing(&main(), path, "db.example.com")
                .map(|it| it.control_plane.clone())
        };
        assert_eq!(owner(&placements, "clusters/test/by-hand.yaml").unwrap(), "test");
        assert_eq!(owner(&placements, "clusters/production/a.yaml"), None);
        placements.0.pop();
        assert_eq!(owner(&placements, "elsewhere.yaml").unwrap(), "prod");
    }
}
