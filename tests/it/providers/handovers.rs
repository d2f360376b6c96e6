//! A takeover and a move with the real Crossplane and provider-sql, through the real Gitea.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection};

use super::cloud::Cloud;
use super::platform::{LEGACY_SQL, SQL};
use super::real::{self, Provider};
use crate::controllers::crossplane;
use crate::controllers::objects::{self, apply, group};
use crate::day_two::site::{Layout, Site};
use crate::day_two::warnings;
use crate::servers::world::World;
use crate::support::app::{App, each, faults, text, with};
use crate::support::bed::Bed;

struct Stage<'a> {
    site: Site<'a>,
    app: App,
    cloud: Cloud,
}

pub async fn keep_the_rows(layout: Layout) {
    let bed = Bed::own().expect("the servers that scripts/test installs");
    let world = World::on(&bed).await;
    let cloud = Cloud {
        postgres: bed.get("BED_DATABASE_URL").parse().unwrap(),
        cluster: world.cluster.clone(),
    };
    let programs = real::start(&bed, &world, &cloud, &[Provider::Sql]).await;
    let definitions =
        objects::definitions(&world, "tests/fixtures/providers/handover/ledgers.yaml");
    crossplane::define(&world, definitions.clone()).await;
    world.let_service_read("pkg.crossplane.io", "functionrevisions").await;
    world.let_service_read_each("", &["namespaces", "events"]).await;
    for version in [SQL, LEGACY_SQL, &format!("{}/v1", group(&world))] {
        world.let_service_read(version.split_once('/').unwrap().0, "*").await;
    }
    let mut site = Site::new(&world, layout, &["books"], &[]).await;
    site.plays_crossplane = false;
    let functions =
        format!("[control_planes.test.functions]\ncertificates = {:?}\n", programs.folder());
    let app = App::serve(&(site.config() + &functions)).ready().await;
    let claim = format!("oldledger.{}", group(&world));
    app.until("/v1/catalog?limit=500", |it| each(&it["items"], "id").contains(&&*claim)).await;

    let stage = Stage { site, app, cloud };
    stage.take_over().await;
    stage.move_claim().await;
    stage.refuse_a_careless_composition(&definitions[1]).await;
}

impl Stage<'_> {
    async fn take_over(&self) {
        let Self { site, app, cloud } = self;
        cloud.execute("CREATE DATABASE found CONNECTION LIMIT 7".to_owned()).await;
        self.add_row("found").await;
        site.provision(app, &self.body("take_over", "taken", json!({"externalName": "found"})))
            .await;
        self.assert_intact("found", 7).await;

        // provider-sql reports nothing of a database, so no difference can be seen.
        let managing = app.submit(&self.body("manage", "taken", json!({}))).await;
        assert_eq!(warnings(&managing), ["handover", "cloud_differs"]);
        assert!(
            text(&managing["warnings"][1]["message"]).contains("not all settings"),
            "{managing:#}"
        );
        site.land(app, &managing).await;
        self.assert_intact("found", 10).await;

        // A wrong name makes no database, and cannot be managed.
        let wrong =
            app.submit(&self.body("take_over", "wrong", json!({"externalName": "lost"}))).await;
        app.until_phase(&app.approve(&wrong).await, "syncing").await;
        site.sync().await;
        let tree = format!("/v1/resources/ledger/{}/wrong/tree", site.teams[0]);
        app.until(&tree, |it| it.to_string().contains("external resource does not exist")).await;
        let refused =
            app.post("developer", "/v1/requests", &self.body("manage", "wrong", json!({}))).await;
        refused.expect_problem(409, "not_ready_for_step");
        assert_eq!(cloud.holdings("lost").await, [""; 0]);
    }

    async fn move_claim(&self) {
        let Self { site, app, .. } = self;
        let claim = json!({"product": "oldledger", "spec": {"connectionLimit": 20}});
        site.provision(app, &self.body("create", "moved", claim)).await;
        self.add_row("moved").await;
        let next = self.body(
            "move",
            "moved",
            json!({"from": {"product": "oldledger"}, "confirm": "moved"}),
        );
        for step in ["orphan", "observe", "retire", "manage"] {
            let request = app.submit(&next).await;
            assert_eq!(request["changes"][0]["step"], step);
            if step == "orphan" {
                // In Git is not enough.
                app.until_phase(&app.approve(&request).await, "syncing").await;
                app.post("developer", "/v1/requests", &next)
                    .await
                    .expect_problem(409, "not_ready_for_step");
            }
            site.land(app, &request).await;
            self.assert_intact("moved", 20).await;
        }
        site.provision(
            app,
            &self.body("update", "moved", json!({"spec": {"connectionLimit": 30}})),
        )
        .await;
        self.assert_intact("moved", 30).await;
    }

    async fn refuse_a_careless_composition(&self, composition: &Value) {
        let mut careless = composition.clone();
        let patches = careless.pointer_mut("/spec/pipeline/0/input/resources/0/patches").unwrap();
        patches.as_array_mut().unwrap().pop();
        apply(self.site.world, &careless).await;
        let body = self.body("take_over", "careless", json!({"externalName": "other"}));
        crate::support::eventually("the refusal", async || {
            let plan =
                self.app.post("developer", "/v1/plans?preview=true", &body).await.expect(200);
            if faults(&plan) == ["product cannot_take_over"] {
                Ok(())
            } else {
                Err(plan.to_string())
            }
        })
        .await;
    }

    fn body(&self, action: &str, name: &str, fields: Value) -> Value {
        with(
            json!({"action": action, "product": "ledger", "namespace": self.site.teams[0], "name": name}),
            fields,
        )
    }

    async fn add_row(&self, database: &str) {
        let mut session = self.cloud.connect(database).await.unwrap();
        let statements =
            format!("CREATE TABLE entries (word text); INSERT INTO entries VALUES ('{database}')");
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut session).await.unwrap();
        session.close().await.unwrap();
    }

    async fn assert_intact(&self, database: &str, limit: i32) {
        let mut session = self.cloud.connect(database).await.unwrap();
        let query = "SELECT word, datconnlimit FROM entries, pg_database WHERE datname = current_database()";
        let rows: Vec<(String, i32)> = sqlx::query_as(query).fetch_all(&mut session).await.unwrap();
        assert_eq!(rows, [(database.to_owned(), limit)]);
        session.close().await.unwrap();
    }
}
