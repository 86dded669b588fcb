//! Sharing a pack through Debian's docker-registry on loopback, over TLS and with a login.

use std::fs;
use std::net::TcpStream;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use trw_harness::{Daemon, MockAnswer, MockServer, Scratch, build_test_packs, free_port, succeed};

use crate::BINARY;

/// The user `author`, with the password `open sesame`.
const HTPASSWD: &str = "author:$2b$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy";

fn raw_pack(version: &str) -> Vec<u8> {
    let mut wasm =
        fs::read(build_test_packs(env!("TRW_PACK_TARGET_DIR")).join("test_pack_raw.wasm")).unwrap();
    let at = memchr::memmem::find_iter(&wasm, "1.0.0").find(|at| wasm[at - 1] != b'@').unwrap();
    wasm[at..at + 5].copy_from_slice(version.as_bytes());
    wasm
}

fn log_in(user: &Scratch, host: &str, password: &str) {
    let auths =
        json!({"auths": {host: {"auth": BASE64_STANDARD.encode(format!("author:{password}"))}}});
    user.write(user.home.join(".docker/config.json"), auths.to_string());
}

#[track_caller]
fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Its host, with its certificate in `author`'s project.
fn start_registry(author: &Scratch, auth: Value) -> (Daemon, String) {
    let openssl = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout tls.key -out tls.crt -days 2 -subj /CN=localhost \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    succeed(author.command("openssl").args(openssl.split_whitespace()));
    let host = format!("127.0.0.1:{}", free_port());
    let mut config = json!({"version": "0.1", "storage": {"filesystem": {"rootdirectory": author.root.join("blobs")}}, "http": {"addr": host}});
    if !auth.is_null() {
        (config["auth"], config["http"]["tls"]) =
            (auth, json!({"certificate": "tls.crt", "key": "tls.key"}));
    }
    author.write("registry.yml", config.to_string());
    (
        Daemon::start(author.command("docker-registry").args(["serve", "registry.yml"]), || {
            TcpStream::connect(&host).is_ok()
        }),
        host,
    )
}

