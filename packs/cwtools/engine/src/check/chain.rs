//! Scope chains such as `root.owner.capital_scope`, and the values that may follow one.

use pdx_rules::{Scope, ScopeSet, Scopes, Space};
use pdx_script::{Sym, words};

use super::Checker;
use super::field::{Fit, base_name, is_bool};

/// Such as `1,5`, `1.2.3` or `10o`. A name such as `1st_fleet` has more letters.
pub(super) fn is_malformed_number(word: Sym) -> bool {
    let text = word.text();
    text.trim_start_matches(['-', '+', '.', ',']).starts_with(|c: char| c.is_ascii_digit())
        && !word.is_number()
        && text.bytes().filter(|byte| byte.is_ascii_alphabetic() || *byte == b'_').count() < 2
}

impl Checker<'_> {
    pub(super) fn target(&self, word: Sym, scopes: Scopes, wanted: ScopeSet) -> Fit {
        match self.chain(word, scopes) {
            Fit::Scope(after, _) if !wanted.admits(after.this()) => {
                Fit::Target { ends: after.this() }
            }
            fit => fit,
        }
    }

    /// The whole chain counts as one step.
    fn chain(&self, word: Sym, scopes: Scopes) -> Fit {
        if !word.is_compound() {
            return self.step(word.folded(), scopes);
        }
        let text = word.folded().text();
        let (mut inner, mut target) = (scopes, words::EMPTY);
        for part in text
            .strip_prefix("hidden:")
            .unwrap_or(text)
            .split('.')
            .map(|part| part.trim_end_matches('?'))
        {
            inner = if let Some(name) = part.strip_prefix("event_target:") {
                target = base_name(Sym::new(name));
                if name.contains('@') {
                    return Fit::Scope(scopes.push(Scope::ANY), target);
                }
                inner.push(Scope::ANY)
            } else if part.starts_with("parameter:") {
                inner.push(Scope::ANY)
            } else {
                match self.step(Sym::new(part), inner) {
                    Fit::Scope(after, _) => after,
                    fault => return fault,
                }
            };
        }
        Fit::Scope(scopes.push(inner.this()), target)
    }

    /// Even `prev` pushes: within `prev = { ... }`, `prev` is the scope that was left.
    fn step(&self, name: Sym, mut scopes: Scopes) -> Fit {
        let next = match (scopes.slot(name.text()).copied(), self.rules.links.get(&name)) {
            (Some(scope), _) => scope,
            (_, Some(link)) if link.inputs.admits(scopes.this()) => link.output,
            (_, Some(_)) => return Fit::Link { name, from: scopes.this() },
            _ => return Fit::No,
        };
        Fit::Scope(scopes.push(next), words::EMPTY)
    }

    /// A number, a variable, or a `value:`, `trigger:` or `modifier:` term.
    pub(super) fn term(&mut self, word: Sym, scopes: Scopes) -> Fit {
        let variable = |name| Fit::Reads(Space::Value(words::VARIABLE), name);
        if word.is_number() {
            return Fit::Yes;
        }
        if is_malformed_number(word) {
            return Fit::No;
        }
        if !word.is_compound() {
            return if is_bool(word) || word.is_empty() { Fit::No } else { variable(word) };
        }
        let head = word.text().split(['|', '@']).next().unwrap_or_default();
        let (chain, last) = head.rsplit_once('.').unwrap_or(("", head));
        if !chain.is_empty()
            && let fault @ Fit::Link { .. } = self.chain(Sym::new(chain), scopes)
        {
            return fault;
        }
        let Some((form, name)) = last.split_once(':') else { return variable(Sym::new(last)) };
        match (Sym::new(form).folded(), Sym::new(name)) {
            (group @ (words::TRIGGER | words::MODIFIER), name) => {
                self.alias_key(group, name, scopes)
            }
            (form, name) if form.text() == "value" => {
                self.look_up(Space::Type(words::SCRIPT_VALUE), name)
            }
            (form, _) if matches!(form.text(), "event_target" | "parameter") => Fit::Yes,
            _ => Fit::No,
        }
    }
}
