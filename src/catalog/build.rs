//! Puts a catalog together, so that one faulty definition never takes another with it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::composition::Published;
use super::definition::{self, Offer};
use super::lookup::{Broken, Catalog};
use super::{product, xcrd};
use crate::model::ProductId;

const CONFIGURATION: &str = "configuration";
const EVERY_CRD: &str = "*";

/// An XRD, a Composition or a CRD, or one of [`Catalog::objects`]. Other kinds are ignored.
#[derive(Debug, Clone)]
pub struct Definition {
    /// The file or cluster object that it was read from.
    pub origin: String,
    pub object: Value,
}

#[derive(Debug, Default, Clone)]
pub struct Options {
    /// Names of CRDs to offer directly. `*` means every one that no XRD defines.
    pub crds: Vec<String>,
    /// Words pinned to product ids.
    pub aliases: BTreeMap<String, String>,
}

impl Catalog {
    /// `unreadable` lists what the source could not even parse, to be reported with the rest.
    pub fn build(
        mut definitions: Vec<Definition>,
        unreadable: Vec<Broken>,
        options: &Options,
    ) -> Catalog {
        // Which of two duplicates wins must not depend on the order of reading.
        definitions.sort_by(|a, b| a.origin.cmp(&b.origin));
        let of_kind = |group: &str, kind: &str| -> Vec<&Definition> {
            let is_wanted =
                |it: &Value| product::group_and_version(it).0 == group && it["kind"] == kind;
            definitions.iter().filter(|it| is_wanted(&it.object)).collect()
        };
        let xrds = of_kind("apiextensions.crossplane.io", "CompositeResourceDefinition");
        let crds = of_kind("apiextensions.k8s.io", "CustomResourceDefinition");

        let objects = ["EnvironmentConfig", "CompositionRevision"]
            .map(|it| of_kind("apiextensions.crossplane.io", it));
        let objects = objects.concat().into_iter().map(|it| it.object.clone()).collect();

        let catalog = Catalog { broken: unreadable, objects, ..Catalog::default() };
        let mut builder = Builder { catalog, taken: BTreeMap::new() };
        let compositions =
            builder.compositions(&of_kind("apiextensions.crossplane.io", "Composition"));
        for xrd in &xrds {
            builder.admit(xrd, definition::from_xrd(&xrd.object, &compositions));
        }
        builder.admit_crds(&crds, &xrds, &options.crds);
        builder.pin(&options.aliases);
        builder.catalog
    }
}

struct Builder<'a> {
    catalog: Catalog,
    /// Each kind and plural in use, with the origin that defined it.
    taken: BTreeMap<String, &'a str>,
}

impl<'a> Builder<'a> {
    fn compositions(&mut self, definitions: &[&Definition]) -> Vec<Published> {
        let mut found = BTreeMap::<String, (Published, &str)>::new();
        for definition in definitions {
            match Published::read(&definition.object) {
                Err(reason) => self.report_on(definition, &reason),
                Ok(composition) => match found.get(&composition.name) {
                    Some((_, first)) => {
                        self.report_on(definition, &format!("it is already defined by {first}"));
                    }
                    None => {
                        if let Err(reason) =
                            self.catalog.immutable_fields.add_from(&definition.object)
                        {
                            self.report_on(definition, &reason);
                        }
                        self.catalog
                            .compositions
                            .insert(composition.name.clone(), Arc::new(definition.object.clone()));
                        found.insert(composition.name.clone(), (composition, &definition.origin));
                    }
                },
            }
        }
        found.into_values().map(|(composition, _)| composition).collect()
    }

    fn admit_crds(&mut self, crds: &[&'a Definition], xrds: &[&Definition], wanted: &[String]) {
        let generated = xrds.iter().flat_map(|xrd| xcrd::crds_of(&xrd.object));
        let generated: BTreeSet<_> = generated.map(|crd| name_of(&crd).to_owned()).collect();
        for crd in crds {
            let name = name_of(&crd.object);
            if wanted.iter().any(|it| it == name || it == EVERY_CRD) && !generated.contains(name) {
                self.admit(crd, definition::from_crd(&crd.object));
            }
        }
        for name in wanted.iter().filter(|it| *it != EVERY_CRD) {
            if generated.contains(name) {
                let message =
                    format!("the CRD {name} belongs to an XRD and cannot be offered directly");
                self.report(CONFIGURATION, message);
            } else if crds.iter().all(|crd| name_of(&crd.object) != name) {
                self.report(CONFIGURATION, format!("the CRD {name} was not found"));
            }
        }
    }

    fn admit(&mut self, definition: &'a Definition, offer: Result<Offer, String>) {
        let Offer { product, composite, remarks } = match offer {
            Ok(offer) => offer,
            Err(reason) => return self.report_on(definition, &reason),
        };
        let kinds = std::iter::once(&product).chain(&composite);
        let names: Vec<_> = kinds
            .flat_map(|it| [it.id.to_string(), format!("{}.{}", it.plural, it.group)])
            .collect();
        if let Some((name, first)) = names.iter().find_map(|it| self.taken.get_key_value(it)) {
            let reason = format!("{name} is already defined by {first}");
            return self.report_on(definition, &reason);
        }
        self.taken.extend(names.into_iter().map(|name| (name, definition.origin.as_str())));
        for remark in remarks {
            self.report_on(definition, &remark.to_string());
        }
        self.catalog.claimed.extend(composite.map(|it| (it.id.clone(), Arc::new(it))));
        self.catalog.products.insert(product.id.clone(), Arc::new(product));
    }

    fn pin(&mut self, aliases: &BTreeMap<String, String>) {
        for (word, id) in aliases {
            let id = ProductId::from(id.to_lowercase());
            if !self.catalog.products.contains_key(&id) {
                let message =
                    format!("the alias \"{word}\" stands for {id}, which is not a product's id");
                self.report(CONFIGURATION, message);
            }
            self.catalog.pinned.insert(word.to_lowercase(), id);
        }
    }

    /// A file may hold many definitions, so the message names the one at fault.
    fn report_on(&mut self, definition: &Definition, reason: &str) {
        let kind = definition.object["kind"].as_str().unwrap_or_default();
        let subject = format!("{kind} {}", name_of(&definition.object));
        self.report(&definition.origin, format!("{}: {reason}", subject.trim_end()));
    }

    fn report(&mut self, origin: &str, message: String) {
        self.catalog.broken.push(Broken { origin: origin.to_owned(), message });
    }
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}
