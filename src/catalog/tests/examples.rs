use super::*;

#[track_caller]
fn valid_example(spec: Value) -> Value {
    let product = product([xrd(Shape::NamespacedComposite, spec)]);
    let example = product.example_spec();
    let review = product.check(&cache(example.clone()), None);
    assert_eq!((review.errors, review.needs_review), (vec![], false), "{example}");
    example
}

fn requiring(field: Value) -> Value {
    json!({"required": ["it"], "properties": {"it": field}})
}

fn rule(rule: &str) -> Value {
    json!({"x-kubernetes-validations": [{"rule": rule}]})
}

#[test]
fn only_required_fields_appear_with_the_authors_values_first() {
    let spec = json!({
        "required": ["tier", "size", "zone", "region"],
        "properties": {
            "region": {"type": "string"},
            "zone": {"type": "string", "example": "b", "default": "a"},
            "size": {"type": "integer", "default": 3},
            "tier": {"type": "string", "enum": ["small", "large"]},
            "note": {"type": "string", "example": "optional"},
        },
    });
    let expected = r#"{"region":"eu-west-1","zone":"b","size":3,"tier":"small"}"#;
    assert_eq!(valid_example(spec).to_string(), expected);
}

#[test]
fn bounds_formats_and_patterns_are_met() {
    let text = |demands| patched(json!({"type": "string"}), demands);
    let formats =
        ["date", "date-time", "duration", "byte", "uri", "email", "ipv6", "cidr", "mac", "uuid"];
    let fields = [
        text(json!({"minLength": 20})),
        text(json!({"maxLength": 2})),
        text(json!({"pattern": r"^arn:aws:iam::\d{12}:role/.+$"})),
        text(json!({"pattern": "^[A-Z]+-[0-9]+x$", "minLength": 9, "maxLength": 9})),
        text(json!({"pattern": "^v[0-9]$", "example": "outdated"})),
        json!({"type": "integer", "minimum": 20, "exclusiveMinimum": true, "multipleOf": 10}),
        json!({"type": "integer", "maximum": -5, "exclusiveMaximum": true}),
        json!({"type": "number", "minimum": 0.1, "maximum": 0.2}),
        json!({"x-kubernetes-int-or-string": true}),
        json!({"type": "array", "minItems": 3, "x-kubernetes-list-type": "set", "items": text(json!({"pattern": "^z[0-9]$"}))}),
        json!({"type": "object", "minProperties": 2, "additionalProperties": {"type": "boolean"}}),
    ];
    for field in fields.into_iter().chain(formats.map(|it| text(json!({"format": it})))) {
        valid_example(requiring(field));
    }
}

#[test]
fn branches_and_rules_are_satisfied() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let fields = json!({"properties": {
        "name": text, "cidr": text, "low": number, "high": number,
        "zones": {"type": "array", "maxItems": 9, "items": number},
        "tier": {"type": "string", "enum": ["small", "large"]},
        "backup": {"type": "object", "properties": {"days": number}},
    }});
    for demands in [
        json!({"oneOf": [{"required": ["name"]}, {"required": ["cidr"]}]}),
        rule("has(self.name) != has(self.cidr)"),
        rule("has(self.backup) && has(self.backup.days) && self.backup.days > 6"),
        rule("has(self.name) && self.name.startsWith('team-')"),
        rule("has(self.name) && isCIDR(self.name)"),
        rule("has(self.tier) && self.tier != 'small'"),
        rule("has(self.zones) && self.zones.size() > 1"),
        rule("has(self.low) && has(self.high) && self.low < self.high"),
    ] {
        valid_example(patched(fields.clone(), demands));
    }
}

#[test]
fn a_schema_that_nothing_fits_gets_a_small_best_effort() {
    let list = |items| json!({"type": "array", "minItems": 1_000_000_000, "items": items});
    let endless = json!({"type": "string", "pattern": "^(a{1000})b{1000}c{1000}$", "maxLength": 5});
    for field in [
        list(list(json!({"type": "integer"}))),
        endless,
        patched(json!({"type": "boolean"}), rule("false")),
    ] {
        let example = product([xrd(Shape::Claim, requiring(field))]).example_spec();
        assert!(example.get("it").is_some() && example.to_string().len() < 100_000);
    }
}

#[test]
fn a_providers_rule_is_met_by_the_field_not_by_observing() {
    let text = json!({"type": "string"});
    let fields = json!({"properties": {
        "managementPolicies": {"type": "array", "maxItems": 5, "items": text, "default": ["*"]},
        "engine": text,
    }});
    let rule = rule("!('*' in self.managementPolicies) || has(self.engine)");
    assert_eq!(valid_example(patched(fields, rule)), json!({"engine": "example"}));
}
