//! `/v1/resources/…/tree`

use axum::Json;
use axum::extract::{Path, Query, State};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::app::App;
use super::catalog::OnPlane;
use super::resources::ResourceSummary;
use crate::health::{Condition, Found, Link, Mismatch, Node, Warning};
use crate::model::{Caller, Diagnosis, Health, Problem};
use crate::service::{Inspection, Part};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(get_tree))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceTree {
    #[serde(flatten)]
    summary: ResourceSummary,
    /// Null when nothing of it is on the cluster.
    root: Option<TreeNode>,
    /// Set, to the reason, when Warning events may be lacking.
    warnings_unavailable: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TreeNode {
    api_version: String,
    kind: String,
    namespace: Option<String>,
    /// Null when it is withheld.
    name: Option<String>,
    /// Its name within the Composition.
    role: Option<String>,
    /// What the cloud calls a managed resource.
    external_name: Option<String>,
    /// Its policies leave the cloud resource behind when it is deleted.
    orphaned_on_delete: bool,
    relation: Relation,
    presence: Presence,
    /// Of this object alone.
    health: Health,
    diagnosis: Option<Box<Diagnosis>>,
    conditions: Vec<Condition>,
    /// The newest ten. They may be about a state that has passed.
    warnings: Vec<Warning>,
    /// Where `atProvider` differs from `forProvider`.
    mismatches: Vec<Mismatch>,
    #[schema(no_recursion)]
    children: Vec<TreeNode>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Relation {
    Root,
    Part,
    Wrapped,
    Former,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Presence {
    Present,
    Absent,
    NotInspected,
    Unreadable,
    Withheld,
}

impl TreeNode {
    fn of(part: &Part, is_root: bool) -> Self {
        let shown = part.node.as_ref();
        let object = shown.and_then(Node::object);
        Self {
            api_version: part.api_version.clone(),
            kind: part.kind.clone(),
            namespace: shown.and_then(|it| it.id.namespace.clone()),
            name: shown.map(|it| it.id.name.clone()),
            role: object.and_then(|it| it.role.as_deref().map(str::to_owned)),
            external_name: shown.and_then(Node::external_name).map(str::to_owned),
            orphaned_on_delete: shown.is_some_and(Node::is_orphaned_on_delete),
            relation: match part.link {
                _ if is_root => Relation::Root,
                Link::Part => Relation::Part,
                Link::Wrapped => Relation::Wrapped,
                Link::Former => Relation::Former,
            },
            presence: match shown.map(|it| &it.found) {
                None => Presence::Withheld,
                Some(Found::Object(_)) => Presence::Present,
                Some(Found::Missing | Found::NotServed) => Presence::Absent,
                Some(Found::NotInspected) => Presence::NotInspected,
                Some(Found::Loading | Found::NotInDump | Found::Unreadable(_)) => {
                    Presence::Unreadable
                }
            },
            health: part.health,
            diagnosis: shown.and_then(|it| it.status.diagnosis.clone()),
            conditions: object.map(|it| it.conditions.to_vec()).unwrap_or_default(),
            warnings: shown.map(|it| it.warnings.clone()).unwrap_or_default(),
            mismatches: object
                .iter()
                .flat_map(|it| &it.cloud.mismatches)
                .filter(|it| !it.is_blank)
                .cloned()
                .collect(),
            children: part.children.iter().map(|it| Self::of(it, false)).collect(),
        }
    }
}

/// Read a resource's tree
///
/// The objects that it is made of, down to the managed resources. Of one in a namespace that the
/// caller may not read, only the kind and the health are given.
#[utoipa::path(get, path = "/v1/resources/{product}/{namespace}/{name}/tree", tag = "Resources",
    params(("product" = String, Path), ("namespace" = String, Path, description = "`-` for none"),
        ("name" = String, Path), OnPlane),
    responses((status = OK, description = "The tree", body = ResourceTree)))]
pub async fn get_tree(
    State(app): State<App>,
    caller: Caller,
    Path((product, namespace, name)): Path<(String, String, String)>,
    Query(on): Query<OnPlane>,
) -> Result<Json<ResourceTree>, Problem> {
    let place = [&*product, &namespace, &name];
    let Inspection { resource, tree, warnings_unavailable, .. } =
        app.service.resources.inspect(&caller, on.control_plane.as_deref(), place).await?;
    Ok(Json(ResourceTree {
        root: tree.map(|it| TreeNode::of(&it, true)),
        warnings_unavailable,
        summary: resource.into(),
    }))
}
