//! One run of kustomize or Helm, with a cache of recent outputs.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::document::Output;
use super::error::Error;
use super::inputs::Inputs;
use super::job::{Digest, Job};
use super::{helm, kustomize};
use crate::delivery::{Delivery, Renderer, Tree};

/// A request is rendered for its plan, its pull request and its merge, as a rule from the same files.
const MOST_REMEMBERED: usize = 64;

static RECENT: Mutex<VecDeque<(Digest, Output)>> = Mutex::new(VecDeque::new());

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
