"""What `mkdocs.yml` needs beyond the pages: files from outside this folder, and comments as docstrings."""

import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent.parent
PAGES = {"README.md": "index.md", "CHANGELOG.md": "CHANGELOG.md"}
LISTINGS = ["LICENSE", "CITATION.cff", "docs/auction.py", "examples/*.py"]  # Each gets a page that shows its text.
_UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"


def listings() -> dict[str, Path]:
    paths = (path for pattern in LISTINGS for path in ROOT.glob(pattern))
    return {path.relative_to(ROOT).as_posix().removeprefix("docs/"): path for path in paths}


def on_files(files: Files, config: MkDocsConfig) -> None:
    for source, name in PAGES.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / source)))
    for name, path in listings().items():
        text = f"# {path.name}\n\n```{'python' if path.suffix == '.py' else 'text'}\n{path.read_text('utf-8')}```\n"
        files.append(File.generated(config, f"{name}.md", content=_UNSEARCHED + text))


def on_page_markdown(markdown: str, **context: object) -> str:
    """The pages link to paths in the repository, and the site has them all in one folder."""

    def moved(link: re.Match[str]) -> str:
        return f"]({link[1]}.md" if link[1] in listings() else f"]({PAGES.get(link[1], link[1])}"

    return re.sub(r"\]\((?:docs/|\.\./)?([^)#]+)", moved, markdown)


class CommentsAsDocstrings(griffe.Extension):
    """Our constants and fields are explained by a comment at the end of their line."""

    def on_instance(self, *, obj: griffe.Object, **context: Any) -> None:
        if obj.docstring or not obj.parent:
            return
        comment = re.match(r".*?  # (?!noqa|type:)(.*)", obj.source) if obj.is_attribute else None
        if comment or obj.parent.is_module:  # A name with no docstring at all would be left out.
            obj.docstring = griffe.Docstring(comment[1] if comment else "", parent=obj)
