//! One case: its requests, its scenes, and what has to hold of them.
//!
//! A case notes what is wrong and goes on, so that one run shows everything.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use futures::future::LocalBoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::cast::{Act, Cast};
use crate::controllers::objects::group;
use crate::servers::world::World;
use crate::support::app::{App, phases, route, text, with};

/// Longer than a provider's pause after some dozen failed tries.
const PATIENCE: Duration = Duration::from_secs(200);
const POLL: Duration = Duration::from_millis(250);

type Story = Box<dyn for<'a> Fn(&'a Case<'a>) -> LocalBoxFuture<'a, ()>>;

pub struct Script {
    /// It begins the name of all that the case makes, and no other case's name.
    pub name: String,
    pub is_recorded: bool,
    pub story: Story,
}

pub fn script(
    name: &str,
    story: impl for<'a> Fn(&'a Case<'a>) -> LocalBoxFuture<'a, ()> + 'static,
) -> Script {
    Script { name: name.to_owned(), is_recorded: true, story: Box::new(story) }
}

pub struct Case<'a> {
    pub name: &'a str,
    pub world: &'a World,
    pub app: &'a App,
    pub cast: &'a dyn Cast,
    /// All that `/v1/events` has said.
    pub events: &'a Mutex<Vec<Value>>,
    pub faults: &'a RefCell<Vec<String>>,
}

impl Case<'_> {
    pub fn check(&self, holds: bool, fault: impl FnOnce() -> String) {
        if !holds {
            let fault = format!("{}: {}", self.name, fault());
            eprintln!("{} {fault}", jiff::Timestamp::now());
            self.faults.borrow_mut().push(fault);
        }
    }

    /// A change of the resource that is named after the case, unless `fields` names another.
    pub fn change(&self, kind: &str, fields: Value) -> Value {
        let product = format!("{kind}.{}", group(self.world));
        let place =
            json!({"product": product, "namespace": self.world.namespace, "name": self.name});
        let mut change = with(place, fields);
        if change["action"] == "delete" {
            change["confirm"] = change["name"].clone();
        }
        change
    }

    pub async fn merge(&self, body: &Value) -> Value {
        let request = self.app.approve(&self.app.submit(body).await).await;
        self.until("the merge", &route(&request, ""), |it| phases(it).contains(&"syncing")).await
    }

    pub async fn create(&self, kind: &str, spec: Value) -> Value {
        self.merge(&self.change(kind, json!({"spec": spec}))).await
    }

    pub async fn update(&self, kind: &str, spec: Value) -> Value {
        self.merge(&self.change(kind, json!({"action": "update", "spec": spec}))).await
    }

    pub async fn delete(&self, kind: &str) -> Value {
        self.merge(&self.change(kind, json!({"action": "delete"}))).await
    }

    /// Plays a scene, and watches the service meanwhile.
    pub async fn scene<T>(&self, name: &str, acts: &[Act], watch: impl Future<Output = T>) -> T {
        tokio::join!(self.cast.play(name, acts), watch).1
    }

    /// Reads a route until its body passes the test. Gives the last body in any case.
    pub async fn until(&self, what: &str, path: &str, test: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let body = self.app.get("admin", path).await.body;
            if test(&body) || Instant::now() > deadline {
                self.check(test(&body), || format!("gave up waiting for {what}: {}", gist(&body)));
                return body;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// The record as a client that waits gets it: once it has ended, or needs a person.
    async fn waited_for(&self, request: &Value) -> Value {
        let is_over = |it: &Value| it["done"] == true || it["waitingFor"]["needsPerson"] == true;
        self.until("an end or an alarm", &route(request, "?wait=ready&timeout=50"), is_over).await
    }

    /// The request ends in `phase` with nobody called, and the cloud then holds just this.
    pub async fn succeeds(&self, request: &Value, phase: &str, cloud: &[String]) -> Value {
        let record = self.waited_for(request).await;
        self.check(record["done"] == true, || format!("a false alarm: {}", gist(&record)));
        self.recovers(request, phase, cloud).await
    }

    /// The same for a request that may have needed a person.
    pub async fn recovers(&self, request: &Value, phase: &str, cloud: &[String]) -> Value {
        let record = self.until(phase, &route(request, ""), |it| it["done"] == true).await;
        self.check(record["phase"] == phase, || format!("not {phase}: {}", gist(&record)));
        self.cloud_holds(cloud).await;
        record
    }

    pub async fn cloud_holds(&self, expected: &[String]) {
        let cloud = self.cast.cloud().await;
        self.check(cloud == expected, || format!("the cloud holds {cloud:?}, not {expected:?}"));
    }

    /// The first time that the request needs a person, it is for this reason.
    pub async fn fails(&self, request: &Value, expected: &Reason) {
        let record = self.waited_for(request).await;
        let diagnosis = &record["diagnosis"];
        let has = |key, words| diagnosis[key].as_str().is_some_and(|it: &str| it.contains(words));
        let is_right = record["done"] == false
            && diagnosis["cause"] == expected.cause
            && diagnosis["whoActs"] == expected.who_acts
            && has("resource", expected.part)
            && has("message", expected.words);
        self.check(is_right, || format!("expected {expected:?}, got {}", gist(&record)));
    }

    /// No event up to the end of `last` has called anything of this case failing.
    pub async fn raised_no_alarm(&self, last: &Value) {
        let is_end = |it: &Value| it["request"] == last["id"] && it["done"] == true;
        let deadline = Instant::now() + PATIENCE;
        while !self.events.lock().iter().any(is_end) {
            assert!(Instant::now() < deadline, "{}: the end was not announced", self.name);
            tokio::time::sleep(POLL).await;
        }
        for event in self.events.lock().iter() {
            let resource = event.get("resource").unwrap_or(&event["resources"][0]);
            let is_alarm = event["health"] == "failing" || event["cause"].is_string();
            let is_own = resource["name"] == self.name;
            self.check(!(is_own && is_alarm), || format!("a false alarm: {event}"));
        }
    }

    pub fn resource_route(&self, change: &Value, rest: &str) -> String {
        let [product, namespace, name] =
            ["product", "namespace", "name"].map(|it| text(&change[it]));
        format!("/v1/resources/{product}/{namespace}/{name}{rest}")
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Reason {
    pub cause: &'static str,
    pub who_acts: &'static str,
    /// The kind of the part that is blamed, or nothing if all have the same fault.
    pub part: &'static str,
    /// Some of the provider's own words.
    pub words: &'static str,
}

/// What a request or a resource says of its state.
pub fn gist(body: &Value) -> Value {
    let keys = ["phase", "health", "diagnosis", "waitingFor", "detail"];
    keys.into_iter().filter_map(|key| Some((key, body.get(key)?.clone()))).collect()
}
