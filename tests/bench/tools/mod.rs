//! Every tool through every door, at three sizes. `cwtools` has its own inputs.

mod cases;
mod doors;
mod project;

use std::collections::BTreeMap;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use trw_harness::{Client, Link};

use crate::corpus::comments;
use crate::measure::{figure, header, median, milliseconds, row};
use crate::{cwtools, servers};
use doors::Door;
use project::Project;

const SIZES: [usize; 3] = [100, 1000, 10_000];
const PAUSE: Duration = Duration::from_millis(100);
/// A figure is the median of 3 to 25 calls: as many as fit into this.
const BUDGET: Duration = Duration::from_millis(100);

/// For each tool and column, a time for each size.
#[derive(Default)]
struct Table {
    tools: Vec<String>,
    times: BTreeMap<(String, usize), Vec<f64>>,
    calls: usize,
}

impl Table {
    /// The first call, which may compile or index, is not counted.
    fn measure(
        &mut self,
        tool: &str,
        column: usize,
        door: &mut Door<'_>,
        mut arguments: impl FnMut(usize, &mut Door<'_>) -> Value,
    ) {
        let pauses = [(column, Duration::ZERO), (Door::NAMES.len(), PAUSE)];
        for (column, pause) in pauses.into_iter().take(if column == 0 { 2 } else { 1 }) {
            let mut time = |pause| {
                self.calls += 1;
                let arguments = arguments(self.calls, door);
                std::thread::sleep(pause);
                milliseconds(|| drop(door.call(tool, arguments)))
            };
            time(Duration::ZERO);
            let started = Instant::now();
            let counted = (0..25).take_while(|n| *n < 3 || started.elapsed() < BUDGET);
            let time = median(counted.map(|_| time(pause)));
            self.times.entry((tool.to_owned(), column)).or_default().push(time);
        }
        if !self.tools.iter().any(|known| known == tool) {
            self.tools.push(tool.to_owned());
        }
    }

    fn print(&self, title: &str) {
        header(&[&[title], &Door::NAMES[..], &["stdio, after a pause"]].concat());
        for tool in &self.tools {
            let cell = |column| {
                let times = self.times.get(&(tool.clone(), column)).into_iter().flatten();
                times.map(|time| figure(*time)).collect::<Vec<_>>().join(" / ")
            };
            row(&format!("`{tool}`"), (0..=Door::NAMES.len()).map(cell));
        }
        println!();
    }
}

fn listed(mut command: Command) -> Vec<String> {
    command.args(["--allow-writes", "build"]);
    Client::connect(command, Link::Pipes).tool_names()
}

pub(crate) fn run() {
    let modding = of_mods();
    let (notes, mut table) = (comments(), Table::default());
    for size in SIZES {
        let project = Project::new(size, &notes);
        let mut tools = listed(servers::ours(&project.scratch));
        tools.retain(|tool| tool != "trw_call" && !modding.contains(tool));
        for column in 0..Door::NAMES.len() {
            let server = || {
                let mut command = servers::ours(&project.scratch);
                command
                    .env("TRW_SESSION_ID", column.to_string())
                    .env("TRW_PLATFORM_API_KEY", "dummy");
                command
            };
            let mut door = Door::open(column, &server);
            for tool in &tools {
                let is_there = match door {
                    Door::Stdio(_) => true,
                    Door::Dispatch(_) => !cases::is_of_kernel(tool),
                    Door::Http(_) | Door::CommandLine(_) => tool != "trw_apply",
                };
                if is_there {
                    // Gated, and with a check to verify.
                    cases::open_run(&mut door, "coding");
                    door.call("trw_build_check", serde_json::json!({"tests_passed": true}));
                    table.measure(tool, column, &mut door, |n, door| {
                        cases::arguments(tool, n, &project, door)
                    });
                }
            }
        }
    }
    table.print("ms at 100 / 1,000 / 10,000");
}

/// Returns the tools that it has timed.
fn of_mods() -> Vec<String> {
    let mut table = Table::default();
    for name in ["crisis-manager", "stellaris-evolved"] {
        let scratch = cwtools::copy_of(name);
        let settings = serde_json::json!({"standalone": true, "rules": cwtools::rules()});
        let config = serde_json::json!({"tool_resolution_mode": "all", "packs": {"cwtools": {"settings": settings}}});
        scratch.write("../home/.trw/config.yaml", config.to_string());
        let server = || servers::ours(&scratch);
        let questions = cwtools::questions(&mut Client::connect(server(), Link::Pipes));
        for column in 0..Door::NAMES.len() {
            let mut door = Door::open(column, &server);
            for (tool, arguments) in &questions {
                table.measure(tool, column, &mut door, |_, _| arguments.clone());
            }
        }
    }
    table.print("ms on the small / the large mod");
    table.tools
}
