//! Which tools a call may use: a pure function of the catalog, the config, the run and the grants.

use std::sync::Arc;

use trw_manifest::{Manifest, TaskType, ToolName};
use trw_state::config::{Config, ResolutionMode};

use crate::Tool;
use crate::catalog::Catalog;

pub(crate) struct Surface<'a> {
    pub(crate) config: &'a Config,
    pub(crate) run: RunKind<'a>,
    pub(crate) granted: Vec<ToolName>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum RunKind<'a> {
    None,
    Open { task_type: &'a TaskType, is_gated: bool },
    Unreadable,
}

/// Why a tool is not on the surface.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Masked {
    Denied,
    Disabled,
    ConfigBroken,
    RunUnreadable,
    /// The only one that a grant lifts.
    NotSelected,
}

impl<'a> Surface<'a> {
    pub(crate) fn ungranted(config: &'a Config, run: RunKind<'a>) -> Self {
        Self { config, run, granted: Vec::new() }
    }

    pub(crate) fn tools(&self, catalog: &Catalog) -> Vec<Arc<Tool>> {
        catalog.tools.iter().filter(|tool| self.admits(tool).is_ok()).cloned().collect()
    }

    pub(crate) fn admits(&self, tool: &Tool) -> Result<(), Masked> {
        if self.config.denies(tool.name.as_str()) {
            return Err(Masked::Denied);
        }
        let Some(pack) = tool.pack() else { return Ok(()) };
        let needed_by_gate =
            matches!(self.run, RunKind::Open { is_gated: true, .. }) && tool.records_evidence();
        match self.selects(pack.manifest()) {
            Err(Masked::NotSelected) if needed_by_gate || self.granted.contains(&tool.name) => {
                Ok(())
            }
            verdict => verdict,
        }
    }

    /// Whether the pack is on the surface as a whole.
    pub(crate) fn selects(&self, pack: &Manifest) -> Result<(), Masked> {
        if self.config.is_unguarded() {
            return Err(Masked::ConfigBroken);
        }
        if !self.config.is_enabled(&pack.name) {
            return Err(Masked::Disabled);
        }
        let selected = match self.run {
            RunKind::Unreadable => return Err(Masked::RunUnreadable),
            _ if self.config.tool_resolution_mode == ResolutionMode::All => true,
            RunKind::None => false,
            RunKind::Open { task_type, .. } => match self.config.task_packs.get(task_type) {
                Some(packs) => packs.contains(&pack.name),
                None => pack.task_types.contains(task_type),
            },
        };
        if selected { Ok(()) } else { Err(Masked::NotSelected) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::sample::subsequence;
    use serde_json::json;
    use trw_sandbox::{Code, Pack, Sandbox};
    use trw_state::Folder;

    use super::*;

    fn catalog() -> Catalog {
        let tool = |name, effect| json!({"name": name, "description": "d", "effect": effect, "input_schema": {"type": "object"}});
        let packs = [
            json!({"name": "nav", "task_types": ["coding"], "tools": [tool("search", "read")]}),
            json!({"name": "check", "task_types": ["coding"], "capabilities": [{"evidence": ["build"]}],
                "tools": [tool("record", "record"), tool("peek", "read")]}),
            json!({"name": "extra", "tools": [tool("one", "read"), tool("two", "read")]}),
        ];
        let mut catalog = Catalog::of_kernel(true, false);
        for mut pack in packs {
            pack["version"] = json!("1.0.0");
            pack["description"] = json!("");
            let sandbox = Sandbox::new(Folder::existing("unused".into()));
            catalog
                .add(Pack::new(sandbox, serde_json::from_value(pack).unwrap(), Code::Embedded(&[])))
                .unwrap();
        }
        catalog
    }

    #[test]
    fn the_surface_follows_config_run_and_grants() {
        let (coding, audit) = ("coding".parse().unwrap(), "audit".parse().unwrap());
        let open = |task_type, is_gated| RunKind::Open { task_type, is_gated };
        let cases = [
            ("", RunKind::None, "", ""),
            ("", RunKind::None, "one", "one"),
            ("", open(&coding, true), "", "search record peek"),
            ("", open(&coding, true), "two", "search record peek two"),
            ("", RunKind::Unreadable, "one", ""),
            ("tool_resolution_mode: all", RunKind::None, "", "search record peek one two"),
            ("tool_resolution_mode: all\ndeny_tools: ['*e*']", RunKind::None, "one", "two"),
            ("task_packs: {coding: [extra]}", open(&coding, false), "", "one two"),
            ("task_packs: {coding: []}", open(&coding, true), "", "record"),
            ("task_packs: {audit: [nav]}", open(&audit, false), "", "search"),
            ("packs: {check: {enabled: no}}", open(&coding, true), "peek", "search"),
            ("deny_tools: [record]", open(&coding, true), "record", "search peek"),
            ("deny_tools: 3\ntool_resolution_mode: all", open(&coding, true), "one", ""),
            ("packs: {nav: {enable: false}}", open(&coding, true), "", ""),
        ];
        let catalog = catalog();
        for (yaml, run, grant, expected) in cases {
            let config = Config::from_yaml(yaml);
            let surface =
                Surface { config: &config, run, granted: grant.parse().into_iter().collect() };
            let shown = catalog
                .tools
                .iter()
                .filter(|tool| tool.pack().is_some() && surface.admits(tool).is_ok());
            let shown: Vec<_> = shown.map(|tool| tool.name.as_str()).collect();
            assert_eq!(shown.join(" "), expected, "{yaml:?} {run:?} {grant:?}");
        }
    }

    const PACKS: [(&str, &[&str]); 3] =
        [("nav", &["search"]), ("check", &["record", "peek"]), ("extra", &["one", "two"])];

    fn some_packs() -> impl Strategy<Value = Vec<&'static str>> {
        subsequence(PACKS.map(|(pack, _)| pack).to_vec(), 0..=3)
    }

    fn tools_of(packs: &[&str]) -> BTreeSet<&'static str> {
        let chosen = PACKS.iter().filter(|(pack, _)| packs.contains(pack));
        chosen.flat_map(|(_, tools)| *tools).copied().collect()
    }

