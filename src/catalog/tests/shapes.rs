use super::*;

#[test]
fn each_shape_is_told_from_its_xrd() {
    for (shape, namespaced) in SHAPES.into_iter().zip([true, false, true, false]) {
        let product = product([xrd(shape, region())]);
        assert_eq!((product.shape, product.namespaced), (shape, namespaced));
        assert_eq!(product.spec_schema()["properties"], region()["properties"]);
        let review = product.check(&cache(json!({"region": "eu"})), None);
        assert_eq!((review.errors, review.warnings), (vec![], vec![]));
    }
}

#[test]
fn the_scope_decides_the_shape_not_the_api_version() {
    let listed_as_v1 =
        json!({"apiVersion": "apiextensions.crossplane.io/v1", "spec": {"scope": "Namespaced"}});
    assert_eq!(product([usual_xrd(listed_as_v1)]).shape, Shape::NamespacedComposite);
    let listed_as_v2 = json!({"spec": {"scope": "LegacyCluster"}});
    assert_eq!(product([usual_xrd(listed_as_v2)]).shape, Shape::LegacyComposite);
}

#[test]
fn misplaced_machinery_is_told_where_it_belongs() {
    let flat = json!({"compositionRef": {"name": "aws"}});
    let nested = json!({"crossplane": flat});
    for shape in SHAPES {
        let (right, wrong, field, place) = match shape.nests_machinery() {
            true => (&nested, &flat, "spec.compositionRef", "spec.crossplane.compositionRef"),
            false => (&flat, &nested, "spec.crossplane", "directly in spec"),
        };
        let closed = product([xrd(shape, region())]);
        assert_eq!(closed.check(&cache(right.clone()), None).errors, []);
        let errors = closed.check(&cache(wrong.clone()), None).errors;
        assert_eq!(brief(&errors), [format!("{field} unknown_field")]);
        assert!(hint(&errors[0]).contains(place), "{errors:?}");

        let review = product([xrd(shape, open())]).check(&cache(wrong.clone()), None);
        assert_eq!(review.errors, []);
        assert_eq!(brief(&review.warnings), [format!("{field} misplaced_field")]);
    }
}

#[test]
fn a_modern_composite_may_declare_fields_with_the_old_machinery_names() {
    let own = json!({"properties": {"writeConnectionSecretToRef": {"type": "string"}}});
    let object = cache(json!({"writeConnectionSecretToRef": "text"}));
    let modern = product([xrd(Shape::NamespacedComposite, own.clone())]);
    let review = modern.check(&object, None);
    assert_eq!((review.errors, review.warnings), (vec![], vec![]));
    assert_eq!(modern.spec_schema()["properties"], own["properties"]);
    assert_eq!(product([xrd(Shape::Claim, own)]).check(&object, None).errors.len(), 1);
}

#[test]
fn what_crossplane_drops_from_a_schema_is_not_enforced() {
    let dropped = json!({"anyOf": [{"required": ["region"]}], "minProperties": 1});
    let lenient = product([xrd(Shape::ClusterComposite, patched(region(), dropped))]);
    assert_eq!(lenient.check(&cache(json!({})), None).errors, []);

    let kept = json!({"oneOf": [{"required": ["region"]}]});
    let strict = product([xrd(Shape::ClusterComposite, patched(region(), kept))]);
    assert_ne!(strict.check(&cache(json!({})), None).errors, []);
}

#[test]
fn keywords_are_read_as_crossplane_decodes_them() {
    let text = json!({"type": "string", "maxlength": 2, "const": "x"});
    let spec = json!({"properties": {"one": text, "many": {"type": "array", "items": text}}});
    let product = product([xrd(Shape::Claim, spec)]);
    let fields = &product.spec_schema()["properties"];
    assert_eq!(fields["one"], json!({"type": "string", "maxLength": 2}));
    assert_eq!(fields["many"]["items"], json!({"type": "string"}));
}

#[test]
fn a_spec_is_required_and_a_name_has_63_characters_at_most() {
    let product = product([usual_xrd(json!({}))]);
    let fields = |patch| -> Vec<_> {
        let errors = product.check(&patched(cache(json!({})), patch), None).errors;
        errors.iter().map(|it| it.field.to_string()).collect()
    };
    assert_eq!(fields(json!({"spec": null})), ["spec"]);
    assert_eq!(fields(json!({"metadata": {"name": "a".repeat(63)}})), NONE);
    assert_eq!(fields(json!({"metadata": {"name": "a".repeat(64)}})), ["metadata.name"]);
}

