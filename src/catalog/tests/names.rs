use super::*;
use crate::model::Code;

fn shop(pins: &[(&str, &str)]) -> Catalog {
    let aliases = pins.iter().map(|(word, id)| (word.to_string(), id.to_string())).collect();
    let objects = [
        xrd(Shape::Claim, region()),
        named_xrd("Database", "aws.example.com", json!({"claimdesk.io/aliases": "rds"})),
        named_xrd("Database", "gcp.example.com", json!({})),
        named_xrd("Vault", "example.com", json!({"claimdesk.io/hidden": "true"})),
    ];
    catalog_with(objects, &Options { aliases, ..Options::default() })
}

#[test]
fn a_product_answers_to_all_its_names_in_any_case() {
    let shop = shop(&[]);
    for word in ["Cache.Example.com", "CACHE", "caches", "caches.example.com"] {
        assert_eq!(shop.resolve(word).unwrap().id, "cache.example.com");
    }
    assert_eq!(shop.resolve("RDS").unwrap().id, "database.aws.example.com");
}

#[test]
fn a_shared_word_is_ambiguous_until_it_is_pinned() {
    let fault = shop(&[]).resolve("database").unwrap_err();
    assert_eq!(fault.code, Code::AmbiguousProduct);
    assert!(hint(&fault).ends_with("database.aws.example.com, database.gcp.example.com"));
    let pinned = shop(&[("Database", "database.gcp.example.com")]);
    assert_eq!(pinned.resolve("database").unwrap().id, "database.gcp.example.com");
}

#[test]
fn a_pin_to_a_missing_product_never_reaches_another() {
    let shop = shop(&[("cache", "cache.example.org")]);
    assert_eq!(shop.broken().len(), 1);
    assert_eq!(shop.resolve("cache").unwrap_err().code, Code::UnknownProduct);
}

#[test]
fn an_unknown_word_gets_a_hint_that_keeps_hidden_products_hidden() {
    let shop = shop(&[]);
    assert_eq!(hint(&shop.resolve("cahce").unwrap_err()), "did you mean \"cache\"?");
    assert!(hint(&shop.resolve("xcache").unwrap_err()).ends_with("its claim, Cache"));
    let fault = shop.resolve("vaul").unwrap_err();
    assert!(hint(&fault).starts_with("the catalog has cache.") && !hint(&fault).contains("vault"));
    assert!(shop.resolve("vault").unwrap().hidden);
}

#[test]
fn a_manifest_finds_its_product_or_the_likely_slip() {
    let shop = shop(&[]);
    let find =
        |patch| shop.product_of(&patched(cache(json!({})), patch)).map_err(|it| it.to_string());
    assert_eq!(find(json!({"apiVersion": "example.com/v9"})).unwrap().id, "cache.example.com");
    assert!(find(json!({"kind": "cache"})).unwrap_err().ends_with("(did you mean \"Cache\"?)"));
    assert!(find(json!({"kind": null})).unwrap_err().starts_with("kind: "));
    let wrong_group = find(json!({"apiVersion": "example.org/v1"})).unwrap_err();
    assert!(wrong_group.starts_with("apiVersion: ") && wrong_group.contains("\"example.com/v1\"?"));
}

#[test]
fn the_composite_behind_a_claim_can_be_checked_but_not_requested() {
    let shop = shop(&[]);
    let secret = json!({"writeConnectionSecretToRef": {"name": "cart", "namespace": "shop"}});
    let object = patched(cache(secret), json!({"kind": "XCache"}));
    assert!(hint(&shop.product_of(&object).unwrap_err()).ends_with("its claim, Cache"));
    assert_eq!(shop.composite_of(&object).unwrap().check(&object, None).errors, []);

    for word in ["XCache", "xcaches", "xcache.example.com"] {
        assert!(hint(&shop.resolve(word).unwrap_err()).ends_with("its claim, Cache"), "{word}");
        assert_eq!(shop.resolve_existing(word).unwrap().kind, "XCache");
    }
    assert_eq!(shop.product_of_existing(&object).unwrap().kind, "XCache");
    assert!(shop.products().all(|it| it.kind != "XCache"));
}
