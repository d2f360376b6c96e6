//! Asking the source itself, and no mirror, which versions of some objects it has.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use futures::{StreamExt, TryStreamExt, stream};

use super::control_plane::ControlPlane;
use super::source::{Kind, WatchError};
use crate::model::{ObjectRef, ResourceId};

const READS_AT_ONCE: usize = 16;

impl ControlPlane {
    /// Those of a resource's root and of these parts, by their keys. None for what does not exist.
    pub async fn read_versions(
        &self,
        root: &ResourceId,
        parts: Vec<ObjectRef>,
    ) -> Result<HashMap<String, Option<String>>, String> {
        let source = &*self.watches.source;
        let kind = self.mirror(&root.product).ok_or("it is not in the catalog")?.kind.clone();
        let root = ObjectRef {
            api_version: kind.api_version.as_str().into(),
            kind: kind.kind.as_str().into(),
            namespace: root.namespace.clone(),
            name: root.name.clone(),
        };
        let (mut kinds, mut objects) = (HashMap::new(), vec![(Some(kind), root)]);
        for part in parts {
            let served = match kinds.entry((part.api_version.clone(), part.kind.clone())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    match Kind::new(&part.api_version, &part.kind, "").as_served(source).await {
                        Ok(kind) => Some(kind),
                        Err(WatchError::Failed(why) | WatchError::Forbidden(why)) => {
                            return Err(why);
                        }
                        Err(WatchError::NotServed | WatchError::Expired) => None,
                    },
                ),
            };
            objects.push((served.clone(), part));
        }
        let read = |(kind, id): (Option<Kind>, ObjectRef)| async move {
            let version = match kind {
                Some(kind) => source.version_of(&kind, &id).await?,
                None => None,
            };
            Ok((id.key(), version))
        };
        stream::iter(objects).map(read).buffer_unordered(READS_AT_ONCE).try_collect().await
    }
}

/// Whether one version of an object is the other, or a later one. Those of an API server that is
/// backed by etcd are rising numbers, and any others can only be told apart.
pub fn has_reached(seen: &str, read: &str) -> bool {
    match (seen.parse::<u128>(), read.parse::<u128>()) {
        (Ok(seen), Ok(read)) => seen >= read,
        _ => seen == read,
    }
}

#[cfg(test)]
mod tests {
    use super::has_reached;

    #[test]
    fn versions_are_compared_as_numbers_where_they_are_numbers() {
        assert!(has_reached("10", "9") && has_reached("9", "9") && has_reached("a", "a"));
        assert!(!has_reached("9", "10") && !has_reached("b", "a"));
    }
}
