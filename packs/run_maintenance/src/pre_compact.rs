//! `trw_pre_compact_checkpoint`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_pack::{Result, run, tool};

pub(crate) const EVENT: &str = "pre_compact_checkpoint";

#[derive(Deserialize, Serialize, JsonSchema)]
pub(crate) struct Note {
    /// What to do next and what the user asked for, in at most 2,000 characters.
    #[serde(default)]
    #[schemars(length(max = 2000))]
    directive: String,
    /// Where the work stands, such as a file and function, in at most 500 characters.
    #[serde(default)]
    #[schemars(length(max = 500))]
    context_anchor: String,
}

/// Before your context is compacted, leave yourself a note. trw_session_start gives it back until
/// the next checkpoint.
#[tool(record)]
pub(crate) fn trw_pre_compact_checkpoint(note: Note) -> Result<Value> {
    let (directive, anchor) = (note.directive.trim(), note.context_anchor.trim());
    // A hook calls this with nothing to say, which must not wipe what the agent has just said.
    if directive.is_empty() && anchor.is_empty() {
        let hint = "The objective, the last checkpoint and any earlier note will come back. Pass directive to add to them.";
        return Ok(json!({"status": "unchanged", "hint": hint}));
    }
    let earlier =
        if directive.is_empty() || anchor.is_empty() { standing_note()? } else { Value::Null };
    let or_earlier = |text: &str, key: &str| match text {
        "" => earlier[key].as_str().unwrap_or_default().trim().to_owned(),
        text => text.to_owned(),
    };
    let note = Note {
        directive: or_earlier(directive, "directive"),
        context_anchor: or_earlier(anchor, "context_anchor"),
    };
    run::hand_over(&note.directive, &note.context_anchor)?;
    run::append_event(EVENT, &note)?;
    Ok(
        json!({"status": "checkpoint_created", "directive": note.directive, "hint": "Call trw_session_start after the compaction."}),
    )
}

/// The last note, or null if a checkpoint has ended it.
fn standing_note() -> Result<Value> {
    let mut events = run::events::<Value>()?.into_iter();
    let last = events.rfind(|event| event["event"] == EVENT || event["event"] == "checkpoint");
    Ok(last.filter(|event| event["event"] == EVENT).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_note_leaves_the_last_one() {
        trw_pack::fake::run::open("task", "coding");
        for directive in ["Finish the parser", " "] {
            trw_pre_compact_checkpoint(Note {
                directive: directive.into(),
                context_anchor: String::new(),
            })
            .unwrap();
        }
        assert_eq!(trw_pack::fake::run::note().unwrap().0, "Finish the parser");
    }
}
