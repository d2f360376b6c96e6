//! What one plan may still do. A small body can ask for much: its patches copy, its changes name
//! large manifests, and schemas add defaults.

use std::cell::Cell;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::manifest::Size;
use crate::model::{Code, Fault, Problem};

#[derive(Default)]
pub struct Budget {
    /// Cancelled once nobody waits for the plan.
    abandoned: CancellationToken,
    patched: Cell<Size>,
    planned: Cell<Size>,
}

impl Budget {
    pub fn until(abandoned: CancellationToken) -> Self {
        Self { abandoned, ..Self::default() }
    }

    pub fn require_caller(&self) -> Result<(), Problem> {
        match self.abandoned.is_cancelled() {
            true => Err(Problem::unavailable("the caller has left")),
            false => Ok(()),
        }
    }

    /// For what a patch is about to put at `pointer`. Gives what is too much.
    pub fn spend_on_patch(&self, value: &Value, pointer: &str) -> Option<String> {
        let size = Size::at(value, pointer.len(), pointer.matches('/').count());
        self.patched.update(|it| it + size);
        self.patched.get().excess()
    }

    /// For one change, of whose forms the largest counts.
    pub fn spend_on<'a>(&self, manifests: impl IntoIterator<Item = &'a Value>) {
        let largest = manifests.into_iter().map(Size::of).max_by_key(|it| it.weight());
        self.planned.update(|it| it + largest.unwrap_or_default());
    }

    pub fn spent(&self) -> Size {
        self.planned.get()
    }

    /// Why no further change is planned. So one change always is, however large Git has it.
    pub fn exhaustion(&self) -> Option<Fault> {
        let excess = self.planned.get().excess()?;
        let message = format!("the manifests before this one have {excess}");
        Some(Fault::new("", Code::TooComplex, message).with_hint("make several requests"))
    }
}
