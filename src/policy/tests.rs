//! Files of policies and prices that must not be taken, and the price of a deletion.

use serde_json::json;

use super::{Case, Policies, Prices, Remains, Subject};
use crate::catalog::{Catalog, Definition, Options};
use crate::model::ResourceId;

#[test]
fn a_faulty_policy_is_refused_by_file_name_and_key() {
    for (text, why) in [
        ("# nothing\n", "is empty; write []"),
        ("{name: a, effect: deny}", "policy a: message: is required"),
        ("{name: a, effect: block, message: m}", "policy a: effect: unknown variant `block`"),
        ("{name: a, effect: auto-merge, if: 'true'}", "unknown field `if`"),
        ("{name: a, effect: auto-merge, when: }", "policy a: when: has no value"),
        ("{name: a, effect: auto-merge, when: ''}", "when: is not valid CEL"),
        (
            "{name: a, effect: auto-merge, when: self.a}",
            "self.a is not declared; there are object,",
        ),
        (
            "{name: a, effect: auto-merge, when: object.isSmall()}",
            "the function isSmall is not known",
        ),
        (
            "{name: a, effect: auto-merge, match: {namespace: [a]}}",
            "match.namespace: unknown field",
        ),
        ("{name: a, effect: auto-merge, match: {namespaces: }}", "match.namespaces: invalid type"),
        ("{name: a, effect: auto-merge, match: {actions: }}", "match.actions: invalid type"),
        ("{name: a, effect: deny, message: m, group: g}", "group: is only for"),
        ("{name: A b, effect: auto-merge}", "name: has only lower-case"),
        ("[{name: a, effect: auto-merge}, {name: a, effect: auto-merge}]", "another policy a"),
        ("[{name: a, effect: auto-merge}, {effect: auto-merge}]", "policy 2: missing field `name`"),
    ] {
        let error = format!("{:#}", Policies::read(&[("p.yaml".into(), text.into())]).unwrap_err());
        assert!(error.starts_with("p.yaml: ") && error.contains(why), "{text}: {error}");
    }
}

#[test]
fn a_faulty_price_file_is_refused_by_key() {
    for (text, why) in [
        ("", "holds one map"),
        ("{currency: euro, prices: []}", "currency: must be a code"),
        ("{currency: EUR, prices: [{products: [a]}]}", "prices[0]: missing field `monthly`"),
        (
            "{currency: EUR, prices: [{products: [a], monthly: }]}",
            "prices[0].monthly: must be a number",
        ),
        (
            "{currency: EUR, prices: [{products: [a], monthly: spec.size}]}",
            "prices[0].monthly: is not valid CEL",
        ),
    ] {
        let error = format!("{:#}", Prices::read(text.as_bytes()).unwrap_err());
        assert!(error.contains(why), "{text}: {error}");
    }
}

#[test]
fn a_deletion_saves_nothing_of_what_stays() {
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let object = json!({
        "apiVersion": "apiextensions.crossplane.io/v2", "kind": "CompositeResourceDefinition",
        "metadata": {"name": "caches.example.com"},
        "spec": {"group": "example.com", "names": {"kind": "Cache", "plural": "caches"},
            "versions": [{"name": "v1", "served": true, "referenceable": true, "schema": schema}]},
    });
    let definitions = vec![Definition { origin: "cache.yaml".into(), object }];
    let catalog = Catalog::build(definitions, Vec::new(), &Options::default());
    let id = ResourceId::from_key("prod/cache.example.com/shop/cart").unwrap();
    let prices =
        Prices::read(b"{currency: EUR, prices: [{products: [cache], monthly: 40}]}").unwrap();
    for (remains, change) in [
        (Remains::Nothing, Some(-40.0)),
        (Remains::SomeParts, None),
        (Remains::Everything, Some(0.0)),
    ] {
        let mut old =
            Subject::new(&id, catalog.get(&id.product).unwrap(), None, &json!({}), None, None);
        old.remains = remains;
        let cost = prices.cost(&Case { old: Some(old), new: None, preview: None });
        assert_eq!((cost.change, cost.why.is_none()), (change, change.is_some()), "{remains:?}");
    }
}
