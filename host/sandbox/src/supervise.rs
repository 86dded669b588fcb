//! Gives a guest its own thread and a deadline. The answer goes out on time whatever that thread
//! is doing, and dropping the future stops the guest.

use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use wasmtime::Engine;

use crate::Fault;

/// Waking a parked thread takes about as long as a small call does.
const WORTH_STAYING_AWAKE: Duration = Duration::from_micros(150);
const NUDGE: Duration = Duration::from_millis(10);

/// `job` sends its answer as soon as it has one, and tidies up afterwards.
pub(crate) async fn supervise<T: Send + 'static, Job: Future<Output = ()> + Send + 'static>(
    engine: &Engine,
    timeout: Duration,
    stop: CancellationToken,
    job: impl FnOnce(oneshot::Sender<Result<T, Fault>>) -> Job,
) -> Result<T, Fault> {
    let (reply, answer) = oneshot::channel();
    let job = Box::pin(stop.clone().run_until_cancelled_owned(job(reply)));
    let thread = tokio::task::spawn_blocking(move || Handle::current().block_on(job).unwrap_or(()));
    let mut leash = Leash { engine, stop, thread: Some(thread) };
    let started = Instant::now();
    while answer.is_empty() && started.elapsed() < WORTH_STAYING_AWAKE {
        tokio::task::yield_now().await;
    }
    let answer = tokio::time::timeout(timeout, answer).await;
    let answer = answer.map_err(|_| Fault::Timeout(timeout.as_secs_f64()))?;
    leash.thread = None;
    answer.unwrap_or_else(|_| Err(Fault::Crashed("the host failed while serving it".into())))
}

struct Leash<'a> {
    engine: &'a Engine,
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Leash<'_> {
    fn drop(&mut self) {
        let Some(thread) = self.thread.take() else { return };
        self.stop.cancel();
        // The epoch moves only to stop a guest, so an idle server needs no ticker. Every running
        // guest then looks at its own token; one that was just resuming needs a further nudge.
        let engine = self.engine.clone();
        tokio::spawn(async move {
            let started = Instant::now();
            while !thread.is_finished() {
                engine.increment_epoch();
                tokio::time::sleep((started.elapsed() / 10).clamp(NUDGE, 100 * NUDGE)).await;
            }
        });
    }
}
