//! Keeps a judgement of a run behind the checks of that run that were sent before it.

use std::time::Duration;

use tokio::time::timeout;

use crate::Turn;
use crate::context::Context;

/// How long a stuck check may hold up anything but its own run's delivery.
const PATIENCE: Duration = Duration::from_millis(250);

/// A place among the checks and deliveries of the call's run.
pub(crate) fn join(context: &Context) -> Option<Turn> {
    let run = context.open_run()?;
    Some(context.kernel.checks.lock().entry(run.id.clone()).or_default().join())
}

/// A call that only reads has no `turn`, and stops waiting. A delivery waits to the end, but gives
/// up its turn meanwhile and takes a new one.
pub(crate) async fn wait_for(context: &mut Context, turn: &mut Option<Turn>) -> Option<Turn> {
    let place = join(context)?;
    if place.is_first() {
        return Some(place);
    }
    // What the call meant is settled now, before a later `trw_init` can overtake it.
    context.run_was_named |= context.open_runs().is_ok_and(|open| open.count() == 1);
    if timeout(PATIENCE, place.wait()).await.is_err() && turn.take().is_some() {
        place.wait().await;
        turn.insert(context.kernel.turn()).wait().await;
    }
    *context = Context { check_is_pending: !place.is_first(), ..context.refreshed() };
    Some(place)
}
