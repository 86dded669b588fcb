//! `trw-mcp pack new`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, value};
use trw_manifest::{PackName, ToolName};

use crate::bundled;
use crate::commands::say;

/// Paths in our checkout with their texts, from `build.rs`.
static SDK: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));
const SCAFFOLDS: &str = "packs/sdk/scaffolds/";
/// What the scaffolds call themselves.
const PLACEHOLDER: &str = "my_pack";

#[derive(clap::Args)]
pub(crate) struct New {
    /// Of the pack and of its folder
    name: String,
    #[arg(long, default_value = "rust")]
    lang: Language,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Language {
    Rust,
    Python,
    Js,
}

impl New {
    pub(super) fn run(self) -> Result<()> {
        let name: PackName = self.name.replace('-', "_").parse()?;
        format!("{name}_count_lines").parse::<ToolName>().context("choose a shorter name")?;
        ensure!(
            bundled::packs().iter().all(|pack| pack.manifest.name != name)
                && name.as_str() != "kernel",
            "the pack name {name} is already taken"
        );
        let folder = Path::new(&self.name);
        fs::create_dir(folder).with_context(|| format!("cannot make the folder {}", self.name))?;
        for (path, text) in self.lang.files(&name)? {
            let file = folder.join(path);
            fs::create_dir_all(file.parent().expect("it is in the folder"))
                .and_then(|()| fs::write(&file, text))
                .with_context(|| file.display().to_string())?;
        }
        say!(
            "Made ./{0}, with the tool {name}_count_lines. Next:\n  trw-mcp pack test {0}\n  trw-mcp pack add {0}",
            self.name
        );
        Ok(())
    }
}

fn under(prefix: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    SDK.iter().filter_map(move |(path, text)| Some((path.strip_prefix(prefix)?, *text)))
}

impl Language {
    fn files(self, name: &PackName) -> Result<Vec<(String, String)>> {
        let (own, ignored) = match self {
            Self::Rust => ("rust/", "/target/\n"),
            Self::Python => ("python/", "/.venv/\n/pack.wasm\n__pycache__/\n"),
            Self::Js => ("js/", "/node_modules/\n/pack.wasm\n"),
        };
        let mut files = vec![(".gitignore".to_owned(), ignored.to_owned())];
        for prefix in [own, "common/"].map(|folder| format!("{SCAFFOLDS}{folder}")) {
            // The scaffold's own Cargo.toml makes it a member of our workspace, to be linted and tested.
            let scaffold = under(&prefix).filter(|(path, _)| *path != "Cargo.toml");
            files.extend(scaffold.map(|(path, text)| {
                (path.trim_end_matches(".in").to_owned(), text.replace(PLACEHOLDER, name.as_str()))
            }));
        }
        if self != Self::Rust {
            files.extend(
                under("wit/")
                    .map(|(path, text)| (format!("wit/deps/trw-pack/{path}"), text.to_owned())),
            );
            return Ok(files);
        }
        for (path, text) in under("").filter(|(path, _)| !path.starts_with(SCAFFOLDS)) {
            files.push((
                format!("sdk/{path}"),
                if path == "Cargo.toml" { sdk_workspace(text)? } else { text.to_owned() },
            ));
        }
        Ok(files)
    }
}

/// Our workspace, cut down to the crates that a pack needs.
fn sdk_workspace(ours: &str) -> Result<String> {
    let mut document: DocumentMut = ours.parse()?;
    document.remove("profile");
    let workspace = document["workspace"].as_table_mut().context("a workspace")?;
    workspace.remove("default-members");
    workspace["members"] =
        value(Array::from_iter(["host/manifest", "packs/sdk", "packs/sdk/macros"]));
    let is_used = |name: &str| {
        under("").any(|(path, text)| {
            path.ends_with("/Cargo.toml") && text.contains(&format!("\n{name}.workspace"))
        })
    };
    workspace["dependencies"]
        .as_table_mut()
        .context("its dependencies")?
        .retain(|name, _| is_used(name));
    Ok(document.to_string())
}
