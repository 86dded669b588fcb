//! Keeps a judgement of a run behind the checks of that run that were sent before it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::time::timeout;

use crate::Turn;
use crate::context::Context;
use crate::queue::Queue;

/// How long a stuck check may hold up anything but its own run's delivery.
const PATIENCE: Duration = Duration::from_millis(250);

/// The checks and deliveries of one run.
#[derive(Debug, Default)]
pub(crate) struct Checks {
    queue: Queue,
    /// How many checks have ended without an answer.
    lost: AtomicUsize,
}

/// A check in flight. Unless it is `answered`, what it had to say is lost.
pub(crate) struct Check {
    of_run: Arc<Checks>,
    pub(crate) answered: bool,
    _place: Turn,
}

fn of_run(context: &Context) -> Option<Arc<Checks>> {
    Some(context.kernel.checks.lock().entry(context.open_run()?.id.clone()).or_default().clone())
}

pub(crate) fn begin(context: &Context) -> Option<Check> {
    of_run(context).map(|of_run| Check { _place: of_run.queue.join(), of_run, answered: false })
}

impl Drop for Check {
    fn drop(&mut self) {
        self.of_run.lost.fetch_add(usize::from(!self.answered), Ordering::SeqCst);
    }
}

/// A call that only reads has no `turn`, and stops waiting. A delivery waits to the end, but gives
/// up its turn meanwhile and takes a new one.
pub(crate) async fn wait_for(context: &mut Context, turn: &mut Option<Turn>) -> Option<Turn> {
    let checks = of_run(context)?;
    let (lost, place) = (checks.lost.load(Ordering::SeqCst), checks.queue.join());
    if place.is_first() {
        return Some(place);
    }
    // What the call meant is settled now, before a later `trw_init` can overtake it.
    context.run_was_named |= context.open_runs().is_ok_and(|open| open.count() == 1);
    if timeout(PATIENCE, place.wait()).await.is_err() && turn.take().is_some() {
        place.wait().await;
        turn.insert(context.kernel.turn()).wait().await;
    }
    let awaits_check = !place.is_first() || checks.lost.load(Ordering::SeqCst) > lost;
    *context = Context { awaits_check, ..context.refreshed() };
    Some(place)
}
