//! From a condition of a managed resource to an event at each of a hundred clients.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures::future::join_all;
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::{
    Api, ApiResource, DynamicObject, GroupVersionKind, ListParams, WatchEvent, WatchParams,
};
use serde_json::json;

use crate::fleet::{Fleet, name, path_of};
use crate::measure::{milliseconds, percentile, row};
use crate::support::app::text;
use crate::support::events::Listener;

const CLIENTS: usize = 100;
const PAUSE: Duration = Duration::from_millis(10);
const MOST_CHANGES: usize = 1000;

type Arrivals = HashMap<String, Instant>;

/// Both clocks start when the write is sent, since a watch can hear of it before its reply comes.
pub async fn latency(fleet: &Fleet) {
    let changes = fleet.size.min(MOST_CHANGES);
    let mut clients = Vec::new();
    for _ in 0..CLIENTS {
        let listener = Listener::open(&fleet.app, &fleet.token, "", None).await;
        clients.push(tokio::spawn(listen(listener, changes)));
    }
    let watch = watch(fleet, changes).await;
    let mut database = fleet.database().await;
    sqlx::raw_sql("CREATE TABLE bench (id BIGINT)").execute(&mut database).await.unwrap();

    let start = tokio::time::Instant::now();
    let fail = async |n: usize| {
        tokio::time::sleep_until(start + PAUSE * n as u32).await;
        let sent = Instant::now();
        write(fleet, n, Some("create failed: operation error: InsufficientCacheClusterCapacity"))
            .await;
        (name(n), sent)
    };
    let commits = async {
        let mut times = Vec::new();
        for n in 0..changes / 5 {
            tokio::time::sleep_until(start + PAUSE * 5 * n as u32).await;
            let insert = sqlx::query("INSERT INTO bench VALUES (1)").execute(&mut database);
            times.push(milliseconds(async { insert.await.unwrap() }).await);
        }
        times
    };
    let (sent, commits) = tokio::join!(join_all((0..changes).map(fail)), commits);

    let delays = |arrivals: &Arrivals| {
        Vec::from_iter(
            sent.iter().map(|(name, sent)| (arrivals[name] - *sent).as_secs_f64() * 1000.0),
        )
    };
    let ours = join_all(clients).await.into_iter().flat_map(|it| delays(&it.unwrap())).collect();
    let bare = percentile(delays(&watch.await.unwrap()), 99) + percentile(commits, 99);
    row("Condition to event, p99", fleet.size, "ms", percentile(ours, 99), bare);

    stream::iter(0..changes).for_each_concurrent(8, |n| write(fleet, n, None)).await;
    fleet.until_all_are_ready().await;
}

async fn write(fleet: &Fleet, n: usize, error: Option<&str>) {
    let part = fleet.objects.part(n, 0, error);
    let status = json!({"conditions": part["status"]["conditions"]});
    let status = json!({"apiVersion": part["apiVersion"], "kind": part["kind"], "status": status});
    fleet.objects.cluster.apply(&path_of(&part), &status).await;
}

async fn listen(mut listener: Listener, changes: usize) -> Arrivals {
    let mut arrivals = Arrivals::new();
    while arrivals.len() < changes {
        let news = listener.next().await.unwrap().data;
        if news["health"] == "failing" {
            arrivals.entry(text(&news["resource"]["name"]).to_owned()).or_insert_with(Instant::now);
        }
    }
    arrivals
}

async fn watch(fleet: &Fleet, changes: usize) -> tokio::task::JoinHandle<Arrivals> {
    let part = fleet.objects.part(0, 0, None);
    let (group, version) = text(&part["apiVersion"]).split_once('/').unwrap();
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, text(&part["kind"])));
    let api = Api::<DynamicObject>::all_with(fleet.objects.cluster.client(), &kind);
    let now = api.list(&ListParams::default().limit(1)).await.unwrap().metadata.resource_version;
    let mut events = api.watch(&WatchParams::default(), &now.unwrap()).await.unwrap().boxed();
    tokio::spawn(async move {
        let mut arrivals = Arrivals::new();
        while arrivals.len() < changes {
            if let WatchEvent::Modified(part) = events.try_next().await.unwrap().unwrap() {
                let composite = part.metadata.labels.unwrap().remove("crossplane.io/composite");
                arrivals.insert(composite.unwrap(), Instant::now());
            }
        }
        arrivals
    })
}
