//! Checks a script: each instance against its type.

use pdx_rules::{Right, Scopes, Severity, Space};
use pdx_script::{Items, Node, Shape, Sym, maths, words};

use super::{Checker, Cost, SPARE_STEPS, STEPS_PER_NODE};
use crate::file::{File, Kind};
use crate::findings::{Slot, code};
use crate::instances::{Instance, instances};
use crate::near::is_near;

impl<'a> Checker<'a> {
    pub(super) fn script(&mut self, file: &'a File, nodes: &[Node]) {
        let found = instances(self.rules, file.path.text(), nodes);
        for claims in found.chunk_by(|a, b| a.node.start == b.node.start) {
            self.steps = SPARE_STEPS + STEPS_PER_NODE * claims[0].body.0.len();
            let checkable: Vec<_> =
                claims.iter().filter(|claim| !claim.kind.bodies.is_empty()).collect();
            match checkable.len() {
                0 => _ = self.instance(&claims[0]),
                count => _ = self.best_of(count, |checker, at| checker.instance(checkable[at])),
            }
            if self.steps == 0 {
                let message = || {
                    "So many overloads of the rules overlap here that this definition is checked only in part.".into()
                };
                self.report(code::RULE_MESSAGE, Severity::Warning, claims[0].node.start, message);
            }
        }
        (self.owner, self.mildest) = (Default::default(), Severity::Error);
        if self.project.is_none() {
            return;
        }
        if found.iter().any(|instance| !instance.kind.per_file) {
            for stray in Items(nodes).filter(|item| {
                item.is_bare() && item.shape != Shape::Opaque && !item.value.is_dynamic()
            }) {
                let code = if stray.is_block() {
                    code::UNEXPECTED_BARE_BLOCK
                } else {
                    code::UNEXPECTED_VALUE
                };
                let what = if stray.is_block() { "{" } else { stray.value.text() };
                self.report(code, Severity::Error, stray.start, || {
                    format!("`{what}` stands outside any definition. Is a `=` missing?")
                });
            }
        }
        for node in
            nodes.iter().filter(|node| node.value.is_constant() && node.shape == Shape::Word)
        {
            match maths::expression(node.value.text()) {
                Some(expression) => maths::constants(expression).for_each(|name| {
                    self.constant(Sym::new(&["@", name].concat()), node.value_start)
                }),
                None if node.value.is_dynamic() => {}
                None => self.constant(node.value, node.value_start),
            }
        }
        let takes_parameters = found.iter().any(|instance| {
            [words::SCRIPTED_EFFECT, words::SCRIPTED_TRIGGER, words::SCRIPT_VALUE]
                .contains(&instance.kind.name)
        });
        if !takes_parameters && !file.tree.calls.is_empty() {
            self.unfilled_parameters(file, nodes);
        }
        self.is_unruled = found.is_empty() && nodes.iter().any(Node::is_block);
        for call in file.tree.calls.iter().filter(|call| !call.is_found) {
            self.doubt(
                Space::File,
                call.template,
                call.at,
                Slot::Elsewhere,
                (code::MISSING_FILE, Severity::Error),
            );
        }
    }

    /// Those of an inline script that are left in the result. One that is only passed on does no harm.
    fn unfilled_parameters(&mut self, file: &File, nodes: &[Node]) {
        let words = nodes.iter().flat_map(|node| {
            let quote = u32::from(node.shape == Shape::Quoted);
            [(node.key, node.start), (node.value, node.value_start + quote)]
        });
        for (word, start) in words.filter(|(word, _)| word.is_dynamic()) {
            let Some((before, rest)) = word.text().split_once('$') else { continue };
            let Some((name, _)) = rest.split_once('$') else { continue };
            let at = start + before.len() as u32;
            // In a text, it may embed a localisation key.
            let is_text = !word.is_constant() && word.text().contains(' ');
            if !is_text && file.tree.origins.resolve(at).template.is_some() {
                self.report(code::CARDINALITY, Severity::Warning, at, || {
                    format!("The inline script needs the argument `{name}`.")
                });
            }
        }
    }

