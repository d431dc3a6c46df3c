"""The one table of tools: what each does, whichever client named it, and where its arguments say so."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from scorecard.evidence.transcripts.patches import Change, changes_in
from scorecard.evidence.transcripts.values import Fields, first_string, name, objects, string
from scorecard.model.patterns import lazy_regex

Role = Literal["runs", "polls", "stops", "edits", "deletes", "reads", "delegates", "unknown"]

# In lower case, and without `_` and `-`.
_NAMES: dict[Role, str] = {
    "runs": """bash sh shell powershell pwsh terminal exec run execute execcommand shellcommand localshell
        container.exec runshellcommand runterminalcmd runterminalcommand runinterminal runcommand runshell runbash
        executebash executecommand executeshell bashcommand terminalruncommand""",
    "polls": """bashoutput taskoutput agentoutputtool writestdin readbash readpowershell writebash writepowershell
        readbackgroundoutput await awaitshell""",
    "stops": "killshell killbash taskstop stopbash stoppowershell",
    "edits": """write edit multiedit notebookedit editnotebook writefile createfile editfile replace create insert
        strreplace searchreplace strreplaceeditor strreplacebasededittool fileeditor writetofile replaceinfile
        replacestringinfile applypatch patch""",
    "deletes": "delete deletefile",
    "delegates": """task agent subagent spawnagent invokeagent delegate delegatetoagent generalist
        codebaseinvestigator clihelp workflow""",
    "reads": """read view open cat glob grep rg ls list find search readfile readmanyfiles notebookread readlints
        viewimage listdir listdirectory listfiles grepsearch grepfiles globfilesearch searchfilecontent filesearch
        codebasesearch semanticsearch codesearch findfile searchdir searchfile lsp toolsearch webfetch websearch fetch
        googlewebsearch todowrite todoread writetodos updatetodos updateplan createplan tasktracker taskcreate
        taskupdate tasklist taskget think askuserquestion askuser askquestion question requestuserinput enterplanmode
        exitplanmode switchmode skill activateskill savememory storememory reportintent updatetopic sessionstoresql
        listagents readagent waitagent closeagent interruptagent listbash listpowershell listmcpresources
        readmcpresource fetchcopilotclidocumentation taskcomplete marktaskcomplete finish submit schedulewakeup""",
}
_ROLES = {tool: role for role, tools in _NAMES.items() for tool in tools.split()}
# An MCP server's `create` or `delete` is seldom about a file here. These are.
_SERVED = ("bash", "shell", "executecommand", "runcommand", "write", "edit", "writefile", "editfile")
_SERVED_READER = lazy_regex(r"(?i:get|list|read|search|find|view)(?:[_-]|[A-Z]|$)")
_READ_ONLY_AGENTS = ("explore", "explorer", "plan", "claudecodeguide", "codebaseinvestigator", "clihelp")

_COMMAND_KEYS = ("command", "cmd", "keystrokes", "script", "input")
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "target_notebook")
_FOLDER_KEYS = ("workdir", "cwd", "dir_path", "directory", "working_directory")
_TASK_KEYS = ("task_id", "bash_id", "shell_id", "shellId", "session_id", "sessionId", "pid")
_BEFORE_KEYS = ("old_string", "oldString", "old_str", "oldText")
_AFTER_KEYS = ("new_string", "newString", "new_str", "newText", "new_source", "content", "contents", "file_text")
_SUBJECT_KEYS = ("description", "pattern", "query", "url", "skill", "task_name", "command", "code", "prompt", "message")
_SHELL = lazy_regex(r"(?:.*[/\\])?(?:(?:ba|z|da|k)?sh|(pwsh|powershell))(?:\.exe)?", re.I)
_ABSOLUTE = lazy_regex(r"[/~]|[A-Za-z]:/")


def _plain(tool: str) -> str:
    return tool.lower().replace("_", "").replace("-", "")


@lru_cache(maxsize=1024)
def _role_by_name(tool: str) -> Role:
    if not tool.startswith("mcp__"):
        return _ROLES.get(_plain(tool.removeprefix("functions.")), "unknown")
    own = tool.rpartition("__")[2]
    return _ROLES[_plain(own)] if _plain(own) in _SERVED else "reads" if _SERVED_READER.match(own) else "unknown"


def role_of(tool: str, arguments: Fields) -> Role:
    role = _role_by_name(tool)
    if role == "edits" and arguments.get("command") == "view":
        return "reads"
    if role != "runs" or string(arguments.get("command")).strip():
        return role
    return role if command_of(tool, arguments)[0] else "unknown"


def command_of(tool: str, arguments: Fields) -> tuple[str, Literal["sh", "pwsh"]]:
    """The command's text, without the `bash -lc` around it, and its shell."""
    given = next(filter(None, map(arguments.get, _COMMAND_KEYS)), "")
    shell = _SHELL.fullmatch(string(arguments.get("shell")) or tool)
    if isinstance(given, list):
        words = [name(each) for each in given]
        if len(words) > 2 and (shell := _SHELL.fullmatch(words[0])) and re.fullmatch(r"-\w*c|-Command", words[-2]):
            given = words[-1]
        else:
            given = words[0] if len(words) == 1 else shlex.join(words)
    return string(given).strip(), "pwsh" if shell and shell[1] else "sh"


def changes_by(role: Role, arguments: Fields) -> Iterator[Change]:
    if not (path := path_in(arguments)):
        yield from changes_in(first_string(arguments, "input", "patch", "patchText") or "")
    elif role == "deletes":
        yield Change(path, "deleted")
    else:
        passages = objects(arguments.get("edits")) or [arguments]
        kind: Literal["created", "updated"] = "created" if "file_text" in arguments else "updated"
        yield Change(path, kind, _joined(passages, _BEFORE_KEYS), _joined(passages, _AFTER_KEYS))


def _joined(passages: list[Fields], keys: tuple[str, ...]) -> str | None:
    found = [text for each in passages if (text := first_string(each, *keys)) is not None]
    return "\n".join(found) if found else None


def path_in(arguments: Fields) -> str:
    return first_string(arguments, *_PATH_KEYS) or ""


def folder_in(arguments: Fields) -> str:
    return first_string(arguments, *_FOLDER_KEYS) or ""


def task_in(arguments: Fields) -> str:
    return next((name(arguments[key]) for key in _TASK_KEYS if key in arguments), "")


def subject_in(arguments: Fields) -> str:
    return path_in(arguments) or first_string(arguments, *_SUBJECT_KEYS, "input") or ""


def only_reads(tool: str, arguments: Fields) -> bool:
    """Whether the subagent that it starts is of a type that is there to look."""
    kind = first_string(arguments, "subagent_type", "agent_type", "agent_name") or tool
    return _plain(kind) in _READ_ONLY_AGENTS


@lru_cache(maxsize=256)
def located(path: str, folder: str) -> str:
    """With slashes, and from the folder unless it is absolute. The transcript may be of another system."""
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/")
    joined = path if _ABSOLUTE.match(path) else posixpath.join(folder, path)
    return posixpath.normpath(joined) if joined else ""
