//! What the server understands of a learning. Its record may hold any further fields.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use trw_manifest::Object;

pub(super) const ACTIVE: &str = "active";
pub(super) const OBSOLETE: &str = "obsolete";
pub(super) const POISONED: &str = "obsolete_poisoned";
const STATUSES: [&str; 5] = [ACTIVE, "resolved", OBSOLETE, POISONED, "archived"];
pub(super) const DEFAULT_IMPACT: f64 = 0.5;

/// All of a learning's fields, and what is understood of them.
pub type Record = (Object, Learning);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Learning {
    pub id: String,
    pub summary: String,
    pub tags: Vec<String>,
    pub impact: f64,
    pub status: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub kind: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub confidence: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub created: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub updated: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supersedes: Vec<String>,
}

impl Learning {
    /// Takes a record as a person may have typed it: `summary: 404`, `tags: a, b`, `impact: "0.8"`.
    pub fn from_record(record: &Object) -> Result<Self, String> {
        let field = |key: &str| record.get(key).unwrap_or(&Value::Null);
        let text = |key: &str| {
            text_of(field(key)).ok_or_else(|| format!("its {key} is not text; put it in quotes"))
        };
        let list = |key: &str| match field(key) {
            Value::Array(items) => {
                items.iter().map(|item| text_of(item).unwrap_or_else(|| item.to_string())).collect()
            }
            other => text_of(other).into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>(),
        };
        let impact = match text("impact")?.trim() {
            "" => Some(DEFAULT_IMPACT),
            number => number.parse().ok().filter(|impact| (0.0..=1.0).contains(impact)),
        };
        let status = text("status")?.trim().to_lowercase();
        let learning = Self {
            id: text("id")?.trim().to_owned(),
            summary: text("summary")?,
            tags: split_tags(&list("tags")),
            impact: impact.ok_or("its impact is not a number from 0 to 1, such as 0.7")?,
            status: if status.is_empty() { ACTIVE.into() } else { status },
            detail: text("detail")?,
            evidence: list("evidence"),
            kind: text("type")?,
            confidence: text("confidence")?,
            created: text("created")?,
            updated: text("updated")?,
            supersedes: list("supersedes"),
        };
        if !(1..=128).contains(&learning.id.len()) {
            return Err("it needs an id of 1 to 128 characters".into());
        }
        if !STATUSES.contains(&learning.status.as_str()) {
            return Err(format!("its status is none of {}", STATUSES.join(", ")));
        }
        if !learning.created.is_empty() && learning.created_on().is_none() {
            return Err(format!(
                "its created, {:.30?}, is not of the form YYYY-MM-DD",
                learning.created
            ));
        }
        // The Python server stores an empty summary, but never none.
        if !record.contains_key("summary") {
            return Err("it has no summary".into());
        }
        Ok(learning)
    }

    pub fn created_on(&self) -> Option<Date> {
        Date::strptime("%F", self.created.get(..10)?).ok()
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

/// Each item may hold several tags, with commas between them.
pub(super) fn split_tags(items: &[String]) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let tags = items.iter().flat_map(|item| item.split(',')).map(str::trim);
    tags.filter(|tag| !tag.is_empty() && seen.insert(tag.to_lowercase()))
        .map(str::to_owned)
        .collect()
}

pub(super) fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}