    pub(super) fn constant(&mut self, name: Sym, at: u32) {
        let (Some(index), Some(here)) = (self.index_for(name.folded()), self.file) else { return };
        match index
            .find(Space::Constant, name.folded())
            .any(|found| found.file.kind == Kind::Constants || found.file.path == here.path)
        {
            true => self.mention(Space::Constant, name, at),
            false => self.doubt(
                Space::Constant,
                name,
                at,
                Slot::Elsewhere,
                (code::UNKNOWN_CONSTANT, Severity::Error),
            ),
        }
    }

    fn instance(&mut self, instance: &Instance) -> Cost {
        let Instance { kind, name, node, .. } = *instance;
        self.owner = (kind.name, name.folded());
        self.mildest = kind.severity.unwrap_or(Severity::Error);
        self.subtypes = instance.subtypes.iter().map(|subtype| subtype.name).collect();
        if !name.is_empty() && !name.is_dynamic() {
            self.required_localisation(instance);
            self.uniqueness(instance);
        }
        self.spelling_of_key(instance);
        if kind.name == words::EVENT {
            self.polled_event(instance);
        }
        if kind.bodies.is_empty() {
            return Cost::default();
        }
        self.best_of(kind.bodies.len(), |checker, at| {
            let rule = checker.rules.rule(kind.bodies[at]);
            let Right::Block(block) = rule.right else { return Cost::default() };
            let mut scopes = rule.change.apply(Scopes::default());
            let changes = instance.subtypes.iter().map(|subtype| &subtype.change);
            if let Some(change) = changes
                .into_iter()
                .find(|change| change.push.is_some() || !change.replace.is_empty())
            {
                scopes.root = change.push.unwrap_or(scopes.root);
                scopes = change.apply(scopes);
            }
            checker.block(&node, instance.body.clone(), block, scopes)
        })
    }

    fn required_localisation(&mut self, instance: &Instance) {
        for required in &instance.kind.localisation {
            let holds = required
                .conditions
                .iter()
                .all(|(subtype, wanted)| self.subtypes.contains(subtype) == *wanted);
            // A pattern without `$` names a field, which the type's body checks.
            if holds && required.pattern.text().contains('$') {
                let key = Sym::new(&required.pattern.text().replace('$', instance.name.text()));
                let fit = self.localised(key);
                self.record(fit, instance.node.start, Slot::Elsewhere, None);
            }
        }
    }

    /// A definition in a lower layer is an override, and no fault.
    fn uniqueness(&mut self, instance: &Instance) {
        let (kind, name) = (instance.kind, instance.name);
        let (true, Some(here)) = (kind.unique, self.file) else { return };
        let Some(index) = self.index_for(name.folded()) else { return };
        let rivals = || {
            index
                .find(Space::Type(kind.name), name.folded())
                .filter(|found| found.file.layer == here.layer)
        };
        if rivals().count() > 1 {
            let other = rivals()
                .map(|found| found.file.path.text())
                .filter(|path| *path != here.path.text())
                .min();
            let message = || {
                format!(
                    "The {} `{name}` is defined again in {}.",
                    kind.name,
                    other.unwrap_or("this file")
                )
            };
            self.report(code::DUPLICATE, Severity::Error, instance.node.start, message);
        }
    }

    /// Where a field names the instance, its key is one of the few that the subtypes list.
    fn spelling_of_key(&mut self, instance: &Instance) {
        let key = instance.node.key.folded();
        let known = || instance.kind.subtypes.iter().flat_map(|subtype| &subtype.filter.keys);
        if instance.kind.name_field.is_some()
            && !known().any(|known| *known == key)
            && let Some(meant) = known().find(|known| is_near(known.text(), key.text()))
        {
            let message = || {
                format!(
                    "`{}` is no kind of {}. Did you mean `{meant}`?",
                    instance.node.key, instance.kind.name
                )
            };
            self.report(code::UNEXPECTED_BLOCK, Severity::Error, instance.node.start, message);
        }
    }
}
