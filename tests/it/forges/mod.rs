//! One contract for every forge, and the ways to reach them.
//!
//! Gitea is the real one. GitHub and GitLab are stand-ins.

/// Runs each `async fn(&Stage)` as a test on each of the forges.
macro_rules! on_forges {
    ([$($forge:ident: $kind:ident),+] $tests:tt) => {
        $(mod $forge { on_forges!($kind $tests); })+
    };
    ($kind:ident [$($test:ident),+ $(,)?]) => {
        $(
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn $test() {
                use crate::forges::{site::Kind, stage::Stage};
                let Some(stage) = Stage::new(Kind::$kind).await else { return };
                super::$test(&stage).await;
                stage.site.audit();
            }
        )+
    };
}

mod configuration;
mod credentials;
mod doctor;
mod front;
mod merging;
mod network;
mod news;
mod pulls;
mod queues;
mod real_gitea;
mod reviews;
mod site;
mod stage;
mod stand_in;
