import unittest

import tools
from trw_pack import FakeWorkspace


class CountLines(unittest.TestCase):
    def test_a_last_line_without_an_end_counts(self):
        tools.pack.workspace = FakeWorkspace({"notes.txt": "one\ntwo"})
        self.assertEqual(tools.my_pack_count_lines("notes.txt"), {"lines": 2})
