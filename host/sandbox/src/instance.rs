//! One instance of a component, and the checking of what it answers.

use tokio_util::sync::CancellationToken;
use trw_manifest::{Limits, Object, ToolName};
use wasmtime::component::ResourceTable;
use wasmtime::{Store, Trap, UpdateDeadline};
use wasmtime_wasi::{I32Exit, WasiCtx, WasiCtxView, WasiView};

use crate::Fault;
use crate::bindings::exports::trw::pack::tools::{Failure, Reply};
use crate::bindings::{Pack, PackPre};
use crate::capabilities::{Imports, Scope};
use crate::fault::MAX_OUTPUT_BYTES;
use crate::memory_limit::MemoryLimit;
use crate::output_tail::OutputTail;

/// WASI handles live in the host's memory, outside the guest's limit.
const MAX_HANDLES: usize = 10_000;

pub(crate) struct State {
    pub(crate) imports: Imports,
    wasi: WasiCtx,
    handles: ResourceTable,
    memory: MemoryLimit,
    output: OutputTail,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.handles }
    }
}

pub(crate) struct Instance {
    store: Store<State>,
    exports: Pack,
}

impl Instance {
    pub(crate) async fn new(
        linked: &PackPre<State>,
        limits: Limits,
        stop: CancellationToken,
    ) -> Result<Self, Fault> {
        let output = OutputTail::default();
        let mut wasi = WasiCtx::builder();
        wasi.stdout(output.clone()).stderr(output.clone());
        wasi.allow_tcp(false).allow_udp(false).allow_blocking_current_thread(true);
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        let state = State {
            imports: Imports::default(),
            wasi: wasi.build(),
            handles,
            memory: MemoryLimit::default(),
            output,
        };
        let mut store = Store::new(linked.engine(), state);
        store.limiter(|state| &mut state.memory);
        store.epoch_deadline_callback(|store| {
            let stopped = store.data().imports.stop.is_cancelled();
            Ok(if stopped { UpdateDeadline::Interrupt } else { UpdateDeadline::Continue(1) })
        });
        arm(&mut store, limits, stop);
        match linked.instantiate_async(&mut store).await {
            Ok(exports) => Ok(Self { store, exports }),
            Err(error) => Err(fault_of(error, store.data())),
        }
    }

    /// Readies a resident instance for another call, unless the limit is now below what it holds.
    pub(crate) fn reused(mut self, limits: Limits, stop: CancellationToken) -> Option<Self> {
        arm(&mut self.store, limits, stop);
        self.store.data().memory.fits_in(limits.memory_mb).then_some(self)
    }

    pub(crate) async fn describe(&mut self) -> Result<String, Fault> {
        let described = self.exports.trw_pack_tools().call_describe(&mut self.store).await;
        let text = described.map_err(|error| fault_of(error, self.store.data()))?;
        within_limit(text.len()).map(|()| text)
    }

    /// After any fault but [`Fault::Refused`], the instance must not be used again.
    pub(crate) async fn call(&mut self, scope: Scope) -> Result<Object, Fault> {
        let tool = scope.call.tool.clone();
        let arguments = serde_json::to_string(&scope.call.arguments).expect("an object");
        self.store.data_mut().imports.scope = Some(scope);
        let tools = self.exports.trw_pack_tools();
        let answer = tools.call_call(&mut self.store, tool.as_str(), &arguments).await;
        let state = self.store.data_mut();
        state.imports.scope = None;
        let answer = answer.map_err(|error| fault_of(error, state))?;
        let printed = state.output.take();
        if !printed.is_empty() {
            tracing::info!("{tool} printed {printed:?}");
        }
        answer.map_or_else(|failure| Err(refusal_of(failure)), result_of)
    }
}

fn arm(store: &mut Store<State>, limits: Limits, stop: CancellationToken) {
    store.data_mut().memory.limit_mb = limits.memory_mb;
    store.data_mut().imports.stop = stop;
    store.set_epoch_deadline(1);
}

fn within_limit(bytes: usize) -> Result<(), Fault> {
    if bytes > MAX_OUTPUT_BYTES { Err(Fault::Output) } else { Ok(()) }
}

fn result_of(reply: Reply) -> Result<Object, Fault> {
    match reply {
        Reply::Output(output) if output.attachments.is_empty() => {
            within_limit(output.data.len())?;
            serde_json::from_str(&output.data).map_err(|error| {
                Fault::Garbage(format!("expected a JSON object, but {}", brief(&error)))
            })
        }
        Reply::Output(_) => Err(Fault::Garbage("this host takes no attachments".into())),
        Reply::Plan(_) => {
            Err(Fault::Garbage("a plan, from a tool whose effect is not `plan`".into()))
        }
    }
}

fn refusal_of(Failure { code, message, next_steps }: Failure) -> Fault {
    let size = next_steps.iter().map(|step| step.len() + 1).sum::<usize>() + message.len();
    match (within_limit(size), code.parse::<ToolName>()) {
        (Err(fault), _) => fault,
        (_, Err(_)) => Fault::Garbage("an error code that is not a short snake_case name".into()),
        _ => Fault::Refused { code, message, next_steps },
    }
}

fn fault_of(error: wasmtime::Error, state: &State) -> Fault {
    if let Some(Fault::Memory(limit)) = error.downcast_ref() {
        return Fault::Memory(*limit);
    }
    tracing::info!("a pack stopped: {error:?}");
    let cause = match (error.downcast_ref::<Trap>(), error.downcast_ref::<I32Exit>()) {
        (Some(Trap::StackOverflow), _) => "its stack overflowed".to_owned(),
        // Rust's stack lies at the bottom of linear memory, and overflows by leaving it.
        (Some(Trap::MemoryOutOfBounds), _) => {
            "it left its memory, as a stack overflow does".to_owned()
        }
        (_, Some(I32Exit(status))) => format!("it exited with status {status}"),
        _ => brief(&error.root_cause()),
    };
    Fault::Crashed(match state.output.take() {
        printed if printed.is_empty() => cause,
        printed => format!("{cause}. Its last output: {printed}"),
    })
}

/// An error's text can quote any amount of the guest's.
fn brief(error: &impl ToString) -> String {
    error.to_string().chars().take(300).collect()
}
