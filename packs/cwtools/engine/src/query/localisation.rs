//! `query_localisation_index`.

use pdx_rules::Space;
use pdx_script::Sym;
use pdx_script::localisation::{LANGUAGES, parse};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Failure, Filter, joined, listing, nearest};
use crate::index::Found;
use crate::project::{Project, language_bit};

const MAX_TEXT_BYTES: usize = 600;
const MAX_AUDITED_KEYS: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LocalisationIndex {
    /// The whole key, unless prefix or contains is set.
    key: Option<String>,
    /// Such as l_english.
    language: Option<String>,
    prefix: Option<bool>,
    contains: Option<bool>,
    case_sensitive: Option<bool>,
    /// Also the entries that another overrides.
    include_duplicates: Option<bool>,
    /// Add the languages that lack each key.
    compare_languages: Option<bool>,
    /// Add how often each key is used.
    reference_status: Option<bool>,
    /// Add, by language, the keys of referenceLanguage that it lacks.
    audit_mode: Option<bool>,
    /// Default l_english.
    reference_language: Option<String>,
    /// Default 20.
    limit: Option<usize>,
}

fn language(name: &str) -> Result<Sym, Failure> {
    let bare = name.trim().trim_start_matches("l_").to_ascii_lowercase();
    let unknown = || {
        Failure::new(
            "invalid_arguments",
            format!("The game has no language {name}."),
            "Use one of the suggestions.",
        )
    };
    LANGUAGES
        .contains(&bare.as_str())
        .then(|| Sym::new(&bare))
        .ok_or_else(|| unknown().suggesting(nearest(&bare, LANGUAGES.into_iter(), 10)))
}

impl Project {
    pub fn localisation_index(&self, query: LocalisationIndex) -> Answer {
        let on = |switch: Option<bool>| switch == Some(true);
        let wanted = query.language.as_deref().map(language).transpose()?;
        let key = query.key.as_deref().unwrap_or_default().trim();
        let filter = Filter::new(Some(key));
        let key = if on(query.case_sensitive) { key } else { &filter.text };
        let matches =
            |name: Sym| match if on(query.case_sensitive) { name } else { name.folded() }.text() {
                name if on(query.contains) || key.is_empty() => name.contains(key),
                name if on(query.prefix) => name.starts_with(key),
                name => name == key,
            };
        let matching = self.index.all(true).filter(|Found { file, definition }| {
            definition.space == Space::Localisation
                && !file.hidden
                && wanted.is_none_or(|wanted| wanted == definition.detail)
                && matches(definition.name)
        });
        let mut found = self.ranked(&Filter::new(None), matching);
        if !on(query.include_duplicates) {
            found.retain(|found| {
                let rivals = || {
                    self.index
                        .find(Space::Localisation, found.definition.name)
                        .filter(|rival| rival.definition.detail == found.definition.detail)
                };
                rivals().nth(1).is_none()
                    || self
                        .winner(&rivals().collect::<Vec<_>>())
                        .is_some_and(|winner| std::ptr::eq(winner.definition, found.definition))
            });
        }
        let mut answer = json!({"status": "ready"});
        if on(query.audit_mode) {
            answer["semanticAudit"] = self.audit(
                language(query.reference_language.as_deref().unwrap_or("english"))?,
                &matches,
            );
        }
        let entries = found.into_iter().map(|found| {
            let Found { file, definition } = found;
            let line = self.line_at(file, definition.position);
            let text = parse(line).entries.first().map_or("", |entry| &line[entry.text.start as usize..entry.text.end as usize]);
            let mut entry = json!({"key": definition.name, "value": text[..text.floor_char_boundary(MAX_TEXT_BYTES)], "language": format!("l_{}", definition.detail)});
            if on(query.compare_languages) {
                let missing = self.untranslated(definition.name);
                entry["missingLanguages"] = LANGUAGES.iter().filter(|name| missing & language_bit(name) != 0).map(|name| format!("l_{name}")).collect();
            }
            if on(query.reference_status) {
                entry["referenceCount"] = self.uses(Space::Localisation, definition.name).len().into();
            }
            joined(entry, self.location(found))
        });
        Ok(joined(answer, listing("entries", entries, query.limit, 20)))
    }

    fn audit(&self, reference: Sym, matches: &dyn Fn(Sym) -> bool) -> Value {
        let keys = self.own_files().flat_map(|file| &file.definitions).filter(|key| {
            key.space == Space::Localisation && key.detail == reference && matches(key.name)
        });
        let keys: Vec<_> = keys.map(|key| (key.name, self.untranslated(key.name))).collect();
        let others = LANGUAGES
            .into_iter()
            .filter(|name| self.languages & language_bit(name) != 0 && *name != reference.text());
        let languages = others.map(|name| {
            let missing = || keys.iter().filter(|(_, missing)| missing & language_bit(name) != 0).map(|(key, _)| key);
            json!({"language": format!("l_{name}"), "missingCount": missing().count(), "missing": missing().take(MAX_AUDITED_KEYS).collect::<Vec<_>>()})
        });
        json!({"referenceLanguage": format!("l_{reference}"), "keys": keys.len(), "languages": languages.collect::<Vec<_>>()})
    }
}
