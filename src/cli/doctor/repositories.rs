//! A repository: fetching each base branch, pushing, and the forge's API.

use std::collections::BTreeSet;

use anyhow::Context;

use super::reached::Reached;
use super::report::misconfigured;
use super::reviews;
use crate::app::repository::{builtin_folder, hosted, local_url};
use crate::config::{self, Config};
use crate::forge::Kind;
use crate::git::{self, Branch, Remote};
use crate::model::{Check, Target};

const WRITE_ACCESS: &str = "give the account write access to the repository, and its token or key \
                            the rights that docs/forges.md lists";

pub async fn examine(
    config: &Config,
    name: &str,
    settings: &config::Repository,
    reached: &Reached,
) -> Vec<Check> {
    let checks = try_examine(config, name, settings, reached).await;
    checks.unwrap_or_else(|error| vec![misconfigured(&error, "forges")])
}

async fn try_examine(
    config: &Config,
    name: &str,
    settings: &config::Repository,
    reached: &Reached,
) -> anyhow::Result<Vec<Check>> {
    settings.check()?;
    let targets = config.placements()?.0.into_iter().map(|it| it.target);
    let targets: BTreeSet<_> = targets.filter(|it| it.repository == name).collect();
    let (forge, remote) = match settings.forge {
        Kind::Builtin => {
            (None, Remote::local(local_url(&builtin_folder(config, name, settings)?)?))
        }
        _ => hosted(settings).map(|(forge, remote)| (Some(forge), remote))?,
    };
    if targets.is_empty() {
        let remedy = "name it in a [[placements]] table, or remove it";
        return Ok(vec![Check::warning("no placement uses it", remedy)]);
    }

    let (mut checks, mut bases) = (Vec::new(), Vec::new());
    for target in targets {
        let base = target.branch.clone();
        let is_made_at_start = forge.is_none()
            && !git2::Repository::open_bare(builtin_folder(config, name, settings)?)
                .is_ok_and(|it| it.find_branch(&base, git2::BranchType::Local).is_ok());
        if is_made_at_start {
            checks.push(Check::ok(format!("the next start creates the branch {base}")));
            continue;
        }
        match fetch(target, &remote, reached).await? {
            Ok(found) => {
                checks.push(found);
                bases.push(base);
            }
            Err(error) => checks.push(cannot_fetch(&base, &error)),
        }
    }
    // What stops every fetch would only be said again.
    if let Some(forge) = forge.filter(|_| !bases.is_empty()) {
        checks.push(match tokio::task::spawn_blocking(move || remote.begin_push()).await? {
            Ok(()) => Check::ok("Git takes the credentials for a push"),
            Err(error) => Check::fault(format!("cannot push: {error}"), WRITE_ACCESS),
        });
        checks.extend(forge.examine(&bases).await);
        for base in &bases {
            // A forge that is away has been reported above.
            if let Some(reviews) = forge.reviews()
                && let Ok(rule) = reviews.rule(base).await
            {
                checks.push(reviews::check(settings.forge, base, rule));
            }
        }
    }
    Ok(checks)
}

/// Into a clone of its own, since a running service has the one in the data folder.
async fn fetch(
    target: Target,
    remote: &Remote,
    reached: &Reached,
) -> anyhow::Result<git::Result<Check>> {
    let scratch = tempfile::tempdir().context("there is no temporary folder; set TMPDIR")?;
    let branch = Branch::open(target, remote.clone(), scratch.path().join("clone.git"))?;
    Ok(branch.fetch().await.map(|()| {
        let commit = branch.head().map(|it| it.commit.to_string()).unwrap_or_default();
        let fetched = Check::ok(format!("fetched {}, at {commit:.7}", branch.target.branch));
        reached.branches.borrow_mut().push((branch, scratch));
        fetched
    }))
}

fn cannot_fetch(base: &str, error: &git::Error) -> Check {
    let remedy = match error {
        git::Error::NoSuchBranch(_) => "create the branch, or name another in [[placements]]",
        git::Error::Credentials => "renew the token or key, and give its account the repository",
        _ => "check url, that the account may see the repository, and proxy and ca_file",
    };
    Check::fault(format!("cannot fetch {base}: {error}"), remedy)
}
