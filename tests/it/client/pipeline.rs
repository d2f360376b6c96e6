//! The pipeline of `docs/terminal.md`, with its steps run as a CI system would run them.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use super::shell::{Ran, Shell, cache_file};
use crate::support::app::{App, each, text};
use crate::support::{BINARY, project};

#[tokio::test]
async fn it_plans_on_a_pull_request_and_applies_on_a_merge() {
    let page = fs::read_to_string(project("docs/terminal.md")).unwrap();
    let section = page.split_once("\n## In a pipeline").unwrap().1;
    let yaml = section.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
    let workflow: Value = serde_saphyr::from_str(yaml).unwrap();
    let (app, runner) = (App::dev(), Shell::new());
    let step = |event: &str| {
        let steps = workflow["jobs"]["claimdesk"]["steps"].as_array().unwrap();
        let step =
            steps.iter().find(|it| it["if"] == format!("github.event_name == '{event}'")).unwrap();
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            env::var("PATH").unwrap()
        );
        let mut bash = runner.program("bash");
        bash.args(["-eo", "pipefail", "-c", text(&step["run"])]).env("PATH", path);
        let values = [("CLAIMDESK_SERVER", app.url.as_str()), ("CLAIMDESK_TOKEN", "developer")];
        for name in workflow["jobs"]["claimdesk"]["env"].as_object().unwrap().keys() {
            bash.env(name, values.iter().find(|(it, _)| it == name).unwrap().1);
        }
        bash.env("GITHUB_STEP_SUMMARY", "summary.md")
            .env("GITHUB_REPOSITORY", "acme/shop")
            .env("GITHUB_SHA", "1a2b3c4");
        bash.spawn().unwrap()
    };
    let run = |event| Ran::from(step(event).wait_with_output().unwrap());

    runner.write("infra/cart.yaml", cache_file("cart", "  size: huge\n"));
    let refused = run("pull_request");
    assert!(
        refused.code == 1 && refused.stderr.contains("infra/cart.yaml:8: spec.size"),
        "{refused:?}"
    );
    runner.write("infra/cart.yaml", cache_file("cart", ""));
    runner.write("infra/offers.yaml", cache_file("offers", ""));
    assert_eq!(run("pull_request").code, 0);
    assert!(
        fs::read_to_string(runner.path("summary.md"))
            .unwrap()
            .contains("    Cost:     80.00 USD a month")
    );
    assert_eq!(app.get("admin", "/v1/requests").await.expect(200)["total"], 0);

    let applying = step("push");
    let open = app.until("/v1/requests", |it| it["items"][0]["phase"] == "in_review").await;
    assert_eq!(open["items"][0]["reason"], "acme/shop at 1a2b3c4");
    app.approve(&open["items"][0]).await;
    assert!(applying.wait_with_output().unwrap().status.success());
    assert_eq!(run("push").code, 0);
    let requests = app.get("admin", "/v1/requests").await.expect(200);
    assert_eq!(each(&requests["items"], "phase"), ["unchanged", "ready"]);
}
