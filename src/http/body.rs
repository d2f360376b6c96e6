//! Bodies as people send them.

use axum::extract::{FromRequest, Request};
use axum::http::header;
use futures::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use utoipa::IntoParams;

use crate::manifest::{self, Document, ReadError};
use crate::model::{Fault, FieldPath, Problem, ProblemKind, Step};
use crate::service::{Defaults, Submission};

const LARGEST: usize = 1 << 20;
/// Up to here an oversized body is read and thrown away. Hanging up on a client that is still
/// sending would give it a broken pipe instead of our answer.
pub const LARGEST_DRAINED: usize = 16 * LARGEST;

pub fn too_large() -> Problem {
    Problem::new(ProblemKind::TooLarge, "too_large", "the body is larger than 1 MiB")
}

/// A body within the limit, not yet parsed.
pub struct Body {
    pub bytes: Vec<u8>,
    is_yaml: bool,
}

impl<S: Send + Sync> FromRequest<S> for Body {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        // All else is taken for JSON, since curl calls everything a form unless it is told.
        let content_type =
            request.headers().get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let media_type = content_type.and_then(|it| it.split(';').next()).unwrap_or_default();
        let is_yaml =
            ["yaml", "yml"].iter().any(|it| media_type.trim().to_lowercase().ends_with(it));

        let (mut bytes, mut length) = (Vec::new(), 0);
        let mut chunks = request.into_body().into_data_stream();
        while let Some(chunk) = chunks.next().await {
            let Ok(chunk) = chunk else {
                let cut_off = Problem::new(
                    ProblemKind::Unreadable,
                    "incomplete_body",
                    "the body was cut off",
                );
                return Err(if length > LARGEST { too_large() } else { cut_off });
            };
            length += chunk.len();
            if length <= LARGEST {
                bytes.extend_from_slice(&chunk);
            }
        }
        if length > LARGEST { Err(too_large()) } else { Ok(Self { bytes, is_yaml }) }
    }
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
}

impl Body {
    /// A small JSON object whose fields are all optional, so that the body may be left out.
    pub fn options<T: DeserializeOwned + Default>(&self) -> Result<T, Problem> {
        if self.bytes.trim_ascii().is_empty() {
            return Ok(T::default());
        }
        let document = manifest::read_json(&self.bytes).map_err(unreadable)?;
        serde_path_to_error::deserialize(document.object).map_err(|error| {
            let field = error.path().to_string();
            Fault::new(field.trim_matches('.'), "invalid", error.inner().to_string()).into()
        })
    }

    pub fn documents(&self) -> Result<Documents, Problem> {
        // Parsing a large body takes long enough to hold up other calls.
        if self.bytes.len() > LARGEST / 16 {
            tokio::task::block_in_place(|| self.parse())
        } else {
            self.parse()
        }
    }

    fn parse(&self) -> Result<Documents, Problem> {
        let fault = |code, message| Fault::new("", code, message);
        let documents = match self.is_yaml {
            _ if self.bytes.trim_ascii().is_empty() => Vec::new(),
            true => manifest::read(&self.bytes).map_err(unreadable)?,
            false => match manifest::read_json(&self.bytes) {
                // A List has to be taken apart.
                Ok(json) if json.object["items"].is_array() => {
                    manifest::read(&self.bytes).map_err(unreadable)?
                }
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
                fault("empty_body", "the body holds nothing"),
            )),
            false => Ok(Documents(documents)),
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
        Beside { control_plane, owner, reason, ttl }: Beside,
    ) -> Result<Submission, Problem> {
        let defaults = Defaults { control_plane, owner, reason, ttl };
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
