//! An error of this server's own files, in words that callers may read.

/// As Linux and macOS word `ENOSPC` and `EDQUOT`. Libraries pass on only the words.
const FULL_DISK: [&str; 3] =
    ["No space left on device", "Disk quota exceeded", "Disc quota exceeded"];

/// Libraries quote a file by its whole path, of which only the name is kept.
pub fn without_folders(message: &str) -> String {
    if FULL_DISK.iter().any(|it| message.contains(it)) {
        return "the disk is full".to_owned();
    }
    let name =
        |path: &str| path.trim_end_matches('/').rsplit('/').next().unwrap_or(path).to_owned();
    let shortened = |part: &str| match part.starts_with('/') {
        // In quotes, a path may have spaces.
        true if part.ends_with(['\'', '"']) => name(part),
        _ => {
            let words = part.split_inclusive(' ');
            words.map(|it| if it.starts_with('/') { name(it) } else { it.to_owned() }).collect()
        }
    };
    message.split_inclusive(['\'', '"']).map(shortened).collect()
}

#[cfg(test)]
mod tests {
    use super::without_folders;

    #[test]
    fn a_message_names_a_full_disk_and_no_folder() {
        for (message, shown) in [
            ("failed to write '/data/repo.git/a': No space left on device", "the disk is full"),
            ("denied at path \"/my data/pulls/1.json\"", "denied at path \"1.json\""),
            ("/data/pulls/1.json is damaged", "1.json is damaged"),
            ("cannot open /data/repo.git/HEAD: denied", "cannot open HEAD: denied"),
            ("no branch 'refs/heads/main'", "no branch 'refs/heads/main'"),
        ] {
            assert_eq!(without_folders(message), shown);
        }
    }
}
