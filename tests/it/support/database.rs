//! A database of one test's own on the bed's PostgreSQL.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::bed::Bed;

/// Gives its URL.
pub async fn new_postgres(name: &str) -> Option<String> {
    Some(new_postgres_on(&Bed::shared()?, name).await)
}

pub async fn new_postgres_on(bed: &Bed, name: &str) -> String {
    let mut url: url::Url = bed.get("BED_DATABASE_URL").parse().unwrap();
    let mut server = PgConnection::connect(url.as_str()).await.unwrap();
    let create = format!("CREATE DATABASE \"{name}\"");
    sqlx::raw_sql(AssertSqlSafe(create)).execute(&mut server).await.unwrap();
    url.set_path(name);
    url.into()
}
