//! An issuer's public keys. One task fetches them, so that no caller can make it fetch more often
//! and no caller whose key is known waits for it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jsonwebtoken::DecodingKey;
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::discovery::{Key, Source};
use crate::model::Problem;
use crate::tasks::Tasks;

/// A withdrawn key stops working after this long, or sooner if the issuer says so.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// However many tokens name an unknown key, the issuer is asked no more often than this.
const PAUSE_BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

pub struct KeySet {
    shared: Arc<Shared>,
    tasks: Tasks,
    /// Started by the first use.
    refresher: OnceLock<AbortOnDropHandle<()>>,
}

struct Shared {
    source: Source,
    state: watch::Sender<State>,
    wanted: Notify,
}

#[derive(Default)]
struct State {
    /// Those of the last fetch that worked: an old key is better than none while the issuer is away.
    keys: Vec<Key>,
    token_endpoint: Option<Url>,
    has_tried: bool,
    last_fetch_failed: bool,
    /// A fetch has just ended, and the next has to wait.
    is_pausing: bool,
}

impl KeySet {
    pub fn new(source: Source, tasks: &Tasks) -> Self {
        let shared = Shared { source, state: Default::default(), wanted: Notify::new() };
        Self { shared: Arc::new(shared), tasks: tasks.clone(), refresher: OnceLock::new() }
    }

    pub async fn find(&self, id: Option<&str>) -> Result<Arc<DecodingKey>, Problem> {
        let mut state = self.shared.state.subscribe();
        if let Some(key) = state.borrow().key(id) {
            return Ok(key);
        }
        self.start();

        self.shared.wanted.notify_waiters();
        match state.wait_for(|it| it.is_pausing).await {
            Ok(state) if !state.last_fetch_failed => state.key(id).ok_or_else(|| {
                Problem::unauthenticated("the issuer does not list the token's key")
            }),
            _ => Err(Problem::unavailable("the issuer's keys could not be fetched")),
        }
    }

    /// Waits for the first fetch, but only briefly: a page must load while the issuer is away.
    pub async fn token_endpoint(&self) -> Option<Url> {
        self.start();
        let mut state = self.shared.state.subscribe();
        let tried = tokio::time::timeout(Duration::from_secs(2), state.wait_for(|it| it.has_tried));
        tried.await.ok()?.ok()?.token_endpoint.clone()
    }

    fn start(&self) {
        self.refresher.get_or_init(|| {
            AbortOnDropHandle::new(
                self.tasks.spawn("refresh an issuer's keys", refresh(self.shared.clone())),
            )
        });
    }
}

impl State {
    fn key(&self, id: Option<&str>) -> Option<Arc<DecodingKey>> {
        let fits = |key: &&Key| key.id.as_deref() == id || (id.is_none() && self.keys.len() == 1);
        self.keys.iter().find(fits).map(|key| key.public.clone())
    }
}

async fn refresh(shared: Arc<Shared>) {
    let Shared { source, state, wanted } = &*shared;
    loop {
        let fetched = source.fetch().await;
        let lifetime = match &fetched {
            Ok(set) => set.max_age.map_or(KEPT_FOR, |age| age.min(KEPT_FOR)),
            Err(error) => {
                tracing::warn!("could not fetch an issuer's keys: {error:#}");
                PAUSE_AFTER_FAILURE
            }
        };
        state.send_modify(|state| {
            (state.has_tried, state.is_pausing) = (true, true);
            state.last_fetch_failed = fetched.is_err();
            if let Ok(set) = fetched {
                (state.keys, state.token_endpoint) = (set.keys, set.token_endpoint);
            }
        });
        tokio::time::sleep(PAUSE_BETWEEN_FETCHES).await;
        // Listening before the pause ends, so that no caller's notification is missed.
        let notified = wanted.notified();
        state.send_modify(|state| state.is_pausing = false);
        let _ =
            tokio::time::timeout(lifetime.saturating_sub(PAUSE_BETWEEN_FETCHES), notified).await;
    }
}