#[test]
fn a_pack_is_pushed_added_by_range_updated_and_restored_in_a_clone() {
    let [author, user, teammate] = [(); 3].map(|()| Scratch::default());
    author.write("htpasswd", HTPASSWD);
    let (_registry, host) =
        start_registry(&author, json!({"htpasswd": {"realm": "packs", "path": "htpasswd"}}));
    let repository = format!("oci://{host}/acme/raw");
    let trw = |person: &Scratch, words: &[&str]| {
        let mut command = person.command(BINARY);
        command.env("SSL_CERT_FILE", author.project.join("tls.crt")).args(words);
        command
    };
    let push = |version: &str| {
        author.write("raw.wasm", raw_pack(version));
        trw(&author, &["pack", "push", "raw.wasm", &repository])
    };
    log_in(&author, &host, "wrong");
    assert!(refusal(&mut push("1.0.0")).contains("docker login"));
    [&author, &user, &teammate].into_iter().for_each(|person| log_in(person, &host, "open sesame"));
    for version in ["0.9.0", "1.0.0", "1.2.0", "2.0.0"] {
        succeed(&mut push(version));
    }
    let get = |path: &str| -> Value {
        let curl = [
            "--silent",
            "--cacert",
            "tls.crt",
            "--user",
            "author:open sesame",
            "--header",
            "accept: application/vnd.oci.image.manifest.v1+json",
        ];
        serde_json::from_str(&succeed(
            author.command("curl").args(curl).arg(format!("https://{host}/v2/acme/raw/{path}")),
        ))
        .unwrap()
    };
    let image = get("manifests/1.2.0");
    assert_eq!(
        [&image["config"]["mediaType"], &image["layers"][0]["mediaType"]],
        ["application/vnd.wasm.config.v0+json", "application/wasm"]
    );
    let config = get(&format!("blobs/{}", image["config"]["digest"].as_str().unwrap()));
    assert_eq!(
        (&config["os"], &config["layerDigests"][0]),
        (&json!("wasip2"), &image["layers"][0]["digest"])
    );
    assert_eq!(config["component"]["exports"], json!(["trw:pack/tools@1.0.0"]));

    let pinned = |person: &Scratch| {
        serde_json::from_str::<Value>(&person.read(".trw/packs.lock")).unwrap()["packs"]["raw"]
            .take()
    };
    let range = format!("{repository}@^1");
    refusal(user.command(BINARY).args(["pack", "add", "--yes", &range]));
    assert!(
        refusal(&mut trw(&user, &["pack", "add", "--yes", &format!("{repository}@^3")]))
            .contains("its tags are")
    );
    assert!(
        succeed(&mut trw(&user, &["pack", "add", "--yes", &format!("{repository}@1.0.0")]))
            .contains("Pack raw 1.0.0")
    );
    succeed(&mut trw(&user, &["pack", "add", "--yes", &range]));
    assert_eq!(
        [&pinned(&user)["manifest"]["version"], &pinned(&user)["origin"]["requirement"]],
        ["1.2.0", "^1"]
    );
    succeed(&mut push("1.3.0"));
    assert_eq!(succeed(&mut trw(&user, &["pack", "update"])), "raw: 1.2.0 to 1.3.0\n");
    user.commit();

    // The tag moves to other bytes, and a newer version appears. The clone gets neither.
    succeed(&mut push("1.4.0"));
    author.write("raw.wasm", [raw_pack("1.3.0"), b"\0\x02\x01x".into()].concat());
    assert!(
        refusal(&mut trw(&author, &["pack", "push", "raw.wasm", &repository]))
            .contains("published already")
    );
    succeed(&mut trw(&author, &["pack", "push", "--force", "raw.wasm", &repository]));
    teammate.git(&["pull", "--quiet", user.project.to_str().unwrap()]);
    succeed(&mut trw(&teammate, &["pack", "install"]));
    let call = ["call", "raw", "--json", "--args", r#"{"text": "{\"restored\": true}"}"#];
    assert!(!trw(&teammate, &call).output().unwrap().status.success());
    succeed(&mut trw(&teammate, &["trust", "--yes"]));
    assert_eq!(succeed(&mut trw(&teammate, &call)), "{\"restored\":true}\n");
    assert_eq!(
        (pinned(&teammate), teammate.git(&["status", "--porcelain"])),
        (pinned(&user), String::new())
    );
}

/// Public registries hand out tokens. Debian's cannot without a token service, so one stands in front of it.
#[test]
fn a_registry_that_wants_a_token_gets_one_and_the_host_of_its_blobs_gets_no_login() {
    let person = Scratch::default();
    let (_registry, host) = start_registry(&person, Value::Null);
    person.write("raw.wasm", raw_pack("1.0.0"));
    succeed(person.command(BINARY).args([
        "pack",
        "push",
        "raw.wasm",
        &format!("oci://{host}/raw"),
    ]));
    let relay = MockServer::start(move |heard| {
        MockAnswer::new(307, "").header("location", format!("http://{host}{}", heard.path))
    });
    let behind = relay.url("");
    let front = MockServer::start(move |heard| {
        match heard.headers.get("authorization").map(String::as_str) {
            Some("Bearer granted") => {
                MockAnswer::new(307, "").header("location", format!("{behind}{}", heard.path))
            }
            Some(_) if heard.path == "/token?service=front&scope=repository%3Araw%3Apull" => {
                MockAnswer::new(200, r#"{"token": "granted"}"#)
            }
            _ => MockAnswer::new(401, "").header(
                "www-authenticate",
                format!(
                    r#"Bearer realm="http://{}/token",service="front",scope="repository:raw:pull""#,
                    heard.headers["host"]
                ),
            ),
        }
    });
    log_in(&person, &front.address, "open sesame");
    assert!(
        succeed(person.command(BINARY).args([
            "pack",
            "add",
            "--yes",
            &format!("oci://{}/raw", front.address)
        ]))
        .contains("^1.0.0")
    );
    assert!(
        relay.heard().len() == 3
            && relay.heard().iter().all(|heard| !heard.headers.contains_key("authorization"))
    );
}
