//! One person has one id. With two, they could request under one and approve under the other.

use anyhow::{bail, ensure};
use itertools::Itertools;

use super::issuer_settings::IssuerSettings;
use super::settings::{Settings, StaticToken};
use super::workloads::serves_only_agents;

const RISK: &str = "with two ids, a person could approve their own request";

/// Issuers whose `sub` is known to differ from one audience to the next, and what to use instead.
const UNSTEADY_SUBJECTS: [(&str, &str); 5] = [
    ("login.microsoftonline.com", "\"oid\""),
    ("sts.windows.net", "\"oid\""),
    (".okta.com", "a custom claim"),
    (".oktapreview.com", "a custom claim"),
    (".okta-emea.com", "a custom claim"),
];

pub fn check(settings: &Settings) -> anyhow::Result<()> {
    for (index, table) in settings.oidc.iter().enumerate() {
        check_issuer(index, table, &settings.oidc)?;
        check_against_others(index, table, &settings.oidc)?;
    }
    check_backstage(settings)?;
    check_static_tokens(settings)
}

fn check_issuer(index: usize, own: &IssuerSettings, all: &[IssuerSettings]) -> anyhow::Result<()> {
    let tables: Vec<_> = all.iter().filter(|it| it.issuer == own.issuer).collect();
    ensure!(
        tables.iter().map(|it| (it.id_claim(), &it.id_prefix)).all_equal(),
        "auth.oidc[{index}]: give every table of {} the same id_claim and id_prefix; {RISK}",
        own.issuer
    );
    let audiences = tables.iter().flat_map(|it| it.audiences()).unique().count();
    let clients = tables.iter().flat_map(|it| it.clients_of_people()).unique().count();
    if (audiences < 2 && clients < 2) || tables.iter().all(|it| serves_only_agents(it)) {
        return Ok(());
    }
    let host = own.host().unwrap_or_default();
    if let Some((_, better)) = UNSTEADY_SUBJECTS.iter().find(|(it, _)| host.ends_with(it))
        && audiences > 1
        && own.id_claim() == "sub"
    {
        bail!(
            "auth.oidc[{index}].id_claim: set it to {better}, since this issuer's \"sub\" differs \
             between audiences; {RISK}"
        );
    }
    ensure!(
        own.id_claim.is_some(),
        "auth.oidc[{index}].id_claim: set it to a claim that is the same for each audience and \
         client, which \"sub\" need not be; {RISK}"
    );
    Ok(())
}

/// Issuers with the same `id_prefix` say that they know the same people.
fn check_against_others(
    index: usize,
    own: &IssuerSettings,
    all: &[IssuerSettings],
) -> anyhow::Result<()> {
    let disagrees = |other: &&IssuerSettings| {
        other.issuer != own.issuer
            && other.id_prefix.to_lowercase() == own.id_prefix.to_lowercase()
            && (own.id_claim.is_none() || own.id_claim != other.id_claim)
    };
    if let Some(other) = all.iter().find(disagrees) {
        bail!(
            "auth.oidc[{index}]: if {} and {} know the same people, give both the same id_claim, \
             such as \"email\", and if not, give one an id_prefix; {RISK}",
            own.issuer,
            other.issuer
        );
    }
    Ok(())
}

fn issuers_of_people(settings: &Settings) -> impl Iterator<Item = (usize, &IssuerSettings)> {
    settings.oidc.iter().enumerate().filter(|(_, it)| !serves_only_agents(it))
}

fn check_backstage(settings: &Settings) -> anyhow::Result<()> {
    let Some(backstage) = settings.backstage.as_ref().filter(|_| !settings.oidc.is_empty()) else {
        return Ok(());
    };
    let Some(id) = &backstage.id else {
        bail!(
            "auth.backstage: id must say what a user of Backstage is called under [[auth.oidc]], \
             such as \"{{name}}@example.com\"; {RISK}"
        );
    };
    for (index, table) in issuers_of_people(settings) {
        let Some(id) = id.strip_prefix(&table.id_prefix) else { continue };
        ensure!(
            table.id_claim.is_some(),
            "auth.oidc[{index}].id_claim: set it to the claim that holds what auth.backstage.id \
             gives, \"{id}\"; {RISK}"
        );
        // An entity's name has no @.
        ensure!(
            table.id_claim() != "email" || !id.contains("{name}") || id.contains('@'),
            "auth.backstage.id: \"{id}\" cannot be the \"email\" of auth.oidc[{index}], so set it \
             to \"{{email}}\" or \"{{name}}@example.com\"; {RISK}"
        );
    }
    Ok(())
}

/// The id and the address of the person whom a static token stands for.
fn person(token: &StaticToken) -> Option<(String, String)> {
    let (id, email) = match &token.acts_for {
        Some(person) => (&person.id, &person.email),
        None if token.agent => return None,
        None => (&token.id, &token.email),
    };
    Some((id.to_lowercase(), email.as_ref()?.to_lowercase()))
}

