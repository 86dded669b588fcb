//! One blocking exchange over `wasi:http`.

use std::io::{Read, Write};
use std::time::Duration;

use http::{Request, Response};
use wasip2::http::outgoing_handler::handle;
use wasip2::http::types::{
    ErrorCode, Fields, Method, OutgoingBody, OutgoingRequest, RequestOptions, Scheme,
};

use crate::{Error, Result};

pub(crate) fn exchange(
    request: Request<Vec<u8>>,
    timeout: Option<Duration>,
) -> Result<Response<Vec<u8>>> {
    let (head, content) = request.into_parts();
    let host = head.uri.host().unwrap_or_default();
    let failed = |code| match code {
        ErrorCode::HttpRequestDenied => {
            Error::new("access_denied", format!("The request to {host} was refused."))
        }
        ErrorCode::ConnectionTimeout => {
            Error::new("timed_out", format!("{host} did not answer in time."))
        }
        ErrorCode::InternalError(Some(cause)) => Error::new("unreachable", cause),
        other => Error::new("unreachable", format!("The request to {host} failed: {other}")),
    };
    let malformed = |()| Error::invalid_arguments(format!("{} is not a URL to send to.", head.uri));
    let headers =
        head.headers.iter().map(|(name, value)| (name.to_string(), value.as_bytes().to_vec()));
    let outgoing = OutgoingRequest::new(Fields::from_list(&headers.collect::<Vec<_>>())?);
    outgoing.set_method(&Method::Other(head.method.to_string())).map_err(malformed)?;
    let scheme = if head.uri.scheme_str() == Some("http") { Scheme::Http } else { Scheme::Https };
    outgoing.set_scheme(Some(&scheme)).map_err(malformed)?;
    outgoing.set_authority(head.uri.authority().map(|part| part.as_str())).map_err(malformed)?;
    outgoing
        .set_path_with_query(head.uri.path_and_query().map(|part| part.as_str()))
        .map_err(malformed)?;
    let options = RequestOptions::new();
    options.set_first_byte_timeout(timeout.map(|timeout| timeout.as_nanos() as u64)).ok();

    let body = outgoing.body().expect("taken once");
    let pending = handle(outgoing, Some(options)).map_err(failed)?;
    // A write fails once the host has refused the request, and the answer then says why.
    body.write().expect("taken once").write_all(&content).ok();
    OutgoingBody::finish(body, None).ok();
    pending.subscribe().block();
    let incoming = pending.get().expect("it is ready").expect("taken once").map_err(failed)?;

    let mut response = Response::builder().status(incoming.status());
    for (name, value) in incoming.headers().entries() {
        response = response.header(name, value);
    }
    let (body, mut content) = (incoming.consume().expect("taken once"), Vec::new());
    body.stream().expect("taken once").read_to_end(&mut content)?;
    Ok(response.body(content)?)
}
