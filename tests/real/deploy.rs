//! The pack `deploy` with a real sshd and MariaDB on loopback, and Debian's WordPress tree, whose
//! folder `TRW_WORDPRESS` names.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use serde_json::{Value, json};
use trw_harness::{Client, Daemon, Link, Scratch, Sshd, succeed};

use crate::BINARY;

struct Rig {
    sshd: Sshd,
    client: Client,
    scratch: Scratch,
}

impl Rig {
    /// `local` and `remote` are further members of `local` and of the other two environments.
    fn new(scratch: Scratch, local: Value, remote: Value) -> Self {
        let sshd = Sshd::start(&scratch);
        let with = |mut one: Value, more: &Value| {
            one.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            one
        };
        let at = |stage: &str, folder: &str| {
            with(
                with(sshd.environment(), &remote),
                &json!({"stage": stage, "path": scratch.root.join(folder)}),
            )
        };
        let environments = json!({"local": with(json!({"path": "site"}), &local), "staging": at("build", STAGING), "prod": at("live", "prod")});
        scratch.write(".trw/config.yaml", json!({"environments": environments}).to_string());
        scratch.write("../prod/index.php", "live");
        succeed(scratch.command(BINARY).args(["trust", "--yes"]));
        Self { client: connect(&scratch), sshd, scratch }
    }

    fn set(&self, key: &str, value: &str) {
        succeed(self.scratch.command(BINARY).args(["config", "set", key, value]));
    }

    #[track_caller]
    fn plan(&mut self, tool: &str, environment: &str) -> Value {
        let mut arguments = json!({"environment": environment});
        if tool == "deploy_push" {
            arguments["delete"] = json!(true);
        }
        let planned = self.client.ok(tool, arguments);
        assert!(planned.to_string().len() < 10_000);
        json!({"plan": planned["plan"]})
    }

    #[track_caller]
    fn apply(&mut self, tool: &str, environment: &str) {
        let plan = self.plan(tool, environment);
        self.client.ok("trw_apply", plan);
    }

    fn staging(&self) -> PathBuf {
        self.scratch.root.join(STAGING)
    }

    /// Each file, link and folder with its permissions and content, by programs that are not ours.
    fn picture(&self, folder: impl AsRef<OsStr>) -> Vec<String> {
        let script = r#"cd "$0" && find . -mindepth 1 -printf '%y %m %U:%G %p %l\0' && find . -type f -exec sha256sum --zero {} +"#;
        let output = self.scratch.command("sh").args(["-c", script]).arg(folder).output().unwrap();
        let mut lines: Vec<_> = String::from_utf8_lossy(&output.stdout)
            .split_terminator('\0')
            .map(String::from)
            .collect();
        lines.sort();
        lines
    }
}

/// The remote shell must take it as it is.
const STAGING: &str = "it's $(touch pwned) \"staging\" *";

fn connect(scratch: &Scratch) -> Client {
    let mut command = scratch.command(BINARY);
    command.args(["--allow-writes", "build"]);
    let mut client = Client::connect(command, Link::Sockets);
    client.ok("trw_init", json!({"task_name": "ship", "task_type": "deploy"}));
    client
}

fn start_mariadb(scratch: &Scratch) -> (Daemon, String) {
    let (data, socket) = (
        format!("--datadir={}/data", scratch.root.display()),
        format!("--socket={}/db.sock", scratch.root.display()),
    );
    let user = format!("--user={}", succeed(scratch.command("id").arg("-un")).trim());
    succeed(scratch.command("mariadb-install-db").args([
        "--no-defaults",
        &data,
        &user,
        "--skip-test-db",
    ]));
    let answers = || {
        scratch
            .command("mariadb")
            .args(["--no-defaults", &socket, "-e", "select 1"])
            .output()
            .unwrap()
            .status
            .success()
    };
    let mut server = scratch.command("/usr/sbin/mariadbd");
    server.args([
        "--no-defaults",
        &data,
        &socket,
        &user,
        "--skip-networking",
        "--skip-grant-tables",
    ]);
    (Daemon::start(&mut server, answers), socket)
}

