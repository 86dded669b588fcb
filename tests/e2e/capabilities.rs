//! A pack reaches what it declared, and nothing else.

use std::net::TcpListener;

use crate::support::*;

fn order(act: &str, text: &str) -> Value {
    json!({"act": act, "text": text})
}

#[test]
fn a_pack_lists_and_reads_the_projects_files_and_nothing_private() {
    let (project, mut client) = Project::with_unruly("");
    project.write(".gitignore", "build/\n*.log\n");
    project.write("docs/.gitignore", "draft.md\n");
    project.write("docs/naïve guide.md", "welcome");
    project.write("../outside.txt", "secret");
    let hidden = [
        ".env",
        "app/.env.local",
        "deploy/id_rsa",
        "tls/site.pem",
        "build/out.js",
        "a.log",
        "docs/draft.md",
        ".trw/credentials.yaml",
    ];
    for path in hidden {
        project.write(path, "secret");
    }
    let links = [
        ("to_env", ".env"),
        ("to_git", ".git/config"),
        ("to_outside", "../outside.txt"),
        ("to_ignored", "build/out.js"),
    ];
    for (link, target) in links.into_iter().chain([
        ("up", ".."),
        ("built", "build"),
        ("guide", "docs/naïve guide.md"),
    ]) {
        project.link(link, target);
    }
    let absolute = |path: &str| project.project.join(path).display().to_string();
    project.link("absolute", absolute("../outside.txt"));

    assert_eq!(
        unruly(&mut client, "list", ""),
        json!([".gitignore", "docs/.gitignore", "docs/naïve guide.md", "src/ledger.py"])
    );
    for path in
        ["docs/naïve guide.md", "./docs/naïve guide.md", "guide", &absolute("docs/naïve guide.md")]
    {
        assert_eq!(unruly(&mut client, "read", path), "welcome");
    }
    let outside = absolute("../outside.txt");
    let escapes = [
        ".git/config",
        ".GIT/config",
        "../outside.txt",
        "src/../../outside.txt",
        "src/../.env",
        "up/outside.txt",
        "built/out.js",
        "./build/out.js",
        "absolute",
        &outside,
    ];
    for path in hidden.into_iter().chain(links.map(|(link, _)| link)).chain(escapes) {
        client.fails("access_denied", "unruly", order("read", path));
    }
}

#[test]
fn odd_files_give_errors_and_no_hang() {
    let (project, mut client) = Project::with_unruly("");
    succeed(project.command("mkfifo").arg("pipe"));
    project.link("circle", "circle");
    std::fs::File::create(project.project.join("huge")).unwrap().set_len(33 << 20).unwrap();
    for (path, code) in [
        ("pipe", "storage_failed"),
        ("circle", "storage_failed"),
        ("src", "storage_failed"),
        ("huge", "limit_exceeded"),
        ("none", "not_found"),
    ] {
        assert_mentions(&client.fails(code, "unruly", order("read", path)), path);
    }
    pass_build(&mut client);
}

