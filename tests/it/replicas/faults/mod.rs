//! The fault run: requests go through three replicas, which are killed and paused, while
//! PostgreSQL, Gitea and the API server are restarted. `TEST_SEED` picks another order of faults.

mod clients;
mod stand_in;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reqwest::Method;
use serde_json::Value;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use crate::servers::world::World;
use crate::support::app::{App, cache, text};
use crate::support::bed::Bed;
use crate::support::{eventually, needs};
use clients::Clients;
use stand_in::StandIn;

/// Longer than a lease.
const PAUSE: Duration = Duration::from_secs(12);
const ROUND: Duration = Duration::from_secs(1);
/// With no request ending for this long, the run has failed.
const STUCK: Duration = Duration::from_secs(400);

#[derive(Debug, Clone, Copy)]
enum Fault {
    Kill,
    Pause,
    Restart(&'static str),
}

const FAULTS: [Fault; 7] = [
    Fault::Kill,
    Fault::Kill,
    Fault::Pause,
    Fault::Pause,
    Fault::Restart("postgres"),
    Fault::Restart("gitea"),
    Fault::Restart("kube-apiserver"),
];

struct Run<'a> {
    bed: &'a Bed,
    world: &'a World,
    replicas: Vec<App>,
    clients: Arc<Clients>,
    stand_in: StandIn<'a>,
    random: ChaCha8Rng,
    under_way: JoinSet<Value>,
    ended: Vec<Value>,
}

#[tokio::test(flavor = "multi_thread")]
async fn every_request_ends_with_one_pull_request_and_none_is_ready_early() {
    let Some(bed) = Bed::own() else { return };
    let (waves, each) = if needs::full_run() { (50, 10) } else { (FAULTS.len(), 3) };
    let seed = std::env::var("TEST_SEED").map_or(1, |it| it.parse().unwrap());
    let world = World::on(&bed).await;
    let mut run = Run::start(&bed, &world, seed).await;
    let clients = run.clients.clone();
    let _listener = AbortOnDropHandle::new(tokio::spawn(async move { clients.listen().await }));

    // Each fault strikes a new wave of requests, and what is left of the one before.
    let (began, mut faults) = (Instant::now(), FAULTS);
    for wave in 0..waves {
        if wave % faults.len() == 0 {
            faults.shuffle(&mut run.random);
        }
        run.play_until_open(each).await;
        (0..each).for_each(|n| run.send(wave * each + n));
        let delay = run.random.random_range(500..5000);
        run.play_for(Duration::from_millis(delay)).await;
        let fault = faults[wave % faults.len()];
        println!(
            "seed {seed}, {:.0?}: {} ended, {} under way, {fault:?}",
            began.elapsed(),
            run.ended.len(),
            run.under_way.len()
        );
        run.strike(fault).await;
    }
    run.play_until_open(0).await;
    assert_eq!(run.ended.len(), waves * each);
    run.check_forge().await;
    run.check_records().await;
    println!(
        "{} requests, {} of them ready, in {:.0?}, with {} calls repeated and {} events",
        run.ended.len(),
        run.stand_in.ready_at.len(),
        began.elapsed(),
        run.clients.retries.lock(),
        run.clients.heard.lock().len()
    );
}

impl<'a> Run<'a> {
    async fn start(bed: &'a Bed, world: &'a World, seed: u64) -> Self {
        let replicas = vec![world.serve().await, world.serve().await, world.serve().await];
        let urls = replicas.iter().map(|it| it.url.clone()).collect();
        let clients = Arc::new(Clients::new(urls, ChaCha8Rng::seed_from_u64(!seed)));
        let (stand_in, random) = (StandIn::new(world), ChaCha8Rng::seed_from_u64(seed));
        let (under_way, ended) = Default::default();
        Self { bed, world, replicas, clients, stand_in, random, under_way, ended }
    }

    /// Every fourth is cancelled, since a forge then no longer refuses a second pull request.
    fn send(&mut self, number: usize) {
        let body = cache(&self.world.namespace, &format!("cache-{number}"));
        let (clients, cancels) = (self.clients.clone(), number % 4 == 3);
        let delay = Duration::from_millis(self.random.random_range(0..5000));
        self.under_way.spawn(async move {
            tokio::time::sleep(delay).await;
            let ended = clients.see_through(&body, cancels).await;
            assert_eq!(ended["phase"], if cancels { "cancelled" } else { "ready" }, "{ended:#}");
            ended
        });
    }

