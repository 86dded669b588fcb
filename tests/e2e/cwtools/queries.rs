//! Standalone mode's answers, tool by tool.

use super::*;

#[test]
fn the_pack_alone_has_22_tools_and_all_only_read() {
    let tools = open_mod().1.tools();
    assert_eq!(tools.len(), 22);
    assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
}

#[test]
fn definitions_are_listed() {
    let (_project, mut client) = open_mod();
    for (tool, arguments, list, key, expected) in [
        (
            "query_types",
            json!({"typeName": "building"}),
            "instances",
            "id",
            "building_forge building_mint",
        ),
        (
            "query_types",
            json!({"typeName": "building.capital"}),
            "instances",
            "id",
            "building_mint",
        ),
        ("query_scripted_effects", json!({"filter": "FORGE"}), "effects", "name", "light_forge"),
        ("query_scripted_triggers", json!({}), "triggers", "name", "is_lit"),
        ("query_static_modifiers", json!({}), "modifiers", "tag", "forge_boom"),
        ("query_variables", json!({}), "variables", "value", "40"),
        (
            "workspace_symbols",
            json!({"query": "lit"}),
            "symbols",
            "kind",
            "country_flag scripted_trigger",
        ),
        (
            "query_workspace_index",
            json!({"name": "forge", "prefix": true, "directory": "common"}),
            "entries",
            "name",
            "forge_boom",
        ),
        (
            "query_localisation_index",
            json!({"key": "building_", "prefix": true}),
            "entries",
            "value",
            "Forge Mint",
        ),
        (
            "document_symbols",
            json!({"file": BUILDINGS}),
            "symbols",
            "kind",
            "constant building building",
        ),
        ("get_entity_info", json!({"file": EVENTS}), "referencedTypes", "name", "light_forge"),
        ("get_entity_info", json!({"file": EVENTS}), "effectBlocks", "key", "immediate"),
        (
            "query_rules",
            json!({"category": "effect", "name": "add_", "scope": "country"}),
            "rules",
            "syntax",
            "add_modifier = { modifier = <static_modifier> [days = int] }",
        ),
        (
            "query_rules",
            json!({"category": "scope_change", "scope": "fleet"}),
            "rules",
            "name",
            "every_owned_planet owner",
        ),
        (
            "find_references",
            json!({"identifier": "building_forge"}),
            "references",
            "file",
            "common/buildings/forge.txt common/scripted_effects/forge.txt localisation/forge_l_english.yml localisation/forge_l_english.yml",
        ),
    ] {
        assert_eq!(
            each(&data(&mut client, tool, arguments)[list], key).join(" "),
            expected,
            "{tool}"
        );
    }
    assert_eq!(
        data(&mut client, "query_enums", json!({"enumName": "category"}))["values"],
        json!(["army", "research"])
    );
    assert_eq!(
        data(&mut client, "query_rules", json!({"category": "effect", "name": "add_biulding"}))["rules"]
            [0]["name"],
        "add_building"
    );
}

