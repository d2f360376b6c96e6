//! The result of rendering one unit: its objects, or why it fails.

use std::sync::Arc;

use itertools::Itertools;

use super::object::Object;
use super::route::Route;
use crate::render::{Digest, Error, Inputs, Output};

/// What came of one unit.
#[derive(Default)]
pub struct Rendering {
    /// After a failure, those that were there before it.
    pub objects: Vec<Arc<Object>>,
    pub failure: Option<Box<Failure>>,
    /// For a unit that reads more than its own file.
    pub(super) dependencies: Option<Box<Dependencies>>,
}

#[derive(Debug)]
pub struct Failure {
    pub error: Error,
    /// The file, folder or delivery that does not render.
    pub place: String,
    /// The routes that it would take.
    pub routes: Vec<Route>,
}

impl Failure {
    /// Its place, and the deliveries that fail with it.
    pub fn subject(&self) -> String {
        let names = self.routes.iter().filter_map(|it| Some(&it.delivery.as_ref()?.name));
        match names.filter(|it| **it != self.place).unique().join(", ") {
            names if names.is_empty() => self.place.clone(),
            names => format!("{} of {names}", self.place),
        }
    }
}

pub(super) struct Dependencies {
    pub inputs: Inputs,
    pub routes: Vec<Route>,
    pub output: Option<(Digest, Output)>,
}
