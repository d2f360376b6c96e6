//! What all tools share: how they are listed, called and refused.

use futures::future::BoxFuture;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::schema;
use super::session::Session;
use super::untrusted::{MarkedFault, Untrusted, without_unseen};
use crate::model::{AuditAction, Code, Fault, Paging, Problem, ProblemKind};
use crate::service::LONGEST_KEY;

/// A tool is the type of its arguments, whose doc comment is the description that a model reads.
pub trait Tool: DeserializeOwned + ToSchema + Send + 'static {
    const NAME: &str;
    const TITLE: &str;
    /// What it does to requests. None if it only reads.
    const ACTION: Option<AuditAction> = None;
    type Output: Serialize + ToSchema;

    fn call(self, session: &Session) -> impl Future<Output = Result<Self::Output, Problem>> + Send;
}

pub struct Entry {
    pub listing: model::Tool,
    pub is_read_only: bool,
    action: AuditAction,
    run: for<'a> fn(&'a Session, Value) -> BoxFuture<'a, Result<Value, Problem>>,
}

impl Entry {
    pub fn of<T: Tool>() -> Self {
        let (description, input) = schema::of_arguments::<T>();
        let is_read_only = T::ACTION.is_none();
        // A request can change or delete what exists, and a repeated call adds nothing to the first.
        let annotations = ToolAnnotations::new()
            .read_only(is_read_only)
            .destructive(!is_read_only)
            .idempotent(true)
            .open_world(false);
        let listing = model::Tool::new(T::NAME, description, input)
            .with_title(T::TITLE)
            .with_raw_output_schema(schema::of_result::<T::Output>().into())
            .with_annotations(annotations);
        let action = T::ACTION.unwrap_or(AuditAction::Call);
        Self {
            listing,
            is_read_only,
            action,
            run: |session, given| Box::pin(run::<T>(session, given)),
        }
    }

    pub async fn call(&self, session: &Session, arguments: JsonObject) -> CallToolResult {
        let request = arguments.get("id").and_then(|id| id.as_str()?.parse().ok());
        match (self.run)(session, arguments.into()).await {
            Ok(result) => CallToolResult::structured(without_unseen(result)),
            Err(problem) => {
                let detail = format!("{}: {}", self.listing.name, problem.detail);
                let told = Problem { detail, ..problem.clone() };
                session
                    .service
                    .audit
                    .record_refusal(&session.caller, self.action, request, &told)
                    .await;
                // As text only, since clients hold structured content against the output schema.
                CallToolResult::error(vec![ContentBlock::text(refusal(problem).to_string())])
            }
        }
    }
}

async fn run<T: Tool>(session: &Session, arguments: Value) -> Result<Value, Problem> {
    let tool: T = serde_path_to_error::deserialize(arguments).map_err(|error| {
        let field = error.path().to_string();
        Fault::new(field.trim_matches('.'), Code::BadArgument, error.inner().to_string())
    })?;
    let mut result = json!(tool.call(session).await?);
    drop_nulls(&mut result);
    let items = result.get_mut("items").and_then(Value::as_array_mut);
    items.into_iter().flatten().for_each(drop_nulls);
    Ok(result)
}

/// Only at the top: further down, a null may be a user's value or an unknown cost.
fn drop_nulls(result: &mut Value) {
    if let Value::Object(fields) = result {
        fields.retain(|_, value| !value.is_null());
    }
}

fn refusal(Problem { kind, code, detail, mut errors, .. }: Problem) -> Value {
    const MOST_FAULTS: usize = 20;
    let is_against_rules = |it: &Fault| {
        [Code::PolicyDenied, Code::QuotaExceeded, Code::BudgetExceeded].contains(&it.code)
    };
    let next = match kind {
        _ if errors.iter().any(is_against_rules) => {
            "The platform's rules forbid this. Tell the user why, change the request if they \
             agree, and do not look for a way round them."
        }
        ProblemKind::Unreadable | ProblemKind::Invalid | ProblemKind::TooLarge => {
            "Correct each field in errors, and call again. describe_product has a product's fields."
        }
        ProblemKind::Unauthenticated | ProblemKind::Forbidden => {
            "Do not try again. Tell the user, who can ask the platform team for access."
        }
        ProblemKind::NotFound => {
            "Check the spelling. find_products, list_requests and list_resources show what there is."
        }
        ProblemKind::Conflict | ProblemKind::Outdated => {
            "Read how things stand now, with list_requests or diagnose_resource, and decide anew."
        }
        ProblemKind::TooFast { .. } | ProblemKind::Unavailable => {
            "Make the same call again in a few seconds."
        }
    };
    let more = errors.len().checked_sub(MOST_FAULTS).filter(|it| *it > 0);
    errors.truncate(MOST_FAULTS);
    let message = errors.is_empty().then(|| Untrusted::from(detail));
    let errors: Vec<_> = errors.into_iter().map(MarkedFault::from).collect();
    let mut refusal = json!({"code": code, "message": message, "errors": errors, "moreErrors": more, "next": next});
    drop_nulls(&mut refusal);
    refusal
}

/// Lists are short, since a model pays for each item.
pub fn paging(cursor: Option<&str>) -> Result<Paging, Problem> {
    Paging::new(Some(25), cursor.filter(|it| !it.is_empty()))
}

pub fn idempotency_key(key: String) -> Result<String, Problem> {
    if (1..=LONGEST_KEY).contains(&key.len()) && !key.contains(char::is_control) {
        return Ok(key);
    }
    Err(Problem::bad_parameter(
        "idempotencyKey",
        format!("must be one line of 1 to {LONGEST_KEY} bytes"),
    ))
}

/// In REST, the key is a header.
pub fn key_as_argument(problem: Problem) -> Problem {
    problem.map_faults(|fault| match fault.code {
        Code::IdempotencyKeyReused => Fault { field: "idempotencyKey".into(), ..fault },
        _ => fault,
    })
}
