//! The change to a file, as a reviewer sees it.

use similar::TextDiff;

/// A unified diff as Git prints it, or nothing for no change. `old` is `None` for a new file, and
/// `new` is empty for a deleted one.
pub fn diff(path: &str, old: Option<&str>, new: &str) -> String {
    let name = |side, exists| if exists { format!("{side}/{path}") } else { "/dev/null".into() };
    TextDiff::from_lines(old.unwrap_or_default(), new)
        .unified_diff()
        .header(&name("a", old.is_some()), &name("b", !new.is_empty()))
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_added_changed_and_deleted() {
        assert_eq!(diff("x", None, "a: 1\n"), "--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+a: 1\n");
        assert_eq!(
            diff("x", Some("a: 1\nb: 2"), "a: 1\nb: 3\n"),
            "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n a: 1\n-b: 2\n\\ No newline at end of file\n+b: 3\n"
        );
        assert_eq!(diff("x", Some("a: 1\n"), ""), "--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a: 1\n");
        assert_eq!(diff("x", Some("a: 1\n"), "a: 1\n"), "");
    }
}
