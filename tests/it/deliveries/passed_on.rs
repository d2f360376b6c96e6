//! Charts whose templates pass a whole map of values on as a spec.

use serde_json::{Value, json};

use super::programs::Programs;
use super::site::{after, fixture, holding};
use crate::support::app::App;
use crate::support::project;

/// The spec that Helm renders for the request's resource in `h-shop`, once its plan is committed.
async fn rendered(programs: &Programs, template: &str, values: &str, body: &Value) -> Value {
    let mut files = fixture("helm");
    files.retain(|path, _| !path.contains("/templates/") && !path.contains("h-blog"));
    files.insert("charts/infra/templates/queue.yaml".into(), template.into());
    files.insert("releases/h-shop/values.yaml".into(), values.into());
    let catalog = project("tests/fixtures/repositories/catalog");
    let app = holding(App::dev_with(&["--catalog", catalog.to_str().unwrap()]), &files).await;
    let plan = app.post("admin", "/v1/plans", body).await.expect(200);
    assert_eq!(plan["changes"][0]["delivery"], "Application argocd/h-shop", "{plan:#}");
    let objects = programs.render(&after(&plan, &files), &[""; 0]).unwrap();
    objects.values().find(|it| it["metadata"]["name"] == body["name"]).unwrap()["spec"].clone()
}

fn queue(name: &str, spec: &str) -> String {
    let head = "---\napiVersion: shop.example.org/v1\nkind: Queue";
    format!("{head}\nmetadata:\n  name: {name}\nspec:\n  {spec}\n")
}

#[tokio::test]
async fn a_new_resource_goes_into_the_values_also_when_its_text_looks_like_a_variable() {
    let Some(programs) = Programs::find() else { return };
    let each = queue("{{ $name }}", "{{- toYaml $spec | nindent 2 }}");
    let template =
        ["{{- range $name, $spec := .Values.queues }}\n", &each, "{{- end }}\n"].concat();
    let spec = json!({"size": 2, "note": "${x}"});
    let body = json!({"product": "queue", "namespace": "h-shop", "name": "mail", "spec": spec});
    assert_eq!(rendered(&programs, &template, "queues:\n  jobs: {size: 1}\n", &body).await, spec);
}

#[tokio::test]
async fn a_new_field_goes_into_a_map_that_is_not_named_after_the_resource() {
    let Some(programs) = Programs::find() else { return };
    let template = queue("jobs", "size: 1\n  {{- toYaml .Values.extra | nindent 2 }}");
    let body = json!({"action": "update", "product": "queue", "namespace": "h-shop", "name": "jobs",
        "spec": {"note": "new"}});
    assert_eq!(
        rendered(&programs, &template, "extra:\n  policy: open\n", &body).await,
        json!({"size": 1, "policy": "open", "note": "new"})
    );
}