    async fn strike(&mut self, fault: Fault) {
        let victim = self.random.random_range(0..self.replicas.len());
        match fault {
            Fault::Kill => {
                self.replicas[victim].restart();
                self.clients.urls.lock()[victim].clone_from(&self.replicas[victim].url);
            }
            Fault::Pause => {
                self.replicas[victim].signal("STOP");
                self.play_for(PAUSE).await;
                self.replicas[victim].signal("CONT");
            }
            Fault::Restart(server) => {
                self.bed.restart(server);
                eventually("the stand-in's kind to be served", async || {
                    let all = "/apis/platform.example.com/v1alpha1/valkeycaches?limit=1";
                    let (status, reply) = self.world.cluster.call(Method::GET, all, None).await;
                    (status == 200).then_some(()).ok_or_else(|| reply.to_string())
                })
                .await;
            }
        }
    }

    async fn play_for(&mut self, time: Duration) {
        let end = Instant::now() + time;
        while Instant::now() < end {
            self.stand_in.play_a_round().await;
            tokio::time::sleep(ROUND.min(end.saturating_duration_since(Instant::now()))).await;
            while let Some(ended) = self.under_way.try_join_next() {
                let ended = ended.unwrap();
                self.check_not_early(&ended);
                self.ended.push(ended);
            }
        }
    }

    async fn play_until_open(&mut self, most: usize) {
        let (mut open, mut since) = (self.under_way.len(), Instant::now());
        while open > most {
            self.play_for(ROUND).await;
            if self.under_way.len() < open {
                (open, since) = (self.under_way.len(), Instant::now());
            } else if since.elapsed() > STUCK {
                let listed =
                    self.replicas[0].get("admin", "/v1/requests?limit=50").await.expect(200);
                let stuck =
                    listed["items"].as_array().unwrap().iter().filter(|it| it["done"] != true);
                panic!("stuck: {:#}", Value::from_iter(stuck.cloned()));
            }
        }
    }

    fn check_not_early(&self, request: &Value) {
        let made = self.stand_in.ready_at.get(text(&request["changes"][0]["name"]));
        let timeline = request["timeline"].as_array().unwrap();
        for entry in timeline.iter().filter(|it| it["phase"] == "ready") {
            let called: Timestamp = text(&entry["at"]).parse().unwrap();
            let is_in_time = made.is_some_and(|it| it.as_millisecond() <= called.as_millisecond());
            assert!(is_in_time, "made ready at {made:?}: {request:#}");
        }
    }

    async fn check_forge(&self) {
        let (pulls, repo) = (self.world.gitea.pulls().await, self.world.gitea.clone());
        let commits = repo.commits_saying("main", "Claimdesk-Request");
        for request in &self.ended {
            let id = text(&request["id"]);
            let own: Vec<_> = pulls.iter().filter(|it| text(&it["body"]).contains(id)).collect();
            let [pull] = own[..] else { panic!("{request:#} has {own:#?}") };
            assert_eq!(pull["number"], request["pullRequest"]["number"]);
            assert_eq!(pull["state"], "closed", "{request:#}");
            let merged = commits.iter().filter(|it| it.message().unwrap().contains(id)).count();
            assert_eq!(merged, usize::from(request["phase"] == "ready"), "{request:#}");
        }
        assert_eq!(pulls.len(), self.ended.len());
    }

    /// No retry has made a second request, and the listener has heard everything once.
    async fn check_records(&self) {
        for replica in &self.replicas {
            let listed = replica.get("admin", "/v1/requests?limit=1").await.expect(200);
            assert_eq!(listed["total"], self.ended.len());
        }
        let heard = eventually("the listener to hear of every end", async || {
            let heard = self.clients.heard.lock().clone();
            let ends = heard.iter().filter(|it| it.data["done"] == true);
            let ends = ends.map(|it| text(&it.data["request"])).collect::<BTreeSet<_>>().len();
            if ends == self.ended.len() { Ok(heard) } else { Err(ends.to_string()) }
        })
        .await;
        assert!(heard.iter().zip(1..).all(|(event, id)| event.id == id), "{heard:#?}");
        for request in &self.ended {
            let own = || heard.iter().filter(|it| it.data["request"] == request["id"]);
            let openings = own().filter(|it| text(&it.data["message"]).ends_with("is open"));
            let ends = own().filter(|it| it.data["done"] == true);
            assert_eq!((openings.count(), ends.count()), (1, 1), "{request:#}");
        }
    }
}
