//! What Prometheus is told. Each thing is counted by the one replica that recorded it, so the
//! figures of all replicas add up. No label holds a name that a caller chose.

use std::time::Instant;

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use crate::inventory::Resource;
use crate::model::{Phase, Request, TimelineEntry};

type Durations<Labels> = Family<Labels, Histogram, fn() -> Histogram>;

pub struct Metrics {
    registry: Registry,
    in_phase: Durations<OfPhase>,
    to_ready: Durations<OfProduct>,
    ended: Family<OfPhase, Counter>,
    failures: Family<OfFailure, Counter>,
    rules_stale: Gauge,
    steps: Durations<[(&'static str, &'static str); 1]>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct OfProduct {
    product: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct OfPhase {
    product: String,
    phase: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct OfFailure {
    product: String,
    provider: String,
    cause: String,
}

impl Metrics {
    pub(super) fn new() -> Self {
        // From a quarter of a second to six days.
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.25, 2.0, 22));
        let in_phase = Family::new_with_constructor(histogram);
        let to_ready = Family::new_with_constructor(histogram);
        let (ended, failures) = (Family::default(), Family::default());

        let mut registry = Registry::with_prefix("claimdesk");
        registry.register_with_unit(
            "request_phase",
            "Time that a request spent in a phase",
            Unit::Seconds,
            in_phase.clone(),
        );
        registry.register_with_unit(
            "request_ready",
            "Time from the submit until ready",
            Unit::Seconds,
            to_ready.clone(),
        );
        registry.register("requests_ended", "Requests that have come to an end", ended.clone());
        registry.register(
            "resource_failures",
            "Times that a resource began to fail",
            failures.clone(),
        );
        let rules_stale = Gauge::default();
        registry.register(
            "rules_stale",
            "1 while a file of policies or prices cannot be read",
            rules_stale.clone(),
        );
        // From a millisecond to a minute.
        let brief: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 9));
        let steps = Family::new_with_constructor(brief);
        registry.register_with_unit(
            "git_step",
            "Time for a step on the way to a pull request",
            Unit::Seconds,
            steps.clone(),
        );
        Self { registry, in_phase, to_ready, ended, failures, rules_stale, steps }
    }

    pub fn observe_step(&self, step: &'static str, began: Instant) {
        self.steps.get_or_create(&[("step", step)]).observe(began.elapsed().as_secs_f64());
    }

    pub(super) fn set_rules_stale(&self, is_stale: bool) {
        self.rules_stale.set(is_stale.into());
    }

    /// In the OpenMetrics text format.
    pub fn text(&self) -> String {
        let mut encoded = String::new();
        // Writing to a string cannot fail.
        let _ = text::encode(&mut encoded, &self.registry);
        encoded
    }

    /// Looks at the last `new_entries` of the timeline. A request counts for its first product.
    pub(super) fn observe_phases(&self, request: &Request, new_entries: usize) {
        let Some(product) = request.changes.first().map(|it| &it.resource.product) else { return };
        let of = |phase: Phase| OfPhase { product: product.to_string(), phase: phase.to_string() };
        let timeline = &request.timeline;
        for (at, entry) in
            timeline.iter().enumerate().skip(timeline.len().saturating_sub(new_entries))
        {
            let seconds_since = |then| entry.at.duration_since(then).as_secs_f64();
            let stay = timeline[..at].chunk_by(|a, b| a.phase == b.phase).next_back();
            let Some([TimelineEntry { phase: left, at: entered, .. }, ..]) = stay else { continue };
            if *left == entry.phase {
                continue;
            }
            self.in_phase.get_or_create(&of(*left)).observe(seconds_since(*entered));
            if entry.phase.is_done() {
                self.ended.get_or_create(&of(entry.phase)).inc();
            }
            if entry.phase == Phase::Ready {
                let labels = OfProduct { product: product.to_string() };
                self.to_ready.get_or_create(&labels).observe(seconds_since(request.created_at));
            }
        }
    }

    pub fn count_failure(&self, Resource { id, status, report, .. }: &Resource) {
        let Some(diagnosis) = &status.diagnosis else { return };
        let mut nodes =
            report.iter().flat_map(|it| &it.tree.nodes).filter(|it| it.status.diagnosis.is_some());
        let at_fault = nodes.rfind(|node| node.id.to_string() == diagnosis.resource);
        let provider = at_fault.and_then(|node| provider_of(node.id.group())).unwrap_or("none");
        let labels = OfFailure {
            product: id.product.to_string(),
            provider: provider.to_owned(),
            cause: diagnosis.cause.clone(),
        };
        self.failures.get_or_create(&labels).inc();
    }
}

/// `aws` for `rds.aws.m.upbound.io`, and `helm` for `helm.crossplane.io`.
fn provider_of(group: &str) -> Option<&str> {
    let own = [".upbound.io", ".crossplane.io", ".claimdesk.io"]
        .into_iter()
        .find_map(|it| group.strip_suffix(it))?;
    own.strip_suffix(".m").unwrap_or(own).rsplit('.').next()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_provider_is_read_from_the_api_group() {
        let groups =
            ["rds.aws.m.upbound.io", "azure.upbound.io", "helm.crossplane.io", "example.com"];
        assert_eq!(
            groups.map(super::provider_of),
            [Some("aws"), Some("azure"), Some("helm"), None]
        );
    }
}
