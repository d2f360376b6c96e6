//! What may serve as the id of a caller or a group.

pub const LONGEST_ID: usize = 512;

pub fn is_usable_id(id: &str) -> bool {
    !id.trim().is_empty() && id.len() <= LONGEST_ID && !id.chars().any(char::is_control)
}
