//! One entry of the catalog, whether the kernel or a pack provides it.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use trw_manifest::{Capability, Effect, Object, PackName, RUN_ID_ARGUMENT, ToolName, ToolSpec};
use trw_sandbox::Pack;

use crate::context::Context;
use crate::failure::Result;
use crate::queue::Queue;

pub struct Tool {
    pub name: ToolName,
    pub description: String,
    pub input_schema: Arc<Object>,
    pub effect: Effect,
    /// The schema with the arguments that are taken but not listed, if there are any.
    pub(crate) full_schema: Option<Object>,
    pub(crate) provider: Provider,
    pub(crate) queue: Queue,
    pub(crate) validator: OnceLock<std::result::Result<jsonschema::Validator, String>>,
}

pub(crate) enum Provider {
    Kernel {
        run: fn(&Context, Object) -> Result<Value>,
        reads_evidence: bool,
    },
    /// `trw_call`.
    Dispatcher,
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
            provider,
            queue: Queue::default(),
            validator: OnceLock::new(),
        })
    }

    /// A pack's tool gains `run_id`, because the run decides whether it may be called.
    pub(crate) fn of_pack(pack: &Arc<Pack>, spec: &ToolSpec) -> Arc<Self> {
        let mut spec = spec.clone();
        let properties = spec.input_schema.entry("properties").or_insert(json!({}));
        properties[RUN_ID_ARGUMENT] = json!({"type": "string"});
        Self::new(spec, &[], Provider::Pack(pack.clone()))
    }

    /// All that a client is told of the tool, for telling whether a list has changed.
    pub fn listing(&self) -> impl Eq {
        (&self.name, &self.description, self.effect, &self.input_schema)
    }

    pub(crate) fn pack(&self) -> Option<&Arc<Pack>> {
        match &self.provider {
            Provider::Pack(pack) => Some(pack),
            Provider::Kernel { .. } | Provider::Dispatcher => None,
        }
    }

    pub(crate) fn pack_name(&self) -> Option<&PackName> {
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
    pub(crate) fn summary(&self) -> &str {
        self.description.split_inclusive(". ").next().unwrap_or_default().trim_end()
    }

    /// Codex never lists again, so the schema travels in results too.
    pub(crate) fn to_json(&self) -> Value {
        json!({"name": self.name, "description": self.description, "inputSchema": self.input_schema})
    }
}
