//! Named tasks, whose death does not go unseen.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[derive(Clone, Default)]
pub struct Tasks {
    /// Cancelled when the process is to end.
    pub shutdown: CancellationToken,
    /// The names of those that have died.
    dead: watch::Sender<Vec<String>>,
    draining: TaskTracker,
}

impl Tasks {
    /// For work that goes on until the shutdown, or until the handle aborts it. Any other end is
    /// its death.
    pub fn spawn(
        &self,
        name: impl Into<String>,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> JoinHandle<()> {
        tokio::spawn(self.clone().supervise(name.into(), work, false))
    }

    /// As [`Self::spawn`], for work that ends by itself after the shutdown, and is waited for.
    pub fn spawn_draining(
        &self,
        name: impl Into<String>,
        work: impl Future<Output = ()> + Send + 'static,
    ) {
        self.draining.spawn(self.clone().supervise(name.into(), work, false));
    }

    /// For work that has an end, so that only a panic is its death.
    pub fn spawn_once(
        &self,
        name: impl Into<String>,
        work: impl Future<Output = ()> + Send + 'static,
    ) {
        tokio::spawn(self.clone().supervise(name.into(), work, true));
    }

    async fn supervise(self, name: String, work: impl Future<Output = ()>, may_end: bool) {
        let has_panicked = AssertUnwindSafe(work).catch_unwind().await.is_err();
        if has_panicked || !(may_end || self.shutdown.is_cancelled()) {
            tracing::error!("the task \"{name}\" has died");
            self.dead.send_modify(|dead| dead.push(name));
        }
    }

    /// Why the process is no longer whole, if it is not.
    pub fn fault(&self) -> Option<String> {
        let dead = self.dead.borrow();
        (!dead.is_empty()).then(|| format!("these tasks have died: {}", dead.join(", ")))
    }

    pub async fn first_death(&self) {
        // The sender is ours, so the channel cannot close.
        let _ = self.dead.subscribe().wait_for(|dead| !dead.is_empty()).await;
    }

    /// Returns after the shutdown, once the draining tasks have ended.
    pub async fn drained(&self) {
        self.shutdown.cancelled().await;
        self.draining.close();
        self.draining.wait().await;
    }
}

/// Runs work that computes or blocks on a thread where it holds up no other task. A panic in it
/// goes to the caller.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(done) => done,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// For work on so many resources, in the middle of a task. Handing the thread's other tasks over
/// costs as much as a few of them do.
pub fn scanning<T>(resources: usize, work: impl FnOnce() -> T) -> T {
    const FEW: usize = 32;
    if resources > FEW { tokio::task::block_in_place(work) } else { work() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_task_that_panics_or_ends_early_is_named() {
        let tasks = Tasks::default();
        tasks.spawn("panics", async { panic!("on purpose") }).await.unwrap();
        tasks.spawn("returns", async {}).await.unwrap();
        tasks.first_death().await;
        assert_eq!(tasks.fault().unwrap(), "these tasks have died: panics, returns");
    }

    #[tokio::test]
    async fn an_abort_a_shutdown_and_the_end_of_single_work_are_no_deaths() {
        let tasks = Tasks::default();
        let aborted = tasks.spawn("aborted", std::future::pending());
        aborted.abort();
        assert!(aborted.await.is_err());
        tasks.clone().supervise("once".to_owned(), async {}, true).await;

        let (done, mut is_done) = tokio::sync::oneshot::channel();
        let shutdown = tasks.shutdown.clone();
        tasks.spawn_draining("draining", async move {
            shutdown.cancelled().await;
            done.send(()).unwrap();
        });
        tasks.shutdown.cancel();
        tasks.drained().await;
        assert_eq!((is_done.try_recv(), tasks.fault()), (Ok(()), None));
    }
}
