// Each line is a dimension. A number gives the size of the names after it, so 1 hour equals 60 minutes.
const TABLE = `
  time: 0.001 ms millisecond, 1 s sec second, 60 min minute, 3600 h hr hour, 86400 day, 604800 week
  calendar: 1 month, 12 yr year, 120 decade
  length: 0.001 mm millimeter millimetre, 0.01 cm centimeter centimetre, 1 m meter metre, 1000 km kilometer kilometre
  length: 0.0254 inch inches, 0.3048 ft foot feet, 0.9144 yd yard, 1609.344 mi mile mph
  mass: 0.000001 mcg μg microgram, 0.001 mg milligram, 1 g gram, 1000 kg kilo kilogram, 1000000 ton tonne
  mass: 28.349523125 oz ounce, 453.59237 lb
  volume: 0.001 ml milliliter millilitre, 1 l liter litre, 3.785 gallon, 0.24 cup, 0.015 tbsp tablespoon, 0.005 tsp teaspoon
  data: 1 byte, 1e3 kb kilobyte, 1e6 mb megabyte, 1e9 gb gigabyte, 1e12 tb terabyte
  share: 1 % percent
  dollar: 1 $ usd dollar, 0.01 cent
  euro: 1 € eur euro
  pound: 1 £ gbp
  yen: 1 ¥ jpy yen
  rupee: 1 ₹ inr rupee
  celsius: 1 c celsius centigrade
  fahrenheit: 1 f fahrenheit`

export interface Unit {
  dimension: string
  size: number
}

const UNITS = new Map<string, Unit>()
for (const line of TABLE.trim().split('\n')) {
  const [dimension = '', entries = ''] = line.trim().split(': ')
  for (const [size, ...names] of entries.split(', ').map((entry) => entry.split(' '))) {
    for (const name of names) UNITS.set(name, { dimension, size: Number(size) })
  }
}

export function unitOf(word = ''): Unit | undefined {
  return UNITS.get(word) ?? (word.length > 2 ? UNITS.get(word.replace(/s$/, '')) : undefined)
}
