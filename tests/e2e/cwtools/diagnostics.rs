//! What standalone mode reports.

use super::*;

#[test]
fn each_kind_of_fault_has_its_code_and_line_and_goes_when_mended() {
    let (project, mut client) = open_mod();
    for (effects, expected) in [
        ("add_building = building_forge", "6 error CW247"),
        ("owner = { set_country_flag = lit }", "6 error CW245"),
        ("add_modifier = { days = 3 }", "6 error CW242"),
        ("add_modifier = { modifier = forge_boom\n days = soon }", "7 error CW240"),
        ("add_modifier = { modifier = forge_boom\n weeks = 1 }", "7 error CW262"),
        ("add_modifier = forge_boom", "6 error CW262"),
        ("explode = { limit = { always = yes } }", "6 error CW263"),
        ("stray", "6 error CW264"),
        ("capital_scope.onwer = { if = { } }", "6 error CW248"),
        ("set_capital = building_forge", "6 error CW240"),
        ("else = { set_country_flag = lit }", "6 error CW238"),
        ("if = { limit = { always = yes } }", "6 warning CW121"),
        ("if = { limit = { is_owned_by = nobody } light_forge = yes }", "6 error CW244"),
        ("if = { limit = { num_ships > yes } light_forge = yes }", "6 error CW240"),
        ("if = { limit = { num_ships > 1,5 } light_forge = yes }", "6 error CW240"),
        ("if = { limit = { num_ships > 1.2.3 } light_forge = yes }", "6 error CW240"),
        ("if = { limit = { num_ships > banana } light_forge = yes }", "6 warning CW246"),
        ("if = { limit = { always > yes } light_forge = yes }", "6 error CW240"),
        ("light__forge = yes", "6 warning CW262"),
        ("set_country_flag > lit", "6 error CW240"),
        ("add_modifier = { modifier = forge_boom days = @[ 1 + ] }", "6 error CW001"),
        ("if = { limit = { always = yes }\n\t\t\tlight_forge = yes", "6 error CW001"),
    ] {
        project.write(EVENTS, event(effects));
        assert_eq!(faults(&mut client), [expected], "{effects}");
    }
    write_mod(&project, "");
    assert_eq!(faults(&mut client), [""; 0]);
}

#[test]
fn without_the_game_an_unknown_name_is_unverifiable_and_a_near_miss_is_a_warning() {
    let (project, mut client) = open_mod();
    project.write(EVENTS, event("set_country_flag = lit\ngame_effect = yes\nlihgt_forge = yes\nadd_modifier = { modifier = forge_boom_2 }"));
    let envelope = client.ok("get_diagnostics", json!({}));
    assert_eq!(faults(&mut client), ["8 warning CW262"]);
    assert_eq!(envelope["data"]["diagnostics"][0]["suggestion"], "light_forge");
    assert_eq!(
        (&envelope["data"]["unverifiable"]["count"], &envelope["vanillaCache"]["source"]),
        (&json!(2), &json!("mod_only"))
    );
    assert_mentions(&envelope["warnings"], "--game-path");
}

#[test]
fn a_name_with_the_mods_own_prefix_is_not_left_to_the_game() {
    let (project, mut client) = open_mod();
    let effects: String = (0..10).map(|n| format!("qz_step_{n} = {{ }}\n")).collect();
    project.write("common/scripted_effects/more.txt", effects);
    project.write("common/scripted_triggers/more.txt", "qz_ready = { qz_gone = yes }");
    assert_eq!(faults(&mut client), ["1 warning CW262"]);
}

#[track_caller]
fn only_fault(client: &mut Client) -> Value {
    let mut all = data(client, "get_diagnostics", json!({}));
    assert_eq!(all["totalCount"], 1, "{all}");
    all["diagnostics"][0].take()
}

