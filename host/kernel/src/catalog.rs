//! Every tool that this server knows. Listing, searching and validation all derive from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use trw_manifest::{Manifest, PackName, ToolName};
use trw_sandbox::Pack;

use crate::{Tool, arguments, tools};

#[derive(Clone)]
pub(crate) struct Catalog {
    /// The kernel's first, then each pack's.
    pub(crate) tools: Vec<Arc<Tool>>,
    pub(crate) packs: BTreeMap<PackName, Arc<Pack>>,
    by_name: BTreeMap<ToolName, Arc<Tool>>,
}

impl Catalog {
    pub(crate) fn of_kernel() -> Self {
        let tools = tools::all();
        let by_name = tools.iter().map(|tool| (tool.name.clone(), tool.clone())).collect();
        Self { tools, packs: BTreeMap::new(), by_name }
    }

    /// Adds all of the pack's tools, or none and says why.
    pub(crate) fn add(&mut self, pack: Arc<Pack>) -> Result<(), String> {
        let manifest = pack.manifest();
        self.conflict(manifest).map_or(Ok(()), Err)?;
        for spec in &manifest.tools {
            let tool = Tool::of_pack(&pack, spec);
            self.by_name.insert(tool.name.clone(), tool.clone());
            self.tools.push(tool);
        }
        self.packs.insert(manifest.name.clone(), pack);
        Ok(())
    }

    pub(crate) fn conflict(&self, manifest: &Manifest) -> Option<String> {
        if self.packs.contains_key(&manifest.name) || manifest.name.as_str() == "kernel" {
            return Some(format!("the pack name {} is already taken", manifest.name));
        }
        let taken = manifest.tools.iter().find(|tool| self.by_name.contains_key(&tool.name));
        taken
            .map(|tool| format!("the tool name {} is already taken", tool.name))
            .or_else(|| manifest.flaw())
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.by_name.get(name)
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<&str> {
        let prefixed = self.tool(&format!("trw_{name}")).map(|tool| tool.name.as_str());
        prefixed.or_else(|| trw_state::nearest(name, self.by_name.keys().map(ToolName::as_str)))
    }
}

/// Compiles each schema, which is too slow for start-up and so is done when a pack is locked.
pub fn schema_flaw(manifest: &Manifest) -> Option<String> {
    manifest.tools.iter().find_map(|tool| {
        let error = arguments::compile(&tool.input_schema).err()?;
        Some(format!("{} has an invalid schema: {error}", tool.name))
    })
}
