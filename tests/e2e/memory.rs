//! Storing learnings, starting a session, and sharing both through git.

use crate::support::*;

#[test]
fn text_and_impact_are_stored_as_given_however_many_come() {
    let project = Project::new();
    let mut client = project.start();
    let given = json!({
        "summary": "no", "impact": 1.0, "tags": ["Mail"], "evidence": ["a, b"], "type": "incident", "confidence": "high",
        "detail": "  Mail bob@example.com at 10.0.0.1\r\n\tabout /srv/app: \"quoted\" # 界\n\n<<<<<<< not a conflict\n",
    });
    let id = learn(&mut client, given.clone());
    for n in 0..40 {
        learn(
            &mut client,
            json!({"summary": format!("全部相同的开头 {}", "一".repeat(n)), "impact": 0.95}),
        );
    }
    assert_eq!(project.learning_files().len(), 41);
    std::fs::remove_dir_all(project.cache()).unwrap();
    let stored = project.start().ok("trw_recall", json!({"query": id}))["learnings"][0].take();
    for (field, value) in given.as_object().unwrap() {
        assert_eq!(&stored[field], value, "{field}");
    }
}

#[test]
fn the_python_servers_further_arguments_are_kept() {
    let project = Project::new();
    let given = json!({"summary": "s", "tags": "a, b", "type": "gotcha", "domain": ["billing"], "source_type": "human", "scope": "auto"});
    let file = project.read(text(&project.start().ok("trw_learn", given)["path"]));
    for line in
        ["tags:\n- a\n- b\n", "type: workaround", "domain:\n- billing", "source_type: human"]
    {
        assert_mentions(&file, line);
    }
}

#[test]
fn what_must_not_be_stored_is_refused_with_the_reason() {
    let project = Project::new();
    let mut client = project.start();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    for (learning, reason) in [
        (json!({"summary": " \n"}), "empty_summary"),
        (json!({"summary": "x".repeat(2001)}), "summary_too_long"),
        (json!({"summary": "s", "detail": format!("log in with {token}")}), "credential"),
        (json!({"summary": "s", "tags": [token]}), "credential"),
        (json!({"summary": "s", "assertions": [{"nested": token}]}), "credential"),
    ] {
        let failure = client.fails("invalid_arguments", "trw_learn", learning);
        assert_eq!((text(&failure["status"]), text(&failure["reason"])), ("rejected", reason));
        assert!(!failure.to_string().contains(&token));
    }
    for wrong in [
        json!({"impact": 1.5}),
        json!({"type": "rumour"}),
        json!({"scope": "user"}),
        json!({"id": "L-mine"}),
        json!({"supersedes": "L-none"}),
    ] {
        let mut learning = wrong;
        learning["summary"] = json!("s");
        client.fails("invalid_arguments", "trw_learn", learning);
    }
    assert_eq!(project.learning_files().len(), 0);
}

#[test]
fn an_exact_duplicate_merges_and_a_near_one_is_pointed_out() {
    let project = Project::new();
    let mut client = project.start();
    let summary = "Webhook retries need an idempotency key";
    let id = learn(&mut client, json!({"summary": summary, "tags": ["webhook"], "impact": 0.3}));
    learn(&mut client, json!({"summary": "Webhook signatures cover the raw body"}));
    let again = project
        .start()
        .ok("trw_learn", json!({"summary": format!("{summary} "), "tags": ["payments"]}));
    assert_eq!((text(&again["status"]), text(&again["merged_into"])), ("merged", id.as_str()));
    assert_mentions(&project.read(text(&again["path"])), "recurrence: 2");
    let merged = client.ok("trw_recall", json!({"query": id}))["learnings"][0].take();
    assert_eq!(
        (&merged["tags"], &merged["impact"]),
        (&json!(["webhook", "payments"]), &json!(0.3))
    );

    let near =
        client.ok("trw_learn", json!({"summary": "A webhook retry always needs idempotency keys"}));
    assert_eq!(
        (text(&near["status"]), each(&near["similar"], "id")),
        ("recorded", vec![id.as_str()])
    );
    assert_eq!(project.learning_files().len(), 3);
}

#[test]
fn superseding_retires_the_old_learning_and_keeps_its_file_as_written() {
    let project = Project::new();
    let original = "# ask the platform team\nid: L-old\nsummary: The pool holds ten\nstatus: active\nour_own_field: {kept: 'yes'}\n";
    project.write_learning("old.yaml", original);
    let mut client = project.start();
    learn(&mut client, json!({"summary": "The pool holds fifty", "supersedes": "L-old"}));
    assert_eq!(recall(&mut client, "pool"), ["The pool holds fifty"]);
    assert_eq!(
        recall_with(&mut client, json!({"query": "pool", "status": "obsolete"})),
        ["The pool holds ten"]
    );
    assert_eq!(project.read(format!("{ENTRIES}/old.yaml")), original.replace("active", "obsolete"));
}

