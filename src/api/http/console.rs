//! The console's pages and files, as `build.rs` built them. They need no token: all that the
//! console shows, it reads from `/v1`.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{DefaultPredicate, NotForContentType, Predicate};
use uuid::Uuid;

use super::app::App;

/// Empty when the build had no npm.
static FILES: Dir<'_> = include_dir!("$OUT_DIR/console");
const WITHOUT_CONSOLE: &str = include_str!("no-console.html");
/// Stands in a page where the nonce of its styles goes.
const NONCE: &str = "__NONCE__";

/// Named one by one, so that any other path is still the API's 404.
const PAGES: [&str; 10] = [
    "/",
    "/approvals",
    "/audit",
    "/catalog",
    "/catalog/{*rest}",
    "/fleet",
    "/requests",
    "/requests/{*rest}",
    "/resources/{*rest}",
    "/signed-in",
];
const ASSETS: &str = "/assets/{name}";

pub fn routes() -> Router<App> {
    let shrinks = DefaultPredicate::new().and(NotForContentType::const_new("font/"));
    (PAGES.into_iter())
        .fold(Router::new(), |router, path| router.route(path, get(page)))
        .route(ASSETS, get(asset))
        .route_layer(CompressionLayer::new().compress_when(shrinks))
}

/// Whether a path is one of the console's pages or files.
pub fn serves(path: &str) -> bool {
    let fits = |route: &str| match route.split_once('{') {
        Some((start, _)) => path.starts_with(start),
        None => route == path,
    };
    PAGES.into_iter().chain([ASSETS]).any(fits)
}

async fn page(State(app): State<App>, uri: Uri) -> impl IntoResponse {
    let built = FILES.get_file("index.html").and_then(|it| it.contents_utf8());
    // Links stay relative, so they also hold behind a proxy that adds a prefix.
    let root = "../".repeat(uri.path().matches('/').count().saturating_sub(1));
    let nonce = Uuid::new_v4().simple().to_string();
    let html = built.unwrap_or(WITHOUT_CONSOLE).replace("=\"./", &format!("=\"./{root}"));
    let headers = [
        (
            header::CONTENT_SECURITY_POLICY,
            policy(&nonce, &app.authenticator.sign_in_origins().await),
        ),
        (header::CACHE_CONTROL, "no-store".to_owned()),
        // The address of `/signed-in` holds an authorization code.
        (header::REFERRER_POLICY, "no-referrer".to_owned()),
    ];
    (headers, Html(html.replace(NONCE, &nonce)))
}

fn policy(nonce: &str, sign_in_origins: &[String]) -> String {
    let origins: String = sign_in_origins.iter().map(|it| format!(" {it}")).collect();
    format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; \
         img-src 'self' data:; font-src 'self'; connect-src 'self'{origins}; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}

async fn asset(Path(name): Path<String>) -> Response {
    let Some(file) = FILES.get_dir("assets").and_then(|it| it.get_file(format!("assets/{name}")))
    else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        // A file's name holds a hash of its content.
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
    ];
    (headers, file.contents()).into_response()
}
