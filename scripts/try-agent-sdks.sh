#!/usr/bin/env bash
# Records and replays the newest Claude Agent SDK and Codex SDK, with their real binaries and a scripted provider.
# Needs Linux, `ip` and a build. The binaries reach nothing but loopback. AGENT_SDKS may name a folder that has both.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${AGENT_SDKS:-}" ]; then
  export AGENT_SDKS="$(mktemp -d)"
  trap 'rm -rf "$AGENT_SDKS"' EXIT
  npm install --prefix "$AGENT_SDKS" --no-audit --no-fund @anthropic-ai/claude-agent-sdk @openai/codex-sdk
fi
unshare --net --map-root-user sh -c 'ip link set lo up && node --import tsx --test-reporter=spec test/runners/agent-sdks.ts'
