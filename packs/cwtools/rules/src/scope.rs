//! Scopes: their names, sets of them, and the state that a script moves through.

use pdx_script::{HashMap, Items, Sym};

use crate::Source;

/// The default is `any`, which passes every test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Scope(u8);

impl Scope {
    pub const ANY: Self = Self(0);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ScopeSet(u64);

impl ScopeSet {
    pub const ANY: Self = Self(u64::MAX);
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn admits(self, scope: Scope) -> bool {
        scope == Scope::ANY || self.0 >> scope.0 & 1 == 1
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Scopes {
    pub root: Scope,
    /// `this`, then `prev` and those before it.
    pub stack: [Scope; 5],
    pub from: [Scope; 4],
}

impl Scopes {
    pub fn this(&self) -> Scope {
        self.stack[0]
    }

    #[must_use]
    pub fn push(mut self, scope: Scope) -> Self {
        let [a, b, c, d, _] = self.stack;
        self.stack = [scope, a, b, c, d];
        self
    }

    /// The slot that a lower-case word such as `root` or `fromfrom` names.
    pub fn slot(&mut self, word: &str) -> Option<&mut Scope> {
        let repeats =
            |part: &[u8]| !word.is_empty() && word.as_bytes().chunks(4).all(|chunk| chunk == part);
        match word {
            "this" => Some(&mut self.stack[0]),
            "root" => Some(&mut self.root),
            _ if repeats(b"prev") => self.stack.get_mut(word.len() / 4),
            _ if repeats(b"from") => self.from.get_mut(word.len() / 4 - 1),
            _ => None,
        }
    }
}

/// What `push_scope` and `replace_scope` ask for.
#[derive(Debug, Clone, Default)]
pub struct ScopeChange {
    pub push: Option<Scope>,
    pub replace: Box<[(Sym, Scope)]>,
}

impl ScopeChange {
    #[inline]
    pub fn apply(&self, scopes: Scopes) -> Scopes {
        let mut scopes = self.push.map_or(scopes, |scope| scopes.push(scope));
        for (word, scope) in &self.replace {
            if let Some(slot) = scopes.slot(word.text()) {
                *slot = *scope;
            }
        }
        scopes
    }
}

#[derive(Debug)]
pub struct Link {
    pub inputs: ScopeSet,
    pub output: Scope,
    pub description: Sym,
    pub source: Source,
}

#[derive(Debug)]
pub struct ScopeInfo {
    pub scope: Scope,
    pub name: Sym,
    pub aliases: Vec<Sym>,
    pub is_subscope_of: Vec<Sym>,
    pub source: Source,
}

#[derive(Debug, Default)]
pub struct ScopeTable {
    pub all: Vec<ScopeInfo>,
    by_name: HashMap<Sym, Scope>,
    groups: HashMap<Sym, ScopeSet>,
}

impl ScopeTable {
    /// Beyond the 63 that a set can hold, a scope counts as `any`.
    pub(crate) fn add(&mut self, name: Sym, body: &Items, source: Source) {
        if self.all.len() == 63 {
            return;
        }
        let (scope, aliases) = (Scope(self.all.len() as u8 + 1), body.values("aliases"));
        self.by_name.extend(aliases.iter().chain([&name]).map(|alias| (alias.folded(), scope)));
        self.all.push(ScopeInfo {
            scope,
            name,
            aliases,
            is_subscope_of: body.values("is_subscope_of"),
            source,
        });
    }

    pub(crate) fn add_group(&mut self, name: Sym, members: Items) {
        self.groups.insert(name.folded(), self.set(members.map(|member| member.value)));
    }

    /// `any` for a name that is not a scope's.
    pub fn named(&self, name: Sym) -> Scope {
        self.by_name.get(&name.folded()).copied().unwrap_or_default()
    }

    /// The scopes and groups that are named, with their subscopes. No name at all means any.
    pub fn set(&self, names: impl IntoIterator<Item = Sym>) -> ScopeSet {
        let one = |name: Sym| match (self.groups.get(&name.folded()), self.named(name)) {
            (Some(&group), _) => group,
            (None, Scope::ANY) => ScopeSet::ANY,
            (None, scope) => {
                let below = self.all.iter().filter(|info| {
                    info.is_subscope_of.iter().any(|&parent| self.named(parent) == scope)
                });
                ScopeSet(below.fold(1 << scope.0, |set, info| set | 1 << info.scope.0))
            }
        };
        names.into_iter().map(one).reduce(ScopeSet::union).unwrap_or(ScopeSet::ANY)
    }

    pub fn info(&self, scope: Scope) -> Option<&ScopeInfo> {
        self.all.get(usize::from(scope.0).checked_sub(1)?)
    }

    /// The alias that the game's own documentation uses: the one with an underscore, if any has.
    pub fn label(&self, scope: Scope) -> &'static str {
        let Some(info) = self.info(scope) else { return "any" };
        let spelt_out = info.aliases.iter().find(|alias| alias.text().contains('_'));
        spelt_out.or(info.aliases.first()).unwrap_or(&info.name).text()
    }

    pub fn labels(&self, set: ScopeSet) -> Vec<&'static str> {
        if set == ScopeSet::ANY {
            return vec!["any"];
        }
        self.all
            .iter()
            .filter(|info| set.admits(info.scope))
            .map(|info| self.label(info.scope))
            .collect()
    }
}
