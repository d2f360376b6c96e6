//! `claimdesk preview`: what manifests do to their parts, with no service and no cluster.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::offline::{
    Manifest, ObjectSet, as_applied, read_catalog, read_manifests, read_observed,
};
use super::{functions, inputs, serve};
use crate::app::control_plane;
use crate::catalog::{Catalog, Product};
use crate::model::{Code, Fault, ObjectRef, Preview};
use crate::output::{self, COULD_NOT_RUN, Output, on_one_line};
use crate::planner::{Objects, Surroundings};
use crate::preview::{self, Side};

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 1 if a manifest is refused, and with 2 if a preview could not be made."
)]
pub struct Args {
    /// A folder of XRDs, Compositions and what their functions read [default: the starter products]
    #[arg(long, value_name = "DIR")]
    catalog: Option<PathBuf>,

    /// The manifests as they were before
    #[arg(long, value_name = "FILE")]
    old: Option<PathBuf>,

    /// The resources and their parts as kubectl get prints them; may be repeated
    #[arg(long, value_name = "FILE")]
    observed: Vec<PathBuf>,

    #[command(flatten)]
    functions: functions::Args,

    /// Print as JSON the whole objects that Crossplane would apply next, and no difference
    #[arg(long, conflicts_with_all = ["old", "output"])]
    desired: bool,

    /// How to print the result
    #[arg(long, short, value_enum, default_value_t = Output::Text)]
    output: Output,

    /// The manifests, or - for standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
}

#[derive(Serialize)]
struct Change {
    kind: String,
    namespace: Option<String>,
    name: String,
    errors: Vec<Fault>,
    preview: Preview,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let paths = args.old.iter().chain(&args.observed).chain([&args.file]);
    ensure!(
        paths.filter(|it| inputs::is_stdin(it)).count() < 2,
        "standard input can be read only once"
    );
    let (catalog, others) = read_catalog(args.catalog.as_deref())?;
    let (manifests, observed) =
        (read_manifests(std::slice::from_ref(&args.file))?, read_observed(&args.observed)?);
    let resources = resources_among(&manifests, &catalog, &args.file)?;
    let mut olds = Vec::new();
    if let Some(file) = &args.old {
        let manifests = read_manifests(std::slice::from_ref(file))?;
        olds.extend(resources_among(&manifests, &catalog, file)?.into_iter().map(|(_, it)| it));
    }
    let news: ObjectSet = resources.iter().map(|(_, it)| it).collect();
    if let Some(gone) = olds.iter().find(|it| news.twin_of(it).is_none()) {
        let (gone, file) = (ObjectRef::of(gone), args.file.display());
        let place = gone.namespace.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
        bail!("{file} lacks {gone}{place}. That is a delete, which only the service previews");
    }
    let given = resources.iter().map(|(_, it)| it).chain(manifests.iter().map(|it| &it.object));
    let all: ObjectSet = observed.iter().chain(given).chain(&others).collect();
    let (olds, observed): (ObjectSet, ObjectSet) =
        (olds.iter().collect(), observed.iter().collect());

    let functions = control_plane::functions(&args.functions.settings().unwrap_or_default())?;
    let (runtime, find) = (serve::runtime()?, |selector: &_| all.find(selector));
    let (mut changes, mut desired) = (Vec::new(), Vec::new());
    for (product, object) in &resources {
        let live = observed.twin_of(object);
        let old = olds.twin_of(object).or(live.as_ref().map(|it| as_applied(product, it)));
        let host = Surroundings::new(&functions, &catalog, Objects::Given(&find));
        let side = |object| Side { host: &host, catalog: &catalog, object };
        let new = side(product.effective(object, old.as_ref(), live.as_ref()));
        if args.desired {
            let parts = runtime.block_on(preview::desired_parts(new, live));
            desired.extend(parts.map_err(|why| anyhow!("{}: {why}", ObjectRef::of(object)))?);
            continue;
        }
        let mut errors = product.check(object, old.as_ref()).errors;
        let mut preview = Preview::absent("the manifest is refused");
        if errors.is_empty() {
            let old = old.map(|it| side(product.stored(&it, live.as_ref())));
            match runtime.block_on(preview::preview(old, new, live)) {
                Ok(made) => preview = Preview { read_from: Vec::new(), ..made },
                Err(refusal) => {
                    errors.push(Fault::new("spec", Code::FunctionRefused, refusal.words))
                }
            }
        }
        let ObjectRef { kind, namespace, name, .. } = ObjectRef::of(object);
        changes.push(Change { kind: kind.to_string(), namespace, name, errors, preview });
    }
    output::print(|out| match args.output {
        _ if args.desired => {
            writeln!(out, "{:#}", json!({"apiVersion": "v1", "kind": "List", "items": desired}))
        }
        Output::Json => writeln!(out, "{:#}", json!({"changes": changes})),
        Output::Text => changes.iter().try_for_each(|it| write!(out, "{}", it.describe())),
    })?;
    Ok(match changes.iter().any(|it| it.preview.failed) {
        _ if changes.iter().any(|it| !it.errors.is_empty()) => ExitCode::FAILURE,
        true => COULD_NOT_RUN.into(),
        false => ExitCode::SUCCESS,
    })
}

/// Each with its product, and as it would be applied.
fn resources_among<'a>(
    manifests: &[Manifest],
    catalog: &'a Catalog,
    file: &Path,
) -> anyhow::Result<Vec<(&'a Arc<Product>, Value)>> {
    let resource = |Manifest { object, .. }: &Manifest| {
        let product = catalog.product_of_existing(object)?;
        Ok::<_, Fault>((product, as_applied(product, object)))
    };
    let (resources, strangers): (Vec<_>, Vec<_>) =
        manifests.iter().map(resource).partition_result();
    let why = strangers.first().map(|it| format!(": {it}")).unwrap_or_default();
    ensure!(!resources.is_empty(), "{} holds no resource of the catalog{why}", file.display());
    Ok(resources)
}

impl Change {
    fn describe(&self) -> String {
        let place = self.namespace.iter().map(|it| format!("{it}/")).collect::<String>();
        let details = match &self.errors[..] {
            [] => self.preview.describe(true),
            errors => errors.iter().map(|it| on_one_line(&format!("error: {it}")) + "\n").collect(),
        };
        let heading = on_one_line(&format!("{} {place}{}", self.kind, self.name));
        details.lines().fold(heading + "\n", |text, line| format!("{text}  {line}\n"))
    }
}