#[test]
fn references_that_the_index_cannot_see_are_found_in_the_text() {
    let (project, mut client) = open_mod();
    project.write("common/inline_scripts/idle.txt", "log = \"#1\" Is_Lit = yes");
    project.write(EVENTS, event("if = { limit = { is_lit = yes } }\nunknown = { a = { is_lit = yes } }\nx = value:v|A|is_lit|\nis_lit_too = yes # is_lit"));
    let found = data(&mut client, "find_references", json!({"identifier": "is_lit"}));
    let brief = |found: &Value| {
        format!("{}:{} {}", text(&found["file"]), found["line"], text(&found["method"]))
    };
    assert_eq!(
        found["references"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>(),
        [
            "common/inline_scripts/idle.txt:1 text",
            "common/scripted_triggers/forge.txt:1 text",
            "events/forge.txt:6 index",
            "events/forge.txt:7 text",
            "events/forge.txt:8 text"
        ]
    );
}

#[test]
fn a_place_has_a_scope_a_definition_and_completions() {
    let (project, mut client) = open_mod();
    let place = json!({"file": EVENTS, "line": 7, "column": 5});
    let scope = data(&mut client, "query_scope", place.clone());
    assert_eq!(
        (&scope["thisScope"], &scope["root"], &scope["prevChain"]),
        (&json!("planet"), &json!("country"), &json!(["country"]))
    );
    assert_eq!(
        data(&mut client, "go_to_definition", place)["file"],
        "common/scripted_effects/forge.txt"
    );
    for (typed, expected) in [
        ("add_", "add_modifier"),
        ("every_owned_planet = { add_building = building_m", "building_mint"),
        ("capital_scope = { add_b", "add_building"),
    ] {
        project.write(EVENTS, event(typed));
        let offered = data(
            &mut client,
            "get_completion_at",
            json!({"file": EVENTS, "line": 5, "column": 2 + typed.len()}),
        );
        assert_eq!(each(&offered["completions"], "label"), [expected], "{typed}");
    }
}

#[test]
fn a_block_is_read_by_key_or_event_id() {
    let (project, mut client) = open_mod();
    let mint = data(
        &mut client,
        "get_pdx_block",
        json!({"file": project.project.join(BUILDINGS), "symbol": "building_mint"}),
    );
    assert_eq!(
        (text(&mint["content"]), &mint["startLine"]),
        ("building_mint = {\n\tcost = 5\n\tcapital = yes\n}", &json!(7))
    );
    assert_eq!(
        data(
            &mut client,
            "get_pdx_block",
            json!({"file": "events\\forge.txt", "symbol": "forge.1"})
        )["endLine"],
        11
    );
}

#[test]
fn the_graph_follows_references_within_its_budget() {
    let (_project, mut client) = open_mod();
    let graph = data(
        &mut client,
        "explore_pdx_project",
        json!({"query": "forge.1", "exact": true, "depth": 2}),
    );
    assert_eq!(
        each(&graph["nodes"], "id"),
        ["forge.1", "lit", "light_forge", "is_lit", "building_forge"]
    );
    assert_eq!(
        graph["edges"][1]["target"],
        "scripted_effect::light_forge::common/scripted_effects/forge.txt"
    );
    let cut = data(
        &mut client,
        "explore_pdx_project",
        json!({"query": "forge.1", "depth": 2, "maxNodes": 2}),
    );
    assert_eq!(
        (&cut["budget"]["returnedEdges"], &cut["budget"]["truncated"]),
        (&json!(1), &json!(true))
    );
}

#[test]
fn a_fragment_is_parsed_without_a_mod() {
    let parsed = data(
        &mut standalone(&Project::new(), &[]),
        "parse_pdx_fragment",
        json!({"code": "a = 1\nb = {"}),
    );
    assert_eq!(
        (&parsed["valid"], &parsed["fragments"], &parsed["errors"][0]["line"]),
        (&json!(false), &json!(2), &json!(2))
    );
}

#[test]
fn bad_questions_get_a_code_and_a_next_step() {
    let (_project, mut client) = open_mod();
    for (code, tool, arguments, hint) in [
        ("outside_workspace", "document_symbols", json!({"file": "../home/x.txt"}), "relative"),
        ("file_not_found", "get_diagnostics", json!({"file": "forge.txt"}), EVENTS),
        (
            "symbol_not_found",
            "get_pdx_block",
            json!({"file": BUILDINGS, "symbol": "building_mnit"}),
            "building_mint",
        ),
        ("scope_not_found", "explain_scope", json!({"scope": "plant"}), "planet"),
        ("invalid_arguments", "query_types", json!({"typeName": "buildings"}), "\"building\""),
        (
            "invalid_arguments",
            "query_scope",
            json!({"file": EVENTS, "line": 99, "column": 0}),
            "count from 0",
        ),
        ("invalid_arguments", "get_diagnostics", json!({"fiel": "a"}), "unknown field `fiel`"),
        ("invalid_arguments", "get_diagnostics", json!({"severity": "fatal"}), "`warning`"),
        ("invalid_arguments", "go_to_definition", json!({}), "line and column"),
    ] {
        assert_mentions(&refusal(&mut client, code, tool, arguments), hint);
    }
}

#[test]
fn an_enum_value_ignores_case() {
    let (_project, mut client) = open_mod();
    let [upper, lower] = ["Effect", "effect"]
        .map(|category| data(&mut client, "query_rules", json!({"category": category})));
    assert_eq!(upper, lower);
}
