//! `--function`: composition functions that run on this machine.

use std::net::SocketAddr;

use crate::config;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A composition function that listens on loopback, without TLS; may be repeated
    #[arg(long = "function", value_name = "NAME=HOST:PORT", value_parser = name_and_address)]
    functions: Vec<(String, String)>,
}

impl Args {
    /// None if no function is given.
    pub fn settings(&self) -> Option<config::Functions> {
        let addresses = self.functions.iter().cloned().collect();
        (!self.functions.is_empty()).then(|| config::Functions { addresses, ..Default::default() })
    }
}

fn name_and_address(argument: &str) -> Result<(String, String), &'static str> {
    let (name, address) = argument
        .split_once('=')
        .filter(|(name, _)| !name.is_empty())
        .ok_or("write NAME=HOST:PORT")?;
    let is_loopback = match address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok())
    {
        Some(("localhost", _)) => true,
        Some(_) => address.parse().is_ok_and(|it: SocketAddr| it.ip().is_loopback()),
        None => return Err("the address has no port; write NAME=HOST:PORT"),
    };
    match is_loopback {
        true => Ok((name.to_owned(), address.to_owned())),
        false => {
            Err("the call is not encrypted, so the host has to be loopback, such as 127.0.0.1")
        }
    }
}
