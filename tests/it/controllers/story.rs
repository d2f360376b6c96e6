//! A namespaced composite and a claim are created, updated and deleted, with every hitch between.

use serde_json::{Value, json};

use super::objects::group;
use crate::servers::world::World;
use crate::support::app::{App, phases, route, text, with};

pub const CLOUD_ERROR: &str = "async update failed: failed to update the resource: [{0 updating: \
    api error InvalidParameterCombination: Invalid storage size for this engine: 20  []}]";

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Flux,
    ArgoCd,
}

/// What people and the provider do on the cluster.
#[derive(Clone, Copy)]
pub enum Act {
    Suspend(bool),
    Prune(bool),
    AllowEmpty,
    /// Has the tool look at Git, which it does not do by itself here.
    Fetch,
    /// Has it try the same commit again.
    Retry,
    /// The cloud has what each managed resource asks for.
    Provide,
    FailUpdates,
    /// The cloud has deleted the managed resource of this kind.
    Release(&'static str),
    DeleteClaim,
    /// A Usage of the composite comes or goes.
    Lock(bool),
}

/// The real controllers, or their recording.
pub trait Cast {
    async fn play(&mut self, scene: &str, acts: &[Act]);
}

struct Story<'a, C> {
    world: &'a World,
    app: App,
    tool: Tool,
    cast: &'a mut C,
}

const LEDGER: (&str, &str) = ("sqlstore", "ledger");
const CART: (&str, &str) = ("keystore", "cart");

pub async fn tell(world: &World, tool: Tool, cast: &mut impl Cast) {
    let own = [group(world), format!("cloud.{}", group(world))];
    let tools = ["argoproj.io", "kustomize.toolkit.fluxcd.io", "source.toolkit.fluxcd.io"];
    for group in own.iter().map(String::as_str).chain(tools).chain(["protection.crossplane.io"]) {
        world.let_service_read(group, "*").await;
    }
    world.gitea.clone().write("main", &[("claims/.gitkeep", "")]);
    cast.play("installed", &[Act::Fetch]).await;

    let mut story = Story { world, app: world.serve().await, tool, cast };
    story.create().await;
    story.fail_an_update().await;
    story.have_an_update_refused().await;
    story.delete_the_claim().await;
    story.delete_the_composite().await;
}

