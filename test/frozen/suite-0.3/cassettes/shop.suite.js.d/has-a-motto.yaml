version: 4
test: has a motto
calls:
  - request:
      method: POST
      url: http://127.0.0.1:35021/v1/chat/completions
      json:
        model: gpt-4o-mini
        messages:
          - role: user
            content: Say the motto.
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-4
        object: chat.completion
        created: 1700000004
        model: gpt-4o-mini
        choices:
          - index: 0
            message:
              role: assistant
              content: Ride on.
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-31T10:00:37Z", durationMs: 7, rules: 3}
