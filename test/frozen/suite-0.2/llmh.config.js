export default { services: { depot: new URL(process.env.DEPOT_URL).host } }
