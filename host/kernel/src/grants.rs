//! Single tools unlocked for a while. A grant keeps a surface small; it is no access control, as
//! the agent gives it to itself. `deny_tools` is.

use std::time::{Duration, Instant};

use trw_manifest::ToolName;
use trw_state::SessionId;
use trw_state::runs::RunId;

#[derive(Debug, Default)]
pub(crate) struct Grants(Vec<Grant>);

#[derive(Debug, Clone)]
pub(crate) struct Grant {
    pub(crate) tool: ToolName,
    pub(crate) session: SessionId,
    /// The run that it was asked for in, and ends with.
    pub(crate) run: Option<RunId>,
    pub(crate) ttl: Duration,
    pub(crate) last_used: Instant,
}

impl Grant {
    pub(crate) fn remaining(&self, now: Instant) -> Duration {
        self.ttl.saturating_sub(now.saturating_duration_since(self.last_used))
    }

    fn applies(&self, session: &SessionId, run: Option<&RunId>, now: Instant) -> bool {
        let is_theirs = match &self.run {
            Some(own) => run == Some(own),
            None => self.session == *session,
        };
        is_theirs && !self.remaining(now).is_zero()
    }
}

impl Grants {
    pub(crate) fn add(&mut self, grant: Grant) {
        let now = grant.last_used;
        let is_replaced = |old: &Grant| {
            old.tool == grant.tool && old.applies(&grant.session, grant.run.as_ref(), now)
        };
        self.0.retain(|old| !old.remaining(now).is_zero() && !is_replaced(old));
        self.0.push(grant);
    }

    pub(crate) fn live(
        &mut self,
        session: &SessionId,
        run: Option<&RunId>,
        now: Instant,
    ) -> impl Iterator<Item = &mut Grant> {
        self.0.iter_mut().filter(move |grant| grant.applies(session, run, now))
    }

    pub(crate) fn end_with(&mut self, session: &SessionId, run: &RunId) {
        self.0.retain(|grant| !grant.applies(session, Some(run), Instant::now()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_belongs_to_its_run_or_else_its_session_until_it_lies_unused() {
        let start = Instant::now();
        let cases = [
            (Some("r1"), "me", Some("r1"), 299, true),
            (Some("r1"), "me", Some("r1"), 300, false),
            (Some("r1"), "me", Some("r2"), 0, false),
            (Some("r1"), "me", None, 0, false),
            (Some("r1"), "helper", Some("r1"), 0, true),
            (None, "me", None, 0, true),
            (None, "me", Some("r1"), 0, true),
            (None, "helper", None, 0, false),
        ];
        for (granted_in, session, run, seconds, expected) in cases {
            let id = |run: Option<&str>| run.map(|id| id.parse::<RunId>().unwrap());
            let grant = Grant {
                tool: "t".parse().unwrap(),
                session: "me".parse().unwrap(),
                run: id(granted_in),
                ttl: Duration::from_secs(300),
                last_used: start,
            };
            let applies = grant.applies(
                &session.parse().unwrap(),
                id(run).as_ref(),
                start + Duration::from_secs(seconds),
            );
            assert_eq!(applies, expected, "{granted_in:?} {session} {run:?} {seconds}");
        }
    }
}
