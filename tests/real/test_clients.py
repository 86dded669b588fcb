"""Five real clients, each registered by our installer, against a scripted model.

The clients exit with 0 even when the server never loaded, so all is judged by what the model got.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripted_model import ScriptedModel, offered_tools

BINARY = Path(os.environ["TRW_BINARY"])
MODULES = Path(os.environ["TRW_NODE_MODULES"])
assert os.environ.get("TRW_LOOPBACK_ONLY"), "run this through offline.py"

REASON = "To read the history of this run"
STEPS = [
    ("trw_init", {"task_name": "fix-rounding", "task_type": "coding"}),
    ("trw_code_search", {"query": "invoice"}),
    ("trw_request_tool_access", {"tool_name": "trw_query_events", "reason": REASON}),
    ("trw_query_events", {}),
]
PACK_TOOLS = {"trw_code_search", "trw_query_events"}
# What only each step's result holds.
PROOFS = ["explicit_override", "round_invoice_total", "expires_at", "tool_access_granted"]


class RealClients(unittest.TestCase):
    def setUp(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.home, self.project = root / "home", root / "project"
        for folder in (self.home, self.project, root / "bin", root / "tmp"):
            folder.mkdir()
        (root / "bin/trw-mcp").symlink_to(BINARY)
        (root / "bin/node").symlink_to(Path(shutil.which("node")).resolve())
        self.env = {"HOME": self.home, "TMPDIR": root / "tmp", "PWD": self.project}
        self.env |= {"PATH": f"{root}/bin:/usr/bin:/bin", "TRW_SESSION_ID": "from-the-shell"}
        (self.project / "ledger.py").write_text("def round_invoice_total(lines): ...\n")
        self.execute(["git", "init", "--quiet"])

    def execute(self, command, **env):
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout[-2000:] + done.stderr[-2000:])

    def user_file(self, path, content):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content))

    def install(self, client, steps=STEPS):
        self.execute([BINARY, "init-project", "--ide", client])
        self.model = self.enterContext(ScriptedModel(steps))
        self.addCleanup(self.model.shutdown)
        return self.model.url

    def assert_walked(self, listed):
        """`listed`: the pack tools that each model request must offer."""
        requests = self.model.requests
        self.assertEqual([PACK_TOOLS & set(offered_tools(each)) for each in requests], listed)
        self.assertIn("kept up to date by", json.dumps(requests[0]), "the instruction block")
        for proof, before, after in zip(PROOFS, requests[:-1], requests[1:], strict=True):
            self.assertNotIn(proof, json.dumps(before))
            self.assertTrue(proof in json.dumps(after), f"{proof}: {json.dumps(after)[-3000:]}")
        self.assertIn("from-the-shell", (self.project / ".trw/runtime/pins.json").read_text())

    def assert_walked_with_a_live_list(self):
        search = {"trw_code_search"}
        self.assert_walked([set(), search, search, PACK_TOOLS, PACK_TOOLS])

    def test_claude_code(self):
        url = self.install("claude-code")
        claude = MODULES / "@anthropic-ai/claude-code-linux-x64/claude"
        self.execute(
            [claude, "-p", "go", "--allowedTools", "mcp__trw", "--permission-mode", "default"],
            ANTHROPIC_BASE_URL=url,
            ANTHROPIC_API_KEY="dummy",
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_AUTOUPDATER="1",
            # As for its users: MCP tools are deferred unless the entry says otherwise.
            ENABLE_TOOL_SEARCH="true",
        )
        self.assert_walked_with_a_live_list()

    def test_codex(self):
        steps = [
            ("trw_call", {"tool": tool, "arguments": given})
            if tool in PACK_TOOLS
            else (tool, given)
            for tool, given in STEPS
        ]
        url = self.install("codex", steps)
        settings = f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, apps = false }}
            projects."{self.project}".trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            wire_api = "responses"
            env_key = "DUMMY_KEY"
        """
        self.user_file(".codex/config.toml", settings)
        self.execute([MODULES / ".bin/codex", "exec", "go"], DUMMY_KEY="dummy")
        self.assert_walked([set()] * 5)

    def test_opencode(self):
        url = self.install("opencode")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
            "models": {"m": {"tool_call": True}},
        }
        settings = {"model": "scripted/m", "provider": {"scripted": provider}}
        self.user_file(".config/opencode/opencode.json", settings)
        features = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"]
        self.execute(
            [MODULES / "opencode-linux-x64/bin/opencode", "run", "--title", "test", "go"],
            npm_config_offline="true",
            **{f"OPENCODE_DISABLE_{feature}": "1" for feature in features},
        )
        self.assert_walked_with_a_live_list()

    def test_gemini(self):
        url = self.install("gemini-cli")
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.user_file(".gemini/settings.json", settings)
        self.user_file(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        self.execute(
            [MODULES / ".bin/gemini", "-m", "gemini-2.5-flash", "--approval-mode=yolo", "-p", "go"],
            GEMINI_API_KEY="dummy",
            GOOGLE_GEMINI_BASE_URL=url,
            METADATA_SERVER_DETECTION="none",
        )
        self.assert_walked_with_a_live_list()

    def test_copilot(self):
        url = self.install("copilot")
        self.user_file(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        copilot = MODULES / "@github/copilot-linux-x64/copilot"
        self.execute(
            [copilot, "-p", "go", "--allow-tool=trw", "--disable-builtin-mcps", "--no-auto-update"],
            COPILOT_OFFLINE="true",
            COPILOT_PROVIDER_BASE_URL=f"{url}/v1",
            COPILOT_PROVIDER_API_KEY="dummy",
            COPILOT_MODEL="scripted",
        )
        self.assert_walked_with_a_live_list()
