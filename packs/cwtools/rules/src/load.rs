//! Merges the files of a rule set.

use pdx_script::{
    Dialect, HashMap, Item, Items, MAX_DEPTH, Operator, Parsed, Sym, Text, parse, words,
};

use crate::field::bracketed;
use crate::options::Options;
use crate::types::condition;
use crate::{
    Block, BlockId, ComplexEnum, Field, Link, Right, Rule, RuleId, Rules, ScopeSet, Source, Space,
    words_of,
};

pub(crate) struct RuleFile {
    path: Sym,
    text: Text,
    parsed: Parsed,
}

impl RuleFile {
    pub(crate) fn options(&self, item: Item) -> Options {
        Options::above(&self.text[..item.start as usize])
    }

    pub(crate) fn source(&self, item: Item) -> Source {
        Source { file: self.path, line: self.text.position(item.start).line + 1 }
    }
}

pub(crate) struct Loader<'a> {
    pub(crate) rules: Rules,
    /// Each `single_alias`, and its meaning once that has been read.
    macros: HashMap<Sym, (&'a RuleFile, Item<'a>, Option<Right>)>,
}

/// The entries of every top-level block with this key.
fn section<'a>(
    files: &'a [RuleFile],
    key: &str,
) -> impl Iterator<Item = (&'a RuleFile, Item<'a>)> + use<'a> {
    let key = Sym::new(key);
    files.iter().flat_map(move |file| {
        file.parsed.items().named(key).flat_map(Item::children).map(move |item| (file, item))
    })
}

fn argument(word: Sym, form: &str) -> Option<Sym> {
    bracketed(word.text())
        .filter(|(found, _)| *found == form)
        .map(|(_, name)| Sym::new(name).folded())
}

impl Rules {
    /// Whether [`Rules::load`] has a use for this file.
    pub fn wants(path: &str) -> bool {
        [".cwt", "trigger_docs.log", "scopes.log", "modifiers.log"]
            .iter()
            .any(|end| path.ends_with(end))
    }

    /// From each file's path within the rule set and its content.
    pub fn load(sources: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let (mut files, mut logs) = (Vec::new(), Vec::new());
        let mut loader = Loader { rules: Self::default(), macros: HashMap::default() };
        for (path, bytes) in sources {
            let (name, text) = (Sym::new(&path), Text::decode(bytes));
            if path.ends_with("modifiers.log") {
                loader.rules.read_modifiers(&text);
            } else if path.ends_with(".log") {
                logs.push((name, text));
            } else if path.ends_with("folders.cwt") {
                loader.rules.folders.extend(text.split_whitespace().map(str::to_owned));
            } else {
                let parsed = parse(&text, Dialect::Rules);
                let problems = parsed.errors.iter().map(|error| {
                    format!("{path}:{}: {}", text.position(error.offset).line + 1, error.message)
                });
                loader.rules.problems.extend(problems);
                files.push(RuleFile { path: name, text, parsed });
            }
        }
        loader.read_tables(&files);
        logs.iter().for_each(|(path, text)| loader.rules.read_documentation(*path, text));
        loader.read_rules(&files);
        let mut rules = loader.rules;
        rules.learn_vocabulary(&files);
        rules
    }

    fn learn_vocabulary(&mut self, files: &[RuleFile]) {
        let written = files
            .iter()
            .flat_map(|file| &file.parsed.nodes)
            .flat_map(|node| [node.key, node.value]);
        let mut seen = vec![false; Sym::since(0).len()];
        for name in written.chain(self.modifiers.keys().copied()).map(Sym::folded) {
            if !std::mem::replace(&mut seen[name.index()], true) {
                self.vocabulary.extend(words_of(name.text()));
            }
        }
    }
}

