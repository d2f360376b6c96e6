//! Git against the cluster.

use super::*;

fn fields(git: &Value, live: &Value) -> Value {
    json!(Drift::between(Some(git), Some(live), Vec::new()))["fields"].take()
}

#[test]
fn what_crossplane_and_the_gitops_tools_fill_in_is_no_drift() {
    let git = json!({"spec": {"size": 2, "compositionRef": {"name": "asked"}}});
    for filled in [
        json!({"crossplane": {"compositionRef": {"name": "aws"}, "resourceRefs": [{"name": "a"}]}}),
        json!({"resourceRef": {"name": "a"}, "compositionRef": {"name": "enforced"}, "compositeDeletePolicy": "Background"}),
        json!({"forProvider": {"lateInitialized": true}}),
    ] {
        let labels = json!({"kustomize.toolkit.fluxcd.io/name": "claims"});
        let live =
            with(git.clone(), json!({"metadata": {"uid": "1", "labels": labels}, "spec": filled}));
        assert_eq!(fields(&git, &live), json!([]), "{live}");
    }
}

#[test]
fn changed_removed_and_added_fields_are_each_named() {
    let git = json!({"spec": {"pools": [{"max": 5}], "backups": true}});
    let live = json!({"spec": {"pools": [{"max": 3}], "network": {"public": true}}});
    assert_eq!(
        fields(&git, &live),
        json!([
            {"field": "spec.pools[0].max", "git": 5, "live": 3, "managers": []},
            {"field": "spec.backups", "git": true, "live": null, "managers": []},
            {"field": "spec.network.public", "git": null, "live": true, "managers": []},
        ])
    );
}

#[test]
fn a_field_flips_when_it_keeps_coming_back_and_stops_when_it_rests() {
    let flipping = |sizes: &[i64], minute| {
        let mut flips = Flips::default();
        for pair in sizes.windows(2) {
            flips.note(
                &json!({"spec": {"size": pair[0]}}),
                &json!({"spec": {"size": pair[1]}}),
                at(0),
            );
        }
        json!(flips.flipping(None, at(minute)))
    };
    assert_eq!(
        flipping(&[1, 2, 1, 2, 1], 59),
        json!([{"field": "spec.size", "values": [1, 2], "managers": []}])
    );
    assert_eq!(flipping(&[1, 2, 1, 2, 1], 60), json!([]));
    assert_eq!(flipping(&[1, 2, 1], 0), json!([]));
    assert_eq!(flipping(&[1, 2, 3, 4, 5, 6], 0), json!([]));
}
