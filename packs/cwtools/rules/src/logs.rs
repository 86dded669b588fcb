//! The documentation that the game writes to its logs. Only there are the legal scopes.

use pdx_script::{Sym, words};

use crate::{Link, Rules, Scope, ScopeSet, Source};

#[derive(Debug)]
pub struct Documented {
    pub summary: String,
    pub usage: String,
    pub scopes: ScopeSet,
    pub source: Source,
}

impl Rules {
    /// `trigger_docs.log` and `scopes.log`: `name - summary`, usage, then `Supported Scopes:`.
    pub(crate) fn read_documentation(&mut self, file: Sym, text: &str) {
        let (mut group, mut open, mut link) = (None, None, None);
        for (index, line) in text.lines().enumerate() {
            if line.starts_with("==") {
                group = [("TRIGGER", words::TRIGGER), ("EFFECT", words::EFFECT)]
                    .into_iter()
                    .find(|(title, _)| line.contains(title))
                    .map(|(_, group)| group);
            } else if let Some(names) = line.strip_prefix("Supported Scopes:") {
                let Some((name, mut entry)): Option<(Sym, Documented)> = open.take() else {
                    continue;
                };
                entry.scopes = self.scopes.set(names.split_whitespace().map(Sym::new));
                match group {
                    Some(group) => _ = self.documented.insert((group, name), entry),
                    None => link = Some((name, entry)),
                }
            } else if let Some(output) = line.strip_prefix("Output Scope:") {
                if let Some((name, entry)) = link.take() {
                    self.add_logged_link(name, &entry, self.scopes.named(Sym::new(output.trim())));
                }
            } else if let Some((_, entry)) = &mut open {
                entry.usage.extend([line, "\n"]);
            } else if let Some((name, summary)) =
                line.split_once(" - ").filter(|(name, _)| !name.contains(' '))
            {
                let source = Source { file, line: index as u32 + 1 };
                let entry = Documented {
                    summary: summary.into(),
                    usage: String::new(),
                    scopes: ScopeSet::ANY,
                    source,
                };
                open = Some((Sym::new(name).folded(), entry));
            }
        }
    }

    /// Where the log and `links.cwt` disagree, either may be out of date: allow both.
    fn add_logged_link(&mut self, name: Sym, entry: &Documented, output: Scope) {
        let description = Sym::new(&entry.summary);
        let link = self.links.entry(name).or_insert(Link {
            inputs: entry.scopes,
            output,
            description,
            source: entry.source,
        });
        link.inputs = link.inputs.union(entry.scopes);
        link.description = description;
        if link.output != output {
            link.output = Scope::ANY;
        }
    }

    /// `modifiers.log`: `- name, Category: A, B`.
    pub(crate) fn read_modifiers(&mut self, text: &str) {
        let mut categories = words::EMPTY;
        self.modifiers.reserve(text.len() / 90);
        for (name, rest) in text.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(','))
        {
            let listed = rest.strip_prefix(" Category: ").unwrap_or(rest);
            if listed != categories.text() {
                categories = Sym::new(listed);
            }
            self.modifiers.insert(Sym::new(name).folded(), categories);
        }
    }
}
