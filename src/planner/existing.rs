//! Finding the one object that an update or a delete is about, in a repository that people write
//! to as well.

use itertools::Itertools;

use crate::inventory::{Inventory, Manifest};
use crate::model::{Code, Fault, Problem, ProblemKind, ResourceId, Target};

/// Manifests that `is_visible` refuses are as good as absent.
pub(super) fn only_manifest(
    inventory: &Inventory,
    id: &ResourceId,
    is_visible: impl Fn(&Manifest) -> bool,
    may_name: impl Fn(&Target, &str) -> bool,
) -> Result<Manifest, Problem> {
    let mut found = inventory.manifests(id);
    let count = found.len();
    found.retain(is_visible);
    let fault = |code, message| Fault::new("metadata.name", code, message);
    if count > 1 && !found.is_empty() {
        let places = found.iter().map(|it| it.object.origin()).join(", ");
        let fault =
            fault(Code::AmbiguousManifest, format!("{id} is in Git more than once: {places}"));
        let hint = "if they are for different clusters, [[deliveries]] can say which is this one's";
        return Err(Problem::about(ProblemKind::Conflict, fault.with_hint(hint)));
    }
    found.pop().ok_or_else(|| {
        let hint = unreadable_holder(inventory, id, may_name).map(|it| it.message).or_else(|| {
            // Said whatever those files hold, so that it tells nothing of them.
            let mut branches = inventory.branches.values();
            let has_any = branches.any(|it| it.snapshot().tree.unreadable().next().is_some());
            has_any.then(|| {
                "some file in Git does not parse; an admin finds it under GET /v1/repositories"
                    .to_owned()
            })
        });
        Problem::about(
            ProblemKind::NotFound,
            Fault { hint, ..fault(Code::NotFound, format!("Git has no manifest of {id}")) },
        )
    })
}

/// A warning about a file that does not parse, and that looks as if it held the resource.
pub(super) fn unreadable_holder(
    inventory: &Inventory,
    id: &ResourceId,
    may_name: impl Fn(&Target, &str) -> bool,
) -> Option<Fault> {
    inventory.branches.iter().find_map(|(target, branch)| {
        let tree = &branch.snapshot().tree;
        let (path, _) =
            tree.unreadable().filter(|(path, _)| may_name(target, path)).find(|(path, _)| {
                let text =
                    tree.file(path).and_then(|it| it.text()).unwrap_or_default().to_lowercase();
                let is_there =
                    id.namespace.as_ref().is_some_and(|it| text.contains(it) || path.contains(it));
                is_there && text.contains(id.kind()) && text.contains(&id.name)
            })?;
        Some(Fault::new(
            "",
            Code::UnreadableFile,
            format!("{path} does not parse, and may hold {id}"),
        ))
    })
}
