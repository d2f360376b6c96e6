//! Judging one document against the catalog.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::policies::CheckedChange;
use crate::catalog::{Broken, Catalog, Definition, Options, Product, Shape};
use crate::manifest::{self, Document, Rewrite};
use crate::model::{Code, Fault, FieldPath, ProductId, text};

pub struct Checker {
    catalog: Catalog,
    /// Includes the groups of broken definitions, whose manifests must not pass unchecked.
    groups: HashSet<String>,
    old: HashMap<Identity, Value>,
    /// The groups and kinds whose definitions the change under check has altered.
    redefined: HashSet<(String, String)>,
}

/// What makes two manifests the same resource, in whichever version they are written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    product: ProductId,
    namespace: String,
    name: String,
}

#[derive(Default)]
pub struct Findings {
    pub identity: Option<Identity>,
    pub errors: Vec<Fault>,
    pub warnings: Vec<Fault>,
}

impl Checker {
    /// The `changed` definitions take the place of their namesakes.
    pub fn new(
        mut definitions: Vec<Definition>,
        changed: Vec<Definition>,
        unreadable: Vec<Broken>,
    ) -> Self {
        let name = |it: &Definition| {
            (it.object["kind"].to_string(), it.object["metadata"]["name"].to_string())
        };
        let replaced: HashSet<_> = changed.iter().map(name).collect();
        let redefined = changed.iter().flat_map(|it| kinds_defined_by(&it.object)).collect();
        definitions.retain(|it| !replaced.contains(&name(it)));
        definitions.extend(changed);
        let defines_a_kind = |it: &&Definition| text(&it.object["kind"]).ends_with("Definition");
        let group = |it: &Definition| it.object["spec"]["group"].as_str().map(str::to_owned);
        let groups = definitions.iter().filter(defines_a_kind).filter_map(group).collect();
        let options = Options { crds: vec!["*".to_owned()], ..Options::default() };
        Self {
            catalog: Catalog::build(definitions, unreadable, &options),
            groups,
            old: HashMap::new(),
            redefined,
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn is_redefined(&self, object: &Value) -> bool {
        self.redefined.contains(&kind_of(object))
    }

    pub fn remember_old(&mut self, object: Value) {
        let product = self.product_of(&object).ok();
        if let Some(identity) = product.and_then(|product| Identity::of(product, &object)) {
            self.old.insert(identity, as_manifest(&object).into_owned());
        }
    }

    pub fn old_of(&self, object: &Value) -> Option<&Value> {
        self.old.get(&Identity::of(self.product_of(object).ok()?, object)?)
    }

    /// `None` for a document that is not the catalog's business.
    ///
    /// A folder may hold YAML that is no manifest at all. A file that was `named` may not.
    pub fn check(
        &self,
        document: Option<&Document>,
        matter: &CheckedChange,
        named: bool,
    ) -> Option<Findings> {
        let object = matter.new?;
        let fault = match self.product_of(object) {
            Ok(product) => return Some(self.check_product(product, document, object, matter)),
            Err(fault) if self.groups.contains(group_of(object)) => fault,
            Err(_) => match untyped(object) {
                Some(fault) if named || resembles_manifest(object) => fault,
                _ => self.near_miss(object)?,
            },
        };
        Some(Findings { errors: vec![fault], ..Findings::default() })
    }

    /// The cluster also takes a composite whose XRD offers a claim, though the service does not.
    pub fn product_of(&self, object: &Value) -> Result<&Product, Fault> {
        let composite = |fault| self.catalog.composite_of(object).ok_or(fault);
        self.catalog.product_of(object).or_else(composite).map(AsRef::as_ref)
    }

    fn check_product(
        &self,
        product: &Product,
        document: Option<&Document>,
        object: &Value,
        matter: &CheckedChange,
    ) -> Findings {
        let (object, old) = (as_manifest(object), matter.old);
        let identity = Identity::of(product, &object);

        let review = product.check(&object, old);
        let (mut errors, mut warnings) = (review.errors, review.warnings);
        if old.is_some() && self.is_redefined(&object) {
            // An update is excused what it leaves as it was, and the next sync of a new cluster is not.
            let anew = product.check(&object, None).errors.into_iter();
            let anew = Vec::from_iter(
                anew.filter(|it| !it.code.is_about_composition() && !errors.contains(it)),
            );
            errors.extend(anew);
        }
        let is_unknown = |it: &Fault| {
            matter.unknown.iter().any(|field| {
                it.field.is_within(field)
                    || (it.code == Code::RuleFailed && field.is_within(&it.field))
            })
        };
        errors.retain(|it| !is_unknown(it));
        let mut portability = document.map(Document::portability).unwrap_or_default();
        // What a program or a patch has replaced is no longer in doubt.
        let is_as_written = |field: &FieldPath| {
            document.is_some_and(|it| field.find(&it.object) == field.find(&object))
        };
        portability.rewrites.retain(|it| is_as_written(&it.fault().field));

        // It has to pass as kustomize reads it, too.
        if errors.is_empty() && !portability.rewrites.is_empty() {
            let mut rewritten = object.clone().into_owned();
            portability.rewrites.iter().for_each(|rewrite| rewrite.apply(&mut rewritten));
            let mut refusals = product.check(&rewritten, old).errors;
            refusals.retain(|it| !is_unknown(it));
            (errors, warnings) = blame(&portability.rewrites, refusals, warnings);
        }
        errors.extend(portability.faults);
        if matches!(object, Cow::Owned(_)) {
            let message =
                "was printed from a cluster, and is checked without what the cluster added";
            let hint = "remove status, uid, resourceVersion and the like before committing it";
            warnings.push(Fault::new("metadata", Code::ServerFields, message).with_hint(hint));
        }
        Findings { identity, errors, warnings }
    }

    /// A fault for an `apiVersion` that is a slip of the finger away from a product's.
    fn near_miss(&self, object: &Value) -> Option<Fault> {
        let (api_version, group) = (text(&object["apiVersion"]), group_of(object));
        let is_meant = |product: &Product| {
            let slips = match group.len().abs_diff(product.group.len()) {
                0..=3 => strsim::osa_distance(&group.to_lowercase(), &product.group),
                _ => usize::MAX,
            };
            if product.kind.eq_ignore_ascii_case(text(&object["kind"])) {
                let lacks_group = api_version != "v1"
                    && product.versions.iter().any(|version| version.name == api_version);
                slips <= 3 || lacks_group || api_version.contains(&product.group)
            } else {
                // A provider's groups lie close together: `sns` is no slip for `sqs`.
                slips <= 1 && product.shape != Shape::Plain
            }
        };
        let meant = self.catalog.products().find(|product| is_meant(product))?;
        let message = format!("no product has the apiVersion \"{api_version}\"");
        let hint = format!("did you mean \"{}\"?", meant.api_version());
        Some(Fault::new("apiVersion", Code::UnknownProduct, message).with_hint(hint))
    }
}

impl Identity {
    fn of(product: &Product, object: &Value) -> Option<Self> {
        let metadata = &object["metadata"];
        let namespace = if product.namespaced { text(&metadata["namespace"]) } else { "" };
        let name = metadata["name"].as_str()?.to_owned();
        Some(Self { product: product.id.clone(), namespace: namespace.to_owned(), name })
    }
}

/// Sorts rewritten values into errors and warnings, by whether the server refuses the result.
fn blame(
    rewrites: &[Rewrite],
    mut refusals: Vec<Fault>,
    mut warnings: Vec<Fault>,
) -> (Vec<Fault>, Vec<Fault>) {
    let refused: HashSet<_> = refusals.iter().map(|fault| fault.field.clone()).collect();
    let (mut errors, harmless): (Vec<_>, Vec<_>) =
        rewrites.iter().map(Rewrite::fault).partition(|fault| refused.contains(&fault.field));
    let explained: HashSet<_> = errors.iter().map(|fault| fault.field.clone()).collect();
    refusals.retain(|fault| !explained.contains(&fault.field));
    errors.extend(refusals.into_iter().map(|fault| Fault {
        message: format!("as kustomize reads the file, {}", fault.message),
        ..fault
    }));
    warnings.extend(harmless);
    (errors, warnings)
}

/// The group and the kind.
pub fn kind_of(object: &Value) -> (String, String) {
    (group_of(object).to_owned(), text(&object["kind"]).to_owned())
}

/// Those of an XRD's composite and claim, or of a CRD.
pub fn kinds_defined_by(definition: &Value) -> impl Iterator<Item = (String, String)> {
    let spec = &definition["spec"];
    let kinds =
        ["names", "claimNames"].into_iter().filter_map(|names| spec[names]["kind"].as_str());
    kinds.map(|kind| (text(&spec["group"]).to_owned(), kind.to_owned()))
}

fn as_manifest(object: &Value) -> Cow<'_, Value> {
    let mut object = Cow::Borrowed(object);
    if manifest::is_live(&object) {
        manifest::strip_server_fields(object.to_mut());
    }
    object
}

/// The fault of a document that does not say what it is.
fn untyped(object: &Value) -> Option<Fault> {
    let Some(fields) = object.as_object() else {
        let message = "a manifest is a map with apiVersion, kind and metadata";
        return Some(Fault::new(FieldPath::root(), Code::NotAManifest, message));
    };
    let missing = ["apiVersion", "kind"].into_iter().find(|key| text(&object[key]).is_empty())?;
    let fault = Fault::new(missing, Code::Required, "is required in every manifest");
    Some(match fields.keys().find(|key| key.eq_ignore_ascii_case(missing) && *key != missing) {
        Some(written) => fault.with_hint(format!("write \"{missing}\", not \"{written}\"")),
        None => fault,
    })
}

fn resembles_manifest(object: &Value) -> bool {
    let telling = ["apiVersion", "kind", "metadata", "spec"];
    telling.iter().filter(|key| object.get(key).is_some()).count() >= 2
}

fn group_of(object: &Value) -> &str {
    let api_version = text(&object["apiVersion"]);
    api_version.split_once('/').map_or(api_version, |(group, _)| group)
}
