//! Each obstacle has its own clock, and a turn in the merge queue has another.

use std::time::Duration;

use serde_json::json;

use super::journeys::in_review;
use super::world::{Policy, Weather, World, arrived};
use crate::lifecycle::{Progress, Wake};
use crate::model::fixtures::{change, close};
use crate::model::{
    Change, Diagnosis, Ending, Health, Merge, ObstacleKind, Phase, PullState, Status, WhoActs,
};

fn approved(merge: Merge) -> World {
    in_review(Weather { policy: Policy::AutoMerge, merge, ..Weather::default() })
}

/// What it waits for after so many seconds more, and whether that needs a person.
fn after(world: &mut World, seconds: i64) -> (ObstacleKind, bool) {
    world.pass(seconds);
    world.run();
    let wait = world.request.state.wait().unwrap();
    (wait.kind, wait.needs_person)
}

#[test]
fn a_failing_step_needs_a_person_after_a_minute_and_a_new_failure_starts_afresh() {
    // A status is posted after the review has been shown and saved, in each run anew.
    for failing in ["Pull", "PostStatus"] {
        let mut world = in_review(Weather::default());
        for _ in 0..2 {
            world.weather.failing = Some(failing);
            assert_eq!(after(&mut world, 3600), (ObstacleKind::Retry, false), "{failing}");
            assert_eq!(after(&mut world, 59), (ObstacleKind::Retry, false), "{failing}");
            assert_eq!(after(&mut world, 1), (ObstacleKind::Retry, true), "{failing}");
            world.weather.failing = None;
            assert_eq!(after(&mut world, 1), (ObstacleKind::Review, true), "{failing}");
        }
    }
}

#[test]
fn an_outage_does_not_use_up_the_time_that_git_has_to_show_a_merge() {
    let mut world = in_review(Weather::default());
    world.weather.failing = Some("Pull");
    for _ in 0..20 {
        after(&mut world, 30);
    }
    world.merge_on_forge();
    (world.weather.failing, world.weather.git_lags) = (None, true);
    assert_eq!(after(&mut world, 30), (ObstacleKind::MergeCommit, false));
    assert_eq!(after(&mut world, 14), (ObstacleKind::MergeCommit, false));
    world.pass(1);
    world.run();
    assert_eq!(world.request.phase(), Phase::Failed);
}

#[test]
fn a_merge_during_an_outage_ends_ready_though_git_then_lags() {
    let mut world = in_review(Weather::default());
    world.weather.failing = Some("Pull");
    for seconds in [0, 1, 1, 2, 4, 8] {
        assert_eq!(after(&mut world, seconds).0, ObstacleKind::Retry);
    }
    world.merge_on_forge();
    (world.weather.failing, world.weather.git_lags) = (None, true);
    for seconds in [16, 1, 1] {
        assert_eq!(after(&mut world, seconds), (ObstacleKind::MergeCommit, false));
    }
    world.weather.git_lags = false;
    world.settle();
    assert_eq!(world.request.phase(), Phase::Ready);
}

#[test]
fn a_view_that_is_not_confirmed_ends_nothing_and_is_soon_looked_at_again() {
    let cluster = Progress::unconfirmed("the view to catch up".into());
    let mut world =
        World::new(Weather { policy: Policy::AutoMerge, cluster, ..Weather::default() });
    assert_eq!(world.settle().wake, Wake::After(Duration::from_secs(2)));
    assert_eq!(after(&mut world, 2), (ObstacleKind::Sync, false));
    world.weather.cluster = arrived(Health::Ready);
    world.settle();
    assert_eq!(world.request.phase(), Phase::Ready);
}

#[test]
fn a_busy_forge_needs_a_person_for_good_but_each_turn_gets_its_minute() {
    let mut world = approved(Merge::Busy("it is being checked".into()));
    assert_eq!(after(&mut world, 59), (ObstacleKind::ForgeBusy, false));
    assert!(world.run().keeps_turn);
    assert_eq!(after(&mut world, 1), (ObstacleKind::ForgeBusy, true));
    assert_eq!(world.first_since, None);

    world.weather.is_behind_others = true;
    assert_eq!(after(&mut world, 300), (ObstacleKind::ForgeBusy, true));
    world.weather.is_behind_others = false;
    assert_eq!(after(&mut world, 1), (ObstacleKind::ForgeBusy, true));
    let sleep = world.run();
    assert_eq!((sleep.keeps_turn, sleep.wake), (true, Wake::After(Duration::from_millis(250))));
}

#[test]
fn a_forge_that_stays_busy_gets_the_change_on_the_tip() {
    let mut world = approved(Merge::Busy("it is being checked".into()));
    world.tip = 1;
    after(&mut world, 6);
    assert_eq!(world.pushes, 1);
    after(&mut world, 1);
    after(&mut world, 1);
    assert_eq!((world.pushes, world.branch.as_deref()), (2, Some("1@1")));
}