#[test]
fn a_name_of_another_kind_is_called_so() {
    let (project, mut client) = open_mod();
    for (effects, message) in [
        ("always = yes", "`always` is a trigger, not an effect."),
        ("is_lit = yes", "`is_lit` is a trigger, not an effect."),
        ("if = { limit = { light_forge = yes } light_forge = yes }", "an effect, not a trigger"),
        (
            "set_country_flag = lit if = { limit = { has_planet_flag = lit } light_forge = yes }",
            "set as a country_flag",
        ),
    ] {
        project.write(EVENTS, event(effects));
        assert_mentions(&only_fault(&mut client), message);
    }
}

#[test]
fn a_suggestion_has_the_subtype_that_is_needed() {
    let (project, mut client) = open_mod();
    let planet_event = |id| format!("planet_event = {{ id = {id} is_triggered_only = yes }}\n");
    project.write("events/more.txt", planet_event("forga.1") + &planet_event("forgo.1"));
    for called in ["forgo.1", "forgu.1"] {
        project.write(EVENTS, event(&format!("country_event = {{ id = {called} }}")));
        assert_eq!(only_fault(&mut client)["suggestion"], "forge.1", "{called}");
    }
}

#[test]
fn a_namespace_is_the_mods_own_unless_it_is_overridden_or_shared_with_a_missing_mod() {
    let events = "namespace = mymod\ncountry_event = { id = mymod.1 is_triggered_only = yes\ntitle = mymod.1.name\nimmediate = { country_event = { id = mymod.77 } } }";
    let both = ["3 warning CW100", "4 warning CW222"];
    for (path, dependency, expected) in [
        ("events/mymod_events.txt", "", &both[..]),
        ("events/mymod_events.txt", "\"Anvil\"", &both),
        ("events/mymod_events.txt", "\"Forge Core\"", &both[..1]),
        ("events/!first.txt", "", &[]),
        ("events/planet_events_1.txt", "", &[]),
    ] {
        let project = Project::new();
        project.write("descriptor.mod", format!("name=\"Forge\" dependencies={{ {dependency} }}"));
        project.write(path, events);
        assert_eq!(
            faults(&mut standalone(&project, &["--rules", RULES])),
            expected,
            "{path} {dependency}"
        );
    }
}

#[test]
fn a_file_that_was_not_checked_is_not_called_clean() {
    let (project, mut client) = open_mod();
    for (path, status, reason) in [
        ("event/e.txt", "not_checked", "a folder that the game reads"),
        ("localization/english/a_l_english.yml", "not_checked", "under localisation/"),
        ("common/novelties/a.txt", "fresh", "no rule describes"),
        ("common/inline_scripts/idle.txt", "fresh", "calls this inline script"),
    ] {
        project.write(path, "a = { }");
        let answer = data(&mut client, "get_diagnostics", json!({"file": path}));
        assert_eq!(
            (text(&answer["status"]), &answer["notChecked"][0]["files"]),
            (status, &json!([path]))
        );
        assert_mentions(&answer["notChecked"], reason);
    }
    assert_eq!(data(&mut client, "get_diagnostics", json!({}))["notChecked"][0]["count"], 2);
    assert!(data(&mut client, "get_diagnostics", json!({"file": EVENTS}))["notChecked"].is_null());
    project.write("common/inline_scripts/idle.txt", "$A$\nb = {");
    assert_eq!(faults(&mut client), ["2 error CW001"]);
}

#[test]
fn an_inline_script_needs_its_arguments_unless_a_scripted_effect_supplies_them() {
    let (project, mut client) = open_mod();
    project.write("common/inline_scripts/mark.txt", "set_country_flag = $KIND|a$_$FLAG$");
    project.write("common/scripted_effects/mark.txt", "mark = { inline_script = mark }");
    project
        .write(EVENTS, event("inline_script = { script = mark FLAG = x }\ninline_script = mark"));
    let fault = only_fault(&mut client);
    assert_eq!(fault["line"], 7);
    assert_mentions(&fault, "needs the argument `FLAG`");
}

