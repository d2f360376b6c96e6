//! `claimdesk doctor` on the stand-ins. On the real Gitea, with faults put in, it is tested in `deploy`.

use super::site::Kind;
use super::stage::Stage;
use crate::deploy::doctor::Report;

#[tokio::test(flavor = "multi_thread")]
async fn a_sound_repository_passes_and_nothing_is_left_in_it() {
    for kind in [Kind::Github, Kind::Gitlab] {
        let Some(stage) = Stage::new(kind).await else { return };
        let report = Report::on(&stage.config("")).await;
        for words in ["fetched main", "for a push", "may open pull requests"] {
            report.expect("repositories.claims", "ok", words);
        }
        assert_eq!(report.keys_with("fault"), [""; 0]);
        assert_eq!(stage.states().await, []);
        assert_eq!(stage.site.repo().branches(), ["main"]);
    }
}
