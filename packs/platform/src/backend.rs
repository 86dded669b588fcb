//! Where the backend is, and what the user has agreed to send there.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use trw_pack::{Error, Plan, Result, Step, host, secrets};

pub(crate) const KEY: &str = "TRW_PLATFORM_API_KEY";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Settings {
    /// The backend.
    platform_url: String,
    /// Further backends, which a search tries in order.
    platform_urls: Vec<String>,
    /// Consent to publishing learnings.
    pub(crate) learning_sharing_enabled: bool,
    /// Consent to sending search queries.
    pub(crate) platform_telemetry_enabled: bool,
    /// The name under which this project publishes.
    pub(crate) source_project: Option<String>,
}

pub(crate) struct Backend {
    /// At least one, each without a closing slash.
    pub(crate) urls: Vec<String>,
    pub(crate) settings: Settings,
}

impl Backend {
    pub(crate) fn configured() -> Result<Self> {
        let settings: Settings = host::settings()?;
        let mut urls = Vec::new();
        for url in [&settings.platform_url].into_iter().chain(&settings.platform_urls) {
            let url = url.trim().trim_end_matches('/');
            let whole = if url.contains("://") { url.to_owned() } else { format!("https://{url}") };
            if !url.is_empty() && !urls.contains(&whole) {
                urls.push(whole);
            }
        }
        if urls.is_empty() {
            return Err(Error::new("not_configured", "No platform is configured, so nothing was sent.")
                .next_step("If the team has one, ask the user to run `trw-mcp config set platform_url https://...`."));
        }
        Ok(Self { urls, settings })
    }

    /// A plan names the one place that it sends to, so it falls back on no other.
    pub(crate) fn post(&self, path: &str, body: Value) -> Step {
        Step::Send { method: "POST".into(), url: format!("{}{path}", self.urls[0]), body }
    }
}

pub(crate) fn require_consent(is_given: bool, key: &str, to_what: &str) -> Result<()> {
    is_given.then_some(()).ok_or_else(|| {
        Error::new(
            "no_consent",
            format!("The user has not agreed to {to_what}, so nothing was sent."),
        )
        .next_step(format!("If they want it, they can run `trw-mcp config set {key} true`."))
    })
}

pub(crate) fn advice_on_the_key() -> String {
    let state = if secrets::is_set(KEY) {
        "Ask the user to check"
    } else {
        "No key is set. Ask the user to set"
    };
    format!("{state} {KEY}, or platform_api_key in .trw/credentials.yaml.")
}

/// A backend of one's own may need no key, so the lack of one only earns a warning.
pub(crate) fn plan(summary: String, steps: Vec<Step>) -> Plan {
    let plan = Plan::new(summary, steps);
    if secrets::is_set(KEY) { plan } else { plan.with("warning", advice_on_the_key()) }
}
