//! `trw_code_symbol`.

mod name;

pub(crate) use name::{Definition, Name};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_code_common::{Page, Scope, rounded};
use trw_pack::{Error, Result, tool};
use trw_symbols::{Kind, Language, mentions};

use crate::index::{self, Requirement, View};
use crate::search::lines::{self, Hit};
use crate::snippet::{LINES, clipped, located};

/// More overloads than this are found through the outline.
const MAX_ALSO_AT: usize = 100;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Lookup {
    /// name or Type.name
    #[schemars(length(max = 500))]
    symbol: Option<String>,
    #[serde(default)]
    references: bool,
    /// Folder, file or glob.
    path: Option<String>,
    /// At most 100.
    #[schemars(range(min = 1, max = 100))]
    top_k: Option<usize>,
    offset: Option<u32>,
    repo_root: Option<String>,
}

/// Find a symbol's definitions, exact first, or its references. With only a file's path: its outline.
#[tool]
pub(crate) fn trw_code_symbol(lookup: Lookup) -> Result<Value> {
    let scope = Scope::new(lookup.repo_root.as_deref(), lookup.path.as_deref())?;
    let page = |default_count| Page::new(lookup.offset, lookup.top_k, default_count);
    let name = lookup.symbol.as_deref().filter(|it| !it.trim().is_empty()).map(Name::new);
    index::consult(&scope, |view, answer| match name {
        Some(name) if lookup.references => {
            references(view, name.last(), page(lines::DEFAULT_COUNT), answer)
        }
        Some(name) => {
            definitions(view, &name, page(10), answer);
            Ok(())
        }
        None => outline(view, &scope, page(1000), answer),
    })
}

fn definitions(view: &View<'_>, name: &Name<'_>, page: Page, answer: &mut Value) {
    let found = name.definitions(&view.files);
    let results = page.of(&found).map(|found| {
        let ((path, document), symbol) = (found.file, found.symbol);
        let text = document.text(path);
        let lines = text.lines().skip(symbol.line() as usize - 1);
        let lines = lines.take(LINES.min(symbol.last_line() - symbol.line() + 1) as usize);
        let shown = lines.map(|line| clipped(line, line.find(symbol.name()).unwrap_or(0)));
        let mut result = located(path, (symbol.line(), symbol.last_line()), Some(symbol));
        if !found.also_at.is_empty() {
            result["also_at"] = json!(found.also_at[..found.also_at.len().min(MAX_ALSO_AT)]);
        }
        result["score"] = rounded(found.score).into();
        result["reason"] = found.reason.into();
        result["snippet"] = shown.collect::<Vec<_>>().join("\n").trim_end().into();
        result
    });
    answer["total_matches"] = found.len().into();
    page.fill(answer, "results", results.collect(), found.len());
}

fn references(view: &View<'_>, name: &str, page: Page, answer: &mut Value) -> Result<()> {
    let (required, terms) = (Requirement::of_text(name), index::Vocabulary::of_query(name));
    let candidates = view.files.iter().filter(|(_, document)| {
        // Outside ASCII, a name's terms depend on what stands beside it.
        (!name.is_ascii() || terms.iter().all(|term| document.posting(*term).is_some()))
            && document.trigrams.allow(&required)
    });
    lines::list(candidates.copied().collect(), 24, page, answer, |files| {
        let mut hits: Vec<Hit<'_>> = Vec::new();
        for &file @ (path, document) in files {
            let text = document.text(path);
            let defining = document.outline.symbols();
            let defining = defining.filter(|it| it.name() == name && it.kind() != Kind::Impl);
            let mut defining = defining.map(|symbol| symbol.line()).peekable();
            let mut offsets =
                mentions(Language::of(path, &text), &text, name).into_iter().peekable();
            let mut start = 0;
            for (line, content) in (1..).zip(text.split_inclusive('\n')) {
                let end = start + content.len();
                let here: Vec<_> = std::iter::from_fn(|| offsets.next_if(|at| *at < end)).collect();
                let definitions = std::iter::from_fn(|| defining.next_if_eq(&line)).count();
                hits.extend(here.get(definitions).map(|at| Hit { file, line, column: at - start }));
                start = end;
            }
        }
        let count = hits.len();
        Ok((hits, count))
    })
}

fn outline(view: &View<'_>, scope: &Scope, page: Page, answer: &mut Value) -> Result<()> {
    let [(path, document)] = view.files[..] else {
        let what = if scope.path().is_empty() { "The workspace" } else { scope.path() };
        return Err(Error::invalid_arguments(format!(
            "{what} is not one file, and no symbol is given."
        ))
        .next_step("Give symbol to find a name, or a file's path for its outline."));
    };
    let symbols = page.of(document.outline.symbols()).map(|symbol| {
        let (indent, kind) = (symbol.lineage().count() - 1, json!(symbol.kind()));
        // An owner that no indentation shows, such as a Go method's receiver.
        let name = if indent == 0 { symbol.qualified_name() } else { symbol.name().to_owned() };
        let (kind, first, last) = (kind.as_str().unwrap_or(""), symbol.line(), symbol.last_line());
        format!("{}{kind} {name} {first}-{last}", "  ".repeat(indent)).into()
    });
    let total = document.outline.symbols().len();
    answer["path"] = path.into();
    answer["total_matches"] = total.into();
    page.fill(answer, "outline", symbols.collect(), total);
    if total == 0 && Language::of(path, &document.text(path)).is_none() {
        answer["remediation"] = "This file's language has no outline. Use trw_code_search.".into();
    }
    Ok(())
}
