//! The forms that a key or a value can take.

use std::fmt;

use pdx_script::{Sym, words};
use serde::{Deserialize, Serialize};

use crate::{ScopeSet, ScopeTable};

/// A family of names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Type(Sym),
    Enum(Sym),
    /// Flags, variables and event targets, which exist by being set.
    Value(Sym),
    /// What is passed to scripted effects and triggers, and so may be set under any guise.
    Argument,
    Localisation,
    Constant,
    File,
}

impl Space {
    /// The name as it is compared in this space.
    pub fn key(self, name: Sym) -> Sym {
        if matches!(self, Self::Localisation | Self::File) { name } else { name.folded() }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Type(name) | Self::Enum(name) | Self::Value(name) => name.text(),
            Self::Argument => "argument",
            Self::Localisation => "localisation key",
            Self::Constant => "constant",
            Self::File => "file",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Field {
    Literal(Sym),
    Scalar,
    Bool,
    Number {
        whole: bool,
        min: f32,
        max: f32,
    },
    Percentage,
    Date,
    /// A member of a space, between two fixed texts. `subtype` may be empty.
    Name {
        space: Space,
        subtype: Sym,
        prefix: Sym,
        suffix: Sym,
    },
    /// Any word, which joins the set.
    ValueSet(Sym),
    Scope(ScopeSet),
    /// A number, a variable, or a `value:`, `trigger:` or `modifier:` term.
    Value,
    Localisation {
        inline: bool,
    },
    File {
        prefix: Sym,
        suffix: Sym,
    },
    Colour,
    AliasKey(Sym),
    /// Anything, a block included.
    Ignored,
}

/// `name[argument]`.
pub(crate) fn bracketed(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_once('[')?;
    Some((name, rest.strip_suffix(']').unwrap_or(rest)))
}

impl Field {
    pub(crate) fn parse(word: Sym, scopes: &ScopeTable) -> Self {
        let text = word.text();
        let name = |space, subtype, prefix, suffix| {
            let [subtype, prefix, suffix] =
                [subtype, prefix, suffix].map(|text| Sym::new(text).folded());
            Self::Name { space, subtype, prefix, suffix }
        };
        if let Some((prefix, rest)) = text.split_once('<')
            && let Some((inner, suffix)) = rest.split_once('>')
        {
            let (kind, subtype) = inner.split_once('.').unwrap_or((inner, ""));
            return name(Space::Type(Sym::new(kind).folded()), subtype, prefix, suffix);
        }
        let (form, argument) = bracketed(text).unwrap_or((text, ""));
        let named = || Sym::new(argument).folded();
        match (form, argument.is_empty()) {
            ("scalar", _) | ("stellaris_name_format", _) => Self::Scalar,
            ("bool", _) => Self::Bool,
            ("int" | "float", _) => {
                let (min, max) = argument.split_once("..").unwrap_or_default();
                let (min, max) = (
                    min.parse().unwrap_or(f32::NEG_INFINITY),
                    max.parse().unwrap_or(f32::INFINITY),
                );
                Self::Number { whole: form == "int", min, max }
            }
            ("percentage_field", _) => Self::Percentage,
            ("date_field", _) => Self::Date,
            ("enum", false) if named() == words::PARAMETERS => Self::Scalar,
            ("enum", false) if argument == "modifiers" => Self::AliasKey(words::MODIFIER),
            ("enum", false) => name(Space::Enum(named()), "", "", ""),
            ("value", false) => name(Space::Value(named()), "", "", ""),
            ("value_set", false) => Self::ValueSet(named()),
            ("scope", false) if argument.contains(']') => Self::Value,
            ("scope" | "scope_group", false) => Self::Scope(scopes.set([named()])),
            ("scope_field", _) => Self::Scope(ScopeSet::ANY),
            ("localisation" | "localisation_synced", _) => Self::Localisation { inline: false },
            ("localisation_inline", _) => Self::Localisation { inline: true },
            ("filepath", _) => {
                let (prefix, suffix) = argument.split_once(',').unwrap_or((argument, ""));
                Self::File { prefix: Sym::new(prefix), suffix: Sym::new(suffix) }
            }
            ("icon", false) => {
                Self::File { prefix: Sym::new(&format!("{argument}/")), suffix: Sym::new(".dds") }
            }
            ("colour" | "color", false) => Self::Colour,
            ("alias_keys_field", false) => Self::AliasKey(named()),
            ("ignore_field", _) => Self::Ignored,
            _ if form.trim_start_matches("int_").trim_end_matches("_32") == "variable_field" => {
                Self::Value
            }
            ("value_field" | "int_value_field", _) => Self::Value,
            _ => Self::Literal(word.folded()),
        }
    }
}

/// What is expected, in words for a message.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Literal(word) => write!(f, "`{word}`"),
            Self::Scalar | Self::ValueSet(_) | Self::Ignored => f.write_str("a word"),
            Self::Bool => f.write_str("yes or no"),
            Self::Number { whole, min, max } => {
                f.write_str(if whole { "a whole number" } else { "a number" })?;
                if min.is_finite() || max.is_finite() {
                    write!(f, " from {min} to {max}")
                } else {
                    Ok(())
                }
            }
            Self::Percentage => f.write_str("a percentage"),
            Self::Date => f.write_str("a date"),
            Self::Name { space: Space::Enum(name), .. } => write!(f, "a member of enum {name}"),
            Self::Name { space, subtype: words::EMPTY, .. } => write!(f, "<{}>", space.label()),
            Self::Name { space, subtype, .. } => write!(f, "<{}.{subtype}>", space.label()),
            Self::Scope(_) => f.write_str("a scope"),
            Self::Value => f.write_str("a number, variable or script value"),
            Self::Localisation { .. } => f.write_str("a localisation key"),
            Self::File { .. } => f.write_str("a file"),
            Self::Colour => f.write_str("a colour of 3 or 4 numbers"),
            Self::AliasKey(group) => write!(f, "the name of a {group}"),
        }
    }
}
