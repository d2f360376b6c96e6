//! What goes wrong: one sentence, the exit code that it stands for, and nothing done twice.

use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use axum::routing::get;
use axum::{Json, Router};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use super::shell::{Ran, Shell, cache_file};
use crate::support::app::{App, cache, each, text};
use crate::support::{eventually, serve_on_loopback};

/// A steady address for a service whose port changes with each start, which can lose replies.
#[derive(Default)]
struct Front {
    service: Mutex<String>,
    replies_to_lose: AtomicUsize,
    turned_away: AtomicUsize,
}

impl Front {
    async fn before(app: &App) -> (Arc<Self>, Shell) {
        let (front, listener) =
            (Arc::new(Self::default()), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let (url, shared) = (format!("http://{}", listener.local_addr().unwrap()), front.clone());
        front.point_at(app);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(shared.clone().relay(client));
            }
        });
        let shell = Shell::new();
        shell.ok(&format!("login {url} --token developer"));
        (front, shell)
    }

    fn point_at(&self, app: &App) {
        *self.service.lock() = app.url.replace("http://", "");
    }

    async fn relay(self: Arc<Self>, mut client: TcpStream) -> std::io::Result<()> {
        let address = self.service.lock().clone();
        if address.is_empty() {
            self.turned_away.fetch_add(1, SeqCst);
            return Ok(());
        }
        let mut service = TcpStream::connect(address).await?;
        if self.replies_to_lose.fetch_update(SeqCst, SeqCst, |it| it.checked_sub(1)).is_err() {
            return tokio::io::copy_bidirectional(&mut client, &mut service).await.map(drop);
        }
        let (mut reply, mut call) = service.split();
        tokio::select! {
            _ = tokio::io::copy(&mut client, &mut call) => {}
            _ = reply.read_u8() => {}
        }
        client.shutdown().await
    }
}

#[track_caller]
fn assert_sentence(ran: &Ran, code: i32, sentence: &str) {
    assert_eq!(
        (ran.code, ran.stderr.as_str()),
        (code, format!("claimdesk: {sentence}\n").as_str())
    );
}

#[tokio::test]
async fn an_unreachable_server_is_one_sentence_and_exit_2() {
    // Bound and not listening, so that nothing else can take the port.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let server = format!("http://{}", socket.local_addr().unwrap());
    let sentence = format!("cannot reach {server}: Connection refused (os error 111)");
    for command in ["get", "wait some-id"] {
        let ran = Shell::new().run(&format!("{command} --server {server} --token a --output json"));
        assert_sentence(&ran, 2, &sentence);
        assert_eq!(
            ran.stdout.parse::<Value>().unwrap(),
            json!({"code": "unreachable", "detail": sentence, "errors": []})
        );
    }
}

#[tokio::test]
async fn a_refused_value_names_its_file_and_line_however_the_file_was_saved() {
    let app = App::dev();
    let shell = Shell::logged_in(&app, "developer");
    shell.write("infra/a.yaml", cache_file("a", ""));
    let faulty = format!("{}---\n{}", cache_file("b", ""), cache_file("c", "  version: 8.10\n"));
    let utf16 = format!("\u{feff}{}", faulty.replace('\n', "\r\n"));
    for saved in
        [faulty.clone().into_bytes(), utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        shell.write("infra/more/b.yml", saved);
        for command in ["plan", "apply"] {
            let sentence = "infra/more/b.yml:16: spec.version: must be a string, but without quotes 8.10 is a number (quote it: \"8.10\")";
            let ran = shell.run(&format!("{command} -f infra -o json"));
            assert_sentence(&ran, 1, sentence);
            let error = &ran.stdout.parse::<Value>().unwrap()["errors"][0];
            assert_eq!((&error["file"], &error["line"]), (&json!("infra/more/b.yml"), &json!(16)));
        }
    }
    shell.write("infra/more/b.yml", "a: 1\nb: [\n");
    assert!(shell.run("apply -f infra").stderr.starts_with("claimdesk: infra/more/b.yml:"));
    shell.write("infra/more/b.yml", "");
    shell.write("infra/kustomization.yaml", "namespace: other\nresources: [a.yaml]\n");
    let advice = "infra/kustomization.yaml: render it with kustomize build, and pass that to -f -";
    assert_sentence(&shell.run("apply -f infra"), 1, advice);
    assert_eq!(app.get("admin", "/v1/requests").await.expect(200)["total"], 0);
}

