// The shop's own systems, as tools that the model may call.
import { randomInt } from 'node:crypto'
import { recordTool } from 'llmh'

const orders = new Map([[1042, { item: 'a teapot', parcel: 77 }]])
const parcels = new Map([[77, { city: 'Leeds' }]])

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

// The courier's estimate changes from call to call, and so would the prompt that holds it. In tests it is recorded.
const askCourier = recordTool('track_parcel', ({ parcel }) => {
  const found = parcels.get(parcel)
  return found
    ? `The parcel is in ${found.city} and will arrive in ${randomInt(2, 6)} days.`
    : `There is no parcel ${parcel}.`
})

export const trackParcel = tool('track_parcel', 'Says where a parcel is.', 'parcel', askCourier)

export const RETURNS_POLICY = 'Customers can return any item within 30 days for a full refund.'
