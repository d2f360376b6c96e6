//! `claimdesk validate`, as the CI of a GitOps repository runs it.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::BINARY;

const CACHE: &str = "\
apiVersion: platform.example.com/v1alpha1
kind: ValkeyCache
metadata:
  name: cart
  namespace: payments
spec:
  region: eu-west-1
";

const WIDGET_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example.com}
spec:
  group: shop.example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                version: {type: string}
                channel: {type: string, enum: ['1.30', '1.31']}
                public: {type: boolean}
                expires: {type: string, format: date}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true}
                size:
                  type: integer
                  x-kubernetes-validations: [{rule: self >= oldSelf, message: cannot shrink}]
";

/// A widget whose `spec` has its first field at line 5, column 3.
fn widget(name: &str, spec: &str) -> String {
    let head = "apiVersion: shop.example.com/v1\nkind: Widget";
    format!("{head}\nmetadata: {{name: {name}, namespace: shop}}\nspec:\n  {spec}\n")
}

/// A working folder with the widget's CRD under `catalog`.
struct Repository(TempDir);

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Repository {
    fn new() -> Self {
        let repository = Self(TempDir::new().unwrap());
        repository.add("catalog/shop/widget.yaml", WIDGET_CRD);
        repository
    }

    fn add(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn validate(&self, arguments: &str) -> Outcome {
        self.pipe(arguments, b"")
    }

    fn pipe(&self, arguments: &str, input: &[u8]) -> Outcome {
        let mut child = Command::new(BINARY)
            .arg("validate")
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap();
        Outcome { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The faults of some manifests against the widget's catalog.
    fn faults_of(&self, text: &str) -> Vec<String> {
        self.add("in.yaml", text).validate("--catalog catalog --output json in.yaml").faults()
    }
}

impl Outcome {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr))
    }

    /// Each as `errors 5:3 spec.size wrong_type`. The exit code must agree with them.
    fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for manifest in self.json()["manifests"].as_array().unwrap() {
            for severity in ["errors", "warnings"] {
                faults.extend(manifest[severity].as_array().unwrap().iter().map(|it| {
                    let (field, code) =
                        (it["field"].as_str().unwrap(), it["code"].as_str().unwrap());
                    format!("{severity} {}:{} {field} {code}", it["line"], it["column"])
                }));
            }
        }
        assert_eq!(self.code, i32::from(faults.iter().any(|it| it.starts_with("errors"))));
        faults
    }

    #[track_caller]
    fn assert_prints(&self, code: i32, stdout: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (code, stdout), "{}", self.stderr);
    }
}

#[test]
fn the_starter_products_need_no_catalog() {
    let outcome = Repository::new().add("cart.yaml", CACHE).validate("--output json cart.yaml");
    let manifest = json!({
        "file": "cart.yaml", "line": 1, "apiVersion": "platform.example.com/v1alpha1",
        "kind": "ValkeyCache", "namespace": "payments", "name": "cart",
        "valid": true, "skipped": false, "errors": [], "warnings": [],
    });
    assert_eq!(outcome.json(), json!({"valid": true, "manifests": [manifest], "broken": []}));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
}

#[test]
fn every_fault_comes_with_file_line_and_column() {
    let text =
        format!("{}---\n{}", widget("a", "size: 1"), widget("b", "version: 1.30\n  pubilc: true"));
    Repository::new().add("w.yaml", text).validate("--catalog catalog w.yaml").assert_prints(
        1,
        "w.yaml:11:3: error: Widget shop/b: spec.version: must be a string, \
         but without quotes 1.30 is a number (quote it: \"1.30\")\n\
         w.yaml:12:3: error: Widget shop/b: spec.pubilc: is not a known field (did you mean \"public\"?)\n\
         1 valid, 1 invalid, 0 skipped\n",
    );
}

#[test]
fn missing_quotes_are_named_in_yaml_and_json_and_the_number_is_never_shown() {
    let repository = Repository::new();
    let json = r#"{"apiVersion": "shop.example.com/v1", "kind": "Widget",
        "metadata": {"name": "a"}, "spec": {"version": 1.30}}"#;
    for (text, written) in [
        (widget("a", "channel: 1.30"), "1.30"),
        (widget("a", "version: no"), "no"),
        (widget("a", "version: 012345678901"), "012345678901"),
        (widget("a", "size: 1").replace("namespace: shop", "labels: {v: 1.30}"), "1.30"),
        (json.to_owned(), "1.30"),
    ] {
        let Outcome { code, stdout, .. } = repository.pipe("--catalog catalog -", text.as_bytes());
        assert_eq!(code, 1);
        assert!(stdout.contains(&format!("quote it: \"{written}\"")), "{stdout}");
        assert!(!stdout.replace("1.30", "").replace("1.31", "").contains("1.3"), "{stdout}");
    }
}

