//! Bodies as people send them.

use std::sync::Arc;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, Request};
use axum::http::header;
use axum::http::request::Parts;
use futures::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use utoipa::IntoParams;

use super::app::App;
use super::connections::Connection;
use crate::manifest::{self, Document, ReadError, Size};
use crate::model::{Caller, Code, Fault, FieldPath, Problem, ProblemKind, Step};
use crate::planner::{Defaults, Submission};
use crate::service::BodyShare;

const LARGEST: usize = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(20);

/// A body within the limit, not yet parsed.
pub struct Body {
    pub bytes: Vec<u8>,
    /// Keep it for as long as what was parsed. A webhook, which has no caller, has none.
    pub share: Option<Arc<BodyShare>>,
    is_yaml: bool,
}

impl FromRequest<App> for Body {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        let (parts, body) = request.into_parts();
        Self::read(app, &parts, body).await
    }
}

impl Body {
    /// If the call has a caller, that has to be extracted from `parts` first.
    pub async fn read(app: &App, parts: &Parts, body: axum::body::Body) -> Result<Self, Problem> {
        // All else is taken for JSON, since curl calls everything a form unless it is told.
        let content_type = parts.headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let media_type = content_type.and_then(|it| it.split(';').next()).unwrap_or_default();
        let is_yaml =
            ["yaml", "yml"].iter().any(|it| media_type.trim().to_lowercase().ends_with(it));
        if body.size_hint().lower() > LARGEST as u64 {
            return Err(too_large());
        }
        // Before it is read, so that a body which has to wait does so in the socket.
        let share = match parts.extensions.get::<Caller>() {
            Some(caller) => Some(Arc::new(app.service.limits.body_share(caller).await)),
            None => None,
        };
        let late = |_| incomplete(format!("the body took more than {} s", TIMEOUT.as_secs()));
        let bytes = tokio::time::timeout(TIMEOUT, collect(body, parts.extensions.get()));
        Ok(Self { bytes: bytes.await.map_err(late)??, share, is_yaml })
    }
}

async fn collect(body: axum::body::Body, on: Option<&Connection>) -> Result<Vec<u8>, Problem> {
    let (mut bytes, mut buffered) = (Vec::new(), on.map(Connection::buffer));
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| incomplete("the body was cut off"))?;
        if bytes.len() + chunk.len() > LARGEST {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
        buffered.iter_mut().for_each(|it| it.grow_to(bytes.capacity()));
    }
    Ok(bytes)
}

fn too_large() -> Problem {
    Problem::new(ProblemKind::TooLarge, Code::TooLarge, "the body is larger than 1 MiB")
}

fn incomplete(detail: impl Into<String>) -> Problem {
    Problem::new(ProblemKind::Unreadable, Code::IncompleteBody, detail)
}

/// What a manifest has no place for. A request body's own fields come first.
#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct Beside {
    /// The control plane, if not the default one.
    control_plane: Option<String>,
    /// The owning group, which must be one of the caller's.
    owner: Option<String>,
    /// Why it is wanted.
    reason: Option<String>,
    /// How long it is to live, such as `7d`.
    ttl: Option<String>,
    /// `apply` has each manifest create its resource, or replace the spec that it has.
    action: Option<String>,
}

impl Body {
    /// A small JSON object whose fields are all optional, so that the body may be left out.
    pub fn options<T: DeserializeOwned + Default>(&self) -> Result<T, Problem> {
        self.off_the_runtime(|| self.parse_options())
    }

    pub fn documents(&self) -> Result<Documents, Problem> {
        self.off_the_runtime(|| self.parse())
    }

    /// Parsing a large body takes long enough to hold up other calls.
    fn off_the_runtime<T>(&self, parse: impl FnOnce() -> T) -> T {
        if self.bytes.len() > LARGEST / 16 { tokio::task::block_in_place(parse) } else { parse() }
    }

    /// Refuses what is beyond the limits, and gives back the share that the rest does not need.
    fn weigh(&self, documents: &[Document]) -> Result<(), Problem> {
        let size: Size = documents.iter().map(|it| Size::of(&it.object)).sum();
        if let Some(excess) = size.excess() {
            let fault = Fault::new("", Code::TooComplex, format!("the body has {excess}"));
            return Err(Problem::about(ProblemKind::Unreadable, fault));
        }
        // Blanks and comments are kept too.
        let as_text = Size::MOST_VALUES / (4 * LARGEST / self.bytes.len().max(1));
        self.share.iter().for_each(|it| it.shrink_to(size.weight().max(as_text)));
        Ok(())
    }

    fn parse_options<T: DeserializeOwned + Default>(&self) -> Result<T, Problem> {
        if self.bytes.trim_ascii().is_empty() {
            return self.weigh(&[]).map(|()| T::default());
        }
        let document = manifest::read_json(&self.bytes).map_err(unreadable)?;
        self.weigh(std::slice::from_ref(&document))?;
        serde_path_to_error::deserialize(document.object).map_err(|error| {
            let field = error.path().to_string();
            Fault::new(field.trim_matches('.'), Code::Invalid, error.inner().to_string()).into()
        })
    }

    fn parse(&self) -> Result<Documents, Problem> {
        let fault = |code, message| Fault::new("", code, message);
        let read = || manifest::read_within(&self.bytes, Size::MOST_VALUES).map_err(unreadable);
        let documents = match self.is_yaml {
            _ if self.bytes.trim_ascii().is_empty() => Vec::new(),
            true => read()?,
            false => match manifest::read_json(&self.bytes) {
                // A List has to be taken apart.
                Ok(json) if json.object["items"].is_array() => read()?,
                Ok(json) => vec![json],
                Err(error) if String::from_utf8_lossy(&self.bytes).contains("apiVersion:") => {
                    let hint = "send YAML with Content-Type: application/yaml and --data-binary";
                    return Err(unreadable(error).map_faults(|fault| fault.with_hint(hint)));
                }
                Err(error) => return Err(unreadable(error)),
            },
        };
        match documents.is_empty() {
            true => Err(Problem::about(
                ProblemKind::Unreadable,
                fault(Code::EmptyBody, "the body holds nothing"),
            )),
            false => self.weigh(&documents).map(|()| Documents(documents)),
        }
    }
}

fn unreadable(error: ReadError) -> Problem {
    Problem::about(ProblemKind::Unreadable, Fault::new("", error.code(), error.to_string()))
}

/// A parsed body: one request, or manifests.
pub struct Documents(Vec<Document>);

impl Documents {
    pub fn submission(
        &self,
        Beside { control_plane, owner, reason, ttl, action }: Beside,
    ) -> Result<Submission, Problem> {
        let defaults = Defaults { control_plane, owner, reason, ttl, action };
        let is_manifest = |object: &Value| {
            object["product"].is_null()
                && !(object["kind"].is_null() && object["metadata"].is_null())
        };
        match &self.0[..] {
            [only] if !is_manifest(&only.object) => Submission::of_body(&only.object, &defaults),
            all => Submission::of_manifests(
                all.iter().map(|it| it.object.clone()).collect(),
                &defaults,
            ),
        }
    }

    /// Adds what only the text knows, such as that `1.30` was written without quotes.
    pub fn explain(&self, fault: Fault) -> Fault {
        match (&self.0[..], fault.field.steps()) {
            ([only], _) => only.explain(fault),
            (several, [Step::Key(_), Step::Index(index), inner @ ..]) if *index < several.len() => {
                let field: FieldPath = inner.iter().cloned().collect();
                let explained = several[*index].explain(Fault { field, ..fault.clone() });
                Fault { field: fault.field, ..explained }
            }
            _ => fault,
        }
    }
}
