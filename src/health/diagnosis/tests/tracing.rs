use super::*;

#[test]
fn a_field_is_named_only_when_the_message_points_to_it_alone() {
    let spec = json!({
        "region": "eu-west-1",
        "engine": "postgres",
        "engineVersion": "9.9",
        "storage": 400,
        "tier": "standard",
        "instanceClass": "db.t3.micro",
        "network": {"subnetIds": ["subnet-a1", "subnet-a12"]},
        "crossplane": {"resourceRefs": [{"name": "db-1a2b"}]},
    });
    for (message, field) in [
        ("SubnetNotFound: 'subnet-a12' in eu-west-1", Some("spec.network.subnetIds[1]")),
        ("SubnetNotFound: subnet-a1.", Some("spec.network.subnetIds[0]")),
        ("SubnetNotFound: subnet-a123", None),
        ("SubnetNotFound", None),
        ("InsufficientInstanceCapacity: db.t3.micro in eu-west-1", Some("spec.instanceClass")),
        ("creating (db-1a2b): Cannot find version 9.9 for postgres", Some("spec.engineVersion")),
        ("InvalidParameterValue: EngineVersion is too old", Some("spec.engineVersion")),
        ("expected size to be at most 100, got 400", Some("spec.storage")),
        (r#"requires replacing it: the argument "engine" from "a" to "b""#, Some("spec.engine")),
        ("StatusCode: 400, InvalidParameterValue: not a standard thing", None),
        ("InvalidParameterValue: arn:aws:rds:eu-west-1:1:db is odd", None),
        ("InvalidParameterValue: db.t3.micro with 9.9", None),
        ("ExpiredToken: in eu-west-1", None),
    ] {
        let traced = diagnose_for(spec.clone(), message).field.map(|it| it.to_string());
        assert_eq!(traced.as_deref(), field, "{message}");
    }
}

#[test]
fn a_value_from_the_request_is_the_requesters_to_mend() {
    let message = "SubnetNotFound: subnet-a1";
    let own = diagnose_for(json!({"subnet": "subnet-a1"}), message);
    assert_eq!(own.who_acts, WhoActs::Requester);
    assert!(own.summary.ends_with("See spec.subnet."), "{}", own.summary);
    assert_eq!(diagnose_for(json!({"subnet": "subnet-b2"}), message).who_acts, WhoActs::Platform);
}
