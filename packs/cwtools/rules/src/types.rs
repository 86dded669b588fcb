//! Types and complex enums: where in the files their members are found.

use pdx_script::{Item, Items, Node, Sym, words};

use crate::field::bracketed;
use crate::load::{Loader, RuleFile};
use crate::options::severity;
use crate::{BlockId, RuleId, ScopeChange, Severity, Source, is_within};

/// Which files belong.
#[derive(Debug)]
pub struct Place {
    pub folders: Vec<&'static str>,
    strict: bool,
    file: Option<Sym>,
    extension: Option<Sym>,
}

impl Place {
    fn read(body: &Items) -> Self {
        let folder = |path: Sym| path.text().trim_start_matches("game/").trim_end_matches('/');
        Self {
            folders: body.values("path").into_iter().map(folder).collect(),
            strict: is_yes(body, "path_strict"),
            file: body.values("path_file").pop(),
            extension: body.values("path_extension").pop(),
        }
    }

    pub fn holds(&self, path: &str) -> bool {
        let within = |folder: &&str| {
            is_within(path, folder) && !(self.strict && path[folder.len() + 1..].contains('/'))
        };
        self.folders.iter().any(within)
            && self.file.is_none_or(|file| {
                path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(file.text()))
            })
            && self.extension.is_none_or(|extension| path.ends_with(extension.text()))
    }
}

#[derive(Debug)]
pub struct KeyFilter {
    pub keys: Vec<Sym>,
    pub(crate) excludes: bool,
    pub(crate) prefix: Sym,
}

impl KeyFilter {
    pub fn admits(&self, key: Sym) -> bool {
        let key = key.folded();
        (self.keys.is_empty() || self.keys.contains(&key) != self.excludes)
            && key.text().starts_with(self.prefix.text())
    }
}

#[derive(Debug)]
pub struct Subtype {
    pub name: Sym,
    pub filter: KeyFilter,
    pub only_if_not: Vec<Sym>,
    pub change: ScopeChange,
    pub body: BlockId,
}

/// A text made from an instance's name, for which `$` stands.
#[derive(Debug)]
pub struct RequiredText {
    pub pattern: Sym,
    pub conditions: Box<[(Sym, bool)]>,
}

#[derive(Debug)]
pub struct Type {
    pub name: Sym,
    pub place: Place,
    pub filter: KeyFilter,
    pub name_field: Option<Sym>,
    pub per_file: bool,
    /// Alternative chains of keys that lead down to the instances.
    pub root_keys: Vec<Vec<Sym>>,
    pub unique: bool,
    pub should_be_used: bool,
    pub severity: Option<Severity>,
    pub subtypes: Vec<Subtype>,
    pub localisation: Vec<RequiredText>,
    /// The modifiers that each instance brings into being.
    pub modifiers: Vec<RequiredText>,
    pub bodies: Vec<RuleId>,
    pub source: Source,
}

#[derive(Debug)]
pub struct ComplexEnum {
    pub name: Sym,
    pub place: Place,
    pub from_root: bool,
    pub pattern: Vec<Node>,
}

fn is_yes(body: &Items, key: &str) -> bool {
    body.values(key).contains(&words::YES)
}

/// `subtype[name]` or `subtype[!name]`.
pub(crate) fn condition(key: Sym) -> Option<(Sym, bool)> {
    let (_, name) = bracketed(key.text()).filter(|(form, _)| *form == "subtype")?;
    Some((Sym::new(name.trim_start_matches('!')).folded(), !name.starts_with('!')))
}

impl<'a> Loader<'a> {
    pub(crate) fn read_type(&mut self, file: &'a RuleFile, name: Sym, item: Item<'a>) -> Type {
        let body = item.children();
        let mut filter = file.options(item).key_filter();
        if let Some(prefix) = body.values("starts_with").pop() {
            filter.prefix = prefix.folded();
        }
        let subtypes = body.clone().filter_map(|item| {
            let (options, (name, _)) = (file.options(item), condition(item.key)?);
            Some(Subtype {
                name,
                filter: options.key_filter(),
                only_if_not: options.values("only_if_not"),
                change: options.scope_change(&self.rules.scopes),
                body: self.read_block(file, item.children(), 0),
            })
        });
        let chain = |item: Item| match item.is_block() {
            true => item.children().map(|key| key.value.folded()).collect(),
            false => vec![item.value.folded()],
        };
        let section = |key: &str, pick: &dyn Fn(Item) -> Option<Sym>| {
            body.get(key).map_or_else(Vec::new, |section| texts(section.children(), &[], pick))
        };
        Type {
            name,
            place: Place::read(&body),
            filter,
            name_field: body.values("name_field").pop().map(Sym::folded),
            per_file: is_yes(&body, "type_per_file"),
            root_keys: body.clone().named(Sym::new("skip_root_key")).map(chain).collect(),
            unique: is_yes(&body, "unique"),
            should_be_used: is_yes(&body, "should_be_used"),
            severity: body.values("severity").pop().and_then(severity),
            subtypes: subtypes.collect(),
            localisation: section("localisation", &|item| {
                file.options(item).has_flag("required").then_some(item.value)
            }),
            modifiers: section("modifiers", &|item| Some(item.key)),
            bodies: Vec::new(),
            source: file.source(item),
        }
    }
}

fn texts(
    items: Items,
    conditions: &[(Sym, bool)],
    pick: &dyn Fn(Item) -> Option<Sym>,
) -> Vec<RequiredText> {
    let each = items.flat_map(|item| match condition(item.key) {
        Some(condition) => texts(item.children(), &[conditions, &[condition]].concat(), pick),
        None => Vec::from_iter(
            pick(item).map(|pattern| RequiredText { pattern, conditions: conditions.into() }),
        ),
    });
    each.collect()
}

impl ComplexEnum {
    pub(crate) fn read(name: Sym, body: &Items) -> Self {
        Self {
            name,
            place: Place::read(body),
            from_root: is_yes(body, "start_from_root"),
            pattern: body.get("name").map_or_else(Vec::new, |name| name.children().0.to_vec()),
        }
    }
}
