//! Plays cases side by side, with one service.

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use futures::future::join_all;
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::Value;

use super::case::{Case, Script};
use super::cast::Cast;
use super::cloud::Cloud;
use super::platform::{self, MANAGED};
use super::real::{self, Provider, Real};
use super::recorder::{Changes, Recorder};
use super::replay::Replay;
use crate::controllers::objects::{self, group, path};
use crate::servers::world::World;
use crate::support::app::{App, each, text, usual_access};
use crate::support::bed::Bed;
use crate::support::events::Listener;

/// `status` is the service's `[status]` table.
pub async fn with_real(providers: &[Provider], status: &str, scripts: Vec<Script>) {
    // Its own, since the names in PostgreSQL are the same in every run.
    let bed = Bed::own().expect("the servers that scripts/test installs");
    let world = World::on(&bed).await;
    let postgres = bed.get("BED_DATABASE_URL").parse().unwrap();
    let cloud = Cloud { postgres, cluster: world.cluster.clone() };
    let programs = real::start(&bed, &world, &cloud, providers).await;
    world.let_service_read("pkg.crossplane.io", "functionrevisions").await;
    let functions =
        format!("[control_planes.test.functions]\ncertificates = {:?}", programs.folder());
    let app = serve(&world, &format!("{status}\n{functions}")).await;

    let changes = std::env::var_os("CONTROLLER_RECORD").map(|_| Changes::watch(&world));
    let casts = scripts.iter().map(|script| {
        let changes = changes.as_ref().filter(|_| script.is_recorded);
        let recorder = changes.map(|all| Recorder::new(&script.name, all, &cloud));
        Real::new(&script.name, (&world, &app), &cloud, recorder)
    });
    assert_none(&play(&world, &app, &scripts, casts.collect()).await);
}

pub async fn with_recorded(status: &str, scripts: Vec<Script>) {
    let Some(world) = World::new().await else { return };
    for crd in platform::stand_ins() {
        // Not in place of the real one, which another test may have installed.
        let path = path(&crd);
        let (collection, _) = path.rsplit_once('/').unwrap();
        world.cluster.call(Method::POST, collection, Some(&crd)).await;
        world.cluster.until_established(text(&crd["metadata"]["name"])).await;
    }
    objects::offer(&world, platform::definitions(&world)).await;
    let app = serve(&world, status).await;

    let casts = scripts.iter().map(|script| Replay::new(&script.name, &world));
    let faults = play(&world, &app, &scripts, casts.collect()).await;
    objects::withdraw(&world, platform::definitions(&world)).await;
    assert_none(&faults);
}

async fn serve(world: &World, status: &str) -> App {
    world.cluster.ensure_namespace(&platform::neighbour(world)).await;
    world.let_service_read(&group(world), "*").await;
    world.let_service_read_each("", &["namespaces", "events"]).await;
    for (version, _) in MANAGED {
        world.let_service_read(version.split_once('/').unwrap().0, "*").await;
    }
    let config = format!(
        "limits.calls_per_minute = 0
         {}
         [repositories.repo]
         forge = 'builtin'
         [control_planes.test]
         kubeconfig = {:?}
         [status]
         {status}",
        usual_access(&[&format!("{}*", world.namespace)]),
        world.secret("kubeconfig"),
    );
    let app = App::serve(&config).ready().await;
    let product = format!("setting.{}", group(world));
    app.until("/v1/catalog?limit=500", |it| each(&it["items"], "id").contains(&&*product)).await;
    app
}

/// Gives what was wrong.
async fn play(world: &World, app: &App, scripts: &[Script], casts: Vec<impl Cast>) -> Vec<String> {
    let events = Arc::<Mutex<Vec<Value>>>::default();
    let (mut listener, heard) = (Listener::open(app, "admin", "", None).await, events.clone());
    tokio::spawn(async move {
        while let Ok(Some(event)) = listener.read().await {
            heard.lock().push(event.data);
        }
    });

    let (faults, start) = (RefCell::default(), Instant::now());
    let cases = scripts.iter().zip(&casts).map(async |(script, cast)| {
        let case = Case { name: &script.name, world, app, cast, events: &events, faults: &faults };
        let ending = AssertUnwindSafe((script.story)(&case)).catch_unwind().await;
        case.check(ending.is_ok(), || "it panicked".to_owned());
        eprintln!("{} ended after {:.0?}", script.name, start.elapsed());
        cast.finish().await;
    });
    join_all(cases).await;
    faults.into_inner()
}

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
