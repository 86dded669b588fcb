//! What the operator can set, and where things are when they do not.

use schemars::JsonSchema;
use serde::Deserialize;
use trw_pack::Dir;

const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Antigravity"];
const EXTENSION: &str = "foreverskywalker.foreverskywalker-stellaris-cwtools";
const STEAM: [&str; 4] = [
    "~/.local/share/Steam",
    "~/.steam/steam",
    "~/Library/Application Support/Steam",
    "C:/Program Files (x86)/Steam",
];
const DOCUMENTS: [&str; 2] = ["~/.local/share", "~/Documents"];

#[derive(Deserialize, JsonSchema, Default, PartialEq)]
#[serde(default)]
pub(crate) struct Settings {
    /// Use the built-in engine, not the editor's.
    pub(crate) standalone: bool,
    /// The editor's bridge-manifest.json. Default: that of any editor's storage.
    bridge_manifest: Option<String>,
    /// Standalone: the game.
    game: Option<Game>,
    /// Standalone: the folder of CWT rules. Default: those that the editor has fetched.
    pub(crate) rules: Option<String>,
    /// Standalone: the base game's folder. Default: Steam's.
    pub(crate) game_path: Option<String>,
    /// Standalone: the extension's .cwtools folder, in which rules are looked for.
    pub(crate) cache: Option<String>,
    /// Standalone: folders that hold the mods which this one depends on. Default: the launcher's and Steam's.
    mods: Vec<String>,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Game {
    Stellaris,
}

/// `inner` in the extension's storage, for each editor.
pub(crate) fn in_editors(inner: &str) -> Vec<String> {
    EDITORS
        .map(|editor| format!("{{config}}/{editor}/User/globalStorage/{EXTENSION}/{inner}"))
        .into()
}

pub(crate) fn dirs() -> Vec<Dir> {
    let dir = |setting: &str, defaults: Vec<String>| Dir { defaults, ..Dir::new(setting, &[]) };
    let in_steam = |inner| STEAM.map(|steam| format!("{steam}/steamapps/{inner}"));
    let local_mods = DOCUMENTS.map(|folder| format!("{folder}/Paradox Interactive/Stellaris/mod"));
    vec![
        dir("rules", Vec::new()),
        Dir { tolerates_file: true, ..dir("cache", in_editors(".cwtools")) },
        dir("game_path", in_steam("common/Stellaris").into()),
        dir("mods", local_mods.into_iter().chain(in_steam("workshop/content/281990")).collect()),
    ]
}
