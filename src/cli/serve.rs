//! `claimdesk serve`: starts the service, and stops it in good order.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use tracing::Level;

use super::{COULD_NOT_RUN, log};
use crate::api::backstage::Portal;
use crate::api::http;
use crate::app::repository::prepare_git;
use crate::app::wiring;
use crate::auth::Authenticator;
use crate::config::{Config, Limits, LogFormat};

/// Less than the 30 s that Kubernetes gives a pod.
const DRAINING_TIME: Duration = Duration::from_secs(20);
/// How long the port stays silent at the start, rather than answer 503, while the views load.
const LOADING_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// The configuration, in TOML
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(&args.config)?;
    let format = config.log_format;
    let greet = |address| {
        let greeting = format!("Claimdesk is listening on http://{address}");
        println!("{}", log::line(format, Level::INFO, &greeting));
    };
    match serve(config, greet) {
        Err(error) if format == LogFormat::Json => {
            eprintln!("{}", log::line(format, Level::ERROR, &format!("{error:#}")));
            Ok(COULD_NOT_RUN.into())
        }
        ended => ended.map(|()| ExitCode::SUCCESS),
    }
}

/// Schemas and their rules are walked recursively; this is the stack of a main thread.
pub(super) fn runtime() -> std::io::Result<Runtime> {
    tokio::runtime::Builder::new_multi_thread().thread_stack_size(8 << 20).enable_all().build()
}

/// Serves until a signal comes. `greet` is called once calls are answered.
pub(super) fn serve(config: Config, greet: impl FnOnce(SocketAddr)) -> anyhow::Result<()> {
    prepare_git(&config)?;
    log::start(config.log_format);
    let runtime = runtime()?;
    let served = runtime.block_on(start(config, greet));
    // A Git call that hangs must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

async fn start(mut config: Config, greet: impl FnOnce(SocketAddr)) -> anyhow::Result<()> {
    let backstage = config.auth.backstage.clone();
    let authenticator = Authenticator::new(std::mem::take(&mut config.auth))?;
    let _lock = lock(&config.data_dir).context("data_dir")?;
    let listener = TcpListener::bind(config.listen).await;
    let listener =
        listener.with_context(|| format!("listen: cannot listen on {}", config.listen))?;
    let address = listener.local_addr()?;

    let shutdown = cancelled_by_signal()?;
    let worker = wiring::assemble(&config, address, shutdown.clone()).await?;
    let portal =
        Portal::new(&config.backstage, backstage.as_ref(), &config.grants, &worker.public_url)?;
    let service = worker.service.clone();
    let loaded = async {
        while service.unreadiness().await.is_some() && !shutdown.is_cancelled() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    if tokio::time::timeout(LOADING_TIME, loaded).await.is_err() {
        tracing::warn!("not ready yet: {}", service.unreadiness().await.unwrap_or_default());
    }

    let Limits { calls_per_minute, anonymous_calls_per_minute, proxies } = config.limits;
    let rates = http::Rates::new(calls_per_minute, anonymous_calls_per_minute, proxies);
    let router = http::router(service, authenticator, portal, rates, &worker.public_url);
    let calls = tokio::spawn(http::serve(listener, router, shutdown.clone()));
    let jobs = tokio::spawn(worker.run(shutdown.clone()));
    greet(address);
    // A worker that has died takes the process with it, so that a supervisor starts a whole one.
    let both = async { anyhow::Ok(tokio::try_join!(calls, jobs)?) };
    let overdue = async {
        shutdown.cancelled().await;
        tokio::time::sleep(DRAINING_TIME).await;
    };
    tokio::select! {
        ended = both => ended.map(drop),
        () = overdue => Ok(()),
    }
}

/// The clones and the SQLite file are for one process.
fn lock(folder: &Path) -> anyhow::Result<File> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    let file =
        file.with_context(|| format!("cannot write to the data folder {}", folder.display()))?;
    file.try_lock().with_context(|| {
        format!("another Claimdesk is using the data folder {}", folder.display())
    })?;
    Ok(file)
}

fn cancelled_by_signal() -> std::io::Result<CancellationToken> {
    let shutdown = CancellationToken::new();
    let cancel_after = |signal: futures::future::BoxFuture<'static, ()>| {
        let shutdown = shutdown.clone();
        tokio::spawn(async move {
            signal.await;
            shutdown.cancel();
        });
    };
    cancel_after(Box::pin(async { drop(tokio::signal::ctrl_c().await) }));
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        cancel_after(Box::pin(async move {
            terminate.recv().await;
        }));
    }
    Ok(shutdown)
}
