//! A resource's whole life, by the client alone, as it looks in a terminal and in a pipe.

use super::shell::{Shell, cache_file, steady};
use crate::support::app::{App, text};

struct Transcript {
    is_terminal: bool,
    text: String,
}

impl Transcript {
    /// Runs a command that has to end with `code`, and writes down what it has printed.
    #[track_caller]
    fn run(&mut self, shell: &Shell, line: &str, answer: &str, code: i32) {
        let (ended, printed) = if self.is_terminal {
            shell.in_terminal(line, answer)
        } else {
            let ran = shell.run(line);
            (ran.code, ran.stdout + &ran.stderr)
        };
        assert!(!printed.contains('\x1b'), "{line}: {printed:?}");
        assert_eq!(ended, code, "{line}: {printed}");
        self.text += &format!("$ claimdesk {line}\n{printed}\n");
    }
}

fn live(is_terminal: bool) -> String {
    let app = App::dev();
    let (developer, admin) = (Shell::new(), Shell::logged_in(&app, "admin"));
    let mut all = Transcript { is_terminal, text: String::new() };
    let newest = || text(&developer.json("requests --limit 1")["items"][0]["id"]).to_owned();
    // What is seen on the way depends on the moment, so only the ends of these waits are compared.
    let finish = |id: &str, code| assert_eq!(admin.run(&format!("approve {id} --wait")).code, code);

    all.run(&developer, &format!("login {} --token developer", app.url), "", 0);
    all.run(&developer, "whoami", "", 0);
    all.run(&developer, "explain valkeycache.size", "", 0);
    developer.write("cart.yaml", cache_file("cart", "  size: huge\n"));
    all.run(&developer, "plan -f cart.yaml", "", 1);
    developer.write("cart.yaml", cache_file("cart", ""));
    all.run(&developer, "plan -f cart.yaml", "", 0);
    all.run(&developer, "apply -f cart.yaml --reason Checkout", "y", 0);
    let create = newest();
    all.run(&admin, "requests --to-approve", "", 0);
    all.run(&developer, &format!("wait {create} --timeout 1s"), "", 3);
    let (approval, before) = (format!("approve {create}"), all.text.len());
    all.run(&admin, &approval, "y", 0);
    // After this line comes how far the merge has got.
    let approved = before + all.text[before..].find("Approved").unwrap();
    all.text.truncate(approved + all.text[approved..].find('\n').unwrap() + 1);
    all.text.push('\n');
    developer.ok(&format!("wait {create}"));
    all.run(&developer, "get", "", 0);
    all.run(&developer, "connect valkeycache cart", "", 0);

    let failing = "  annotations:\n    sandbox.claimdesk.io/fail: capacity\nspec:";
    developer.write("cart.yaml", cache_file("cart", "  size: large\n").replace("spec:", failing));
    all.run(&developer, "apply -f cart.yaml --yes", "", 0);
    let change = newest();
    finish(&change, 1);
    all.run(&developer, "why valkeycache payments/cart", "", 0);
    all.run(&developer, &format!("revert {change}"), "y", 0);
    finish(&newest(), 0);
    all.run(&developer, "history valkeycache/payments/cart", "", 0);

    all.run(&developer, "delete valkeycache cart -n payments", "y", 1);
    let sure = if is_terminal { "" } else { " --confirm cart" };
    all.run(&developer, &format!("delete valkeycache payments/cart{sure}"), "cart", 0);
    finish(&newest(), 0);
    all.run(&developer, "get valkeycache", "", 0);
    all.run(&developer, "logout", "", 0);
    all.run(&developer, "whoami", "", 2);
    assert!(app.repo().files("main").values().all(|it| !it.contains("cart")));
    String::from_utf8(steady(all.text.as_bytes())).unwrap()
}

#[test]
fn in_a_terminal() {
    insta::assert_snapshot!(live(true));
}

#[test]
fn in_a_pipe() {
    insta::assert_snapshot!(live(false));
}
