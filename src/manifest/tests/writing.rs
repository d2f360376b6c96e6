use rand::seq::SliceRandom;
use serde_json::{Value, json};

use super::{Generator, document};
use crate::manifest::{invites_substitution, read_portable, unwritable, write};
use crate::model::Code;

fn shuffled(value: &Value, generator: &mut Generator) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| shuffled(item, generator)).collect(),
        Value::Object(map) => {
            let mut entries: Vec<_> =
                map.iter().map(|(k, v)| (k, shuffled(v, generator))).collect();
            entries.shuffle(&mut generator.0);
            entries.into_iter().collect()
        }
        _ => value.clone(),
    }
}

#[test]
fn a_manifest_is_written_as_a_person_would() {
    let text = r#"apiVersion: platform.example.com/v1alpha1
kind: RegionalCluster
metadata:
  name: prod
  namespace: platform
  labels:
    cost-center: "0042"
spec:
  account: "012345678901"
  addons: {}
  args:
    - --verbose
    - "*"
  cidr: 10.20.0.0/16
  clusterVersion: "1.30"
  country: "no"
  expires: "2026-01-01"
  nodePools:
    - name: general
      disk: 10Gi
      minSize: 0
      spot: false
      taints: []
  note: Checkout's cache, see https://example.com/a#b
  ratio: 0.5
  role: arn:aws:iam::123456789012:role/admin
  script: |
    set -e

      echo done
  version: 1.2.3
  window: "12:30"
"#;
    assert_eq!(write(&shuffled(&document(text).object, &mut Generator::new(1))), text);
}

#[test]
fn any_accepted_spec_reads_back_equal_and_has_one_spelling() {
    let mut generator = Generator::new(2);
    for _ in 0..5_000 {
        let object = json!({"kind": "A", "spec": generator.value(4)});
        let text = write(&object);
        let found = document(&text);
        assert_eq!(found.object, object, "{text}");
        assert_eq!(write(&shuffled(&object, &mut generator)), text);
        assert!(read_portable(text.as_bytes()).is_ok(), "{text}");
        let portability = found.portability();
        assert!(portability.faults.is_empty() && portability.rewrites.is_empty(), "{text}");
    }
}

#[test]
fn what_cannot_survive_is_refused_with_its_field() {
    let deep = (0..64).fold(json!(1), |inner, _| json!([inner]));
    let long = "k".repeat(1001);
    let object =
        json!({"a": {"<<": 1}, "b": ["ok\r\n\t", "\u{7F}"], "c": u64::MAX, "d": {"\0": 1}});
    let faults = unwritable(&object);
    assert_eq!(
        faults.iter().map(|it| format!("{} {}", it.field, it.code)).collect::<Vec<_>>(),
        [
            r#"a["<<"] unwritable_key"#,
            "b[1] unwritable_character",
            "c unwritable_number",
            r#"d["\u0000"] unwritable_character"#,
        ]
    );
    assert_eq!(unwritable(&json!({long: 1}))[0].code, Code::UnwritableKey);
    let local = json!({"metadata": {"annotations": {"config.kubernetes.io/local-config": "true"}}});
    assert_eq!(unwritable(&local)[0].code, Code::UnwritableKey);
    assert_eq!(unwritable(&deep), []);
    assert_eq!(unwritable(&json!([deep]))[0].code, Code::TooDeep);
}

#[test]
fn flux_changes_only_expressions_and_doubled_dollars() {
    assert!(invites_substitution(&json!({"a": ["${HOME}"]})));
    assert!(invites_substitution(&json!({"a": "pa$$word"})));
    assert!(invites_substitution(&json!({"${key}": 1})));
    assert!(!invites_substitution(&json!({"a": "$HOME costs 5$ {ok}"})));
}
