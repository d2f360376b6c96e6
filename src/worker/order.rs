//! `waiting`: holding a request until those that it comes after are ready.

use super::{AT_ONCE, RECHECK, Step};
use crate::model::{Obstacle, Phase, Request, RequestId, WaitingFor};
use crate::store::{self, Next, Store};

impl Step<'_> {
    pub(super) async fn await_turn(&mut self) -> anyhow::Result<Next> {
        let mut unfinished = Vec::new();
        for id in &self.request.revision.after {
            unfinished.extend(unfinished_of(&self.worker.service.store, *id).await?);
        }
        if let Some(ended) = unfinished.iter().find(|it| it.phase.is_done()) {
            let message =
                format!("It was to come after {}, which is {}", name_of(ended), ended.phase);
            self.request.enter(Phase::Failed, message, None);
            return Ok(Next::Never);
        }
        if unfinished.is_empty() {
            // Opening the pull request begins with checking the request again.
            self.request.enter(Phase::Queued, "The requests before it are ready", None);
            self.request.wait_for(Request::waiting_for_pull_request());
            return Ok(AT_ONCE);
        }
        let statuses = unfinished.iter().filter_map(|it| it.progress.status.as_ref());
        let needs_person = statuses.into_iter().any(|status| status.needs_person());
        let message = unfinished.iter().map(state_of).collect::<Vec<_>>().join("; ");
        self.request.wait_for(WaitingFor { needs_person, ..Obstacle::Requests.saying(message) });
        Ok(RECHECK)
    }
}

/// What keeps a request from counting as ready: itself, its successor, or some of its children.
async fn unfinished_of(store: &Store, id: RequestId) -> store::Result<Vec<Request>> {
    let mut unfinished = Vec::new();
    let mut seen = std::collections::HashSet::new();
    let mut to_read = vec![id];
    while let Some(id) = to_read.pop() {
        let Some(request) = store.request(id).await?.filter(|_| seen.insert(id)) else { continue };
        let children = request.progress.children.iter().rev().map(|child| child.id);
        let in_its_place: Vec<_> = children.chain(request.progress.superseded_by).collect();
        if in_its_place.is_empty() && !request.phase.is_success() {
            unfinished.push(request);
        }
        to_read.extend(in_its_place);
    }
    Ok(unfinished)
}

fn name_of(request: &Request) -> String {
    let resource = request.changes.first().map(|change| change.resource.to_string());
    format!("request {} ({})", request.id, resource.unwrap_or_default())
}

fn state_of(request: &Request) -> String {
    let diagnosis = request.progress.status.as_ref().and_then(|status| status.diagnosis.as_ref());
    let trouble = diagnosis.map(|it| format!(": {}", it.summary)).unwrap_or_default();
    format!("{}, which is {}{trouble}", name_of(request), request.phase)
}
