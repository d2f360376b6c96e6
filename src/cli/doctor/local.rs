//! What takes no connection: the data folder, and the files that the configuration names.

use std::path::{self, Path};

use super::report::{Report, misconfigured};
use crate::api::backstage::Portal;
use crate::app::rulebook::Sources;
use crate::app::{control_plane, wiring};
use crate::config::Config;
use crate::model::Check;
use crate::notify::Channel;
use crate::policy::Access;

pub fn examine(config: &Config, report: &mut Report) {
    report.add("data_dir", data_dir(&config.data_dir));
    if config.public_url.is_none() && config.listen.ip().is_unspecified() {
        let message = format!("pull requests will link to http://{}", config.listen);
        report.add("public_url", Check::warning(message, "set it to the address that people use"));
    }
    if config.grants.is_empty() {
        report.add("grants", Check::fault("nobody may do anything", "add a [[grants]] table"));
    }

    let mut add = |key: &str, page: &str, outcome: anyhow::Result<String>| {
        report.add(key, outcome.map_or_else(|error| misconfigured(&error, page), Check::ok));
    };
    let none = Sources { policies: Vec::new(), prices: None, uses_examples: false };
    if !config.policies.is_empty() {
        let read = Sources { policies: config.policies.clone(), ..none.clone() }.read();
        add("policies", "policies", read.map(|it| in_force(it.policies.names())));
    }
    if config.prices.is_some() {
        let read = Sources { prices: config.prices.clone(), ..none }.read();
        add("prices", "costs", read.map(|_| "the file is sound".to_owned()));
    }
    match control_plane::health_settings(&config.status) {
        Err(error) => add("status", "diagnosis", Err(error)),
        Ok(health_settings) => {
            let access = Access::new(config.grants.clone());
            let read = wiring::read_playbooks(config, &health_settings.rules, &access);
            let acting = |count| format!("they are sound, and {count} of them submit their fixes");
            add("playbooks", "playbooks", read.map(|it| acting(it.acting().count())));
        }
    }
    let identity = config.auth.backstage.as_ref();
    // The address only goes into links.
    if let Err(error) = Portal::new(&config.backstage, identity, &config.grants, "") {
        add("backstage", "backstage", Err(error));
    }
    for (name, settings) in &config.webhooks {
        let sound = |_| "its address and secret are well formed; nothing was sent".to_owned();
        add(&format!("webhooks.{name}"), "monitoring", wiring::open_webhook(settings).map(sound));
    }
    for (name, settings) in &config.notices {
        let sound = |_| "its settings are well formed; nothing was sent".to_owned();
        add(&format!("notices.{name}"), "notices", Channel::new(settings).map(sound));
    }
}

fn in_force<'a>(names: impl Iterator<Item = &'a str>) -> String {
    match names.collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "there are none".to_owned(),
        names => format!("in force: {names}"),
    }
}

/// It is not locked, since a running service holds the lock and a starting one needs it.
fn data_dir(folder: &Path) -> Check {
    let folder = path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    let nearest = folder.ancestors().find(|it| it.exists()).unwrap_or(&folder);
    match tempfile::tempfile_in(nearest) {
        Ok(_) => Check::ok(format!("{} can be written", folder.display())),
        Err(error) => Check::fault(
            format!("{} cannot be written: {}", nearest.display(), error.kind()),
            "name a folder that this user may write to, or mount a volume there",
        ),
    }
}