impl<'a> Loader<'a> {
    fn read_tables(&mut self, files: &'a [RuleFile]) {
        let rules = &mut self.rules;
        section(files, "scopes").for_each(|(file, item)| {
            rules.scopes.add(item.key, &item.children(), file.source(item))
        });
        section(files, "scope_groups")
            .for_each(|(_, item)| rules.scopes.add_group(item.key, item.children()));
        for (file, item) in
            section(files, "links").filter(|(_, item)| item.children().get("from_data").is_none())
        {
            let link = Link {
                inputs: rules.scopes.set(item.children().values("input_scopes")),
                output: rules
                    .scopes
                    .named(item.children().values("output_scope").pop().unwrap_or_default()),
                description: Sym::new(file.options(item).description.trim()),
                source: file.source(item),
            };
            rules.links.insert(item.key.folded(), link);
        }
        for (_, item) in section(files, "modifier_categories") {
            rules.modifier_categories.insert(
                item.key.folded(),
                rules.scopes.set(item.children().values("supported_scopes")),
            );
        }
        let commands =
            section(files, "localisation_commands").chain(section(files, "localisation_links"));
        rules.localisation_commands.extend(
            commands.map(|(_, item)| if item.is_bare() { item.value } else { item.key }.folded()),
        );
        rules
            .override_modes
            .extend(section(files, "priorities").map(|(_, item)| (item.key, item.value)));
        for (_, item) in section(files, "enums").chain(section(files, "values")) {
            let members = item.children().map(|member| member.value);
            if let Some(name) = argument(item.key, "enum") {
                rules
                    .members
                    .extend(members.clone().map(|member| (Space::Enum(name), member.folded())));
                rules.enums.entry(name).or_default().extend(members);
            } else if let Some(name) = argument(item.key, "value") {
                rules.members.extend(members.map(|member| (Space::Value(name), member.folded())));
            } else if let Some(name) = argument(item.key, "complex_enum") {
                rules.open_spaces.insert(Space::Enum(name));
                rules.complex_enums.push(ComplexEnum::read(name, &item.children()));
            }
        }
    }

    fn read_rules(&mut self, files: &'a [RuleFile]) {
        let top =
            || files.iter().flat_map(|file| file.parsed.items().map(move |item| (file, item)));
        self.macros.extend(top().filter_map(|(file, item)| {
            Some((argument(item.key, "single_alias")?, (file, item, None)))
        }));
        for (file, item) in section(files, "types") {
            let Some(name) = argument(item.key, "type") else { continue };
            let kind = self.read_type(file, name, item);
            self.rules.open_spaces.insert(Space::Type(name));
            self.rules.types.push(kind);
        }
        for (file, item) in top() {
            let alias = bracketed(item.key.text()).filter(|(form, _)| *form == "alias");
            if let Some((group, key)) = alias.and_then(|(_, name)| name.split_once(':')) {
                let (group, key) = (Sym::new(group).folded(), Sym::new(key));
                let mut rule = self.read_rule(file, item, key, &[], 0);
                (rule.min, rule.max) = (0, u32::MAX);
                if let Some(logged) = self
                    .rules
                    .documented
                    .get(&(group, key.folded()))
                    .filter(|_| rule.scopes == ScopeSet::ANY)
                {
                    rule.scopes = logged.scopes;
                }
                let block = self.group(group);
                self.add(block, rule);
            } else if item.is_block()
                && self.rules.open_spaces.contains(&Space::Type(item.key.folded()))
            {
                let rule = self.read_rule(file, item, item.key, &[], 0);
                let id = RuleId(self.rules.rules.len() as u32);
                self.rules.rules.push(rule);
                self.rules
                    .types
                    .iter_mut()
                    .filter(|kind| kind.name == item.key.folded())
                    .for_each(|kind| kind.bodies.push(id));
            }
        }
    }

    fn new_block(&mut self) -> BlockId {
        self.rules.blocks.push(Block::default());
        BlockId(self.rules.blocks.len() as u32 - 1)
    }

    fn group(&mut self, name: Sym) -> BlockId {
        let block = self.rules.groups.get(&name).copied().unwrap_or_else(|| self.new_block());
        *self.rules.groups.entry(name).or_insert(block)
    }

