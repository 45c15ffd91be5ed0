/** The chance that |t| is below √degrees × tan(angle). For whole degrees of freedom it is a finite series. */
function centralChance(angle: number, degrees: number): number {
  const isOdd = degrees % 2 === 1
  const cosine = Math.cos(angle)
  let [term, series] = [isOdd ? cosine : 1, 0]
  for (let power = Number(isOdd); power <= degrees - 2; power += 2) {
    series += term
    term *= (cosine ** 2 * (power + 1)) / (power + 2)
  }
  return isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series
}

/** The 97.5th percentile of Student's t, for a whole number of degrees of freedom. */
export function tCritical(degrees: number): number {
  let [low, high] = [0, Math.PI / 2]
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2
    if (centralChance(middle, degrees) < 0.95) low = middle
    else high = middle
  }
  return Math.sqrt(degrees) * Math.tan(low)
}
