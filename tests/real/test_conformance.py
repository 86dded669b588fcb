"""The official conformance suite over HTTP: each scenario that applies to what we offer."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BINARY = os.environ["TRW_BINARY"]
SUITE = Path(os.environ["TRW_NODE_MODULES"]) / ".bin/conformance"
FIXTURES = os.environ["TRW_CONFORMANCE_PACK"]

IN_BOTH = [
    "tools-list",
    "tools-call-simple-text",
    "tools-call-error",
    "tools-call-with-progress",
    "tools-call-image",
    "tools-call-audio",
    "tools-call-embedded-resource",
    "tools-call-mixed-content",
    "prompts-list",
    "prompts-get-simple",
    "prompts-get-with-args",
    "prompts-get-with-image",
    "resources-list",
    "resources-read-text",
    "resources-read-binary",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
SCENARIOS = {
    "2025-11-25": [*IN_BOTH, "server-initialize", "server-session-lifecycle", "ping"],
    "2026-07-28": [
        *IN_BOTH,
        "server-stateless",
        "caching",
        "http-header-validation",
        "sep-2164-resource-not-found",
    ],
}
# These need a tool that asks something of the client, and the server has none.
INAPPLICABLE = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
}


class Conformance(unittest.TestCase):
    def test_the_applicable_scenarios_pass(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (root / "project/.git").mkdir(parents=True)
        scratch = {"cwd": root / "project", "env": {"HOME": root, "PATH": os.environ["PATH"]}}
        add = [BINARY, "pack", "add", "--yes", FIXTURES]
        subprocess.run(add, check=True, capture_output=True, **scratch)
        serve = [BINARY, "--http", "--port=0", "--no-token", "--tool-resolution-mode=all"]
        server = subprocess.Popen(serve, stderr=subprocess.PIPE, text=True, **scratch)
        self.enterContext(server)
        self.addCleanup(server.kill)
        url = server.stderr.readline().split()[1]

        failed = set()
        for revision, scenarios in SCENARIOS.items():
            for scenario in scenarios:
                output = root / revision / scenario
                run = [SUITE, "server", "--url", url, "--output-dir", output]
                run += ["--spec-version", revision, "--scenario", scenario]
                done = subprocess.run(run, check=False, capture_output=True, **scratch)
                reports = list(output.glob("*/checks.json"))
                self.assertEqual(len(reports), 1, done)
                checks = json.loads(reports[0].read_text())
                self.assertIn("SUCCESS", [check["status"] for check in checks], scenario)
                failed |= {check["id"] for check in checks if check["status"] == "FAILURE"}
        self.assertEqual(failed, INAPPLICABLE)
