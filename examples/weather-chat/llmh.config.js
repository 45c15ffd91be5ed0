export default { services: { weather: new URL(process.env.WEATHER_URL ?? 'https://wttr.in').host } }
