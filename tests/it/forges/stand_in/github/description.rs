//! Checks a call and its answer against GitHub's own descriptions of its APIs, which
//! `scripts/github-api.sh` fetches.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, OnceLock};

use jsonschema::Validator;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::forges::stand_in::{Answer, Call};
use crate::support::needs;

pub struct Description {
    rest: [OpenApi; 2],
    folder: PathBuf,
    /// Node with `check-graphql.cjs`, once a test needs it. It ends when its input does.
    graphql: Mutex<Option<Child>>,
}

struct OpenApi {
    document: Value,
    validators: Mutex<HashMap<String, Arc<Validator>>>,
}

impl Description {
    pub fn get() -> Option<&'static Self> {
        static LOADED: OnceLock<Description> = OnceLock::new();
        let Some(folder) = std::env::var_os("TEST_GITHUB_API") else {
            return needs::skip("GitHub's API descriptions, to check its traffic against them");
        };
        Some(LOADED.get_or_init(|| Self::load(Path::new(&folder))))
    }

    fn load(folder: &Path) -> Self {
        let rest = ["api.github.com.json", "ghes-3.19.json"].map(|file| OpenApi {
            document: serde_json::from_str(&fs::read_to_string(folder.join(file)).unwrap())
                .unwrap(),
            validators: Mutex::default(),
        });
        Self { rest, folder: folder.to_owned(), graphql: Mutex::default() }
    }

    pub fn check(&self, call: &Call, answer: &Answer) -> Result<(), String> {
        let checked = match call.uri.path().strip_prefix("/api/v3") {
            Some(path) => self.rest.iter().try_for_each(|it| it.check(path, call, answer)),
            None if call.uri.path() != "/api/graphql" => Err("no such API".to_owned()),
            None if answer.status == 401 => Ok(()),
            None => self.check_graphql(call, answer),
        };
        checked.map_err(|fault| format!("{} {}: {fault}", call.method, call.uri))
    }

    fn check_graphql(&self, call: &Call, answer: &Answer) -> Result<(), String> {
        let mut node = self.graphql.lock();
        let node = node.get_or_insert_with(|| {
            let mut node = Command::new("node");
            node.args(["-e", include_str!("check-graphql.cjs")]).current_dir(&self.folder);
            node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
        });
        let exchange = json!({"request": call.json(), "reply": answer.body}).to_string();
        writeln!(node.stdin.as_mut().unwrap(), "{exchange}").unwrap();
        let mut fault = String::new();
        BufReader::new(node.stdout.as_mut().unwrap()).read_line(&mut fault).unwrap();
        if fault == "\n" { Ok(()) } else { Err(format!("GraphQL: {fault}")) }
    }
}

impl OpenApi {
    fn check(&self, path: &str, call: &Call, answer: &Answer) -> Result<(), String> {
        let (template, mut given) = self.route(path).ok_or("no such route")?;
        let operation = &self.document["paths"][template][call.method.as_str().to_lowercase()];
        if operation.is_null() {
            return Err("no such method".to_owned());
        }

        given.extend(call.parameters());
        let declared = operation["parameters"].as_array().into_iter().flatten();
        let declared: Vec<_> = declared.map(|it| self.resolve(it)).collect();
        for (name, text) in &given {
            let parameter = declared.iter().find(|it| it["name"] == *name);
            let schema = self.resolve(&parameter.ok_or(format!("no parameter {name}"))?["schema"]);
            let number = text.parse::<u64>().ok().filter(|_| schema["type"] == "integer");
            self.validate(name, schema, &number.map_or(text.as_str().into(), Value::from))?;
        }

        let (request, body) = (&operation["requestBody"], call.json());
        if !body.is_null() || request["required"] == true {
            let schema = self.resolve(&request["content"]["application/json"]["schema"]);
            self.validate("the request", schema, &body)?;
            // GitHub passes over a field that it does not know, which hides a misspelling.
            let mut names = body.as_object().into_iter().flat_map(|it| it.keys());
            if let Some(name) = names.find(|it| schema["properties"][it].is_null()) {
                return Err(format!("no field {name}"));
            }
        }

        let reply = self.resolve(&operation["responses"][answer.status.to_string()]);
        match &reply["content"]["application/json"]["schema"] {
            // Any route can give these two, so the description often leaves them out.
            _ if reply.is_null() && matches!(answer.status, 401 | 404) => Ok(()),
            // GitHub documents conditional requests once, for nearly all routes.
            _ if answer.status == 304 && !call.header("if-none-match").is_empty() => Ok(()),
            _ if reply.is_null() => Err(format!("no status {}", answer.status)),
            Value::Null if answer.status < 400 && !answer.body.is_null() => {
                Err("the reply has a body".to_owned())
            }
            Value::Null => Ok(()),
            schema => self.validate("the reply", schema, &answer.body),
        }
    }

