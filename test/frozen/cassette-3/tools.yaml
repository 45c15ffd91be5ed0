version: 3
test: uses tools
calls:
  - request:
      method: CALL
      url: tool://find_order
      json: {id: 7}
    response:
      status: 200
      json:
        sentAt: {$date: "1970-01-01T00:00:00.000Z"}
        cents: {$bigint: "18446744073709551616"}
        label: {$bytes: SGk=, as: Buffer}
    metadata: {tool: function, recordedAt: "2026-12-26T09:00:00Z", durationMs: 12}

  - request:
      method: POST
      url: http://127.0.0.1:4000/v1/chat/completions
      within: find_order
      json: {model: scripted, messages: [{role: user, content: Write a label.}]}
    response:
      status: 200
      json: {choices: [{message: {role: assistant, content: Hi}}]}
    metadata: {recordedAt: "2026-12-26T09:00:00Z", durationMs: 9}

  - request:
      method: CALL
      url: tool://refund
      json: 7
    response:
      status: 500
      json: {name: Error, class: Refused, message: Too late., fields: {days: 31}}
    metadata: {tool: function, recordedAt: "2026-12-26T09:00:00Z", durationMs: 3}

  - request:
      method: GET
      url: tool://weather/now?q=Leeds
    response:
      status: 200
      json: {rain: true}
    metadata: {tool: http, recordedAt: "2026-12-26T09:00:00Z", durationMs: 80}

  - request:
      method: SEND
      url: tool://files
      json: {method: tools/call, params: {name: read_file, arguments: {path: menu.txt}}}
    response:
      status: 200
      json:
        - {id: 0, method: roots/list}
        - {replied: 0}
        - {result: {content: [{type: text, text: Tea}]}}
    metadata: {tool: mcp, recordedAt: "2026-12-26T09:00:01Z", durationMs: 20}

  - request:
      method: REPLY
      url: tool://files
      json: {to: roots/list, result: {roots: []}}
    response:
      status: 204
    metadata: {tool: mcp, recordedAt: "2026-12-26T09:00:01Z", durationMs: 1}

  - request:
      method: RECEIVE
      url: tool://files
      json: {method: notifications/tools/list_changed}
    response:
      status: 200
      json: {method: notifications/tools/list_changed}
    metadata: {tool: mcp, recordedAt: "2026-12-26T09:00:01Z", durationMs: 0}
