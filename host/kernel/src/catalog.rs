//! Every tool that this server knows. Listing, searching and validation all derive from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use trw_manifest::{Manifest, PackName, ToolName};
use trw_sandbox::Pack;

use crate::tool::Provider;
use crate::{Tool, tools};

#[derive(Clone)]
pub(crate) struct Catalog {
    /// The kernel's first, then each pack's.
    pub(crate) tools: Vec<Arc<Tool>>,
    pub(crate) packs: BTreeMap<PackName, Arc<Pack>>,
    by_name: BTreeMap<ToolName, Arc<Tool>>,
    has_runs: bool,
}

impl Catalog {
    /// Without runs, as under `--pack`, the kernel has no tool but `trw_apply`.
    pub(crate) fn of_kernel(has_runs: bool, applies: bool) -> Self {
        let mut tools = if has_runs { tools::all() } else { Vec::new() };
        tools.extend(applies.then(tools::applier));
        let by_name = tools.iter().map(|tool| (tool.name.clone(), tool.clone())).collect();
        Self { tools, packs: BTreeMap::new(), by_name, has_runs }
    }

    /// Marks the tools of these packs as open-world, and with them the two that act for packs.
    pub(crate) fn open_world(&mut self, reaching: &[PackName]) {
        for tool in &mut self.tools {
            let acts_for_packs = matches!(tool.provider, Provider::Dispatcher | Provider::Applier);
            if tool
                .pack_name()
                .map_or(acts_for_packs && !reaching.is_empty(), |pack| reaching.contains(pack))
            {
                *tool = tool.reaching_out();
                self.by_name.insert(tool.name.clone(), tool.clone());
            }
        }
    }

    /// Adds all of the pack's tools, or none and says why.
    pub(crate) fn add(&mut self, pack: Arc<Pack>) -> Result<(), String> {
        let manifest = pack.manifest();
        self.conflict(manifest).map_or(Ok(()), Err)?;
        for spec in &manifest.tools {
            let tool = Tool::of_pack(&pack, spec, self.has_runs);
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
        let is_taken =
            |name: &&ToolName| self.by_name.contains_key(*name) || name.as_str() == tools::APPLY;
        let others = || self.packs.values().map(|pack| pack.manifest());
        let tool = manifest
            .tools
            .iter()
            .map(|tool| &tool.name)
            .find(is_taken)
            .map(|name| format!("tool name {name}"));
        let prompt = manifest.prompts.iter().find(|own| {
            others().flat_map(|other| &other.prompts).any(|other| other.name == own.name)
        });
        let resource = manifest.resources.iter().find(|own| {
            others().flat_map(|other| &other.resources).any(|other| other.uri == own.uri)
        });
        let taken = tool
            .or(prompt.map(|own| format!("prompt name {}", own.name)))
            .or(resource.map(|own| format!("resource {}", own.uri)));
        taken.map(|what| format!("the {what} is already taken")).or_else(|| manifest.flaw())
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.by_name.get(name)
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<&str> {
        let prefixed = self.tool(&format!("trw_{name}")).map(|tool| tool.name.as_str());
        prefixed.or_else(|| trw_state::nearest(name, self.by_name.keys().map(ToolName::as_str)))
    }
}
