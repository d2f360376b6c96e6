use super::*;

fn ids(catalog: &Catalog) -> Vec<&str> {
    catalog.products().map(|it| it.id.as_str()).collect()
}

fn only_report(catalog: &Catalog) -> String {
    let [broken] = catalog.broken() else { panic!("not one report: {:?}", catalog.broken()) };
    format!("{}: {}", broken.origin, broken.message)
}

#[test]
fn a_broken_xrd_is_reported_and_leaves_the_others_working() {
    let spec = |patch| json!({"spec": patch});
    let first = |patch| spec(json!({"versions": [patched(version("v1", region()), patch)]}));
    let field =
        |schema| spec(json!({"versions": [version("v1", json!({"properties": {"a": schema}}))]}));
    let unreferenceable = patched(version("v1", region()), json!({"referenceable": false}));
    let claim = json!({"kind": "Cache", "plural": "claims"});
    let cases = [
        (json!({"spec": null}), "missing field `spec`"),
        (json!({"spec": [1]}), "spec"),
        (json!({"metadata": {"name": "cache"}}), "must be caches.example.com"),
        (
            json!({"metadata": {"annotations": {"claimdesk.io/hidden": true}}}),
            "claimdesk.io/hidden",
        ),
        (spec(json!({"scope": "Global"})), "spec.scope"),
        (spec(json!({"names": {"kind": "Ca che"}})), "not a valid kind"),
        (spec(json!({"names": {"shortNames": ["C"]}})), "lower-case"),
        (spec(json!({"claimNames": claim})), "claims need the scope LegacyCluster"),
        (spec(json!({"claimNames": claim, "scope": "LegacyCluster"})), "must differ"),
        (spec(json!({"connectionSecretKeys": ["host"]})), "spec.connectionSecretKeys"),
        (spec(json!({"versions": []})), "exactly one version must be referenceable"),
        (spec(json!({"versions": [version("v1", region()), unreferenceable]})), "listed twice"),
        (first(json!({"served": false})), "no version is served"),
        (first(json!({"served": null})), "served"),
        (first(json!({"served": "yes"})), "spec.versions[0].served"),
        (first(json!({"schema": null})), "has no schema"),
        (first(json!({"deprecationWarning": "old"})), "is not deprecated"),
        (
            first(
                json!({"additionalPrinterColumns": [{"name": "A", "type": "map", "jsonPath": ".a"}]}),
            ),
            "column",
        ),
        (field(json!({"type": "string", "required": true})), "properties.a.required"),
        (field(json!({"type": "string", "pattern": "(?=a)"})), "schema of version v1 is invalid"),
        (json!({"metadata": {"uid": "1"}}), "not Established"),
        (
            json!({"metadata": {"uid": "1", "deletionTimestamp": "2030-01-01T00:00:00Z"}}),
            "being deleted",
        ),
    ];
    for (patch, reason) in cases {
        let catalog = catalog([usual_xrd(patch), named_xrd("Queue", "example.com", json!({}))]);
        assert_eq!(ids(&catalog), ["queue.example.com"], "{reason}");
        let report = only_report(&catalog);
        assert!(report.starts_with("0.yaml: ") && report.contains(reason), "{reason}: {report}");
    }
}

#[test]
fn a_claim_on_a_cluster_must_be_offered() {
    let stored = |offered| {
        let conditions = json!([
            {"type": "Established", "status": "True"},
            {"type": "Offered", "status": offered, "reason": "Terminating"},
        ]);
        let live = json!({"metadata": {"uid": "1"}, "status": {"conditions": conditions}});
        catalog([patched(xrd(Shape::Claim, region()), live)])
    };
    assert_eq!(ids(&stored("True")), ["cache.example.com"]);
    assert!(only_report(&stored("False")).ends_with("it is not Offered: Terminating"));
}

#[test]
fn of_two_duplicates_the_first_origin_wins_in_any_order() {
    let definition =
        |origin: &str, shape| Definition { origin: origin.into(), object: xrd(shape, region()) };
    let pair = [definition("a.yaml", Shape::Claim), definition("b.yaml", Shape::ClusterComposite)];
    for definitions in [pair.to_vec(), pair.into_iter().rev().collect()] {
        let catalog = Catalog::build(definitions, Vec::new(), &Options::default());
        assert_eq!(catalog.resolve("cache").unwrap().shape, Shape::Claim);
        assert!(only_report(&catalog).ends_with("cache.example.com is already defined by a.yaml"));
    }
}

#[test]
fn faulty_compositions_are_reported_and_other_kinds_ignored() {
    let good = composition("aws", "Cache", json!({}));
    let untyped = patched(
        composition("gcp", "Cache", json!({})),
        json!({"spec": {"compositeTypeRef": null}}),
    );
    let foreign = patched(good.clone(), json!({"apiVersion": "example.org/v1"}));
    let catalog = catalog([usual_xrd(json!({})), good.clone(), good, untyped, foreign, json!(7)]);
    assert_eq!(
        catalog.broken().iter().map(|it| &*it.origin).collect::<Vec<_>>(),
        ["2.yaml", "3.yaml"]
    );
    assert_eq!(catalog.resolve("cache").unwrap().compositions.len(), 1);
}

