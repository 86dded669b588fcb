//! The pack `deploy`, on plain folders and with a text file for a database. `make test-real` has
//! the same over ssh, with MariaDB.

mod database;
mod faults;
mod files;

use std::collections::BTreeMap;
use std::fs;

use crate::support::*;

const CONFIG: &str = "\
environments:
  local:
    path: site
    exclude: ['*.log']
    commands:
      db_dump: {run: [sh, -c, '! test -e ../../break-local && cat ../../local.db'], read_only: true}
      db_import: {run: [sh, -c, 'head -c 2 > ../../local.db; while test -e ../../hang; do sleep 0.05; done; cat >> ../../local.db']}
      after_pull: {run: [touch, ../../pulled]}
  staging:
    stage: build
    path: ../staging
    exclude: [uploads/]
    commands:
      after_push: {run: [sh, -c, 'echo ran >> ../after; while test -e ../hang; do sleep 0.05; done; ! test -e ../break-after']}
  prod:
    stage: live
    path: ../prod
    commands:
      db_dump: {run: [sh, -c, 'cat ../prod.db; ! test -e ../break-dump'], read_only: true}
";

fn site() -> (Project, Client) {
    let project = Project::with_config(CONFIG);
    for (path, content) in [
        ("site/index.php", "new"),
        ("site/css/a.css", "a"),
        ("../staging/index.php", "old"),
        ("../prod/index.php", "live"),
        ("../local.db", "my rows"),
        ("../prod.db", "their rows"),
    ] {
        project.write(path, content);
    }
    project.trust();
    let client = project.start_writer();
    (project, client)
}

fn at(environment: &str) -> Value {
    json!({"environment": environment})
}

/// The files of a folder beside the project, with their content.
fn held_by(project: &Project, folder: &str) -> BTreeMap<String, String> {
    let root = project.root.join(folder);
    let files = files_under(&root).into_iter();
    files
        .map(|file| {
            (
                file.strip_prefix(&root).unwrap().display().to_string(),
                fs::read_to_string(file).unwrap_or_default(),
            )
        })
        .collect()
}

fn exists(project: &Project, name: &str) -> bool {
    project.root.join(name).symlink_metadata().is_ok()
}

fn last_entry(client: &mut Client) -> Value {
    client.ok("deploy_log", json!({}))["entries"][0].clone()
}
