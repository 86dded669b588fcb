//! Where standalone mode finds the mod, the rules, the base game and other mods.

use std::fs;
use std::time::{Duration, Instant};

use super::*;

fn with_game(project: &Project) -> Client {
    standalone(project, &["--rules", RULES, "--game-path", "../game"])
}

fn write_game(project: &Project) {
    project.write(
        "../game/common/buildings/00_base.txt",
        "building_mint = { cost = 9 category = research }\nbuilding_farm = { cost = 1 }",
    );
    project.write(
        "../game/events/base.txt",
        event("set_country_flag = from_game").replace("forge.1", "base.1"),
    );
}

#[test]
fn the_mod_is_the_one_around_the_launch_folder_or_the_only_one_below() {
    let project = Project::new();
    refusal(&mut standalone(&project, &[]), "project_not_supported", "get_diagnostics", json!({}));
    write_mod(&project, "mods/one/");
    let file_of = |client: &mut Client| {
        data(client, "go_to_definition", json!({"symbolName": "forge.1"}))["file"].take()
    };
    assert_eq!(file_of(&mut standalone(&project, &[])), EVENTS);

    write_mod(&project, "mods/two/");
    let several =
        refusal(&mut standalone(&project, &[]), "project_ambiguous", "get_diagnostics", json!({}));
    assert_mentions(&several["error"], "mods/one, mods/two");
    assert_eq!(file_of(&mut standalone(&project, &["--workspace", "mods/two"])), EVENTS);
    let inside = project.project.join("mods/two/events");
    assert_eq!(
        file_of(
            &mut project.start_with(|command| _ =
                command.args(["--pack", "cwtools", "--standalone"]).current_dir(inside))
        ),
        EVENTS
    );
}

#[test]
fn a_modding_run_has_the_tools_with_settings_from_the_config() {
    let project =
        Project::with_config("packs:\n  cwtools:\n    settings:\n      standalone: true\n");
    write_mod(&project, "mod/");
    let (mut client, _) = project.start_run("modding");
    assert_eq!(data(&mut client, "query_types", json!({"typeName": "building"}))["totalCount"], 2);
}

#[test]
fn without_rules_it_parses_and_navigates_and_says_how_to_get_them() {
    let project = Project::new();
    write_mod(&project, "");
    project.write("events/broken.txt", "a = {\n");
    let mut client = standalone(&project, &[]);
    assert_eq!(faults(&mut client), ["1 error CW001"]);
    assert_mentions(
        &client.ok("get_diagnostics", json!({}))["warnings"],
        "cwtools-stellaris-config",
    );
    assert_eq!(
        data(&mut client, "find_references", json!({"identifier": "light_forge"}))["total"],
        2
    );
    let effects = data(&mut client, "query_scripted_effects", json!({}));
    assert_eq!(each(&effects["effects"], "name"), ["light_forge"]);
    refusal(&mut client, "rules_unavailable", "query_rules", json!({"category": "effect"}));
}

#[test]
fn rules_are_found_in_the_editors_storage_and_its_cwb_is_explained() {
    let project = Project::new();
    write_mod(&project, "");
    let storage = bridge::storage(&project, "Cursor").join(".cwtools");
    project.write(
        storage.join("stellaris/config/rules.cwt"),
        fs::read(format!("{RULES}/rules.cwt")).unwrap(),
    );
    project.write(storage.join("stl.cwb"), "opaque");
    let mut client = standalone(&project, &[]);
    assert_eq!(
        data(&mut client, "explain_scope", json!({"scope": "planet"}))["canonicalName"],
        "Planet"
    );
    assert_mentions(&client.ok("get_diagnostics", json!({}))["warnings"], ".NET");
    let named = storage.join("stl.cwb");
    assert_mentions(
        &standalone(&project, &["--cache", named.to_str().unwrap()])
            .ok("get_diagnostics", json!({}))["warnings"],
        ".NET",
    );
}

#[test]
fn with_the_game_an_unknown_name_is_an_error() {
    let project = Project::new();
    write_mod(&project, "");
    write_game(&project);
    let effects = "if = { limit = { has_country_flag = from_game } set_country_flag = lit }\ncountry_event = { id = base.1 }\ngame_effect = yes\ncountry_event = { id = base.2 }";
    project.write(EVENTS, event(effects));
    assert_eq!(faults(&mut with_game(&project)), ["8 error CW262", "9 warning CW222"]);
}

#[test]
fn the_games_index_is_cached_until_its_files_change() {
    let project = Project::new();
    write_mod(&project, "");
    write_game(&project);
    let ids = || {
        let found = data(
            &mut with_game(&project),
            "query_types",
            json!({"typeName": "building", "vanilla": true}),
        );
        each(&found["instances"], "id").join(" ")
    };
    assert_eq!(ids(), "building_farm building_mint");
    // An edit that keeps size and time shows that the file is not read again.
    let path = "../game/common/buildings/00_base.txt";
    let modified = project.project.join(path).metadata().unwrap().modified().unwrap();
    project.write(path, project.read(path).replace("farm", "barn"));
    let touch = |time| {
        fs::File::options()
            .write(true)
            .open(project.project.join(path))
            .unwrap()
            .set_modified(time)
            .unwrap()
    };
    touch(modified);
    assert_eq!(ids(), "building_farm building_mint");
    touch(modified + std::time::Duration::from_secs(1));
    assert_eq!(ids(), "building_barn building_mint");
}

