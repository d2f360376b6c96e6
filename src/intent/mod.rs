//! From a sentence to a draft request, with the catalog as the only knowledge of products.
//!
//! Each reader finds what some words may mean. What stands around those words then decides whether
//! that is wanted, unwanted or in doubt. Only what is wanted, uncontested and valid enters the
//! draft; the rest becomes a question.

mod amounts;
mod body;
mod choices;
mod compositions;
mod fields;
mod labels;
mod names;
mod products;
mod regions;
mod search;
mod settle;
mod split;
mod stance;
mod subject;
mod text;
mod values;
mod words;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

pub use search::{keywords, relevance};

use crate::catalog::Product;
use crate::model::{Action, FieldPath};
use fields::Field;
use text::{Role, Span, Text};

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Draft {
    /// A request body with what the text says for certain. Null when it names no one product.
    #[schema(value_type = Option<Object>)]
    pub request: Option<Value>,
    /// What is missing, in doubt or not allowed.
    pub questions: Vec<Question>,
    /// The words that were not used, but for those such as "a" and "please".
    pub ignored: Vec<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Question {
    /// The field of the request that the answer goes into, such as `spec.region`.
    #[schema(value_type = String)]
    pub field: FieldPath,
    pub message: String,
    /// Values to choose from. It may be empty, and other values may do.
    pub options: Vec<String>,
}

impl Question {
    const MOST_OPTIONS: usize = 20;

    fn new(field: impl Into<FieldPath>, message: impl Into<String>) -> Self {
        Self { field: field.into(), message: message.into(), options: Vec::new() }
    }

    fn offering(mut self, options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for option in options.into_iter().map(Into::into) {
            if self.options.len() < Self::MOST_OPTIONS && !self.options.contains(&option) {
                self.options.push(option);
            }
        }
        self
    }
}

/// What is known beside the text.
pub struct Setting<'a> {
    /// Those that the caller is offered.
    pub products: &'a [Arc<Product>],
    /// Words that the configuration ties to a product's id.
    pub pinned: &'a BTreeMap<String, String>,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
    pub has_default_namespace: &'a dyn Fn(&Product) -> bool,
}

/// What some words would mean, if they are meant.
#[derive(Debug, Clone)]
struct Reading {
    field: FieldPath,
    value: Value,
    /// The value's words, and those that name its field.
    span: Span,
    form: Form,
    /// False when the words could as well mean something else.
    is_sure: bool,
}

/// How a value is said, which decides how the words around it bear on it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    /// "large", which may as well describe another noun.
    Adjective,
    /// "with high availability", whose denial is a value too.
    Flag,
    /// "2 replicas", which may as well count something else.
    Amount,
    /// "backups", which says something only when it is denied. The value is that for "none".
    Topic,
    Plain,
}

impl Form {
    /// Whether its denial gives the field a value.
    fn is_switch(self) -> bool {
        matches!(self, Self::Flag | Self::Topic)
    }
}

pub fn draft(sentence: &str, setting: &Setting) -> Draft {
    let mut text = Text::read(sentence);
    let mut readings = names::namespaces(&mut text);
    let subject = match subject::find(&mut text, setting) {
        Ok(subject) => subject,
        Err(question) => return Draft::without_request(question, &text),
    };
    let product = subject.product;
    let fields = Field::all_of(product);

    if subject.action != Action::Delete {
        readings.extend(regions::read(&mut text, &fields));
        readings.extend(compositions::read(&mut text, product, setting.products));
        readings.extend(choices::flags(&mut text, &fields));
        readings.extend(choices::listed_values(&mut text, &fields));
        readings.extend(values::read(&mut text, &fields, &subject));
        readings.extend(choices::topics(&mut text, &fields));
    }
    readings.extend(names::of_resource(&mut text, &subject));
    if let Some(question) = subject.doubt(&text) {
        return Draft::without_request(question, &Text::read(sentence));
    }
    if subject.action == Action::Update {
        subject.keep_new_values(&mut text, &mut readings);
    }

    let judged = readings.into_iter().map(|it| (stance::toward(&it, &text, &subject.span), it));
    let (request, questions) = settle::request(judged.collect(), &text, &subject, &fields, setting);
    for span in subject.other_mentions {
        text.mark(span, Role::Label);
    }
    Draft { request: Some(request), questions, ignored: text.unused() }
}

impl Draft {
    fn without_request(question: Question, text: &Text) -> Self {
        Self { request: None, questions: vec![question], ignored: text.unused() }
    }
}

/// A value as a question shows it.
fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
