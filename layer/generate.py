#!/usr/bin/env python3
"""Write the layer's tables and its repetitive hooks.

Usage: generate.py VULKAN_CORE_H VK_XML OUTPUT_FOLDER

Signatures come from the headers and vk_newer.h, roles from entry_points.txt, and aliases, struct types,
formats and extensions from the registry.
"""
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).parent
BANNER = "/* Made by layer/generate.py. */\n"
# Role to the record's kind and the bind point whose pipeline names it.
TIMED = {
    "dispatch": ("DISPATCH", "COMPUTE"), "draw": ("DRAW", "GRAPHICS"), "trace_rays": ("TRACE_RAYS", "RAY_TRACING"),
    "launch": ("DISPATCH", "NONE"), "copy": ("COPY", "NONE"), "fill": ("FILL", "NONE"), "other": ("OTHER", "NONE"),
}


@dataclass
class Function:
    """One name of an entry point."""
    name: str
    result: str
    parameters: str

    @property
    def short(self) -> str:
        return self.name.removeprefix("vk")

    @property
    def arguments(self) -> list[str]:
        return [re.findall(r"\w+", parameter)[-1] for parameter in self.parameters.split(",")]

    @property
    def level(self) -> str:
        return "instance" if self.parameters.startswith(("VkInstance ", "VkPhysicalDevice ")) else "device"

    def declaration(self, name: str) -> str:
        return f"VKAPI_ATTR {self.result} VKAPI_CALL hook_{name}({self.parameters})"

    def forward(self, table: str) -> str:
        call = f"{table}{self.short}({', '.join(self.arguments)});"
        return call if self.result == "void" else f"{self.result} result = {call}"

    def hook(self, body: list[str]) -> str:
        lines = body + ([] if self.result == "void" else ["return result;"])
        return f"static {self.declaration(self.short)}\n{{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


@dataclass
class Output:
    # Member of the next layer's table to its signature and the names to ask for.
    members: dict[str, tuple[Function, list[str]]] = field(default_factory=dict)
    hooked: dict[str, tuple[str, str]] = field(default_factory=dict)
    prototypes: list[str] = field(default_factory=list)
    bodies: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    extensions: set[str] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)


def read_signatures(headers: str) -> dict[str, Function]:
    found: dict[str, Function] = {}
    for result, name, parameters in re.findall(r"typedef (\w+)\s*\(VKAPI_PTR \*PFN_(vk\w+)\)\(([^;]*)\);", headers):
        found.setdefault(name, Function(name, result, " ".join(parameters.split())))
    return found


def timed_body(function: Function, size: str, call: int) -> list[str]:
    return ["struct command_buffer *state = command_buffer_find(commandBuffer);",
            f"struct entry *entry = stamps_begin_command(state, {call});",
            function.forward("state->vk->"),
            "if (entry) {",
            *([f"    {size};"] if size else []),
            "    stamps_end_command(state, entry);",
            "}"]


def untimed_body(function: Function) -> list[str]:
    return ["struct command_buffer *state = command_buffer_find(commandBuffer);",
            "stamps_separate(state);",
            function.forward("state->vk->")]


def host_body(function: Function, role: str) -> list[str]:
    return [f'static const struct gs_text call = GS_TEXT("{function.name}");',
            f"struct device *state = device_find({function.arguments[0]});",
            "uint64_t start_ns = gs_now_ns();",
            function.forward("state->vk."),
            f"device_end_call(state, &call, start_ns, {'VK_SUCCESS' if function.result == 'void' else 'result'});",
            *(["gs_session_catch_up();"] if role == "wait" else [])]


def add_generated(out: Output, role: str, function: Function, size: str) -> None:
    """Each alias gets a hook of its own, so that records name the call that the program made."""
    out.members.setdefault(function.short, (function, [function.name]))
    out.hooked[function.name] = (function.short, function.level)
    if role in TIMED:
        kind, bind_point = TIMED[role]
        body = timed_body(function, size, len(out.calls))
        out.calls.append(f'{{GS_TEXT("{function.name}"), GS_KIND_{kind}, BIND_{bind_point}}}')
    else:
        body = untimed_body(function) if role == "untimed" else host_body(function, role)
    out.bodies.append(function.hook(body))


