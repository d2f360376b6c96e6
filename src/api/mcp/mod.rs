//! The MCP interface. A tool reads its arguments, calls the use cases that REST calls, and answers
//! shortly. No call depends on another, so any replica can take any of them.

mod campaigns;
mod changes;
mod history;
mod overview;
mod previews;
mod products;
mod requests;
mod resources;
mod schema;
mod server;
mod session;
mod tool;
mod untrusted;

pub use server::answer;
