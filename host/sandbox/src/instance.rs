//! One instance of a component, and the checking of what it answers.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::StdRng;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;
use trw_manifest::{Effect, Limits, Object, ToolName};
use wasmtime::component::ResourceTable;
use wasmtime::{Store, UpdateDeadline};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use crate::bindings::Pack;
use crate::bindings::exports::trw::pack::tools::{self, Failure};
use crate::capabilities::{self, Imports, Mount, Scope};
use crate::crash::{brief, fault_of};
use crate::fault::{MAX_HANDLES, MAX_OUTPUT_BYTES};
use crate::linked::Linked;
use crate::memory_limit::MemoryLimit;
use crate::output_tail::OutputTail;
use crate::plain::Function;
use crate::{Chance, Fault, Output, Reply};

pub(crate) struct State {
    pub(crate) imports: Imports,
    wasi: WasiCtx,
    http: WasiHttpCtx,
    handles: ResourceTable,
    memory: MemoryLimit,
    output: OutputTail,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.handles }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.imports, table: &mut self.handles, ctx: &mut self.http }
    }
}

/// What WASI gives an instance for all its life.
#[derive(Default)]
pub(crate) struct Outfit {
    pub(crate) mounts: Vec<Mount>,
    pub(crate) chance: Option<Chance>,
}

pub(crate) struct Instance {
    store: Store<State>,
    exports: Exports,
    mounts: Vec<Mount>,
}

enum Exports {
    Pack(Pack),
    Plain(wasmtime::component::Instance, Arc<[Function]>),
}

impl Outfit {
    fn wasi(&self, output: &OutputTail) -> Result<WasiCtx, Fault> {
        let mut wasi = WasiCtx::builder();
        wasi.stdout(output.clone()).stderr(output.clone());
        wasi.allow_tcp(false).allow_udp(false).allow_blocking_current_thread(true);
        for mount in &self.mounts {
            for name in mount.alias.iter().chain([&mount.guest_path]) {
                wasi.preopened_dir(&mount.folder, name, FsPerms::ReadOnly)
                    .map_err(|error| mount.refusal(error))?;
            }
        }
        if let Some(chance) = self.chance {
            let mut seeds = StdRng::from_seed(chance.seed);
            wasi.wall_clock(chance)
                .secure_random(StdRng::from_rng(&mut seeds))
                .insecure_random(StdRng::from_rng(&mut seeds));
            wasi.insecure_random_seed(rand::RngExt::random(&mut seeds));
        }
        Ok(wasi.build())
    }
}

impl Instance {
    pub(crate) async fn new(
        linked: &Linked,
        outfit: Outfit,
        limits: Limits,
        stop: CancellationToken,
    ) -> Result<Self, Fault> {
        let output = OutputTail::default();
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(MAX_HANDLES);
        let state = State {
            imports: Imports::default(),
            wasi: outfit.wasi(&output)?,
            http: capabilities::http_context(),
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
        let exports = match linked {
            Linked::Pack(pack) => pack.instantiate_async(&mut store).await.map(Exports::Pack),
            Linked::Plain(plain, functions) => plain
                .instantiate_async(&mut store)
                .await
                .map(|instance| Exports::Plain(instance, functions.clone())),
        };
        let exports = exports.map_err(|error| fault_of(error, &store.data().output))?;
        Ok(Self { store, exports, mounts: outfit.mounts })
    }

    /// Readies a resident instance for another call, unless it holds more memory, or other folders, than it now may.
    pub(crate) fn reused(
        mut self,
        outfit: &Outfit,
        limits: Limits,
        stop: CancellationToken,
    ) -> Option<Self> {
        arm(&mut self.store, limits, stop);
        (self.store.data().memory.fits_in(limits.memory_mb) && self.mounts == outfit.mounts)
            .then_some(self)
    }

    pub(crate) async fn describe(&mut self) -> Result<String, Fault> {
        let Exports::Pack(pack) = &self.exports else {
            unreachable!("a plain component is not asked")
        };
        let described = pack.trw_pack_tools().call_describe(&mut self.store).await;
        let text = described.map_err(|error| fault_of(error, &self.store.data().output))?;
        within_limit(text.len()).map(|()| text)
    }

    /// After any fault but [`Fault::Refused`], the instance must not be used again.
    pub(crate) async fn call(&mut self, mut scope: Scope) -> Result<Reply, Fault> {
        let (tool, effect, arguments) =
            (scope.call.tool.clone(), scope.call.effect, std::mem::take(&mut scope.call.arguments));
        self.store.data_mut().imports.scope = Some(scope);
        let answer = self.answer(&tool, arguments).await;
        let state = self.store.data_mut();
        let refused = state.imports.scope.take().and_then(|scope| scope.http.refusal());
        let answer = answer.map_err(|error| fault_of(error, &state.output))?;
        let printed = state.output.take();
        if !printed.is_empty() {
            tracing::info!("{tool} printed {printed:?}");
        }
        match answer {
            Ok(reply) => reply_of(reply, effect),
            Err(mut failure) => {
                // `wasi:http` has no room for the reason, so the guest could not give it.
                failure
                    .message
                    .extend(refused.map(|why| format!(" The host refused a request: {why}.")));
                Err(refusal_of(failure))
            }
        }
    }

    async fn answer(
        &mut self,
        tool: &str,
        arguments: Object,
    ) -> wasmtime::Result<Result<tools::Reply, Failure>> {
        match &self.exports {
            Exports::Pack(pack) => {
                let arguments = serde_json::to_string(&arguments).expect("an object");
                pack.trw_pack_tools().call_call(&mut self.store, tool, &arguments).await
            }
            Exports::Plain(instance, functions) => {
                let function =
                    functions.iter().find(|function| function.tool.name.as_str() == tool);
                let function =
                    function.ok_or_else(|| wasmtime::format_err!("it exports no {tool}"))?;
                function.call(instance, &mut self.store, &arguments).await
            }
        }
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

fn reply_of(reply: tools::Reply, effect: Effect) -> Result<Reply, Fault> {
    match (reply, effect) {
        (tools::Reply::Plan(plan), Effect::Plan) => Ok(Reply::Plan(parsed(&plan, "a plan")?)),
        (tools::Reply::Plan(_), _) => {
            Err(Fault::Garbage("a plan, from a tool whose effect is not `plan`".into()))
        }
        (tools::Reply::Output(tools::Output { data, attachments, failed }), _) => {
            let attached =
                attachments.iter().map(|one| one.bytes.len() + one.media_type.len() + 64);
            within_limit(data.len() + attached.sum::<usize>())?;
            Ok(Reply::Output(Output { data: parsed(&data, "a JSON object")?, attachments, failed }))
        }
    }
}

fn parsed<T: DeserializeOwned>(json: &str, expected: &str) -> Result<T, Fault> {
    within_limit(json.len())?;
    serde_json::from_str(json)
        .map_err(|error| Fault::Garbage(format!("expected {expected}, but {}", brief(&error))))
}

fn refusal_of(Failure { code, message, next_steps }: Failure) -> Fault {
    let size = next_steps.iter().map(|step| step.len() + 1).sum::<usize>() + message.len();
    match (within_limit(size), code.parse::<ToolName>()) {
        (Err(fault), _) => fault,
        (_, Err(_)) => Fault::Garbage("an error code that is not a short snake_case name".into()),
        _ => Fault::Refused { code, message, next_steps },
    }
}
