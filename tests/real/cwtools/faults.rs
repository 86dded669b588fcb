//! Changes that are certainly faults, and that can be known without the base game.

use std::collections::HashSet;
use std::ops::Range;

use super::outline::Pair;
use super::planter::{Fault, Plant, Planter, Site};
use super::rough::WORDS;

pub(super) const KINDS: [(&str, Plant); 6] = [
    ("misspelt key or effect", misspell),
    ("wrong type", change_type),
    ("wrong scope", misplace),
    ("missing required field", drop_field),
    ("missing localisation", drop_text),
    ("unclosed brace", drop_brace),
];

/// The blocks that keep the scope.
const TRANSPARENT: &str = "if else_if else limit and or not nor nand while hidden_effect hidden_trigger tooltip custom_tooltip immediate after option trigger allow";
/// A scope, with the effects and the triggers that work in no other of these.
const SCOPES: [(&str, [&str; 2], [&str; 2]); 6] = [
    (
        "country",
        ["set_country_flag = planted", "set_country_type = default"],
        ["has_country_flag = planted", "is_ai = yes"],
    ),
    (
        "planet",
        ["set_planet_size = 12", "clear_blockers = yes"],
        ["has_planet_flag = planted", "planet_size > 3"],
    ),
    (
        "fleet",
        ["set_fleet_flag = planted", "remove_fleet_flag = planted"],
        ["has_fleet_flag = planted"; 2],
    ),
    ("ship", ["set_ship_flag = planted", "set_disabled = no"], ["has_ship_flag = planted"; 2]),
    (
        "leader",
        ["set_leader_flag = planted", "remove_leader_flag = planted"],
        ["has_leader_flag = planted"; 2],
    ),
    (
        "species",
        ["set_species_flag = planted", "remove_species_flag = planted"],
        ["has_species_flag = planted"; 2],
    ),
];
const LINKS: [(&str, &str); 5] = [
    ("owner", "country"),
    ("space_owner", "country"),
    ("overlord", "country"),
    ("ruler", "leader"),
    ("owner_species", "species"),
];
const NUMBERS: [&str; 4] = ["int", "float", "value_field", "int_value_field"];
/// Stellaris Evolved's, which no name of the game has.
const PREFIX: &str = "tec_";

impl Site<'_> {
    /// The arguments of a script may be anything.
    fn is_argument(&self) -> bool {
        let is_call = |key: &String| {
            key == "inline_script"
                || key.len() > "fromfrom".len()
                    && !key.contains([':', '.'])
                    && !self.planter.keys.contains_key(key)
        };
        let parents = self.parents();
        parents.len() != 1 && parents.last().is_none_or(is_call) || parents == ["inline_script"]
    }

    /// What the rules say that the key takes.
    fn forms(&self) -> Option<&HashSet<String>> {
        self.planter.keys.get(&self.key().to_lowercase()).filter(|_| !self.is_argument())
    }

    fn is_in(&self, group: &str, key: &str) -> bool {
        self.planter.aliases.contains_key(&format!("{group}:{}", key.to_lowercase()))
    }

    /// Where the nearest event, iterator or link says it.
    fn scope(&self) -> Option<&'static str> {
        let parents = self.parents();
        let at = parents.iter().rposition(|key| !TRANSPARENT.split(' ').any(|it| it == key))?;
        let opener = &parents[at];
        let is_iterator = self.is_in("effect", opener) || self.is_in("trigger", opener);
        let named = match opener.split('_').collect::<Vec<_>>()[..] {
            [scope, "event"] if at == 0 && parents.len() > 1 => scope,
            ["every" | "random" | "any" | "ordered", .., scope] if is_iterator => scope,
            _ => LINKS.iter().find(|(link, _)| link == opener)?.1,
        };
        SCOPES.iter().map(|(scope, ..)| *scope).find(|scope| *scope == named)
    }
}

/// A key of the rules, a modifier, or a call of the mod's own scripted effect or trigger.
fn misspell(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    let is_known = |key: &str| {
        let key = key.to_lowercase();
        site.planter.keys.contains_key(&key) || site.planter.callable.contains(&key)
    };
    let wrong = site.slip(&mut random)?;
    (!site.is_argument() && is_known(site.key()) && !is_known(&wrong))
        .then(|| site.with_key(&wrong))
}

