version: 4
test: takes the quicker
calls:
  - request:
      method: CALL
      url: tool://count
      json: {}
    response:
      status: 200
      headers:
        content-type: application/json
      json: counted
    metadata: {tool: function, recordedAt: "2026-12-31T10:00:37Z", durationMs: 8, rules: 3, order: [1]}

  - request:
      method: POST
      url: http://127.0.0.1:35021/v1/chat/completions
      json:
        model: gpt-4o-mini
        messages:
          - role: user
            content: Slowly, say the stock.
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-2
        object: chat.completion
        created: 1700000002
        model: gpt-4o-mini
        choices:
          - index: 0
            message:
              role: assistant
              content: "Slowly: there are 12."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-31T10:00:37Z", durationMs: 319, rules: 3, order: [3]}

  - request:
      method: POST
      url: http://127.0.0.1:35021/v1/chat/completions
      json:
        model: gpt-4o-mini
        messages:
          - role: user
            content: Say the stock.
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: chatcmpl-3
        object: chat.completion
        created: 1700000003
        model: gpt-4o-mini
        choices:
          - index: 0
            message:
              role: assistant
              content: "Quickly: there are 12."
            finish_reason: stop
        usage:
          prompt_tokens: 12
          completion_tokens: 5
          total_tokens: 17
    metadata: {recordedAt: "2026-12-31T10:00:37Z", durationMs: 10, rules: 3, order: [2]}
