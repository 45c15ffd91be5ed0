version: 3
test: tracks an order
calls:
  - request:
      id: 1
      method: POST
      url: http://127.0.0.1:8080/v1/chat/completions
      json:
        model: SmolLM2-135M-Instruct
        temperature: 0
        max_tokens: 60
        messages:
          - role: system
            content: You help the customers of a tea shop. Be brief.
          - role: user
            content: Where is my order 1042?
        tools:
          - type: function
            function:
              name: find_order
              description: Finds an order by its number.
              parameters:
                type: object
                properties:
                  order:
                    type: integer
                required:
                  - order
        tool_choice: required
        parallel_tool_calls: false
    response:
      status: 200
      headers:
        content-type: application/json; charset=utf-8
      json:
        choices:
          - finish_reason: tool_calls
            index: 0
            message:
              role: assistant
              content: ""
              tool_calls:
                - type: function
                  function:
                    name: find_order
                    arguments: '{"order": 1042}'
                  id: 5gg2iZLy2SDpxTWeUd06T1L4psGjQdIB
        created: 1798270794
        model: SmolLM2-135M-Instruct
        system_fingerprint: b1-3c585b3
        object: chat.completion
        usage:
          completion_tokens: 31
          prompt_tokens: 197
          total_tokens: 228
          prompt_tokens_details:
            cached_tokens: 0
        id: chatcmpl-kCmhyTf03624f1sUhAyIIYHT8CrJQ2bD
        timings:
          cache_n: 0
          prompt_n: 197
          prompt_ms: 3572.501
          prompt_per_token_ms: 18.134522842639594
          prompt_per_second: 55.14344152737815
          predicted_n: 31
          predicted_ms: 9637.921
          predicted_per_token_ms: 310.90067741935485
          predicted_per_second: 3.216461309446301
    metadata: {recordedAt: "2026-12-26T07:39:41Z", durationMs: 13466, rules: 2}

  - request:
      id: 2
      continues: 1
      json:
        $earlier: all
        messages:
          - $earlier: all
          - role: assistant
            tool_calls:
              - type: function
                function:
                  name: find_order
                  arguments: '{"order": 1042}'
                id: 5gg2iZLy2SDpxTWeUd06T1L4psGjQdIB
          - role: tool
            tool_call_id: 5gg2iZLy2SDpxTWeUd06T1L4psGjQdIB
            content: Order 1042 is a teapot. It was sent as parcel 77.
        tools:
          - type: function
            function:
              name: track_parcel
              description: Says where a parcel is.
              parameters:
                type: object
                properties:
                  parcel:
                    type: integer
                required:
                  - parcel
    response:
      status: 200
      headers:
        content-type: application/json; charset=utf-8
      json:
        choices:
          - finish_reason: tool_calls
            index: 0
            message:
              role: assistant
              content: ""
              tool_calls:
                - type: function
                  function:
                    name: track_parcel
                    arguments: '{"parcel": 77}'
                  id: avqEmqUKH8apGHtIMVIlqOcP0illma3U
        created: 1798270809
        model: SmolLM2-135M-Instruct
        system_fingerprint: b1-3c585b3
        object: chat.completion
        usage:
          completion_tokens: 34
          prompt_tokens: 259
          total_tokens: 293
          prompt_tokens_details:
            cached_tokens: 227
        id: chatcmpl-iPMRNRRN7VoZOGKxvV5SqEdgCOE5e8xI
        timings:
          cache_n: 227
          prompt_n: 32
          prompt_ms: 3451.74
          prompt_per_token_ms: 107.866875
          prompt_per_second: 9.270686668173154
          predicted_n: 34
          predicted_ms: 10728.199
          predicted_per_token_ms: 315.53526470588235
          predicted_per_second: 3.1692178715178567
    metadata: {recordedAt: "2026-12-26T07:39:55Z", durationMs: 14302, rules: 2}

  - request:
      method: CALL
      url: tool://track_parcel
      json:
        parcel: 77
    response:
      status: 200
      headers:
        content-type: application/json
      json: The parcel is in Leeds and will arrive in 3 days.
    metadata: {tool: function, recordedAt: "2026-12-26T07:40:09Z", durationMs: 20, rules: 2}

  - request:
      continues: 2
      json:
        $earlier: all
        $without: [tools, tool_choice, parallel_tool_calls]
        messages:
          - $earlier: all
          - role: assistant
            tool_calls:
              - type: function
                function:
                  name: track_parcel
                  arguments: '{"parcel": 77}'
                id: avqEmqUKH8apGHtIMVIlqOcP0illma3U
          - role: tool
            tool_call_id: avqEmqUKH8apGHtIMVIlqOcP0illma3U
            content: The parcel is in Leeds and will arrive in 3 days.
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
              content: You're correct, the order is in Leeds, and it will arrive in 3 days.
        created: 1798270817
        model: SmolLM2-135M-Instruct
        system_fingerprint: b1-3c585b3
        object: chat.completion
        usage:
          completion_tokens: 20
          prompt_tokens: 80
          total_tokens: 100
          prompt_tokens_details:
            cached_tokens: 23
        id: chatcmpl-lKLZdf2uGGNhsY2IEFrKzDYKO2Vt5p6J
        timings:
          cache_n: 23
          prompt_n: 57
          prompt_ms: 1919.169
          prompt_per_token_ms: 33.66963157894737
          prompt_per_second: 29.700354684761997
          predicted_n: 20
          predicted_ms: 5668.167
          predicted_per_token_ms: 283.40835000000004
          predicted_per_second: 3.5284775483855713
    metadata: {recordedAt: "2026-12-26T07:40:09Z", durationMs: 7753, rules: 2}
