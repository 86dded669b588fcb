//! Downloads, with their progress on the terminal.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use anyhow::{Result, ensure};
use http::header::CONTENT_LENGTH;
use http::{Request, Response};
use trw_net::Received;
use trw_state::PackStore;

pub(super) const TIMEOUT: Duration = Duration::from_secs(600);

pub(super) fn url(url: &str) -> Result<Vec<u8>> {
    let response = trw_net::exchange(Request::get(url).body(&[][..])?, TIMEOUT, |_, _, _| Ok(()))?;
    ensure!(
        response.status().is_success(),
        "cannot download {url}: the answer was {}",
        response.status()
    );
    component(url, response)
}

pub(super) fn component(name: &str, response: Response<Received>) -> Result<Vec<u8>> {
    let total = response
        .headers()
        .get(CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    let of_total = total.map(|total| format!(" of {}", total >> 10)).unwrap_or_default();
    let is_terminal = stderr().is_terminal();
    eprintln!("Downloading {}", crate::commands::harmless(name));
    let bytes = response.into_body().read(PackStore::MAX_BYTES, |received| {
        if is_terminal {
            eprint!("\r  {}{of_total} KiB", received >> 10);
        }
    });
    if is_terminal {
        eprintln!();
    }
    Ok(bytes?)
}
