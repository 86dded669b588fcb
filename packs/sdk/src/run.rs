//! The run that the call belongs to. Needs [`Capability::Run`](crate::Capability::Run).

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

#[cfg(target_arch = "wasm32")]
use crate::bindings::trw::pack::run;
pub use crate::bindings::trw::pack::run::Info;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::run;
use crate::{Error, Result};

pub fn current() -> Result<Info> {
    run::current().map_err(Error::from_host)
}

/// The run's events, oldest first.
pub fn events<T: DeserializeOwned>() -> Result<Vec<T>> {
    let mut events = Vec::new();
    loop {
        let page = run::events(events.len() as u64, u32::MAX).map_err(Error::from_host)?;
        if page.is_empty() {
            return Ok(events);
        }
        for event in page {
            events.push(serde_json::from_str(&event)?);
        }
    }
}

/// Appends an event with the members of `fields`. Needs write access and a `#[tool(record)]`.
pub fn append_event(name: &str, fields: &impl Serialize) -> Result<()> {
    run::append_event(name, &serde_json::to_string(fields)?).map_err(Error::from_host)
}

/// Leaves a note that session start gives back until the next checkpoint. Needs what
/// [`append_event`] needs.
pub fn hand_over(directive: &str, context_anchor: &str) -> Result<()> {
    run::hand_over(directive, context_anchor).map_err(Error::from_host)
}

/// How long after its last event a run stays reserved for its process.
pub fn reserved_for() -> Result<Duration> {
    run::reserved_seconds().map(Duration::from_secs).map_err(Error::from_host)
}
