//! The catalog, and how a word or a manifest finds its product in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::immutable::ImmutableFields;
use super::product::{self, Product};
use super::wording::listed;
use crate::model::{Code, Fault, ProductId};

/// A definition that is wholly or partly unusable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Broken {
    /// The file or cluster object at fault.
    pub origin: String,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Catalog {
    pub(super) products: BTreeMap<ProductId, Arc<Product>>,
    /// The composite of each claim. These are not on offer, but people write them by hand.
    pub(super) claimed: BTreeMap<ProductId, Arc<Product>>,
    pub(super) pinned: BTreeMap<String, ProductId>,
    pub(super) broken: Vec<Broken>,
    /// Whole, by their names.
    pub(super) compositions: BTreeMap<String, Arc<Value>>,
    /// The EnvironmentConfigs and CompositionRevisions that a folder holds.
    pub(super) objects: Vec<Value>,
    pub(super) immutable_fields: ImmutableFields,
}

impl Catalog {
    /// Sorted by id, hidden ones too.
    pub fn products(&self) -> impl Iterator<Item = &Arc<Product>> {
        self.products.values()
    }

    /// Every kind that a resource can have: the products, then the composites of the claims.
    pub fn kinds(&self) -> impl Iterator<Item = &Arc<Product>> {
        self.products().chain(self.claimed.values())
    }

    /// The words that the configuration ties to product ids.
    pub fn pinned(&self) -> &BTreeMap<String, ProductId> {
        &self.pinned
    }

    pub fn broken(&self) -> &[Broken] {
        &self.broken
    }

    pub fn composition(&self, name: &str) -> Option<&Arc<Value>> {
        self.compositions.get(name)
    }

    pub fn compositions(&self) -> impl Iterator<Item = &Arc<Value>> {
        self.compositions.values()
    }

