"""What MkDocs adds to docs/: the README, the examples, and the references that come from the code.

Pages link to files by their place in the repository, so that they also read well without the site.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import typer
from mkdocs.structure.files import File

import ungrasp.cli

ROOT = Path(__file__).parents[1]
PAGES = {"index.md": "README.md", **{name: name for name in ("CHANGELOG.md", "CONTRIBUTING.md")}}
LANGUAGES = {".py": "python", ".toml": "toml", ".cff": "yaml"}


def on_files(files, config):
    for page, source in PAGES.items():
        text = (ROOT / source).read_text("utf-8")
        files.append(File.generated(config, page, content=_relinked(text, ROOT)))
    pages = [*ROOT.glob("docs/*.md"), *(ROOT / source for source in PAGES.values())]
    for target in {each for page in pages for each in _targets(page)}:
        files.append(File.generated(config, _page_of(target), content=_listing(target)))
    return files


def on_page_markdown(markdown, page, **_):
    if page.file.generated_by:
        return markdown
    markdown = markdown.replace("<!-- every command's options -->", _commands())
    markdown = re.sub(r"<!-- the names in (\S+) -->", lambda found: _names(found[1]), markdown)
    return _relinked(markdown, ROOT / "docs")


_LINK = re.compile(r"(?<=\]\()(?!https?:|#)[^)#]+")


def _targets(page):
    """What a page links to that is not a page or a picture of the manual."""
    found = [(page.parent / link).resolve() for link in _LINK.findall(page.read_text("utf-8"))]
    return [each for each in found if _page_of(each).startswith("examples/")]


def _page_of(path):
    name = path.relative_to(ROOT).as_posix()
    if name.startswith("docs/"):
        return name.removeprefix("docs/")
    pages = {source: page for page, source in PAGES.items()}
    return pages.get(name, f"examples/{name.removeprefix('examples/').replace('/', '-')}.md")


def _relinked(markdown, folder):
    return _LINK.sub(lambda link: _page_of((folder / link[0]).resolve()), markdown)


def _listing(target):
    """A file's text, or that of each file in a folder."""
    words = [f"# `{target.relative_to(ROOT).as_posix()}`"]
    for file in sorted(target.glob("*.*")) if target.is_dir() else [target]:
        words += [f"## `{file.name}`"] * target.is_dir()
        words += [f"````{LANGUAGES.get(file.suffix, 'text')}\n{file.read_text('utf-8')}````"]
    return "\n\n".join(words)


def _commands():
    group, words = typer.main.get_command(ungrasp.cli.app), []
    for name, command in group.commands.items():
        context = command.context_class(command, info_name=f"ungrasp {name}", terminal_width=96)
        words.append(f"## ungrasp {name}\n\n```text\n{command.get_help(context)}\n```")
    return "\n\n".join(words)


def _names(package):
    module = import_module(package)
    found = [getattr(module, name) for name in sorted(module.__all__, key=str.lower)]
    named = [each for each in found if inspect.isclass(each) or inspect.isfunction(each)]
    return "\n\n".join(f"::: {each.__module__}.{each.__name__}" for each in named)
