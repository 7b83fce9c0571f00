"""Kernels that use vector instructions, compiled for other processors than this one."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import binding

import grammarc

# 21 labels leave a block part empty.
SCRIPT = """
import hashlib, pathlib, random, grammarc
from grammarc.runtime.kernels import jit
jit.Budget.seconds = 0
pick = random.Random(0)
rows = [[(f"w{n + pick.randrange(3)}", f"T{n}") for n in pick.choices(range(21), k=9)] for _ in range(80)]
pathlib.Path("data.conll").write_text("\\n".join("".join(f"{w} {t}\\n" for w, t in row) for row in rows), "utf-8")
model = grammarc.compile_text("crf tag:\\n    %train 'data.conll' word tag\\n    word[-1..1]")
model.save("crf.grmc")
print(hashlib.sha256(pathlib.Path("crf.grmc").read_bytes()).hexdigest())
for row in rows[:5]:
    words = [word for word, _ in row]
    print(model.tagger().tag(words), model.tagger().nbest(words, 3), model.tagger().marginals(words))
"""


def answers(folder, **settings):
    environment = os.environ | {"GRAMMARC_CACHE": ""} | settings
    return subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=folder, env=environment)


@pytest.mark.parametrize("processor", ["generic", "haswell"])
def test_a_crf_learns_and_answers_the_same_to_the_bit(processor, tmp_path):
    if processor == "haswell" and not (platform.machine() == "x86_64" and binding.get_host_cpu_features()["avx2"]):
        pytest.skip("needs AVX2")
    # numba would add this processor's features to those of the one named.
    other = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    assert answers(tmp_path, **other) == answers(tmp_path)
    assert any((tmp_path / "kernels").rglob("*.nbc"))


def test_a_changed_helper_in_another_file_is_not_served_from_numbas_cache(tmp_path):
    kernels = tmp_path / "grammarc/runtime/kernels"
    shutil.copytree(Path(grammarc.__file__).parent, tmp_path / "grammarc", ignore=shutil.ignore_patterns("__pycache__"))
    (kernels / "outer.py").write_text("from .inner import inner, jit\n@jit.Kernel\ndef outer():\n    return inner()")
    script = "from grammarc.runtime.kernels.outer import jit, outer; jit.Budget.seconds = 0; print(outer())"
    for answer in (1, 22):
        (kernels / "inner.py").write_text(f"from . import jit\n@jit.helper\ndef inner():\n    return {answer}")
        assert int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)) == answer
