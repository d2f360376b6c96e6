//! The stand-in for the GitOps tool and Crossplane, which notes when it makes each thing ready.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::servers::world::World;
use crate::support::repo::Repo;

/// So many rounds an object stays unready, for a service that is too hasty to show itself.
const ROUNDS_AT_WORK: usize = 3;

pub struct StandIn<'a> {
    world: &'a World,
    repo: Repo,
    applied: BTreeSet<String>,
    /// Each object's path, and its rounds so far.
    at_work: BTreeMap<String, usize>,
    /// By name. Each time is from just before the write.
    pub ready_at: BTreeMap<String, Timestamp>,
}

impl<'a> StandIn<'a> {
    pub fn new(world: &'a World) -> Self {
        let (applied, at_work, ready_at) = Default::default();
        Self { world, repo: world.gitea.clone(), applied, at_work, ready_at }
    }

    pub async fn play_a_round(&mut self) {
        for (file, manifest) in self.repo.files("main") {
            if file.starts_with("claims/") && self.applied.insert(file) {
                self.at_work.insert(self.world.apply(&manifest).await, 0);
            }
        }
        for (path, rounds) in &mut self.at_work {
            *rounds += 1;
            if *rounds == ROUNDS_AT_WORK {
                self.ready_at.insert(path.rsplit('/').next().unwrap().into(), Timestamp::now());
            }
            // The first says "creating", and the second "ready".
            if [1, ROUNDS_AT_WORK].contains(rounds) {
                assert!(self.world.reconcile(path).await);
            }
        }
        self.at_work.retain(|_, rounds| *rounds < ROUNDS_AT_WORK);
    }
}
