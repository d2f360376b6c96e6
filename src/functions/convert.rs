//! Between the messages on the wire and the preview's own types.

use std::collections::BTreeMap;

use serde_json::Value;

use super::structs::{from_struct, to_struct};
use super::wire;
use crate::model::Selector;
use crate::preview::{Details, Request, Requirements, Resource, Response, State};

impl From<&Request<'_>> for wire::RunFunctionRequest {
    fn from(request: &Request) -> Self {
        let resources = |objects: &Vec<Value>| {
            let resource =
                |it| wire::Resource { resource: to_struct(it), ..wire::Resource::default() };
            wire::Resources { items: objects.iter().map(resource).collect() }
        };
        let credentials = |data: &Details| wire::Credentials {
            credential_data: Some(wire::CredentialData { data: data.clone() }),
        };
        // A function may remember its answer under the tag.
        let tag = uuid::Uuid::new_v4().to_string();
        Self {
            meta: Some(wire::RequestMeta { tag, capabilities: wire::CAPABILITIES.into() }),
            observed: Some(request.observed.into()),
            desired: Some(request.desired.into()),
            input: to_struct(request.input),
            context: to_struct(&request.context),
            extra_resources: each(&request.extra_resources, resources),
            required_resources: each(&request.resources, resources),
            credentials: each(&request.credentials, credentials),
            required_schemas: each(&request.schemas, |it| wire::Schema {
                openapi_v3: to_struct(it),
            }),
        }
    }
}

impl From<wire::RunFunctionResponse> for Response {
    fn from(response: wire::RunFunctionResponse) -> Self {
        let said = |severity| {
            response
                .results
                .iter()
                .filter(move |it| it.severity == severity)
                .map(|it| it.message.clone())
        };
        let (fatal, warnings) = (said(wire::FATAL).next(), said(wire::WARNING).collect());
        let unmet = response.conditions.into_iter().filter(|it| it.status == wire::CONDITION_FALSE);
        let selectors = |all| each(all, |it: &wire::Selector| it.into());
        Self {
            fatal,
            warnings,
            unmet: unmet.filter_map(|it| it.message).collect(),
            desired: response.desired.map(Into::into).unwrap_or_default(),
            context: response.context.map(from_struct).unwrap_or_default(),
            requirements: response.requirements.as_ref().map(|it| Requirements {
                resources: selectors(&it.resources),
                extra_resources: selectors(&it.extra_resources),
                schemas: selectors(&it.schemas),
            }),
        }
    }
}

impl From<&wire::Selector> for Selector {
    fn from(it: &wire::Selector) -> Self {
        Self {
            namespace: it.namespace.clone().filter(|it| !it.is_empty()),
            name: it.match_name.clone(),
            labels: it.match_labels.as_ref().map(|it| it.labels.clone()).unwrap_or_default(),
            ..Self::of_kind(&it.api_version, &it.kind)
        }
    }
}

impl From<&State> for wire::State {
    fn from(State { composite, parts }: &State) -> Self {
        let resource = |it: &Resource| wire::Resource {
            resource: to_struct(&it.object),
            connection_details: it.connection_details.clone(),
            ready: it
                .is_ready
                .map_or(0, |it| if it { wire::READY_TRUE } else { wire::READY_FALSE }),
        };
        let composite = Some(composite).filter(|it| **it != Resource::default());
        Self { composite: composite.map(resource), resources: each(parts, resource) }
    }
}

impl From<wire::State> for State {
    fn from(wire::State { composite, resources }: wire::State) -> Self {
        let resource = |it: wire::Resource| Resource {
            object: it.resource.map(from_struct).unwrap_or_default(),
            connection_details: it.connection_details,
            is_ready: (it.ready != 0).then_some(it.ready == wire::READY_TRUE),
        };
        let parts = resources.into_iter().map(|(name, it)| (name, resource(it))).collect();
        Self { composite: composite.map(resource).unwrap_or_default(), parts }
    }
}

fn each<T, U>(map: &BTreeMap<String, T>, convert: impl Fn(&T) -> U) -> BTreeMap<String, U> {
    map.iter().map(|(name, it)| (name.clone(), convert(it))).collect()
}
