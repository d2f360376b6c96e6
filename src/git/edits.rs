//! What happens to the resources when a branch goes from one state to another.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::folders_above;
use super::index::{Entry, Index};

/// A manifest as one kustomization, or none, hands it to the cluster.
#[derive(Debug, Clone)]
pub struct Applied {
    pub entry: Arc<Entry>,
    pub namespace: Option<String>,
    pub name: String,
    /// The kustomizations that lead to it.
    includers: Vec<String>,
    /// The outermost of those. None among overlays that give it several names or namespaces, where
    /// one that comes or goes shows by that.
    roots: Option<BTreeSet<String>>,
}

/// At least one side is there.
#[derive(Debug)]
pub struct Edit {
    pub old: Option<Applied>,
    pub new: Option<Applied>,
    /// A patch has a part in it. We do not apply those.
    pub is_patched: bool,
}

type Pair = (Option<Applied>, Option<Applied>);

pub(super) fn between(
    before: &Index,
    after: &Index,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<Edit> {
    let mut namesakes: BTreeMap<_, [Vec<Applied>; 2]> = BTreeMap::new();
    for (side, index) in [before, after].into_iter().enumerate() {
        // A file that no longer parses is an error of its own, and no deletion.
        let entries = index.entries().filter(|it| !after.is_unreadable(&it.path));
        for it in entries.flat_map(|entry| applied(index, entry, is_wanted)) {
            let key = (it.entry.product.clone(), it.namespace.clone(), it.name.clone());
            namesakes.entry(key).or_default()[side].push(it);
        }
    }
    let pairs = namesakes.into_values().flat_map(|[old, new]| pair(old, new));
    pairs.flat_map(|pair| effects(before, after, pair)).collect()
}

fn applied(index: &Index, entry: &Arc<Entry>, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Applied> {
    let all = &index.kustomizations;
    let includers: Vec<_> = all.acting_on(&entry.path).iter().map(|it| it.path.clone()).collect();
    let is_own = is_wanted(&entry.path);
    if !is_own && !includers.iter().any(|it| is_wanted(it)) {
        return Vec::new();
    }
    let mut renditions = all.renditions(all.listing(&entry.path));
    if renditions.is_empty() {
        renditions.insert(Default::default());
    }
    let roots = includers.iter().filter(|it| all.is_outermost(it) && (is_own || is_wanted(it)));
    let roots = (renditions.len() == 1).then(|| roots.cloned().collect());
    let rendered = renditions.iter().map(|it| Applied {
        entry: entry.clone(),
        namespace: it.namespace.or(entry.namespace()).map(str::to_owned),
        name: it.name(&entry.name),
        includers: includers.clone(),
        roots: roots.clone(),
    });
    rendered.collect()
}

/// Namesakes in the same file belong together. Of the rest, one that goes and one that comes is a move.
fn pair(old: Vec<Applied>, mut new: Vec<Applied>) -> Vec<Pair> {
    let with_same_file = |old: Applied| {
        let same = new.iter().position(|it| it.entry.path == old.entry.path);
        (Some(old), same.map(|at| new.remove(at)))
    };
    let mut pairs: Vec<Pair> = old.into_iter().map(with_same_file).collect();
    let mut rest = new.into_iter();
    pairs.iter_mut().filter(|(_, new)| new.is_none()).for_each(|(_, new)| *new = rest.next());
    pairs.extend(rest.map(|new| (None, Some(new))));
    pairs
}

/// One pair can be an update for one overlay, and a deletion or a create for another.
fn effects(before: &Index, after: &Index, (old, new): Pair) -> Vec<Edit> {
    let has_other_patches = [&old, &new].into_iter().flatten().any(|it| {
        it.includers
            .iter()
            .any(|path| patches(before, path, &it.entry) != patches(after, path, &it.entry))
    });
    let is_patched =
        new.as_ref().is_some_and(|it| has_other_patches || after.patcher_of(&it.entry).is_some());
    let (Some(was), Some(is)) = (&old, &new) else { return vec![Edit { old, new, is_patched }] };

    let is_updated = was.entry.object != is.entry.object || has_other_patches;
    let effects = [
        (is_updated, &old, &new),
        (is_dropped((was, before), (is, after)), &old, &None),
        (is_dropped((is, after), (was, before)), &None, &new),
    ];
    let edit = |(_, old, new): (_, &Option<_>, &Option<Applied>)| Edit {
        old: old.clone(),
        new: new.clone(),
        is_patched: is_patched && new.is_some(),
    };
    effects.into_iter().filter(|(happens, ..)| *happens).map(edit).collect()
}

/// Whether what was synced with the manifest no longer leads to it, and so prunes it.
fn is_dropped((was, before): (&Applied, &Index), (is, after): (&Applied, &Index)) -> bool {
    let (Some(then), Some(now)) = (&was.roots, &is.roots) else { return false };
    let is_only_cut_loose =
        |it: &String| was.includers.contains(it) && !before.kustomizations.is_outermost(it);
    let mut lost = then.difference(now);
    match !now.is_empty() && now.is_subset(then) {
        true => lost.next().is_some(),
        false => {
            lost.any(|it| after.kustomizations.is_outermost(it))
                && now.difference(then).all(is_only_cut_loose)
        }
    }
}

/// The patches of the kustomization at `path`, if one of them may reach the manifest.
fn patches(index: &Index, path: &str, entry: &Entry) -> Option<String> {
    let own = index.kustomizations.in_folder(folders_above(path).next()?)?;
    let reaches = own.may_patch_unnamed(&entry.object)
        || index.patcher_of(entry).is_some_and(|it| it.path == own.path);
    reaches.then(|| own.patch_texts(|path| index.text(path)))
}
