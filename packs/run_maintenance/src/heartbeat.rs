//! `trw_heartbeat`.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use trw_pack::{Result, run, tool};

use crate::pre_compact;
use crate::query_events::time_of;

const EVENT: &str = "heartbeat";
const REPEATS_AFTER: SignedDuration = SignedDuration::from_secs(60);
const CHECKPOINT_AFTER: SignedDuration = SignedDuration::from_hours(4);

#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Heartbeat {
    /// What the run is waiting for, in at most 2,000 characters.
    #[serde(default)]
    #[schemars(length(max = 2000))]
    message: String,
}

#[derive(Serialize)]
pub(crate) struct Pulse {
    last_heartbeat_ts: Timestamp,
    stale_after_ts: Timestamp,
    age_hours: f64,
    should_checkpoint: bool,
    /// The same heartbeat was logged a moment ago. The call renews the reservation all the same.
    rate_limited: bool,
}

/// Show that an idle run is still being worked on, so that no other session takes it over.
#[tool(record)]
pub(crate) fn trw_heartbeat(heartbeat: Heartbeat) -> Result<Pulse> {
    let reserved = run::reserved_for()?.try_into()?;
    let pulse = pulse(&run::events()?, &heartbeat.message, Timestamp::now(), reserved);
    if !pulse.rate_limited {
        run::append_event(EVENT, &heartbeat)?;
    }
    Ok(pulse)
}

fn pulse(events: &[Value], message: &str, now: Timestamp, reserved: SignedDuration) -> Pulse {
    let newest = |names: &[&str]| {
        events.iter().rfind(|event| names.iter().any(|name| event["event"] == *name))
    };
    let opened = events.iter().find_map(time_of).unwrap_or(now);
    let saved = newest(&["checkpoint", pre_compact::EVENT]).and_then(time_of).unwrap_or(opened);
    let repeated = newest(&[EVENT])
        .filter(|last| last["message"] == message)
        .and_then(time_of)
        .filter(|then| now.duration_since(*then).abs() < REPEATS_AFTER);
    Pulse {
        last_heartbeat_ts: repeated.unwrap_or(now),
        stale_after_ts: now.checked_add(reserved).unwrap_or(Timestamp::MAX),
        age_hours: (now.duration_since(opened).as_secs_f64().max(0.0) / 36.0).round() / 100.0,
        should_checkpoint: now.duration_since(saved) >= CHECKPOINT_AFTER,
        rate_limited: repeated.is_some(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn at(clock: &str, events: &[(&str, &str)], message: &str) -> Pulse {
        let time = |clock| format!("2027-01-01T{clock}+00:00");
        let events: Vec<_> = events
            .iter()
            .map(|(clock, name)| json!({"ts": time(*clock), "event": name, "message": "CI"}))
            .collect();
        pulse(&events, message, time(clock).parse().unwrap(), SignedDuration::from_hours(24))
    }

    #[test]
    fn only_the_same_message_within_a_minute_is_left_out() {
        let events = [("08:00:00", "run_init"), ("09:00:00", "heartbeat")];
        assert!(at("09:00:59", &events, "CI").rate_limited);
        assert!(!at("09:00:59", &events, "review").rate_limited);
        assert!(!at("09:01:00", &events, "CI").rate_limited);
    }

    #[test]
    fn a_checkpoint_is_due_four_hours_after_the_last_or_after_the_start() {
        let pulse = at("12:30:00", &[("08:00:00", "run_init")], "");
        assert_eq!((pulse.should_checkpoint, pulse.age_hours), (true, 4.5));
        assert_eq!(pulse.stale_after_ts.to_string(), "2027-01-02T12:30:00Z");
        assert!(
            !at("12:30:00", &[("08:00:00", "run_init"), ("09:00:00", "checkpoint")], "")
                .should_checkpoint
        );
    }
}
