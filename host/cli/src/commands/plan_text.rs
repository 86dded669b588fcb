//! A whole plan, for a person to decide on. A pack wrote most of it, so nothing in it can pass for
//! a line of ours: each piece stays on its line, or behind a bar.

use serde_json::Value;

use super::harmless;

fn line(value: &Value) -> String {
    harmless(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)).replace('\n', "\\n")
}

pub(super) fn of(id: &str, envelope: &Value) -> String {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut lines = vec![format!("Plan {id}: {}", line(&envelope["summary"]))];
    for (index, step) in list(&envelope["steps"]).iter().enumerate() {
        let place =
            ["stage", "location", "program"].into_iter().filter(|key| step[key].is_string());
        let place: Vec<_> = place.map(|key| format!("{key} {}", line(&step[key]))).collect();
        let place =
            if place.is_empty() { String::new() } else { format!(" ({})", place.join(", ")) };
        lines.push(format!("{:>3}. {}{place}", index + 1, line(&step["summary"])));
        for (key, sign) in [("files", '+'), ("delete", '-')] {
            lines.extend(
                list(&step[key]).iter().map(|path| format!("       {sign} {}", line(path))),
            );
        }
        for value in ["content", "value", "body"].into_iter().filter_map(|key| step.get(key)) {
            let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
            lines.extend(harmless(&text).lines().map(|line| format!("       | {line}")));
        }
    }
    lines.push(format!(
        "It writes to: {}.",
        list(&envelope["writes"]).iter().map(line).collect::<Vec<_>>().join(", ")
    ));
    lines.extend(envelope.get("protected").map(|refusal| line(&refusal["message"])));
    lines.join("\n")
}
