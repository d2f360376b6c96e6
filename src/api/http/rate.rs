//! Rate limits: for each caller, and for each address whose calls prove no caller.

use std::hash::Hash;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::HeaderMap;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::model::{Caller, Code, Problem, ProblemKind};

/// Anybody can write `X-Forwarded-For`, so all the addresses that one peer names are limited too.
const ADDRESSES_PER_PEER: u32 = 10;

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

    pub(super) fn count_anonymous(&self, address: Address) -> Result<(), Problem> {
        let refusal = "your address is over the limit of calls a minute without a valid token";
        // In this order, so that an address over its limit takes nothing from its peer's.
        self.addresses.count(&address, refusal)?;
        self.peers.count(&address.peer, refusal)
    }

    /// Each proxy appends whom it has heard from. What stands further left is the client's word.
    pub(super) fn address(&self, peer: IpAddr, headers: &HeaderMap) -> Address {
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
