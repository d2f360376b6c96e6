//! Marks are planted in all that is another team's. None may reach a caller, by any route or tool.

mod caller;
mod marks;

use serde_json::{Value, json};

use crate::deliveries::small;
use crate::support::app::{
    App, SIMULATED, cache, deletion, route, text, token, usual_access, with,
};
use crate::support::events::Listener;
use crate::support::needs;
use crate::support::overlays::borrowed;
use caller::{Caller, TOKEN, form};
use marks::{CACHES, Marks, OWN};

/// What the sandbox calls the file or the object that stops a sync.
const SIMULATED_CULPRIT: &str = "someone-elses";

#[tokio::test(flavor = "multi_thread")]
async fn no_mark_of_another_team_is_in_any_reply_or_event() {
    let Some(_) = needs::bed_program("kustomize") else { return };
    let seeds = if needs::full_run() { 20 } else { 3 };
    for seed in 1..=seeds {
        try_with(seed).await;
    }
}

async fn try_with(seed: u64) {
    let grant =
        format!("[[grants]]\ngroups = ['{OWN}']\nrights = ['admin']\nnamespaces = ['{OWN}']\n");
    let config = [
        "limits.calls_per_minute = 0\n",
        SIMULATED,
        &usual_access(&["*"]),
        &token(TOKEN, OWN),
        &grant,
    ];
    let app = App::serve(&config.concat()).ready().await;
    let mut events = Listener::open(&app, TOKEN, "", None).await;
    let mut marks = Marks::new(seed);
    marks.planted.push((SIMULATED_CULPRIT.to_owned(), "a sync's error"));
    let files = marks.files();
    app.commit(&borrowed(&files)).await;
    let theirs = cache(&marks.other.clone(), &marks.on("requested name"));
    let theirs = app.open(&with(theirs, json!({"reason": marks.on("reason")}))).await;

    // Somebody who may read everything does the same, to show that the marks are there to be found.
    let mut callers = [Caller::new(&app, TOKEN).await, Caller::new(&app, "admin").await];
    for caller in &mut callers {
        look_and_plan(caller).await;
        caller.look_at_request(&theirs).await;
    }
    let [caller, witness] = &mut callers;
    let brief = json!({"select": {"product": "cache"}, "spec": {"replicas": 5}, "waves": [1]});
    let campaign = app.post("admin", "/v1/campaigns", &brief).await.expect(202);
    caller.look_at_campaign(&campaign, &brief).await;
    let campaign = format!("/v1/campaigns/{}", text(&campaign["id"]));
    app.post("admin", &format!("{campaign}/cancel"), &json!({})).await.expect(200);
    app.until(&campaign, |it| it["wave"].is_null()).await;

    let own = caller.plan(&update("shared")).await;
    assert!(text(&own["files"][0]["diff"]).contains("+  replicas: 3"), "{own:#}");

    let unparsed = caller.plan(&update("unparsed")).await;
    assert!(text(&unparsed["errors"][0]["hint"]).starts_with("some file in Git does not parse"));

    // A record outlasts its plan, and has other readers than its requester.
    let mut open = Vec::new();
    for (at, body) in bodies().into_iter().enumerate() {
        let submitted = match (at + seed as usize) % 4 {
            0 => caller.call("POST /v1/requests", &["?wait=pullRequest"], &body).await,
            1 => caller.call("POST /v1/backstage/requests", &[], &form(&body)).await["request"]
                .take(),
            2 => {
                caller
                    .tool("submit_request", &with(body, json!({"idempotencyKey": at.to_string()})))
                    .await
            }
            _ => witness.call("POST /v1/requests", &["?wait=pullRequest"], &body).await,
        };
        let Some(id) = submitted["id"].as_str() else { continue };
        caller.look_at_request(&submitted).await;
        if submitted["title"].as_str().is_some_and(|it| it.starts_with("Update")) {
            let amendment = json!({"spec": {"replicas": 4}});
            caller.call("POST /v1/plans", &[&format!("?amends={id}")], &amendment).await;
            caller.call("PATCH /v1/requests/{id}", &[id, "?wait=pullRequest"], &amendment).await;
            open.push(submitted);
        } else if at % 2 == 0 {
            caller.call("POST /v1/requests/{id}/cancel", &[id], &json!({})).await;
        } else {
            caller.tool("cancel_request", &json!({"id": id})).await;
        }
    }
    assert!(open.len() >= 5, "{open:#?}");

    for way in ["broken-file", "gitops-apply"] {
        let failing =
            with(cache(OWN, way), json!({"annotations": {"sandbox.claimdesk.io/fail": way}}));
        let request = app.open(&failing).await;
        let approval = json!({"digest": request["digest"]});
        caller.call("POST /v1/requests/{id}/approve", &[text(&request["id"])], &approval).await;
        app.until(&route(&request, ""), |it| it["health"] == "failing").await;
        caller.look_at_request(&request).await;
        witness.look_at_request(&request).await;
    }

    // The open requests are checked again, against folders that no longer build.
    app.commit(&borrowed(&marks.breakage(&files))).await;
    let patched = open.iter().find(|it| text(&it["title"]).ends_with("/patched")).unwrap();
    app.approve(&app.read(patched).await).await;
    app.until_waiting(patched, "conflict").await;
    for caller in [&mut *caller, &mut *witness] {
        caller.look_at_request(patched).await;
    }
    for request in &open {
        caller.call("POST /v1/requests/{id}/reject", &[text(&request["id"])], &json!({})).await;
        app.until_phase(request, "rejected").await;
    }
    for caller in [&mut *caller, &mut *witness] {
        look_and_plan(caller).await;
    }

    let last = caller.call("POST /v1/requests", &[], &update("commented")).await;
    let heard = events.until(|it| it["request"] == *text(&last["id"])).await;
    caller.told.push(("the events".to_owned(), format!("{heard:?}")));
    caller.tried.insert("GET /v1/events".to_owned());

    assert_eq!(caller.untried().await, [""; 0]);
    for (mark, what) in &marks.planted {
        let leak = caller.told.iter().find(|(_, reply)| reply.contains(mark));
        assert_eq!(leak, None, "seed {seed}: {mark}, on another team's {what}");
        let mut kin = marks.planted.iter().filter(|it| it.1 == *what);
        let is_told = |(mark, _): &(String, _)| witness.told.iter().any(|it| it.1.contains(mark));
        assert!(kin.any(is_told), "seed {seed}: not even an admin is told of any {what}");
    }
}

fn update(name: &str) -> Value {
    small::update(OWN, name, json!({"replicas": 3}))
}

/// A delete comes before the update of the same resource, which stays open.
fn bodies() -> Vec<Value> {
    let each = |name| [cache(OWN, name), deletion("valkeycache", OWN, name), update(name)];
    let rival =
        with(cache(OWN, "net"), json!({"product": "network", "spec": {"cidr": "10.1.0.0/16"}}));
    CACHES.into_iter().flat_map(each).chain([cache(OWN, "new"), rival]).collect()
}

async fn look_and_plan(caller: &mut Caller<'_>) {
    caller.look_around().await;
    for name in CACHES {
        caller.look_at_cache(name).await;
    }
    for body in bodies() {
        caller.plan(&body).await;
    }
}