#[test]
fn two_branches_that_both_learn_merge_cleanly() {
    let project = Project::new();
    let mut client = project.start();
    let old = learn(&mut client, json!({"summary": "The pool holds ten"}));
    learn(&mut client, json!({"summary": "Both learn this again"}));
    project.commit();
    for (branch, from) in [("left", "main"), ("right", "main")] {
        project.git(&["switch", "--quiet", "--create", branch, from]);
        client.ok("trw_session_start", json!({}));
        init(&mut client, "planning");
        learn(
            &mut client,
            json!({"summary": format!("The pool is set by {branch}"), "supersedes": [old]}),
        );
        assert_eq!(
            client.ok("trw_learn", json!({"summary": "Both find this out"}))["status"],
            "recorded"
        );
        learn(&mut client, json!({"summary": "Both learn this again"}));
        project.commit();
    }
    project.git(&["merge", "--quiet", "--no-edit", "left"]);
    assert_eq!(client.ok("trw_session_start", json!({}))["learnings_count"], 4);
    assert_eq!(client.ok("trw_recall", json!({"query": "find"}))["duplicates_collapsed"], 1);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn session_start_gives_the_learnings_on_the_task_and_then_the_most_important() {
    let project = Project::new();
    let mut client = project.start();
    for n in 1..=20 {
        learn(&mut client, json!({"summary": format!("Rule {n}"), "impact": f64::from(n) / 20.0}));
    }
    learn(&mut client, json!({"summary": "Payouts repeat rows", "impact": 0.1}));
    learn(&mut client, json!({"summary": "Yen has no cents", "impact": 0.1}));
    let mut first_three = |arguments| {
        let start = client.ok("trw_session_start", arguments);
        assert_eq!((&start["learnings_count"], &start["total_available"]), (&json!(8), &json!(22)));
        each(&start["learnings"], "summary")[..3].join("; ")
    };
    assert_eq!(first_three(json!({})), "Rule 20; Rule 19; Rule 18");
    assert_eq!(first_three(json!({"query": "payout"})), "Payouts repeat rows; Rule 20; Rule 19");
    client.ok("trw_init", json!({"task_name": "x", "objective": "Support the yen"}));
    client.ok("trw_checkpoint", json!({"message": "halfway"}));
    let start = client.ok("trw_session_start", json!({}));
    assert_eq!(start["learnings"][0]["summary"], "Yen has no cents");
    assert_eq!(
        (text(&start["run"]["objective"]), text(&start["run"]["last_checkpoint"]["message"])),
        ("Support the yen", "halfway")
    );
}

#[test]
fn the_resources_show_the_callers_run_the_learnings_and_no_secret() {
    let project = Project::with_config(
        "platform_api_key: hush-1\nreview_gate_mode: block\npacks: {verification: {settings: {token: hush-2}}}",
    );
    project.write(".trw/credentials.yaml", "platform_api_key: hush-3");
    let (mut client, run) = project.start_run("coding");
    let _newer = project.start_run("research");
    learn(&mut client, json!({"summary": "Totals\n# are in cents"}));
    let listed = client.request("resources/list", json!({}))["result"]["resources"].take();
    assert_eq!(
        each(&listed, "uri"),
        ["trw://run/state", "trw://learnings/summary", "trw://framework/config"]
    );
    for (uri, expected) in each(&listed, "uri").into_iter().zip([
        &run,
        "Totals # are in cents\n",
        "review_gate_mode: block",
    ]) {
        let content = client.request("resources/read", json!({"uri": uri}))["result"]["contents"]
            [0]["text"]
            .take();
        assert!(text(&content).contains(expected) && !text(&content).contains("hush"), "{content}");
    }
    assert_eq!(
        client.request("resources/read", json!({"uri": "trw://other"}))["error"]["code"],
        -32002
    );
}

#[test]
fn retiring_a_learning_retires_the_copies_that_recall_hides() {
    let project = Project::new();
    for (name, id) in [("a", "L-a"), ("b", "L-b"), ("copy", "L-a")] {
        project
            .write_learning(&format!("{name}.yaml"), format!("id: {id}\nsummary: Use port 8080\n"));
    }
    let mut client = project.start();
    learn(&mut client, json!({"summary": "Use port 9090", "supersedes": "L-b"}));
    assert_eq!(recall(&mut client, "port"), ["Use port 9090"]);
    unlock(&mut client, "trw_learn_update");
    client.ok("trw_learn_update", json!({"learning_id": "L-a", "status": "obsolete_poisoned"}));
    assert_eq!(
        client.fails("invalid_arguments", "trw_learn", json!({"summary": "Use port 8080"}))["reason"],
        "poisoned"
    );
}

#[test]
fn what_looks_like_a_number_stays_as_it_was_typed() {
    let project = Project::new();
    project.write_learning("a.yaml", "id: 0012\nsummary: 3.10\ntags: [python, 3.10, 0x1F]\n");
    let found = project.start().ok("trw_recall", json!({"query": "0012"}))["learnings"][0].take();
    assert_eq!(
        json!([found["id"], found["summary"], found["tags"]]),
        json!(["0012", "3.10", ["python", "3.10", "0x1F"]])
    );
}
