//! The resource that a change names in `from`.

use serde_json::Value;

use super::context::Planner;
use super::submission::{ChangeInput, Origin};
use crate::manifest;
use crate::model::{Caller, Code, Fault, FieldPath, Problem, ProblemKind, ResourceId};
use crate::policy::Right;

/// A source and its copy, for each change of one pull request that has `from`.
pub(super) type Copies = Vec<(ResourceId, ResourceId)>;

impl Planner {
    pub(super) fn copies(&self, caller: &Caller, inputs: &[ChangeInput]) -> Copies {
        let pair = |input: &ChangeInput| {
            let (from, id) = (input.body.from.as_ref()?, self.named_by(caller, input).ok()?);
            Some((self.origin(from, &id).ok()?, id))
        };
        inputs.iter().filter_map(pair).collect()
    }

    /// The resource that a request body is about. Its name has not been checked.
    pub(super) fn named_by(
        &self,
        caller: &Caller,
        input: &ChangeInput,
    ) -> Result<ResourceId, Problem> {
        let (plane, product) = self.product_for(caller, input)?;
        let default = self.inventory.placements.default_namespace(&plane.name, &product.id);
        let namespace = input.body.namespace.as_deref().or(default).filter(|_| product.namespaced);
        Ok(ResourceId {
            control_plane: plane.name.clone(),
            product: product.id.clone(),
            namespace: namespace.map(str::to_owned),
            name: input.body.name.clone().unwrap_or_default(),
        })
    }

    /// Of the same product as `id`.
    pub(super) fn origin(&self, from: &Origin, id: &ResourceId) -> Result<ResourceId, Fault> {
        let plane = self.inventory.plane(from.control_plane.as_deref().or(Some(&id.control_plane)));
        let namespace = id.namespace.as_ref().map(|own| from.namespace.as_ref().unwrap_or(own));
        Ok(ResourceId {
            control_plane: plane.map_err(|it| it.within(&"from".into()))?.name.clone(),
            product: id.product.clone(),
            namespace: namespace.cloned(),
            name: from.name.clone().unwrap_or_else(|| id.name.clone()),
        })
    }

    /// What Git wants of it or else the cluster has, and the fields whose values are unknown.
    pub(super) fn read_origin(
        &self,
        caller: &Caller,
        id: &ResourceId,
    ) -> Result<(Value, Vec<FieldPath>), Problem> {
        if id.namespace.is_some() {
            self.access.require(caller, Right::Read, &id.scope(None))?;
        }
        self.inventory.require_loaded(&id.control_plane)?;
        let resource = self.inventory.root(id).filter(|it| self.viewer(caller).sees(&it.scope()));
        match resource.map(|it| (it.manifest, it.live)) {
            Some((Some(it), _)) => Ok((it.value().clone(), it.object.unknown.clone())),
            Some((None, Some(live))) => {
                let mut object = live.unpack();
                manifest::strip_server_fields(&mut object);
                Ok((object, Vec::new()))
            }
            _ => {
                let message = format!("there is no {id} on {}", id.control_plane);
                Err(Problem::about(
                    ProblemKind::NotFound,
                    Fault::new("from", Code::NotFound, message),
                ))
            }
        }
    }
}
