//! Plants one fault at a random place of a mod. It never asks the engine where.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use fastrand::Rng;

use super::files_under;
use super::outline::{Pair, pairs};

/// Gives `None` if the place that it drew does not suit.
type Plant = fn(&mut Planter) -> Option<Fault>;

pub(super) const KINDS: [(&str, Plant); 6] = [
    ("misspelt key or effect", misspell),
    ("wrong type", change_type),
    ("wrong scope", misplace),
    ("missing required field", drop_field),
    ("missing localisation", drop_text),
    ("unclosed brace", drop_brace),
];

const REQUIRED: [(&str, &str); 10] = [
    ("add_modifier", "modifier"),
    ("add_opinion_modifier", "who"),
    ("country_event", "id"),
    ("planet_event", "id"),
    ("set_variable", "which"),
    ("change_variable", "which"),
    ("check_variable", "which"),
    ("set_timed_country_flag", "flag"),
    ("set_relation_flag", "who"),
    ("create_leader", "class"),
];
const COUNTRY_EFFECTS: [&str; 3] =
    ["set_country_flag = planted", "add_edict = planted", "set_country_type = default"];
const PLANET_EFFECTS: [&str; 3] =
    ["set_planet_flag = planted", "set_planet_size = 12", "clear_blockers = yes"];

pub(super) struct Fault {
    pub(super) edited: String,
    pub(super) content: String,
    /// Where it must be reported.
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) what: String,
}

struct Script {
    path: String,
    text: String,
    pairs: Vec<Pair>,
}

pub(super) struct Planter {
    random: Rng,
    scripts: Vec<Script>,
    /// Every pair of every script.
    places: Vec<(usize, usize)>,
    /// Each key of the rules, with all that it is said to take.
    keys: HashMap<String, HashSet<String>>,
    english: Vec<(String, String)>,
}

impl Planter {
    pub(super) fn new(root: &Path, rules: &Path, seed: u64) -> Self {
        let read = |root: &Path, folder, ending| {
            let files = files_under(root, folder).into_iter().filter(|path| path.ends_with(ending));
            files
                .filter_map(|path| Some((path.clone(), fs::read_to_string(root.join(path)).ok()?)))
                .collect::<Vec<_>>()
        };
        let mut keys = HashMap::<_, HashSet<_>>::new();
        for (_, text) in read(rules, ".", ".cwt") {
            let text = text.replace("==", "=");
            for pair in pairs(&text) {
                let key =
                    text[pair.key].trim_end_matches(']').rsplit(':').next().unwrap().to_lowercase();
                keys.entry(key)
                    .or_default()
                    .insert(text[pair.value].split(['[', '{']).next().unwrap().to_owned());
            }
        }
        let scripts = [read(root, "common", ".txt"), read(root, "events", ".txt")].concat();
        let scripts = scripts.into_iter().filter(|(path, _)| !path.contains("inline_scripts"));
        let scripts: Vec<_> =
            scripts.map(|(path, text)| Script { path, pairs: pairs(&text), text }).collect();
        let places = scripts
            .iter()
            .enumerate()
            .flat_map(|(script, Script { pairs, .. })| {
                (0..pairs.len()).map(move |pair| (script, pair))
            })
            .collect();
        Self {
            random: Rng::with_seed(seed),
            scripts,
            places,
            keys,
            english: read(root, "localisation", "_l_english.yml"),
        }
    }

    fn draw(&mut self) -> (Site<'_>, Rng) {
        let (script, pair) = self.places[self.random.usize(..self.places.len())];
        let (random, script) = (self.random.fork(), &self.scripts[script]);
        (Site { planter: self, script, pair: &script.pairs[pair] }, random)
    }
}

struct Site<'a> {
    planter: &'a Planter,
    script: &'a Script,
    pair: &'a Pair,
}

