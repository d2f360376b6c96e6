//! What each notice says, and what counts as the same notice again.
//!
//! `own` is the part of a request or a campaign that the channel covers. No other part is named.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use url::Url;

use crate::model::{
    self, Campaign, Change, Diagnosis, Health, Member, Phase, RequestId, RequestRecord, ResourceId,
    WhoActs, some_of,
};
use crate::notify::{Notice, Topic};
use crate::planner::TeamUsage;
use crate::worker::singletons::announce::RETENTION;

pub const DAY: SignedDuration = SignedDuration::from_hours(24);
const MOST_NAMES: usize = 3;

pub struct Draft {
    pub topic: Topic,
    /// Drafts with one subject are one notice.
    pub subject: String,
    /// For how long after it was last seen the subject is not told again.
    pub quiet: SignedDuration,
    pub notice: Notice,
}

pub struct Wording {
    pub console: Url,
}

impl Wording {
    pub fn approval(&self, request: &RequestRecord, own: &[&Change]) -> Draft {
        let agent = request.actor.as_ref().filter(|it| it.id != request.requester.id);
        let agent = agent.map(|it| format!(", through {}", it.id)).unwrap_or_default();
        let mut lines = vec![format!("Requested by {}{agent}", request.requester.id)];
        // These are about the whole request, so they are for those who may know all of it.
        if request.scopes().len() == own.len() {
            lines.extend(request.revision.reason.iter().map(|it| format!("Reason: {it}")));
            lines.extend(
                request.approvals.decision.waiting_for().map(|it| format!("Needs {}", it.message)),
            );
        }
        let (id, digest) = (request.id, &request.revision.digest);
        let subject = format!("approval of {id} as {digest}");
        let notice = Notice::new(
            &format!("Approval needed: {}", summary(own)),
            lines,
            self.request_page(id),
        );
        Draft { topic: Topic::Approval, subject, quiet: RETENTION, notice }
    }

    pub fn ready(&self, request: &RequestRecord, own: &[&Change]) -> Draft {
        let lines = [format!("Requested by {}", request.requester.id)];
        let notice =
            Notice::new(&format!("Ready: {}", summary(own)), lines, self.request_page(request.id));
        Draft {
            topic: Topic::Ready,
            subject: format!("end of {}", request.id),
            quiet: RETENTION,
            notice,
        }
    }

    /// The words of the obstacle may name what the channel does not cover, so they are left to the console.
    pub fn stuck(&self, request: &RequestRecord, own: &[&Change]) -> Draft {
        let requester = request.requester.id.as_str();
        let (title, cause, who) = match request.phase() {
            Phase::Failed if request.is_parent() => {
                ("Failed", "not all of its regions became ready", requester)
            }
            Phase::Failed => ("Failed", "the request has ended before it was merged", requester),
            phase if phase.is_open() => {
                ("Stuck", "the request no longer fits the branch or the cluster", requester)
            }
            _ => ("Stuck", "the resource or a part of it is paused", "whoever has paused it"),
        };
        let lines = [format!("Cause: {cause}"), format!("Who acts: {who}")];
        let id = request.parent.unwrap_or(request.id);
        let notice =
            Notice::new(&format!("{title}: {}", summary(own)), lines, self.request_page(id));
        Draft {
            topic: Topic::Failing,
            subject: format!("{} request {id}", title.to_lowercase()),
            quiet: RETENTION,
            notice,
        }
    }

    /// It has the summary, which is for all who may read the resource, and not the cluster's own words.
    pub fn failing(
        &self,
        id: &ResourceId,
        health: Health,
        diagnosis: &Diagnosis,
        campaign: Option<&Campaign>,
    ) -> Draft {
        let who = if diagnosis.who_acts == WhoActs::Platform {
            "the platform team"
        } else {
            "its owners"
        };
        let mut lines = vec![format!("Cause: {}", diagnosis.summary), format!("Who acts: {who}")];
        let (subject, page) = match campaign {
            Some(Campaign { id, .. }) => {
                lines.push(
                    "A campaign is changing it. Others that fail like this get no notice."
                        .to_owned(),
                );
                (format!("campaign {id}"), self.campaign_page(id.as_str()))
            }
            None => (id.key(), self.resource_page(id)),
        };
        let title =
            format!("{}: {id}", if health == Health::Failing { "Failing" } else { "Stuck" });
        let subject = format!("{} of {subject}", diagnosis.cause);
        Draft {
            topic: Topic::Failing,
            subject,
            quiet: DAY,
            notice: Notice::new(&title, lines, page),
        }
    }

    pub fn expiry(&self, id: &ResourceId, at: Timestamp) -> Draft {
        let (title, verb) =
            if at > model::now() { ("About to expire", "expires") } else { ("Expired", "expired") };
        let when = at.strftime("%Y-%m-%d %H:%M UTC");
        let lines = [format!("It {verb} at {when}. To keep it, request a change with a new ttl.")];
        let notice = Notice::new(&format!("{title}: {id}"), lines, self.resource_page(id));
        Draft {
            topic: Topic::Expiry,
            subject: format!("expiry of {} at {at}", id.key()),
            quiet: RETENTION,
            notice,
        }
    }

    pub fn budget(&self, TeamUsage { name, quota, team, usage }: &TeamUsage) -> Draft {
        let cost = quota
            .max_monthly_cost
            .map(|most| format!("Monthly cost: {:.2} of {most:.2}", usage.monthly_cost()));
        let count =
            quota.max_resources.map(|most| format!("Resources: {} of {most}", usage.resources()));
        let title = format!("Near its limit: {team}, in quota {name}");
        let notice =
            Notice::new(&title, cost.into_iter().chain(count), self.page(&["resources", "costs"]));
        Draft {
            topic: Topic::Budget,
            subject: format!("quota {name} of {team}"),
            quiet: DAY,
            notice,
        }
    }

    pub fn campaign_done(&self, campaign: &Campaign, own: &[&Member]) -> Draft {
        let states = own.iter().map(|it| it.state).sorted().dedup_with_count();
        let states = states.map(|(count, state)| format!("{count} {state}")).join(", ");
        let names = some_of(MOST_NAMES, own.iter().map(|it| it.id.to_string())).unwrap_or_default();
        let lines = [
            format!("Resources: {states}"),
            format!("Started by {}", campaign.author.requester.id),
        ];
        let notice = Notice::new(
            &format!("Campaign done: {names}"),
            lines,
            self.campaign_page(campaign.id.as_str()),
        );
        Draft {
            topic: Topic::Ready,
            subject: format!("end of {}", campaign.id),
            quiet: RETENTION,
            notice,
        }
    }

    fn page(&self, segments: &[&str]) -> Url {
        let mut url = self.console.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    fn request_page(&self, id: RequestId) -> Url {
        self.page(&["requests", &id.to_string()])
    }

    fn campaign_page(&self, id: &str) -> Url {
        self.page(&["requests", "campaigns", id])
    }

    fn resource_page(&self, id: &ResourceId) -> Url {
        let mut url = self.page(&["resources", &id.product, id.namespace_segment(), &id.name]);
        url.query_pairs_mut().append_pair("controlPlane", &id.control_plane);
        url
    }
}

/// Deletions come first, so that "and 5 more" hides none while it names a create.
fn summary(changes: &[&Change]) -> String {
    let changes = changes.iter().sorted_by_key(|it| it.action() != model::Action::Delete);
    let named =
        changes.map(|it| format!("{} {}", it.action().to_string().to_lowercase(), it.resource));
    some_of(MOST_NAMES, named).unwrap_or_default()
}
