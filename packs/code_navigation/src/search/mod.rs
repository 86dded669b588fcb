//! `trw_code_search`.

pub(crate) mod lines;
mod passage;
mod ranked;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use trw_code_common::{Page, Scope};
use trw_pack::{Error, Result, tool};

use crate::index;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Search {
    #[schemars(length(max = 2000))]
    query: String,
    mode: Option<Mode>,
    /// Folder, file or glob.
    path: Option<String>,
    /// At most 100.
    #[schemars(range(min = 1, max = 100))]
    top_k: Option<usize>,
    offset: Option<u32>,
    repo_root: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Lexical,
    Literal,
    Regex,
}

/// Search code and docs, always up to date. Ranks files by topic words or identifiers in any
/// spelling; literal and regex modes list matching lines.
#[tool]
pub(crate) fn trw_code_search(search: Search) -> Result<Value> {
    let scope = Scope::new(search.repo_root.as_deref(), search.path.as_deref())?;
    let page = |default_count| Page::new(search.offset, search.top_k, default_count);
    let pattern = match search.mode.unwrap_or(Mode::Lexical) {
        Mode::Lexical => {
            let query = ranked::Query::new(&search.query)?;
            return index::consult(&scope, |view, answer| {
                query.answer(view, page(10), answer);
                Ok(())
            });
        }
        Mode::Literal => regex_syntax::escape(&search.query),
        Mode::Regex => search.query.clone(),
    };
    if search.query.is_empty() || search.query.contains('\n') {
        return Err(Error::invalid_arguments("The query must be one line, and not an empty one.")
            .next_step("Lines are matched one at a time: search for the most telling of them."));
    }
    index::consult(&scope, |view, answer| {
        lines::matching(view, &pattern, page(lines::DEFAULT_COUNT), answer)
    })
}
