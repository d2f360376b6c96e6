//! The client's commands, as they are typed.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use jiff::{SignedDuration, Span, SpanRelativeTo};
use serde::Serialize;

use crate::output::Output;

#[derive(Args)]
#[command(
    next_help_heading = "Server and output",
    after_help = "Exits with 0 when done, 1 when refused or failed, 2 when it could not run, and 3 \
                  when it is still waiting."
)]
pub struct Common {
    /// An address, or a name that login has saved [env: CLAIMDESK_SERVER]
    #[arg(long, global = true)]
    pub server: Option<String>,

    /// A bearer token, or - to read it from standard input [env: CLAIMDESK_TOKEN]
    #[arg(long, global = true)]
    pub token: Option<String>,

    /// Send the token unencrypted to an http:// address that is not loopback
    #[arg(long, global = true)]
    pub allow_http: bool,

    /// How to print the result
    #[arg(long, short, global = true, value_enum, default_value_t = Output::Text)]
    pub output: Output,
}

/// A command's own arguments, and those that all have.
#[derive(Args)]
pub struct With<T: Args> {
    #[command(flatten)]
    pub own: T,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Sign in to a server, and make it the current one
    Login(With<Login>),
    /// Forget a server's login
    Logout(Common),
    /// List the saved servers, or choose one
    Servers(With<Servers>),
    /// Say who the server takes you for
    Whoami(Common),
    /// List the products
    Catalog(With<OnPlane>),
    /// Describe a product, or one of its fields
    Explain(With<Explain>),
    /// Print a commented manifest to start from
    Init(With<Init>),
    /// Show what applying manifests would do, and change nothing
    Plan(With<Manifests>),
    /// Request that resources be as their manifests say
    Apply(With<Apply>),
    /// List resources, or show one
    Get(With<Get>),
    /// Draw a resource's parts, with the cause of its fault and the fix
    Why(With<Resource>),
    /// Request the fix that `why` proposes
    Fix(With<Fix>),
    /// Say how an application reaches a resource
    Connect(With<Resource>),
    /// List who changed a resource, and how
    History(With<History>),
    /// List requests, or show one
    Requests(With<Requests>),
    /// Show a request, and approve what was shown
    Approve(With<Approve>),
    /// Turn down somebody's request
    Reject(With<Close>),
    /// Withdraw a request
    Cancel(With<Close>),
    /// Request that a merged request be undone
    Revert(With<Revert>),
    /// Request that a resource be deleted
    Delete(With<Delete>),
    /// Follow a request until it ends or fails
    Wait(With<Wait>),
    /// Change many resources in waves
    Campaign(With<Campaign>),
}

#[derive(Args)]
pub struct Login {
    /// The server's address, or its saved name
    #[arg(value_name = "SERVER", conflicts_with = "server")]
    pub address: Option<String>,
    /// What to save it as [default: its host]
    #[arg(long)]
    pub name: Option<String>,
    /// The issuer to sign in with, if the server has several
    #[arg(long, value_name = "NAME")]
    pub issuer: Option<String>,
    /// Take the login from a redirect to this machine, and not by the device flow
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "0")]
    pub loopback: Option<u16>,
}

#[derive(Args)]
pub struct Servers {
    #[command(subcommand)]
    pub change: Option<ServersChange>,
}

#[derive(Subcommand)]
pub enum ServersChange {
    /// Make a server the current one
    Use { name: String },
    /// Log out of a server, and forget it
    Remove { name: String },
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OnPlane {
    /// The control plane, if not the default one
    #[arg(long, value_name = "NAME")]
    pub control_plane: Option<String>,
}

#[derive(Args)]
pub struct Explain {
    /// Such as postgres, or postgres.backup
    #[arg(value_name = "PRODUCT[.FIELD]")]
    pub subject: String,
    #[command(flatten)]
    pub plane: OnPlane,
}

#[derive(Args)]
pub struct Init {
    pub product: String,
    /// The resource's name
    #[arg(value_name = "[NAMESPACE/]NAME")]
    pub name: Option<String>,
    #[arg(long, short)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub plane: OnPlane,
}

#[derive(Args, Serialize)]
pub struct Manifests {
    /// A file, a folder, or - for standard input; may be repeated
    #[arg(long = "filename", short = 'f', value_name = "PATH", required = true, num_args = 1..)]
    #[serde(skip)]
    pub paths: Vec<PathBuf>,
    /// Shown in the pull request
    #[arg(long)]
    pub reason: Option<String>,
    /// The group that owns them, if not their namespace's
    #[arg(long, value_name = "GROUP")]
    pub owner: Option<String>,
    /// How long they are to live, such as 7d
    #[arg(long)]
    pub ttl: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub plane: OnPlane,
}

#[derive(Args)]
pub struct Timeout {
    /// How long to wait, such as 90s or 2h
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = duration)]
    pub timeout: SignedDuration,
}

fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    let of_days = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours());
    let duration = text.parse().and_then(of_days).ok().filter(|it| !it.is_negative());
    duration.ok_or("write it as 90s, 30m, 2h or 1d")
}

/// Of each command that sets something going.
#[derive(Args)]
pub struct Proceeding {
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Follow it until it ends or fails
    #[arg(long)]
    pub wait: bool,
    #[command(flatten)]
    pub timeout: Timeout,
}

