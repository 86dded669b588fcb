//! The fake of [`crate::http`].

use std::cell::RefCell;
use std::time::Duration;

use crate::http::{Request, Response};
use crate::{Error, Result};

type Server = Box<dyn FnMut(Request<Vec<u8>>) -> Result<Response<Vec<u8>>>>;

thread_local!(static SERVER: RefCell<Option<Server>> = RefCell::default());

/// Has `server` answer every request.
pub fn serve(server: impl FnMut(Request<Vec<u8>>) -> Result<Response<Vec<u8>>> + 'static) {
    SERVER.set(Some(Box::new(server)));
}

pub(crate) fn exchange(
    request: Request<Vec<u8>>,
    _: Option<Duration>,
) -> Result<Response<Vec<u8>>> {
    SERVER.with_borrow_mut(|server| match server {
        Some(server) => server(request),
        None => Err(Error::new("unreachable", "This test has not called fake::http::serve.")),
    })
}
