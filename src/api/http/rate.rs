//! Rate limits: for each caller, and for each address whose calls prove no caller.

use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::connections::Connection;
use super::{App, console};
use crate::model::{Caller, Code, Problem, ProblemKind};

/// Anybody can write `X-Forwarded-For`, so all the addresses that one peer names are limited too.
const ADDRESSES_PER_PEER: u32 = 10;
/// Probes and what sign-in starts from. Each costs about as much as a refusal would.
const UNLIMITED: [&str; 4] = ["/healthz", "/readyz", "/metrics", "/v1/login"];

pub struct Rates {
    callers: Rate<String>,
    addresses: Rate<Address>,
    peers: Rate<IpAddr>,
    proxies: usize,
}

/// Where a call comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    peer: IpAddr,
    forwarded_for: Option<IpAddr>,
}

impl Rates {
    /// In calls a minute, of which zero is no limit. `proxies` stand between a client and us.
    pub fn new(for_a_caller: u32, for_an_address: u32, proxies: usize) -> Self {
        Self {
            callers: Rate::new(for_a_caller),
            addresses: Rate::new(for_an_address),
            peers: Rate::new(for_an_address.saturating_mul(ADDRESSES_PER_PEER)),
            proxies,
        }
    }

    pub(super) fn count_call(&self, caller: &Caller) -> Result<(), Problem> {
        self.callers.count(&caller.key(), "you are over the limit of calls a minute")
    }

    fn count_anonymous(&self, address: Address) -> Result<(), Problem> {
        let refusal = "your address is over the limit of calls a minute without a valid token";
        // In this order, so that an address over its limit takes nothing from its peer's.
        self.addresses.count(&address, refusal)?;
        self.peers.count(&address.peer, refusal)
    }

    /// Each proxy appends whom it has heard from. What stands further left is the client's word.
    fn address(&self, peer: IpAddr, headers: &HeaderMap) -> Address {
        let lines = headers.get_all("x-forwarded-for").iter();
        let hops = lines.flat_map(|line| line.as_bytes().split(|it| *it == b','));
        let client = hops.rev().take(self.proxies).last().and_then(|hop| {
            let hop = str::from_utf8(hop).ok()?.trim();
            hop.parse().or_else(|_| hop.parse().map(|it: SocketAddr| it.ip())).ok()
        });
        Address { peer: subscriber(peer), forwarded_for: client.map(subscriber) }
    }
}

/// Whoever has one IPv6 address has its whole /64.
fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(it) => Ipv6Addr::from_bits(it.to_bits() >> 64 << 64).into(),
        other => other,
    }
}

/// A valid token or signature is never refused for its address, which many may share.
pub(super) async fn limit_anonymous(
    State(app): State<App>,
    Extension(connection): Extension<Connection>,
    mut call: Request,
    next: Next,
) -> Response {
    let address = app.rates.address(connection.peer, call.headers());
    call.extensions_mut().insert(address);
    let path = call.uri().path();
    if UNLIMITED.contains(&path) || path.starts_with("/.well-known/") {
        return next.run(call).await;
    }
    let may_prove_itself = path.starts_with("/v1/webhooks/")
        || (call.headers().contains_key(header::AUTHORIZATION)
            && (path.starts_with("/v1/") || path == "/mcp"));
    if may_prove_itself {
        let reply = next.run(call).await;
        let has_failed = reply.status().is_client_error() && !connection.has_caller();
        let refusal = has_failed.then(|| app.rates.count_anonymous(address).err()).flatten();
        return refusal.map_or(reply, Problem::into_response);
    }
    match app.rates.count_anonymous(address) {
        Ok(()) => {}
        // Signed-in people need these too, and all their cost is in compressing them.
        Err(_) if console::serves(path) => _ = call.headers_mut().remove(header::ACCEPT_ENCODING),
        Err(refusal) => return refusal.into_response(),
    }
    next.run(call).await
}

struct Rate<K: Hash + Eq + Clone> {
    limiter: Option<DefaultKeyedRateLimiter<K>>,
    calls: AtomicUsize,
}

impl<K: Hash + Eq + Clone> Rate<K> {
    const FORGET_EVERY: usize = 10_000;

    fn new(per_minute: u32) -> Self {
        let quota = NonZeroU32::new(per_minute).map(Quota::per_minute);
        Self { limiter: quota.map(RateLimiter::keyed), calls: AtomicUsize::new(0) }
    }

    fn count(&self, key: &K, refusal: &str) -> Result<(), Problem> {
        let Some(limiter) = &self.limiter else { return Ok(()) };
        // The limiter keeps every key until it is told to drop those that have gone quiet.
        if self.calls.fetch_add(1, Ordering::Relaxed).is_multiple_of(Self::FORGET_EVERY) {
            limiter.retain_recent();
        }
        limiter.check_key(key).map_err(|until| {
            let retry_after = until.wait_time_from(limiter.clock().now());
            Problem::new(ProblemKind::TooFast { retry_after }, Code::RateLimited, refusal)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(rates: &Rates, forwarded: &[&str]) -> Address {
        let mut headers = HeaderMap::new();
        forwarded.iter().for_each(|it| _ = headers.append("x-forwarded-for", it.parse().unwrap()));
        rates.address([127, 0, 0, 1].into(), &headers)
    }

    #[test]
    fn the_client_is_whom_the_outermost_proxy_heard_from() {
        let cases: [(usize, &[&str], Option<&str>); 8] = [
            (1, &[], None),
            (0, &["192.0.2.1"], None),
            (1, &["192.0.2.9, 192.0.2.1"], Some("192.0.2.1")),
            (2, &["192.0.2.9, 192.0.2.1", "192.0.2.2"], Some("192.0.2.1")),
            (2, &["192.0.2.1:4711"], Some("192.0.2.1")),
            (1, &["2001:db8::7"], Some("2001:db8::")),
            (1, &["::ffff:192.0.2.1"], Some("192.0.2.1")),
            (1, &["192.0.2.1, unknown"], None),
        ];
        for (proxies, forwarded, client) in cases {
            let found = address(&Rates::new(1, 1, proxies), forwarded).forwarded_for;
            assert_eq!(found, client.map(|it| it.parse().unwrap()), "{forwarded:?}");
        }
    }

    #[test]
    fn an_address_cannot_use_up_its_proxy_nor_a_peer_escape_by_naming_many() {
        let rates = Rates::new(1, 1, 1);
        let passes = |n| rates.count_anonymous(address(&rates, &[&format!("192.0.2.{n}")])).is_ok();
        assert_eq!((0..50).filter(|_| passes(0)).count(), 1);
        assert_eq!((1..50).filter(|n| passes(*n)).count(), 9);
    }
}
