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
                  id: uuyJpPJW3NCtt8x6ydaXJq8doWtGyiU5
        created: 1798182469
        model: SmolLM2-135M-Instruct
        system_fingerprint: b1-3c585b3
        object: chat.completion
        usage:
          completion_tokens: 31
          prompt_tokens: 197
          total_tokens: 228
          prompt_tokens_details:
            cached_tokens: 0
        id: chatcmpl-dG6wK29CSp0JOPp1y6zGQsgqZ1mtbOAN
        timings:
          cache_n: 0
          prompt_n: 197
          prompt_ms: 2486.579
          prompt_per_token_ms: 12.62222842639594
          prompt_per_second: 79.22531317122842
          predicted_n: 31
          predicted_ms: 5470.092
          predicted_per_token_ms: 176.4545806451613
          predicted_per_second: 5.667180734802998
    metadata: {recordedAt: "2026-12-25T07:07:41Z", durationMs: 8081}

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
                id: uuyJpPJW3NCtt8x6ydaXJq8doWtGyiU5
          - role: tool
            tool_call_id: uuyJpPJW3NCtt8x6ydaXJq8doWtGyiU5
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
                  id: 7pUQSMdEBROig6xVlIxc7NXwb1Nda3M5
        created: 1798182481
        model: SmolLM2-135M-Instruct
        system_fingerprint: b1-3c585b3
        object: chat.completion
        usage:
          completion_tokens: 34
          prompt_tokens: 259
          total_tokens: 293
          prompt_tokens_details:
            cached_tokens: 227
        id: chatcmpl-nzGu82rujjAyj9crREepDl8oUIiaLn7j
        timings:
          cache_n: 227
          prompt_n: 32
          prompt_ms: 3635.959
          prompt_per_token_ms: 113.62371875
          prompt_per_second: 8.800979328974831
          predicted_n: 34
          predicted_ms: 7490.328
          predicted_per_token_ms: 220.30376470588237
          predicted_per_second: 4.539187068977487
    metadata: {recordedAt: "2026-12-25T07:07:49Z", durationMs: 11339}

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
                id: 7pUQSMdEBROig6xVlIxc7NXwb1Nda3M5
          - role: tool
            tool_call_id: 7pUQSMdEBROig6xVlIxc7NXwb1Nda3M5
            content: The parcel is in Leeds and will arrive in 2 days.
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
              content: You're correct, the order is in Leeds, and it will arrive in 2 days.
        created: 1798182485
        model: SmolLM2-135M-Instruct
        system_fingerprint: b1-3c585b3
        object: chat.completion
        usage:
          completion_tokens: 20
          prompt_tokens: 80
          total_tokens: 100
          prompt_tokens_details:
            cached_tokens: 23
        id: chatcmpl-o8VMzTMoPdYt6EPPU9wFfqgJ4z8ICgCP
        timings:
          cache_n: 23
          prompt_n: 57
          prompt_ms: 1663.815
          prompt_per_token_ms: 29.189736842105265
          prompt_per_second: 34.25861649281921
          predicted_n: 20
          predicted_ms: 2540.432
          predicted_per_token_ms: 127.02159999999999
          predicted_per_second: 7.8726767730842635
    metadata: {recordedAt: "2026-12-25T07:08:01Z", durationMs: 4311}
