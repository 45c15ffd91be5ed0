export { mean, sum, variance } from '../../base/moments.ts'
