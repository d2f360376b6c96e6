//! The tools that tell what can be requested.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::session::Session;
use super::tool::{Tool, paging};
use crate::catalog::{Composition, Product};
use crate::intent::Draft;
use crate::model::{ControlPlaneId, Page, Problem, ProductId};
use crate::service::{Intent, Offer};

/// Find the products that can be requested, such as databases, caches, buckets and clusters. Start
/// here, then call describe_product.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FindProducts {
    /// A word or a few, such as "postgres". The products that have the most of them are given.
    /// Leave it out to get all.
    query: Option<String>,
    /// Leave it out to cover all control planes.
    control_plane: Option<String>,
    /// The nextCursor of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProductLine {
    /// What the other tools take as product.
    #[schema(value_type = String)]
    id: ProductId,
    #[schema(value_type = String)]
    control_plane: ControlPlaneId,
    title: String,
    description: String,
    /// A request for it takes a namespace.
    namespaced: bool,
    /// Deleting it can lose data.
    holds_data: bool,
}

impl From<&Offer> for ProductLine {
    fn from(Offer { plane, product, .. }: &Offer) -> Self {
        Self {
            id: product.id.clone(),
            control_plane: plane.name.clone(),
            title: product.title.clone(),
            description: product.description.chars().take(300).collect(),
            namespaced: product.namespaced,
            holds_data: product.holds_data,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Products {
    #[serde(flatten)]
    page: Page<ProductLine>,
}

impl Tool for FindProducts {
    const NAME: &str = "find_products";
    const TITLE: &str = "Find products";
    type Output = Products;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        let (plane, query) = (self.control_plane.as_deref(), self.query.unwrap_or_default());
        let found =
            service.products.search(caller, plane, &query, &paging(self.cursor.as_deref())?)?;
        Ok(Products { page: found.map(|offer| (&offer).into()) })
    }
}

/// Read the fields of a product's spec, the ways in which it can be built, and an example request.
/// Fields with a default can be left out. The example's values are placeholders, not advice.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DescribeProduct {
    /// Its id, kind or alias.
    product: String,
    /// Leave it out for the default one.
    control_plane: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ProductSheet {
    #[serde(flatten)]
    line: ProductLine,
    /// The schema of spec.
    #[schema(value_type = Object)]
    schema: Value,
    /// Choose one by its name or labels, in a request's composition.
    compositions: Vec<Composition>,
    /// Arguments for plan_request that are valid as they stand.
    #[schema(value_type = Object)]
    example: Value,
}

impl Tool for DescribeProduct {
    const NAME: &str = "describe_product";
    const TITLE: &str = "Describe a product";
    type Output = ProductSheet;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        let offer = service.products.get(caller, self.control_plane.as_deref(), &self.product)?;
        let product: &Product = &offer.product;
        Ok(ProductSheet {
            line: (&offer).into(),
            schema: product.spec_schema().clone(),
            compositions: product.compositions.clone(),
            example: service.products.example(caller, &offer, self.control_plane.as_deref()),
        })
    }
}

/// Turn the user's own words into a draft for plan_request, by rules that never guess. Put its
/// questions to the user, and check that nothing in ignored matters. It writes nothing.
#[derive(Deserialize, ToSchema)]
pub struct DraftRequest(Intent);

impl Tool for DraftRequest {
    const NAME: &str = "draft_request";
    const TITLE: &str = "Draft a request from plain language";
    type Output = Draft;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        service.products.draft(caller, &self.0)
    }
}
