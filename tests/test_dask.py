"""The recipe in docs/scaling.md, on a cluster of worker processes."""

import json
import subprocess
import sys
from collections import Counter

import grammarc
from tests.embedding import texts
from tests.test_docs import BLOCK, ROOT

DRIVER = """
import json, os
import cluster, grammarc

def watch():
    built, original = [], grammarc.Model.__init__
    def counted(self, sections):
        built.append(os.getpid())
        original(self, sections)
    grammarc.Model.__init__, grammarc.Model.built = counted, built

def report(dask_worker):
    return grammarc.Model.built, dask_worker.state.executed_count, os.environ["OPENBLAS_NUM_THREADS"]

if __name__ == "__main__":
    with cluster.local_cluster() as local, cluster.Client(local) as client:
        client.run(watch)
        print(json.dumps([cluster.count_phrases(client, "*.txt"), client.run(report)]))
"""


def test_the_counts_are_the_serial_ones_and_the_model_travels_once_to_each_worker(files):
    blocks = [body for _, body in BLOCK.findall((ROOT / "docs/scaling.md").read_text("utf-8"))]
    parts = [texts(number, 50) for number in range(24)]
    files({body.split()[1]: body for body in blocks if body.startswith("# ")} | {"driver.py": DRIVER})
    files({f"{number}.txt": "\n".join(part) for number, part in enumerate(parts)})
    model = grammarc.compile("nouns.grm")
    model.save("nouns.grmc")
    done = subprocess.run([sys.executable, "driver.py"], stdout=subprocess.PIPE, check=True, timeout=300)
    counts, workers = json.loads(done.stdout)
    sentences = [sentence for part in parts for line in part for sentence in model(line, threads=1)]
    assert counts == Counter(span.text for sentence in sentences for span in sentence.spans())
    assert len({pid for built, _, _ in workers.values() for pid in built}) == 2
    assert sum(tasks for _, tasks, _ in workers.values()) >= len(parts)
    for address, (built, _, threads) in workers.items():
        assert address.startswith("tcp://127.0.0.1:")
        assert (len(built), threads) == (1, "1")
