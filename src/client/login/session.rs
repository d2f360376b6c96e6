//! Which server a command speaks to, and with which token.

use std::{env, io};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use parking_lot::Mutex;
use url::Url;

use super::issuer;
use super::servers::{Server, Servers, ServersFile};
use crate::auth::is_secure_channel;
use crate::client::failure::{Failure, Result};

/// What the flags and the variables say.
#[derive(Default)]
pub struct Choice {
    server: Option<String>,
    token: Option<String>,
    server_variable: Option<String>,
    token_variable: Option<String>,
    allow_http: bool,
}

pub struct Session {
    pub url: Url,
    /// What it is saved as.
    pub name: Option<String>,
    pub allow_http: bool,
    /// The token is from a flag or a variable, and not from a saved login.
    pub is_token_given: bool,
    token: Mutex<Option<String>>,
}

impl Choice {
    pub fn new(
        server: Option<&str>,
        token: Option<&str>,
        allow_http: bool,
    ) -> anyhow::Result<Self> {
        let token = match token {
            Some("-") => Some(io::read_to_string(io::stdin()).context("cannot read the token")?),
            token => token.map(str::to_owned),
        };
        let variable = |name| env::var(name).ok().filter(|it| !it.trim().is_empty());
        Ok(Self {
            server: server.map(str::to_owned),
            token,
            server_variable: variable("CLAIMDESK_SERVER"),
            token_variable: variable("CLAIMDESK_TOKEN"),
            allow_http,
        })
    }

    pub fn session(self, saved: &Servers) -> anyhow::Result<Session> {
        let named = self.server.as_ref().or(self.server_variable.as_ref());
        ensure!(
            named.is_some() || self.token.is_some() || self.token_variable.is_none(),
            "CLAIMDESK_TOKEN is set, so say which server it is for with CLAIMDESK_SERVER or --server"
        );
        let Some(named) = named.or(saved.current.as_ref()) else {
            bail!("no server is chosen; run claimdesk login ADDRESS, or pass --server");
        };
        let (name, server) = find(saved, named)?;
        let allow_http = self.allow_http || server.allow_http;
        ensure!(
            allow_http || is_secure_channel(&server.url),
            "{named} is not https, so a token would travel unencrypted; pass --allow-http if that is meant"
        );
        // The two variables are a pair: --server does not take the token somewhere else.
        let is_its_server = |it: &String| find(saved, it).is_ok_and(|(_, it)| it.url == server.url);
        let is_paired = self.server_variable.as_ref().is_none_or(is_its_server);
        let given = self.token.or(self.token_variable.filter(|_| is_paired));
        let given = given.map(|it| it.trim().to_owned());
        ensure!(
            given.iter().all(|it| !it.is_empty() && it.chars().all(|c| c.is_ascii_graphic())),
            "the token is empty, or has a space or a character that no token has"
        );
        let is_token_given = given.is_some();
        let token = given.or(server.login.map(|it| it.token)).into();
        Ok(Session { url: server.url, name, allow_http, is_token_given, token })
    }
}