#[test]
fn wasi_gives_no_environment_files_or_network() {
    let (project, mut client) = Project::with_unruly("");
    assert_eq!(unruly(&mut client, "environment", ""), 0);
    for path in ["src/ledger.py", &project.project.join("src/ledger.py").display().to_string()] {
        client.fails("pack_failed", "unruly", order("open", path));
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    client.fails(
        "pack_failed",
        "unruly",
        order("connect", &listener.local_addr().unwrap().to_string()),
    );
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn writing_needs_a_declaration_and_a_recording_tool() {
    let (project, mut client) = Project::with_unruly("");
    assert_eq!(unruly(&mut client, "run", ""), "task");
    for act in ["event", "review"] {
        assert_mentions(&client.fails("access_denied", "unruly", order(act, "noted")), "`record`");
    }
    assert_mentions(
        &client.fails("access_denied", "unruly_record", order("build", "")),
        "did not declare the capability evidence (build)",
    );
    client.fails("access_denied", "unruly_record", order("event", "trw_deliver_complete"));
    client.fails("delivery_blocked", "trw_deliver", json!({}));

    let run = client.ok("unruly_record", order("event", "noted"))["run_id"].take();
    let noted = json!(project.events(text(&run), "noted"));
    assert_eq!((each(&noted, "pack"), each(&noted, "note")), (vec!["unruly"], vec!["hello"]));
    client.ok("unruly_record", order("review", ""));
    assert_eq!(project.events(text(&run), "evidence_recorded")[0]["pack"], "unruly");
}

#[test]
fn a_component_that_imports_what_it_did_not_declare_does_not_load() {
    let (project, mut client) = Project::with_unruly("");
    project.write(".trw/packs.lock", project.read(".trw/packs.lock").replace("\"workspace\",", ""));
    project.trust();
    assert_mentions(
        &client.fails("pack_failed", "unruly", order("count", "")),
        "`workspace`, which its manifest does not declare",
    );
    client.ok("trw_code_search", json!({"query": "invoice"}));
}

#[test]
fn a_pack_gets_its_own_settings_merged_across_layers() {
    let (project, mut client) = Project::with_unruly(
        "packs: {unruly: {settings: {depth: 2}}, verification: {settings: {other: 1}}}",
    );
    project.write(
        project.home.join(".trw/config.yaml"),
        "packs: {unruly: {settings: {depth: 1, colour: red}}}",
    );
    assert_eq!(unruly(&mut client, "settings", ""), json!({"depth": 2, "colour": "red"}));
}

#[test]
fn a_pack_sees_exactly_the_files_that_git_lists() {
    let project = Project::new();
    let files = [
        "app/a.py",
        "app/prod.db",
        "app/lib/own.py",
        "app/PRIV",
        "app/by-config.py",
        "app/by-link.py",
        "app/inner/lib/t.c",
        "app/inner/forced.o",
        "app/inner/built.o",
    ];
    for file in files {
        project.write(file, "");
    }
    project.write("app/inner/.gitignore", "*.o");
    let inner = |arguments: &[&str]| project.git(&[&["-C", "app/inner"], arguments].concat());
    inner(&["init", "--quiet"]);
    inner(&["add", "--force", "lib", "forced.o", ".gitignore"]);
    inner(&["commit", "--quiet", "--message=first"]);
    project.git(&["add", "app/a.py", "app/inner"]);
    project.write(".gitignore", "*\n!*/\n!*.py\n!PRIV\nlib/\npriv\n");
    project.git(&["config", "core.ignoreCase", "true"]);
    project.write("../rules", "by-config.txt");
    project.git(&["config", "core.excludesFile", "../rules"]);
    project.write("../excluded", "by-link.txt");
    std::fs::remove_file(project.project.join(".git/info/exclude")).ok();
    project.link(".git/info/exclude", "../../../excluded");
    project.write("app/.trw/config.yaml", "tool_resolution_mode: all");
    let app = project.project.join("app");
    succeed(
        project.trw().current_dir(&app).args(["pack", "add", "--yes"]).arg(test_pack("unruly")),
    );
    let mut client = project.start_with(|command| _ = command.current_dir(&app));

    for _ in 0..2 {
        let of_git =
            |folder: &str| project.git(&["-C", folder, "ls-files", "-co", "--exclude-standard"]);
        let nested =
            of_git("app/inner").lines().map(|file| format!("inner/{file}")).collect::<Vec<_>>();
        let mut expected: Vec<_> = of_git("app")
            .lines()
            .filter(|file| *file != "inner" && !file.starts_with(".trw"))
            .map(str::to_owned)
            .chain(nested)
            .collect();
        expected.sort();
        assert_eq!(unruly(&mut client, "list", ""), json!(expected));
        for file in files.map(|file| &file[4..]) {
            assert_eq!(
                client.call("unruly", order("read", file)).is_ok(),
                expected.iter().any(|listed| listed == file),
                "{file}"
            );
        }
        // The second round lets the two general files decide.
        project.write(".gitignore", "");
        project.write("../rules", "by-config.py");
        project.write("../excluded", "by-link.py");
    }
}
