//! The step that sends a request.

use std::time::Duration;

use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{Method, Request, Response, StatusCode};
use serde_json::Value;
use trw_net::Policy;
use trw_sites::Watch;

use crate::Failure;
use crate::failure::Result;
use crate::text::clip;

const TIMEOUT: Duration = Duration::from_secs(10);
const ATTEMPTS: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Returns the status and the start of the answer. Only a 429 is tried again: after anything else
/// the request may have had its effect.
pub(super) fn send(
    policy: &Policy,
    method: &Method,
    url: &str,
    body: &Value,
    watch: Watch<'_>,
) -> Result<String> {
    let content = if body.is_null() { String::new() } else { body.to_string() };
    let failed = |cause: &dyn std::fmt::Display| Failure::apply_failed(cause.to_string());
    let mut attempt = 1;
    loop {
        let request = Request::builder()
            .method(method)
            .uri(url)
            .header(CONTENT_TYPE, "application/json")
            .body(content.as_bytes());
        let response = policy
            .send(request.map_err(|error| failed(&error))?, TIMEOUT, 1 << 20)
            .map_err(|error| failed(&error))?;
        let status = response.status();
        let answer =
            format!("{status} {}", clip(String::from_utf8_lossy(response.body()).trim(), 500))
                .trim()
                .to_owned();
        let wait = retry_after(&response).unwrap_or(Duration::from_secs(1 << attempt));
        match status {
            _ if status.is_success() => return Ok(answer),
            StatusCode::TOO_MANY_REQUESTS if attempt < ATTEMPTS && wait <= LONGEST_WAIT => {
                (watch.report)(&format!("asked to wait {} s", wait.as_secs()));
                std::thread::sleep(wait);
            }
            StatusCode::TOO_MANY_REQUESTS => {
                return Err(failed(&format!(
                    "the answer was {answer}; try again in {} s",
                    wait.as_secs()
                )));
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                return Err(failed(&format!(
                    "the answer was {answer}; the user should check the key"
                )));
            }
            _ => return Err(failed(&format!("the answer was {answer}"))),
        }
        attempt += 1;
    }
}

/// Seconds, or a date.
fn retry_after<T>(response: &Response<T>) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    text.parse().ok().map(Duration::from_secs).or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    })
}
