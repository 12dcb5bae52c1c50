"""Shell completion as `cmake --install` leaves it, driven by pressing Tab in each real shell."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest
from help_text import flags_of, subcommands_of

# Each shell runs without the user's files, and `wavescan` only reports the arguments that Tab left on the line.
REPORT = "printf '<%s>' START {} END"
BASH = f"""source $SHARE/bash-completion/completions/wavescan; wavescan() {{ {REPORT.format('"$@"')}; }}"""
ZSH = f"""autoload -U compinit; compinit -u -D; wavescan() {{ {REPORT.format('"$@"')}; }}"""
SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"], BASH),
    "zsh": (["zsh", "-f"], "fpath=($SHARE/zsh/site-functions $fpath); " + ZSH),
    "zsh, sourced": (["zsh", "-f"], ZSH + "; source $SHARE/zsh/site-functions/_wavescan"),
    "fish": (
        ["fish", "--no-config", "--private"],
        f"set fish_complete_path $SHARE/fish/vendor_completions.d; function wavescan; {REPORT.format('$argv')}; end",
    ),
}


class Terminal:
    def __init__(self, command, folder, environment):
        self.keyboard, screen = pty.openpty()
        self.shell = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=screen, stdout=screen, stderr=screen, cwd=folder, env=environment
        )
        os.close(screen)

    def enter(self, keys):
        """Types a line that ends in running wavescan, and returns that call's arguments."""
        os.write(self.keyboard, keys.encode() + b"\n")
        shown = b""
        while not (match := re.search(rb"<START>(.*)<END>", shown)):
            assert select.select([self.keyboard], [], [], 60)[0], shown
            shown += os.read(self.keyboard, 65536)
        return re.findall(r"<(.*?)>", match[1].decode())

    def close(self):
        self.shell.kill()
        self.shell.wait()
        os.close(self.keyboard)


@pytest.fixture(scope="module", params=SHELLS)
def terminal(request, installed_command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typing")
    (folder / "my capture").mkdir()
    for name in ["my capture/se0.att", "kernel.hsaco", "perf.data"]:
        (folder / name).touch()
    environment = {
        "PATH": f"{installed_command / 'bin'}:{os.environ['PATH']}",
        "HOME": str(tmp_path_factory.mktemp("home")),
        "SHARE": str(installed_command / "share"),
        "TERM": "xterm",
    }
    command, start = SHELLS[request.param]
    terminal = Terminal(command, folder, environment)
    try:
        assert terminal.enter(start + "; wavescan ready") == ["ready"]
        yield terminal
    finally:
        terminal.close()


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("expl\t", "explain"),
        ("trap\t", "trap-check"),
        ("--generate z\t", "--generate zsh"),
        ("ls my\ts\t", "ls 'my capture/se0.att'"),
        ("ls --events ker\t", "ls --events kernel.hsaco"),
        ("diff x per\t", "diff x perf.data"),
        ("samples x y per\t", "samples x y perf.data"),
        ("export x --to perf\t", "export x --to perfetto"),
        ("export x --to=ht\t", "export x --to=html"),
        ("export --to csv per\t", "export --to csv perf.data"),
        ("export x -o per\t", "export x -o perf.data"),
        ("top x --dispatch l\t", "top x --dispatch last"),
        ("top x --target gfx95\t", "top x --target gfx950"),
        ("top x --code ker\t", "top x --code kernel.hsaco"),
        ("top x --code 3:ker\t", "top x --code 3:kernel.hsaco"),
        # These have no completion: a number is no file, and ls has no --fail-above, even with a path named diff.
        ("top x --limit per\t", "top x --limit per"),
        ("ls diff --fail-a\t", "ls diff --fail-a"),
    ],
)
def test_tab_completes(terminal, keys, line):
    assert terminal.enter("wavescan " + keys) == shlex.split(line)


def test_every_flag_of_the_help_completes(terminal, wavescan):
    tried = 0
    for subcommand in ["", *subcommands_of(wavescan)]:
        flags = [flag for flag in flags_of(wavescan, subcommand) if flag.startswith("--")]
        for flag in flags:
            if [other for other in flags if other.startswith(flag[:-1])] == [flag]:
                assert terminal.enter(f"wavescan {subcommand} {flag[:-1]}\t")[-1].rstrip("=") == flag
                tried += 1
    assert tried > 100


def test_an_unknown_shell_is_bad_usage(wavescan):
    assert "expected man, bash, zsh or fish" in wavescan("--generate", "csh", status=2).message
