//! The caches: whatever happens to them costs only speed.

use std::fs;

use crate::support::*;

fn put(client: &mut Client, key: &str) {
    client.ok("unruly", json!({"act": "put", "text": key, "size": 3}));
}

#[test]
fn a_packs_cache_outlasts_the_process_and_is_shared_with_others() {
    let (project, mut first) = Project::with_unruly("");
    for key in ["a/1", "a/2", "a/3", "b"] {
        put(&mut first, key);
    }
    let (mut second, _) = project.start_run("coding");
    unruly(&mut second, "remove", "a/2");
    assert_eq!(unruly(&mut first, "keys", "a/"), json!(["a/1", "a/3"]));
    first.kill();
    assert_eq!(unruly(&mut second, "get", "b"), 3);
    assert!(!project.git(&["status", "--porcelain", "--ignored", "-uall"]).contains("unruly"));
}

#[test]
fn a_busy_cache_is_a_miss() {
    let (project, mut client) = Project::with_unruly("");
    put(&mut client, "key");
    let lock = files_under(&project.cache())
        .into_iter()
        .find(|file| file.ends_with("unruly.lock"))
        .unwrap();
    let held = fs::File::open(lock).unwrap();
    held.lock().unwrap();
    assert_eq!(unruly(&mut client, "get", "key"), Value::Null);
    held.unlock().unwrap();
    assert_eq!(unruly(&mut client, "get", "key"), 3);
}

#[test]
fn a_snapshot_that_a_kill_left_half_written_loses_nothing() {
    let (project, mut client) = Project::with_unruly("");
    put(&mut client, "key");
    let database =
        files_under(&project.cache()).into_iter().find(|file| file.ends_with("unruly/db")).unwrap();
    project.write(database.with_file_name("snap.00000000FFFFFFFF.generating"), "half");
    assert_eq!(unruly(&mut client, "get", "key"), 3);
}

#[test]
fn damaged_caches_are_rebuilt() {
    let (project, mut client) = Project::with_unruly("");
    let mut random = fastrand::Rng::with_seed(1);
    for truncate in [false, true] {
        put(&mut client, "key");
        client.kill();
        for file in files_under(&project.cache()) {
            let mut bytes = fs::read(&file).unwrap();
            let middle = bytes.len() / 2;
            if truncate {
                bytes.truncate(middle)
            } else {
                random.fill(&mut bytes[middle / 2..middle])
            }
            fs::write(file, bytes).unwrap();
        }
        (client, _) = project.start_run("planning");
        unlock(&mut client, "unruly");
        unruly(&mut client, "get", "key");
        put(&mut client, "new");
        assert_eq!(unruly(&mut client, "get", "new"), 3);
    }
}

#[test]
fn an_unwritable_cache_folder_costs_only_speed() {
    let project = Project::new();
    project.add_pack("unruly");
    project.write("../not-a-folder", "");
    let mut client = project.start_with_env("XDG_CACHE_HOME", project.root.join("not-a-folder"));
    unlock(&mut client, "unruly");
    put(&mut client, "key");
    assert_eq!(unruly(&mut client, "get", "key"), Value::Null);
}

#[test]
fn listing_compiles_nothing_and_selecting_a_pack_compiles_it_unasked() {
    let project = Project::new();
    fs::remove_dir_all(project.cache()).unwrap();
    let mut everything = project.start_with_env("TRW_TOOL_RESOLUTION_MODE", "all");
    assert!(lists(&mut everything, "trw_code_search"));
    let (mut client, _) = project.start_run("eval");
    client.eventually("the pack was compiled", |_| !files_under(&project.cache()).is_empty());
    pass_build(&mut client);
    assert_eq!(files_under(&project.cache()).len(), 1);
}
