//! The open connections, and the memory that waits on slow ones.
//!
//! Refusing new connections at a limit would lock everybody out, and behind a proxy an address
//! tells nobody apart. So the caller who holds the most loses their oldest, and all connections
//! on which no token has been accepted count as one caller's.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::Extension;
use axum::body::{Bytes, HttpBody};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

const MOST_CONNECTIONS: usize = 2048;
/// For each caller: replies that are not read yet, and bodies that are not whole yet.
const MOST_BUFFERED_BYTES: usize = 64 << 20;
/// A smaller reply goes to the kernel at once.
const SMALLEST_BUFFERED_REPLY: u64 = 64 << 10;

pub struct Connections {
    slots: Arc<Semaphore>,
    entries: Mutex<BTreeMap<u64, Entry>>,
    /// Gives ids, and the order of calls.
    counter: AtomicU64,
}

struct Entry {
    /// Who made its latest call.
    caller: Option<Arc<str>>,
    last_used: u64,
    buffered: usize,
    evicted: CancellationToken,
}

/// The connection that a call came on.
#[derive(Clone)]
pub struct Connection {
    pub peer: IpAddr,
    id: u64,
    all: Arc<Connections>,
}

/// A connection's place among the open ones.
pub struct Slot {
    pub connection: Connection,
    evicted: CancellationToken,
    _permit: Option<OwnedSemaphorePermit>,
}

/// Bytes that count against a connection's caller until this is dropped.
pub struct Buffered {
    connection: Connection,
    bytes: usize,
}

impl Connections {
    /// Leaves a quarter of the process's files to Git, the database and the clusters.
    pub fn within_file_limit() -> Self {
        #[cfg(target_os = "linux")]
        let files = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
        #[cfg(not(target_os = "linux"))]
        let files = Some(1024_u64);
        let room = files.and_then(|it| usize::try_from(it / 4 * 3).ok()).unwrap_or(usize::MAX);
        Self::new(room.clamp(1, MOST_CONNECTIONS))
    }

    fn new(most: usize) -> Self {
        let (entries, counter) = Default::default();
        Self { slots: Arc::new(Semaphore::new(most)), entries, counter }
    }

    /// At the limit, it evicts a connection and waits until that has closed.
    pub async fn admit(self: &Arc<Self>, peer: IpAddr) -> Slot {
        if self.slots.available_permits() == 0 {
            self.evict_one();
        }
        let permit = self.slots.clone().acquire_owned().await.ok();
        let (id, evicted) = (self.next(), CancellationToken::new());
        let entry = Entry { caller: None, last_used: id, buffered: 0, evicted: evicted.clone() };
        self.entries.lock().insert(id, entry);
        Slot { connection: Connection { peer, id, all: self.clone() }, evicted, _permit: permit }
    }

    fn evict_one(&self) {
        let entries = self.entries.lock();
        let held = entries.values().counts_by(|it| &it.caller);
        let first = entries.values().min_by_key(|it| (!held[&it.caller], it.last_used));
        if let Some(entry) = first {
            tracing::debug!(caller = entry.caller.as_deref(), "too many connections; closing one");
            entry.evicted.cancel();
        }
    }

    fn next(&self) -> u64 {
        self.counter.fetch_add(1, Ordering::Relaxed)
    }
}

impl Slot {
    pub async fn run_until_evicted(self, work: impl Future) {
        self.evicted.run_until_cancelled(work).await;
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.connection.all.entries.lock().remove(&self.connection.id);
    }
}

impl Connection {
    /// A proxy sends the calls of many over one connection, so each begins as nobody's.
    pub fn begin_call(&self) {
        self.update(|entry| (entry.caller, entry.last_used) = (None, self.all.next()));
    }

    pub fn belongs_to(&self, caller: &str) {
        self.update(|entry| entry.caller = Some(caller.into()));
    }

    pub fn has_caller(&self) -> bool {
        self.update(|entry| entry.caller.is_some()).unwrap_or_default()
    }

