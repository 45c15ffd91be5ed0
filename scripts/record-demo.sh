#!/usr/bin/env bash
# Records the demo again from SmolLM2-135M-Instruct, served on loopback, and approves its goldens.
# Needs python3, curl and llama-server (conda-forge's llama.cpp) on the PATH. The model is kept in .llmh/demo.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v llama-server >/dev/null || { echo "llama-server is not on the PATH. Install llama.cpp." >&2; exit 2; }

model=.llmh/demo/smollm.gguf
if [ ! -f "$model" ]; then
  python3 -m venv .llmh/demo/python
  .llmh/demo/python/bin/pip install --quiet gguf safetensors ml_dtypes huggingface_hub
  .llmh/demo/python/bin/python scripts/smollm-to-gguf.py "$model.part"
  mv "$model.part" "$model"
fi

llama-server --model "$model" --alias SmolLM2-135M-Instruct --host 127.0.0.1 --port 8080 --threads 1 --ctx-size 2048 \
  --parallel 1 --jinja --chat-template-file scripts/smollm-chat.jinja >.llmh/demo/server.log 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null' EXIT
until grep -q 'listening on' .llmh/demo/server.log && curl --silent --fail --output /dev/null http://127.0.0.1:8080/health; do
  kill -0 "$server" 2>/dev/null || { cat .llmh/demo/server.log >&2; exit 1; }
  sleep 1
done

OPENAI_BASE_URL=http://127.0.0.1:8080/v1 OPENAI_API_KEY=unused LLMH_MODE=record LLMH_UPDATE=1 \
  node --test --import llmh/register examples/support-agent/agent.test.js
