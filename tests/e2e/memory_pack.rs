//! The `memory_management` pack, and through it the `memory` capability.

use crate::support::*;

#[test]
fn an_update_changes_the_fields_given_and_keeps_the_rest() {
    let project = Project::new();
    project.write_learning("a.yaml", "id: L-a\nsummary: walrus\ntags: [old]\nours: kept # too\n");
    let mut client = project.start();
    unlock(&mut client, "trw_learn_update");
    let change = json!({"learning_id": "L-a", "summary": "badger", "tags": "x, y", "feedback": "helpful", "impact": 0.9});
    assert_eq!(
        client.ok("trw_learn_update", change.clone())["changes"],
        "summary, impact, tags, helpful_count"
    );
    assert_eq!(client.ok("trw_learn_update", change)["changes"], "helpful_count");
    assert_eq!(
        (recall(&mut client, "walrus").len(), recall_with(&mut client, json!({"tags": ["y"]}))),
        (0, vec!["badger".into()])
    );
    let file = project.read(format!("{ENTRIES}/a.yaml"));
    assert!(file.contains("ours: kept # too\n") && file.contains("helpful_count: 2\n"), "{file}");

    let secret = format!("AKIA{}", "A1".repeat(8));
    for (code, mut wrong) in [
        ("invalid_arguments", json!({"summary": ""})),
        ("invalid_arguments", json!({"detail": secret})),
        ("invalid_arguments", json!({"supersedes": ["L-a"]})),
        ("invalid_arguments", json!({})),
        ("not_found", json!({"status": "obsolete", "supersedes": ["L-none"]})),
    ] {
        wrong["learning_id"] = json!("L-a");
        client.fails(code, "trw_learn_update", wrong);
    }
    client.fails(
        "not_found",
        "trw_learn_update",
        json!({"learning_id": "L-A", "status": "resolved"}),
    );
    assert_eq!(project.read(format!("{ENTRIES}/a.yaml")), file);
    client.ok("trw_learn_update", json!({"learning_id": "L-a", "status": "resolved"}));
    assert_eq!(recall(&mut client, "badger"), [""; 0]);
}

#[test]
fn the_graph_follows_shared_tags_and_supersession() {
    let project = Project::new();
    let (mut client, _) = project.start_run("research");
    let mut tagged =
        |summary: &str, tags: &str| learn(&mut client, json!({"summary": summary, "tags": tags}));
    let [old, start, ..] = [
        ("old", ""),
        ("start", "a, b"),
        ("twin", "A, b"),
        ("half", "b, c"),
        ("far", "c"),
        ("apart", "d"),
    ]
    .map(|(summary, tags)| tagged(summary, tags));
    client.ok("trw_learn_update", json!({"learning_id": start, "supersedes": old}));
    let mut related = |arguments: Value| {
        let answer = client.ok("trw_graph_related", arguments);
        let links = answer["related"].as_array().unwrap().iter();
        let links = links.map(|link| {
            format!(
                "{} {} {} {}",
                text(&link["summary"]),
                text(&link["edge_type"]),
                link["weight"],
                link["depth"]
            )
        });
        (links.collect::<Vec<_>>(), answer["truncated"] == true)
    };
    let all = [
        "old supersedes 1.0 1",
        "twin tag_cooccurrence 1.0 1",
        "half tag_cooccurrence 0.33 1",
        "far tag_cooccurrence 0.5 2",
    ];
    assert_eq!(
        related(json!({"learning_id": start, "depth": 2})),
        (all.map(String::from).into(), false)
    );
    assert_eq!(
        related(json!({"learning_id": start, "limit": 1, "edge_types": ["tag_cooccurrence"]})),
        (vec![all[1].into()], true)
    );
    assert_eq!(related(json!({"learning_id": old})).0, ["start superseded_by 1.0 1"]);
    client.fails("not_found", "trw_graph_related", json!({"learning_id": "L-none"}));
}

#[test]
fn an_id_that_two_different_learnings_share_changes_neither() {
    let project = Project::new();
    project.write_learning("a.yaml", "id: L-x\nsummary: one");
    project.write_learning("b.yaml", "id: L-x\nsummary: two");
    let (mut client, _) = project.start_run("research");
    let before = project.learning_files().iter().map(|file| project.read(file)).collect::<Vec<_>>();
    assert_mentions(
        &client.fails(
            "invalid_arguments",
            "trw_learn_update",
            json!({"learning_id": "L-x", "summary": "edited"}),
        ),
        "a.yaml and b.yaml",
    );
    assert_eq!(
        project.learning_files().iter().map(|file| project.read(file)).collect::<Vec<_>>(),
        before
    );
}
