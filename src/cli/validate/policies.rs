//! The policies, applied to manifests that did not come through the service.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::Value;

use crate::app::rulebook::Sources;
use crate::catalog::Product;
use crate::inventory::Object;
use crate::model::{
    Author, Code, ControlPlaneId, Fault, FieldPath, Preview, Principal, RequiredApproval,
    ResourceId,
};
use crate::planner::Rulebook;
use crate::policy::{Case, OwnerKey, Subject};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Policies")]
pub struct Args {
    /// A file or a folder of policies to apply
    #[arg(long, value_name = "DIR")]
    policies: Option<PathBuf>,
    /// The price file, for policies about costs
    #[arg(long, value_name = "FILE", requires = "policies")]
    prices: Option<PathBuf>,
    /// The control plane that the manifests are for, if policies tell them apart
    #[arg(long, value_name = "NAME", requires = "policies")]
    control_plane: Option<ControlPlaneId>,
    /// Who wrote the change
    #[arg(long, value_name = "ID", requires = "policies")]
    author: Option<String>,
    /// A group of the author's; may be repeated
    #[arg(long = "group", value_name = "GROUP", requires = "policies")]
    groups: Vec<String>,
    /// The agent that wrote it for the author
    #[arg(long, value_name = "ID", requires = "policies")]
    agent: Option<String>,
    /// A group of somebody who has approved it; may be repeated
    #[arg(long, value_name = "GROUP", requires = "policies")]
    approved_by: Vec<String>,
    /// The annotation or label that names an owner, if not claimdesk.io/owner
    #[arg(long, value_name = "KEY", requires = "policies")]
    owner_key: Option<String>,
}

pub struct PolicyCheck {
    rulebook: Rulebook,
    control_plane: ControlPlaneId,
    author: Author,
    approver: Option<Principal>,
    owner_key: OwnerKey,
}

/// One resource, under the name that the cluster will know it by.
pub struct CheckedChange<'a> {
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    /// Where its delivery names one.
    pub control_plane: Option<&'a ControlPlaneId>,
    pub old: Option<&'a Value>,
    pub new: Option<&'a Value>,
    pub unknown: Vec<FieldPath>,
}

impl<'a> CheckedChange<'a> {
    pub fn of(object: &'a Object, old: Option<&'a Value>) -> Self {
        Self {
            namespace: object.namespace(),
            control_plane: object.delivery().and_then(|it| it.control_plane.as_ref()),
            ..Self::as_written(&object.value, old, object.unknown.clone())
        }
    }

    pub fn as_written(object: &'a Value, old: Option<&'a Value>, unknown: Vec<FieldPath>) -> Self {
        let text = |key| object["metadata"][key].as_str().filter(|it| !it.is_empty());
        Self {
            namespace: text("namespace"),
            name: text("name").unwrap_or_default(),
            control_plane: None,
            old,
            new: Some(object),
            unknown,
        }
    }
}

impl PolicyCheck {
    /// None without `--policies`.
    pub fn open(args: &Args) -> anyhow::Result<Option<Self>> {
        let Some(path) = &args.policies else { return Ok(None) };
        let sources = Sources {
            policies: vec![path.clone()],
            prices: args.prices.clone(),
            uses_examples: false,
        };
        let rulebook = sources.read()?;
        ensure!(rulebook.policies.names().next().is_some(), "{} holds no policy", path.display());
        ensure!(
            args.control_plane.is_some() || !rulebook.policies.tell_control_planes_apart(),
            "some policies are for certain control planes, so name one with --control-plane"
        );
        let principal = |id: &str, groups: &[String]| Principal {
            id: id.to_owned(),
            name: None,
            email: None,
            groups: groups.to_vec(),
        };
        // A CI variable that is not set gives an empty argument, which must approve nothing.
        let approving: Vec<_> =
            args.approved_by.iter().filter(|it| !it.is_empty()).cloned().collect();
        let agent = args.agent.as_deref().filter(|it| !it.is_empty());
        Ok(Some(Self {
            rulebook,
            control_plane: args.control_plane.clone().unwrap_or_default(),
            author: Author {
                requester: principal(args.author.as_deref().unwrap_or_default(), &args.groups),
                actor: agent.map(|id| principal(id, &[])),
            },
            approver: (!approving.is_empty()).then(|| principal("", &approving)),
            owner_key: args.owner_key.clone().map(OwnerKey::from).unwrap_or_default(),
        }))
    }

    /// Adds to what the schema has found.
    pub fn hear(
        &self,
        product: &Product,
        matter: &CheckedChange,
        errors: &mut Vec<Fault>,
        warnings: &mut Vec<Fault>,
    ) {
        let id = ResourceId {
            control_plane: self.control_plane.clone(),
            product: product.id.clone(),
            namespace: product.namespaced.then(|| matter.namespace.unwrap_or("default").to_owned()),
            name: matter.name.to_owned(),
        };
        let subject = |manifest| {
            let owner = self.owner_key.read(manifest).or(id.namespace.as_deref());
            Subject::new(&id, product, owner.map(str::to_owned), manifest, matter.old, None)
        };
        let preview = Preview::absent("validate runs no functions");
        let case = Case {
            old: matter.old.map(subject),
            new: matter.new.map(subject),
            preview: Some(&preview),
        };
        let Rulebook { policies, prices } = &self.rulebook;
        let (mut judgement, doubts) = policies.judge_known(
            &case,
            &matter.unknown,
            prices,
            std::slice::from_ref(&self.author),
        );
        errors.extend(judgement.new_denials(errors));
        warnings.append(&mut judgement.warnings);

        let unseen = "a variable that is unknown here decides whether a policy denies it";
        let doubt =
            (!doubts.is_empty()).then(|| RequiredApproval::new("unknown-value", None, unseen));
        warnings.extend(doubts);
        let is_met =
            |it: &RequiredApproval| self.approver.as_ref().is_some_and(|who| it.is_met_by(who));
        let unmet = judgement.decision.required.into_iter().chain(doubt).filter(|it| !is_met(it));
        errors.extend(
            unmet.map(|it| {
                Fault::new("", Code::ApprovalRequired, format!("needs {}", it.describe()))
            }),
        );
    }
}
