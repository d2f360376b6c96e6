use base64::Engine;

use super::*;

fn refusals(object: &Value, old: Option<&Value>, allowed: &Allowances) -> Vec<String> {
    brief(&product([xrd(Shape::NamespacedComposite, open())]).refusals(object, old, allowed))
}

fn refused(object: &Value) -> Vec<String> {
    refusals(object, None, &Allowances::default())
}

fn marked(section: &str, key: &str, value: &str) -> Value {
    patched(cache(json!({})), json!({"metadata": {section: {key: value}}}))
}

fn allowing(fields: &str, annotations: &str) -> Allowances {
    Allowances {
        fields: vec![fields.into()],
        annotations: vec![annotations.into()],
        sandbox: false,
    }
}

#[test]
fn binding_fields_are_refused_in_every_shape_even_under_an_open_spec() {
    let target = json!({"name": "other"});
    let object = cache(
        json!({"resourceRef": target, "claimRef": target, "crossplane": {"resourceRefs": [target]}}),
    );
    for shape in SHAPES {
        let faults = product([xrd(shape, open())]).refusals(&object, None, &Allowances::default());
        let fields = ["spec.resourceRef", "spec.claimRef", "spec.crossplane.resourceRefs"];
        assert_eq!(brief(&faults), fields.map(|it| format!("{it} refused_field")));
    }
    assert_eq!(
        refusals(&object, None, &allowing("*.resourceRef*", "")),
        ["spec.claimRef refused_field"]
    );
}

#[test]
fn an_authors_own_resource_ref_binds_nothing_in_a_modern_composite() {
    let own = json!({"properties": {"resourceRef": {"type": "string"}}});
    let count = |shape| {
        let object = cache(json!({"resourceRef": "bucket"}));
        product([xrd(shape, own.clone())]).refusals(&object, None, &Allowances::default()).len()
    };
    assert_eq!((count(Shape::NamespacedComposite), count(Shape::Claim)), (0, 1));
}

#[test]
fn a_revision_cannot_be_pinned_past_an_enforced_composition() {
    let object = cache(json!({"crossplane": {"compositionRevisionRef": {"name": "lax-1"}}}));
    assert_eq!(refused(&object), NONE);
    let enforcing =
        product([usual_xrd(json!({"spec": {"enforcedCompositionRef": {"name": "strict"}}}))]);
    assert_eq!(enforcing.refusals(&object, None, &Allowances::default()).len(), 1);
}

#[test]
fn metadata_that_binds_is_refused_unless_empty() {
    let metadata =
        json!({"metadata": {"ownerReferences": [{}], "finalizers": [], "generateName": "a-"}});
    assert_eq!(
        refused(&patched(cache(json!({})), metadata)),
        ["metadata.ownerReferences refused_field", "metadata.generateName refused_field"]
    );
}

#[test]
fn keys_that_steer_a_tool_are_refused_unless_allowed() {
    for (section, key) in [
        ("annotations", "crossplane.io/external-name"),
        ("annotations", "Crossplane.IO/paused"),
        ("annotations", "argocd.argoproj.io/sync-options"),
        ("annotations", "kustomize.toolkit.fluxcd.io/substitute"),
        ("annotations", "config.kubernetes.io/local-config"),
        ("annotations", "helm.sh/hook"),
        ("labels", "crossplane.io/composite"),
        ("labels", "kustomize.toolkit.fluxcd.io/prune"),
        ("labels", "app.kubernetes.io/instance"),
    ] {
        let object = marked(section, key, "x");
        assert_eq!(refused(&object), [format!("metadata.{section}[\"{key}\"] refused_field")]);
        assert_eq!(refusals(&object, None, &allowing("", key)), NONE);
    }
}

#[test]
fn harmless_keys_pass() {
    for key in [
        "kustomize.toolkit.fluxcd.io/substitute",
        "app.kubernetes.io/name",
        "notcrossplane.io/name",
        "example.com/claimdesk.io",
        "team",
    ] {
        assert_eq!(refused(&marked("annotations", key, "disabled")), NONE);
    }
}

#[test]
fn our_own_keys_can_never_be_allowed() {
    let sandbox = Allowances { sandbox: true, ..allowing("*", "*") };
    for key in ["claimdesk.io/owner", "CLAIMDESK.io/owner", "sandbox.claimdesk.io/other"] {
        let faults = refusals(&marked("labels", key, "x"), None, &sandbox);
        assert_eq!(faults, [format!("metadata.labels[\"{key}\"] reserved_key")]);
    }
    let failing = marked("annotations", "sandbox.claimdesk.io/fail", "quota");
    assert_eq!(refusals(&failing, None, &sandbox), NONE);
    assert_eq!(refusals(&failing, None, &allowing("*", "*")).len(), 1);
}

#[test]
fn what_git_holds_may_stay_but_neither_change_nor_go() {
    let named = |name| marked("annotations", "crossplane.io/external-name", name);
    let count = |object| refusals(&object, Some(&named("prod")), &Allowances::default()).len();
    assert_eq!([named("prod"), named("other"), cache(json!({}))].map(count), [0, 1, 1]);
}

