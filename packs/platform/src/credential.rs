//! Keeps credentials from leaving. The host looks for them in plans, but not in a direct request.

use std::sync::LazyLock;

use regex_lite::Regex;
use trw_credentials::FORMS;
use trw_pack::{Error, Result};

use crate::redact::pattern;

static PATTERNS: LazyLock<Vec<(&str, Regex)>> =
    LazyLock::new(|| FORMS.iter().map(|(kind, form)| (*kind, pattern(form))).collect());

/// `holder` is what the refusal calls the text.
pub(crate) fn refuse_in(text: &str, holder: &str) -> Result<()> {
    PATTERNS.iter().find(|(_, form)| form.is_match(text)).map_or(Ok(()), |(kind, _)| {
        Err(Error::new("credential", format!("{holder} holds {kind}, so nothing was sent."))
            .next_step("Take it out, and call again."))
    })
}
