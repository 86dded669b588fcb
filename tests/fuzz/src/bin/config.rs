//! A config file, read and then edited.

#![no_main]

use std::sync::LazyLock;

use serde_json::{Value, json};
use trw_state::config::Config;
use trw_state::{Project, UserDirs, parse_yaml};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    Config::from_yaml(text);
    let project = Project::new(FOLDER.path().into(), &UserDirs::of_this_user().unwrap());
    std::fs::create_dir_all(FOLDER.path().join(".trw")).unwrap();
    std::fs::write(FOLDER.path().join(".trw/config.yaml"), text).unwrap();
    for (key, value) in [("pin_ttl_hours", json!(7)), ("environments.a.path", json!("b: c"))] {
        if let Ok(edit) = project.config_edit(key, &value) {
            let data: Value = parse_yaml(edit.after.as_bytes()).unwrap();
            assert!(data.to_string().contains(&value.to_string()));
        }
    }
    project.config_edit("environments", &Value::Null).ok();
});
