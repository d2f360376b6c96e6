//! Paths in a repository. None has a slash at either end, so the root is empty.

/// Where `relative` leads from `folder`. None if that is out of the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in folder.split('/').chain(relative.split('/')) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop()?,
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}

pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folders above a path, from the nearest to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| (!it.is_empty()).then(|| parent(it))).skip(1)
}

/// The path from `folder` on, if it lies below it.
pub fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest =
        if folder.is_empty() { path } else { path.strip_prefix(folder)?.strip_prefix('/')? };
    Some(rest).filter(|it| !it.is_empty())
}

/// Whether `path` is `folder`, or lies below it.
pub fn is_within(folder: &str, path: &str) -> bool {
    folder == path || inside(folder, path).is_some()
}

/// The relative path from `folder` to `path`.
pub fn relative(folder: &str, path: &str) -> String {
    let starts = std::iter::once(folder).chain(ancestors(folder));
    let (ups, common) = starts.enumerate().find(|(_, it)| is_within(it, path)).unwrap_or((0, ""));
    "../".repeat(ups) + inside(common, path).unwrap_or(".")
}

/// A folder as a message names it.
pub fn shown(folder: &str) -> &str {
    if folder.is_empty() { "the repository's root" } else { folder }
}
