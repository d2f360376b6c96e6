//! A `WHERE` clause that is put together at run time. The SQL is ours; callers' words are bound.

use itertools::Itertools;
use sqlx::{AnyPool, AssertSqlSafe};
use strum::IntoEnumIterator;

use super::Result;
use super::rows::{from_json, to_json};
use crate::model::{Phase, Scope};

/// Holds for a request `r` that has no children, and so has a job and a pull request of its own.
pub(super) const NO_PARENT: &str = "NOT EXISTS (SELECT 1 FROM requests k WHERE k.parent_id = r.id)";

/// Holds for a request `r` whose phase passes the test. No query spells out a set of phases.
pub(super) fn phase_is(test: impl Fn(Phase) -> bool) -> String {
    let phases = Phase::iter().filter(|phase| test(*phase)).map(|phase| format!("'{phase}'"));
    format!("r.phase IN ({})", phases.format(", "))
}

#[derive(Default)]
pub(super) struct Values(pub Vec<String>);

impl Values {
    /// Gives the placeholder.
    pub fn bind(&mut self, value: impl ToString) -> String {
        self.0.push(storable(&value.to_string()));
        format!("${}", self.0.len())
    }

    /// ` AND column = $n`, or nothing for no value.
    pub fn and_equal(&mut self, column: &str, value: Option<impl ToString>) -> String {
        value.map(|it| format!(" AND {column} = {}", self.bind(it))).unwrap_or_default()
    }

    /// ` AND` the column holds `part`, in which `%` and `_` stand for themselves.
    pub fn and_contains(&mut self, column: &str, part: &str) -> String {
        let literal = part.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        format!(" AND {column} LIKE {} ESCAPE '!'", self.bind(format!("%{literal}%")))
    }

    /// A subquery for `IN` of the values of the table's column `scopes` that the test accepts.
    /// They are bound as one JSON array, since a statement has at most 32,766 parameters.
    pub async fn scopes_in(
        &mut self,
        pool: &AnyPool,
        table: &'static str,
        test: impl Fn(&[Scope]) -> bool,
    ) -> Result<Option<String>> {
        let stored = AssertSqlSafe(format!("SELECT DISTINCT scopes FROM {table}"));
        let (mut connection, mut accepted) = (pool.acquire().await?, Vec::new());
        for scopes in sqlx::query_scalar::<_, String>(stored).fetch_all(&mut *connection).await? {
            if test(&from_json::<Vec<Scope>>(&scopes)?) {
                accepted.push(scopes);
            }
        }
        if accepted.is_empty() {
            return Ok(None);
        }
        let array = self.bind(to_json(&accepted)?);
        Ok(Some(match connection.backend_name() {
            "PostgreSQL" => format!("SELECT json_array_elements_text({array}::json)"),
            _ => format!("SELECT value FROM json_each({array})"),
        }))
    }

    /// The one column of each row.
    pub async fn texts(&self, pool: &AnyPool, sql: String) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(AssertSqlSafe(sql));
        Ok(self.0.iter().fold(query, |it, value| it.bind(value)).fetch_all(pool).await?)
    }

    pub async fn count(&self, pool: &AnyPool, from: &str) -> Result<usize> {
        let count =
            sqlx::query_scalar::<_, i64>(AssertSqlSafe(format!("SELECT COUNT(*) FROM {from}")));
        let total = self.0.iter().fold(count, |it, value| it.bind(value)).fetch_one(pool).await?;
        Ok(usize::try_from(total).unwrap_or_default())
    }
}

/// PostgreSQL refuses NUL. No stored name has a control character, so none is mistaken for another.
pub(super) fn storable(text: &str) -> String {
    text.replace('\0', "\u{1}")
}
