//! The real `kustomize` and `helm`, run on a scratch copy of just the files that they need.

mod helm;
mod inputs;
mod job;
mod kustomize;
mod process;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;

pub use inputs::Inputs;
pub use job::Digest;

use crate::delivery::{Delivery, Renderer, Tree};
use crate::model::FieldPath;
use job::Job;

/// A request is rendered for its plan, its pull request and its merge, as a rule from the same files.
const MOST_REMEMBERED: usize = 64;
static RECENT: Mutex<VecDeque<(Digest, Output)>> = Mutex::new(VecDeque::new());

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The files are at fault. It may quote any of them.
    #[error("{0}")]
    Refused(String),
    #[error("it takes the program {0}, which is not on the PATH")]
    NotInstalled(&'static str),
    /// It may go better another time.
    #[error("{0}")]
    Interrupted(String),
}

/// One object as a program printed it.
#[derive(Debug, Clone)]
pub struct Document {
    pub value: Arc<Value>,
    /// The manifest or template that it was made from, if there is one.
    pub source: Option<String>,
    /// Its place among that file's documents, where no program stands between.
    pub index: Option<usize>,
    /// The fields that differ from run to run.
    pub unknown: Vec<FieldPath>,
}

pub type Output = Arc<[Document]>;

/// A run of a program, made ready.
pub struct Build {
    pub inputs: Inputs,
    task: Result<Task, Error>,
}

enum Task {
    Kustomize(Job),
    Helm(helm::Template),
}

impl Build {
    /// The kustomization in a folder.
    pub fn of_folder(tree: &Tree, folder: &str) -> Self {
        let mut inputs = Inputs::default();
        Self { task: kustomize::job(tree, folder, None, &mut inputs).map(Task::Kustomize), inputs }
    }

    pub fn of_delivery(tree: &Tree, delivery: &Delivery) -> Self {
        let mut inputs = Inputs::default();
        let task = match &delivery.renderer {
            Renderer::Helm(release) => {
                helm::Template::new(tree, delivery, release, &mut inputs).map(Task::Helm)
            }
            _ => kustomize::job(tree, &delivery.path, Some(delivery), &mut inputs)
                .map(Task::Kustomize),
        };
        Self { inputs, task }
    }

    /// Equal for two builds that give the same.
    pub fn digest(&self) -> Option<Digest> {
        self.task.as_ref().ok().map(|task| match task {
            Task::Kustomize(job) => job.digest(""),
            Task::Helm(template) => template.digest(),
        })
    }

    /// Blocks until the program has ended.
    pub fn run(&self, tree: &Tree) -> Result<Output, Error> {
        let (task, digest) = (self.task.as_ref().map_err(Error::clone)?, self.digest());
        if let Some((_, output)) = RECENT.lock().iter().find(|(it, _)| Some(*it) == digest) {
            return Ok(output.clone());
        }
        let output: Output = match task {
            Task::Kustomize(job) => kustomize::run(job, tree)?.into(),
            Task::Helm(template) => template.run(tree)?.into(),
        };
        let mut recent = RECENT.lock();
        recent.truncate(MOST_REMEMBERED - 1);
        digest.into_iter().for_each(|it| recent.push_front((it, output.clone())));
        Ok(output)
    }
}

/// How many programs run at a time.
pub fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4))
}

fn refused(why: impl ToString) -> Error {
    Error::Refused(why.to_string())
}
