//! Real TLS, proxies and SSH, all on loopback.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;

use super::site::{Kind, State};
use super::stage::{Stage, until_waiting_for};
use crate::support::app::{App, Reply, cache};
use crate::support::{BINARY, eventually, needs};

on_forges!([gitlab: Gitlab] [
    git_and_the_api_trust_a_private_authority_and_no_other,
    git_and_the_api_go_through_the_configured_proxy,
    git_and_the_api_go_through_the_proxy_of_the_usual_variable,
]);

async fn git_and_the_api_trust_a_private_authority_and_no_other(stage: &Stage) {
    let (ours, other) = (authority("Ours"), authority("Other"));
    let server = tls_before(stage, &ours).await;
    let url = format!("url = 'https://{server}/{}.git'", stage.site.repository());
    let saved_on_windows =
        format!("\u{feff}{}", ours.pem().replace("\r\n", "\n").replace('\n', "\r\n"));
    let app = stage
        .serve(&format!("{url}\nca_file = {}", stage.file("ours.pem", &saved_on_windows)))
        .await;
    app.provision(&cache("shop", "cart")).await;

    let wrong = format!("ca_file = {}", stage.file("other.pem", &other.pem()));
    let app = App::serve(&stage.config(&format!("{url}\n{wrong}")));
    app.until("/readyz", |it| it.to_string().contains("certificate is not trusted; see ca_file"))
        .await;

    let app = stage.serve(&format!("api_url = 'https://{server}/api/v4'\n{wrong}")).await;
    let request = app.submit(&cache("shop", "other")).await;
    until_waiting_for(&app, &request, "its certificate is not trusted; see ca_file").await;
    assert_eq!(stage.states().await, [State::Merged]);
}

async fn git_and_the_api_go_through_the_configured_proxy(stage: &Stage) {
    let (settings, proxy) = behind_a_proxy(stage).await;
    let app =
        stage.serve(&format!("{settings}\nproxy.file = {}", stage.file("proxy", &proxy))).await;
    app.provision(&cache("shop", "cart")).await;
}

async fn git_and_the_api_go_through_the_proxy_of_the_usual_variable(stage: &Stage) {
    let (settings, proxy) = behind_a_proxy(stage).await;
    let folder = tempfile::TempDir::new().unwrap();
    let config = format!("listen = '127.0.0.1:0'\n{}", stage.config(&settings));
    fs::write(folder.path().join("claimdesk.toml"), config).unwrap();
    let mut command = tokio::process::Command::new(BINARY);
    command.args(["serve", "--config", "claimdesk.toml"]).current_dir(&folder).kill_on_drop(true);
    command.env_clear().env("HTTPS_PROXY", proxy).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut service = command.spawn().unwrap();
    let mut output = tokio::io::BufReader::new(service.stdout.take().unwrap()).lines();
    let greeting = output.next_line().await.unwrap().unwrap();

    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let url = format!("{}/v1/requests", greeting.rsplit(' ').next().unwrap());
    eventually("a pull request", async || {
        let reply =
            Reply::to(client.post(&url).bearer_auth("developer").json(&cache("shop", "cart")))
                .await;
        if stage.states().await == [State::Open] { Ok(()) } else { Err(reply.body.to_string()) }
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn git_goes_over_ssh_to_a_pinned_host_only() {
    let Some(server) = needs::bed("BED_GITEA_SSH_URL") else { return };
    let Some(host_key) = needs::bed("BED_GITEA_HOST_KEY") else { return };
    let Some((private, public)) = ssh_key("open sesame") else { return };
    let Some(stage) = Stage::new(Kind::Gitea).await else { return };
    let (site, token) = (&stage.site, needs::bed("BED_GITEA_TOKEN").unwrap());
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let keys = format!("{}/api/v1/repos/{}/keys", site.url(), site.repository());
    let key = json!({"title": "claimdesk", "key": public, "read_only": false});
    Reply::to(client.request(Method::POST, keys).bearer_auth(token).json(&key)).await.expect(201);

    let config = |private_key: &str, host_keys: &[&str]| {
        stage.config(&format!(
            "url = '{server}/{}.git'
             api_url = '{}/api/v1'
             ssh = {{ private_key.file = {}, passphrase.file = {}, host_keys = {host_keys:?} }}",
            site.repository(),
            stage.front.url,
            stage.file("key", &private_key.replace('\n', "\r\n")),
            stage.file("passphrase", "open sesame\n"),
        ))
    };
    let stranger = public.trim();
    let app = App::serve(&config(&private, &[stranger, &host_key])).ready().await;
    app.provision(&cache("shop", "cart")).await;
    drop(app);

    let blob = BASE64_STANDARD.decode(host_key.split(' ').nth(1).unwrap()).unwrap();
    let fingerprint = BASE64_STANDARD_NO_PAD.encode(<sha2::Sha256 as sha2::Digest>::digest(blob));
    let refusal =
        format!("SSH host key (ssh-ed25519 SHA256:{fingerprint}) is not one of ssh.host_keys");
    let app = App::serve(&config(&private, &[stranger]));
    app.until("/readyz", |it| it.to_string().contains(&refusal)).await;

    let (unknown, _) = ssh_key("open sesame").unwrap();
    let app = App::serve(&config(&unknown, &[&format!("SHA256:{fingerprint}")]));
    app.until("/readyz", |it| it.to_string().contains("refused our credentials")).await;
}

/// The private key and the public one.
fn ssh_key(passphrase: &str) -> Option<(String, String)> {
    let folder = tempfile::TempDir::new().unwrap();
    let mut keygen = Command::new("ssh-keygen");
    keygen
        .args(["-q", "-t", "ed25519", "-a", "1", "-f", "key", "-N", passphrase])
        .current_dir(&folder);
    assert!(keygen.status().ok().or_else(|| needs::skip("ssh-keygen"))?.success());
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    Some((read("key"), read("key.pub")))
}

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut parameters = CertificateParams::default();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap()
}

/// Serves each connection to a free port, and gives `host:port`.
async fn listen<F>(serve: impl Fn(TcpStream) -> F + Send + 'static) -> String
where
    F: Future<Output = std::io::Result<()>> + Send + 'static,
{
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            tokio::spawn(serve(client));
        }
    });
    address
}

