"""The manual's commands, options, imports and links are those that exist."""

import ast
import re
import shlex
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from handspace.cli.main import handspace

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")])
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fenced(page, language):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info == language]


def inline_code(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    return [target.partition("#")[::2] for target in targets if target and "://" not in target]


def anchors(page):
    blocks = tokens(page)
    titles = [blocks[i + 1].content for i, t in enumerate(blocks) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def commands(command=handspace, words=("handspace",)):
    yield words, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*words, name))


COMMANDS = dict(commands())


def split_command(words):
    name = max((name for name in COMMANDS if tuple(words[: len(name)]) == name), key=len)
    return COMMANDS[name], words[len(name) :]


def options(command):
    parameters = command.get_params(click.Context(command))
    return {name for parameter in parameters for name in parameter.opts + parameter.secondary_opts}


@every_page
def test_command_lines_parse(page):
    for block in fenced(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] == ["handspace"]:
                command, arguments = split_command(words)
                assert not isinstance(command, click.Group), line
                command.make_context(line, arguments)


@every_page
def test_options_in_the_text_exist(page):
    anywhere = set().union(*map(options, COMMANDS.values()))
    for benchmark in ROOT.glob("benchmarks/*.py"):
        anywhere.update(re.findall(r'"(--[a-z-]+)"', benchmark.read_text()))
    for code in inline_code(page):
        words, named = code.split(), set(re.findall(r"--[a-z][a-z-]*", code))
        if words[0] == "handspace" and words[1:]:
            command, rest = split_command(words)
            assert named <= options(command), code
            unknown_command = isinstance(command, click.Group) and rest and rest[0][0].islower()
            assert not unknown_command, code
        elif ("handspace", words[0]) in COMMANDS:
            assert named <= options(split_command(["handspace", *words])[0]), code
        elif code.startswith("--"):
            assert named <= anywhere, code


@every_page
def test_python_blocks_import_what_exists(page):
    for block in fenced(page, "python"):
        imports = [n for n in ast.parse(block).body if isinstance(n, ast.Import | ast.ImportFrom)]
        exec(compile(ast.Module(imports, []), page.name, "exec"), {})


@every_page
def test_links_and_named_scripts_lead_somewhere(page):
    for file, anchor in links(page):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    for script in re.findall(r"\b(?:python|sh) (\S+\.(?:py|sh))\b", page.read_text()):
        assert (ROOT / script).is_file()


def test_the_readme_leads_to_every_page():
    linked = {ROOT / file for file, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= linked


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    assert [words for words in COMMANDS if " ".join(words) not in manual] == []
