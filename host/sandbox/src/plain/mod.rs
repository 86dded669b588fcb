//! Components that know nothing of `trw:pack`: each function that one exports becomes a tool.

mod schema;
mod values;

use serde_json::{Value, json};
use trw_manifest::{Effect, Object, ToolSpec};
use wasmtime::Store;
use wasmtime::component::types::{ComponentFunc, ComponentItem};
use wasmtime::component::{Component, ComponentExportIndex, Instance, Type, Val};

use crate::Fault;
use crate::bindings::exports::trw::pack::tools::{Failure, Output, Reply};
use crate::instance::State;

pub(crate) struct Function {
    pub(crate) tool: ToolSpec,
    export: ComponentExportIndex,
    parameters: Vec<(String, Type)>,
    results: usize,
}

/// Those whose types JSON can carry: no resources and no streams.
pub(crate) fn functions(component: &Component) -> Result<Vec<Function>, Fault> {
    let (shape, engine) = (component.component_type(), component.engine());
    let mut found = Vec::new();
    // `wasi:cli/run` and the like are for a runtime to call, and for no model.
    for (name, item) in shape.exports(engine).filter(|(name, _)| !name.starts_with("wasi:")) {
        match item.ty {
            ComponentItem::ComponentFunc(function) => found.push((None, name.to_owned(), function)),
            ComponentItem::ComponentInstance(interface) => {
                found.extend(interface.exports(engine).filter_map(|(inner, item)| match item.ty {
                    ComponentItem::ComponentFunc(function) => {
                        Some((Some(name), inner.to_owned(), function))
                    }
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    let functions = found.iter().filter_map(|(interface, name, function)| {
        let is_ambiguous = found.iter().filter(|(_, other, _)| other == name).count() > 1;
        Function::new(component, *interface, name, function, is_ambiguous)
    });
    Some(functions.collect::<Vec<_>>()).filter(|all| !all.is_empty()).ok_or_else(|| {
        Fault::unloadable(
            "it exports neither trw:pack/tools nor any function whose types JSON can carry",
        )
    })
}

fn snake_case(name: &str) -> String {
    name.replace('-', "_").to_lowercase()
}

impl Function {
    fn new(
        component: &Component,
        interface: Option<&str>,
        name: &str,
        function: &ComponentFunc,
        is_ambiguous: bool,
    ) -> Option<Self> {
        let within = interface.and_then(|interface| component.get_export_index(None, interface));
        let parameters: Vec<_> =
            function.params().map(|(name, kind)| (name.to_owned(), kind)).collect();
        function.results().try_for_each(|kind| schema::of(&kind, 0).map(drop))?;
        let short = interface.and_then(|interface| interface.split('@').next()?.rsplit('/').next());
        let prefix =
            short.filter(|_| is_ambiguous).map(|short| format!("{short}-")).unwrap_or_default();
        let of_interface =
            interface.map(|interface| format!(" of {interface}")).unwrap_or_default();
        let Value::Object(input_schema) = schema::of_fields(
            parameters.iter().map(|(name, kind)| (name.as_str(), kind.clone())),
            0,
        )?
        else {
            return None;
        };
        Some(Self {
            tool: ToolSpec {
                name: snake_case(&format!("{prefix}{name}")).parse().ok()?,
                description: format!("Call the function {name}{of_interface}."),
                effect: Effect::Read,
                input_schema,
            },
            export: component.get_export_index(within.as_ref(), name)?,
            results: function.results().len(),
            parameters,
        })
    }

    /// The value goes under `result`. A `result`'s error is the tool's.
    pub(crate) async fn call(
        &self,
        instance: &Instance,
        store: &mut Store<State>,
        arguments: &Object,
    ) -> wasmtime::Result<Result<Reply, Failure>> {
        let failure = |code: &str, message| {
            Ok(Err(Failure { code: code.into(), message, next_steps: Vec::new() }))
        };
        let mut parameters = Vec::new();
        for (name, kind) in &self.parameters {
            let name = snake_case(name);
            match values::from_json(arguments.get(&name).unwrap_or(&Value::Null), kind) {
                Some(value) => parameters.push(value),
                None => {
                    return failure(
                        "invalid_arguments",
                        format!("{name} does not fit the function's type."),
                    );
                }
            }
        }
        let function = instance
            .get_func(&mut *store, self.export)
            .ok_or_else(|| wasmtime::format_err!("the export is no function"))?;
        let mut results = vec![Val::Bool(false); self.results];
        function.call_async(store, &parameters, &mut results).await?;
        let result = match results.pop() {
            Some(Val::Result(Ok(value))) => values::payload_to_json(value),
            Some(Val::Result(Err(error))) => {
                let error = values::payload_to_json(error);
                return failure(
                    "tool_failed",
                    error.as_str().map_or_else(|| error.to_string(), str::to_owned),
                );
            }
            value => value.map_or(Value::Null, values::to_json),
        };
        Ok(Ok(Reply::Output(Output {
            data: json!({"result": result}).to_string(),
            attachments: Vec::new(),
            failed: false,
        })))
    }
}
