//! `function.py` as a process of the test, and certificates as Crossplane issues them.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

use super::FUNCTION;
use crate::support::{eventually, needs, project};

pub struct Function {
    pub address: String,
    command: Command,
    process: Child,
}

impl Function {
    /// With `certificates` it demands one of its callers too.
    pub async fn start(certificates: Option<&Path>) -> Option<Self> {
        let python = std::env::var_os("TEST_FUNCTION_PYTHON");
        let python =
            python.or_else(|| needs::skip("the SDK that scripts/function-sdk.sh installs"))?;
        // Below those that the system hands out, so that it stays free while the function is down.
        let mut ports = std::iter::repeat_with(|| rand::random_range(30_000..32_000_u16));
        let port = ports.find(|it| TcpListener::bind(("127.0.0.1", *it)).is_ok()).unwrap();
        let mut command = Command::new(python);
        command
            .arg(project("tests/fixtures/previews/function.py"))
            .arg(port.to_string())
            .args(certificates);
        let mut function = Self {
            address: format!("127.0.0.1:{port}"),
            process: command.spawn().unwrap(),
            command,
        };
        function.until_listening().await;
        Some(function)
    }

    /// For `--function`.
    pub fn argument(&self) -> String {
        format!("--function={FUNCTION}={}", self.address)
    }

    pub fn stop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    pub async fn restart(&mut self) {
        self.stop();
        self.process = self.command.spawn().unwrap();
        self.until_listening().await;
    }

    async fn until_listening(&mut self) {
        eventually("the function to listen", async || {
            assert_eq!(self.process.try_wait().unwrap(), None);
            TcpStream::connect(&self.address).map(drop).map_err(|why| why.to_string())
        })
        .await;
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A folder for a server and one for a client, from a new authority.
pub fn certificates() -> [TempDir; 2] {
    let mut root = CertificateParams::new(["crossplane-root-ca".to_owned()]).unwrap();
    root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    root.distinguished_name.push(DnType::CommonName, "root");
    let authority = CertifiedIssuer::self_signed(root, KeyPair::generate().unwrap()).unwrap();
    ["127.0.0.1", "crossplane"].map(|name| {
        let (folder, key) = (TempDir::new().unwrap(), KeyPair::generate().unwrap());
        let own =
            CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
        for (file, pem) in
            [("ca.crt", authority.pem()), ("tls.crt", own.pem()), ("tls.key", key.serialize_pem())]
        {
            fs::write(folder.path().join(file), pem).unwrap();
        }
        folder
    })
}
