//! Random facts, calls, crashes and clock jumps. `TEST_SEED` picks other ones.

use std::collections::BTreeSet;

use itertools::Itertools;
use jiff::SignedDuration;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use strum::{IntoEnumIterator, VariantNames};

use super::world::{Policy, Weather, World, arrived};
use crate::lifecycle::{Blocker, Progress, Wake};
use crate::model::fixtures::{change, close};
use crate::model::{
    BranchRule, Change, Diagnosis, Ending, Health, Merge, Obstacle, ObstacleKind, Phase, PullState,
    RequestEvent, Review, Status, WhoActs,
};

const LIVES: u64 = 1500;
const STEPS: usize = 30;

struct Dice(ChaCha8Rng);

impl Dice {
    fn one_in(&mut self, count: u32) -> bool {
        self.0.random_ratio(1, count)
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among.choose(&mut self.0).unwrap().clone()
    }

    fn weather(&mut self) -> Weather {
        let (why, reviews) =
            (|| "why".to_owned(), self.pick(&[None, Some(0), Some(0), Some(1), Some(2)]));
        let blocker =
            Blocker { description: why(), needs_person: self.one_in(4), is_final: self.one_in(8) };
        let failing = |who_acts| Status {
            health: Health::Failing,
            diagnosis: Some(Diagnosis::of(&"A/b", "quota", who_acts, "fails").into()),
        };
        let deferred = Diagnosis {
            rule: Some(Diagnosis::MAINTENANCE_WINDOW.to_owned()),
            ..Diagnosis::of(&"A/b", "transient", WhoActs::Nobody, "waits")
        };
        let word = self.pick(&[
            "Read",
            "Run",
            "Pull",
            "Push",
            "Merge",
            "PostStatus",
            "Revoke",
            "Describe",
            "Close",
        ]);
        Weather {
            policy: self.pick(&[
                Policy::Allow,
                Policy::Allow,
                Policy::Allow,
                Policy::AutoMerge,
                Policy::AutoMerge,
                Policy::RequireApproval,
                Policy::Deny,
            ]),
            loss: self.pick(&[None, None, None, Some("a"), Some("b")]),
            is_refused_by_function: self.one_in(12),
            rule: BranchRule { reviews, requires_status: self.one_in(2) },
            blockers: Vec::from_iter(self.one_in(4).then_some(blocker)),
            has_conflict: self.one_in(10),
            has_older_rival: self.one_in(2),
            is_behind_others: self.one_in(4),
            merge: self.pick(&[
                Merge::Done,
                Merge::Queued,
                Merge::Behind,
                Merge::Busy(why()),
                Merge::Checking(why()),
                Merge::Refused(why()),
            ]),
            failing: self.one_in(4).then_some(word),
            is_pull_missing: self.one_in(20),
            ignores_close: self.one_in(3),
            may_dismiss: !self.one_in(4),
            git_lags: self.one_in(5),
            cluster: self.pick(&[
                arrived(Health::Ready),
                arrived(Health::Progressing),
                arrived(failing(WhoActs::Platform)),
                arrived(failing(WhoActs::Nobody)),
                arrived(Status { health: Health::Progressing, diagnosis: Some(deferred.into()) }),
                Progress::unknown(why()),
                Progress::unconfirmed(why()),
                Progress::undelivered(Health::Missing, why()),
            ]),
            is_replaced: self.one_in(10),
            notes: Vec::from_iter(self.one_in(4).then(why)),
        }
    }

    /// One thing that happens outside the job.
    fn disturb(&mut self, world: &mut World) {
        match self.0.random_range(0..40) {
            0..8 => world.weather = self.weather(),
            8..14 => world.approve(),
            14..18 => world.amend(self.pick(&[1, 2])),
            18..26 => {
                world.pass(self.pick(&[1, 1, 10, 20, 70, 1000, 10_000, 200_000, -30, -200_000]))
            }
            26..29 => world.tip += 1,
            29..32 => (world.tip, world.touched) = (world.tip + 1, world.tip + 1),
            32..34 => world.reviews.push(Review { reviewer: 1, commit: world.branch.clone() }),
            34 => {
                _ = world.call(close(self.pick(&[
                    Ending::Cancelled,
                    Ending::Rejected,
                    Ending::Unchanged,
                ])))
            }
            35 => world.merge_on_forge(),
            36 if matches!(world.pull, Some(PullState::Open { .. })) => {
                world.pull = Some(PullState::Closed)
            }
            37 if world.pull.is_some() => world.set_head("theirs".into()),
            38 if world.pull.is_some() => {
                (world.has_landed, world.has_our_commit) = (true, self.one_in(2))
            }
            _ => {}
        }
    }
}

