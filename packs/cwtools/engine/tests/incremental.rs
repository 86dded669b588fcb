//! After any series of edits, a project answers as a fresh one does.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use pdx_engine::{Cache, Descriptor, Folder, Layer, Listed, Project, Rules, Source};
use serde_json::{Value, from_value, json};

#[derive(Clone, Default)]
struct Memory(Rc<RefCell<BTreeMap<String, Vec<u8>>>>);

impl Source for Memory {
    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.get(path).ok_or("it is gone".into())
    }
}

impl Cache for Memory {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.0.borrow().get(key).cloned()
    }

    fn put(&self, key: &str, value: &[u8]) {
        self.0.borrow_mut().insert(key.into(), value.into());
    }
}

impl Memory {
    fn listing(&self) -> Vec<Listed> {
        self.0.borrow().keys().map(|path| Listed { path: path.clone(), stamp: None }).collect()
    }

    fn layer(&self, is_base_game: bool) -> Layer {
        Layer { descriptor: Descriptor::default(), is_base_game, source: Box::new(self.clone()) }
    }
}

const EFFECTS: &str = "add_building = B;set_capital = B;set_country_flag = B;if = { limit = { has_country_flag = B } E = yes };\
    E = { X = B };country_event = { id = ev.N };inline_script = tN;inline_script = { script = t@kN X = \"add_building = B\" };$X$";
const FIELDS: &str = "cost = @kN;capital = yes;upgrades = { B };sets = { B };icon = iN;modifier = { planet_B_build_speed_mult = 1 }";
/// A path, and the lines that its files are made of. `*` stands for effects, and `+` for fields.
const KINDS: [(&str, &str); 8] = [
    ("common/buildings/N.txt", "B = { + };inline_script = tN;@kN = N"),
    ("common/scripted_effects/N.txt", "E = { * }"),
    ("common/scripted_variables/N.txt", "@kN = N;@kN = @kN;inline_script = tN"),
    ("common/inline_scripts/tN.txt", "*;B = { + }"),
    (
        "events/N.txt",
        "country_event = { id = ev.N title = ev.N.name title = B immediate = { * } };planet_event = { id = ev.N immediate = { * }",
    ),
    ("localisation/N_l_english.yml", "l_english:;B: \"$B$\""),
    ("localisation/N_l_german.yml", "l_german:;B: \"$@kN$\""),
    ("gfx/icons/iN.dds", "N"),
];

fn fill(pattern: &str, random: &mut Rng) -> String {
    let parts = pattern.chars().map(|c| match c {
        'N' => random.u8(0..3).to_string(),
        'B' => ["qx_forge", "qx_froge", "qx_mint", "mint"][random.usize(..4)].into(),
        'E' => ["do_work", "do_wrok"][random.usize(..2)].into(),
        '*' => lines(EFFECTS, random),
        '+' => lines(FIELDS, random),
        _ => c.into(),
    });
    parts.collect()
}

fn lines(choices: &str, random: &mut Rng) -> String {
    let choices: Vec<_> = choices.split(';').collect();
    (0..random.usize(1..4))
        .map(|_| fill(choices[random.usize(..choices.len())], random) + "\n")
        .collect()
}

fn edit(files: &Memory, random: &mut Rng) {
    let (path, choices) = KINDS[random.usize(..KINDS.len())];
    let path = fill(path, random);
    match random.u8(..4) {
        0 => _ = files.0.borrow_mut().remove(&path),
        _ => files.put(&path, lines(choices, random).as_bytes()),
    }
}

fn open(own: &Memory, game: Option<&Memory>, cache: &Memory) -> Project {
    let folder = Folder(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules").into());
    let rules = Rules::load(
        folder
            .list()
            .unwrap()
            .into_iter()
            .map(|file| (file.path.clone(), folder.read(&file.path).unwrap())),
    );
    let lower = game.map(|game| (game.layer(true), game.listing()));
    let mut project = Project::new(rules, 0, Vec::from_iter(lower), own.layer(false), cache);
    project.update(&own.listing());
    project
}

fn answers(project: &Project) -> [Value; 4] {
    let mut diagnostics = project.diagnostics(from_value(json!({"limit": 2000})).unwrap()).unwrap();
    diagnostics["freshness"].take();
    let mut graph = project
        .explore(from_value(json!({"query": "qx", "depth": 2, "maxNodes": 100})).unwrap())
        .unwrap();
    [
        diagnostics,
        json!([graph["nodes"].take(), graph["edges"].take()]),
        project
            .workspace_index(from_value(json!({"limit": 2000, "includeReferences": true})).unwrap())
            .unwrap(),
        project
            .references(from_value(json!({"identifier": "qx_forge", "limit": 2000})).unwrap())
            .unwrap(),
    ]
}

#[test]
fn an_incremental_answer_equals_a_fresh_one() {
    let mut reported = 0;
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let (own, game, cache) = (Memory::default(), Memory::default(), Memory::default());
        (0..12).for_each(|_| edit(&game, &mut random));
        let game = Some(&game).filter(|_| seed % 2 == 0);
        // This one indexes the game, and the fresh ones take it from the cache.
        let mut project = open(&own, game, &cache);
        for step in 0..25 {
            (0..random.usize(1..4)).for_each(|_| edit(&own, &mut random));
            project.update(&own.listing());
            let kept = answers(&project);
            assert_eq!(kept, answers(&open(&own, game, &cache)), "seed {seed}, step {step}");
            reported += kept[0]["totalCount"].as_u64().unwrap();
        }
    }
    assert!(reported > 500, "the edits are too tame to show anything");
}
