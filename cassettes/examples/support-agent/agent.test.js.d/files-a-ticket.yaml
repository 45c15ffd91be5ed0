version: 3
test: files a ticket
calls:
  - request:
      method: POST
      url: http://127.0.0.1:8080/v1/chat/completions
      json:
        model: SmolLM2-135M-Instruct
        temperature: 0
        max_tokens: 60
        messages:
          - role: user
            content: |-
              The teapot from order 1042 arrived with a broken lid.

              Give the order number and the item as JSON.
        response_format:
          type: json_schema
          json_schema:
            name: ticket
            schema:
              type: object
              properties:
                order:
                  type: integer
                item:
                  type: string
              required:
                - order
                - item
              additionalProperties: false
    response:
      status: 200
      headers:
        content-type: application/json; charset=utf-8
      json:
        choices:
          - finish_reason: stop
            index: 0
            message:
              role: assistant
              content: |
                {
                  "order": 1042,
                  "item": "teapot"
                }
        created: 1798182490
        model: SmolLM2-135M-Instruct
        system_fingerprint: b1-3c585b3
        object: chat.completion
        usage:
          completion_tokens: 28
          prompt_tokens: 38
          total_tokens: 66
          prompt_tokens_details:
            cached_tokens: 1
        id: chatcmpl-ifrQFrwdrHDkLnHl9f1mf379oNy6k0hi
        timings:
          cache_n: 1
          prompt_n: 37
          prompt_ms: 832.561
          prompt_per_token_ms: 22.50164864864865
          prompt_per_second: 44.44118809312471
          predicted_n: 28
          predicted_ms: 3745.977
          predicted_per_token_ms: 133.78489285714286
          predicted_per_second: 7.474685509281024
    metadata: {recordedAt: "2026-12-26T07:40:17Z", durationMs: 4643}