#[test]
fn localisation_files_are_checked() {
    let (project, mut client) = open_mod();
    let path = "localisation/more_l_english.yml";
    for (content, expected) in [
        ("l_english:\n a: \"x\"", "1 error CW254"),
        ("\u{feff} a: \"x\"", "1 error CW256"),
        ("\u{feff}l_german:\n a: \"x\"", "1 error CW257"),
        ("\u{feff}l_english:\n a: \"$a$ $VALUE|Y$\"", "2 error CW259"),
        ("\u{feff}l_english:\r\n a: x\r\n", "2 warning CW268"),
        ("\u{feff}l_english:\n a: \"$buidling_forge$\"", "2 warning CW225"),
        ("\u{feff}l_english:\n a: \"[Root.GetNmae]\"", "2 warning CW226"),
    ] {
        project.write(path, content);
        assert_eq!(faults(&mut client), [expected], "{content}");
    }
}

#[test]
fn an_inline_script_is_checked_through_its_calls() {
    let (project, mut client) = open_mod();
    let template = "common/inline_scripts/boom.txt";
    project.write(template, "# $CODE$\n$CODE$\n[[DAYS] add_modifier = { days = $DAYS$ } ]\n");
    let call = "inline_script = { script = boom DAYS = 2 CODE = \"\n\t\t\tadd_building = building_forge\n\t\t\" }";
    project.write(
        EVENTS,
        event(&format!(
            "{call}\ninline_script = {{ script = boom DAYS = 3 }}\ninline_script = boom"
        )),
    );
    assert_eq!(faults(&mut client), ["6 error CW274", "7 error CW247", "9 warning CW274"]);
    let at_call = &data(&mut client, "get_diagnostics", json!({"file": EVENTS}))["diagnostics"][0];
    assert_eq!(
        (&at_call["related"], &at_call["occurrences"]),
        (&json!({"file": template, "line": 3, "code": "CW242"}), &json!(2))
    );
    assert_eq!(
        data(&mut client, "get_diagnostics", json!({"file": template}))["diagnostics"][0]["line"],
        3
    );
}

#[test]
fn a_top_level_inline_script_defines_things() {
    let (project, mut client) = open_mod();
    project.write("common/inline_scripts/tier_4.txt", "building_$NAME$ = { cost = 1 }");
    project.write(
        "common/buildings/more.txt",
        "@two = 2\ninline_script = { script = tier_@[ two * 2 ] NAME = vault }",
    );
    let found = data(&mut client, "go_to_definition", json!({"symbolName": "building_vault"}));
    assert_eq!((text(&found["file"]), &found["line"]), ("common/buildings/more.txt", &json!(2)));
}

#[test]
fn runaway_scripts_are_bounded_and_say_so() {
    let (project, mut client) = open_mod();
    project.write("common/inline_scripts/again.txt", "inline_script = again inline_script = again");
    project.write(
        "common/inline_scripts/grow.txt",
        "inline_script = { script = grow X = $X$$X$$X$$X$ }",
    );
    let nested = |key: &str, depth| {
        format!("{} stray {}", format!("{key} = {{ ").repeat(depth), "}".repeat(depth))
    };
    for (effects, message) in [
        ("inline_script = again".to_owned(), "calls itself without end"),
        ("inline_script = { script = grow X = x }".to_owned(), "expand to more than"),
        (nested("root", 50_000), "nest more than 128 deep"),
        (nested("overlap", 100), "checked only in part"),
    ] {
        project.write(EVENTS, event(&effects));
        assert_mentions(&data(&mut client, "get_diagnostics", json!({})), message);
    }
}

#[test]
fn a_long_report_comes_in_pages_of_under_ten_kilobytes() {
    let (project, mut client) = open_mod();
    project.write(EVENTS, event(&"stray\n".repeat(300)));
    let first = client.ok("get_diagnostics", json!({"severity": "error"}));
    assert!(first.to_string().len() < 10_000);
    let next = first["data"]["nextOffset"].as_u64().unwrap();
    let rest = data(&mut client, "get_diagnostics", json!({"offset": next, "limit": 2000}));
    assert_eq!(
        (&rest["diagnostics"][0]["line"], &rest["truncated"], &rest["totalCount"]),
        (&json!(6 + next), &json!(false), &json!(300))
    );
}
