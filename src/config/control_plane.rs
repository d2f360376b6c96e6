//! `[control_planes.NAME]` and `[status]`

use std::collections::BTreeMap;
use std::num::NonZeroU32;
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
    pub functions: Option<Functions>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Functions {
    /// A folder with `ca.crt`, `tls.crt` and `tls.key`. Only `--function` goes without.
    pub certificates: Option<PathBuf>,
    /// `HOST:PORT` by name, in the place of what the cluster says.
    pub addresses: BTreeMap<String, String>,
    pub timeout_seconds: Option<NonZeroU32>,
}

impl Functions {
    /// A call to the service has to end within a minute, and may have to plan twice.
    pub const LONGEST_TIMEOUT: u32 = 25;
}

impl ControlPlane {
    pub(super) fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let certificates = self.functions.iter_mut().flat_map(|it| &mut it.certificates);
        self.kubeconfig.iter_mut().chain(&mut self.catalog).chain(certificates)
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