#[test]
fn a_failure_in_between_does_not_restart_an_obstacles_clock() {
    let mut world = approved(Merge::Checking("lint".into()));
    world.weather.failing = Some("Merge");
    assert_eq!(after(&mut world, 7199), (ObstacleKind::Retry, false));
    world.weather.failing = None;
    assert_eq!(after(&mut world, 0), (ObstacleKind::Checks, false));
    assert_eq!(after(&mut world, 1), (ObstacleKind::Checks, true));
}

#[test]
fn a_contested_request_keeps_its_turn_through_a_quarter_of_an_hour_of_checks() {
    let mut world = approved(Merge::Checking("lint".into()));
    assert!(!world.run().keeps_turn);
    (world.tip, world.touched) = (1, 1);
    assert!(world.run().keeps_turn);
    world.pass(15 * 60);
    assert!(!world.run().keeps_turn);
}

#[test]
fn a_merge_that_the_forge_has_missed_is_taken_after_a_minute_without_a_turn() {
    let mut world = in_review(Weather { is_behind_others: true, ..Weather::default() });
    world.approve();
    assert_eq!(after(&mut world, 0), (ObstacleKind::MergeTurn, false));
    (world.has_landed, world.has_our_commit) = (true, true);
    assert_eq!(after(&mut world, 600), (ObstacleKind::MergeConfirmation, false));
    assert_eq!(after(&mut world, 59), (ObstacleKind::MergeConfirmation, false));
    assert_eq!(after(&mut world, 1), (ObstacleKind::Sync, false));
    assert_eq!(world.pull, Some(PullState::Closed));
}

#[test]
fn a_change_that_came_into_git_by_other_means_stays_a_conflict() {
    let mut world = in_review(Weather::default());
    world.has_landed = true;
    after(&mut world, 0);
    for _ in 0..3 {
        assert_eq!(after(&mut world, 60), (ObstacleKind::AlreadyInGit, true));
    }
}

#[test]
fn a_pull_request_counts_as_deleted_only_when_it_stays_missing() {
    let mut world = in_review(Weather::default());
    for (is_missing, kind) in [
        (true, ObstacleKind::PullMissing),
        (false, ObstacleKind::Review),
        (true, ObstacleKind::PullMissing),
    ] {
        world.weather.is_pull_missing = is_missing;
        assert_eq!(after(&mut world, 60).0, kind);
    }
    world.pass(1);
    world.run();
    assert_eq!(world.request.phase(), Phase::Rejected);
}

#[test]
fn a_pull_request_that_was_seen_while_it_waits_for_its_turn_is_no_longer_missing() {
    let mut world = in_review(Weather { is_behind_others: true, ..Weather::default() });
    world.approve();
    for _ in 0..2 {
        world.weather.is_pull_missing = true;
        assert_eq!(after(&mut world, 60).0, ObstacleKind::PullMissing);
        world.weather.is_pull_missing = false;
        assert_eq!(after(&mut world, 60).0, ObstacleKind::MergeTurn);
    }
}

#[test]
fn an_ended_request_asks_the_forge_for_a_minute_once_git_has_its_change() {
    let mut world = in_review(Weather::default());
    world.call(close(Ending::Rejected));
    world.run();
    world.pass(3600);
    world.has_landed = true;
    assert_eq!(world.run().wake, Wake::After(Duration::from_millis(250)));
    world.pass(60);
    assert_eq!((world.run().wake, world.request.phase()), (Wake::OnChange, Phase::Rejected));
}

#[test]
fn the_younger_of_two_outdated_pull_requests_waits_before_it_is_pushed_again() {
    let mut world = in_review(Weather { has_older_rival: true, ..Weather::default() });
    (world.tip, world.touched) = (1, 1);
    after(&mut world, 4);
    assert_eq!(world.pushes, 1);
    after(&mut world, 1);
    assert_eq!(world.pushes, 2);
}

#[test]
fn a_fault_just_after_an_update_has_arrived_may_be_the_one_that_it_mends() {
    let diagnosis = Some(Diagnosis::of(&"A/b", "quota", WhoActs::Platform, "fails").into());
    let cluster = arrived(Status { health: Health::Failing, diagnosis });
    let update = Change { old: Some(json!({})), ..change("payments", "cart") };
    let mut world =
        World::of(Weather { policy: Policy::AutoMerge, cluster, ..Weather::default() }, update);
    assert_eq!(world.settle().wake, Wake::After(Duration::from_secs(5)));
    assert_eq!(after(&mut world, 4), (ObstacleKind::Crossplane, false));
    assert_eq!(after(&mut world, 2), (ObstacleKind::Crossplane, true));

    // Days of failing are not held against the resource once it is mended.
    after(&mut world, 3 * 24 * 3600);
    world.weather.cluster = arrived(Health::Progressing);
    assert_eq!(after(&mut world, 1), (ObstacleKind::Crossplane, false));
    assert_eq!(after(&mut world, 24 * 3600), (ObstacleKind::Crossplane, true));
}
