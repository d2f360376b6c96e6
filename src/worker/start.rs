//! Every task of the worker, by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use url::Url;

use super::request::RequestWorker;
use super::runtime::Runtime;
use super::{singletons, waking};
use crate::inventory::follow_undelivered;
use crate::notify::{Channel, Webhook};
use crate::store::JobKind;

/// Those who are told what happens, each by the name of its place in the event log.
pub struct Receivers {
    pub webhooks: BTreeMap<String, Webhook>,
    pub channels: BTreeMap<String, Channel>,
    /// What notices link to.
    pub console: Url,
}

pub fn start(runtime: &Runtime, worker: RequestWorker, receivers: Receivers) {
    let (backend, worker) = (worker.backend.clone(), Arc::new(worker));
    runtime.tasks.spawn("wake jobs on changes", waking::wake_on_changes(backend.clone()));
    runtime.tasks.spawn("keep the directory", waking::keep_directory(backend.clone()));
    let (inventory, directory) = (backend.inventory.clone(), backend.planner.directory.clone());
    runtime.tasks.spawn("follow what is undelivered", follow_undelivered(inventory, directory));

    let requests = worker.clone();
    runtime.take_jobs(JobKind::Advance, 8, move |job| requests.clone().advance(job));
    let comments = worker.clone();
    runtime.take_jobs(JobKind::Comment, 1, move |job| comments.clone().comment(job));
    runtime.take_jobs(JobKind::Foreign, 1, move |job| worker.clone().pass_foreign(job));

    runtime.singleton(JobKind::Announce, "", singletons::announce);
    runtime.singleton(JobKind::Heal, "", singletons::heal);
    runtime.singleton(JobKind::Expire, "", singletons::expire);
    runtime.singleton(JobKind::Campaign, "", singletons::run_campaigns);
    for name in backend.forges.0.keys() {
        runtime.singleton(JobKind::Poll, name, singletons::poll);
    }
    for (name, webhook) in receivers.webhooks {
        let webhook = Arc::new(webhook);
        let notify = move |backend, job| singletons::notify(backend, job, webhook.clone());
        runtime.singleton(JobKind::Notify, &name, notify);
    }
    for (name, channel) in receivers.channels {
        let (channel, console) = (Arc::new(channel), receivers.console.clone());
        let send = move |backend, job| {
            singletons::send_notices(backend, job, channel.clone(), console.clone())
        };
        runtime.singleton(JobKind::Notify, &name, send);
    }
}
