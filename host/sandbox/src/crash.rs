//! Words why a guest stopped, for the pack's author.

use wasmtime::component::ResourceTableError;
use wasmtime::{Trap, WasmBacktrace};
use wasmtime_wasi::I32Exit;

use crate::Fault;
use crate::output_tail::OutputTail;

const FRAMES: usize = 12;
/// What lies between a `panic!` and the trap says nothing of the pack.
const MACHINERY: [&str; 6] =
    ["abort", "panic", "__rust", "__rustc", "std::sys::", "std::process::"];

pub(crate) fn fault_of(error: wasmtime::Error, output: &OutputTail) -> Fault {
    if let Some(Fault::Memory(limit)) = error.downcast_ref() {
        return Fault::Memory(*limit);
    }
    if let Some(ResourceTableError::Full) = error.downcast_ref() {
        return Fault::Handles;
    }
    tracing::info!("a pack stopped: {error:?}");
    let mut report = match (error.downcast_ref::<Trap>(), error.downcast_ref::<I32Exit>()) {
        (Some(Trap::StackOverflow), _) => "its stack overflowed".to_owned(),
        // Rust's stack lies at the bottom of linear memory, and overflows by leaving it.
        (Some(Trap::MemoryOutOfBounds), _) => {
            "it left its memory, as a stack overflow does".to_owned()
        }
        (_, Some(I32Exit(status))) => format!("it exited with status {status}"),
        _ => brief(&error.root_cause()),
    };
    let printed = output.take();
    if !printed.is_empty() {
        report += &format!(". Its last output: {printed}");
    }
    if let Some(backtrace) = error.downcast_ref::<WasmBacktrace>() {
        report += &format!("\nWASM backtrace:{}", frames(backtrace));
    }
    Fault::Crashed(report)
}

fn frames(backtrace: &WasmBacktrace) -> String {
    // Only its `Display` demangles the names.
    let text = backtrace.to_string();
    let names = text.lines().filter_map(|line| Some(line.split_once('!')?.1));
    let own = names.skip_while(|name| MACHINERY.iter().any(|word| name.contains(word)));
    own.take(FRAMES).map(|name| format!("\n  {name:.150}")).collect()
}

/// An error's text can quote any amount of the guest's.
pub(crate) fn brief(error: &impl ToString) -> String {
    error.to_string().chars().take(300).collect()
}
