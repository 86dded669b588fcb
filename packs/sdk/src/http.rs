//! Requests to listed hosts, over standard `wasi:http`: any client library built on that works too.
//! Needs [`Capability::Http`](crate::Capability::Http).

use std::time::Duration;

pub use ::http::{Method, Request, Response, StatusCode, header};

use crate::Result;
#[cfg(not(target_arch = "wasm32"))]
use crate::fake::http::exchange;
#[cfg(target_arch = "wasm32")]
use crate::wasi_http::exchange;

pub fn get(url: &str) -> Result<Response<Vec<u8>>> {
    send(Request::get(url).body(Vec::new())?)
}

/// The host follows redirects and adds secrets. Any status is `Ok`; the error codes are
/// `access_denied`, `timed_out` and `unreachable`.
pub fn send(request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
    exchange(request, None)
}

/// As [`send`], and gives up after `timeout`.
pub fn send_within(request: Request<Vec<u8>>, timeout: Duration) -> Result<Response<Vec<u8>>> {
    exchange(request, Some(timeout))
}
