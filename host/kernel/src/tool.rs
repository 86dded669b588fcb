//! One entry of the catalog, whether the kernel or a pack provides it.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use trw_manifest::{Capability, Effect, Object, PackName, RUN_ID_ARGUMENT, ToolName, ToolSpec};
use trw_sandbox::Pack;

use crate::context::Context;
use crate::failure::Result;
use crate::queue::Queue;

#[derive(Clone)]
pub struct Tool {
    pub name: ToolName,
    pub description: String,
    pub input_schema: Arc<Object>,
    pub effect: Effect,
    is_open_world: bool,
    /// The schema with the arguments that are taken but not listed, if there are any.
    pub(crate) full_schema: Option<Object>,
    pub(crate) provider: Provider,
    pub(crate) queue: Queue,
    pub(crate) validator: OnceLock<std::result::Result<jsonschema::Validator, String>>,
}

/// What is true of a tool, in MCP's terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hints {
    pub is_read_only: bool,
    pub is_destructive: bool,
    pub is_open_world: bool,
}

#[derive(Clone)]
pub(crate) enum Provider {
    Kernel {
        run: fn(&Context, Object) -> Result<Value>,
        reads_evidence: bool,
    },
    /// `trw_call`.
    Dispatcher,
    /// `trw_apply`.
    Applier,
    Pack(Arc<Pack>),
}

impl Tool {
    pub(crate) fn new(spec: ToolSpec, unlisted: &[&str], provider: Provider) -> Arc<Self> {
        let ToolSpec { name, description, effect, mut input_schema } = spec;
        let full_schema = (!unlisted.is_empty()).then(|| input_schema.clone());
        if let Some(Value::Object(properties)) = input_schema.get_mut("properties") {
            properties.retain(|name, _| !unlisted.contains(&name.as_str()));
        }
        let input_schema = Arc::new(input_schema);
        Arc::new(Self {
            name,
            description,
            input_schema,
            full_schema,
            effect,
            is_open_world: false,
            provider,
            queue: Queue::default(),
            validator: OnceLock::new(),
        })
    }

    /// A pack's tool gains `run_id`, where the run decides whether it may be called.
    pub(crate) fn of_pack(pack: &Arc<Pack>, spec: &ToolSpec, has_runs: bool) -> Arc<Self> {
        let mut spec = spec.clone();
        let properties = spec.input_schema.entry("properties").or_insert(json!({}));
        if has_runs {
            properties[RUN_ID_ARGUMENT] = json!({"type": "string"});
        }
        Self::new(spec, &[], Provider::Pack(pack.clone()))
    }

    /// The same tool, for while it can reach beyond this machine.
    pub(crate) fn reaching_out(&self) -> Arc<Self> {
        Arc::new(Self { is_open_world: true, ..self.clone() })
    }

    /// Planning changes nothing.
    pub fn hints(&self) -> Hints {
        Hints {
            is_read_only: self.effect != Effect::Record,
            is_destructive: matches!(self.provider, Provider::Applier),
            is_open_world: self.is_open_world,
        }
    }

    /// All that a client is told of the tool, for telling whether a list has changed.
    pub fn listing(&self) -> impl Eq {
        (&self.name, &self.description, self.hints(), &self.input_schema)
    }

    pub(crate) fn pack(&self) -> Option<&Arc<Pack>> {
        match &self.provider {
            Provider::Pack(pack) => Some(pack),
            Provider::Kernel { .. } | Provider::Dispatcher | Provider::Applier => None,
        }
    }

    pub fn pack_name(&self) -> Option<&PackName> {
        self.pack().map(|pack| &pack.manifest().name)
    }

    pub(crate) fn records_evidence(&self) -> bool {
        self.records_with(|capability| matches!(capability, Capability::Evidence(_)))
    }

    pub(crate) fn writes_to_run(&self) -> bool {
        self.records_with(Capability::writes_to_run)
    }

    fn records_with(&self, wanted: impl Fn(&Capability) -> bool) -> bool {
        self.effect == Effect::Record
            && self.pack().is_some_and(|pack| pack.manifest().capabilities.iter().any(wanted))
    }

    pub(crate) fn accepted_schema(&self) -> &Object {
        self.full_schema.as_ref().unwrap_or(&self.input_schema)
    }

    pub(crate) fn takes(&self, argument: &str) -> bool {
        self.input_schema.get("properties").is_some_and(|all| all.get(argument).is_some())
    }

    /// The description's first sentence.
    pub fn summary(&self) -> &str {
        self.description.split_inclusive(". ").next().unwrap_or_default().trim_end()
    }

    /// Codex never lists again, so the schema travels in results too.
    pub(crate) fn to_json(&self) -> Value {
        json!({"name": self.name, "description": self.description, "inputSchema": self.input_schema})
    }
}
