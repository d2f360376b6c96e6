//! `ETag` and `If-Match`. A version is that of what can be edited, not of the whole reply.

use axum::http::{HeaderMap, HeaderValue, header};

use crate::model::IfMatch;

pub fn etag(version: Option<&str>) -> HeaderMap {
    let tag = version.and_then(|it| HeaderValue::try_from(format!("\"{it}\"")).ok());
    // The rest of the reply changes under the same tag, so no cache may go by it.
    let no_store = (header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    tag.map(|tag| (header::ETAG, tag)).into_iter().chain([no_store]).collect()
}

pub fn if_match(headers: &HeaderMap) -> Option<IfMatch> {
    let lines = headers.get_all(header::IF_MATCH).iter();
    let lines: Vec<_> = lines.map(|it| String::from_utf8_lossy(it.as_bytes())).collect();
    (!lines.is_empty()).then(|| IfMatch::parse(&lines.join(",")))
}