    fn some_tools() -> impl Strategy<Value = Vec<&'static str>> {
        subsequence(Vec::from_iter(tools_of(&["nav", "check", "extra"])), 0..=3)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// The model: what is selected, granted or needed by the gate, less what is denied or disabled.
        #[test]
        fn the_surface_agrees_with_a_model_in_sets(
            is_all in prop::bool::weighted(0.2),
            run in prop::option::weighted(0.8, (prop::sample::select(&["coding", "audit"][..]), any::<bool>())),
            of_coding in prop::option::of(some_packs()),
            disabled in some_packs(),
            denied in some_tools(),
            granted in some_tools(),
        ) {
            let selected = match run {
                _ if is_all => vec!["nav", "check", "extra"],
                Some(("coding", _)) => of_coding.clone().unwrap_or(vec!["nav", "check"]),
                _ => vec![],
            };
            let mut expected = tools_of(&selected);
            expected.extend(granted.iter().copied().chain(run.filter(|(_, is_gated)| *is_gated).map(|_| "record")));
            expected.retain(|tool| !denied.contains(tool) && !tools_of(&disabled).contains(tool));

            let config = json!({
                "tool_resolution_mode": if is_all { "all" } else { "standard" },
                "task_packs": of_coding.map_or(json!({}), |packs| json!({"coding": packs})),
                "packs": serde_json::Value::from_iter(disabled.iter().map(|pack| (*pack, json!({"enabled": false})))),
                "deny_tools": denied,
            });
            let run = run.map(|(task_type, is_gated)| (task_type.parse().unwrap(), is_gated));
            let surface = Surface {
                config: &Config::from_yaml(&config.to_string()),
                run: run.as_ref().map_or(RunKind::None, |(task_type, is_gated)| RunKind::Open { task_type, is_gated: *is_gated }),
                granted: granted.iter().map(|tool| tool.parse().unwrap()).collect(),
            };
            let tools = surface.tools(&catalog());
            let of_packs = tools.iter().filter(|tool| tool.pack().is_some());
            prop_assert_eq!(of_packs.map(|tool| tool.name.as_str()).collect::<BTreeSet<_>>(), expected);
        }
    }
}
