# Scripted for the tests. No reply here came from a provider.
version: 2
test: every field
calls:
  - request:
      method: POST
      url: http://127.0.0.1:4000/v1/scripted?a=1
      headers:
        anthropic-beta: one
      json:
        model: scripted
        seed: 9007199254740993
        $$blob: own key
        prompt: |-
          Two
          lines
    response:
      status: 200
      headers:
        content-type: text/event-stream
      framing: sse
      events:
        - {event: delta, data: '{"text":"Hi"}'}
        - {raw: ": ping\n\n"}
    metadata: {recordedAt: "2026-12-25T06:00:00Z", durationMs: 9, eventsAtMs: [4, 9], cutShort: cancelled, late: true, now: ["2026-12-25T07:00:00.000+01:00", "2026-12-25T07:00:01.000+01:00"], uuids: [11111111-1111-4111-8111-111111111111]}

  - request:
      method: POST
      url: http://127.0.0.1:4000/v1/audio/transcriptions
      form:
        - name: model
          text: scripted
        - name: file
          filename: a.bin
          type: audio/wav
          bytes: {$blob: ae4b3280e56e2faf83f414a6e3dabe9d.bin}
    response:
      status: 429
      text: Slow down
    metadata: {recordedAt: "2026-12-25T06:00:00Z", durationMs: 3, attempts: 3}