fn crd(kind: &str) -> Value {
    xcrd::crds_of(&named_xrd(kind, "example.com", json!({}))).remove(0)
}

fn offering(crds: &[&str], objects: impl IntoIterator<Item = Value>) -> Catalog {
    let crds = crds.iter().map(|it| it.to_string()).collect();
    catalog_with(objects, &Options { crds, ..Options::default() })
}

#[test]
fn only_the_named_crds_are_products() {
    let named = ["queues.example.com", "topics.example.com"];
    let catalog = offering(&named, [crd("Queue"), crd("Bucket")]);
    assert_eq!(ids(&catalog), ["queue.example.com"]);
    assert_eq!(catalog.resolve("queue").unwrap().shape, Shape::Plain);
    assert_eq!(only_report(&catalog), "configuration: the CRD topics.example.com was not found");
}

#[test]
fn a_star_offers_every_crd_that_no_xrd_defines() {
    let claim = xrd(Shape::Claim, region());
    let objects: Vec<_> = xcrd::crds_of(&claim).into_iter().chain([claim, crd("Queue")]).collect();
    let catalog = offering(&["*"], objects.clone());
    assert_eq!(ids(&catalog), ["cache.example.com", "queue.example.com"]);
    assert_eq!(catalog.broken(), []);
    assert!(
        only_report(&offering(&["xcaches.example.com"], objects)).contains("belongs to an XRD")
    );
}

#[test]
fn a_crd_prefers_a_current_version_to_a_deprecated_stored_one() {
    let mut crd = crd("Queue");
    let stored = crd["spec"]["versions"][0].take();
    let newer = patched(stored.clone(), json!({"name": "v2", "storage": false}));
    for (deprecated, preferred) in [(false, "example.com/v1"), (true, "example.com/v2")] {
        crd["spec"]["versions"] =
            json!([patched(stored.clone(), json!({"deprecated": deprecated})), newer]);
        assert_eq!(
            offering(&["*"], [crd.clone()]).resolve("queue").unwrap().api_version(),
            preferred
        );
    }
}

fn annotated(annotations: Value) -> Value {
    let text = json!({"type": "string"});
    let network = json!({"type": "object", "properties": {"cidr": text, "zone": text}});
    let spec =
        json!({"description": "A cache.", "properties": {"location": text, "network": network}});
    patched(xrd(Shape::Claim, spec), json!({"metadata": {"annotations": annotations}}))
}

#[test]
fn annotations_describe_the_product() {
    let product = product([annotated(json!({
        "claimdesk.io/title": "Valkey",
        "claimdesk.io/description": "Fast.\n",
        "claimdesk.io/aliases": "Redis, kv,",
        "claimdesk.io/tags": "data , aws",
        "claimdesk.io/holds-data": "false",
        "claimdesk.io/hidden": "False",
        "claimdesk.io/region-field": "spec.network.zone",
        "claimdesk.io/address-ranges": "spec.network.cidr",
        "claimdesk.io/of-a-later-release": "x",
    }))]);
    assert_eq!([&product.title, &product.description], ["Valkey", "Fast."]);
    assert_eq!(product.aliases, ["redis", "kv"]);
    assert_eq!(product.tags, ["data", "aws"]);
    assert_eq!((product.holds_data, product.hidden), (false, false));
    assert_eq!(product.region_field, Some("spec.network.zone".into()));
    assert_eq!(product.address_ranges, ["spec.network.cidr".into()]);
}

#[test]
fn without_annotations_the_schema_speaks() {
    let product = product([annotated(json!({}))]);
    assert_eq!([&product.title, &product.description], ["Cache", "A cache."]);
    assert_eq!(product.region_field, Some("spec.location".into()));
    assert!(product.holds_data);
}

#[test]
fn a_faulty_annotation_is_reported_and_the_product_stays() {
    for (name, value, reason) in [
        ("address-ranges", "spec.network.cidr,spec.cidr", "the schema has no field spec.cidr"),
        ("region-field", "spec.network", "is not a string"),
        ("hold-data", "true", "did you mean \"holds-data\"?"),
        ("holds-data", "yes", "taken as \"true\""),
        ("protection-field", "spec.location", "is not a boolean"),
        ("unique", "spec.location+spec.network", "is not a string or integer"),
    ] {
        let catalog = catalog([annotated(json!({format!("claimdesk.io/{name}"): value}))]);
        assert!(only_report(&catalog).contains(reason), "{:?}", catalog.broken());
        assert!(catalog.resolve("cache").unwrap().holds_data);
    }
}