    /// What else a pipeline may read, where there is no cluster to ask.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.objects.iter()
    }

    pub fn immutable_fields(&self) -> &ImmutableFields {
        &self.immutable_fields
    }

    /// One of [`Self::kinds`].
    pub fn get(&self, id: &str) -> Option<&Arc<Product>> {
        self.products.get(id).or_else(|| self.claimed.get(id))
    }

    /// The product that a caller means by an id, kind, plural or alias, in any letter case.
    pub fn resolve(&self, word: &str) -> Result<&Arc<Product>, Fault> {
        let lower = word.to_lowercase();
        if let Some(product) = self.products.get(lower.as_str()) {
            return Ok(product);
        }
        // A pin to a product that is gone must not fall through to another one.
        if let Some(id) = self.pinned.get(&lower) {
            let gone = format!("\"{word}\" stands for {id}, which is not in the catalog");
            return self
                .products
                .get(id)
                .ok_or_else(|| Fault::new("product", Code::UnknownProduct, gone));
        }
        meant_by(word, self.products()).unwrap_or_else(|| Err(self.unknown_word(word)))
    }

    /// As [`Self::resolve`], for a resource that exists, which may be the composite of a claim.
    pub fn resolve_existing(&self, word: &str) -> Result<&Arc<Product>, Fault> {
        let lower = word.to_lowercase();
        if let Some(composite) = self.claimed.get(lower.as_str()) {
            return Ok(composite);
        }
        self.resolve(word).or_else(|fault| {
            let is_free = fault.code == Code::UnknownProduct && !self.pinned.contains_key(&lower);
            meant_by(word, self.claimed.values()).filter(|_| is_free).unwrap_or(Err(fault))
        })
    }

    /// The product of a manifest. Its version is left for [`Product::check`] to judge.
    pub fn product_of(&self, object: &Value) -> Result<&Arc<Product>, Fault> {
        let text = |field: &str| {
            let missing =
                || Fault::new(field, Code::Required, format!("a manifest needs {field} as text"));
            object[field].as_str().filter(|it| !it.is_empty()).ok_or_else(missing)
        };
        let (api_version, kind) = (text("apiVersion")?, text("kind")?);
        self.products().find(|it| it.describes(object)).ok_or_else(|| {
            let message = format!("the catalog has no kind {kind} in {api_version}");
            self.explain_kind(Fault::new("kind", Code::UnknownProduct, message), object, kind)
        })
    }

    /// As [`Self::product_of`], for a resource that exists, which may be the composite of a claim.
    pub fn product_of_existing(&self, object: &Value) -> Result<&Arc<Product>, Fault> {
        self.composite_of(object).map_or_else(|| self.product_of(object), Ok)
    }

    /// As `find`, for a caller who knows of some products only. A fault names no other.
    pub fn find_visible(
        &self,
        is_known: impl Fn(&ProductId) -> bool,
        find: impl Fn(&Self) -> Result<&Arc<Product>, Fault>,
    ) -> Result<Arc<Product>, Fault> {
        find(self).cloned().map_err(|fault| {
            let mut known = Self {
                products: self.products.clone(),
                claimed: self.claimed.clone(),
                pinned: self.pinned.clone(),
                ..Self::default()
            };
            known.products.retain(|id, _| is_known(id));
            known.claimed.retain(|id, it| is_known(id) || it.claim.as_ref().is_some_and(&is_known));
            known.pinned.retain(|_, id| is_known(id));
            match find(&known) {
                Err(narrower) => narrower,
                Ok(own) => fault.with_hint(format!("use the id {}", own.id)),
            }
        })
    }

    /// What checks a composite that was written by hand although its XRD offers a claim.
    pub fn composite_of(&self, object: &Value) -> Option<&Arc<Product>> {
        self.claimed.values().find(|it| it.describes(object))
    }

    fn shown(&self) -> impl Iterator<Item = &Arc<Product>> {
        self.products().filter(|it| !it.hidden)
    }

    fn claim_for(&self, is_meant: impl Fn(&Product) -> bool) -> Option<String> {
        let id = self.claimed.values().find(|it| is_meant(it))?.claim.as_ref()?;
        Some(format!("this composite is requested through its claim, {}", self.get(id)?.kind))
    }

    fn unknown_word(&self, word: &str) -> Fault {
        let fault =
            Fault::new("product", Code::UnknownProduct, format!("no product is called \"{word}\""));
        let lower = word.to_lowercase();
        if let Some(hint) = self.claim_for(|it| it.words().any(|it| it == lower)) {
            return fault.with_hint(hint);
        }
        let words = self.shown().flat_map(|it| it.words()).chain(self.pinned.keys().cloned());
        let words: Vec<_> = words.collect();
        let fault = fault.suggesting(word, words.iter().map(String::as_str));
        if fault.hint.is_some() || self.shown().next().is_none() {
            return fault;
        }
        fault
            .with_hint(format!("the catalog has {}", listed(self.shown().map(|it| it.id.as_str()))))
    }

    fn explain_kind(&self, fault: Fault, object: &Value, kind: &str) -> Fault {
        if let Some(hint) = self.claim_for(|it| it.describes(object)) {
            return fault.with_hint(hint);
        }
        let (group, _) = product::group_and_version(object);
        let siblings = self.shown().filter(|it| it.group == group);
        let fault = fault.suggesting(kind, siblings.map(|it| it.kind.as_str()));
        if fault.hint.is_some() {
            return fault;
        }
        match self.shown().find(|it| it.kind == kind) {
            Some(namesake) => Fault { field: "apiVersion".into(), ..fault }
                .with_hint(format!("did you mean \"{}\"?", namesake.api_version())),
            None => fault.suggesting(kind, self.shown().map(|it| it.kind.as_str())),
        }
    }
}

/// The one among these that a word stands for. None if it stands for none.
fn meant_by<'a>(
    word: &str,
    among: impl Iterator<Item = &'a Arc<Product>>,
) -> Option<Result<&'a Arc<Product>, Fault>> {
    let lower = word.to_lowercase();
    let meant: Vec<_> = among.filter(|it| it.words().any(|it| it == lower)).collect();
    match meant[..] {
        [] => None,
        [product] => Some(Ok(product)),
        _ => {
            let ids = listed(meant.iter().map(|it| it.id.as_str()));
            let message = format!("\"{word}\" could mean several products");
            let fault = Fault::new("product", Code::AmbiguousProduct, message);
            Some(Err(fault.with_hint(format!("use one of these ids: {ids}"))))
        }
    }
}
