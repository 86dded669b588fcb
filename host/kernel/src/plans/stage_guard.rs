//! Decides whether an agent may apply a plan, from what the host has found it to write.

use trw_state::config::{Stage, is_guarded};

use crate::Failure;
use crate::text::clip;

/// Why only a person may. A stage of `None` is the site in the workspace.
pub(super) fn persons_only<'a>(
    written: impl IntoIterator<Item = (&'a str, Option<Stage>)>,
    keys: impl IntoIterator<Item = &'a str>,
) -> Option<Failure> {
    let protected = written
        .into_iter()
        .find_map(|(name, stage)| Some((name, stage.filter(|stage| stage.is_protected())?)));
    if let Some((name, stage)) = protected {
        return Some(Failure::stage_protected(format!(
            "The plan writes to {name}, whose stage is {stage}. Only a person may apply it."
        )));
    }
    let key = keys.into_iter().find(|key| is_guarded(key))?;
    Some(Failure::key_protected(format!(
        "The plan sets {}, which a guard reads. Only a person may apply it.",
        clip(key, 100)
    )))
}

#[cfg(test)]
mod tests {
    use super::Stage::{Build, Handover, Launch, Live};
    use super::*;

    #[test]
    fn one_protected_write_among_any_others_is_enough() {
        let cases = [
            (vec![], vec![], ""),
            (vec![None, Some(Build)], vec!["pin_ttl_hours"], ""),
            (vec![Some(Launch)], vec![], "stage_protected"),
            (vec![None, Some(Live), Some(Build)], vec![], "stage_protected"),
            (vec![Some(Build), Some(Handover)], vec!["deny_tools"], "stage_protected"),
            (vec![None], vec!["pin_ttl_hours", "environments"], "key_protected"),
        ];
        for (stages, keys, expected) in cases {
            let refusal =
                persons_only(stages.iter().map(|stage| ("name", *stage)), keys.iter().copied());
            assert_eq!(
                refusal.map(|refusal| refusal.code).unwrap_or_default(),
                expected,
                "{stages:?} {keys:?}"
            );
        }
    }
}
