//! What every pack has: a log, progress and settings.

use super::Imports;
use crate::bindings::trw::pack::host::{Host, Level};

const MAX_LOG_BYTES: usize = 64 << 10;
const MAX_PROGRESS_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct Usage {
    logged: usize,
    done: Option<u64>,
}

impl Host for Imports {
    fn log(&mut self, level: Level, message: String) {
        let Some(scope) = &mut self.scope else { return };
        scope.host.logged = scope.host.logged.saturating_add(message.len() + 64);
        if scope.host.logged <= MAX_LOG_BYTES {
            // Never shown by default: a client that does not drain stderr would stall the server.
            tracing::info!("{} {level:?}: {message:?}", scope.call.tool);
        }
    }

    fn progress(&mut self, done: u64, total: Option<u64>, message: String) {
        if let Some(scope) = &mut self.scope
            && let Some(report) = &scope.call.progress
            && scope.host.done < Some(done)
        {
            scope.host.done = Some(done);
            report(done, total, message.chars().take(MAX_PROGRESS_CHARS).collect());
        }
    }

    fn settings(&mut self) -> String {
        let settings = self.scope.as_ref().map(|scope| scope.call.settings.clone());
        serde_json::Value::Object(settings.unwrap_or_default()).to_string()
    }
}