#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    pub manifests: Manifests,
    #[command(flatten)]
    pub proceeding: Proceeding,
}

#[derive(Args, Serialize)]
pub struct Get {
    /// A product, or PRODUCT/NAMESPACE/NAME
    pub product: Option<String>,
    #[arg(value_name = "[NAMESPACE/]NAME")]
    #[serde(skip)]
    pub name: Option<String>,
    #[arg(long, short)]
    pub namespace: Option<String>,
    #[arg(long, value_name = "GROUP")]
    pub owner: Option<String>,
    #[arg(long)]
    pub region: Option<String>,
    /// Such as ready, progressing or failing
    #[arg(long)]
    pub health: Option<String>,
    /// Such as drifted or not_in_git
    #[arg(long)]
    pub drift: Option<String>,
    /// Words to search for
    #[arg(long, value_name = "TEXT")]
    #[serde(rename = "q")]
    pub search: Option<String>,
    /// Go on, and print each resource that changes
    #[arg(long, short)]
    #[serde(skip)]
    pub watch: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub plane: OnPlane,
}

#[derive(Args)]
pub struct Resource {
    /// A product, or PRODUCT/NAMESPACE/NAME
    pub product: String,
    #[arg(value_name = "[NAMESPACE/]NAME")]
    pub name: Option<String>,
    #[arg(long, short)]
    pub namespace: Option<String>,
    #[command(flatten)]
    pub plane: OnPlane,
}

#[derive(Args)]
pub struct Fix {
    #[command(flatten)]
    pub resource: Resource,
    #[command(flatten)]
    pub proceeding: Proceeding,
}

#[derive(Args)]
pub struct History {
    #[command(flatten)]
    pub resource: Resource,
    /// How many changes, from the newest on
    #[arg(long, default_value_t = 20)]
    pub limit: usize,
}

#[derive(Args, Serialize)]
pub struct Requests {
    /// Show this request in full
    #[serde(skip)]
    pub id: Option<String>,
    /// Only your own
    #[arg(long, conflicts_with_all = ["requester", "to_approve"])]
    #[serde(skip)]
    pub mine: bool,
    /// Only those that you can approve now
    #[arg(long, conflicts_with = "phase")]
    #[serde(skip)]
    pub to_approve: bool,
    /// Such as in_review
    #[arg(long)]
    pub phase: Option<String>,
    #[arg(long, value_name = "ID")]
    pub requester: Option<String>,
    #[arg(long)]
    pub product: Option<String>,
    #[arg(long, short)]
    pub namespace: Option<String>,
    /// How many, from the newest on
    #[arg(long, default_value_t = 30)]
    #[serde(skip)]
    pub limit: usize,
}

#[derive(Args)]
pub struct Approve {
    pub id: String,
    /// Approve only if this is still the request's digest
    #[arg(long)]
    pub digest: Option<String>,
    #[command(flatten)]
    pub proceeding: Proceeding,
}

#[derive(Args)]
pub struct Close {
    pub id: String,
    #[arg(long)]
    pub reason: Option<String>,
}

/// Of each request that may delete something.
#[derive(Args)]
pub struct Removal {
    /// The name of what is deleted, once more; several with commas between them
    #[arg(long, value_name = "NAME")]
    pub confirm: Option<String>,
    /// Shown in the pull request
    #[arg(long)]
    pub reason: Option<String>,
    /// Only show the plan
    #[arg(long, conflicts_with = "wait")]
    pub dry_run: bool,
    #[command(flatten)]
    pub proceeding: Proceeding,
}

#[derive(Args)]
pub struct Revert {
    pub id: String,
    #[command(flatten)]
    pub removal: Removal,
}

#[derive(Args)]
pub struct Delete {
    #[command(flatten)]
    pub resource: Resource,
    #[command(flatten)]
    pub removal: Removal,
}

#[derive(Args)]
pub struct Wait {
    pub id: String,
    #[command(flatten)]
    pub timeout: Timeout,
}

#[derive(Args)]
pub struct Campaign {
    #[command(subcommand)]
    pub command: CampaignCommand,
}

#[derive(Args)]
pub struct CampaignFile {
    /// The campaign's body in YAML or JSON, or - for standard input
    #[arg(long = "filename", short = 'f', value_name = "FILE")]
    pub path: PathBuf,
}

#[derive(Subcommand)]
pub enum CampaignCommand {
    /// Show what a campaign would do, and change nothing
    Plan(CampaignFile),
    /// Start a campaign
    Start {
        #[command(flatten)]
        file: CampaignFile,
        #[command(flatten)]
        proceeding: Proceeding,
    },
    /// List campaigns
    List {
        /// How many, from the newest on
        #[arg(long, default_value_t = 30)]
        limit: usize,
    },
    /// Show a campaign and its resources
    Show { id: String },
    /// Follow a campaign until it ends, or its failures pause it
    Wait(Wait),
    /// Make no further request
    Pause { id: String },
    /// Go on after a pause
    Resume { id: String },
    /// Leave out the failed resources, or those that are named
    Skip {
        id: String,
        #[arg(value_name = "NAMESPACE/NAME")]
        resources: Vec<String>,
    },
    /// End it, and cancel its open requests
    Cancel { id: String },
}
