//! Lists, a page at a time.

use serde::Serialize;
use utoipa::ToSchema;

use super::Problem;

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` to get the next page. Null on the last one.
    pub next_cursor: Option<String>,
    /// How many items all pages hold together.
    pub total: usize,
}

impl<T> Page<T> {
    pub fn of(items: Vec<T>, has_more: bool, total: usize, key: impl FnOnce(&T) -> String) -> Self {
        let next_cursor = items.last().filter(|_| has_more).map(|last| Paging::cursor(&key(last)));
        Self { items, next_cursor, total }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        let items = self.items.into_iter().map(convert).collect();
        Page { items, next_cursor: self.next_cursor, total: self.total }
    }
}

/// Which page is wanted. A cursor is the key of the last item seen, so it survives changes.
#[derive(Debug)]
pub struct Paging {
    pub limit: usize,
    after: Option<String>,
}

impl Paging {
    const DEFAULT_LIMIT: usize = 100;
    const LARGEST_LIMIT: usize = 500;

    pub fn new(limit: Option<usize>, cursor: Option<&str>) -> Result<Self, Problem> {
        let limit = limit.unwrap_or(Self::DEFAULT_LIMIT).min(Self::LARGEST_LIMIT);
        if limit == 0 {
            return Err(Problem::bad_parameter("limit", "must be at least 1"));
        }
        let decode = |cursor| String::from_utf8(hex::decode(cursor).ok()?).ok();
        let after = cursor.map(|cursor| decode(cursor).ok_or_else(bad_cursor)).transpose()?;
        Ok(Self { limit, after })
    }

    pub fn cursor(key: &str) -> String {
        hex::encode(key)
    }

    /// The key that the page starts after.
    pub fn after<K>(&self, parse: impl FnOnce(&str) -> Option<K>) -> Result<Option<K>, Problem> {
        self.after.as_deref().map(|key| parse(key).ok_or_else(bad_cursor)).transpose()
    }

    /// Makes a page from the items that follow the cursor.
    pub fn page<T>(
        &self,
        following: impl IntoIterator<Item = T>,
        total: usize,
        key: impl FnOnce(&T) -> String,
    ) -> Page<T> {
        let mut following = following.into_iter();
        let items: Vec<T> = following.by_ref().take(self.limit).collect();
        Page::of(items, following.next().is_some(), total, key)
    }
}

fn bad_cursor() -> Problem {
    Problem::bad_parameter("cursor", "is not a nextCursor that this list gave")
}
