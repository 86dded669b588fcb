//! `get_diagnostics` and `parse_pdx_fragment`.

use pdx_rules::{Severity, is_within};
use pdx_script::{Dialect, Sym, Text, parse};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Answer, page};
use crate::diagnostics::{Diagnostic, Gap};
use crate::file::is_script_name;
use crate::findings::code;
use crate::project::Project;

/// So many unknown keys suggest that the rules are for another version of the game.
const MANY_UNEXPECTED: usize = 20;
const MAX_UNCHECKED_NAMED: usize = 2;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Diagnostics {
    /// A file or folder of the mod. Default: all of it.
    file: Option<String>,
    severity: Option<Level>,
    /// At most 2000. Default: as many as fit in 10 KB.
    limit: Option<usize>,
    /// How many to skip.
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Info,
    Hint,
    All,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fragment {
    /// At most 1,000,000 characters.
    #[schemars(length(max = 1_000_000))]
    code: String,
}

pub fn parse_fragment(query: Fragment) -> Value {
    let text = Text::decode(query.code.into_bytes());
    let parsed = parse(&text, Dialect::Script);
    let errors = parsed.errors.iter().map(|error| {
        let position = text.position(error.offset);
        json!({"line": position.line + 1, "col": position.column, "message": error.message})
    });
    json!({"valid": parsed.errors.is_empty(), "fragments": parsed.items().count(), "errors": page(errors, None, usize::MAX)})
}

/// For each reason: how many files, and the first few. An image or the like counts only if it was named.
fn gaps(unchecked: &[(Gap, Sym)], named: Option<&str>) -> Vec<Value> {
    const REASONS: [(Gap, &str); 3] = [
        (
            Gap::Unread,
            "Not checked: it is neither a script in a folder that the game reads, nor a .yml under localisation/.",
        ),
        (
            Gap::Uncalled,
            "Not checked beyond its syntax: no script of the mod calls this inline script.",
        ),
        (Gap::Unruled, "Not checked beyond its syntax: no rule describes what this file defines."),
    ];
    let matters = |path: &&str| {
        Some(*path) == named
            || path.contains('/') && (is_script_name(path) || path.ends_with(".yml"))
    };
    let each = REASONS.into_iter().filter_map(|(gap, reason)| {
        let paths = unchecked.iter().filter(|(of, _)| *of == gap).map(|(_, path)| path.text());
        let paths: Vec<_> = paths.filter(matters).collect();
        let first = paths.chunks(MAX_UNCHECKED_NAMED).next()?;
        Some(json!({"reason": reason, "count": paths.len(), "files": first}))
    });
    each.collect()
}

impl Project {
    pub fn diagnostics(&self, query: Diagnostics) -> Answer {
        let scope = query.file.as_deref().filter(|path| !path.is_empty());
        let wanted = |path: Sym| {
            scope.is_none_or(|scope| path.text() == scope || is_within(path.text(), scope))
        };
        if let Some(path) = scope.filter(|_| !self.own_files().any(|file| wanted(file.path))) {
            self.file(path)?;
            return Err(super::Failure::new(
                "file_not_found",
                format!("{path} is not this mod's, and so is not checked."),
                "Name one of the mod's own files.",
            ));
        }
        let report = self.report(&wanted);
        let count = |severity| {
            report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
        };
        let level = query.severity.filter(|level| *level != Level::All);
        let chosen: Vec<_> = report
            .diagnostics
            .iter()
            .filter(|diagnostic| level.is_none_or(|level| level as u8 == diagnostic.severity as u8))
            .collect();
        let offset = query.offset.unwrap_or(0);
        let shown = page(
            chosen.iter().skip(offset).map(|diagnostic| self.describe(diagnostic)),
            query.limit,
            500,
        );
        let mut kinds: Vec<_> = report
            .unverifiable
            .iter()
            .map(|(space, &count)| (std::cmp::Reverse(count), space.label()))
            .collect();
        kinds.sort_unstable();
        let unverifiable: usize = report.unverifiable.values().sum();
        let mut answer = json!({
            "status": "fresh",
            "summary": {"errors": count(Severity::Error), "warnings": count(Severity::Warning), "info": count(Severity::Info), "hints": count(Severity::Hint)},
            "totalCount": chosen.len(),
            "truncated": offset.saturating_add(shown.len()) < chosen.len(),
            "suppressedCount": unverifiable,
            "unverifiable": {"count": unverifiable, "mostCommon": kinds.iter().take(8).map(|(count, kind)| (kind.to_string(), count.0.into())).collect::<Map<_, _>>()},
            "freshness": {"value": "fresh", "pendingKinds": [], "epoch": self.epoch, "filesRechecked": self.rechecked},
            "lineNumberBase": 1,
        });
        if answer["truncated"] == true {
            answer["nextOffset"] = (offset + shown.len()).into();
        }
        let unexpected = report.diagnostics.iter().filter(|diagnostic| {
            matches!(diagnostic.code, code::UNEXPECTED_PAIR | code::UNEXPECTED_BLOCK)
        });
        let version =
            self.index.layers.last().and_then(|own| own.descriptor.supported_version.as_ref());
        if let Some(version) = version.filter(|_| unexpected.count() >= MANY_UNEXPECTED) {
            answer["note"] = format!("The mod is for Stellaris {version:.20}. If the rules are for another version, some keys are reported only because that one lacks them.").into();
        }
        let gaps = gaps(&report.unchecked, scope);
        if !gaps.is_empty() {
            answer["notChecked"] = gaps.into();
        }
        let unread = report.unchecked.iter().filter(|(gap, _)| *gap == Gap::Unread).count();
        if scope.is_some()
            && unread > 0
            && self.own_files().filter(|file| wanted(file.path)).count() == unread
        {
            answer["status"] = "not_checked".into();
        }
        answer["diagnostics"] = shown.into();
        Ok(answer)
    }

    fn describe(&self, diagnostic: &Diagnostic) -> Value {
        const MAX_MESSAGE_BYTES: usize = 400;
        let Diagnostic { file, position, .. } = *diagnostic;
        let line = self
            .index
            .file_at(file)
            .map_or("", |file| self.index.text(file).lines_between(position.line, position.line));
        let word = line
            .chars()
            .skip(position.column as usize)
            .take_while(|c| !c.is_whitespace() && !"={}<>#".contains(*c));
        let mut message = diagnostic.message
            [..diagnostic.message.floor_char_boundary(MAX_MESSAGE_BYTES)]
            .to_owned();
        message.extend(diagnostic.suggestion.map(|meant| format!(" Did you mean `{meant}`?")));
        let mut value = json!({
            "file": file,
            "line": position.line + 1,
            "column": position.column,
            "endLine": position.line + 1,
            "endColumn": position.column as usize + word.count().max(1),
            "severity": diagnostic.severity,
            "code": format!("CW{:03}", diagnostic.code),
            "message": message,
            "source": "cwtools",
        });
        if let Some(meant) = diagnostic.suggestion {
            value["suggestion"] = meant.text().into();
        }
        if let Some((file, position, code)) = diagnostic.related {
            value["related"] =
                json!({"file": file, "line": position.line + 1, "code": format!("CW{code:03}")});
            value["occurrences"] = diagnostic.occurrences.into();
        }
        value
    }
}
