use jiff::Timestamp;
use serde_json::json;

use super::MemberState::*;
use super::*;
use crate::model::fixtures::{self, change, person};
use crate::model::{
    ChangeStatus, Code, Diagnosis, Health, Obstacle, ObstacleKind, Phase, Request, RequestEvent,
    Revision, Status, Wait, WhoActs,
};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn campaign(waves: &[u32], tolerate: u32, states: &[MemberState]) -> Campaign {
    let brief = Brief { waves: waves.to_vec(), tolerate, ..Brief::default() };
    let resources = (0..states.len()).map(|n| (change("payments", &n.to_string()).resource, None));
    let mut campaign = Campaign::new(&person("starter"), brief, resources, NOW);
    campaign.members.iter_mut().zip(states).for_each(|(it, state)| it.state = *state);
    campaign.settle();
    campaign
}

fn steer(campaign: &mut Campaign, command: Command) -> Result<CampaignPhase, Code> {
    campaign.steer(&command, &person("starter")).map(|()| campaign.phase).map_err(|it| it.code)
}

fn skip(names: &[&str]) -> Command {
    let names = names.iter().map(|name| json!({"namespace": "payments", "name": name}));
    Command::Skip(serde_json::from_value(names.collect()).unwrap())
}

fn request_in(phase: Phase) -> Request {
    let changes = vec![change("payments", "0"), change("payments", "1")];
    let mut request = Request::new(
        &person("starter"),
        fixtures::target(),
        Revision::default(),
        changes,
        Vec::new(),
        NOW,
    );
    fixtures::move_to(&mut request, phase, NOW);
    request
}

#[test]
fn the_last_size_repeats_and_only_the_first_open_wave_is_due() {
    let waves =
        campaign(&[1, 2], 0, &[Pending; 6]).members.iter().map(|it| it.wave).collect::<Vec<_>>();
    assert_eq!(waves, [1, 2, 2, 3, 3, 4]);
    for (first, due) in [
        (Pending, vec![0]),
        (InReview, vec![]),
        (RollingOut, vec![]),
        (Ready, vec![1, 2]),
        (Failed, vec![]),
    ] {
        assert_eq!(campaign(&[1, 2], 0, &[first, Pending, Pending, Pending]).due(), due, "{first}");
    }
}

#[test]
fn it_pauses_only_past_the_failures_that_it_tolerates() {
    assert_eq!(campaign(&[1], 1, &[Failed, Pending]).due(), [1]);
    assert_eq!(campaign(&[1], 1, &[Failed, Ready]).phase, CampaignPhase::Done);
    assert_eq!(campaign(&[1], 1, &[Failed, Failed]).phase, CampaignPhase::Paused);
}

#[test]
fn what_is_merged_is_never_requested_again_and_has_to_be_skipped() {
    let mut campaign = campaign(&[2], 0, &[Failed, Failed, Pending]);
    campaign.members[0].request_phase = Some(Phase::Provisioning);
    assert_eq!(steer(&mut campaign.clone(), Command::Resume), Err(Code::TooManyFailures));
    assert_eq!(steer(&mut campaign, skip(&["0"])), Ok(CampaignPhase::Paused));
    assert_eq!(steer(&mut campaign, Command::Resume), Ok(CampaignPhase::Running));
    assert_eq!(campaign.due(), [1]);
}

#[test]
fn a_skip_does_not_end_a_persons_pause() {
    let mut campaign = campaign(&[1], 0, &[Failed, Pending]);
    steer(&mut campaign, Command::Pause).unwrap();
    assert_eq!(steer(&mut campaign, Command::Skip(None)), Ok(CampaignPhase::Paused));
}

#[test]
fn an_open_request_is_skipped_whole_and_then_withdrawn() {
    let (mut campaign, request) = (campaign(&[2], 0, &[Pending; 2]), request_in(Phase::InReview));
    campaign.members.iter_mut().for_each(|it| it.follow(&request, None, false));
    assert_eq!(steer(&mut campaign, skip(&["0"])), Err(Code::ChangePending));
    assert_eq!(steer(&mut campaign, skip(&["9"])), Err(Code::Invalid));
    assert_eq!(steer(&mut campaign, skip(&["0", "1"])), Ok(CampaignPhase::Done));
    assert!(campaign.is_active() && campaign.withdrawn == [request.id]);
}

#[test]
fn one_failing_resource_does_not_fail_the_others_of_its_request() {
    let diagnosis = Diagnosis::of(&"Instance/a", "quota", WhoActs::Platform, "fails");
    let failing = Status { health: Health::Failing, diagnosis: Some(diagnosis.into()) };
    let mut request = request_in(Phase::Provisioning);
    let statuses = request.changes.iter().zip([failing, Health::Ready.into()]);
    let statuses = statuses
        .map(|(it, status)| ChangeStatus { resource: it.resource.clone(), status })
        .collect();
    request.apply(RequestEvent::ChangesObserved(statuses), NOW).unwrap();
    let (mut campaign, mut record) = (campaign(&[2], 0, &[Pending; 2]), request.into_record());
    for (needs_person, states) in [(false, [RollingOut; 2]), (true, [Failed, Ready])] {
        let crate::model::State::Provisioning(rollout) = &mut record.state else { unreachable!() };
        rollout.obstacle =
            Obstacle::new(Wait { needs_person, ..ObstacleKind::Crossplane.saying("it") }, NOW);
        campaign.members.iter_mut().for_each(|it| it.follow(&record, None, false));
        assert_eq!(campaign.members.iter().map(|it| it.state).collect::<Vec<_>>(), states);
    }
}
