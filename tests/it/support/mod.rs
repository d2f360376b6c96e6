//! What the tests share.

pub mod app;
pub mod bed;
pub mod cluster;
pub mod database;
pub mod events;
pub mod needs;
pub mod overlays;
pub mod repo;
pub mod xcrd;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_claimdesk");

/// A path inside the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Asks `probe` again and again until it gives `Ok`. Its last `Err` explains a failure.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + Duration::from_secs(300);
    loop {
        match probe().await {
            Ok(found) => return found,
            Err(seen) if Instant::now() > deadline => panic!("gave up waiting for {what}: {seen}"),
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

/// Serves a router on a free port for the rest of the test. `build` is told its address.
pub async fn serve_on_loopback(build: impl FnOnce(&str) -> axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, build(&url)).into_future());
    url
}

/// Gives `None`, after saying that the test is skipped, unless all these programs are there.
pub fn on_path(programs: &[&str]) -> Option<()> {
    let missing = programs.iter().find(|it| Command::new(it).arg("--version").output().is_err());
    missing.map_or(Some(()), |program| needs::skip(&format!("the program {program}")))
}
