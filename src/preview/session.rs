//! One preview's dealings with its host: what it has read, how much it has asked, what it lacks.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::host::Host;
use super::protocol::{Request, Response};
use super::stand_ins;
use crate::catalog::looks_like_credential;
use crate::model::{Preview, Selector, text};

const MOST_CALLS: usize = 1000;
const MOST_READS: usize = 2000;
const MOST_GAPS: usize = 20;
/// In characters.
const LONGEST_QUOTE: usize = 1000;

/// Why a pipeline gives no parts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Stop {
    /// A function's fatal result, in its own words.
    Fatal(String),
    /// There is no pipeline to run.
    NoPipeline(String),
    Failed(String),
}

pub(super) struct Session<'a> {
    /// That of the side which is being rendered.
    host: Cell<&'a dyn Host>,
    calls: Cell<usize>,
    /// Kept, so that the old and the new spec meet the same objects.
    read: RefCell<BTreeMap<Selector, Vec<Value>>>,
    /// Why the preview is not complete.
    pub gaps: RefCell<Vec<String>>,
    /// The namespaces of the required resources.
    pub read_from: RefCell<BTreeSet<String>>,
    /// A function has asked for something, and none was found.
    pub has_lacked: Cell<bool>,
    /// A function has been given a stand-in for a Secret that it asked for.
    pub has_withheld: Cell<bool>,
}

impl<'a> Session<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        let (calls, read, gaps, read_from, has_lacked, has_withheld) = Default::default();
        Self { host: Cell::new(host), calls, read, gaps, read_from, has_lacked, has_withheld }
    }

    /// Two catalogs may hold other objects for the same selector.
    pub fn turn_to(&self, host: &'a dyn Host) {
        if !std::ptr::addr_eq(self.host.replace(host), host) {
            self.read.borrow_mut().clear();
        }
    }

    pub fn note_gap(&self, gap: String) {
        let mut gaps = self.gaps.borrow_mut();
        if gaps.len() < MOST_GAPS && !gaps.contains(&gap) {
            gaps.push(gap);
        }
    }

    pub async fn call(&self, function: &str, request: &Request<'_>) -> Result<Response, Stop> {
        if self.calls.replace(self.calls.get() + 1) == MOST_CALLS {
            return Err(Stop::Failed(format!(
                "it takes more than {MOST_CALLS} calls to functions"
            )));
        }
        let answer = self.host.get().call(function, request).await;
        answer.map_err(|why| Stop::Failed(format!("the function {function} {}", quoted(&why))))
    }

    pub async fn read(&self, selector: &Selector) -> Result<Vec<Value>, Stop> {
        if let Some(known) = self.read.borrow().get(selector) {
            return Ok(known.clone());
        }
        if self.read.borrow().len() >= MOST_READS {
            return Err(Stop::Failed(format!("it takes more than {MOST_READS} reads")));
        }
        let failure =
            |why| Stop::Failed(quoted(&format!("a {} cannot be read: {why}", selector.kind)));
        let found = self.host.get().read(selector).await.map_err(failure)?;
        self.read.borrow_mut().insert(selector.clone(), found.clone());
        Ok(found)
    }

    /// What a function gets for a selector of its own.
    pub async fn required(&self, selector: &Selector) -> Result<Vec<Value>, Stop> {
        if selector.is_for_secrets() {
            self.has_withheld.set(true);
            self.note_gap("a function asks for a Secret, and got a stand-in".to_owned());
            return Ok(vec![stand_ins::secret(selector)]);
        }
        let mut found = self.read(selector).await?;
        let place =
            |it: &Value| ["namespace", "name"].map(|key| text(&it["metadata"][key])).join("/");
        found.sort_by_cached_key(place);
        let namespaces = found.iter().filter_map(|it| it["metadata"]["namespace"].as_str());
        self.read_from.borrow_mut().extend(namespaces.map(str::to_owned));
        if found.is_empty() {
            self.lack(&format!("a {}", selector.kind));
        }
        Ok(found)
    }

    pub async fn schema(&self, kind: &Selector) -> Result<Value, Stop> {
        let subject = format!("the schema of {}", kind.kind);
        let failure = |why| Stop::Failed(quoted(&format!("{subject} cannot be read: {why}")));
        let schema = self.host.get().schema(kind).await.map_err(failure)?;
        if schema.is_none() {
            self.lack(&subject);
        }
        Ok(schema.unwrap_or_default())
    }

    /// Whether a fatal result may be due to something that only we do not have.
    pub fn is_blind(&self) -> bool {
        self.has_withheld.get() || self.has_lacked.get() && !self.host.get().sees_cluster()
    }

    fn lack(&self, what: &str) {
        self.has_lacked.set(true);
        if !self.host.get().sees_cluster() {
            self.note_gap(quoted(&format!("a function asks for {what}, which is not at hand")));
        }
    }
}

/// A function's words, fit to be stored and to stand in a pull request.
pub(super) fn quoted(words: &str) -> String {
    if looks_like_credential(words).is_some() {
        return "(words that look like a credential)".to_owned();
    }
    let mut quote = words.trim().replace(char::is_control, " ");
    if let Some((end, _)) = quote.char_indices().nth(LONGEST_QUOTE) {
        quote.replace_range(end.., Preview::HIDDEN);
    }
    quote
}
