//! The CRDs that Crossplane generates from an XRD.
//!
//! Requests are checked against these, never against the XRD's own schema, because Crossplane
//! drops parts of that and adds fields of its own. The integration tests include this file to
//! stand in for Crossplane, so it may use nothing but `serde_json`.

use serde_json::{Map, Value, json};

/// The name becomes a label value.
const LONGEST_NAME: i64 = 63;

/// The schema keywords that Kubernetes has a field for. Crossplane silently loses all others.
const KEYWORDS: &str = "id $schema $ref description type format title default maximum \
    exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern maxItems minItems \
    uniqueItems multipleOf enum maxProperties minProperties required items allOf oneOf anyOf not \
    properties additionalProperties patternProperties dependencies additionalItems definitions \
    externalDocs example nullable x-kubernetes-preserve-unknown-fields \
    x-kubernetes-embedded-resource x-kubernetes-int-or-string x-kubernetes-list-map-keys \
    x-kubernetes-list-type x-kubernetes-map-type x-kubernetes-validations";
const RULE_KEYWORDS: &str = "rule message messageExpression reason fieldPath optionalOldSelf";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Claim,
    Legacy,
    Namespaced,
    Cluster,
}

/// The composite's CRD, then the claim's if the XRD offers one.
pub fn crds_of(xrd: &Value) -> Vec<Value> {
    let spec = &xrd["spec"];
    let role = match scope_of(xrd) {
        "Namespaced" => Role::Namespaced,
        "Cluster" => Role::Cluster,
        _ => Role::Legacy,
    };
    let mut crds = vec![crd(xrd, &spec["names"], role)];
    if spec["claimNames"].is_object() {
        crds.push(crd(xrd, &spec["claimNames"], Role::Claim));
    }
    crds
}

/// The XRD's scope, defaulted as its API version does.
pub fn scope_of(xrd: &Value) -> &str {
    match xrd["spec"]["scope"].as_str() {
        Some(scope) => scope,
        None if xrd["apiVersion"] == "apiextensions.crossplane.io/v2" => "Namespaced",
        None => "LegacyCluster",
    }
}

/// Crossplane 1 knows no scope. A file that has none may be applied to either version.
fn suits_crossplane_1(xrd: &Value) -> bool {
    xrd["spec"]["scope"].is_null() && scope_of(xrd) == "LegacyCluster"
}

/// Crossplane 2 fills in the scope, so an XRD stored without one comes from Crossplane 1.
fn is_on_crossplane_1(xrd: &Value) -> bool {
    xrd["metadata"]["uid"].is_string() && suits_crossplane_1(xrd)
}

fn crd(xrd: &Value, names: &Value, role: Role) -> Value {
    let spec = &xrd["spec"];
    let (plural, group) = (names["plural"].as_str(), spec["group"].as_str());
    let mut own_names = pick(names, &["kind", "plural", "singular", "listKind", "shortNames"]);
    let category = json!(if role == Role::Claim { "claim" } else { "composite" });
    own_names["categories"] = list(&names["categories"]).cloned().chain([category]).collect();
    let is_namespaced = matches!(role, Role::Claim | Role::Namespaced);
    let versions: Value = list(&spec["versions"]).map(|it| version(xrd, it, role)).collect();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{}", plural.unwrap_or(""), group.unwrap_or(""))},
        "spec": {
            "group": group,
            "names": own_names,
            "scope": if is_namespaced { "Namespaced" } else { "Cluster" },
            "versions": versions,
        },
    })
}

fn version(xrd: &Value, given: &Value, role: Role) -> Value {
    let kept = ["name", "served", "deprecated", "deprecationWarning", "additionalPrinterColumns"];
    let mut version = pick(given, &kept);
    version["storage"] = json!(given["referenceable"] == true);
    version["subresources"] = pick(&given["subresources"], &["scale"]);
    version["subresources"]["status"] = json!({});
    // Without a schema Crossplane makes no CRD at all. This one the API server refuses.
    if let Some(schema) = given["schema"].get("openAPIV3Schema").filter(|it| it.is_object()) {
        let schema = root_schema(xrd, &as_decoded(schema, Case::Ignored), role);
        version["schema"] = json!({"openAPIV3Schema": schema});
    }
    version
}

fn root_schema(xrd: &Value, given: &Value, role: Role) -> Value {
    const RULES: &str = "x-kubernetes-validations";
    const OPEN: &str = "x-kubernetes-preserve-unknown-fields";
    let parts = &given["properties"];
    let own_limit = parts["metadata"]["properties"]["name"]["maxLength"].as_i64();
    let longest_name = own_limit.map_or(LONGEST_NAME, |limit| limit.min(LONGEST_NAME));
    let spec =
        pick(&parts["spec"], &["description", "properties", "required", "oneOf", RULES, OPEN]);
    let status = pick(&parts["status"], &["description", "properties", "required", "oneOf", RULES]);

    // Crossplane 1 drops these rules. In doubt they hold, since their author meant them to.
    let kept: &[&str] =
        if is_on_crossplane_1(xrd) { &["description"] } else { &["description", RULES] };
    let mut root = pick(given, kept);
    root["required"] = json!(["spec"]);
    let properties = json!({
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {
            "type": "object",
            "properties": {"name": {"type": "string", "maxLength": longest_name}},
        },
        "spec": with_properties(spec, spec_machinery(xrd, role)),
        "status": with_properties(status, status_machinery(role)),
    });
    with_properties(root, properties)
}

