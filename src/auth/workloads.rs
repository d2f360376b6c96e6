//! Issuers that give a token to any job or pod, with whatever audience it asks for. Only a required
//! claim tells our own from a stranger's.

use anyhow::ensure;
use serde_json::Value;

use super::issuer_settings::IssuerSettings;
use super::token::claim;
use crate::model::Problem;

/// Each hosted CI system, with the claims that name a job's owner. None are listed where the
/// issuer's own address does.
const CI_HOSTS: [(&str, &[&str]); 7] = [
    (
        "token.actions.githubusercontent.com",
        &[
            "repository_owner_id",
            "repository_owner",
            "repository_id",
            "repository",
            "enterprise_id",
            "enterprise",
            "sub",
        ],
    ),
    (
        GITLAB,
        &["namespace_id", "namespace_path", "project_id", "project_path", "groups_direct", "sub"],
    ),
    ("agent.buildkite.com", &["organization_id", "organization_slug", "pipeline_id", "sub"]),
    (
        "app.terraform.io",
        &[
            "terraform_organization_id",
            "terraform_organization_name",
            "terraform_project_id",
            "terraform_workspace_id",
            "sub",
        ],
    ),
    ("oidc.circleci.com", &[]),
    ("api.bitbucket.org", &[]),
    ("vstoken.dev.azure.com", &[]),
];
/// It signs people in as well.
const GITLAB: &str = "gitlab.com";

/// What gives a workload away under any host name: GitHub Actions, GitLab CI, Kubernetes.
const WORKLOAD_CLAIMS: [&str; 3] = ["workflow_ref", "pipeline_source", "kubernetes.io"];
/// Every token of an issuer can have these.
const SAY_NOTHING: [&str; 2] = ["iss", "aud"];

fn ci_host(settings: &IssuerSettings) -> Option<(&'static str, &'static [&'static str])> {
    let host = settings.host()?;
    CI_HOSTS.into_iter().find(|(known, _)| *known == host)
}

pub fn serves_only_agents(settings: &IssuerSettings) -> bool {
    settings.agent || ci_host(settings).is_some_and(|(host, _)| host != GITLAB)
}

pub fn is_workload(settings: &IssuerSettings, claims: &Value) -> bool {
    serves_only_agents(settings) || WORKLOAD_CLAIMS.iter().any(|it| claims.get(it).is_some())
}

fn requires_any(settings: &IssuerSettings) -> bool {
    settings.required_claims.keys().any(|it| !SAY_NOTHING.contains(&it.as_str()))
}

pub fn check_settings(settings: &IssuerSettings) -> anyhow::Result<()> {
    let required = &settings.required_claims;
    for (name, values) in required {
        ensure!(!values.all().is_empty(), "required_claims.{name}: name at least one value");
    }
    match ci_host(settings) {
        Some((host, owners @ [_, ..])) => ensure!(
            owners.iter().any(|it| required.contains_key(*it)),
            "required_claims: any job on {host} can get a token for this audience, so require one \
             of {}",
            owners.join(", ")
        ),
        _ => ensure!(
            requires_any(settings) || !serves_only_agents(settings),
            "required_claims: a job can choose its token's audience, so require a claim that only \
             your own have, such as {{ repository_owner_id = \"123\" }}"
        ),
    }
    Ok(())
}

pub fn check_token(settings: &IssuerSettings, claims: &Value) -> Result<(), Problem> {
    if is_workload(settings, claims) && !requires_any(settings) {
        return Err(Problem::unauthenticated(
            "the token is a CI job's or a pod's, and those are taken only from an issuer that has \
             required_claims",
        ));
    }
    for (name, wanted) in &settings.required_claims {
        let given = match claim(claims, name) {
            Some(Value::Array(values)) => values.as_slice(),
            Some(value) => std::slice::from_ref(value),
            None => {
                return Err(Problem::unauthenticated(format!("the token has no \"{name}\" claim")));
            }
        };
        if !given.iter().any(|value| wanted.all().iter().any(|it| it.matches(value))) {
            let detail = format!("the token's \"{name}\" is not one that required_claims allows");
            return Err(Problem::unauthenticated(detail));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settings(issuer: &str, more: &str) -> IssuerSettings {
        toml::from_str(&format!("issuer = 'https://{issuer}'\naudience = 'a'\n{more}")).unwrap()
    }

    #[test]
    fn a_ci_issuer_must_require_a_claim_that_names_an_owner() {
        let github = "token.actions.githubusercontent.com";
        for (issuer, more, refusal) in [
            (github, "", Some("repository_owner_id")),
            (github, "required_claims.environment = 'prod'", Some("repository_owner_id")),
            (github, "required_claims.repository_owner_id = []", Some("at least one")),
            (github, "required_claims.repository_owner_id = 7", None),
            ("GitLab.com/", "client_id = 'a'", Some("namespace_id")),
            ("oidc.circleci.com/org/1", "", Some("only your own")),
            ("ci.example.com", "agent = true", Some("only your own")),
            ("ci.example.com", "agent = true\nrequired_claims.aud = 'a'", Some("only your own")),
            ("ci.example.com", "agent = true\nrequired_claims.team = 'a'", None),
            ("login.example.com", "", None),
        ] {
            let said = check_settings(&settings(issuer, more)).err().map(|it| it.to_string());
            assert_eq!(said.is_some(), refusal.is_some(), "{issuer} {more}: {said:?}");
            assert!(said.unwrap_or_default().contains(refusal.unwrap_or_default()), "{more}");
        }
    }

    #[test]
    fn every_required_claim_needs_one_of_its_values() {
        let required = "required_claims = { owner = [7, 'x'], 'a.b' = true }";
        let settings = settings("ci.example.com", required);
        for (claims, passes) in [
            (json!({"owner": "7", "a": {"b": "true"}}), true),
            (json!({"owner": ["y", "x"], "a.b": true}), true),
            (json!({"owner": 7, "a.b": true}), true),
            (json!({"owner": "77", "a.b": true}), false),
            (json!({"owner": "X", "a.b": true}), false),
            (json!({"owner": [], "a.b": true}), false),
            (json!({"owner": "7", "a.b": null}), false),
            (json!({"owner": "7"}), false),
        ] {
            assert_eq!(check_token(&settings, &claims).is_ok(), passes, "{claims}");
        }
    }

    #[test]
    fn a_job_cannot_pass_for_a_person_at_an_issuer_that_serves_both() {
        let (person, job) = (json!({"sub": "1"}), json!({"sub": "1", "pipeline_source": "push"}));
        let gitlab = settings("git.example.com", "client_id = 'a'");
        assert!(!is_workload(&gitlab, &person) && check_token(&gitlab, &person).is_ok());
        assert!(check_token(&gitlab, &job).unwrap_err().detail.contains("required_claims"));
        assert!(!is_workload(&settings("gitlab.com", ""), &person));
        assert!(is_workload(&settings("agent.buildkite.com", ""), &person));
    }
}
