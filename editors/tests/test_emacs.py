import json

import pytest

from editors.generate import FOLDER, STYLES
from tests.highlighting import assert_colours

FACES = """
(progn (find-file "sample.grm") (font-lock-ensure)
  (princ (json-encode (mapcar (lambda (at) (format "%s" (or (get-text-property at 'face) "")))
                              (number-sequence 1 (buffer-size))))))
"""
SESSION = """
(progn (find-file "typo.grm")
  (setq eglot-sync-connect t eglot-connect-timeout 120)
  (apply #'eglot (eglot--guess-contact))
  (with-timeout (120 (error "No diagnostics"))
    (while (not (flymake-diagnostics)) (accept-process-output nil 0.2) (flymake-start)))
  (dolist (found (flymake-diagnostics)) (print (flymake-diagnostic-text found)))
  (eglot-format-buffer)
  (princ (buffer-string)))
"""


@pytest.fixture
def emacs(needs, run):
    needs("emacs")
    setup = "(progn (package-initialize) (prefer-coding-system 'utf-8) (require 'json) (require 'grm-mode))"
    return lambda form: run("emacs", "--batch", "-L", FOLDER / "emacs", "--eval", setup, "--eval", form)


def test_colours(emacs):
    assert_colours(json.loads(emacs(FACES)), lambda role: f"font-lock-{STYLES[role].emacs}-face")


def test_eglot(emacs):
    if emacs("(princ (require 'eglot nil t))") == "nil":
        pytest.skip("this Emacs has no eglot")
    output = emacs(f"(progn (require 'eglot) {SESSION})")
    assert "`Nuon`" in output and "S    -> '😀' Nuon" in output
