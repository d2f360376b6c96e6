//! Building the URL of an endpoint.

use std::fmt::Display;

use url::Url;

use crate::forge::api::Api;

/// The repository's address on GitHub and Gitea.
pub fn repos(api: &Api) -> Url {
    api.repository.iter().fold(api.root.at("repos"), |url, step| url.at(step))
}

pub trait Route {
    /// One step further. A slash in `step` is escaped.
    fn at(&self, step: impl Display) -> Url;

    fn with(self, query: &[(&str, &str)]) -> Url;
}

impl Route for Url {
    fn at(&self, step: impl Display) -> Url {
        let mut url = self.clone();
        if let Ok(mut steps) = url.path_segments_mut() {
            steps.pop_if_empty().push(&step.to_string());
        }
        url
    }

    fn with(mut self, query: &[(&str, &str)]) -> Url {
        self.query_pairs_mut().extend_pairs(query);
        self
    }
}
