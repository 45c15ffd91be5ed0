// The shop's own systems, as tools that the model may call.
const orders = new Map([[1042, { item: 'a teapot', parcel: 77 }]])
const parcels = new Map([[77, { city: 'Leeds', days: 2 }]])

function tool(name, description, parameter, run) {
  const parameters = {
    type: 'object',
    properties: { [parameter]: { type: 'integer' } },
    required: [parameter],
  }
  return { definition: { type: 'function', function: { name, description, parameters } }, run }
}

export const findOrder = tool('find_order', 'Finds an order by its number.', 'order', ({ order }) => {
  const found = orders.get(order)
  return found
    ? `Order ${order} is ${found.item}. It was sent as parcel ${found.parcel}.`
    : `There is no order ${order}.`
})

export const trackParcel = tool('track_parcel', 'Says where a parcel is.', 'parcel', ({ parcel }) => {
  const found = parcels.get(parcel)
  return found
    ? `The parcel is in ${found.city} and will arrive in ${found.days} days.`
    : `There is no parcel ${parcel}.`
})

export const RETURNS_POLICY = 'Customers can return any item within 30 days for a full refund.'
