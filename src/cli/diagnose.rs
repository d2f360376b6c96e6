//! `claimdesk diagnose`: judges the objects in a dump as the service would on a cluster.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use crate::app::files;
use crate::health::{Dump, Found, HealthSettings, Link, Node, Timeouts, Tree};
use crate::manifest;
use crate::model::{Diagnosis, WhoActs};
use crate::output::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 whatever it finds, and with 2 if it could not run.")]
pub struct Args {
    /// A file of diagnosis rules, which come before the built-in ones; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,

    /// How to print the result
    #[arg(long, short, value_enum, default_value_t = Output::Text)]
    output: Output,

    /// Objects and events as kubectl get prints them in YAML or JSON, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let health_settings =
        HealthSettings { rules: files::read_rules(&args.rules)?, timeouts: Timeouts::default() };
    let mut objects = Vec::new();
    for path in &args.files {
        objects.extend(read_objects(path).with_context(|| path.display().to_string())?);
    }
    let trees = Dump::new(&objects).trees(&health_settings);
    output::print(|out| match args.output {
        Output::Json => writeln!(
            out,
            "{:#}",
            json!({"resources": trees.iter().map(summary).collect::<Value>()})
        ),
        Output::Text if trees.is_empty() => writeln!(out, "The dump has nothing to judge."),
        Output::Text => {
            write!(out, "{}", trees.iter().map(describe).collect::<Vec<_>>().join("\n"))
        }
    })
}

pub(super) fn read_objects(path: &Path) -> anyhow::Result<Vec<Value>> {
    let mut bytes = Vec::new();
    match path == "-" {
        true => io::stdin().read_to_end(&mut bytes),
        false => fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    }
    .context("cannot be read")?;
    ensure!(!bytes.trim_ascii().is_empty(), "is empty; did kubectl fail?");

    let mut objects = Vec::new();
    for document in manifest::read(&bytes)? {
        match document.object {
            // What `jq .items` leaves of a List.
            Value::Array(items) => objects.extend(items),
            object => objects.push(object),
        }
    }
    if let Some(position) = objects.iter().position(|it| !it["kind"].is_string()) {
        bail!(
            "object {} has no kind; give what kubectl get prints with -o yaml or -o json",
            position + 1
        );
    }
    if let Some(list) = objects.iter().find(|it| it["items"].is_array()) {
        bail!("an object of the kind {} has items; a list's kind ends in List", list["kind"]);
    }
    Ok(objects)
}

fn summary(tree: &Tree) -> Value {
    let id = &tree.root().id;
    json!({
        "apiVersion": id.api_version,
        "kind": id.kind,
        "namespace": id.namespace,
        "name": id.name,
        "health": tree.status.health,
        "diagnosis": tree.status.diagnosis,
    })
}

fn describe(tree: &Tree) -> String {
    let id = &tree.root().id;
    let place = id.namespace.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
    let mut lines = vec![format!("{id}{place}: {}", tree.status.health)];
    lines.extend(tree.status.diagnosis.as_deref().into_iter().flat_map(explain));
    if tree.nodes.len() > 1 {
        lines.push("  objects:".to_owned());
        lines.extend(tree.nodes.iter().map(outline));
    }
    // A message must not steer the terminal.
    let tame = |line: &String| line.replace(char::is_control, " ") + "\n";
    lines.iter().map(tame).collect()
}

fn explain(diagnosis: &Diagnosis) -> Vec<String> {
    let who_acts = match diagnosis.who_acts {
        WhoActs::Requester => "the requester has to act",
        WhoActs::Platform => "the platform team has to act",
        WhoActs::Nobody => "nobody has to act",
    };
    let mut lines = vec![
        format!("  {}", diagnosis.summary),
        format!("  cause:   {}; {who_acts}", diagnosis.cause),
    ];
    lines.extend(diagnosis.field.iter().map(|it| format!("  field:   {it}")));
    if diagnosis.message != diagnosis.summary {
        lines.push(format!("  object:  {}", diagnosis.resource));
        let labels = std::iter::once("message:").chain(std::iter::repeat(""));
        lines.extend(
            labels
                .zip(diagnosis.message.lines())
                .map(|(label, line)| format!("  {label:8} {line}")),
        );
    }
    lines
}

fn outline(node: &Node) -> String {
    let state = match (&node.found, &node.status.diagnosis) {
        (Found::NotInspected, _) => "not inspected".to_owned(),
        (Found::NotInDump, _) => "not in the dump".to_owned(),
        (_, Some(it)) if it.cause != Diagnosis::UNKNOWN => {
            format!("{} ({})", node.status.health, it.cause)
        }
        _ => node.status.health.to_string(),
    };
    let link = if node.link == Link::Wrapped { "wraps " } else { "" };
    format!("    {}{link}{}: {state}", "  ".repeat(node.depth), node.id)
}
