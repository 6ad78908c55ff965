"""layer/entry_points.txt against the registry that the layer was built with."""
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).parent
TIMED_ROLES = {"dispatch", "draw", "trace_rays", "launch", "copy", "fill", "other"}


class Registry(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        registry = ElementTree.parse(HERE / "vk.xml").getroot()
        cls.tasks = {node.findtext("proto/name"): set(node.attrib["tasks"].split(","))
                     for node in registry.iterfind("commands/command[@tasks]")}
        # Provisional extensions change their signatures. Enabling one turns stamp sharing off.
        parts = [node for node in [*registry.iterfind("feature"), *registry.iterfind("extensions/extension")]
                 if "vulkan" in node.get("supported", node.get("api")).split(",") and not node.get("provisional")]
        aliases = {node.get("name"): node.get("alias") for node in registry.iterfind("commands/command[@alias]")}
        cls.stable = {aliases.get(use.get("name"), use.get("name")) for part in parts for use in part.iter("command")}
        rows = [line.split()[:2] for line in (HERE / "entry_points.txt").read_text().splitlines() if line and line[0] != "#"]
        cls.roles = [(name, role) for role, names in rows for name in names.split("|")]

    def test_every_action_and_synchronization_command_has_a_role(self):
        acting = {name for name, tasks in self.tasks.items() if tasks & {"action", "synchronization", "indirection"}}
        self.assertGreater(len(acting & self.stable), 90)
        self.assertEqual((acting & self.stable) - {name for name, role in self.roles if role != "uses"}, set())

    def test_only_actions_are_timed(self):
        self.assertEqual([name for name, role in self.roles
                          if role in TIMED_ROLES and "action" not in self.tasks.get(name, {"action"})], [])

    def test_no_name_is_listed_twice(self):
        self.assertEqual(len(self.roles), len(dict(self.roles)))
