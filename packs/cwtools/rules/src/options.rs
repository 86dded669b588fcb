//! The `##` options and `###` documentation above an item.

use pdx_script::{Dialect, Item, Operator, Parsed, Sym, parse};

use crate::{KeyFilter, ScopeChange, ScopeTable, Severity};

#[derive(Default)]
pub(crate) struct Options {
    /// The lowest count, the highest, and whether too few is only a warning.
    pub(crate) cardinality: Option<(u32, u32, bool)>,
    pub(crate) description: String,
    rest: Parsed,
}

impl Options {
    /// Reads the comments that end `before`, the text that leads up to an item.
    pub(crate) fn above(before: &str) -> Self {
        let (mut options, mut rest) = (Self::default(), String::new());
        let mut lines = before.rsplit('\n').map(str::trim_ascii);
        if lines.next().is_some_and(|own| !own.is_empty()) {
            return options;
        }
        for line in lines.take_while(|line| line.is_empty() || line.starts_with('#')) {
            if let Some(text) = line.strip_prefix("###") {
                options.description =
                    format!("{} {}", text.trim_matches(['#', ' ']), options.description);
            } else if let Some(option) = line.strip_prefix("##").map(str::trim_ascii_start) {
                match option.strip_prefix("cardinality") {
                    Some(range) => options.cardinality = options.cardinality.or(cardinality(range)),
                    None => rest.extend([option, "\n"]),
                }
            }
        }
        if !rest.is_empty() {
            options.rest = parse(&rest, Dialect::Rules);
        }
        options
    }

    pub(crate) fn get(&self, name: &str) -> Option<Item<'_>> {
        self.rest.items().find(|item| item.key.text() == name)
    }

    pub(crate) fn values(&self, name: &str) -> Vec<Sym> {
        self.get(name).map_or_else(Vec::new, |_| {
            self.rest.items().values(name).into_iter().map(Sym::folded).collect()
        })
    }

    pub(crate) fn has_flag(&self, name: &str) -> bool {
        self.rest.items().any(|item| item.is_bare() && item.value.text() == name)
    }

    pub(crate) fn severity(&self) -> Option<Severity> {
        severity(self.get("severity")?.value)
    }

    pub(crate) fn scope_change(&self, scopes: &ScopeTable) -> ScopeChange {
        let slots = self.get("replace_scope").or_else(|| self.get("replace_scopes"));
        let slots = slots.into_iter().flat_map(Item::children);
        ScopeChange {
            push: self.get("push_scope").map(|item| scopes.named(item.value)),
            replace: slots.map(|slot| (slot.key.folded(), scopes.named(slot.value))).collect(),
        }
    }

    pub(crate) fn key_filter(&self) -> KeyFilter {
        KeyFilter {
            keys: self.values("type_key_filter"),
            excludes: self
                .get("type_key_filter")
                .is_some_and(|item| item.operator == Operator::NotEqual),
            prefix: self.values("starts_with").pop().unwrap_or_default(),
        }
    }
}

pub(crate) fn severity(word: Sym) -> Option<Severity> {
    match word.folded().text() {
        "error" => Some(Severity::Error),
        "warning" => Some(Severity::Warning),
        "info" | "information" => Some(Severity::Info),
        "hint" => Some(Severity::Hint),
        _ => None,
    }
}

fn cardinality(text: &str) -> Option<(u32, u32, bool)> {
    let range = text.trim_start_matches([' ', '\t', '=']).split([' ', '\t', '#']).next()?;
    let (min, max) = range.trim_start_matches('~').split_once('.')?;
    Some((
        min.parse().ok()?,
        max.trim_start_matches(['.', '~']).parse().unwrap_or(u32::MAX),
        range.starts_with('~'),
    ))
}
