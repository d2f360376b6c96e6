//! Paging through the pull requests that have changed on a hosted forge.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use url::Url;

use super::rest::{Rest, Route};
use super::{Activity, Result};

/// How many pull requests one poll asks for.
pub const PAGE_SIZE: &str = "20";
/// Later pages are read only to catch up, and are not worth keeping.
const PAGES_CACHED: u32 = 3;

/// `list` is sorted by the last change, newest first.
pub async fn changed_since<T: DeserializeOwned + Into<Activity>>(
    rest: &Rest,
    list: Url,
    since: Timestamp,
    is_constant: bool,
) -> Result<Vec<Activity>> {
    let mut changed = Vec::<Activity>::new();
    for page in 1.. {
        let url = list.clone().with(&[("page", &page.to_string())]);
        let reply = match is_constant && page <= PAGES_CACHED {
            true => rest.read_cached(url).await?,
            false => rest.read(url).await?,
        };
        let listed: Vec<Activity> = reply.json::<Vec<T>>()?.into_iter().map(T::into).collect();
        let goes_on = reply.has_next_page() && listed.last().is_some_and(|it| it.at >= since);
        changed.extend(listed.into_iter().filter(|it| it.at >= since));
        if !goes_on {
            break;
        }
    }
    Ok(changed)
}
