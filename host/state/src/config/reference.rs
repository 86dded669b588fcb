//! What each key means, for the docs, and who may set it.

use serde_json::Value;

pub struct Key {
    pub name: &'static str,
    /// As YAML; empty if there is none that holds everywhere.
    pub default: &'static str,
    pub meaning: &'static str,
}

const fn key(name: &'static str, default: &'static str, meaning: &'static str) -> Key {
    Key { name, default, meaning }
}

#[rustfmt::skip]
pub const KEYS: &[Key] = &[
    key("tool_resolution_mode", "standard", "`standard`: the kernel, the run's packs and grants. `all`: every enabled tool"),
    key("task_packs.<type>", "", "Replaces the packs that the manifests give a task type, or defines a type. A gated run keeps the tools that record evidence"),
    key("deny_tools", "[]", "Globs, joined from all layers. Never listed, granted or called, kernel tools included"),
    key("packs.<name>.enabled", "true", "`false` takes the pack's tools, prompts and resources away"),
    key("packs.<name>.settings.<setting>", "", "Given to the pack, if its manifest's schema takes the value"),
    key("packs.<name>.limits.memory_mb", "", "The pack's own limit, or else 256; at most 4096"),
    key("packs.<name>.limits.timeout_seconds", "", "The pack's own limit, or else 30; at most 3600"),
    key("deliver_gate_mode", "block_coding", "Which runs need a build check: coding, rca and eval; `block_all`; or `advisory` for none"),
    key("deliver_gate_task_type_overrides.<type>", "", "`advisory` lifts that need for one type; either other value imposes it"),
    key("review_gate_mode", "warn", "`block` requires a current review"),
    key("runs_root", ".trw/runs", "A folder inside the workspace"),
    key("pin_ttl_hours", "24", "How long an idle run stays reserved for a living process"),
    key("run_staleness_hours", "48", "After this and the grace, `trw-mcp gc` marks an idle run abandoned"),
    key("run_staleness_grace_hours", "12", "The grace"),
    key("environments.<name>.stage", "live", "`build`, `launch`, `live` or `handover`. An agent writes only to `build`, and to a `local` that lies in the workspace. A higher layer replaces an environment whole"),
    key("environments.<name>.path", "", "The site's folder: from the workspace or, over ssh, from the remote home"),
    key("environments.<name>.ssh", "", "`user@host`, or an alias of your ssh config. Without it the environment is on this machine"),
    key("environments.<name>.port", "", "Of ssh"),
    key("environments.<name>.ssh_options", "[]", "Further arguments of ssh, such as `[-i, ~/.ssh/deploy]`"),
    key("environments.<name>.exclude", "[]", "Patterns as in `.gitignore`, from the site's folder. Never sent, compared or deleted. Those of `local` count everywhere"),
    key("environments.<name>.commands.<command>.run", "", "A program and its arguments, run in the site's folder. No shell reads them"),
    key("environments.<name>.commands.<command>.read_only", "false", "`true` says that it changes nothing, so an agent may run it at any stage"),
    key("environments.<name>.commands.<command>.timeout_seconds", "3600", "At most 86400"),
    key("defaults.backup_before_push", "true", "Save the files that a plan replaces or deletes in an environment, and stop if that fails"),
    key("platform_url", "", "The hosted backend. Nothing is sent without one"),
    key("platform_urls", "[]", "Several, tried in order"),
    key("learning_sharing_enabled", "false", "Consent to publishing learnings"),
    key("platform_telemetry_enabled", "false", "Consent to sending search queries to the backend. No telemetry is ever sent"),
    key("prds_relative_path", "", "The folder of requirement documents"),
];

/// Whether only a person may set the dotted key. Listing those that no guard reads covers every
/// parent, every other spelling and every key to come.
pub fn is_guarded(key: &str) -> bool {
    !["pin_ttl_hours", "run_staleness_hours", "run_staleness_grace_hours", "prds_relative_path"]
        .contains(&key)
}

impl Key {
    /// For a key with no name of the user's in it.
    pub(super) fn fixed_default(&self) -> Option<Value> {
        let has_one = !self.default.is_empty() && !self.name.contains('<');
        has_one.then(|| crate::yaml::parse(self.default.as_bytes()).expect("written above"))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Config, keys};
    use super::*;

    #[test]
    fn every_key_is_described_with_the_default_that_the_code_has() {
        let mut described: Vec<_> =
            KEYS.iter().filter_map(|key| key.name.split('.').next()).collect();
        described.dedup();
        assert_eq!(described, keys::TOP_LEVEL);
        let lines =
            KEYS.iter().filter_map(|key| Some(format!("{}: {}\n", key.name, key.fixed_default()?)));
        let spelt_out = Config::from_yaml(&lines.collect::<String>());
        assert_eq!(spelt_out.problems().count(), 0);
        let values =
            |config: Config| format!("{config:?}").split("layers").next().unwrap().to_owned();
        assert_eq!(values(spelt_out), values(Config::default()));
    }

    #[test]
    fn a_key_that_a_guard_reads_is_guarded_and_so_is_its_parent() {
        for key in [
            "",
            "environments",
            "environments.prod.stage",
            "defaults",
            "deny_tools",
            "packs.deploy.enabled",
            "runs_root",
            "platform_url",
            "review_gate_mode",
            "Pin_ttl_hours",
        ] {
            assert!(is_guarded(key), "{key}");
        }
        assert!(!is_guarded("pin_ttl_hours"));
    }
}
