//! Checks a localisation file.

use pdx_rules::{Severity, Space};
use pdx_script::localisation::{Entry, Markup, language_of, markup, parse};
use pdx_script::{Sym, Text, words};

use super::Checker;
use crate::file::File;
use crate::findings::{Slot, code};

impl Checker<'_> {
    pub(super) fn localisation(&mut self, file: &File, text: &Text) {
        // It lists the game's languages, and has no texts.
        if file.path.text() == "localisation/languages.yml" {
            return;
        }
        let parsed = parse(text);
        let mut fault =
            |code, at, message: String| self.report(code, Severity::Error, at, || message);
        if !text.has_bom {
            fault(
                code::NO_BOM,
                0,
                "The game does not load this file. Save it as UTF-8 with a byte order mark.".into(),
            );
        }
        match (language_of(file.path.text()), parsed.header) {
            (None, _) => fault(
                code::NO_LANGUAGE_IN_NAME,
                0,
                "The file's name must end in its language, such as `_l_english.yml`.".into(),
            ),
            (Some(named), None) if !parsed.entries.is_empty() => {
                fault(code::NO_HEADER, 0, format!("The file must begin with `l_{named}:`."))
            }
            (Some(named), Some((header, at))) if header.text() != named => {
                fault(
                    code::LANGUAGE_MISMATCH,
                    at,
                    format!("The header says {header}, but the file's name says {named}."),
                );
            }
            _ => {}
        }
        parsed
            .errors
            .into_iter()
            .for_each(|error| fault(code::SYNTAX, error.offset, error.message));
        let concepts = Space::Type(Sym::new("game_concept"));
        for entry in &parsed.entries {
            self.owner = (words::EMPTY, entry.key);
            self.entry(entry, &text[entry.text.start as usize..entry.text.end as usize], concepts);
        }
    }

    fn entry(&mut self, entry: &Entry, text: &str, concepts: Space) {
        let key = entry.key;
        if !entry.is_quoted {
            self.report(code::UNQUOTED_TEXT, Severity::Warning, entry.offset, || {
                format!("The text of `{key}` is not between two quotation marks.")
            });
        }
        if !text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
            self.report(code::UNUSUAL_CHARACTER, Severity::Warning, entry.offset, || {
                format!("The text of `{key}` has a character that was lost in encoding.")
            });
        }
        for (offset, found) in markup(text) {
            let at = entry.text.start + offset as u32;
            let (space, name, code) = match found {
                Markup::Embedded(name) if name.starts_with('@') => {
                    self.constant(Sym::new(name), at);
                    continue;
                }
                Markup::Embedded(name)
                    if name == key.text() && name.bytes().any(|byte| byte.is_ascii_lowercase()) =>
                {
                    self.report(code::EMBEDS_ITSELF, Severity::Error, at, || {
                        format!("The text of `{key}` embeds itself.")
                    });
                    continue;
                }
                Markup::Embedded(name) => (Space::Localisation, name, code::UNKNOWN_EMBEDDED_KEY),
                Markup::Concept(name)
                    if self.rules.open_spaces.contains(&concepts) && !name.contains(':') =>
                {
                    (concepts, name, code::UNKNOWN_COMMAND)
                }
                Markup::Command(chain) if !self.rules.is_empty() => (
                    Space::Type(words::SCRIPTED_LOC),
                    chain.rsplit('.').next().unwrap_or(chain),
                    code::UNKNOWN_COMMAND,
                ),
                _ => continue,
            };
            let is_command = space == Space::Type(words::SCRIPTED_LOC);
            let word = Sym::new(name);
            if self.knows(space, space.key(word))
                || (space == concepts && self.knows(Space::Localisation, word))
            {
                self.mention(space, word, at);
            } else if is_command && self.rules.localisation_commands.contains(&word.folded()) {
            } else if is_command && !name.starts_with("Get") {
                // A variable, or plain text in brackets.
                self.mention(Space::Value(words::VARIABLE), word, at);
            } else if name.bytes().any(|byte| byte.is_ascii_lowercase()) {
                // The game itself fills in the names that are in capitals.
                self.doubt(space, word, at, Slot::Elsewhere, (code, Severity::Error));
            }
        }
    }
}
