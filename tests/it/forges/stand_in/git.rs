//! Git's smart HTTP, served by the real `git http-backend`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use axum::response::{IntoResponse, Response};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::Call;

/// Declines a push to any of the references in `$PROTECTED`.
const HOOK: &str = "#!/bin/sh\ncase \" $PROTECTED \" in *\" $1 \"*) exit 1 ;; esac\n";

pub fn install_hook(repository: &Path) {
    let hook = repository.join("hooks/update");
    fs::create_dir_all(repository.join("hooks")).unwrap();
    fs::write(&hook, HOOK).unwrap();
    fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
}

/// `path` is what follows the repository's address.
pub async fn serve(repository: &Path, path: &str, call: &Call, protected: &[String]) -> Response {
    let protected: Vec<_> = protected.iter().map(|it| format!("refs/heads/{it}")).collect();
    let mut backend = Command::new("git")
        .arg("http-backend")
        .envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("REMOTE_USER", "somebody"),
            ("PATH_INFO", path),
            ("REQUEST_METHOD", call.method.as_str()),
            ("QUERY_STRING", call.uri.query().unwrap_or_default()),
            ("CONTENT_TYPE", call.header("content-type")),
            ("PROTECTED", &protected.join(" ")),
        ])
        .env("GIT_PROJECT_ROOT", repository)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut input, body) = (backend.stdin.take().unwrap(), call.bytes.clone());
    tokio::spawn(async move { input.write_all(&body).await });
    let output = backend.wait_with_output().await.unwrap().stdout;

    let Some(end) = output.windows(4).position(|it| it == b"\r\n\r\n") else {
        return axum::http::StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let mut reply = Response::builder();
    for line in str::from_utf8(&output[..end]).unwrap().lines() {
        reply = match line.split_once(": ").unwrap() {
            ("Status", status) => reply.status(&status[..3]),
            (name, value) => reply.header(name, value),
        };
    }
    reply.body(output[end + 4..].to_vec().into()).unwrap()
}
