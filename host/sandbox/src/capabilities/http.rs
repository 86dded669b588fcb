//! `wasi:http`, to the hosts that the manifest lists. Bodies are held whole, so that a redirect can
//! be followed and a secret blanked out.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use http::{Request, Response};
use http_body_util::{BodyExt, Full, Limited};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use trw_net::{Patience, Policy};
use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi_http::p2::bindings::http::types::{HostOutgoingRequest, Method, OutgoingRequest};
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpHooks, WasiHttpView,
};

use super::{Imports, policy_of};
use crate::instance::State;

const MAX_BODY_BYTES: u64 = 32 << 20;
/// Answers wait in the host's memory, outside the guest's limit.
const MAX_BYTES_A_CALL: u64 = 256 << 20;
const AT_ONCE: usize = 8;
/// A guest needs no capability to make requests that it never sends, so each part has a limit.
const MAX_HEADER_BYTES: usize = 64 << 10;
const MAX_METHOD_BYTES: usize = 32;
const BODY_CHUNK_BYTES: usize = 64 << 10;

type Done = Box<dyn Future<Output = Result<(), Error>> + Send>;

/// Made at the first request.
#[derive(Default)]
pub(crate) struct Usage(Option<Arc<Traffic>>);

struct Traffic {
    policy: Policy,
    places: Arc<Semaphore>,
    received: AtomicU64,
    last_refusal: Mutex<Option<String>>,
}

impl Usage {
    pub(crate) fn refusal(&self) -> Option<String> {
        self.0.as_ref()?.last_refusal.lock().take()
    }
}

/// A resident pack's requests do not outlast its call.
impl Drop for Usage {
    fn drop(&mut self) {
        self.0.iter().for_each(|traffic| traffic.places.close());
    }
}

pub(crate) fn http_context() -> WasiHttpCtx {
    let mut context = WasiHttpCtx::new();
    context.set_field_size_limit(MAX_HEADER_BYTES);
    context
}

pub(crate) fn add_http_to_linker(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;
    // wasmtime keeps a method of any length.
    let set_method = |mut store: StoreContextMut<'_, State>,
                      (request, method): (Resource<OutgoingRequest>, Method)| {
        Ok((match method {
            Method::Other(name) if name.len() > MAX_METHOD_BYTES => Err(()),
            method => store.data_mut().http().set_method(request, method)?,
        },))
    };
    let mut types = linker.allow_shadowing(true).instance("wasi:http/types@0.2.12")?;
    types.func_wrap("[method]outgoing-request.set-method", set_method)?;
    linker.allow_shadowing(false);
    Ok(())
}

impl WasiHttpHooks for Imports {
    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        BODY_CHUNK_BYTES
    }

    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Done,
    ) -> Box<dyn Future<Output = Result<(Response<WasiBody>, Done), Error>> + Send> {
        let traffic = self.traffic();
        Box::new(async move {
            let (traffic, whole) = traffic?;
            let first_byte = options.and_then(|options| options.first_byte_timeout);
            let response = traffic.exchange(request, Patience { whole, first_byte }).await?;
            let body = |bytes| Full::from(bytes).map_err(|never| match never {}).boxed_unsync();
            Ok((response.map(body), Box::new(async { Ok(()) }) as Done))
        })
    }
}

fn failed(cause: impl ToString) -> Error {
    Error::InternalError(Some(cause.to_string()))
}

impl Imports {
    /// With the call's time limit.
    fn traffic(&mut self) -> Result<(Arc<Traffic>, Duration), Error> {
        let super::Scope { manifest, call, http: Usage(traffic), .. } =
            self.any_scope().map_err(|_| Error::HttpRequestDenied)?;
        let traffic = match traffic {
            Some(traffic) => traffic,
            None => traffic.insert(Arc::new(Traffic {
                policy: policy_of(
                    manifest,
                    manifest.routes(),
                    &call.settings,
                    call.project.as_deref(),
                )
                .map_err(failed)?,
                places: Semaphore::new(AT_ONCE).into(),
                received: AtomicU64::new(0),
                last_refusal: Mutex::default(),
            })),
        };
        Ok((traffic.clone(), Duration::from_secs_f64(call.limits.timeout_seconds)))
    }
}

impl Traffic {
    async fn exchange(
        self: Arc<Self>,
        request: Request<WasiBody>,
        patience: Patience,
    ) -> Result<Response<Vec<u8>>, Error> {
        let place =
            self.places.clone().acquire_owned().await.map_err(|_| Error::HttpRequestDenied)?;
        let (head, body) = request.into_parts();
        let body =
            Limited::new(body, MAX_BODY_BYTES as usize).collect().await.map_err(failed)?.to_bytes();
        if self.places.is_closed() {
            return Err(Error::HttpRequestDenied);
        }
        let limit = MAX_BODY_BYTES
            .min(MAX_BYTES_A_CALL.saturating_sub(self.received.load(Ordering::Relaxed)));
        let traffic = self.clone();
        // This goes on if the guest drops the request, so it keeps the place and does the counting.
        let sent = tokio::task::spawn_blocking(move || {
            let _place = place;
            let response =
                traffic.policy.send(Request::from_parts(head, &body), patience, limit)?;
            traffic.received.fetch_add(response.body().len() as u64, Ordering::Relaxed);
            Ok(response)
        });
        sent.await.map_err(failed)?.map_err(|error| match error {
            trw_net::Error::Refused(why) => {
                *self.last_refusal.lock() = Some(why);
                Error::HttpRequestDenied
            }
            trw_net::Error::Timeout(_) => Error::ConnectionTimeout,
            error => failed(error),
        })
    }
}
