//! Running the campaigns, on one replica at a time.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::model::{Campaign, CampaignId};
use crate::service::Backend;
use crate::store::{self, Job};

const TICK: Duration = Duration::from_millis(500);
/// How soon what had to wait is planned again, unless its campaign changes first.
const WHILE_WAITING: Duration = Duration::from_secs(5);

/// For each campaign, the version at which it was last planned, and when.
type Planned = BTreeMap<CampaignId, (i64, Instant)>;

pub async fn run_campaigns(backend: Arc<Backend>, job: Job) -> store::Result<()> {
    let mut planned = Planned::new();
    loop {
        planned.retain(|_, (_, at)| at.elapsed() < WHILE_WAITING);
        for campaign in backend.store.active_campaigns().await? {
            match advance(&backend, &job, campaign, &mut planned).await {
                // The next round reads what has come first.
                Err(error) if error.is_lost_race() => {}
                outcome => outcome?,
            }
        }
        tokio::time::sleep(TICK).await;
    }
}

async fn advance(
    backend: &Backend,
    job: &Job,
    mut campaign: Campaign,
    planned: &mut Planned,
) -> store::Result<()> {
    backend.waves.follow(&mut campaign, job).await?;
    let is_as_before =
        planned.get(&campaign.id).is_some_and(|(version, _)| *version == campaign.version);
    if campaign.due().is_empty() || is_as_before {
        return Ok(());
    }
    let wave = campaign.wave();
    backend.waves.request_due(&mut campaign, job).await?;
    if campaign.wave() == wave {
        planned.insert(campaign.id, (campaign.version, Instant::now()));
    }
    Ok(())
}
