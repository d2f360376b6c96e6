//! `[control_planes.NAME]` and `[status]`

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ControlPlane {
    pub sandbox: bool,
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub catalog: Option<PathBuf>,
    pub crds: Vec<String>,
    pub aliases: BTreeMap<String, String>,
}

impl ControlPlane {
    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.kubeconfig.iter_mut().chain(&mut self.catalog)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Status {
    /// Files of diagnosis rules, which come before the built-in ones.
    pub rules: Vec<PathBuf>,
    pub passing_seconds: Option<u32>,
    pub waiting_seconds: Option<u32>,
    pub operation_seconds: Option<u32>,
    pub settling_seconds: Option<u32>,
}

impl Status {
    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.rules.iter_mut()
    }
}