fn check_static_tokens(settings: &Settings) -> anyhow::Result<()> {
    let by_email = issuers_of_people(settings)
        .any(|(_, it)| it.id_claim() == "email" && it.id_prefix.is_empty())
        || settings.backstage.as_ref().is_some_and(|it| it.id.as_deref() == Some("{email}"));
    let people: Vec<_> = settings.tokens.iter().map(person).collect();
    for (index, person) in people.iter().enumerate() {
        let Some((id, email)) = person else { continue };
        ensure!(
            !by_email || id == email,
            "auth.tokens[{index}]: people who sign in go by their e-mail address, so set this \
             person's id to {email}; {RISK}"
        );
        if let Some((other, _)) = people.iter().flatten().find(|it| it.1 == *email && it.0 != *id) {
            bail!(
                "auth.tokens[{index}]: {id} and {other} have the same email, so give them the \
                 same id; {RISK}"
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn oidc(host: &str, more: &str) -> String {
        let audience = if more.contains("audience") { "" } else { "audience = 'a'\n" };
        format!("[[oidc]]\nissuer = 'https://{host}'\n{audience}{more}\n")
    }

    /// Each configuration starts, or is refused with these words.
    #[track_caller]
    fn expect<const N: usize>(cases: [(String, Option<&str>); N]) {
        for (text, refusal) in cases {
            let said = check(&toml::from_str(&text).unwrap()).err().map(|it| it.to_string());
            match (&said, refusal) {
                (None, None) => {}
                (Some(said), Some(words)) if said.contains(words) => {}
                _ => panic!("{text}\nwanted {refusal:?}, got {said:?}"),
            }
        }
    }

    #[test]
    fn several_audiences_or_clients_need_a_claim_that_holds_for_all() {
        let (two, entra) = ("audience = ['a', 'b']\n", "login.microsoftonline.com/t/v2.0");
        expect([
            (oidc("one", "client_id = 'console'"), None),
            (oidc("one", two), Some("oidc[0].id_claim: set it")),
            (oidc("one", "") + &oidc("one", "audience = 'b'\nagent = true"), Some("id_claim: set")),
            (oidc("one", "client_id = 'a'\nperson_clients = ['b']"), Some("id_claim: set it")),
            (oidc("one", &format!("{two}id_claim = 'sub'")), None),
            (oidc("one", &format!("{two}agent = true")), None),
            (oidc(entra, &format!("{two}id_claim = 'sub'")), Some("\"oid\"")),
            (oidc(entra, &format!("{two}id_claim = 'oid'")), None),
            (oidc("acme.okta.com", &format!("{two}id_claim = 'sub'")), Some("a custom claim")),
            (oidc("one", "id_claim = 'x'") + &oidc("one", "id_claim = 'y'"), Some("every table")),
            (oidc("one", "") + &oidc("one", "id_prefix = 'p:'"), Some("every table")),
        ]);
    }

    #[test]
    fn issuers_agree_on_a_claim_or_have_their_own_prefixes() {
        let (email, refused) = ("id_claim = 'email'", Some("the same id_claim"));
        expect([
            (oidc("one", "") + &oidc("two", ""), refused),
            (oidc("one", email) + &oidc("two", ""), refused),
            (oidc("one", email) + &oidc("two", "id_claim = 'oid'"), refused),
            (oidc("one", "id_prefix = 'p:'") + &oidc("two", "id_prefix = 'P:'"), refused),
            (oidc("one", "") + &oidc("two", "agent = true"), refused),
            (oidc("one", email) + &oidc("two", email), None),
            (oidc("one", "") + &oidc("two", "id_prefix = 'p:'"), None),
        ]);
    }

    #[test]
    fn backstage_gives_the_id_that_the_issuer_gives() {
        let beside = |id: &str, more| {
            format!("[backstage]\nurl = 'https://portal'\n{id}\n{}", oidc("one", more))
        };
        let email = "id_claim = 'email'";
        expect([
            (beside("", email), Some("id must say")),
            (beside("id = '{name}'", ""), Some("oidc[0].id_claim: set it")),
            (beside("id = '{name}'", email), Some("cannot be the \"email\"")),
            (beside("id = '{email}'", ""), Some("oidc[0].id_claim: set it")),
            (beside("id = '{name}'", "id_claim = 'preferred_username'"), None),
            (beside("id = '{name}@example.com'", email), None),
            (beside("id = '{email}'", email), None),
            (beside("id = '{name}'", "id_prefix = 'partner:'"), None),
            (beside("id = 'p:{name}'", "id_prefix = 'p:'"), Some("oidc[0].id_claim: set it")),
        ]);
    }

    #[test]
    fn a_static_token_gives_no_second_id_to_an_address() {
        let token =
            |id: &str, more: &str| format!("[[tokens]]\nsha256 = ''\nid = '{id}'\n{more}\n");
        let (own, by_email) = ("email = 'a@example.com'", oidc("one", "id_claim = 'email'"));
        let acting = token("bot", "acts_for = { id = 'b', email = 'A@example.com' }");
        expect([
            (token("a", own) + &token("b", own), Some("the same email")),
            (token("a", own) + &acting, Some("the same email")),
            (token("B", own) + &acting, None),
            (token("a", own) + &token("bot", &format!("{own}\nagent = true")), None),
            (token("a", own) + &by_email, Some("id to a@example.com")),
            (token("a@example.com", own) + &by_email, None),
        ]);
    }
}
