//! What a request keeps others from taking: names, paths, unique values, address ranges and its
//! idempotency key.

use ipnet::IpNet;
use sqlx::{AnyConnection, AssertSqlSafe};

use super::clause::{NO_PARENT, phase_is};
use super::rows::{self, from_json, now, parse, to_json};
use super::{Error, Result, Store, Writer};
use crate::model::{
    Action, Change, Digest, FieldPath, Phase, Request, RequestId, ResourceId, Scope, Target,
    UniqueValue, overlap,
};

/// Another request that stands in the way of a change.
#[derive(Debug, PartialEq, Eq)]
pub enum Reservation {
    Name(RequestId),
    Path(RequestId),
    /// The unique value of this field.
    Value(RequestId, FieldPath),
}

#[derive(Debug, PartialEq, Eq)]
pub struct RangeReservation {
    pub request: RequestId,
    pub resource: ResourceId,
    pub scope: Scope,
    pub network: IpNet,
}

#[derive(Debug, Clone)]
pub struct IdempotencyKey {
    pub caller: String,
    pub name: String,
    /// A digest of the body that the key came with.
    pub fingerprint: Digest,
}

impl Store {
    /// What `own` holds is in nobody's way.
    pub async fn reservation_on(
        &self,
        target: &Target,
        change: &Change,
        own: Option<RequestId>,
    ) -> Result<Option<Reservation>> {
        reservation_on(&mut *self.pool.acquire().await?, target, change, own).await
    }

    /// The address ranges of all unfinished requests.
    pub async fn range_reservations(&self) -> Result<Vec<RangeReservation>> {
        range_reservations(&mut *self.pool.acquire().await?).await
    }

    /// The request that a key was first used for, and the fingerprint that it had then.
    pub async fn first_use(&self, key: &IdempotencyKey) -> Result<Option<(RequestId, Digest)>> {
        let found: Option<(String, String)> = sqlx::query_as(
            "SELECT request_id, fingerprint FROM idempotency_keys WHERE caller = $1 AND name = $2",
        )
        .bind(&key.caller)
        .bind(&key.name)
        .fetch_optional(&self.pool)
        .await?;
        found.map(|(id, fingerprint)| Ok((parse(&id)?, fingerprint.into()))).transpose()
    }
}

fn name_of(change: &Change) -> String {
    format!("resource:{}", change.resource.key())
}

/// Only a new file is held: several updates may share one that has many documents.
fn path_of(target: &Target, change: &Change) -> Option<String> {
    let Target { repository, branch } = target;
    change.makes_file().then(|| format!("path:{repository}:{branch}:{}", change.path))
}

fn name_of_value(change: &Change, value: &UniqueValue) -> String {
    format!("value:{}:{}", change.resource.control_plane, value.digest)
}

async fn reservation_on(
    db: &mut AnyConnection,
    target: &Target,
    change: &Change,
    own: Option<RequestId>,
) -> Result<Option<Reservation>> {
    let query = sqlx::query_as::<_, (Option<String>, Option<String>, Option<String>)>(
        AssertSqlSafe(format!(
            "SELECT (SELECT request_id FROM reservations WHERE name = $1),
             (SELECT request_id FROM reservations WHERE name = $2),
             (SELECT MIN(r.id) FROM changes c JOIN requests r ON r.id = c.request_id
              WHERE c.resource = $3 AND {}
              AND {NO_PARENT})",
            phase_is(Phase::bars_namesakes)
        )),
    );
    let path = path_of(target, change);
    let (name, path_holder, merged) = query
        .bind(name_of(change))
        .bind(&path)
        .bind(change.resource.key())
        .fetch_one(&mut *db)
        .await?;
    let own = own.map(String::from);
    let other = |holder: Option<String>| holder.filter(|it| Some(it) != own.as_ref());
    if let Some(holder) = other(name).or(merged.filter(|_| change.action() == Action::Create)) {
        return Ok(Some(Reservation::Name(parse(&holder)?)));
    }
    if let Some(holder) = other(path_holder) {
        return Ok(Some(Reservation::Path(parse(&holder)?)));
    }
    for value in &change.unique {
        let query = sqlx::query_scalar("SELECT request_id FROM reservations WHERE name = $1");
        let holder = query.bind(name_of_value(change, value)).fetch_optional(&mut *db).await?;
        if let Some(holder) = other(holder) {
            return Ok(Some(Reservation::Value(parse(&holder)?, value.field.clone())));
        }
    }
    Ok(None)
}

