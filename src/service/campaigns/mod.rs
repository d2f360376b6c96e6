//! One change to many resources: choosing them, planning them in batches, and steering the waves.

mod batches;
mod dry_run;
mod selection;
mod steering;
mod view;
mod waves;

pub use dry_run::{DryRun, Forecast, Prospect};
pub use steering::Campaigns;
pub use view::CampaignView;
pub use waves::Waves;
