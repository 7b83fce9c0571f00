"""Making a program's file names and arguments UTF-8 where the locale says ASCII."""

import os
import sys


def restart_if_ascii() -> None:
    """Python fixes the encoding of names as it starts. The variable is for the workers that this process starts."""
    if sys.getfilesystemencoding() == "ascii":
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
