//! The connections to a control plane's functions.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use backon::{ConstantBuilder, Retryable};
use http::uri::PathAndQuery;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};
use tonic::client::Grpc;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Code, Status};
use tonic_prost::ProstCodec;

use super::wire::{RunFunctionRequest, RunFunctionResponse};
use crate::preview::{Request, Response};

/// A function that was built before Crossplane 1.17 serves only the second. The messages are the same.
const METHODS: [&str; 2] = [
    "/apiextensions.fn.proto.v1.FunctionRunnerService/RunFunction",
    "/apiextensions.fn.proto.v1beta1.FunctionRunnerService/RunFunction",
];
/// In bytes. Crossplane takes no more either.
const LARGEST_REPLY: usize = 4 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// A connection may have outlived its pod.
const RETRY: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_millis(100)).with_max_times(1);

pub struct Functions {
    /// `HOST:PORT`, by the function's name.
    addresses: BTreeMap<String, String>,
    /// A folder with `ca.crt`, `tls.crt` and `tls.key`. None for plaintext.
    certificates: Option<PathBuf>,
    /// For all calls of one request.
    pub timeout: Duration,
    /// By their addresses.
    channels: Mutex<HashMap<String, Channel>>,
}

impl Functions {
    pub fn new(
        addresses: BTreeMap<String, String>,
        certificates: Option<PathBuf>,
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        let functions = Self { addresses, certificates, timeout, channels: Mutex::default() };
        // So that a faulty certificate or address stops the start.
        functions.endpoint("localhost:9443").context("certificates")?;
        for (name, address) in &functions.addresses {
            functions.endpoint(address).with_context(|| format!("the address of {name}"))?;
        }
        Ok(functions)
    }

    pub fn address_of(&self, function: &str) -> Option<&str> {
        self.addresses.get(function).map(String::as_str)
    }

    /// Whether it can call the functions that Crossplane has installed.
    pub fn has_certificate(&self) -> bool {
        self.certificates.is_some()
    }

    /// The error follows the function's name in a sentence.
    pub async fn call(
        &self,
        address: &str,
        request: &Request<'_>,
        deadline: Instant,
    ) -> Result<Response, String> {
        let request = RunFunctionRequest::from(request);
        let call = async || {
            let answer = self.send(address, &request, deadline).await;
            // The next connection reads the certificates anew, which may have been renewed.
            answer.inspect_err(|it| {
                drop(is_unreachable(it).then(|| self.channels.lock().remove(address)))
            })
        };
        let late = || format!("has not answered within the preview's {} s", self.timeout.as_secs());
        match timeout_at(deadline, call.retry(RETRY).when(is_unreachable)).await {
            Ok(Ok(response)) => Ok(response.into()),
            Ok(Err(status)) if status.code() == Code::OutOfRange => {
                Err(format!("has answered with more than {} MiB", LARGEST_REPLY >> 20))
            }
            Ok(Err(status)) if Instant::now() < deadline && is_unreachable(&status) => {
                tracing::warn!(
                    "cannot call the function at {address}: {:#}",
                    anyhow::Error::new(status)
                );
                Err("is unreachable, or broke off".to_owned())
            }
            Ok(Err(status)) if Instant::now() < deadline => {
                Err(format!("has failed: {}", status.message()))
            }
            _ => Err(late()),
        }
    }

    async fn send(
        &self,
        address: &str,
        request: &RunFunctionRequest,
        deadline: Instant,
    ) -> Result<RunFunctionResponse, Status> {
        let channel =
            self.channel(address).map_err(|error| Status::unavailable(format!("{error:#}")))?;
        let mut grpc = Grpc::new(channel).max_decoding_message_size(LARGEST_REPLY);
        let mut answer = Err(Status::unimplemented(""));
        for method in METHODS {
            grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
            let mut call = tonic::Request::new(request.clone());
            // So that the function stops too.
            call.set_timeout(deadline.saturating_duration_since(Instant::now()) + CONNECT_TIMEOUT);
            let path = PathAndQuery::from_static(method);
            answer = grpc
                .unary(call, path, ProstCodec::default())
                .await
                .map(tonic::Response::into_inner);
            if answer.as_ref().err().is_none_or(|it| it.code() != Code::Unimplemented) {
                break;
            }
        }
        answer
    }

    fn channel(&self, address: &str) -> anyhow::Result<Channel> {
        if let Some(open) = self.channels.lock().get(address) {
            return Ok(open.clone());
        }
        let channel = self.endpoint(address)?.connect_lazy();
        Ok(self.channels.lock().entry(address.to_owned()).or_insert(channel).clone())
    }

    fn endpoint(&self, address: &str) -> anyhow::Result<Endpoint> {
        let endpoint = match &self.certificates {
            Some(folder) => {
                Endpoint::from_shared(format!("https://{address}"))?.tls_config(tls(folder)?)?
            }
            None => Endpoint::from_shared(format!("http://{address}"))?,
        };
        Ok(endpoint.connect_timeout(CONNECT_TIMEOUT))
    }
}

fn tls(folder: &Path) -> anyhow::Result<ClientTlsConfig> {
    let read = |name| {
        fs::read(folder.join(name))
            .with_context(|| format!("cannot read {}", folder.join(name).display()))
    };
    let (authority, identity) =
        (read("ca.crt")?, Identity::from_pem(read("tls.crt")?, read("tls.key")?));
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(authority)).identity(identity))
}

/// A status that the function has sent itself has no source.
fn is_unreachable(status: &Status) -> bool {
    status.code() == Code::Unavailable || status.source().is_some()
}
