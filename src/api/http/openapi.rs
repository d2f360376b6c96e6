//! The OpenAPI document: the handlers' own descriptions, and what all of `/v1` has in common.

use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{self, ContentBuilder, Ref, RefOr, ResponseBuilder};

use super::routes::routes;

#[derive(OpenApi)]
#[openapi(info(
    title = "Claimdesk",
    description = "Request infrastructure, and follow it from the pull request until it is ready. \
                   Enums in replies may gain values."
))]
struct Base;

/// Status, name, whether only a call with a body can meet it, and meaning.
const REFUSALS: [(&str, &str, bool, &str); 10] = [
    ("400", "Unreadable", false, "The body or a parameter cannot be read"),
    ("401", "Unauthenticated", false, "No valid bearer token"),
    ("403", "Forbidden", false, "No grant allows it"),
    ("404", "NotFound", false, "There is no such thing, or none that the caller may read"),
    (
        "409",
        "Conflict",
        true,
        "The name is taken, a change is pending, or the request has moved on",
    ),
    ("412", "Outdated", true, "What `If-Match` names has changed since"),
    ("413", "TooLarge", true, "The body is larger than 1 MiB"),
    ("422", "Invalid", false, "The input is wrong; `errors` lists every fault"),
    ("429", "TooFast", false, "Over the caller's rate; see `Retry-After`"),
    ("503", "Unavailable", false, "Something that the service needs is away; see `Retry-After`"),
];

pub fn document() -> openapi::OpenApi {
    let mut document = Base::openapi().merge_from(routes().into_openapi());
    document.info.license = None;

    let components = document.components.get_or_insert_default();
    components
        .add_security_scheme("bearer", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    for (_, name, _, meaning) in REFUSALS {
        let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
        let response = ResponseBuilder::new()
            .description(meaning)
            .content("application/json", problem.clone())
            .content("application/problem+json", problem);
        components.responses.insert(name.to_owned(), RefOr::T(response.build()));
    }

    let guarded = document.paths.paths.iter_mut().filter(|(path, _)| path.starts_with("/v1/"));
    for operation in
        guarded.flat_map(|(_, it)| [&mut it.get, &mut it.post, &mut it.patch]).flatten()
    {
        operation
            .security
            .get_or_insert_with(|| vec![SecurityRequirement::new("bearer", Vec::<String>::new())]);
        for (status, name, needs_body, _) in REFUSALS {
            if !needs_body || operation.request_body.is_some() {
                let refusal = RefOr::Ref(Ref::from_response_name(name));
                operation.responses.responses.insert(status.to_owned(), refusal);
            }
        }
    }
    document
}
