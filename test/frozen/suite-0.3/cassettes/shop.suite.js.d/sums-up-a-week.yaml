version: 4
test: sums up a week
calls:
  - request:
      method: POST
      url: http://127.0.0.1:35021/v1/chat/completions
      json:
        model: gpt-4o-mini
        messages:
          - role: user
            content: Sum up the orders since 24.12.2026.
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-1
        object: chat.completion
        created: 1700000001
        model: gpt-4o-mini
        choices:
          - index: 0
            message:
              role: assistant
              content: There were 31 orders, most from Leeds.
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-31T10:00:37Z", durationMs: 67, rules: 3}
