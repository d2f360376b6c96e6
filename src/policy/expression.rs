//! Compiles the CEL in the operator's files.

use anyhow::anyhow;

use crate::schema::Expression;

/// The error names `key`, under which the source was written.
pub(super) fn expression(
    key: &str,
    source: &str,
    variables: &[&str],
) -> anyhow::Result<Expression> {
    Expression::compile(source, variables).map_err(|why| anyhow!("{key}: is not valid CEL: {why}"))
}
