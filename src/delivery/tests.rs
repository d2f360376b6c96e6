use std::io;
use std::sync::Arc;

use git2::Oid;
use serde_json::{Value, json};

use super::*;

struct NoBlobs;

impl Blobs for NoBlobs {
    fn read(&self, path: &str, _: Oid) -> io::Result<Vec<u8>> {
        Err(io::Error::other(format!("{path} is not held")))
    }
}

pub(crate) fn tree(files: &[(&str, &str)]) -> Tree {
    let mut tree = Tree::new(Arc::new(NoBlobs));
    files.iter().for_each(|(path, text)| tree.set(path, Some(File::new(path, (*text).into()))));
    tree
}

fn variables(known: &[(&str, &str)]) -> Variables {
    let mut variables = Variables::default();
    known.iter().for_each(|(name, value)| variables.set(name, value));
    variables
}

#[test]
fn no_path_leads_out_of_the_repository() {
    assert_eq!(path::join("a/b", "./../c//d/").as_deref(), Some("a/c/d"));
    assert_eq!(path::join("a", "..").as_deref(), Some(""));
    assert_eq!(path::join("a", "../../a"), None);
    assert!(!path::is_within("apps/dev", "apps/dev-2/a.yaml"));
    for (folder, file) in [("a/b", "a/c/d"), ("", "a"), ("a/b", "a"), ("ab", "a/b")] {
        assert_eq!(path::join(folder, &path::relative(folder, file)).unwrap(), file);
    }
}

#[test]
fn expressions_expand_as_in_flux() {
    let lookup = |name: &str| match name {
        "region" => Some("eu-west-1"),
        "secret" => None,
        _ => Some(""),
    };
    for (text, expected) in [
        ("$region $$ $${region} ${region}${unset}", "$region $ ${region} eu-west-1"),
        ("${unset:=${region}} ${region:-other}", "eu-west-1 eu-west-1"),
        ("${region^^} ${region^} ${#region}", "EU-WEST-1 Eu-west-1 9"),
        ("${region:3} ${region:3:4} ${region:30}", "west-1 west "),
        ("${region/-/_} ${region//-/}", "eu_west-1 euwest1"),
        ("${region#*-} ${region##*-} ${region%-*} ${region%%-*}", "west-1 1 eu-west eu"),
    ] {
        assert_eq!(envsubst::expand(text, &lookup).unwrap(), expected);
    }
    assert_eq!(envsubst::expand("${secret:=a}", &lookup), Err(envsubst::Error::Unknown));
    for text in ["${region", "${}", "${a.b}", &"${a:=".repeat(10_000)] {
        assert_eq!(envsubst::expand(text, &lookup), Err(envsubst::Error::Malformed));
    }
}

#[test]
fn a_variable_takes_the_type_that_its_text_has_in_yaml() {
    let known = variables(&[("count", "3"), ("quoted", "\"3\""), ("zones", "[a, b]")]);
    let mut object =
        json!({"a": "${count}", "b": "${quoted}", "c": "${zones}", "d": "#${count}", "e": "${no}"});
    assert_eq!(known.substitute(&mut object), Ok(Vec::new()));
    assert_eq!(object, json!({"a": 3, "b": "3", "c": ["a", "b"], "d": "#3", "e": null}));
}

#[test]
fn what_a_secret_may_set_stays_as_written_and_is_unknown() {
    let mut known = variables(&[("size", "small"), ("region", "overridden")]);
    known.secret.insert("region".to_owned());
    known.is_partial = true;
    let mut object = json!({"size": "${size}", "region": "${region}", "tags": ["${any:=a}"]});
    let mut unknown =
        Vec::from_iter(known.substitute(&mut object).unwrap().iter().map(ToString::to_string));
    unknown.sort();
    assert_eq!(unknown, ["region", "tags[0]"]);
    assert_eq!(object, json!({"size": "small", "region": "${region}", "tags": ["${any:=a}"]}));
}

#[test]
fn escaped_text_comes_through_substitution_as_it_was() {
    let typed =
        json!({"a": ["${size}", "pa$$word", "$${x} $y", "5$", "a: ${b} #c"], "${key}": "${"});
    let mut written = escape(&typed);
    assert_eq!(variables(&[("size", "small")]).substitute(&mut written), Ok(Vec::new()));
    assert_eq!(written, typed);
}

#[test]
fn an_application_set_makes_an_application_for_each_folder_and_element() {
    let tree =
        tree(&[("teams/Pay_ments/a.yaml", ""), ("teams/old/a.yaml", ""), ("teams/.git/a", "")]);
    let expand = |generator: Value, name: &str| {
        let set = json!({"spec": {"generators": [generator], "template": {"name": name}}});
        let made = application_set::expand(&set, &tree)?;
        Ok::<_, String>(Value::from_iter(made.iter().map(|it| it["name"].clone())))
    };
    let git =
        json!({"git": {"directories": [{"path": "teams/*"}, {"path": "*/old", "exclude": true}]}});
    let matrix = json!({"matrix": {"generators": [git, {"list": {"elements": [{"env": "a"}, {"env": "b"}]}}]}});
    assert_eq!(
        expand(git.clone(), "{{path}} {{path[0]}}").unwrap(),
        json!(["teams/Pay_ments teams"])
    );
    assert_eq!(
        expand(matrix, "{{ .path.basename | normalize }}-{{.env}}").unwrap(),
        json!(["pay-ments-a", "pay-ments-b"])
    );
    assert!(expand(git, "{{ .path.basename | sha1sum }}").unwrap_err().contains("sha1sum"));
    assert!(expand(json!({"clusters": {}}), "a").unwrap_err().contains("only its list"));
}

#[test]
fn a_configured_delivery_that_makes_no_sense_names_the_key() {
    for (entry, key) in [
        (json!({"path": "../a"}), "path"),
        (json!({"path": "a", "values": ["../../b.yaml"]}), "values"),
        (json!({"path": "a", "namespace": "Not So"}), "namespace"),
        (json!({"path": "a", "renderer": "plain", "values": ["b.yaml"]}), "values"),
        (json!({"path": "a", "renderer": "helm", "name_prefix": "a-"}), "renderer"),
    ] {
        let error = serde_json::from_value::<Configured>(entry).unwrap().check().unwrap_err();
        assert!(error.starts_with(key), "{error}");
    }
}
