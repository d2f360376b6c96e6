//! Proving who we are to a Git server, and checking who it is.

use std::str::FromStr;
use std::sync::Arc;

use anyhow::Context;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use git2::cert::CertHostkey;
use git2::{Cred, CredentialType, ErrorClass, ErrorCode};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

/// A secret as it is now, since a file's may be replaced while we run.
pub type Rotating = Arc<dyn Fn() -> SecretString + Send + Sync>;

/// A token for HTTP. Both calls may block.
pub trait Password: Send + Sync {
    fn get(&self) -> Result<SecretString, String>;

    fn was_refused(&self);
}

#[derive(Clone)]
pub enum Login {
    None,
    Token(Arc<dyn Password>),
    Ssh(Arc<Ssh>),
}

pub struct Ssh {
    pub private_key: Rotating,
    pub passphrase: Option<Rotating>,
    pub host_keys: Vec<HostKey>,
}

/// The SHA-256 of a server's public key.
#[derive(Debug, PartialEq)]
pub struct HostKey([u8; 32]);

impl Login {
    /// libgit2 asks again after each refusal, so the secret is offered once.
    pub(super) fn answer(
        &self,
        user: Option<&str>,
        wanted: CredentialType,
        offered: &mut bool,
    ) -> Result<Cred, git2::Error> {
        let user = user.unwrap_or("git");
        if wanted == CredentialType::USERNAME {
            return Cred::username(user);
        }
        match (self, std::mem::replace(offered, true)) {
            (Self::Token(token), false) => {
                let token = token.get().map_err(|why| git2::Error::from_str(&why))?;
                // A GitHub App needs this name, and the others take any.
                Cred::userpass_plaintext("x-access-token", token.expose_secret())
            }
            (Self::Ssh(ssh), false) => {
                let key = (ssh.private_key)().expose_secret().replace("\r\n", "\n") + "\n";
                let passphrase = ssh.passphrase.as_ref().map(|read| read());
                Cred::ssh_key_from_memory(
                    user,
                    None,
                    &key,
                    passphrase.as_ref().map(|it| it.expose_secret()),
                )
            }
            _ => Err(git2::Error::new(ErrorCode::Auth, ErrorClass::Callback, "refused")),
        }
    }

    /// `known_hosts` has no say: only a pinned key is accepted.
    pub(super) fn check_host(&self, key: &CertHostkey) -> Result<(), String> {
        let hash = key.hash_sha256().ok_or("the server's SSH host key cannot be read")?;
        if matches!(self, Self::Ssh(ssh) if ssh.host_keys.contains(&HostKey(*hash))) {
            return Ok(());
        }
        Err(format!(
            "the server's SSH host key ({} SHA256:{}) is not one of ssh.host_keys",
            key.hostkey_type().map_or("unknown", |it| it.name()),
            BASE64_STANDARD_NO_PAD.encode(hash)
        ))
    }
}

/// From a `.pub` file's line, a line of `known_hosts`, or a fingerprint.
impl FromStr for HostKey {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let words: Vec<_> = text.split_whitespace().collect();
        let fingerprint = words.iter().find_map(|word| {
            let encoded = word.strip_prefix("SHA256:")?.trim_end_matches('=');
            BASE64_STANDARD_NO_PAD.decode(encoded).ok()?.try_into().ok()
        });
        // A key begins with the name of its type, after that name's length.
        let key = words.windows(2).find_map(|pair| {
            let key = BASE64_STANDARD.decode(pair[1]).ok()?;
            key.get(4..)?.starts_with(pair[0].as_bytes()).then(|| Sha256::digest(key).into())
        });
        key.or(fingerprint).map(Self).context("write \"ssh-ed25519 AAAA…\" or \"SHA256:…\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_key_reads_the_same_in_each_form() {
        let key = [b"\0\0\0\x0bssh-ed25519\0\0\0\x20".as_slice(), &[7; 32]].concat();
        let (line, hash) =
            (format!("ssh-ed25519 {}", BASE64_STANDARD.encode(&key)), Sha256::digest(&key));
        for text in [
            format!("{line} root@git.test"),
            format!("[git.test]:2222 {line}\r\n"),
            format!("SHA256:{}", BASE64_STANDARD_NO_PAD.encode(hash)),
        ] {
            assert_eq!(text.parse::<HostKey>().unwrap(), HostKey(hash.into()), "{text}");
        }
        for text in ["", "ssh-ed25519", "SHA256:abc", &line.replace("ssh-ed25519", "ssh-rsa")] {
            assert!(text.parse::<HostKey>().is_err(), "{text}");
        }
    }
}
