//! The interfaces. Each reads its own wire format, calls `service` and shapes the answer.

pub mod backstage;
pub mod http;
pub mod mcp;
