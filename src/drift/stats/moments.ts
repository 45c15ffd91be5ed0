export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0)
}

/** 0 for no values. */
export function mean(values: readonly number[]): number {
  return values.length === 0 ? 0 : sum(values) / values.length
}

/** The sample variance, of two values or more. */
export function variance(values: readonly number[]): number {
  const centre = mean(values)
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1)
}

/** The 97.5th percentile of Student's t, to within 1%. */
export function tCritical(degrees: number): number {
  return [12.706, 4.303, 3.182, 2.776][degrees - 1] ?? 1.96 + 2.372 / degrees + 3.3 / degrees ** 2
}
