//! The assembled service, where a test has to reach inside it.

use std::net::SocketAddr;

use tokio::net::TcpListener;

use super::wiring::{App, assemble};
use crate::api::backstage::Portal;
use crate::api::http;
use crate::auth::Authenticator;
use crate::config::Config;
use crate::tasks::Tasks;

async fn serve(mut config: Config, tasks: &Tasks) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let authenticator = Authenticator::new(std::mem::take(&mut config.auth), tasks).unwrap();
    let App { service, .. } = assemble(&config, address, tasks).await.unwrap();
    let portal = Portal::new(&config.backstage, None, &config.grants, "").unwrap();
    let router = http::router(service, authenticator, portal, http::Rates::new(0, 0, 0), "");
    tasks.spawn("answer calls", http::serve(listener, router, tasks.shutdown.clone()));
    address
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_that_dies_fails_both_probes_and_is_named() {
    let (data, tasks) = (tempfile::tempdir().unwrap(), Tasks::default());
    let mut config = Config::parse(include_str!("../cli/dev.toml"), []).unwrap();
    config.data_dir = data.path().into();
    let address = serve(config, &tasks).await;
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let get = async |path| {
        let reply = client.get(format!("http://{address}{path}")).send().await.unwrap();
        (reply.status().as_u16(), reply.text().await.unwrap())
    };
    assert_eq!(get("/healthz").await, (200, "ok\n".to_owned()));

    tasks.spawn("poll claims", async { panic!("on purpose") }).await.unwrap();
    for path in ["/healthz", "/readyz"] {
        let (status, body) = get(path).await;
        assert!(status == 503 && body.contains("these tasks have died: poll claims"), "{body}");
    }
}