#[test]
fn a_manifest_must_pass_through_kubectl_and_through_kustomize() {
    let repository = Repository::new();
    for (spec, expected) in [
        ("public: yes", "errors 5:3 spec.public ambiguous_value"),
        ("expires: 2026-01-01", "errors 5:3 spec.expires ambiguous_value"),
        ("values: {a: yes}", "warnings 5:12 spec.values.a ambiguous_value"),
        ("size: 1\n\t", "errors 6:1  unportable_yaml"),
        ("values: {80: http}", "errors 5:12 spec.values.80 ambiguous_key"),
        (r#"version: "\x7F""#, "errors 5:3 spec.version unwritable_character"),
    ] {
        assert_eq!(repository.faults_of(&widget("a", spec)), [expected]);
    }
    let spelt_out = "public: true\n  expires: '2026-01-01'\n  version: \"\\e[0m ${x}\"";
    assert_eq!(repository.faults_of(&widget("a", spelt_out)), [""; 0]);
}

#[test]
fn a_repository_is_walked_and_what_is_not_ours_is_counted() {
    let repository = Repository::new();
    repository
        .add("claims/a/cart.YML", CACHE.replace('\n', "\r\n"))
        .add("claims/namespace.json", r#"{"apiVersion": "v1", "kind": "Namespace"}"#)
        .add("claims/values.yaml", "replicas: 2")
        .add("claims/empty.yaml", "# nothing yet")
        .add("claims/README.md", "a: [")
        .add("claims/.github/ci.yaml", "a: [")
        .add("claims/prod/kustomization.yaml", "kind: Kustomization\npatches: [{path: more.yaml}]")
        .add("claims/prod/more.yaml", CACHE.replace("region: eu-west-1", "{}"));
    repository.validate("claims claims/a").assert_prints(0, "1 valid, 0 invalid, 4 skipped\n");
    repository
        .validate("claims/prod/more.yaml")
        .assert_prints(0, "0 valid, 0 invalid, 1 skipped\n");
    assert_eq!(repository.validate("claims/values.yaml").code, 1);

    repository.add("claims/a/bad.yaml", "a: 1\na: 2\n").validate("claims").assert_prints(
        1,
        "claims/a/bad.yaml:2:1: error: duplicate key \"a\", first given on line 1\n\
         1 valid, 1 invalid, 4 skipped\n",
    );
}

#[test]
fn a_slip_in_the_type_is_an_error_and_not_a_skip() {
    let repository = Repository::new();
    for (right, wrong, hint) in [
        ("kind: ValkeyCache", "kind: ValkyCache", "ValkeyCache"),
        ("example.com/", "exmaple.com/", "platform.example.com/v1alpha1"),
        ("example.com/", "example.org/", "platform.example.com/v1alpha1"),
        ("platform.example.com/", "", "platform.example.com/v1alpha1"),
        ("/v1alpha1", "/v9", "v1alpha1"),
        ("apiVersion", "apiversion", "apiVersion"),
    ] {
        repository.add("claims/cart.yaml", CACHE.replace(right, wrong));
        let Outcome { code, stdout, .. } = repository.validate("claims");
        assert!(code == 1 && stdout.contains(hint), "{wrong}: {stdout}");
    }
    repository.add("claims/cart.yaml", CACHE.replace("platform.example.com", "cache.vendor.io"));
    repository.validate("claims").assert_prints(0, "0 valid, 0 invalid, 1 skipped\n");
}

#[test]
fn old_manifests_are_paired_by_identity() {
    let repository = Repository::new();
    let all = |sizes: &[(&str, u8)]| {
        let each = sizes.iter().map(|(name, size)| widget(name, &format!("size: {size}")));
        each.collect::<Vec<_>>().join("---\n")
    };
    repository.add("old.yaml", all(&[("b", 5), ("a", 1)]));
    repository.add("new.yaml", all(&[("a", 2), ("b", 2), ("c", 0)]));
    let outcome = repository.validate("--catalog catalog --old old.yaml new.yaml");
    assert!(
        outcome.stdout.starts_with("new.yaml:11:3: error: Widget shop/b: spec.size: cannot shrink")
    );
    assert!(outcome.stdout.ends_with("2 valid, 1 invalid, 0 skipped\n"), "{}", outcome.stdout);
    assert_eq!(repository.validate("--catalog catalog new.yaml").code, 0);
}

#[test]
fn a_list_from_kubectl_redirected_by_powershell_is_read() {
    let live = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: shop.example.com/v1\n  kind: Widget\n  \
        metadata:\n    name: a\n    uid: 0b1e\n    managedFields: [{manager: kubectl}]\n  \
        spec: {size: 1}\n  status: {ready: true}\n";
    let text = format!("\u{FEFF}{}", live.replace('\n', "\r\n"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let outcome = Repository::new().pipe("--catalog catalog --output json -", &bytes);
    assert_eq!(outcome.faults(), ["warnings 6:3 metadata server_fields"]);
}

#[test]
fn a_resource_defined_twice_in_one_sync_is_a_warning() {
    let repository = Repository::new();
    repository.add("all/eu/cart.yaml", CACHE).add("all/us/cart.yaml", CACHE);
    let together = repository.validate("--output json all");
    assert_eq!(together.faults(), ["warnings 4:3 metadata.name duplicate_manifest"]);
    assert!(together.stdout.contains("all/eu/cart.yaml:1"));
    assert_eq!(repository.validate("--output json all/eu all/us").faults(), [""; 0]);
    repository.add("all/us/kustomization.yaml", "resources: [cart.yaml]");
    assert_eq!(repository.validate("--output json all").faults(), [""; 0]);
}

#[test]
fn two_resources_may_not_share_a_unique_value() {
    let repository = Repository::new();
    let annotated = "example.com, annotations: {claimdesk.io/unique: spec.version}}";
    repository.add("catalog/shop/widget.yaml", WIDGET_CRD.replace("example.com}", annotated));
    let widgets = [("a", "version: x"), ("b", "version: z"), ("c", "version: x")];
    let widgets = widgets.map(|(name, spec)| widget(name, spec)).join("---\n");
    assert_eq!(repository.faults_of(&widgets), ["errors 17:3 spec.version not_unique"]);
}

#[test]
fn a_broken_definition_is_reported_and_its_manifests_do_not_pass() {
    let repository = Repository::new();
    let other = |text: &str| text.replace("shop.example.com", "warehouse.test");
    repository
        .add("catalog/broken.yaml", other(WIDGET_CRD).replace("type: boolean", "type: bool"))
        .add("catalog/torn.yaml", "spec: [")
        .add("catalog/template.yaml", "{{- range .items }}\nname: {{ . }}\n{{- end }}")
        .add("good.yaml", widget("a", "size: 1"))
        .add("unchecked.yaml", other(&widget("a", "size: 1")));
    let outcome = repository.validate("--catalog catalog --output json good.yaml");
    assert_eq!((outcome.code, outcome.json()["broken"].as_array().unwrap().len()), (0, 2));
    assert!(outcome.stderr.contains("catalog/broken.yaml") && outcome.stderr.contains("torn.yaml"));
    assert_eq!(repository.validate("--catalog catalog unchecked.yaml").code, 1);
}

#[test]
fn what_cannot_run_exits_with_2_and_says_why() {
    let repository = Repository::new();
    repository.add("cart.yaml", CACHE).add("none/cart.yaml", CACHE).add("torn.yaml", "a: [");
    for (arguments, reason) in [
        ("missing.yaml", "cannot read missing.yaml"),
        ("--catalog missing cart.yaml", "missing does not exist"),
        ("--catalog none cart.yaml", "holds no product"),
        ("--old torn.yaml cart.yaml", "old manifests in torn.yaml: line 1"),
        ("-", "holds no manifest"),
        ("--old - -", "only once"),
        ("--output xml cart.yaml", "xml"),
    ] {
        let Outcome { code, stdout, stderr } = repository.validate(arguments);
        assert!(code == 2 && stdout.is_empty() && stderr.contains(reason), "{arguments}: {stderr}");
    }
}
