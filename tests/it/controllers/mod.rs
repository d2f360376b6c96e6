//! One story, told with the real Crossplane, Flux and Argo CD, and again from what they wrote; and
//! deliveries as those tools define them on a control plane.
//!
//! `docs/gitops.md` says how to run and record the real ones.

mod argo_cd;
pub mod crossplane;
mod deliveries;
mod environments;
mod flux;
pub mod objects;
pub mod programs;
mod real;
mod recording;
mod replay;
mod story;

use real::Real;
use replay::Replay;
use story::Tool;

use crate::servers::world::World;

/// The programs have fixed ports, and a cluster has room for one Crossplane.
static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane and Flux"]
async fn real_flux_and_crossplane_are_followed_from_creation_to_deletion() {
    with_real(Tool::Flux).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Crossplane and Argo CD"]
async fn real_argo_cd_and_crossplane_are_followed_from_creation_to_deletion() {
    with_real(Tool::ArgoCd).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Flux"]
async fn real_flux_changes_one_environment_by_its_overlay_and_its_helm_values() {
    let _turn = TURN.lock().await;
    environments::change_one(Tool::Flux).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Argo CD"]
async fn real_argo_cd_changes_one_environment_by_its_overlay_and_its_helm_values() {
    let _turn = TURN.lock().await;
    environments::change_one(Tool::ArgoCd).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn recorded_flux_and_crossplane_are_followed_from_creation_to_deletion() {
    with_recorded(Tool::Flux).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn recorded_argo_cd_and_crossplane_are_followed_from_creation_to_deletion() {
    with_recorded(Tool::ArgoCd).await;
}

async fn with_real(tool: Tool) {
    let _turn = TURN.lock().await;
    let world = World::new().await.expect("the servers that scripts/test starts");
    let mut real = Real::start(&world, tool).await;
    story::tell(&world, tool, &mut real).await;
    real.save_recording();
}

async fn with_recorded(tool: Tool) {
    let Some(world) = World::new().await else { return };
    let mut replay = Replay::start(&world, tool).await;
    story::tell(&world, tool, &mut replay).await;
    replay.finish().await;
}
