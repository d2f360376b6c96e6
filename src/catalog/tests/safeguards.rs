//! Protection, unique values, and the changes of Composition that need a person.

use super::*;

fn guarded(shape: Shape) -> Catalog {
    let text = json!({"type": "string"});
    let spec = json!({"properties": {
        "keep": {"type": "boolean", "default": true},
        "host": text, "zone": {"type": "string", "default": "main"}, "port": {"type": "integer"},
    }});
    let annotations = json!({
        "claimdesk.io/protection-field": "spec.keep",
        "claimdesk.io/unique": "spec.host + spec.zone, spec.port+metadata.namespace",
    });
    let own = json!({"metadata": {"annotations": annotations},
        "spec": {"defaultCompositionRef": {"name": "aws"}}});
    let kind = if shape == Shape::Claim { "XCache" } else { "Cache" };
    let [aws, gcp] = ["aws", "gcp"].map(|it| composition(it, kind, json!({"provider": it})));
    let catalog = catalog([patched(xrd(shape, spec), own), aws, gcp]);
    assert_eq!(catalog.broken(), []);
    catalog
}

fn guarded_cache() -> Arc<Product> {
    guarded(Shape::Claim).get("cache.example.com").unwrap().clone()
}

#[test]
fn protection_holds_by_default_and_until_the_cluster_has_lifted_it() {
    let product = guarded_cache();
    let [unsaid, on, off] = [json!({}), json!({"keep": true}), json!({"keep": false})].map(cache);
    let refusal = |git, live| product.deletion_refusal(git, live).map(|it| it.message);
    assert_eq!(refusal(&unsaid, None).unwrap(), "protects it from deletion");
    assert_eq!(refusal(&on, Some(&off)).unwrap(), "protects it from deletion");
    assert!(refusal(&off, Some(&on)).unwrap().ends_with("on the cluster"));
    assert_eq!([refusal(&off, Some(&off)), refusal(&off, None)], [None, None]);

    let variable = cache(json!({"keep": "${keep}"}));
    let is_lifted = |before, after| product.lifted_protection(before, after, Some(&on)).is_some();
    assert!(is_lifted(&on, &off) && is_lifted(&variable, &off));
    assert!(!is_lifted(&off, &on) && !is_lifted(&off, &off) && !is_lifted(&variable, &variable));
}

#[test]
fn joined_fields_are_unique_together_and_with_their_defaults() {
    let product = guarded_cache();
    let values = |spec, namespace| product.unique_values(&cache(spec), Some(namespace), &[]);
    let host = values(json!({"host": "a"}), "shop");
    assert_eq!(Vec::from_iter(host.iter().map(|it| it.field.to_string())), ["spec.host"]);
    assert_eq!(host, values(json!({"host": "a", "zone": "main"}), "search"));
    assert_ne!(host, values(json!({"host": "a", "zone": "other"}), "shop"));
    assert_ne!(values(json!({"port": 1}), "shop"), values(json!({"port": 1}), "search"));
    assert_eq!(values(json!({"host": ""}), "shop"), []);
    let variable = cache(json!({"host": "${host}"}));
    assert_eq!(product.unique_values(&variable, None, &["spec.host".into()]), []);

    let composite = patched(cache(json!({"host": "a"})), json!({"kind": "XCache"}));
    let catalog = guarded(Shape::Claim);
    assert_eq!(
        catalog.composite_of(&composite).unwrap().unique_values(&composite, None, &[]),
        host
    );
}

#[test]
fn every_way_to_another_composition_or_revision_needs_a_person() {
    let product = guarded_cache();
    let named = |name| json!({"compositionRef": {"name": name}});
    let selected = json!({"compositionSelector": {"matchLabels": {"provider": "gcp"}}});
    let manual = json!({"compositionUpdatePolicy": "Manual"});
    for (old, new, needs_review) in [
        (named("aws"), named("gcp"), true),
        (json!({}), named("gcp"), true),
        (named("gcp"), json!({}), true),
        (named("aws"), selected.clone(), true),
        (json!({}), selected, true),
        (json!({}), json!({"compositionRevisionRef": {"name": "gcp-1"}}), true),
        (json!({}), json!({"compositionRevisionSelector": {"matchLabels": {"a": "b"}}}), true),
        (manual.clone(), json!({}), true),
        (json!({}), manual, false),
        (json!({}), named("aws"), false),
        (named("aws"), json!({}), false),
    ] {
        let [old, new] = [old, new].map(|it| cache(patched(it, json!({"host": "a"}))));
        let review = product.check(&new, Some(&old));
        assert_eq!(brief(&review.errors), NONE);
        let told = (review.needs_review, !review.warnings.is_empty());
        assert_eq!(told, (needs_review, needs_review), "from {old} to {new}");
    }
}

#[test]
fn naming_the_default_is_a_switch_where_crossplane_once_picked_another() {
    let product = guarded_cache();
    let [aws, gcp] = ["aws", "gcp"].map(|it| cache(json!({"compositionRef": {"name": it}})));
    let unsaid = cache(json!({}));
    assert!(product.composition_switch(&aws, &unsaid, &gcp).is_some());
    assert_eq!(product.composition_switch(&gcp, &unsaid, &gcp), None);
    assert_eq!(product.composition_of(&unsaid, Some(&unsaid), Some(&gcp)).unwrap().name, "gcp");
}