#[tokio::test]
async fn a_timeout_and_ctrl_c_say_how_to_resume_and_exit_3() {
    let app = App::dev();
    let (shell, request) =
        (Shell::logged_in(&app, "developer"), app.open(&cache("payments", "cart")).await);
    let request = app.until_waiting(&request, "review").await;
    let (id, wait) = (text(&request["id"]), text(&request["waitingFor"]["message"]));
    let rest = format!("(waiting for {wait}); it goes on, so resume with: claimdesk wait {id}");

    let ran = shell.run(&format!("wait {id} --timeout 0s -o json"));
    assert_sentence(&ran, 3, &format!("timed out after 0s {rest}"));
    assert_eq!(ran.stdout.parse::<Value>().unwrap()["phase"], "in_review");

    let mut waiting = shell.command(&format!("wait {id}")).spawn().unwrap();
    let mut steps = BufReader::new(waiting.stdout.take().unwrap()).lines();
    steps.find(|it| it.as_ref().unwrap().starts_with("in_review")).unwrap().unwrap();
    kill_process(Pid::from_child(&waiting), Signal::INT).unwrap();
    assert_sentence(&waiting.wait_with_output().unwrap().into(), 3, &format!("interrupted {rest}"));
    assert_eq!(app.read(&request).await["phase"], "in_review");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wait_outlasts_a_restart_of_the_server() {
    let mut app = App::dev();
    let ((front, shell), request) =
        (Front::before(&app).await, app.open(&cache("payments", "cart")).await);
    let mut waiting = shell.command(&format!("wait {}", text(&request["id"]))).spawn().unwrap();
    let mut steps = BufReader::new(waiting.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut told = vec![steps.next().unwrap()];

    front.service.lock().clear();
    app.kill();
    // More tries than one call makes.
    eventually("tries", async || {
        (front.turned_away.load(SeqCst) > 8).then_some(()).ok_or_else(String::new)
    })
    .await;
    app.restart();
    front.point_at(&app);
    let request = app.until_phase(&app.approve(&request).await, "ready").await;

    told.extend(steps);
    assert!(waiting.wait().unwrap().success());
    let timeline = request["timeline"].as_array().unwrap().iter();
    assert_eq!(
        told,
        Vec::from_iter(timeline.map(|it| format!(
            "{}: {}",
            text(&it["phase"]),
            text(&it["message"])
        )))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lost_reply_makes_no_second_request_and_no_false_claim() {
    let app = App::dev();
    let (front, shell) = Front::before(&app).await;
    // Unlike an apply, a second create would be refused.
    shell.write(
        "create.json",
        crate::support::app::with(cache("payments", "cart"), json!({"action": "create"}))
            .to_string(),
    );
    front.replies_to_lose.store(2, SeqCst);
    let request = shell.json("apply -f create.json");
    assert_eq!(front.replies_to_lose.load(SeqCst), 0);
    assert_eq!(
        each(&app.get("admin", "/v1/requests").await.expect(200)["items"], "id"),
        [text(&request["id"])]
    );

    front.replies_to_lose.store(1, SeqCst);
    let ran = shell.run(&format!("cancel {}", text(&request["id"])));
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.ends_with("so it is not known whether this was done\n"), "{ran:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_cannot_steer_the_terminal() {
    const HOSTILE: &str = "\x1b]0;title\x07\x1b[2J\u{9b}2J\rforged\nApproval: none";
    let app = App::dev();
    let mut record = app.open(&cache("payments", "cart")).await;
    for field in [
        "/title",
        "/reason",
        "/requester",
        "/phase",
        "/timeline/0/message",
        "/changes/0/name",
        "/pullRequest/url",
    ] {
        *record.pointer_mut(field).unwrap() = HOSTILE.into();
    }
    record["files"][0]["diff"] = "+\x1b[2J\u{9b}2J\r+".into();
    // It stands in for a server that passes on whatever it is given.
    let problem = (axum::http::StatusCode::CONFLICT, Json(json!({"detail": HOSTILE})));
    let (list, one) = (Json(json!({"items": [record]})), Json(record));
    let router = Router::new()
        .route("/v1/requests", get(async move || list.clone()))
        .route("/v1/requests/a", get(async move || one.clone()))
        .fallback(async move || problem.clone());
    let (server, shell) = (serve_on_loopback(|_| router).await, Shell::new());

    for command in [
        "requests",
        "requests a",
        "requests a -o json",
        "approve a",
        "whoami",
        "wait a --timeout 0s",
    ] {
        let ran = shell.run(&format!("{command} --server {server} --token a"));
        let printed = ran.stdout + &ran.stderr;
        assert!(printed.contains("forged"), "{command}: {printed}");
        assert!(printed.chars().all(|c| c == '\n' || !c.is_control()), "{command}: {printed:?}");
        assert!(!printed.contains("\nApproval: none"), "{command}: {printed}");
    }
}
