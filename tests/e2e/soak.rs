//! Eight servers in one repository, under kills, cancellations, config edits, pack rebuilds and
//! cache deletions. `make soak` raises `TRW_SOAK_CALLS` to 100,000.

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::support::*;

const SERVERS: usize = 8;
/// These are never killed, so that growth would show.
const SURVIVORS: usize = 2;
const SAMPLES: usize = 20;
const DISTURBANCES: usize = 200;
/// A shorter run is all warm-up.
const CALLS_THAT_SHOW_GROWTH: usize = 10_000;

#[derive(Default)]
struct Progress {
    calls: AtomicUsize,
    disturbances: AtomicUsize,
}

#[derive(Default)]
struct Record {
    learnings: Vec<String>,
    checkpoints: Vec<String>,
    run: String,
    kills: usize,
    /// MiB, threads and file handles.
    samples: Vec<[f64; 3]>,
}

struct Worker<'a> {
    project: &'a Project,
    number: usize,
    client: Client,
    random: Rng,
    record: Record,
}

fn start(project: &Project, number: usize) -> Client {
    project.start_with_env("TRW_SESSION_ID", number.to_string())
}

impl<'a> Worker<'a> {
    fn new(project: &'a Project, number: usize) -> Self {
        let mut client = start(project, number);
        let record = Record { run: init(&mut client, "coding"), ..Record::default() };
        Self { project, number, client, random: Rng::with_seed(number as u64), record }
    }

    /// Starts a write, and notes it if it is acknowledged.
    fn write(&mut self, mark: String, is_killed: bool) {
        let is_learning = self.random.u8(..3) == 0;
        let call = if is_learning {
            self.client.start_call("trw_learn", json!({"summary": mark}))
        } else {
            self.client.start_call("trw_checkpoint", json!({"message": mark}))
        };
        if is_killed {
            std::thread::sleep(Duration::from_micros(self.random.u64(..4000)));
            self.client.kill();
            self.client.wait_for_exit();
        }
        if !is_killed || self.client.has_reply(call) {
            self.client.finish(call).unwrap();
            if is_learning { &mut self.record.learnings } else { &mut self.record.checkpoints }
                .push(mark);
        }
        if is_killed {
            self.client = start(self.project, self.number);
            self.record.kills += 1;
        }
    }

    fn step(&mut self, n: usize) {
        let (mark, client) = (format!("w{}n{n}", self.number), &mut self.client);
        match self.random.u8(..100) {
            0 if self.number >= SURVIVORS => self.write(mark, true),
            0..25 => self.write(mark, false),
            25..40 => assert_eq!(client.ok("trw_status", json!({}))["run_id"], self.record.run),
            40..55 => {
                let earlier = self.random.choice(&self.record.learnings);
                let found = recall(client, earlier.unwrap_or(&mark));
                assert!(
                    earlier.is_none_or(|earlier| found.contains(earlier)),
                    "{earlier:?}: {found:?}"
                );
            }
            55..70 => {
                let path = format!("src/{}.py", self.number);
                self.project.write(&path, format!("def {mark}():\n    pass\n"));
                let found = client.ok("trw_code_symbol", json!({"symbol": mark}));
                assert_eq!(found["results"][0]["path"], path, "{found}");
            }
            70..75 => drop(pass_build(client)),
            75..78 => {
                let act = ["loop", "sleep", "loop_in_imports"][self.random.usize(..3)];
                let call = client.start_call("unruly", json!({"act": act, "size": 60_000}));
                std::thread::sleep(Duration::from_micros(self.random.u64(..2000)));
                client.notify("notifications/cancelled", json!({"requestId": call}));
            }
            78 => drop(client.ok("trw_session_start", json!({}))),
            79 => drop(client.fails("pack_failed", "unruly", json!({"act": "trap"}))),
            80..84 => {
                drop(client.ok(
                    "unruly",
                    json!({"act": "put", "text": (n % 50).to_string(), "size": 2000}),
                ))
            }
            84..88 => assert!(client.tool_names().contains(&"trw_status".to_owned())),
            _ => assert_eq!(unruly(client, "run", ""), "task"),
        }
        self.client.unasked.clear();
    }
}

