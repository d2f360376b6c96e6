//! One change to many resources, in waves.

mod brief;
mod member;
mod record;
mod steering;
#[cfg(test)]
mod tests;

pub use brief::{Brief, Select};
pub use member::{Member, MemberState};
pub use record::{Campaign, CampaignPhase};
pub use steering::{Command, MemberName};
