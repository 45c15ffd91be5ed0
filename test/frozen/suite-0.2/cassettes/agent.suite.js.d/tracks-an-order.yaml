version: 3
test: tracks an order
calls:
  - request:
      id: 1
      method: POST
      url: http://127.0.0.1:43811/v1/chat/completions
      json:
        model: gpt-4o-mini
        messages:
          - role: user
            content: Where is order 7?
        tools:
          - type: function
            function:
              name: find_order
              parameters:
                type: object
          - type: function
            function:
              name: track
              parameters:
                type: object
        tool_choice: auto
        stream: true
    response:
      status: 200
      headers:
        content-type: text/event-stream
      answer:
        toolCalls:
          - name: find_order
            arguments:
              id: 7
        finishReason: tool_calls
      framing: sse
      events:
        - {data: '{"id":"chatcmpl-1","object":"chat.completion.chunk","created":1700000001,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-1","object":"chat.completion.chunk","created":1700000001,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_1_0","type":"function","function":{"name":"find_order","arguments":"{\"id\":7}"}}]},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-1","object":"chat.completion.chunk","created":1700000001,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}'}
        - {data: "[DONE]"}
    metadata: {recordedAt: "2026-12-26T09:15:24Z", durationMs: 54, eventsAtMs: [39, 39, 39, 39], rules: 2}

  - request:
      method: CALL
      url: tool://find_order
      json:
        id: 7
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        id: 7
        sentAt:
          $date: "1970-01-01T00:00:00.000Z"
    metadata: {tool: function, recordedAt: "2026-12-26T09:15:24Z", durationMs: 1, rules: 2}

  - request:
      id: 3
      continues: 1
      json:
        $earlier: all
        messages:
          - $earlier: all
          - role: assistant
            content: null
            tool_calls:
              - id: call_1_0
                type: function
                function:
                  arguments: '{"id":7}'
                  name: find_order
          - role: tool
            tool_call_id: call_1_0
            content: '{"id":7,"sentAt":"1970-01-01T00:00:00.000Z"}'
    response:
      status: 200
      headers:
        content-type: text/event-stream
      answer:
        toolCalls:
          - name: track
            arguments:
              id: 7
        finishReason: tool_calls
      framing: sse
      events:
        - {data: '{"id":"chatcmpl-2","object":"chat.completion.chunk","created":1700000002,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-2","object":"chat.completion.chunk","created":1700000002,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_2_0","type":"function","function":{"name":"track","arguments":"{\"id\":7}"}}]},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-2","object":"chat.completion.chunk","created":1700000002,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}'}
        - {data: "[DONE]"}
    metadata: {recordedAt: "2026-12-26T09:15:24Z", durationMs: 18, eventsAtMs: [12, 12, 12, 12], rules: 2}

  - request:
      method: GET
      url: tool://depot/parcels/7
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        city: Leeds
    metadata: {tool: http, recordedAt: "2026-12-26T09:15:24Z", durationMs: 13, rules: 2}

  - request:
      continues: 3
      json:
        $earlier: all
        messages:
          - $earlier: all
          - role: assistant
            content: null
            tool_calls:
              - id: call_2_0
                type: function
                function:
                  arguments: '{"id":7}'
                  name: track
          - role: tool
            tool_call_id: call_2_0
            content: '{"city":"Leeds"}'
    response:
      status: 200
      headers:
        content-type: text/event-stream
      answer:
        text: Order 7 is in Leeds.
        finishReason: stop
      framing: sse
      events:
        - {data: '{"id":"chatcmpl-3","object":"chat.completion.chunk","created":1700000003,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"role":"assistant","content":""},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-3","object":"chat.completion.chunk","created":1700000003,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"content":"Order"},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-3","object":"chat.completion.chunk","created":1700000003,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"content":" 7"},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-3","object":"chat.completion.chunk","created":1700000003,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"content":" is"},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-3","object":"chat.completion.chunk","created":1700000003,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"content":" in"},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-3","object":"chat.completion.chunk","created":1700000003,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{"content":" Leeds."},"finish_reason":null}]}'}
        - {data: '{"id":"chatcmpl-3","object":"chat.completion.chunk","created":1700000003,"model":"gpt-4o-mini","choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}'}
        - {data: "[DONE]"}
    metadata: {recordedAt: "2026-12-26T09:15:24Z", durationMs: 13, eventsAtMs: [8, 8, 8, 8, 8, 8, 8, 8], rules: 2}
