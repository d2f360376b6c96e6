//! An installation whose resources are in Git only. That is all that a plan renders.

use std::fs;

use reqwest::Method;
use serde_json::Value;
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;

use crate::gitea::Gitea;
use crate::measure::fetch;
use crate::support::app::{App, usual_access};
use crate::support::cluster::Cluster;
use crate::support::database::new_postgres;
use crate::support::overlays::{borrowed, team};
use crate::support::xcrd::crds_of;
use crate::support::{eventually, needs, project};

/// Those of a hundred teams exist.
const NAMESPACES: usize = 100;

pub struct Site {
    pub app: App,
    gitea: Gitea,
    database: String,
}

impl Site {
    pub async fn start(
        files: &[(String, String)],
        placement: &str,
        variables: Vec<(String, String)>,
    ) -> Self {
        let (cluster, folder) = (Cluster::connect().await.unwrap(), TempDir::new().unwrap());
        let xrd = project("platform/products/valkey-cache/definition.yaml");
        let xrd = fs::read_to_string(xrd).unwrap();
        for crd in crds_of(&serde_saphyr::from_str(&xrd).unwrap()) {
            cluster.install(&crd).await;
        }
        for n in 0..NAMESPACES {
            cluster.ensure_namespace(&team(n)).await;
        }
        let gitea = Gitea::fresh().await.unwrap();
        gitea.clone().write("main", &borrowed(files));

        let database = new_postgres(&gitea.repository.replace('/', "-")).await.unwrap();
        let config = format!(
            "listen = '127.0.0.1:0'\ndatabase.url = {{ file = 'database' }}\nlimits.calls_per_minute = 0\n{}
             [control_planes.bench]\nkubeconfig = {:?}\ncatalog = 'catalog'
             [repositories.claims]\nforge = 'gitea'\nurl = '{}/{}.git'\ntoken = {{ file = 'token' }}
             {placement}",
            usual_access(&["*"]),
            needs::bed("BED_KUBECONFIG").unwrap(),
            gitea.url,
            gitea.repository,
        );
        fs::create_dir(folder.path().join("catalog")).unwrap();
        for (name, text) in [
            ("catalog/xrd.yaml", &xrd),
            ("database", &database),
            ("token", &gitea.service_token),
            ("claimdesk.toml", &config),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let app = App::start_with(folder, &["serve", "--config", "claimdesk.toml"], variables);
        Self { app: app.ready().await, gitea, database }
    }

    /// Also until it has announced them, which would count as the plans' work.
    pub async fn until_it_has(&self, resources: usize) {
        let mut database = PgConnection::connect(&self.database).await.unwrap();
        eventually("every resource to be announced", async || {
            let count = sqlx::query_scalar("SELECT COUNT(*) FROM resource_health");
            let count: i64 = count.fetch_one(&mut database).await.unwrap();
            (count == resources as i64).then_some(()).ok_or(count.to_string())
        })
        .await;
    }

    /// Returns once the service has rendered it.
    pub async fn commit(&self, file: (String, String)) {
        let repo = self.gitea.clone();
        repo.write("main", &borrowed(&[file]));
        let tip = repo.tip("main").id().to_string();
        self.app.until("/v1/repositories", |it| it["items"][0]["commit"] == tip).await;
    }

    pub async fn valid_plan(&self, body: &Value) {
        let plan = self.app.post("developer", "/v1/plans", body).await.expect(200);
        assert_eq!(plan["valid"], true, "{plan:#}");
    }

    /// Spends nothing on the reply.
    pub async fn plan(&self, body: &Value) {
        fetch(self.app.call("developer", Method::POST, "/v1/plans").json(body)).await;
    }
}
