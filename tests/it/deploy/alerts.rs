//! The chart's alert rules: on metrics that the service has, and evaluated by Prometheus's own tool.

use std::fs;
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use super::helm::{Helm, NAME, the};
use super::{items, run};
use crate::support::app::{App, cache, text, with};
use crate::support::on_path;

fn rules() -> Option<Value> {
    let on = json!({"enabled": true, "labels": {"release": "prometheus"}});
    let objects = Helm::in_namespace("tools")?.render(&json!({"alerts": on, "serviceMonitor": on}));
    let (monitor, service) = (the(&objects, "ServiceMonitor"), the(&objects, "Service"));
    assert_eq!(monitor["spec"]["selector"]["matchLabels"], service["spec"]["selector"]);
    assert_eq!(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][0]["name"]);
    assert_eq!(monitor["metadata"]["labels"]["release"], "prometheus");
    Some(the(&objects, "PrometheusRule")["spec"].clone())
}

#[tokio::test]
async fn they_name_only_metrics_that_the_service_has() {
    let Some(rules) = rules() else { return };
    let app = App::dev();
    let failing = json!({"annotations": {"sandbox.claimdesk.io/fail": "capacity"}});
    app.approve(&app.submit(&with(cache("payments", "broken"), failing)).await).await;
    app.provision(&cache("payments", "cart")).await;

    let (rules, metric) = (rules.to_string(), Regex::new(r"claimdesk_\w+").unwrap());
    let names: Vec<_> = metric.find_iter(&rules).map(|it| it.as_str()).collect();
    assert!(!names.is_empty());
    let has = |metrics: &str, name| metrics.lines().any(|it| it.split(['{', ' ']).next() == name);
    app.until("/metrics", |it| names.iter().all(|name| has(text(it), Some(*name)))).await;
}

#[test]
fn each_fires_on_its_trouble_and_none_in_quiet_times() {
    let (Some(rules), Some(())) = (rules(), on_path(&["promtool"])) else { return };
    // A value for each minute; the rules are looked at after forty.
    let series = |name: &str, labels: &str, values: &str| {
        let series = format!(r#"{name}{{namespace="tools",service="{NAME}",{labels}}}"#);
        json!({"series": series, "values": values})
    };
    let up = series("up", "", "1+0x40");
    let queued = |le: &str, values| {
        let labels = format!(r#"phase="queued",le="{le}""#);
        series("claimdesk_request_phase_seconds_bucket", &labels, values)
    };
    let openings =
        |quick| [queued("64.0", quick), queued("256.0", "0+1x40"), queued("+Inf", "0+1x40")];
    let failed = |values| series("claimdesk_requests_ended_total", r#"phase="failed""#, values);
    let failing = |values| series("claimdesk_resource_failures_total", r#"cause="quota""#, values);
    let stale = |values| series("claimdesk_rules_stale", "", values);
    let long_ago = [stale("1 0+0x40"), failed("1+0x40"), failing("7+0x40")];

    let cases = [
        (Some("ClaimdeskDown"), Vec::new()),
        (Some("ClaimdeskRulesStale"), vec![stale("1+0x40")]),
        (Some("ClaimdeskPullRequestsSlow"), openings("0+0x40").to_vec()),
        (Some("ClaimdeskRequestsFailed"), vec![failed("_x35 1+0x5")]),
        (Some("ClaimdeskRequestsFailed"), vec![failed("1+0x35 2+0x5")]),
        (Some("ClaimdeskResourcesFailing"), vec![failing("_x35 3+0x5")]),
        (None, [long_ago, openings("0+1x40")].concat()),
    ];
    for rule in items(&rules["groups"][0]["rules"]) {
        assert!(cases.iter().any(|(alert, _)| *alert == rule["alert"].as_str()), "{rule}");
    }
    let tests = cases.map(|(alert, mut input)| {
        input.push(if input.is_empty() { series("up", "", "0+0x40") } else { up.clone() });
        let firing =
            alert.map(|it| json!({"labels": format!(r#"{{alertname="{it}"}}"#), "value": 1}));
        let query = r#"count by (alertname) (ALERTS{alertstate="firing"})"#;
        let test = json!({"expr": query, "eval_time": "40m", "exp_samples": firing.as_slice()});
        json!({"interval": "1m", "input_series": input, "promql_expr_test": [test]})
    });

    let folder = tempfile::tempdir().unwrap();
    let suite = json!({"rule_files": ["rules.json"], "tests": tests});
    fs::write(folder.path().join("rules.json"), rules.to_string()).unwrap();
    fs::write(folder.path().join("tests.json"), suite.to_string()).unwrap();
    run(Command::new("promtool").args(["test", "rules", "tests.json"]).current_dir(&folder))
        .unwrap();
}
