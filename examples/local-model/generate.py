"""Reads one prompt a line and writes one answer a line, both as JSON strings."""

import json
import sys

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

name: str = sys.argv[1]
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSeq2SeqLM.from_pretrained(name)
print(json.dumps("ready"), flush=True)

for line in sys.stdin.buffer:
    inputs = tokenizer(json.loads(line), return_tensors="pt")
    with torch.inference_mode():
        tokens = model.generate(**inputs, max_new_tokens=48, do_sample=True, temperature=0.7)
    print(json.dumps(tokenizer.decode(tokens[0], skip_special_tokens=True)), flush=True)
