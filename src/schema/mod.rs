//! What kube-apiserver 1.34 does with a custom resource, done offline.
//!
//! The steps follow the server's: [`shape`] refuses what cannot be applied at all, [`apply`] merges
//! an update, [`defaults`] fills the object in, [`values`] holds it against the OpenAPI keywords, and
//! [`rules`] runs `x-kubernetes-validations`. Where the server behaves oddly, so do we, and a
//! comment says so.

mod apply;
mod cel;
mod compile;
mod defaults;
mod formats;
mod go;
mod history;
mod implicit;
mod keywords;
mod metadata;
mod names;
mod node;
mod report;
mod rules;
mod shape;
mod structural;
#[cfg(test)]
mod tests;
mod validator;
mod values;

pub use self::cel::{Expression, Input};
pub use self::go::Pattern;
pub use self::names::{is_dns_label, is_dns_subdomain};
pub use self::report::Verdict;
pub use self::validator::Schema;