async fn tls_before(stage: &Stage, authority: &CertifiedIssuer<'_, KeyPair>) -> String {
    let key = KeyPair::generate().unwrap();
    let parameters = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let chain = vec![parameters.signed_by(&key, authority).unwrap().der().clone()];
    let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key);
    let (tls, forge) =
        (TlsAcceptor::from(Arc::new(config.unwrap())), stage.front.url.replace("http://", ""));
    listen(move |client| {
        let (handshake, forge) = (tls.accept(client), TcpStream::connect(forge.clone()));
        async move { copy_bidirectional(&mut handshake.await?, &mut forge.await?).await.map(drop) }
    })
    .await
}

/// Gives the repository's settings and the proxy's address. The repository's address hangs up on
/// whoever calls it, so that only the proxy, which knows better, gets through.
async fn behind_a_proxy(stage: &Stage) -> (String, String) {
    let authority = authority("Ours");
    let (forge, dead_end) =
        (tls_before(stage, &authority).await, listen(|_| async { Ok(()) }).await);
    let (asked, login) = (format!("CONNECT {dead_end} "), BASE64_STANDARD.encode("user:pass"));
    let proxy = listen(move |client| {
        let (forge, asked, login) = (forge.clone(), asked.clone(), login.clone());
        async move {
            let (mut client, mut head) = (tokio::io::BufReader::new(client), String::new());
            loop {
                head.clear();
                while client.read_line(&mut head).await? > 2 {}
                if !head.starts_with(&asked) {
                    return Ok(());
                }
                if head.contains(&login) {
                    break;
                }
                let challenge =
                    "HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n";
                client.write_all(challenge.as_bytes()).await?;
            }
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            copy_bidirectional(&mut client, &mut TcpStream::connect(forge).await?).await.map(drop)
        }
    });
    let (repository, ca_file) = (stage.site.repository(), stage.file("ca.pem", &authority.pem()));
    let settings = format!("url = 'https://{dead_end}/{repository}.git'\nca_file = {ca_file}");
    (settings, format!("http://user:pass@{}", proxy.await))
}
