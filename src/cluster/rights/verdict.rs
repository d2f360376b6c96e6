//! What follows from the rights that the account has and lacks.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::Catalog;
use crate::cluster::Kind;
use crate::model::{Check, Grade};

/// What a kind is read for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Namespace,
    Definition,
    Product,
    Part,
    FuturePart,
    Composite,
    Event,
    Usage,
    Delivery,
}

pub struct KindAccess {
    pub need: Need,
    pub kind: Kind,
    pub is_served: bool,
    pub reads: bool,
    pub writes: bool,
}

impl Need {
    pub fn of(kind: &Kind, catalog: &Catalog) -> Self {
        let known = catalog.kinds().find(|it| it.group == kind.group() && it.kind == kind.kind);
        match (kind.group(), kind.kind.as_str()) {
            _ if known.is_some_and(|it| it.claim.is_none()) => Self::Product,
            // A tree that refers to a kind does not know its plural.
            _ if known.is_some() && !kind.plural.is_empty() => Self::Composite,
            ("", "Namespace") => Self::Namespace,
            ("", "Event") => Self::Event,
            (group, "Usage" | "ClusterUsage") if group.ends_with(".crossplane.io") => Self::Usage,
            ("apiextensions.crossplane.io", "CompositeResourceDefinition" | "Composition")
            | ("apiextensions.k8s.io", _) => Self::Definition,
            ("argoproj.io", "Application" | "ApplicationSet")
            | ("helm.toolkit.fluxcd.io", "HelmRelease")
            | ("kustomize.toolkit.fluxcd.io", "Kustomization")
            | ("source.toolkit.fluxcd.io", "GitRepository") => Self::Delivery,
            _ => Self::Part,
        }
    }

    /// What it is called, how bad it is not to read it, and why.
    fn impact(self) -> (&'static str, Grade, &'static str) {
        use Grade::{Fault, Warning};
        match self {
            Self::Namespace => ("namespaces", Fault, "no request can be checked against them"),
            Self::Definition => ("the products' definitions", Fault, "there is no catalog"),
            Self::Product => ("the products", Fault, "requests for them get 503"),
            Self::Part => ("the resources' parts", Fault, "their health is unknown"),
            Self::FuturePart => {
                ("what Compositions name", Warning, "resources with such parts will never be ready")
            }
            Self::Composite => (
                "the composites of claims",
                Warning,
                "no claim will be ready, and those that have no claim are not seen",
            ),
            Self::Event => ("Events", Warning, "some faults lack their reason"),
            Self::Usage => ("Usages", Warning, "a deletion is not checked against them"),
            Self::Delivery => (
                "the objects of Argo CD or Flux",
                Warning,
                "deliveries are taken from the branch, and a failing sync is not explained",
            ),
        }
    }
}

pub fn on_reading(accesses: &[KindAccess]) -> Vec<Check> {
    let mut checks = Vec::new();
    for need in accesses.iter().map(|it| it.need).collect::<BTreeSet<_>>() {
        let (what, status, loss) = need.impact();
        let (served, absent): (Vec<_>, Vec<_>) =
            accesses.iter().filter(|it| it.need == need).partition(|it| it.is_served);
        let unread: Vec<_> = served.iter().filter(|it| !it.reads).map(|it| &it.kind).collect();
        if !unread.is_empty() {
            let message = format!("may not list and watch {what} ({}), so {loss}", names(&unread));
            let remedy = format!("add to its ClusterRole:\n{}", rules(&unread));
            checks.push(Check { status, message, remedy: Some(remedy) });
        } else if !served.is_empty() {
            checks.push(Check::ok(format!("may read {what}")));
        }
        if need == Need::Product && !absent.is_empty() {
            let absent: Vec<_> = absent.iter().map(|it| &it.kind).collect();
            let message = format!("the cluster does not serve these products: {}", names(&absent));
            checks.push(Check::fault(message, "install their XRDs, and see them Established"));
        }
    }
    checks
}

pub fn on_writing(accesses: &[KindAccess]) -> Check {
    let written: Vec<_> = accesses.iter().filter(|it| it.writes).map(|it| &it.kind).collect();
    match written.is_empty() {
        true => Check::ok("may write none of these"),
        false => Check::warning(
            format!("may write, which it never needs to: {}", names(&written)),
            "give it an account with only get, list and watch",
        ),
    }
}

pub fn on_secrets(reads: bool) -> Check {
    match reads {
        false => Check::ok("may not read Secrets"),
        true => Check::warning(
            "may read Secrets, which it never needs to",
            "take secrets and wildcards of the core group out of its roles",
        ),
    }
}

fn names(kinds: &[&Kind]) -> String {
    let names: BTreeSet<_> = kinds.iter().map(|it| it.kind.as_str()).collect();
    Vec::from_iter(names).join(", ")
}

fn rules(kinds: &[&Kind]) -> String {
    let mut by_group = BTreeMap::<_, BTreeSet<_>>::new();
    for kind in kinds {
        by_group.entry(kind.group()).or_default().insert(kind.plural.as_str());
    }
    let rule = |(group, plurals)| {
        let plurals = Vec::from_iter(plurals).join(", ");
        format!("- {{apiGroups: [\"{group}\"], resources: [{plurals}], verbs: [get, list, watch]}}")
    };
    by_group.into_iter().map(rule).collect::<Vec<_>>().join("\n")
}
