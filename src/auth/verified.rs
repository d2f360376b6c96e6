//! The tokens that have passed, since a client sends the same one again and a signature is slow
//! to check.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use jiff::Timestamp;
use jsonwebtoken::DecodingKey;
use parking_lot::Mutex;

use super::token::hash;
use crate::model::Caller;

const MOST: usize = 1024;

/// A token is kept until it expires, or until its issuer's keys are fetched again, which drops
/// the key that checked it.
#[derive(Default)]
pub struct Verified(Mutex<HashMap<String, (Weak<DecodingKey>, Caller)>>);

impl Verified {
    pub fn holder_of(&self, token: &str) -> Option<Caller> {
        let (hash, now) = (hash(token), Timestamp::now());
        let tokens = self.0.lock();
        let (key, caller) = tokens.get(&hash)?;
        (key.strong_count() > 0 && caller.expires? > now).then(|| caller.clone())
    }

    pub fn add(&self, token: &str, key: &Arc<DecodingKey>, caller: &Caller) {
        let mut tokens = self.0.lock();
        if tokens.len() >= MOST {
            tokens.clear();
        }
        tokens.insert(hash(token), (Arc::downgrade(key), caller.clone()));
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;
    use crate::model::Principal;

    fn key() -> Arc<DecodingKey> {
        Arc::new(DecodingKey::from_secret(&[7; 64]).unwrap())
    }

    fn alice_for(seconds: i64) -> Caller {
        let requester = Principal { id: "alice".into(), name: None, email: None, groups: vec![] };
        let expires = Some(Timestamp::now() + SignedDuration::from_secs(seconds));
        Caller { requester, actor: None, expires }
    }

    #[test]
    fn a_token_outlives_neither_its_time_nor_its_key() {
        let (verified, key) = (Verified::default(), key());
        let alice = alice_for(3600);
        verified.add("fresh", &key, &alice);
        verified.add("expired", &key, &alice_for(-1));

        assert_eq!(verified.holder_of("fresh"), Some(alice));
        assert_eq!(verified.holder_of("expired"), None);
        assert_eq!(verified.holder_of("unknown"), None);
        drop(key);
        assert_eq!(verified.holder_of("fresh"), None);
    }

    #[test]
    fn many_tokens_take_no_more_room() {
        let (verified, key) = (Verified::default(), key());
        (0..3 * MOST).for_each(|n| verified.add(&n.to_string(), &key, &alice_for(3600)));
        assert!(verified.0.lock().len() <= MOST);
    }
}
