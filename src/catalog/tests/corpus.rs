//! The heuristics, measured on public XRDs, CRDs and manifests.

use std::fs;

use super::*;

/// Every object in a folder of the corpus, with its file's name.
fn corpus(folder: &str) -> Option<Vec<(String, Value)>> {
    let files = fs::read_dir(crate::needs::shared("corpus")?.join(folder)).unwrap();
    let objects = files.map(Result::unwrap).flat_map(|file| {
        let documents = crate::manifest::read(&fs::read(file.path()).unwrap()).unwrap();
        documents.into_iter().map(move |it| (file.file_name().into_string().unwrap(), it.object))
    });
    Some(objects.collect())
}

#[test]
fn public_definitions_get_valid_examples() {
    let Some(xrds) = corpus("xrds") else { return };
    let options = Options { crds: vec!["*".into()], ..Options::default() };
    let (mut valid, mut invalid) = (0, Vec::new());
    for (file, definition) in xrds.into_iter().chain(corpus("crds").unwrap()) {
        for product in catalog_with([definition], &options).products() {
            let own = json!({"apiVersion": product.api_version(), "kind": product.kind});
            let object = patched(cache(product.example_spec()), own);
            let mut faults = product.check(&object, None).errors;
            faults.extend(product.refusals(&object, None, &Allowances::default()));
            match faults.first() {
                None => valid += 1,
                Some(fault) => {
                    println!("{file}: {fault}");
                    invalid.push(product.plural.clone());
                }
            }
        }
    }
    println!("{valid} valid examples");
    invalid.sort();
    // No spec can mend these: one wants a prefix in the name, the other a field that it lacks.
    assert_eq!(invalid, ["epis", "postgresqlinstances"]);
}

#[test]
fn no_public_manifest_is_taken_to_hold_a_credential() {
    let Some(manifests) = corpus("examples") else { return };
    assert!(!manifests.is_empty());
    for (file, object) in manifests {
        assert_eq!(credentials::find(&object, &Value::Null, &Allowances::default()), [], "{file}");
    }
}