/// Written apart from the state machine, from the documented phases.
fn is_legal(from: Phase, to: Phase) -> bool {
    use Phase::*;
    match to {
        AwaitingApproval => matches!(from, Waiting | Queued),
        Waiting => from == AwaitingApproval,
        Queued => matches!(from, AwaitingApproval | Waiting),
        InReview => from == Queued,
        Syncing => matches!(from, Queued | InReview | Rejected | Cancelled | Failed),
        Provisioning | Deleting => from == Syncing,
        Ready => from == Provisioning,
        Deleted => from == Deleting,
        Superseded => matches!(from, Syncing | Provisioning | Deleting),
        Unchanged | Rejected | Cancelled | Failed => from.is_open(),
    }
}

fn check(world: &World) {
    let request = &world.request;
    for (from, to) in request.timeline.iter().map(|entry| entry.phase).dedup().tuple_windows() {
        assert!(is_legal(from, to), "{from} to {to}");
    }
    if request.approvals.is_any_given() {
        assert!(
            world.approved.contains(&request.revision.number),
            "an approval outlived its revision"
        );
    }
    assert!(!(request.is_approved() && request.approvals.is_any_missing()));
    assert!(world.pulls_opened <= 1);
}

/// Nobody acts, and the world stays as it is but for the forge's answer to a merge.
fn leave_alone(world: &mut World, dice: &mut Dice) {
    let passing = [Merge::Busy("busy".into()), Merge::Checking("checks".into()), Merge::Behind];
    let answers_vary = passing.contains(&world.weather.merge) && dice.one_in(2);
    // Each phase may take that long.
    let (mut phase, mut since) = (world.request.phase(), world.now);
    for _ in 0..200 {
        if answers_vary {
            world.weather.merge = dice.pick(&passing);
        }
        let wake = world.settle().wake;
        check(world);
        let request = &world.request;
        if request.phase().is_done() || request.needs_person() {
            return;
        }
        // The poll looks after those in review.
        assert!(wake != Wake::OnChange || request.phase() == Phase::InReview, "{request:#?}");
        if request.phase() != phase {
            (phase, since) = (request.phase(), world.now);
        }
        let longest = match request.state.obstacle().map(|it| it.wait.kind) {
            Some(ObstacleKind::MaintenanceWindow) => SignedDuration::from_hours(8 * 24),
            _ => Obstacle::LONGEST_STALL,
        };
        assert!(world.now.duration_since(since) < longest, "nobody is told: {:#?}", request.state);
        world.pass(dice.pick(&[1, 40, 7000, 40_000]));
    }
    panic!("it does not come to rest: {:#?}", world.request.state);
}

/// Once all is well and it is approved, only somebody else's push keeps a request from its end.
fn mend(world: &mut World) {
    world.weather = Weather::default();
    for _ in 0..4 {
        world.approve();
        world.settle();
        world.pass(120);
    }
    check(world);
    let is_in_git_by_other_means = world.has_landed && !world.has_our_commit;
    let is_theirs = world.branch.as_deref() == Some("theirs");
    assert!(
        world.request.phase().is_done() || is_theirs || is_in_git_by_other_means,
        "{:#?}",
        world.request.state
    );
}

#[test]
fn no_illegal_transition_no_stale_approval_and_no_obstacle_that_lasts_unseen() {
    let first = LIVES * std::env::var("TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut events, mut obstacles, mut phases) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for seed in first..first + LIVES {
        println!("life {seed}");
        let dice = &mut Dice(ChaCha8Rng::seed_from_u64(seed));
        let (create, old) = (change("payments", "cart"), Some(json!({})));
        let delete = Change { old: old.clone(), new: json!(null), ..create.clone() };
        let change = dice.pick(&[create.clone(), Change { old, ..create }, delete]);
        let world = &mut World::of(dice.weather(), change);
        for _ in 0..dice.0.random_range(0..STEPS) {
            dice.disturb(world);
            world.run_amid(|world| {
                if dice.one_in(12) {
                    dice.disturb(world);
                }
                !dice.one_in(30)
            });
            check(world);
        }
        leave_alone(world, dice);
        mend(world);
        events.append(&mut world.events_seen);
        obstacles.append(&mut world.obstacles_seen);
        phases.extend(world.request.timeline.iter().map(|entry| entry.phase));
    }

    // Otherwise the lives could all be dull, and prove nothing.
    let of_callers = [
        "Amended",
        "Approved",
        "ApprovedByRule",
        "CloseRequested",
        "NothingToMerge",
        "ChildrenChanged",
    ];
    events.extend(of_callers);
    assert_eq!(events, RequestEvent::VARIANTS.iter().copied().collect());
    assert_eq!(obstacles, ObstacleKind::iter().collect());
    assert_eq!(phases, Phase::iter().collect());
}
