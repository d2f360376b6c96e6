//! A look at the database that neither migrates it nor writes to it.

use std::time::Duration;

use jiff::Timestamp;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, PgConnection};

use crate::model::Check;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Leases are measured by the replicas' own clocks.
const LARGEST_SKEW_SECONDS: i64 = 5;
const APPLIED: &str = "SELECT version, checksum FROM _sqlx_migrations";
const FACTS: &str = "
    SELECT current_setting('server_version'), current_user::text,
        current_setting('transaction_read_only')::bool,
        coalesce(has_schema_privilege(current_schema(), 'CREATE'), false),
        to_regclass('_sqlx_migrations') IS NOT NULL, extract(epoch FROM now())::bigint";
/// Entries are only added to the audit log, so its other rights may be revoked.
const UNUSABLE_TABLES: &str = "
    SELECT DISTINCT relname::text
    FROM pg_class, unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) AS privilege
    WHERE relkind = 'r' AND relnamespace = quote_ident(current_schema())::regnamespace
      AND NOT has_table_privilege(oid, privilege)
      AND NOT (relname = 'audit' AND privilege IN ('UPDATE', 'DELETE'))
    ORDER BY 1";

pub async fn examine(url: &str) -> Vec<Check> {
    let checks = if url.starts_with("sqlite:") { sqlite(url).await } else { postgres(url).await };
    checks.unwrap_or_else(|error| {
        let remedy = match error.as_database_error().and_then(|it| it.code()).as_deref() {
            Some("28P01" | "28000") => "correct the user and password in url, or pg_hba.conf",
            Some("3D000") => "create the database, with the service's role as its owner",
            Some("42501") => "make the service's role the owner of the database",
            _ if url.starts_with("sqlite:") => "check the file's rights, or restore a backup",
            _ => "check the host, port and sslmode in url, and that the server runs",
        };
        vec![Check::fault(format!("cannot use it: {error}"), remedy)]
    })
}

async fn postgres(url: &str) -> sqlx::Result<Vec<Check>> {
    let connected = tokio::time::timeout(CONNECT_TIMEOUT, PgConnection::connect(url)).await;
    let db = &mut connected.map_err(std::io::Error::from)??;
    let facts: (String, String, bool, bool, bool, i64) =
        sqlx::query_as(FACTS).fetch_one(&mut *db).await?;
    let (version, role, is_read_only, may_create, is_migrated, now) = facts;
    let skew = (Timestamp::now().as_second() - now).abs();

    let mut checks = vec![Check::ok(format!("signed in to PostgreSQL {version} as {role}"))];
    if is_read_only {
        checks.push(Check::fault("it takes no writes", "name the primary server in url"));
    }
    if !may_create {
        let remedy = format!("GRANT CREATE ON SCHEMA public TO \"{role}\"");
        checks.push(Check::fault("may not create tables, which each start needs", remedy));
    }
    if skew > LARGEST_SKEW_SECONDS {
        let message = format!("its clock and this machine's differ by {skew} s");
        checks.push(Check::warning(message, "synchronise the clocks of all replicas"));
    }
    if !is_migrated {
        checks.push(schema(&[]));
        return Ok(checks);
    }
    let tables: Vec<String> = sqlx::query_scalar(UNUSABLE_TABLES).fetch_all(&mut *db).await?;
    if !tables.is_empty() {
        let message = format!("may not read and write these tables: {}", tables.join(", "));
        checks.push(Check::fault(message, format!("make \"{role}\" their owner")));
    }
    if !tables.iter().any(|it| it == "_sqlx_migrations") {
        checks.push(schema(&sqlx::query_as(APPLIED).fetch_all(db).await?));
    }
    Ok(checks)
}

async fn sqlite(url: &str) -> sqlx::Result<Vec<Check>> {
    let options: SqliteConnectOptions = url.parse()?;
    let file = options.get_filename().to_owned();
    if !file.exists() && url.contains("mode=rwc") {
        return Ok(vec![schema(&[])]);
    }
    // Opening a file at rest in the usual way would leave a journal beside it.
    let mut journal = file.clone();
    journal.as_mut_os_string().push("-wal");
    let is_at_rest = !journal.exists();
    let options = options.create_if_missing(false).read_only(true).immutable(is_at_rest);
    let db = &mut options.connect().await?;
    let is_migrated = sqlx::query("SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations'");
    let applied = match is_migrated.fetch_optional(&mut *db).await? {
        Some(_) => sqlx::query_as(APPLIED).fetch_all(db).await?,
        None => Vec::new(),
    };
    Ok(vec![Check::ok(format!("opened the SQLite file {}", file.display())), schema(&applied)])
}

fn schema(applied: &[(i64, Vec<u8>)]) -> Check {
    let ours = sqlx::migrate!();
    let is_ours = |(version, checksum): &&(i64, Vec<u8>)| {
        ours.iter().any(|it| it.version == *version && *it.checksum == **checksum)
    };
    if let Some((version, _)) = applied.iter().find(|it| !is_ours(it)) {
        return Check::fault(
            format!("its migration {version} is not one of this version of Claimdesk"),
            "run the version that migrated it, or restore a backup from before that",
        );
    }
    Check::ok(match ours.iter().count() - applied.len() {
        0 => "its tables are up to date".to_owned(),
        _ if applied.is_empty() => "the first start creates its tables".to_owned(),
        count => format!("migrations that the next start applies: {count}"),
    })
}
