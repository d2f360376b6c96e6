//! Without `--base`: the files that are named, each as its repository renders it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::check::Checker;
use super::run::{Rendered, Run};
use crate::app::checkout::{Repository, Settings};
use crate::cli::inputs::{self, Input};
use crate::delivery::path;
use crate::inventory::Object;

pub fn check(
    arguments: &[PathBuf],
    settings: &Settings,
    checker: &Checker,
    run: &mut Run,
) -> anyhow::Result<()> {
    let mut repositories = Vec::<(Repository, BTreeSet<String>)>::new();
    for input in inputs::expand(arguments)? {
        let file = input.real_path.as_deref();
        let find = |all: &[(Repository, _)]| {
            all.iter().enumerate().find_map(|(at, (it, _))| Some((at, it.path_of(file?)?)))
        };
        if let Some(place) = input.place().filter(|_| find(&repositories).is_none())
            && !repositories.iter().any(|(it, _)| it.root == place)
        {
            let found = Repository::around(&place, settings)?.inspect(|it| run.enter(&it.snapshot));
            repositories.extend(found.map(|it| (it, BTreeSet::new())));
        }
        let Some((at, path)) = find(&repositories) else {
            run.check_file(&input, None)?;
            continue;
        };
        let (Repository { snapshot, .. }, named) = &mut repositories[at];
        let objects = snapshot.objects_from(&path).map(|it| with_old(checker, it)).collect();
        run.check_file(&input, Some(&Rendered { snapshot, path: &path, objects, is_whole: true }))?;
        named.insert(path);
    }
    repositories
        .iter()
        .try_for_each(|(repository, named)| check_beyond(repository, named, checker, run))
}

/// What the named kustomizations, patches and values take from other files, and what fails by them.
fn check_beyond(
    Repository { root, snapshot }: &Repository,
    named: &BTreeSet<String>,
    checker: &Checker,
    run: &mut Run,
) -> anyhow::Result<()> {
    let here = std::env::current_dir().and_then(|it| it.canonicalize()).unwrap_or_default();
    let shown =
        |file: &str| root.join(file).strip_prefix(&here).map_or(root.join(file), PathBuf::from);
    let steering = named.iter().filter(|it| snapshot.objects_from(it).next().is_none());
    let units: BTreeSet<_> =
        steering.clone().flat_map(|it| snapshot.units_reading(it)).map(|(unit, _)| unit).collect();
    let folders: BTreeSet<_> = steering
        .filter(|it| {
            snapshot.tree.kustomization(path::parent(it)).is_some_and(|own| own.path == **it)
        })
        .map(|it| path::parent(it))
        .collect();
    let passes = |via: &[String]| via.iter().any(|it| folders.contains(it.as_str()));

    let mut beyond = BTreeMap::<_, Vec<_>>::new();
    for object in snapshot.objects().filter(|it| units.contains(&it.unit) || passes(&it.route.via))
    {
        if !named.contains(&*object.path)
            && checker.product_of(&object.value).is_ok()
            && snapshot.tree.file(&object.path).is_some()
        {
            beyond.entry(&*object.path).or_default().push(with_old(checker, object));
        }
    }
    for (path, objects) in beyond {
        let input = Input::called(shown(path), root.join(path));
        run.check_file(&input, Some(&Rendered { snapshot, path, objects, is_whole: false }))?;
    }
    for (unit, _, failure) in snapshot.failures() {
        let reads_named =
            || named.iter().any(|file| snapshot.units_reading(file).any(|(it, _)| it == unit));
        if named.contains(&failure.place)
            || failure.routes.iter().any(|it| passes(&it.via))
            || reads_named()
        {
            // What nothing applies may be a sample, or a part for others to complete.
            let matters = failure.routes.iter().any(|it| it.delivery.is_some());
            run.check_failure(snapshot, failure, matters, |file| shown(file).display().to_string());
        }
    }
    Ok(())
}

fn with_old<'a>(
    checker: &'a Checker,
    object: &'a Object,
) -> (&'a Object, Option<&'a serde_json::Value>) {
    (object, checker.old_of(&object.value))
}
