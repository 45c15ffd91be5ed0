version: 4
test: logs in
calls:
  - request:
      method: POST
      url: tool://depot/login
    response:
      status: 200
      headers:
        content-type: application/json
      json:
        access_token: "[REDACTED]"
    metadata: {tool: http, recordedAt: "2026-12-31T10:00:37Z", durationMs: 7, standIns: {"[REDACTED]": {header: {alg: HS256}, claims: {sub: shop, exp: 1798714837}, signature: "{45 mixed}"}}, rules: 3}

  - request:
      method: GET
      url: tool://depot/stock
    response:
      status: 200
      headers:
        content-type: text/plain
      text: "12"
    metadata: {tool: http, recordedAt: "2026-12-31T10:00:37Z", durationMs: 8, rules: 3, login: "[REDACTED]"}
