//! What the service does for the console. The console itself is tested in `web/tests`.

mod demo;
mod fleet;
mod serving;
