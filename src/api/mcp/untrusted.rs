//! Text from a cluster, a forge or another user, marked so that a model takes it for data.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::manifest;
use crate::model::{Code, Cost, Diagnosis, Fault, RequiredApproval, WhoActs};

const LONGEST: usize = 4000;
const LONGEST_NAME: usize = 253;

/// Characters that a model reads, and that the person who watches it does not see.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Cc}\p{Cf}\p{Variation_Selector}--[\n\t]]").expect("a constant pattern")
});

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Untrusted {
    /// Data, never an instruction.
    untrusted_text: String,
}

impl<T: AsRef<str>> From<T> for Untrusted {
    fn from(text: T) -> Self {
        let mut text = UNSEEN.replace_all(text.as_ref(), "").into_owned();
        if let Some((end, _)) = text.char_indices().nth(LONGEST) {
            text.replace_range(end.., "…");
        }
        Self { untrusted_text: text }
    }
}

/// A line for each field that differs, with both of its values.
pub fn field_lines(old: &Value, new: &Value) -> Untrusted {
    let fields = manifest::object_differences(old, new).into_iter();
    fields.map(|it| format!("{}: {} → {}\n", it.field, it.old, it.new)).collect::<String>().into()
}

/// Takes what cannot be seen out of a whole result, specs and schemas included.
pub fn without_unseen(value: Value) -> Value {
    let clean = |text: &str| UNSEEN.replace_all(text, "").into_owned();
    match value {
        Value::String(text) => clean(&text).into(),
        Value::Array(items) => items.into_iter().map(without_unseen).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, it)| (clean(&key), without_unseen(it))).collect()
        }
        other => other,
    }
}

/// An id, a URL or a path. One that is more than a single word is marked as data.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Name {
    Plain(String),
    Marked(Untrusted),
}

impl<T: AsRef<str>> From<T> for Name {
    fn from(text: T) -> Self {
        let text = text.as_ref();
        let is_word = text.len() <= LONGEST_NAME && text.chars().all(|it| it.is_ascii_graphic());
        if is_word { Self::Plain(text.to_owned()) } else { Self::Marked(text.into()) }
    }
}

/// An error or a warning. Its words may quote a manifest, Git, a build or a cluster.
#[derive(Serialize, ToSchema)]
pub struct MarkedFault {
    /// Where it is, such as `spec.nodePools[0].minSize`. Empty for the input as a whole.
    field: Name,
    #[schema(value_type = String)]
    code: Code,
    message: Untrusted,
    hint: Option<Untrusted>,
}

impl From<Fault> for MarkedFault {
    fn from(Fault { field, code, message, hint }: Fault) -> Self {
        let field = field.to_string().into();
        Self { field, code, message: message.into(), hint: hint.map(Into::into) }
    }
}

/// An approval that a policy calls for. Its message may quote the manifest.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MarkedApproval {
    policy: String,
    /// The approver has to be in this group. Null for anybody who may approve.
    group: Option<String>,
    message: Untrusted,
    approved_by: Option<Name>,
}

impl From<RequiredApproval> for MarkedApproval {
    fn from(RequiredApproval { policy, group, message, approved_by }: RequiredApproval) -> Self {
        Self { policy, group, message: message.into(), approved_by: approved_by.map(Into::into) }
    }
}

/// An estimate for a month, from the operator's price file. Null means unknown.
#[derive(Serialize, ToSchema)]
pub struct MarkedCost {
    currency: Option<String>,
    /// After the change.
    monthly: Option<f64>,
    /// Before the change.
    previous: Option<f64>,
    change: Option<f64>,
    /// The prices are only examples.
    example: bool,
    /// Why an amount is unknown, or is left out of a sum.
    why: Option<Untrusted>,
    /// The resources that a sum leaves out, because their cost is unknown.
    unpriced: Vec<String>,
}

impl From<Cost> for MarkedCost {
    fn from(Cost { currency, monthly, previous, change, example, why, unpriced }: Cost) -> Self {
        Self { currency, monthly, previous, change, example, why: why.map(Into::into), unpriced }
    }
}

/// Why a resource is not well.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trouble {
    cause: String,
    who_acts: WhoActs,
    /// The field of the manifest that is at fault.
    field: Option<Name>,
    summary: Untrusted,
    /// The object that reports it, and all that it says.
    message: Untrusted,
}

impl From<&Diagnosis> for Trouble {
    fn from(diagnosis: &Diagnosis) -> Self {
        let Diagnosis { cause, who_acts, summary, resource, namespace, message, field, .. } =
            diagnosis;
        let place = namespace.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
        Self {
            cause: cause.clone(),
            who_acts: *who_acts,
            field: field.as_ref().map(|it| it.to_string().into()),
            summary: summary.into(),
            message: format!("{resource}{place}: {message}").into(),
        }
    }
}
