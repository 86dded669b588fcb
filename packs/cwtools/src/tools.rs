//! The tools. Each goes to the editor or to the engine, as the settings say.

use std::borrow::Cow;
use std::marker::PhantomData;

use pdx_engine::Project;
use pdx_engine::query::{self, Answer};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use trw_pack::{Output, Result, host, tool};

use crate::settings::Settings;
use crate::standalone::{self, Needs};
use crate::{bridge, envelope};

/// Has the schema of `T`, and stays as it was sent, since the bridge must get it untouched.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Arguments<T> {
    sent: Map<String, Value>,
    #[serde(skip)]
    form: PhantomData<T>,
}

impl<T: JsonSchema> JsonSchema for Arguments<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        // The bridge may know more arguments and values than the engine, so the host must let them by.
        let mut schema = T::json_schema(generator);
        schema.insert("additionalProperties".into(), true.into());
        let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
        properties.into_iter().flat_map(Map::values_mut).for_each(open_enum);
        schema
    }
}

/// Moves the values of an enum, or of a list of one, into the description.
fn open_enum(property: &mut Value) {
    let inner =
        if property.get("items").is_some() { &mut property["items"] } else { &mut *property };
    let Some(Value::Array(values)) = inner.as_object_mut().and_then(|it| it.shift_remove("enum"))
    else {
        return;
    };
    let values: Vec<_> = values.iter().filter_map(Value::as_str).collect();
    let before = property["description"].as_str().unwrap_or_default();
    property["description"] = format!("{before} Values: {}.", values.join(", ")).into();
}

fn parsed<T: DeserializeOwned>(
    mut sent: Map<String, Value>,
) -> std::result::Result<T, query::Failure> {
    loop {
        let error = match T::deserialize(&sent) {
            Ok(arguments) => return Ok(arguments),
            Err(error) => error.to_string(),
        };
        // The host ignores an enum's case, but sees none here.
        let is_miscased = |word: &str| {
            word != word.to_lowercase() && error.starts_with(&format!("unknown variant `{word}`"))
        };
        match sent.values_mut().find(|value| value.as_str().is_some_and(is_miscased)) {
            Some(value) => *value = value.as_str().map(str::to_lowercase).into(),
            None => {
                return Err(query::Failure::new(
                    "invalid_arguments",
                    error,
                    "See the tool's input schema.",
                ));
            }
        }
    }
}

fn answer(
    tool: &str,
    sent: Map<String, Value>,
    needs: Needs,
    ask: fn(&Project, Map<String, Value>) -> Answer,
) -> Result<Output> {
    let settings: Settings = host::settings()?;
    Ok(if settings.standalone {
        standalone::answer(settings, sent, needs, ask)
    } else {
        bridge::forward(tool, &sent)
    })
}

macro_rules! tools {
    ($(#[doc = $doc:tt] $name:ident($arguments:ident) needs $needs:ident, asks $method:ident;)*) => {$(
        #[doc = $doc]
        #[tool]
        pub(crate) fn $name(arguments: Arguments<query::$arguments>) -> Result<Output> {
            answer(stringify!($name), arguments.sent, Needs::$needs, |project, sent| project.$method(parsed(sent)?))
        }
    )*};
}

tools! {
    /// List the ids of a type, such as building or event, with where each is defined.
    query_types(Types) needs Everything, asks types;
    /// Look up triggers, effects, scope changes or modifiers: their syntax and legal scopes.
    query_rules(RulesQuery) needs Rules, asks query_rules;
    /// Get the scopes (this, root, prev, from) at a place in a script.
    query_scope(ScopeAt) needs Mod, asks scope_at;
    /// Describe a scope: its aliases and the links that lead from it.
    explain_scope(ExplainScope) needs Rules, asks explain_scope;
    /// Validate the mod, or one file or folder, as it is on disk now. Use it after each edit.
    get_diagnostics(Diagnostics) needs Everything, asks diagnostics;
    /// Get a bounded graph of definitions and the references between them.
    explore_pdx_project(Explore) needs Everything, asks explore;
    /// Search the definitions of the mod and the base game by name, kind and folder.
    query_workspace_index(WorkspaceIndex) needs Everything, asks workspace_index;
    /// Look up localisation keys and their texts.
    query_localisation_index(LocalisationIndex) needs Everything, asks localisation_index;
    /// Read one block of a script by its key or event id.
    get_pdx_block(BlockOf) needs Mod, asks block;
    /// List the keys or values that are legal at a place in a script.
    get_completion_at(Completion) needs Everything, asks completion;
    /// Outline a file. Lines count from 0.
    document_symbols(OfFile) needs Mod, asks document_symbols;
    /// Find definitions, flags, variables and constants by part of their name.
    workspace_symbols(WorkspaceSymbols) needs Everything, asks workspace_symbols;
    /// Find where a name is defined.
    go_to_definition(DefinitionOf) needs Everything, asks definition;
    /// Find where the mod uses a name.
    find_references(References) needs Mod, asks references;
    /// List scripted effects.
    query_scripted_effects(Filtered) needs Everything, asks scripted_effects;
    /// List scripted triggers.
    query_scripted_triggers(Filtered) needs Everything, asks scripted_triggers;
    /// List the values of an enum of the rules.
    query_enums(Enums) needs Everything, asks enums;
    /// List static modifiers.
    query_static_modifiers(Filtered) needs Everything, asks static_modifiers;
    /// List @constants and their values.
    query_variables(Filtered) needs Everything, asks variables;
    /// List what a file refers to, what it sets, and its effect and trigger blocks.
    get_entity_info(OfFile) needs Mod, asks entity_info;
    /// Show how the mod's definition differs from the base game's, and which of them the game uses.
    compare_definition_with_vanilla(Compare) needs Everything, asks compare;
}

/// Check the syntax of a piece of script.
#[tool]
pub(crate) fn parse_pdx_fragment(arguments: Arguments<query::Fragment>) -> Result<Output> {
    if !host::settings::<Settings>()?.standalone {
        return Ok(bridge::forward("parse_pdx_fragment", &arguments.sent));
    }
    Ok(match parsed(arguments.sent) {
        Ok(fragment) => envelope::success(standalone::SOURCE, query::parse_fragment(fragment)),
        Err(failure) => envelope::failure(standalone::SOURCE, failure),
    })
}