#[test]
fn a_cluster_scoped_object_loses_its_namespace_with_a_warning() {
    let object = patched(cache(json!({})), json!({"metadata": {"namespace": "shop"}}));
    let review = product([xrd(Shape::ClusterComposite, region())]).check(&object, None);
    assert_eq!(review.errors, []);
    assert_eq!(brief(&review.warnings), ["metadata.namespace ignored_namespace"]);
    assert_eq!(review.effective["metadata"], json!({"name": "cart"}));
}

#[test]
fn only_crossplane_1_publishes_connection_details() {
    let object = cache(json!({"publishConnectionDetailsTo": {"name": "cart"}}));
    let conditions = ["Established", "Offered"].map(|it| json!({"type": it, "status": "True"}));
    let stored = json!({"metadata": {"uid": "1"}, "status": {"conditions": conditions}});
    let on_1 = patched(xrd(Shape::Claim, region()), stored);
    let on_2 = patched(on_1.clone(), json!({"spec": {"scope": "LegacyCluster"}}));
    assert_eq!(product([on_1]).check(&object, None).errors, []);
    for shape in [Shape::Claim, Shape::LegacyComposite] {
        assert_eq!(product([xrd(shape, region())]).check(&object, None).errors, []);
    }
    let for_2 = patched(xrd(Shape::Claim, region()), json!({"spec": {"scope": "LegacyCluster"}}));
    for xrd in [on_2, for_2, usual_xrd(json!({}))] {
        assert!(hint(&product([xrd]).check(&object, None).errors[0]).contains("removed"));
    }
}

#[test]
fn rules_at_the_root_hold_unless_crossplane_1_is_known_to_drop_them() {
    let mut in_file = xrd(Shape::LegacyComposite, region());
    in_file["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{"rule": "has(self.spec.region)"}]);
    let conditions = json!([{"type": "Established", "status": "True"}]);
    let stored = json!({"metadata": {"uid": "1"}, "status": {"conditions": conditions}});
    let on_1 = patched(in_file.clone(), stored);
    let errors =
        [in_file, on_1].map(|it| product([it]).check(&cache(json!({})), None).errors.len());
    assert_eq!(errors, [1, 0]);
}

fn versioned(flags: [(&str, Value); 3]) -> Arc<Product> {
    let versions = flags.map(|(name, flags)| {
        patched(patched(version(name, region()), json!({"referenceable": false})), flags)
    });
    product([usual_xrd(json!({"spec": {"versions": versions}}))])
}

#[test]
fn each_version_is_judged_by_its_state() {
    let product = versioned([
        ("v1alpha1", json!({"served": false})),
        ("v2", json!({"deprecated": true, "deprecationWarning": "v2 was a mistake"})),
        ("v1", json!({"referenceable": true})),
    ]);
    assert_eq!(product.api_version(), "example.com/v1");
    let check = |api| product.check(&patched(cache(json!({})), json!({"apiVersion": api})), None);
    let deprecated = check("example.com/v2");
    assert_eq!(deprecated.errors, []);
    assert_eq!(
        deprecated.warnings[0].to_string(),
        "apiVersion: v2 was a mistake (use example.com/v1)"
    );
    assert_eq!(brief(&check("example.com/v1alpha1").errors), ["apiVersion unserved_version"]);
    assert_eq!(brief(&check("example.org/v1").errors), ["apiVersion unknown_version"]);
    let unknown = check("example.com/v3").errors;
    assert_eq!(hint(&unknown[0]), "the cluster serves example.com/v2, example.com/v1");
}

#[test]
fn an_unserved_referenceable_version_yields_to_the_most_stable() {
    let product = versioned([
        ("v1", json!({})),
        ("v2beta1", json!({})),
        ("v3", json!({"referenceable": true, "served": false})),
    ]);
    assert_eq!(product.api_version(), "example.com/v1");
}

#[test]
fn documents_of_any_form_get_faults_not_panics() {
    let product = product([usual_xrd(json!({})), composition("aws", "Cache", json!({}))]);
    let choice = CompositionChoice { name: Some("aws".into()), ..Default::default() };
    let sound = cache(json!({"crossplane": {"compositionUpdatePolicy": "Manual"}}));
    for odd in [json!(7), json!("text"), json!([1])] {
        let parts =
            [json!({"metadata": odd}), json!({"spec": odd}), json!({"spec": {"crossplane": odd}})];
        for object in parts.map(|it| patched(cache(json!({})), it)).into_iter().chain([odd]) {
            let mut chosen = object.clone();
            product.choose_composition(&mut chosen, &choice);
            product.pin_default_composition(&mut chosen);
            assert_ne!(product.check(&chosen, None).errors, [], "{chosen}");
            assert_eq!(product.check(&sound, Some(&object)).errors, []);
            assert_eq!(product.refusals(&object, None, &Allowances::default()), []);
            assert_eq!(product.referenced_namespaces(&object), []);
        }
    }
}
