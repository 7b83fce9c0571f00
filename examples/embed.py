"""Embeds a compiled model, and prints each sentence of standard input with its fields as JSON.

grammarc compile examples/flights.grm -o flights.grmc
python examples/embed.py flights.grmc < examples/flights.txt
"""

import json
import sys

import grammarc

model = grammarc.load(sys.argv[1])  # needs neither the source nor its data

for sentence in model(sys.stdin.read()):
    print(" ".join(sentence.text.split()))
    print("   ", json.dumps(sentence.fields, ensure_ascii=False))
