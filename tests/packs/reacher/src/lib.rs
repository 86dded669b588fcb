//! Reaches for folders and hosts on request.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trw_pack::http::{self, Request};
use trw_pack::{Capability, Dir, Result, Route, Secret, dirs, host, secrets, tool};

#[derive(Deserialize, Serialize, JsonSchema)]
struct Settings {
    /// Folders to read.
    #[serde(default)]
    library: Vec<String>,
    /// Gets the secret.
    backend: Option<String>,
    /// Gets no secret.
    mirror: Option<String>,
    #[schemars(range(max = 9))]
    level: Option<u32>,
    #[serde(default)]
    loud: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    act: String,
    #[serde(default)]
    target: String,
    #[serde(default)]
    body: String,
}

/// Do as told.
#[tool]
fn reach(Order { act, target, body }: Order) -> Result<Value> {
    let value = match act.as_str() {
        "settings" => json!(host::settings::<Settings>()?),
        "dirs" => json!(dirs::named("library")),
        "read" => json!(std::fs::read_to_string(target)?),
        "write" => json!(std::fs::write(target, body)?),
        "hoard" => json!((0..2000).map(|_| std::fs::File::open(&target)).collect::<Vec<_>>().len()),
        "has_secret" => json!(secrets::is_set(&target)),
        method => {
            let response =
                http::send(Request::builder().method(method).uri(target).body(body.into())?)?;
            json!([
                response.status().as_u16(),
                String::from_utf8_lossy(response.body()),
                format!("{:?}", response.headers())
            ])
        }
    };
    Ok(json!({"value": value}))
}

trw_pack::pack! {
    name: "reacher",
    tools: [reach],
    task_types: ["coding"],
    capabilities: [
        Capability::Dirs(vec![Dir::new("library", &["~/usual", "~/absent"])]),
        Capability::Http(vec![Route::new("$backend", &["GET", "POST"]), Route::new("$mirror", &["GET"])]),
        Capability::Secrets(vec![Secret::bearer("TRW_TEST_KEY", "$backend")]),
    ],
    settings: Settings,
    resident: true,
}
