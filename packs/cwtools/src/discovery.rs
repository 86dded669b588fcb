//! Finds the mod in the workspace. A folder here is empty, or ends in `/`.

use pdx_engine::query::Failure;
use trw_pack::workspace::File;

pub(crate) const DESCRIPTOR: &str = "descriptor.mod";
/// What shows that a folder without a descriptor is a mod.
const SIGNS: [&str; 6] = [
    "common/",
    "events/",
    "localisation/",
    "localization/",
    ".cwtools/",
    ".metadata/metadata.json",
];
const MAX_NAMED: usize = 20;

pub(crate) fn mod_folders(files: &[File]) -> impl Iterator<Item = &str> {
    let folders = files.iter().filter_map(|file| file.path.strip_suffix(DESCRIPTOR));
    folders.filter(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// The mod around `start`, else the only one below it, else the only one in the workspace.
pub(crate) fn find_mod(files: &[File], start: &str) -> Result<String, Failure> {
    let start = if start.is_empty() { String::new() } else { format!("{start}/") };
    let all: Vec<_> = mod_folders(files).collect();
    if let Some(around) =
        all.iter().filter(|folder| start.starts_with(**folder)).max_by_key(|folder| folder.len())
    {
        return Ok((*around).to_owned());
    }
    let below: Vec<_> = all.iter().copied().filter(|folder| folder.starts_with(&start)).collect();
    let looks_like_mod = |folder: &&str| {
        files
            .iter()
            .filter_map(|file| file.path.strip_prefix(folder))
            .any(|path| SIGNS.iter().any(|sign| path.starts_with(sign)))
    };
    let unmarked = || {
        start.rmatch_indices('/').map(|(end, _)| &start[..=end]).chain([""]).find(looks_like_mod)
    };
    let candidates =
        if below.is_empty() { unmarked().map_or(all, |folder| vec![folder]) } else { below };
    match candidates[..] {
        [only] => Ok(only.to_owned()),
        [] => Err(Failure::new(
            "project_not_supported",
            "The workspace holds no mod: no descriptor.mod, and no common, events or localisation folder that git does not ignore.",
            "Start the server in the mod's folder, or pass --workspace.",
        )),
        _ => {
            let names: Vec<_> = candidates
                .iter()
                .take(MAX_NAMED)
                .map(|folder| folder.trim_end_matches('/'))
                .collect();
            let message =
                format!("The workspace holds {} mods: {}.", candidates.len(), names.join(", "));
            Err(Failure::new(
                "project_ambiguous",
                message,
                "Pass one of them as --workspace, or start the server in it.",
            ))
        }
    }
}
