//! `claimdesk dev`: the whole service with nothing else installed.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::serve::serve;
use super::{demo, functions};
use crate::config::Config;

#[derive(clap::Args)]
pub struct Args {
    /// A loopback address
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where the database and the repository are kept
    #[arg(long, value_name = "DIR", default_value = ".claimdesk")]
    data: PathBuf,
    /// A folder of XRDs, Compositions and CRDs, instead of the starter products
    #[arg(long, value_name = "DIR")]
    catalog: Option<PathBuf>,
    /// Start with a small fleet, one resource of it failing
    #[arg(long, conflicts_with = "catalog")]
    demo: bool,
    /// A file or a folder of policies, instead of the examples
    #[arg(long, value_name = "DIR")]
    policies: Option<PathBuf>,
    /// A price file, instead of the example
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    #[command(flatten)]
    functions: functions::Args,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut config = Config::parse(include_str!("dev.toml"), [])?;
    config.listen = loopback(&args.listen).with_context(|| format!("--listen {}", args.listen))?;
    config.data_dir.clone_from(&args.data);
    config.policies.extend(args.policies.clone());
    config.prices.clone_from(&args.prices);
    config.uses_examples = true;
    config.auth.shows_tokens = true;
    for plane in config.control_planes.values_mut() {
        plane.catalog.clone_from(&args.catalog);
        plane.crds = vec!["*".to_owned()];
        plane.functions = args.functions.settings();
    }
    serve(config, |address, tasks| {
        println!("{}", greeting(address, args));
        if args.demo {
            tasks.spawn_once("make the demo's fleet", async move {
                if let Err(error) = demo::populate(address).await {
                    tracing::error!("the demo's fleet is not complete: {error:#}");
                }
            });
        }
    })
}

fn loopback(text: &str) -> anyhow::Result<SocketAddr> {
    let address =
        text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).context("names no address")?;
    ensure!(
        address.ip().is_loopback(),
        "everyone knows the tokens of dev, so it listens on loopback only; use `claimdesk serve`"
    );
    Ok(address)
}

fn greeting(address: SocketAddr, args: &Args) -> String {
    let curl = "curl -H 'Authorization: Bearer developer'";
    let first_call = match args.catalog {
        Some(_) => format!("{curl} 'http://{address}/v1/catalog'"),
        None => {
            let body =
                r#"{"product": "valkeycache", "name": "hello", "spec": {"region": "eu-west-1"}}"#;
            // With the key, the line also works a second time.
            let url = format!("http://{address}/v1/requests?wait=pullRequest");
            format!("{curl} -H 'Idempotency-Key: hello' '{url}' -d '{body}'")
        }
    };
    format!(
        "Claimdesk is listening on http://{address}\n\n  \
         Control plane  simulated: nothing is created in any cloud\n  \
         Repository     {}\n  \
         Tokens         developer, agent, admin, viewer\n  \
         Console        http://{address}/\n  \
         API reference  http://{address}/docs/\n\n\
         Try:\n  {first_call}\n",
        args.data.join("repo.git").display()
    )
}
