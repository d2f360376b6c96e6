//! What the API server demands of a CRD, apart from its schemas.

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinitionNames, CustomResourceDefinitionSpec,
    CustomResourceDefinitionVersion,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::wording::listed;
use crate::schema::{is_dns_label, is_dns_subdomain};

const APPROVAL: &str = "api-approved.kubernetes.io";

pub fn check(metadata: &ObjectMeta, spec: &CustomResourceDefinitionSpec) -> Result<(), String> {
    check_group(metadata, &spec.group)?;
    check_names(&spec.names)?;
    check_own_name(metadata, &spec.names.plural, &spec.group)?;
    let is_scope = matches!(spec.scope.as_str(), "Namespaced" | "Cluster");
    ensure(is_scope, "spec.scope: must be Namespaced or Cluster")?;
    let stored = spec.versions.iter().filter(|it| it.storage).count();
    ensure(stored == 1, "spec.versions: exactly one version must be the storage version")?;
    let mut seen = BTreeSet::new();
    spec.versions.iter().try_for_each(|version| {
        ensure(seen.insert(&version.name), "it is listed twice")
            .and_then(|()| check_version(version))
            .map_err(|reason| format!("version {}: {reason}", version.name))
    })
}

pub fn check_own_name(metadata: &ObjectMeta, plural: &str, group: &str) -> Result<(), String> {
    let expected = format!("{plural}.{group}");
    ensure(metadata.name.as_ref() == Some(&expected), format!("metadata.name: must be {expected}"))
}

pub fn ensure(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn check_group(metadata: &ObjectMeta, group: &str) -> Result<(), String> {
    let is_domain = is_dns_subdomain(group) && group.contains('.');
    ensure(is_domain, format!("spec.group: \"{group}\" is not a domain with at least one dot"))?;
    let is_protected =
        [".k8s.io", ".kubernetes.io"].iter().any(|it| format!(".{group}").ends_with(it));
    let is_approved = metadata.annotations.as_ref().is_some_and(|it| it.contains_key(APPROVAL));
    ensure(
        !is_protected || is_approved,
        format!("spec.group: {group} needs the annotation {APPROVAL}"),
    )
}

fn check_names(names: &CustomResourceDefinitionNames) -> Result<(), String> {
    ensure(names.list_kind.as_ref() != Some(&names.kind), "the kind and listKind must differ")?;
    for kind in [&names.kind].into_iter().chain(names.list_kind.iter().filter(|it| !it.is_empty()))
    {
        check_word(&kind.to_lowercase()).map_err(|_| format!("\"{kind}\" is not a valid kind"))?;
    }
    let lists = [&names.short_names, &names.categories].into_iter().flatten().flatten();
    let singular = names.singular.iter().filter(|it| !it.is_empty());
    [&names.plural].into_iter().chain(singular).chain(lists).try_for_each(|it| check_word(it))
}

fn check_version(version: &CustomResourceDefinitionVersion) -> Result<(), String> {
    check_word(&version.name)?;
    ensure(
        version.deprecation_warning.is_none() || version.deprecated == Some(true),
        "it has a deprecationWarning but is not deprecated",
    )?;
    if let Some(scale) = version.subresources.as_ref().and_then(|it| it.scale.as_ref()) {
        let is_in_place = scale.spec_replicas_path.starts_with(".spec.")
            && scale.status_replicas_path.starts_with(".status.");
        ensure(
            is_in_place,
            "the replica paths of subresources.scale must start with .spec. and .status.",
        )?;
    }
    version.additional_printer_columns.iter().flatten().try_for_each(|column| {
        check_column(column)
            .map_err(|need| format!("the printer column \"{}\" needs {need}", column.name))
    })
}

fn check_column(column: &CustomResourceColumnDefinition) -> Result<(), String> {
    const TYPES: [&str; 5] = ["integer", "number", "string", "boolean", "date"];
    const FORMATS: [&str; 8] =
        ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];
    ensure(!column.name.is_empty(), "a name")?;
    ensure(column.json_path.starts_with('.'), "a jsonPath that starts with a dot")?;
    ensure(TYPES.contains(&column.type_.as_str()), format!("one of the types {}", listed(TYPES)))?;
    let is_format =
        column.format.as_deref().is_none_or(|it| it.is_empty() || FORMATS.contains(&it));
    ensure(is_format, format!("one of the formats {}", listed(FORMATS)))
}

fn check_word(word: &str) -> Result<(), String> {
    let is_valid = is_dns_label(word) && word.starts_with(|first: char| first.is_ascii_lowercase());
    let rule = "must be lower-case letters, digits and dashes, and start with a letter";
    ensure(is_valid, format!("the name \"{word}\" {rule}"))
}
