//! Sending one message until its receiver takes it.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};

use crate::notify::Failure;

const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(LONGEST_PAUSE)
    .without_max_times();
/// A message that the receiver objects to must not hold up the others for ever.
const REFUSALS: u32 = 3;

pub async fn until_taken<F>(receiver: &str, message: &str, send: impl Fn() -> F)
where
    F: Future<Output = Result<(), Failure>>,
{
    let (mut pauses, mut refusals) = (BACKOFF.build(), 0);
    while let Err(failure) = send().await {
        refusals += u32::from(failure.is_refusal);
        if refusals == REFUSALS {
            return tracing::error!(webhook = receiver, "{message} is dropped: {failure}");
        }
        tracing::warn!(webhook = receiver, "{message} will be sent again: {failure}");
        let pause = pauses.next().max(failure.retry_after).unwrap_or(LONGEST_PAUSE);
        tokio::time::sleep(pause.min(LONGEST_RETRY_AFTER)).await;
    }
}
