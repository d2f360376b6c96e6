//! Notices in chat, against stand-ins for Slack and Teams.

mod sending;
mod stand_in;
