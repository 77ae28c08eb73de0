"""A real terminal for tests: one tmux server, on a socket of its own, running one program."""

import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

PATIENCE = 120
SETTINGS = """
set -g status off
set -g remain-on-exit on
set -g default-terminal screen-256color
set -s escape-time 0
"""
ATTRIBUTES = {1: "bold", 2: "dim", 4: "underline", 7: "reverse"}


@dataclass(frozen=True)
class Cell:
    """A character on the screen. Colours are palette numbers, or None for the default."""

    character: str = " "
    foreground: int = None
    background: int = None
    attributes: frozenset = frozenset()


def apply_code(pen, code, rest):
    """The pen after one number of a "select graphic rendition" sequence."""
    if code == 0:
        return Cell()
    if code in ATTRIBUTES:
        return replace(pen, attributes=pen.attributes | {ATTRIBUTES[code]})
    if 20 < code < 30:
        ended = {"bold", "dim"} if code == 22 else {ATTRIBUTES.get(code - 20)}
        return replace(pen, attributes=pen.attributes - ended)
    side = {3: "foreground", 9: "foreground", 4: "background", 10: "background"}.get(code // 10)
    if not side:
        return pen
    colour = code % 10 + (8 if code >= 90 else 0)
    if code in (38, 48):
        colour = next(rest) if next(rest) == 5 else (next(rest), next(rest), next(rest))
    return replace(pen, **{side: None if code in (39, 49) else colour})


def parse_cells(capture):
    rows, pen = [[]], Cell()
    for codes, character in re.findall(r"\x1b\[([\d;]*)m|([^\x0e\x0f])", capture):
        if character == "\n":
            rows.append([])
        elif character:
            rows[-1].append(replace(pen, character=character))
        else:
            numbers = (int(number or 0) for number in codes.split(";"))
            for code in numbers:
                pen = apply_code(pen, code, numbers)
    return rows[:-1]


class Terminal:
    def __init__(self, command, folder, environment, width, height):
        self.private = Path(tempfile.mkdtemp(prefix="warpsh-tmux-"))
        self.environment = environment
        (self.private / "settings").write_text(SETTINGS)
        # tmux sets TERM itself, and hands a command of a single word to a shell.
        term = [f"TERM={environment['TERM']}"] if "TERM" in environment else []
        size = ["-x", width, "-y", height]
        self.tmux("new-session", "-d", *size, "-c", folder, "env", *term, *command)

    def tmux(self, *arguments):
        server = ["tmux", "-u", "-S", self.private / "socket", "-f", self.private / "settings"]
        # tmux takes a semicolon at the end of an argument for the end of the command.
        words = [re.sub(r";$", r"\\;", str(argument)) for argument in arguments]
        done = subprocess.run(
            server + words, env=self.environment, stdout=subprocess.PIPE, check=True
        )
        return done.stdout.decode(errors="replace")

    def close(self):
        if self.private.exists():
            self.tmux("kill-server")
            shutil.rmtree(self.private)

    def keys(self, *names):
        """Presses keys by tmux's names: "q", "Down", "Tab", "C-c", "Escape"."""
        self.tmux("send-keys", "--", *names)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def enter(self, line=""):
        self.type(line + "\r")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def ask(self, variable):
        """One of tmux's facts about the pane: "alternate_on", "cursor_flag", "pane_pid"."""
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def screen(self):
        """What is visible, without trailing blanks."""
        return self.tmux("capture-pane", "-p").rstrip()

    def scrollback(self):
        """Everything printed so far, with wrapped lines joined."""
        return self.tmux("capture-pane", "-p", "-J", "-S", "-").rstrip()

    def cells(self):
        """The screen as rows of Cell, with colours."""
        return parse_cells(self.tmux("capture-pane", "-p", "-e", "-N"))

    def wait_until(self, condition, what="the condition", timeout=PATIENCE):
        """Polls until `condition(screen)` holds, and returns that screen."""
        deadline = time.monotonic() + timeout
        while True:
            ended = self.ask("pane_dead") == "1"
            screen = self.screen()
            if condition(screen):
                return screen
            if ended or time.monotonic() > deadline:
                raise AssertionError(f"waited in vain for {what}; the screen is:\n{screen}")
            time.sleep(0.03)

    def wait_for(self, wanted, timeout=PATIENCE):
        """Waits for a string or a compiled pattern to be on the screen."""
        pattern = re.compile(re.escape(wanted)) if isinstance(wanted, str) else wanted
        return self.wait_until(pattern.search, repr(wanted), timeout)

    def wait_for_prompt(self, prompt="warp>"):
        """Waits for the last line to be an empty prompt."""
        return self.wait_until(lambda screen: screen.split("\n")[-1] == prompt, "the prompt")

    def wait_for_exit(self):
        """Returns the program's exit status."""
        deadline = time.monotonic() + PATIENCE
        while not (status := self.ask("pane_dead_status")):
            if time.monotonic() > deadline or self.ask("pane_dead_signal"):
                raise AssertionError(f"it did not exit by itself; the screen is:\n{self.screen()}")
            # tmux can miss the signal of a child's end; another child makes it look again.
            self.tmux("run-shell", "sleep 0.03")
        return int(status)
