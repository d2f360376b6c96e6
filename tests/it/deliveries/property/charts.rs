//! An application that is a Helm chart, with a release for each environment.

use serde_json::{Value, json};

use super::dice::Dice;
use super::layout::{Environment, Layout, application};
use super::products::{self, FIELDS};
use super::yaml;
use crate::support::app::with;

/// A queue for each key of a map, whose value is the whole spec.
const WHOLE_SPEC: &str = "\
{{- range $name, $spec := .Values.queues }}
---
apiVersion: shop.example.org/v1
kind: Queue
metadata:
  name: {{ $name }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
";

/// A queue for each item of a list, with only some fields, of which some have another name.
const SOME_FIELDS: &str = "\
{{- range .Values.queues }}
---
apiVersion: shop.example.org/v1
kind: Queue
metadata:
  name: {{ .name }}
  namespace: {{ $.Release.Namespace }}
  labels:
    release: {{ $.Release.Name }}
spec:
  region: {{ $.Values.region }}
  size: {{ .capacity }}
  {{- with .note }}
  note: {{ . | quote }}
  {{- end }}
  {{- with .zones }}
  zones: {{ toJson . }}
  {{- end }}
  {{- with .tags }}
  tags:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
";
const PASSED_ON: &[&str] = &["size", "note", "zones", "tags"];

/// One topic for each release, whose defaults are in the chart.
const SINGLE: &str = "\
{{- if .Values.topic.enabled }}
apiVersion: shop.example.org/v1
kind: Topic
metadata:
  name: {{ .Release.Name }}-events
spec:
  region: eu-west-1
  size: {{ .Values.topic.size }}
  note: {{ .Values.topic.note | quote }}
  {{- with omit .Values.topic \"enabled\" \"size\" \"note\" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
";

pub fn add(layout: &mut Layout, dice: &mut Dice, app: &str) {
    let (chart, as_list) = (format!("apps/{app}/chart"), dice.percent(50));
    let about = json!({"apiVersion": "v2", "name": app, "version": "0.1.0"});
    layout.write(dice, &format!("{chart}/Chart.yaml"), &[about]);
    let topic = json!({"enabled": true, "size": 1, "note": "standard"});
    layout.write(
        dice,
        &format!("{chart}/values.yaml"),
        &[json!({"region": "eu-west-1", "topic": topic})],
    );
    for (file, template) in
        [("queues", if as_list { SOME_FIELDS } else { WHOLE_SPEC }), ("topic", SINGLE)]
    {
        layout.files.insert(format!("{chart}/templates/{file}.yaml"), template.into());
    }

    for stage in ["staging", "prod"] {
        let namespace = format!("{app}-{stage}");
        let (mut inline, mut file) = (values(dice, as_list), None);
        if dice.percent(60) {
            let path = format!("releases/{stage}.yaml");
            layout.write(dice, &format!("apps/{app}/{path}"), &[inline]);
            inline = dice.percent(40).then(|| json!({"topic": {"size": dice.serial()}})).into();
            file = Some(path);
        }
        let (delivery, shape) = if dice.percent(50) {
            let files = file.map(|it| [format!("{chart}/values.yaml"), format!("apps/{app}/{it}")]);
            let strategy = dice.percent(50).then_some("Revision");
            let source = json!({"chart": format!("./{chart}"), "valuesFiles": files, "reconcileStrategy": strategy});
            (helm_release(dice, &namespace, source, inline), "chart, Flux")
        } else {
            let mut helm = json!({"valueFiles": file.map(|it| [format!("../{it}")])});
            match inline.is_null() || dice.percent(50) {
                true => helm["valuesObject"] = inline,
                false => helm["values"] = yaml::document(dice, &inline).into(),
            }
            if dice.percent(20) {
                helm["parameters"] = json!([{"name": "topic.note", "value": products::word(dice)}]);
            }
            (application(&namespace, &chart, json!({"helm": helm})), "chart, Argo CD")
        };
        layout.deliver(dice, delivery);
        let fields = if as_list { PASSED_ON } else { FIELDS };
        let environment = Environment::new(&namespace, shape);
        layout.environments.push(Environment { kinds: &["Queue"], fields, ..environment });
    }
}

fn values(dice: &mut Dice, as_list: bool) -> Value {
    let names = dice.some(&["jobs", "jobs-slow", "letters"], 1, 3).into_iter();
    let queues: Value = if as_list {
        let item = |name| {
            let spec = products::spec(dice, PASSED_ON);
            let head = json!({"name": name, "capacity": spec["size"]});
            with(head, with(spec, json!({"region": null, "size": null})))
        };
        names.map(item).collect()
    } else {
        names.map(|name| (name, products::spec(dice, FIELDS))).collect()
    };
    let topic = dice.percent(50).then(|| products::part(dice, FIELDS));
    with(json!({"queues": queues}), json!({"topic": topic}))
}

fn helm_release(dice: &mut Dice, namespace: &str, source: Value, values: Value) -> Value {
    let release = json!({
        "apiVersion": "helm.toolkit.fluxcd.io/v2",
        "kind": "HelmRelease",
        "metadata": {"name": "queues", "namespace": namespace},
        "spec": {"interval": "10m"},
    });
    let repository =
        json!({"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"});
    let chart = json!({"spec": with(source, json!({"sourceRef": repository}))});
    let release = with(release, json!({"spec": {"chart": chart, "values": values}}));
    if dice.percent(50) {
        return release;
    }
    let metadata = json!({"name": namespace, "namespace": "flux-system"});
    let name = dice.percent(50).then_some("main");
    with(
        release,
        json!({"metadata": metadata, "spec": {"targetNamespace": namespace, "releaseName": name}}),
    )
}
