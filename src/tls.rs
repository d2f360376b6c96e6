//! The certificate authorities that a `ca_file` names.

use std::fs;
use std::path::Path;

use anyhow::Context;
use reqwest::Certificate;

pub fn authorities(file: &Path) -> anyhow::Result<Vec<Certificate>> {
    let pem = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let pem = pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem);
    let found = Certificate::from_pem_bundle(pem).ok().filter(|it| !it.is_empty());
    found.with_context(|| format!("{} holds no certificate in PEM", file.display()))
}