/// By its name or by its whole address. Of several with that address, the current one counts.
fn find(saved: &Servers, named: &str) -> anyhow::Result<(Option<String>, Server)> {
    if let Some(server) = saved.servers.get(named) {
        return Ok((Some(named.to_owned()), server.clone()));
    }
    let url = Url::parse(named.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    let Some(mut url) = url else {
        let names = saved.servers.keys().join(", ");
        bail!(
            "{named} is neither an address that begins with https:// nor a saved server [{names}]"
        );
    };
    ensure!(
        url.username().is_empty() && url.password().is_none() && url.query().is_none(),
        "a server's address has no user, password or query"
    );
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    let same = saved.servers.iter().filter(|(_, it)| it.url == url);
    Ok(match same.max_by_key(|(name, _)| saved.current.as_ref() == Some(name)) {
        Some((name, server)) => (Some(name.clone()), server.clone()),
        None => (None, Server { url, allow_http: false, login: None }),
    })
}

impl Session {
    pub fn address(&self) -> &str {
        self.url.as_str().trim_end_matches('/')
    }

    pub fn token(&self) -> Option<String> {
        self.token.lock().clone()
    }

    /// For a login that is not saved yet.
    pub fn give_token(&mut self, token: Option<String>) {
        (self.is_token_given, *self.token.get_mut()) = (true, token);
    }

    /// Another token than the one that was refused, if there is a way to one.
    pub async fn renew(&self, refused: Option<&str>) -> Result<Option<String>> {
        let Some(name) = self.name.as_ref().filter(|_| !self.is_token_given) else {
            return Ok(None);
        };
        let mut file = ServersFile::lock()?;
        let server = file.content.servers.get_mut(name).filter(|it| it.url == self.url);
        let Some(login) = server.and_then(|it| it.login.as_mut()) else { return Ok(None) };
        // Otherwise another command has renewed it meanwhile.
        if Some(login.token.as_str()) == refused {
            let Some(renewal) = &login.renewal else { return Ok(None) };
            let Some(renewed) = issuer::refresh(renewal).await? else { return Err(self.expired()) };
            *login = renewed;
        }
        let token = login.token.clone();
        file.save()?;
        *self.token.lock() = Some(token.clone());
        Ok(Some(token))
    }

    fn login_command(&self) -> String {
        format!("claimdesk login {}", self.name.as_deref().unwrap_or(self.address()))
    }

    fn expired(&self) -> Failure {
        let (server, command) = (self.address(), self.login_command());
        let sentence = format!("your login to {server} has expired; run {command}");
        Failure::could_not_run("unauthenticated", sentence)
    }

    /// What to say of a 401.
    pub fn turned_away(&self, detail: &str) -> Failure {
        let (server, command) = (self.address(), self.login_command());
        let sentence = match self.token() {
            None => format!("you are not logged in to {server}; run {command}, or pass --token"),
            Some(_) if self.is_token_given => format!("{server} does not take the token: {detail}"),
            Some(_) => format!("{server} no longer takes your login ({detail}); run {command}"),
        };
        Failure::could_not_run("unauthenticated", sentence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAVED: &str = "current = 'prod'
        servers.prod = { url = 'https://desk.example.com/', login = { token = 'of-prod' } }
        servers.lab = { url = 'https://desk.example.com/lab/', login = { token = 'of-lab' } }";

    /// `--server`, `--token`, and the two variables.
    fn chosen(words: [&str; 4]) -> String {
        let [server, token, server_variable, token_variable] =
            words.map(|it| (!it.is_empty()).then(|| it.to_owned()));
        let choice = Choice { server, token, server_variable, token_variable, allow_http: false };
        match choice.session(&toml::from_str(SAVED).unwrap()) {
            Ok(it) => format!("{} {}", it.address(), it.token().unwrap_or("none".to_owned())),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_token_goes_only_to_the_server_that_it_was_given_for() {
        let other = "https://other.example.com";
        for (words, wanted) in [
            (["", "", "", ""], "https://desk.example.com of-prod"),
            (["lab", "", "", ""], "https://desk.example.com/lab of-lab"),
            (
                ["https://DESK.example.com:443/lab", "", "", ""],
                "https://desk.example.com/lab of-lab",
            ),
            (["https://desk.example.com/labs", "", "", ""], "https://desk.example.com/labs none"),
            (["https://desk.example.com:8443", "", "", ""], "https://desk.example.com:8443 none"),
            (["", "", other, ""], "https://other.example.com none"),
            (["", "flag\n", "", "ci"], "https://desk.example.com flag"),
            (["", "", other, "ci"], "https://other.example.com ci"),
            ([other, "", "", "ci"], "https://other.example.com ci"),
            (["prod", "", "https://desk.example.com", "ci"], "https://desk.example.com ci"),
            ([other, "", "prod", "ci"], "https://other.example.com none"),
            (["lab", "", other, "ci"], "https://desk.example.com/lab of-lab"),
            (["http://localhost:8080", "a", "", ""], "http://localhost:8080 a"),
        ] {
            assert_eq!(chosen(words), wanted, "{words:?}");
        }
    }

    #[test]
    fn what_would_send_a_token_astray_is_refused() {
        for (words, wanted) in [
            (["", "", "", "ci"], "say which server it is for"),
            (["http://desk.example.com", "a", "", ""], "would travel unencrypted"),
            (["https://desk.example.com@other.example.com", "", "", ""], "has no user"),
            (["staging", "", "", ""], "nor a saved server [lab, prod]"),
            (["prod", "Bearer a", "", ""], "has a space"),
        ] {
            assert!(chosen(words).contains(wanted), "{words:?}: {}", chosen(words));
        }
    }
}
