//! What people tell a campaign. Each command can be repeated.

use itertools::Itertools;
use serde::Deserialize;
use utoipa::ToSchema;

use super::member::{Member, MemberState};
use super::record::{Campaign, CampaignPhase};
use crate::model::{Caller, Code, Fault, FieldPath, Phase, Problem, ProblemKind, ResourceId};

#[derive(Debug, Clone)]
pub enum Command {
    Pause,
    Resume,
    /// With no names, those that have failed.
    Skip(Option<Vec<MemberName>>),
    Cancel,
}

/// One of a campaign's resources.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MemberName {
    /// Left out, it means any.
    control_plane: Option<String>,
    /// Left out for a cluster-scoped resource.
    namespace: Option<String>,
    name: String,
}

impl MemberName {
    fn is(&self, id: &ResourceId) -> bool {
        self.name == id.name
            && self.namespace.as_deref().unwrap_or(ResourceId::CLUSTER_SCOPE)
                == id.namespace_segment()
            && self.control_plane.as_ref().is_none_or(|it| id.control_plane == **it)
    }
}

impl Campaign {
    pub fn steer(&mut self, command: &Command, by: &Caller) -> Result<(), Problem> {
        use CampaignPhase::{Cancelled, Paused, Running};
        match (command, self.phase) {
            (Command::Cancel, Cancelled) | (Command::Resume, Running) => return Ok(()),
            (_, phase) if phase.is_over() => {
                let detail = format!("the campaign is {phase}");
                return Err(Problem::new(ProblemKind::Conflict, Code::NotOpen, detail));
            }
            (Command::Pause, _) => {
                (self.phase, self.paused_by) = (Paused, Some(by.label()));
                self.audit(Some(by), "is paused");
            }
            (Command::Resume, _) => {
                self.resume()?;
                self.audit(Some(by), "is resumed");
            }
            (Command::Skip(names), _) => {
                let count = self.skip(names.as_deref(), by)?;
                self.audit(Some(by), &format!("skips {count} of its resources"));
            }
            (Command::Cancel, _) => {
                self.phase = Cancelled;
                let pending = self.members.iter_mut().filter(|it| it.state == MemberState::Pending);
                pending.for_each(|it| it.set(MemberState::Cancelled, None));
                self.withdrawn.extend(
                    self.members
                        .iter()
                        .filter(|it| it.is_open())
                        .filter_map(Member::followed_request)
                        .unique(),
                );
                self.audit(Some(by), "is cancelled");
            }
        }
        self.settle();
        Ok(())
    }

    /// What never reached Git is tried again. What has is not changed twice.
    fn resume(&mut self) -> Result<(), Problem> {
        for member in self.members.iter_mut().filter(|it| it.state == MemberState::Failed) {
            if member.request_phase.is_none_or(Phase::is_abandoned) {
                (member.request, member.request_phase) = (None, None);
                member.set(MemberState::Pending, None);
            }
        }
        if self.has_too_many_failures() {
            let message =
                format!("{} of its resources still fail; mend or skip them", self.failures());
            return Err(Problem::new(ProblemKind::Conflict, Code::TooManyFailures, message));
        }
        (self.phase, self.paused_by) = (CampaignPhase::Running, None);
        Ok(())
    }

    fn skip(&mut self, names: Option<&[MemberName]>, by: &Caller) -> Result<usize, Problem> {
        let mut numbered = names.into_iter().flatten().enumerate();
        if let Some((index, _)) =
            numbered.find(|(_, name)| !self.members.iter().any(|it| name.is(&it.id)))
        {
            let field = FieldPath::from("resources").index(index);
            return Err(Fault::new(field, Code::NotFound, "is no resource of this campaign").into());
        }
        let is_meant = |it: &Member| match names {
            None => it.state == MemberState::Failed,
            Some(names) => {
                (it.state == MemberState::Failed || !it.state.is_settled())
                    && names.iter().any(|name| name.is(&it.id))
            }
        };
        let (skipped, others): (Vec<_>, Vec<_>) =
            self.members.iter_mut().partition(|it| is_meant(it));
        let is_shared = |it: &Member| {
            it.request.is_some() && others.iter().any(|other| other.request == it.request)
        };
        if let Some(open) = skipped.iter().find(|it| it.is_open() && is_shared(it)) {
            let message = format!("{} shares its open pull request with others", open.id);
            let fault = Fault::new("resources", Code::ChangePending, message)
                .with_hint("skip them all, or cancel that request, skip this one and resume");
            return Err(Problem::about(ProblemKind::Conflict, fault));
        }
        self.withdrawn
            .extend(skipped.iter().filter(|it| it.is_open()).filter_map(|it| it.request).unique());
        let count = skipped.len();
        for member in skipped {
            member.set(MemberState::Skipped, Some(format!("skipped by {}", by.label())));
        }
        if self.paused_by.is_none() && !self.has_too_many_failures() {
            self.phase = CampaignPhase::Running;
        }
        Ok(count)
    }
}
