const COLON = '(?::|%3A)'

const ACCOUNT_IDS: [RegExp, string][] = [
  [/(\bprojects(?:\/|%2F))[\w.:-]+(?=(?:\/|%2F)locations\b)/gi, '$1PROJECT'],
  [/(\bprojects\/|\bproject(?:_number)?[ :=]'?)\d{6,}\b/g, '$1PROJECT'],
  [/(\bconsumer\\?["']?:? ?\\?["']projects\/|[?&]project=)[\w-]+/g, '$1PROJECT'],
  [
    new RegExp(`(?<arn>arn${COLON}aws[a-z-]*${COLON}[a-z\\d-]+${COLON}[a-z\\d-]*${COLON})\\d{12}`, 'gi'),
    '$<arn>000000000000',
  ],
  // An id is told from words such as `org-wide` by its length and by a digit or a capital in it.
  [/\b(org[-_]|proj_|wrkspc_|user_)(?=[a-z]*[A-Z\d])[A-Za-z\d]{16,}\b/g, '$1REDACTED'],
  [/(\b(?:organi[sz]ation|team)(?: ID)?:? \(?)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '$1REDACTED'],
  [/(\/(?:accounts|gateway\.ai\.cloudflare\.com\/v1)\/)[\da-f]{32}\b/g, '$1ACCOUNT'],
]

/** Hides what names the account in a URL or an error: cloud projects, AWS account numbers, organisation ids. */
export function hideAccountIds(text: string): string {
  return ACCOUNT_IDS.reduce((hidden, [pattern, standIn]) => hidden.replace(pattern, standIn), text)
}
