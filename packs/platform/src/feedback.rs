//! `trw_submit_feedback`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use trw_pack::{Error, Plan, Result, tool};

use crate::backend::{self, Backend};

pub(crate) const PATH: &str = "/v1/submissions";
const SHORTEST_MESSAGE: usize = 10;

#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Feedback {
    /// What kind of message it is.
    category: Category,
    /// One line of at most 200 characters.
    #[schemars(length(max = 200))]
    subject: String,
    /// 10 to 10,000 characters.
    #[schemars(length(max = 10_000))]
    message: String,
    /// Only if the user wants an answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 254))]
    contact_email: Option<String>,
    /// At most 16 short texts, such as versions.
    #[serde(default)]
    #[schemars(extend("maxProperties" = 16))]
    metadata: BTreeMap<String, String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Category {
    Bugfix,
    Installation,
    Feedback,
    FeatureRequest,
    Question,
    Other,
}

/// Plan to send a bug report, request or question to those who run the configured platform. It goes
/// as written, with nothing added.
#[tool(plan)]
pub(crate) fn trw_submit_feedback(mut feedback: Feedback) -> Result<Plan> {
    let backend = Backend::configured()?;
    feedback.contact_email.take_if(|address| address.trim().is_empty());
    if let Some(flaw) = feedback.flaw() {
        return Err(Error::invalid_arguments(flaw).next_step("Correct it, and call again."));
    }
    Ok(backend::plan(
        format!("Send the feedback {:?}", feedback.subject),
        vec![backend.post(PATH, json!(feedback))],
    ))
}

impl Feedback {
    fn flaw(&self) -> Option<&'static str> {
        let is_address = |text: &String| {
            !text.contains(char::is_whitespace)
                && text
                    .split_once('@')
                    .is_some_and(|(name, domain)| !name.is_empty() && domain.contains('.'))
        };
        if self.subject.trim().is_empty() || self.subject.contains(char::is_control) {
            Some("subject must be one line of text.")
        } else if self.message.trim().chars().count() < SHORTEST_MESSAGE {
            Some("message needs at least 10 characters.")
        } else if !self.contact_email.iter().all(is_address) {
            Some("contact_email is not an e-mail address.")
        } else {
            None
        }
    }
}
