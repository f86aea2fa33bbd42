"""Keeping absolute paths, which tell of a user's machine, out of reports."""

import os
import re

from pydantic import BaseModel

# The fields that can quote an exception, a command or a file. A fit is named after its file.
_FIELDS = {"reason", "notes", "problem", "repair_note", "command", "counterexample_command"}
_FIELDS |= {"id", "group"}
_ABSOLUTE = re.compile(r"(?<![\w./\\)\]~*])(?:/|[A-Za-z]:\\+)[\w.@+-]+(?:[/\\]+[\w.@+-]+)+")


def relative(path: str | os.PathLike[str]) -> str:
    try:
        return os.path.relpath(path)
    except ValueError:  # it is on another drive
        return os.path.basename(path)


def with_relative_paths(text: str) -> str:
    """Write each absolute path in the text relative to the working folder."""
    if os.sep not in text:
        return text

    def shortened(found: re.Match[str]) -> str:
        top = re.match(r".+?\w(?=[/\\])", found[0])
        is_a_path = top is not None and os.path.isdir(top[0])  # and not a formula such as /n/2
        return relative(found[0]) if is_a_path else found[0]

    folder = os.getcwd()
    if folder != os.path.dirname(folder):  # its name may hold spaces, at which the pattern stops
        text = re.sub(rf"(?<![\w./\\]){re.escape(folder + os.sep)}", "", text)
    return _ABSOLUTE.sub(shortened, text)


def make_paths_relative(record: BaseModel) -> None:
    """Change the messages and commands in a record, and in all the records that it holds."""
    for name, value in vars(record).items():
        if name in _FIELDS and isinstance(value, str):
            setattr(record, name, with_relative_paths(value))
        elif name in _FIELDS and isinstance(value, list):
            setattr(record, name, [with_relative_paths(text) for text in value])
        elif isinstance(value, BaseModel):
            make_paths_relative(value)
        elif isinstance(value, list) and value and isinstance(value[0], BaseModel):
            for each in value:
                make_paths_relative(each)
