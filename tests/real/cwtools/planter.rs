//! Draws places in a mod and edits them. It never asks the engine where.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use fastrand::Rng;

use super::files_under;
use super::outline::{Pair, pairs};

/// Gives `None` if the place that it drew does not suit.
pub(super) type Plant = fn(&mut Planter) -> Option<Fault>;

pub(super) struct Fault {
    /// Paths, with their new content.
    pub(super) edits: Vec<(String, String)>,
    /// Where it must be reported.
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) what: String,
}

pub(super) struct Script {
    pub(super) path: String,
    pub(super) text: String,
    pub(super) pairs: Vec<Pair>,
}

pub(super) struct Planter {
    random: Rng,
    scripts: Vec<Script>,
    /// Every pair of every script.
    places: Vec<(usize, usize)>,
    /// Each key of the rules and each logged modifier, with all that it is said to take. A block is
    /// the empty form.
    pub(super) keys: HashMap<String, HashSet<String>>,
    /// Such as `effect:add_modifier`, with the fields that each of its block forms requires.
    pub(super) aliases: HashMap<String, Vec<HashSet<String>>>,
    /// The mod's own scripted effects and triggers.
    pub(super) callable: HashSet<String>,
    texts: Vec<(String, String)>,
}

fn read(root: &Path, folder: &str, ending: &str) -> Vec<(String, String)> {
    let files = files_under(root, folder).into_iter().filter(|path| path.ends_with(ending));
    files
        .filter_map(|path| Some((path.clone(), fs::read_to_string(root.join(path)).ok()?)))
        .collect()
}

/// Those of the rule `block` that have no cardinality of their own.
fn required_fields(text: &str, pairs: &[Pair], block: usize) -> HashSet<String> {
    let inner = pairs[block + 1..].iter().take_while(|pair| !pair.parents.is_empty());
    let required = inner.filter(|pair| {
        let above = text[..pair.key.start].lines().rev().map(str::trim);
        let mut options = above.take_while(|line| line.is_empty() || line.starts_with('#'));
        pair.parents.len() == 1 && !options.any(|line| line.contains("cardinality"))
    });
    required.map(|pair| text[pair.key.clone()].to_lowercase()).collect()
}

impl Planter {
    pub(super) fn new(root: &Path, rules: &Path, seed: u64) -> Self {
        let (mut keys, mut aliases) =
            (HashMap::<_, HashSet<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (_, text) in read(rules, ".", ".cwt") {
            let text = text.replace("==", "=");
            let pairs = pairs(&text);
            for (at, pair) in pairs.iter().enumerate() {
                let key = text[pair.key.clone()].trim_end_matches(']').to_lowercase();
                let form = text[pair.value.clone()].split(['[', '{']).next().unwrap();
                keys.entry(key.rsplit(':').next().unwrap().to_owned())
                    .or_default()
                    .insert(form.to_owned());
                if let Some(alias) = key.strip_prefix("alias[") {
                    let fields = form.is_empty().then(|| required_fields(&text, &pairs, at));
                    aliases.entry(alias.to_owned()).or_default().extend(fields);
                }
            }
        }
        for (_, log) in read(rules, "logs", "modifiers.log") {
            for (name, _) in log.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(','))
            {
                keys.entry(name.to_lowercase()).or_default().insert("float".to_owned());
            }
        }
        let scripts = [read(root, "common", ".txt"), read(root, "events", ".txt")].concat();
        let scripts = scripts.into_iter().filter(|(path, _)| !path.contains("inline_scripts"));
        let scripts: Vec<_> =
            scripts.map(|(path, text)| Script { path, pairs: pairs(&text), text }).collect();
        let (mut places, mut callable) = (Vec::new(), HashSet::new());
        for (at, Script { path, text, pairs }) in scripts.iter().enumerate() {
            places.extend((0..pairs.len()).map(|pair| (at, pair)));
            if path.contains("/scripted_effects/") || path.contains("/scripted_triggers/") {
                let top = pairs.iter().filter(|pair| pair.parents.is_empty());
                callable.extend(top.map(|pair| text[pair.key.clone()].to_lowercase()));
            }
        }
        let texts = read(root, "localisation", ".yml");
        Self { random: Rng::with_seed(seed), scripts, places, keys, aliases, callable, texts }
    }

    pub(super) fn draw(&mut self) -> (Site<'_>, Rng) {
        let (script, pair) = self.places[self.random.usize(..self.places.len())];
        let (random, script) = (self.random.fork(), &self.scripts[script]);
        (Site { planter: self, script, pair: &script.pairs[pair] }, random)
    }
}

pub(super) struct Site<'a> {
    pub(super) planter: &'a Planter,
    pub(super) script: &'a Script,
    pub(super) pair: &'a Pair,
}

impl<'a> Site<'a> {
    pub(super) fn key(&self) -> &'a str {
        &self.script.text[self.pair.key.clone()]
    }

    pub(super) fn value(&self) -> &'a str {
        &self.script.text[self.pair.value.clone()]
    }

    /// In lower case, the outermost first.
    pub(super) fn parents(&self) -> Vec<String> {
        let key = |&parent: &usize| {
            self.script.text[self.script.pairs[parent].key.clone()].to_lowercase()
        };
        self.pair.parents.iter().map(key).collect()
    }

    pub(super) fn replace(&self, range: Range<usize>, with: &str, reported_at: usize) -> Fault {
        let Script { path, text, .. } = self.script;
        Fault {
            edits: vec![(path.clone(), [&text[..range.start], with, &text[range.end..]].concat())],
            file: path.clone(),
            line: text[..reported_at].matches('\n').count() + 1,
            what: format!("{:.60?} became `{with}` at `{}`", &text[range], self.key()),
        }
    }

    pub(super) fn with_key(&self, key: &str) -> Fault {
        self.replace(self.pair.key.clone(), key, self.pair.key.start)
    }

    pub(super) fn with_value(&self, value: &str) -> Fault {
        self.replace(self.pair.value.clone(), value, self.pair.value.start)
    }

    /// The key with one slip of the keyboard.
    pub(super) fn slip(&self, random: &mut Rng) -> Option<String> {
        let mut letters: Vec<_> = self.key().chars().collect();
        let at = random.choice(1..letters.len()).filter(|_| letters.len() >= 4)?;
        match random.u8(..4) {
            0 => letters.swap(at - 1, at),
            1 => _ = letters.remove(at),
            2 => letters.insert(at, letters[at]),
            _ => letters[at] = random.lowercase(),
        }
        Some(String::from_iter(letters)).filter(|wrong| !wrong.eq_ignore_ascii_case(self.key()))
    }

    /// Deletes the text that the value names, with one edit for each file that has it.
    pub(super) fn without_text(&self) -> Option<Fault> {
        if !["title", "desc", "name", "text", "custom_tooltip", "fail_text"].contains(&self.key()) {
            return None;
        }
        let entry = format!("{}:", self.value().trim_matches('"'));
        let is_entry = |line: &&str| line.trim_start().starts_with(&entry);
        let homes =
            self.planter.texts.iter().filter(|(_, text)| {
                text.contains(&entry) && text.lines().any(|line| is_entry(&line))
            });
        let rest =
            |text: &String| text.split_inclusive('\n').filter(|line| !is_entry(line)).collect();
        let edits: Vec<_> = homes.map(|(path, text)| (path.clone(), rest(text))).collect();
        (!edits.is_empty()).then(|| Fault {
            edits,
            what: format!("{entry} was deleted"),
            ..self.with_value("")
        })
    }
}
