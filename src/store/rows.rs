//! Between columns and the model.

use std::fmt::Display;
use std::str::FromStr;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::{Error, Result};
use crate::model::{Request, ResourceId, Revision, Target};

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(unreadable)
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(unreadable)
}

pub fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(unreadable)
}

pub fn time(milliseconds: i64) -> Result<Timestamp> {
    Timestamp::from_millisecond(milliseconds).map_err(unreadable)
}

pub fn resource(key: &str) -> Result<ResourceId> {
    ResourceId::from_key(key).ok_or_else(|| unreadable(format!("{key} is no resource key")))
}

/// Passes over a row that a newer release has written, as happens during an upgrade.
pub fn known<T>(read: Result<T>) -> Option<T> {
    read.inspect_err(|error| tracing::debug!("a row is passed over: {error}")).ok()
}

fn unreadable(error: impl Display) -> Error {
    Error::Unreadable(error.to_string())
}

/// The requests `r` that `clause` picks. The clause is ours; what callers wrote goes in `values`.
pub async fn load_requests(
    connection: &mut AnyConnection,
    clause: &str,
    values: &[String],
) -> Result<Vec<Request>> {
    let sql = format!(
        "SELECT r.*, v.body AS revision_body FROM requests r
         JOIN revisions v ON v.request_id = r.id AND v.number = r.revision WHERE {clause}"
    );
    let query = values.iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, it| query.bind(it));
    let mut requests = Vec::new();
    for row in query.fetch_all(&mut *connection).await? {
        let changes: Vec<String> = sqlx::query_scalar(
            "SELECT body FROM changes WHERE request_id = $1 AND revision = $2 ORDER BY position",
        )
        .bind(row.try_get::<String, _>("id")?)
        .bind(row.try_get::<i64, _>("revision")?)
        .fetch_all(&mut *connection)
        .await?;
        requests.push(request(&row, &changes)?);
    }
    Ok(requests)
}

fn request(row: &AnyRow, changes: &[String]) -> Result<Request> {
    let text = |column| row.try_get::<String, _>(column);
    let optional = |column| row.try_get::<Option<String>, _>(column);
    Ok(Request {
        id: parse(&text("id")?)?,
        parent: optional("parent_id")?.as_deref().map(parse).transpose()?,
        phase: parse(&text("phase")?)?,
        version: row.try_get("version")?,
        requester: from_json(&text("requester")?)?,
        actor: optional("actor")?.as_deref().map(from_json).transpose()?,
        target: Target { repository: text("repository")?, branch: text("base_branch")? },
        revision: Revision {
            number: row.try_get("revision")?,
            ..from_json(&text("revision_body")?)?
        },
        changes: changes.iter().map(|change| from_json(change)).collect::<Result<_>>()?,
        progress: from_json(&text("progress")?)?,
        created_at: time(row.try_get("created_at")?)?,
        updated_at: time(row.try_get("updated_at")?)?,
        unannounced: Vec::new(),
        unaudited: Vec::new(),
    })
}
