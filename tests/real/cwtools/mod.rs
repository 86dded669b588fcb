//! The pack `cwtools` on real rules and mods. `TRW_STELLARIS` names their folder.

mod faults;
mod outline;
mod planter;
mod rough;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use trw_harness::{Client, Link, Scratch, succeed};

use planter::{Plant, Planter};

const MODS: [&str; 2] = ["crisis-manager", "stellaris-evolved"];
const SAMPLE: usize = 100;

fn data() -> PathBuf {
    std::env::var_os("TRW_STELLARIS")
        .expect("TRW_STELLARIS is not set; run `make test-real`")
        .into()
}

/// A copy of the mod, and a server on it.
fn open(name: &str) -> (Scratch, Client) {
    let scratch = Scratch::default();
    succeed(scratch.command("cp").arg("-R").arg(data().join(name).join(".")).arg("."));
    succeed(scratch.command("chmod").args(["-R", "u+w", "."]));
    let mut command = scratch.command(crate::BINARY);
    command.args(["--pack", "cwtools", "--standalone", "--rules"]).arg(data().join("rules/config"));
    (scratch, Client::connect(command, Link::Sockets))
}

/// Of one file, or of the whole mod if `file` is empty.
fn errors_and_warnings(client: &mut Client, file: &str) -> Vec<Value> {
    let mut all = Vec::new();
    loop {
        let mut page =
            client.ok("get_diagnostics", json!({"file": file, "limit": 2000, "offset": all.len()}))
                ["data"]
                .take();
        all.append(page["diagnostics"].as_array_mut().unwrap());
        if page["truncated"] == false {
            all.retain(|found| found["severity"] == "error" || found["severity"] == "warning");
            return all;
        }
    }
}

fn files_under(root: &Path, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(root.join(folder)).unwrap().map(Result::unwrap);
    let each = entries.flat_map(|entry| {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() { files_under(root, &path) } else { vec![path] }
    });
    let mut files: Vec<_> = each.collect();
    files.sort();
    files
}

#[test]
fn neither_mod_has_a_syntax_error() {
    for name in MODS {
        let mut found = errors_and_warnings(&mut open(name).1, "");
        found.retain(|found| found["code"] == "CW001" || found["related"]["code"] == "CW001");
        assert_eq!(found, [Value::Null; 0], "{name}");
    }
}

/// The sample is those with the lowest hash, so that it stays much the same as the engine changes.
/// One that `labels.tsv` lacks counts as false, and is printed to be judged. `drift` is true of
/// the rules' version of the game, and was no fault in the mod's.
#[test]
fn nine_in_ten_errors_and_warnings_are_real() {
    let rows = include_str!("labels.tsv").lines().filter_map(|row| row.split_once('\t'));
    let labels: BTreeMap<_, _> = rows.collect();
    let shares = MODS.map(|name| {
        let found = errors_and_warnings(&mut open(name).1, "");
        let id = |found: &Value| {
            format!(
                "{name}/{}:{}:{} {}",
                found["file"].as_str().unwrap(),
                found["line"],
                found["column"],
                found["code"].as_str().unwrap()
            )
        };
        let mut sample: Vec<_> = found.iter().map(|found| (id(found), &found["message"])).collect();
        sample.sort_by_key(|(id, _)| {
            id.bytes()
                .fold(0, |seed, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..))
        });
        sample.truncate(SAMPLE);
        sample
            .iter()
            .filter(|(id, _)| !labels.contains_key(&id[..]))
            .for_each(|(id, message)| println!("{id}\tunlabelled\t{message}"));
        let count = |wanted| {
            let given = sample.iter().filter_map(|(id, _)| labels.get(&id[..]));
            given.filter(|label| label.starts_with(wanted)).count()
        };
        let (real, drift) = (count("real"), count("drift"));
        println!(
            "{name}: {} errors and warnings; of {} sampled, {drift} are version drift and {real} other real faults",
            found.len(),
            sample.len()
        );
        (real + drift, sample.len())
    });
    assert!(shares.iter().all(|(real, sampled)| real * 10 >= sampled * 9), "{shares:?}");
}

/// Plants `count` faults in each mod, one at a time, and returns the share in percent that is
/// reported at its line. `TRW_SEED` plants others.
fn share_found(title: &str, kinds: &[(&str, Plant)], count: usize) -> usize {
    let seed = std::env::var("TRW_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut tally = BTreeMap::<_, (usize, usize)>::new();
    for name in MODS {
        let (scratch, mut client) = open(name);
        let mut planter = Planter::new(&scratch.project, &data().join("rules/config"), seed);
        for (kind, plant) in kinds.iter().cycle().take(count) {
            let fault = std::iter::repeat_with(|| plant(&mut planter)).flatten().next().unwrap();
            let at_line = |client: &mut Client| {
                let found = errors_and_warnings(client, &fault.file)
                    .into_iter()
                    .filter(|found| found["line"] == fault.line);
                found.map(|mut found| found["message"].take()).collect::<Vec<_>>()
            };
            let before = at_line(&mut client);
            let originals: Vec<_> =
                fault.edits.iter().map(|(path, _)| (path, scratch.read(path))).collect();
            fault.edits.iter().for_each(|(path, content)| scratch.write(path, content));
            let is_found = at_line(&mut client).iter().any(|message| !before.contains(message));
            originals.into_iter().for_each(|(path, content)| scratch.write(path, content));
            if !is_found {
                println!(
                    "{title}, missed: {kind}, {name}/{}:{}: {}",
                    fault.file, fault.line, fault.what
                );
            }
            let (found, planted) = tally.entry(kind).or_default();
            (*found, *planted) = (*found + usize::from(is_found), *planted + 1);
        }
    }
    let found: usize = tally.values().map(|(found, _)| found).sum();
    println!("{title}, seed {seed}: {found} of {} found; {tally:?}", MODS.len() * count);
    found * 100 / (MODS.len() * count)
}

#[test]
fn planted_faults_are_reported_at_their_line() {
    assert!(share_found("certain faults", &faults::KINDS, 100) >= 95);
}

/// Some of these are no faults, or cannot be known without the game. The floor catches a decline.
#[test]
fn most_unfiltered_changes_are_reported_too() {
    assert!(share_found("unfiltered changes", &rough::KINDS, 125) >= 75);
}
