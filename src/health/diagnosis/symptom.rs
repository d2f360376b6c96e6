//! What a diagnosis starts from.

/// One complaint of one object: a condition, or a Warning event.
pub struct Symptom<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
}
