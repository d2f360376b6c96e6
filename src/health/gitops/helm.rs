//! Flux's HelmReleases: the chart is installed anew when it or its values change.

use super::flux;
use super::merged::MergedChange;
use super::objects::GitOpsObjects;
use super::sync_delay::SyncDelay;
use super::sync_fault::SyncFault;
use crate::delivery::title_of;
use crate::model::text;

impl GitOpsObjects {
    /// For a change that the HelmRelease of this title brings. None if it cannot be read.
    pub fn sync_delay_of_release(&self, name: &str, merged: &MergedChange) -> Option<SyncDelay> {
        let release = self.helm_releases.iter().find(|it| title_of(it) == name)?;
        let ready = flux::ready(release);
        let is_current = ready["observedGeneration"] == release["metadata"]["generation"];
        let waiting_for = format!("Flux to upgrade {name}");
        Some(if release["spec"]["suspend"] == true {
            SyncFault::Suspended.at(release, format!("{name} is suspended."), "")
        } else if ready["status"] == "False" && is_current {
            // It may be the failure that this change is still on its way to mend.
            let summary =
                format!("{name} is not ready, for the reason {}.", text(&ready["reason"]));
            merged.after_grace_period(
                waiting_for,
                SyncFault::BuildFailing.at(release, summary, text(&ready["message"])),
            )
        } else {
            SyncDelay::waiting(waiting_for)
        })
    }
}