fn spec_machinery(xrd: &Value, role: Role) -> Value {
    let selector = json!({
        "type": "object",
        "required": ["matchLabels"],
        "properties": {"matchLabels": string_map()},
    });
    let default = |field: &str, unset: &str| json!(xrd["spec"][field].as_str().unwrap_or(unset));
    let mut fields = json!({
        "compositionRef": strings(&["name"], &[]),
        "compositionSelector": selector,
        "compositionRevisionRef": strings(&["name"], &[]),
        "compositionRevisionSelector": selector,
        "compositionUpdatePolicy": {"type": "string", "enum": ["Automatic", "Manual"]},
    });
    if suits_crossplane_1(xrd) {
        fields["publishConnectionDetailsTo"] = secret_store_target();
    }
    if role == Role::Claim {
        fields["compositeDeletePolicy"] = json!({
            "type": "string",
            "enum": ["Background", "Foreground"],
            "default": default("defaultCompositeDeletePolicy", "Background"),
        });
        fields["resourceRef"] = strings(&["apiVersion", "kind", "name"], &[]);
        fields["writeConnectionSecretToRef"] = strings(&["name"], &[]);
        return fields;
    }

    fields["compositionUpdatePolicy"]["default"] =
        default("defaultCompositionUpdatePolicy", "Automatic");
    let place: &[&str] = if role == Role::Namespaced { &["name"] } else { &["name", "namespace"] };
    fields["resourceRefs"] = json!({
        "type": "array",
        "items": strings(&["apiVersion", "kind"], place),
        "x-kubernetes-list-type": "atomic",
    });
    if role == Role::Legacy {
        fields["claimRef"] = strings(&["apiVersion", "kind", "namespace", "name"], &[]);
        fields["writeConnectionSecretToRef"] = strings(&["name", "namespace"], &[]);
        return fields;
    }
    json!({"crossplane": {"type": "object", "properties": fields}})
}

fn secret_store_target() -> Value {
    let mut store = strings(&[], &["name"]);
    store["default"] = json!({"name": "default"});
    let metadata = json!({"labels": string_map(), "annotations": string_map()});
    let metadata = with_properties(strings(&[], &["type"]), metadata);
    with_properties(strings(&["name"], &[]), json!({"configRef": store, "metadata": metadata}))
}

fn status_machinery(role: Role) -> Value {
    let time = json!({"type": "string", "format": "date-time"});
    let condition = with_properties(
        strings(&["lastTransitionTime", "reason", "status", "type"], &["message"]),
        json!({
            "lastTransitionTime": time,
            "observedGeneration": {"type": "integer", "format": "int64"},
        }),
    );
    let mut fields = json!({"conditions": {
        "type": "array",
        "items": condition,
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
    }});
    if matches!(role, Role::Claim | Role::Legacy) {
        fields["connectionDetails"] =
            with_properties(json!({}), json!({"lastPublishedTime": time}));
        fields["claimConditionTypes"] =
            json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"});
    }
    fields
}

/// The schema of an object whose fields are all strings.
fn strings(required: &[&str], optional: &[&str]) -> Value {
    let fields = required.iter().chain(optional).map(|name| (*name, json!({"type": "string"})));
    let schema = if required.is_empty() { json!({}) } else { json!({"required": required}) };
    with_properties(schema, fields.collect())
}

fn string_map() -> Value {
    json!({"type": "object", "additionalProperties": {"type": "string"}})
}

/// Makes `schema` an object's, with `added` replacing any properties of the same names.
fn with_properties(mut schema: Value, added: Value) -> Value {
    let properties = entries(&schema["properties"]).chain(entries(&added));
    schema["properties"] = properties.map(|(name, it)| (name.as_str(), it.clone())).collect();
    schema["type"] = json!("object");
    schema
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Ignored,
    Exact,
}

/// A schema as Go decodes it: without nulls and unknown keywords, and with `maxlength` taken for
/// `maxLength`, except below `items` and `additionalProperties`, which have a stricter decoder.
fn as_decoded(schema: &Value, case: Case) -> Value {
    if !schema.is_object() && !schema.is_null() {
        return schema.clone();
    }
    let decode = |(keyword, value): (&'static str, &Value)| {
        let decoded = match (keyword, value) {
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, it)| (name.as_str(), as_decoded(it, case))).collect()
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => {
                branches.iter().map(|it| as_decoded(it, case)).collect()
            }
            ("x-kubernetes-validations", Value::Array(rules)) => {
                let known = |rule| known_entries(rule, RULE_KEYWORDS, case);
                let cloned = |(keyword, it): (&str, &Value)| (keyword.to_owned(), it.clone());
                rules.iter().map(|rule| known(rule).map(cloned).collect::<Value>()).collect()
            }
            ("not", _) => as_decoded(value, case),
            ("items" | "additionalProperties", _) => as_decoded(value, Case::Exact),
            _ => value.clone(),
        };
        (keyword, decoded)
    };
    known_entries(schema, KEYWORDS, case).map(decode).collect()
}

fn known_entries<'a>(
    object: &'a Value,
    known: &'static str,
    case: Case,
) -> impl Iterator<Item = (&'static str, &'a Value)> {
    entries(object).filter(|(_, value)| !value.is_null()).filter_map(move |(key, value)| {
        let is_meant =
            |it: &&str| it == key || case == Case::Ignored && it.eq_ignore_ascii_case(key);
        Some((known.split(' ').find(is_meant)?, value))
    })
}

/// An object with those of `keys` that `source` has.
fn pick(source: &Value, keys: &[&str]) -> Value {
    let kept = entries(source).filter(|(key, it)| keys.contains(&key.as_str()) && !it.is_null());
    kept.map(|(key, value)| (key.as_str(), value.clone())).collect()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