/// Put together here, so that no scanner takes this file for a leak.
fn token(prefix: &str, length: usize) -> String {
    format!("{prefix}{}", &"A1".repeat(length)[..length])
}

#[test]
fn credentials_are_found_anywhere_and_never_repeated() {
    let key = format!("-----BEGIN RSA {} KEY-----\nabc", "PRIVATE");
    let product = product([xrd(Shape::Claim, open())]);
    for (secret, kind) in [
        (base64::engine::general_purpose::STANDARD.encode(&key), "a private key"),
        (key, "a private key"),
        (token("id: AKIA", 16), "an AWS access key"),
        (token("AIza", 35), "a Google credential"),
        (token("AccountName=a;AccountKey=", 86), "an Azure key"),
        (token("ghp_", 36), "a GitHub token"),
        (token("glpat-", 20), "a GitLab token"),
        (token("ATATT3", 60), "an Atlassian token"),
        (token("xoxb-123456789012-", 24), "a Slack token"),
        (token("hvs.", 24), "a Vault token"),
        (token("sk_live_", 24), "a Stripe key"),
        ([token("Bearer eyJ", 20), token("eyJ", 20), token("", 43)].join("."), "a JSON Web Token"),
        (token("redis://:", 8) + "@cache:6379", "a URL with a password"),
    ] {
        assert_eq!(looks_like_credential(&secret), Some(kind));
        let object = cache(json!({"list": [{"note": secret}], "map": {&secret: 1}}));
        let faults = product.refusals(&object, None, &allowing("*", "*"));
        assert_eq!(brief(&faults), ["spec.list[0].note credential", "spec.map credential"]);
        assert!(faults.iter().all(|it| !it.to_string().contains(&secret)));
    }
}

#[test]
fn ordinary_text_raises_no_alarm() {
    for text in [
        "ssh://git@example.com:22/shop.git",
        "https://example.com:8443/users/a@example.com",
        "https://example.com:8443?mail=a@example.com",
        "oci://example.com:5000/app@sha256:abc",
        "postgres://app:${PASSWORD}@db/shop",
        "postgres://app:{{.password}}@db/shop",
        "-----BEGIN CERTIFICATE-----",
        "-----BEGIN PUBLIC KEY-----",
        "ASIA-PACIFIC",
        "rotate the password",
    ] {
        assert_eq!(looks_like_credential(text), None, "{text}");
    }
}

#[test]
fn a_literal_in_a_password_field_is_a_credential() {
    let literals = cache(
        json!({"adminPassword": "s3same", "env": [{"name": "DB_PASSWORD", "value": "s3same"}]}),
    );
    assert_eq!(
        refused(&literals),
        ["spec.adminPassword credential", "spec.env[0].value credential"]
    );
    assert_eq!(refusals(&literals, None, &allowing("spec.adminPassword", "")).len(), 1);
    let references = cache(json!({
        "passwordSecretRef": {"name": "db", "key": "password"},
        "passwordKey": "admin",
        "secretKeys": {"password": "db-pass"},
        "generatePassword": "true",
        "password": "${DB_PASSWORD}",
        "rootPassword": "vault:db/root",
        "oldPassword": "",
    }));
    assert_eq!(refused(&references), NONE);
}

#[test]
fn a_committed_credential_blocks_no_other_change() {
    let secret = token("ghp_", 36);
    let (old, moved) = (cache(json!({"args": [secret]})), cache(json!({"args": ["-v", secret]})));
    assert_eq!(refusals(&moved, Some(&old), &Allowances::default()), NONE);
}

#[test]
fn references_into_other_namespaces_are_found() {
    let spec = json!({
        "own": {"namespace": "shop"},
        "secrets": [{"name": "db", "namespace": "vault"}],
        "targetNamespace": "apps",
        "namespaces": ["shop", "web"],
        "metric": {"namespace": "AWS/EC2"},
        "tags": {"namespace": "billing"},
        "forProvider": {"bucketNamespace": "global"},
    });
    let object = patched(cache(spec), json!({"metadata": {"namespace": "shop"}}));
    let found = |shape| product([xrd(shape, open())]).referenced_namespaces(&object);
    let expected = [
        ("spec.secrets[0].namespace", "vault"),
        ("spec.targetNamespace", "apps"),
        ("spec.namespaces[1]", "web"),
    ];
    assert_eq!(found(Shape::Claim), expected.map(|(field, name)| (field.into(), name.to_owned())));
    assert_eq!(
        found(Shape::ClusterComposite).len(),
        5,
        "a cluster-scoped object owns no namespace"
    );
}

#[test]
fn a_huge_key_is_not_copied_into_the_path_of_each_finding() {
    let key = format!("{}Namespaces", "a".repeat(500_000));
    let object = cache(json!({key: vec!["web"; 50_000]}));
    let found = product([xrd(Shape::Claim, open())]).referenced_namespaces(&object);
    assert_eq!(found, vec![("spec".into(), "web".to_owned()); 50_000]);
    assert_eq!(refused(&object), NONE);
}
