//! Modifiers. The log lists the base game's; a mod's definitions bring more into being.

use pdx_rules::{Scopes, Severity, Space};
use pdx_script::{Node, Sym};

use super::Checker;
use crate::findings::code;
use crate::harvest::ECONOMIC_KEY;

/// An instance of one of these types gets every modifier that the log has for the example.
const EXAMPLES: [(&str, &[&str]); 17] = [
    ("councilor", &["councilor_ruler_democratic"]),
    ("job", &["miner", "soldier"]),
    ("resource", &["minerals"]),
    ("ship_size", &["corvette"]),
    ("planet_class", &["pc_desert"]),
    ("district", &["district_mining"]),
    ("building", &["building_foundry_1"]),
    ("ethos", &["ethic_militarist"]),
    ("social_strata", &["worker"]),
    ("species_archetype", &["biological"]),
    ("leader_class", &["scientist"]),
    ("technology_category", &["biology"]),
    ("country_type", &["swarm"]),
    ("pop_faction", &["imperialist"]),
    ("espionage_operation_category", &["op_cat_sabotage"]),
    ("trait", &["trait_strong"]),
    ("component_tags", &["weapon_type_energy"]),
];
const MAX_NAME_BYTES: usize = 160;

impl Checker<'_> {
    pub(super) fn is_modifier(&mut self, key: Sym) -> bool {
        let name = key.text();
        self.rules.modifiers.contains_key(&key)
            || (self.project.is_some()
                && name.len() <= MAX_NAME_BYTES
                && (self.is_economic(name) || self.is_generated(name)))
    }

    fn is_instance(&mut self, kind: &str, name: &str) -> bool {
        self.knows(Space::Type(Sym::new(kind)), Sym::new(name))
    }

    /// `CATEGORY[_RESOURCE]_produces_mult` and the like.
    fn is_economic(&mut self, name: &str) -> bool {
        let strip = |name: &'_ str, endings: &[&str]| {
            endings.iter().find_map(|ending| name.strip_suffix(ending).map(str::len))
        };
        let flows = ["_produces", "_cost", "_upkeep", "_logistics"];
        let Some(length) =
            strip(name, &["_add", "_mult"]).and_then(|length| strip(&name[..length], &flows))
        else {
            return false;
        };
        let stem = &name[..length];
        let splits = stem.match_indices('_').map(|(at, _)| (&stem[..at], &stem[at + 1..]));
        splits.chain([(stem, "")]).any(|(category, resource)| {
            let is_logged = || {
                self.rules
                    .modifiers
                    .contains_key(&Sym::new(&format!("country_resource_max_{resource}_add")))
            };
            (resource.is_empty() || is_logged() || self.is_instance("resource", resource))
                && (self.is_instance("economic_category", category)
                    || self.is_instance(ECONOMIC_KEY, category))
        })
    }

    fn is_generated(&mut self, name: &str) -> bool {
        let rules = self.rules;
        let cuts = || name.match_indices('_').map(|(at, _)| at);
        for start in [0].into_iter().chain(cuts().map(|at| at + 1)) {
            for end in cuts().chain([name.len()]).filter(|&end| end > start) {
                let (before, inner, after) =
                    (&name[..start], Sym::new(&name[start..end]), &name[end..]);
                let Some(index) = self.index_for(inner) else { return false };
                for found in index.named(inner).filter(|found| !found.file.hidden) {
                    let (Space::Type(kind) | Space::Enum(kind)) = found.definition.space else {
                        continue;
                    };
                    let mut declared =
                        rules.type_named(kind).into_iter().flat_map(|kind| &kind.modifiers);
                    let mut examples = EXAMPLES
                        .iter()
                        .filter(|(name, _)| *name == kind.text())
                        .flat_map(|(_, examples)| *examples);
                    if declared.any(|modifier| {
                        modifier.pattern.text().split_once('$') == Some((before, after))
                    }) || examples.any(|example| {
                        rules.modifiers.contains_key(&Sym::new(&[before, example, after].concat()))
                    }) {
                        return true;
                    }
                }
            }
        }
        false
    }

    pub(super) fn modifier_use(&mut self, name: Sym, item: &Node, scopes: Scopes) {
        if item.value.number() == Some(0.0) && !self.is_expanded(item.start) {
            self.report(code::ZERO_MODIFIER, Severity::Warning, item.start, || {
                format!("`{name}` is 0, and so does nothing.")
            });
        }
        let rules = self.rules;
        let Some(categories) = rules.modifiers.get(&name.folded()) else { return };
        let reaches = |category| {
            rules
                .modifier_categories
                .get(&Sym::new(category).folded())
                .is_none_or(|set| set.admits(scopes.this()))
        };
        // The log itself says that a category only suggests where a modifier works.
        if !categories.text().split(", ").any(reaches) {
            let message = || {
                format!(
                    "`{name}` is meant for {categories}, and may do nothing in {} scope.",
                    rules.scopes.label(scopes.this())
                )
            };
            self.report(code::WRONG_SCOPE, Severity::Hint, item.start, message);
        }
    }
}
