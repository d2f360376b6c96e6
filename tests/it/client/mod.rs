//! The terminal client, as a program, against the real service. Its logins at Keycloak need a
//! browser, so they are in `web/tests/keycloak-terminal.spec.js`.

mod commands;
mod failures;
mod life;
mod logins;
mod pipeline;
mod shell;
