//! Outgoing HTTP, for packs, plans and downloads: HTTPS except on loopback, with each redirect
//! checked as the first request was.

mod blank;
mod exchange;
mod policy;

pub use exchange::{Patience, Received, exchange, is_loopback};
pub use policy::Policy;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nothing was sent to the address in question.
    #[error("{0}")]
    Refused(String),
    #[error("{0} did not answer in time")]
    Timeout(String),
    #[error("the request to {host} failed: {cause}")]
    Failed { host: String, cause: String },
}

impl Error {
    fn of(url: &url::Url, cause: ureq::Error) -> Self {
        let host = url.origin().ascii_serialization();
        match cause {
            ureq::Error::Timeout(_) => Self::Timeout(host),
            cause => Self::Failed { host, cause: cause.to_string() },
        }
    }
}