fn change_type(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    let (value, forms) = (site.value(), site.forms()?);
    let takes = |any: &[&str]| any.iter().any(|form| forms.contains(*form));
    let takes_only = |all: &[&str]| forms.iter().all(|form| all.contains(&&form[..]));
    let (is_bool, is_number) = (["yes", "no"].contains(&value), value.parse::<f64>().is_ok());
    let wrong = match random.u8(..7) {
        _ if takes(&["scalar"]) => return None,
        0 if is_bool && !takes(&NUMBERS) => "12",
        1 if is_bool && takes_only(&["bool", "yes", "no", ""]) => "true",
        2 if is_number && !takes(&["bool", "yes"]) => "yes",
        3 if is_number => random.choice(["1,5", "1.2.3", "10o"])?,
        // Elsewhere a word may be a variable that the game sets.
        4 if is_number && takes_only(&["int", "float", ""]) => random.choice(WORDS)?,
        5 if (is_bool || is_number) && !takes(&[""]) => "{ value = 1 }",
        6 if value.starts_with('{') && takes_only(&[""]) => "yes",
        _ => return None,
    };
    Some(site.with_value(wrong))
}

/// Puts an effect or trigger of another scope before one that is there.
fn misplace(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    let here = site.scope()?;
    let (_, effects, triggers) = random.choice(SCOPES).filter(|(scope, ..)| *scope != here)?;
    let choices = match (site.is_in("effect", site.key()), site.is_in("trigger", site.key())) {
        (true, false) => effects,
        (false, true) => triggers,
        _ => return None,
    };
    let at = site.pair.key.start;
    Some(site.replace(at..at, &format!("{} ", random.choice(choices)?), at))
}

/// One that every block form of an effect or trigger requires, or an event's id.
fn drop_field(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    let (parents, key) = (site.parents(), site.key().to_lowercase());
    let (name, parent) = (parents.last()?, &site.script.pairs[*site.pair.parents.last()?]);
    let aliases =
        ["effect", "trigger"].map(|group| site.planter.aliases.get(&format!("{group}:{name}")));
    let forms: Vec<_> = aliases.into_iter().flatten().flatten().collect();
    // `modifier` and the like are also plain keys, with other fields.
    let is_plain_too = parents.len() == 1 && !site.script.path.starts_with("events/");
    let is_required =
        !forms.is_empty() && !is_plain_too && forms.iter().all(|fields| fields.contains(&key));
    let is_twin = |other: &&Pair| {
        Site { pair: other, ..site }.key().eq_ignore_ascii_case(&key)
            && other.parents == site.pair.parents
    };
    (is_required && site.script.pairs.iter().filter(is_twin).count() == 1)
        .then(|| site.replace(site.pair.key.start..site.pair.value.end, "", parent.key.start))
}

/// In one of several languages, or in all if the key is plainly the mod's own.
fn drop_text(planter: &mut Planter) -> Option<Fault> {
    let (site, mut random) = planter.draw();
    site.forms()?;
    let mut fault = site.without_text()?;
    let language = |path: &str| path.rsplit_once("l_").map(|(_, end)| end.to_owned());
    let chosen = language(&random.choice(&fault.edits)?.0);
    if random.bool() && fault.edits.iter().any(|(path, _)| language(path) != chosen) {
        fault.edits.retain(|(path, _)| language(path) == chosen);
        return Some(fault);
    }
    let key = site.value().trim_matches('"');
    let file = site.script.path.strip_prefix("events/");
    let is_new = file.is_some_and(|name| name.starts_with(char::is_alphabetic));
    let is_its_event = |pair| {
        let id = Site { pair, ..site };
        id.key() == "id"
            && id.pair.parents == site.pair.parents[..1]
            && key.starts_with(&format!("{}.", id.value()))
    };
    (key.starts_with(PREFIX) || is_new && site.script.pairs.iter().any(is_its_event))
        .then_some(fault)
}

fn drop_brace(planter: &mut Planter) -> Option<Fault> {
    let (site, _) = planter.draw();
    let Range { start, end } = site.pair.value;
    (site.value().starts_with('{') && site.value().ends_with('}'))
        .then(|| site.replace(end - 1..end, "", start))
}
