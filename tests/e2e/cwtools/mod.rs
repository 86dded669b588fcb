//! The pack `cwtools`.

mod bridge;
mod diagnostics;
mod layers;
mod queries;

use crate::support::*;

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../packs/cwtools/engine/tests/rules");
const BUILDINGS: &str = "common/buildings/forge.txt";
const EVENTS: &str = "events/forge.txt";
const TEXTS: &str = "localisation/forge_l_english.yml";

/// A mod with no fault, in `folder`, which is empty or ends in `/`.
fn write_mod(project: &Project, folder: &str) {
    let write = |path: &str, text: &str| project.write(format!("{folder}{path}"), text);
    write("descriptor.mod", "name=\"Forge\"\n");
    write(
        BUILDINGS,
        "@price = 40\nbuilding_forge = {\n\tcost = @price\n\tcategory = army\n\tupgrades = { building_mint }\n}\nbuilding_mint = {\n\tcost = 5\n\tcapital = yes\n}\n",
    );
    write("common/static_modifiers/forge.txt", "forge_boom = { planet_housing_add = 2 }\n");
    write("common/scripted_effects/forge.txt", "light_forge = { add_building = building_forge }\n");
    write("common/scripted_triggers/forge.txt", "is_lit = { has_country_flag = lit }\n");
    write(
        EVENTS,
        &event(
            "set_country_flag = lit\n\t\tevery_owned_planet = {\n\t\t\tlight_forge = yes\n\t\t}",
        ),
    );
    write(
        TEXTS,
        "\u{feff}l_english:\n building_forge:0 \"Forge\"\n building_mint: \"Mint\"\n forge.title: \"The $building_forge$\"\n",
    );
}

/// The effects begin on line 6.
fn event(effects: &str) -> String {
    format!(
        "country_event = {{\n\tid = forge.1\n\ttitle = forge.title\n\tis_triggered_only = yes\n\timmediate = {{\n\t\t{effects}\n\t}}\n}}\n"
    )
}

fn standalone(project: &Project, flags: &[&str]) -> Client {
    project.start_with(|command| {
        _ = command.args(["--pack", "cwtools", "--standalone", "--game", "stellaris"]).args(flags)
    })
}

fn open_mod() -> (Project, Client) {
    let project = Project::new();
    write_mod(&project, "");
    let client = standalone(&project, &["--rules", RULES]);
    (project, client)
}

#[track_caller]
fn data(client: &mut Client, tool: &str, arguments: Value) -> Value {
    let mut envelope = client.ok(tool, arguments);
    assert_eq!(envelope["ok"], true, "{envelope}");
    envelope["data"].take()
}

#[track_caller]
fn refusal(client: &mut Client, code: &str, tool: &str, arguments: Value) -> Value {
    let envelope = client.call(tool, arguments).expect_err("it must fail");
    assert_eq!(
        (&envelope["ok"], text(&envelope["error"]["code"])),
        (&json!(false), code),
        "{envelope}"
    );
    assert!(envelope["nextSteps"][0].is_string());
    envelope
}

/// Each diagnostic of the whole mod as `line severity code`.
#[track_caller]
fn faults(client: &mut Client) -> Vec<String> {
    let all = data(client, "get_diagnostics", json!({}));
    let brief = |found: &Value| {
        format!("{} {} {}", found["line"], text(&found["severity"]), text(&found["code"]))
    };
    all["diagnostics"].as_array().unwrap().iter().map(brief).collect()
}
