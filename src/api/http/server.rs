//! Accepting connections, and serving HTTP/1 on them with timeouts, which `axum::serve` lacks.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connections::{Connection, Connections};

const FIRST_HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// Until the next header is whole. Proxies keep an idle connection for 60 to 90 s, and a call
/// fails if we close it just as they use it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// How long what a client still sends after our last reply is read and thrown away.
const LINGER: Duration = Duration::from_secs(30);
const LARGEST_HEADER: usize = 64 << 10;

/// Returns once `shutdown` is cancelled and the open calls have been answered.
pub async fn serve(mut listener: TcpListener, router: Router, shutdown: CancellationToken) {
    let (connections, tasks) = (Arc::new(Connections::within_file_limit()), TaskTracker::new());
    while let Some((stream, peer)) =
        shutdown.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        let open = connections.admit(peer.ip()).await;
        let served = serve_one(stream, open.connection.clone(), router.clone(), shutdown.clone());
        tasks.spawn(async move { open.run_until_evicted(served).await });
    }
    drop(listener);
    tasks.close();
    tasks.wait().await;
}

async fn serve_one(
    mut stream: TcpStream,
    connection: Connection,
    router: Router,
    shutdown: CancellationToken,
) {
    if let Err(error) = tune(&stream) {
        tracing::debug!("a socket keeps its default options: {error}");
    }
    let (router, has_called) = (TowerToHyperService::new(router), CancellationToken::new());
    let service = service_fn(|mut call| {
        has_called.cancel();
        connection.begin_call();
        call.extensions_mut().insert(connection.clone());
        router.call(call)
    });
    let ended = {
        let mut calls = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(IDLE_TIMEOUT)
                .max_buf_size(LARGEST_HEADER)
                .max_header_size(LARGEST_HEADER)
                .serve_connection(TokioIo::new(&mut stream), service)
        );
        tokio::select! {
            ended = calls.as_mut() => ended,
            Some(()) = has_called.run_until_cancelled(sleep(FIRST_HEADER_TIMEOUT)) => return,
            () = shutdown.cancelled() => {
                calls.as_mut().graceful_shutdown();
                calls.await
            }
        }
    };
    // Closing with unread input resets the connection. A client that is still sending would get
    // a broken pipe in place of our refusal.
    if ended.err().is_none_or(|it| it.is_parse()) {
        let mut sink = tokio::io::sink();
        let rest = timeout(LINGER, tokio::io::copy(&mut stream, &mut sink));
        shutdown.run_until_cancelled(rest).await;
    }
}

fn tune(stream: &TcpStream) -> std::io::Result<()> {
    // Otherwise an event waits for the client to acknowledge the one before it.
    stream.set_nodelay(true)?;
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(stream);
        // Otherwise the kernel keeps megabytes for each client that does not read.
        socket.set_tcp_notsent_lowat(64 << 10)?;
        socket.set_tcp_user_timeout(Some(Duration::from_secs(300)))?;
    }
    Ok(())
}
