"""MkDocs hooks, which turn pages written to be read in the repository into pages of a site."""

import re

import griffe

#: The site holds only docs/, so it cannot link to the project's other files.
_LINK_OUT = re.compile(
    r"\[([^][]+)\]\((?:\.\./)+((?:scripts|solver|abstractions|strategies|CHANGELOG)\b.*?)\)"
)


class FencedExamples(griffe.Extension):
    """A docstring ends in a bare doctest, which Markdown would take for a quotation."""

    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            prose, prompt, example = obj.docstring.value.partition("\n\n>>> ")
            if prompt:
                obj.docstring.value = f"{prose}\n\n```pycon\n>>> {example}\n```"


def on_page_markdown(markdown: str, **_: object) -> str:
    return _LINK_OUT.sub(r"`\2`", markdown)
