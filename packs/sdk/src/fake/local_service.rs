//! The fake of [`crate::local_service`].

use std::cell::RefCell;

use super::Answer;
use crate::bindings::trw::pack::types::Error;
use crate::local_service::Reply;

type Service = Box<dyn FnMut(&str) -> Reply>;

thread_local!(static SERVICE: RefCell<Option<Service>> = RefCell::default());

/// Starts a service, which is given the body of each request.
pub fn serve(service: impl FnMut(&str) -> Reply + 'static) {
    SERVICE.set(Some(Box::new(service)));
}

pub(crate) fn post(body: &str) -> Answer<Reply> {
    let reply = SERVICE.with_borrow_mut(|service| service.as_mut().map(|service| service(body)));
    reply.ok_or_else(|| Error::NotFound("No service is announced.".into()))
}
