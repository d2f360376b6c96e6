//! Whether a delivery deletes from the cluster what has left Git.

use serde_json::Value;

use crate::model::{items, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pruning {
    /// The tool is not known, so an object's mark for any of them counts.
    Unknown,
    Flux {
        is_on: bool,
    },
    Helm,
    /// `is_default` is the Application's sync option, which an object's own comes before.
    ArgoCd {
        is_on: bool,
        is_default: bool,
    },
}

impl Pruning {
    pub(super) fn of_application(sync_policy: &Value) -> Self {
        let automated = &sync_policy["automated"];
        // Whoever syncs by hand chooses for themselves.
        let is_by_hand = automated.is_null() || automated["enabled"] == false;
        Self::ArgoCd {
            is_on: is_by_hand || automated["prune"] == true,
            is_default: items(&sync_policy["syncOptions"]).all(|it| it != "Prune=false"),
        }
    }

    /// Why `object` would stay on the cluster.
    pub fn spares(self, object: &Value) -> Option<&'static str> {
        let metadata = &object["metadata"];
        let annotation = |key: &str| text(&metadata["annotations"][key]);
        let by_flux = || {
            let is_marked = |key: &str, value: &str| {
                let key = format!("kustomize.toolkit.fluxcd.io/{key}");
                let marks = [annotation(&key), text(&metadata["labels"][&key])];
                marks.iter().any(|it| it.eq_ignore_ascii_case(value))
            };
            if is_marked("prune", "disabled") {
                return Some("it has kustomize.toolkit.fluxcd.io/prune: disabled");
            }
            (is_marked("reconcile", "disabled") || is_marked("ssa", "Ignore"))
                .then_some("it is annotated so that Flux leaves it alone")
        };
        let by_helm = || {
            (annotation("helm.sh/resource-policy") == "keep")
                .then_some("it has helm.sh/resource-policy: keep")
        };
        let by_argo_cd = |is_default: bool| {
            let mut options = annotation("argocd.argoproj.io/sync-options").split(',');
            let own = options.find_map(|it| it.trim().strip_prefix("Prune="));
            own.map_or(!is_default, |it| it == "false")
                .then_some("the sync option Prune=false is set")
        };
        match self {
            Self::Flux { is_on: false } | Self::ArgoCd { is_on: false, .. } => {
                Some("its delivery has pruning off")
            }
            Self::Flux { .. } => by_flux(),
            Self::Helm => by_helm(),
            Self::ArgoCd { is_default, .. } => by_argo_cd(is_default),
            Self::Unknown => by_flux().or_else(by_helm).or_else(|| by_argo_cd(true)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mark_counts_only_for_its_own_tool() {
        let marked = |key: &str, value| json!({"metadata": {"annotations": {key: value}}});
        let objects = [
            json!({}),
            marked("kustomize.toolkit.fluxcd.io/prune", "disabled"),
            marked("helm.sh/resource-policy", "keep"),
            marked("argocd.argoproj.io/sync-options", "Validate=false, Prune=false"),
        ];
        let argo_cd = |policy| Pruning::of_application(&policy);
        for (pruning, spared) in [
            (Pruning::Unknown, [false, true, true, true]),
            (Pruning::Flux { is_on: true }, [false, true, false, false]),
            (Pruning::Flux { is_on: false }, [true; 4]),
            (Pruning::Helm, [false, false, true, false]),
            (argo_cd(json!({"automated": {"prune": true}})), [false, false, false, true]),
            (argo_cd(json!({"automated": {}})), [true; 4]),
            (argo_cd(json!({"syncOptions": ["Prune=false"]})), [true; 4]),
        ] {
            assert_eq!(
                objects.each_ref().map(|it| pruning.spares(it).is_some()),
                spared,
                "{pruning:?}"
            );
        }
    }
}
