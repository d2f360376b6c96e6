use super::*;
use crate::model::Code;

const SELECTOR: &str = "spec.crossplane.compositionSelector";
const REFERENCE: &str = "spec.crossplane.compositionRef";

/// Two Compositions for AWS and one for GCP, with `settings` in the XRD's spec.
fn caches(settings: Value) -> Arc<Product> {
    product([
        usual_xrd(json!({"spec": settings})),
        composition("aws", "Cache", json!({"provider": "aws"})),
        composition("aws-hipaa", "Cache", json!({"provider": "aws", "compliance": "hipaa"})),
        composition("gcp", "Cache", json!({"provider": "gcp"})),
        composition("queue", "Queue", json!({"provider": "gcp"})),
    ])
}

fn with_default(name: &str) -> Arc<Product> {
    caches(json!({"defaultCompositionRef": {"name": name}}))
}

fn selecting(labels: Value) -> Value {
    cache(json!({"crossplane": {"compositionSelector": {"matchLabels": labels}}}))
}

fn naming(name: &str) -> Value {
    cache(json!({"crossplane": {"compositionRef": {"name": name}}}))
}

#[track_caller]
fn assert_picks(review: Review, name: Option<&str>, warnings: &[String]) {
    assert_eq!(review.errors, []);
    assert_eq!(brief(&review.warnings), warnings);
    assert_eq!(review.composition.as_deref(), name);
}

#[test]
fn a_name_a_single_match_or_the_default_decides() {
    let product = with_default("aws");
    assert_picks(product.check(&naming("aws-hipaa"), None), Some("aws-hipaa"), &[]);
    assert_picks(product.check(&selecting(json!({"provider": "gcp"})), None), Some("gcp"), &[]);
    assert_picks(product.check(&cache(json!({})), None), Some("aws"), &[]);
    assert_eq!(product.example_composition(), None);
}

#[test]
fn no_match_lists_what_exists() {
    for object in [naming("queue"), selecting(json!({"provider": "azure"}))] {
        let errors = with_default("aws").check(&object, None).errors;
        assert_eq!(errors[0].code, Code::CompositionNotFound);
        assert_eq!(
            hint(&errors[0]),
            "these exist: aws [provider=aws], aws-hipaa [compliance=hipaa, provider=aws], gcp [provider=gcp]"
        );
    }
    let errors = with_default("gone").check(&cache(json!({})), None).errors;
    assert!(errors[0].message.starts_with("the default Composition \"gone\""));
}

#[test]
fn without_a_default_the_example_names_a_composition() {
    let product = caches(json!({}));
    let mut object = cache(json!({}));
    assert_eq!(
        brief(&product.check(&object, None).errors),
        [format!("{SELECTOR} ambiguous_composition")]
    );
    product.choose_composition(&mut object, &product.example_composition().unwrap());
    assert_picks(product.check(&object, None), Some("aws"), &[]);
}

#[test]
fn any_selector_turns_the_default_off_until_it_is_pinned() {
    let product = with_default("aws");
    for mut object in [selecting(json!({"provider": "aws"})), selecting(json!({}))] {
        assert_eq!(product.check(&object, None).errors[0].code, Code::AmbiguousComposition);
        product.pin_default_composition(&mut object);
        assert_picks(product.check(&object, None), Some("aws"), &[]);
    }
}

#[test]
fn settling_leaves_every_other_choice_alone() {
    let choices = [selecting(json!({"provider": "aws"})), selecting(json!({"provider": "gcp"}))];
    for object in choices.into_iter().chain([naming("aws"), cache(json!({}))]) {
        let mut settled = object.clone();
        with_default("gcp").pin_default_composition(&mut settled);
        assert_eq!(settled, object);
    }
}

#[test]
fn an_enforced_composition_wins_and_is_said() {
    let product = caches(json!({"enforcedCompositionRef": {"name": "aws-hipaa"}}));
    let said = [format!("{REFERENCE} composition_enforced")];
    for object in [cache(json!({})), naming("gcp"), selecting(json!({"provider": "azure"}))] {
        assert_picks(product.check(&object, None), Some("aws-hipaa"), &said);
    }
}

#[test]
fn a_selector_that_contradicts_the_name_is_called_ignored() {
    let both = patched(naming("aws"), selecting(json!({"provider": "gcp"})));
    let ignored = [format!("{SELECTOR} composition_selector_ignored")];
    assert_picks(caches(json!({})).check(&both, None), Some("aws"), &ignored);
}

#[test]
fn nothing_is_missing_from_a_source_without_compositions() {
    let object = selecting(json!({"provider": "azure"}));
    assert_picks(product([usual_xrd(json!({}))]).check(&object, None), None, &[]);
}

#[test]
fn only_compositions_of_the_composites_referenceable_version_count() {
    let outdated = json!({"spec": {"compositeTypeRef": {"apiVersion": "example.com/v1beta1"}}});
    let others = [
        patched(composition("old", "XCache", json!({})), outdated),
        composition("claim", "Cache", json!({})),
    ];
    let check = |extra: Option<Value>| {
        let objects = others.iter().cloned().chain([xrd(Shape::Claim, region())]).chain(extra);
        product(objects).check(&cache(json!({})), None)
    };
    assert_eq!(check(None).errors[0].message, "this kind has no Composition");
    assert_picks(check(Some(composition("new", "XCache", json!({})))), Some("new"), &[]);
}

#[test]
fn an_update_is_not_held_up_by_a_choice_made_long_ago() {
    let product = caches(json!({}));
    let update = |old: Value| {
        product.check(&patched(old.clone(), json!({"spec": {"region": "eu"}})), Some(&old))
    };
    assert_picks(update(selecting(json!({"provider": "aws"}))), None, &[]);
    assert_picks(
        update(naming("gone")),
        None,
        &[format!("{REFERENCE}.name composition_not_found")],
    );
}

#[test]
fn on_an_update_only_a_name_switches_the_composition() {
    let product = caches(json!({}));
    let old = selecting(json!({"provider": "gcp"}));
    let update = |object| product.check(&object, Some(&old));
    let ignored = [format!("{SELECTOR} composition_selector_ignored")];
    assert_picks(update(selecting(json!({"compliance": "hipaa"}))), Some("gcp"), &ignored);
    assert_picks(update(naming("aws")), Some("aws"), &[format!("{REFERENCE} composition_changed")]);
    assert_picks(update(naming("gcp")), Some("gcp"), &[]);
}

#[test]
fn a_choice_is_written_where_the_shape_keeps_it_and_replaces_the_last() {
    let choice = |value| serde_json::from_value::<CompositionChoice>(value).unwrap();
    for shape in SHAPES {
        let product = product([xrd(shape, region())]);
        let mut object = cache(Value::Null);
        product.choose_composition(&mut object, &choice(json!({})));
        assert_eq!(object, cache(Value::Null));
        product.choose_composition(&mut object, &choice(json!({"name": "aws"})));
        product.choose_composition(&mut object, &choice(json!({"labels": {"a": "b"}})));
        let flat = json!({"compositionSelector": {"matchLabels": {"a": "b"}}});
        let expected = if shape.nests_machinery() { json!({"crossplane": flat}) } else { flat };
        assert_eq!(object["spec"], expected);
    }
}