/// Edits the config, rebuilds a pack and deletes caches, in turn.
fn disturb(project: &Project, progress: &Progress, calls: usize, is_over: impl Fn() -> bool) {
    let mut random = Rng::with_seed(0);
    while !is_over() {
        std::thread::sleep(Duration::from_millis(50));
        let made = progress.disturbances.load(Relaxed);
        if progress.calls.load(Relaxed) < (made + 1) * (calls / DISTURBANCES).max(100) {
            continue;
        }
        let round = made / 3;
        match made % 3 {
            0 => {
                let mode = ["all", "standard"][round % 2];
                project.configure(&format!(
                    "tool_resolution_mode: {mode}\npin_ttl_hours: {}\n",
                    random.u8(1..)
                ));
            }
            1 => {
                let build =
                    patched("unruly", "Do as told", ["Do so told", "Do as said"][round % 2]);
                project.write("../unruly.wasm", build);
                succeed(project.trw().args([
                    "pack",
                    "add",
                    "--yes",
                    "--replace",
                    "../unruly.wasm",
                ]));
            }
            // All of it is seldom deleted, as each new server then compiles its packs.
            _ if round % 10 == 9 => drop(fs::remove_dir_all(project.cache())),
            _ => drop(fs::remove_dir_all(project.cache().join("workspaces"))),
        }
        progress.disturbances.fetch_add(1, Relaxed);
    }
}

#[test]
fn no_acknowledged_write_is_lost_and_nothing_grows() {
    let calls = std::env::var("TRW_SOAK_CALLS").map_or(1600, |calls| calls.parse().unwrap());
    let (project, progress, each) = (Project::new(), Progress::default(), calls / SERVERS);
    project.add_pack("unruly");
    let work = |number| {
        let mut worker = Worker::new(&project, number);
        for n in 1..=each {
            worker.step(n);
            progress.calls.fetch_add(1, Relaxed);
            // So that even a short run meets each kind.
            let started = Instant::now();
            while n == each / 2 && progress.disturbances.load(Relaxed) < 3 {
                assert!(started.elapsed() < Duration::from_secs(180));
                std::thread::sleep(Duration::from_millis(50));
            }
            if number < SURVIVORS && n % (each / SAMPLES) == 0 {
                let client = &worker.client;
                worker.record.samples.push([
                    client.rss_mib(),
                    client.threads() as f64,
                    client.open_files().len() as f64,
                ]);
            }
        }
        worker.record
    };
    let records: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..SERVERS).map(|number| scope.spawn(move || work(number))).collect();
        disturb(&project, &progress, calls, || workers.iter().all(|worker| worker.is_finished()));
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });

    let stored: BTreeSet<_> = project
        .learning_files()
        .into_iter()
        .map(|file| {
            let learning: Value = trw_state::parse_yaml(&fs::read(file).unwrap()).unwrap();
            text(&learning["summary"]).to_owned()
        })
        .collect();
    let mut client = project.start();
    assert_eq!(client.ok("trw_recall", json!({}))["total_available"], stored.len());
    for Record { learnings, checkpoints, run, samples, .. } in &records {
        assert!(learnings.iter().all(|mark| stored.contains(mark)));
        let log = project.read(project.run_file(run, "checkpoints.jsonl"));
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let logged: BTreeSet<_> = lines.map(|line| text(&line["message"]).to_owned()).collect();
        assert!(checkpoints.iter().all(|mark| logged.contains(mark)));
        if calls >= CALLS_THAT_SHOW_GROWTH && !samples.is_empty() {
            stays_flat(samples);
        }
    }
    let sum = |count: fn(&Record) -> usize| records.iter().map(count).sum::<usize>();
    println!(
        "{calls} calls, {} acknowledged writes, {} kills, {} other disturbances",
        sum(|record| record.learnings.len() + record.checkpoints.len()),
        sum(|record| record.kills),
        progress.disturbances.load(Relaxed)
    );
}

/// Compares the medians of the second quarter, when all is warm, and of the last.
fn stays_flat(samples: &[[f64; 3]]) {
    for (column, (what, slack)) in
        [("MiB", 16.0), ("threads", 6.0), ("file handles", 6.0)].into_iter().enumerate()
    {
        let [early, late] = [1, 3].map(|quarter| {
            let quarter = samples.iter().skip(quarter * SAMPLES / 4).take(SAMPLES / 4);
            let mut values: Vec<_> = quarter.map(|sample| sample[column]).collect();
            values.sort_by(f64::total_cmp);
            values[values.len() / 2]
        });
        println!("{what}: {early:.0}, then {late:.0}");
        assert!(late <= early + slack, "{what}: {samples:?}");
    }
}
