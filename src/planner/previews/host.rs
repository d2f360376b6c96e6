//! The functions and the objects that a preview reaches, within its time.

use std::cell::RefCell;
use std::collections::HashMap;

use async_trait::async_trait;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::catalog::Catalog;
use crate::cluster::ControlPlane;
use crate::functions::Functions;
use crate::model::{Selector, split_api_version};
use crate::preview::{Host, Request, Response, State, schema_in};

/// Where objects come from, beside the catalog.
#[derive(Clone, Copy)]
pub enum Objects<'a> {
    Cluster(&'a ControlPlane),
    /// What is not among them may still exist.
    Given(&'a (dyn Fn(&Selector) -> Vec<Value> + Sync)),
}

pub struct Surroundings<'a> {
    functions: &'a Functions,
    catalog: &'a Catalog,
    objects: Objects<'a>,
    deadline: Instant,
    /// Of the installed functions, by their names.
    addresses: RefCell<HashMap<String, String>>,
}

impl<'a> Surroundings<'a> {
    /// Its time runs from now.
    pub fn new(functions: &'a Functions, catalog: &'a Catalog, objects: Objects<'a>) -> Self {
        let deadline = Instant::now() + functions.timeout;
        Self { functions, catalog, objects, deadline, addresses: RefCell::default() }
    }

    pub fn since(self, start: Instant) -> Self {
        Self { deadline: start + self.functions.timeout, ..self }
    }

    /// Calls a function with nothing to do. A fatal result is an answer too.
    pub async fn greet(&self, function: &str) -> Result<(), String> {
        let nothing = &State::default();
        let request = Request::new(nothing, nothing, &Value::Null);
        self.call(function, &request).await.map(drop)
    }

    /// The one that is configured, or else the one at which Crossplane calls it.
    async fn address_of(&self, function: &str) -> Result<String, String> {
        let known = self.addresses.borrow().get(function).cloned();
        if let Some(address) = self.functions.address_of(function).map(str::to_owned).or(known) {
            return Ok(address);
        }
        if !self.functions.has_certificate() {
            return Err(format!("has no address; give one with --function {function}=HOST:PORT"));
        }
        let labels = [("pkg.crossplane.io/package".to_owned(), function.to_owned())].into();
        let selector =
            Selector { labels, ..Selector::of_kind("pkg.crossplane.io/v1", "FunctionRevision") };
        let revisions =
            self.read(&selector).await.map_err(|why| format!("cannot be looked up: {why}"))?;
        let active = revisions.iter().find(|it| it["spec"]["desiredState"] == "Active");
        let endpoint = active
            .and_then(|it| it["status"]["endpoint"].as_str())
            .ok_or("is not installed, or not running")?;
        let address = endpoint.trim_start_matches("dns:///").to_owned();
        self.addresses.borrow_mut().insert(function.to_owned(), address.clone());
        Ok(address)
    }

    async fn in_time<T>(&self, read: impl Future<Output = Result<T, String>>) -> Result<T, String> {
        let late = |_| format!("the preview's {} s are over", self.functions.timeout.as_secs());
        timeout_at(self.deadline, read).await.map_err(late)?
    }
}

#[async_trait(?Send)]
impl Host for Surroundings<'_> {
    async fn call(&self, function: &str, request: &Request<'_>) -> Result<Response, String> {
        self.functions.call(&self.address_of(function).await?, request, self.deadline).await
    }

    async fn read(&self, selector: &Selector) -> Result<Vec<Value>, String> {
        let found = match self.objects {
            Objects::Cluster(plane) => self.in_time(plane.read(selector)).await?,
            Objects::Given(find) => find(selector),
        };
        Ok(match self.sees_cluster() {
            true => found,
            // The catalog's are what the cluster is to get.
            false => {
                let own = Vec::from_iter(
                    self.catalog.objects().filter(|it| selector.matches(it)).cloned(),
                );
                let is_new = |it: &Value| {
                    own.iter().all(|own| own["metadata"]["name"] != it["metadata"]["name"])
                };
                found.into_iter().filter(is_new).chain(own.clone()).collect()
            }
        })
    }

    async fn schema(&self, kind: &Selector) -> Result<Option<Value>, String> {
        if let (Objects::Cluster(plane), true) = (self.objects, self.sees_cluster()) {
            let document = self.in_time(plane.read_open_api(&kind.api_version)).await?;
            return Ok(document.and_then(|it| schema_in(&it, kind)));
        }
        let (group, version) = split_api_version(&kind.api_version);
        let product = self.catalog.kinds().find(|it| it.group == group && it.kind == kind.kind);
        let version = product.and_then(|it| it.versions.iter().find(|it| it.name == version));
        Ok(version.map(|it| it.open_api.clone()))
    }

    fn sees_cluster(&self) -> bool {
        matches!(self.objects, Objects::Cluster(plane) if !plane.is_simulated())
    }
}