impl Site<'_> {
    fn key(&self) -> &str {
        &self.script.text[self.pair.key.clone()]
    }

    fn value(&self) -> &str {
        &self.script.text[self.pair.value.clone()]
    }

    fn parents(&self) -> Vec<&str> {
        self.pair
            .parents
            .iter()
            .map(|&parent| &self.script.text[self.script.pairs[parent].key.clone()])
            .collect()
    }

    /// What the rules say that the key takes. The arguments of a script may be anything, so none there.
    fn forms(&self) -> Option<&HashSet<String>> {
        let (parents, keys) = (self.parents(), &self.planter.keys);
        let is_call = |key: &&str| {
            key.len() > "fromfrom".len()
                && !key.contains([':', '.'])
                && !keys.contains_key(&key.to_lowercase())
        };
        keys.get(&self.key().to_lowercase())
            .filter(|_| parents.len() == 1 || parents.last().is_some_and(|parent| !is_call(parent)))
    }

    fn replace(&self, range: Range<usize>, with: &str, reported_at: usize) -> Fault {
        let Script { path, text, .. } = self.script;
        Fault {
            edited: path.clone(),
            content: [&text[..range.start], with, &text[range.end..]].concat(),
            file: path.clone(),
            line: text[..reported_at].matches('\n').count() + 1,
            what: format!("`{}` became `{with}` at `{}`", &text[range], self.key()),
        }
    }
}

fn misspell(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    site.forms()?;
    let mut letters: Vec<_> = site.key().chars().collect();
    let at = random.choice(1..letters.len()).filter(|_| letters.len() >= 4)?;
    match random.u8(..4) {
        0 => letters.swap(at - 1, at),
        1 => _ = letters.remove(at),
        2 => letters.insert(at, letters[at]),
        _ => letters[at] = random.lowercase(),
    }
    let wrong = String::from_iter(letters);
    (!site.planter.keys.contains_key(&wrong.to_lowercase()))
        .then(|| site.replace(site.pair.key.clone(), &wrong, site.pair.key.start))
}

fn change_type(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    let (wrong, excuses): (_, &[_]) = match site.value() {
        "yes" | "no" => ("12", &["int", "float", "value_field", "int_value_field", "scalar"]),
        number if number.parse::<f64>().is_ok() => ("yes", &["bool", "yes", "scalar"]),
        _ => return None,
    };
    let forms = site.forms()?;
    (!excuses.iter().any(|form| forms.contains(*form)))
        .then(|| site.replace(site.pair.value.clone(), wrong, site.pair.value.start))
}

fn misplace(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    let effects = match (site.key(), &site.parents()[..]) {
        ("immediate", ["country_event"]) | ("every_country" | "random_country", _) => {
            PLANET_EFFECTS
        }
        ("immediate", ["planet_event" | "ship_event" | "fleet_event"])
        | (
            "every_owned_planet" | "random_owned_planet" | "every_owned_leader" | "every_system",
            _,
        ) => COUNTRY_EFFECTS,
        _ => return None,
    };
    let inside = site.pair.value.start + 1;
    Some(site.replace(inside..inside, &format!(" {} ", random.choice(effects)?), inside))
}

fn drop_field(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    let parent = &site.script.pairs[*site.pair.parents.last()?];
    let is_required = REQUIRED.contains(&(site.parents().last()?, site.key()));
    is_required
        .then(|| site.replace(site.pair.key.start..site.pair.value.end, "", parent.key.start))
}

/// Deletes the English text of a key that a script uses.
fn drop_text(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    site.forms().filter(|_| {
        ["title", "desc", "name", "text", "custom_tooltip", "fail_text"].contains(&site.key())
    })?;
    let entry = format!("{}:", site.value().trim_matches('"'));
    let is_entry = |line: &&str| line.trim_start().starts_with(&entry);
    let mut homes = site
        .planter
        .english
        .iter()
        .filter(|(_, text)| text.contains(&entry) && text.lines().any(|line| is_entry(&line)));
    let (path, text) = homes.next().filter(|_| homes.next().is_none())?;
    let content = text.split_inclusive('\n').filter(|line| !is_entry(line)).collect();
    Some(Fault {
        edited: path.clone(),
        content,
        what: format!("{entry} left {path}"),
        ..site.replace(0..0, "", site.pair.value.start)
    })
}

fn drop_brace(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    let Range { start, end } = site.pair.value;
    (site.value().starts_with('{') && site.value().ends_with('}'))
        .then(|| site.replace(end - 1..end, "", start))
}
