"""Reads --help, which CLI11 writes from the flags that it really parses."""

import functools
import re


@functools.cache
def help_of(wavescan, subcommand=""):
    return wavescan(*subcommand.split(), "--help").stdout.decode()


def subcommands_of(wavescan):
    return re.findall(r"^  ([a-z][a-z-]+)  ", help_of(wavescan).partition("Subcommands:")[2].split("\n\n")[0], re.M)


def flags_of(wavescan, subcommand):
    return [
        name for names in re.findall(r"^  (-\S+)", help_of(wavescan, subcommand), re.M) for name in names.split(",")
    ]
