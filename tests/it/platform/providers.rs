//! A stand-in for the providers: what each kind of child reports once it exists. The fields are
//! held against the upstream CRDs with everything else, in `accepted`. The values are made up.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::text;

pub const ACCOUNT: &str = "111122223333";
pub const SUBSCRIPTION: &str = "0a1b2c3d-0000-0000-0000-000000000000";
pub const ROOT_CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----";

pub fn ready() -> Value {
    let since = "2026-01-01T00:00:00Z";
    json!([{"type": "Ready", "status": "True", "reason": "Available", "lastTransitionTime": since}])
}

/// The child as Crossplane observes it once its provider has done what it asks.
pub fn reconciled(part: &str, mut child: Value) -> Value {
    let kind = text(&child["kind"]).to_owned();
    let service = text(&child["apiVersion"]).split('.').next().unwrap().to_owned();
    let status = match (service.as_str(), kind.as_str()) {
        (_, "Secret" | "ProviderConfig") => return json!({"resource": child}),
        ("platform", _) => json!({"vpcId": "vpc-0a", "privateSubnetIds": ["subnet-a", "subnet-b"]}),
        (_, "Usage" | "PushSecret" | "ClusterAuth" | "Object") => json!({}),
        _ => json!({"atProvider": at_provider(part, &service, &kind, &child["spec"])}),
    };
    child["status"] = status;
    child["status"]["conditions"] = ready();

    let mut observed = json!({"resource": child});
    let detail = match kind.as_str() {
        "CertificateAuthority" => Some(("certificate_signing_request", "a request")),
        "Certificate" => Some(("certificate", ROOT_CERTIFICATE)),
        _ => None,
    };
    if let Some((key, value)) = detail {
        observed["connectionDetails"][key] = BASE64_STANDARD.encode(value).into();
    }
    observed
}

fn at_provider(part: &str, service: &str, kind: &str, spec: &Value) -> Value {
    let wanted = &spec["forProvider"];
    let arn = format!("arn:aws:{service}:eu-west-1:{ACCOUNT}:{part}");
    match (service, kind) {
        (_, "Key" | "OpenIDConnectProvider" | "CertificateAuthority") => json!({"arn": arn}),
        (_, "VPC") => json!({"id": "vpc-0a", "cidrBlock": "10.9.0.0/16"}),
        (_, "EIP") => json!({"publicIp": "192.0.2.1"}),
        (_, "SecurityGroup") => json!({"vpcId": wanted["vpcId"].as_str().unwrap_or("vpc-default")}),
        (_, "LaunchTemplate") => json!({"id": format!("id-of-{part}"), "latestVersion": 1}),
        ("eks", "Cluster") => json!({
            "endpoint": "https://api.example.com",
            "version": wanted["version"],
            "identity": [{"oidc": [{"issuer": "https://oidc.example.com/id/1"}]}],
        }),
        (_, "NodeGroup") => {
            json!({"scalingConfig": {"desiredSize": wanted["scalingConfig"]["minSize"]}})
        }
        (_, "ReplicationGroup") => json!({
            "primaryEndpointAddress": "primary.example.com",
            "readerEndpointAddress": "reader.example.com",
            "automaticFailoverEnabled": wanted["automaticFailoverEnabled"],
        }),
        ("rds", "Instance") => json!({"address": "primary.example.com"}),
        ("rds", "Cluster") => {
            json!({"endpoint": "primary.example.com", "readerEndpoint": "reader.example.com"})
        }
        (_, "DatabaseInstance") => json!({"privateIpAddress": "10.1.2.3"}),
        ("compute", "Network") => json!({"id": "projects/example/global/networks/own"}),
        (_, "ResourceGroup") => {
            json!({"id": format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/own")})
        }
        (_, "FlexibleServer") => json!({"fqdn": "primary.example.com"}),
        (_, "Bucket") => {
            json!({"arn": "arn:aws:s3:::bucket", "bucketRegionalDomainName": "s3.example.com"})
        }
        (_, "Accelerator") => json!({
            "dnsName": "accelerator.example.com",
            "hostedZoneId": "Z2BJ6XQ5FK7U4H",
            "ipSets": [{"ipAddresses": ["192.0.2.1", "192.0.2.2"]}],
        }),
        (_, "Release") => json!({"version": wanted["chart"]["version"]}),
        _ => json!({"id": format!("id-of-{part}")}),
    }
}
