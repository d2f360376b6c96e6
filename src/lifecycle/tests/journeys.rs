//! A request's usual ways, and a crash at each point of them.

use itertools::Itertools;
use serde_json::json;

use super::world::{Policy, Weather, World};
use crate::lifecycle::{Blocker, Wake};
use crate::model::fixtures::{change, close};
use crate::model::{
    BranchRule, Change, CommitStatus, Ending, Phase, PullState, Review, WaitingFor,
};

pub fn in_review(weather: Weather) -> World {
    let mut world = World::new(weather);
    world.settle();
    assert_eq!(world.request.phase(), Phase::InReview);
    world
}

fn phases(world: &World) -> String {
    world.request.timeline.iter().map(|entry| entry.phase).dedup().join(" ")
}

#[test]
fn a_pull_request_waits_for_its_approval_with_no_timer_and_is_then_merged() {
    let mut world = in_review(Weather::default());
    assert_eq!(world.statuses["1@0"], CommitStatus::Pending);
    assert_eq!((world.run().wake, world.request.needs_person()), (Wake::OnChange, true));
    world.approve();
    world.settle();
    assert_eq!(phases(&world), "queued in_review syncing provisioning ready");
}

#[test]
fn a_crash_before_any_action_costs_only_time() {
    for crash_at in 0.. {
        let mut world = World::new(Weather { policy: Policy::AutoMerge, ..Weather::default() });
        let mut actions = 0..;
        for _ in 0..6 {
            world.run_amid(|_| actions.next() != Some(crash_at));
        }
        assert_eq!(phases(&world), "queued in_review syncing provisioning ready", "{crash_at}");
        assert_eq!((world.pulls_opened, world.branch.as_deref()), (1, Some("1@0")), "{crash_at}");
        if actions.start < crash_at {
            break;
        }
    }
}

#[test]
fn nothing_is_pushed_while_a_policy_or_the_branchs_rule_wants_an_approval() {
    let one_review = BranchRule { reviews: Some(1), requires_status: false };
    for weather in [
        Weather { policy: Policy::RequireApproval, ..Weather::default() },
        Weather { rule: one_review, ..Weather::default() },
    ] {
        let mut world = World::new(weather);
        world.settle();
        assert_eq!((world.request.phase(), world.pushes), (Phase::AwaitingApproval, 0));
        world.approve();
        world.settle();
        assert_eq!(world.request.phase(), Phase::Ready);
    }
}

#[test]
fn a_request_waits_for_those_before_it_and_fails_with_them() {
    let blocker =
        |is_final| vec![Blocker { description: "one".into(), needs_person: false, is_final }];
    for (then, end) in [(Vec::new(), Phase::InReview), (blocker(true), Phase::Failed)] {
        let mut world = World::new(Weather { blockers: blocker(false), ..Weather::default() });
        assert_eq!((world.settle().wake, world.request.phase()), (Wake::RECHECK, Phase::Waiting));
        world.weather.blockers = then;
        world.settle();
        assert_eq!(world.request.phase(), end);
    }
}

#[test]
fn an_amendment_takes_back_the_forges_reviews_and_is_pushed_as_a_new_commit() {
    let mut world = in_review(Weather::default());
    world.reviews.push(Review { reviewer: 1, commit: Some("1@0".into()) });
    world.run();
    assert_eq!(world.statuses["1@0"], CommitStatus::Success);
    world.amend(2);
    world.settle();
    assert!(
        world
            .statuses
            .iter()
            .map(|(head, it)| (head.as_str(), *it))
            .eq([("1@0", CommitStatus::Pending), ("2@0", CommitStatus::Pending)])
    );
    assert!(world.reviews.is_empty() && world.request.is_published());
}

#[test]
fn an_amendment_during_a_run_is_not_merged_over() {
    let mut world = in_review(Weather::default());
    world.approve();
    let mut is_amended = false;
    let ended = world.run_amid(|world| {
        if world.first_since.is_some() && !std::mem::replace(&mut is_amended, true) {
            world.amend(2);
        }
        true
    });
    assert!(is_amended && ended.is_none() && !world.has_landed);
}

#[test]
fn a_pull_request_is_pushed_again_only_when_it_no_longer_merges_as_it_should() {
    let mut world = in_review(Weather::default());
    world.tip = 1;
    world.run();
    assert_eq!(world.pushes, 1);
    (world.tip, world.touched) = (2, 2);
    world.run();
    assert_eq!((world.pushes, world.branch.as_deref()), (2, Some("1@2")));
}

