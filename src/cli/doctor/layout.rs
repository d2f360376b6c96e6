//! What delivers a base branch, what nothing delivers, and what cannot be edited.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use crate::config::Config;
use crate::delivery::{Origin, path};
use crate::inventory::{BaseBranch, Inventory, Layout};
use crate::model::Check;

const LISTING_TIME: Duration = Duration::from_secs(20);
const MOST_NAMED: usize = 20;

pub async fn examine(
    config: &Config,
    inventory: &Inventory,
    branch: &Arc<BaseBranch>,
) -> Vec<Check> {
    let own = inventory.placements.0.iter().filter(|it| it.target == branch.git.target);
    let planes = Vec::from_iter(
        own.map(|it| &it.control_plane).filter(|it| inventory.planes.contains_key(*it)),
    );
    let is_simulated = planes.iter().all(|it| config.control_planes[*it].sandbox);
    let deadline = tokio::time::Instant::now() + LISTING_TIME;
    loop {
        if let Err(error) = branch.catch_up().await {
            return vec![Check::fault(
                format!("cannot read it: {error}"),
                "check the disk, and TMPDIR",
            )];
        }
        if planes.iter().all(|it| branch.is_loaded_for(it)) || deadline.elapsed() > Duration::ZERO {
            let mut layout = inventory.layout(branch);
            // The simulator applies a branch that has no deliveries whole.
            if is_simulated && layout.deliveries.is_empty() {
                layout.undelivered.clear();
            }
            return checks(&layout);
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

fn checks(layout: &Layout) -> Vec<Check> {
    let base = &layout.target.branch;
    let mut checks = Vec::from_iter(layout.deliveries.iter().map(|(delivery, count)| {
        let origin = match delivery.origin {
            Origin::Configuration => "from the configuration",
            Origin::ControlPlane => "from the control plane",
            Origin::Branch => "from the branch",
            Origin::OtherCluster => "for another cluster",
        };
        let (folder, renderer) = (path::shown(&delivery.path), delivery.renderer.name());
        let namespace = delivery.target_namespace.as_ref().or(delivery.namespace.as_ref());
        let into = namespace.map(|it| format!(" into {it}")).unwrap_or_default();
        Check::ok(format!(
            "{} ({origin}) applies {folder}{into} with {renderer}; resources: {count}",
            delivery.name
        ))
    }));
    if !layout.undelivered.is_empty() {
        let places = listed(
            layout.undelivered.iter().map(|(it, count)| format!("{} ({count})", path::shown(it))),
        );
        let remedy = "if a tool applies them, describe it under [[deliveries]]; until then each is read by itself";
        checks.push(Check::warning(
            format!("nothing known delivers these resources on {base}: {places}"),
            remedy,
        ));
    }
    checks.extend(layout.unrendered.iter().map(|(what, why)| {
        let remedy =
            "mend the files, install the program, or describe the folder under [[deliveries]]";
        Check::warning(
            format!("{what} does not render, so what it gives cannot be edited: {why}"),
            remedy,
        )
    }));
    checks.extend(layout.duplicates.iter().map(|(id, places)| {
        let remedy =
            "remove all but one, or say under [[deliveries]] which is this control plane's";
        Check::warning(
            format!(
                "{id} cannot be edited, since Git has it more than once: {}",
                listed(places.iter())
            ),
            remedy,
        )
    }));
    if !layout.unnamed.is_empty() {
        let remedy =
            "give each a namespace, in its file, its delivery or a placement's default_namespace";
        let message = format!(
            "these are left out, since a name or a namespace is unknown: {}",
            listed(layout.unnamed.iter())
        );
        checks.push(Check::warning(message, remedy));
    }
    if !layout.unread_config_maps.is_empty() {
        let names = layout.unread_config_maps.iter().join(", ");
        let rule = format!(
            r#"- {{apiGroups: [""], resources: [configmaps], resourceNames: [{names}], verbs: [get, list, watch]}}"#
        );
        let message = format!(
            "may not read the ConfigMaps {names}, so their values are unknown unless Git has them"
        );
        checks.push(Check::warning(message, format!("add to its ClusterRole:\n{rule}")));
    }
    checks.extend(layout.unreadable.iter().map(|(path, why)| {
        Check::warning(
            format!("{path} on {base} cannot be read: {why}"),
            "correct the file; until then, what it holds is not known",
        )
    }));
    checks
}

fn listed(mut all: impl ExactSizeIterator<Item: std::fmt::Display>) -> String {
    let first = all.by_ref().take(MOST_NAMED).join(", ");
    match all.len() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
