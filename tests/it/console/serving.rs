//! The console's pages and files over HTTP, in a build with the console or without it.

use regex::Regex;
use reqwest::Method;
use url::Url;

use crate::support::app::{App, Reply, cache, text};
use crate::support::needs;

fn header<'a>(reply: &'a Reply, name: &str) -> &'a str {
    reply.headers[name].to_str().unwrap()
}

#[tokio::test]
async fn a_page_comes_under_a_strict_policy_with_a_nonce_of_its_own() {
    let app = App::dev();
    let (mut nonces, pattern) = (Vec::new(), Regex::new("'nonce-([0-9a-f]{32})'").unwrap());
    for path in ["/", "/fleet?health=failing", "/resources/valkeycache/payments/cart"] {
        let page = app.get("", path).await;
        let policy = header(&page, "content-security-policy");
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{policy}");
        assert!(policy.contains("connect-src 'self';") && !policy.contains("unsafe"), "{policy}");
        assert_eq!((page.status, header(&page, "cache-control")), (200, "no-store"));
        let nonce = pattern.captures(policy).unwrap();
        assert!(text(&page.body).contains(&format!("nonce=\"{}\"", &nonce[1])));
        assert!(!nonces.contains(&nonce[1].to_owned()));
        nonces.push(nonce[1].to_owned());
    }
}

#[tokio::test]
async fn any_other_path_is_still_the_apis_404() {
    let app = App::dev();
    for path in
        ["/v1/nothing", "/v1/fleet/all", "/nothing", "/assets/none.js", "/assets/..%2Findex.html"]
    {
        app.get("admin", path).await.expect_problem(404, "not_found");
    }
}

#[tokio::test]
async fn a_pull_request_leads_to_its_requests_page() {
    let app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    let path = format!("/requests/{}", text(&request["id"]));
    let page = format!("{}{path}", app.url);
    assert_eq!(request["pullRequest"]["url"], page);
    assert!(text(&app.pull(&request)["body"]).contains(&format!("({page})")));
    assert!(header(&app.get("", &path).await, "content-type").starts_with("text/html"));
}

#[tokio::test]
async fn a_deep_page_finds_its_files_compressed_and_cached_for_good() {
    let app = App::dev();
    let path = "/resources/valkeycache/payments/cart";
    let page = app.get("", path).await.expect(200);
    if text(&page).contains("built without its console") {
        needs::skip::<()>("a build with npm, and without SKIP_CONSOLE_BUILD");
        return;
    }
    let address = Url::parse(&format!("{}{path}", app.url)).unwrap();
    let links = Regex::new(r#"(?:src|href)="([^"]+\.(?:js|css))""#).unwrap();
    let links: Vec<_> = links.captures_iter(text(&page)).map(|it| it[1].to_owned()).collect();
    assert!(links.len() >= 2, "{page}");
    for link in links {
        let file = address.join(&link).unwrap();
        assert_eq!(file.origin(), address.origin());
        let call = app.call("", Method::GET, file.path()).header("accept-encoding", "gzip");
        let reply = Reply::to(call).await;
        assert_eq!((reply.status, header(&reply, "content-encoding")), (200, "gzip"), "{link}");
        assert!(header(&reply, "cache-control").ends_with("immutable"));
        assert!(header(&reply, "content-type").starts_with("text/"));
    }
}
