/** `$0.0012`, `$0.50`, `$1,200`. */
export function dollars(amount: number): string {
  const digits = amount < 0.1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 2 }
  return `$${amount.toLocaleString('en-US', digits).replace(/\.\d$/, '$&0')}`
}

export function showScore(score: number): string {
  return String(Number(score.toFixed(4)))
}

export function showPercent(rate: number): string {
  return `${Number((rate * 100).toFixed(1))}%`
}

/** `+18%`, or nothing where the change rounds to none or has no base. */
export function percentChange(before: number, after: number): string | undefined {
  const percent = before > 0 ? Math.round((after / before - 1) * 100) : 0
  return percent === 0 ? undefined : `${percent > 0 ? '+' : ''}${percent}%`
}
