//! Random requests in random layouts. Each is refused, or the real programs show exactly the
//! difference that it asks for. `TEST_SEED` picks other layouts, and `TEST_LAYOUT` runs only one.

mod charts;
mod dice;
mod effect;
mod folders;
mod layout;
mod lines;
mod overlays;
mod patches;
mod products;
mod requests;
mod run;
mod tally;
mod yaml;

use std::path::Path;

use self::run::Run;
use self::tally::Tally;
use super::programs::Programs;
use crate::support::needs;

const REQUESTS_IN_A_LAYOUT: usize = 10;
const MOST_DECLINED_PERCENT: usize = 15;

#[tokio::test]
async fn a_request_is_refused_or_renders_exactly_as_asked() {
    let Some(programs) = Programs::find() else { return };
    let number = |name| std::env::var(name).ok().map(|it| it.parse::<usize>().unwrap());
    let (seed, only) = (number("TEST_SEED").unwrap_or(1), number("TEST_LAYOUT"));
    let layouts = only.map_or(0..if needs::full_run() { 96 } else { 12 }, |it| it..it + 1);

    let (mut tally, mut faults) = (Tally::default(), Vec::new());
    for layout in layouts {
        let mut run = Run::start(&programs, seed as u64, layout).await;
        if let Err(fault) = play(&mut run, &mut tally).await {
            let kept =
                Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("layout-{seed}-{layout}"));
            let _ = std::fs::remove_dir_all(&kept);
            run.keep(&kept);
            faults.push(format!("Seed {seed}, layout {layout}, kept in {kept:?}: {fault}"));
        }
    }
    println!("{}\n\n{tally}", tally.declined.join("\n"));
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    if only.is_some() {
        return;
    }

    let declined = tally.declined.len();
    assert!(declined * 100 <= tally.requests * MOST_DECLINED_PERCENT, "{declined} are declined");
    assert!(tally.merged > 0);
    for action in ["create", "update", "delete"] {
        for word in ["overlay", "chart", "Flux", "Argo CD"] {
            assert!(tally.has_accepted(word, action), "no {action} is accepted with {word}");
        }
    }
}

async fn play(run: &mut Run<'_>, tally: &mut Tally) -> Result<(), String> {
    run.check_inventory().await?;
    for _ in 0..REQUESTS_IN_A_LAYOUT {
        run.request(tally).await?;
    }
    Ok(())
}
