//! Folders that the operator named, as read-only WASI preopens at their own paths.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use trw_manifest::Manifest;

use super::Imports;
use crate::bindings::trw::pack::dirs::Host;
use crate::{Call, Fault};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Mount {
    setting: String,
    pub(crate) folder: PathBuf,
    pub(crate) guest_path: String,
    /// As it was named, if that was relative. A plain component knows it by no other name.
    pub(crate) alias: Option<String>,
}

impl Host for Imports {
    fn named(&mut self, setting: String) -> Vec<String> {
        let mounts = self.scope.iter().flat_map(|scope| &scope.mounts);
        mounts
            .filter(|mount| mount.setting == setting)
            .map(|mount| mount.guest_path.clone())
            .collect()
    }
}

pub(super) fn mounts(manifest: &Manifest, call: &Call) -> Result<Vec<Mount>, Fault> {
    let mut mounts = Vec::new();
    for dir in manifest.dirs() {
        let mount = |path: &str| Mount::new(&dir.setting, path, call);
        match call.settings.get(&dir.setting) {
            None => mounts.extend(dir.defaults.iter().filter_map(|path| mount(path).ok())),
            Some(value) => {
                let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                let is_tolerated = |path: &str| {
                    dir.tolerates_file && base(call).join(call.launch.user.expand(path)).is_file()
                };
                for path in
                    values.iter().filter_map(Value::as_str).filter(|path| !is_tolerated(path))
                {
                    mounts.push(mount(path)?);
                }
            }
        }
    }
    Ok(mounts)
}

/// A relative path begins at the workspace.
fn base(call: &Call) -> &Path {
    call.project.as_ref().map_or(Path::new("."), |project| project.folder().root())
}

impl Mount {
    fn new(setting: &str, path: &str, call: &Call) -> Result<Self, Fault> {
        let named = Self {
            setting: setting.to_owned(),
            folder: path.into(),
            guest_path: String::new(),
            alias: Some(path.trim_start_matches("./").to_owned())
                .filter(|_| call.launch.user.expand(path).is_relative()),
        };
        let folder =
            call.launch.user.locate(base(call), path).ok_or_else(|| {
                named.refusal("the way there leads through a link in the workspace")
            })?;
        if !folder.is_dir() {
            return Err(named.refusal("it is not a folder"));
        }
        let credentials = base(call).join(".trw/credentials.yaml");
        if credentials.starts_with(&folder) && credentials.exists() {
            return Err(named.refusal("it holds .trw/credentials.yaml"));
        }
        // A guest knows one root, so on Windows `C:\rules` is `/C:/rules`.
        let names = folder.components().filter(|part| *part != Component::RootDir);
        let guest_path = format!(
            "/{}",
            names.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
        );
        Ok(Self { folder, guest_path, ..named })
    }

    pub(crate) fn refusal(&self, cause: impl std::fmt::Display) -> Fault {
        Fault::Refused {
            code: "invalid_settings".into(),
            message: format!(
                "The setting {} names {}, which cannot be opened: {cause}",
                self.setting,
                self.folder.display()
            ),
            next_steps: vec!["Ask the user to correct the setting.".into()],
        }
    }
}