#[test]
fn wordpress_is_pushed_a_live_database_is_pulled_both_roll_back_and_protected_stages_need_a_person()
{
    let scratch = Scratch::default();
    let (_mariadb, socket) = start_mariadb(&scratch);
    succeed(
        scratch
            .command("cp")
            .arg("-R")
            .arg(std::env::var_os("TRW_WORDPRESS").expect("run `make test-real`"))
            .arg("site"),
    );
    let client = format!("mariadb --no-defaults {socket}");
    let dump = |database| json!({"run": ["mariadb-dump", "--no-defaults", socket, "--single-transaction", database], "read_only": true});
    let commands = json!({
        "db_dump": dump("site"),
        "db_import": {"run": ["sh", "-c", format!("{client} -e 'drop database if exists site; create database site' && {client} site")]},
        "after_pull": {"run": ["mariadb", "--no-defaults", socket, "site", "-e", "update options set value = 'http://localhost' where name = 'home'"]},
    });
    let mut rig = Rig::new(
        scratch,
        json!({"exclude": ["/wp-config.php"], "commands": commands}),
        json!({"commands": {"db_dump": dump("live"), "after_push": {"run": ["test", "-f", "wp-login.php"]}}}),
    );
    let sql = |rig: &Rig, query: &str| {
        succeed(rig.scratch.command("mariadb").args([
            "--no-defaults",
            &socket,
            "--default-character-set=utf8mb4",
            "-Ne",
            query,
        ]))
    };
    sql(&rig, "create database site; create table site.drafts as select 'mine' as title; create database live character set utf8mb4; use live;
        create table options as select 'home' as name, 'https://shop.example.com' as value;
        create table posts as select seq as id, concat('It''s 界 🙂 ', seq) as title from seq_1_to_50000");
    assert_eq!(rig.client.ok("deploy_doctor", json!({}))["ok"], true);

    rig.apply("deploy_push", "staging");
    let left_out = rig.client.ok("deploy_coverage", json!({}))["left_out"].take();
    let is_covered = |line: &String| {
        !line.starts_with("d ")
            && left_out.as_array().unwrap().iter().all(|omission| {
                !line.contains(&format!("./{}", omission["path"].as_str().unwrap()))
            })
    };
    let [local, pushed] = [rig.scratch.project.join("site"), rig.staging()]
        .map(|folder| Vec::from_iter(rig.picture(folder).into_iter().filter(is_covered)));
    assert!(local.len() > 4000 && local == pushed, "{} and {}", local.len(), pushed.len());
    assert!(!rig.staging().join("wp-config.php").exists());
    assert_eq!(rig.client.ok("deploy_status", json!({"environment": "staging"}))["in_sync"], true);

    let first = rig.picture(rig.staging());
    rig.scratch.write("site/wp-login.php", "<?php // broken");
    rig.scratch.write("site/wp-content/new/plugin.php", "<?php");
    fs::remove_dir_all(rig.scratch.project.join("site/wp-admin/css")).unwrap();
    rig.apply("deploy_push", "staging");
    assert!(!rig.staging().join("wp-admin/css").exists());
    rig.apply("deploy_rollback", "staging");
    assert!(rig.picture(rig.staging()) == first);

    rig.apply("deploy_db_pull", "prod");
    assert_eq!(
        sql(
            &rig,
            "select count(*), max(title) from site.posts; select value from site.options; select value from live.options"
        ),
        "50000\tIt's 界 🙂 9999\nhttp://localhost\nhttps://shop.example.com\n"
    );
    rig.apply("deploy_rollback", "local");
    assert_eq!(sql(&rig, "show tables in site; select * from site.drafts"), "drafts\nmine\n");
    rig.set("environments.prod.commands.db_dump", &dump("absent").to_string());
    let plan = rig.plan("deploy_db_pull", "prod");
    assert!(
        rig.client
            .fails("apply_failed", "trw_apply", plan)
            .to_string()
            .contains("Unknown database")
    );
    assert_eq!(sql(&rig, "select * from site.drafts"), "mine\n");

    for stage in ["launch", "live", "handover"] {
        rig.set("environments.prod.stage", stage);
        rig.scratch.write("site/index.php", stage);
        let plan = rig.plan("deploy_push", "prod");
        let command = rig.client.fails("stage_protected", "trw_apply", plan)["command"]
            .as_str()
            .unwrap()
            .replacen("trw-mcp", BINARY, 1);
        assert_ne!(rig.scratch.read("../prod/index.php"), stage);
        // On a terminal, where the person answers the question.
        rig.scratch.write("../answer", "y\n");
        let answer = fs::File::open(rig.scratch.root.join("answer")).unwrap();
        let shown = succeed(
            rig.scratch
                .command("script")
                .args(["--quiet", "--return", "--command", &command, "/dev/null"])
                .stdin(answer),
        );
        assert!(
            shown.contains(&format!("whose stage is {stage}"))
                && shown.contains("Apply this plan?"),
            "{shown}"
        );
        assert_eq!(rig.scratch.read("../prod/index.php"), stage);
    }
}

#[test]
fn odd_names_stay_text_over_ssh_with_either_checksum() {
    let names = [
        "two words",
        "it's \"quoted\"",
        "line\nbreak",
        "$(touch pwned)",
        "`touch pwned`",
        "-rf",
        "#hash",
        ";semi",
        "*",
        "a -> b",
        "back\\#012slash",
        "界\t",
        " ",
    ];
    for old_rsync in [false, true] {
        let scratch = Scratch::default();
        let remote = json!({"exclude": ["cache/", "*.tmp"], "commands": {"after_push": {"run": ["touch", "../$(id) ran"]}}});
        let mut rig = Rig::new(scratch, json!({}), remote);
        if old_rsync {
            rig.sshd.before_each_command("export RSYNC_CHECKSUM_LIST=md5");
        }
        for name in names {
            rig.scratch.write(format!("site/{name}/{name}"), name);
            rig.scratch.write(rig.staging().join(format!("{name}.old")), name);
        }
        std::os::unix::fs::symlink("a -> b/a -> b", rig.scratch.project.join("site/link -> x"))
            .unwrap();
        let kept = [
            OsStr::new("cache/a"),
            OsStr::new("b/c.tmp"),
            OsStr::new(".env"),
            OsStr::from_bytes(b"latin-\xe9"),
        ];
        kept.iter().for_each(|name| rig.scratch.write(rig.staging().join(name), "kept"));
        let before = rig.picture(rig.staging());

        let plan = rig.plan("deploy_push", "staging");
        rig.scratch.write(rig.staging().join("-rf.old"), "-RF");
        rig.client.fails("plan_changed", "trw_apply", plan);
        rig.scratch.write(rig.staging().join("-rf.old"), "-rf");
        rig.apply("deploy_push", "staging");
        let pushed = rig.picture(rig.staging());
        assert!(
            rig.picture("site").iter().all(|line| pushed.contains(line))
                && pushed.iter().all(|line| !line.contains(".old")),
            "{pushed:?}"
        );
        assert!(
            kept.iter().all(|name| rig.staging().join(name).exists())
                && rig.scratch.root.join("$(id) ran").exists()
        );
        assert_eq!(
            rig.client.ok("deploy_status", json!({"environment": "staging"}))["counts"]["same"],
            names.len() + 1
        );
        rig.apply("deploy_rollback", "staging");
        assert_eq!(rig.picture(rig.staging()), before);
        assert_eq!(
            succeed(rig.scratch.command("find").arg(&rig.scratch.root).args(["-name", "pwned"])),
            ""
        );
    }
}

#[test]
fn after_a_connection_lost_halfway_the_log_says_where_and_rollback_works() {
    let mut rig = Rig::new(Scratch::default(), json!({}), json!({}));
    for n in 0..200 {
        rig.scratch.write(
            format!("site/{n}.bin"),
            Vec::from_iter(std::iter::repeat_with(|| fastrand::u8(..)).take(20_000)),
        );
        rig.scratch.write(rig.staging().join(format!("{}.bin", n * 2)), "old");
    }
    let before = rig.picture(rig.staging());
    // The receiving rsync gets a megabyte, and then the end of its input.
    rig.sshd.before_each_command(r#"case "$SSH_ORIGINAL_COMMAND" in mkdir*) dd bs=1 count=1000000 2>/dev/null | sh -c "$SSH_ORIGINAL_COMMAND"; exit;; esac"#);
    let plan = rig.plan("deploy_push", "staging");
    assert!(
        rig.client.fails("apply_failed", "trw_apply", plan)["error"]["next_steps"]
            .to_string()
            .contains("deploy_rollback")
    );
    let steps = rig.client.ok("deploy_log", json!({}))["entries"][0]["steps"].take();
    assert_eq!([&steps[0]["outcome"], &steps[1]["outcome"]], ["done", "failed"]);
    assert_ne!(rig.picture(rig.staging()), before);
    rig.sshd.before_each_command("");
    rig.apply("deploy_rollback", "staging");
    assert_eq!(rig.picture(rig.staging()), before);
}

#[test]
fn ssh_asking_for_a_password_is_an_error_with_advice_and_a_person_gets_a_shell() {
    let mut rig = Rig::new(Scratch::default(), json!({}), json!({}));
    rig.scratch.write("site/index.php", "new");
    let shell = rig
        .scratch
        .command(BINARY)
        .args(["shell", "prod", "--", "sh", "-c", "cat index.php; exit 9"])
        .output()
        .unwrap();
    assert_eq!((shell.status.code(), &shell.stdout[..]), (Some(9), &b"live"[..]));

    rig.sshd.forget_the_key();
    let failure = rig
        .client
        .fails("unreachable", "deploy_push", json!({"environment": "staging"}))
        .to_string();
    assert!(failure.contains("password") && failure.contains("set up a key"), "{failure}");
    let doctor = rig.client.ok("deploy_doctor", json!({"environment": "staging"}));
    assert!(
        doctor["environments"][0]["problems"].to_string().contains("Permission denied"),
        "{doctor}"
    );
}

#[test]
fn a_push_and_its_rollback_keep_owners_groups_and_the_permissions_of_folders() {
    for over_ssh in [true, false] {
        let mut rig = Rig::new(Scratch::default(), json!({}), json!({}));
        if !over_ssh {
            rig.set(
                "environments.staging",
                &json!({"stage": "build", "path": rig.staging()}).to_string(),
            );
        }
        rig.scratch.write("site/index.php", "new");
        for path in ["index.php", "private/a.php"] {
            rig.scratch.write(rig.staging().join(path), "old");
        }
        // Root can give any group, and another user the last of their own.
        let script = r#"chmod 640 index.php && chmod 2750 private && { chown -R 12:33 * || chgrp -R "$(id -G | sed 's/.* //')" *; }"#;
        succeed(rig.scratch.command("sh").args(["-c", script]).current_dir(rig.staging()));
        let before = rig.picture(rig.staging());
        rig.apply("deploy_push", "staging");
        let index = |picture: &[String]| {
            picture
                .iter()
                .find(|line| line.starts_with("f ") && line.contains("index.php"))
                .cloned()
        };
        assert_eq!(index(&rig.picture(rig.staging())), index(&before));
        rig.apply("deploy_rollback", "staging");
        assert_eq!(rig.picture(rig.staging()), before);
    }
}

#[test]
fn a_live_folder_is_known_under_any_spelling_of_its_path() {
    let mut rig = Rig::new(Scratch::default(), json!({}), json!({}));
    rig.scratch.write("site/index.php", "new");
    rig.scratch.write("../home/www/shop/cart.php", "live");
    rig.set("environments.staging.path", "~/www");
    rig.set("environments.prod.path", rig.scratch.home.join("www/shop").to_str().unwrap());
    rig.sshd.before_each_command("cd");
    rig.apply("deploy_push", "staging");
    assert_eq!(
        [rig.scratch.read("../home/www/index.php"), rig.scratch.read("../home/www/shop/cart.php")],
        ["new", "live"]
    );

    std::os::unix::fs::symlink("www/shop", rig.scratch.home.join("current")).unwrap();
    rig.set("environments.staging.path", "current");
    let plan = rig.plan("deploy_push", "staging");
    rig.client.fails("stage_protected", "trw_apply", plan);
}

#[test]
fn a_remote_command_ends_at_its_time_limit_and_a_remote_fifo_is_left_alone() {
    let scratch = Scratch::default();
    scratch.write("site/index.php", "new");
    let slow = json!({"run": ["sh", "-c", "sleep 3; touch ../late"], "timeout_seconds": 1});
    let mut stages = Rig::new(scratch, json!({}), json!({"commands": {"after_push": slow}}));
    std::fs::create_dir(stages.staging()).unwrap();
    succeed(stages.scratch.command("mkfifo").arg(stages.staging().join("queue")));
    let plan = stages.plan("deploy_push", "staging");
    let failure = stages.client.fails("apply_failed", "trw_apply", plan);
    assert!(failure.to_string().contains("after its limit"), "{failure}");
    std::thread::sleep(std::time::Duration::from_secs(4));
    assert!(!stages.scratch.root.join("late").exists());
    assert!(stages.staging().join("queue").exists());
}