    pub fn buffer(&self) -> Buffered {
        Buffered { connection: self.clone(), bytes: 0 }
    }

    fn update<T>(&self, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.all.entries.lock().get_mut(&self.id).map(change)
    }
}

impl Buffered {
    /// Evicts the caller's oldest buffers that no longer fit. The newest stays, whatever its size.
    pub fn grow_to(&mut self, bytes: usize) {
        let mut entries = self.connection.all.entries.lock();
        let own = entries.get_mut(&self.connection.id).filter(|_| bytes > self.bytes);
        let Some(own) = own else { return };
        own.buffered += bytes - std::mem::replace(&mut self.bytes, bytes);
        let caller = own.caller.clone();
        let rivals = entries
            .values()
            .filter(|it| it.buffered > 0 && it.caller == caller && !it.evicted.is_cancelled());
        let mut total = 0;
        for (newer, entry) in rivals.sorted_by_key(|it| !it.last_used).enumerate() {
            total += entry.buffered;
            if newer > 0 && total > MOST_BUFFERED_BYTES {
                entry.evicted.cancel();
            }
        }
    }
}

impl Drop for Buffered {
    fn drop(&mut self) {
        self.connection.update(|entry| entry.buffered -= self.bytes);
    }
}

/// Counts a large reply against its caller until the last of it has been written.
pub async fn count_reply(
    Extension(connection): Extension<Connection>,
    call: Request,
    next: Next,
) -> Response {
    struct Counted {
        bytes: Bytes,
        _buffered: Buffered,
    }
    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.bytes
        }
    }

    let reply = next.run(call).await;
    if reply.body().size_hint().exact().is_none_or(|it| it < SMALLEST_BUFFERED_REPLY) {
        return reply;
    }
    // A body of known size is in memory already, so taking it neither copies nor fails.
    let (parts, body) = reply.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
    let mut buffered = connection.buffer();
    buffered.grow_to(bytes.len());
    Response::from_parts(parts, Bytes::from_owner(Counted { bytes, _buffered: buffered }).into())
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use futures::FutureExt;

    use super::*;

    const PEER: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

    /// One connection for each caller, of which an empty one has sent no token.
    fn opened(all: &Arc<Connections>, callers: &[&str]) -> Vec<Slot> {
        let open = |caller: &&str| {
            let slot = all.admit(PEER).now_or_never().unwrap();
            if !caller.is_empty() {
                slot.connection.belongs_to(caller);
            }
            slot
        };
        callers.iter().map(open).collect()
    }

    fn evicted(slots: &[Slot]) -> Vec<usize> {
        slots.iter().positions(|it| it.evicted.is_cancelled()).collect()
    }

    #[test]
    fn whoever_holds_the_most_connections_loses_the_oldest() {
        for (callers, loser) in [(["ann", "", "bob", ""], 1), (["", "ann", "bob", "bob"], 2)] {
            let all = Arc::new(Connections::new(4));
            let mut slots = opened(&all, &callers);
            let mut next = Box::pin(all.admit(PEER));
            assert!(next.as_mut().now_or_never().is_none());
            assert_eq!(evicted(&slots), [loser]);
            slots.remove(loser);
            assert!(next.now_or_never().is_some());
        }
    }

    #[test]
    fn a_caller_who_buffers_too_much_loses_only_their_own_oldest() {
        let all = Arc::new(Connections::new(8));
        let slots = opened(&all, &["ann", "bob", "bob", "bob", "bob"]);
        let buffer = |at: usize, bytes| {
            let mut buffered = slots[at].connection.buffer();
            buffered.grow_to(bytes);
            buffered
        };
        let half = MOST_BUFFERED_BYTES / 2;
        drop(buffer(1, half));
        let _held = [buffer(0, 3 * half), buffer(2, half), buffer(3, half)];
        assert!(evicted(&slots).is_empty());
        let _more = buffer(4, 1);
        assert_eq!(evicted(&slots), [2]);
    }
}
