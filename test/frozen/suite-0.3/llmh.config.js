export default { clock: 'recorded', services: { depot: new URL(process.env.DEPOT_URL).host } }
