//! `claimdesk serve`: starts the service, and stops it in good order.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tracing::Level;

use super::log;
use crate::api::backstage::Portal;
use crate::api::http;
use crate::app::repository::prepare_git;
use crate::app::wiring::{self, App};
use crate::auth::Authenticator;
use crate::config::{Config, Limits, LogFormat};
use crate::output::COULD_NOT_RUN;
use crate::tasks::Tasks;
use crate::worker;

/// Less than the 30 s that Kubernetes gives a pod.
const DRAINING_TIME: Duration = Duration::from_secs(20);
/// How long the port stays silent at the start, rather than answer 503, while the views load.
const LOADING_TIME: Duration = Duration::from_secs(10);
/// How long a process goes on after one of its tasks has died. Its probes fail meanwhile, and where
/// nothing reads them, its exit gets it restarted.
const DYING_TIME: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// The configuration, in TOML
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let config = Config::load(&args.config)?;
    let format = config.log_format;
    let greet = |address, _: &Tasks| {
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
pub(super) fn serve(config: Config, greet: impl FnOnce(SocketAddr, &Tasks)) -> anyhow::Result<()> {
    prepare_git(&config)?;
    log::start(config.log_format);
    let runtime = runtime()?;
    let served = runtime.block_on(start(config, greet));
    // A Git call that hangs must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

async fn start(mut config: Config, greet: impl FnOnce(SocketAddr, &Tasks)) -> anyhow::Result<()> {
    let tasks = &Tasks::default();
    let shutdown = &tasks.shutdown;
    let backstage = config.auth.backstage.clone();
    let authenticator = Authenticator::new(std::mem::take(&mut config.auth), tasks)?;
    let _lock = lock(&config.data_dir).context("data_dir")?;
    let listener = TcpListener::bind(config.listen).await;
    let listener =
        listener.with_context(|| format!("listen: cannot listen on {}", config.listen))?;
    let address = listener.local_addr()?;

    cancel_on_signal(tasks)?;
    let App { service, runtime, worker, receivers } =
        wiring::assemble(&config, address, tasks).await?;
    let portal =
        Portal::new(&config.backstage, backstage.as_ref(), &config.grants, &worker.public_url)?;
    let loaded = async {
        while service.probes.unreadiness().await.is_some() && !shutdown.is_cancelled() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    if tokio::time::timeout(LOADING_TIME, loaded).await.is_err() {
        tracing::warn!("not ready yet: {}", service.probes.unreadiness().await.unwrap_or_default());
    }

    let Limits { calls_per_minute, anonymous_calls_per_minute, proxies } = config.limits;
    let rates = http::Rates::new(calls_per_minute, anonymous_calls_per_minute, proxies);
    let router = http::router(service, authenticator, portal, rates, &worker.public_url);
    tasks.spawn_draining("answer calls", http::serve(listener, router, shutdown.clone()));
    worker::start(&runtime, worker, receivers);
    greet(address, tasks);
    let dying = async {
        tasks.first_death().await;
        tokio::time::sleep(DYING_TIME).await;
    };
    let overdue = async {
        shutdown.cancelled().await;
        tokio::time::sleep(DRAINING_TIME).await;
    };
    tokio::select! {
        () = tasks.drained() => {}
        () = overdue => {}
        () = dying => {}
    }
    tasks.fault().map_or(Ok(()), |fault| Err(anyhow!(fault)))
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

fn cancel_on_signal(tasks: &Tasks) -> std::io::Result<()> {
    let cancel_after = |signal: futures::future::BoxFuture<'static, ()>| {
        let shutdown = tasks.shutdown.clone();
        tasks.spawn("await a signal", async move {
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
    Ok(())
}
