//! Health, drift and deletion on the real API server, and `claimdesk diagnose`.

mod cloud;
mod composites;
mod deletion;
mod diagnose;
mod drift;
mod remains;
mod rollout;
mod sharing;
mod sight;
mod stage;
mod tap;
mod trees;

const QUOTA: &str = "create failed: VpcLimitExceeded: The maximum number of VPCs has been reached.";
const CREDENTIALS: &str =
    "connect failed: no valid credential sources for Terraform AWS Provider found";
