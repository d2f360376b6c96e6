//! The providers' cloud, which is the bed's PostgreSQL and API server.

use reqwest::Method;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use url::Url;

use crate::support::app::text;
use crate::support::cluster::Cluster;

#[derive(Clone)]
pub struct Cloud {
    pub postgres: Url,
    pub cluster: Cluster,
}

impl Cloud {
    pub async fn connect(&self, database: &str) -> sqlx::Result<PgConnection> {
        let mut url = self.postgres.clone();
        url.set_path(database);
        PgConnection::connect(url.as_str()).await
    }

    pub async fn execute(&self, statements: String) {
        let mut server = self.connect("postgres").await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(statements)).execute(&mut server).await.unwrap();
        server.close().await.unwrap();
    }

    /// A line for each thing whose name begins with the case's.
    pub async fn holdings(&self, case: &str) -> Vec<String> {
        let mut server = self.connect("postgres").await.unwrap();
        let roles =
            "SELECT 'role ' || rolname FROM pg_roles WHERE starts_with(rolname, $1) ORDER BY 1";
        let mut lines: Vec<String> =
            sqlx::query_scalar(roles).bind(case).fetch_all(&mut server).await.unwrap();
        let databases = "SELECT datname::text, format('database %s of %s, %s, limit %s', datname, \
            pg_get_userbyid(datdba), pg_encoding_to_char(encoding), datconnlimit) \
            FROM pg_database WHERE starts_with(datname, $1) ORDER BY 1";
        let databases: Vec<(String, String)> =
            sqlx::query_as(databases).bind(case).fetch_all(&mut server).await.unwrap();
        server.close().await.unwrap();
        for (name, line) in databases {
            lines.push(line);
            // It may have been dropped since it was listed.
            lines.extend(self.extensions(&name).await.unwrap_or_default());
        }

        let path = format!("/api/v1/configmaps?fieldSelector=metadata.name%3D{case}");
        let (_, listed) = self.cluster.call(Method::GET, &path, None).await;
        let maps = listed["items"].as_array().unwrap().iter();
        lines.extend(maps.map(|it| format!("config map says {}", text(&it["data"]["greeting"]))));
        lines
    }

    async fn extensions(&self, database: &str) -> sqlx::Result<Vec<String>> {
        let mut session = self.connect(database).await?;
        let query = "SELECT 'extension ' || extname FROM pg_extension WHERE extname <> 'plpgsql'";
        let lines = sqlx::query_scalar(query).fetch_all(&mut session).await?;
        session.close().await?;
        Ok(lines)
    }
}