def add_row(out: Output, row: str, functions: dict[str, Function], aliases: dict[str, list[str]]) -> None:
    role, listed, size = (row.split(maxsplit=2) + [""])[:3]
    if role == "known":
        out.extensions.add(listed)
        return
    if role == "ignored":
        out.ignored.add(listed)
        return
    names = list(dict.fromkeys(name for given in listed.split("|") for name in [given, *aliases.get(given, [])]))
    declared = [functions[name] for name in names if name in functions]
    if role not in ("own", "uses"):
        for function in declared:
            add_generated(out, role, function, size)
    elif declared:
        short = names[0].removeprefix("vk")
        # An extension's name comes first: it resolves only if enabled, whereas a core name may resolve regardless.
        out.members[short] = (declared[0], names[::-1])
        if role == "own":
            out.prototypes.append(declared[0].declaration(short) + ";")
            out.hooked |= {name: (short, declared[0].level) for name in names}


def table_struct(out: Output, level: str) -> str:
    members = [f"    PFN_{function.name} {short};\n" for short, (function, _) in out.members.items()
               if function.level == level]
    return f"struct {level}_functions {{\n{''.join(members)}}};\n"


def array(declaration: str, items: list[str]) -> str:
    name = declaration.split()[-1].lstrip("*")
    return (f"const {declaration}[] = {{\n" + "".join(f"    {item},\n" for item in items) + "};\n"
            f"const size_t {name}_count = {len(items)};\n")


def function_list(out: Output, level: str) -> str:
    return array(f"struct next_function {level}_function_list",
                 [f'{{"{name}", offsetof(struct {level}_functions, {short})}}'
                  for short, (function, names) in out.members.items() if function.level == level for name in names])


def registry_tables(registry: ElementTree.Element, core: str) -> list[str]:
    stable = re.sub(r"#ifdef VK_ENABLE_BETA_EXTENSIONS.*?#endif", "", core, flags=re.DOTALL)
    words = set(re.findall(r"\w+", stable))
    structs = [(node.get("name"), node.find("member[@values]")) for node in registry.iterfind("types/type[@structextends]")]
    sizes = {member.get("values"): name for name, member in structs
             if member is not None and name in words and member.get("values") in words}
    formats = [(node.get("name"), node.get("blockSize"), node.get("blockExtent", "1,1,1"))
               for node in registry.iterfind("formats/format") if node.get("name") in words and node.find("plane") is None]
    return [array("struct struct_size struct_sizes", [f"{{{value}, sizeof({name})}}" for value, name in sizes.items()]),
            array("struct texel_block texel_blocks", [f"{{{name}, {size}, {{{extent}}}}}" for name, size, extent in formats])]


def known_extensions(registry: ElementTree.Element, out: Output) -> set[str]:
    """Those of the registry whose every action and synchronization command is hooked."""
    acting = {node.findtext("proto/name") for node in registry.iterfind("commands/command[@tasks]")
              if node.get("tasks") != "state"}
    acting -= out.ignored
    return {node.attrib["name"] for node in registry.iterfind("extensions/extension")
            if node.get("supported") != "disabled"
            and all(name in out.hooked or name not in acting for name in (use.get("name") for use in node.iter("command")))}


def main() -> None:
    core, folder = Path(sys.argv[1]).read_text(encoding="utf-8"), Path(sys.argv[3])
    registry = ElementTree.parse(sys.argv[2]).getroot()
    newer = (HERE / "vk_newer.h").read_text(encoding="utf-8")
    functions = read_signatures(core + newer)
    aliases: dict[str, list[str]] = {}
    for node in registry.iterfind("commands/command[@alias]"):
        aliases.setdefault(node.attrib["alias"], []).append(node.attrib["name"])

    out = Output()
    for row in (HERE / "entry_points.txt").read_text(encoding="utf-8").splitlines():
        if row and not row.startswith("#"):
            add_row(out, row, functions, aliases)
    out.extensions |= known_extensions(registry, out) | set(re.findall(r"#ifndef (VK_\w+)", newer))

    (folder / "generated_tables.h").write_text("\n".join([
        BANNER + "#pragma once\n", table_struct(out, "instance"), table_struct(out, "device"), *out.prototypes, ""]))
    hooks = [f'{{"{name}", (PFN_vkVoidFunction)hook_{short}, {str(level == "device").lower()}}}'
             for name, (short, level) in sorted(out.hooked.items())]
    (folder / "generated_hooks.c").write_text("\n".join([
        BANNER + '#include "layer/sizes.h"\n#include "layer/stamps.h"\n', *out.bodies,
        array("struct call timed_calls", out.calls), array("struct hook hooks", hooks),
        function_list(out, "instance"), function_list(out, "device"),
        array("char *const known_extensions", [f'"{name}"' for name in sorted(out.extensions)]),
        *registry_tables(registry, core)]))


if __name__ == "__main__":
    main()
