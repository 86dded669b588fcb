//! Finding learnings.

use crate::support::*;

fn knowing(learnings: &[Value]) -> (Project, Client) {
    let project = Project::new();
    let mut client = project.start();
    for learning in learnings {
        learn(&mut client, learning.clone());
    }
    (project, client)
}

#[test]
fn words_are_found_in_the_forms_that_people_type() {
    let cases = [
        ("Retrying a webhook charges twice", "the retries"),
        ("Le café ferme tôt", "CAFE tot"),
        ("Grosse Dateien", "GROßE"),
        ("数据库连接池太小", "连接池"),
        ("キャッシュは一分間有効です", "キャッシュ"),
        ("请求头里有token字段", "token"),
        ("Call parse_invoice_line first", "parseInvoiceLine"),
        ("HTTPServerConfig is frozen", "server config"),
        ("See src/billing/ledger.py", "billing/ledger.py"),
        ("PRD-CORE-017 is withdrawn", "prd-core-017"),
        ("OAuth2 needs a redirect", "oauth"),
        ("Reverted in 3ba159b6e3e46c46a2d31e6e", "3ba159b"),
        ("猫が好き", "猫は"),
        ("Ошибка округления", "ошибка"),
    ];
    let (_project, mut client) = knowing(&cases.map(|(summary, _)| json!({"summary": summary})));
    for (summary, query) in cases {
        assert_eq!(
            recall(&mut client, query).first().map(String::as_str),
            Some(summary),
            "{query}"
        );
    }
    assert_eq!(recall(&mut client, "is the a"), [""; 0]);
}

#[test]
fn any_query_is_just_text() {
    let (_project, mut client) =
        knowing(&[json!({"summary": "walrus"}), json!({"summary": "badger"})]);
    for query in [
        "\"walrus",
        "walrus*",
        "-walrus",
        "NOT walrus",
        "detail:walrus",
        "NEAR(walrus",
        "^walrus AND",
        "walrus'; DROP TABLE ranks; --",
        "walrus\0{",
    ] {
        assert_eq!(recall(&mut client, query), ["walrus"], "{query}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let pieces = [
            "\"", "*", "(", ")", ":", " OR ", "-", "+", "^", "{", "'", "\\", "%", "_", "界",
            "\u{301}", "\u{fdfa}", "℀", "½", "\0", "x",
        ];
        let query: String =
            (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        client.ok("trw_recall", json!({"query": query}));
    }
}

#[test]
fn relevance_decides_and_impact_and_age_only_settle_close_cases() {
    let (project, mut client) = knowing(&[
        json!({"summary": "important, one word", "detail": "the timeout", "impact": 1.0}),
        json!({"summary": "webhook timeout", "impact": 0.1}),
        json!({"summary": "otter low", "impact": 0.2}),
        json!({"summary": "otter high", "impact": 0.9}),
        json!({"summary": "heron new"}),
    ]);
    project.write_learning("old.yaml", "id: L-old\nsummary: heron old\ncreated: 2020-01-01");
    client.ok("trw_session_start", json!({}));
    assert_eq!(recall(&mut client, "webhook timeout"), ["webhook timeout", "important, one word"]);
    assert_eq!(recall(&mut client, "otter"), ["otter high", "otter low"]);
    assert_eq!(recall(&mut client, "heron"), ["heron new", "heron old"]);
    assert_eq!(recall(&mut client, "otter, and see l-OLD.")[0], "heron old");
}

#[test]
fn filters_narrow_a_search_and_a_listing_alike() {
    let (project, mut client) = knowing(&[
        json!({"summary": "rule a", "tags": ["Money", "tax"], "impact": 0.9}),
        json!({"summary": "rule b", "tags": ["money"], "impact": 0.4}),
        json!({"summary": "rule c", "impact": 0.1}),
    ]);
    project.write_learning("d.yaml", "id: L-d\nsummary: rule d\nstatus: Resolved\nimpact: 0");
    client.ok("trw_session_start", json!({}));
    for query in ["rule", "*", ""] {
        for (mut arguments, expected) in [
            (json!({}), "a b c"),
            (json!({"tags": ["money"]}), "a b"),
            (json!({"tags": "MONEY, tax"}), "a"),
            (json!({"min_impact": 0.4}), "a b"),
            (json!({"status": "resolved"}), "d"),
            (json!({"status": "any"}), "a b c d"),
        ] {
            arguments["query"] = json!(query);
            let mut found = recall_with(&mut client, arguments.clone());
            found.sort();
            assert_eq!(found.join(" ").replace("rule ", ""), expected, "{arguments}");
        }
    }
}

#[test]
fn the_budget_bounds_a_page_and_the_pages_give_everything_once() {
    let learnings: Vec<_> = (0..60)
        .map(|n| json!({"summary": format!("walrus {n}"), "detail": "long words ".repeat(60)}))
        .collect();
    let (_project, mut client) = knowing(&learnings);
    let (mut seen, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let mut page = client.ok("trw_recall", json!({"query": "walrus", "offset": offset}));
        assert!(page.to_string().len() < 10_000 && page["total_matches"] == 60);
        seen.extend(each(&page["learnings"], "id").into_iter().map(str::to_owned));
        offset = page["next_offset"].take();
    }
    assert_eq!(
        (seen.len(), seen.iter().collect::<std::collections::BTreeSet<_>>().len()),
        (60, 60)
    );
    let tight = client.ok("trw_recall", json!({"query": "walrus", "token_budget": 100}));
    assert!(
        tight["tokens_used"].as_u64().unwrap() <= 100
            && tight["tokens_truncated"] == true
            && tight["count"] == 1,
        "{tight}"
    );
    assert_eq!(
        recall_with(
            &mut client,
            json!({"query": "walrus", "max_results": 0, "token_budget": 100_000})
        )
        .len(),
        60
    );
    assert_eq!(recall_with(&mut client, json!({"query": "*", "max_results": 3})).len(), 3);
}