impl<C: Cast> Story<'_, C> {
    async fn create(&mut self) {
        self.cast.play("suspended", &[Act::Suspend(true)]).await;
        // Argo CD passes over a file that it cannot parse, unless it has these three keys.
        let broken = "apiVersion: v1\nkind: ConfigMap\nmetadata: [\n";
        self.world.gitea.clone().write("main", &[("claims/orders/broken.yaml", broken)]);
        let both = self.merge_both(json!({"spec": {"size": 10}})).await;
        self.held(&both, "gitops-suspended", "platform", "claims").await;

        self.cast.play("broken file", &[Act::Suspend(false), Act::Fetch]).await;
        self.held(&both, "gitops-build-failing", "platform", "another file is at fault").await;
        // The tool names that file, and this reader has only one namespace.
        self.reach(&both, json!({"diagnosis": {"message": "has the tool's own words"}})).await;

        self.world.gitea.clone().remove("main", "claims/orders/broken.yaml");
        self.cast.play("creating", &[Act::Fetch]).await;
        self.reach(&both, json!({"phase": "provisioning", "health": "progressing"})).await;

        self.cast.play("ready", &[Act::Provide]).await;
        for done in self.reach(&both, json!({"phase": "ready", "health": "ready"})).await {
            assert_eq!(phases(&done), ["queued", "in_review", "syncing", "provisioning", "ready"]);
        }
        let ledger = ["Instance", "Secret", "SqlNetwork", "SqlStore", "Subnet"];
        assert_eq!(kinds(&self.tree(LEDGER).await), ledger);
        assert_eq!(kinds(&self.tree(CART).await), ["KeyStore", "ReplicationGroup", "XKeyStore"]);
    }

    async fn fail_an_update(&mut self) {
        let both = self.merge_both(json!({"action": "update", "spec": {"size": 20}})).await;
        let unfetched = json!({"kind": "sync", "message": "to fetch commit", "needsPerson": false});
        self.reach(&both, json!({"phase": "syncing", "waitingFor": unfetched})).await;

        self.cast.play("updating", &[Act::Fetch]).await;
        self.reach(&both, json!({"phase": "provisioning", "health": "progressing"})).await;

        self.cast.play("update failing", &[Act::FailUpdates]).await;
        for (request, leaf) in both.chunks(1).zip(["Instance/", "ReplicationGroup/"]) {
            let diagnosis =
                json!({"cause": "invalid-parameter", "resource": leaf, "message": "storage size"});
            self.reach(
                request,
                json!({"phase": "provisioning", "health": "failing", "diagnosis": diagnosis}),
            )
            .await;
        }
        for root in [self.tree(LEDGER).await, self.tree(CART).await] {
            let conditions = root["conditions"].as_array().unwrap();
            let is_true =
                |kind| conditions.iter().any(|it| it["type"] == kind && it["status"] == "True");
            assert!(is_true("Ready") && is_true("Synced"), "{root:#}");
        }

        self.cast.play("updated", &[Act::Provide]).await;
        self.reach(&both, json!({"phase": "ready"})).await;
    }

    /// An admission policy, which the service knows nothing of, limits the composite's size.
    async fn have_an_update_refused(&mut self) {
        let refused = [self.merge(LEDGER, json!({"action": "update", "spec": {"size": 70}})).await];
        self.cast.play("update refused", &[Act::Fetch]).await;
        self.held(&refused, "gitops-refused", "requester", "at most 50").await;

        let revert = [self.merge(LEDGER, json!({"action": "update", "spec": {"size": 20}})).await];
        self.cast.play("update reverted", &[Act::Fetch]).await;
        self.reach(&revert, json!({"phase": "ready"})).await;
        self.reach(&refused, json!({"phase": "superseded"})).await;
    }

    async fn delete_the_claim(&mut self) {
        let deletion = [self.merge(CART, json!({"action": "delete", "confirm": "cart"})).await];
        self.cast.play("pruning off", &[Act::Prune(false), Act::Fetch]).await;
        self.held(&deletion, "gitops-prune-off", "platform", "prune is off").await;

        self.cast.play("pruning on", &[Act::Prune(true), Act::Fetch]).await;
        if self.tool == Tool::Flux {
            self.held(&deletion, "gitops-prune-off", "platform", "deleted by hand").await;
            self.cast.play("claim deleted by hand", &[Act::DeleteClaim]).await;
        }
        self.lingers(&deletion, "ReplicationGroup").await;

        self.cast.play("claim's last part gone", &[Act::Release("ReplicationGroup")]).await;
        self.reach(&deletion, json!({"phase": "deleted"})).await;
    }

    async fn delete_the_composite(&mut self) {
        let deletion = [self.merge(LEDGER, json!({"action": "delete", "confirm": "ledger"})).await];
        self.cast.play("locked", &[Act::Lock(true), Act::Fetch]).await;
        if self.tool == Tool::ArgoCd {
            self.held(&deletion, "gitops-prune-off", "platform", "allowEmpty").await;
            self.cast.play("empty allowed", &[Act::AllowEmpty, Act::Fetch]).await;
        }
        let in_use =
            json!({"cause": "deletion-blocked", "whoActs": "requester", "summary": "Usage"});
        self.reach(&deletion, json!({"phase": "syncing", "diagnosis": in_use})).await;

        self.cast.play("deleting", &[Act::Lock(false), Act::Retry]).await;
        self.reach(&deletion, json!({"phase": "deleting"})).await;
        self.cast.play("one part gone", &[Act::Release("Instance")]).await;
        self.lingers(&deletion, "Subnet").await;

        self.cast.play("composite's last part gone", &[Act::Release("Subnet")]).await;
        let done = self.reach(&deletion, json!({"phase": "deleted"})).await;
        assert_eq!(phases(&done[0]), ["queued", "in_review", "syncing", "deleting", "deleted"]);
    }

    async fn merge(&self, (kind, name): (&str, &str), body: Value) -> Value {
        let product = format!("{kind}.{}", group(self.world));
        let body = with(
            body,
            json!({"product": product, "namespace": self.world.namespace, "name": name}),
        );
        let request = self.app.approve(&self.app.submit(&body).await).await;
        self.app.until(&route(&request, ""), |it| phases(it).contains(&"syncing")).await
    }

    async fn merge_both(&self, body: Value) -> [Value; 2] {
        [self.merge(LEDGER, body.clone()).await, self.merge(CART, body).await]
    }

    async fn reach(&self, requests: &[Value], expected: Value) -> Vec<Value> {
        eprintln!("expecting {expected}");
        let mut reached = Vec::new();
        for request in requests {
            reached.push(self.app.until(&route(request, ""), |it| fits(it, &expected)).await);
        }
        reached
    }

    async fn held(&self, requests: &[Value], rule: &str, who_acts: &str, words: &str) {
        let diagnosis = json!({"rule": rule, "whoActs": who_acts, "summary": words});
        let waiting_for = json!({"kind": "sync", "needsPerson": true});
        self.reach(
            requests,
            json!({"phase": "syncing", "diagnosis": diagnosis, "waitingFor": waiting_for}),
        )
        .await;
        for change in requests.iter().map(|it| &it["changes"][0]) {
            let [product, namespace, name] =
                ["product", "namespace", "name"].map(|it| text(&change[it]));
            let failing = json!({"health": "failing", "diagnosis": diagnosis});
            let resource = format!("/v1/resources/{product}/{namespace}/{name}");
            self.app.until(&resource, |it| fits(it, &failing)).await;
        }
    }

    async fn lingers(&self, deletion: &[Value], part: &str) {
        self.reach(deletion, json!({"phase": "deleting", "waitingFor": {"message": part}})).await;
    }

    async fn tree(&self, (kind, name): (&str, &str)) -> Value {
        let path = format!(
            "/v1/resources/{kind}.{}/{}/{name}/tree",
            group(self.world),
            self.world.namespace
        );
        self.app.get("admin", &path).await.expect(200)["root"].take()
    }
}

/// Whether `actual` has each field of `expected`. Of a sentence or a name, a part is enough.
fn fits(actual: &Value, expected: &Value) -> bool {
    expected.as_object().unwrap().iter().all(|(key, expected)| match key.as_str() {
        _ if expected.is_object() => fits(&actual[key], expected),
        "summary" | "message" | "resource" => {
            actual[key].as_str().is_some_and(|it| it.contains(text(expected)))
        }
        _ => actual[key] == *expected,
    })
}

fn kinds(node: &Value) -> Vec<&str> {
    let below = node["children"].as_array().unwrap().iter().flat_map(kinds);
    let mut kinds: Vec<_> = below.chain([text(&node["kind"])]).collect();
    kinds.sort_unstable();
    kinds
}
