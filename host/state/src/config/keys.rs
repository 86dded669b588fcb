//! Every config key: its name, and how its value is read.

use globset::Glob;
use serde::Serialize;
use serde_json::Value;
use trw_manifest::{Limits, PackName, TaskType};

use super::Environment;
use super::values::{flag, glob, inner_folder, list, name, positive, text, word};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResolutionMode {
    #[default]
    Standard,
    All,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GateMode {
    Advisory,
    #[default]
    BlockCoding,
    BlockAll,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewMode {
    #[default]
    Warn,
    Block,
}

/// One key with a good value.
#[derive(Debug, Clone, PartialEq)]
pub enum Setting {
    ResolutionMode(ResolutionMode),
    TaskPacks(TaskType, Vec<PackName>),
    DenyTools(Vec<Glob>),
    PackEnabled(PackName, bool),
    PackSetting(PackName, String, Value),
    /// A top-level key of the Python server's, given to each pack that has a setting of that name.
    Shared(String, Value),
    Environment(String, Box<Environment>),
    BackupBeforePush(bool),
    PackMemory(PackName, u32),
    PackTimeout(PackName, f64),
    GateMode(GateMode),
    GateModeFor(TaskType, GateMode),
    ReviewMode(ReviewMode),
    RunsRoot(String),
    PinTtlHours(f64),
    StalenessHours(f64),
    StalenessGraceHours(f64),
}

pub(super) const TOP_LEVEL: &[&str] = &[
    "tool_resolution_mode",
    "task_packs",
    "deny_tools",
    "packs",
    "deliver_gate_mode",
    "deliver_gate_task_type_overrides",
    "review_gate_mode",
    "runs_root",
    "pin_ttl_hours",
    "run_staleness_hours",
    "run_staleness_grace_hours",
    "environments",
    "defaults",
    "platform_url",
    "platform_urls",
    "learning_sharing_enabled",
    "platform_telemetry_enabled",
    "prds_relative_path",
];

/// A fault under one of these could only loosen a guard, so no default may stand in for it.
pub(super) const GUARDS: &[&str] = &["deny_tools", "packs", "environments"];

pub(super) const SECRETS: &[&str] = &["platform_api_key", "api_key"];

/// The Python server's keys that mean nothing here.
pub(super) const INERT: &[&str] = &[
    "auto_upgrade",
    "backend_url",
    "build_check_enabled",
    "checkpoint_suggest_hours",
    "claude_md_max_lines",
    "cleanup_on_boot",
    "compact_after_turns",
    "ctx_isolation_enabled",
    "debug",
    "dedup_enabled",
    "embeddings_enabled",
    "evidence_receipt_mode",
    "framework_version",
    "llm_enabled",
    "minimal_after_turns",
    "observation_masking",
    "phase_exposure_enabled",
    "recall_max_results",
    "recall_utility_lambda",
    "response_format",
    "target_platforms",
    "task_root",
    "team_sync_enabled",
    "telemetry_enabled",
    "trw_dir",
    "user_tier_enabled",
];

/// If `path` holds further keys, those of them that have fixed names.
pub(super) fn section(path: &[&str]) -> Option<&'static [&'static str]> {
    match path {
        [] => Some(TOP_LEVEL),
        ["task_packs" | "packs" | "deliver_gate_task_type_overrides" | "environments"]
        | ["packs", _, "settings"] => Some(&[]),
        ["defaults"] => Some(&["backup_before_push"]),
        ["packs", _] => Some(&["enabled", "settings", "limits"]),
        ["packs", _, "limits"] => Some(&["memory_mb", "timeout_seconds"]),
        _ => None,
    }
}

/// `Ok(None)` if there is no such key; `Err` says what is wrong with the value.
pub(super) fn parse(path: &[&str], value: &Value) -> Result<Option<Setting>, String> {
    Ok(Some(match *path {
        ["tool_resolution_mode"] => Setting::ResolutionMode(word(value)?),
        ["task_packs", task_type] => Setting::TaskPacks(name(task_type)?, list(value, name)?),
        ["deny_tools"] => Setting::DenyTools(list(value, glob)?),
        ["packs", pack, "enabled"] => Setting::PackEnabled(name(pack)?, flag(value)?),
        ["packs", pack, "settings", setting] => {
            Setting::PackSetting(name(pack)?, setting.to_owned(), value.clone())
        }
        ["environments", environment] => {
            Setting::Environment(Environment::name(environment)?, Environment::parse(value)?.into())
        }
        ["defaults", "backup_before_push"] => Setting::BackupBeforePush(flag(value)?),
        [key @ "platform_url"] => Setting::Shared(key.into(), text(value)?.into()),
        [key @ "platform_urls"] => {
            Setting::Shared(key.into(), list(value, |url| Ok(url.to_owned()))?.into())
        }
        [key @ ("learning_sharing_enabled" | "platform_telemetry_enabled")] => {
            Setting::Shared(key.into(), flag(value)?.into())
        }
        [key @ "prds_relative_path"] => Setting::Shared(key.into(), text(value)?.into()),
        ["packs", pack, "limits", "memory_mb"] => Setting::PackMemory(
            name(pack)?,
            positive(value, Limits::MAX_MEMORY_MB.into())?.ceil() as u32,
        ),
        ["packs", pack, "limits", "timeout_seconds"] => {
            Setting::PackTimeout(name(pack)?, positive(value, Limits::MAX_TIMEOUT_SECONDS)?)
        }
        ["deliver_gate_mode"] => Setting::GateMode(word(value)?),
        ["deliver_gate_task_type_overrides", task_type] => {
            Setting::GateModeFor(name(task_type)?, word(value)?)
        }
        ["review_gate_mode"] => Setting::ReviewMode(word(value)?),
        ["runs_root"] => Setting::RunsRoot(inner_folder(value)?),
        ["pin_ttl_hours"] => Setting::PinTtlHours(positive(value, 1e6)?),
        ["run_staleness_hours"] => Setting::StalenessHours(positive(value, 1e6)?),
        ["run_staleness_grace_hours"] if value == 0 || value == "0" => {
            Setting::StalenessGraceHours(0.0)
        }
        ["run_staleness_grace_hours"] => Setting::StalenessGraceHours(positive(value, 1e6)?),
        _ => return Ok(None),
    }))
}

impl Setting {
    /// Its name and value, if it is one of the settings that the pack may be given.
    pub fn of_pack(&self, pack: &trw_manifest::Manifest) -> Option<(&str, &Value)> {
        match self {
            Self::PackSetting(own, name, value) if *own == pack.name => Some((name, value)),
            Self::Shared(name, value) if pack.setting_schemas()?.contains_key(name) => {
                Some((name, value))
            }
            _ => None,
        }
    }

    /// The packs that it names.
    pub fn packs(&self) -> &[PackName] {
        match self {
            Self::TaskPacks(_, packs) => packs,
            Self::PackEnabled(pack, _)
            | Self::PackSetting(pack, ..)
            | Self::PackMemory(pack, _)
            | Self::PackTimeout(pack, _) => std::slice::from_ref(pack),
            _ => &[],
        }
    }
}
