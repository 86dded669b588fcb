//! Every config key: its name, and how its value is read.

use globset::Glob;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use trw_manifest::{BadName, Limits, Object, PackName, TaskType};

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
    PackSettings(PackName, Object),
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
];

/// A fault under one of these could only loosen a guard, so no default may stand in for it.
pub(super) const GUARDS: &[&str] = &["deny_tools", "packs"];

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
    "learning_sharing_enabled",
    "llm_enabled",
    "minimal_after_turns",
    "observation_masking",
    "phase_exposure_enabled",
    "platform_telemetry_enabled",
    "platform_url",
    "platform_urls",
    "prds_relative_path",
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
        ["task_packs" | "packs" | "deliver_gate_task_type_overrides"] => Some(&[]),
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
        ["packs", pack, "settings"] => Setting::PackSettings(
            name(pack)?,
            value.as_object().ok_or("expected a mapping")?.clone(),
        ),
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

fn name<T: std::str::FromStr<Err = BadName>>(text: &str) -> Result<T, String> {
    text.to_lowercase().parse().map_err(|error: BadName| error.to_string())
}

fn word<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let text: String = text.to_lowercase().replace('-', "_").chars().take(80).collect();
    serde_json::from_value(text.into())
        .map_err(|error| error.to_string().replace("variant", "value"))
}

fn flag(value: &Value) -> Result<bool, String> {
    match word::<String>(value)?.as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err("expected true or false".into()),
    }
}

fn positive(value: &Value, most: f64) -> Result<f64, String> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number
        .filter(|number| *number > 0.0 && *number <= most)
        .ok_or_else(|| format!("expected a number above 0 and at most {most}"))
}

/// A YAML list, or one text with commas as a variable gives it.
fn list<T>(value: &Value, item: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    const EXPECTED: &str = "expected a list of names, such as [a, b]";
    match value {
        Value::Array(items) => {
            items.iter().map(|text| item(text.as_str().ok_or(EXPECTED)?.trim())).collect()
        }
        Value::String(text) => {
            text.split(',').map(str::trim).filter(|text| !text.is_empty()).map(item).collect()
        }
        _ => Err(EXPECTED.into()),
    }
}

fn glob(text: &str) -> Result<Glob, String> {
    // `-name` for `- name`, or two names with no comma, would otherwise deny nothing in silence.
    let fits = |c: char| {
        c.is_ascii_alphanumeric() || "_*?[]{},!".contains(c) || (c == '-' && text.contains('['))
    };
    if text.is_empty() || !text.chars().all(fits) {
        return Err(format!(
            "{text:?} can match no tool; write a name or a glob such as \"trw_code_*\""
        ));
    }
    Glob::new(&text.to_lowercase()).map_err(|error| error.to_string())
}

fn inner_folder(value: &Value) -> Result<String, String> {
    let text = value.as_str().ok_or("expected a path")?.trim();
    let parts: Vec<_> = text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let leaves = text.starts_with(['/', '\\', '~']) || text.contains(':') || parts.contains(&"..");
    if leaves || parts.is_empty() || parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err("expected a folder inside the workspace, as a relative path".into());
    }
    Ok(parts.join("/"))
}

impl Setting {
    /// The packs that it names.
    pub fn packs(&self) -> &[PackName] {
        match self {
            Self::TaskPacks(_, packs) => packs,
            Self::PackEnabled(pack, _)
            | Self::PackSettings(pack, _)
            | Self::PackMemory(pack, _)
            | Self::PackTimeout(pack, _) => std::slice::from_ref(pack),
            _ => &[],
        }
    }
}
