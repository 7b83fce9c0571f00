"""Kernels that use vector instructions, compiled for other processors than this one."""

import os
import platform
import subprocess
import sys

import pytest
from llvmlite import binding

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