    fn add(&mut self, block: BlockId, rule: Rule) {
        let Rules { rules, blocks, .. } = &mut self.rules;
        let (id, block) = (RuleId(rules.len() as u32), &mut blocks[block.0 as usize]);
        match rule.key {
            Some(Field::Literal(key)) => block.literals.entry(key).or_default().push(id),
            _ => block.patterns.push(id),
        }
        rules.push(rule);
    }

    pub(crate) fn read_block(
        &mut self,
        file: &'a RuleFile,
        items: Items<'a>,
        depth: usize,
    ) -> BlockId {
        let id = self.new_block();
        self.fill(id, file, items, &[], depth);
        // Rules within `subtype[...]` are exempt from counting, and the rule sets rely on that.
        let demands = |id: &RuleId| {
            self.rules.rule(*id).min > 0 && self.rules.rule(*id).conditions.is_empty()
        };
        let overloads = self
            .rules
            .block(id)
            .literals
            .values()
            .filter(|overloads| overloads.iter().all(demands));
        let mut required: Vec<_> = overloads.map(|overloads| overloads[0]).collect();
        required.sort_unstable_by_key(|id| id.0);
        self.rules.blocks[id.0 as usize].required = required;
        id
    }

    fn fill(
        &mut self,
        block: BlockId,
        file: &'a RuleFile,
        items: Items<'a>,
        conditions: &[(Sym, bool)],
        depth: usize,
    ) {
        for item in items {
            if let Some(condition) = condition(item.key) {
                self.fill(
                    block,
                    file,
                    item.children(),
                    &[conditions, &[condition]].concat(),
                    depth + 1,
                );
            } else if let Some(name) = argument(item.key, "alias_name") {
                let group = (name, self.group(name));
                let groups = &mut self.rules.blocks[block.0 as usize].groups;
                if !groups.contains(&group) {
                    groups.push(group);
                }
            } else {
                let rule = self.read_rule(file, item, item.key, conditions, depth);
                self.add(block, rule);
            }
        }
    }

    fn read_rule(
        &mut self,
        file: &'a RuleFile,
        item: Item<'a>,
        key: Sym,
        conditions: &[(Sym, bool)],
        depth: usize,
    ) -> Rule {
        let options = file.options(item);
        let (min, max, soft_min) = options.cardinality.unwrap_or((1, 1, false));
        Rule {
            key: (!item.is_bare()).then(|| Field::parse(key, &self.rules.scopes)),
            right: self.read_right(file, item, depth),
            written: (key, item.value),
            min,
            max,
            soft_min,
            severity: options.severity(),
            scopes: self.rules.scopes.set(options.values("scope")),
            change: options.scope_change(&self.rules.scopes),
            conditions: conditions.into(),
            error_if_only_match: options.get("error_if_only_match").map(|option| option.value),
            is_comparison: item.operator == Operator::Equal,
            description: if options.description.is_empty() {
                words::EMPTY
            } else {
                Sym::new(options.description.trim())
            },
            source: file.source(item),
        }
    }

    fn read_right(&mut self, file: &'a RuleFile, item: Item<'a>, depth: usize) -> Right {
        let anything = Right::Field(Field::Ignored);
        if depth > MAX_DEPTH {
            return anything;
        }
        if item.is_block() {
            return Right::Block(self.read_block(file, item.children(), depth + 1));
        }
        let Some(name) = argument(item.value, "single_alias_right") else {
            return Right::Field(Field::parse(item.value, &self.rules.scopes));
        };
        let Some(&(file, item, meaning)) = self.macros.get(&name) else { return anything };
        meaning.unwrap_or_else(|| {
            // Within itself, a macro accepts anything.
            self.macros.insert(name, (file, item, Some(anything)));
            let right = self.read_right(file, item, depth + 1);
            self.macros.insert(name, (file, item, Some(right)));
            right
        })
    }
}
