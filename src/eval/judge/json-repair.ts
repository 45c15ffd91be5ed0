// Built into a file of its own, which is a fiftieth of the package's size and loads only when it is needed.
export { jsonrepair } from 'jsonrepair'
