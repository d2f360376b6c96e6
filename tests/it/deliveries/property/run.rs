//! One layout in a service of its own, and the requests that are made of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::dice::Dice;
use super::effect::{self, same, without_namespace};
use super::layout::Layout;
use super::requests::{Request, Resource, is_product};
use super::tally::Tally;
use super::{lines, products};
use crate::deliveries::programs::{Id, Origin, Programs, Rendered};
use crate::deliveries::site::{Files, after, holding, inventory, write_all};
use crate::support::app::{App, each, route, text};

const REFUSALS: [&str; 6] = [
    "affects_others",
    "ambiguous_manifest",
    "cannot_render",
    "overlay_conflict",
    "uneditable_file",
    "unknown_value",
];

pub struct Run<'a> {
    programs: &'a Programs,
    dice: Dice,
    layout: Layout,
    app: App,
    rendered: Rendered,
    /// Deleted from their delivery, but still in an undelivered overlay.
    lingering: BTreeSet<Id>,
    _catalog: TempDir,
}

impl<'a> Run<'a> {
    pub async fn start(programs: &'a Programs, seed: u64, number: usize) -> Self {
        let mut dice = Dice::new(seed, number);
        let mut layout = Layout::new(&mut dice, number);
        let catalog = TempDir::new().unwrap();
        write_all(catalog.path(), &products::catalog());
        let app = App::dev_with(&["--catalog", catalog.path().to_str().unwrap()]);
        let app = holding(app, &layout.files).await;
        layout.files = app.repo().files("main");
        let rendered = programs.render(&layout.files, &layout.undelivered);
        let rendered = rendered.unwrap_or_else(|it| panic!("{it}\nin {:#?}", layout.files));
        Self {
            programs,
            dice,
            layout,
            app,
            rendered,
            lingering: BTreeSet::new(),
            _catalog: catalog,
        }
    }

    /// Leaves the repository as it is now in a folder.
    pub fn keep(&self, folder: &Path) {
        write_all(folder, &self.layout.files);
    }

    pub async fn check_inventory(&self) -> Result<(), String> {
        let (listed, resources) = (inventory(&self.app).await, resources(&self.rendered));
        let name = |id: &Id| id.to_string().to_lowercase();
        let expected =
            resources.iter().map(|it| (name(it.id), json!(it.origin.delivery().unwrap_or("none"))));
        let found = listed.iter().map(|(id, git)| (id, git["delivery"].as_str().unwrap_or("none")));
        same("the inventory", &expected.collect(), &found.collect())?;
        for Resource { id, object, .. } in resources {
            let path = text(&listed[&name(id)]["path"]);
            let holds_kind = |it: &String| it.contains(&format!("kind: {}\n", id.kind));
            if !self.layout.files.get(path).is_some_and(holds_kind) {
                return Err(format!("{id} is not in {path}"));
            }
            let route = format!("/v1/resources/{}/{}/{}", id.kind, id.namespace, id.name);
            let shown = self.app.get("admin", &route).await.expect(200);
            same(
                &id.to_string(),
                &without_namespace(object),
                &without_namespace(&shown["manifest"]),
            )?;
        }
        Ok(())
    }

    /// Plans a random request, and merges some.
    pub async fn request(&mut self, tally: &mut Tally) -> Result<(), String> {
        let mut resources = resources(&self.rendered);
        resources.retain(|it| !self.lingering.contains(it.id));
        let request = Request::new(&mut self.dice, &self.layout, &resources);
        let merges = self.dice.percent(30);
        let plan = self.app.post("admin", "/v1/plans", &request.body).await.body;
        let outcome = match plan["valid"].as_bool() {
            Some(true) => self.check_plan(&request, &plan, merges, tally).await,
            Some(false) => self.check_refusal(&request, &plan, tally).await,
            None => Err(format!("there is no plan, but {plan}")),
        };
        let diffs = plan.get("files").map(|it| each(it, "diff").concat()).unwrap_or_default();
        outcome.map_err(|fault| format!("{fault}\n{}\n{diffs}", request.body))
    }

    async fn check_refusal(
        &self,
        request: &Request,
        plan: &Value,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let (codes, errors) = (each(&plan["errors"], "code"), &plan["errors"]);
        if codes.is_empty() || !codes.iter().all(|it| REFUSALS.contains(it)) {
            return Err(format!("it is refused with {errors}"));
        }
        let reply = self.app.post("developer", "/v1/requests", &request.body).await;
        if reply.status != 409 || reply.body["code"] != codes[0] {
            return Err(format!("the plan has {errors}, but a submit gives {}", reply.body));
        }
        tally.refused(request, codes[0], text(&errors[0]["message"]));
        Ok(())
    }

    async fn check_plan(
        &mut self,
        request: &Request,
        plan: &Value,
        merges: bool,
        tally: &mut Tally,
    ) -> Result<(), String> {
        let files = after(plan, &self.layout.files);
        let rendered = self.programs.render(&files, &self.layout.undelivered)?;
        effect::check(request, plan, &self.rendered, &rendered)?;
        effect::check_release(plan, &self.layout.files)?;
        lines::check(request, &self.layout.files, &files)?;
        tally.accepted(request, plan["changes"][0]["delivery"].is_string());
        if merges {
            self.merge(request, files, rendered).await?;
            tally.merged += 1;
        }
        Ok(())
    }

    async fn merge(
        &mut self,
        request: &Request,
        files: Files,
        rendered: Rendered,
    ) -> Result<(), String> {
        let lingers = request.action() == "delete" && rendered.keys().any(|it| it.1 == request.id);
        let record = self.app.approve(&self.app.submit(&request.body).await).await;
        let has_ended = |it: &Value| it["done"] == true || lingers && it["phase"] == "syncing";
        let record = self.app.until(&route(&record, ""), has_ended).await;
        let repo = self.app.repo();
        let tip = repo.tip("main").id().to_string();
        self.app.until("/v1/repositories", |it| it["items"][0]["commit"] == *tip).await;
        (self.layout.files, self.rendered) = (repo.files("main"), rendered);
        if lingers {
            self.lingering.insert(request.id.clone());
        } else if record["succeeded"] != true {
            return Err(format!("it ends as {}", record["timeline"]));
        }
        same("the merged commit", &json!(files), &json!(self.layout.files))?;
        self.check_inventory().await
    }
}

/// The products' objects. One that nothing delivers loses to a delivered one of the same identity.
fn resources(rendered: &Rendered) -> Vec<Resource<'_>> {
    let mut resources = BTreeMap::new();
    for ((origin, id), object) in rendered.iter().filter(|it| is_product(&it.0.1)) {
        if matches!(origin, Origin::Delivery(_)) || !resources.contains_key(id) {
            resources.insert(id, Resource { id, origin, object });
        }
    }
    resources.into_values().collect()
}
