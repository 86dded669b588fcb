//! What may be stored as a learning.

use trw_manifest::Object;

use super::{Learning, credentials};
use crate::{Error, Result};

const MAX_SUMMARY_CHARS: usize = 2000;
const MAX_DETAIL_CHARS: usize = 20_000;
const MAX_TAGS: usize = 50;
const MAX_RECORD_BYTES: usize = 128 << 10;

/// The learning that `record` would be, unless it must not be stored.
pub(super) fn admit(record: &Object) -> Result<Learning> {
    let refused = |reason, message: String| Error::Refused { reason, message };
    let learning = readable_and_safe(record)?;
    for (reason, field, text, most) in [
        ("summary_too_long", "summary", &learning.summary, MAX_SUMMARY_CHARS),
        ("detail_too_long", "detail", &learning.detail, MAX_DETAIL_CHARS),
    ] {
        if text.chars().count() > most {
            return Err(refused(reason, format!("The {field} is longer than {most} characters.")));
        }
    }
    if learning.tags.len() > MAX_TAGS || learning.tags.iter().any(|tag| tag.chars().count() > 100) {
        return Err(refused(
            "too_many_tags",
            format!("A learning has at most {MAX_TAGS} tags, of 100 characters each."),
        ));
    }
    Ok(learning)
}

/// What even an imported learning must be.
pub(super) fn readable_and_safe(record: &Object) -> Result<Learning> {
    let refused = |reason, message: String| Err(Error::Refused { reason, message });
    if serde_json::to_vec(record).map_or(0, |json| json.len()) > MAX_RECORD_BYTES {
        return refused(
            "too_large",
            format!("A learning holds at most {} KiB.", MAX_RECORD_BYTES >> 10),
        );
    }
    if let Some((field, kind)) =
        record.iter().find_map(|(field, value)| Some((field, credentials::credential_in(value)?)))
    {
        return refused(
            "credential",
            format!("The {field} holds what looks like {kind}, and learnings get committed."),
        );
    }
    match Learning::from_record(record) {
        Ok(learning) if learning.summary.trim().is_empty() => {
            refused("empty_summary", "The summary is empty.".into())
        }
        Ok(learning) => Ok(learning),
        Err(reason) => {
            refused("invalid_field", format!("The learning cannot be stored: {reason}."))
        }
    }
}