#[test]
fn a_denial_fails_the_status_and_a_mended_policy_lets_it_go_on() {
    let mut world = in_review(Weather::default());
    world.approve();
    world.weather.policy = Policy::Deny;
    world.run();
    assert!(world.request.waits_for(WaitingFor::Conflict) && !world.has_landed);
    assert_eq!(world.statuses["1@0"], CommitStatus::Failure);
    world.weather.policy = Policy::Allow;
    world.settle();
    assert_eq!(world.request.phase(), Phase::Ready);
}

#[test]
fn somebody_elses_push_voids_the_approval_and_is_never_overwritten() {
    let mut world = in_review(Weather::default());
    world.approve();
    world.set_head("theirs".into());
    (world.tip, world.touched) = (1, 1);
    world.run();
    assert!(world.request.is_taken_over() && !world.request.is_approved());
    assert_eq!((world.pushes, world.has_landed), (1, false));
}

#[test]
fn a_cancel_holds_once_the_forge_has_closed_and_a_merge_wins_even_then() {
    let mut world = in_review(Weather { ignores_close: true, ..Weather::default() });
    world.call(close(Ending::Cancelled));
    world.run();
    assert_eq!(world.request.phase(), Phase::InReview);
    world.weather.ignores_close = false;
    world.run();
    assert_eq!((world.request.phase(), &world.pull), (Phase::Cancelled, &Some(PullState::Closed)));
    world.merge_on_forge();
    world.settle();
    assert_eq!(phases(&world), "queued in_review cancelled syncing provisioning ready");
}

#[test]
fn a_status_that_cannot_be_posted_does_not_cost_a_place_in_the_merge_queue() {
    let mut world = in_review(Weather { is_behind_others: true, ..Weather::default() });
    world.approve();
    world.weather.failing = Some("PostStatus");
    let sleep = world.run();
    assert_eq!((sleep.wake, sleep.keeps_turn), (Wake::Retry(None), true));
}

#[test]
fn a_dropped_part_is_noted_once_while_it_is_still_on_the_cluster() {
    let update = Change { old: Some(json!({})), ..change("payments", "cart") };
    let mut world = World::of(Weather::default(), update);
    world.settle();
    world.weather.notes = vec!["The update removes Node/b".into()];
    world.run();
    world.run();
    let notes = world.request.timeline.iter().filter(|entry| entry.message.contains("Node/b"));
    assert_eq!(notes.count(), 1);
}

#[test]
fn a_new_loss_voids_any_kind_of_approval_and_a_person_may_accept_it() {
    let by_person = |world: &mut World| world.approve();
    let on_forge = |world: &mut World| {
        world.reviews.push(Review { reviewer: 1, commit: world.branch.clone() })
    };
    for (policy, approve) in [
        (Policy::Allow, by_person as fn(&mut World)),
        (Policy::Allow, on_forge),
        (Policy::AutoMerge, |_| ()),
    ] {
        let mut world =
            World::new(Weather { policy, loss: Some("the server"), ..Weather::default() });
        world.run();
        let digest = world.request.revision.digest.clone();
        approve(&mut world);
        world.settle();
        let request = &world.request;
        assert_eq!(
            (request.phase(), request.is_approved(), request.needs_person()),
            (Phase::InReview, false, true)
        );
        assert!(
            request.revision.needs_review
                && request.revision.digest != digest
                && request.is_published()
        );
        assert!(
            world.statuses.values().all(|it| *it == CommitStatus::Pending),
            "{:?}",
            world.statuses
        );
        world.approve();
        world.settle();
        assert_eq!(world.request.phase(), Phase::Ready);
    }
}

#[test]
fn a_function_that_has_come_to_refuse_it_holds_the_merge_until_that_ends() {
    let mut world = in_review(Weather { is_refused_by_function: true, ..Weather::default() });
    world.approve();
    assert_eq!(world.settle().wake, Wake::RECHECK);
    assert!(world.request.waits_for(WaitingFor::Conflict) && world.request.is_approved());
    world.weather.is_refused_by_function = false;
    world.settle();
    assert_eq!(world.request.phase(), Phase::Ready);
}
