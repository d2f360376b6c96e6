//! A GitOps tool's own words, which may quote any file or object.

use crate::health::{self, Audience};
use crate::inventory::Resource;
use crate::model::{Diagnosis, ProductId, Scope};
use crate::planner::Viewer;

/// Whether the message is for a caller who may read these resources, and not the whole branch.
pub(super) fn may_read(
    viewer: Viewer,
    diagnosis: &Diagnosis,
    mut resources: impl Iterator<Item = Scope>,
) -> bool {
    match health::audience_of(diagnosis) {
        Audience::Requesters => true,
        Audience::Namespace(namespace) => resources.all(|it| {
            let namespace = Some(namespace.to_owned());
            viewer.sees(&Scope { namespace, product: ProductId::any(), ..it })
        }),
        Audience::Platform => false,
    }
}

/// The inventory leaves them out, so that whatever else reads a resource cannot pass them on.
pub fn add_tools_words(viewer: Viewer, resource: &mut Resource) {
    let scope = resource.scope();
    if let (Some(fault), Some(shown)) = (&resource.sync_fault, &mut resource.status.diagnosis)
        && (viewer.sees_all_of(&fault.target)
            || may_read(viewer, &fault.diagnosis, [scope].into_iter()))
    {
        shown.message.clone_from(&fault.diagnosis.message);
    }
}