    /// The most specific template that fits, and their values.
    fn route(&self, path: &str) -> Option<(&str, Vec<(String, String)>)> {
        let fit = |template: &str| {
            // Only a Git reference spans several steps.
            let most =
                if template.ends_with("{ref}") { template.split('/').count() } else { usize::MAX };
            let (wanted, given): (Vec<_>, Vec<_>) =
                (template.split('/').collect(), path.splitn(most, '/').collect());
            let mut values = Vec::new();
            for (wanted, given) in wanted.iter().zip(&given) {
                match wanted.strip_prefix('{') {
                    Some(name) => values.push((name.replace('}', ""), (*given).to_owned())),
                    None if wanted == given => {}
                    None => return None,
                }
            }
            (wanted.len() == given.len()).then_some(values)
        };
        let templates = self.document["paths"].as_object()?.keys();
        let near = templates.filter(|it| it.get(..4) == path.get(..4));
        near.filter_map(|it| Some((it.as_str(), fit(it)?)))
            .min_by_key(|(template, values)| (values.len(), Reverse(template.matches('/').count())))
    }

    fn validate(&self, what: &str, schema: &Value, value: &Value) -> Result<(), String> {
        let compile = || {
            let options = jsonschema::draft7::options().should_validate_formats(true);
            Arc::new(options.build(&self.json_schema(schema)).unwrap())
        };
        let validator =
            self.validators.lock().entry(schema.to_string()).or_insert_with(compile).clone();
        validator
            .validate(value)
            .map_err(|fault| format!("{what} at {}: {}", fault.instance_path(), fault.masked()))
    }

    /// OpenAPI 3.0 has `nullable`, and references into the whole document.
    fn json_schema(&self, schema: &Value) -> Value {
        match self.resolve(schema) {
            Value::Array(items) => items.iter().map(|it| self.json_schema(it)).collect(),
            Value::Object(fields) => {
                let kept = fields
                    .iter()
                    .filter(|(name, _)| *name != "examples" && !name.starts_with("x-"));
                let plain: Value =
                    kept.map(|(name, it)| (name.clone(), self.json_schema(it))).collect();
                if plain["nullable"] == true {
                    json!({"anyOf": [{"type": "null"}, plain]})
                } else {
                    plain
                }
            }
            other => other.clone(),
        }
    }

    fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        match value["$ref"].as_str() {
            Some(pointer) => self.resolve(self.document.pointer(&pointer[1..]).unwrap()),
            None => value,
        }
    }
}

#[test]
fn traffic_that_departs_from_the_description_is_caught() {
    let Some(description) = Description::get() else { return };
    let check = |method: &str, path: &str, request: Value, status, reply: Value| {
        let (method, uri) = (method.parse().unwrap(), path.parse().unwrap());
        let call =
            Call { method, uri, headers: Default::default(), bytes: request.to_string().into() };
        description.check(&call, &Answer::new(status, reply)).err().unwrap_or_default()
    };
    let pulls = |rest: &str| format!("/api/v3/repos/a/b/pulls{rest}");
    let done = || json!({"sha": "abc", "merged": true, "message": "Merged"});
    let merge = |request, status, reply| check("PUT", &pulls("/1/merge"), request, status, reply);
    let graphql = |query: &str, viewer: Value| {
        check(
            "POST",
            "/api/graphql",
            json!({"query": query}),
            200,
            json!({"data": {"viewer": viewer}}),
        )
    };

    assert_eq!(merge(json!({"merge_method": "squash"}), 200, done()), "");
    assert_eq!(graphql("{ viewer { login } }", json!({"login": "a"})), "");
    for (fault, expected) in [
        (check("GET", &pulls("/1/merged"), Value::Null, 200, json!([])), "no such route"),
        (check("DELETE", &pulls("/1"), Value::Null, 204, Value::Null), "no such method"),
        (check("GET", &pulls("?limit=5"), Value::Null, 200, json!([])), "no parameter limit"),
        (check("GET", &pulls("?sort=recentupdate"), Value::Null, 200, json!([])), "sort at"),
        (check("GET", &pulls("/first"), Value::Null, 200, json!({})), "pull_number at"),
        (check("GET", &pulls(""), Value::Null, 200, json!([{"number": 1}])), "the reply at /0"),
        (check("POST", &pulls(""), json!({"head": "a"}), 201, json!({})), "the request at"),
        (merge(json!({"merge_method": "fast_forward"}), 200, done()), "the request at"),
        (merge(json!({"head_commit_id": "abc"}), 200, done()), "no field head_commit_id"),
        (merge(json!({}), 201, done()), "no status 201"),
        (merge(json!({}), 200, json!({"merged": "yes"})), "the reply at"),
        (graphql("{ viewer { logon } }", json!({"logon": "a"})), "Cannot query field"),
        (graphql("{ viewer { login } }", json!({"login": null})), "non-nullable"),
        (graphql("{ viewer { login } }", json!({"login": "a", "id": "1"})), "should have been"),
    ] {
        assert!(fault.contains(expected), "{expected}: {fault}");
    }
}
