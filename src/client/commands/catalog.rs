//! `catalog`, `explain` and `init`.

use itertools::Itertools;
use serde_json::json;

use super::context::Context;
use super::resources::split_name;
use crate::client::api::Call;
use crate::client::arguments::{Explain, Init, OnPlane};
use crate::client::failure::{Failure, Result};
use crate::client::views::{catalog, starter};
use crate::client::wire::{Page, Product, Reply};
use crate::model::{Code, Fault};

async fn products(context: &Context<'_>, plane: &OnPlane) -> Result<Reply<Page<Product>>> {
    context.api.list(&Call::get(&["catalog"]).query(plane), usize::MAX).await
}

async fn product(context: &Context<'_>, name: &str, plane: &OnPlane) -> Result<Reply<Product>> {
    context.api.read(&Call::get(&["catalog", name]).query(plane)).await
}

pub async fn list(context: &Context<'_>, plane: OnPlane) -> Result<()> {
    let (terminal, products) = (context.terminal, products(context, &plane).await?);
    terminal.result(&products.json, || catalog::list(terminal.width, &products.items))
}

pub async fn explain(context: &Context<'_>, Explain { subject, plane }: Explain) -> Result<()> {
    // An id has dots of its own.
    let (all, dotted) = (products(context, &plane).await?, subject.to_lowercase() + ".");
    let ids = all.items.iter().map(|it| &it.id).filter(|id| dotted.starts_with(&format!("{id}.")));
    let steps = subject.split('.').collect_vec();
    let (name, path) = steps.split_at(ids.map(|id| id.split('.').count()).max().unwrap_or(1));
    let path = path.strip_prefix(&["spec"]).unwrap_or(path);

    let product = product(context, &name.join("."), &plane).await?;
    let (mut schema, mut json) = (&product.schema, &product.json);
    for (at, step) in path.iter().enumerate() {
        let fields = catalog::fields(schema);
        let Some(place) = fields.iter().position(|(name, ..)| name == step) else {
            let message = format!("{} has no field {}", product.kind, path[..=at].join("."));
            let fault = Fault::new("", Code::UnknownField, message);
            let fault = fault.suggesting(step, fields.iter().map(|(name, ..)| name.as_str()));
            return Err(Failure::refused("unknown_field", fault.to_string()));
        };
        schema = fields[place].1;
        json = schema;
    }
    let terminal = context.terminal;
    terminal.result(json, || catalog::explain(terminal.width, &product, path, schema))
}

pub async fn init(context: &Context<'_>, args: Init) -> Result<()> {
    let product = product(context, &args.product, &args.plane).await?;
    let (namespace, name) = match &args.name {
        Some(name) => {
            split_name(name, args.namespace.as_deref()).map(|(space, it)| (space, Some(it)))?
        }
        None => (args.namespace.as_deref(), None),
    };
    let manifest = starter::manifest(&product, namespace, name);
    context.terminal.result(&json!({"manifest": manifest}), || manifest.clone())
}
