//! `pack new` in each language, outside our checkout and with the real toolchains, which fetch
//! their packages as a user's do.

use std::process::Command;

use trw_harness::{Scratch, succeed};

use crate::BINARY;

/// With the user's toolchains and their settings, and the scratch folder's state of trw-mcp.
fn shell(scratch: &Scratch, script: &str) -> String {
    let programs = std::path::Path::new(BINARY).parent().unwrap().display();
    let mut sh = Command::new("sh");
    sh.current_dir(&scratch.project)
        .args(["-ec", script])
        .env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    for name in ["XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"] {
        sh.env(name, scratch.home.join(name));
    }
    succeed(sh.env_remove("CARGO_TARGET_DIR"))
}

/// Each block of the page: `sh` is run, `text` is in what that printed, and `rust` and `json` are
/// written to the file that the line before them names.
#[test]
fn the_tutorial_works_as_written() {
    let (scratch, mut printed, mut commands) = (Scratch::default(), String::new(), 0);
    let parts: Vec<_> = include_str!("../../docs/tutorial.md").split("```").collect();
    for (prose, block) in parts.iter().step_by(2).zip(parts.iter().skip(1).step_by(2)) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => (printed, commands) = (shell(&scratch, script), commands + 1),
            ("text", expected) => assert!(
                expected.lines().all(|line| printed.contains(line)),
                "{expected}\nis not in\n{printed}"
            ),
            (_, content) => scratch.write(prose.rsplit('`').nth(1).unwrap(), content),
        }
    }
    assert!(commands >= 4);

    // A teammate builds the folder elsewhere, and gets the bytes that the lock pins.
    scratch.commit();
    let teammate = Scratch::default();
    teammate.git(&["pull", "--quiet", scratch.project.to_str().unwrap()]);
    assert!(shell(&teammate, "trw-mcp pack install --yes").contains("notes: 0.1.0 is installed"));
}

fn goes_from_nothing_to_a_call(language: &str, checks: &str) {
    let scratch = Scratch::default();
    scratch.write("poem.txt", "one\ntwo\n界");
    shell(
        &scratch,
        &format!("trw-mcp pack new my-lines --lang {language}; trw-mcp pack add --yes my-lines"),
    );
    assert_eq!(shell(&scratch, "trw-mcp call my_lines_count_lines --path poem.txt"), "lines: 3\n");
    assert!(shell(&scratch, "trw-mcp pack test my-lines/pack.wasm").contains("ok: example 2"));
    shell(&scratch, &format!("cd my-lines; {checks}"));
    scratch.git(&["add", "--all"]);
    assert!(scratch.git(&["ls-files"]).lines().count() < 40);
}

#[test]
fn a_python_pack_is_built_called_tested_and_type_checked() {
    let checks = "python3 -m unittest -q; .venv/bin/componentize-py -d wit -w pack bindings ../types; MYPYPATH=../types $TRW_MYPY --cache-dir=/dev/null --strict --follow-imports=silent app.py tools.py trw_pack.py; rm -r ../types";
    goes_from_nothing_to_a_call("python", checks);
}

#[test]
fn a_javascript_pack_is_built_called_tested_and_type_checked() {
    let checks = r#"npm test; npx jco guest-types wit --world-name pack --out-dir ../types; tools=$TRW_NODE_MODULES/.bin
        $tools/tsc --noEmit --allowJs --checkJs --strict --module nodenext --target es2022 app.js ../types/*.d.ts; $tools/oxlint --deny-warnings *.js; rm -r ../types"#;
    goes_from_nothing_to_a_call("js", checks);
}
