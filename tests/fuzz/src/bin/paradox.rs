//! Paradox script, localisation and CWT rules, through the whole engine. Each `~` begins the next file.

#![no_main]

use std::collections::BTreeMap;

use pdx_engine::{Cache, Descriptor, Layer, Listed, Project, Rules, Source};
use serde_json::{from_value, json};

const RULES: &str = include_str!("../../../../packs/cwtools/engine/tests/rules/rules.cwt");
const PATHS: [&str; 6] = [
    "events/a.txt",
    "common/buildings/a.txt",
    "common/inline_scripts/a.txt",
    "localisation/a_l_english.yml",
    "descriptor.mod",
    "more.cwt",
];

struct Files(BTreeMap<&'static str, Vec<u8>>);

impl Source for Files {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.0.get(path).cloned().ok_or_else(String::new)
    }
}

struct NoCache;

impl Cache for NoCache {
    fn get(&self, _: &str) -> Option<Vec<u8>> {
        None
    }

    fn put(&self, _: &str, _: &[u8]) {}
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files =
        Files(PATHS.into_iter().zip(bytes.split(|byte| *byte == b'~').map(Vec::from)).collect());
    let read = |path| files.read(path).unwrap_or_default();
    let rules =
        Rules::load([("rules.cwt".into(), RULES.into()), ("more.cwt".into(), read("more.cwt"))]);
    let descriptor = Descriptor::parse(read("descriptor.mod"));
    let listing: Vec<_> =
        files.0.keys().map(|path| Listed { path: (*path).into(), stamp: None }).collect();
    let own = Layer { descriptor, is_base_game: false, source: Box::new(files) };
    let mut project = Project::new(rules, 0, Vec::new(), own, &NoCache);
    project.update(&listing);
    project.diagnostics(from_value(json!({})).unwrap()).ok().unwrap();
    project.explore(from_value(json!({"query": "a"})).unwrap()).ok();
    project.references(from_value(json!({"identifier": "a"})).unwrap()).ok();
    let place = json!({"file": PATHS[0], "line": bytes.len() % 5, "column": bytes.len() % 23});
    project.completion(from_value(place).unwrap()).ok();
});