async fn range_reservations(db: &mut AnyConnection) -> Result<Vec<RangeReservation>> {
    let query = sqlx::query_as("SELECT request_id, resource, scope, network FROM address_ranges");
    let reservation = |(request, resource, scope, network): (String, String, String, String)| {
        Ok(RangeReservation {
            request: parse(&request)?,
            resource: rows::resource(&resource)?,
            scope: from_json(&scope)?,
            network: parse(&network)?,
        })
    };
    query.fetch_all(db).await?.into_iter().map(reservation).collect()
}

pub(super) async fn take(writer: &mut Writer, request: &Request) -> Result<()> {
    let id = request.id.to_string();
    for change in &request.changes {
        if reservation_on(writer.db(), &request.target, change, None).await?.is_some() {
            return Err(Error::NameTaken);
        }
        let mut names = vec![name_of(change)];
        names.extend(path_of(&request.target, change));
        names.extend(change.unique.iter().map(|it| name_of_value(change, it)));
        for name in names {
            let insert = sqlx::query("INSERT INTO reservations (name, request_id) VALUES ($1, $2)");
            insert.bind(name).bind(&id).execute(writer.db()).await?;
        }
        for network in &change.ranges {
            take_range(writer, &id, change, network).await?;
        }
    }
    Ok(())
}

async fn take_range(writer: &mut Writer, id: &str, change: &Change, network: &IpNet) -> Result<()> {
    let collides = |held: &RangeReservation| {
        change.resource.shares_addresses_with(&held.resource) && overlap(&held.network, network)
    };
    if range_reservations(writer.db()).await?.iter().any(collides) {
        return Err(Error::RangeTaken);
    }
    sqlx::query(
        "INSERT INTO address_ranges (request_id, resource, scope, network) VALUES ($1, $2, $3, $4)",
    )
    .bind(id)
    .bind(change.resource.key())
    .bind(to_json(&change.scope())?)
    .bind(network.to_string())
    .execute(writer.db())
    .await?;
    Ok(())
}

pub(super) async fn take_key(
    writer: &mut Writer,
    key: &IdempotencyKey,
    id: RequestId,
) -> Result<()> {
    let inserted = sqlx::query(
        "INSERT INTO idempotency_keys (caller, name, fingerprint, request_id, created_at)
         VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
    )
    .bind(&key.caller)
    .bind(&key.name)
    .bind(key.fingerprint.as_str())
    .bind(id.to_string())
    .bind(now())
    .execute(writer.db())
    .await?;
    if inserted.rows_affected() == 0 { Err(Error::KeyTaken) } else { Ok(()) }
}

const NAMES: &str = "DELETE FROM reservations WHERE request_id = $1 AND name NOT LIKE 'value:%'";
const NAMES_AND_VALUES: &str = "DELETE FROM reservations WHERE request_id = $1";
const RANGES: &str = "DELETE FROM address_ranges WHERE request_id = $1";

/// Lets go of what the request's phase no longer holds. Values and ranges outlast the merge, which
/// a replica may not have fetched yet.
pub(super) async fn release(writer: &mut Writer, request: &Request) -> Result<()> {
    if request.phase().is_done() {
        return release_all(writer, request).await;
    }
    if !request.phase().is_open() {
        sqlx::query(NAMES).bind(request.id.to_string()).execute(writer.db()).await?;
    }
    Ok(())
}

pub(super) async fn release_all(writer: &mut Writer, request: &Request) -> Result<()> {
    for delete in [NAMES_AND_VALUES, RANGES] {
        sqlx::query(delete).bind(request.id.to_string()).execute(writer.db()).await?;
    }
    Ok(())
}