#[test]
fn an_override_is_compared_with_the_game_and_file_names_decide_the_winner() {
    let project = Project::new();
    write_mod(&project, "");
    write_game(&project);
    let mut client = with_game(&project);
    let mint = json!({"entityType": "building", "symbolId": "building_mint"});
    let compared = data(&mut client, "compare_definition_with_vanilla", mint.clone());
    assert_eq!(
        compared["modified"],
        json!([{"field": "cost", "vanillaValue": "9", "workspaceValue": "5"}])
    );
    assert_eq!(
        (each(&compared["added"], "field"), each(&compared["removed"], "field")),
        (vec!["capital"], vec!["category"])
    );
    assert_eq!(compared["winner"]["file"], BUILDINGS);

    fs::rename(
        project.project.join(BUILDINGS),
        project.project.join("common/buildings/!early.txt"),
    )
    .unwrap();
    assert_eq!(
        data(&mut client, "compare_definition_with_vanilla", mint)["winner"]["vanilla"],
        true
    );
    project.write("common/buildings/00_base.txt", "");
    refusal(
        &mut client,
        "definition_not_found",
        "go_to_definition",
        json!({"symbolName": "building_farm"}),
    );
    let farm = json!({"entityType": "building", "symbolId": "building_farm"});
    let compared = data(&mut client, "compare_definition_with_vanilla", farm);
    assert_eq!((&compared["isRemoved"], &compared["ambiguous"]), (&json!(true), &json!(false)));
    assert_mentions(&compared["resolution"], "It is removed");
}

#[test]
fn the_rules_can_be_asked_about_outside_a_mod() {
    let project = Project::new();
    let mut client = standalone(&project, &["--rules", RULES]);
    assert_eq!(
        data(&mut client, "explain_scope", json!({"scope": "planet"}))["canonicalName"],
        "Planet"
    );
    refusal(&mut client, "project_not_supported", "get_diagnostics", json!({}));
    let found = data(&mut client, "query_rules", json!({"category": "effect", "name": "add_b"}));
    assert_eq!(each(&found["rules"], "name"), ["add_building"]);
    write_mod(&project, "");
    assert_eq!(data(&mut client, "query_types", json!({"typeName": "building"}))["totalCount"], 2);
}

#[test]
fn a_running_server_sees_changes_to_the_game_and_to_dependencies() {
    let servers = ["../game", "../mods/123"].map(|layer| {
        let project = Project::new();
        write_mod(&project, "");
        write_game(&project);
        project.write("descriptor.mod", "name=\"Forge\"\ndependencies={ \"Anvil\" }");
        project.write("../mods/123/descriptor.mod", "name=\"Anvil\"");
        project.write(EVENTS, event("set_country_flag = lit strike = yes"));
        let mut client = standalone(
            &project,
            &["--rules", RULES, "--game-path", "../game", "--mods", "../mods"],
        );
        assert_eq!(faults(&mut client), ["6 error CW262"]);
        project.write(format!("{layer}/common/scripted_effects/new.txt"), "strike = { }");
        (layer, project, client)
    });
    let start = Instant::now();
    for (layer, _project, mut client) in servers {
        while !faults(&mut client).is_empty() {
            assert!(start.elapsed() < Duration::from_secs(60), "{layer} stays stale");
            std::thread::sleep(Duration::from_millis(250));
        }
    }
}

#[test]
fn dependencies_are_indexed_and_a_missing_one_keeps_names_unverifiable() {
    let project = Project::new();
    write_mod(&project, "");
    write_game(&project);
    project.write(
        "descriptor.mod",
        "name=\"Forge\"\ndependencies={ \"Anvil\" }\nreplace_path=\"events\"",
    );
    project.write(
        EVENTS,
        event("set_country_flag = lit strike = yes\ncountry_event = { id = base.1 }"),
    );
    let mut client = with_game(&project);
    assert_eq!(faults(&mut client), [""; 0]);
    assert_mentions(&client.ok("get_diagnostics", json!({}))["warnings"], "Anvil");

    project.write("../mods/123/descriptor.mod", "name=\"Anvil\"");
    project.write("../mods/123/common/scripted_effects/anvil.txt", "strike = { }");
    let mut client =
        standalone(&project, &["--rules", RULES, "--game-path", "../game", "--mods", "../mods"]);
    assert_eq!(
        data(&mut client, "go_to_definition", json!({"symbolName": "strike"}))["mod"],
        "Anvil"
    );
    assert_eq!(faults(&mut client), ["7 warning CW222"]);
}
